//! Shows what the wherewhen policies will do before the cluster does.

mod args;
mod chain;
mod check;
mod clock;
mod cluster;
pub mod documents;
pub mod engine;
pub mod kinds;
mod overlap;
mod policies;
mod preview;
mod room;
mod style;
mod timeline;
mod yaml;

use std::io::Write;

use anyhow::Result;
use clap::CommandFactory;

pub use args::Cli;
use args::Command;

/// Whether everything was admitted, or valid. An error is bad input.
pub fn run(cli: &Cli, out: &mut dyn Write, notes: &mut dyn Write) -> Result<bool> {
    cli.check_standard_input()?;
    match &cli.command {
        Command::Preview(args) => preview::run(args, out, notes),
        Command::Check(args) => check::run(args, out, notes),
        Command::Timeline(args) => timeline::run(args, out, notes).map(|()| true),
        Command::Completions { shell } => {
            // The generator panics if it cannot write, as on a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "wherewhen", &mut script);
            Ok(out.write_all(&script).map(|()| true)?)
        }
    }
}
