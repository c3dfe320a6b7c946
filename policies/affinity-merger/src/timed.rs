//! A rule as the settings have it, which may hold only at times.

use wherewhen_shared::admission::RuleId;
use wherewhen_shared::contract::{Fields, Resource, Schema, Then, When};
use wherewhen_shared::fields;
use wherewhen_shared::json::Json;
use wherewhen_shared::reading::Input;
use wherewhen_shared::rules::{RuleBody, RuleOptions, Scope, Scoped};

use crate::rule::{self, Rule};

const ROLLOUT: &str = "rollout";
const ROLLS_OUT: &[(&str, bool)] = &[("keep", false), (ROLLOUT, true)];

const RUNNING: Fields = fields! {
    /// With `rollout`, Deployments and StatefulSets replace their pods when the schedule opens or closes.
    "running": Schema::choice(ROLLS_OUT)
        .defaults_to("keep")
        .need(When::Is(ROLLOUT), Then::Stamps(vec![Resource::DEPLOYMENT, Resource::STATEFUL_SET])),
};

pub type TimedRule<'a> = Scoped<'a, Rule<'a>>;

pub fn schema() -> Schema {
    Schema::object(&[Scope::WHERE, Scope::OPTIONAL_SCHEDULE, RUNNING, rule::FIELDS])
}

impl<'a> RuleBody<'a> for Rule<'a> {
    type Limits = ();
    const KEYS: &'static [&'static str] = rule::FIELDS.keys;
    const MORE_KEYS: &'static [&'static str] = RUNNING.keys;
    const OPTIONS: RuleOptions = RuleOptions::BINDING;

    fn read(input: Input<'a, '_>, id: RuleId<'a>, (): &()) -> Option<Self> {
        let running = input.get("running");
        let rolls_out = running.choice(ROLLS_OUT) == Some(true);
        if rolls_out && !input.get("schedule").is_given() {
            running.fault("rollout needs a schedule, at whose edges the pods are replaced");
        }
        Some(Self { rolls_out, ..Self::read_members(input, id.name) })
    }
}

/// Of a rule that has not been read.
pub fn has_schedule(rule: Json<'_>) -> bool {
    !rule.get("schedule").is_null()
}

/// Of a rule that has not been read.
pub fn asks_for_rollout(rule: Json<'_>) -> bool {
    rule.get("running").as_str() == Some(ROLLOUT)
}

pub fn in_force<'a>(rules: &[TimedRule<'a>], instant: i64) -> Vec<Rule<'a>> {
    rules.iter().filter(|timed| timed.is_open(instant)).map(|timed| timed.effect.clone()).collect()
}
