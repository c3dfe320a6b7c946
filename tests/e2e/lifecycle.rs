use serde_json::json;
use wherewhen_tests::chart::of_kind;
use wherewhen_tests::lifecycle::{CHART, Cluster, scenarios};
use wherewhen_tests::objects_in;

#[test]
#[ignore = "needs a control plane: make e2e"]
fn no_pod_is_refused_or_misplaced() {
    scenarios::no_pod_is_refused_or_misplaced(&Cluster::with_stand_in());
}

#[test]
#[ignore = "needs a control plane: make e2e"]
fn the_first_release_is_upgraded_in_the_middle_of_a_window() {
    scenarios::the_first_release_is_upgraded_in_the_middle_of_a_window(&Cluster::with_stand_in());
}

#[test]
#[ignore = "needs a control plane: make e2e"]
fn each_refusal_says_how_to_go_on_and_that_way_works() {
    scenarios::each_refusal_says_how_to_go_on_and_that_way_works(&Cluster::with_stand_in());
}

#[test]
#[ignore = "needs a control plane: make e2e"]
fn the_charts_options_do_what_they_say() {
    scenarios::the_charts_options_do_what_they_say(&Cluster::with_stand_in());
}

#[test]
#[ignore = "needs a control plane: make e2e"]
fn the_image_is_that_of_the_clusters_own_policy_server() {
    let cluster = Cluster::with_stand_in();
    let image = || {
        let values = "{registry: registry.invalid/test, policies: {affinity-merger: {enabled: true}}}";
        let rendered =
            cluster.helm(&format!("template wherewhen {CHART} --dry-run=server --values -"), values);
        of_kind(&objects_in(&rendered.ok()), "PolicyServer").next().unwrap()["spec"]["image"].clone()
    };
    assert_eq!(image(), "ghcr.io/kubewarden/policy-server:v1.35.0");
    for name in ["another", "default"] {
        let spec = json!({ "image": name, "replicas": 1 });
        cluster.plane.apply(&[json!({ "apiVersion": "policies.kubewarden.io/v1", "kind": "PolicyServer", "metadata": { "name": name }, "spec": spec })]);
        assert_eq!(image(), name);
    }
}
