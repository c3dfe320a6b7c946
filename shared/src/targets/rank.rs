//! Choosing among targets.

use std::cmp::Ordering;
use std::hash::Hasher;

use siphasher::sip::SipHasher13;

use super::target::{Target, TargetId};
use crate::kubernetes::request::Request;

/// A hash of the object being placed, to be continued with a target's id. Assignments are rebuilt
/// from it, so it must be the same in every release and on every machine.
#[derive(Clone, Copy)]
pub struct Spread(SipHasher13);

impl Spread {
    pub fn of(request: &Request<'_>) -> Self {
        let name = if request.name.is_empty() { request.uid() } else { request.name };
        Self(SipHasher13::new()).then([request.enclosing_namespace(), name])
    }

    fn then(mut self, parts: [&str; 2]) -> Self {
        for part in parts {
            self.0.write(part.as_bytes());
            self.0.write(b"/");
        }
        self
    }

    pub fn hash(self, target: TargetId<'_>) -> u64 {
        self.then([target.namespace.unwrap_or_default(), target.name]).0.finish()
    }

    /// The same hash of a name alone.
    pub fn hash_name(name: &str) -> u64 {
        Self(SipHasher13::new()).hash(TargetId { name, namespace: None })
    }

    /// `Greater` if [`Self::best`] prefers `a`. Each comes with its [`Self::hash`].
    pub fn compare((a, a_hash): (&Target<'_>, u64), (b, b_hash): (&Target<'_>, u64)) -> Ordering {
        by_rank(a, b).then_with(|| (a_hash, a.id).cmp(&(b_hash, b.id)))
    }

    /// The key of the highest-ranked target. Ties fall differently for each object.
    pub fn best<'t, 'a: 't, K>(self, targets: impl Iterator<Item = (K, &'t Target<'a>)>) -> Option<K> {
        let mut top: Vec<(K, &Target<'_>)> = Vec::new();
        for (key, target) in targets {
            match top.first().map_or(Ordering::Equal, |(_, best)| by_rank(target, best)) {
                Ordering::Less => continue,
                Ordering::Greater => top.clear(),
                Ordering::Equal => {}
            }
            top.push((key, target));
        }
        top.into_iter().max_by_key(|(_, target)| (self.hash(target.id), target.id)).map(|(key, _)| key)
    }
}

/// `priority / (load + 1)`, cross-multiplied so that nothing is rounded.
fn by_rank(a: &Target<'_>, b: &Target<'_>) -> Ordering {
    if a.load == b.load {
        // wasm has no wide multiplication.
        return a.priority.cmp(&b.priority);
    }
    let weighed =
        |one: &Target<'_>, other: &Target<'_>| u128::from(one.priority) * (u128::from(other.load) + 1);
    weighed(a, b).cmp(&weighed(b, a))
}
