//! Reads the API server's answers, the large ones in turn. An owner can give an object 9 MB of metadata, once it
//! is escaped. kube would hold one for each request in flight, and keep the room for it on each watch.

use std::io;
use std::time::Duration;

use futures::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, TryStreamExt};
use http::header::WARNING;
use http::{HeaderValue, Request};
use http_body_util::BodyExt;
use kube::Client;
use kube::client::Body;
use kube::core::Status;
use serde::de::DeserializeOwned;
use tokio::sync::{Mutex, MutexGuard};

/// Past this, an answer waits for its turn, and the rest of it waits in the network.
const MOST_BYTES_OUT_OF_TURN: u64 = 128 << 10;
/// So that a dead connection does not keep the turn.
const LONGEST_TURN: Duration = Duration::from_secs(20);

/// One for all, since blocks of this size that come and go leave gaps that the allocator keeps.
static LARGE_BUFFER: Mutex<Vec<u8>> = Mutex::const_new(Vec::new());

pub enum Text {
    Small(Vec<u8>),
    /// The next one's turn comes when this is dropped.
    Large(MutexGuard<'static, Vec<u8>>),
}

impl Text {
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Small(bytes) => bytes,
            Self::Large(bytes) => bytes,
        }
    }
}

#[derive(Clone, Copy)]
pub enum Until {
    EndOfLine,
    EndOfBody,
}

impl Until {
    /// Whether the end came within `most` bytes.
    async fn read(self, body: impl AsyncBufRead + Unpin, most: u64, bytes: &mut Vec<u8>) -> io::Result<bool> {
        let mut part = body.take(most);
        Ok(match self {
            Self::EndOfLine => (part.read_until(b'\n', bytes).await? as u64) < most || bytes.ends_with(b"\n"),
            // `read_to_end` would write zeros to all the spare capacity, which makes it resident.
            Self::EndOfBody => futures::io::copy_buf(part, bytes).await? < most,
        })
    }
}

pub async fn read(mut body: impl AsyncBufRead + Unpin, until: Until) -> io::Result<Text> {
    let mut bytes = Vec::new();
    if until.read(&mut body, MOST_BYTES_OUT_OF_TURN, &mut bytes).await? {
        return Ok(Text::Small(bytes));
    }
    let mut buffer = LARGE_BUFFER.lock().await;
    buffer.clone_from(&bytes);
    tokio::time::timeout(LONGEST_TURN, until.read(&mut body, u64::MAX, &mut buffer)).await??;
    Ok(Text::Large(buffer))
}

/// The object with which the API server answers a request, and its warnings.
pub async fn object<K: DeserializeOwned>(
    client: &Client,
    request: Request<Vec<u8>>,
) -> kube::Result<(K, Vec<String>)> {
    let (head, body) = client.send(request.map(Body::from)).await?.into_parts();
    let body = body.into_data_stream().map_err(io::Error::other).into_async_read();
    let text = read(body, Until::EndOfBody).await.map_err(|error| kube::Error::Service(error.into()))?;
    if !head.status.is_success() {
        // A proxy may answer with a page of its own.
        let status = serde_json::from_slice(text.bytes()).unwrap_or_else(|_| {
            Status::failure(&head.status.to_string(), "").with_code(head.status.as_u16())
        });
        return Err(kube::Error::Api(status.boxed()));
    }
    let object = serde_json::from_slice(text.bytes()).map_err(kube::Error::SerdeError)?;
    Ok((object, head.headers.get_all(WARNING).iter().filter_map(warning_text).collect()))
}

/// The header is `299 - "text"`, with quotes and backslashes escaped as in JSON.
fn warning_text(header: &HeaderValue) -> Option<String> {
    serde_json::from_slice(header.as_bytes().strip_prefix(b"299 - ")?).ok()
}

#[cfg(test)]
mod tests {
    use std::pin::pin;

    use futures::io::Cursor;
    use futures::poll;

    use super::*;

    const MOST: usize = MOST_BYTES_OUT_OF_TURN as usize;

    #[tokio::test]
    async fn lines_come_whole_on_either_side_of_the_limit() {
        let lines = [0, MOST - 2, MOST - 1, MOST, 3 * MOST, 1].map(|length| "x".repeat(length) + "\n");
        let mut body = Cursor::new(lines.concat());
        for line in lines.iter().map(String::as_str).chain([""]) {
            assert!(read(&mut body, Until::EndOfLine).await.unwrap().bytes() == line.as_bytes());
        }
        body.set_position(0);
        assert!(read(body, Until::EndOfBody).await.unwrap().bytes() == lines.concat().as_bytes());
    }

    #[tokio::test]
    async fn a_large_answer_waits_for_another_and_a_small_one_does_not() {
        let answer = |length: usize| read(Cursor::new(vec![b'x'; length]), Until::EndOfBody);
        let first = answer(2 * MOST).await.unwrap();
        let mut second = pin!(answer(2 * MOST));
        assert!(poll!(&mut second).is_pending() && poll!(pin!(answer(MOST - 1))).is_ready());
        drop(first);
        assert_eq!(second.await.unwrap().bytes().len(), 2 * MOST);
    }
}
