use std::net::SocketAddr;
use std::time::Duration;

use clap::{Parser, value_parser};
use wherewhen_hooks::Stage;

/// Makes the wherewhen policies run when nobody writes.
///
/// It sends an empty patch to each object whose wherewhen.policy/*-due time has come, and to each that a dry run shows
/// to be behind its rules. It also writes Events and the status of rule objects, serves metrics, and with --hook runs
/// the chart's install, upgrade and uninstall Jobs.
#[derive(Parser)]
#[command(name = "wherewhen-waker", version)]
pub struct Args {
    /// A resource to watch and wake, as `pods` or `deployments.apps`
    #[arg(
        long = "resource",
        value_name = "RESOURCE",
        value_delimiter = ',',
        required_unless_present_any = ["rule_resources", "hook"]
    )]
    pub resources: Vec<String>,
    /// A resource that holds rules, as `scheduledscalings.wherewhen.policy`. A change to one sweeps its namespace
    #[arg(long = "rules", value_name = "RESOURCE", value_delimiter = ',')]
    pub rule_resources: Vec<String>,
    /// A ClusterAdmissionPolicy. Sweeps wait for its answer, and its new settings sweep everything
    #[arg(long = "policy", value_name = "NAME", value_delimiter = ',')]
    pub policies: Vec<String>,
    /// A namespace that the policies do not see, and whose objects are left alone
    #[arg(long = "exclude-namespace", value_name = "NAMESPACE", value_delimiter = ',')]
    pub excluded_namespaces: Vec<String>,
    /// Sweep a namespace when its labels, wherewhen.policy/suspend-until or wherewhen.policy/awake change
    #[arg(long)]
    pub watch_namespaces: bool,
    /// The most objects to patch in a second; 0 lifts the cap
    #[arg(long, default_value_t = 1000)]
    pub rate: u32,
    /// The most patches in flight
    #[arg(long, default_value_t = 8, value_parser = value_parser!(u16).range(1..))]
    pub concurrency: u16,
    /// The time between periodic sweeps
    #[arg(long, value_name = "DURATION", default_value = "15m", value_parser = period)]
    pub sweep_every: Duration,
    /// The megabytes for keeping track of objects. Past it, some in the largest namespaces wait for the periodic sweep, or with --once for a further list
    #[arg(long, value_name = "MB", default_value_t = 40, value_parser = value_parser!(u16).range(1..))]
    pub object_memory: u16,
    /// Where to serve /healthz, /readyz and /metrics
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:8080")]
    pub listen: SocketAddr,
    /// Sweep once and exit
    #[arg(long)]
    pub once: bool,
    /// After that sweep, fail and list the objects that still have a baseline
    #[arg(long, requires = "once")]
    pub expect_clean: bool,
    /// Run one of the chart's hooks, and exit
    #[arg(long, value_name = "STAGE", requires = "hook_plan", conflicts_with_all = ["once", "resources", "rule_resources"])]
    pub hook: Option<Stage>,
    /// The ConfigMap in which the chart lists the release's policies
    #[arg(long, value_name = "NAMESPACE/NAME", requires = "hook")]
    pub hook_plan: Option<String>,
    /// How long a hook may wait, in all
    #[arg(long, value_name = "DURATION", default_value = "4m", value_parser = period)]
    pub hook_timeout: Duration,
}

fn period(text: &str) -> Result<Duration, String> {
    let period = humantime::parse_duration(text).map_err(|error| error.to_string())?;
    if (1..=366 * 86_400).contains(&period.as_secs()) {
        Ok(period)
    } else {
        Err("give from 1s to 366d".to_owned())
    }
}
