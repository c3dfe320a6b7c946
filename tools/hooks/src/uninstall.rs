//! Before `helm uninstall` removes anything.

use anyhow::{Result, ensure};
use serde_json::{Map, Value, json};
use tracing::info;

use crate::objects;
use crate::policy::{self, Policy};
use crate::release::Release;
use crate::webhooks;

pub async fn run(release: &Release) -> Result<()> {
    let policies = release.policies().await?;
    // The output of `helm template` has this Job too, and applying that must not remove anything.
    if policies.iter().any(|policy| policy.annotations.get("meta.helm.sh/release-name").is_none()) {
        return only_check(release, &policies).await;
    }
    // A verifying policy would refuse what a drained policy no longer writes.
    release
        .delete(&policies.iter().filter(|policy| policy::is_verifying(policy)).collect::<Vec<_>>())
        .await?;
    drain(release, &policies).await?;

    let policies = release.policies().await?;
    let left = objects::restore(release, &policies, |_| true).await?;
    ensure!(
        left.is_empty(),
        "the release was not removed, because these objects do not have their owners' values back:\n{}\
         The rules are dropped already. Check that the policy server runs and that nothing refuses these writes, and run `helm uninstall` again: \
         it goes on from here. `helm uninstall --no-hooks` removes the release and leaves the objects as they are.",
        objects::listing(&left)
    );
    // Helm would take the policy server's reads away while the webhooks still call it.
    release.delete(&policies.iter().collect::<Vec<_>>()).await?;
    webhooks::remove_orphans(release).await
}

async fn drain(release: &Release, policies: &[Policy]) -> Result<()> {
    // One that never got a webhook has written nothing.
    let may_hold = |policy: &Policy| policy.install().is_some() && policy.has_webhook;
    for policy in policies.iter().filter(|policy| policy.install().is_some()) {
        let dropped: Map<_, _> = policy::overriding_settings(policy)
            .into_iter()
            .map(|key| (key.to_owned(), Value::Null))
            .collect();
        if !dropped.is_empty() {
            info!("dropping the rules of {}", policy.name);
            release.patch(policy, json!({ "spec": { "settings": dropped } })).await?;
        }
    }
    // If the rollout never ends, what counts is still whether any object is held.
    if policies.iter().any(may_hold) {
        release.await_rollout(may_hold).await?;
    }
    Ok(())
}

async fn only_check(release: &Release, policies: &[Policy]) -> Result<()> {
    let mut held = objects::find(release, policies).await?;
    held.retain(|object| object.has_baseline);
    ensure!(
        held.is_empty(),
        "Helm did not install these policies, so they are left as they are, and these objects still hold values that they wrote:\n{}\
         To remove them, first set `drain: true` and wait until the objects are restored.",
        objects::listing(&held)
    );
    Ok(())
}
