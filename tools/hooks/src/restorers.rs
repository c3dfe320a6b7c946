//! Copies of policies, for the objects that an upgrade takes out of their reach. A copy has no rules, so it gives
//! every value back, and it is sent only the hooks' own writes, so it disturbs nothing else.

use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use tracing::info;

use crate::objects::{self, Annotated};
use crate::plan::Plan;
use crate::policy::{Policy, REACH, RESTORES};
use crate::release::Release;

/// Whether `new` is sure to be sent every object that `old` may have annotated.
fn covers(new: &Policy, old: &Policy) -> bool {
    let is_no_narrower = |key: &str| new.field(key).is_null() || new.field(key) == old.field(key);
    new.install() == old.install()
        && old.annotated_resources.iter().all(|name| new.annotated_resources.contains(name))
        && ["namespaceSelector", "objectSelector", "matchConditions"].into_iter().all(is_no_narrower)
}

fn needs_one(old: &Policy, planned: &[Policy]) -> bool {
    // One that never got a webhook has written nothing.
    let may_have_written = old.has_webhook && !old.annotated_resources.is_empty();
    may_have_written && !old.is_restorer() && !planned.iter().any(|new| covers(new, old))
}

/// In the planned registry and version, since the old ones may be what the upgrade is to get away from.
fn module_address(old: &Policy, planned: &[Policy]) -> Option<String> {
    let (registry, name_and_tag) = planned.first()?.spec.module.rsplit_once('/')?;
    let (_, tag) = name_and_tag.split_once(':')?;
    Some(format!("{registry}/{}:{tag}", old.known?.linked.name))
}

/// Its name and its manifest.
fn copy_of(old: &Policy, planned: &[Policy], plan: &Plan) -> Option<(String, Value)> {
    let mut settings = old.spec.settings.as_object().cloned().unwrap_or_default();
    let overriding = old.overriding_settings();
    settings.retain(|key, _| !overriding.contains(&key.as_str()));

    let user = format!("system:serviceaccount:{}:{}", plan.namespace, plan.name_of("hooks"));
    let mut conditions = old.field("matchConditions").as_array().cloned().unwrap_or_default();
    conditions.push(json!({ "name": "wherewhen.policy/from-the-hooks", "expression": format!("request.userInfo.username == '{user}'") }));

    let mut spec = old.object.get("spec")?.as_object()?.clone();
    spec.extend([
        ("module".to_owned(), json!(module_address(old, planned)?)),
        ("settings".to_owned(), json!(settings)),
        ("matchConditions".to_owned(), json!(conditions)),
        ("failurePolicy".to_owned(), json!("Fail")),
        ("backgroundAudit".to_owned(), json!(false)),
    ]);
    let annotations =
        json!({ RESTORES: old.name, REACH: old.annotations.get(REACH).map_or("{}", String::as_str) });
    let metadata = json!({ "labels": { "app.kubernetes.io/name": "wherewhen" }, "annotations": annotations });

    // Its webhook runs last. The copy that a failed upgrade has left keeps its own name.
    let mut hasher = DefaultHasher::new();
    spec.hash(&mut hasher);
    let name = plan.name_of(&format!("99-restore-{:08x}", hasher.finish() >> 32));
    Some((name, json!({ "metadata": metadata, "spec": spec })))
}

/// Whether any object is held yet does not matter, since a window may open during the upgrade.
pub async fn add(release: &Release, installed: &[Policy], planned: &[Policy]) -> Result<()> {
    for old in installed.iter().filter(|old| needs_one(old, planned)) {
        let copy = copy_of(old, planned, &release.plan);
        let (name, manifest) = copy.with_context(|| format!("cannot copy the policy {}", old.name))?;
        info!("adding the policy {name}, to restore what {} will no longer be sent", old.name);
        release.policy_objects().apply(&name, manifest).await?;
    }
    Ok(())
}

/// Restores the objects that only a copy can still reach. Gives those that it could not.
pub async fn restore(release: &Release) -> Result<Vec<Annotated>> {
    let mut policies = release.policies().await?;
    policies.retain(|policy| !policy.is_terminating());
    let (copies, others): (Vec<_>, Vec<_>) = policies.into_iter().partition(Policy::is_restorer);
    objects::restore(release, &copies, |object| !others.iter().any(|policy| object.is_restorable_by(policy)))
        .await
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scaler(resources: &[&str], more: Value) -> Policy {
        let mut spec = json!({
            "module": "registry://old.example:5000/x/scheduled-scaler:v1",
            "mutating": true,
            "rules": [{ "apiGroups": ["apps"], "apiVersions": ["*"], "operations": ["*"], "resources": resources }],
            "namespaceSelector": { "matchLabels": { "env": "dev" } },
            "settings": { "instance": "dev", "rules": [] },
        });
        spec.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        Policy::read(
            json!({ "metadata": { "name": "p" }, "spec": spec, "status": { "policyStatus": "active" } }),
        )
        .unwrap()
    }

    #[test]
    fn a_policy_is_copied_if_it_may_be_sent_less() {
        let both = ["deployments", "statefulsets"];
        let old = scaler(&both, json!({}));
        let table = [
            (&both[..], json!({}), false),
            (&["daemonsets", "deployments", "statefulsets"], json!({}), false),
            (&both, json!({ "namespaceSelector": null }), false),
            (&both, json!({ "settings": { "instance": "dev" } }), false),
            (&["deployments"], json!({}), true),
            (&both, json!({ "namespaceSelector": { "matchLabels": { "env": "test" } } }), true),
            (&both, json!({ "objectSelector": { "matchLabels": { "a": "b" } } }), true),
            (&both, json!({ "matchConditions": [{ "name": "a", "expression": "false" }] }), true),
            (&both, json!({ "mode": "monitor" }), true),
            (&both, json!({ "settings": { "instance": "other" } }), true),
        ];
        for (resources, change, is_copied) in table {
            assert_eq!(
                needs_one(&old, &[scaler(resources, change.clone())]),
                is_copied,
                "{resources:?} {change}"
            );
        }
    }

    #[test]
    fn a_copy_has_no_rules_and_the_planned_module() {
        let planned = scaler(&[], json!({ "module": "registry://new.example:5000/y/affinity-merger:v2" }));
        let plan = Plan { prefix: "ww".to_owned(), namespace: "ops".to_owned(), ..Plan::default() };
        let (name, manifest) = copy_of(&scaler(&["deployments"], json!({})), &[planned], &plan).unwrap();
        assert!(plan.owns_name(&name), "{name}");
        assert_eq!(manifest["spec"]["module"], "registry://new.example:5000/y/scheduled-scaler:v2");
        assert_eq!(manifest["spec"]["settings"], json!({ "instance": "dev" }));
        assert_eq!(
            manifest["spec"]["matchConditions"][0]["expression"],
            "request.userInfo.username == 'system:serviceaccount:ops:ww-hooks'"
        );
    }
}
