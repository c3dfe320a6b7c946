//! What the policies have said that their overrides do to one object's requests.

use wherewhen_shared::contract::RequestChange;

use super::object::hash;

/// Of all installs together. Less than 0 is held back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Requests {
    pub millicores: i64,
    pub bytes: i64,
    /// The [`reference`](super::Object::reference) of the workload whose replicas are part of this.
    pub replicas_of: Option<u64>,
}

impl Requests {
    pub fn in_answers(annotation: &str) -> Self {
        RequestChange::all_in(annotation).fold(Self::default(), |sum, change| Self {
            millicores: sum.millicores.saturating_add(change.millicores),
            bytes: sum.bytes.saturating_add(change.bytes),
            replicas_of: sum.replicas_of.or(change.replicas_of.map(hash)),
        })
    }
}
