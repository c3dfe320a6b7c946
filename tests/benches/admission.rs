//! A pod's creation through a real API server: with no admission, and with each peer making the same edit.
//! `make bench-admission` runs it. Each has its own namespace, and they take turns.

use std::time::Instant;

use serde_json::{Value, json};
use wherewhen_tests::control_plane::objects::*;
use wherewhen_tests::control_plane::{ControlPlane, Release};
use wherewhen_tests::process::{Daemon, command, eventually, free_port, is_on_path, require_own_network};
use wherewhen_tests::{root, workloads, yaml};

const ROUNDS: usize = 400;
const POD_BYTES: usize = 9_000;
/// A namespace, what admits its pods, and whether they get the node selector.
type Contender = (&'static str, &'static str, bool);
const PEERS: [Contender; 4] = [
    ("none", "no admission", false),
    ("builtin", "MutatingAdmissionPolicy", true),
    ("ours", "wherewhen", true),
    ("kyvernos", "Kyverno", true),
];

fn builtin_policy() -> Value {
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
fn start_kyverno(plane: &ControlPlane) -> Daemon {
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

fn main() {
    let rule = |number| json!({ "name": format!("rule-{number}"), "namespaces": [if number == 0 { "ours".to_owned() } else { format!("team-{number}") }], "nodeSelector": { "pool": "a" } });
    let values = json!({ "policies": { "affinity-merger": { "enabled": true, "settings": { "rules": (0..10).map(rule).collect::<Vec<_>>() } } } });
    beside_the_peers(&Release::install(ControlPlane::start(), &values).plane);

    let example = yaml(&std::fs::read_to_string(root().join("examples/chart-values.yaml")).unwrap());
    let example = patched(example, yaml("excludedNamespaces: [kube-system, none]"));
    println!("\n| A pod that no rule reaches | Median ms | / no admission |\n|---|---|---|");
    unreached("the example values", &example);
}

fn beside_the_peers(plane: &ControlPlane) {
    let contenders: Vec<_> =
        PEERS.into_iter().filter(|(name, ..)| *name != "kyvernos" || is_on_path("kyverno")).collect();
    plane.apply(builtin_policy().as_array().unwrap());
    let _kyverno = is_on_path("kyverno").then(|| start_kyverno(plane));
    let medians = medians(plane, &contenders);
    println!("| Admitted by | Median ms | / no admission | / MutatingAdmissionPolicy |\n|---|---|---|---|");
    for ((_, title, _), median) in contenders.iter().zip(&medians) {
        println!("| {title} | {median:.2} | {:.2} | {:.2} |", median / medians[0], median / medians[1]);
    }
    match medians.as_slice() {
        [none, _, ours, kyverno] => println!(
            "\nwherewhen adds {:.2} of the time that Kyverno adds.",
            (ours - none) / (kyverno - none)
        ),
        _ => println!("\nkyverno is not on PATH."),
    }
}

fn unreached(title: &'static str, values: &Value) {
    let plane = ControlPlane::start();
    plane.apply(&[namespace("shop")]);
    let medians = medians(&Release::install(plane, values).plane, &[PEERS[0], ("unreached", title, false)]);
    println!("| {title} | {:.2} | {:.2} |", medians[1], medians[1] / medians[0]);
}

/// In milliseconds.
fn medians(plane: &ControlPlane, contenders: &[Contender]) -> Vec<f64> {
    plane.apply(&contenders.iter().map(|(name, ..)| namespace(name)).collect::<Vec<_>>());
    let client = plane.client();
    let pod = patched(
        workloads::pod(POD_BYTES),
        yaml("metadata: {name: null, generateName: web-, namespace: null, managedFields: null}"),
    );
    let create = |namespace: &str| {
        let created = client.send("POST", &format!("/api/v1/namespaces/{namespace}/pods"), &pod);
        created.map(|created| created["spec"]["nodeSelector"] == json!({ "pool": "a" }))
    };
    for (namespace, title, edits) in contenders {
        eventually(&format!("{title} is in place"), || create(namespace) == Ok(*edits));
    }
    let mut times = vec![Vec::new(); contenders.len()];
    for round in 0..ROUNDS {
        // Forwards and backwards from each start, so that none always follows the same other.
        let mut order: Vec<_> = (0..contenders.len()).collect();
        order.rotate_left(round / 2 % contenders.len());
        if round % 2 == 1 {
            order.reverse();
        }
        for position in order {
            let ((namespace, _, edits), begun) = (contenders[position], Instant::now());
            assert_eq!(create(namespace), Ok(edits));
            times[position].push(begun.elapsed().as_secs_f64() * 1e3);
        }
    }
    times.iter_mut().map(|times| *times.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1).collect()
}
