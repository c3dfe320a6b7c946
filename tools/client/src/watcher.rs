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
/// A proxy that breaks every watch must not go unreported.
const MOST_BREAKS_IN_A_ROW: u8 = 3;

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
    /// No watch is open.
    Connecting(Progress),
    /// Each of the lines is one change.
    Watching(Progress, Pin<Box<dyn AsyncBufRead>>),
}

struct Progress {
    /// Every change up to this resourceVersion has been given.
    version: String,
    breaks: u8,
}

/// A watch that breaks is resumed. If that fails, the stream ends with the error, and the caller must start again.
pub fn watch<K: Listable>(listing: Listing) -> LocalBoxStream<'static, Result<Event<K>>> {
    let next = async |(mut listing, mut state)| loop {
        match step(&mut listing, state).await? {
            (Some(event), next) => return Ok(Some((event, (listing, next)))),
            (None, next) => state = next,
        }
    };
    stream::try_unfold((listing, State::Starting), next).boxed_local()
}

async fn step<K: Listable>(listing: &mut Listing, state: State) -> Result<(Option<Event<K>>, State)> {
    Ok(match state {
        State::Starting => (Some(Event::Init), State::Listing),
        State::Listing => match listing.next().await? {
            Some(object) => (Some(Event::InitApply(object)), State::Listing),
            None => {
                let version = listing.version.take().context("the list has no resourceVersion")?;
                (Some(Event::InitDone), State::Connecting(Progress { version, breaks: 0 }))
            }
        },
        State::Connecting(progress) => {
            let Listing { resource, options, .. } = listing;
            let options =
                WatchParams { field_selector: options.field_selector.clone(), ..WatchParams::default() };
            let request = if resource.is_read_whole { Request::watch } else { Request::watch_metadata };
            let request = request(&resource.path(""), &options, &progress.version)?;
            (None, State::Watching(progress, Box::pin(resource.client.request_stream(request).await?)))
        }
        State::Watching(progress, mut lines) => {
            let version_of = |object: &K| {
                object.resource_version().map(str::to_owned).context("an object has no resourceVersion")
            };
            let (version, event) = match next_change(&mut lines).await {
                Ok(Some(WatchEvent::Added(object) | WatchEvent::Modified(object))) => {
                    (version_of(&object)?, Some(Event::Apply(object)))
                }
                Ok(Some(WatchEvent::Deleted(object))) => (version_of(&object)?, Some(Event::Delete(object))),
                Ok(Some(WatchEvent::Bookmark(bookmark))) => (bookmark.metadata.resource_version, None),
                // As a rule, our version is too old to resume from.
                Ok(Some(WatchEvent::Error(status))) => bail!(status),
                Ok(None) => return Ok((None, State::Connecting(Progress { breaks: 0, ..progress }))),
                Err(error) if progress.breaks == MOST_BREAKS_IN_A_ROW => return Err(error),
                Err(_) => {
                    tokio::time::sleep(RECONNECT_AFTER).await;
                    return Ok((
                        None,
                        State::Connecting(Progress { breaks: progress.breaks + 1, ..progress }),
                    ));
                }
            };
            (event, State::Watching(Progress { version, breaks: 0 }, lines))
        }
    })
}

/// `None` when the connection has ended or gone silent.
async fn next_change<K: Listable>(lines: impl AsyncBufRead + Unpin) -> Result<Option<WatchEvent<K>>> {
    let Ok(line) = tokio::time::timeout(LONGEST_SILENCE, body::read(lines, Until::EndOfLine)).await else {
        return Ok(None);
    };
    match serde_json::from_slice(line?.bytes()) {
        Err(error) if error.is_eof() => Ok(None),
        change => Ok(Some(change?)),
    }
}

#[cfg(test)]
mod tests;
