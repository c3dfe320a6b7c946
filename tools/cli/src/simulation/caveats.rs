//! Where a rule on a workload, or on its autoscaler, will not do what it seems to, because of the other.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::Value;
use wherewhen_shared::contract::{Condition, FromZero};

use crate::input::documents::text_at;
use crate::objects::autoscalers::{as_target, kind_of, target_of};
use crate::objects::object::{ObjectId, timed_installs};
use crate::output::words::Time;
use crate::simulation::chain::Outcome;

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Caveat {
    /// The first time that it applies.
    pub at: Time,
    pub object: ObjectId,
    /// Whether the rule on that object achieves nothing. Otherwise it only runs a risk.
    pub is_ineffective: bool,
    pub message: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Workload {
    /// Or it would be, had its autoscaler not scaled it up.
    Asleep,
    /// A rule is in force, but it is not asleep.
    Ruled,
    Unruled,
}

#[derive(Clone, Copy, PartialEq)]
enum Autoscaler {
    /// It leaves a workload at 0 alone.
    Floored,
    /// Each of these has a controller that scales a workload up from 0.
    Asleep {
        controller: &'static str,
    },
    Running {
        controller: &'static str,
        plural: &'static str,
        is_sent: bool,
    },
    Other,
}

/// An object's states, each from its time on.
struct History<S> {
    id: ObjectId,
    steps: Vec<(i64, S)>,
}

/// Workloads and autoscalers, by the workload's namespace, kind and name.
#[derive(Default)]
pub struct Pairs {
    workloads: BTreeMap<[String; 3], History<Workload>>,
    autoscalers: BTreeMap<([String; 3], ObjectId), History<Autoscaler>>,
}

impl<S: Copy + PartialEq> History<S> {
    fn add(&mut self, at: i64, state: S) {
        if self.steps.last().is_none_or(|(_, last)| *last != state) {
            self.steps.push((at, state));
        }
    }

    fn at(&self, instant: i64) -> Option<S> {
        let past = self.steps.partition_point(|(since, _)| *since <= instant);
        self.steps.get(past.checked_sub(1)?).map(|(_, state)| *state)
    }
}

fn is_asleep(object: &Value) -> bool {
    timed_installs(object).any(|install| install.condition().is_asleep)
}

impl Workload {
    fn of(object: &Value) -> Self {
        let is_autoscaler = |manager: String| {
            wherewhen_linked::autoscalers()
                .flat_map(|kind| &kind.from_zero)
                .any(|one| manager.starts_with(one.manager))
        };
        let installs: Vec<_> = timed_installs(object).collect();
        let would_sleep = |condition: Condition| {
            condition.is_asleep
                || condition.manual_scale.and_then(|scale| scale.by).is_some_and(is_autoscaler)
        };
        if installs.iter().map(|install| install.condition()).any(would_sleep) {
            Self::Asleep
        } else if installs.iter().any(|install| !install.rules.is_empty()) {
            Self::Ruled
        } else {
            Self::Unruled
        }
    }
}

impl Autoscaler {
    fn of(object: &Value, outcome: &Outcome) -> Self {
        let mut reasons = outcome.traces.iter().flat_map(|traced| &traced.trace.reasons);
        // One that only sets another autoscaler's limits is judged by that one.
        let Some(kind) = kind_of(object).filter(|kind| (kind.replicas)(object).is_some()) else {
            return Self::Other;
        };
        match kind.from_zero {
            None if reasons.any(|reason| text_at(&reason.data, "/reason") == "floored") => Self::Floored,
            Some(FromZero { controller, .. }) if is_asleep(object) => Self::Asleep { controller },
            Some(FromZero { controller, is_paused, .. }) if !is_paused(object) => Self::Running {
                controller,
                plural: kind.resource.plural,
                is_sent: !outcome.traces.is_empty(),
            },
            _ => Self::Other,
        }
    }
}

/// One object's history, with the namespace, kind and name of the workload that it is, or that it scales.
pub struct Track(Role);

enum Role {
    Workload([String; 3], History<Workload>),
    Autoscaler([String; 3], History<Autoscaler>),
    Neither,
}

impl Track {
    pub fn of(object: &Value) -> Self {
        let id = ObjectId::of(object);
        Self(if let Some(target) = target_of(object) {
            Role::Autoscaler(target.map(str::to_owned), History { id, steps: Vec::new() })
        } else if object.pointer("/spec/template").is_some() {
            Role::Workload(as_target(object).map(str::to_owned), History { id, steps: Vec::new() })
        } else {
            Role::Neither
        })
    }

    /// Takes in the object as the policies have it at one time. The times come in order.
    pub fn add(&mut self, at: i64, object: &Value, outcome: &Outcome) {
        match &mut self.0 {
            Role::Workload(_, history) => history.add(at, Workload::of(object)),
            Role::Autoscaler(_, history) => history.add(at, Autoscaler::of(object, outcome)),
            Role::Neither => {}
        }
    }
}

impl Pairs {
    /// Takes in an object that is seen at only one time.
    pub fn add(&mut self, at: i64, object: &Value, outcome: &Outcome) {
        let mut track = Track::of(object);
        track.add(at, object, outcome);
        self.insert(track);
    }

    pub fn insert(&mut self, Track(role): Track) {
        match role {
            Role::Workload(name, history) => _ = self.workloads.insert(name, history),
            Role::Autoscaler(target, history) => {
                _ = self.autoscalers.insert((target, history.id.clone()), history)
            }
            Role::Neither => {}
        }
    }

    pub fn caveats(&self) -> Vec<Caveat> {
        let mut caveats = Vec::new();
        for ((target, _), autoscaler) in &self.autoscalers {
            let Some(workload) = self.workloads.get(target) else { continue };
            let edges =
                workload.steps.iter().map(|(at, _)| *at).chain(autoscaler.steps.iter().map(|(at, _)| *at));
            let mut told = BTreeSet::new();
            for at in edges.collect::<BTreeSet<_>>() {
                caveats
                    .extend(caveat(at, workload, autoscaler).filter(|new| told.insert(new.message.clone())));
            }
        }
        caveats
    }
}

fn caveat(at: i64, workload: &History<Workload>, autoscaler: &History<Autoscaler>) -> Option<Caveat> {
    let (object, is_ineffective, message) = match (workload.at(at)?, autoscaler.at(at)?) {
        (Workload::Asleep, Autoscaler::Floored) => (
            &autoscaler.id,
            true,
            format!(
                "the floor has no effect while {} sleeps, since an HPA leaves a workload at 0 alone; to keep that up, give it a floor of its own",
                workload.id
            ),
        ),
        (Workload::Asleep, Autoscaler::Running { controller, plural, is_sent }) => (
            &workload.id,
            true,
            format!(
                "it does not stay asleep: {controller} scales it up again, since {} is not paused; {}",
                autoscaler.id,
                if is_sent {
                    "put that to sleep too".to_owned()
                } else {
                    format!("add {plural} to the policy's resources, and put that to sleep too")
                }
            ),
        ),
        (Workload::Unruled, Autoscaler::Asleep { controller }) => (
            &autoscaler.id,
            false,
            format!(
                "if a trigger fails when it wakes, {controller} leaves {} at 0; put that to sleep too, so that it gets its count back",
                workload.id
            ),
        ),
        _ => return None,
    };
    Some(Caveat { at: Time(at), object: object.clone(), is_ineffective, message })
}
