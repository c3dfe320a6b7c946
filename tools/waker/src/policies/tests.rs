use serde_json::json;

use super::*;
use crate::clock::Now;
use crate::labels::KeptLabels;

fn policy(generation: i64, is_active: bool, more: Value) -> DynamicObject {
    let mut spec = json!({
        "module": "registry://example.com/time-window-annotator:v1",
        "mutating": true,
        "rules": [{ "apiGroups": ["keda.sh", ""], "resources": ["scaledobjects", "pods"], "operations": ["CREATE", "UPDATE"] }],
    });
    spec.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    let condition = json!({ "type": "PolicyActive", "status": if is_active { "True" } else { "False" } });
    let status = json!({ "policyStatus": "active", "conditions": [condition] });
    serde_json::from_value(
        json!({ "metadata": { "generation": generation }, "spec": spec, "status": status }),
    )
    .unwrap()
}

fn knowing(more: Value) -> Policies {
    let mut policies = Policies::default();
    policies.hear("p", Some(&policy(1, true, more)), Now::at(0).steady);
    policies
}

/// Each event is a second, a generation, a version of the settings, and whether the policy is active.
fn sweeps_at(events: &[(u64, i64, u32, bool)]) -> Vec<u64> {
    let mut policies = Policies::default();
    let mut sweeps = Vec::new();
    for second in 0..300 {
        let now = Now::at(second * 1000).steady;
        let heard = events.iter().find(|event| event.0 == second).is_some_and(
            |(_, generation, settings, is_active)| {
                policies.hear(
                    "p",
                    Some(&policy(*generation, *is_active, json!({ "settings": { "n": settings } }))),
                    now,
                )
            },
        );
        if policies.tick(now) || heard {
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

fn stamped(instance: &str, controller: Option<&str>) -> Summary {
    let owners: Vec<_> = controller
        .iter()
        .map(|kind| json!({ "apiVersion": "v1", "kind": kind, "name": "n", "uid": "u", "controller": true }))
        .collect();
    let metadata = json!({ "ownerReferences": owners, "annotations": { format!("wherewhen.policy/annotations-baseline{instance}"): "{}" } });
    Summary::of("Any", &serde_json::from_value(metadata).unwrap(), None).unwrap()
}

#[test]
fn a_stamp_is_a_copy_only_under_a_controller_and_where_its_install_is_not_sent() {
    const HPAS: &str = "horizontalpodautoscalers.autoscaling";
    let table = [
        (HPAS, "", Some("ScaledObject"), Care::Copy),
        (HPAS, ".unknown", Some("ScaledObject"), Care::Copy),
        (HPAS, "", Some("Operator"), Care::Copy),
        (HPAS, "", None, Care::Attended),
        ("pods", "", Some("ReplicaSet"), Care::Attended),
        ("pods", ".unknown", Some("ReplicaSet"), Care::Attended),
    ];
    for (resource, instance, controller, care) in table {
        let mut summary = stamped(instance, controller);
        knowing(json!({})).appraise(resource, &mut summary, crate::clock::Now::at(0).wall);
        assert_eq!(
            (summary.stamps[0].care, summary.has_baseline()),
            (care, care != Care::Copy),
            "{resource} {controller:?}"
        );
    }
}

#[test]
fn a_due_time_is_given_up_only_when_it_is_old_holds_nothing_and_no_known_install_is_sent_it() {
    let now = Now::at(0).wall;
    let table = [
        (".gone", false, 11, Care::Abandoned),
        (".gone", false, 9, Care::Attended),
        (".gone", true, 11, Care::Attended),
        ("", false, 11, Care::Attended),
    ];
    for (instance, has_baseline, minutes, care) in table {
        let mut summary = stamped(instance, None);
        (summary.stamps[0].has_baseline, summary.stamps[0].due) =
            (has_baseline, Some(now - TimeDelta::minutes(minutes)));
        knowing(json!({})).appraise("pods", &mut summary, now);
        assert_eq!(summary.stamps[0].care, care, "{instance} {has_baseline} {minutes}");
    }
}

#[test]
fn an_answer_is_awaited_from_whoever_is_sure_to_be_sent_the_object() {
    use Sending::*;
    let by_name = |operator, name| json!({ "namespaceSelector": { "matchExpressions": [{ "key": "kubernetes.io/metadata.name", "operator": operator, "values": [name] }] } });
    let by_label = |selector: &str, tier| json!({ selector: { "matchLabels": { "tier": tier } } });
    // With the labels known, and without.
    let table = [
        (json!({}), "pods", [Sure, Sure]),
        (json!({}), "jobs.batch", [Never, Never]),
        (by_name("NotIn", "kube-system"), "pods", [Sure, Sure]),
        (by_name("NotIn", "shop"), "pods", [Never, Never]),
        (by_name("In", "other"), "pods", [Never, Never]),
        (by_label("objectSelector", "web"), "pods", [Sure, Perhaps]),
        (by_label("objectSelector", "gold"), "pods", [Never, Perhaps]),
        (by_label("namespaceSelector", "gold"), "pods", [Sure, Perhaps]),
        (by_label("namespaceSelector", "web"), "pods", [Never, Perhaps]),
        (json!({ "matchConditions": [{ "expression": "true" }] }), "pods", [Perhaps, Perhaps]),
        (json!({ "mode": "monitor" }), "pods", [Perhaps, Perhaps]),
    ];
    let [web, gold] =
        ["web", "gold"].map(|tier| KeptLabels::of(Some(&[("tier".into(), tier.into())].into())));
    for (more, resource, expected) in table {
        let policies = knowing(more.clone());
        let known =
            Subject { resource, namespace: "shop", labels: web.as_ref(), namespace_labels: gold.as_ref() };
        let unknown = Subject { labels: None, namespace_labels: None, ..known };
        for (subject, sending) in [known, unknown].into_iter().zip(expected) {
            let count = usize::from(sending == Sure);
            assert_eq!(policies.awaited(subject, &Summary::default()).len(), count, "{more}");
            assert_eq!(policies.awaited(subject, &stamped(".other", None)).len(), count + 1, "{more}");
            assert_eq!(policies.is_sent_to_none(subject), sending == Never, "{more}");
        }
    }
}
