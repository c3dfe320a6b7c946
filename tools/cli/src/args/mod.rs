//! The command line.

mod connection;
pub mod import;
mod objects;
mod policies;
mod selector;
mod values;

use anyhow::{Result, ensure};
use clap::{Parser, Subcommand};

pub use connection::ConnectionArgs;
use import::Tool;
pub use objects::*;
pub use policies::*;
pub use selector::LabelSelector;

/// See what the wherewhen policies have done, and what they will do.
///
/// Each input is a file, a folder, or - for standard input, and may be given several times.
#[derive(Parser)]
#[command(
    name = "wherewhen",
    version,
    after_help = "Exit status: 0 if all is well, 1 for a rejection, a freeze, a fault that `check` or `status --check` finds, or an import that is not exact, 2 for bad input or a cluster that cannot be read."
)]
pub struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Say which rule holds an object, until when, and why it runs where it does
    Explain(ExplainArgs),
    /// List what is held, asleep or overdue, and rules that match nothing
    Status(StatusArgs),
    /// List every change to come, and what the rules save and add
    Forecast(ForecastArgs),
    /// Hold the time rules off an object or a namespace for a while
    Suspend(SuspendArgs),
    /// End a suspension
    Resume(HeldArgs),
    /// Exit with 1, and say until when, if deploys are frozen
    Frozen(FrozenArgs),
    /// Lift every freeze from an object or a namespace for a while, for every writer
    Unfreeze(UnfreezeArgs),
    /// Show what each object would become, or why it is refused
    Preview(PreviewArgs),
    /// Report every fault in the policies' settings, and cluster reads that they may not make
    Check(PolicyArgs),
    /// Describe each rule's schedule and each target's maintenance, and chart their windows
    Timeline(TimelineArgs),
    /// Turn another tool's schedules into chart values
    #[command(subcommand)]
    Import(Tool),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

impl Command {
    /// The flags of the commands that look at a cluster's objects.
    fn source(&self) -> Option<&SourceArgs> {
        match self {
            Self::Explain(args) => Some(&args.source),
            Self::Status(args) => Some(&args.survey.source),
            Self::Forecast(args) => Some(&args.survey.source),
            Self::Suspend(args) => Some(&args.which.source),
            Self::Resume(args) => Some(&args.source),
            Self::Frozen(args) => Some(&args.which.source),
            Self::Unfreeze(args) => Some(&args.which.source),
            Self::Preview(_)
            | Self::Check(_)
            | Self::Timeline(_)
            | Self::Import(_)
            | Self::Completions { .. } => None,
        }
    }
}

impl Cli {
    pub(crate) fn check_format(&self) -> Result<()> {
        let is_csv = self.command.source().is_some_and(|source| source.output == Format::Csv);
        let has_csv = matches!(self.command, Command::Forecast(_));
        ensure!(has_csv || !is_csv, "only forecast has -o csv; give text, json or yaml");
        Ok(())
    }

    pub(crate) fn check_standard_input(&self) -> Result<()> {
        let inputs = match &self.command {
            Command::Preview(args) => vec![&args.policies.policies, &args.manifests, &args.state.cluster],
            Command::Timeline(args) => vec![&args.policies.policies, &args.state.cluster],
            Command::Check(args) => vec![&args.policies],
            Command::Import(tool) => vec![tool.files()],
            other => other.source().map_or(Vec::new(), |source| vec![&source.policies, &source.cluster]),
        };
        let uses = inputs.into_iter().flatten().filter(|path| path.as_os_str() == "-").count();
        ensure!(uses <= 1, "standard input (-) can be read only once; put the other inputs in files");
        Ok(())
    }
}
