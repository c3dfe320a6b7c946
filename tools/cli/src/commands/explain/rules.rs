//! The rules that hold nothing on an object, and why not.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;
use wherewhen_shared::admission::{Considered, Standing};

use crate::simulation::chain::{PolicyTrace, Remark};
use crate::simulation::overrides::{ObjectReport, written_in};
use crate::simulation::world::World;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct OtherRule {
    pub policy: String,
    #[serde(flatten)]
    pub considered: Considered,
    pub written_in: String,
}

/// How far a rule is from applying.
pub fn distance(standing: &Standing) -> u8 {
    match standing {
        Standing::Applied { .. } => 0,
        Standing::Outranked { .. } | Standing::OptedOut { .. } => 1,
        Standing::Closed { .. } => 2,
        Standing::Invalid { .. } | Standing::Unevaluated { .. } | Standing::Skipped { .. } => 3,
        Standing::NamespaceSelectorMisses | Standing::Suspended => 4,
        Standing::SelectorMisses | Standing::Unselected => 5,
        Standing::OtherObject => 6,
        Standing::OtherNamespace => 7,
    }
}

/// The rules that are meant for the object, in time policies that are not sent its kind.
pub fn unsent(object: &Value, world: &World) -> Result<Vec<PolicyTrace>> {
    let mut traces = world.trace_unsent(object)?;
    for PolicyTrace { trace, .. } in &mut traces {
        for rule in trace.rules.iter_mut().filter(|rule| rule.standing.matches()) {
            let why =
                format!("the policy is not sent {}; add that to its resources", world.resource_name(object));
            rule.standing = Standing::Skipped { why };
        }
        trace.rules.retain(|rule| matches!(rule.standing, Standing::Skipped { .. }));
    }
    Ok(traces)
}

/// The nearest first. A rule that was tried on several objects stands as it does on the nearest.
pub fn others(
    objects: &[ObjectReport],
    placing: &[PolicyTrace],
    unsent: &[PolicyTrace],
    world: &World,
) -> Vec<OtherRule> {
    let is_timed =
        |traced: &&PolicyTrace| world.policy(&traced.policy).is_some_and(|policy| policy.is_timed());
    let timed = objects.iter().flat_map(|report| &report.outcome.traces).filter(is_timed);
    let mut nearest: BTreeMap<_, &Considered> = BTreeMap::new();
    for PolicyTrace { policy, trace } in timed.chain(placing).chain(unsent) {
        for rule in &trace.rules {
            let known = nearest.entry((policy, &rule.rule, rule.is_object)).or_insert(rule);
            if distance(&rule.standing) < distance(&known.standing) {
                *known = rule;
            }
        }
    }
    let holds = objects.iter().flat_map(|report| &report.holds);
    let holding: BTreeSet<_> = holds.flat_map(|hold| &hold.rules).map(|rule| &rule.name).collect();
    let namespace = objects.first().map_or("", |report| &report.object.namespace);
    let other = |((policy, ..), rule): ((&String, _, _), &Considered)| {
        let policy = world.policy(policy)?;
        let is_told = matches!(rule.standing, Standing::Applied { .. })
            && (!policy.is_timed() || holding.contains(&rule.rule));
        (!is_told).then(|| OtherRule {
            policy: policy.name.clone(),
            considered: rule.clone(),
            written_in: written_in(policy, rule, namespace),
        })
    };
    let mut others: Vec<_> = nearest.into_iter().filter_map(other).collect();
    others.sort_by_key(|rule| distance(&rule.considered.standing));
    others
}

pub fn remarks(objects: &[ObjectReport]) -> Vec<String> {
    let mut remarks = Vec::new();
    for ObjectReport { object, outcome, .. } in objects {
        remarks.extend(outcome.passed_over.iter().map(|policy| {
            format!(
                "policy {policy} is not sent {object}: its namespaceSelector or objectSelector does not match"
            )
        }));
        let said = outcome.warnings.iter().map(|remark| ("warns of", remark));
        for (how, Remark { policy, message }) in
            said.chain(outcome.rejection.iter().map(|remark| ("refuses a write to", remark)))
        {
            remarks.push(format!("policy {policy} {how} {object}: {message}"));
        }
    }
    remarks
}
