//! Around an install, an upgrade or a rollback.

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use tracing::info;

use super::holdings::{self, Holding};
use super::plan::Plan;
use super::policy::{Policy, RETIRING, TWIN};
use super::release::Release;
use super::webhooks;
use crate::install::Install;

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
    let is_unchanged_twin = planned
        .is_some_and(|planned| !planned.is_held && planned.annotations.get(TWIN) == policy.annotation(TWIN));
    match planned {
        // Helm would take the policy server and its reads away at the same moment.
        _ if plan.policies.is_empty() => Fate::Deleted,
        // During a rollout, one pod would refuse what another has written.
        _ if policy.is_twin() && !is_unchanged_twin => Fate::Deleted,
        None if plan.policies.iter().any(|planned| planned.aliases.contains(&policy.name)) => {
            Fate::KeptMeanwhile
        }
        _ => Fate::LeftToHelm,
    }
}

pub async fn before(release: &Release<'_>) -> Result<()> {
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

async fn refuse_to_strand(release: &Release<'_>) -> Result<()> {
    let planned: Vec<_> =
        release.plan.policies.iter().filter_map(|planned| Install::of_spec(&planned.spec)).collect();
    let is_stranded = |holding: &Holding| {
        holding.has_baseline && !planned.iter().any(|install| holding.is_within_reach_of(install))
    };
    let (drained, ruling): (Vec<_>, Vec<_>) =
        release.policies().await?.into_iter().partition(|policy| policy.overriding_settings().is_empty());
    let mut stranded = holdings::find(release, &ruling).await?;
    stranded.retain(is_stranded);
    ensure!(
        stranded.is_empty(),
        "nothing was changed, because no policy would be left to give these objects their owners' values back:\n{}\
         First upgrade with the old values and `drain: true` on each policy named here (policies.NAME.drain). Then make this change.",
        holdings::listing(&stranded)
    );
    let left = holdings::restore(release, &drained, is_stranded).await?;
    ensure!(
        left.is_empty(),
        "the upgrade was not made, because these objects are not restored yet:\n{}\
         Remove what is in the way, or give a longer hooks.timeout and --timeout, and upgrade again.",
        holdings::listing(&left)
    );
    Ok(())
}

pub async fn after(release: &Release<'_>) -> Result<()> {
    require_rollout(release).await?;
    let policies = release.policies().await?;
    let (mut retired, mut has_changed) = (Vec::new(), false);
    for policy in &policies {
        match (release.plan.named(&policy.name), policy.annotation(RETIRING)) {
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

async fn require_rollout(release: &Release<'_>) -> Result<()> {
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

    fn installed(name: &str, twin: Option<&str>) -> Policy {
        let annotations = twin.map(|digest| json!({ TWIN: digest }));
        let object = json!({ "metadata": { "name": name, "annotations": annotations }, "spec": { "mutating": false } });
        Policy::new(serde_json::from_value(object).unwrap())
    }

    #[test]
    fn a_replaced_policy_stays_and_a_changed_twin_goes() {
        let twin = |name: &str, is_held: bool| json!({ "name": name, "aliases": [name], "annotations": { TWIN: "new" }, "isHeld": is_held, "spec": {} });
        let successor =
            json!({ "name": "a-mutate", "aliases": ["a", "a-mutate"], "annotations": {}, "spec": {} });
        let full = plan(json!([successor, twin("b-verify", false), twin("c-verify", true)]));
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
