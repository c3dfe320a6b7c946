//! The other admitters, each of which adds a node selector to the pods of its own namespace.

use serde_json::{Value, json};
use wherewhen_tests::control_plane::ControlPlane;
use wherewhen_tests::control_plane::objects::*;
use wherewhen_tests::process::{Daemon, command, eventually, free_port, require_own_network};
use wherewhen_tests::{root, yaml};

pub fn builtin_policy() -> Value {
    yaml(
        "[{apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingAdmissionPolicy, metadata: {name: pool}, spec: {
             matchConstraints: {
               namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: builtin}},
               resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]},
             reinvocationPolicy: Never,
             mutations: [{patchType: JSONPatch, jsonPatch: {expression: '[JSONPatch{op: \"add\", path: \"/spec/nodeSelector\", value: {\"pool\": \"a\"}}]'}}]}},
          {apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingAdmissionPolicyBinding, metadata: {name: pool}, spec: {policyName: pool}}]",
    )
}

/// Its admission controller alone, with no reports, and with its webhooks kept to its own pods' namespace.
pub fn start_kyverno(plane: &ControlPlane) -> Daemon {
    require_own_network();
    let folder = std::env::var("CRDS").expect("set CRDS to a folder that holds Kyverno's CRDs");
    for document in wherewhen::documents::load(&[root().join(folder)]).unwrap() {
        let group = document.object["spec"]["group"].as_str().unwrap_or_default();
        if group.ends_with("kyverno.io") || group == "wgpolicyk8s.io" {
            plane.kubectl("create -f -", &document.object).ok();
        }
    }
    plane.wait_for_crds();
    let only =
        json!({ "namespaceSelector": { "matchLabels": { "kubernetes.io/metadata.name": "kyvernos" } } });
    let config = patched(
        object("v1", "ConfigMap", "kyverno", "kyverno", Value::Null),
        json!({ "spec": null, "data": { "webhooks": only.to_string() } }),
    );
    plane.apply(&[namespace("kyverno"), config, workload("Deployment", "kyverno", "kyverno")]);
    let port = free_port();
    let flags = format!(
        "--serverIP=127.0.0.1:{port} --webhookServerHost=127.0.0.1 --webhookServerPort={port} --caSecretName=ca --tlsSecretName=tls
         --backgroundServiceAccountName=system:serviceaccount:kyverno:background --reportsServiceAccountName=system:serviceaccount:kyverno:reports
         --disableMetrics=true --controllerRuntimeMetricsAddress=0 --admissionReports=false --enableReporting= --omitEvents=PolicyApplied,PolicySkipped"
    );
    let mut kyverno = command("kyverno");
    kyverno.args(flags.split_whitespace()).arg("--kubeconfig").arg(plane.file("admin.kubeconfig"));
    for name in [
        "KYVERNO_NAMESPACE",
        "KYVERNO_DEPLOYMENT",
        "KYVERNO_SERVICEACCOUNT_NAME",
        "KYVERNO_ROLE_NAME",
        "KYVERNO_POD_NAME",
        "INIT_CONFIG",
        "METRICS_CONFIG",
    ] {
        kyverno.env(name, "kyverno");
    }
    let daemon = Daemon::start(&mut kyverno, &plane.file("kyverno.log")).listening_on(port);
    let policy = yaml(
        "{apiVersion: kyverno.io/v1, kind: ClusterPolicy,
          metadata: {name: pool, annotations: {pod-policies.kyverno.io/autogen-controllers: none}},
          spec: {background: false, rules: [{name: pool,
            match: {any: [{resources: {kinds: [Pod], namespaces: [kyvernos], operations: [CREATE]}}]},
            mutate: {patchStrategicMerge: {spec: {nodeSelector: {pool: a}}}}}]}}",
    );
    eventually("Kyverno takes its policy", || plane.kubectl("apply -f -", &policy).status == Some(0));
    daemon
}
