//! Watches, turned into one stream of news.

use std::future::ready;
use std::time::Duration;

use futures::stream::{self, LocalBoxStream};
use futures::{Stream, StreamExt};
use k8s_openapi::api::core::v1::Namespace;
use kube::api::{Api, ApiResource, DynamicObject, GroupVersionKind};
use kube::core::DynamicResourceScope;
use kube::{Client, ResourceExt};

use crate::lean::{Metadata, Whole};
use crate::listing::{Event, Listable, Listing};
use crate::namespaces::NamespaceBrief;
use crate::object::{Key, Summary};
use crate::resource::{Resource, Wanted};
use crate::throttle::Throttle;

/// It does not grow, since rule changes go unseen meanwhile.
const RETRY: Duration = Duration::from_secs(4);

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
    /// From a further list, for the objects that the agenda has no room for.
    Revisited(Key, Summary),
    RevisitBroken(usize, String),
    /// `None` for a policy that is gone.
    Policy(String, Option<Box<DynamicObject>>),
    PolicyListed(String),
    PolicyBroken(String, String),
    /// `None` for one that is gone.
    Namespace(String, Option<NamespaceBrief>),
    NamespacesListing,
    NamespacesListed,
    NamespacesBroken(String),
}

pub type Feed = LocalBoxStream<'static, News>;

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

fn news_of<K>(position: usize, resource: Resource, summarise: fn(&Resource, &K) -> Option<Summary>) -> Feed
where
    K: Listable + kube::Resource<DynamicType = ApiResource, Scope = DynamicResourceScope>,
{
    let changes = Listing::of(resource.api::<K>("")).and_watch().map(move |event| match event {
        Ok(Event::Seen(object)) => {
            News::Seen(Key::of(position, object.meta()), summarise(&resource, &object))
        }
        Ok(Event::Deleted(object)) => News::Seen(Key::of(position, object.meta()), None),
        Ok(Event::Listed) => News::Listed(position),
        Err(error) => News::Broken(position, error.to_string()),
    });
    stream::iter([News::Listing(position)]).chain(changes).boxed_local()
}

fn follow(position: usize, resource: Resource) -> Feed {
    match resource.holds_rules {
        true => news_of::<Whole>(position, resource, Resource::summarise_whole),
        false => news_of::<Metadata>(position, resource, Resource::summarise),
    }
}

/// A resource's objects, once more. They are read only as fast as they are taken.
pub fn revisit(position: usize, resource: Resource) -> impl Stream<Item = News> {
    let listed = follow(position, resource).take_while(|news| ready(!matches!(news, News::Listed(_))));
    listed.filter_map(move |news| {
        ready(match news {
            News::Seen(key, Some(summary)) => Some(News::Revisited(key, summary)),
            News::Broken(_, cause) => Some(News::RevisitBroken(position, cause)),
            _ => None,
        })
    })
}

pub fn namespaces(client: Client, throttle: Throttle) -> Feed {
    let api = Api::<Metadata>::all_with(client, &ApiResource::erase::<Namespace>(&()));
    repeated(throttle, move || {
        let news = Listing::of(api.clone()).and_watch().map(|event| match event {
            Ok(Event::Seen(namespace)) => {
                News::Namespace(namespace.name_any(), Some(NamespaceBrief::of(&namespace)))
            }
            Ok(Event::Deleted(namespace)) => News::Namespace(namespace.name_any(), None),
            Ok(Event::Listed) => News::NamespacesListed,
            Err(error) => News::NamespacesBroken(error.to_string()),
        });
        ready(stream::iter([News::NamespacesListing]).chain(news).boxed_local())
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
        let name = name.clone();
        let mut was_seen = false;
        let news = Listing::of(api.clone()).named(&name).and_watch().flat_map(move |event| {
            let gone = News::Policy(name.clone(), None);
            stream::iter(match event {
                Ok(Event::Seen(policy)) => {
                    was_seen = true;
                    vec![News::Policy(name.clone(), Some(Box::new(policy)))]
                }
                Ok(Event::Deleted(_)) => vec![gone],
                Ok(Event::Listed) if was_seen => vec![News::PolicyListed(name.clone())],
                Ok(Event::Listed) => vec![gone, News::PolicyListed(name.clone())],
                Err(error) => vec![News::PolicyBroken(name.clone(), error.to_string())],
            })
        });
        ready(news.boxed_local())
    })
}
