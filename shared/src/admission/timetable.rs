//! The schedules that a policy goes by, for programs that show them.

use crate::json::Json;
use crate::reading::Faults;
use crate::schedule::Schedule;

#[derive(Default)]
pub struct Timetable<'a> {
    pub entries: Vec<Timing>,
    /// The objects that it cannot use.
    pub invalid: Vec<(Json<'a>, Faults)>,
}

/// A rule, or a target's maintenance.
pub struct Timing {
    pub name: String,
    pub is_suspended: bool,
    pub schedule: Schedule,
}

impl Timetable<'_> {
    pub fn add(&mut self, name: impl Into<String>, schedule: Option<Schedule>) {
        self.entries.extend(schedule.map(|schedule| Timing {
            name: name.into(),
            is_suspended: false,
            schedule,
        }));
    }
}
