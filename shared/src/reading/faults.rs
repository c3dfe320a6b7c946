//! What is wrong with an input: every fault, each with its path.

use std::fmt;

use crate::text::Stop;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// As `rules[2].schedule.duration`; empty for the input as a whole.
    pub path: String,
    pub problem: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Faults {
    pub listed: Vec<Fault>,
    /// How many more there were than [`crate::text::limits::LISTED_FAULTS`].
    pub unlisted: usize,
}

impl Faults {
    pub fn whole(problem: String) -> Self {
        Self { listed: vec![Fault { path: String::new(), problem }], unlisted: 0 }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = if self.path.is_empty() { "" } else { ": " };
        write!(f, "{}{separator}{}", self.path, self.problem)
    }
}

impl fmt::Display for Faults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, fault) in self.listed.iter().enumerate() {
            write!(f, "{}{fault}", if position == 0 { "" } else { " | " })?;
        }
        match self.unlisted {
            0 => Ok(()),
            more => write!(f, " | and {more} more faults"),
        }
    }
}

impl std::error::Error for Faults {}

impl Stop {
    pub fn invalid_settings(faults: Faults) -> Self {
        Self::Reject(format!("the policy's settings are not valid: {faults}"))
    }
}
