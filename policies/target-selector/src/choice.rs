//! From the rules and the inventory to one target.

use std::collections::BTreeSet;

use wherewhen_shared::message::{did_you_mean, names, some_of};
use wherewhen_shared::rule_objects::read_spec;
use wherewhen_shared::targets::{Spread, Target, TargetId};
use wherewhen_shared::{Context, Stop, limits};

use crate::assignment::disagreement;
use crate::places::Claim;
use crate::rule::{self, Rule};
use crate::strategy::Strategy;
use crate::{Settings, load};

/// The target, and the reason for it.
pub fn choose<'a>(
    settings: &Settings<'a>,
    claims: &[Claim<'a>],
    context: &Context<'a>,
) -> Result<(TargetId<'a>, String), Stop> {
    match (weigh(settings, claims, context), claims.first()) {
        // Admitting an unchecked claim would let anyone onto a restricted target during an outage.
        (Err(Stop::ReadFailed(cause)), Some(claim)) => {
            Err(Stop::reject(format!("{claim}, and that cannot be checked now: {cause}")))
        }
        (outcome, _) => outcome,
    }
}

fn weigh<'a>(
    settings: &Settings<'a>,
    claims: &[Claim<'a>],
    context: &Context<'a>,
) -> Result<(TargetId<'a>, String), Stop> {
    let stored = stored_rules(settings, context)?;
    let rules = top_rules(settings, &stored, context)?;
    let mut targets = settings.inventory.targets(context)?;
    let pool = Pool::of(&rules, &targets, settings.falls_back)?;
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
    let candidates: Vec<_> = with_room().filter(|target| target.ready).collect();
    // A claim may name a target that is down, so that a restore from backup works.
    let picked = settings.strategy.pick(&candidates, spread).or_else(|| {
        let down: Vec<_> = with_room().filter(|_| !claims.is_empty()).collect();
        settings.strategy.pick(&down, spread)
    });
    let Some(target) = picked else { return Err(pool.refusal(&targets, claims)) };

    if !target.ready {
        context.warn(format!(
            "target {} is not ready; it is kept because the object names it",
            target.id.shown()
        ));
    }
    if let Some(claim) = claims.first() {
        return Ok((
            target.id,
            format!("accepted target {} from {}: {claim}", target.id.shown(), pool.title),
        ));
    }
    if picks_by_load
        && candidates.len() > 1
        && settings.load_from.is_empty()
        && !settings.inventory.has_live_load()
    {
        context.warn("strategy balanced sees no live load, so it always picks among the same highest-ranked targets; set loadFrom, or use strategy hashed".to_owned());
    }
    let how = settings.strategy.explain(target, candidates.len());
    Ok((target.id, format!("assigned target {} from {}: {how}", target.id.shown(), pool.title)))
}

fn stored_rules<'a>(settings: &Settings<'a>, context: &Context<'a>) -> Result<Vec<Rule<'a>>, Stop> {
    let Some((source, namespace)) = settings.rules_from.and_then(|source| Some((source, source.namespace?)))
    else {
        return Ok(Vec::new());
    };
    let objects = source.objects(namespace, context)?;
    let stored =
        objects.iter().map(|listed| listed.object.at(&["spec", "rules"]).items().count()).sum::<usize>();
    if settings.rules.len() + stored > limits::RULES {
        return Err(Stop::reject(limits::exceeded(settings.rules.len() + stored, "rules", limits::RULES)));
    }
    let mut rules = Vec::new();
    for listed in objects {
        // Skipping a bad one could put a tenant on a shared target for good.
        let unreadable = |faults| {
            Stop::ReadFailed(format!(
                "{} {namespace}/{} is not valid: {faults}",
                source.kind.kind, listed.name
            ))
        };
        rules.extend(read_spec(listed.object, rule::read_spec).map_err(unreadable)?);
    }
    Ok(rules)
}

/// The matching rules with the highest priority.
fn top_rules<'r, 'a>(
    settings: &'r Settings<'a>,
    stored: &'r [Rule<'a>],
    context: &Context<'a>,
) -> Result<Vec<&'r Rule<'a>>, Stop> {
    let rules = || settings.rules.iter().chain(stored);
    let labels = &context.request.labels;
    let needs_tenant = rules().any(|rule| rule.selector.matches(labels, None).is_none());
    let tenant =
        needs_tenant.then(|| settings.tenant_from.find(context.request.object, context)).transpose()?;
    let tenant = tenant.map(|tenant| tenant.as_text());
    let mut matching: Vec<_> =
        rules().filter(|rule| rule.selector.matches(labels, tenant) == Some(true)).collect();
    let top = matching.iter().map(|rule| rule.priority).max();
    matching.retain(|rule| Some(rule.priority) == top);
    Ok(matching)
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
    let open = targets.iter().filter(|target| !target.restricted).map(|target| target.id.to_string());
    let hint = did_you_mean(&unknown.named.to_string(), open);
    let claims = some_of(claims, ", and ", Claim::to_string);
    Err(Stop::reject(format!(
        "{claims}, but there is no target {}; name one that exists, or none to have one chosen{hint}",
        unknown.named.shown()
    )))
}

/// The targets that an object may go to, whatever state they are in.
struct Pool<'a> {
    /// `None` for the default pool: every unrestricted target.
    references: Option<BTreeSet<TargetId<'a>>>,
    title: String,
}

impl<'a> Pool<'a> {
    fn of(rules: &[&Rule<'a>], targets: &[Target<'a>], falls_back: bool) -> Result<Self, Stop> {
        let default =
            |why: &str| Self { references: None, title: format!("the unrestricted targets ({why})") };
        if rules.is_empty() {
            return Ok(default("no rule matches"));
        }
        let references: BTreeSet<_> = rules.iter().flat_map(|rule| &rule.targets).copied().collect();
        let title =
            some_of(rules.iter().map(|rule| rule.title()).collect::<BTreeSet<_>>(), ", ", |title| title);
        let pool = Self { references: Some(references), title };
        if targets.iter().any(|target| pool.holds(target)) {
            return Ok(pool);
        }
        let missing =
            format!("no target of {} exists: {}", pool.title, names(pool.references.iter().flatten()));
        if falls_back {
            return Ok(default(&missing));
        }
        Err(Stop::reject(format!(
            "{missing}; add the target, correct the rule, or set whenRulesHaveNoTarget to fallback"
        )))
    }

    fn is_default(&self) -> bool {
        self.references.is_none()
    }

    fn holds(&self, target: &Target<'a>) -> bool {
        self.references.as_ref().map_or(!target.restricted, |references| {
            references.contains(&target.id) || references.contains(&TargetId { namespace: None, ..target.id })
        })
    }

    fn refusal(&self, targets: &[Target<'a>], claims: &[Claim<'a>]) -> Stop {
        let passed_over = some_of(targets, ", ", |target| {
            let why = match self.holds(target) {
                true => target.unavailability().unwrap_or_default(),
                false if self.is_default() => "is restricted".to_owned(),
                false => "is not one of them".to_owned(),
            };
            format!("{} {why}", target.id.shown())
        });
        let title = &self.title;
        Stop::reject(match claims.first() {
            Some(claim) => format!(
                "{claim}, but this object gets its target from {title}, and {passed_over}; name another, or none to have one chosen"
            ),
            None if targets.is_empty() => {
                "no target can take this object: the inventory has no visible target".to_owned()
            }
            None => format!(
                "no target can take this object from {title}: {passed_over}; wait for one, add capacity, or change the rules"
            ),
        })
    }
}
