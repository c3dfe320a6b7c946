//! One request, and what the waker reads from its answer.

use std::time::Duration;

use serde_json::Value;
use wherewhen_client::{Lean, Resource};
use wherewhen_shared::contract::ProbeAnswer;
use wherewhen_shared::text::keys;

use crate::watching::{Key, Object, Requests, RuleTag};

const TIMEOUT: Duration = Duration::from_secs(60);
/// Real answers to a dry run are shorter, and an owner could store any.
const LONGEST_ANSWERS: usize = 1 << 16;

#[derive(Clone, Debug, Default)]
pub struct Reply {
    pub object: Object,
    pub warnings: Vec<String>,
    /// The rest is for a dry run: the installs that have answered it, as `scheduled-scaler.tenants`.
    pub answered: Vec<String>,
    pub would_change: bool,
    /// The rule objects that match.
    pub matches: Vec<RuleTag>,
    pub requests: Requests,
}

#[derive(Clone, Debug)]
pub enum Failure {
    /// The object is deleted, or is no longer to be patched.
    Gone,
    /// The API server is overloaded, so all patches wait this long.
    Throttled(Duration),
    /// An API server that has just started refuses everyone, until it has read its roles.
    Forbidden(String),
    /// The same request may well succeed in a moment.
    Transient(String),
    Rejected(String),
}

impl Failure {
    pub fn of(error: kube::Error, key: &Key) -> Self {
        let kube::Error::Api(status) = error else { return Self::Transient(error.to_string()) };
        let details = status.details.as_ref();
        match status.code {
            // Otherwise it is the version or the resource that is gone.
            404 if details.is_some_and(|details| details.name == *key.name) => Self::Gone,
            403 => Self::Forbidden(status.message),
            429 => {
                let seconds = details.map_or(0, |details| details.retry_after_seconds);
                Self::Throttled(Duration::from_secs(seconds.clamp(1, 60).into()))
            }
            401 | 404 | 408 | 409 | 500.. => Self::Transient(status.message),
            _ => Self::Rejected(status.message),
        }
    }

    pub fn cause(&self) -> &str {
        match self {
            Self::Gone => "it was deleted or replaced meanwhile",
            Self::Throttled(_) => "the API server asked for a pause",
            Self::Forbidden(cause) | Self::Transient(cause) | Self::Rejected(cause) => cause,
        }
    }
}

/// The objects of one resource.
pub trait Api {
    async fn get(&self, key: &Key) -> Result<Reply, Failure>;

    async fn patch(&self, key: &Key, body: Value, dry_run: bool) -> Result<Reply, Failure>;
}

async fn reply(
    resource: &Resource,
    key: &Key,
    request: impl Future<Output = kube::Result<(Lean, Vec<String>)>>,
) -> Result<Reply, Failure> {
    let answer = tokio::time::timeout(TIMEOUT, request).await;
    let answer = answer.map_err(|_| Failure::Transient("no reply in time".to_owned()))?;
    let (read, warnings) = answer.map_err(|error| Failure::of(error, key))?;
    let probe = read.metadata.annotations.as_ref().and_then(|annotations| annotations.get(keys::PROBE));
    let probe = probe.filter(|text| text.len() <= LONGEST_ANSWERS);
    let mut reply =
        Reply { object: Object::read(resource, &read).ok_or(Failure::Gone)?, warnings, ..Reply::default() };
    reply.requests = probe.map(|text| Requests::in_answers(text)).unwrap_or_default();
    for answer in probe.into_iter().flat_map(|text| ProbeAnswer::all_in(text)) {
        reply.answered.push(keys::for_instance(answer.policy, answer.instance).into_owned());
        reply.would_change |= answer.changes;
        reply.matches.extend(answer.rule_objects().map(|name| RuleTag::of(answer.policy, name)));
    }
    Ok(reply)
}

impl Api for Resource {
    async fn get(&self, key: &Key) -> Result<Reply, Failure> {
        reply(self, key, self.get(&key.namespace, &key.name)).await
    }

    async fn patch(&self, key: &Key, body: Value, dry_run: bool) -> Result<Reply, Failure> {
        reply(self, key, self.patch(&key.namespace, &key.name, body, dry_run)).await
    }
}
