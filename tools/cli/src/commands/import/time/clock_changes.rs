//! Times that the clocks skip or repeat, which each tool treats in its own way.

use std::ops::Range;

use wherewhen_shared::schedule::instant::format_date;
use wherewhen_shared::schedule::{DAY, Span, Zone};
use wherewhen_shared::text::limits;

/// Says so if `has_edge_in` holds for such a range of the local clock, within the horizon of schedules.
pub fn warning(zone: &str, now: i64, has_edge_in: impl Fn(&Range<i64>) -> bool) -> Option<String> {
    let rules = Zone::named(zone).ok()?;
    let horizon = now + limits::HORIZON_DAYS * DAY;
    let next = |span: &Span| (span.end < horizon).then(|| rules.span(span.end));
    let mut unusual = std::iter::successors(Some(rules.span(now)), next).skip(1).map(|span| {
        let before = span.clock_before_change();
        let after = span.start + span.offset;
        before.min(after)..before.max(after)
    });
    let day = format_date(unusual.find(has_edge_in)?.start.div_euclid(DAY));
    Some(format!(
        "one of its times is skipped or repeated when the clocks change in {zone}, next on {day}. Here a skipped time counts as the end of the gap, and a repeated one counts once"
    ))
}
