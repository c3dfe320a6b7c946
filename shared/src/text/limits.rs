//! Past these, a policy refuses at once instead of running into Kubewarden's time limit.

pub const RULES: usize = 2_000;
pub const TARGETS: usize = 10_000;
/// The entries with a `*` in one rule's `namespaces`.
pub const NAMESPACE_PATTERNS: usize = 1_000;
/// In one `hours`. A list of days counts once for each that is not a plain weekday.
pub const SPANS_OF_HOURS: usize = 32;
pub const HOURS_BYTES: usize = 2_048;
pub const CALENDARS: usize = 100;
pub const CALENDAR_WINDOWS: usize = 16;
/// A calendar counts again for each other time zone and lead time that it is used with.
pub const CALENDAR_WINDOWS_IN_USE: usize = 2_000;
/// How far a template that borrows a toleration is followed.
pub const FORESEEN_CLOSINGS: usize = 32;
/// How many openings and closings are followed, to find the timed rules that a template will meet at once.
pub const FORESEEN_EDGES: usize = 2_000;
/// A calendar's windows that join up more often than this, with no gap, are taken to be endless.
pub const CALENDAR_JOINS: usize = 200;
/// How far ahead schedules are compared, in days.
pub const HORIZON_DAYS: i64 = 400;
/// How often one request may look at a schedule's windows to compare it with others.
pub const SCHEDULE_LOOKS: usize = 50_000;
/// Targets whose `maintenance` is written alike share one.
pub const MAINTENANCE_SCHEDULES: usize = 2_000;
/// The keys and values in the `targetSelector`s that count for an object, times the targets.
pub const TARGET_SELECTOR_TESTS: usize = 1_000_000;
/// The clusters that an intent may ask for, if it has a `count` or a `spreadBy`, or is staggered.
pub const CHOSEN_CLUSTERS: usize = 500;
pub const SPREAD_GROUPS: usize = 16;
/// The steps of the search for such clusters.
pub const CHOICE_STEPS: usize = 500_000;
/// A template's node selection, times the timed rules that will still open.
pub const FORESEEN_BYTES: usize = 1 << 20;
/// The entries of placement-validator's `writeTo`.
pub const WRITTEN_FIELDS: usize = 16;
pub const TEMPLATE_BYTES: usize = 4 * 1024;
/// What those entries may write into one object.
pub const WRITTEN_BYTES: usize = 256 * 1024;
/// Operators' own kinds in scheduled-scaler's settings.
pub const KINDS: usize = 100;
/// In field-scheduler's settings.
pub const FIELDS: usize = 200;
/// The entries of each of change-freeze's lists of users, groups and service accounts.
pub const WRITERS: usize = 1_000;
/// How many windows that follow on each other are followed, to find the end of a freeze.
pub const FREEZE_WINDOWS: usize = 2_000;
/// The `spec` of a time rule object that is created or changed.
pub const RULE_OBJECT_BYTES: usize = 64 * 1024;
/// An update brings an object twice, and the policy server takes 2 MiB. A larger one could not be given back.
pub const OVERRIDDEN_OBJECT_BYTES: usize = 1_020_000;
/// Likewise, with what the policy adds.
pub const WRITTEN_OBJECT_BYTES: usize = 1_030_000;
/// In a pod template under a resource floor.
pub const CONTAINERS: usize = 1_000;
pub const TORTOISE_CONTAINERS: usize = 100;
pub const SELECTOR_DEPTH: usize = 32;
pub const NODE_SELECTOR_TERMS: usize = 256;
/// The keys and values in all node selector terms of a pod, beyond which etcd could not store it.
pub const NODE_SELECTOR_WORDS: usize = 100_000;
pub const RESERVED_TAINTS: usize = 100;
/// The installs of affinity-merger whose records one object may hold.
pub const AFFINITY_INSTALLS: usize = 16;
pub const INTENT_BYTES: usize = 64 * 1024;
/// Kubernetes' own limit on all annotations of one object.
pub const ANNOTATION_BYTES: usize = 256 * 1024;
/// Faults beyond this many are counted, not listed.
pub const LISTED_FAULTS: usize = 500;

/// `10000` as `10,000`, as the manuals write it.
pub fn spelled(limit: usize) -> String {
    match limit {
        0..1000 => limit.to_string(),
        _ => format!("{},{:03}", spelled(limit / 1000), limit % 1000),
    }
}

/// The complaint about `count` things where `limit` are allowed.
pub fn exceeded(count: usize, things: &str, limit: usize) -> String {
    format!("{count} {things} are over the limit of {}", spelled(limit))
}
