//! The rules that refuse one write, taken together: whether any is open, and when none is any more.

use serde::Serialize;
use wherewhen_shared::rules::Scoped;
use wherewhen_shared::schedule::{DAY, Schedule, State, Zone, instant};
use wherewhen_shared::text::limits;

use crate::rule::Freeze;

/// When a write will be allowed, counting the rules that overlap or follow on. Times are Unix seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum End {
    At(i64),
    /// Windows follow on each other for as far as they were followed.
    NotBefore(i64),
    Never,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Frozen<'a> {
    /// Of the rules that are open, the one that closes last.
    pub rule: &'a str,
    pub message: Option<&'a str>,
    pub end: End,
    /// The end in words, in that rule's zone, as `until 2027-11-30 06:00 Europe/Berlin`.
    #[serde(skip)]
    pub until: String,
}

pub fn frozen_at<'a>(rules: &[&Scoped<'a, Freeze<'a>>], now: i64) -> Option<Frozen<'a>> {
    let scheduled: Vec<_> =
        rules.iter().filter_map(|rule| Some((rule, rule.scope.schedule.as_ref()?))).collect();
    let mut states: Vec<_> = scheduled.iter().map(|(_, schedule)| (*schedule, schedule.state(now))).collect();
    let open = scheduled.iter().zip(&states).filter_map(|(rule, (_, state))| Some((rule, state.window?)));
    // Of equals, the last is the maximum.
    let ((rule, schedule), _) = open.rev().max_by_key(|(_, window)| window.end.unwrap_or(i64::MAX))?;
    let end = end_from(now, &mut states);
    let until = match end {
        End::At(end) => format!("until {}", local_time(end, schedule.zone())),
        End::NotBefore(end) => format!("until {} at least", local_time(end, schedule.zone())),
        End::Never => "with no end".to_owned(),
    };
    Some(Frozen { rule: rule.scope.id.name, message: rule.effect.message, end, until })
}

fn end_from(now: i64, states: &mut [(&Schedule, State)]) -> End {
    let mut instant = now;
    let mut windows_seen = 0;
    loop {
        let windows = states.iter().filter_map(|(_, state)| state.window);
        let Some(last_to_close) = windows.max_by_key(|window| window.end.unwrap_or(i64::MAX)) else {
            return End::At(instant);
        };
        let Some(end) = last_to_close.end else { return End::Never };
        if windows_seen >= limits::FREEZE_WINDOWS || instant > now + limits::HORIZON_DAYS * DAY {
            return End::NotBefore(end);
        }
        instant = end;
        // Each round looks at every rule, so with many rules there are few rounds.
        windows_seen += 1 + states.len() / 10;
        for (schedule, state) in
            states.iter_mut().filter(|(_, state)| state.next_change.is_some_and(|at| at <= end))
        {
            *state = schedule.state(end);
            windows_seen += 1;
        }
    }
}

/// As `2027-11-30 06:00 Europe/Berlin`. A part of a minute counts as a whole one, so the write is allowed by then.
pub fn local_time(instant: i64, zone: &Zone) -> String {
    let minutes = (zone.local(instant) + 59).div_euclid(60);
    let of_day = minutes.rem_euclid(DAY / 60);
    let date = instant::format_date(minutes.div_euclid(DAY / 60));
    format!("{date} {:02}:{:02} {}", of_day / 60, of_day % 60, zone.name())
}
