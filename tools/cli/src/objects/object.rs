//! An object's identity, and what the policies have left on it.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use serde_json::Value;
use wherewhen_installed::InstallAnnotations;
use wherewhen_shared::kubernetes::request::group_of;
use wherewhen_shared::schedule::instant::parse_boundary;
use wherewhen_shared::text::keys;
use wherewhen_shared::text::message::{clip, one_line};

use super::autoscalers;
use crate::input::documents::text_at;
use crate::output::shell::word;

/// A kind and a name, each as long as Kubernetes allows.
const LONGEST_ARGUMENT: usize = 63 + 1 + 253;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct ObjectId {
    /// Empty for a cluster-wide object.
    pub namespace: String,
    pub kind: String,
    pub name: String,
    pub group: String,
}

impl ObjectId {
    pub fn of(object: &Value) -> Self {
        let [namespace, kind, name] =
            ["/metadata/namespace", "/kind", "/metadata/name"].map(|at| text_at(object, at).to_owned());
        Self { namespace, kind, name, group: group_of(text_at(object, "/apiVersion")).to_owned() }
    }

    pub fn of_namespace(name: &str) -> Self {
        Self {
            namespace: String::new(),
            kind: "Namespace".to_owned(),
            name: name.to_owned(),
            group: String::new(),
        }
    }

    /// The Namespace that it is in. A Namespace counts as being in itself.
    pub fn home(&self) -> &str {
        if self.kind == "Namespace" && self.group.is_empty() { &self.name } else { &self.namespace }
    }

    /// As `shop/web`.
    pub fn path(&self) -> String {
        let slash = if self.namespace.is_empty() { "" } else { "/" };
        format!("{}{slash}{}", clip(&self.namespace), clip(&self.name))
    }

    /// For a command line, as `deployment/web -n shop`.
    pub fn as_arguments(&self) -> String {
        let within = if self.namespace.is_empty() {
            String::new()
        } else {
            format!(" -n {}", word(&clip(&self.namespace)))
        };
        word(&one_line(&format!("{}/{}", self.kind.to_lowercase(), self.name), LONGEST_ARGUMENT)) + &within
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", clip(&self.kind), self.path())
    }
}

pub fn annotation<'o>(object: &'o Value, key: &str) -> Option<&'o str> {
    object.get("metadata")?.get("annotations")?.get(key)?.as_str()
}

/// A copy, with one annotation set or removed.
pub fn annotated(object: &Value, key: &str, value: Option<&str>) -> Value {
    let mut copy = object.clone();
    if let Some(metadata) = copy.get_mut("metadata").and_then(Value::as_object_mut) {
        let mut all =
            metadata.remove("annotations").and_then(|all| all.as_object().cloned()).unwrap_or_default();
        all.remove(key);
        all.extend(value.map(|value| (key.to_owned(), value.into())));
        metadata.extend((!all.is_empty()).then(|| ("annotations".to_owned(), all.into())));
    }
    copy
}

pub fn controller(object: &Value) -> Option<&Value> {
    let owners = object.get("metadata")?.get("ownerReferences")?.as_array()?;
    owners.iter().find(|owner| owner.get("controller").is_some_and(|flag| flag == true))
}

/// The namespace, kind and name of the object that a Rollout takes its pod template from.
pub fn template_holder(object: &Value) -> Option<[&str; 3]> {
    let reference = object.pointer("/spec/workloadRef").filter(|_| text_at(object, "/kind") == "Rollout")?;
    Some([text_at(object, "/metadata/namespace"), text_at(reference, "/kind"), text_at(reference, "/name")])
}

/// Whether its annotations are its controller's, or no policy will look at it again.
pub fn is_passive(object: &Value) -> bool {
    let copies = |owner| autoscalers::kind_of(owner).is_some_and(|kind| kind.copies_annotations);
    controller(object).is_some_and(|owner| copies(owner) || text_at(object, "/kind") == "ReplicaSet")
        || !text_at(object, "/metadata/deletionTimestamp").is_empty()
}

fn annotations(object: &Value) -> impl Iterator<Item = (&str, &str)> {
    let all = object.get("metadata").and_then(|metadata| metadata.get("annotations")?.as_object());
    all.into_iter().flatten().filter_map(|(key, value)| Some((key.as_str(), value.as_str()?)))
}

fn our_annotations(object: &Value) -> BTreeMap<&str, &str> {
    annotations(object).filter(|(key, _)| key.starts_with(keys::PREFIX)).collect()
}

pub fn has_installs(object: &Value) -> bool {
    annotations(object).any(|(key, _)| wherewhen_installed::shows_an_install(key))
}

pub fn installs(object: &Value) -> Vec<InstallAnnotations<'_>> {
    InstallAnnotations::all_in(&our_annotations(object))
}

/// Those of the policies that `suspend-until` holds off.
pub fn timed_installs(object: &Value) -> impl Iterator<Item = InstallAnnotations<'_>> {
    installs(object).into_iter().filter(|install| install.spec.is_timed())
}

pub fn is_held(object: &Value) -> bool {
    timed_installs(object).any(|install| install.baseline.is_some())
}

pub fn due_times(object: &Value) -> impl Iterator<Item = i64> {
    let due = annotations(object).filter(|(key, _)| wherewhen_installed::is_due_time(key));
    due.filter_map(|(_, time)| parse_boundary(time).ok())
}

/// If that is still to come.
pub fn suspended_until(object: &Value, now: i64) -> Option<i64> {
    parse_boundary(annotation(object, keys::SUSPEND_UNTIL)?.trim()).ok().filter(|until| *until > now)
}

/// Whether it is an autoscaler that a rule would lower, as far as its workload allows.
pub fn follows_workload(object: &Value) -> bool {
    wherewhen_installed::dependency(&our_annotations(object)).is_some()
}

/// For a workload that rules act on, and that asks for pods and has none: what its controller says of that.
pub fn why_no_pods(object: &Value) -> Option<String> {
    let number = |pointer| object.pointer(pointer).and_then(Value::as_u64);
    let is_seen = number("/status/observedGeneration")? >= number("/metadata/generation")?;
    let has_none = number("/spec/replicas")? > 0 && number("/status/replicas").unwrap_or(0) == 0;
    if !(is_seen && has_none && timed_installs(object).next().is_some()) {
        return None;
    }
    let mut conditions = object.pointer("/status/conditions").and_then(Value::as_array).into_iter().flatten();
    let failure = conditions.find(|condition| text_at(condition, "/type") == "ReplicaFailure");
    Some(failure.map_or("see its Events", |failure| text_at(failure, "/message")).to_owned())
}
