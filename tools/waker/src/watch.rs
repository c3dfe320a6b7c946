//! Watches, turned into one stream of news.

use std::time::Duration;

use futures::stream::{self, LocalBoxStream};
use futures::{StreamExt, TryStreamExt};
use kube::api::{Api, ApiResource, DynamicObject, GroupVersionKind};
use kube::runtime::WatchStreamExt;
use kube::runtime::utils::Backoff;
use kube::runtime::watcher::{self, Event, watcher};
use kube::{Client, ResourceExt};
use serde_json::Value;

use crate::object::{Key, Summary};
use crate::resource::{Metadata, Resource, Wanted};

const REDISCOVERY: Duration = Duration::from_secs(10);
/// Small pages keep a list of large objects from being held all at once.
const PAGE: u32 = 250;

/// kube's own backoff grows to a minute, in which rule changes would go unseen.
struct Steady;

impl Iterator for Steady {
    type Item = Duration;

    fn next(&mut self) -> Option<Duration> {
        Some(Duration::from_secs(3))
    }
}

impl Backoff for Steady {
    fn reset(&mut self) {}
}

pub enum News {
    Found(usize, Resource),
    /// The cluster does not have this resource.
    Absent(usize),
    /// A full list begins, and ends. Objects that were not seen in between are gone.
    Listing(usize),
    Listed(usize),
    /// `None` for an object that is gone, or is not to be patched.
    Seen(Key, Option<Summary>),
    /// A policy's generation, while it is active.
    Policy(String, Option<i64>),
    Trouble(String),
}

pub fn objects(client: Client, position: usize, wanted: Wanted) -> LocalBoxStream<'static, News> {
    let attempt = move |round: u64| {
        let (client, wanted) = (client.clone(), wanted.clone());
        async move {
            if round > 0 {
                tokio::time::sleep(REDISCOVERY).await;
            }
            let just = |news| stream::iter([news]).boxed_local();
            match wanted.discover(&client).await {
                // A watch never ends, so no further round follows this one.
                Ok(Some(resource)) => just(News::Found(position, resource.clone()))
                    .chain(follow(position, resource, wanted.name))
                    .boxed_local(),
                Ok(None) => just(News::Absent(position)),
                Err(error) => just(News::Trouble(format!("cannot look up {}: {error}", wanted.name))),
            }
        }
    };
    stream::iter(0..).then(attempt).flatten().boxed_local()
}

fn news<K: kube::Resource>(
    position: usize,
    event: Event<K>,
    summarise: impl Fn(&K) -> Option<Summary>,
) -> News {
    match event {
        Event::Init => News::Listing(position),
        Event::InitDone => News::Listed(position),
        Event::InitApply(object) | Event::Apply(object) => {
            News::Seen(Key::of(position, object.meta()), summarise(&object))
        }
        Event::Delete(object) => News::Seen(Key::of(position, object.meta()), None),
    }
}

fn follow(position: usize, resource: Resource, name: String) -> LocalBoxStream<'static, News> {
    let config = watcher::Config::default().page_size(PAGE);
    let events = if resource.holds_rules {
        let events = watcher(resource.api::<DynamicObject>(""), config).backoff(Steady);
        events
            .map_ok(move |event| news(position, event, |object| resource.summarise_whole(object)))
            .boxed_local()
    } else {
        let events = watcher(resource.api::<Metadata>(""), config).backoff(Steady);
        events.map_ok(move |event| news(position, event, |object| resource.summarise(object))).boxed_local()
    };
    events
        .map(move |event| {
            event.unwrap_or_else(|error| News::Trouble(format!("cannot watch {name}: {error}")))
        })
        .boxed_local()
}

/// By name, so that RBAC can grant this one policy alone.
pub fn policy(client: Client, name: &str) -> LocalBoxStream<'static, News> {
    let kind = GroupVersionKind::gvk("policies.kubewarden.io", "v1", "ClusterAdmissionPolicy");
    let api = Api::<DynamicObject>::all_with(client, &ApiResource::from_gvk(&kind));
    let policies = watcher(api, watcher::Config::default().fields(&format!("metadata.name={name}")))
        .backoff(Steady)
        .applied_objects();
    let name = name.to_owned();
    let news = policies.map(move |policy| match policy {
        Ok(policy) => News::Policy(policy.name_any(), active_generation(&policy)),
        Err(error) => News::Trouble(format!("cannot watch the policy {name}: {error}")),
    });
    news.boxed_local()
}

/// While new settings roll out, `policyStatus` stays `active` and only the condition turns false.
fn active_generation(policy: &DynamicObject) -> Option<i64> {
    let status = policy.data.get("status")?;
    let mut conditions = status.get("conditions").and_then(Value::as_array).into_iter().flatten();
    let is = |holder: &Value, key, text: &str| holder.get(key).is_some_and(|value| value == text);
    let is_active = is(status, "policyStatus", "active")
        && !conditions
            .any(|condition| is(condition, "type", "PolicyActive") && is(condition, "status", "False"));
    if is_active { policy.metadata.generation } else { None }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn object(members: Value) -> DynamicObject {
        serde_json::from_value(members).unwrap()
    }

    #[test]
    fn a_policy_is_active_only_once_its_settings_have_rolled_out() {
        let table = [
            (json!(null), None),
            (json!({ "policyStatus": "pending" }), None),
            (
                json!({ "policyStatus": "active", "conditions": [{ "type": "PolicyActive", "status": "False" }] }),
                None,
            ),
            (
                json!({ "policyStatus": "active", "conditions": [{ "type": "PolicyActive", "status": "True" }] }),
                Some(3),
            ),
        ];
        for (status, generation) in table {
            let policy = object(json!({ "metadata": { "generation": 3 }, "status": status }));
            assert_eq!(active_generation(&policy), generation, "{status}");
        }
    }

    #[test]
    fn a_deletion_is_news_without_a_summary() {
        let web = || object(json!({ "metadata": { "namespace": "a", "name": "web" } }));
        let heard = |event| news(2, event, |_| Some(Summary::default()));
        let key = Key { namespace: "a".into(), resource: 2, name: "web".into() };
        assert!(matches!(heard(Event::InitApply(web())), News::Seen(seen, Some(_)) if seen == key));
        assert!(matches!(heard(Event::Delete(web())), News::Seen(seen, None) if seen == key));
        assert!(matches!([heard(Event::Init), heard(Event::InitDone)], [News::Listing(2), News::Listed(2)]));
    }
}
