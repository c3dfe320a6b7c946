//! Items that a release has offered, and that `RecordSpec` and `ProbeAnswer` have replaced.

use std::fmt;

use super::probe::ProbeAnswer;
use super::record_spec::RecordSpec;
use super::resource::Resource;
use crate::text::keys;

/// The annotations of one policy that gives values back. The more urgent come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Family {
    Scaling,
    Annotations,
    Affinity,
}

impl Family {
    pub const ALL: [Self; 3] = [Self::Scaling, Self::Annotations, Self::Affinity];

    pub fn of_policy(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|family| family.policy() == name)
    }

    pub(crate) const fn spec(family: Option<Self>) -> Option<RecordSpec> {
        match family {
            Some(Self::Scaling) => Some(RecordSpec::on_schedule(keys::SCALING)),
            Some(Self::Annotations) => Some(RecordSpec::on_schedule(keys::ANNOTATIONS)),
            Some(Self::Affinity) => Some(RecordSpec::on_schedule(keys::AFFINITY)),
            None => None,
        }
    }

    /// The policy that writes them.
    pub const fn policy(self) -> &'static str {
        match self {
            Self::Scaling => "scheduled-scaler",
            Self::Annotations => "time-window-annotator",
            Self::Affinity => "affinity-merger",
        }
    }

    pub const fn baseline(self) -> &'static str {
        match self {
            Self::Scaling => keys::SCALING.baseline,
            Self::Annotations => keys::ANNOTATIONS.baseline,
            Self::Affinity => keys::AFFINITY_BASELINE,
        }
    }

    pub const fn due(self) -> &'static str {
        match self {
            Self::Scaling => keys::SCALING.due,
            Self::Annotations => keys::ANNOTATIONS.due,
            Self::Affinity => keys::AFFINITY_DUE,
        }
    }

    /// Where an object lists the rules in force. Affinity's list is on pods, which it never holds.
    pub const fn rules(self) -> Option<&'static str> {
        match self {
            Self::Scaling => Some(keys::SCALING.rules),
            Self::Annotations => Some(keys::ANNOTATIONS.rules),
            Self::Affinity => None,
        }
    }

    /// The install whose baseline, due time or list of rules this annotation is.
    pub fn instance_of(self, key: &str) -> Option<&str> {
        let bases = [Some(self.baseline()), Some(self.due()), self.rules()];
        bases.into_iter().flatten().find_map(|base| keys::instance_of(key, base))
    }

    /// The project's own kind of rule object, which has a status.
    pub const fn rule_objects(self) -> Option<Resource> {
        match self {
            Self::Scaling => Some(Resource::SCHEDULED_SCALING),
            Self::Annotations => Some(Resource::ANNOTATION_SCHEDULE_RULE),
            Self::Affinity => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Answer<'a> {
    pub family: Family,
    pub instance: &'a str,
    pub changes: bool,
    pub matches: &'a str,
}

impl<'a> Answer<'a> {
    pub const MANY: &'static str = ProbeAnswer::MANY;

    fn current(self) -> ProbeAnswer<'a> {
        let Self { family, instance, changes, matches } = self;
        ProbeAnswer { policy: family.policy(), instance, changes, matches }
    }

    pub fn list(rule_objects: &[String]) -> String {
        ProbeAnswer::list(rule_objects)
    }

    pub fn rule_objects(self) -> impl Iterator<Item = &'a str> {
        self.current().rule_objects()
    }

    pub fn all_in(annotation: &'a str) -> impl Iterator<Item = Self> {
        ProbeAnswer::all_in(annotation).filter_map(|ProbeAnswer { policy, instance, changes, matches }| {
            Some(Self { family: Family::of_policy(policy)?, instance, changes, matches })
        })
    }
}

impl fmt::Display for Answer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.current().fmt(f)
    }
}
