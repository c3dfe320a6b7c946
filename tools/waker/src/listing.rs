//! Lists and watches in bounded memory. kube's watcher reads a page whole, and an owner can give each object a megabyte of metadata.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use futures::stream::{self, LocalBoxStream};
use futures::{AsyncReadExt, StreamExt, TryStreamExt};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ListMeta;
use kube::api::{Api, ListParams, WatchEvent, WatchParams};
use kube::core::Request;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

const MOST_OBJECTS_IN_A_PAGE: u32 = 100;
/// A longer page is given up, and asked for again with fewer objects.
const MOST_BYTES_IN_A_PAGE: u64 = 1 << 20;
/// The API server is asked to end a watch after 290 s, so a longer silence is a dead connection.
const LONGEST_SILENCE: Duration = Duration::from_secs(295);

pub trait Listable: kube::Resource + Clone + DeserializeOwned + std::fmt::Debug + 'static {}

impl<K: kube::Resource + Clone + DeserializeOwned + std::fmt::Debug + 'static> Listable for K {}

pub enum Event<K> {
    /// It is there, new or changed.
    Seen(K),
    /// The list is over, and the watch begins.
    Listed,
    Deleted(K),
}

#[derive(Deserialize)]
struct Page {
    metadata: ListMeta,
    /// As text, since a page of trees takes several times the room.
    items: Option<Vec<Box<RawValue>>>,
}

/// The objects of a resource, in all namespaces.
pub struct Listing<K> {
    api: Api<K>,
    options: ListParams,
    page_size: u32,
    unread: std::vec::IntoIter<Box<RawValue>>,
    has_more_pages: bool,
    /// That of the first page. A watch from there misses nothing.
    version: Option<String>,
}

impl<K: Listable> Listing<K> {
    pub fn of(api: Api<K>) -> Self {
        Self {
            api,
            options: ListParams::default(),
            page_size: MOST_OBJECTS_IN_A_PAGE,
            unread: Vec::new().into_iter(),
            has_more_pages: true,
            version: None,
        }
    }

    pub fn named(self, name: &str) -> Self {
        Self { options: self.options.fields(&format!("metadata.name={name}")), ..self }
    }

    pub async fn next(&mut self) -> Result<Option<K>> {
        while self.unread.len() == 0 && self.has_more_pages {
            self.turn_page().await?;
        }
        Ok(self.unread.next().map(|object| serde_json::from_str(object.get())).transpose()?)
    }

    async fn turn_page(&mut self) -> Result<()> {
        let (path, options) =
            (Request::new(self.api.resource_url()), self.options.clone().limit(self.page_size));
        let request = if K::metadata_api() { path.list_metadata(&options) } else { path.list(&options) }?;
        let body = match self.api.clone().into_client().request_stream(request).await {
            // A slow list has outlived its token, and is given one that goes on from the same object.
            Err(kube::Error::Api(status)) if status.code == 410 => {
                let token = status.metadata.and_then(|metadata| metadata.continue_);
                self.options.continue_token = Some(token.context(status.message)?);
                return Ok(());
            }
            body => body?,
        };
        let (mut text, room) = (Vec::new(), if self.page_size > 1 { MOST_BYTES_IN_A_PAGE } else { u64::MAX });
        let length = body.take(room).read_to_end(&mut text).await? as u64;
        self.page_size = next_page_size(self.page_size, length);
        if length < room {
            let Page { metadata, items } = serde_json::from_slice(&text)?;
            self.unread = items.unwrap_or_default().into_iter();
            self.options.continue_token = metadata.continue_.filter(|token| !token.is_empty());
            self.has_more_pages = self.options.continue_token.is_some();
            self.version = self.version.take().or(metadata.resource_version);
        }
        Ok(())
    }

    /// The objects, and then their changes. It ends with its first error.
    pub fn and_watch(self) -> LocalBoxStream<'static, Result<Event<K>>> {
        let watch = Watch { listing: self, version: None, changes: stream::empty().boxed_local() };
        stream::try_unfold(watch, |mut watch| async { Ok(Some((watch.next().await?, watch))) }).boxed_local()
    }
}

fn next_page_size(size: u32, length: u64) -> u32 {
    if length >= MOST_BYTES_IN_A_PAGE {
        size.div_ceil(8)
    } else if length < MOST_BYTES_IN_A_PAGE / 4 {
        (size * 2).min(MOST_OBJECTS_IN_A_PAGE)
    } else {
        size
    }
}

struct Watch<K> {
    listing: Listing<K>,
    /// The latest that was heard of. `None` until the list is over.
    version: Option<String>,
    changes: LocalBoxStream<'static, kube::Result<WatchEvent<K>>>,
}

impl<K: Listable> Watch<K> {
    async fn next(&mut self) -> Result<Event<K>> {
        let Some(version) = &mut self.version else {
            if let Some(object) = self.listing.next().await? {
                return Ok(Event::Seen(object));
            }
            self.version = Some(self.listing.version.take().context("the list has no resourceVersion")?);
            return Ok(Event::Listed);
        };
        loop {
            let change = tokio::time::timeout(LONGEST_SILENCE, self.changes.try_next()).await;
            let (object, event): (K, fn(K) -> Event<K>) = match change.unwrap_or(Ok(None))? {
                Some(WatchEvent::Added(object) | WatchEvent::Modified(object)) => (object, Event::Seen),
                Some(WatchEvent::Deleted(object)) => (object, Event::Deleted),
                Some(WatchEvent::Error(status)) => bail!(status),
                Some(WatchEvent::Bookmark(bookmark)) => {
                    *version = bookmark.metadata.resource_version;
                    continue;
                }
                None => {
                    let field_selector = self.listing.options.field_selector.clone();
                    let options = WatchParams { field_selector, ..WatchParams::default() };
                    self.changes = self.listing.api.watch(&options, version).await?.boxed_local();
                    continue;
                }
            };
            *version = object.meta().resource_version.clone().context("an object has no resourceVersion")?;
            return Ok(event(object));
        }
    }
}

#[cfg(test)]
mod tests;
