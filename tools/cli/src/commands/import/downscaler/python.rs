//! What py-kube-downscaler makes of its settings. Each key falls back on the Namespace's by itself.

use anyhow::Result;
use wherewhen_shared::schedule::{Zone, instant};

use super::scope::{
    DOWNSCALE_PERIOD, DOWNTIME, EXCLUDE, EXCLUDE_UNTIL, FORCE_DOWNTIME, FORCE_UPTIME, Scaling, Scope, Scopes,
    UPSCALE_PERIOD, UPTIME,
};
use super::spans::constant;
use crate::commands::import::time::Times;

/// It takes times in UTC only, and passes over any other.
pub fn excluded_until(scope: &Scope) -> Option<i64> {
    let text = scope.get(EXCLUDE_UNTIL)?;
    let forms = ["0000-00-00", "0000-00-00T00:00", "0000-00-00 00:00", "0000-00-00T00:00:00Z"];
    let form = text.replace(|c: char| c.is_ascii_digit(), "0");
    forms.contains(&form.as_str()).then(|| instant::parse_in(text, &Zone::named("UTC").ok()?).ok())?
}

pub fn scaling_at(scopes: Scopes<'_>, instant: i64) -> Result<Scaling> {
    // Any value but `false` excludes, and an object cannot take back its Namespace's exclusion.
    let excludes = |scope: &Scope| {
        scope.get(EXCLUDE).is_some_and(|value| !value.eq_ignore_ascii_case("false"))
            || excluded_until(scope).is_some_and(|until| instant < until)
    };
    if scopes.all().into_iter().any(excludes) {
        return Ok(Scaling::up_during(Times::always()));
    }
    let forced_up = forced(scopes, FORCE_UPTIME, instant)?;
    let forced_down = forced(scopes, FORCE_DOWNTIME, instant)?;
    let usual = usual_scaling(scopes, instant)?;
    Ok(Scaling {
        down: forced_down.or(&usual.down)?.without(&forced_up)?,
        up: usual.up.without(&forced_down)?.or(&forced_up)?,
    })
}

/// It reads these on a Namespace, and not on a workload.
fn forced(scopes: Scopes<'_>, key: &str, instant: i64) -> Result<Times> {
    let text = scopes.namespace.get(key).filter(|text| !text.is_empty()).unwrap_or("false");
    match constant(text, "true", "false") {
        Some(times) => Ok(times),
        None => Ok(scopes.times(Some(scopes.namespace), key, instant)?.unwrap_or_default()),
    }
}

fn usual_scaling(scopes: Scopes<'_>, instant: i64) -> Result<Scaling> {
    let times = |key| scopes.times(scopes.nearest_with(&[key]), key, instant);
    let is_set = |key| scopes.nearest(key).is_some_and(|text| text != "never");
    if is_set(UPSCALE_PERIOD) || is_set(DOWNSCALE_PERIOD) {
        let down = times(DOWNSCALE_PERIOD)?.unwrap_or_default();
        return Scaling::in_periods(&down, &times(UPSCALE_PERIOD)?.unwrap_or_default());
    }
    let uptime = times(UPTIME)?.unwrap_or_else(Times::always);
    Ok(Scaling::up_during(uptime.without(&times(DOWNTIME)?.unwrap_or_default())?))
}
