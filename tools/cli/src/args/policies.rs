//! The flags of the commands that try policies out: `preview`, `check` and `timeline`.

use std::path::PathBuf;

use clap::{Args, ValueEnum, value_parser};

use super::ConnectionArgs;
use super::values::{namespace, time, zone};

#[derive(Args)]
pub struct PolicyArgs {
    /// ClusterAdmissionPolicy manifests, such as the output of `helm template` [default: the cluster's]
    #[arg(short, long, num_args = 1.., value_name = "POLICIES")]
    pub policies: Vec<PathBuf>,
    #[command(flatten)]
    pub connection: ConnectionArgs,
}

#[derive(Args)]
pub struct ClusterArgs {
    /// Objects in files, in place of a cluster's: namespaces, targets, rule objects
    #[arg(long, num_args = 1.., value_name = "OBJECTS", conflicts_with_all = ConnectionArgs::FLAGS)]
    pub cluster: Vec<PathBuf>,
    /// The namespace of objects that name none [default: the context's, or default]
    #[arg(short, long, value_parser = namespace)]
    pub namespace: Option<String>,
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
    Yaml,
}
