//! Events that are still to be told. They wait while wakes do, since a wake matters more.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use tokio::task::JoinSet;
use tracing::warn;

use crate::events::Notice;
use crate::object::Key;
use crate::resource::Resource;

const MOST_WAITING: usize = 10_000;
/// A note is about 100 bytes, but an owner can make it ten times that.
const MOST_BYTES_OF_NOTES: usize = 2 << 20;
const LONGEST_WAIT: Duration = Duration::from_secs(30);
/// Each is told one Event after another.
const SENDERS: usize = 4;
const BATCH: usize = 50;

pub struct Letter {
    pub resource: Resource,
    pub key: Key,
    pub uid: Box<str>,
    pub notice: Notice,
}

#[derive(Default)]
pub struct Outbox {
    waiting: VecDeque<(Instant, Letter)>,
    bytes_of_notes: usize,
    senders: JoinSet<()>,
}

impl Outbox {
    pub fn add(&mut self, letter: Letter, now: Instant) {
        if self.waiting.len() < MOST_WAITING && self.bytes_of_notes < MOST_BYTES_OF_NOTES {
            self.bytes_of_notes += letter.notice.note.len();
            self.waiting.push_back((now, letter));
        } else {
            warn!(object = &*letter.key.name, "cannot leave an Event: too many are waiting");
        }
    }

    pub fn send(&mut self, is_waker_busy: bool, now: Instant) {
        while self.senders.try_join_next().is_some() {}
        let is_ripe = |(since, _): &(Instant, Letter)| !is_waker_busy || *since + LONGEST_WAIT <= now;
        while self.senders.len() < SENDERS && self.waiting.front().is_some_and(is_ripe) {
            let batch: Vec<_> = self.waiting.drain(..BATCH.min(self.waiting.len())).collect();
            self.bytes_of_notes -= batch.iter().map(|(_, letter)| letter.notice.note.len()).sum::<usize>();
            self.senders.spawn(async move {
                for (_, Letter { resource, key, uid, notice }) in batch {
                    if let Err(error) = resource.tell(&key, &uid, &notice).await {
                        warn!(
                            object = key.title(resource.kind_and_plural().1),
                            "cannot leave an Event: {error}"
                        );
                    }
                }
            });
        }
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty() && self.senders.is_empty()
    }
}
