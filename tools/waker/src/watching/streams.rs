//! The watches, as streams that never end.

use std::future::ready;
use std::time::Duration;

use anyhow::Result;
use futures::stream::{self, LocalBoxStream};
use futures::{StreamExt, TryStreamExt};
use k8s_openapi::api::core::v1::Namespace;
use kube::Client;
use kube::api::ApiResource;
use wherewhen_client::{Event, Lean, Listing, Resource, watch};
use wherewhen_installed::{ClusterAdmissionPolicy, split_resource};

use super::namespaces::NamespaceBrief;
use super::object::{Key, Object};
use super::resources::WatchedResource;
use crate::throttle::Throttle;

/// It does not grow, since rule changes go unseen meanwhile.
const RETRY: Duration = Duration::from_secs(4);

/// An object is `None` if it is never to be patched.
pub type ObjectEvent = Event<(Key, Option<Object>)>;

/// After an error, that watch starts again with a new list. A `usize` is the position of a watched resource.
pub enum WatchEvent {
    /// `None` if the cluster does not have the resource, and so none of its objects either.
    Discovered(usize, Option<Resource>),
    Object(usize, Result<ObjectEvent>),
    Namespace(Result<Event<(String, NamespaceBrief)>>),
    Policy(String, Result<Event<Box<ClusterAdmissionPolicy>>>),
}

pub type Stream<T> = LocalBoxStream<'static, T>;

/// Starts a watch, and starts it again whenever it has failed.
fn restarting(
    throttle: &Throttle,
    start: impl AsyncFn() -> Stream<WatchEvent> + 'static,
) -> Stream<WatchEvent> {
    let attempts = stream::unfold((throttle.clone(), start, false), async |(throttle, start, has_failed)| {
        if has_failed {
            throttle.back_off(RETRY).await;
        }
        Some((start().await, (throttle, start, true)))
    });
    attempts.flatten().boxed_local()
}

/// A watch that fails starts again from discovery, since its version may no longer be served.
pub fn objects(
    client: Client,
    throttle: &Throttle,
    position: usize,
    watched: &WatchedResource,
) -> Stream<WatchEvent> {
    let name = watched.name.clone();
    let is_read_whole = watched.holds_rules;
    restarting(throttle, async move || {
        let api = match Resource::discover(&client, split_resource(&name)).await {
            Ok(found) => found.map(|resource| Resource { is_read_whole, ..resource }),
            Err(error) => return stream::iter([WatchEvent::Object(position, Err(error))]).boxed_local(),
        };
        let events = stream::iter(api.clone()).flat_map(move |api| object_events(position, api));
        let events = events.map(move |event| WatchEvent::Object(position, event));
        stream::iter([WatchEvent::Discovered(position, api)]).chain(events).boxed_local()
    })
}

fn object_events(position: usize, api: Resource) -> Stream<Result<ObjectEvent>> {
    let events = watch(Listing::of(api.clone()));
    let brief = move |read: Lean| (Key::of(position, &read.metadata), Object::read(&api, &read));
    events.map_ok(move |event| event.map(&brief)).boxed_local()
}

/// A resource's objects, once more. They are read only as fast as they are taken.
pub fn list_again(position: usize, api: Resource) -> Stream<(usize, Result<ObjectEvent>)> {
    let listed =
        object_events(position, api).take_while(|event| ready(!matches!(event, Ok(Event::InitDone))));
    listed.map(move |event| (position, event)).boxed_local()
}

pub fn namespaces(client: &Client, throttle: &Throttle) -> Stream<WatchEvent> {
    let resource = Resource::new(client, ApiResource::erase::<Namespace>(&()));
    let brief =
        |read: Lean| (read.metadata.name.clone().unwrap_or_default(), NamespaceBrief::of(&read.metadata));
    restarting(throttle, async move || {
        let events = watch(Listing::of(resource.clone())).map_ok(move |event| event.map(brief));
        events.map(WatchEvent::Namespace).boxed_local()
    })
}

/// By name, so that RBAC can grant this one policy alone.
pub fn policy(client: &Client, throttle: &Throttle, name: String) -> Stream<WatchEvent> {
    let resource = Resource::policies(client);
    let read = |policy| ClusterAdmissionPolicy::read(&policy).map(Box::new);
    restarting(throttle, async move || {
        let name = name.clone();
        let events = watch(Listing::of(resource.clone()).named(&name));
        let events = events.and_then(move |event| ready(event.try_map(read)));
        events.map(move |event| WatchEvent::Policy(name.clone(), event)).boxed_local()
    })
}
