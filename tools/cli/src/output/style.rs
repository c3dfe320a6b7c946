//! Colours and progress. The output stream strips colours for pipes and `NO_COLOR`.

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressFinish};

pub const HEADING: Style = Style::new().bold();
pub const QUIET: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const WARNING: Style = AnsiColor::Yellow.on_default();
pub const DECISION: Style = AnsiColor::Cyan.on_default();

/// It draws only on a terminal.
pub fn progress(objects: usize) -> ProgressBar {
    ProgressBar::new(objects as u64).with_finish(ProgressFinish::AndClear)
}
