//! The embedded host as a policy server's pod, for machines without `policy-server`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use wherewhen_host::Module;
use wherewhen_shared::kubernetes::cluster::{Cluster, Query};

use super::Client;
use super::service::Endpoint;
use crate::policy::{decode, payload, settings_faults};
use crate::policy_server::Served;

const WORKERS: usize = 4;

struct Route {
    policy: Served,
    module: Module,
    client: Client,
}

/// `None` if a module refuses its settings, which keeps a policy server from starting.
pub fn start(policies: &[Served], kubeconfig: &Path) -> Option<Endpoint> {
    static MODULES: Mutex<BTreeMap<PathBuf, Module>> = Mutex::new(BTreeMap::new());
    let client = Client::new(kubeconfig);
    let route = |policy: &Served| {
        let load = || Module::load(&policy.module).unwrap();
        let module = MODULES.lock().unwrap().entry(policy.module.clone()).or_insert_with(load).clone();
        let is_valid = settings_faults(&module, &policy.settings).is_none();
        let route = Route { policy: policy.clone(), module, client: client.clone() };
        is_valid.then(|| (format!("/validate/{}", policy.id), Arc::new(route)))
    };
    let routes: BTreeMap<_, _> = policies.iter().map(route).collect::<Option<_>>()?;
    // As in the real one, requests wait for one of a few workers. A thread for each would starve the API server.
    let workers = [(); WORKERS].map(Mutex::new);
    let turn = AtomicUsize::new(0);
    Some(Box::new(move |path, body| {
        let _worker = workers[turn.fetch_add(1, Ordering::Relaxed) % WORKERS].lock();
        Some(review(routes.get(path)?, &serde_json::from_slice::<Value>(body).ok()?["request"]).to_string())
    }))
}

fn review(route: &Arc<Route>, request: &Value) -> Value {
    let answer = decode(
        &route.module.call("validate", &payload(&route.policy.settings, request), route.clone()).unwrap(),
    );
    let mut response = json!({ "uid": request["uid"], "allowed": answer.accepted, "warnings": answer.warnings, "status": { "message": answer.message } });
    if route.policy.is_monitoring {
        response = json!({ "uid": request["uid"], "allowed": true });
    } else if answer.mutated_object.is_some() && !route.policy.mutating {
        response = json!({ "uid": request["uid"], "allowed": false, "status": { "message": "the policy may not mutate" } });
    } else if let Some(changed) = answer.mutated_object {
        response["patch"] =
            BASE64_STANDARD.encode(json_patch::diff(&request["object"], &changed).to_string()).into();
        response["patchType"] = "JSONPatch".into();
    }
    json!({ "apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response })
}

impl Route {
    fn allow(&self, query: Query<'_>) -> Result<&Client, String> {
        let wanted = json!({ "apiVersion": query.kind.api_version, "kind": query.kind.kind });
        let is_granted = self.policy.reads.as_array().is_some_and(|reads| reads.contains(&wanted));
        is_granted.then_some(&self.client).ok_or(format!("contextAwareResources lacks {wanted}"))
    }
}

impl Cluster for Route {
    fn list(&self, query: Query<'_>) -> Result<String, String> {
        self.allow(query)?.list(query)
    }

    fn get(&self, query: Query<'_>, name: &str) -> Result<Option<String>, String> {
        self.allow(query)?.get(query, name)
    }
}
