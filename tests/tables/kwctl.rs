//! The real `kwctl` as the judge.

use std::sync::{Arc, Mutex};

use base64::prelude::{BASE64_STANDARD, Engine};
use kubewarden_policy_sdk::response::ValidationResponse;
use serde_json::{Value, json};
use wherewhen_host::SharedCluster;
use wherewhen_shared::kubernetes::cluster::{Cluster, Query};
use wherewhen_tests::policy::{kinds_read, module, module_path, payload, request};
use wherewhen_tests::process::{command, run};
use wherewhen_tests::{POLICIES, assert_mentions, examples, objects_in};

use crate::case::Case;

/// Notes each read in the form that `kwctl` replays.
struct Recorder {
    cluster: SharedCluster,
    session: Mutex<Vec<Value>>,
}

impl Recorder {
    fn note(&self, query: Query<'_>, name: Option<&str>, answer: Result<&str, &str>) {
        let mut read = json!({ "api_version": query.kind.api_version, "kind": query.kind.kind, "field_masks": query.fields });
        let (tag, rest) = match (name, query.namespace) {
            (Some(name), namespace) => (
                "KubernetesGetResource",
                json!({ "name": name, "namespace": namespace, "disable_cache": false }),
            ),
            (None, Some(namespace)) => (
                "KubernetesListResourceNamespace",
                json!({ "namespace": namespace, "label_selector": query.label_selector }),
            ),
            (None, None) => ("KubernetesListResourceAll", json!({ "label_selector": query.label_selector })),
        };
        json_patch::merge(&mut read, &rest);
        let response = match answer {
            Ok(payload) => json!({ "type": "Success", "payload": payload }),
            Err(message) => json!({ "type": "Error", "message": message }),
        };
        self.session
            .lock()
            .unwrap()
            .push(json!({ "type": "Exchange", "request": format!("!{tag} {read}"), "response": response }));
    }
}

impl Cluster for Recorder {
    fn list(&self, query: Query<'_>) -> Result<String, String> {
        let answer = self.cluster.list(query);
        self.note(query, None, answer.as_deref().map_err(String::as_str));
        answer
    }

    fn get(&self, query: Query<'_>, name: &str) -> Result<Option<String>, String> {
        let answer = self.cluster.get(query, name);
        let missing = format!("Cannot find {}/{} named '{name}'", query.kind.api_version, query.kind.kind);
        self.note(
            query,
            Some(name),
            answer.as_ref().map_err(String::as_str).and_then(|found| found.as_deref().ok_or(&missing)),
        );
        answer
    }
}

/// Turns the AdmissionResponse that `kwctl` prints back into the policy's own.
fn response_of(printed: &str, object: &Value) -> ValidationResponse {
    let answer: Value = serde_json::from_str(printed).unwrap();
    let changed = answer["patch"].as_str().map(|patch| {
        let (mut changed, patch) = (
            object.clone(),
            serde_json::from_slice::<json_patch::Patch>(&BASE64_STANDARD.decode(patch).unwrap()).unwrap(),
        );
        json_patch::patch(&mut changed, &patch).unwrap();
        changed
    });
    let response = json!({
        "accepted": answer["allowed"], "message": answer["status"]["message"], "mutated_object": changed,
        "audit_annotations": answer["auditAnnotations"], "warnings": answer["warnings"],
    });
    serde_json::from_value(response).unwrap()
}

/// Grants just what the settings need. `--allow-context-aware` would grant only the kinds in the module's metadata.
fn manifest_of(policy: &str, settings: &Value) -> Value {
    let settings = if settings.is_object() { settings } else { &json!({}) };
    let module = format!("file://{}", module_path(policy).display());
    json!({
        "apiVersion": "policies.kubewarden.io/v1", "kind": "ClusterAdmissionPolicy", "metadata": { "name": policy },
        "spec": { "module": module, "mutating": true, "rules": [], "settings": settings, "contextAwareResources": kinds_read(policy, settings) },
    })
}

pub fn gives_the_same_answers(policy: &str, case: &Case) {
    let folder = tempfile::tempdir().unwrap();
    let (manifest, session) = (folder.path().join("policy.yaml"), folder.path().join("session.yml"));
    let send = |settings: &Value, request: &Value, cluster| {
        let recorder = Arc::new(Recorder { cluster, session: Mutex::default() });
        module(policy).call("validate", &payload(settings, request), recorder.clone()).unwrap();
        std::fs::write(&session, json!(*recorder.session.lock().unwrap()).to_string()).unwrap();
        std::fs::write(&manifest, manifest_of(policy, settings).to_string()).unwrap();
        let mut kwctl = command("kwctl");
        kwctl.args(["run", "--request-path", "-", "--replay-host-capabilities-interactions"]);
        kwctl.arg(&session).arg(&manifest);
        response_of(&run(&mut kwctl, request.to_string()).ok(), &request["object"])
    };
    case.run(policy, send);
}

pub fn reads_each_modules_metadata() {
    for policy in POLICIES {
        let printed =
            run(command("kwctl").args(["inspect", "--output", "yaml"]).arg(module_path(policy)), "").ok();
        assert_mentions(
            &printed,
            &["protocolVersion: v1", "kubewarden-wapc", &format!("# {policy}"), env!("CARGO_PKG_VERSION")],
        );
    }
}

pub fn runs_the_example_policies_as_they_are() {
    let folder = tempfile::tempdir().unwrap();
    let (file, session) = (folder.path().join("request.json"), folder.path().join("session.yml"));
    // A policy that may read the cluster needs one, or a recording of one.
    std::fs::write(&session, "[]").unwrap();
    for example in examples() {
        let object = &objects_in(&std::fs::read_to_string(example.join("manifests.yaml")).unwrap())[0];
        std::fs::write(&file, request(object, None).to_string()).unwrap();
        let printed = run(
            command("kwctl")
                .args(["run", "--replay-host-capabilities-interactions"])
                .arg(&session)
                .arg("--request-path")
                .arg(&file)
                .arg(example.join("policy.yaml")),
            "",
        )
        .ok();
        assert_mentions(&printed, &["\"uid\":\"test-request\"", "\"allowed\""]);
    }
}
