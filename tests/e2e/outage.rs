//! A night in which the policy server is away, or something else is in the way.

use serde_json::{Value, json};
use wherewhen_tests::control_plane::ControlPlane;
use wherewhen_tests::control_plane::objects::*;
use wherewhen_tests::process::eventually;
use wherewhen_tests::{annotation, assert_mentions, yaml};

use crate::support::with_waker;

fn values() -> Value {
    yaml(
        "plurals: {Search: searches}
policies:
  time-window-annotator:
    enabled: true
    settings:
      rules: [{name: always, namespaces: [dev], schedule: {type: time, startAt: '2020-01-01'}, targetResources: [configmaps], annotations: {example.com/mode: night}}]
  scheduled-scaler:
    enabled: true
    settings:
      maximum: {replicas: 50}
      allowLowering: true
      rulesFrom: {apiVersion: @/v1alpha1, kind: ScheduledScaling}
      kinds: [{preset: daemonset}, {apiVersion: example.com/v1, kind: Search, replicas: 'spec.sets[name=main].count'}]",
    )
}

fn night() -> Value {
    let spec = json!({ "schedule": window(in_seconds(-60), in_seconds(3600)), "strategy": { "sleep": {} } });
    rule("ScheduledScaling", "dev", "night", spec)
}

fn deployment(name: &str, replicas: u32) -> Value {
    patched(workload("Deployment", "dev", name), json!({ "spec": { "replicas": replicas } }))
}

fn search(count: u32) -> Value {
    object("example.com/v1", "Search", "dev", "logs", json!({ "sets": [{ "name": "main", "count": count }] }))
}

fn start() -> ControlPlane {
    let plane = ControlPlane::start().with_controllers();
    plane.apply(&[namespace("dev"), schemaless_crd("example.com/v1", "Search")]);
    plane.wait_for_crds();
    plane
}

#[test]
#[ignore = "needs a control plane: make e2e"]
fn only_a_write_that_would_lose_a_record_is_refused_in_an_outage() {
    let mut release = with_waker(start(), &values());
    let plane = &release.plane;
    let kubectl = |plane: &ControlPlane, line: &str| plane.kubectl(&format!("{line} -n dev"), "");
    plane.apply(&["undone", "applied", "scaled"].map(|name| deployment(name, 8)));
    plane.apply(&[search(3), workload("DaemonSet", "dev", "agent")]);
    kubectl(plane, "create configmap notes").ok();
    plane.reaches("deployment undone -n dev", "/status/observedGeneration", 1);
    kubectl(plane, "set image deployment/undone app=app:2").ok();
    plane.reaches("deployment undone -n dev", "/status/observedGeneration", 2);
    plane.apply(&[night()]);
    for name in ["undone", "applied", "scaled"] {
        plane.reaches(&format!("deployment {name} -n dev"), "/spec/replicas", 0);
    }
    plane.reaches("search logs -n dev", "/spec/sets/0/count", 0);
    plane.reaches(
        "daemonset agent -n dev",
        "/spec/template/spec/nodeSelector/wherewhen.policy~1asleep",
        "true",
    );

    release.stop_server();
    let plane = &release.plane;
    let losing = [
        "rollout undo deployment/undone",
        "annotate search logs wherewhen.policy/scaling-baseline-",
        "annotate daemonset agent wherewhen.policy/scaling-baseline-",
        "annotate configmap notes wherewhen.policy/annotations-baseline-",
    ];
    for line in losing {
        assert_mentions(&kubectl(plane, line).failed(), &["-guard"]);
    }
    for line in [
        "scale deployment/scaled --replicas=2",
        "set image deployment/scaled app=app:3",
        "label configmap notes a=b",
    ] {
        kubectl(plane, line).ok();
    }
    plane.apply(&[deployment("applied", 2), deployment("new", 1)]);
    plane.kubectl("replace -f -", search(5)).ok();

    release.start_server();
    let plane = &release.plane;
    losing.into_iter().for_each(|line| drop(kubectl(plane, line).ok()));
    plane.reaches("deployment applied -n dev", "/spec/replicas", 0);
    assert_eq!(plane.get("deployment scaled -n dev")["spec"]["replicas"], 2);
    assert!(annotation(&plane.get("configmap notes -n dev"), "annotations-baseline").is_some());

    kubectl(plane, "delete scheduledscaling night").ok();
    for (name, replicas) in [("undone", 8), ("applied", 2), ("scaled", 8), ("new", 1)] {
        plane.reaches(&format!("deployment {name} -n dev"), "/spec/replicas", replicas);
    }
    plane.reaches("search logs -n dev", "/spec/sets/0/count", 5);
    plane.reaches("daemonset agent -n dev", "/spec/template/spec/nodeSelector", Value::Null);
}

#[test]
#[ignore = "needs a control plane: make e2e"]
fn whoever_wakes_a_namespace_is_told_what_stays_down() {
    let release = with_waker(start(), &values());
    let plane = &release.plane;
    plane.apply(&[deployment("web", 2), search(3)]);
    plane.kubectl("create configmap notes -n dev", "").ok();
    plane.apply(&[night()]);
    plane.reaches("deployment web -n dev", "/status/replicas", Value::Null);
    plane.reaches("search logs -n dev", "/spec/sets/0/count", 0);
    eventually("the Event says how to wake it", || {
        let events = plane.kubectl("events -n dev --for deployment/web", "").ok();
        events.contains("It sleeps until at least")
            && events.contains("wherewhen suspend deployments.apps/web -n dev")
    });

    // Someone who may not read the policies, nor list StatefulSets.
    for line in [
        "create quota none --hard=pods=0",
        "create serviceaccount oncall",
        "create role oncall --verb=get,list,patch --resource=deployments,configmaps,searches",
        "create rolebinding oncall --role=oncall --serviceaccount=dev:oncall",
    ] {
        plane.kubectl(&format!("{line} -n dev"), "").ok();
    }
    plane.set_status("quota none -n dev", "", json!({ "hard": { "pods": "0" }, "used": { "pods": "0" } }));
    let oncall = plane.service_account_kubeconfig("dev", "oncall");
    eventually("the role counts", || {
        plane.wherewhen(&oncall, "explain search/logs -n dev").status == Some(0)
    });
    let suspended = plane.wherewhen(&oncall, "suspend -n dev --for 2h");
    assert_eq!(suspended.status, Some(1), "{suspended:?}");
    assert_mentions(
        &suspended.out,
        &["Deployment dev/web suspended", "Search dev/logs suspended", "ConfigMap dev/notes"],
    );
    assert_mentions(&suspended.err, &["statefulsets are left out", "may still be asleep"]);

    eventually("status shows that the quota keeps the pods away", || {
        let status = plane.wherewhen("admin.kubeconfig", "status -n dev").ok();
        status.contains("no pods") && status.contains("exceeded quota")
    });
}
