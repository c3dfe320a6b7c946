//! `kubectl rollout undo` brings an old record back with the old template, but not old replicas.

use wherewhen_shared::baseline::{Draft, Place};
use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::quantity::Quantity;

/// Within a window, an entry that comes back fits as well as the stored one does. Only their dates
/// tell them apart.
pub fn date_replicas(draft: &mut Draft, replicas: &Place, old: Option<Json<'_>>) {
    let generation = old.and_then(|old| old.at(&["metadata", "generation"]).as_number()?.parse().ok());
    draft.date(replicas, generation);
}

/// Whether taking the entry at its word would remove replicas that the owner has set since.
pub fn has_stale_replicas(
    draft: &Draft,
    replicas: &Place,
    floor: Option<&Quantity>,
    old: Option<Json<'_>>,
) -> bool {
    let entry = draft.entry_new_since_old(replicas);
    let Some(wrote) = entry.and_then(|entry| Quantity::from_value(entry.wrote.as_ref()?)) else {
        return false;
    };
    let stored = old.and_then(|old| Quantity::parse(old.at(&["spec", "replicas"]).as_number()?).ok());
    stored.as_ref() == Some(&wrote) && floor != Some(&wrote)
}
