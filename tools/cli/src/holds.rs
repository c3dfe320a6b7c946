//! What is held on an object, by which rule, and until when.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;
use wherewhen_shared::admission::Considered;
use wherewhen_shared::baseline::{Entry, Marks};
use wherewhen_shared::contract::Family;
use wherewhen_shared::schedule::DAY;
use wherewhen_shared::schedule::instant::parse_boundary;
use wherewhen_shared::text::{keys, limits};

use crate::caveats::Caveat;
use crate::chain::Outcome;
use crate::course::Course;
use crate::difference::Difference;
use crate::documents::text_at;
use crate::object::{self, ObjectId};
use crate::policies::AdmissionPolicy;
use crate::words::Time;
use crate::world::World;

/// How many due times a value is followed through.
const MOST_WAKES: usize = 2_000;

type FieldId = (Family, String, String);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Hold {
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
pub struct Holdings {
    pub object: ObjectId,
    pub holds: Vec<Hold>,
    pub is_asleep: bool,
    pub woken_at: Option<Time>,
    pub suspended_until: Option<Time>,
    pub overdue_since: Option<Time>,
    /// What the next write will change, where the object is behind its rules.
    pub pending: Vec<Difference>,
    /// The annotations that cannot be read.
    pub damaged: Vec<String>,
    /// Why a workload that asks for pods has none.
    pub no_pods: Option<String>,
    pub caveats: Vec<Caveat>,
    #[serde(skip)]
    pub outcome: Outcome,
    /// As the policies would have it now.
    #[serde(skip)]
    pub settled: Value,
}

pub fn written_in(policy: &AdmissionPolicy, rule: &Considered, namespace: &str) -> String {
    let source = |key: &str| text_at(&policy.spec.settings, &format!("/rulesFrom/{key}")).to_owned();
    match (rule.is_object, policy.is_timed()) {
        (true, true) => format!("the {} {namespace}/{}", source("kind"), rule.rule),
        (true, false) => format!("a {} in namespace {}", source("kind"), source("namespace")),
        (false, _) => format!("the settings of ClusterAdmissionPolicy {} ({})", policy.name, policy.source),
    }
}

fn entries(object: &Value) -> BTreeMap<FieldId, Entry> {
    let of_install = |marks: Marks<'_>| {
        let (stored, family, instance) =
            (marks.stored().unwrap_or_default(), marks.family, marks.instance.to_owned());
        let is_woken = stored.woken_at.is_some();
        let held = stored.fields.into_iter().filter(move |(id, _)| !(is_woken && id == "replicas"));
        held.map(move |(id, entry)| ((family, instance.clone(), id), entry))
    };
    object::timed_marks(object).flat_map(of_install).collect()
}

impl Holdings {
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
        let records: Vec<_> = object::timed_marks(shown).filter_map(|marks| marks.stored()).collect();
        let id = ObjectId::of(&stored);
        let namespace =
            (!id.namespace.is_empty()).then(|| world.namespace_object(&id.namespace)).filter(|_| {
                world
                    .chain
                    .policies()
                    .any(|policy| policy.settings().get("namespaceOverrides").as_bool() == Some(true))
            });
        let suspended = [Some(&stored), namespace.as_ref()].into_iter().flatten();
        let damaged = object::marks(&stored).into_iter().filter(|marks| marks.stored().is_none());

        let mut holds: Vec<_> = entries(shown)
            .into_iter()
            .map(|(field, entry)| Hold::new(field, entry, shown, &first.outcome, world))
            .collect();
        follow(&mut holds, course.clone())?;
        Ok(Self {
            holds,
            is_asleep: records.iter().any(|record| record.is_asleep),
            woken_at: records.iter().find_map(|record| record.woken_at).map(Time),
            suspended_until: suspended
                .filter_map(|holder| object::suspended_until(holder, world.now))
                .max()
                .map(Time),
            overdue_since,
            pending: if is_behind { first.changes } else { Vec::new() },
            damaged: damaged
                .map(|marks| keys::for_instance(marks.family.baseline(), marks.instance).into_owned())
                .collect(),
            no_pods: object::why_no_pods(&stored),
            caveats: Vec::new(),
            object: id,
            outcome: first.outcome,
            settled: course.object,
        })
    }
}

impl Hold {
    fn new(id: FieldId, entry: Entry, object: &Value, outcome: &Outcome, world: &World) -> Self {
        let (family, instance, field) = (id.0, id.1.as_str(), id.2.clone());
        let marks = object::marks(object)
            .into_iter()
            .find(|marks| (marks.family, marks.instance) == (family, instance));
        let traced = outcome.traces.iter().find_map(|traced| {
            let policy = world.policy(&traced.policy)?;
            (policy.family == Some(family) && policy.instance() == instance)
                .then_some((policy, &traced.trace))
        });
        let in_force: Vec<_> =
            marks.iter().flat_map(|marks| marks.rules.split(',')).filter(|name| !name.is_empty()).collect();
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
            due: marks.and_then(|marks| parse_boundary(marks.due?).ok()).map(Time),
            field,
            id,
        }
    }

    fn is_followed(&self) -> bool {
        self.ending != Ending::Unknown && self.released_at.is_none()
    }
}

/// Runs the object forward until each field is its owner's again.
fn follow(holds: &mut [Hold], mut course: Course<'_>) -> Result<()> {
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
        if !holds.iter().any(Hold::is_followed)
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
