use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};
use wherewhen_tests::control_plane::objects::{node, patched, schemaless_crd};
use wherewhen_tests::control_plane::{ControlPlane, Recipe};
use wherewhen_tests::process::{command, eventually, run};
use wherewhen_tests::{annotation, built_program, standalone_examples, yaml};

const AT: &str = "2027-03-24T10:00:00Z";

fn policies_at_one_time(example: &Path) -> Vec<Value> {
    let mut policies = Recipe(example.to_owned()).read("policy.yaml");
    for spec in policies.iter_mut().map(|policy| &mut policy["spec"]) {
        if wherewhen_tests::policy::linked(spec["module"].as_str().unwrap()).reads_clock() {
            spec["settings"]["evaluateAt"] = AT.into();
        }
    }
    policies
}

fn alone(example: &Path) -> Vec<Value> {
    let mut preview = command(built_program("wherewhen"));
    preview.args(["preview", "-o", "json", "--at", AT, "-p"]).arg(example.join("policy.yaml"));
    preview.arg("-f").arg(example.join("manifests.yaml"));
    if example.join("cluster.yaml").exists() {
        preview.arg("--cluster").arg(example.join("cluster.yaml"));
    }
    serde_json::from_str(&run(&mut preview, "").out).unwrap()
}

/// The API server adds defaults, and items such as its own tolerations.
fn contains(stored: &Value, wanted: &Value) -> bool {
    match (stored, wanted) {
        (Value::Object(_), Value::Object(members)) => {
            members.iter().all(|(key, member)| contains(&stored[key], member))
        }
        (Value::Array(stored), Value::Array(items)) => {
            items.iter().all(|item| stored.iter().any(|own| contains(own, item)))
        }
        _ => stored == wanted,
    }
}

#[test]
#[ignore = "needs a control plane: make e2e"]
fn together_each_does_what_it_does_alone_and_veleros_pods_are_scheduled() {
    let plane = ControlPlane::start().with_controllers();
    let inputs = standalone_examples()
        .into_iter()
        .map(Recipe)
        .flat_map(|recipe| [recipe.read("cluster.yaml"), recipe.read("manifests.yaml")]);
    let kinds: BTreeSet<_> = inputs
        .flatten()
        .map(|object| ["apiVersion", "kind"].map(|key| object[key].as_str().unwrap().to_owned()))
        .collect();
    let foreign =
        kinds.iter().filter(|[version, _]| version.contains('.') && !version.starts_with("wherewhen"));
    plane.apply(&foreign.map(|[version, kind]| schemaless_crd(version, kind)).collect::<Vec<_>>());
    plane.wait_for_crds();
    standalone_examples().into_iter().for_each(|example| Recipe(example).prepare(&plane));
    let tainted = yaml("spec: {taints: [{key: backup, effect: NoSchedule}]}");
    plane.apply(&[
        node("worker", json!({ "kubernetes.io/os": "linux" })),
        patched(node("backup", json!({ "kubernetes.io/os": "linux", "role": "backup" })), tainted),
    ]);
    let release = Recipe::serve(
        plane,
        standalone_examples().iter().flat_map(|example| policies_at_one_time(example)).collect(),
    );
    let plane = &release.plane;

    for example in standalone_examples() {
        for (manifest, entry) in
            Recipe(example.clone()).read("manifests.yaml").into_iter().zip(alone(&example))
        {
            let is_as_alone = |flags: &str| {
                let created = plane.kubectl(&format!("create -o json -f - {flags}"), &manifest);
                let stored: Value = serde_json::from_str(&created.out).unwrap_or_default();
                contains(&stored, &entry["object"])
                    || entry["object"].is_null() && created.err.contains("denied the request")
            };
            // The policy server's cache may not yet hold what was created just before.
            eventually(&format!("{} is admitted as in {}", entry["name"], example.display()), || {
                is_as_alone("--dry-run=server")
            });
            assert!(is_as_alone(""), "{}", entry["name"]);
        }
    }
    assert_eq!(annotation(&plane.get("namespace monitoring"), "target"), None);
    eventually("the tenant's pods are confined, and the frontend's are kept from disruption", || {
        let has_pod = |namespace: &str, part: &str| {
            plane.list(&format!("pods -n {namespace}")).iter().any(|pod| contains(pod, &yaml(part)))
        };
        has_pod("acme-shop", "spec: {nodeSelector: {pool: dedicated}}")
            && has_pod("shop", "metadata: {annotations: {karpenter.sh/do-not-disrupt: 'true'}}")
    });

    let nodes_of = |label: &str| {
        let pods = plane.list(&format!("pods -n velero -l {label} --sort-by .spec.nodeName"));
        pods.iter()
            .map(|pod| pod["spec"]["nodeName"].as_str().unwrap_or("none").to_owned())
            .collect::<Vec<_>>()
    };
    eventually("agents run everywhere", || nodes_of("name=node-agent") == ["backup", "worker"]);
    for label in ["velero.io/data-upload", "velero.io/repo-name"] {
        eventually(&format!("the pod with {label} is on the backup node"), || nodes_of(label) == ["backup"]);
    }
}
