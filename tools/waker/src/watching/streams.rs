//! The watches, as streams that never end.

use std::future::ready;
use std::time::Duration;

use anyhow::Result;
use futures::stream::{self, LocalBoxStream};
use futures::{StreamExt, TryStreamExt};
use k8s_openapi::api::core::v1::Namespace;
use kube::api::{Api, ApiResource};
use kube::{Client, ResourceExt};
use wherewhen_client::{Event, Listing, Metadata, Resource, policy_api, watch};
use wherewhen_installed::{ClusterAdmissionPolicy, split_resource};

use super::namespaces::NamespaceBrief;
use super::object::{Key, Object};
use super::resources::ObjectApi;
use crate::throttle::Throttle;

/// It does not grow, since rule changes go unseen meanwhile.
const RETRY: Duration = Duration::from_secs(4);

/// An object is `None` if it is never to be patched.
pub type ObjectEvent = Event<(Key, Option<Object>)>;

/// After an error, that watch starts again with a new list. A `usize` is the position of a watched resource.
pub enum WatchEvent {
    /// `None` if the cluster does not have the resource, and so none of its objects either.
    Discovered(usize, Option<ObjectApi>),
    Object(usize, Result<ObjectEvent>),
    Namespace(Result<Event<(String, NamespaceBrief)>>),
    Policy(String, Result<Event<Box<ClusterAdmissionPolicy>>>),
}

pub type Stream<T> = LocalBoxStream<'static, T>;

fn restarting<F>(throttle: &Throttle, start: impl Fn() -> F + 'static) -> Stream<WatchEvent>
where
    F: Future<Output = Stream<WatchEvent>> + 'static,
{
    let throttle = throttle.clone();
    let attempts = stream::iter(0_u64..).then(move |attempt| {
        let throttle = throttle.clone();
        let events = start();
        async move {
            if attempt > 0 {
                throttle.back_off(RETRY).await;
            }
            events.await
        }
    });
    attempts.flatten().boxed_local()
}

/// A watch that fails starts again from discovery, since its version may no longer be served.
pub fn objects(
    client: &Client,
    throttle: &Throttle,
    position: usize,
    name: &str,
    holds_rules: bool,
) -> Stream<WatchEvent> {
    let client = client.clone();
    let name = name.to_owned();
    restarting(throttle, move || {
        let client = client.clone();
        let name = name.clone();
        async move {
            let api = match Resource::discover(&client, split_resource(&name)).await {
                Ok(found) => found.map(|resource| ObjectApi { resource, holds_rules }),
                Err(error) => return stream::iter([WatchEvent::Object(position, Err(error))]).boxed_local(),
            };
            let events = stream::iter(api.clone()).flat_map(move |api| object_events(position, api));
            let events = events.map(move |event| WatchEvent::Object(position, event));
            stream::iter([WatchEvent::Discovered(position, api)]).chain(events).boxed_local()
        }
    })
}

fn object_events(position: usize, api: ObjectApi) -> Stream<Result<ObjectEvent>> {
    fn read<const WHOLE: bool>(position: usize, api: ObjectApi) -> Stream<Result<ObjectEvent>> {
        let events = watch(Listing::of(api.resource.in_all_namespaces::<WHOLE>()));
        events
            .map_ok(move |event| event.map(|read| (Key::of(position, &read.metadata), api.object(&read))))
            .boxed_local()
    }
    if api.holds_rules { read::<true>(position, api) } else { read::<false>(position, api) }
}

/// A resource's objects, once more. They are read only as fast as they are taken.
pub fn list_again(position: usize, api: ObjectApi) -> Stream<(usize, Result<ObjectEvent>)> {
    let listed =
        object_events(position, api).take_while(|event| ready(!matches!(event, Ok(Event::InitDone))));
    listed.map(move |event| (position, event)).boxed_local()
}

pub fn namespaces(client: &Client, throttle: &Throttle) -> Stream<WatchEvent> {
    let api = Api::<Metadata>::all_with(client.clone(), &ApiResource::erase::<Namespace>(&()));
    restarting(throttle, move || {
        let events = watch(Listing::of(api.clone()));
        let events = events
            .map_ok(|event| event.map(|namespace| (namespace.name_any(), NamespaceBrief::of(&namespace))));
        ready(events.map(WatchEvent::Namespace).boxed_local())
    })
}

/// By name, so that RBAC can grant this one policy alone.
pub fn policy(client: &Client, throttle: &Throttle, name: &str) -> Stream<WatchEvent> {
    let api = policy_api(client.clone());
    let name = name.to_owned();
    restarting(throttle, move || {
        let name = name.clone();
        let read = |policy| Ok(Box::new(ClusterAdmissionPolicy::read(&serde_json::to_value(policy)?)?));
        let events = watch(Listing::of(api.clone()).named(&name));
        ready(
            events
                .map(move |event| {
                    WatchEvent::Policy(name.clone(), event.and_then(|event| event.try_map(read)))
                })
                .boxed_local(),
        )
    })
}
