//! What must hold under Helm, whichever controller plays Kubewarden.

use serde_json::{Value, json};

use super::cluster::{CHART, Cluster, FIRST_RELEASE};
use super::installer::refusal_of;
use super::shop::*;
use super::traffic::{Traffic, pod};
use crate::control_plane::objects::*;
use crate::process::eventually;
use crate::{annotation, assert_mentions, yaml};

pub fn no_pod_is_refused_or_misplaced(cluster: &Cluster) {
    open_shop(cluster);
    let (traffic, mut values) = (Traffic::start(&cluster.plane), shop_values());
    let mut change = |patch: &str| {
        values = patched(values.take(), json!({ "policies": yaml(patch) }));
        cluster.deploy(CHART, &values).ok();
    };
    let may_read_namespaces = || {
        let question =
            "auth can-i get namespaces --as system:serviceaccount:kubewarden:wherewhen-policy-server";
        cluster.plane.kubectl(question, "").status == Some(0)
    };

    change("{}");
    traffic.assert_pools("install", &[None, Some("a")]);
    await_held(cluster, json!([20, "a"]));
    assert!(may_read_namespaces());

    // Another pool, by a rule that reads no Namespace.
    change(
        "affinity-merger: {settings: {rules: [{name: pool, namespaces: [shop], nodeSelector: {pool: b}}]}}",
    );
    traffic.assert_pools("new settings", &[Some("a"), Some("b")]);
    await_held(cluster, json!([20, "b"]));
    assert!(!may_read_namespaces(), "a read goes once no pod needs it");
    let twin =
        cluster.plane.get("validatingwebhookconfiguration clusterwide-wherewhen-30-affinity-merger-verify");
    assert_eq!(
        (twin["webhooks"][0].is_object(), &twin["webhooks"][0]["matchConditions"]),
        (true, &Value::Null)
    );

    let intruders = Traffic::of(
        &cluster.plane,
        patched(pod("intruder"), yaml("metadata: {annotations: {@/intent: nonsense}}")),
    );
    for (record, webhook) in
        [(true, "Mutating 20-placement-validator-mutate"), (false, "Validating 20-placement-validator")]
    {
        change(&format!("placement-validator: {{settings: {{record: {record}}}}}"));
        traffic.assert_pools(&format!("record: {record}"), &[Some("b")]);
        assert_eq!(
            Vec::from_iter(cluster.webhooks().iter().filter(|name| name.contains("placement"))),
            [webhook]
        );
    }
    let let_in = intruders.outcomes().into_iter().filter(Result::is_ok).count();
    assert_eq!(let_in, 0, "a policy must check until its successor does");
    drop(intruders);
    assert_no_false_alarm(cluster);

    cluster.uninstall().ok();
    traffic.assert_pools("uninstall", &[Some("b"), None]);
    assert_nothing_is_left(cluster);
}

/// It first shows that release's faults, which holds the stand-in to the real controller.
pub fn the_first_release_is_upgraded_in_the_middle_of_a_window(cluster: &Cluster) {
    open_shop(cluster);
    let deploy_first = |values: &Value| {
        cluster.deploy(FIRST_RELEASE, values).ok();
        cluster.await_rollout();
    };
    deploy_first(&shop_values());
    let traffic = Traffic::start(&cluster.plane);
    deploy_first(&patched(shop_values(), json!({ "drain": true })));
    assert!(traffic.outcomes().iter().any(Result::is_err), "draining took a read from pods that needed it");
    deploy_first(&patched(
        shop_values(),
        yaml("policies: {placement-validator: {settings: {record: true}}}"),
    ));
    assert_mentions(&cluster.webhooks().join(","), &["Mutating 20-placement", "Validating 20-placement"]);
    await_held(cluster, json!([20, "a"]));
    let records = || cluster.plane.get("hpa web -n shop")["metadata"]["annotations"].take();
    let before = records();
    traffic.outcomes();

    cluster.helm(&format!("upgrade --wait --reuse-values wherewhen {CHART}"), "").ok();
    traffic.assert_pools("upgrade", &[Some("a")]);
    assert_eq!((held(cluster), records()), (json!([20, "a"]), before));
    let expected = [
        "Mutating 20-placement-validator",
        "Mutating 30-affinity-merger",
        "Mutating 30-affinity-merger-anywhere",
        "Mutating 30-affinity-merger-unselected",
        "Mutating 49-scheduled-scaler-guard",
        "Mutating 50-scheduled-scaler",
        "Validating 30-affinity-merger-verify",
    ];
    assert_eq!(cluster.webhooks(), expected);

    cluster.helm(&format!("upgrade --reuse-values --set drain=true wherewhen {CHART}"), "").ok();
    traffic.assert_pools("drain", &[Some("a"), None]);
    await_held(cluster, json!([2, null]));
    cluster.uninstall().ok();
    traffic.assert_pools("uninstall", &[None]);
    assert_nothing_is_left(cluster);
}

pub fn whatever_takes_an_object_out_of_reach_restores_it(cluster: &Cluster) {
    open_shop(cluster);
    let values = patched(shop_values(), yaml("policies: {placement-validator: null}"));
    let traffic = Traffic::start(&cluster.plane);
    let table = [
        ("policies: {affinity-merger: {enabled: false}}", json!([20, null])),
        ("excludedNamespaces: [shop]", json!([2, null])),
        ("policies: {scheduled-scaler: {mode: monitor}}", json!([2, "a"])),
    ];
    for (change, wanted) in table {
        cluster.deploy(CHART, &values).ok();
        await_held(cluster, json!([20, "a"]));
        cluster.deploy(CHART, &patched(values.clone(), yaml(change))).ok();
        assert_eq!(held(cluster), wanted, "{change}");
    }
    traffic.assert_pools("all of it", &[None, Some("a")]);
    assert_no_false_alarm(cluster);
}

pub fn a_refused_rollback_says_how_to_go_on(cluster: &Cluster) {
    open_shop(cluster);
    let before = yaml("policies: {scheduled-scaler: {enabled: true}}");
    cluster.deploy(CHART, &before).ok();
    cluster.deploy(CHART, &patched(before.clone(), writing_values())).ok();
    cluster.plane.apply(&[placed_config_map()]);

    let refusal = refusal_of(cluster.helm("rollback wherewhen 1", "")).unwrap_err();
    assert_mentions(&refusal, &["configmaps shop/placed", "hooks.abandonWrittenFields"]);
    cluster.follow(&refusal, "helm rollback");
    cluster.deploy(CHART, &patched(before, yaml("hooks: {abandonWrittenFields: true}"))).ok();
}

/// It leaves the release installed, with the pod `stray` in `shop` against the rules.
pub fn the_charts_options_do_what_they_say(cluster: &Cluster) {
    let plane = &cluster.plane;
    open_shop(cluster);
    plane.apply(&[pod("stray"), schemaless_crd("argoproj.io/v1alpha1", "Application")]);
    plane.wait_for_crds();
    let options = yaml(
        "teamRoles: true
policies:
  placement-validator: null
  scheduled-scaler:
    mode: monitor
    settings: {maximum: {replicas: 50}, rulesFrom: {apiVersion: @/v1alpha1, kind: ScheduledScaling}}
  target-selector:
    enabled: true
    resources: [namespaces]
    objectSelector: {matchLabels: {pooled: 'true'}}
    settings:
      targets: [{name: pool-a}]
      rulesFrom: {apiVersion: @/v1alpha1, kind: TargetScheduling, namespace: wherewhen}
    instances:
      argo:
        resources: [applications.argoproj.io]
        matchConditions:
          - name: more-than-status
            expression: >-
              oldObject == null || object.spec != oldObject.spec
              || object.metadata.?labels != oldObject.metadata.?labels
              || object.metadata.?annotations != oldObject.metadata.?annotations
        settings: {targets: [{name: paris}]}",
    );
    cluster.deploy(CHART, &patched(shop_values(), options)).ok();

    // Two instances of one policy.
    let application =
        object("argoproj.io/v1alpha1", "Application", "shop", "web", json!({ "project": "shop" }));
    plane.apply(&[patched(namespace("acme"), yaml("metadata: {labels: {pooled: 'true'}}")), application]);
    let targets = ["namespace acme", "application web -n shop"]
        .map(|object| annotation(&plane.get(object), "target").map(str::to_owned));
    assert_eq!(json!(targets), json!(["pool-a", "paris"]));
    let argo =
        plane.get("mutatingwebhookconfiguration clusterwide-wherewhen-10-target-selector-argo")["webhooks"]
            [0]
        .take();
    assert_eq!(
        json!([argo["matchConditions"][0]["name"], argo["rules"][0]["apiVersions"]]),
        json!(["more-than-status", ["v1alpha1"]])
    );

    plane.kubectl(r#"patch application web -n shop --type merge -p {"status":{"health":"good"}}"#, "").ok();

    // A rule object in the release's namespace, without the label that the workloads need.
    let bad = rule(
        "TargetScheduling",
        "wherewhen",
        "bad",
        yaml("rules: [{name: r, priority: 1, targets: [pool-a], selector: [{}]}]"),
    );
    assert_mentions(&plane.kubectl("create -f -", bad).failed(), &["10-target-selector-rules", "denied"]);

    plane.kubectl("create rolebinding team --clusterrole admin --user lead -n shop", "").ok();
    plane.kubectl("create rolebinding guests --clusterrole view --user guest -n shop", "").ok();
    let may = |question: &str| plane.kubectl(&format!("auth can-i {question} -n shop"), "").status == Some(0);
    eventually("the roles are aggregated", || {
        may("create scheduledscalings --as lead") && may("list scheduledscalings --as guest")
    });
    assert!(!may("create scheduledscalings --as guest") && !may("create targetschedulings --as lead"));

    // In monitor mode nothing changes, and a due time that has passed is not tried again and again.
    plane.kubectl("annotate hpa web -n shop wherewhen.policy/scaling-due=2020-01-01T00:00:00Z", "").ok();
    await_held(cluster, json!([2, "a"]));
    std::thread::sleep(std::time::Duration::from_secs(10));
    assert_eq!(held(cluster), json!([2, "a"]));
    let log = plane.kubectl("logs deployment/wherewhen-waker -n wherewhen", "").ok();
    assert!(log.contains("shop/agent") && !log.contains("horizontalpodautoscalers"), "{log}");
}
