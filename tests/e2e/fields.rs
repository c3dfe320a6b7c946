//! field-scheduler, with the values of its guide and Kubernetes' own controllers.

use serde_json::{Value, json};
use wherewhen_tests::control_plane::ControlPlane;
use wherewhen_tests::control_plane::objects::*;
use wherewhen_tests::lifecycle::{CHART, Cluster};
use wherewhen_tests::process::eventually;
use wherewhen_tests::{annotation, assert_mentions, yaml, yaml_blocks};

use crate::support::with_waker;

/// The guide's values, with office hours that are these windows.
fn values(days: &[(i64, i64)]) -> Value {
    let mut values = yaml(&yaml_blocks("docs/guides/fields.md")[0]);
    let windows: Vec<_> =
        days.iter().map(|(start, end)| window(in_seconds(*start), in_seconds(*end))).collect();
    values["calendars"][0] = json!({ "name": "office", "timeZone": "UTC", "windows": windows });
    values
}

fn job(name: &str) -> Value {
    let spec = patched(pod_spec(), json!({ "restartPolicy": "Never" }));
    object("batch/v1", "Job", "batch", name, json!({ "template": { "spec": spec } }))
}

fn pods_of(plane: &ControlPlane, job: &str) -> Vec<Value> {
    let pods = plane.list(&format!("pods -n batch -l batch.kubernetes.io/job-name={job}"));
    pods.iter().map(|pod| pod["metadata"]["uid"].clone()).collect()
}

#[track_caller]
fn assert_waits(plane: &ControlPlane, job: &str) {
    plane.reaches(&format!("job {job} -n batch"), "/status/conditions/0/type", "Suspended");
    assert_eq!(pods_of(plane, job), [Value::Null; 0]);
}

#[test]
#[ignore = "needs a control plane: make e2e"]
fn a_quota_a_job_and_a_node_pool_follow_the_clock() {
    let mut plane = ControlPlane::start().with_controllers();
    plane.add_controllers("resourcequota,cronjob");
    plane.apply(&[schemaless_crd("karpenter.sh/v1", "NodePool"), namespace("research"), namespace("batch")]);
    plane.wait_for_crds();
    plane.apply(&[
        object("v1", "ResourceQuota", "research", "cpu", yaml("hard: {requests.cpu: '8'}")),
        yaml("{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: default}, spec: {limits: {cpu: '1000'}}}"),
    ]);
    let mut release = with_waker(plane, &values(&[(-60, 3600)]));
    let create_pod = |plane: &ControlPlane| {
        let spec = yaml("containers: [{name: app, image: app, resources: {requests: {cpu: '6'}}}]");
        plane.kubectl("create --dry-run=server -f -", object("v1", "Pod", "research", "large", spec))
    };
    let has_quota = |plane: &ControlPlane, cpu: &str| {
        plane.reaches("quota cpu -n research", "/status/hard/requests.cpu", cpu)
    };

    let plane = &release.plane;
    has_quota(plane, "8");
    create_pod(plane).ok();
    let every_minute = json!({ "schedule": "* * * * *", "concurrencyPolicy": "Forbid", "jobTemplate": { "spec": job("")["spec"] } });
    plane.apply(&[
        job("report"),
        patched(job("paused"), json!({ "spec": { "suspend": true } })),
        object("batch/v1", "CronJob", "batch", "tick", every_minute),
    ]);
    assert_waits(plane, "report");
    let mut of_cron_job = String::new();
    eventually("the CronJob has made a Job", || {
        let cron_job = plane.get("cronjob tick -n batch");
        of_cron_job = cron_job["status"]["active"][0]["name"].as_str().unwrap_or_default().to_owned();
        !of_cron_job.is_empty()
    });
    assert_waits(plane, &of_cron_job);

    release.upgrade(&values(&[(-60, 12), (3600, 7200)]));
    let plane = &release.plane;
    eventually("both Jobs have started", || {
        ["report", &of_cron_job].iter().all(|job| pods_of(plane, job).len() == 1)
    });
    let running = pods_of(plane, "report");
    has_quota(plane, "4");
    eventually("the quota refuses the pod", || create_pod(plane).err.contains("exceeded quota"));

    let wherewhen = |arguments: &str| plane.wherewhen("admin.kubeconfig", arguments).ok();
    plane.reaches("nodepool default", "/spec/limits/cpu", "100");
    plane.kubectl(r#"patch nodepool default --type merge -p {"spec":{"limits":{"cpu":"2000"}}}"#, "").ok();
    let held = "karpenter-cpu-limit is 100; its owner's value is 2000";
    assert_mentions(
        &wherewhen("explain nodepool/default"),
        &[held, "by rule \"small-at-night\"", "then 2000"],
    );
    assert_mentions(
        &wherewhen("status -A"),
        &["NodePool/default", "ResourceQuota/cpu", "quota-cpu 4 (owner: 8)"],
    );
    assert_mentions(&wherewhen("forecast -A --days 1"), &["NodePool default: limits.cpu 100 -> 2000"]);
    eventually("the NodePool has an Event", || {
        let events = plane.kubectl("get events --field-selector involvedObject.kind=NodePool", "").ok();
        events.contains(r#"field-scheduler set karpenter-cpu-limit from "1000" to "100""#)
    });
    assert_mentions(&wherewhen("suspend nodepool/default --for 1h"), &["limits.cpu 100 -> 2000"]);
    assert_mentions(&wherewhen("resume nodepool/default"), &["limits.cpu 2000 -> 100"]);

    release.upgrade(&values(&[(12, 3600)]));
    let plane = &release.plane;
    has_quota(plane, "8");
    eventually("the quota admits the pod", || create_pod(plane).status == Some(0));
    plane.reaches("nodepool default", "/spec/limits/cpu", "2000");
    plane.kubectl("label job report -n batch written=by-day", "").ok();
    let report = plane.get("job report -n batch");
    assert_eq!((&report["spec"]["suspend"], annotation(&report, "fields-due")), (&json!(false), None));
    assert_eq!(pods_of(plane, "report"), running);
    assert_waits(plane, "paused");
}

#[test]
#[ignore = "needs a control plane: make e2e"]
fn a_held_field_is_not_dropped_and_an_uninstall_by_day_starts_the_jobs() {
    let cluster = Cluster::with_stand_in();
    let plane = &cluster.plane;
    plane.apply(&[namespace("batch")]);
    let mut values = values(&[(-60, 7200)]);
    cluster.deploy(CHART, &values).ok();
    eventually("the webhook is in place", || {
        plane.kubectl("create --dry-run=server -o yaml -f -", job("report")).ok().contains("suspend: true")
    });
    plane.apply(&[job("report")]);
    assert_waits(plane, "report");

    let settings = &mut values["policies"]["field-scheduler"]["settings"];
    settings["fields"][2]["name"] = "renamed".into();
    settings["rules"][2]["set"] = json!({ "renamed": true });
    let refusal = cluster.deploy(CHART, &values).failed();
    assert_mentions(&refusal, &["job-suspend", "batch/report", "remove only the rules that set them"]);
    assert_waits(plane, "report");

    cluster.uninstall().ok();
    eventually("the Job has started", || pods_of(plane, "report").len() == 1);
    assert_eq!(annotation(&plane.get("job report -n batch"), "fields-baseline"), None);
}
