//! The window of several schedules together. Windows that touch or overlap are one.

use std::cell::Cell;

use super::state::{Schedule, State};
use super::units::Window;
use crate::text::limits;

/// It keeps its last answers, since each rule that shares it asks about the same instant.
#[derive(Debug)]
pub(super) struct Union {
    pub parts: Vec<Schedule>,
    last_state: Cell<Option<(i64, State)>>,
    last_open: Cell<Option<(i64, bool)>>,
}

impl Union {
    pub fn of(parts: Vec<Schedule>) -> Self {
        Self { parts, last_state: Cell::new(None), last_open: Cell::new(None) }
    }

    pub fn state(&self, now: i64) -> State {
        remembered(&self.last_state, now, || {
            let window = around(now, |at| self.parts.iter().filter_map(move |one| one.state(at).window));
            State { window, next_change: window.map_or_else(|| self.opening_after(now), |window| window.end) }
        })
    }

    pub fn is_open(&self, now: i64) -> bool {
        remembered(&self.last_open, now, || self.parts.iter().any(|one| one.is_open(now)))
    }

    pub fn opening_after(&self, now: i64) -> Option<i64> {
        self.parts.iter().filter_map(|one| one.opening_after(now)).min()
    }
}

fn remembered<T: Copy>(last: &Cell<Option<(i64, T)>>, now: i64, find: impl FnOnce() -> T) -> T {
    let answer = last.get().filter(|(asked, _)| *asked == now).map_or_else(find, |(_, answer)| answer);
    last.set(Some((now, answer)));
    answer
}

/// `open_at` gives each schedule's window that holds an instant.
fn around<W: Iterator<Item = Window>>(now: i64, open_at: impl Fn(i64) -> W) -> Option<Window> {
    let hull = |at| {
        open_at(at).reduce(|a, b| Window {
            start: a.start.zip(b.start).map(|(a, b)| a.min(b)),
            end: a.end.zip(b.end).map(|(a, b)| a.max(b)),
        })
    };
    let Window { start, end } = hull(now)?;
    Some(Window {
        start: follow(start, |start| Some(hull(start - 1)?.start)),
        end: follow(end, |end| Some(hull(end)?.end)),
    })
}

/// `beyond` gives the far edge of what joins on at an edge, if anything does.
fn follow(mut edge: Option<i64>, beyond: impl Fn(i64) -> Option<Option<i64>>) -> Option<i64> {
    for _ in 0..limits::CALENDAR_JOINS {
        match beyond(edge?) {
            Some(further) => edge = further,
            None => return edge,
        }
    }
    None
}
