//! Webhooks that Kubewarden has lost track of: it deletes only the kind that a policy now has.

use anyhow::Result;
use k8s_openapi::api::admissionregistration::v1::{
    MutatingWebhookConfiguration, ValidatingWebhookConfiguration,
};
use kube::ResourceExt;
use kube::api::{DynamicObject, ListParams};
use serde_json::json;
use tracing::info;

use crate::policy::Policy;
use crate::release::{Objects, Release};

pub async fn remove_orphans(release: &Release) -> Result<()> {
    remove(release, release.objects::<MutatingWebhookConfiguration>(None), true).await?;
    remove(release, release.objects::<ValidatingWebhookConfiguration>(None), false).await
}

async fn remove(release: &Release, webhooks: Objects, is_mutating: bool) -> Result<()> {
    // In this order, a policy that has just got its webhook is never taken for absent.
    let listed = webhooks.list(&ListParams::default()).await?;
    let policies = release.policy_objects().list(&ListParams::default()).await?;
    for webhook in listed {
        let note = |key: &str| webhook.annotations().get(key).filter(|text| !text.is_empty());
        let Some(owner) = note("kubewardenPolicyName").filter(|name| release.plan.owns_name(name)) else {
            continue;
        };
        let policy = policies.iter().find(|policy| policy.name_any() == *owner);
        let is_orphan = policy.is_none_or(|policy| is_live_with_other_kind(policy, is_mutating));
        if is_orphan && note("kubewardenPolicyNamespace").is_none() {
            info!("deleting the webhook {}, which no policy has", webhook.name_any());
            webhooks.delete(&webhook.name_any()).await?;
        }
    }
    Ok(())
}

/// Until then, the old webhook is all that enforces the policy.
fn is_live_with_other_kind(policy: &DynamicObject, is_mutating: bool) -> bool {
    Policy::read(json!(policy)).is_ok_and(|policy| policy.spec.mutating != is_mutating && policy.is_active)
}
