//! The CLI, the Events and the rules' status, as someone on call meets them.

use serde_json::{Value, json};
use wherewhen_shared::schedule::instant::format_utc;
use wherewhen_tests::control_plane::ControlPlane;
use wherewhen_tests::control_plane::objects::*;
use wherewhen_tests::process::{command, eventually, run};
use wherewhen_tests::{annotation, assert_mentions, target_dir, yaml};

use crate::support::{time_values, with_waker};

fn events(plane: &ControlPlane, object: &str) -> Vec<String> {
    let described = plane.kubectl(&format!("describe {object}"), "").ok();
    described.lines().filter(|line| line.contains("  wherewhen-waker ")).map(str::to_owned).collect()
}

fn floor(replicas: u32, start: i64, end: i64) -> Value {
    patched(
        autoscaler_floor(window(start, end)),
        json!({ "strategy": { "static": { "minimumMinReplicas": replicas } } }),
    )
}

#[test]
#[ignore = "needs a control plane: make e2e"]
fn a_floor_is_explained_suspended_and_told_once_by_two_wakers() {
    let release = with_waker(ControlPlane::start(), &time_values());
    let (plane, _second) = (&release.plane, release.second_waker());
    let admin = |arguments: &str| plane.wherewhen("admin.kubeconfig", arguments);
    plane.apply(&[namespace("shop"), workload("Deployment", "shop", "web"), autoscaler("shop", "web")]);
    let (start, end) = (in_seconds(20), in_seconds(7200));
    plane.apply(&[
        rule("ScheduledScaling", "shop", "peak", floor(20, start, end)),
        rule("ScheduledScaling", "shop", "lunch", floor(10, in_seconds(1800), in_seconds(3600))),
    ]);
    plane.reaches("hpa web -n shop", "/spec/minReplicas", 20);
    eventually("the change has its Event", || !events(plane, "hpa web -n shop").is_empty());
    eventually("the rule is counted", || {
        release
            .waker_metrics()
            .contains(r#"held_objects{policy="scheduled-scaler",namespace="shop",rule="peak"} 1"#)
    });

    let version = || plane.get("hpa web -n shop")["metadata"]["resourceVersion"].take();
    let before = version();
    let explained: Value = serde_json::from_str(&admin("explain deploy/web -n shop -o json").ok()).unwrap();
    let hold = &explained["objects"][1]["holds"][1];
    assert_eq!(
        [&hold["field"], &hold["ownersValue"], &hold["until"]],
        [&json!("minReplicas"), &json!(2), &json!(format_utc(end))],
        "{explained}"
    );
    assert_eq!(hold["rules"], json!([{ "name": "peak", "writtenIn": "the ScheduledScaling shop/peak" }]));
    assert_mentions(
        &admin("status -A").ok(),
        &["HorizontalPodAutoscaler/web  held", "minReplicas 20 (owner: 2)"],
    );
    assert_mentions(
        &admin("forecast -n shop").ok(),
        &["minReplicas 20 -> 2  (peak closes)", r#"rule "lunch" loses to rule "peak""#],
    );
    assert_mentions(
        &admin("explain depoyment/web").failed(),
        &[r#"no kind "depoyment"; did you mean "deployment"?"#],
    );
    assert_eq!(version(), before);

    // Someone who may read the workloads, and nothing else.
    for line in [
        "create serviceaccount oncall",
        "create role oncall --verb=get,list --resource=deployments,hpa",
        "create rolebinding oncall --role=oncall --serviceaccount=shop:oncall",
    ] {
        plane.kubectl(&format!("{line} -n shop"), "").ok();
    }
    let oncall = plane.service_account_kubeconfig("shop", "oncall");
    let oncall = |arguments: &str| plane.wherewhen(&oncall, arguments);
    eventually("the role counts", || oncall("explain deploy/web -n shop").status == Some(0));
    let told = oncall("explain deploy/web -n shop").ok();
    assert_mentions(
        &told,
        &[
            "minReplicas is 20; its owner's value is 2",
            r#"by rule "peak""#,
            "at least until",
            "Missing",
            "clusteradmissionpolicies",
        ],
    );
    assert_mentions(
        &oncall("explain deploy/web -n default").failed(),
        &["forbidden", "ask for that permission"],
    );
    let refused = oncall("suspend deploy/web -n shop --for 2h");
    assert_eq!(refused.status, Some(1));
    assert_mentions(&refused.out, &["not changed", "cannot patch"]);

    let mut kubectl = command("kubectl");
    let path = format!("{}:{}", target_dir().join("debug").display(), std::env::var("PATH").unwrap());
    kubectl
        .args("wherewhen suspend deploy/web -n shop --for 2h".split(' '))
        .env("PATH", path)
        .env("KUBECONFIG", plane.file("admin.kubeconfig"));
    assert_mentions(
        &run(&mut kubectl, "").ok(),
        &["HorizontalPodAutoscaler shop/web suspended until", "minReplicas 20 -> 2"],
    );
    assert_eq!(plane.get("hpa web -n shop")["spec"]["minReplicas"], 2);
    assert_eq!(annotation(&plane.get("deployment web -n shop"), "suspend-until"), None);
    assert_mentions(&admin("resume deploy/web -n shop").ok(), &["resumed", "minReplicas 2 -> 20"]);
    assert_eq!(plane.get("hpa web -n shop")["spec"]["minReplicas"], 20);

    plane.kubectl("delete scheduledscaling peak -n shop", "").ok();
    plane.reaches("hpa web -n shop", "/spec/minReplicas", 2);
    eventually("that has its Event too", || events(plane, "hpa web -n shop").len() > 1);
    sleep_until(in_seconds(3));
    let mut told = events(plane, "hpa web -n shop");
    told.sort_by_key(|event| event.contains("Restored"));
    assert_eq!(told.len(), 2, "{told:?}");
    assert_mentions(&told[0], &["Scheduled", "minReplicas from 2 to 20", r#"rule "peak" in force"#]);
    assert_mentions(&told[1], &["Restored", "back to its owner's 2", r#"rule "peak" ended"#]);
}

#[test]
#[ignore = "needs a control plane: make e2e"]
fn a_rule_says_when_it_matches_nothing_or_is_refused() {
    let release = with_waker(ControlPlane::start(), &time_values());
    let (plane, _second) = (&release.plane, release.second_waker());
    let aimed = |name: &str, refs: &str, start| {
        let spec = patched(
            floor(20, start, in_seconds(7200)),
            yaml(&format!("{{selector: null, targetRefs: {refs}}}")),
        );
        rule("ScheduledScaling", "default", name, spec)
    };
    let guard = yaml(
        "[{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: guard}, spec: {
            matchConstraints: {resourceRules: [{apiGroups: [autoscaling], apiVersions: [v2], operations: [UPDATE], resources: [horizontalpodautoscalers]}]},
            validations: [{expression: 'object.metadata.name != \"guarded\" || object.spec.minReplicas < 9', message: over budget}]}},
          {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: guard},
            spec: {policyName: guard, validationActions: [Deny]}}]",
    );
    plane.apply(guard.as_array().unwrap());
    plane.apply(&[autoscaler("default", "frontend"), autoscaler("default", "guarded")]);
    plane.apply(&[
        aimed("misspelt", "{name: frontned}", in_seconds(-60)),
        aimed("unsent", "{kind: Rollout, name: frontend}", in_seconds(-60)),
        aimed("later", "{name: frontend}", in_seconds(3600)),
        aimed("refused", "{name: guarded}", in_seconds(15)),
    ]);
    let problems = [
        r#"Matches nothing: there is no HorizontalPodAutoscaler "frontned"; did you mean "frontend"?"#,
        "Matches nothing: the policy is not sent Rollout",
        "over budget",
    ];
    eventually("kubectl get tells each problem", || {
        let listed = plane.kubectl("get scheduledscalings", "").ok();
        problems.iter().all(|problem| listed.contains(problem))
    });
    let ready = |name: &str| {
        plane.get(&format!("scheduledscaling {name}"))["status"]["conditions"][0]["status"].take()
    };
    assert_eq!(["misspelt", "unsent", "refused", "later"].map(ready), ["False", "False", "False", "True"]);
    eventually("the refusal has its Event", || {
        events(plane, "hpa guarded")
            .iter()
            .any(|event| event.contains("WakeFailed") && event.contains("over budget"))
    });

    let versions = || {
        plane
            .list("scheduledscalings")
            .iter()
            .map(|rule| rule["metadata"]["resourceVersion"].clone())
            .collect::<Vec<_>>()
    };
    sleep_until(in_seconds(3));
    let settled = versions();
    sleep_until(in_seconds(8));
    assert_eq!((versions(), events(plane, "hpa guarded").len()), (settled, 1));

    plane.apply(&[autoscaler("default", "frontned")]);
    plane.reaches("scheduledscaling misspelt", "/status/problem", Value::Null);
    plane.kubectl("delete hpa frontend", "").ok();
    plane.reaches("scheduledscaling later", "/status/observed/unmatched/reason", "NoSuchObject");
    plane.apply(&[autoscaler("default", "frontend")]);
    plane.reaches("scheduledscaling later", "/status/problem", Value::Null);
}
