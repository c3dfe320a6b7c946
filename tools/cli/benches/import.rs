//! `wherewhen import` on each kind of input, and on ten times as much.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::Parser;
use wherewhen::Cli;

const FEW: usize = 150;
const ROUNDS: usize = 5;

struct Input {
    tool: &'static str,
    head: &'static str,
    /// `#` counts, and `%` is a minute that varies with it.
    item: &'static str,
    tail: &'static str,
}

const fn manifests(tool: &'static str, item: &'static str) -> Input {
    Input { tool, head: "", item, tail: "" }
}

const INPUTS: [Input; 4] = [
    manifests(
        "kube-green",
        "--- {apiVersion: kube-green.com/v1alpha1, kind: SleepInfo, metadata: {name: a, namespace: n#},
          spec: {weekdays: 1-5, sleepAt: '20:%', wakeUpAt: '08:00', excludeRef: [{apiVersion: apps/v1, kind: Deployment, name: d#}]}}",
    ),
    manifests(
        "keda",
        "--- {apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: a, namespace: n#}, spec: {scaleTargetRef: {name: a},
          triggers: [{type: cron, metadata: {timezone: UTC, start: '% 8 * * 1-5', end: 0 18 * * 1-5, desiredReplicas: '9'}}]}}",
    ),
    manifests(
        "downscaler --dialect=python",
        "--- {apiVersion: apps/v1, kind: Deployment,
          metadata: {name: a, namespace: n#, annotations: {downscaler/uptime: 'Mon-Fri 07:%-20:30 UTC'}}}",
    ),
    Input {
        tool: "ics",
        head: "BEGIN:VCALENDAR\nX-WR-TIMEZONE:UTC\n",
        item: "BEGIN:VEVENT\nUID:#\nDTSTART;VALUE=DATE:21%0501\nEND:VEVENT",
        tail: "END:VCALENDAR\n",
    },
];

fn median_time(Input { tool, head, item, tail }: &Input, count: usize) -> Result<Duration> {
    let file = concat!(env!("CARGO_TARGET_TMPDIR"), "/imported");
    let numbered = |number: usize| {
        item.replace('#', &number.to_string()).replace('%', &format!("{:02}", number % 60)) + "\n"
    };
    std::fs::write(file, format!("{head}{}{tail}", (0..count).map(numbered).collect::<String>()))?;
    let words = ["wherewhen", "import"].into_iter().chain(tool.split(' '));
    let cli = Cli::parse_from(words.chain(["--at=2027-01-04T00:00:00Z", "-f", file]));
    let mut times = [Duration::ZERO; ROUNDS];
    for time in &mut times {
        let (begun, mut rules) = (Instant::now(), Vec::new());
        wherewhen::run(&cli, &mut rules, &mut Vec::new())?;
        *time = begun.elapsed();
        ensure!(!rules.is_empty(), "{tool} imported nothing");
    }
    Ok(*times.select_nth_unstable(ROUNDS / 2).1)
}

fn main() -> Result<()> {
    for input in &INPUTS {
        let (few, many) = (median_time(input, FEW)?, median_time(input, 10 * FEW)?);
        println!(
            "import {}: {many:.0?} for {}, {:.1} times that for {FEW}",
            input.tool,
            10 * FEW,
            many.div_duration_f64(few)
        );
    }
    Ok(())
}
