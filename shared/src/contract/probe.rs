//! How the waker learns what a write would do. It sends a dry run with [`PROBE`](crate::text::keys::PROBE)
//! empty, and each install that decides on it adds an answer, as `scheduled-scaler.tenants=changes`.
//! The names of the rule objects that match follow, each after a colon. A webhook that has failed open adds none.
//! A [`RequestChange`] may follow an answer. It has no `=`, so a waker of an earlier release passes over it.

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

/// What one install's overrides add to the requests of an object's pods, as it is stored. Less than 0 is held back.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RequestChange {
    pub millicores: i64,
    pub bytes: i64,
    /// The workload, as `Deployment/web`, if its replicas are part of this. Its autoscaler may name it too.
    pub replicas_of: Option<String>,
}

impl RequestChange {
    const PREFIX: &'static str = "requests:";

    pub fn all_in(annotation: &str) -> impl Iterator<Item = Self> {
        annotation.split(',').filter_map(|item| {
            let mut parts = item.strip_prefix(Self::PREFIX)?.splitn(3, ':');
            Some(Self {
                millicores: parts.next()?.parse().ok()?,
                bytes: parts.next()?.parse().ok()?,
                replicas_of: parts.next().map(str::to_owned),
            })
        })
    }
}

/// As `requests:-1500:-3221225472:Deployment/web`.
impl fmt::Display for RequestChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}:{}", Self::PREFIX, self.millicores, self.bytes)?;
        self.replicas_of.iter().try_for_each(|workload| write!(f, ":{workload}"))
    }
}
