//! change-freeze, with the values of its guide.

use serde_json::{Value, json};
use wherewhen_tests::control_plane::ControlPlane;
use wherewhen_tests::control_plane::objects::*;
use wherewhen_tests::lifecycle::{CHART, Cluster};
use wherewhen_tests::process::{Finished, eventually};
use wherewhen_tests::{assert_mentions, yaml, yaml_blocks};

use crate::support::{replaceable, with_waker};

const SET_IMAGE: &str = "set image deployment/web app=app:3 -n shop";
const REFUSAL: [&str; 3] =
    ["black-friday", "until 2099-11-30 00:00 Europe/Berlin", "wherewhen unfreeze -n shop"];

/// The guide's freeze, open now. Those on call are the service accounts of a namespace.
fn values() -> Value {
    let mut values = yaml(&yaml_blocks("docs/guides/freeze.md")[0]);
    let settings = &mut values["policies"]["change-freeze"]["settings"];
    settings["rules"][0]["schedule"]["startAt"] = "2020-01-01".into();
    settings["rules"][0]["schedule"]["finishAt"] = "2099-11-30 00:00".into();
    settings["unfreeze"]["groups"] = json!(["system:serviceaccounts:on-call"]);
    values
}

fn production(name: &str) -> Value {
    patched(namespace(name), yaml("metadata: {labels: {env: prod}}"))
}

fn await_frozen(plane: &ControlPlane) {
    eventually("the freeze holds", || {
        plane.kubectl(&format!("{SET_IMAGE} --dry-run=server"), "").status != Some(0)
    });
}

/// Installs or upgrades a chart that has one Deployment.
fn helm_deploy(cluster: &Cluster, image: &str) -> Finished {
    let chart = cluster.plane.file("cart");
    std::fs::create_dir_all(chart.join("templates")).unwrap();
    std::fs::write(chart.join("Chart.yaml"), "{apiVersion: v2, name: cart, version: 1.0.0}").unwrap();
    let manifest = workload("Deployment", "shop", "cart").to_string().replace("app:1", image);
    std::fs::write(chart.join("templates/cart.yaml"), manifest).unwrap();
    cluster.helm(&format!("upgrade --install cart {}", chart.display()), "")
}

#[test]
#[ignore = "needs a control plane: make e2e"]
fn every_way_to_deploy_is_refused_and_the_cluster_goes_on() {
    let mut cluster = Cluster::with_stand_in();
    cluster.plane.add_controllers("namespace");
    let plane = &cluster.plane;
    let web = replaceable("shop", "web");
    plane.apply(&[production("shop"), production("old-shop"), namespace("on-call"), web.clone()]);
    plane.apply(&[workload("Deployment", "old-shop", "web"), workload("Deployment", "shop", "api")]);
    plane.reaches("deployment web -n shop", "/metadata/annotations/deployment.kubernetes.io~1revision", "1");
    let with_image = |image: &str| web.to_string().replace("app:1", image);
    plane.kubectl("apply -f -", with_image("app:2")).ok();
    helm_deploy(&cluster, "app:1").ok();
    let scaler = yaml(
        "{teamHours: true, policies: {scheduled-scaler: {settings: {maximum: {replicas: 9, memory: 8Gi}}}}}",
    );
    cluster.deploy(CHART, &patched(values(), scaler)).ok();
    await_frozen(plane);

    let ways = [
        SET_IMAGE,
        "apply -f -",
        "apply --server-side --force-conflicts -f -",
        "replace -f -",
        "rollout undo deployment/web -n shop",
        "rollout restart deployment/web -n shop",
        "delete deployment/web -n shop",
        "delete deployments --all -n shop",
        "create deployment new --image app -n shop",
        "label namespace shop env-",
    ];
    for way in ways {
        assert_mentions(&plane.kubectl(way, with_image("app:3")).failed(), &REFUSAL);
    }
    assert_mentions(
        &plane.kubectl("delete --raw /apis/apps/v1/namespaces/shop/deployments", "").failed(),
        &REFUSAL,
    );
    assert_mentions(&helm_deploy(&cluster, "app:2").failed(), &REFUSAL);
    plane.kubectl("apply -f -", with_image("app:2")).ok();
    plane.kubectl("replace -f -", with_image("app:2")).ok();

    plane.apply(&[autoscaler("shop", "api")]);
    plane.reaches("deployment api -n shop", "/spec/replicas", 2);
    let pods = || {
        plane.list("pods -n shop -l owner=api").iter().map(|pod| name_of(pod).to_owned()).collect::<Vec<_>>()
    };
    eventually("the autoscaler's pods are there", || pods().len() == 2);
    let deleted = pods().remove(0);
    plane.kubectl(&format!("delete pod {deleted} -n shop"), "").ok();
    eventually("the pod is replaced", || pods().len() == 2 && !pods().contains(&deleted));
    plane.kubectl("delete namespace old-shop --wait=false", "").ok();

    let memory = "/spec/template/spec/containers/0/resources/requests/memory";
    let floor = yaml(
        "{targetRefs: {kind: Deployment, name: web}, strategy: {static: {minAllocatedResources: {memory: 2Gi}}}}",
    );
    let schedule = json!({ "schedule": window(in_seconds(-60), in_seconds(3600)) });
    plane.apply(&[rule("ScheduledScaling", "shop", "peak", patched(floor, schedule))]);
    plane.reaches("deployment web -n shop", memory, "2Gi");
    plane.kubectl("delete scheduledscaling peak -n shop", "").ok();
    plane.reaches("deployment web -n shop", memory, "1Gi");
    for (awake, replicas) in [("never", 0), ("always", 3)] {
        plane
            .kubectl(&format!("annotate --overwrite namespace shop wherewhen.policy/awake={awake}"), "")
            .ok();
        plane.reaches("deployment web -n shop", "/spec/replicas", replicas);
    }
    eventually("the namespace is deleted", || {
        plane.list("namespaces --field-selector metadata.name=old-shop").is_empty()
    });

    let frozen = plane.wherewhen("admin.kubeconfig", "frozen -n shop");
    assert_eq!(frozen.status, Some(1));
    assert_mentions(&frozen.out, &["black-friday", "2099-11-30"]);
    let unfreeze = "unfreeze -n shop --for 1h --reason checkout-is-down";
    assert_mentions(&plane.wherewhen("admin.kubeconfig", unfreeze).failed(), &["only a member of"]);
    plane.kubectl("create serviceaccount kim -n on-call", "").ok();
    plane
        .kubectl("create clusterrolebinding kim --clusterrole cluster-admin --serviceaccount on-call:kim", "")
        .ok();
    plane.wherewhen(plane.service_account_kubeconfig("on-call", "kim"), unfreeze).ok();
    eventually("the fix passes, with a warning", || {
        plane.kubectl(SET_IMAGE, "").err.contains("checkout-is-down")
    });
    plane.wherewhen("admin.kubeconfig", "frozen -n shop").ok();
    plane.kubectl("annotate namespace shop wherewhen.policy/unfreeze-until- wherewhen.policy/awake=never --overwrite", "").ok();
    plane.reaches("deployment web -n shop", "/spec/replicas", 0);

    cluster.uninstall().ok();
    assert_eq!(plane.get("deployment web -n shop")["spec"]["replicas"], 3);
    plane.kubectl("delete deployment/web -n shop", "").ok();
}

#[test]
#[ignore = "needs a control plane: make e2e"]
fn an_outage_stops_deploys_but_not_kubernetes_and_monitor_mode_stops_nothing() {
    let plane = ControlPlane::start().with_controllers();
    let leaving = patched(
        workload("Deployment", "shop", "leaving"),
        yaml("metadata: {finalizers: [example.com/last]}"),
    );
    plane.apply(&[production("shop"), replaceable("shop", "web"), leaving]);
    plane.kubectl("delete deployment leaving -n shop --wait=false", "").ok();
    let mut values = patched(values(), json!({ "teamHours": true }));
    let mut release = with_waker(plane, &values);
    await_frozen(&release.plane);

    release.stop_server();
    let plane = &release.plane;
    assert_mentions(&plane.kubectl(SET_IMAGE, "").failed(), &["failed calling webhook"]);
    plane.kubectl("scale deployment web -n shop --replicas 5", "").ok();
    plane.reaches("deployment web -n shop", "/status/replicas", 5);
    plane
        .kubectl(r#"patch deployment leaving -n shop --type merge -p {"metadata":{"finalizers":null}}"#, "")
        .ok();
    let as_controller = "--as system:serviceaccount:kube-system:generic-garbage-collector";
    plane.kubectl(&format!("delete deployment web -n shop --dry-run=server {as_controller}"), "").ok();

    release.start_server();
    values["policies"]["change-freeze"]["mode"] = "monitor".into();
    release.plane.kubectl("delete clusteradmissionpolicy wherewhen-70-change-freeze", "").ok();
    release.upgrade(&values);
    release.plane.kubectl(SET_IMAGE, "").ok();
}
