//! The chart, installed. This plays Kubewarden's controller and the kubelet: it turns the rendered
//! policies into webhooks, and runs the rendered pods as processes under their service accounts.

use std::any::Any;
use std::path::{Path, PathBuf};
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::ControlPlane;
use super::objects::schemaless_crd;
use super::webhook::Webhook;
use crate::chart::{self, NAMESPACE, module_of, of_kind, strings};
use crate::policy::module_path;
use crate::policy_server::{self, Served};
use crate::process::{Daemon, Finished, announce, command, eventually, free_port, is_on_path, run};

const POLICY: &str = "ClusterAdmissionPolicy";

pub struct Release {
    pub waker: Option<Daemon>,
    server: Option<Box<dyn Any>>,
    pub waker_program: PathBuf,
    rendered: Vec<Value>,
    server_port: u16,
    waker_port: u16,
    pub plane: ControlPlane,
}

impl Release {
    /// Everything but the waker.
    pub fn install(plane: ControlPlane, values: &Value) -> Self {
        announce(match is_on_path("policy-server") {
            true => "the modules are served by Kubewarden's policy-server",
            false => "policy-server is not on PATH: the modules are served by the embedded host",
        });
        plane
            .apply(&["kubewarden", NAMESPACE].map(
                |name| json!({ "apiVersion": "v1", "kind": "Namespace", "metadata": { "name": name } }),
            ));
        match std::env::var("KUBEWARDEN_CRDS") {
            Ok(file) => drop(plane.kubectl(&format!("create -f {file}"), "").ok()),
            Err(_) => plane.apply(
                &[POLICY, "PolicyServer"].map(|kind| schemaless_crd("policies.kubewarden.io/v1", kind)),
            ),
        }
        plane.kubectl("apply -f charts/wherewhen/crds", "").ok();
        plane.wait_for_crds();
        let waker_program = crate::built_program("wherewhen-waker");
        let mut release = Self {
            waker: None,
            server: None,
            waker_program,
            rendered: Vec::new(),
            server_port: free_port(),
            waker_port: free_port(),
            plane,
        };
        release.upgrade(values);
        release
    }

    pub fn upgrade(&mut self, values: &Value) {
        self.deploy(chart::render(values));
    }

    /// Adds policies that are not the chart's to its policy server.
    pub fn add_policies(&mut self, policies: Vec<Value>) {
        self.deploy([self.rendered.clone(), policies].concat());
    }

    fn deploy(&mut self, rendered: Vec<Value>) {
        self.rendered = rendered;
        // A hook is not part of the release, but the API server must accept it too.
        let (hooks, objects): (Vec<_>, Vec<_>) =
            self.rendered.iter().cloned().partition(|object| object["kind"] == "Job");
        hooks.iter().for_each(|hook| drop(self.plane.kubectl("create --dry-run=server -f -", hook).ok()));
        self.plane.apply(&objects);
        self.set_policies_active(false);
        self.start_server();
        let ca = BASE64_STANDARD.encode(std::fs::read(self.plane.file("ca.crt")).unwrap());
        self.plane.apply(
            &of_kind(&self.rendered, POLICY)
                .map(|policy| webhook(policy, self.server_port, &ca))
                .collect::<Vec<_>>(),
        );
        // The API server learns of webhooks through a watch, and has no way to say that it has.
        std::thread::sleep(std::time::Duration::from_secs(1));
        self.set_policies_active(true);
    }

    fn set_policies_active(&self, is_active: bool) {
        let status = if is_active { "True" } else { "False" };
        let condition = json!({ "type": "PolicyActive", "status": status, "reason": "Test", "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z" });
        let patch = json!({ "status": { "policyStatus": "active", "conditions": [condition] } });
        for policy in of_kind(&self.rendered, POLICY) {
            self.plane
                .kubectl(
                    &format!("patch {POLICY} {} --subresource status --type merge -p {patch}", name(policy)),
                    "",
                )
                .ok();
        }
    }

    pub fn stop_server(&mut self) {
        self.server = None;
    }

    pub fn start_server(&mut self) {
        self.stop_server();
        let account = of_kind(&self.rendered, "PolicyServer").next().unwrap()["spec"]["serviceAccountName"]
            .as_str()
            .unwrap();
        let kubeconfig = self.plane.service_account_kubeconfig("kubewarden", account);
        let served = |policy: &Value| Served {
            id: name(policy).to_owned(),
            module: module_path(module_of(policy)),
            settings: policy["spec"]["settings"].clone(),
            reads: policy["spec"]["contextAwareResources"].clone(),
            mutating: policy["spec"]["mutating"] == true,
        };
        let policies: Vec<_> = of_kind(&self.rendered, POLICY).map(served).collect();
        let (certificate, key) = (self.plane.file("tls.crt"), self.plane.file("tls.key"));
        let tls: (&Path, &Path) = (&certificate, &key);
        self.server = Some(match is_on_path("policy-server") {
            true => Box::new(policy_server::start(
                &self.plane.file(""),
                self.server_port,
                &policies,
                Some(&kubeconfig),
                Some(tls),
            )),
            false => Box::new(Webhook::start(self.server_port, policies, &kubeconfig, tls)),
        });
    }

    /// The command of a rendered Deployment's or Job's pod.
    fn pod_command(&self, kind: &str) -> Command {
        let pod = &of_kind(&self.rendered, kind).next().unwrap()["spec"]["template"]["spec"];
        let mut waker = command(&self.waker_program);
        waker.env(
            "KUBECONFIG",
            self.plane.service_account_kubeconfig(NAMESPACE, pod["serviceAccountName"].as_str().unwrap()),
        );
        waker.args(
            strings(&pod["containers"][0]["args"]).into_iter().filter(|flag| !flag.starts_with("--listen")),
        );
        waker
    }

    pub fn start_waker(&mut self) {
        self.waker = None;
        let mut waker = self.pod_command("Deployment");
        self.waker = Some(Daemon::start(
            waker.arg(format!("--listen=127.0.0.1:{}", self.waker_port)),
            &self.plane.file("waker.log"),
        ));
        eventually("the waker is ready", || {
            self.ask_waker("readyz").and(self.ask_waker("healthz")).is_some()
        });
    }

    fn ask_waker(&self, path: &str) -> Option<String> {
        ureq::get(format!("http://127.0.0.1:{}/{path}", self.waker_port))
            .config()
            .proxy(None)
            .build()
            .call()
            .ok()?
            .body_mut()
            .read_to_string()
            .ok()
    }

    pub fn waker_metric(&self, name: &str) -> f64 {
        let metrics = self.ask_waker("metrics").unwrap();
        metrics
            .lines()
            .find_map(|line| line.strip_prefix(&format!("wherewhen_waker_{name} "))?.parse().ok())
            .unwrap()
    }

    pub fn sweep_once(&self) -> Finished {
        run(self.pod_command("Deployment").arg("--once"), "")
    }

    pub fn run_pre_delete_hook(&self) -> Finished {
        run(&mut self.pod_command("Job"), "")
    }
}

fn name(object: &Value) -> &str {
    object["metadata"]["name"].as_str().unwrap()
}

fn webhook(policy: &Value, port: u16, ca: &str) -> Value {
    let spec = &policy["spec"];
    let own_namespace =
        json!({ "key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": ["kubewarden"] });
    let namespaces: Vec<_> = spec["namespaceSelector"]["matchExpressions"]
        .as_array()
        .into_iter()
        .flatten()
        .chain([&own_namespace])
        .collect();
    json!({
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": if spec["mutating"] == true { "MutatingWebhookConfiguration" } else { "ValidatingWebhookConfiguration" },
        "metadata": { "name": format!("clusterwide-{}", name(policy)) },
        "webhooks": [{
            "name": format!("clusterwide-{}.kubewarden.admission", name(policy)),
            "clientConfig": { "url": format!("https://127.0.0.1:{port}/validate/{}", name(policy)), "caBundle": ca },
            "rules": spec["rules"],
            "failurePolicy": spec["failurePolicy"],
            "matchPolicy": spec["matchPolicy"],
            "namespaceSelector": { "matchExpressions": namespaces },
            "objectSelector": spec["objectSelector"],
            "sideEffects": "None",
            "admissionReviewVersions": ["v1"],
        }],
    })
}
