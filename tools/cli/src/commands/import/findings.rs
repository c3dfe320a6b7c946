//! What an import has to tell on standard error.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::{self, Write};

use wherewhen_shared::text::message::one_line;

const LONGEST_LINE: usize = 1_000;

/// The gravest is last, where a terminal shows it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Note,
    NotExact,
    LeftOut,
    Asleep,
}

#[derive(Default)]
pub struct Findings(BTreeSet<(Level, String)>);

impl Findings {
    /// An assumption, or something that is carried over exactly and may still surprise.
    pub fn note(&mut self, message: impl Display) {
        self.add(Level::Note, message);
    }

    pub fn not_exact(&mut self, subject: impl Display, difference: impl Display) {
        self.add(Level::NotExact, format_args!("{subject}: {difference}"));
    }

    pub fn left_out(&mut self, subject: impl Display, reason: impl Display) {
        self.add(Level::LeftOut, format_args!("{subject}: {reason}"));
    }

    /// The old tool holds counts, which the rules do not carry over.
    pub fn asleep(&mut self, message: impl Display) {
        self.add(Level::Asleep, message);
    }

    fn add(&mut self, level: Level, message: impl Display) {
        self.0.insert((level, one_line(&message.to_string(), LONGEST_LINE).into_owned()));
    }

    pub fn is_exact(&self) -> bool {
        self.0.iter().all(|(level, _)| *level == Level::Note)
    }

    pub fn write(&self, notes: &mut dyn Write) -> io::Result<()> {
        self.0.iter().try_for_each(|(level, message)| {
            let label = match level {
                Level::Note => "note",
                Level::NotExact => "not exact",
                Level::LeftOut => "left out",
                Level::Asleep => "asleep",
            };
            writeln!(notes, "{label}: {message}")
        })
    }
}
