//! The schedule engine: what holds at an instant, and when that next changes.

mod calendar;
pub mod duration;
mod except;
mod expression;
mod firings;
mod hours;
mod inherited;
pub mod instant;
mod pattern;
mod read;
mod recurrence;
mod state;
mod together;
mod union;
mod units;
mod words;
mod zone;

pub use calendar::Calendars;
pub use expression::restricts_both_days;
pub use state::{Action, Schedule, State, day_starts};
pub use together::{Comparison, TooFine};
pub use units::{DAY, Window, date_of};
pub use words::relative_time;
pub use zone::{Span, Zone, Zones};
