use serde_json::json;
use wherewhen_tests::chart::of_kind;
use wherewhen_tests::lifecycle::{CHART, Cluster, any_installer, scenarios};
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
fn settings_change_in_a_window_and_verify_stays_on() {
    any_installer::settings_change_in_a_window_and_verify_stays_on(&Cluster::with_stand_in());
}

#[test]
#[ignore = "needs a control plane: make e2e"]
fn the_second_release_is_upgraded_in_a_window() {
    any_installer::the_second_release_is_upgraded_in_a_window(&Cluster::with_stand_in());
}

#[test]
#[ignore = "needs a control plane: make e2e"]
fn whatever_is_removed_at_night_everything_comes_back() {
    any_installer::whatever_is_removed_at_night_everything_comes_back(&Cluster::with_stand_in());
}

#[test]
#[ignore = "needs a control plane: make e2e"]
fn each_refusal_says_how_to_go_on_and_that_way_works() {
    any_installer::each_refusal_says_how_to_go_on_and_that_way_works(&Cluster::with_stand_in());
}

#[test]
#[ignore = "needs a control plane: make e2e"]
fn whatever_takes_an_object_out_of_reach_restores_it() {
    scenarios::whatever_takes_an_object_out_of_reach_restores_it(&Cluster::with_stand_in());
}

#[test]
#[ignore = "needs a control plane: make e2e"]
fn a_refused_rollback_says_how_to_go_on() {
    scenarios::a_refused_rollback_says_how_to_go_on(&Cluster::with_stand_in());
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
