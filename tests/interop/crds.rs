//! Recipes that no controller judges here: a real API server stores our objects under the project's real CRD.

use std::collections::BTreeSet;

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

/// Each row's `stored` is what the API server makes of the rule's value, where that differs.
const FIELD_PRESETS: &str = "
- kind: nodepools.karpenter.sh
  object:
    apiVersion: karpenter.sh/v1
    kind: NodePool
    spec:
      template: {spec: {requirements: [], nodeClassRef: {group: example.com, kind: NodeClass, name: a}}}
      disruption: {consolidateAfter: 1m, budgets: [{nodes: '7'}]}
  set:
    karpenter-cpu-limit: {value: 100, at: /spec/limits/cpu, stored: '100'}
    karpenter-memory-limit: {value: 1.5Gi, at: /spec/limits/memory}
    karpenter-budgets: {value: [{reasons: [Drifted]}], at: /spec/disruption/budgets, stored: [{reasons: [Drifted], nodes: 10%}]}
- kind: resourcequotas
  object: {apiVersion: v1, kind: ResourceQuota, spec: {hard: {requests.cpu: '8', requests.memory: 64Gi}}}
  set:
    quota-cpu: {value: 0.5, at: /spec/hard/requests.cpu, stored: 500m}
    quota-memory: {value: 1.5Gi, at: /spec/hard/requests.memory, stored: 1536Mi}
- kind: clusterqueues.kueue.x-k8s.io
  object: {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, spec: {}}
  set: {kueue-stop-policy: {value: Hold, at: /spec/stopPolicy}}
- kind: clusterqueues.kueue.x-k8s.io
  object: {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, spec: {stopPolicy: HoldAndDrain}}
  set: {kueue-stop-policy: {value: null, at: /spec/stopPolicy, stored: None}}
- kind: poddisruptionbudgets
  object: {apiVersion: policy/v1, kind: PodDisruptionBudget, spec: {maxUnavailable: 0}}
  set: {pdb-max-unavailable: {value: 50%, at: /spec/maxUnavailable}, pdb-min-available: {value: 1, at: /spec/minAvailable, stored: null}}
- kind: poddisruptionbudgets
  object: {apiVersion: policy/v1, kind: PodDisruptionBudget, spec: {minAvailable: 90%}}
  set: {pdb-min-available: {value: 0, at: /spec/minAvailable}}
- kind: verticalpodautoscalers.autoscaling.k8s.io
  object: {apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler, spec: {targetRef: {kind: Deployment, name: a}}}
  set: {vpa-update-mode: {value: 'Off', at: /spec/updatePolicy/updateMode}}
- kind: autoscalingrunnersets.actions.github.com
  object: {apiVersion: actions.github.com/v1alpha1, kind: AutoscalingRunnerSet, spec: {maxRunners: 9}}
  set: {runner-minimum: {value: 5, at: /spec/minRunners}}
- kind: kustomizations.kustomize.toolkit.fluxcd.io
  object: {apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, spec: {interval: 1m, prune: true, sourceRef: {kind: GitRepository, name: a}}}
  set: {flux-kustomization-suspend: {value: true, at: /spec/suspend}}
- kind: helmreleases.helm.toolkit.fluxcd.io
  object: {apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, spec: {interval: 1m, chartRef: {kind: OCIRepository, name: a}}}
  set: {flux-helmrelease-suspend: {value: true, at: /spec/suspend}}
- kind: applications.argoproj.io
  object: {apiVersion: argoproj.io/v1alpha1, kind: Application, spec: {project: default, destination: {}, syncPolicy: {automated: {}}}}
  set: {argocd-auto-sync: {value: false, at: /spec/syncPolicy/automated/enabled}}";

/// `job-suspend` is in `make e2e`, with the Job controller.
#[test]
#[ignore = "needs the projects' CRDs: make interop"]
fn each_field_preset_is_stored_under_its_real_crd_and_is_given_back() {
    let table = yaml(FIELD_PRESETS);
    let rows: Vec<_> =
        table.as_array().unwrap().iter().zip(0..).map(|(row, number)| (format!("n{number}"), row)).collect();
    let kind_of = |row: &Value| row["kind"].as_str().unwrap().to_owned();
    let crds: BTreeSet<_> =
        rows.iter().map(|(_, row)| kind_of(row)).filter(|kind| kind.contains('.')).collect();
    let plane = with_crds(ControlPlane::start(), &crds.iter().map(String::as_str).collect::<Vec<_>>());
    let mut presets = BTreeSet::new();
    let mut rules = Vec::new();
    for (name, row) in &rows {
        plane
            .kubectl("create -f -", patched(row["object"].clone(), json!({ "metadata": { "name": name } })))
            .ok();
        let fields = row["set"].as_object().unwrap();
        presets.extend(fields.keys());
        let set: Value =
            fields.iter().map(|(preset, field)| (preset.clone(), field["value"].clone())).collect();
        rules.push(json!({ "name": name, "names": [name], "schedule": { "type": "time", "startAt": "2020-01-01" }, "set": set }));
    }
    let specs = |plane: &ControlPlane| -> Vec<_> {
        let stored = rows.iter().map(|(name, row)| plane.get(&format!("{} {name}", kind_of(row))));
        stored.map(|object| [object["spec"].clone(), object["metadata"]["annotations"].clone()]).collect()
    };
    let owners = specs(&plane);

    let fields: Vec<_> = presets.iter().map(|preset| json!({ "preset": preset })).collect();
    let mut values = json!({ "policies": { "field-scheduler": { "enabled": true, "settings": { "fields": fields, "rules": rules } } } });
    let mut release = Release::install(plane, &values);
    release.start_waker();
    for (name, row) in &rows {
        let object = format!("{} {name}", kind_of(row));
        for field in row["set"].as_object().unwrap().values() {
            let stored = field.get("stored").unwrap_or(&field["value"]);
            release.plane.reaches(&object, field["at"].as_str().unwrap(), stored.clone());
        }
        // Any later write must not take the stored form for the owner's edit.
        release.plane.kubectl(&format!("label {object} written=again"), "").ok();
    }
    let status = release.plane.wherewhen("admin.kubeconfig", "status -A").ok();
    assert!(status.contains("held") && !status.contains("behind"), "{status}");
    values["drain"] = true.into();
    release.upgrade(&values);
    eventually("each is as its owner had it", || specs(&release.plane) == owners);
}
