//! The lead time and the holidays that hold for a window, from its calendar and from itself.

use std::rc::Rc;

use super::duration;
use super::except::Exceptions;
use super::firings::Firings;
use super::pattern::Pattern;
use super::zone::Zone;
use crate::reading::Input;

/// What a calendar gives to each of its windows.
#[derive(Default)]
pub(super) struct Inherited {
    pub lead: i64,
    pub except: Rc<Exceptions>,
}

impl Inherited {
    /// With what a schedule has of its own.
    pub fn and_own(&self, input: Input<'_, '_>) -> Self {
        let except = input.get("except").given().map(|own| Rc::new(self.except.and_read(own)));
        Self { lead: self.lead + read_lead(input), except: except.unwrap_or_else(|| Rc::clone(&self.except)) }
    }

    pub fn firings(&self, pattern: Pattern, zone: &Rc<Zone>) -> Result<Firings, &'static str> {
        if !self.except.leave_a_day_of(&pattern) {
            return Err("never opens, since except has all of its days");
        }
        Ok(Firings { pattern, zone: Rc::clone(zone), except: Rc::clone(&self.except) })
    }
}

pub(super) fn read_lead(input: Input<'_, '_>) -> i64 {
    input.get("leadTime").parsed(|text| duration::parse(text, 0)).unwrap_or(0)
}
