//! One visit to one object.

use std::time::Duration;

use serde_json::{Value, json};

use crate::clock::WallTime;
use crate::object::{Key, Summary};

const TIME_LIMIT: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    Wake,
    /// Wake only if a dry run shows that a policy would change something.
    Sweep,
    SetAffectedResources(u64),
}

#[derive(Debug)]
pub struct Job {
    pub key: Key,
    pub task: Task,
    pub before: Summary,
    pub started: WallTime,
}

#[derive(Debug)]
pub enum Outcome {
    Replied(Summary),
    Gone,
    /// The API server is overloaded, so all patches wait this long.
    Throttled(Duration),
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
            Ok(Ok(summary)) => summary.map_or(Outcome::Gone, Outcome::Replied),
            Ok(Err(kube::Error::Api(status))) => match status.code {
                404 => Outcome::Gone,
                429 => {
                    let seconds = status.details.map_or(0, |details| details.retry_after_seconds);
                    Outcome::Throttled(Duration::from_secs(seconds.clamp(1, 60).into()))
                }
                code => Outcome::Failed {
                    cause: status.message,
                    is_passing: matches!(code, 401 | 408 | 409 | 500..),
                },
            },
            Ok(Err(error)) => Outcome::Failed { cause: error.to_string(), is_passing: true },
            Err(_) => Outcome::Failed { cause: "no reply in time".to_owned(), is_passing: true },
        }
    }

    async fn request(&self, resource: &impl Objects) -> kube::Result<Option<Summary>> {
        let body = match self.task {
            Task::SetAffectedResources(count) => json!({ "status": { "affectedResources": count } }),
            Task::Wake => json!({}),
            // A real patch would run every other mutating webhook too, whether or not we need it.
            Task::Sweep => {
                let Some(would_be) = resource.patch(&self.key, json!({}), true).await? else {
                    return Ok(None);
                };
                let stored = if would_be.version == self.before.version {
                    Some(self.before.clone())
                } else {
                    resource.get(&self.key).await?
                };
                if stored.as_ref().is_none_or(|stored| stored.managed == would_be.managed) {
                    return Ok(stored);
                }
                json!({})
            }
        };
        resource.patch(&self.key, body, false).await
    }
}

#[cfg(test)]
mod tests;
