//! What this policy keeps on an object, and what that means. Stored objects hold these names, so they never change.

use serde_json::Value;
use wherewhen_shared::contract::{Condition, Entry, ManualScale, Record, RecordSpec};
use wherewhen_shared::text::keys;

pub const SPEC: RecordSpec = RecordSpec {
    is_urgent: true,
    changes_requests: true,
    other_keys: &[REPLICAS_KEY, TARGET_KEY],
    dependency_key: Some(TARGET_KEY),
    condition,
    ..RecordSpec::on_schedule(keys::SCALING)
};

/// A workload's replicas as the policy last admitted them, where its record does not tell.
pub const REPLICAS_KEY: &str = "wherewhen.policy/scaling-replicas";
/// On an autoscaler that a rule would lower: its workload, as `Deployment/web`.
pub const TARGET_KEY: &str = "wherewhen.policy/scaling-target";

/// The ids of the fields that put an object to sleep.
pub const REPLICAS: &str = "replicas";
pub const SUSPEND: &str = "suspend";
pub const PAUSED_REPLICAS: &str = "pausedReplicas";
pub const ASLEEP: &str = "asleep";

pub const SCALED_AT: &str = "wokenAt";
pub const SCALED_BY: &str = "wokenBy";

pub fn manual_scale(record: &Record) -> Option<ManualScale> {
    let at = record.extras.get(SCALED_AT)?.as_i64()?;
    let by = record.extras.get(SCALED_BY).and_then(Value::as_str).map(str::to_owned);
    Some(ManualScale { at, by, field: REPLICAS })
}

fn condition(record: &Record) -> Condition {
    let turns_off = |(id, entry): (&String, &Entry)| match id.as_str() {
        REPLICAS => entry.wrote.as_ref().is_some_and(|count| count == 0),
        id => [SUSPEND, PAUSED_REPLICAS, ASLEEP].contains(&id),
    };
    let manual_scale = manual_scale(record);
    Condition { is_asleep: manual_scale.is_none() && record.fields.iter().any(turns_off), manual_scale }
}
