//! Colours. The output stream strips them for pipes and `NO_COLOR`.

use anstyle::{AnsiColor, Style};

pub const HEADING: Style = Style::new().bold();
pub const QUIET: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const WARNING: Style = AnsiColor::Yellow.on_default();
pub const DECISION: Style = AnsiColor::Cyan.on_default();
