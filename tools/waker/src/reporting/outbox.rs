//! Events that are still to be sent. They wait while wakes do, since a wake matters more.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use tokio::task::JoinSet;
use tracing::warn;
use wherewhen_client::{Resource, title};

use super::events::Notice;
use crate::watching::Key;

const MOST_WAITING: usize = 10_000;
/// A note is about 100 bytes, but an owner can make it ten times that.
const MOST_BYTES_OF_NOTES: usize = 2 << 20;
const LONGEST_WAIT: Duration = Duration::from_secs(30);
/// Each sends one Event after another.
const SENDERS: usize = 4;
const BATCH: usize = 50;

struct Waiting {
    since: Instant,
    resource: Resource,
    key: Key,
    notice: Notice,
}

#[derive(Default)]
pub struct Outbox {
    waiting: VecDeque<Waiting>,
    bytes_of_notes: usize,
    senders: JoinSet<()>,
}

impl Outbox {
    pub fn add(&mut self, resource: Resource, key: Key, notice: Notice, now: Instant) {
        if self.waiting.len() < MOST_WAITING && self.bytes_of_notes < MOST_BYTES_OF_NOTES {
            self.bytes_of_notes += notice.note.len();
            self.waiting.push_back(Waiting { since: now, resource, key, notice });
        } else {
            warn!(object = &*key.name, "cannot leave an Event: too many are waiting");
        }
    }

    pub fn send(&mut self, is_waker_busy: bool, now: Instant) {
        while self.senders.try_join_next().is_some() {}
        let is_ready = |event: &Waiting| !is_waker_busy || event.since + LONGEST_WAIT <= now;
        while self.senders.len() < SENDERS && self.waiting.front().is_some_and(is_ready) {
            let batch: Vec<_> = self.waiting.drain(..BATCH.min(self.waiting.len())).collect();
            self.bytes_of_notes -= batch.iter().map(|event| event.notice.note.len()).sum::<usize>();
            self.senders.spawn(async move {
                for Waiting { resource, key, notice, .. } in batch {
                    if let Err(error) = notice.publish(&resource, &key).await {
                        let object = title(&resource.api.plural, &key.namespace, &key.name);
                        warn!(object, "cannot leave an Event: {error}");
                    }
                }
            });
        }
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty() && self.senders.is_empty()
    }
}
