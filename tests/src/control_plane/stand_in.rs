//! Plays Kubewarden's controller and its policy server's pods, with the habits that `make interop` sees in the real one:
//! - Any change of a policy's settings starts a rollout, in which old and new pods both answer.
//! - A webhook is written only once the rollout is over, and only of the kind that the policy now has.
//! - A deleted policy's webhook goes at once, again only of that kind. A finalizer keeps the policy until then.
//! - `policyStatus` stays `active` during a rollout; only the condition `PolicyActive` turns false.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use wherewhen_shared::text::names::module_at;

use super::https::Https;
use super::objects::name_of;
use super::service::{Endpoint, Service, forward_to};
use super::{Client, ControlPlane, embedded};
use crate::policy::module_path;
use crate::policy_server::{self, Served};
use crate::process::{Daemon, Repeating, announce, eventually, free_port, is_on_path};

const POLICIES: &str = "/apis/policies.kubewarden.io/v1/clusteradmissionpolicies";
const SERVERS: &str = "/apis/policies.kubewarden.io/v1/policyservers";
const STARTING: Duration = Duration::from_secs(1);
const MIXED: Duration = Duration::from_secs(1);
/// The API server learns of webhooks through a watch, and has no way to say that it has.
const WEBHOOKS_ARE_SEEN: Duration = Duration::from_secs(1);

pub struct StandIn {
    controller: Option<Repeating>,
    _server: Https,
    is_away: Arc<AtomicBool>,
    /// When the last round began that found nothing left to do.
    settled_at: Arc<Mutex<Option<Instant>>>,
}

impl StandIn {
    pub fn start(plane: &ControlPlane) -> Self {
        announce(match is_on_path("policy-server") {
            true => "the modules are served by Kubewarden's policy-server",
            false => "policy-server is not on PATH: the modules are served by the embedded host",
        });
        plane.prepare_for_kubewarden();
        let (client, service, is_away) =
            (plane.client(), Arc::new(Service::default()), Arc::new(AtomicBool::new(false)));
        let server = Https::start("127.0.0.1:0", &client.loopback_identity(), {
            let (service, is_away) = (Arc::clone(&service), Arc::clone(&is_away));
            Arc::new(
                move |path, body| {
                    if is_away.load(Ordering::Relaxed) { None } else { service.answer(path, body) }
                },
            )
        });
        let mut controller = Controller {
            client,
            service,
            url: format!("https://{}", server.address),
            served: Vec::new(),
            revision: 0,
            rollout: Rollout::Over,
            webhooks: BTreeMap::new(),
        };
        let settled_at = Arc::new(Mutex::new(None));
        let controller = Repeating::start(Duration::from_millis(150), {
            let settled_at = Arc::clone(&settled_at);
            move || {
                let began = Instant::now();
                if controller.reconcile().is_ok() && controller.rollout == Rollout::Over {
                    *settled_at.lock().unwrap() = Some(began);
                }
            }
        });
        Self { controller: Some(controller), _server: server, is_away, settled_at }
    }

    pub fn wait_until_live(&self) {
        let asked = Some(Instant::now());
        eventually("the policies are live", || *self.settled_at.lock().unwrap() > asked);
        std::thread::sleep(WEBHOOKS_ARE_SEEN);
    }

    /// For timings. From now on nothing polls, and the API server calls a real policy server with no hop between.
    pub fn step_aside(&mut self, plane: &ControlPlane) -> Daemon {
        self.controller = None;
        let (client, port) = (plane.client(), free_port());
        let policies = client.items(POLICIES).unwrap();
        let server = policy_server::start(
            &plane.file(""),
            port,
            &policies.iter().map(served).collect::<Vec<_>>(),
            Some(&plane.file("policy-server.kubeconfig")),
            Some((&plane.file("tls.crt"), &plane.file("tls.key"))),
        );
        for policy in &policies {
            let webhook = webhook(policy, &format!("https://127.0.0.1:{port}"), &client);
            client.send("APPLY", &webhook_path(policy), &webhook).unwrap();
        }
        std::thread::sleep(WEBHOOKS_ARE_SEEN);
        server
    }

    /// Whether the policy server cannot be reached.
    pub fn set_away(&self, is_away: bool) {
        self.is_away.store(is_away, Ordering::Relaxed);
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Rollout {
    Starting(Instant),
    Mixed(Instant),
    Over,
}

struct Controller {
    client: Client,
    service: Arc<Service>,
    url: String,
    served: Vec<Served>,
    revision: usize,
    rollout: Rollout,
    /// As last written, by path.
    webhooks: BTreeMap<String, Value>,
}

impl Controller {
    fn reconcile(&mut self) -> Result<(), String> {
        let (server, policies) = (self.client.items(SERVERS)?.pop(), self.client.items(POLICIES)?);
        let (deleted, policies): (Vec<_>, Vec<_>) =
            policies.into_iter().partition(|policy| policy["metadata"]["deletionTimestamp"].is_string());
        for policy in &deleted {
            self.remove_webhook(policy);
            self.patch(policy, "", json!({ "metadata": { "finalizers": null } }))?;
        }
        let Some(server) = server else {
            policies.iter().for_each(|policy| self.remove_webhook(policy));
            self.service.retain(|_| false);
            self.served.clear();
            return Ok(());
        };
        self.roll_out(&server, policies.iter().map(served).collect())?;
        for policy in &policies {
            if policy["metadata"]["finalizers"].is_null() {
                self.patch(policy, "", json!({ "metadata": { "finalizers": ["kubewarden.io/finalizer"] } }))?;
            }
            if self.rollout == Rollout::Over {
                self.write_webhook(policy)?;
            }
            self.report(policy)?;
        }
        Ok(())
    }

    fn roll_out(&mut self, server: &Value, served: Vec<Served>) -> Result<(), String> {
        if served != self.served {
            (self.served, self.revision, self.rollout) =
                (served, self.revision + 1, Rollout::Starting(Instant::now()));
        }
        let pod = self.revision.to_string();
        match self.rollout {
            Rollout::Starting(since) if since.elapsed() > STARTING => {
                let endpoint = self.start_pod(server["spec"]["serviceAccountName"].as_str().unwrap())?;
                self.rollout = if endpoint.is_some() {
                    Rollout::Mixed(Instant::now())
                } else {
                    Rollout::Starting(Instant::now())
                };
                endpoint.into_iter().for_each(|endpoint| self.service.add(&pod, endpoint));
            }
            Rollout::Mixed(since) if since.elapsed() > MIXED => {
                self.service.retain(|other| other == pod);
                self.rollout = Rollout::Over;
            }
            _ => {}
        }
        Ok(())
    }

    fn start_pod(&self, account: &str) -> Result<Option<Endpoint>, String> {
        let kubeconfig = self.client.kubeconfig_for("kubewarden", account, "policy-server.kubeconfig")?;
        if !is_on_path("policy-server") {
            return Ok(embedded::start(&self.served, &kubeconfig));
        }
        let port = free_port();
        let daemon = policy_server::start(&self.client.file(""), port, &self.served, Some(&kubeconfig), None);
        let forward = forward_to(port);
        Ok(Some(Box::new(move |path, body| {
            let _lives_as_long_as_the_endpoint = &daemon;
            forward(path, body)
        })))
    }

    fn patch(&self, policy: &Value, subresource: &str, patch: Value) -> Result<(), String> {
        self.client.send("PATCH", &format!("{POLICIES}/{}{subresource}", name_of(policy)), &patch).map(drop)
    }

    fn report(&self, policy: &Value) -> Result<(), String> {
        let is_over = self.rollout == Rollout::Over;
        let condition = json!({
            "type": "PolicyActive",
            "status": if is_over { "True" } else { "False" },
            "reason": "PolicyActive",
            "message": "",
            "lastTransitionTime": "2026-01-01T00:00:00Z",
        });
        let phase =
            if is_over || policy["status"]["policyStatus"] == "active" { "active" } else { "pending" };
        let status = json!({ "policyStatus": phase, "conditions": [condition] });
        if policy["status"] == status {
            Ok(())
        } else {
            self.patch(policy, "/status", json!({ "status": status }))
        }
    }

    fn write_webhook(&mut self, policy: &Value) -> Result<(), String> {
        let (path, webhook) = (webhook_path(policy), webhook(policy, &self.url, &self.client));
        if self.webhooks.get(&path) != Some(&webhook) {
            self.client.send("APPLY", &path, &webhook)?;
            self.webhooks.insert(path, webhook);
        }
        Ok(())
    }

    fn remove_webhook(&mut self, policy: &Value) {
        if self.webhooks.remove(&webhook_path(policy)).is_some() {
            self.client.send("DELETE", &webhook_path(policy), &Value::Null).unwrap();
        }
    }
}

fn served(policy: &Value) -> Served {
    Served {
        id: format!("clusterwide-{}", name_of(policy)),
        module: module_path(&module_at(policy["spec"]["module"].as_str().unwrap())),
        settings: policy["spec"]["settings"].clone(),
        reads: policy["spec"]["contextAwareResources"].clone(),
        mutating: policy["spec"]["mutating"] == true,
        is_monitoring: policy["spec"]["mode"] == "monitor",
    }
}

fn webhook_kind(policy: &Value) -> &'static str {
    if policy["spec"]["mutating"] == true {
        "MutatingWebhookConfiguration"
    } else {
        "ValidatingWebhookConfiguration"
    }
}

fn webhook_path(policy: &Value) -> String {
    format!(
        "/apis/admissionregistration.k8s.io/v1/{}s/clusterwide-{}",
        webhook_kind(policy).to_lowercase(),
        name_of(policy)
    )
}

fn webhook(policy: &Value, url: &str, client: &Client) -> Value {
    let ca = BASE64_STANDARD.encode(std::fs::read(client.file("ca.crt")).unwrap());
    let (spec, id) = (&policy["spec"], format!("clusterwide-{}", name_of(policy)));
    let own_namespace =
        json!({ "key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": ["kubewarden"] });
    let own_namespace = (spec["allowInsideAdmissionControllerNamespace"] != true).then_some(&own_namespace);
    let namespaces = spec["namespaceSelector"]["matchExpressions"].as_array().into_iter().flatten();
    let mut webhook = json!({
        "name": format!("{id}.kubewarden.admission"),
        "clientConfig": { "url": format!("{url}/validate/{id}"), "caBundle": ca },
        "namespaceSelector": { "matchExpressions": namespaces.chain(own_namespace).collect::<Vec<_>>() },
        "sideEffects": "None",
        "admissionReviewVersions": ["v1"],
    });
    for key in
        ["rules", "failurePolicy", "matchPolicy", "objectSelector", "matchConditions", "timeoutSeconds"]
    {
        if let Some(value) = spec.get(key) {
            webhook[key] = value.clone();
        }
    }
    json!({
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": webhook_kind(policy),
        "metadata": { "name": id, "annotations": { "kubewardenPolicyName": name_of(policy), "kubewardenPolicyNamespace": "" } },
        "webhooks": [webhook],
    })
}
