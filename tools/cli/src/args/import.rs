//! The flags of `wherewhen import`.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};

use super::ConnectionArgs;
use super::values::{namespace, object_name, time, zone};

#[derive(Subcommand)]
pub enum Tool {
    /// Turn SleepInfos into sleep rules
    KubeGreen(KubeGreenArgs),
    /// Turn downscaler/* annotations into rules, or into wherewhen.policy/awake annotations
    Downscaler(DownscalerArgs),
    /// Turn the cron triggers of ScaledObjects into floors
    Keda(KedaArgs),
    /// Turn the all-day events of iCalendar files into a calendar's holidays
    Ics(IcsArgs),
}

/// Where the other tool's objects come from: the cluster, unless files are given.
#[derive(Args)]
pub struct ObjectArgs {
    /// Objects in files, in place of a cluster
    #[arg(short = 'f', long = "filename", num_args = 1.., value_name = "OBJECTS", conflicts_with_all = ConnectionArgs::FLAGS)]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub connection: ConnectionArgs,
    /// The namespace [default: the context's; with files, any]
    #[arg(short, long, value_parser = namespace)]
    pub namespace: Option<String>,
    /// Every namespace
    #[arg(short = 'A', long)]
    pub all_namespaces: bool,
    /// The time before which dates are past, as 2027-01-04T09:00:00+09:00 [default: now]
    #[arg(long, value_name = "TIME", value_parser = time)]
    pub at: Option<i64>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Form {
    /// Values for the chart
    #[default]
    Values,
    /// A ClusterAdmissionPolicy, for preview and forecast
    Policy,
}

#[derive(Args)]
pub struct KubeGreenArgs {
    #[command(flatten)]
    pub objects: ObjectArgs,
    /// The form of the result
    #[arg(short, long, value_enum, default_value_t)]
    pub output: Form,
    /// Print only the kubectl commands that give back the counts of what kube-green has put to sleep
    #[arg(long, conflicts_with = "output")]
    pub restore: bool,
}

#[derive(Args)]
pub struct KedaArgs {
    #[command(flatten)]
    pub objects: ObjectArgs,
    /// The form of the result
    #[arg(short, long, value_enum, default_value_t)]
    pub output: Form,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Dialect {
    /// py-kube-downscaler
    Python,
    /// GoKubeDownscaler
    Go,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum DownscalerForm {
    /// Values for the chart
    #[default]
    Values,
    /// A ClusterAdmissionPolicy, for preview and forecast
    Policy,
    /// The kubectl commands that set wherewhen.policy/awake
    Annotations,
}

const OWN_SETTINGS: &str = "The downscaler's own settings";

#[derive(Args)]
pub struct DownscalerArgs {
    /// Which downscaler it is. They read the same annotations differently
    #[arg(long, value_enum)]
    pub dialect: Dialect,
    #[command(flatten)]
    pub objects: ObjectArgs,
    /// The form of the result
    #[arg(short, long, value_enum, default_value_t)]
    pub output: DownscalerForm,
    /// Print only the kubectl commands that give back the counts of what the downscaler has scaled down
    #[arg(long, conflicts_with = "output")]
    pub restore: bool,
    /// What it scales, as deployments,statefulsets [default: deployments]
    #[arg(long, value_name = "PLURALS", value_delimiter = ',', help_heading = OWN_SETTINGS)]
    pub include_resources: Option<Vec<String>>,
    /// The names of the namespaces that it leaves out [default: the dialect's]
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = namespace, help_heading = OWN_SETTINGS)]
    pub exclude_namespaces: Option<Vec<String>>,
    /// The names of the workloads that it leaves out [default: the dialect's]
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = object_name, help_heading = OWN_SETTINGS)]
    pub exclude_deployments: Option<Vec<String>>,
    /// Its DEFAULT_UPTIME
    #[arg(long, value_name = "SPANS", help_heading = OWN_SETTINGS)]
    pub default_uptime: Option<String>,
    /// Its DEFAULT_DOWNTIME
    #[arg(long, value_name = "SPANS", help_heading = OWN_SETTINGS)]
    pub default_downtime: Option<String>,
    /// Its DEFAULT_TIMEZONE
    #[arg(long, value_name = "ZONE", value_parser = zone, help_heading = OWN_SETTINGS)]
    pub default_timezone: Option<&'static str>,
    /// Its DEFAULT_WEEKFRAME, as Mon-Fri
    #[arg(long, value_name = "DAYS", help_heading = OWN_SETTINGS)]
    pub default_weekframe: Option<String>,
    /// The count that it scales down to [default: 0]
    #[arg(long, value_name = "N", help_heading = OWN_SETTINGS)]
    pub downtime_replicas: Option<u32>,
}

#[derive(Args)]
pub struct IcsArgs {
    /// iCalendar files, or - for standard input
    #[arg(short = 'f', long = "filename", required = true, num_args = 1.., value_name = "FILES")]
    pub files: Vec<PathBuf>,
    /// The name of the calendar
    #[arg(long, default_value = "office")]
    pub name: String,
    /// When the calendar is open on other days, as "Mon-Fri 07:00-19:00" [default: daily]
    #[arg(long)]
    pub hours: Option<String>,
    /// The IANA zone of the days [default: that of --hours, or the file's, or UTC]
    #[arg(long, value_parser = zone)]
    pub zone: Option<&'static str>,
    /// Add a rule that puts these namespaces to sleep outside the calendar
    #[arg(long, value_name = "NAMESPACES", value_delimiter = ',', value_parser = namespace)]
    pub sleep: Vec<String>,
    /// The time before which holidays are past, and left out [default: now]
    #[arg(long, value_name = "TIME", value_parser = time)]
    pub at: Option<i64>,
    /// The form of the result
    #[arg(short, long, value_enum, default_value_t)]
    pub output: Form,
}

impl Tool {
    pub fn files(&self) -> &Vec<PathBuf> {
        match self {
            Self::KubeGreen(KubeGreenArgs { objects, .. })
            | Self::Downscaler(DownscalerArgs { objects, .. })
            | Self::Keda(KedaArgs { objects, .. }) => &objects.files,
            Self::Ics(args) => &args.files,
        }
    }
}
