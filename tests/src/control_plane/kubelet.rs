//! Plays one node's kubelet: it runs the waker's and the policy server's pods as processes.

use std::collections::BTreeMap;
use std::net::TcpStream;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::https::Https;
use super::objects::{name_of, node, patched};
use super::service::{Service, forward_to};
use super::{Client, ControlPlane};
use crate::chart::strings;
use crate::process::{Daemon, Repeating, command, free_port};

/// The API server goes on using its open connections to a pod that is being deleted.
const LINGERING: Duration = Duration::from_secs(1);

pub struct Kubelet {
    _pods: Repeating,
    _logs: Https,
    /// The policy server's pods that are ready.
    pub(super) service: Arc<Service>,
}

impl Kubelet {
    pub fn start(plane: &ControlPlane) -> Self {
        let (client, service) = (plane.client(), Arc::new(Service::default()));
        let logs = Https::start("127.0.0.1:0", &client.loopback_identity(), {
            let client = client.clone();
            // As /containerLogs/NAMESPACE/POD/CONTAINER.
            Arc::new(move |path, _| {
                std::fs::read_to_string(client.file(&format!("{}.log", path.split('/').nth(3)?))).ok()
            })
        });
        let address = json!({
            "addresses": [{ "type": "InternalIP", "address": "127.0.0.1" }],
            "daemonEndpoints": { "kubeletEndpoint": { "Port": logs.address.port() } },
        });
        let node = patched(node("kubelet", json!({})), json!({ "status": address }));
        client.send("POST", "/api/v1/nodes", &node).unwrap();

        let mut pods = Pods { client, service: Arc::clone(&service), running: BTreeMap::new() };
        let pods = Repeating::start(Duration::from_millis(150), move || pods.sync());
        Self { _pods: pods, _logs: logs, service }
    }
}

struct Container {
    process: Daemon,
    /// Ready once this is open.
    port: u16,
    is_ready: bool,
    deleted_at: Option<Instant>,
}

struct Pods {
    client: Client,
    service: Arc<Service>,
    running: BTreeMap<String, Container>,
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

impl Pods {
    fn sync(&mut self) {
        let Ok(pods) = self.client.items("/api/v1/pods?fieldSelector=spec.nodeName%3Dkubelet") else {
            return;
        };
        for pod in &pods {
            // A pod whose account or volume is not there yet is tried again.
            let _ = self.sync_one(pod);
        }
        self.running.retain(|name, _| pods.iter().any(|pod| name_of(pod) == name));
    }

    fn sync_one(&mut self, pod: &Value) -> Result<Value, String> {
        let name = name_of(pod);
        let path = format!("/api/v1/namespaces/{}/pods/{name}", text(&pod["metadata"]["namespace"]));
        let report = |client: &Client, phase: &str, is_ready: bool| {
            let ready = json!({ "type": "Ready", "status": if is_ready { "True" } else { "False" } });
            client.send(
                "PATCH",
                &format!("{path}/status"),
                &json!({ "status": { "phase": phase, "conditions": [ready] } }),
            )
        };
        if pod["metadata"]["deletionTimestamp"].is_string() {
            let lingers = |container: &mut Container| {
                container.deleted_at.get_or_insert_with(Instant::now).elapsed() < LINGERING
            };
            if self.running.get_mut(name).is_some_and(lingers) {
                return Ok(Value::Null);
            }
            self.service.retain(|other| other != name);
            self.running.remove(name);
            return self.client.send("DELETE", &path, &json!({ "gracePeriodSeconds": 0 }));
        }
        let Some(container) = self.running.get_mut(name) else {
            let container = self.start(pod)?;
            self.running.extend(container.map(|container| (name.to_owned(), container)));
            return Ok(Value::Null);
        };
        match container.process.has_succeeded() {
            Some(has_succeeded)
                if pod["spec"]["restartPolicy"] == "Never" && pod["status"]["phase"] == "Pending" =>
            {
                report(&self.client, if has_succeeded { "Succeeded" } else { "Failed" }, false)
            }
            None if !container.is_ready && TcpStream::connect(("127.0.0.1", container.port)).is_ok() => {
                container.is_ready = true;
                if pod["metadata"]["labels"]["kubewarden/policy-server"].is_string() {
                    self.service.add(name, forward_to(container.port));
                }
                report(&self.client, "Running", true)
            }
            _ => Ok(Value::Null),
        }
    }

    /// `None` for an image that is neither program.
    fn start(&self, pod: &Value) -> Result<Option<Container>, String> {
        let (name, container, port) = (name_of(pod), &pod["spec"]["containers"][0], free_port());
        let mut process = match text(&container["image"]) {
            image if image.contains("/waker:") => waker(container, port),
            image if image.contains("/policy-server:") => self.policy_server(pod, port)?,
            _ => return Ok(None),
        };
        let (namespace, account) =
            (text(&pod["metadata"]["namespace"]), text(&pod["spec"]["serviceAccountName"]));
        process.env(
            "KUBECONFIG",
            self.client.kubeconfig_for(namespace, account, &format!("{name}.kubeconfig"))?,
        );
        let process =
            Daemon::start(process.env("NO_COLOR", "true"), &self.client.file(&format!("{name}.log")));
        Ok(Some(Container { process, port, is_ready: false, deleted_at: None }))
    }

    fn policy_server(&self, pod: &Value, port: u16) -> Result<Command, String> {
        let (root, container) = (self.client.file(name_of(pod)), &pod["spec"]["containers"][0]);
        let inside = |path: &str| root.join(path.trim_start_matches('/'));
        for mount in list(&container["volumeMounts"]) {
            let volume =
                list(&pod["spec"]["volumes"]).find(|volume| volume["name"] == mount["name"]).unwrap();
            self.fill(&inside(text(&mount["mountPath"])), text(&pod["metadata"]["namespace"]), volume)?;
        }
        let mut server = command("policy-server");
        for variable in list(&container["env"]) {
            match (text(&variable["name"]), text(&variable["value"])) {
                (name, path) if path.starts_with('/') => server.env(name, inside(path)),
                (name, value) => server.env(name, value),
            };
        }
        // The Service ends TLS, so that it can choose a pod for each request.
        server.env_remove("KUBEWARDEN_CERT_FILE").env_remove("KUBEWARDEN_KEY_FILE");
        server.env("KUBEWARDEN_BIND_ADDRESS", "127.0.0.1").env("KUBEWARDEN_PORT", port.to_string());
        server.env("KUBEWARDEN_READINESS_PROBE_PORT", free_port().to_string()).env("HOME", &root);
        Ok(server)
    }

    /// Writes a ConfigMap's or a Secret's files. Any other volume is empty.
    fn fill(&self, folder: &Path, namespace: &str, volume: &Value) -> Result<(), String> {
        std::fs::create_dir_all(folder).unwrap();
        let (resource, source, name) = match (&volume["configMap"], &volume["secret"]) {
            (source @ Value::Object(_), _) => ("configmaps", source, text(&source["name"])),
            (_, source @ Value::Object(_)) => ("secrets", source, text(&source["secretName"])),
            _ => return Ok(()),
        };
        let object = self.client.read(&format!("/api/v1/namespaces/{namespace}/{resource}/{name}"))?;
        for (key, value) in object["data"].as_object().unwrap() {
            let item = list(&source["items"]).find(|item| item["key"] == **key);
            let bytes = if resource == "secrets" {
                BASE64_STANDARD.decode(text(value)).unwrap()
            } else {
                text(value).into()
            };
            std::fs::write(folder.join(item.map_or(key.as_str(), |item| text(&item["path"]))), bytes)
                .unwrap();
        }
        Ok(())
    }
}

fn waker(container: &Value, port: u16) -> Command {
    let mut waker = command(crate::built_program("wherewhen-waker"));
    waker.args(strings(&container["args"]).into_iter().filter(|flag| !flag.starts_with("--listen")));
    waker.arg(format!("--listen=127.0.0.1:{port}"));
    waker
}
