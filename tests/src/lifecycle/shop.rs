//! The namespace `shop`, on which the scenarios play.

use serde_json::{Value, json};

use super::cluster::Cluster;
use crate::control_plane::objects::*;
use crate::process::eventually;
use crate::yaml;

/// Pods in `shop` go to pool a, and its HPAs have a floor for the next hours.
pub fn shop_values() -> Value {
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

pub fn open_shop(cluster: &Cluster) {
    cluster.plane.apply(&[patched(namespace("shop"), yaml("metadata: {labels: {tenant: shop}}"))]);
    cluster.plane.apply(&[autoscaler("shop", "web"), workload("DaemonSet", "shop", "agent")]);
}

/// The HPA's minimum, and the DaemonSet's pool.
pub fn held(cluster: &Cluster) -> Value {
    let (hpa, agent) = (cluster.plane.get("hpa web -n shop"), cluster.plane.get("daemonset agent -n shop"));
    json!([hpa["spec"]["minReplicas"], agent["spec"]["template"]["spec"]["nodeSelector"]["pool"]])
}

#[track_caller]
pub fn await_held(cluster: &Cluster, wanted: Value) {
    eventually(&format!("the HPA and the DaemonSet have {wanted}"), || held(cluster) == wanted);
}

#[track_caller]
pub fn assert_nothing_is_left(cluster: &Cluster) {
    assert_eq!(held(cluster), json!([2, null]));
    assert_no_trace_on(cluster, "hpa,daemonsets,cronjobs,deployments");
    assert_release_is_gone(cluster);
}

#[track_caller]
pub fn assert_no_trace_on(cluster: &Cluster, kinds: &str) {
    for object in cluster.plane.list(&format!("{kinds} -n shop")) {
        let mut keys = object["metadata"]["annotations"].as_object().unwrap().keys();
        assert!(!keys.any(|key| key.starts_with("wherewhen")), "{object}");
    }
}

#[track_caller]
pub fn assert_no_false_alarm(cluster: &Cluster) {
    let alarms = cluster.plane.list("events -A --field-selector reason=WakeFailed");
    assert!(alarms.is_empty(), "{}", json!(alarms));
}

#[track_caller]
pub fn assert_release_is_gone(cluster: &Cluster) {
    assert_eq!(cluster.webhooks(), [""; 0]);
    let kinds = "clusteradmissionpolicies,policyservers,clusterroles,clusterrolebindings,roles,serviceaccounts,configmaps,jobs";
    eventually("the release's objects are gone", || {
        cluster.plane.list(&format!("{kinds} -A -l app.kubernetes.io/name=wherewhen")).is_empty()
    });
}

/// The ConfigMaps of `shop` get their chosen cluster in `data.cluster`.
pub fn writing_values() -> Value {
    yaml(
        "policies:
          placement-validator:
            enabled: true
            resources: [configmaps]
            namespaceSelector: {matchLabels: {tenant: shop}}
            settings: {record: true, targets: [{name: paris, provider: aws}], writeTo: [{field: data.cluster, one: '{name}'}]}",
    )
}

pub fn placed_config_map() -> Value {
    yaml(
        "{apiVersion: v1, kind: ConfigMap, data: {cluster: ''},
          metadata: {namespace: shop, name: placed, annotations: {@/intent: 'anyOf: [{clusterProvider: aws, cluster: paris}]'}}}",
    )
}
