//! The resources of a pod as a whole, which the API server holds to those of its containers.

use std::collections::BTreeMap;

use serde_json::Value;
use wherewhen_shared::baseline::{Change, Meaning, Owners, Place};
use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::quantity::Quantity;

use super::template::{CONTAINERS, INIT_CONTAINERS, POD_LEVEL, POD_SPEC};
use crate::bounds::{Absent, Bound, Bounds};

pub fn bounds(resource: &str) -> Bounds {
    let bound =
        |side| Bound::new(Place::new(&[POD_LEVEL, side, resource]), Meaning::Quantity, Absent::Unbounded);
    Bounds {
        title: format!("{resource} of the pod"),
        low: bound("requests"),
        high: Some(bound("limits")),
        idle: None,
    }
}

pub fn is_set(resource: &str, owners: &Owners<'_>) -> bool {
    bounds(resource).fields().any(|field| owners.get(&field.place).is_some())
}

/// Raises what is set to what the containers need, once `of_containers` are made.
pub fn changes(
    resource: &str,
    of_containers: &[Change],
    owners: &Owners<'_>,
    object: Json<'_>,
) -> Vec<Change> {
    let mut corrected = BTreeMap::new();
    let mut overridden = BTreeMap::new();
    for change in of_containers {
        match change {
            Change::Correct(field, value) => corrected.insert(field.place.id(), value.as_ref()),
            Change::Override(field, value) => overridden.insert(field.place.id(), value.as_ref()),
        };
    }
    let as_owned = |place: &Place| corrected.get(&place.id()).copied().unwrap_or_else(|| owners.get(place));
    let as_floored = |place: &Place| overridden.get(&place.id()).copied().unwrap_or_else(|| as_owned(place));
    let [owned, floored] = [Needs::of(object, resource, as_owned), Needs::of(object, resource, as_floored)];

    let pod = bounds(resource);
    let request = pod.low.amount(owners);
    let limit_for = |needs: &Needs| needs.request.clone().max(needs.limit.clone());
    let sides = [
        (Some(&pod.low), owned.request.clone(), floored.request.clone()),
        (
            pod.high.as_ref(),
            limit_for(&owned).max(request.unwrap_or_else(Quantity::zero)),
            limit_for(&floored),
        ),
    ];
    let mut changes = Vec::new();
    for (bound, by_owner, by_floor) in sides {
        let Some((bound, amount)) = bound.and_then(|bound| Some((bound, bound.amount(owners)?))) else {
            continue;
        };
        // The owner may have raised a container under a total that was ours.
        if amount < by_owner && pod.is_restored(owners) {
            changes.push(Change::Correct(bound.field.clone(), Some(bound.encode(&by_owner))));
        }
        if amount.max(by_owner) < by_floor {
            changes.push(bound.set_to(&by_floor));
        }
    }
    changes
}

/// As the scheduler counts it: the pod's own request, or else what its containers need.
pub fn request<'v>(object: Json<'_>, resource: &str, get: impl Fn(&Place) -> Option<&'v Value>) -> Quantity {
    let of_pod = get(&bounds(resource).low.field.place).and_then(Quantity::from_value);
    of_pod.unwrap_or_else(|| Needs::of(object, resource, get).request)
}

struct Needs {
    /// The most that is requested at one time.
    request: Quantity,
    /// The highest of any one container.
    limit: Quantity,
}

impl Needs {
    /// Sidecars run beside everything that starts after them. Other init containers run one at a time.
    fn of<'v>(object: Json<'_>, resource: &str, get: impl Fn(&Place) -> Option<&'v Value>) -> Self {
        let mut running = Quantity::zero();
        let mut peak = Quantity::zero();
        let mut highest_limit = Quantity::zero();
        for list in [INIT_CONTAINERS, CONTAINERS] {
            for container in object.at(POD_SPEC).get(list).items() {
                let base = Place::new(&[list]).item("name", container.get("name").str_or_empty());
                let [request, limit] = ["requests", "limits"]
                    .map(|side| Quantity::from_value(get(&base.keys(&["resources", side, resource]))?));
                // A request that is left out becomes the limit when the pod is created.
                let with_this = running.plus(&request.or(limit.clone()).unwrap_or_else(Quantity::zero));
                peak = peak.max(with_this.clone());
                if list == CONTAINERS || container.get("restartPolicy").as_str() == Some("Always") {
                    running = with_this;
                }
                highest_limit = highest_limit.max(limit.unwrap_or_else(Quantity::zero));
            }
        }
        Self { request: peak, limit: highest_limit }
    }
}
