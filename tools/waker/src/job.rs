//! One visit to one object.

use std::time::Duration;

use serde_json::json;

use crate::object::{Key, Summary};
use crate::resource::Resource;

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
    pub started: i64,
}

#[derive(Debug)]
pub enum Outcome {
    Replied(Summary),
    Gone,
    /// The API server is overloaded, so all patches wait this many milliseconds.
    Throttled(i64),
    Failed {
        cause: String,
        is_passing: bool,
    },
}

impl Job {
    pub async fn run(&self, resource: &Resource) -> Outcome {
        match tokio::time::timeout(TIME_LIMIT, self.request(resource)).await {
            Ok(Ok(summary)) => summary.map_or(Outcome::Gone, Outcome::Replied),
            Ok(Err(kube::Error::Api(status))) => match status.code {
                404 => Outcome::Gone,
                429 => Outcome::Throttled(
                    i64::from(status.details.map_or(0, |details| details.retry_after_seconds).clamp(1, 60))
                        * 1000,
                ),
                code => Outcome::Failed {
                    cause: status.message,
                    is_passing: matches!(code, 401 | 408 | 409 | 500..),
                },
            },
            Ok(Err(error)) => Outcome::Failed { cause: error.to_string(), is_passing: true },
            Err(_) => Outcome::Failed { cause: "no reply in time".to_owned(), is_passing: true },
        }
    }

    async fn request(&self, resource: &Resource) -> kube::Result<Option<Summary>> {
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
