//! Bringing one object up to date.

use std::collections::BTreeSet;

use serde_json::json;
use wherewhen_shared::text::keys;
use wherewhen_shared::text::message::names;

use super::api::{Api, Failure, Reply};
use crate::clock::WallTime;
use crate::watching::{Key, Object, Recipients};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    /// An empty patch, for an object that is due.
    Wake,
    /// The same, but only if a dry run shows that a policy would change something.
    DryRun { may_override: bool },
    /// Only the dry run, for the savings metrics. It writes nothing, so it can never cause another.
    Measure,
}

#[derive(Debug)]
pub struct Job {
    pub key: Key,
    pub task: Task,
    pub before: Object,
    pub started: WallTime,
    pub recipients: Recipients,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finding {
    Patched,
    /// A policy would override something, and was not let.
    LeftUndone,
    UpToDate,
    /// Nothing would change, and no policy said so.
    Unanswered,
    /// A policy would change something, and the task was only to measure.
    Postponed,
}

pub type Outcome = Result<(Reply, Finding), Failure>;

impl Job {
    pub async fn run(&self, api: &impl Api) -> Outcome {
        match self.task {
            Task::Wake => Ok((api.patch(&self.key, json!({}), false).await?, Finding::Patched)),
            Task::DryRun { may_override } => self.dry_run(api, may_override).await,
            Task::Measure => self.dry_run(api, false).await,
        }
    }

    /// The installs without whose answer a dry run does not count.
    pub fn awaited(&self) -> BTreeSet<String> {
        // Silence is no fault then, and the end of the rollout sweeps everything again.
        if self.recipients.is_changing {
            return BTreeSet::new();
        }
        let annotated = self.before.active_installs().map(|install| &install.id);
        self.recipients.sure.iter().chain(annotated).map(ToString::to_string).collect()
    }

    /// A real patch would run every other mutating webhook too, whether or not we need it.
    async fn dry_run(&self, api: &impl Api, may_override: bool) -> Outcome {
        let probe = json!({ "metadata": { "annotations": { keys::PROBE: "" } } });
        let tried = api.patch(&self.key, probe, true).await?;
        let mut reply = if tried.object.version == self.before.version {
            Reply { object: self.before.clone(), ..Reply::default() }
        } else {
            api.get(&self.key).await?
        };
        let would_change = tried.would_change || reply.object.managed != tried.object.managed;
        let finding = match would_change {
            true if self.task == Task::Measure => Finding::Postponed,
            true if may_override || !tried.object.has_baseline() => Finding::Patched,
            true => Finding::LeftUndone,
            false if tried.answered.is_empty() => Finding::Unanswered,
            false => Finding::UpToDate,
        };
        if finding == Finding::Patched {
            reply = api.patch(&self.key, json!({}), false).await?;
        }

        let silent = names(self.awaited().into_iter().filter(|install| !tried.answered.contains(install)));
        if silent.is_empty() {
            return Ok((
                Reply { answered: tried.answered, matches: tried.matches, requests: tried.requests, ..reply },
                finding,
            ));
        }
        let why = match tried.warnings.as_slice() {
            [] => "it is failing open, or is not sent this object".to_owned(),
            warnings => warnings.join("; "),
        };
        Err(Failure::Transient(format!("no answer from {silent}: {why}")))
    }
}

#[cfg(test)]
mod tests;
