use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};
use wherewhen_shared::schedule::{Zone, instant};
use wherewhen_shared::text::names;

/// See what the wherewhen policies will do before the cluster does.
///
/// Each input is a file, a folder, or - for standard input, and may be given several times.
#[derive(Parser)]
#[command(
    name = "wherewhen",
    version,
    after_help = "Exit status: 0 if all is well, 1 for a rejection or a fault that `check` finds, 2 for bad input."
)]
pub struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Show what each object would become, or why it is refused
    Preview(PreviewArgs),
    /// Report every fault in the policies' settings, and cluster reads that they may not make
    Check(PolicyArgs),
    /// Describe each rule's schedule and each target's maintenance, and chart their windows
    Timeline(TimelineArgs),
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
    #[arg(short, long, default_value = "default", value_parser = |text: &str| names::namespace(text).map(|()| text.to_owned()))]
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
    #[arg(long, value_name = "TIME", value_parser = |text: &str| instant::parse_in(text, &Zone::named("UTC")?))]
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
    #[arg(long, value_parser = |name: &str| Zone::named(name).map(|zone| zone.name()))]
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

impl Cli {
    pub(crate) fn check_standard_input(&self) -> Result<()> {
        let inputs = match &self.command {
            Command::Preview(args) => vec![&args.policies.policies, &args.manifests, &args.state.cluster],
            Command::Timeline(args) => vec![&args.policies.policies, &args.state.cluster],
            Command::Check(args) => vec![&args.policies],
            Command::Completions { .. } => Vec::new(),
        };
        let uses = inputs.into_iter().flatten().filter(|path| path.as_os_str() == "-").count();
        ensure!(uses <= 1, "standard input (-) can be read only once; put the other inputs in files");
        Ok(())
    }
}
