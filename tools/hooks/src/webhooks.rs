//! Webhooks that Kubewarden has lost track of: it deletes only the kind that a policy now has.

use std::fmt::Debug;

use anyhow::{Context, Result};
use k8s_openapi::api::admissionregistration::v1::{
    MutatingWebhookConfiguration, ValidatingWebhookConfiguration,
};
use kube::api::{Api, DeleteParams, ListParams};
use kube::{Resource, ResourceExt};
use serde::de::DeserializeOwned;
use tracing::info;

use crate::release::{Release, unless_gone};

pub async fn remove_orphans(release: &Release) -> Result<()> {
    remove::<MutatingWebhookConfiguration>(release, true).await?;
    remove::<ValidatingWebhookConfiguration>(release, false).await
}

async fn remove<K>(release: &Release, is_mutating: bool) -> Result<()>
where
    K: Resource<DynamicType = ()> + Clone + Debug + DeserializeOwned,
{
    let api = Api::<K>::all(release.client.clone());
    // In this order, a policy that has just got its webhook is never taken for absent.
    let webhooks = api.list(&ListParams::default()).await.context("cannot list the webhooks")?;
    let policies = release.policies().await?;
    for webhook in webhooks {
        let note = |key: &str| webhook.annotations().get(key).filter(|text| !text.is_empty());
        let Some(owner) = note("kubewardenPolicyName").filter(|name| release.plan.names.contains(*name))
        else {
            continue;
        };
        // Until a policy is live with its other kind, this one is all that enforces it.
        let policy = policies.iter().find(|policy| policy.name == *owner);
        let is_orphan = policy.is_none_or(|policy| policy.spec.mutating != is_mutating && policy.is_active);
        if is_orphan && note("kubewardenPolicyNamespace").is_none() {
            let name = webhook.name_any();
            info!("deleting the {} {name}, which no policy has", K::kind(&()));
            let deleted = api.delete(&name, &DeleteParams::default()).await;
            unless_gone(deleted).with_context(|| format!("cannot delete the webhook {name}"))?;
        }
    }
    Ok(())
}
