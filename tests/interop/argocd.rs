//! Argo CD's ApplicationSet controller.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use wherewhen_tests::control_plane::objects::{name_of, patched};
use wherewhen_tests::control_plane::{ControlPlane, Recipe, Release};
use wherewhen_tests::process::{Daemon, eventually};
use wherewhen_tests::{annotation, assert_mentions, objects_in, yaml};

use crate::support::{controller, requests, with_crds};

pub const INSTALLATION: &str = "
{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm, namespace: argocd, labels: {app.kubernetes.io/part-of: argocd}}}
---
{apiVersion: v1, kind: Secret, metadata: {name: argocd-secret, namespace: argocd}, stringData: {server.secretkey: test}}
---
{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: default, namespace: argocd},
 spec: {sourceRepos: ['*'], destinations: [{server: '*', namespace: '*'}], clusterResourceWhitelist: [{group: '*', kind: '*'}]}}";

fn start(recipe: &Recipe, clusters: &[&str]) -> (Daemon, Release) {
    let crds = [
        "applications.argoproj.io",
        "applicationsets.argoproj.io",
        "appprojects.argoproj.io",
        "managedclusters.cluster.open-cluster-management.io",
    ];
    let release = recipe.install(with_crds(ControlPlane::start(), &crds));
    let plane = &release.plane;
    plane.apply(&objects_in(INSTALLATION));
    let registration = |name: &&str| {
        json!({
            "apiVersion": "v1",
            "kind": "Secret",
            "metadata": { "name": name, "namespace": "argocd", "labels": { "argocd.argoproj.io/secret-type": "cluster" } },
            "stringData": { "name": name, "server": format!("https://{name}.invalid"), "config": "{}" },
        })
    };
    plane.apply(&clusters.iter().map(registration).collect::<Vec<_>>());
    let flags = ["--namespace=argocd", "--metrics-addr=0", "--probe-addr=0", "--webhook-addr=127.0.0.1:0"];
    (controller(plane, "argocd-applicationset-controller", |command| command.args(flags)), release)
}

/// The controller takes this annotation away when it has reconciled.
fn reconcile(plane: &ControlPlane, set: &str) {
    plane
        .kubectl(
            &format!(
                "annotate applicationset {set} -n argocd argocd.argoproj.io/application-set-refresh=true"
            ),
            "",
        )
        .ok();
    let pointer = "/metadata/annotations/argocd.argoproj.io~1application-set-refresh";
    plane.reaches(&format!("applicationset {set} -n argocd"), pointer, Value::Null);
}

fn applications(plane: &ControlPlane) -> Vec<Value> {
    let mut all = plane.list("applications.argoproj.io -n argocd");
    all.retain(|application| application["metadata"]["deletionTimestamp"].is_null());
    all
}

#[track_caller]
fn has_applications(plane: &ControlPlane, wanted: Value) {
    eventually(&format!("the Applications are {wanted}"), || {
        let describe =
            |one: &Value| json!([one["spec"]["destination"]["name"], one["metadata"]["labels"]["region"]]);
        applications(plane).iter().map(|one| (name_of(one), describe(one))).collect::<Value>() == wanted
    });
}

#[test]
#[ignore = "needs Argo CD: make interop"]
fn an_application_is_made_for_each_chosen_cluster() {
    let recipe = Recipe::named("two-regions");
    let (_argo, mut release) = start(&recipe, &["frankfurt", "paris", "virginia", "oregon"]);
    let on_a_weekday = yaml("spec: {settings: {evaluateAt: '2027-03-24T10:00:00Z'}}");
    release.add_policies(vec![patched(recipe.read("policy.yaml").remove(0), on_a_weekday)]);
    let (plane, manifest) = (&release.plane, recipe.read("manifests.yaml").remove(0));
    plane.kubectl("apply -f -", &manifest).ok();
    has_applications(plane, yaml("{checkout-frankfurt: [frankfurt, eu], checkout-oregon: [oregon, us]}"));

    // Git still has the empty list, which must not delete the Applications.
    let made = applications(plane);
    for sync in ["apply -f -", "apply --server-side --force-conflicts -f -", "replace -f -"] {
        eventually("the sync meets no write of the controller's", || {
            plane.kubectl(sync, &manifest).status == Some(0)
        });
        reconcile(plane, "checkout");
        assert_eq!(applications(plane), made, "{sync}");
    }

    let moved = yaml("metadata: {annotations: {@/clusters: 'aws/paris,aws/virginia'}}");
    plane.apply(&[patched(manifest, moved)]);
    has_applications(plane, yaml("{checkout-paris: [paris, eu], checkout-virginia: [virginia, us]}"));
}

#[test]
#[ignore = "needs Argo CD: make interop"]
fn applications_are_spread_and_kept_in_the_eu_with_no_write_loop() {
    let recipe = Recipe::named("argocd-clusters");
    let (_argo, release) = start(&recipe, &["eu-1", "eu-2", "eu-3", "us-1"]);
    let plane = &release.plane;
    let [placeholder, set] = <[Value; 2]>::try_from(recipe.read("applicationset.yaml")).unwrap();
    let complains = |fragment: &str| {
        eventually(&format!("the ApplicationSet says {fragment}"), || {
            plane.get("applicationset teams -n argocd")["status"]["conditions"].to_string().contains(fragment)
        });
    };
    plane.kubectl("create -f -", &set).ok();
    complains("there are no clusters with this name: unplaced");

    plane.apply(&[placeholder]);
    // After a refusal it would wait for minutes.
    eventually("it has made them all", || {
        reconcile(plane, "teams");
        applications(plane).len() == 7
    });
    let made = applications(plane);
    let destinations = |data: &str| -> BTreeSet<_> {
        let with_data = made.iter().filter(|one| one["metadata"]["labels"]["data"] == data);
        with_data.map(|one| one["spec"]["destination"]["name"].as_str().unwrap()).collect()
    };
    assert!(destinations("personal").is_subset(&["eu-1", "eu-2"].into()), "{made:?}");
    assert!(
        destinations("public").len() > 1
            && destinations("public").is_subset(&["eu-1", "eu-2", "us-1"].into()),
        "{made:?}"
    );
    assert!(made.iter().all(|one| annotation(one, "target") == one["spec"]["destination"]["name"].as_str()));

    let writes = || requests(plane, "PATCH", "applications") + requests(plane, "PUT", "applications");
    let before = writes();
    (0..10).for_each(|_| reconcile(plane, "teams"));
    assert_eq!((writes(), applications(plane)), (before, made.clone()));

    // Without the two settings it tries at each reconcile, and still nothing is stored.
    let bare = r#"{"spec":{"ignoreApplicationDifferences":null,"preservedFields":null}}"#;
    plane.kubectl(&format!("patch applicationset teams -n argocd --type merge -p {bare}"), "").ok();
    (0..10).for_each(|_| reconcile(plane, "teams"));
    assert!(writes() >= before + 70);
    assert_eq!(applications(plane), made);

    let mut by_server = patched(
        set,
        yaml(
            "{metadata: {name: abroad}, spec: {template: {spec: {destination: {name: null, server: 'https://us-1.invalid'}}}}}",
        ),
    );
    by_server["spec"]["generators"][0]["list"]["elements"] =
        yaml("[{app: leak, data: personal}, {app: open, data: public}]");
    plane.apply(&[by_server]);
    plane.reaches(
        "applications.argoproj.io open -n argocd",
        "/spec/destination",
        yaml("{server: 'https://us-1.invalid', namespace: open}"),
    );
    eventually("the other is refused", || {
        plane.get("applicationset abroad -n argocd")["status"]
            .to_string()
            .contains("requires a chosen cluster")
    });
    assert_mentions(
        &plane.kubectl("get applications.argoproj.io leak -n argocd", "").failed(),
        &["not found"],
    );
}
