//! What GoKubeDownscaler makes of its settings. The nearest scope that has any schedule gives all of it.

use anyhow::{Result, ensure};
use wherewhen_shared::schedule::instant::parse_boundary;

use super::scope::{
    DOWNSCALE_PERIOD, DOWNTIME, EXCLUDE, EXCLUDE_UNTIL, FORCE_DOWNTIME, FORCE_UPTIME, FORCES, PREFIX,
    SCHEDULES, Scaling, Scope, Scopes, UPSCALE_PERIOD, UPTIME,
};
use crate::commands::import::time::Times;

pub const UPSCALE_EXCLUDED: &str = "upscale-excluded";

pub fn excluded_until(scope: &Scope) -> Option<i64> {
    parse_boundary(scope.get(EXCLUDE_UNTIL)?).ok()
}

/// It passes over an object if any of its scopes has a fault, even in a setting that does not count.
pub fn check(scopes: Scopes<'_>) -> Result<()> {
    for scope in scopes.all() {
        let ways = [&[UPTIME][..], &[DOWNTIME], &[UPSCALE_PERIOD, DOWNSCALE_PERIOD]];
        ensure!(
            ways.iter().filter(|keys| scope.has_any(keys)).count() <= 1,
            "GoKubeDownscaler refuses more than one of uptime, downtime and periods in one place"
        );
        for key in SCHEDULES.iter().chain(&FORCES).chain(&[EXCLUDE]) {
            scope.spans(key, scopes.args)?;
        }
        ensure!(
            scope.get(EXCLUDE_UNTIL).is_none() || excluded_until(scope).is_some(),
            "GoKubeDownscaler refuses a {PREFIX}{EXCLUDE_UNTIL} that is not an RFC 3339 time"
        );
    }
    Ok(())
}

pub fn scaling_at(scopes: Scopes<'_>, instant: i64) -> Result<Scaling> {
    let excluded = excluded(scopes, instant)?;
    if excluded.is_always() {
        return Ok(Scaling::up_during(excluded));
    }
    let forcing = scopes.nearest_with(&FORCES);
    let forced_down = scopes.times(forcing, FORCE_DOWNTIME, instant)?.unwrap_or_default();
    let forced_up = scopes.times(forcing, FORCE_UPTIME, instant)?.unwrap_or_default();
    let forced = Scaling::in_periods(&forced_down, &forced_up)?;
    let either = forced_down.or(&forced_up)?;
    let usual = usual_scaling(scopes, instant)?;
    let down = usual.down.without(&either)?.or(&forced.down)?;
    let up = usual.up.without(&either)?.or(&forced.up)?;

    // While it is excluded, an object stays as it is, unless this setting wakes it.
    let wakes =
        |scope: &Scope| scope.get(UPSCALE_EXCLUDED).is_some_and(|flag| flag.eq_ignore_ascii_case("true"));
    let up = if scopes.all().into_iter().any(wakes) { up.or(&excluded)? } else { up.without(&excluded)? };
    Ok(Scaling { down: down.without(&excluded)?, up })
}

fn excluded(scopes: Scopes<'_>, instant: i64) -> Result<Times> {
    if scopes.all().into_iter().filter_map(excluded_until).any(|until| instant < until) {
        return Ok(Times::always());
    }
    Ok(scopes.times(scopes.nearest_with(&[EXCLUDE]), EXCLUDE, instant)?.unwrap_or_default())
}

fn usual_scaling(scopes: Scopes<'_>, instant: i64) -> Result<Scaling> {
    let scope = scopes.nearest_with(&SCHEDULES);
    let times = |key| scopes.times(scope, key, instant);
    match (times(DOWNTIME)?, times(UPTIME)?) {
        (Some(downtime), _) => Ok(Scaling::up_during(downtime.complement())),
        (None, Some(uptime)) => Ok(Scaling::up_during(uptime)),
        (None, None) => {
            let down = times(DOWNSCALE_PERIOD)?.unwrap_or_default();
            Scaling::in_periods(&down, &times(UPSCALE_PERIOD)?.unwrap_or_default())
        }
    }
}
