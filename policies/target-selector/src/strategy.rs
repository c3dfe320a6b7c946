//! Picking one of the candidates.

use serde::Serialize;
use wherewhen_shared::targets::{Spread, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Strategy {
    Balanced,
    Hashed,
}

impl Strategy {
    pub const NAMES: &[(&str, Self)] = &[("balanced", Self::Balanced), ("hashed", Self::Hashed)];

    pub fn pick<'t, 'a>(self, candidates: &[&'t Target<'a>], spread: Spread) -> Option<&'t Target<'a>> {
        let candidates = candidates.iter().copied();
        match self {
            Self::Balanced => spread.best(candidates.map(|target| (target, target))),
            Self::Hashed => candidates.max_by_key(|target| rendezvous_score(target, spread)),
        }
    }
}

/// Weighted rendezvous hashing: `-priority / ln(u)` for a uniform `u` is highest in proportion to
/// the priority. Where all priorities are 0, the hash alone decides.
fn rendezvous_score(target: &Target<'_>, spread: Spread) -> (u64, u64) {
    let hash = spread.hash(target.id);
    let uniform = ((hash >> 12) as f64 + 0.5) / (1_u64 << 52) as f64;
    // libm gives the same bits in wasm and natively, and floats that are not negative order as their bits do.
    ((target.priority as f64 / -libm::log(uniform)).to_bits(), hash)
}
