//! The rules that match an object, at one instant, and the annotations that say so.

use std::fmt;

use serde::Serialize;

use super::scope::{Scope, Scoped};
use crate::admission::{Context, Decision, RuleId, Standing};
use crate::schedule::{Action, Schedule, State, Window, instant};
use crate::text::Stop;
use crate::text::keys::{self, RecordKeys};

pub struct InForce<'a, E> {
    pub name: &'a str,
    pub is_object: bool,
    /// The window's start or the latest firing. `None` is endlessly early.
    pub since: Option<i64>,
    /// The window's end or the next firing. `None` is endlessly late.
    pub until: Option<i64>,
    pub action: Option<Action>,
    pub effect: E,
}

impl<'a, E> InForce<'a, E> {
    pub fn id(&self) -> RuleId<'a> {
        RuleId { name: self.name, is_object: self.is_object }
    }
}

pub struct Evaluation<'a, E> {
    /// Sorted by name.
    pub in_force: Vec<InForce<'a, E>>,
    /// What the other rules do at other times.
    pub dormant: Vec<E>,
    /// When `suspend-until` on the object, or on its Namespace, runs out.
    pub suspended_until: Option<i64>,
    /// What a failed read has left open.
    pub undecided: Option<Undecided<'a, E>>,
    due: Option<i64>,
    schedules: Vec<Schedule>,
    instance: &'a str,
}

/// Some rules could not be evaluated. None of them may start, and those that were in force do not end.
pub struct Undecided<'a, E> {
    pub cause: String,
    /// What those do whose windows are open. `None` if there may be further rules, which could not be read at all.
    pub open: Option<Vec<E>>,
    /// Those of them that the stored object lists as in force.
    pub were_in_force: Vec<&'a str>,
    /// Whether their windows may have closed, because their schedules cannot be read and the object is due.
    pub may_have_closed: bool,
}

#[derive(Serialize)]
#[serde(tag = "reason", rename_all = "camelCase")]
pub(super) enum TimeReason {
    NoRuleInForce,
    OptedOut,
    Undecided,
    DueAgain { at: i64 },
}

const ALWAYS: State = State { window: Some(Window { start: None, end: None }), next_change: None };

impl<'a, E> Evaluation<'a, E> {
    /// An owner's suspension holds off the rules that have a schedule, but not the others.
    pub(super) fn at(
        rules: Vec<Scoped<'a, E>>,
        now: i64,
        suspended_until: Option<i64>,
        context: &Context<'a>,
    ) -> Self {
        let mut evaluation = Self {
            in_force: Vec::new(),
            dormant: Vec::new(),
            instance: context.install.instance,
            due: None,
            suspended_until,
            undecided: None,
            schedules: Vec::new(),
        };
        for Scoped { scope: Scope { id, is_suspended, schedule }, effect } in rules {
            if is_suspended {
                context.consider(id, || Standing::Suspended);
                continue;
            }
            if let (Some(_), Some(until)) = (&schedule, suspended_until) {
                context.consider(id, || Standing::OptedOut { until });
                evaluation.due = Some(until);
                evaluation.dormant.push(effect);
                continue;
            }
            let state = schedule.as_ref().map_or(ALWAYS, |schedule| schedule.state(now));
            evaluation.due = evaluation.due.into_iter().chain(state.next_change).min();
            let action = schedule.as_ref().and_then(Schedule::action);
            evaluation.schedules.extend(schedule);
            let Some(window) = state.window else {
                context.consider(id, || Standing::Closed { opens: state.next_change });
                evaluation.dormant.push(effect);
                continue;
            };
            context.consider(id, || Standing::Applied { until: window.end });
            evaluation.in_force.push(InForce {
                name: id.name,
                is_object: id.is_object,
                since: window.start,
                until: window.end,
                action,
                effect,
            });
        }
        evaluation.in_force.sort_by_key(|rule| (rule.name, rule.is_object));
        evaluation
    }

    /// The next instant at which the outcome may differ.
    pub fn due(&self) -> Option<i64> {
        self.due
    }

    /// Brings the due time forward, for an outcome that depends on more than these rules.
    pub fn also_due(&mut self, instant: Option<i64>) {
        self.due = self.due.into_iter().chain(instant).min();
    }

    /// Whether the first of these rules opens at this instant, after a time with none in force.
    pub fn first_opens_at(&self, instant: i64) -> bool {
        let is_any_open = |instant| self.schedules.iter().any(|schedule| schedule.is_open(instant));
        is_any_open(instant) && !is_any_open(instant - 1)
    }

    /// Of every rule that matches, whether or not it is in force.
    pub fn effects(&self) -> impl Iterator<Item = &E> {
        self.in_force.iter().map(|rule| &rule.effect).chain(&self.dormant)
    }

    /// Writes the annotations that the waker reads.
    pub fn annotate(
        &self,
        keys: &RecordKeys,
        decision: &mut Decision<'_>,
        context: &Context<'_>,
    ) -> Result<(), Stop> {
        self.reasons().for_each(|reason| decision.because(&reason, context));
        self.write(keys, decision)
    }

    pub(super) fn write(&self, keys: &RecordKeys, decision: &mut Decision<'_>) -> Result<(), Stop> {
        let mut names: Vec<_> = self.in_force.iter().map(|rule| rule.name).collect();
        if let Some(undecided) = &self.undecided {
            names.extend(&undecided.were_in_force);
            names.sort_unstable();
        }
        names.dedup();
        let [rules_key, due_key] = [keys.rules, keys.due].map(|key| keys::for_instance(key, self.instance));
        decision.edits.annotate(&rules_key, (!names.is_empty()).then(|| names.join(",")).as_deref())?;
        decision.edits.annotate(&due_key, self.due.map(instant::format_utc).as_deref())
    }

    pub(super) fn reasons(&self) -> impl Iterator<Item = TimeReason> {
        let why_idle = match (self.suspended_until, &self.undecided) {
            (Some(_), _) => TimeReason::OptedOut,
            (None, Some(_)) => TimeReason::Undecided,
            (None, None) => TimeReason::NoRuleInForce,
        };
        let idle = self.in_force.is_empty().then_some(why_idle);
        idle.into_iter().chain(self.due.map(|at| TimeReason::DueAgain { at }))
    }
}

impl fmt::Display for TimeReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoRuleInForce => f.write_str("no rule is in force"),
            Self::OptedOut => write!(f, "suspended by {}", keys::SUSPEND_UNTIL),
            Self::Undecided => f.write_str("some rules cannot be evaluated"),
            Self::DueAgain { at } => write!(f, "due again at {}", instant::format_utc(*at)),
        }
    }
}
