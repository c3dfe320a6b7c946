use wherewhen_tests::lifecycle::{Cluster, scenarios};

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
