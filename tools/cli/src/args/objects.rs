//! The flags of the commands that look at a cluster's objects, or annotate them.

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use clap::{Args, ValueEnum, value_parser};
use wherewhen_shared::schedule::{Zone, instant};

use super::values::{duration, namespace, price, reason, time, zone};
use super::{ConnectionArgs, LabelSelector};

/// Where the policies and the objects come from: the cluster, unless files are given.
#[derive(Args)]
pub struct SourceArgs {
    /// ClusterAdmissionPolicy manifests, in place of the cluster's own
    #[arg(short, long, num_args = 1.., value_name = "POLICIES")]
    pub policies: Vec<PathBuf>,
    /// Objects in files, in place of a cluster
    #[arg(long, short = 'f', visible_alias = "filename", num_args = 1.., value_name = "OBJECTS", conflicts_with_all = ConnectionArgs::FLAGS)]
    pub cluster: Vec<PathBuf>,
    #[command(flatten)]
    pub connection: ConnectionArgs,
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
    Yaml,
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
    /// Only the objects with these labels, as app=web,tier!=db, and their autoscalers
    #[arg(short = 'l', long)]
    pub selector: Option<LabelSelector>,
    #[command(flatten)]
    pub source: SourceArgs,
}

#[derive(Args)]
pub struct StatusArgs {
    /// Exit with 1 if something needs a person: an object is overdue or its rule fails, or the namespace does not exist
    #[arg(long)]
    pub check: bool,
    #[command(flatten)]
    pub survey: SurveyArgs,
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
pub struct HeldArgs {
    /// As deployment/web. Without it, the objects of -l, or the whole namespace of -n
    #[arg(value_name = "KIND/NAME", num_args = 1..=2, required_unless_present_any = ["namespace", "selector"])]
    pub object: Vec<String>,
    /// The objects with these labels, as app=web,tier!=db, and their autoscalers
    #[arg(short = 'l', long, conflicts_with = "object")]
    pub selector: Option<LabelSelector>,
    #[command(flatten)]
    pub source: SourceArgs,
}

#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct EndArgs {
    /// How long, as 90m, 2h or 3d
    #[arg(long = "for", value_name = "DURATION", value_parser = duration)]
    duration: Option<i64>,
    /// Until when, as "2027-01-04 18:00"; in the zone that times are shown in, unless it has an offset
    #[arg(long, value_name = "TIME")]
    until: Option<String>,
}

#[derive(Args)]
pub struct SuspendArgs {
    #[command(flatten)]
    pub end: EndArgs,
    #[command(flatten)]
    pub which: HeldArgs,
}

#[derive(Args)]
pub struct FrozenArgs {
    /// Also fail if a freeze starts within this time, as 30m
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    pub within: Option<i64>,
    #[command(flatten)]
    pub which: WhichArgs,
}

#[derive(Args)]
pub struct UnfreezeArgs {
    #[command(flatten)]
    pub end: EndArgs,
    /// Why. Each write that passes gets this as a warning, and so does the audit log
    #[arg(long, value_name = "TEXT", value_parser = reason)]
    pub reason: String,
    #[command(flatten)]
    pub which: WhichArgs,
}

impl EndArgs {
    pub fn resolve(&self, now: i64, zone: &Zone) -> Result<i64> {
        let Some(text) = &self.until else { return Ok(now + self.duration.unwrap_or_default()) };
        let end = instant::parse_in(text, zone).map_err(|problem| anyhow!("--until {text} {problem}"))?;
        ensure!(end > now, "--until {text} has passed; a time with no offset is in {}", zone.name());
        Ok(end)
    }
}
