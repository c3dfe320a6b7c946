//! Events that are still to be sent. They wait while wakes do, since a wake matters more.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use tokio::task::JoinSet;
use tracing::warn;
use wherewhen_client::{Resource, title};

use super::events::Notice;
use crate::watching::Key;

const MOST_WAITING: usize = 30_000;
/// A note is 100 to 200 bytes, but an owner can make it 1,000.
const MOST_BYTES_OF_NOTES: usize = 6 << 20;
const NEARLY_FULL_PERCENT: usize = 75;
const LONGEST_SILENCE: Duration = Duration::from_secs(30);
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
        while let Some(oldest) = self.waiting.front()
            && self.senders.len() < senders_allowed(is_waker_busy, now - oldest.since, self.percent_full())
        {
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

    fn percent_full(&self) -> usize {
        (self.waiting.len() * 100 / MOST_WAITING).max(self.bytes_of_notes * 100 / MOST_BYTES_OF_NOTES)
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty() && self.senders.is_empty()
    }
}

/// Every Event that is written during a long run of wakes delays the last of them.
fn senders_allowed(is_waker_busy: bool, waited: Duration, percent_full: usize) -> usize {
    let may_soon_lose_some = percent_full >= NEARLY_FULL_PERCENT;
    if !is_waker_busy || may_soon_lose_some {
        SENDERS
    } else if waited >= LONGEST_SILENCE {
        1
    } else {
        0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn events_give_way_to_wakes_unless_some_would_be_lost() {
        let table = [
            (false, 0, 0, SENDERS),
            (true, 29, 74, 0),
            (true, 30, 0, 1),
            (true, 600, 74, 1),
            (true, 0, 75, SENDERS),
        ];
        for (is_busy, seconds, percent, senders) in table {
            let allowed = senders_allowed(is_busy, Duration::from_secs(seconds), percent);
            assert_eq!(allowed, senders, "{is_busy} {seconds} {percent}");
        }
    }
}
