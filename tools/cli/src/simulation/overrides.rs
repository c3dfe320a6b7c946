//! What is overridden on an object, by which rule, and until when.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;
use wherewhen_installed::InstallId;
use wherewhen_shared::admission::Considered;
use wherewhen_shared::contract::Entry;
use wherewhen_shared::schedule::DAY;
use wherewhen_shared::schedule::instant::parse_boundary;
use wherewhen_shared::text::{keys, limits};

use crate::input::documents::text_at;
use crate::input::policies::AdmissionPolicy;
use crate::objects::difference::Difference;
use crate::objects::object::{self, ObjectId};
use crate::output::words::Time;
use crate::simulation::caveats::Caveat;
use crate::simulation::chain::Outcome;
use crate::simulation::course::Course;
use crate::simulation::monitoring::Monitored;
use crate::simulation::world::World;

/// How many due times a value is followed through.
const MOST_WAKES: usize = 2_000;

type FieldId = (InstallId, String);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Override {
    pub field: String,
    pub value: Value,
    pub owners_value: Value,
    /// The one that the value follows, or else all that are in force.
    pub rules: Vec<RuleRef>,
    pub ending: Ending,
    /// When the value changes, which is later than its rule's end if another takes over.
    pub until: Option<Time>,
    pub then: Value,
    /// When no rule holds the field any more.
    pub released_at: Option<Time>,
    /// The next edge of any rule, before which nothing changes.
    pub due: Option<Time>,
    #[serde(skip)]
    id: FieldId,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Ending {
    Known,
    /// Not within the horizon of schedules.
    NotInSight,
    /// It should have changed by now.
    Overdue,
    /// The policy cannot be run.
    Unknown,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RuleRef {
    pub name: String,
    pub written_in: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ObjectReport {
    pub object: ObjectId,
    pub holds: Vec<Override>,
    pub is_asleep: bool,
    #[serde(rename = "wokenAt")]
    pub manually_scaled_at: Option<Time>,
    pub suspended_until: Option<Time>,
    pub overdue_since: Option<Time>,
    /// What the next write will change, where the object is behind its rules.
    pub pending: Vec<Difference>,
    /// The annotations that cannot be read.
    pub damaged: Vec<String>,
    /// Why a workload that asks for pods has none.
    pub no_pods: Option<String>,
    pub caveats: Vec<Caveat>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub monitored: Vec<Monitored>,
    #[serde(skip)]
    pub outcome: Outcome,
    /// As the policies would have it now.
    #[serde(skip)]
    pub settled: Value,
}

pub fn written_in(policy: &AdmissionPolicy, rule: &Considered, namespace: &str) -> String {
    let source = |key: &str| text_at(&policy.spec.settings, &format!("/rulesFrom/{key}")).to_owned();
    match (rule.is_object, policy.is_timed()) {
        _ if rule.rule == keys::AWAKE => {
            format!("the annotation on the object, or else on the Namespace {namespace}")
        }
        (true, true) => format!("the {} {namespace}/{}", source("kind"), rule.rule),
        (true, false) => format!("a {} in namespace {}", source("kind"), source("namespace")),
        (false, _) => format!("the settings of ClusterAdmissionPolicy {} ({})", policy.name, policy.source),
    }
}

fn entries(object: &Value) -> BTreeMap<FieldId, Entry> {
    let mut entries = BTreeMap::new();
    for install in object::timed_installs(object) {
        let mut record = install.record().unwrap_or_default();
        if let Some(scale) = (install.spec.condition)(&record).manual_scale {
            record.fields.remove(scale.field);
        }
        entries.extend(record.fields.into_iter().map(|(field, entry)| ((install.id.clone(), field), entry)));
    }
    entries
}

impl ObjectReport {
    pub fn of(stored: Value, world: &World) -> Result<Self> {
        let (course, first) = Course::start(world, stored.clone())?;
        let is_passive = object::is_passive(&stored);
        let overdue_since = world.overdue_since(&stored).filter(|_| !is_passive).map(Time);
        let is_behind = overdue_since.is_some() || world.is_actual() && !first.changes.is_empty();
        // What is really there matters more than what ought to be.
        let shown = if is_passive {
            &Value::Null
        } else if is_behind {
            &stored
        } else {
            &course.object
        };
        let conditions: Vec<_> = object::timed_installs(shown).map(|install| install.condition()).collect();
        let id = ObjectId::of(&stored);
        let namespace =
            (!id.namespace.is_empty()).then(|| world.namespace_object(&id.namespace)).filter(|_| {
                world
                    .chain
                    .policies()
                    .any(|policy| policy.settings().get("namespaceOverrides").as_bool() == Some(true))
            });
        let suspended = [Some(&stored), namespace.as_ref()].into_iter().flatten();
        let damaged = object::installs(&stored).into_iter().filter(|install| install.record().is_none());

        let mut holds: Vec<_> = entries(shown)
            .into_iter()
            .map(|(field, entry)| Override::new(field, entry, shown, &first.outcome, world))
            .collect();
        follow(&mut holds, course.clone())?;
        Ok(Self {
            holds,
            is_asleep: conditions.iter().any(|condition| condition.is_asleep),
            manually_scaled_at: conditions
                .iter()
                .find_map(|condition| Some(Time(condition.manual_scale.as_ref()?.at))),
            suspended_until: suspended
                .filter_map(|holder| object::suspended_until(holder, world.now))
                .filter(|until| world.latest_suspension().is_none_or(|latest| *until <= latest))
                .max()
                .map(Time),
            overdue_since,
            pending: if is_behind { first.changes } else { Vec::new() },
            damaged: damaged
                .map(|install| {
                    keys::for_instance(install.spec.keys.baseline, &install.id.instance).into_owned()
                })
                .collect(),
            no_pods: object::why_no_pods(&stored),
            caveats: Vec::new(),
            monitored: Vec::new(),
            object: id,
            outcome: first.outcome,
            settled: course.object,
        })
    }
}

impl Override {
    fn new(id: FieldId, entry: Entry, object: &Value, outcome: &Outcome, world: &World) -> Self {
        let (install_id, field) = id.clone();
        let install = object::installs(object).into_iter().find(|install| install.id == install_id);
        let traced = outcome.traces.iter().find_map(|traced| {
            let policy = world.policy(&traced.policy)?;
            (policy.install()? == install_id).then_some((policy, &traced.trace))
        });
        let in_force: Vec<_> = install.iter().flat_map(|install| install.rules_in_force()).collect();
        let holder = traced
            .and_then(|(_, trace)| trace.holders.get(&field))
            .filter(|name| in_force.contains(&name.as_str()));
        let reference = |name: &str| RuleRef {
            name: name.to_owned(),
            written_in: traced.and_then(|(policy, trace)| {
                let named = trace.rules.iter().filter(|rule| rule.rule == name);
                let rule = named.max_by_key(|rule| (rule.standing.is_in_force(), rule.standing.matches()))?;
                Some(written_in(policy, rule, text_at(object, "/metadata/namespace")))
            }),
        };
        // A policy that cannot read what it needs gives no reason, and leaves the object alone.
        let has_run =
            traced.is_some_and(|(_, trace)| !trace.reasons.is_empty()) && outcome.rejection.is_none();
        Self {
            rules: holder.map_or_else(
                || in_force.iter().copied().map(reference).collect(),
                |name| vec![reference(name)],
            ),
            value: entry.wrote.unwrap_or_default(),
            owners_value: entry.was.unwrap_or_default(),
            ending: if has_run { Ending::NotInSight } else { Ending::Unknown },
            until: None,
            then: Value::Null,
            released_at: None,
            due: install.and_then(|install| parse_boundary(install.due?).ok()).map(Time),
            field,
            id,
        }
    }

    fn is_followed(&self) -> bool {
        self.ending != Ending::Unknown && self.released_at.is_none()
    }
}

/// Runs the object forward until each field is its owner's again.
fn follow(holds: &mut [Override], mut course: Course<'_>) -> Result<()> {
    let now = course.at;
    for _ in 0..MOST_WAKES {
        let present = entries(&course.object);
        for hold in holds.iter_mut().filter(|hold| hold.is_followed()) {
            let held = present.get(&hold.id).map(|entry| entry.wrote.clone().unwrap_or_default());
            if hold.until.is_none() && held.as_ref() != Some(&hold.value) {
                hold.ending = if course.at == now { Ending::Overdue } else { Ending::Known };
                hold.until = Some(Time(course.at));
                hold.then = held.clone().unwrap_or_else(|| hold.owners_value.clone());
            }
            hold.released_at = held.is_none().then_some(Time(course.at));
        }
        if !holds.iter().any(Override::is_followed)
            || course.next_before(now + limits::HORIZON_DAYS * DAY)?.is_none()
        {
            return Ok(());
        }
    }
    for hold in holds.iter_mut().filter(|hold| hold.ending == Ending::NotInSight) {
        (hold.ending, hold.due) = (Ending::Unknown, Some(Time(course.at)));
    }
    Ok(())
}
