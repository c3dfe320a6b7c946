//! From the rules and the inventory to one target.

use wherewhen_shared::rules::{RuleBody, with_grace};
use wherewhen_shared::targets::{Spread, Survey, Target, TargetId};
use wherewhen_shared::text::message::{hint, some_of};
use wherewhen_shared::{Context, Stop};

use crate::assignment::disagreement;
use crate::load;
use crate::matching::{self, TimedRule};
use crate::pool::Pool;
use crate::reason::Reason;
use crate::settings::Settings;
use crate::slots::Claim;
use crate::strategy::Strategy;

/// The target, and the reason for it. `None` if `onlyPlaceholder` leaves the object where it names.
pub fn choose<'a>(
    settings: &Settings<'a>,
    claims: &[Claim<'a>],
    context: &Context<'a>,
) -> Result<Option<(TargetId<'a>, Reason)>, Stop> {
    match (weigh_with_grace(settings, claims, context), claims.first()) {
        // Admitting an unchecked claim would let anyone onto a restricted target during an outage.
        (Err(Stop::ReadFailed(cause)), Some(claim)) => {
            Err(Stop::reject(format!("{claim}, and that cannot be checked now: {cause}")))
        }
        (outcome, _) => outcome,
    }
}

/// In `verify`, a choice that was right a moment ago is right.
fn weigh_with_grace<'a>(
    settings: &Settings<'a>,
    claims: &[Claim<'a>],
    context: &Context<'a>,
) -> Result<Option<(TargetId<'a>, Reason)>, Stop> {
    let rules = matching::candidates(settings, context)?;
    let now = settings.inventory.clock.now(context);
    let weigh_at = |instant| weigh(settings, &rules, claims, instant, context);
    if context.install.is_verifying {
        with_grace(&rules, now, weigh_at, Result::is_ok)
    } else {
        weigh_at(now)
    }
}

fn weigh<'a>(
    settings: &Settings<'a>,
    candidates: &[TimedRule<'a>],
    claims: &[Claim<'a>],
    now: i64,
    context: &Context<'a>,
) -> Result<Option<(TargetId<'a>, Reason)>, Stop> {
    let rules = matching::top_rules(settings, candidates, now, context)?;
    let Survey { mut targets, maintenance } = settings.inventory.survey(now, context)?;
    let is_foreign = |claim: &Claim<'a>| {
        claim.slot.wish_on(context.request.object).is_some()
            && !targets.iter().any(|target| claim.fits(target.id))
    };
    if !claims.is_empty() && claims.iter().all(is_foreign) {
        return Ok(None);
    }
    if let Some(rule) = rules.iter().find(|rule| rule.is_self_service()) {
        rule.warn_author(context);
    }
    let pool = Pool::of(&rules, &targets, settings.falls_back)?;
    pool.warn_of_missing(context);
    if claims.is_empty() {
        targets.retain(|target| pool.is_default() || pool.holds(target));
    } else {
        targets = claimed(targets, claims)?;
    }

    let picks_by_load = settings.strategy == Strategy::Balanced && (claims.is_empty() || targets.len() > 1);
    if picks_by_load || targets.iter().any(|target| target.capacity.is_some()) {
        load::count(&settings.load_from, &mut targets, context)?;
    }
    let spread = Spread::of(&context.request);
    let with_room = || targets.iter().filter(|target| pool.holds(target) && !target.is_full());
    let is_open =
        |target: &Target<'a>| settings.strategy == Strategy::Hashed || !maintenance.is_under_way(target);
    let candidates: Vec<_> = with_room().filter(|target| target.ready && is_open(target)).collect();
    // A claim may name a target that is down, so that a restore from backup works.
    let picked = match settings.strategy.pick(&candidates, spread) {
        None if !claims.is_empty() => settings.strategy.pick(&with_room().collect::<Vec<_>>(), spread),
        picked => picked,
    };
    let Some(target) = picked else { return Err(pool.refusal(&targets, &maintenance, claims)) };

    if let Some(state) = maintenance.unavailability(target) {
        let why = match claims {
            [] => "strategy hashed ignores maintenance, so that a rebuild gives the same choice",
            _ => "it is kept because the object names it",
        };
        context.warn(format!("target {} {state}; {why}", target.id.shown()));
    }
    if let Some(claim) = claims.first() {
        let reason =
            Reason::Accepted { target: target.id.to_string(), pool: pool.title, claim: claim.to_string() };
        return Ok(Some((target.id, reason)));
    }
    if picks_by_load
        && candidates.len() > 1
        && settings.load_from.is_empty()
        && !settings.inventory.has_live_load()
    {
        context.warn("strategy balanced sees no live load, so it always picks among the same highest-ranked targets; set loadFrom, or use strategy hashed".to_owned());
    }
    let Target { id, priority, load, .. } = *target;
    let (strategy, candidates) = (settings.strategy, candidates.len());
    let reason =
        Reason::Assigned { target: id.to_string(), pool: pool.title, strategy, candidates, priority, load };
    Ok(Some((id, reason)))
}

/// The targets that fit every claim.
fn claimed<'a>(targets: Vec<Target<'a>>, claims: &[Claim<'a>]) -> Result<Vec<Target<'a>>, Stop> {
    let mut fitting: Vec<_> =
        targets.iter().filter(|target| claims.iter().all(|claim| claim.fits(target.id))).copied().collect();
    // An annotation is a whole id where one matches, and only otherwise a bare name.
    let is_exact = |target: &Target<'a>| claims.iter().any(|claim| claim.is_id_of(target.id));
    if fitting.iter().any(is_exact) {
        fitting.retain(is_exact);
    }
    if !fitting.is_empty() {
        return Ok(fitting);
    }
    let Some(unknown) = claims.iter().find(|claim| !targets.iter().any(|target| claim.fits(target.id)))
    else {
        return Err(disagreement(claims));
    };
    let as_named = |id: TargetId<'_>| {
        if unknown.named.namespace.is_some() { id.to_string() } else { id.name.to_owned() }
    };
    let open = targets.iter().filter(|target| !target.restricted).map(|target| as_named(target.id));
    let help = hint(&unknown.named.to_string(), open);
    let claims = some_of(claims, ", and ", Claim::to_string);
    Err(Stop::reject(format!(
        "{claims}, but there is no target {}; name one that exists, or none to have one chosen{help}",
        unknown.named.shown()
    )))
}
