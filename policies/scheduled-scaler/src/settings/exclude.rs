//! `exclude`: the objects that a rule leaves out.

use wherewhen_shared::contract::{Fields, Schema};
use wherewhen_shared::fields;
use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::request::Request;
use wherewhen_shared::reading::Input;
use wherewhen_shared::text::{limits, names};

use super::own_kinds::Kinds;
use crate::kinds::ScaleTarget;

const ENTRY: Fields = fields! {
    /// A kind that the policy knows, or one of its `kinds`.
    "kind": Schema::text(),
    /// The name of an object.
    "name": Schema::text(),
};

pub fn schema() -> Schema {
    Schema::object(&[ENTRY]).list().at_most(limits::RULES)
}

/// A misspelt kind would leave nothing out, so it is a fault.
pub fn check(list: Input<'_, '_>, kinds: &Kinds<'_>) {
    if !list.is_given() || !list.is_within(limits::RULES, "entries") {
        return;
    }
    let known: Vec<_> = kinds.all().iter().map(|(kind, _)| (kind.kind, ())).collect();
    list.list(|entry| {
        let entry = entry.object(&[ENTRY.keys])?;
        let [kind, name] = ["kind", "name"].map(|key| entry.get(key));
        if !kind.is_given() && !name.is_given() {
            entry.fault("needs kind, name or both");
        }
        name.name(names::object_name);
        kind.choice(&known)
    });
}

/// An autoscaler goes with its workload, which it would otherwise take down or hold up.
pub fn names(list: Json<'_>, request: &Request<'_>) -> bool {
    let is_listed = |kind: &str, name: &str| {
        list.items().any(|entry| {
            let given = [("kind", kind), ("name", name)]
                .map(|(key, own)| entry.get(key).as_text().map(|text| text == own));
            given.contains(&Some(true)) && !given.contains(&Some(false))
        })
    };
    list.is_array()
        && (is_listed(request.kind, request.name)
            || ScaleTarget::of(request.object).is_some_and(|target| is_listed(target.kind, target.name)))
}
