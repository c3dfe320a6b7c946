//! What a request does to an object, as far as a freeze cares.

use std::collections::BTreeMap;

use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::request::Request;

/// Scaling and stopping are always free.
const FREE_IN_SPEC: &[&str] = &["replicas", "suspend", "paused"];
const FREE_AT_THE_TOP: &[&str] = &["apiVersion", "kind", "metadata", "status", "spec"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Write {
    Create,
    Change,
    Delete,
    /// Metadata, status, scaling or stopping. A rule refuses that only if new labels take the object out of it.
    Free,
}

impl Write {
    pub fn of(request: &Request<'_>) -> Self {
        let Some(old) = request.old else { return Self::Create };
        let new = request.object;
        if request.is_delete() {
            Self::Delete
        } else if differ_apart_from(FREE_AT_THE_TOP, old, new)
            || spec_differs(old.get("spec"), new.get("spec"))
        {
            Self::Change
        } else {
            Self::Free
        }
    }
}

fn spec_differs(old: Json<'_>, new: Json<'_>) -> bool {
    let is_map = |spec: Json<'_>| spec.is_object() || spec.is_null();
    if is_map(old) && is_map(new) { differ_apart_from(FREE_IN_SPEC, old, new) } else { !old.same_as(new) }
}

/// Of two maps. A `null` member is an absent one.
fn differ_apart_from<'a>(ignored: &[&str], old: Json<'a>, new: Json<'a>) -> bool {
    let members = |map: Json<'a>| -> BTreeMap<_, _> {
        map.members().filter(|(key, value)| !value.is_null() && !ignored.contains(key)).collect()
    };
    let old = members(old);
    let new = members(new);
    !old.keys().eq(new.keys()) || old.values().zip(new.values()).any(|(old, new)| !old.same_as(*new))
}
