//! Recipes that no controller judges here: a real API server stores our objects under the project's real CRD.

use serde_json::{Value, json};
use wherewhen_tests::control_plane::objects::{patched, schemaless_crd};
use wherewhen_tests::control_plane::{ControlPlane, Recipe, Release};
use wherewhen_tests::process::eventually;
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
        json!({ "metadata": { "resourceVersion": created["metadata"]["resourceVersion"] } }),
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

#[test]
#[ignore = "needs the operators' CRDs: make interop"]
fn each_preset_is_stored_under_its_real_crd_and_is_given_back() {
    let presets = yaml(
        "- preset: cloudnative-pg
  crd: clusters.postgresql.cnpg.io
  object: {apiVersion: postgresql.cnpg.io/v1, kind: Cluster, spec: {instances: 3, storage: {size: 1Gi}}}
  asleep: {/metadata/annotations/cnpg.io~1hibernation: 'on'}
- preset: kubevirt
  crd: virtualmachines.kubevirt.io
  object: {apiVersion: kubevirt.io/v1, kind: VirtualMachine, spec: {runStrategy: Always, template: {spec: {domain: {devices: {}}}}}}
  asleep: {/spec/runStrategy: Halted}
- preset: keda-scaledjob
  crd: scaledjobs.keda.sh
  object: {apiVersion: keda.sh/v1alpha1, kind: ScaledJob, spec: {jobTargetRef: {template: {}}, triggers: [{type: cron, metadata: {}}]}}
  asleep: {/metadata/annotations/autoscaling.keda.sh~1paused: 'true'}
- preset: prometheus
  crd: prometheuses.monitoring.coreos.com
  object: {apiVersion: monitoring.coreos.com/v1, kind: Prometheus, spec: {replicas: 2}}
  asleep: {/spec/replicas: 0}
- preset: zalando-postgres
  crd: postgresqls.acid.zalan.do
  object: {apiVersion: acid.zalan.do/v1, kind: postgresql, spec: {numberOfInstances: 2, teamId: a, postgresql: {version: '17'}, volume: {size: 1Gi}}}
  asleep: {/spec/numberOfInstances: 0}
- preset: argo-cronworkflow
  crd: cronworkflows.argoproj.io
  object: {apiVersion: argoproj.io/v1alpha1, kind: CronWorkflow, spec: {schedules: ['0 * * * *'], workflowSpec: {}}}
  asleep: {/spec/suspend: true}",
    );
    let presets = presets.as_array().unwrap();
    let crds: Vec<_> = presets.iter().map(|preset| preset["crd"].as_str().unwrap()).collect();
    let kinds: Vec<_> = presets.iter().map(|preset| json!({ "preset": preset["preset"] })).collect();
    let night = yaml(
        "{name: night, namespaces: [default], schedule: {type: time, startAt: '2020-01-01'}, strategy: {sleep: {}}}",
    );
    let values = json!({ "policies": { "scheduled-scaler": { "enabled": true, "settings": { "kinds": kinds, "rules": [night] } } } });
    let plane = with_crds(ControlPlane::start(), &crds);
    let stored =
        |plane: &ControlPlane| crds.iter().map(|crd| plane.get(&format!("{crd} web"))).collect::<Vec<_>>();
    for preset in presets {
        plane.kubectl("create -f -", patched(preset["object"].clone(), yaml("metadata: {name: web}"))).ok();
    }
    let owners = stored(&plane);

    let mut release = Release::install(plane, &values);
    release.start_waker();
    for (preset, crd) in presets.iter().zip(&crds) {
        let (pointer, value) = preset["asleep"].as_object().unwrap().iter().next().unwrap();
        release.plane.reaches(&format!("{crd} web"), pointer, value.clone());
    }
    release.upgrade(&patched(values, json!({ "drain": true })));
    let parts = |objects: &[Value]| -> Vec<_> {
        objects
            .iter()
            .map(|object| [object["spec"].clone(), object["metadata"]["annotations"].clone()])
            .collect()
    };
    eventually("each is as its owner had it", || parts(&stored(&release.plane)) == parts(&owners));
}
