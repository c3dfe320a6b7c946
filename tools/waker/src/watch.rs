//! Watches, turned into one stream of news.

use std::future::ready;
use std::time::Duration;

use futures::stream::{self, LocalBoxStream};
use futures::{Stream, StreamExt, TryStreamExt};
use k8s_openapi::api::core::v1::Namespace;
use kube::api::{Api, ApiResource, DynamicObject, GroupVersionKind};
use kube::runtime::watcher::{self, Event, watcher};
use kube::{Client, ResourceExt};
use wherewhen_shared::text::keys;

use crate::labels::KeptLabels;
use crate::lean::{Metadata, Whole};
use crate::object::{Key, Summary, hash};
use crate::resource::{Resource, Wanted};
use crate::throttle::Throttle;

/// It does not grow, since rule changes go unseen meanwhile.
const RETRY: Duration = Duration::from_secs(4);
/// Small pages keep a list of large objects from being held all at once.
pub const PAGE: u32 = 25;
const PAGE_OF_WHOLE_OBJECTS: u32 = 5;

pub enum News {
    Found(usize, Resource),
    /// The cluster does not have this resource.
    Absent(usize),
    /// A full list begins, and ends. Objects that were not seen in between are gone.
    Listing(usize),
    Listed(usize),
    /// `None` for an object that is gone, or is not to be patched.
    Seen(Key, Option<Summary>),
    Broken(usize, String),
    /// `None` for a policy that is gone.
    Policy(String, Option<Box<DynamicObject>>),
    PolicyListed(String),
    PolicyBroken(String, String),
    /// `None` for one that is gone.
    Namespace(String, Option<NamespaceBrief>),
    NamespacesListed,
    NamespacesBroken(String),
}

pub struct NamespaceBrief {
    /// A hash of what the policies read of it.
    pub inputs: u64,
    pub labels: Option<KeptLabels>,
}

type Feed = LocalBoxStream<'static, News>;

/// One feed after another, with a rest between them.
fn repeated<F: Future<Output = Feed> + 'static>(throttle: Throttle, start: impl Fn() -> F + 'static) -> Feed {
    let attempt = move |round: u64| {
        let (throttle, feed) = (throttle.clone(), start());
        async move {
            if round > 0 {
                throttle.rest(RETRY).await;
            }
            feed.await
        }
    };
    stream::iter(0..).then(attempt).flatten().boxed_local()
}

/// Ends with the first error, without waiting for what follows it.
fn until_error<E: 'static>(
    events: impl Stream<Item = Result<News, E>> + 'static,
    broken: impl Fn(E) -> News + Clone + 'static,
) -> Feed {
    let next = move |events: Option<LocalBoxStream<'static, Result<News, E>>>| {
        let broken = broken.clone();
        async move {
            let mut events = events?;
            Some(match events.next().await? {
                Ok(news) => (news, Some(events)),
                Err(error) => (broken(error), None),
            })
        }
    };
    stream::unfold(Some(events.boxed_local()), next).boxed_local()
}

/// A watch that fails starts again from discovery, since its version may no longer be served.
pub fn objects(client: Client, throttle: Throttle, position: usize, wanted: Wanted) -> Feed {
    repeated(throttle, move || {
        let (client, wanted) = (client.clone(), wanted.clone());
        async move {
            let just = |news| stream::iter([news]).boxed_local();
            match wanted.discover(&client).await {
                Ok(Some(resource)) => just(News::Found(position, resource.clone()))
                    .chain(follow(position, resource))
                    .boxed_local(),
                Ok(None) => just(News::Absent(position)),
                Err(error) => just(News::Broken(position, error.to_string())),
            }
        }
    })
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

fn follow(position: usize, resource: Resource) -> Feed {
    let config = watcher::Config::default().page_size(PAGE);
    let events = if resource.holds_rules {
        let events = watcher(resource.api::<Whole>(""), config.page_size(PAGE_OF_WHOLE_OBJECTS));
        events
            .map_ok(move |event| news(position, event, |object| resource.summarise_whole(object)))
            .boxed_local()
    } else {
        let events = watcher(resource.api::<Metadata>(""), config);
        events.map_ok(move |event| news(position, event, |object| resource.summarise(object))).boxed_local()
    };
    until_error(events, move |error| News::Broken(position, error.to_string()))
}

pub fn namespaces(client: Client, throttle: Throttle) -> Feed {
    let api = Api::<Metadata>::all_with(client, &ApiResource::erase::<Namespace>(&()));
    repeated(throttle, move || {
        let news = watcher(api.clone(), watcher::Config::default().page_size(PAGE)).try_filter_map(|event| {
            ready(Ok(match event {
                Event::Init => None,
                Event::InitApply(namespace) | Event::Apply(namespace) => {
                    let brief = NamespaceBrief {
                        inputs: hash((namespace.labels(), namespace.annotations().get(keys::SUSPEND_UNTIL))),
                        labels: KeptLabels::of(Some(namespace.labels())),
                    };
                    Some(News::Namespace(namespace.name_any(), Some(brief)))
                }
                Event::Delete(namespace) => Some(News::Namespace(namespace.name_any(), None)),
                Event::InitDone => Some(News::NamespacesListed),
            }))
        });
        ready(until_error(news, |error: watcher::Error| News::NamespacesBroken(error.to_string())))
    })
}

pub fn policy_api(client: Client) -> Api<DynamicObject> {
    let kind = GroupVersionKind::gvk("policies.kubewarden.io", "v1", "ClusterAdmissionPolicy");
    Api::all_with(client, &ApiResource::from_gvk(&kind))
}

/// By name, so that RBAC can grant this one policy alone.
pub fn policy(client: Client, throttle: Throttle, name: String) -> Feed {
    let api = policy_api(client);
    repeated(throttle, move || {
        let events =
            watcher(api.clone(), watcher::Config::default().fields(&format!("metadata.name={name}")));
        let (heard, broken) = (name.clone(), name.clone());
        let news = events.try_filter_map(move |event| {
            ready(Ok(match event {
                Event::Init => None,
                Event::InitApply(policy) | Event::Apply(policy) => {
                    Some(News::Policy(heard.clone(), Some(Box::new(policy))))
                }
                Event::Delete(_) => Some(News::Policy(heard.clone(), None)),
                Event::InitDone => Some(News::PolicyListed(heard.clone())),
            }))
        });
        ready(until_error(news, move |error: watcher::Error| {
            News::PolicyBroken(broken.clone(), error.to_string())
        }))
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_deletion_is_news_without_a_summary() {
        let web = || {
            serde_json::from_value::<DynamicObject>(
                json!({ "metadata": { "namespace": "a", "name": "web" } }),
            )
            .unwrap()
        };
        let heard = |event| news(2, event, |_| Some(Summary::default()));
        let key = Key { namespace: "a".into(), resource: 2, name: "web".into() };
        assert!(matches!(heard(Event::InitApply(web())), News::Seen(seen, Some(_)) if seen == key));
        assert!(matches!(heard(Event::Delete(web())), News::Seen(seen, None) if seen == key));
        assert!(matches!([heard(Event::Init), heard(Event::InitDone)], [News::Listing(2), News::Listed(2)]));
    }

    #[tokio::test]
    async fn a_feed_ends_with_its_first_error() {
        let events = stream::iter([Ok(News::Listed(0)), Err("gone"), Ok(News::Listed(1))]);
        let heard: Vec<_> = until_error(events, |cause| News::Broken(0, cause.to_owned())).collect().await;
        assert!(matches!(heard.as_slice(), [News::Listed(0), News::Broken(0, _)]));
    }
}
