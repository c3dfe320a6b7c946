//! The kinds that a SleepInfo patches, and how scheduled-scaler does the same.

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use wherewhen_shared::contract::Resource;
use wherewhen_shared::text::limits;

use super::spec::{Patch, Spec, Target};
use crate::commands::import::kinds::{
    POSTGRESQL, PROMETHEUS, ROLLOUT, SCALED_JOB, SCALED_OBJECT, ScaledKind, Support, THAT_SLEEP,
};
use crate::input::catalog::Catalog;
use crate::input::yaml;

const REPLICAS: &str = "/spec/replicas";
const SUSPEND: &str = "/spec/suspend";
const NODE_SELECTOR: &str = "/spec/template/spec/nodeSelector";
const VIRTUAL_MACHINE: Resource = Resource::new("kubevirt.io/v1", "VirtualMachine", "virtualmachines");

/// A kind that the policy knows, the field and the JSON value that put it to sleep, and its preset if it needs one.
const KNOWN: [(Resource, &str, &str, Option<&str>); 12] = [
    (Resource::DEPLOYMENT, REPLICAS, "0", None),
    (Resource::STATEFUL_SET, REPLICAS, "0", None),
    (Resource::CRON_JOB, SUSPEND, "true", None),
    (ROLLOUT, REPLICAS, "0", None),
    (SCALED_OBJECT, "/metadata/annotations/autoscaling.keda.sh~1paused-replicas", r#""0""#, None),
    (SCALED_JOB, "/metadata/annotations/autoscaling.keda.sh~1paused", r#""true""#, Some("keda-scaledjob")),
    (PROMETHEUS, REPLICAS, "0", Some("prometheus")),
    (POSTGRESQL, "/spec/numberOfInstances", "0", Some("zalando-postgres")),
    (VIRTUAL_MACHINE, "/spec/runStrategy", r#""Halted""#, Some("kubevirt")),
    (VIRTUAL_MACHINE, "/spec/running", "false", Some("kubevirt")),
    (
        Resource::new("postgresql.cnpg.io/v1", "Cluster", "clusters"),
        "/metadata/annotations/cnpg.io~1hibernation",
        r#""on""#,
        Some("cloudnative-pg"),
    ),
    (
        Resource::new("argoproj.io/v1alpha1", "CronWorkflow", "cronworkflows"),
        SUSPEND,
        "true",
        Some("argo-cronworkflow"),
    ),
];

#[derive(Deserialize)]
pub struct Operation {
    op: String,
    pub path: String,
    #[serde(default)]
    pub value: Value,
}

/// kube-green's own patch for a kind, if it has one.
pub fn built_in(target: &Target) -> Option<Patch> {
    let (path, value) = match (target.group.as_str(), target.kind.as_str()) {
        ("apps", "Deployment" | "StatefulSet") => (REPLICAS, json!(0)),
        ("batch", "CronJob") => (SUSPEND, json!(true)),
        _ => return None,
    };
    Some(Patch {
        target: target.clone(),
        patch: json!([{ "op": "add", "path": path, "value": value }]).to_string(),
    })
}

/// One patch for each kind. The last for a kind replaces the others, and kube-green's own too.
pub fn in_force(spec: &Spec) -> Result<Vec<Patch>> {
    ensure!(
        spec.patches.len() <= limits::KINDS,
        limits::exceeded(spec.patches.len(), "patches", limits::KINDS)
    );
    let switches = [
        (Resource::DEPLOYMENT, spec.suspend_deployments.unwrap_or(true)),
        (Resource::STATEFUL_SET, spec.suspend_stateful_sets.unwrap_or(true)),
        (Resource::CRON_JOB, spec.suspend_cron_jobs.unwrap_or(false)),
    ];
    let own = switches.into_iter().filter(|(_, is_on)| *is_on).filter_map(|(resource, _)| {
        built_in(&Target { group: resource.group().to_owned(), kind: resource.kind.to_owned() })
    });
    let mut patches: Vec<Patch> = Vec::new();
    for patch in own.chain(spec.patches.iter().cloned()) {
        match patches.iter_mut().find(|earlier| earlier.target == patch.target) {
            Some(earlier) => *earlier = patch,
            None => patches.push(patch),
        }
    }
    Ok(patches)
}

pub fn operations(patch: &Patch) -> Result<Vec<Operation>> {
    let documents = yaml::parse(&format!("{}\n", patch.patch), 1, &mut 0, &mut Vec::new());
    let documents = documents.context("it is not valid YAML")?;
    serde_json::from_str(documents.first().context("it is empty")?).context("it is not a JSON patch")
}

/// Whether the patch gives a DaemonSet other nodes, which is the usual way to stop its pods.
pub fn moves_daemon_set(patch: &Patch) -> bool {
    let is_on_selector = |operation: &Operation| operation.path.starts_with(NODE_SELECTOR);
    is_target(patch, Resource::DAEMON_SET)
        && operations(patch).is_ok_and(|all| !all.is_empty() && all.iter().all(is_on_selector))
}

fn is_target(patch: &Patch, resource: Resource) -> bool {
    patch.target.group == resource.group() && patch.target.kind == resource.kind
}

pub fn scaled_kind(patch: &Patch, catalog: &Catalog) -> Result<ScaledKind> {
    if moves_daemon_set(patch) {
        return Ok(ScaledKind::of(Resource::DAEMON_SET, Support::Preset("daemonset")));
    }
    let operations = operations(patch)?;
    let [operation] = operations.as_slice() else {
        bail!("it has {} operations, and sleep sets one field of a kind", operations.len())
    };
    ensure!(matches!(operation.op.as_str(), "add" | "replace"), "only add and replace can be carried over");
    let ways: Vec<_> = KNOWN.iter().filter(|(resource, ..)| is_target(patch, *resource)).collect();
    let value = operation.value.to_string();
    let same = ways.iter().find(|(_, path, asleep, _)| *path == operation.path && *asleep == value);
    match (same, ways.first()) {
        (Some((resource, .., preset)), _) => {
            Ok(ScaledKind::of(*resource, preset.map_or(Support::BuiltIn, Support::Preset)))
        }
        (None, Some((_, path, asleep, _))) => {
            bail!("scheduled-scaler puts this kind to sleep only by setting {path} to {asleep}")
        }
        (None, None) => described(&patch.target, operation, catalog),
    }
}

fn described(target: &Target, operation: &Operation, catalog: &Catalog) -> Result<ScaledKind> {
    let is_custom = target.group.contains('.') && !target.group.ends_with(".k8s.io");
    ensure!(is_custom, "scheduled-scaler has no safe way to put this built-in kind to sleep");
    ensure!(
        THAT_SLEEP.iter().all(|known| known.kind != target.kind),
        "a rule's exclude could not tell this kind from the usual one of the same name"
    );
    let served = catalog.get(&target.group, &target.kind).context(
        "the version and plural of the kind are not known; import from a cluster that has it, or give its CustomResourceDefinition with -f",
    )?;
    ensure!(served.resource.is_namespaced, "the kind is in no namespace");
    let path = field_path(&operation.path)?;
    let (key, field) = match &operation.value {
        zero if zero == 0 => ("replicas", json!(path)),
        value => ("asleep", json!({ "path": path, "value": value })),
    };
    // `replace` fails on a field that is absent, and kube-green then passes over the object.
    let when_absent = if operation.op == "replace" { "skip" } else { "set" };
    let entry = json!({ "apiVersion": served.api_version, "kind": served.kind, key: field, "whenAbsent": when_absent });
    Ok(ScaledKind {
        group: target.group.clone(),
        name: target.kind.clone(),
        support: Support::Described { entry, plural: served.resource.plural.clone() },
    })
}

/// A JSON pointer as a path in `kinds`.
fn field_path(pointer: &str) -> Result<String> {
    let mut path = String::new();
    for step in pointer.strip_prefix('/').context("its path does not start with /")?.split('/') {
        let key = step.replace("~1", "/").replace("~0", "~");
        ensure!(key != "-" && !key.contains(['"', '\\']), "its path does not name a field");
        if key.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)) {
            path.extend([if path.is_empty() { "" } else { "." }, &key]);
        } else {
            path.extend(["[\"", &key, "\"]"]);
        }
    }
    Ok(path)
}
