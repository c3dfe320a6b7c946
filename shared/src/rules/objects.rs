//! `rulesFrom`: rules that live in the cluster, so that they change without a restart.

use crate::admission::{Context, Listed};
use crate::contract::{Fields, Schema, Then, When};
use crate::fields;
use crate::json::Json;
use crate::kubernetes::cluster::{Kind, Query};
use crate::kubernetes::request::{Request, is_being_deleted};
use crate::reading::{Faults, Input, Reading};
use crate::text::{Stop, limits, names};

#[derive(Clone, Copy)]
pub struct RuleSource<'a> {
    pub kind: Kind<'a>,
    pub namespace: Option<&'a str>,
    pub name: Option<&'a str>,
}

impl<'a> RuleSource<'a> {
    const FIELDS: Fields = fields! {
        /// Of the rule objects.
        "apiVersion": Schema::text().required(),
        /// Of the rule objects.
        "kind": Schema::text().required().need(When::Set, Then::ReadsRules),
        /// Reads only the rule objects in this namespace.
        "namespace": Schema::text(),
        /// Reads only the rule objects with this name.
        "name": Schema::text(),
    };

    pub fn schema() -> Schema {
        Schema::object(&[Self::FIELDS])
    }

    pub fn read(input: Input<'a, '_>) -> Option<Self> {
        let input = input.object(&[Self::FIELDS.keys])?;
        let namespace = input.get("namespace").name(names::namespace);
        let name = input.get("name").name(names::object_name);
        Some(Self { kind: Kind::read(input)?, namespace, name })
    }

    /// The rule objects in one namespace, by name.
    pub fn objects(self, namespace: &str, context: &Context<'a>) -> Result<Vec<Listed<'a>>, Stop> {
        self.objects_among(namespace, context, &mut |_| true)
    }

    /// Those of [`Self::objects`] that are wanted. The test is shown each of them once.
    pub(super) fn objects_among(
        self,
        namespace: &str,
        context: &Context<'a>,
        is_wanted: &mut dyn FnMut(Json<'_>) -> bool,
    ) -> Result<Vec<Listed<'a>>, Stop> {
        let query = Query::new(self.kind, Some(namespace), &["spec"]);
        let mut counts = |object: Json<'_>| !is_being_deleted(object) && is_wanted(object);
        match self.name {
            Some(name) => Ok(Vec::from_iter(
                context.get(query, name)?.filter(|object| counts(*object)).map(Listed::new),
            )),
            None => context.list_among(query, &mut counts),
        }
    }

    /// Those of these objects that it would read.
    pub fn among<'o>(self, objects: &[Json<'o>]) -> impl Iterator<Item = Listed<'o>> {
        objects.iter().copied().map(Listed::new).filter(move |listed| {
            self.kind.describes(listed.object)
                && self.namespace.is_none_or(|only| only == listed.namespace)
                && self.name.is_none_or(|only| only == listed.name)
        })
    }

    /// Why the rule object being admitted is not one that this source reads.
    pub(super) fn why_unread(self, request: &Request<'_>) -> Option<String> {
        let wishes = [("namespace", self.namespace, request.namespace), ("name", self.name, request.name)];
        wishes.into_iter().find_map(|(key, wanted, actual)| {
            wanted
                .filter(|wanted| *wanted != actual)
                .map(|wanted| format!("the policy reads only the {key} {wanted}"))
        })
    }
}

/// Reads a rule object's `spec` as strictly as settings.
pub fn read_spec<'a, T>(
    object: Json<'a>,
    read: impl FnOnce(Input<'a, '_>) -> Option<T>,
) -> Result<T, Faults> {
    Reading::strict(object).of(object, |object| read(object.get("spec")))
}

pub(super) fn keeps_spec(request: &Request<'_>) -> bool {
    request.old.is_some_and(|old| old.get("spec").same_as(request.object.get("spec")))
}

/// One that is stored goes on being read, and can still be labelled or deleted.
pub(super) fn check_size(request: &Request<'_>) -> Result<(), Stop> {
    let spec = request.object.get("spec");
    if spec.compact_len() <= limits::RULE_OBJECT_BYTES || keeps_spec(request) {
        return Ok(());
    }
    Err(Stop::reject(format!(
        "this {}'s spec has {} bytes, which is over the limit of {} KiB; shorten it, or split the rule",
        request.kind,
        spec.compact_len(),
        limits::RULE_OBJECT_BYTES / 1024
    )))
}

/// Refuses a bad rule object. If its `spec` is unchanged, the settings have turned it bad, and
/// refusing would only block its labels and finalizers.
pub fn refuse_if_changed(faults: &Faults, context: &Context<'_>) -> Result<(), Stop> {
    let message = format!("this {} is not valid: {faults}", context.request.kind);
    if !keeps_spec(&context.request) {
        return Err(Stop::Reject(message));
    }
    context.warn(message);
    Ok(())
}
