//! The annotations that policies keep on objects, as the waker knows them.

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

impl Resource {
    pub const SCHEDULED_SCALING: Self =
        Self::new("wherewhen.policy/v1alpha1", "ScheduledScaling", "scheduledscalings");
    pub const ANNOTATION_SCHEDULE_RULE: Self =
        Self::new("wherewhen.policy/v1alpha1", "AnnotationScheduleRule", "annotationschedulerules");
}
