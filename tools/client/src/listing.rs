//! Lists in pages of bounded size. kube reads a page whole, and cannot ask again for a smaller one.

use anyhow::{Context, Result};
use futures::AsyncReadExt;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ListMeta;
use kube::api::ListParams;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::body::{self, Until};
use crate::{Lean, Resource};

const MOST_OBJECTS_IN_A_PAGE: u32 = 100;
/// A longer page is given up, and asked for again with fewer objects.
const MOST_BYTES_IN_A_PAGE: u64 = 1 << 20;

pub trait Listable: DeserializeOwned + 'static {
    fn resource_version(&self) -> Option<&str>;
}

impl Listable for Lean {
    fn resource_version(&self) -> Option<&str> {
        self.metadata.resource_version.as_deref()
    }
}

impl Listable for Value {
    fn resource_version(&self) -> Option<&str> {
        self.pointer("/metadata/resourceVersion")?.as_str()
    }
}

#[derive(Deserialize)]
struct Page<'t> {
    metadata: ListMeta,
    /// As text, since a page of trees takes several times the room.
    #[serde(borrow)]
    items: Option<Vec<&'t RawValue>>,
}

/// The objects of a resource, in all namespaces.
pub struct Listing {
    pub(crate) resource: Resource,
    pub(crate) options: ListParams,
    page_size: u32,
    unread: std::vec::IntoIter<Box<RawValue>>,
    has_more_pages: bool,
    /// That of the first page. A watch from there misses nothing.
    pub(crate) version: Option<String>,
}

impl Listing {
    pub fn of(resource: Resource) -> Self {
        Self {
            resource,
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

    pub async fn next<K: Listable>(&mut self) -> Result<Option<K>> {
        while self.unread.len() == 0 && self.has_more_pages {
            if let Some(first) = self.turn_page().await? {
                return Ok(Some(first));
            }
        }
        Ok(self.unread.next().map(|object| serde_json::from_str(object.get())).transpose()?)
    }

    /// Its first object is read where it lies, since a page of one has no limit.
    async fn turn_page<K: Listable>(&mut self) -> Result<Option<K>> {
        let path = self.resource.path("");
        let options = self.options.clone().limit(self.page_size);
        let request =
            if self.resource.is_read_whole { path.list(&options) } else { path.list_metadata(&options) }?;
        let body = match self.resource.client.request_stream(request).await {
            // A slow list has outlived its token, and is given one that goes on from the same object.
            Err(kube::Error::Api(status)) if status.code == 410 => {
                let token = status.metadata.and_then(|metadata| metadata.continue_);
                self.options.continue_token = Some(token.context(status.message)?);
                return Ok(None);
            }
            body => body?,
        };
        let room = if self.page_size > 1 { MOST_BYTES_IN_A_PAGE } else { u64::MAX };
        let text = body::read(body.take(room), Until::EndOfBody).await?;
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
