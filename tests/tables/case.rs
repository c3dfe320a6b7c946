//! One case of a table in `tests/cases`.
//!
//! A case has `settings`, and either the `faults` that they must be refused with, or `steps`. A step
//! sends one of `create`, `put` (an UPDATE with a whole object), `patch` (merged into the stored
//! object) and `delete`. `settings`, `cluster` and `at` hold from the step that gives them on. A list of
//! settings is several installs, which run in turn.

use std::sync::Arc;

use kubewarden_policy_sdk::response::ValidationResponse;
use serde::Deserialize;
use serde_json::{Value, json};
use wherewhen_host::SharedCluster;
use wherewhen_shared::kubernetes::cluster::{Cluster, Query};
use wherewhen_shared::rules::EVALUATE_AT_WARNING;
use wherewhen_tests::control_plane::objects::patched;
use wherewhen_tests::policy::{Outage, cluster, decode, linked, module, payload, request, settings_faults};
use wherewhen_tests::{assert_mentions, root, yaml};

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    pub case: String,
    #[serde(default)]
    settings: Value,
    faults: Option<Vec<String>>,
    #[serde(default)]
    steps: Vec<Step>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Step {
    settings: Option<Value>,
    /// A list of objects, or `down`.
    cluster: Option<Value>,
    /// A kind that cannot be read in this step.
    unreadable: Option<String>,
    at: Option<String>,
    create: Option<Value>,
    put: Option<Value>,
    patch: Option<Value>,
    #[serde(default)]
    delete: bool,
    /// Becomes the stored object first, with no admission.
    stored: Option<Value>,
    /// Merged into the stored object first, as by a write that the policy does not see.
    unseen: Option<Value>,
    /// Merged into the admission request.
    request: Option<Value>,
    refused: Option<Vec<String>>,
    /// Exactly one warning for each fragment.
    #[serde(default)]
    warned: Vec<String>,
    /// Part of the result, in which `null` means absent. Without it or `refused`, nothing may change.
    gives: Option<Value>,
    #[serde(default)]
    because: Vec<String>,
}

pub fn load(policy: &str) -> Vec<Case> {
    let file = yaml(&std::fs::read_to_string(root().join(format!("tests/cases/{policy}.yaml"))).unwrap());
    serde_json::from_value(file["cases"].clone()).unwrap()
}

/// Fills in what a table leaves out, and plants a field that no policy knows.
fn complete(object: &Value) -> Value {
    let api_version = match object["kind"].as_str().unwrap() {
        "Deployment" | "DaemonSet" | "StatefulSet" | "ReplicaSet" => "apps/v1",
        "Job" | "CronJob" => "batch/v1",
        "HorizontalPodAutoscaler" => "autoscaling/v2",
        "ScheduledScaling" | "AnnotationScheduleRule" | "TargetScheduling" => "wherewhen.policy/v1alpha1",
        _ => "v1",
    };
    let namespace = (object["kind"] != "Namespace" && object["kind"] != "NodePool").then_some("shop");
    let defaults = patched(
        json!({ "apiVersion": api_version, "unknown": u64::MAX }),
        json!({ "metadata": { "name": "web", "namespace": namespace } }),
    );
    patched(defaults, object.clone())
}

fn holds(actual: &Value, wanted: &Value) -> bool {
    match (actual, wanted) {
        (Value::Object(_) | Value::Null, Value::Object(members)) if !members.is_empty() => {
            members.iter().all(|(key, member)| holds(&actual[key], member))
        }
        _ => actual == wanted,
    }
}

struct Without {
    kind: Option<String>,
    cluster: SharedCluster,
}

impl Without {
    fn for_query(&self, query: Query<'_>) -> &dyn Cluster {
        if self.kind.as_deref() == Some(query.kind.kind) { &Outage } else { &*self.cluster }
    }
}

impl Cluster for Without {
    fn list(&self, query: Query<'_>) -> Result<String, String> {
        self.for_query(query).list(query)
    }

    fn get(&self, query: Query<'_>, name: &str) -> Result<Option<String>, String> {
        self.for_query(query).get(query, name)
    }
}

fn installs(settings: &Value) -> Vec<Value> {
    settings.as_array().cloned().unwrap_or_else(|| vec![settings.clone()])
}

/// The installs' answers as one, each having seen the changes of those before it.
fn in_turn(
    installs: &[Value],
    request: &Value,
    send: impl Fn(&Value, &Value) -> ValidationResponse,
) -> ValidationResponse {
    let mut all = send(&installs[0], request);
    let mut request = request.clone();
    for settings in &installs[1..] {
        if !all.accepted {
            break;
        }
        request["object"] = all.mutated_object.clone().unwrap_or(request["object"].take());
        let next = send(settings, &request);
        all = ValidationResponse {
            mutated_object: if next.accepted { next.mutated_object.or(all.mutated_object) } else { None },
            audit_annotations: next.audit_annotations.or(all.audit_annotations),
            warnings: Some(all.warnings.into_iter().chain(next.warnings).flatten().collect()),
            ..next
        };
    }
    all
}

impl Case {
    pub fn run_on_module(&self, policy: &str) {
        assert!(self.faults.is_some() || !self.steps.is_empty(), "it checks nothing");
        let module = module(policy);
        match &self.faults {
            Some(fragments) => {
                assert_mentions(&settings_faults(&module, &self.settings).unwrap_or_default(), fragments)
            }
            None => self.run(policy, |settings, request, cluster| {
                decode(&module.call("validate", &payload(settings, request), cluster).unwrap())
            }),
        }
    }

    /// The settings that its steps run with, which the policy accepts.
    pub fn valid_settings(&self) -> Vec<Value> {
        let later = self.steps.iter().filter_map(|step| step.settings.clone());
        let all = self.faults.is_none().then(|| self.settings.clone()).into_iter().chain(later);
        all.flat_map(|settings| installs(&settings)).collect()
    }

    /// Checks each step's answer, which `send` gets from settings, a request and a cluster.
    pub fn run(&self, policy: &str, send: impl Fn(&Value, &Value, SharedCluster) -> ValidationResponse) {
        let (mut settings, mut objects, mut at, mut stored) =
            (self.settings.clone(), json!([]), "2027-01-06T12:00:00Z".to_owned(), Value::Null);
        for (step, number) in self.steps.iter().zip(1..) {
            let _naming = StepOnFailure(number);
            settings = step.settings.clone().unwrap_or(settings);
            objects = step.cluster.clone().unwrap_or(objects);
            at = step.at.clone().unwrap_or(at);
            stored = step.stored.as_ref().map_or(stored, complete);
            stored = patched(stored, step.unseen.clone().unwrap_or(json!({})));
            let mut installs = installs(&settings);
            for settings in &mut installs {
                if linked(policy).reads_clock() {
                    settings["evaluateAt"] = at.as_str().into();
                }
                assert_eq!(settings_faults(&module(policy), settings), None);
            }
            let cluster: SharedCluster = match objects.as_array() {
                Some(objects) => cluster(&objects.iter().map(complete).collect::<Vec<_>>()),
                None => Arc::new(Outage),
            };
            let cluster: SharedCluster = Arc::new(Without { kind: step.unreadable.clone(), cluster });
            let whole = step.create.as_ref().or(step.put.as_ref());
            let patch = || if step.delete { json!({}) } else { step.patch.clone().unwrap() };
            let object = whole.map_or_else(|| patched(stored.clone(), patch()), complete);
            let old = step.create.is_none().then_some(&stored);
            let mut request = patched(request(&object, old), step.request.clone().unwrap_or(json!({})));
            if step.delete {
                request = patched(request, json!({ "operation": "DELETE", "object": null }));
            }
            let response =
                in_turn(&installs, &request, |settings, request| send(settings, request, cluster.clone()));
            if step.check(&object, &response) {
                let result = response.mutated_object.unwrap_or(object);
                let mut again = request;
                again["object"] = result.clone();
                let again = in_turn(&installs, &again, |settings, request| {
                    decode(&(linked(policy).validate)(&payload(settings, request), &*cluster, 0))
                });
                assert!(again.accepted && again.mutated_object.is_none(), "not idempotent: {again:?}");
                stored = result;
            }
        }
    }
}

/// The harness captures no output, so only a failure says which step it was in.
struct StepOnFailure(usize);

impl Drop for StepOnFailure {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("in step {}", self.0);
        }
    }
}

impl Step {
    /// Whether the object was admitted.
    fn check(&self, object: &Value, response: &ValidationResponse) -> bool {
        let warnings: Vec<_> = response
            .warnings
            .iter()
            .flatten()
            .filter(|warning| !warning.starts_with(EVALUATE_AT_WARNING))
            .cloned()
            .collect();
        assert_eq!(warnings.len(), self.warned.len(), "{warnings:?}");
        assert_mentions(&warnings.join("\n"), &self.warned);
        let decision =
            response.audit_annotations.as_ref().and_then(|annotations| annotations.get("decision"));
        let is_audited = !response.accepted || response.mutated_object.is_some() || !self.because.is_empty();
        assert_eq!(decision.is_some(), is_audited);
        assert_mentions(decision.map_or("", String::as_str), &self.because);
        assert_eq!(response.accepted, self.refused.is_none(), "{response:?}");
        assert_mentions(
            response.message.as_deref().unwrap_or_default(),
            self.refused.as_deref().unwrap_or_default(),
        );
        assert_eq!(response.mutated_object.is_some(), self.gives.is_some(), "{response:?}");
        if let Some((result, wanted)) = response.mutated_object.as_ref().zip(self.gives.as_ref()) {
            assert!(
                holds(result, wanted) && result["unknown"] == object["unknown"],
                "wanted {wanted}\n   got {result}"
            );
        }
        response.accepted
    }
}
