//! What must hold under Helm, Argo CD and Flux alike.

use serde_json::{Value, json};

use super::installer::{Chart, Installer};
use super::shop::*;
use super::traffic::{Traffic, pod};
use crate::control_plane::ControlPlane;
use crate::control_plane::objects::*;
use crate::process::eventually;
use crate::{assert_mentions, yaml};

fn admission_policy(kind: &str, name: &str, spec: Value) -> Value {
    json!({ "apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": kind, "metadata": { "name": name }, "spec": spec })
}

/// A webhook that comes after ours, and takes the pool from any pod that is named `undone`.
fn undo_pools(plane: &ControlPlane) {
    let undoing = yaml(
        "matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE]}]}
matchConditions: [{name: placed, expression: \"has(object.metadata.name) && object.metadata.name == 'undone'\"}]
reinvocationPolicy: IfNeeded
mutations: [{patchType: JSONPatch, jsonPatch: {expression: \"has(object.spec.nodeSelector) ? [JSONPatch{op: 'remove', path: '/spec/nodeSelector'}] : []\"}}]",
    );
    plane.apply(&[
        admission_policy("MutatingAdmissionPolicy", "undo", undoing),
        admission_policy("MutatingAdmissionPolicyBinding", "undo", json!({ "policyName": "undo" })),
    ]);
}

pub fn settings_change_in_a_window_and_verify_stays_on(tool: &impl Installer) {
    let (cluster, plane) = (tool.cluster(), &tool.cluster().plane);
    open_shop(cluster);
    undo_pools(plane);
    let traffic = Traffic::start(plane);
    let mut values = patched(shop_values(), yaml("policies: {affinity-merger: {verify: false}}"));
    let mut change = |patch: &str| {
        values = patched(values.take(), json!({ "policies": yaml(patch) }));
        tool.apply(Chart::Current, &values).unwrap();
    };
    let create_undone = || plane.kubectl("create --dry-run=server -f -", pod("undone"));

    change("{}");
    traffic.assert_pools("install", &[None, Some("a")]);
    await_held(cluster, json!([20, "a"]));
    let undone = plane.kubectl("create --dry-run=server -o json -f -", pod("undone")).ok();
    assert!(!undone.contains("nodeSelector"), "{undone}");

    // Another pool, by a rule that reads no Namespace. placement-validator gets another name.
    let intruders =
        Traffic::of(plane, patched(pod("intruder"), yaml("metadata: {annotations: {@/intent: nonsense}}")));
    change(
        "{affinity-merger: {verify: true, settings: {rules: [{name: pool, namespaces: [shop], nodeSelector: {pool: b}}]}},
          placement-validator: {settings: {record: true}}}",
    );
    traffic.assert_pools("new settings", &[Some("a"), Some("b")]);
    assert!(intruders.outcomes().iter().all(Result::is_err), "a policy must check until its successor does");
    drop(intruders);
    await_held(cluster, json!([20, "b"]));

    for _ in 0..3 {
        tool.reconcile();
        assert_mentions(&create_undone().failed(), &["verify", "pool"]);
    }
    traffic.assert_pools("reconciles", &[Some("b")]);
    assert_no_false_alarm(cluster);
}

pub fn the_second_release_is_upgraded_in_a_window(tool: &impl Installer) {
    let (cluster, plane) = (tool.cluster(), &tool.cluster().plane);
    open_shop(cluster);
    let values = shop_values();
    tool.apply(Chart::SecondRelease, &values).unwrap();
    await_held(cluster, json!([20, "a"]));
    let records = || plane.get("hpa web -n shop")["metadata"]["annotations"].take();
    let before = records();
    let traffic = Traffic::start(plane);

    tool.apply(Chart::Current, &values).unwrap();
    tool.reconcile();
    traffic.assert_pools("upgrade", &[Some("a")]);
    assert_eq!((held(cluster), records()), (json!([20, "a"]), before));
    tool.remove();
    traffic.assert_pools("removal", &[Some("a"), None]);
    assert_nothing_is_left(cluster);
}

fn cron_job(name: &str) -> Value {
    let pod = patched(pod_spec(), json!({ "restartPolicy": "Never" }));
    let spec = json!({ "schedule": "0 0 1 1 *", "jobTemplate": { "spec": { "template": { "spec": pod } } } });
    object("batch/v1", "CronJob", "shop", name, spec)
}

pub fn whatever_is_removed_at_night_everything_comes_back(tool: &impl Installer) {
    let (cluster, plane) = (tool.cluster(), &tool.cluster().plane);
    open_shop(cluster);
    plane.apply(&[
        cron_job("report"),
        patched(workload("Deployment", "shop", "api"), yaml("spec: {replicas: 0}")),
    ]);
    let traffic = Traffic::start(plane);
    let rule = |name: &str, kind: &str, start: i64| {
        let schedule = window(in_seconds(start), in_seconds(7200));
        json!({ "name": name, "schedule": schedule, "targetRefs": { "kind": kind }, "selector": {}, "namespaces": ["shop"], "strategy": { "sleep": {} } })
    };
    let floor = shop_values()["policies"]["scheduled-scaler"]["settings"]["rules"][0].take();
    let all = [floor, rule("night", "CronJob", -60), rule("later", "Deployment", 3600)];
    let with_rules = |rules: &[Value]| json!({ "policies": { "scheduled-scaler": { "enabled": true, "settings": { "rules": rules } } } });
    let is_suspended = || plane.get("cronjob report -n shop")["spec"]["suspend"] == true;
    let fall_asleep = || {
        tool.apply(Chart::Current, &with_rules(&all)).unwrap();
        await_held(cluster, json!([20, null]));
        eventually("the CronJob is suspended", is_suspended);
        eventually("the Deployment has a due time", || {
            plane.get("deployment api -n shop").to_string().contains("scaling-due")
        });
    };

    fall_asleep();
    let version_of_hpa = || plane.get("hpa web -n shop")["metadata"]["resourceVersion"].take();
    let before = version_of_hpa();
    tool.apply(Chart::Current, &with_rules(&all[..1])).unwrap();
    assert!(!is_suspended());
    assert_no_trace_on(cluster, "cronjobs,deployments");
    assert_eq!(
        (held(cluster), version_of_hpa()),
        (json!([20, null]), before),
        "the other rule must not let go meanwhile"
    );
    tool.reconcile();

    tool.apply(Chart::Current, &json!({})).unwrap();
    assert_eq!(held(cluster), json!([2, null]));
    assert_no_trace_on(cluster, "hpa");

    fall_asleep();
    tool.remove();
    assert!(!is_suspended());
    assert_nothing_is_left(cluster);
    traffic.assert_pools("all of it", &[None]);
    assert_no_false_alarm(cluster);
}

fn freeze_autoscalers(plane: &ControlPlane) {
    let freeze = yaml(
        "{validations: [{expression: 'false', message: changes are frozen}], matchConstraints: {resourceRules:
          [{apiGroups: [autoscaling], apiVersions: ['*'], resources: [horizontalpodautoscalers], operations: [UPDATE]}]}}",
    );
    let policies = [
        admission_policy("ValidatingAdmissionPolicy", "freeze", freeze),
        admission_policy(
            "ValidatingAdmissionPolicyBinding",
            "freeze",
            yaml("{policyName: freeze, validationActions: [Deny]}"),
        ),
    ];
    plane.apply(
        &policies.map(|policy| patched(policy, json!({ "apiVersion": "admissionregistration.k8s.io/v1" }))),
    );
}

pub fn each_refusal_says_how_to_go_on_and_that_way_works(tool: &impl Installer) {
    let (cluster, plane) = (tool.cluster(), &tool.cluster().plane);
    open_shop(cluster);
    let scaler = json!({ "policies": { "scheduled-scaler": shop_values()["policies"]["scheduled-scaler"] } });
    let values = patched(scaler, writing_values());
    let with = |patch: &str| patched(values.clone(), yaml(patch));
    let apply = |values: &Value| tool.apply(Chart::Current, values);
    let written = || plane.get("configmap placed -n shop")["data"]["cluster"].take();
    apply(&values).unwrap();
    await_held(cluster, json!([20, null]));
    plane.apply(&[placed_config_map()]);

    let bad_zone = with("policies: {scheduled-scaler: {settings: {defaultTimeZone: Europe/Berlim}}}");
    assert_mentions(&apply(&bad_zone).unwrap_err(), &["50-scheduled-scaler", "Europe/Berlim"]);
    let monitoring = with("policies: {placement-validator: {mode: monitor}}");
    assert_mentions(
        &apply(&monitoring).unwrap_err(),
        &["configmaps shop/placed", "hooks.abandonWrittenFields"],
    );
    plane.apply(&[placed_config_map()]);
    assert_eq!(written(), "paris");

    // The operator goes on, and also removes the rule for HPAs, while something refuses writes to those.
    freeze_autoscalers(plane);
    let hooks = json!({ "hooks": { "abandonWrittenFields": true, "timeout": cluster.short_timeout } });
    let mut less = patched(monitoring, hooks);
    less["policies"]["scheduled-scaler"]["settings"]["rules"][0]["targetRefs"]["kind"] = json!("StatefulSet");
    let refusal = apply(&less).unwrap_err();
    assert_mentions(&refusal, &["horizontalpodautoscalers.autoscaling shop/web", "changes are frozen"]);
    plane.kubectl("delete validatingadmissionpolicybinding freeze", "").ok();
    tool.apply_again(&refusal, &less).unwrap();
    assert_eq!(held(cluster), json!([2, null]));
    plane.apply(&[placed_config_map()]);
    assert_eq!(written(), "");

    apply(&patched(values.clone(), json!({ "hooks": { "timeout": cluster.short_timeout } }))).unwrap();
    assert_eq!(written(), "paris");
    await_held(cluster, json!([20, null]));

    freeze_autoscalers(plane);
    cluster.follow(&tool.refuse_removal("configmaps shop/placed"), "kubectl annotate");
    let refusal = tool.refuse_removal("changes are frozen");
    cluster.follow(refusal.rsplit_once("leave the objects as they are").unwrap().1, "");
    tool.remove();
    assert_eq!(held(cluster), json!([20, null]));
    eventually("the policies are gone", || plane.list("clusteradmissionpolicies").is_empty());
}
