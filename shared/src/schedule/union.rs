//! The window of several schedules together. Windows that touch or overlap are one.

use std::cell::Cell;

use super::units::Window;
use crate::text::limits;

pub fn remembered<T: Copy>(last: &Cell<Option<(i64, T)>>, now: i64, find: impl FnOnce() -> T) -> T {
    let answer = last.get().filter(|(asked, _)| *asked == now).map_or_else(find, |(_, answer)| answer);
    last.set(Some((now, answer)));
    answer
}

/// `open_at` gives each schedule's window that holds an instant.
pub fn around<W: Iterator<Item = Window>>(now: i64, open_at: impl Fn(i64) -> W) -> Option<Window> {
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
