//! Around an install, an upgrade or a rollback.

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use tracing::info;

use crate::objects::{self, Annotated};
use crate::plan::Plan;
use crate::policy::{self, Policy, RETIRING, VERIFY_DIGEST};
use crate::release::Release;
use crate::webhooks;

const KEEP: &str = "helm.sh/resource-policy";

/// What is to become of an installed policy before Helm applies the plan.
#[derive(Debug, PartialEq, Eq)]
enum Fate {
    LeftToHelm,
    /// Its webhook must go before any pod has the new settings.
    Deleted,
    /// Its successor gets a webhook only after the rollout.
    KeptMeanwhile,
}

fn fate(policy: &Policy, plan: &Plan) -> Fate {
    let planned = plan.named(&policy.name);
    let is_unchanged = planned.is_some_and(|planned| {
        !planned.is_held && planned.annotations.get(VERIFY_DIGEST) == policy.annotations.get(VERIFY_DIGEST)
    });
    match planned {
        // Helm would take the policy server and its reads away at the same moment.
        _ if plan.policies.is_empty() => Fate::Deleted,
        // During a rollout, one pod would refuse what another has written.
        _ if policy::is_verifying(policy) && !is_unchanged => Fate::Deleted,
        None if plan.policies.iter().any(|planned| planned.aliases.contains(&policy.name)) => {
            Fate::KeptMeanwhile
        }
        _ => Fate::LeftToHelm,
    }
}

pub async fn before(release: &Release) -> Result<()> {
    let faults = release.plan.faults()?;
    ensure!(
        faults.is_empty(),
        "nothing was changed, because the settings are not valid:\n{}",
        faults.join("\n")
    );
    refuse_to_strand(release).await?;

    webhooks::remove_orphans(release).await?;
    let mut policies = release.policies().await?;
    policies.retain(|policy| release.plan.names.contains(&policy.name));
    let with_fate = |wanted| policies.iter().filter(move |policy| fate(policy, &release.plan) == wanted);
    for policy in with_fate(Fate::KeptMeanwhile) {
        info!("keeping the policy {} until its successor is active", policy.name);
        release
            .patch(policy, json!({ "metadata": { "annotations": { KEEP: "keep", RETIRING: "true" } } }))
            .await?;
    }
    release.delete(&with_fate(Fate::Deleted).collect::<Vec<_>>()).await
}

async fn refuse_to_strand(release: &Release) -> Result<()> {
    let planned = release.plan.read_policies()?;
    let is_stranded = |object: &Annotated| {
        object.has_baseline && !planned.iter().any(|policy| object.is_restorable_by(policy))
    };
    let (drained, ruling): (Vec<_>, Vec<_>) = release
        .policies()
        .await?
        .into_iter()
        .partition(|policy| policy::overriding_settings(policy).is_empty());
    let mut stranded = objects::find(release, &ruling).await?;
    stranded.retain(is_stranded);
    ensure!(
        stranded.is_empty(),
        "nothing was changed, because no policy would be left to give these objects their owners' values back:\n{}\
         First upgrade with the old values and `drain: true` on each policy named here (policies.NAME.drain). Then make this change.",
        objects::listing(&stranded)
    );
    let left = objects::restore(release, &drained, is_stranded).await?;
    ensure!(
        left.is_empty(),
        "the upgrade was not made, because these objects are not restored yet:\n{}\
         Remove what is in the way, or give a longer hooks.timeout and --timeout, and upgrade again.",
        objects::listing(&left)
    );
    Ok(())
}

pub async fn after(release: &Release) -> Result<()> {
    require_rollout(release).await?;
    let policies = release.policies().await?;
    let mut retired = Vec::new();
    let mut has_changed = false;
    for policy in &policies {
        match (release.plan.named(&policy.name), policy.annotations.get(RETIRING)) {
            (None, Some(_)) => retired.push(policy),
            // An upgrade that was to replace it has been undone.
            (Some(_), Some(_)) => {
                release
                    .patch(policy, json!({ "metadata": { "annotations": { KEEP: null, RETIRING: null } } }))
                    .await?;
            }
            (Some(planned), None) if planned.is_held => {
                let conditions = planned.spec.get("matchConditions").unwrap_or(&Value::Null);
                release.patch(policy, json!({ "spec": { "matchConditions": conditions } })).await?;
                has_changed = true;
            }
            _ => {}
        }
    }
    release.delete(&retired).await?;
    webhooks::remove_orphans(release).await?;
    if has_changed || !retired.is_empty() {
        require_rollout(release).await?;
    }
    Ok(())
}

async fn require_rollout(release: &Release) -> Result<()> {
    let behind = release.await_rollout(|policy| release.plan.named(&policy.name).is_some()).await?;
    ensure!(
        behind.is_empty(),
        "these policies did not become active in time: {}\n\
         The policy server's new pods are not ready; see their events and logs in Kubewarden's namespace. They may be unable to pull \
         their image or the modules. Any old pods go on with the old settings, but a changed `verify` is off. Put it right, and upgrade again.",
        behind.join(", ")
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plan(policies: Value) -> Plan {
        serde_json::from_value(json!({ "release": "r", "names": [], "policies": policies })).unwrap()
    }

    fn installed(name: &str, digest: Option<&str>) -> Policy {
        let annotations = digest.map(|digest| json!({ VERIFY_DIGEST: digest }));
        let object = json!({ "metadata": { "name": name, "annotations": annotations }, "spec": { "module": "m", "mutating": false, "rules": [] } });
        Policy::read(&object).unwrap()
    }

    #[test]
    fn a_replaced_policy_stays_and_a_changed_verifying_one_goes() {
        let verifying = |name: &str, is_held: bool| json!({ "name": name, "aliases": [name], "annotations": { VERIFY_DIGEST: "new" }, "isHeld": is_held, "spec": {} });
        let successor =
            json!({ "name": "a-mutate", "aliases": ["a", "a-mutate"], "annotations": {}, "spec": {} });
        let full = plan(json!([successor, verifying("b-verify", false), verifying("c-verify", true)]));
        let table = [
            ("a", None, Fate::KeptMeanwhile),
            ("a-mutate", None, Fate::LeftToHelm),
            ("disabled", None, Fate::LeftToHelm),
            ("b-verify", Some("new"), Fate::LeftToHelm),
            ("b-verify", Some("old"), Fate::Deleted),
            ("b-verify", None, Fate::Deleted),
            ("c-verify", Some("new"), Fate::Deleted),
            ("disabled-verify", Some("old"), Fate::Deleted),
        ];
        for (name, digest, expected) in table {
            assert_eq!(fate(&installed(name, digest), &full), expected, "{name} {digest:?}");
        }
        assert_eq!(fate(&installed("a", None), &plan(json!([]))), Fate::Deleted);
    }
}
