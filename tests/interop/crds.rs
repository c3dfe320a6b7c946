//! Recipes that no controller judges here: a real API server stores our objects under the project's real CRD.

use serde_json::Value;
use wherewhen_tests::control_plane::objects::{patched, schemaless_crd};
use wherewhen_tests::control_plane::{ControlPlane, Recipe};
use wherewhen_tests::yaml;

use crate::support::with_crds;

/// The CRD prunes what it does not know, so the stored value shows that the field is the right one.
fn stores(recipe: &str, plane: ControlPlane, pointer: &str, wanted: &str) {
    let recipe = Recipe::named(recipe);
    let release = recipe.install(plane);
    let manifest = recipe.read("manifests.yaml").remove(0);
    let send = |verb: &str, object: &Value| {
        serde_json::from_str::<Value>(&release.plane.kubectl(&format!("{verb} -o json -f -"), object).ok())
            .unwrap()
    };
    let created = send("apply --server-side", &manifest);
    assert_eq!(created.pointer(pointer), Some(&yaml(wanted)));
    let replacement = patched(
        manifest.clone(),
        serde_json::json!({ "metadata": { "resourceVersion": created["metadata"]["resourceVersion"] } }),
    );
    for (verb, object) in [("apply --server-side --dry-run=server", &manifest), ("replace", &replacement)] {
        assert_eq!(send(verb, object).pointer(pointer), created.pointer(pointer), "{verb}");
    }
}

#[test]
#[ignore = "needs Flux's CRD: make interop"]
fn a_flux_kustomization_gets_its_clusters_kubeconfig() {
    let plane = with_crds(ControlPlane::start(), &["kustomizations.kustomize.toolkit.fluxcd.io"]);
    stores("flux", plane, "/spec/kubeConfig", "secretRef: {name: frankfurt-kubeconfig}");
}

#[test]
#[ignore = "needs Karmada's CRD: make interop"]
fn a_karmada_propagation_policy_gets_its_cluster_names() {
    let plane = ControlPlane::start();
    // Karmada serves its clusters from an aggregated API server, so they have no CRD.
    plane.apply(&[schemaless_crd("cluster.karmada.io/v1alpha1", "Cluster")]);
    let plane = with_crds(plane, &["propagationpolicies.policy.karmada.io"]);
    stores("karmada", plane, "/spec/placement/clusterAffinity/clusterNames", "[member-1, member-2]");
}

#[test]
#[ignore = "needs SIG-Multicluster's CRDs: make interop"]
fn a_placement_decision_gets_its_cluster_profiles() {
    let crds = ["placementdecisions.multicluster.x-k8s.io", "clusterprofiles.multicluster.x-k8s.io"];
    let decisions = "
        - {clusterProfileRef: {name: dublin, namespace: fleet}, reason: in the region eu}
        - {clusterProfileRef: {name: tokyo, namespace: fleet}, reason: in the region ap}";
    stores("placement-decision", with_crds(ControlPlane::start(), &crds), "/decisions", decisions);
}
