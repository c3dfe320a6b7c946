//! One module for each command.

pub mod check;
pub mod explain;
pub mod forecast;
pub mod frozen;
pub mod import;
pub mod preview;
pub mod status;
pub mod suspend;
pub mod timeline;
pub mod unfreeze;
