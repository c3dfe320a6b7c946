use serde_json::{Value, json};

use super::*;
use crate::clock::Now;
use crate::watching::namespaces::NamespaceBrief;
use crate::watching::{KeptLabels, Key, View};

fn policy(generation: i64, is_active: bool, more: Value) -> Event<Box<ClusterAdmissionPolicy>> {
    let mut spec = json!({
        "module": "registry://example.com/time-window-annotator:v1",
        "mutating": true,
        "rules": [{ "apiGroups": ["keda.sh", ""], "resources": ["scaledobjects", "pods"], "operations": ["CREATE", "UPDATE"] }],
    });
    spec.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    let condition = json!({ "type": "PolicyActive", "status": if is_active { "True" } else { "False" } });
    let status = json!({ "policyStatus": "active", "conditions": [condition] });
    let object = json!({ "metadata": { "generation": generation }, "spec": spec, "status": status });
    Event::Apply(Box::new(ClusterAdmissionPolicy::read(&object).unwrap()))
}

fn knowing(more: Value) -> Policies {
    let mut policies = Policies::default();
    policies.apply("p", policy(1, true, more), Now::at(0).steady);
    policies
}

/// Each event is a second, a generation, a version of the settings, and whether the policy is active.
fn sweeps_at(events: &[(u64, i64, u32, bool)]) -> Vec<u64> {
    let mut policies = Policies::default();
    let mut sweeps = Vec::new();
    for second in 0..300 {
        let now = Now::at(second * 1000).steady;
        let has_gone_live = events.iter().find(|event| event.0 == second).is_some_and(
            |(_, generation, settings, is_active)| {
                policies.apply(
                    "p",
                    policy(*generation, *is_active, json!({ "settings": { "n": settings } })),
                    now,
                )
            },
        );
        if policies.has_missed_rollout(now) || has_gone_live {
            sweeps.push(second);
        }
    }
    sweeps
}

#[test]
fn new_settings_sweep_once_they_are_live() {
    assert_eq!(
        sweeps_at(&[(0, 1, 1, true), (20, 2, 2, true), (21, 2, 2, false), (200, 2, 2, true)]),
        [0, 200]
    );
    assert_eq!(sweeps_at(&[(0, 1, 1, false), (9, 1, 1, true)]), [9]);
}

#[test]
fn a_restart_of_the_policy_server_sweeps_nothing() {
    assert_eq!(
        sweeps_at(&[
            (0, 1, 1, true),
            (20, 1, 1, false),
            (30, 1, 1, true),
            (40, 1, 1, false),
            (50, 1, 1, true)
        ]),
        [0]
    );
}

#[test]
fn a_rollout_that_begins_just_after_the_start_is_not_taken_for_a_restart() {
    assert_eq!(sweeps_at(&[(0, 2, 2, true), (1, 2, 2, false), (30, 2, 2, true)]), [0, 30]);
}

#[test]
fn a_change_that_needs_no_rollout_or_whose_rollout_is_missed_still_sweeps() {
    assert_eq!(sweeps_at(&[(0, 1, 1, true), (20, 2, 1, true)]), [0, 20]);
    assert_eq!(sweeps_at(&[(0, 1, 1, true), (20, 2, 2, true)]), [0, 80]);
}

fn annotated(instance: &str, controller: Option<&str>) -> Object {
    let owners: Vec<_> = controller
        .iter()
        .map(|kind| json!({ "apiVersion": "v1", "kind": kind, "name": "n", "uid": "u", "controller": true }))
        .collect();
    let metadata = json!({ "ownerReferences": owners, "annotations": { format!("wherewhen.policy/annotations-baseline{instance}"): "{}" } });
    Object::of("Any", &serde_json::from_value(metadata).unwrap(), None)
}

#[test]
fn an_annotation_is_a_copy_only_under_a_controller_and_where_its_install_is_not_sent() {
    const HPAS: &str = "horizontalpodautoscalers.autoscaling";
    let table = [
        (HPAS, "", Some("ScaledObject"), InstallStatus::Copied),
        (HPAS, ".unknown", Some("ScaledObject"), InstallStatus::Copied),
        (HPAS, "", Some("Operator"), InstallStatus::Copied),
        (HPAS, "", None, InstallStatus::Active),
        ("pods", "", Some("ReplicaSet"), InstallStatus::Active),
        ("pods", ".unknown", Some("ReplicaSet"), InstallStatus::Active),
    ];
    for (resource, instance, controller, status) in table {
        let mut object = annotated(instance, controller);
        knowing(json!({})).classify(Request::update_of(resource), &mut object, crate::clock::Now::at(0).wall);
        assert_eq!(
            (object.installs[0].status, object.has_baseline()),
            (status, status != InstallStatus::Copied),
            "{resource} {controller:?}"
        );
    }
}

#[test]
fn a_due_time_is_given_up_only_when_it_is_old_holds_nothing_and_no_known_install_is_sent_it() {
    let now = Now::at(0).wall;
    let table = [
        (".gone", false, 11, InstallStatus::Gone),
        (".gone", false, 9, InstallStatus::Active),
        (".gone", true, 11, InstallStatus::Active),
        ("", false, 11, InstallStatus::Active),
    ];
    for (instance, has_baseline, minutes, status) in table {
        let mut object = annotated(instance, None);
        (object.installs[0].has_baseline, object.installs[0].due) =
            (has_baseline, Some(now - TimeDelta::minutes(minutes)));
        knowing(json!({})).classify(Request::update_of("pods"), &mut object, now);
        assert_eq!(object.installs[0].status, status, "{instance} {has_baseline} {minutes}");
    }
}

#[test]
fn an_answer_is_awaited_from_whoever_is_sure_to_be_sent_the_object() {
    use wherewhen_installed::Sent::*;
    let by_name = |operator, name| json!({ "namespaceSelector": { "matchExpressions": [{ "key": "kubernetes.io/metadata.name", "operator": operator, "values": [name] }] } });
    let by_label = |selector: &str, tier| json!({ selector: { "matchLabels": { "tier": tier } } });
    // With the labels known, and without.
    let table = [
        (json!({}), "pods", [Yes, Yes]),
        (json!({}), "jobs.batch", [No, No]),
        (by_name("NotIn", "kube-system"), "pods", [Yes, Yes]),
        (by_name("NotIn", "shop"), "pods", [No, No]),
        (by_name("In", "other"), "pods", [No, No]),
        (by_label("objectSelector", "web"), "pods", [Yes, Perhaps]),
        (by_label("objectSelector", "gold"), "pods", [No, Perhaps]),
        (by_label("namespaceSelector", "gold"), "pods", [Yes, Perhaps]),
        (by_label("namespaceSelector", "web"), "pods", [No, Perhaps]),
        (json!({ "matchConditions": [{ "expression": "true" }] }), "pods", [Perhaps, Perhaps]),
        (json!({ "mode": "monitor" }), "pods", [Perhaps, Perhaps]),
    ];
    let key = Key { namespace: "shop".into(), resource: 0, name: "web".into() };
    let web = KeptLabels::of(Some(&[("tier".into(), "web".into())].into()));
    let gold = serde_json::from_value(json!({ "labels": { "tier": "gold" } })).unwrap();
    for (more, resource, expected) in table {
        for (is_known, sent) in [true, false].into_iter().zip(expected) {
            let mut view = View { policies: knowing(more.clone()), ..View::new(&[resource.to_owned()], &[]) };
            let mut object = Object::default();
            if is_known {
                object.labels = web.clone();
                view.namespaces.apply(Event::Apply(("shop".to_owned(), NamespaceBrief::of(&gold))));
            }
            let recipients = view.recipients(&key, &object);
            assert_eq!(
                (recipients.sure.len(), recipients.is_nobody),
                (usize::from(sent == Yes), sent == No),
                "{more}"
            );
        }
    }
}

#[test]
fn a_policy_that_a_new_list_lacks_is_gone() {
    for (listed, installs) in [(Some(policy(1, true, json!({}))), 1), (None, 0)] {
        let mut policies = knowing(json!({}));
        for event in [Event::Init].into_iter().chain(listed).chain([Event::InitDone]) {
            policies.apply("p", event, Now::at(0).steady);
        }
        assert_eq!(policies.installs().count(), installs);
    }
}
