//! Sending requests to a policy, linked in or as its built module.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use kubewarden_policy_sdk::response::ValidationResponse;
use kubewarden_policy_sdk::settings::SettingsValidationResponse;
use serde_json::{Value, json};
use wherewhen::engine::Linked;
use wherewhen::kinds::Kinds;
use wherewhen_host::{Module, SharedCluster};
use wherewhen_shared::json::Document;
use wherewhen_shared::kubernetes::cluster::{Cluster, Query, Snapshot};

pub fn module_path(policy: &str) -> PathBuf {
    match policy {
        // The sample is never released.
        "sizer" => crate::target_dir().join("wasm32-wasip1/module/sizer.wasm"),
        _ if policy.starts_with("baseline-") => {
            crate::target_dir().join(format!("wasm32-wasip1/{policy}.wasm"))
        }
        _ => crate::root().join(format!("dist/{policy}.wasm")),
    }
}

/// One of `tests/baselines`, with the metadata without which the policy server loads no module.
pub fn annotated_baseline(name: &str) -> PathBuf {
    const NAME: &[u8] = b"io.kubewarden.metadata";
    const METADATA: &[u8] = br#"{"protocolVersion":"v1","rules":[],"mutating":true}"#;
    let built = crate::target_dir().join(format!("wasm32-wasip1/module/baseline_{name}.wasm"));
    // A custom section, short enough for each length to be one byte.
    let header = [0, (1 + NAME.len() + METADATA.len()) as u8, NAME.len() as u8];
    let annotated = module_path(&format!("baseline-{name}"));
    std::fs::write(&annotated, [&std::fs::read(built).unwrap(), &header[..], NAME, METADATA].concat())
        .unwrap();
    annotated
}

/// Compiled once for all tests.
pub fn module(policy: &str) -> Module {
    static LOADED: Mutex<BTreeMap<String, Module>> = Mutex::new(BTreeMap::new());
    let mut loaded = LOADED.lock().unwrap();
    loaded
        .entry(policy.to_owned())
        .or_insert_with(|| Module::load(&module_path(policy)).expect("run `make dist` first"))
        .clone()
}

pub fn cluster(objects: &[Value]) -> SharedCluster {
    Arc::new(objects.iter().collect::<Snapshot>())
}

pub struct Outage;

impl Cluster for Outage {
    fn list(&self, _: Query<'_>) -> Result<String, String> {
        Err("connection refused".to_owned())
    }

    fn get(&self, query: Query<'_>, _: &str) -> Result<Option<String>, String> {
        self.list(query).map(Some)
    }
}

/// A CREATE, or with an old object an UPDATE, by an ordinary user.
pub fn request(object: &Value, old: Option<&Value>) -> Value {
    let api_version = object["apiVersion"].as_str().unwrap_or_default();
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    json!({
        "uid": "test-request",
        "kind": { "group": group, "version": version, "kind": object["kind"] },
        "resource": { "group": group, "version": version, "resource": Kinds::default().resource_of(object).plural },
        "name": object["metadata"]["name"].as_str().unwrap_or_default(),
        "namespace": object["metadata"]["namespace"].as_str().unwrap_or_default(),
        "operation": if old.is_some() { "UPDATE" } else { "CREATE" },
        "userInfo": { "username": "owner" },
        "object": object,
        "oldObject": old,
    })
}

pub fn payload(settings: &Value, request: &Value) -> Vec<u8> {
    format!(r#"{{"request":{request},"settings":{settings}}}"#).into_bytes()
}

/// Read with the SDK's own type, as Kubewarden reads it.
pub fn decode(response: &[u8]) -> ValidationResponse {
    serde_json::from_slice(response)
        .unwrap_or_else(|error| panic!("{error}: {}", String::from_utf8_lossy(response)))
}

pub fn settings_faults(module: &Module, settings: &Value) -> Option<String> {
    let answer = module.call("validate_settings", settings.to_string().as_bytes(), Arc::new(Outage)).unwrap();
    let verdict: SettingsValidationResponse = serde_json::from_slice(&answer).unwrap();
    assert_eq!(verdict.valid, verdict.message.is_none());
    verdict.message
}

pub fn linked(policy: &str) -> Linked {
    Linked::for_module(policy).unwrap()
}

/// The object as it would be stored, or the refusal, from the linked policy with no cluster.
#[track_caller]
pub fn admit(
    policy: &str,
    settings: &Value,
    object: &Value,
    old: Option<&Value>,
    now: i64,
) -> Result<Value, String> {
    admit_by_all(policy, std::slice::from_ref(settings), object, old, now)
}

/// [`admit`], by several installs in turn. It also holds them to the promise of idempotence.
#[track_caller]
pub fn admit_by_all(
    policy: &str,
    installs: &[Value],
    object: &Value,
    old: Option<&Value>,
    now: i64,
) -> Result<Value, String> {
    let admitted = in_turn(policy, installs, object, old, now)?;
    if admitted != *object {
        let again = in_turn(policy, installs, &admitted, old, now).map(|again| again.to_string());
        assert_eq!(again, Ok(admitted.to_string()), "not idempotent");
    }
    Ok(admitted)
}

/// One pass through several installs.
pub fn in_turn(
    policy: &str,
    installs: &[Value],
    object: &Value,
    old: Option<&Value>,
    now: i64,
) -> Result<Value, String> {
    installs.iter().try_fold(object.clone(), |object, settings| {
        let response = decode(&(linked(policy).validate)(
            &payload(settings, &request(&object, old)),
            &Snapshot::default(),
            now,
        ));
        response.message.map_or(Ok(response.mutated_object.unwrap_or(object)), Err)
    })
}

/// The `contextAwareResources` that these settings need.
pub fn kinds_read(policy: &str, settings: &Value) -> Value {
    let document = Document::parse(settings.to_string()).unwrap();
    let kinds = (linked(policy).check)(document.root()).unwrap();
    kinds.iter().map(|kind| json!({ "apiVersion": kind.api_version, "kind": kind.kind })).collect()
}
