//! The `status` of one of the project's own rule objects.

use std::fmt;

use serde::Serialize;
use serde_json::{Value, json};

use super::evaluation::TimeReason;
use super::observed::{self, Finding};
use super::scope::Scope;
use crate::admission::{Context, Decision};
use crate::contract::{Fields, Schema, Shape};
use crate::fields;
use crate::json::Json;
use crate::kubernetes::request::annotations_by_instance;
use crate::reading::Faults;
use crate::schedule::instant::format_utc;
use crate::schedule::{Schedule, Window, relative_time};
use crate::text::message::one_line;
use crate::text::{Stop, keys};

const SUSPENDED: &str = "Suspended";

const FIELDS: Fields = fields! {
    "phase": Schema::one_of(&["Pending", "Active", "Completed", "Failed"]),
    "reason": Schema::text(),
    "message": Schema::text(),
    /// When the phase last changed.
    "lastTransitionTime": Schema::of(Shape::Instant),
    /// The last opening, closing or firing.
    "lastExecutionTime": Schema::of(Shape::Instant),
    /// The next opening, closing or firing.
    "nextExecutionTime": Schema::of(Shape::Instant),
    "humanReadableSchedule": Schema::text(),
    "formattedStartTime": Schema::text(),
    "formattedEndTime": Schema::text(),
    "formattedNextStartTime": Schema::text(),
    /// The objects on which the rule is in force.
    "affectedResources": Schema::count(),
    /// Why the rule is not doing its work, if it is not.
    "problem": Schema::text(),
    /// What the waker has seen. The conditions `Matched` and `Enforced` follow from it.
    "observed": Schema::object(&[observed::FIELDS]),
    "conditions": Schema::object(&[CONDITION]).list(),
};

const CONDITION: Fields = fields! {
    "type": Schema::text().required(),
    "status": Schema::text().required(),
    "reason": Schema::text(),
    "message": Schema::text(),
    "lastTransitionTime": Schema::of(Shape::Instant),
};

pub fn schema() -> Schema {
    Schema::object(&[FIELDS])
}

#[derive(Serialize)]
#[serde(tag = "reason", rename = "rulePhase")]
struct PhaseReason<'s> {
    phase: &'s str,
    message: &'s str,
}

impl fmt::Display for PhaseReason<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the rule is {}: {}", self.phase, self.message)
    }
}

/// Nothing here may change between two due times, or an empty patch would write.
#[derive(Default)]
struct Status {
    phase: &'static str,
    reason: &'static str,
    message: String,
    last: Option<i64>,
    next: Option<i64>,
    /// The open window, or else the next, or else the last.
    shown: Option<Window>,
    next_start: Option<i64>,
}

/// For one of the project's own rule objects that this install does not read.
pub fn decide_unread<'a>(
    why: &str,
    due_key: &str,
    now: i64,
    context: &Context<'a>,
) -> Result<Decision<'a>, Stop> {
    let mut decision = Decision::unchanged(context);
    // Nothing would ever renew the due time, and the waker would keep trying.
    decision.edits.annotate(&context.own_key(due_key), None)?;
    if context.request.group == keys::GROUP && !is_read_by_another_install(due_key, context) {
        let message = format!("The rule has no effect: {why}");
        Status { phase: "Pending", reason: "NotRead", message, ..Status::default() }.write(
            None,
            now,
            context,
            &mut decision,
        )?;
    }
    Ok(decision)
}

pub fn is_read_by_another_install(due_key: &str, context: &Context<'_>) -> bool {
    annotations_by_instance(context.request.object, due_key)
        .any(|(instance, _)| instance != context.install.instance)
}

pub fn decide<'a>(
    rule: Result<Scope<'a>, Faults>,
    due_key: &str,
    now: i64,
    context: &Context<'a>,
) -> Result<Decision<'a>, Stop> {
    let mut decision = Decision::unchanged(context);
    if context.request.group == keys::GROUP {
        let status = match &rule {
            Err(faults) => Status {
                phase: "Failed",
                reason: "InvalidSpec",
                message: one_line(&faults.to_string(), 1000).into_owned(),
                ..Status::default()
            },
            Ok(rule) if rule.is_suspended => Status {
                phase: "Pending",
                reason: SUSPENDED,
                message: "The rule is suspended".to_owned(),
                ..Status::default()
            },
            Ok(Scope { schedule: Some(schedule), .. }) => Status::of(schedule, now),
            Ok(Scope { schedule: None, .. }) => Status {
                phase: "Active",
                reason: "NoSchedule",
                message: "In force, with no end".to_owned(),
                ..Status::default()
            },
        };
        let schedule = rule.as_ref().ok().and_then(|rule| rule.schedule.as_ref());
        status.write(schedule, now, context, &mut decision)?;
        // Words such as "Today" go stale at midnight.
        let due =
            status.next.into_iter().chain(schedule.and_then(|schedule| schedule.next_midnight(now))).min();
        if let Some(at) = due {
            decision.because(&TimeReason::DueAgain { at }, context);
        }
        decision.edits.annotate(&context.own_key(due_key), due.map(format_utc).as_deref())?;
    }
    Ok(decision)
}

impl Status {
    fn of(schedule: &Schedule, now: i64) -> Self {
        let state = schedule.state(now);
        let (next, is_action) = (state.next_change, schedule.action().is_some());
        // An action has firings, not a window with an end.
        let to_show = |window: Window| if is_action { Window { end: None, ..window } } else { window };
        let window_at = |instant| schedule.state(instant).window.map(to_show);
        if let Some(window) = state.window {
            let (reason, message, next_start) = match window.end {
                Some(end) if is_action => {
                    ("Fired", format!("In force; fires again at {}", format_utc(end)), Some(end))
                }
                Some(end) => {
                    ("WindowOpen", format!("In force until {}", format_utc(end)), schedule.opening_after(end))
                }
                None => ("WindowOpen", "In force, with no end".to_owned(), None),
            };
            return Self {
                phase: "Active",
                reason,
                message,
                last: window.start,
                next,
                shown: Some(to_show(window)),
                next_start,
            };
        }
        let last = schedule.closing_before(now);
        let (phase, reason, message, shown) = match next {
            Some(opening) => {
                ("Pending", "Waiting", format!("In force from {}", format_utc(opening)), window_at(opening))
            }
            None => (
                "Completed",
                "Finished",
                "The schedule has no further window".to_owned(),
                last.and_then(|end| window_at(end - 1)),
            ),
        };
        Self { phase, reason, message, last, next, shown, next_start: next }
    }

    fn write<'a>(
        &self,
        schedule: Option<&Schedule>,
        now: i64,
        context: &Context<'a>,
        decision: &mut Decision<'a>,
    ) -> Result<(), Stop> {
        // The stored status first: `kubectl replace` drops it, and a user can write the new one.
        let earlier = || {
            context.request.old.into_iter().chain([context.request.object]).map(|object| object.get("status"))
        };
        let since = |unchanged: Option<Json<'a>>| {
            unchanged
                .and_then(|found| found.get("lastTransitionTime").as_str())
                .map_or_else(|| format_utc(now), str::to_owned)
        };
        let condition = |kind: &str, holds: bool, reason: &str, message: &str| {
            let status = if holds { "True" } else { "False" };
            let mut known = earlier().flat_map(|status| status.get("conditions").items());
            let same = known.find(|known| {
                known.get("type").as_str() == Some(kind) && known.get("status").as_str() == Some(status)
            });
            json!({ "type": kind, "status": status, "reason": reason, "message": message, "lastTransitionTime": since(same) })
        };
        let observed = observed::of(&context.request);
        let is_in_use = schedule.is_some() && self.reason != SUSPENDED;
        let findings: Vec<_> =
            observed.filter(|_| is_in_use).into_iter().flat_map(observed::findings).collect();
        let trouble = findings.iter().find(|finding| !finding.is_well);
        let problem = match trouble {
            Some(finding) => Some(&finding.message),
            None => schedule.is_none().then_some(&self.message),
        };
        let in_words = |instant: Option<i64>| Some(relative_time(instant?, now, schedule?.zone()));
        let texts = [
            ("phase", Some(self.phase.to_owned())),
            ("reason", Some(self.reason.to_owned())),
            ("message", Some(self.message.clone())),
            ("problem", problem.cloned()),
            (
                "lastTransitionTime",
                Some(since(earlier().find(|status| status.get("phase").as_str() == Some(self.phase)))),
            ),
            ("lastExecutionTime", self.last.map(format_utc)),
            ("nextExecutionTime", self.next.map(format_utc)),
            ("humanReadableSchedule", schedule.map(Schedule::to_string)),
            ("formattedStartTime", in_words(self.shown.and_then(|window| window.start))),
            ("formattedEndTime", in_words(self.shown.and_then(|window| window.end))),
            ("formattedNextStartTime", in_words(self.next_start)),
        ];
        for (key, text) in texts {
            decision.edits.set(&["status", key], text.map(Value::from))?;
        }
        decision.edits.set(&["status", "observed"], observed.map(Json::to_value).transpose()?)?;
        let mut conditions = vec![
            match trouble {
                Some(finding) => condition("Ready", false, finding.reason, &finding.message),
                None => condition("Ready", schedule.is_some(), self.reason, &self.message),
            },
            condition("Active", self.phase == "Active", self.reason, &self.message),
        ];
        for Finding { condition: kind, is_well, reason, message } in &findings {
            conditions.push(condition(kind, *is_well, reason, message));
        }
        decision.because(&PhaseReason { phase: self.phase, message: &self.message }, context);
        decision.edits.set(&["status", "conditions"], Some(conditions.into()))
    }
}
