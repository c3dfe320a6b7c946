//! The annotations and labels that the project owns. Stored objects hold them, so they never change.

use std::borrow::Cow;

pub const GROUP: &str = "wherewhen.policy";
pub const PREFIX: &str = "wherewhen.policy/";

pub const TARGET: &str = "wherewhen.policy/target";
pub const PRIORITY: &str = "wherewhen.policy/priority";
pub const CAPACITY: &str = "wherewhen.policy/capacity";
pub const RESTRICTED: &str = "wherewhen.policy/restricted";
pub const PROVIDER: &str = "wherewhen.policy/provider";
pub const MAINTENANCE: &str = "wherewhen.policy/maintenance";
pub const REASSIGN: &str = "wherewhen.policy/reassign";

pub const INTENT: &str = "wherewhen.policy/intent";
pub const CLUSTERS: &str = "wherewhen.policy/clusters";
pub const GROUPS: &str = "wherewhen.policy/groups";

pub const AFFINITY_BASELINE: &str = "wherewhen.policy/affinity-baseline";
pub const AFFINITY_DUE: &str = "wherewhen.policy/affinity-due";
/// On a pod template.
pub const AFFINITY_RULES: &str = "wherewhen.policy/affinity-rules";
pub const VELERO_CONFIG: &str = "wherewhen.policy/velero-config";

pub const SUSPEND_UNTIL: &str = "wherewhen.policy/suspend-until";
/// An owner's own hours, on an object or its Namespace. It is also the name of the rule that they make.
pub const AWAKE: &str = "wherewhen.policy/awake";
/// What owners write for the policies to read.
pub const OWNERS_WISHES: [&str; 2] = [SUSPEND_UNTIL, AWAKE];

/// On a dry run, where the policies that see it say so.
pub const PROBE: &str = "wherewhen.policy/probe";

/// What one policy keeps on the objects that it manages. Each begins with [`PREFIX`].
#[derive(Clone, Copy)]
pub struct RecordKeys {
    /// The record of the owner's values.
    pub baseline: &'static str,
    /// When the waker must send the object again.
    pub due: &'static str,
    /// The rules in force, between commas.
    pub rules: &'static str,
}

#[doc(hidden)]
pub type TimeKeys = RecordKeys;

pub const AFFINITY: RecordKeys =
    RecordKeys { baseline: AFFINITY_BASELINE, due: AFFINITY_DUE, rules: AFFINITY_RULES };

pub const ANNOTATIONS: RecordKeys = RecordKeys {
    baseline: "wherewhen.policy/annotations-baseline",
    due: "wherewhen.policy/annotations-due",
    rules: "wherewhen.policy/annotations-rules",
};

pub const SCALING: RecordKeys = RecordKeys {
    baseline: "wherewhen.policy/scaling-baseline",
    due: "wherewhen.policy/scaling-due",
    rules: "wherewhen.policy/scaling-rules",
};

/// The key as one install has it. The install with no `instance` has the empty one.
pub fn for_instance<'k>(key: &'k str, instance: &str) -> Cow<'k, str> {
    if instance.is_empty() { key.into() } else { format!("{key}.{instance}").into() }
}

/// The instance whose version of `base` this key is.
pub fn instance_of<'k>(key: &'k str, base: &str) -> Option<&'k str> {
    match key.strip_prefix(base)? {
        "" => Some(""),
        suffix => suffix.strip_prefix('.').filter(|instance| super::names::instance(instance).is_ok()),
    }
}
