//! Shows what the wherewhen policies have done, and what they will do.

mod args;
mod clock;
mod commands;
mod input;
mod objects;
mod output;
mod simulation;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};

pub use args::Cli;
use args::Command;
use commands::{check, explain, forecast, frozen, import, preview, status, suspend, timeline, unfreeze};
pub use input::{documents, kinds};
pub use simulation::engine;

pub fn main() -> ExitCode {
    // Held back until the end, so that bad input prints no half result, and `| head` keeps the exit status.
    let mut output = Vec::new();
    let outcome = run(&Cli::parse(), &mut output, &mut anstream::stderr()).and_then(|passed| {
        match anstream::stdout().lock().write_all(&output) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(anyhow::Error::new(error).context("cannot write the output"))
            }
            _ => Ok(passed),
        }
    });
    match outcome {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(1),
        Err(error) => {
            let _ = writeln!(io::stderr(), "error: {error:#}");
            ExitCode::from(2)
        }
    }
}

/// Whether everything was admitted, or valid. An error is bad input.
pub fn run(cli: &Cli, out: &mut dyn Write, notes: &mut dyn Write) -> Result<bool> {
    cli.check_standard_input()?;
    cli.check_format()?;
    match &cli.command {
        Command::Preview(args) => preview::run(args, out, notes),
        Command::Check(args) => check::run(args, out, notes),
        Command::Timeline(args) => timeline::run(args, out, notes).map(|()| true),
        Command::Explain(args) => explain::run(args, out, notes).map(|()| true),
        Command::Status(args) => status::run(args, out, notes),
        Command::Forecast(args) => forecast::run(args, out, notes).map(|()| true),
        Command::Suspend(args) => suspend::run(&args.which, Some(&args.end), out, notes),
        Command::Resume(args) => suspend::run(args, None, out, notes),
        Command::Frozen(args) => frozen::run(args, out, notes),
        Command::Unfreeze(args) => unfreeze::run(args, out, notes).map(|()| true),
        Command::Import(tool) => import::run(tool, out, notes),
        Command::Completions { shell } => {
            // The generator panics if it cannot write, as on a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "wherewhen", &mut script);
            Ok(out.write_all(&script).map(|()| true)?)
        }
    }
}
