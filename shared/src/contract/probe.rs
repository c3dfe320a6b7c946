//! How the waker learns what a write would do. It sends a dry run with [`PROBE`](crate::text::keys::PROBE)
//! empty, and each install that decides on it adds an answer, as `scheduled-scaler.tenants=changes`.
//! The names of the rule objects that match follow, each after a colon. A webhook that has failed open adds none.

use std::fmt;

use crate::text::keys;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ProbeAnswer<'a> {
    pub policy: &'a str,
    pub instance: &'a str,
    pub changes: bool,
    /// As [`Self::list`] gives them.
    pub matches: &'a str,
}

impl<'a> ProbeAnswer<'a> {
    /// Stands for more rule objects than an annotation should hold.
    pub const MANY: &'static str = "*";

    pub(crate) fn list(rule_objects: &[String]) -> String {
        const MOST: usize = 100;
        if rule_objects.len() > MOST { Self::MANY.to_owned() } else { rule_objects.join(":") }
    }

    pub fn rule_objects(self) -> impl Iterator<Item = &'a str> {
        self.matches.split(':').filter(|name| !name.is_empty())
    }

    pub fn all_in(annotation: &'a str) -> impl Iterator<Item = Self> {
        annotation.split(',').filter_map(|answer| {
            let (install, verdict) = answer.split_once('=')?;
            let (policy, instance) = install.split_once('.').unwrap_or((install, ""));
            let (verdict, matches) = verdict.split_once(':').unwrap_or((verdict, ""));
            Some(Self { policy, instance, changes: verdict == "changes", matches })
        })
    }
}

impl fmt::Display for ProbeAnswer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = if self.changes { "changes" } else { "keeps" };
        let colon = if self.matches.is_empty() { "" } else { ":" };
        write!(f, "{}={verdict}{colon}{}", keys::for_instance(self.policy, self.instance), self.matches)
    }
}
