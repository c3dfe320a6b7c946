//! Permissions that follow from what is installed, which the chart cannot know.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use k8s_openapi::api::authorization::v1::{
    ResourceAttributes, SelfSubjectAccessReview, SelfSubjectAccessReviewSpec,
};
use k8s_openapi::api::rbac::v1::{ClusterRole, ClusterRoleBinding, Role, RoleBinding};
use kube::ResourceExt;
use kube::api::{Api, DynamicObject, ListParams, PostParams};
use serde_json::{Value, json};
use wherewhen_installed::split_resource;

use crate::policy::Policy;
use crate::release::{Objects, Release};
use crate::written_fields;

const PREVIOUS: &str = "policy-server-previous";

/// Lets this hook list and patch the objects that these policies may have written to.
pub async fn grant_objects_of(release: &Release, policies: &[Policy]) -> Result<()> {
    let annotated = policies.iter().flat_map(|policy| policy.annotated_resources.clone());
    let resources: BTreeSet<_> = annotated.chain(written_fields::resources(policies)).collect();
    let rule = |name: &String| {
        let (plural, group) = split_resource(name);
        json!({ "apiGroups": [group], "resources": [plural], "verbs": ["list", "patch"] })
    };
    let rules: Value = resources.iter().map(rule).collect();
    let role = release.plan.name_of("hooks-objects");
    release.objects::<ClusterRole>(None).patch(&role, json!({ "rules": rules })).await?;

    // The API server learns of the change through a watch.
    for name in &resources {
        while !may_patch(release, name).await? {
            ensure!(release.pause().await, "the ClusterRole {role} does not let this hook patch {name}");
        }
    }
    Ok(())
}

async fn may_patch(release: &Release, name: &str) -> Result<bool> {
    let (plural, group) = split_resource(name);
    let attributes = ResourceAttributes {
        verb: Some("patch".to_owned()),
        group: Some(group.to_owned()),
        resource: Some(plural.to_owned()),
        ..ResourceAttributes::default()
    };
    let spec =
        SelfSubjectAccessReviewSpec { resource_attributes: Some(attributes), non_resource_attributes: None };
    let review = SelfSubjectAccessReview { spec, ..SelfSubjectAccessReview::default() };
    let review = Api::all(release.client.clone()).create(&PostParams::default(), &review).await?;
    Ok(review.status.is_some_and(|status| status.allowed))
}

/// The Roles of this name in every namespace, and the ClusterRole.
async fn roles_named(release: &Release, suffix: &str) -> Result<Vec<DynamicObject>> {
    let named = ListParams::default().fields(&format!("metadata.name={}", release.plan.name_of(suffix)));
    let mut roles = release.objects::<Role>(None).list(&named).await?;
    roles.extend(release.objects::<ClusterRole>(None).list(&named).await?);
    Ok(roles)
}

/// The kind of role for this scope, with the APIs for those and for their bindings.
fn rbac_in(release: &Release, namespace: Option<&str>) -> (&'static str, Objects, Objects) {
    match namespace {
        Some(_) => ("Role", release.objects::<Role>(namespace), release.objects::<RoleBinding>(namespace)),
        None => {
            ("ClusterRole", release.objects::<ClusterRole>(None), release.objects::<ClusterRoleBinding>(None))
        }
    }
}

fn rules_of(role: &DynamicObject) -> impl Iterator<Item = &Value> {
    role.data.get("rules").and_then(Value::as_array).into_iter().flatten()
}

/// Copies the policy server's roles, since its old pods go on reading until the rollout is over.
pub async fn keep_reads(release: &Release) -> Result<()> {
    let name = release.plan.name_of(PREVIOUS);
    let metadata = json!({ "labels": { "app.kubernetes.io/name": "wherewhen" } });
    let account = json!({
        "kind": "ServiceAccount",
        "name": release.plan.name_of("policy-server"),
        "namespace": release.plan.kubewarden_namespace,
    });
    // An upgrade that failed has left its copies, and the pods that need them.
    let earlier = roles_named(release, PREVIOUS).await?;
    for role in roles_named(release, "policy-server").await? {
        let namespace = role.namespace();
        let kept = earlier.iter().filter(|copy| copy.namespace() == namespace).flat_map(rules_of);
        let kept = kept.filter(|kept| rules_of(&role).all(|rule| rule != *kept));
        let rules: Vec<_> = rules_of(&role).chain(kept).collect();

        let (kind, roles, bindings) = rbac_in(release, namespace.as_deref());
        let role_ref = json!({ "apiGroup": "rbac.authorization.k8s.io", "kind": kind, "name": name });
        roles.apply(&name, json!({ "metadata": metadata, "rules": rules })).await?;
        bindings
            .apply(&name, json!({ "metadata": metadata, "roleRef": role_ref, "subjects": [account] }))
            .await?;
    }
    Ok(())
}

pub async fn drop_kept_reads(release: &Release) -> Result<()> {
    for role in roles_named(release, PREVIOUS).await? {
        let (_, roles, bindings) = rbac_in(release, role.namespace().as_deref());
        bindings.delete(&role.name_any()).await?;
        roles.delete(&role.name_any()).await?;
    }
    Ok(())
}
