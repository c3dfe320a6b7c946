use std::collections::BTreeSet;

use super::record::Record;
use crate::admission::Context;
use crate::kubernetes::request::annotation;

/// The records that a request brings. What the object's own lacks is taken from the old object's.
#[derive(Default)]
pub struct Records {
    pub(super) annotation: Option<&'static str>,
    pub(super) own: Record,
    pub(super) old: Record,
}

impl Records {
    pub fn of(key: &'static str, context: &Context<'_>) -> Self {
        let own = annotation(context.request.object, key).filter(|text| !text.is_empty()).map(Record::decode);
        let old = context.request.old.and_then(|old| Record::decode(annotation(old, key)?));
        if matches!((&own, &old), (Some(None), None)) {
            context.warn(format!(
                "{key} is unreadable and there is no earlier copy: the current values are now the owner's"
            ));
        }
        Self { annotation: Some(key), own: own.flatten().unwrap_or_default(), old: old.unwrap_or_default() }
    }

    /// The ids of the places that either record names.
    pub fn ids(&self) -> BTreeSet<String> {
        self.own.fields.keys().chain(self.old.fields.keys()).cloned().collect()
    }
}
