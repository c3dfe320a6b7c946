use std::convert::Infallible;
use std::future::ready;
use std::sync::{Arc, Mutex};

use http::Response;
use http_body_util::{BodyStream, Full, StreamBody};
use k8s_openapi::api::core::v1::ConfigMap;
use kube::client::Body;
use kube::{Client, api::ApiResource};
use serde_json::{Value, json};

use super::*;
use crate::{Lean, Resource};

/// In a body, where the connection breaks.
const BREAK: &str = "<break>";

/// An API server that answers by a function of the query's parameters.
fn served(answer: impl Fn(&dyn Fn(&str) -> Option<usize>) -> (u16, String) + Send + 'static) -> Listing {
    let service = tower::service_fn(move |request: http::Request<Body>| {
        let pairs = || request.uri().query().unwrap().split('&').filter_map(|pair| pair.split_once('='));
        let (status, body) = answer(&|name| pairs().find(|(key, _)| *key == name)?.1.parse().ok());
        let (sent, is_broken) = body.strip_suffix(BREAK).map_or((&*body, false), |sent| (sent, true));
        let sent = Full::new(sent.as_bytes().to_vec().into());
        let failure = stream::iter(is_broken.then(|| Err(std::io::Error::other("reset"))));
        let frames = BodyStream::new(sent).map(|frame| Ok(frame.unwrap())).chain(failure);
        ready(Ok::<_, Infallible>(Response::builder().status(status).body(StreamBody::new(frames)).unwrap()))
    });
    Listing::of(Resource::new(&Client::new(service, "default"), ApiResource::erase::<ConfigMap>(&())))
}

fn object(number: usize, bytes: usize) -> Value {
    json!({ "metadata": { "name": number.to_string(), "resourceVersion": number.to_string() }, "data": { "a": "x".repeat(bytes) } })
}

fn page(items: Vec<Value>, version: usize, next: Option<usize>) -> (u16, String) {
    let metadata =
        json!({ "resourceVersion": version.to_string(), "continue": next.map(|next| next.to_string()) });
    (200, json!({ "metadata": metadata, "items": items }).to_string())
}

#[tokio::test]
async fn pages_shrink_for_large_objects_and_grow_again() {
    let sizes = Arc::new(Mutex::new(Vec::new()));
    let asked = Arc::clone(&sizes);
    let mut listing = served(move |query| {
        let (start, size) = (query("continue").unwrap_or(0), query("limit").unwrap());
        asked.lock().unwrap().push(size);
        let items = (start..400.min(start + size))
            .map(|number| object(number, if number < 2 { 1_100_000 } else { 9 }));
        page(items.collect(), 1, Some(start + size).filter(|end| *end < 400))
    });
    for number in 0..400 {
        assert_eq!(listing.next::<Lean>().await.unwrap().unwrap().metadata.name.unwrap(), number.to_string());
    }
    assert!(listing.next::<Lean>().await.unwrap().is_none());
    assert_eq!(*sizes.lock().unwrap(), [100, 13, 2, 1, 1, 1, 2, 4, 8, 16, 32, 64, 100, 100, 100]);
}

#[tokio::test]
async fn a_list_outlives_its_token_and_a_broken_watch_resumes_from_what_it_last_heard() {
    let change = |kind: &str, object: Value| format!("{}\n", json!({ "type": kind, "object": object }));
    let listing = served(move |query| match (query("continue"), query("resourceVersion")) {
        (None, None) => page(vec![object(1, 0)], 10, Some(1)),
        (Some(1), _) => (410, json!({ "code": 410, "metadata": { "continue": "2" } }).to_string()),
        (Some(2), _) => page(vec![object(2, 0)], 99, None),
        (_, Some(10)) => (200, change("MODIFIED", object(11, 0)) + &change("DELETED", object(12, 0)) + BREAK),
        (_, Some(12)) => {
            let bookmark =
                json!({ "apiVersion": "v1", "kind": "ConfigMap", "metadata": { "resourceVersion": "20" } });
            (200, change("BOOKMARK", bookmark))
        }
        (_, Some(20)) => {
            (200, change("ERROR", json!({ "code": 410, "message": "too old", "reason": "Expired" })))
        }
        other => panic!("{other:?}"),
    });
    let told = watch::<Lean>(listing).map(|event| match event {
        Ok(Event::Init) => "listing".to_owned(),
        Ok(Event::InitApply(object)) => format!("found {}", object.metadata.name.unwrap()),
        Ok(Event::Apply(object)) => format!("changed {}", object.metadata.name.unwrap()),
        Ok(Event::Delete(object)) => format!("deleted {}", object.metadata.name.unwrap()),
        Ok(Event::InitDone) => "listed".to_owned(),
        Err(error) => error.to_string(),
    });
    assert_eq!(
        told.collect::<Vec<_>>().await,
        ["listing", "found 1", "found 2", "listed", "changed 11", "deleted 12", "too old: Expired"]
    );
}

#[tokio::test]
async fn a_watch_that_breaks_again_and_again_is_reported() {
    let listing = served(|query| match query("resourceVersion") {
        None => page(Vec::new(), 10, None),
        Some(_) => (200, BREAK.to_owned()),
    });
    let events: Vec<_> = watch::<Lean>(listing).collect().await;
    assert!(matches!(events.as_slice(), [Ok(Event::Init), Ok(Event::InitDone), Err(_)]));
}
