//! A rule as the settings have it, which may hold only at times.

use wherewhen_shared::Context;
use wherewhen_shared::admission::{RuleId, Standing};
use wherewhen_shared::contract::{Fields, Resource, Schema, Then, When};
use wherewhen_shared::fields;
use wherewhen_shared::json::Json;
use wherewhen_shared::reading::Input;
use wherewhen_shared::rules::{Clock, SCOPED, Scope};
use wherewhen_shared::schedule::Schedule;

use crate::rule::{self, Rule};

const ROLLOUT: &str = "rollout";
const ROLLS_OUT: &[(&str, bool)] = &[("keep", false), (ROLLOUT, true)];

const RUNNING: Fields = fields! {
    /// With `rollout`, Deployments and StatefulSets replace their pods when the schedule opens or closes.
    "running": Schema::choice(ROLLS_OUT)
        .defaults_to("keep")
        .need(When::Is(ROLLOUT), Then::Stamps(vec![Resource::DEPLOYMENT, Resource::STATEFUL_SET])),
};

pub struct TimedRule<'a> {
    pub rule: Rule<'a>,
    /// `None` for a rule that always holds.
    pub schedule: Option<Schedule>,
    pub rolls_out: bool,
}

impl<'a> TimedRule<'a> {
    pub fn schema() -> Schema {
        Schema::object(&[Scope::WHERE, Scope::OPTIONAL_SCHEDULE, RUNNING, rule::FIELDS])
    }

    pub fn read(input: Input<'a, '_>, clock: &Clock<'_>) -> Option<Self> {
        let input =
            input.object(&[SCOPED, rule::FIELDS.keys, Scope::OPTIONAL_SCHEDULE.keys, RUNNING.keys])?;
        let (schedule, running) = (input.get("schedule"), input.get("running"));
        let rolls_out = running.choice(ROLLS_OUT) == Some(true);
        if rolls_out && !schedule.is_given() {
            running.fault("rollout needs a schedule, at whose edges the pods are replaced");
        }
        Some(Self { rule: Rule::read_members(input), schedule: clock.read_windows(schedule), rolls_out })
    }

    pub fn always(rule: Rule<'a>) -> Self {
        Self { rule, schedule: None, rolls_out: false }
    }

    /// Of a rule that has not been read.
    pub fn has_schedule(rule: Json<'_>) -> bool {
        !rule.get("schedule").is_null()
    }

    /// Of a rule that has not been read.
    pub fn asks_for_rollout(rule: Json<'_>) -> bool {
        rule.get("running").as_str() == Some(ROLLOUT)
    }

    pub fn holds_at(&self, instant: i64) -> bool {
        self.schedule.as_ref().is_none_or(|schedule| schedule.is_open(instant))
    }

    pub fn next_change(&self, instant: i64) -> Option<i64> {
        self.schedule.as_ref()?.state(instant).next_change
    }
}

pub fn in_force<'a>(rules: &[TimedRule<'a>], instant: i64) -> Vec<Rule<'a>> {
    rules.iter().filter(|timed| timed.holds_at(instant)).map(|timed| timed.rule.clone()).collect()
}

pub fn trace(rules: &[TimedRule<'_>], instant: i64, context: &Context<'_>) {
    for TimedRule { rule, schedule, .. } in rules {
        if let Some(schedule) = schedule {
            context
                .consider(RuleId { name: rule.name, is_object: false }, || Standing::of(schedule, instant));
        }
    }
}
