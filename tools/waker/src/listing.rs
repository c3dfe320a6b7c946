//! Lists and watches in bounded memory. kube's watcher reads a page whole, and an owner can give each object a megabyte of metadata.

use std::pin::Pin;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use futures::stream::{self, LocalBoxStream};
use futures::{AsyncBufRead, AsyncReadExt, StreamExt};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ListMeta;
use kube::api::{Api, ListParams, WatchEvent, WatchParams};
use kube::core::Request;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::intake::{self, Until};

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
struct Page<'t> {
    metadata: ListMeta,
    /// As text, since a page of trees takes several times the room.
    #[serde(borrow)]
    items: Option<Vec<&'t RawValue>>,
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
            if let Some(first) = self.turn_page().await? {
                return Ok(Some(first));
            }
        }
        Ok(self.unread.next().map(|object| serde_json::from_str(object.get())).transpose()?)
    }

    /// Its first object is read where it lies, since a page of one has no limit.
    async fn turn_page(&mut self) -> Result<Option<K>> {
        let (path, options) =
            (Request::new(self.api.resource_url()), self.options.clone().limit(self.page_size));
        let request = if K::metadata_api() { path.list_metadata(&options) } else { path.list(&options) }?;
        let body = match self.api.clone().into_client().request_stream(request).await {
            // A slow list has outlived its token, and is given one that goes on from the same object.
            Err(kube::Error::Api(status)) if status.code == 410 => {
                let token = status.metadata.and_then(|metadata| metadata.continue_);
                self.options.continue_token = Some(token.context(status.message)?);
                return Ok(None);
            }
            body => body?,
        };
        let room = if self.page_size > 1 { MOST_BYTES_IN_A_PAGE } else { u64::MAX };
        let text = intake::read(body.take(room), Until::EndOfBody).await?;
        let length = text.bytes().len() as u64;
        self.page_size = next_page_size(self.page_size, length);
        if length == room {
            return Ok(None);
        }
        let Page { metadata, items } = serde_json::from_slice(text.bytes())?;
        self.options.continue_token = metadata.continue_.filter(|token| !token.is_empty());
        self.has_more_pages = self.options.continue_token.is_some();
        self.version = self.version.take().or(metadata.resource_version);
        let mut items = items.into_iter().flatten();
        let first = items.next().map(|object| serde_json::from_str(object.get())).transpose()?;
        self.unread = items.map(ToOwned::to_owned).collect::<Vec<_>>().into_iter();
        Ok(first)
    }

    /// One line for each change since that version.
    async fn changes_since(&self, version: &str) -> Result<Lines> {
        let path = Request::new(self.api.resource_url());
        let options =
            WatchParams { field_selector: self.options.field_selector.clone(), ..WatchParams::default() };
        let request = if K::metadata_api() {
            path.watch_metadata(&options, version)
        } else {
            path.watch(&options, version)
        }?;
        Ok(Box::pin(self.api.clone().into_client().request_stream(request).await?))
    }

    /// The objects, and then their changes. It ends with its first error.
    pub fn and_watch(self) -> LocalBoxStream<'static, Result<Event<K>>> {
        let watch = Watch { listing: self, version: None, changes: Box::pin(futures::io::empty()) };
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

type Lines = Pin<Box<dyn AsyncBufRead>>;

/// `None` when the watch is over.
async fn next_change<K: Listable>(changes: &mut Lines) -> Result<Option<WatchEvent<K>>> {
    let line = intake::read(changes, Until::EndOfLine);
    let Ok(line) = tokio::time::timeout(LONGEST_SILENCE, line).await else { return Ok(None) };
    match serde_json::from_slice(line?.bytes()) {
        Err(error) if error.is_eof() => Ok(None),
        change => Ok(Some(change?)),
    }
}

struct Watch<K> {
    listing: Listing<K>,
    /// The latest that was heard of. `None` until the list is over.
    version: Option<String>,
    changes: Lines,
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
            let (object, event): (K, fn(K) -> Event<K>) = match next_change(&mut self.changes).await? {
                Some(WatchEvent::Added(object) | WatchEvent::Modified(object)) => (object, Event::Seen),
                Some(WatchEvent::Deleted(object)) => (object, Event::Deleted),
                Some(WatchEvent::Error(status)) => bail!(status),
                Some(WatchEvent::Bookmark(bookmark)) => {
                    *version = bookmark.metadata.resource_version;
                    continue;
                }
                None => {
                    self.changes = self.listing.changes_since(version).await?;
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
