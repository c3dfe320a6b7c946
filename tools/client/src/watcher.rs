//! A list and then a watch, with the events of kube's watcher.

use std::pin::Pin;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use futures::stream::{self, LocalBoxStream};
use futures::{AsyncBufRead, StreamExt};
use kube::api::{WatchEvent, WatchParams};
use kube::core::Request;

use crate::body::{self, Until};
use crate::listing::{Listable, Listing};

/// The API server is asked to end a watch after 290 s, so a longer silence is a dead connection.
const LONGEST_SILENCE: Duration = Duration::from_secs(295);
const RECONNECT_AFTER: Duration = Duration::from_secs(1);

pub enum Event<K> {
    /// A list begins. Note which objects you know, since any of them may have been deleted unseen.
    Init,
    /// An object of that list.
    InitApply(K),
    /// The list is over. Forget each noted object that it did not have.
    InitDone,
    /// An object was created or changed.
    Apply(K),
    Delete(K),
}

impl<K> Event<K> {
    pub fn try_map<T, E>(self, convert: impl FnOnce(K) -> Result<T, E>) -> Result<Event<T>, E> {
        Ok(match self {
            Self::Init => Event::Init,
            Self::InitApply(object) => Event::InitApply(convert(object)?),
            Self::InitDone => Event::InitDone,
            Self::Apply(object) => Event::Apply(convert(object)?),
            Self::Delete(object) => Event::Delete(convert(object)?),
        })
    }

    pub fn map<T>(self, convert: impl FnOnce(K) -> T) -> Event<T> {
        let Ok(event) = self.try_map(|object| Ok::<_, std::convert::Infallible>(convert(object)));
        event
    }
}

enum State {
    Starting,
    Listing,
    /// Every change up to this resourceVersion has been given, and no watch is open.
    Connecting {
        version: String,
    },
    /// Each of the lines is one change.
    Watching {
        version: String,
        lines: Pin<Box<dyn AsyncBufRead>>,
    },
}

/// A watch that breaks is resumed. If that fails, the stream ends with the error, and the caller must start again.
pub fn watch<K: Listable>(listing: Listing<K>) -> LocalBoxStream<'static, Result<Event<K>>> {
    let next = async |(mut listing, mut state)| loop {
        match step(&mut listing, state).await? {
            (Some(event), next) => return Ok(Some((event, (listing, next)))),
            (None, next) => state = next,
        }
    };
    stream::try_unfold((listing, State::Starting), move |at| next(at)).boxed_local()
}

async fn step<K: Listable>(listing: &mut Listing<K>, state: State) -> Result<(Option<Event<K>>, State)> {
    Ok(match state {
        State::Starting => (Some(Event::Init), State::Listing),
        State::Listing => match listing.next().await? {
            Some(object) => (Some(Event::InitApply(object)), State::Listing),
            None => {
                let version = listing.version.take().context("the list has no resourceVersion")?;
                (Some(Event::InitDone), State::Connecting { version })
            }
        },
        State::Connecting { version } => {
            let path = Request::new(listing.api.resource_url());
            let options = WatchParams {
                field_selector: listing.options.field_selector.clone(),
                ..WatchParams::default()
            };
            let request = if K::metadata_api() { Request::watch_metadata } else { Request::watch };
            let lines =
                listing.api.clone().into_client().request_stream(request(&path, &options, &version)?).await?;
            (None, State::Watching { version, lines: Box::pin(lines) })
        }
        State::Watching { version, mut lines } => {
            let version_of = |object: &K| {
                object.meta().resource_version.clone().context("an object has no resourceVersion")
            };
            let (version, event) = match next_change(&mut lines).await? {
                Some(WatchEvent::Added(object) | WatchEvent::Modified(object)) => {
                    (version_of(&object)?, Some(Event::Apply(object)))
                }
                Some(WatchEvent::Deleted(object)) => (version_of(&object)?, Some(Event::Delete(object))),
                Some(WatchEvent::Bookmark(bookmark)) => (bookmark.metadata.resource_version, None),
                // As a rule, our version is too old to resume from.
                Some(WatchEvent::Error(status)) => bail!(status),
                None => return Ok((None, State::Connecting { version })),
            };
            (event, State::Watching { version, lines })
        }
    })
}

/// `None` when the connection has ended, broken or gone silent.
async fn next_change<K: Listable>(lines: impl AsyncBufRead + Unpin) -> Result<Option<WatchEvent<K>>> {
    let Ok(Ok(line)) = tokio::time::timeout(LONGEST_SILENCE, body::read(lines, Until::EndOfLine)).await
    else {
        tokio::time::sleep(RECONNECT_AFTER).await;
        return Ok(None);
    };
    match serde_json::from_slice(line.bytes()) {
        Err(error) if error.is_eof() => Ok(None),
        change => Ok(Some(change?)),
    }
}

#[cfg(test)]
mod tests;
