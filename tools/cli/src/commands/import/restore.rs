//! The counts that the old tool holds, and the commands that give them back.

use anyhow::{Result, anyhow, ensure};
use serde_json::Value;
use wherewhen_shared::text::message::{names, quote};
use wherewhen_shared::text::names::{namespace, object_name};

use super::findings::Findings;
use crate::objects::object::ObjectId;
use crate::output::shell::word;

pub struct Restore {
    object: ObjectId,
    arguments: String,
    /// A JSON merge patch.
    patch: Value,
}

impl Restore {
    pub fn new(object: ObjectId, patch: Value) -> Result<Self> {
        Ok(Self { arguments: kubectl_arguments(&object)?, object, patch })
    }
}

/// As `deployment.apps/web -n shop`. Fails on any name that a shell or kubectl could take for something else.
pub fn kubectl_arguments(id: &ObjectId) -> Result<String> {
    let resource = format!("{}.{}", id.kind.to_lowercase(), id.group);
    let resource = resource.trim_end_matches('.');
    ensure!(object_name(resource).is_ok(), "{} is not the name of a kind", quote(resource));
    object_name(&id.name).map_err(|problem| anyhow!(problem))?;
    if id.namespace.is_empty() {
        return Ok(format!("{resource}/{}", id.name));
    }
    namespace(&id.namespace).map_err(|problem| anyhow!(problem))?;
    Ok(format!("{resource}/{} -n {}", id.name, id.namespace))
}

/// A patch goes through admission, which `kubectl scale` does not. So a rule that is open takes the count as
/// the owner's, and no pod starts.
pub fn commands(restores: &[Restore], tool: &str, findings: &mut Findings) -> String {
    if restores.is_empty() {
        findings.note(format_args!("found nothing that is asleep under {tool}"));
    }
    let command = |Restore { arguments, patch, .. }: &Restore| {
        format!("kubectl patch {arguments} --type merge -p {}\n", word(&patch.to_string()))
    };
    restores.iter().map(command).collect()
}

/// `before` is the step after which the counts would be lost.
pub fn report(restores: &[Restore], tool: &str, before: &str, findings: &mut Findings) {
    if !restores.is_empty() {
        findings.asleep(format_args!(
            "{tool} holds the counts of {}. Before you {before}, save the commands that --restore prints",
            names(restores.iter().map(|restore| &restore.object))
        ));
    }
}
