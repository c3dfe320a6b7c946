//! Objects whose manifests leave a field empty, for a policy to fill in. Without that policy, the next sync stores
//! the empty field, and a delivery system may then delete an application from every cluster.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use tracing::warn;
use wherewhen_shared::contract::{Placement, When, WrittenFields};

use crate::objects::{self, Object};
use crate::policy::Policy;
use crate::release::Release;

/// On a policy: it may be removed, whatever depends on it.
const ABANDON: &str = "wherewhen.policy/abandon-written-fields";

/// `None` unless the policy fills in fields.
fn writing(policy: &Policy) -> Option<(Placement, WrittenFields)> {
    let placement = policy.known?.placement?;
    let fields = placement.written_fields?;
    let is_writing = policy.spec.mutating && !policy.is_monitoring();
    (is_writing && When::Set.holds(policy.settings().get(fields.setting))).then_some((placement, fields))
}

pub fn resources(policies: &[Policy]) -> BTreeSet<String> {
    let writers = policies.iter().filter(|policy| writing(policy).is_some());
    writers.flat_map(|policy| policy.webhook.resources()).collect()
}

fn is_written_by(policy: &Policy, object: &Object, annotations: &BTreeMap<&str, &str>) -> bool {
    let Some((placement, fields)) = writing(policy) else { return false };
    let is_annotated = placement.key.is_some_and(|key| annotations.contains_key(key));
    let may_be_placed = is_annotated || !policy.settings().get(fields.moved_by).is_null();
    may_be_placed && object.is_sent_to(policy)
}

/// The objects that would lose their writer.
pub struct Abandoned {
    objects: Vec<Object>,
    policies: BTreeSet<String>,
}

impl Abandoned {
    /// `None` if there are none, or if the operator has agreed to it.
    pub async fn find(release: &Release, installed: &[Policy], planned: &[Policy]) -> Result<Option<Self>> {
        if release.plan.abandon_written_fields {
            return Ok(None);
        }
        let guarded = installed
            .iter()
            .filter(|policy| policy.annotations.get(ABANDON).is_none_or(|text| text != "true"));
        let mut found = Self { objects: Vec::new(), policies: BTreeSet::new() };
        let collect = |object: Object, annotations: &BTreeMap<&str, &str>| {
            let writes = |policy: &&Policy| is_written_by(policy, &object, annotations);
            if let Some(writer) = guarded.clone().find(writes)
                && planned.iter().find(writes).is_none()
            {
                found.policies.insert(writer.name.clone());
                found.objects.push(object);
            }
        };
        objects::visit(release, resources(installed), collect).await?;
        Ok((!found.objects.is_empty()).then_some(found))
    }

    pub fn danger(&self) -> String {
        format!(
            "no policy would be left to fill in the writeTo fields of these objects: {}. The next sync would empty those fields, \
             which can delete an application from its clusters. First put their present values into the objects' manifests.",
            objects::listing(&self.objects, Object::title)
        )
    }

    /// For a release that is being removed, whose values can no longer be changed.
    pub fn command_to_agree(&self) -> String {
        let names: Vec<_> = self.policies.iter().map(String::as_str).collect();
        format!("kubectl annotate clusteradmissionpolicy {} {ABANDON}=true", names.join(" "))
    }
}

/// A field that was emptied while no policy wrote it is filled in again by any write.
pub async fn refill(release: &Release, policies: &[Policy]) -> Result<()> {
    let mut written = Vec::new();
    let collect = |object: Object, annotations: &BTreeMap<&str, &str>| {
        if policies.iter().any(|policy| is_written_by(policy, &object, annotations)) {
            written.push(object);
        }
    };
    objects::visit(release, resources(policies), collect).await?;
    // One object that refuses writes is no reason to fail an upgrade that is otherwise done.
    for (title, cause) in objects::patch_all(release, written.iter()).await {
        warn!("cannot bring the writeTo fields of {title} up to date: {cause}");
    }
    Ok(())
}
