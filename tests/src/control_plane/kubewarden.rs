//! Kubewarden's own controller and audit scanner. Its policy server runs as the kubelet's pods.

use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::https::Https;
use super::objects::schemaless_crd;
use super::{Client, ControlPlane, Kubelet};
use crate::process::{Daemon, Repeating, command, free_port, require_own_network, run};

const SERVICE: &str = "/api/v1/namespaces/kubewarden/services/policy-server-wherewhen";
const CERTIFICATE: &str = "/api/v1/namespaces/kubewarden/secrets/policy-server-wherewhen";

pub struct RealKubewarden {
    _controller: Daemon,
    _service: Repeating,
}

impl RealKubewarden {
    pub fn start(plane: &ControlPlane, kubelet: &Kubelet) -> Self {
        require_own_network();
        plane.prepare_for_kubewarden();
        let encoded = |bytes: &[u8]| BASE64_STANDARD.encode(bytes);
        let ca = encoded(&std::fs::read(plane.file("ca.crt")).unwrap());
        let ca_key = run(command("openssl").arg("ec").arg("-in").arg(plane.file("ca.key")), "").ok();
        plane.apply(&[json!({
            "apiVersion": "v1",
            "kind": "Secret",
            "metadata": { "namespace": "kubewarden", "name": "kubewarden-ca" },
            "data": { "ca.crt": ca, "ca.key": encoded(ca_key.as_bytes()) },
        })]);

        plane.offer_webhook_certificate();
        let (port, mut controller) = (free_port(), command("kubewarden-controller"));
        controller.env("KUBECONFIG", plane.file("admin.kubeconfig")).env("TMPDIR", plane.file(""));
        controller.args([
            "--deployments-namespace=kubewarden",
            "--metrics-bind-address=0",
            "--health-probe-bind-address=0",
        ]);
        controller.arg(format!("--webhook-server-port={port}"));
        let controller = Daemon::start(&mut controller, &plane.file("controller.log")).listening_on(port);
        plane.apply(
            &[("Mutating", "mutate"), ("Validating", "validate")].map(|kind| own_webhooks(kind, port, &ca)),
        );
        Self { _controller: controller, _service: serve(plane.client(), kubelet) }
    }

    /// The reports that a scan of the namespace leaves.
    pub fn audit(plane: &ControlPlane, namespace: &str) -> Vec<Value> {
        plane.apply(&[schemaless_crd("wgpolicyk8s.io/v1alpha2", "PolicyReport")]);
        plane.wait_for_crds();
        let address = plane.client().read(SERVICE).unwrap()["spec"]["clusterIP"].take();
        let mut scanner = command("audit-scanner");
        scanner.env("KUBECONFIG", plane.file("admin.kubeconfig"));
        scanner.args([
            "--kubewarden-namespace=kubewarden",
            "--insecure-ssl",
            "--loglevel=error",
            "--namespace",
            namespace,
        ]);
        run(scanner.arg(format!("--policy-server-url=https://{}", address.as_str().unwrap())), "").ok();
        plane.list(&format!("policyreports -n {namespace}"))
    }
}

/// They add the finalizers, and refuse what the controller cannot do.
fn own_webhooks((kind, verb): (&str, &str), port: u16, ca: &str) -> Value {
    let kinds = [("clusteradmissionpolicy", "clusteradmissionpolicies"), ("policyserver", "policyservers")];
    let webhooks = kinds.map(|(singular, plural)| {
        json!({
            "name": format!("{singular}.kubewarden.io"),
            "clientConfig": { "url": format!("https://127.0.0.1:{port}/{verb}-policies-kubewarden-io-v1-{singular}"), "caBundle": ca },
            "rules": [{ "apiGroups": ["policies.kubewarden.io"], "apiVersions": ["v1"], "resources": [plural], "operations": ["CREATE", "UPDATE"] }],
            "sideEffects": "None",
            "admissionReviewVersions": ["v1"],
        })
    });
    json!({
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": format!("{kind}WebhookConfiguration"),
        "metadata": { "name": "kubewarden-controller" },
        "webhooks": webhooks,
    })
}

/// Listens at the Service's address, which is routed to loopback, with the certificate that the controller made.
fn serve(client: Client, kubelet: &Kubelet) -> Repeating {
    let service = Arc::clone(&kubelet.service);
    let mut serving = None;
    Repeating::start(Duration::from_millis(300), move || {
        let (Ok(found), Ok(secret)) = (client.read(SERVICE), client.read(CERTIFICATE)) else { return };
        let address = format!("{}:443", found["spec"]["clusterIP"].as_str().unwrap());
        let identity = ["tls.crt", "tls.key"]
            .map(|key| BASE64_STANDARD.decode(secret["data"][key].as_str().unwrap()).unwrap());
        let wanted = (address, identity);
        serving.take_if(|(current, _)| *current != wanted);
        serving.get_or_insert_with(|| {
            let service = Arc::clone(&service);
            let server =
                Https::start(&wanted.0, &wanted.1, Arc::new(move |path, body| service.answer(path, body)));
            (wanted, server)
        });
    })
}
