//! When another tool acts, as minutes of the week, and how `hours` says that.

mod clock_changes;
mod cron;
mod hours;
mod times;
mod week;

pub use cron::Cron;
pub use times::Times;
pub use week::{MINUTES_IN_A_DAY, Week};
