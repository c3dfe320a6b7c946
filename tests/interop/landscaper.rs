//! landscaper-service's controller.

use serde_json::{Value, json};
use wherewhen_tests::control_plane::objects::{name_of, patched, schemaless_crd};
use wherewhen_tests::control_plane::{ControlPlane, Recipe};
use wherewhen_tests::process::eventually;
use wherewhen_tests::{annotation, assert_mentions, yaml};

use crate::support::controller;

#[test]
#[ignore = "needs landscaper-service: make interop"]
fn an_instance_gets_the_target_that_we_chose() {
    let plane = ControlPlane::start();
    // It watches these, but makes none without a Gardener behind it.
    plane.apply(
        &["Installation", "Target", "Context"]
            .map(|kind| schemaless_crd("landscaper.gardener.cloud/v1alpha1", kind)),
    );
    let configuration = json!({
        "apiVersion": "config.landscaper-service.gardener.cloud/v1alpha1",
        "kind": "LandscaperServiceConfiguration",
        "crdManagement": { "deployCrd": true },
        "scheduling": { "name": "by-label", "namespace": "laas-system" },
    });
    std::fs::write(plane.file("landscaper.json"), configuration.to_string()).unwrap();
    let landscaper = controller(&plane, "landscaper-service-controller", |command| {
        command.arg("--config=landscaper.json")
    });
    eventually("it has installed its own CRDs", || landscaper.log().contains("starting the controllers"));
    plane.wait_for_crds();

    let recipe = Recipe::named("landscaper");
    let release = recipe.install(plane);
    let (plane, manifests) = (&release.plane, recipe.read("manifests.yaml"));
    plane.apply(&manifests);
    // Left to itself, Landscaper would send all three to `us`, which has a hundred times the priority.
    eventually("each Instance has our target", || {
        let instances = plane.list("instances -n tenants");
        let targets = instances.iter().map(|instance| {
            let owner = instance["metadata"]["ownerReferences"][0]["name"].as_str().unwrap();
            (owner, instance["spec"]["serviceTargetConfigRef"]["name"].clone())
        });
        targets.collect::<Value>() == json!({ "acme": "dedicated", "clinic": "eu", "blog": "us" })
    });
    for deployment in plane.list("landscaperdeployments -n tenants") {
        let target = annotation(&deployment, "target").unwrap().strip_prefix("laas-system/").unwrap();
        let pointer = "/status/instanceRefs/0/name";
        eventually("Landscaper counts it as that target's load", || {
            let config = plane.get(&format!("servicetargetconfig {target} -n laas-system"));
            config
                .pointer(pointer)
                .and_then(Value::as_str)
                .is_some_and(|name| name.starts_with(name_of(&deployment)))
        });
    }

    let claiming =
        patched(manifests[2].clone(), yaml("metadata: {name: intruder, labels: {@/target: dedicated}}"));
    assert_mentions(&plane.kubectl("create -f -", claiming).failed(), &["dedicated is restricted"]);
}
