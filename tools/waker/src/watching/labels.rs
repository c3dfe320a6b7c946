//! Labels as the waker keeps them for each object and namespace.

use std::collections::BTreeMap;

use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::selector::{Labels, Selector};

/// An owner can write a megabyte of them.
const MOST_BYTES: usize = 2048;

/// As `a=b,c=d`: no label holds either sign.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct KeptLabels(Box<str>);

impl KeptLabels {
    /// `None` if they are too long to keep.
    pub fn of(labels: Option<&BTreeMap<String, String>>) -> Option<Self> {
        let labels = || labels.into_iter().flatten();
        let bytes: usize = labels().map(|(key, value)| key.len() + value.len() + "=,".len()).sum();
        let text = || labels().map(|(key, value)| format!("{key}={value}")).collect::<Vec<_>>().join(",");
        (bytes <= MOST_BYTES).then(|| Self(text().into()))
    }

    pub fn bytes(&self) -> usize {
        self.0.len()
    }

    pub fn are_selected_by(&self, selector: Json<'_>) -> bool {
        let labels = Labels::new(self.0.split(',').filter_map(|pair| pair.split_once('=')));
        !Selector::rules_out(selector, &labels)
    }
}
