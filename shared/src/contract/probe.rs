//! How the waker learns what a write would do. It sends a dry run with [`PROBE`](crate::text::keys::PROBE)
//! empty, and each install that decides on it adds an answer, as `scheduled-scaler.tenants=changes`.
//! A webhook that has failed open adds none.

use std::fmt;

use super::family::Family;
use crate::text::keys;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Answer<'a> {
    pub family: Family,
    pub instance: &'a str,
    pub changes: bool,
}

impl<'a> Answer<'a> {
    pub fn all_in(annotation: &'a str) -> impl Iterator<Item = Self> {
        annotation.split(',').filter_map(|answer| {
            let (install, verdict) = answer.split_once('=')?;
            let of_family = |family: Family| Some((family, keys::instance_of(install, family.policy())?));
            let (family, instance) = Family::ALL.into_iter().find_map(of_family)?;
            Some(Self { family, instance, changes: verdict == "changes" })
        })
    }
}

impl fmt::Display for Answer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = if self.changes { "changes" } else { "keeps" };
        write!(f, "{}={verdict}", keys::for_instance(self.family.policy(), self.instance))
    }
}
