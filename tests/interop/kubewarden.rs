use wherewhen_tests::assert_mentions;
use wherewhen_tests::control_plane::RealKubewarden;
use wherewhen_tests::lifecycle::{Cluster, any_installer, scenarios};

#[test]
#[ignore = "needs Kubewarden: make interop"]
fn no_pod_is_refused_or_misplaced() {
    scenarios::no_pod_is_refused_or_misplaced(&Cluster::with_real_kubewarden());
}

#[test]
#[ignore = "needs Kubewarden: make interop"]
fn the_first_release_is_upgraded_in_the_middle_of_a_window() {
    scenarios::the_first_release_is_upgraded_in_the_middle_of_a_window(&Cluster::with_real_kubewarden());
}

#[test]
#[ignore = "needs Kubewarden: make interop"]
fn settings_change_in_a_window_and_verify_stays_on() {
    any_installer::settings_change_in_a_window_and_verify_stays_on(&Cluster::with_real_kubewarden());
}

#[test]
#[ignore = "needs Kubewarden: make interop"]
fn the_second_release_is_upgraded_in_a_window() {
    any_installer::the_second_release_is_upgraded_in_a_window(&Cluster::with_real_kubewarden());
}

#[test]
#[ignore = "needs Kubewarden: make interop"]
fn whatever_is_removed_at_night_everything_comes_back() {
    any_installer::whatever_is_removed_at_night_everything_comes_back(&Cluster::with_real_kubewarden());
}

#[test]
#[ignore = "needs Kubewarden: make interop"]
fn each_refusal_says_how_to_go_on_and_that_way_works() {
    any_installer::each_refusal_says_how_to_go_on_and_that_way_works(&Cluster::with_real_kubewarden());
}

#[test]
#[ignore = "needs Kubewarden: make interop"]
fn whatever_takes_an_object_out_of_reach_restores_it() {
    scenarios::whatever_takes_an_object_out_of_reach_restores_it(&Cluster::with_real_kubewarden());
}

#[test]
#[ignore = "needs Kubewarden: make interop"]
fn a_refused_rollback_says_how_to_go_on() {
    scenarios::a_refused_rollback_says_how_to_go_on(&Cluster::with_real_kubewarden());
}

#[test]
#[ignore = "needs Kubewarden: make interop"]
fn the_charts_options_do_what_they_say_and_a_stray_pod_is_reported() {
    let cluster = Cluster::with_real_kubewarden();
    scenarios::the_charts_options_do_what_they_say(&cluster);

    let reports = RealKubewarden::audit(&cluster.plane, "shop");
    let report = reports.iter().find(|report| report["scope"]["name"] == "stray").unwrap();
    let failed: Vec<_> =
        report["results"].as_array().unwrap().iter().filter(|result| result["result"] == "fail").collect();
    assert_eq!(failed.len(), 1, "{report}");
    assert_mentions(&failed[0].to_string(), &["30-affinity-merger-verify", "pool"]);
}
