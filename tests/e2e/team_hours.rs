//! A team's own hours, with the one chart value.

use serde_json::json;
use wherewhen_tests::assert_mentions;
use wherewhen_tests::control_plane::ControlPlane;
use wherewhen_tests::control_plane::objects::*;
use wherewhen_tests::process::{announce, eventually};

use crate::support::with_waker;

/// Two hours of the day in UTC, from this many hours ahead.
fn hours_from(ahead: i64) -> String {
    let hour = |ahead: i64| (in_seconds(0) / 3600 + ahead).rem_euclid(24);
    format!("{}:00-{}:00 UTC", hour(ahead), hour(ahead + 2))
}

#[test]
#[ignore = "needs a control plane: make e2e"]
fn one_annotation_sets_a_namespaces_hours_and_its_admin_keeps_it_up() {
    let release = with_waker(ControlPlane::start().with_controllers(), &json!({ "teamHours": true }));
    let plane = &release.plane;
    let deployment =
        |name: &str| patched(workload("Deployment", "dev", name), json!({ "spec": { "replicas": 2 } }));
    plane.apply(&[namespace("dev"), deployment("api"), deployment("db")]);
    let have_replicas = |api: u32, db: u32| {
        let asked = now();
        plane.reaches("deployment api -n dev", "/spec/replicas", api);
        plane.reaches("deployment db -n dev", "/spec/replicas", db);
        announce(&format!("the counts were {api} and {db} after {:.1} s", now() - asked));
    };
    let annotate = |object: &str, hours: &str| {
        let patch = json!({ "metadata": { "annotations": { "wherewhen.policy/awake": hours } } });
        plane.kubectl(&format!("patch {object} --type merge --patch-file /dev/stdin"), patch)
    };

    assert_mentions(&annotate("namespace dev", "weekdays").failed(), &["Mon-Fri 07:00-19:00"]);
    annotate("namespace dev", &hours_from(6)).ok();
    have_replicas(0, 0);
    let explained = plane.wherewhen("admin.kubeconfig", "explain deployment/api -n dev").ok();
    assert_mentions(&explained, &["wherewhen.policy/awake", "the Namespace dev", "then 2"]);
    eventually("an Event names the annotation", || {
        plane
            .kubectl("get events -n dev --field-selector reason=Scheduled", "")
            .ok()
            .contains("wherewhen.policy/awake")
    });
    annotate("namespace dev", &hours_from(0)).ok();
    have_replicas(2, 2);
    annotate("namespace dev", "never").ok();
    have_replicas(0, 0);

    plane.kubectl("create serviceaccount lead -n dev", "").ok();
    plane.kubectl("create rolebinding lead --clusterrole admin --serviceaccount dev:lead -n dev", "").ok();
    let as_lead = "--as system:serviceaccount:dev:lead";
    eventually("the roles are aggregated", || {
        plane.kubectl(&format!("auth can-i create scheduledscalings -n dev {as_lead}"), "").status == Some(0)
    });
    annotate(&format!("namespace dev {as_lead}"), "always").failed();
    annotate(&format!("deployment db -n dev {as_lead}"), &hours_from(0)).ok();
    have_replicas(0, 2);

    let lead = plane.service_account_kubeconfig("dev", "lead");
    assert_mentions(
        &plane.wherewhen(&lead, "suspend -n dev --for 1h").ok(),
        &["keeps the namespace awake until"],
    );
    have_replicas(2, 2);
    assert_mentions(&plane.wherewhen(&lead, "resume -n dev").ok(), &["wherewhen-suspend deleted"]);
    have_replicas(0, 2);
}
