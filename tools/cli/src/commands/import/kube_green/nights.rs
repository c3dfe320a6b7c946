//! When a SleepInfo has its objects asleep.

use std::collections::btree_map::{BTreeMap, Entry};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::{Value, json};
use wherewhen_shared::schedule::Zone;
use wherewhen_shared::text::message::quote;

use super::spec::Spec;
use crate::commands::import::time::{Cron, Times, Week};

#[derive(Clone)]
pub struct Nights {
    pub schedule: Value,
    pub differences: Vec<String>,
}

/// Most SleepInfos share their times with many others.
#[derive(Default)]
pub struct KnownNights(BTreeMap<[String; 4], Nights>);

impl KnownNights {
    pub fn of(&mut self, spec: &Spec, now: i64) -> Result<Nights> {
        let times = [&spec.weekdays, &spec.sleep_at, &spec.wake_up_at, &spec.time_zone].map(String::clone);
        Ok(match self.0.entry(times) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(place) => place.insert(read(spec, now)?).clone(),
        })
    }
}

/// `sleepAt` and `wakeUpAt` each fire on all of `weekdays`, and the latest firing decides.
fn read(spec: &Spec, now: i64) -> Result<Nights> {
    let zone = if spec.time_zone.is_empty() { "UTC" } else { &spec.time_zone };
    let zone = Zone::named(zone).map_err(|problem| anyhow!("timeZone {} {problem}", quote(zone)))?.name();
    let (sleep, sleeps) = firings(&spec.sleep_at, &spec.weekdays).context("sleepAt and weekdays")?;
    ensure!(
        !spec.wake_up_at.is_empty(),
        "it has no wakeUpAt, so kube-green scales down at each sleepAt and never back up. A rule always gives back what it took. Add a wakeUpAt, or keep the namespace down with the annotation wherewhen.policy/awake=never"
    );
    let (wake, wakes) = firings(&spec.wake_up_at, &spec.weekdays).context("wakeUpAt and weekdays")?;
    ensure!(
        !sleeps.meets(&wakes),
        "sleepAt and wakeUpAt fire in the same minute, so what kube-green does depends on what it did last"
    );

    let asleep = Week::since(&sleeps, &wakes);
    let mut differences = Vec::new();
    if asleep.stretches().chain(asleep.complement().stretches()).any(|stretch| stretch.len() == 1) {
        differences.push(
            "two of its times are one minute apart. kube-green may skip the second, and the rule does not"
                .to_owned(),
        );
    }
    let asleep = Times::in_zone(zone, asleep);
    differences.extend(asleep.clock_change_warning(now));
    let schedule = asleep.schedule().unwrap_or_else(|| {
        json!({ "type": "cron", "cronExpression": sleep.text(), "endCronExpression": wake.text(), "timeZone": zone })
    });
    Ok(Nights { schedule, differences })
}

fn firings(time: &str, weekdays: &str) -> Result<(Cron, Week)> {
    let [hour, minute] = time.split(':').collect::<Vec<_>>()[..] else {
        bail!("{} is not a time such as 20:00", quote(time))
    };
    let cron = Cron::parse(&format!("{minute} {hour} * * {weekdays}"))?;
    let week = cron.week().with_context(|| format!("{} is not a time such as 20:00", quote(time)))?;
    Ok((cron, week))
}
