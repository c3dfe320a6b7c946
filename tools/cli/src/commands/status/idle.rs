//! The time rules that match nothing.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;
use wherewhen_installed::Request;
use wherewhen_shared::admission::Standing;
use wherewhen_shared::json::Document;
use wherewhen_shared::rules::{Aim, Unmatched};
use wherewhen_shared::text::names::matches_namespace;

use crate::input::documents::text_at;
use crate::input::kinds::Kinds;
use crate::input::packed::unpack_all;
use crate::input::policies::AdmissionPolicy;
use crate::objects::object::ObjectId;
use crate::simulation::chain::PolicyTrace;
use crate::simulation::overrides::ObjectReport;
use crate::simulation::world::World;

const MATCHES_NOTHING: &str = "matches nothing";
pub const NOT_VALID: &str = "not valid";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct IdleRule {
    /// Empty for a rule in the settings.
    pub namespace: String,
    pub name: String,
    pub written_in: String,
    pub state: &'static str,
    pub reason: String,
    pub message: String,
}

#[derive(Default)]
pub struct Matches {
    /// The policy, the namespace of a rule object, and the rule.
    rules: BTreeSet<[String; 3]>,
    /// The policies that could not tell for some object.
    unsure: BTreeSet<String>,
    objects: Vec<ObjectId>,
}

impl Matches {
    pub fn add(&mut self, ObjectReport { object, outcome, .. }: &ObjectReport) {
        for PolicyTrace { policy, trace } in &outcome.traces {
            for rule in &trace.rules {
                if rule.standing.matches() {
                    let namespace = if rule.is_object { object.namespace.clone() } else { String::new() };
                    self.rules.insert([policy.clone(), namespace, rule.rule.clone()]);
                } else if matches!(rule.standing, Standing::Unevaluated { .. }) {
                    self.unsure.insert(policy.clone());
                }
            }
        }
        self.objects.push(object.clone());
    }

    pub fn idle_rules(&self, world: &World) -> Result<Vec<IdleRule>> {
        if !world.has_policies() || !world.is_complete() {
            return by_their_own_status(world);
        }
        let mut idle = Vec::new();
        for policy in
            world.chain.policies().filter(|policy| policy.is_timed() && !self.unsure.contains(&policy.name))
        {
            idle.extend(self.in_settings(policy, world));
            if let Some(kind) = world.rule_kind(policy) {
                for object in
                    unpack_all(world.list_allowed(kind, world.namespace.as_deref())?.unwrap_or_default())
                {
                    idle.extend(self.in_object(&object, policy, world)?);
                }
            }
        }
        Ok(idle)
    }

    fn in_settings(&self, policy: &AdmissionPolicy, world: &World) -> Vec<IdleRule> {
        let rules = policy.spec.settings.get("rules").and_then(Value::as_array).into_iter().flatten();
        let idle = |rule: &Value| {
            let listed = rule.get("namespaces").and_then(Value::as_array);
            let reach: Option<Vec<_>> = listed.map(|names| names.iter().filter_map(Value::as_str).collect());
            // It may well match in a namespace that is not in view.
            if world.namespace.as_deref().is_some_and(|only| reach.as_deref() != Some(&[only])) {
                return None;
            }
            let name =
                rule.get("name").map(|name| name.as_str().map_or_else(|| name.to_string(), str::to_owned))?;
            let Unmatched { reason, message } = self.why_idle(rule, policy, ["", &name], reach.as_deref())?;
            let written_in = format!("ClusterAdmissionPolicy/{}", policy.name);
            Some(IdleRule {
                namespace: String::new(),
                name,
                written_in,
                state: MATCHES_NOTHING,
                reason,
                message,
            })
        };
        rules.filter_map(idle).collect()
    }

    fn in_object(&self, object: &Value, policy: &AdmissionPolicy, world: &World) -> Result<Option<IdleRule>> {
        let (ObjectId { namespace, kind, name, .. }, document) =
            (ObjectId::of(object), Document::parse(object.to_string())?);
        let timetable = (policy.known.timetable)(policy.settings(), &[document.root()]);
        let is_read = timetable.entries.iter().any(|entry| entry.name == format!("{namespace}/{name}"));
        // Another install may be the one that it is meant for.
        let is_anothers = world.chain.policies().any(|other| {
            self.rules.contains(&[other.name.clone(), namespace.clone(), name.clone()])
                && other.known.linked.name == policy.known.linked.name
        });
        let found = match timetable.invalid.first() {
            _ if is_anothers => None,
            Some((_, faults)) => {
                Some((NOT_VALID, Unmatched { reason: "InvalidSpec".to_owned(), message: faults.to_string() }))
            }
            None if is_read => object
                .get("spec")
                .and_then(|spec| self.why_idle(spec, policy, [&namespace, &name], Some(&[&namespace])))
                .map(|why| (MATCHES_NOTHING, why)),
            None => None,
        };
        Ok(found.map(|(state, Unmatched { reason, message })| IdleRule {
            written_in: format!("{kind}/{name}"),
            namespace,
            name,
            state,
            reason,
            message,
        }))
    }

    fn why_idle(
        &self,
        rule: &Value,
        policy: &AdmissionPolicy,
        [namespace, name]: [&str; 2],
        reach: Option<&[&str]>,
    ) -> Option<Unmatched> {
        let is_suspended = rule.get("suspend").is_some_and(|flag| flag == true);
        if is_suspended || self.rules.contains(&[&policy.name, namespace, name].map(str::to_owned)) {
            return None;
        }
        let (aim, kinds) = (Aim::of(rule), Kinds::default());
        let plural = |kind: &str| kinds.resource("", kind).plural;
        let takes = |plural: &str| policy.webhook.takes(Request { plural, ..Request::default() });
        let is_sent =
            aim.kinds().is_empty() || aim.kinds().iter().any(|kind| takes(kind) || takes(&plural(kind)));
        let present = self.objects.iter().filter(|object| {
            reach
                .is_none_or(|reach| reach.iter().any(|pattern| matches_namespace(pattern, &object.namespace)))
                && aim.covers_kind(&object.kind, &plural(&object.kind))
        });
        Some(aim.why_unmatched(is_sent, &present.map(|object| object.name.as_str()).collect::<Vec<_>>()))
    }
}

/// For when the policies cannot be run on every object.
fn by_their_own_status(world: &World) -> Result<Vec<IdleRule>> {
    let mut idle = Vec::new();
    for resource in &world.own_rule_kinds {
        let Some(kind) = world.catalog.get(resource.group(), resource.kind) else { continue };
        for object in unpack_all(world.list_allowed(kind, world.namespace.as_deref())?.unwrap_or_default()) {
            let [reason, message] = ["reason", "message"]
                .map(|key| text_at(&object, &format!("/status/observed/unmatched/{key}")).to_owned());
            let ObjectId { namespace, kind, name, .. } = ObjectId::of(&object);
            if !reason.is_empty() {
                idle.push(IdleRule {
                    written_in: format!("{kind}/{name}"),
                    namespace,
                    name,
                    state: MATCHES_NOTHING,
                    reason,
                    message,
                });
            }
        }
    }
    Ok(idle)
}
