//! The command line.

pub mod import;
mod values;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};
use wherewhen_shared::schedule::duration;

use crate::input::kubeconfig::Connection;
use import::Tool;
use values::{namespace, time, zone};

/// See what the wherewhen policies have done, and what they will do.
///
/// Each input is a file, a folder, or - for standard input, and may be given several times.
#[derive(Parser)]
#[command(
    name = "wherewhen",
    version,
    after_help = "Exit status: 0 if all is well, 1 for a rejection, a freeze, a fault that `check` finds or an import that is not exact, 2 for bad input or a cluster that cannot be read."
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
    Status(SurveyArgs),
    /// List every change to come, and what the rules save and add
    Forecast(ForecastArgs),
    /// Hold the time rules off an object or a namespace for a while
    Suspend(SuspendArgs),
    /// End a suspension
    Resume(WhichArgs),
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

#[derive(Args)]
pub struct PolicyArgs {
    /// ClusterAdmissionPolicy manifests, such as the output of `helm template`
    #[arg(short, long, required = true, num_args = 1.., value_name = "POLICIES")]
    pub policies: Vec<PathBuf>,
}

#[derive(Args)]
pub struct ClusterArgs {
    /// Objects that are already in the cluster: namespaces, targets, rule objects
    #[arg(long, num_args = 1.., value_name = "OBJECTS")]
    pub cluster: Vec<PathBuf>,
    /// The namespace of objects that name none
    #[arg(short, long, default_value = "default", value_parser = namespace)]
    pub namespace: String,
}

#[derive(Args)]
pub struct PreviewArgs {
    #[command(flatten)]
    pub policies: PolicyArgs,
    /// The objects to admit, in order
    #[arg(short = 'f', long = "filename", required = true, num_args = 1.., value_name = "MANIFESTS")]
    pub manifests: Vec<PathBuf>,
    #[command(flatten)]
    pub state: ClusterArgs,
    /// The time of the requests, as 2027-01-04T09:00:00+09:00; UTC without an offset [default: now]
    #[arg(long, value_name = "TIME", value_parser = time)]
    pub at: Option<i64>,
    /// The form of the result
    #[arg(short, long, value_enum, default_value_t)]
    pub output: PreviewFormat,
    /// Also say why each rule did or did not apply
    #[arg(long)]
    pub trace: bool,
    /// Run the wasm modules in this folder, in place of the built-in policies
    #[arg(long, value_name = "DIR", hide = !cfg!(feature = "modules"))]
    pub modules: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum PreviewFormat {
    /// Each change, with its reasons and warnings
    #[default]
    Diff,
    /// Only the admitted objects
    Yaml,
    /// Everything, for scripts
    Json,
}

#[derive(Args)]
pub struct TimelineArgs {
    #[command(flatten)]
    pub policies: PolicyArgs,
    #[command(flatten)]
    pub state: ClusterArgs,
    /// A date or time on the first day, in the chart's zone unless it has an offset [default: today]
    #[arg(long, value_name = "TIME")]
    pub from: Option<String>,
    /// How many days to show
    #[arg(long, value_name = "N", default_value_t = 7, value_parser = value_parser!(u16).range(1..=366))]
    pub days: u16,
    /// The IANA zone of the chart [default: the rules' zone if they share one, else UTC]
    #[arg(long, value_parser = zone)]
    pub zone: Option<&'static str>,
    /// The form of the result
    #[arg(short, long, value_enum, default_value_t)]
    pub output: TimelineFormat,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum TimelineFormat {
    #[default]
    Chart,
    Json,
}

/// Where the policies and the objects come from: the cluster, unless files are given.
#[derive(Args)]
pub struct SourceArgs {
    /// ClusterAdmissionPolicy manifests, in place of the cluster's own
    #[arg(short, long, num_args = 1.., value_name = "POLICIES")]
    pub policies: Vec<PathBuf>,
    /// Objects in files, in place of a cluster
    #[arg(long, short = 'f', visible_alias = "filename", num_args = 1.., value_name = "OBJECTS")]
    pub cluster: Vec<PathBuf>,
    /// The kubeconfig file [default: $KUBECONFIG, or ~/.kube/config]
    #[arg(long, value_name = "FILE", conflicts_with = "cluster")]
    pub kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context to use
    #[arg(long, value_name = "NAME", conflicts_with = "cluster")]
    pub context: Option<String>,
    /// The namespace [default: the context's; with files, any]
    #[arg(short, long, value_parser = namespace)]
    pub namespace: Option<String>,
    /// The time to start from, as 2027-01-04T09:00:00+09:00; UTC without an offset [default: now]
    #[arg(long, value_name = "TIME", value_parser = time)]
    pub at: Option<i64>,
    /// The IANA zone to show times in [default: the rules' zone if they share one, else UTC]
    #[arg(long, value_parser = zone)]
    pub zone: Option<&'static str>,
    /// The form of the result
    #[arg(short, long, value_enum, default_value_t)]
    pub output: Format,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    /// Only for forecast: its totals by namespace
    Csv,
}

#[derive(Args)]
pub struct ExplainArgs {
    /// As deployment/web, or deployment web
    #[arg(value_name = "KIND/NAME", required = true, num_args = 1..=2)]
    pub object: Vec<String>,
    #[command(flatten)]
    pub source: SourceArgs,
}

#[derive(Args)]
pub struct SurveyArgs {
    /// Every namespace
    #[arg(short = 'A', long)]
    pub all_namespaces: bool,
    #[command(flatten)]
    pub source: SourceArgs,
}

#[derive(Args)]
pub struct ForecastArgs {
    /// How many days to look ahead
    #[arg(long, value_name = "N", default_value_t = 14, value_parser = value_parser!(u16).range(1..=366))]
    pub days: u16,
    /// What one core costs for an hour, in any currency
    #[arg(long, value_name = "PRICE", value_parser = price)]
    pub core_price: Option<f64>,
    /// What one GiB of memory costs for an hour
    #[arg(long, value_name = "PRICE", value_parser = price)]
    pub gib_price: Option<f64>,
    #[command(flatten)]
    pub survey: SurveyArgs,
}

#[derive(Args)]
pub struct WhichArgs {
    /// As deployment/web. Without it, the whole namespace of -n
    #[arg(value_name = "KIND/NAME", num_args = 1..=2, required_unless_present = "namespace")]
    pub object: Vec<String>,
    #[command(flatten)]
    pub source: SourceArgs,
}

#[derive(Args)]
pub struct SuspendArgs {
    /// How long, as 90m, 2h or 3d
    #[arg(long = "for", value_name = "DURATION", value_parser = |text: &str| duration::parse(text, 60))]
    pub duration: i64,
    #[command(flatten)]
    pub which: WhichArgs,
}

#[derive(Args)]
pub struct FrozenArgs {
    /// Also fail if a freeze starts within this time, as 30m
    #[arg(long, value_name = "DURATION", value_parser = |text: &str| duration::parse(text, 60))]
    pub within: Option<i64>,
    #[command(flatten)]
    pub which: WhichArgs,
}

#[derive(Args)]
pub struct UnfreezeArgs {
    /// How long, as 90m or 2h
    #[arg(long = "for", value_name = "DURATION", value_parser = |text: &str| duration::parse(text, 60))]
    pub duration: i64,
    /// Why. Each write that passes gets this as a warning, and so does the audit log
    #[arg(long, value_name = "TEXT", value_parser = values::reason)]
    pub reason: String,
    #[command(flatten)]
    pub which: WhichArgs,
}

impl SourceArgs {
    pub fn connection(&self) -> Connection<'_> {
        Connection {
            kubeconfig: self.kubeconfig.as_deref(),
            context: self.context.as_ref(),
            way_round: "or give files with -p POLICIES and --cluster OBJECTS",
        }
    }
}

impl Cli {
    pub(crate) fn check_format(&self) -> Result<()> {
        let (Command::Explain(ExplainArgs { source, .. })
        | Command::Status(SurveyArgs { source, .. })
        | Command::Suspend(SuspendArgs { which: WhichArgs { source, .. }, .. })
        | Command::Frozen(FrozenArgs { which: WhichArgs { source, .. }, .. })
        | Command::Unfreeze(UnfreezeArgs { which: WhichArgs { source, .. }, .. })
        | Command::Resume(WhichArgs { source, .. })) = &self.command
        else {
            return Ok(());
        };
        ensure!(source.output != Format::Csv, "only forecast has -o csv; give text or json");
        Ok(())
    }

    pub(crate) fn check_standard_input(&self) -> Result<()> {
        let inputs = match &self.command {
            Command::Preview(args) => vec![&args.policies.policies, &args.manifests, &args.state.cluster],
            Command::Timeline(args) => vec![&args.policies.policies, &args.state.cluster],
            Command::Check(args) => vec![&args.policies],
            Command::Explain(ExplainArgs { source, .. })
            | Command::Status(SurveyArgs { source, .. })
            | Command::Forecast(ForecastArgs { survey: SurveyArgs { source, .. }, .. })
            | Command::Suspend(SuspendArgs { which: WhichArgs { source, .. }, .. })
            | Command::Frozen(FrozenArgs { which: WhichArgs { source, .. }, .. })
            | Command::Unfreeze(UnfreezeArgs { which: WhichArgs { source, .. }, .. })
            | Command::Resume(WhichArgs { source, .. }) => vec![&source.policies, &source.cluster],
            Command::Import(tool) => vec![tool.files()],
            Command::Completions { .. } => Vec::new(),
        };
        let uses = inputs.into_iter().flatten().filter(|path| path.as_os_str() == "-").count();
        ensure!(uses <= 1, "standard input (-) can be read only once; put the other inputs in files");
        Ok(())
    }
}

fn price(text: &str) -> Result<f64, &'static str> {
    let price = text.parse().ok().filter(|price: &f64| price.is_finite() && *price >= 0.0);
    price.ok_or("give a number with no currency sign, such as 0.035")
}
