//! The annotations and labels that the project owns. Stored objects hold them, so they never change.

pub const GROUP: &str = "wherewhen.policy";
pub const PREFIX: &str = "wherewhen.policy/";

pub const TARGET: &str = "wherewhen.policy/target";
pub const PRIORITY: &str = "wherewhen.policy/priority";
pub const CAPACITY: &str = "wherewhen.policy/capacity";
pub const RESTRICTED: &str = "wherewhen.policy/restricted";
pub const PROVIDER: &str = "wherewhen.policy/provider";

pub const INTENT: &str = "wherewhen.policy/intent";
pub const CLUSTERS: &str = "wherewhen.policy/clusters";
pub const GROUPS: &str = "wherewhen.policy/groups";

pub const AFFINITY_BASELINE: &str = "wherewhen.policy/affinity-baseline";
pub const VELERO_CONFIG: &str = "wherewhen.policy/velero-config";

pub const SUSPEND_UNTIL: &str = "wherewhen.policy/suspend-until";

/// What one time policy keeps on the objects that it manages.
pub struct TimeKeys {
    pub baseline: &'static str,
    pub due: &'static str,
    pub rules: &'static str,
}

pub const ANNOTATIONS: TimeKeys = TimeKeys {
    baseline: "wherewhen.policy/annotations-baseline",
    due: "wherewhen.policy/annotations-due",
    rules: "wherewhen.policy/annotations-rules",
};

pub const SCALING: TimeKeys = TimeKeys {
    baseline: "wherewhen.policy/scaling-baseline",
    due: "wherewhen.policy/scaling-due",
    rules: "wherewhen.policy/scaling-rules",
};
