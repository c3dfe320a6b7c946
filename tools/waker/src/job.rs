//! One visit to one object.

use std::collections::BTreeSet;
use std::time::Duration;

use serde_json::{Value, json};

use crate::clock::WallTime;
use crate::install::InstallId;
use crate::object::{Key, Summary};
use wherewhen_shared::rules::Observed;
use wherewhen_shared::text::keys;
use wherewhen_shared::text::message::names;

const TIME_LIMIT: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    Wake,
    /// Wake only if a dry run shows that a policy would change something.
    Look {
        may_override: bool,
    },
    SetAffectedResources(u64),
    /// Writes the job's `observed` to a rule object.
    Report,
}

#[derive(Debug)]
pub struct Job {
    pub key: Key,
    pub task: Task,
    pub before: Summary,
    pub started: WallTime,
    /// The installs that must answer a look.
    pub awaited: BTreeSet<InstallId>,
    /// Whether it is certain that none will answer.
    pub is_sent_to_none: bool,
    pub observed: Option<Observed>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finding {
    Patched,
    /// A policy would override something, and was not let.
    LeftUndone,
    UpToDate,
    /// Nothing would change, and no policy said so.
    Unattended,
}

#[derive(Debug)]
pub enum Outcome {
    Replied(Summary, Finding),
    Gone,
    /// The API server is overloaded, so all patches wait this long.
    Throttled(Duration),
    /// An API server that has just started refuses everyone, until it has read its roles.
    Forbidden(String),
    Failed {
        cause: String,
        is_passing: bool,
    },
}

/// The objects of one resource. `None` is one that is never to be patched.
pub trait Objects {
    async fn get(&self, key: &Key) -> kube::Result<Option<Summary>>;

    async fn patch(&self, key: &Key, body: Value, dry_run: bool) -> kube::Result<Option<Summary>>;
}

impl Job {
    pub async fn run(&self, resource: &impl Objects) -> Outcome {
        match tokio::time::timeout(TIME_LIMIT, self.request(resource)).await {
            Ok(Ok(outcome)) => outcome,
            Ok(Err(kube::Error::Api(status))) => match status.code {
                // Otherwise it is the version or the resource that is gone.
                404 if status.details.as_ref().is_some_and(|details| details.name == *self.key.name) => {
                    Outcome::Gone
                }
                403 => Outcome::Forbidden(status.message),
                429 => {
                    let seconds = status.details.map_or(0, |details| details.retry_after_seconds);
                    Outcome::Throttled(Duration::from_secs(seconds.clamp(1, 60).into()))
                }
                code => Outcome::Failed {
                    cause: status.message,
                    is_passing: matches!(code, 401 | 404 | 408 | 409 | 500..),
                },
            },
            Ok(Err(error)) => Outcome::Failed { cause: error.to_string(), is_passing: true },
            Err(_) => Outcome::Failed { cause: "no reply in time".to_owned(), is_passing: true },
        }
    }

    async fn request(&self, resource: &impl Objects) -> kube::Result<Outcome> {
        match self.task {
            Task::Wake => self.patch(resource, json!({})).await,
            Task::SetAffectedResources(count) => {
                self.patch(resource, json!({ "status": { "affectedResources": count } })).await
            }
            Task::Report => self.patch(resource, json!({ "status": { "observed": self.observed } })).await,
            Task::Look { may_override } => self.look(resource, may_override).await,
        }
    }

    async fn patch(&self, resource: &impl Objects, body: Value) -> kube::Result<Outcome> {
        let reply = resource.patch(&self.key, body, false).await?;
        Ok(reply.map_or(Outcome::Gone, |reply| Outcome::Replied(reply, Finding::Patched)))
    }

    /// A real patch would run every other mutating webhook too, whether or not we need it.
    async fn look(&self, resource: &impl Objects, may_override: bool) -> kube::Result<Outcome> {
        let probe = json!({ "metadata": { "annotations": { keys::PROBE: "" } } });
        let Some(would_be) = resource.patch(&self.key, probe, true).await? else { return Ok(Outcome::Gone) };
        let stored = if would_be.version == self.before.version {
            Some(self.before.clone())
        } else {
            resource.get(&self.key).await?
        };
        let Some(stored) = stored else { return Ok(Outcome::Gone) };

        let would_change =
            stored.managed != would_be.managed || would_be.answers.iter().any(|(_, changes)| *changes);
        let mut outcome = match (would_change, would_be.answers.is_empty()) {
            (true, _) if may_override || !would_be.has_baseline() => self.patch(resource, json!({})).await?,
            (true, _) => Outcome::Replied(stored, Finding::LeftUndone),
            (false, true) => Outcome::Replied(stored, Finding::Unattended),
            (false, false) => Outcome::Replied(stored, Finding::UpToDate),
        };
        if let Outcome::Replied(reply, _) = &mut outcome {
            reply.matches = would_be.matches;
        }
        let is_silent =
            |install: &&InstallId| would_be.answers.iter().all(|(answering, _)| answering != *install);
        let why = match would_be.warnings.as_slice() {
            [] => "it is failing open, or is not sent this object".to_owned(),
            warnings => warnings.join("; "),
        };
        Ok(match names(self.awaited.iter().filter(is_silent)) {
            silent if silent.is_empty() => outcome,
            silent => Outcome::Failed { cause: format!("no answer from {silent}: {why}"), is_passing: true },
        })
    }
}

#[cfg(test)]
mod tests;
