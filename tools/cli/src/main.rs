use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use wherewhen::Cli;

fn main() -> ExitCode {
    // Held back until the end, so that bad input prints no half result, and `| head` keeps the exit status.
    let mut output = Vec::new();
    let outcome = wherewhen::run(&Cli::parse(), &mut output, &mut anstream::stderr()).and_then(|passed| {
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
