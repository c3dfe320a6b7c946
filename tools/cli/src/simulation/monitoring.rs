//! What the policies in monitor mode would do to an object, if they were enforced.

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;
use wherewhen_shared::schedule::Zone;
use wherewhen_shared::text::message::one_line;

use crate::objects::difference::Difference;
use crate::output::words::{Time, differences};
use crate::simulation::chain::{Chain, Outcome};
use crate::simulation::course::Course;
use crate::simulation::pods;
use crate::simulation::world::World;

#[derive(Serialize)]
pub struct Monitored {
    pub policy: String,
    pub at: Time,
    pub to: Subject,
    #[serde(flatten)]
    pub effect: Effect,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Subject {
    TheObject,
    /// A policy that places objects decides only when they are created.
    NewObject,
    NewPod,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Effect {
    Changes(Vec<Difference>),
    Decision(String),
    Refusal(String),
}

/// For each policy, the first thing that it would do by `last`.
pub fn up_to(last: i64, object: &Value, world: &World) -> Result<Vec<Monitored>> {
    let mut found = Vec::new();
    for chain in &world.monitored {
        let Some(policy) = chain.policies().next() else { continue };
        let first = if policy.is_timed() {
            on_the_clock(chain, last, object, world)?
        } else {
            at_creation(chain, object, world)?
        };
        found.extend(first.map(|(at, to, effect)| Monitored {
            policy: policy.name.clone(),
            at: Time(at),
            to,
            effect,
        }));
    }
    Ok(found)
}

fn on_the_clock(
    chain: &Chain,
    last: i64,
    object: &Value,
    world: &World,
) -> Result<Option<(i64, Subject, Effect)>> {
    let (mut course, first) = Course::start_under(chain, world, object.clone())?;
    let mut next = Some(first);
    while let Some(step) = next {
        let effect = match step.outcome.rejection {
            Some(remark) => Effect::Refusal(remark.message),
            None if step.changes.is_empty() => {
                next = course.next_before(last + 1)?;
                continue;
            }
            None => Effect::Changes(step.changes),
        };
        return Ok(Some((course.at, Subject::TheObject, effect)));
    }
    Ok(None)
}

fn at_creation(chain: &Chain, object: &Value, world: &World) -> Result<Option<(i64, Subject, Effect)>> {
    let effect = |outcome: Outcome| match outcome.rejection {
        Some(remark) => Some(Effect::Refusal(remark.message)),
        None => outcome.decisions.into_iter().next().map(|remark| Effect::Decision(remark.message)),
    };
    if let Some(effect) = effect(world.create(chain, object, "wherewhen")?) {
        return Ok(Some((world.now, Subject::NewObject, effect)));
    }
    let Some((pod, user)) = pods::of(object) else { return Ok(None) };
    Ok(effect(world.create(chain, &pod, user)?).map(|effect| (world.now, Subject::NewPod, effect)))
}

impl Monitored {
    /// As `policy nights is in monitor mode, and would set replicas 4 -> 0`.
    pub fn in_words(&self, now: i64, zone: &Zone) -> String {
        let subject = match self.to {
            Subject::TheObject => "a write to it",
            Subject::NewObject => "a new object like it",
            Subject::NewPod => "a new pod of it",
        };
        let effect = match &self.effect {
            Effect::Changes(changes) => format!("set {}", differences(changes)),
            Effect::Decision(decision) => format!("change {subject}: {}", one_line(decision, 500)),
            Effect::Refusal(message) => format!("refuse {subject}: {}", one_line(message, 500)),
        };
        let when = if self.at.0 > now { format!(" on {}", self.at.local(zone)) } else { String::new() };
        format!("policy {} is in monitor mode, and{when} would {effect}", self.policy)
    }
}
