//! When deploys are frozen in a namespace, or for one object.

use std::io::Write;

use anyhow::Result;
use change_freeze::{End, Outlook, Subject};
use serde::Serialize;
use serde_json::Value;
use wherewhen_shared::json::{Document, Json};
use wherewhen_shared::kubernetes::selector::{Labels, Selector};
use wherewhen_shared::schedule::Zone;
use wherewhen_shared::text::message::{one_line, quote};

use crate::input::policies::AdmissionPolicy;
use crate::objects::object::ObjectId;
use crate::output::words::Time;
use crate::simulation::world::World;

/// Of one policy, for one namespace.
const MOST_PERIODS: usize = 1_000;

/// A stretch of time in which rules are open without a gap.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Freeze {
    /// The present, if it has begun.
    pub from: Time,
    /// `None` if it has no end.
    pub until: Option<Time>,
    /// Whether windows still follow on each other at `until`, which is as far as they were followed.
    pub may_last_longer: bool,
    pub policy: String,
    pub rule: String,
    pub message: Option<String>,
    /// An unfreeze that counts at its start.
    pub unfrozen: Option<Unfrozen>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Unfrozen {
    pub until: Time,
    pub reason: String,
}

/// Those that are open now or begin by `last`, the earliest first. Without an `object`, every rule for the namespace counts.
pub fn up_to(last: i64, namespace: &str, object: Option<&Value>, world: &World) -> Result<Vec<Freeze>> {
    of_policies(&world.gates, last, namespace, object, world)
}

/// [`up_to`], for the policies in monitor mode.
pub fn monitored(last: i64, namespace: &str, object: Option<&Value>, world: &World) -> Result<Vec<Freeze>> {
    of_policies(&world.monitored_gates, last, namespace, object, world)
}

fn of_policies(
    gates: &[AdmissionPolicy],
    last: i64,
    namespace: &str,
    object: Option<&Value>,
    world: &World,
) -> Result<Vec<Freeze>> {
    if gates.is_empty() {
        return Ok(Vec::new());
    }
    let namespace =
        (!namespace.is_empty()).then(|| Document::parse(world.namespace_object(namespace).to_string()));
    let namespace = namespace.transpose()?;
    let stored = object.map(|object| Document::parse(object.to_string())).transpose()?;
    let plural = object.map(|object| world.plural_of(object)).unwrap_or_default();
    let subject = Subject {
        namespace: namespace.as_ref().map(Document::root),
        object: stored.as_ref().map(|stored| (stored.root(), plural.as_str())),
    };
    let group = object.map(|object| ObjectId::of(object).group).unwrap_or_default();
    let mut freezes = Vec::new();
    for policy in gates.iter().filter(|policy| is_sent(policy, subject, &group)) {
        freezes.extend(periods(&Outlook::of(policy.settings(), subject)?, &policy.name, world.now, last));
    }
    freezes.sort();
    Ok(freezes)
}

fn is_sent(policy: &AdmissionPolicy, subject: Subject<'_>, group: &str) -> bool {
    let selects = |selector, object: Json<'_>| !Selector::rules_out(selector, &Labels::of(object));
    let webhook = &policy.webhook;
    subject.namespace.is_none_or(|namespace| selects(webhook.namespace_selector(), namespace))
        && subject.object.is_none_or(|(object, plural)| {
            policy.takes(group, plural) && selects(webhook.object_selector(), object)
        })
}

fn periods(outlook: &Outlook<'_>, policy: &str, now: i64, last: i64) -> Vec<Freeze> {
    let starting_from = |instant: i64| {
        let from = outlook.next_freeze(instant).filter(|from| *from <= last)?;
        let frozen = outlook.frozen_at(from)?;
        let unfrozen = outlook
            .lift_at(from)
            .map(|lift| Unfrozen { until: Time(lift.until), reason: lift.reason.to_owned() });
        Some(Freeze {
            from: Time(from),
            until: match frozen.end {
                End::At(end) | End::NotBefore(end) => Some(Time(end)),
                End::Never => None,
            },
            may_last_longer: matches!(frozen.end, End::NotBefore(_)),
            policy: policy.to_owned(),
            rule: frozen.rule.to_owned(),
            message: frozen.message.map(str::to_owned),
            unfrozen,
        })
    };
    std::iter::successors(starting_from(now), |freeze| starting_from(freeze.until?.0))
        .take(MOST_PERIODS)
        .collect()
}

impl Freeze {
    /// When it first refuses a write. `None` if an unfreeze outlasts it.
    pub fn refuses_from(&self) -> Option<Time> {
        let start = self.unfrozen.as_ref().map_or(self.from, |unfrozen| unfrozen.until);
        (self.may_last_longer || self.until.is_none_or(|until| start < until)).then_some(start)
    }

    /// As `frozen until Tue 2027-11-30 00:00 Europe/Berlin, in 3d, by rule "black-friday" (freeze)`.
    pub fn in_words(&self, now: i64, zone: &Zone) -> String {
        let from = if self.from.0 > now { format!(" from {}", self.from.local(zone)) } else { String::new() };
        let at_least = if self.may_last_longer { "at least " } else { "" };
        let until = match self.until {
            Some(until) => format!("{at_least}until {}", until.seen_from(now, zone)),
            None => "with no end".to_owned(),
        };
        format!("frozen{from} {until}, by rule {} ({})", quote(&self.rule), self.policy)
    }

    /// Its message and its unfreeze, each on a line.
    pub fn write_details(&self, out: &mut dyn Write, indent: &str, now: i64, zone: &Zone) -> Result<()> {
        if let Some(message) = &self.message {
            writeln!(out, "{indent}{}", one_line(message, 1000))?;
        }
        if let Some(Unfrozen { until, reason }) = &self.unfrozen {
            writeln!(
                out,
                "{indent}unfrozen until {}: {}",
                until.seen_from(now, zone),
                one_line(reason, 500)
            )?;
        }
        Ok(())
    }
}
