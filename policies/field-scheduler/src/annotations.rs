//! What the policy keeps on an object. Stored objects hold these keys, so they never change.

use wherewhen_shared::text::keys::RecordKeys;

pub const KEYS: RecordKeys = RecordKeys {
    baseline: "wherewhen.policy/fields-baseline",
    due: "wherewhen.policy/fields-due",
    rules: "wherewhen.policy/fields-rules",
};
