//! Admitting a rule object, and giving one of the project's own its `status`.

use serde_json::{Value, json};

use super::{Effect, TimeRule, stamp_due};
use crate::input::Faults;
use crate::json::Json;
use crate::message::one_line;
use crate::rule_objects::refuse_if_changed;
use crate::schedule::instant::format_utc;
use crate::schedule::{Schedule, Window, relative_time};
use crate::{Context, Decision, Stop, keys};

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

pub fn decide<'a, E: Effect<'a>>(
    rule: Result<TimeRule<'a, E>, Faults>,
    now: i64,
    context: &Context<'a>,
) -> Result<Decision<'a>, Stop> {
    if let Err(faults) = &rule {
        refuse_if_changed(faults, context)?;
    }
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
                reason: "Suspended",
                message: "The rule is suspended".to_owned(),
                ..Status::default()
            },
            Ok(rule) => Status::of(&rule.schedule, now),
        };
        let schedule = rule.as_ref().ok().map(|rule| &rule.schedule);
        status.write(schedule, now, context, &mut decision)?;
        // Words such as "Today" go stale at midnight.
        let due =
            status.next.into_iter().chain(schedule.and_then(|schedule| schedule.next_midnight(now))).min();
        stamp_due(due, E::ANNOTATIONS.due, &mut decision)?;
    }
    Ok(decision)
}

impl Status {
    fn of(schedule: &Schedule, now: i64) -> Self {
        let state = schedule.state(now);
        let (next, is_action) = (state.next_change, schedule.action().is_some());
        // An action has firings, not a window with an end.
        let to_show = |window: Window| Window { end: window.end.filter(|_| !is_action), ..window };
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
        let condition = |kind: &str, holds: bool| {
            let status = if holds { "True" } else { "False" };
            let mut known = earlier().flat_map(|status| status.get("conditions").items());
            let same = known.find(|known| {
                known.get("type").as_str() == Some(kind) && known.get("status").as_str() == Some(status)
            });
            json!({ "type": kind, "status": status, "reason": self.reason, "message": self.message, "lastTransitionTime": since(same) })
        };
        let in_words = |instant: Option<i64>| Some(relative_time(instant?, now, schedule?.zone()));
        let texts = [
            ("phase", Some(self.phase.to_owned())),
            ("reason", Some(self.reason.to_owned())),
            ("message", Some(self.message.clone())),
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
        let conditions =
            json!([condition("Ready", schedule.is_some()), condition("Active", self.phase == "Active")]);
        decision.reasons.push(format!("the rule is {}: {}", self.phase, self.message));
        decision.edits.set(&["status", "conditions"], Some(conditions))
    }
}
