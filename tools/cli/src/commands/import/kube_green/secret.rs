//! The Secret `sleepinfo-<name>`, in which kube-green keeps a merge patch for each object that it has put to sleep.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use k8s_openapi::api::core::v1::Secret;
use serde::Deserialize;
use serde_json::{Value, json};

use super::patches::{self, Operation};
use super::spec::{SLEEP_INFO, Spec, Target};
use crate::commands::import::findings::Findings;
use crate::commands::import::restore::Restore;
use crate::commands::import::source::Source;
use crate::input::documents::text_at;
use crate::input::kinds::Kinds;
use crate::input::live::Forbidden;
use crate::input::packed::unpack_all;
use crate::objects::object::ObjectId;

const NAME_PREFIX: &str = "sleepinfo-";

/// Merge patches as text, by `Kind.group` and then by name.
type Saved = BTreeMap<String, BTreeMap<String, String>>;

/// An entry as older releases wrote it.
#[derive(Deserialize)]
struct OldEntry {
    name: String,
    #[serde(default)]
    replicas: u32,
    #[serde(default)]
    suspend: bool,
}

/// Those of which the files hold only the Secret, as a backup may. They have a name, and no `spec`.
pub fn deleted_sleep_infos(source: &Source) -> Result<Vec<Value>> {
    let secrets = if source.is_cluster() { Vec::new() } else { source.list("", "Secret")? };
    let mut deleted = Vec::new();
    for id in unpack_all(secrets).map(|secret| ObjectId::of(&secret)) {
        let Some(name) = id.name.strip_prefix(NAME_PREFIX) else { continue };
        let metadata = json!({ "namespace": id.namespace, "name": name });
        let sleep_info =
            json!({ "apiVersion": SLEEP_INFO.api_version, "kind": SLEEP_INFO.kind, "metadata": metadata });
        if source.get(&ObjectId::of(&sleep_info))?.is_none() {
            deleted.push(sleep_info);
        }
    }
    Ok(deleted)
}

/// What kube-green would give back at the SleepInfo's next wake-up.
pub fn restores(sleep_info: &Value, source: &Source, findings: &mut Findings) -> Result<Vec<Restore>> {
    let id = ObjectId::of(sleep_info);
    let secret_id = ObjectId {
        namespace: id.namespace.clone(),
        kind: "Secret".to_owned(),
        name: format!("{NAME_PREFIX}{}", id.name),
        group: String::new(),
    };
    let secret = match source.get(&secret_id) {
        Err(error) if error.is::<Forbidden>() => None,
        read => read?,
    };
    let Some(secret) = secret else {
        if text_at(sleep_info, "/status/operation") == "SLEEP" {
            findings.asleep(format_args!(
                "{id} is asleep, and its counts are in {secret_id}, which was not found or may not be read. Deleting the SleepInfo deletes that too"
            ));
        } else if sleep_info.get("status").is_none() && !source.is_cluster() {
            findings.note("the files do not tell whether anything is asleep now; before you take over, run this on the cluster");
        }
        return Ok(Vec::new());
    };
    let saved = saved_in(secret).unwrap_or_else(|error| {
        findings.left_out(&secret_id, format_args!("its counts cannot be read: {error:#}"));
        Saved::new()
    });

    let spec = Spec::of(sleep_info).ok();
    let mut restores = Vec::new();
    for (target, patches) in saved {
        let (kind, group) = target.split_once('.').unwrap_or((&target, ""));
        let target = Target { group: group.to_owned(), kind: kind.to_owned() };
        let operations = operations_on(&target, spec.as_ref(), source);
        for (name, patch) in patches {
            let object = ObjectId { kind: kind.to_owned(), group: group.to_owned(), name, ..id.clone() };
            match restore(&object, &patch, &operations, source, findings) {
                Ok(restore) => restores.extend(restore),
                Err(error) => findings
                    .left_out(format_args!("{secret_id}, the entry for {object}"), format_args!("{error:#}")),
            }
        }
    }
    Ok(restores)
}

fn saved_in(secret: Value) -> Result<Saved> {
    let secret: Secret = serde_json::from_value(secret)?;
    let mut data: BTreeMap<_, _> =
        secret.data.into_iter().flatten().map(|(key, bytes)| (key, bytes.0)).collect();
    data.extend(secret.string_data.into_iter().flatten().map(|(key, text)| (key, text.into_bytes())));
    if data.get("operation-type").is_none_or(|operation| operation != b"SLEEP") {
        return Ok(Saved::new());
    }
    let filled = |key: &str| data.get(key).filter(|bytes| !bytes.is_empty() && *bytes != b"null");
    let mut saved: Saved = match filled("original-resource-info") {
        Some(bytes) => serde_json::from_slice(bytes)?,
        None => Saved::new(),
    };
    let mut add_old = |key: &str, target: &str, patch: fn(&OldEntry) -> Value| -> Result<()> {
        if let Some(bytes) = filled(key) {
            let entries: Vec<OldEntry> = serde_json::from_slice(bytes)?;
            let patches = entries.iter().map(|entry| (entry.name.clone(), patch(entry).to_string()));
            saved.insert(target.to_owned(), patches.collect());
        }
        Ok(())
    };
    add_old(
        "deployment-replicas",
        "Deployment.apps",
        |entry| json!({ "spec": { "replicas": entry.replicas } }),
    )?;
    add_old("cronjobs-info", "CronJob.batch", |entry| json!({ "spec": { "suspend": entry.suspend } }))?;
    Ok(saved)
}

/// What kube-green did to objects of this kind. Nothing for a kind in no namespace, which `-n` would not confine.
fn operations_on(target: &Target, spec: Option<&Spec>, source: &Source) -> Vec<Operation> {
    let resource = match source.catalog.get(&target.group, &target.kind) {
        Some(served) => served.resource.clone(),
        None => Kinds::default().resource(&format!("{}/v1", target.group), &target.kind),
    };
    if !resource.is_namespaced {
        return Vec::new();
    }
    let own = spec.and_then(|spec| spec.patches.iter().rfind(|patch| patch.target == *target)).cloned();
    let patch = own.or_else(|| patches::built_in(target));
    patch.and_then(|patch| patches::operations(&patch).ok()).unwrap_or_default()
}

fn restore(
    id: &ObjectId,
    patch: &str,
    operations: &[Operation],
    source: &Source,
    findings: &mut Findings,
) -> Result<Option<Restore>> {
    let patch: Value = serde_json::from_str(patch).context("it is not JSON")?;
    ensure!(patch.is_object(), "it is not a merge patch");
    // A namespace's team can write the Secret, and an administrator runs the commands.
    if let Some(field) = foreign_field(&patch, "", operations) {
        bail!("it sets {field}, which the SleepInfo does not put to sleep");
    }
    let restore = Restore::new(id.clone(), patch)?;
    let object = match source.get(id) {
        Err(error) if error.is::<Forbidden>() => return Ok(Some(restore)),
        read => read?,
    };
    let is_changed = |object: &Value| {
        let differs = |operation: &Operation| {
            let is_scalar =
                !(operation.value.is_null() || operation.value.is_object() || operation.value.is_array());
            is_scalar && object.pointer(&operation.path).is_some_and(|now| *now != operation.value)
        };
        operations.iter().any(differs)
    };
    Ok(match object {
        None if source.is_cluster() => None,
        // A manifest from a repository has the owner's count, and says nothing of the cluster.
        Some(object) if is_changed(&object) && object.pointer("/metadata/uid").is_some() => {
            findings.note(format_args!(
                "{id} has been changed since kube-green put it to sleep, so it keeps what it has"
            ));
            None
        }
        _ => Some(restore),
    })
}

/// The first field of a merge patch that undoes none of the operations.
fn foreign_field(patch: &Value, at: &str, operations: &[Operation]) -> Option<String> {
    let is_within = |inner: &str, outer: &str| format!("{inner}/").starts_with(&format!("{outer}/"));
    match patch.as_object() {
        Some(members) => members.iter().find_map(|(key, value)| {
            foreign_field(value, &format!("{at}/{}", key.replace('~', "~0").replace('/', "~1")), operations)
        }),
        None => {
            let undoes =
                |operation: &Operation| is_within(at, &operation.path) || is_within(&operation.path, at);
            (!operations.iter().any(undoes)).then(|| at.to_owned())
        }
    }
}
