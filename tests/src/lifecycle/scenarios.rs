//! What must hold whichever controller runs.

use serde_json::{Value, json};

use super::cluster::{CHART, Cluster, FIRST_RELEASE};
use super::traffic::{Traffic, pod};
use crate::control_plane::objects::*;
use crate::process::{Finished, eventually};
use crate::{annotation, assert_mentions, yaml};

/// Pods in `shop` go to pool a, and its HPAs have a floor for the next hours.
fn shop_values() -> Value {
    let mut values = yaml(
        "policies:
          placement-validator:
            enabled: true
            resources: [pods]
            settings: {targets: [{name: paris, provider: aws}]}
          affinity-merger:
            enabled: true
            verify: true
            settings:
              rules: [{name: pool, namespaceSelector: {matchLabels: {tenant: shop}}, nodeSelector: {pool: a}}]",
    );
    let floor =
        patched(autoscaler_floor(window(in_seconds(-60), in_seconds(7200))), json!({ "name": "peak" }));
    values["policies"]["scheduled-scaler"] = json!({ "enabled": true, "settings": { "rules": [floor] } });
    values
}

fn open_shop(cluster: &Cluster) {
    cluster.plane.apply(&[patched(namespace("shop"), yaml("metadata: {labels: {tenant: shop}}"))]);
    cluster.plane.apply(&[autoscaler("shop", "web"), workload("DaemonSet", "shop", "agent")]);
}

/// The HPA's minimum, and the DaemonSet's pool.
fn held(cluster: &Cluster) -> Value {
    let (hpa, agent) = (cluster.plane.get("hpa web -n shop"), cluster.plane.get("daemonset agent -n shop"));
    json!([hpa["spec"]["minReplicas"], agent["spec"]["template"]["spec"]["nodeSelector"]["pool"]])
}

#[track_caller]
fn await_held(cluster: &Cluster, wanted: Value) {
    eventually(&format!("the HPA and the DaemonSet have {wanted}"), || held(cluster) == wanted);
}

#[track_caller]
fn assert_nothing_is_left(cluster: &Cluster) {
    assert_eq!(held(cluster), json!([2, null]));
    for object in cluster.plane.list("hpa,daemonsets -n shop") {
        let mut keys = object["metadata"]["annotations"].as_object().unwrap().keys();
        assert!(!keys.any(|key| key.starts_with("wherewhen")), "{object}");
    }
    assert_eq!(cluster.webhooks(), [""; 0]);
    let kinds =
        "clusteradmissionpolicies,policyservers,clusterroles,clusterrolebindings,serviceaccounts,jobs";
    eventually("the release's objects are gone", || {
        cluster.plane.list(&format!("{kinds} -A -l app.kubernetes.io/instance=wherewhen")).is_empty()
    });
}

fn output_of_failure(helm: Finished) -> String {
    format!("{}{}", helm.out.clone(), helm.failed())
}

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

    // Another pool, by a rule that reads no Namespace.
    change(
        "affinity-merger: {settings: {rules: [{name: pool, namespaces: [shop], nodeSelector: {pool: b}}]}}",
    );
    traffic.assert_pools("new settings", &[Some("a"), Some("b")]);
    await_held(cluster, json!([20, "b"]));
    assert!(may_read_namespaces());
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
    assert!(!may_read_namespaces(), "a read goes once no pod needs it");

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

pub fn each_refusal_says_how_to_go_on_and_that_way_works(cluster: &Cluster) {
    open_shop(cluster);
    let mut values = patched(
        shop_values(),
        yaml("policies: {placement-validator: null, affinity-merger: {verify: false}}"),
    );
    let with = |values: &Value, patch: &str| cluster.deploy(CHART, &patched(values.clone(), yaml(patch)));
    with(&values, "{}").ok();
    await_held(cluster, json!([20, "a"]));

    let table = [
        (
            "policies: {scheduled-scaler: {settings: {defaultTimeZone: Europe/Berlim}}}",
            ["50-scheduled-scaler", "Europe/Berlim"],
        ),
        (
            "policies: {affinity-merger: {enabled: false}}",
            ["daemonsets.apps shop/agent, held by affinity-merger", "drain: true"],
        ),
        ("excludedNamespaces: [shop]", ["horizontalpodautoscalers.autoscaling shop/web", "drain: true"]),
        (
            "policies: {scheduled-scaler: {mode: monitor}}",
            ["shop/web, held by scheduled-scaler", "drain: true"],
        ),
    ];
    for (patch, causes) in table {
        assert_mentions(&output_of_failure(with(&values, patch)), &causes);
    }
    assert_eq!(held(cluster), json!([20, "a"]));

    // The last rule for HPAs goes, and affinity-merger is drained and then disabled.
    let hpa_rules = values["policies"]["scheduled-scaler"]["settings"]["rules"].clone();
    let other_rule = patched(hpa_rules[0].clone(), json!({ "targetRefs": { "kind": "StatefulSet" } }));
    values["policies"]["scheduled-scaler"]["settings"]["rules"] = json!([other_rule]);
    with(&values, "policies: {affinity-merger: {drain: true}}").ok();
    await_held(cluster, json!([2, null]));
    values["policies"]["scheduled-scaler"]["settings"]["rules"] = hpa_rules;
    with(&values, "{policies: {affinity-merger: {enabled: false}}, hooks: {timeout: 45s}}").ok();
    await_held(cluster, json!([20, null]));

    let freeze = |kind: &str, spec: &str| json!({ "apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": { "name": "freeze" }, "spec": yaml(spec) });
    cluster.plane.apply(&[
        freeze(
            "ValidatingAdmissionPolicy",
            "{validations: [{expression: 'false', message: changes are frozen}], matchConstraints: {resourceRules:
              [{apiGroups: [autoscaling], apiVersions: ['*'], resources: [horizontalpodautoscalers], operations: [UPDATE]}]}}",
        ),
        freeze("ValidatingAdmissionPolicyBinding", "{policyName: freeze, validationActions: [Deny]}"),
    ]);
    assert_mentions(
        &output_of_failure(cluster.uninstall()),
        &["shop/web", "changes are frozen", "`helm uninstall` again"],
    );
    cluster.plane.kubectl("delete validatingadmissionpolicybinding freeze", "").ok();
    cluster.uninstall().ok();
    assert_nothing_is_left(cluster);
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
