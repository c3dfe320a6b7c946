//! Holds replica and resource floors on a schedule, and gives the owner's values back afterwards.

mod bounds;
mod floors;
mod scalable;
mod target;

use wherewhen_shared::baseline::Records;
use wherewhen_shared::cluster::Kind;
use wherewhen_shared::input::Input;
use wherewhen_shared::message::{quote, some_of};
use wherewhen_shared::timed::{self, Effect, TimeSettings};
use wherewhen_shared::{Context, Decision, OnError, Policy, Stop, export_policy, keys};

use bounds::Bounds;
pub use floors::Floors;
use scalable::Scalable;

pub struct ScheduledScaler;

export_policy!(ScheduledScaler);

impl Policy for ScheduledScaler {
    type Settings<'a> = TimeSettings<'a, Floors<'a>>;

    const NAME: &'static str = "scheduled-scaler";
    const KEYS: &'static [&'static [&'static str]] = &[timed::KEYS, &[Floors::FENCE_KEY]];
    const ON_ERROR: OnError = OnError::Admit;

    fn read_settings<'a>(input: Input<'a, '_>) -> Self::Settings<'a> {
        TimeSettings::read(input)
    }

    fn check_rules<'a>(settings: &Self::Settings<'a>, input: Input<'a, '_>) {
        settings.check_rules(input);
    }

    fn reads<'a>(settings: &Self::Settings<'a>) -> Vec<Kind<'a>> {
        // Rule objects of Tortoise's own kind always name one. Ours may, but then only a cluster with Tortoise needs the grant.
        let names_tortoise = settings.rules.unread().any(target::names_tortoise)
            || settings
                .rules_from
                .is_some_and(|source| source.kind.api_version.starts_with(target::TORTOISE_GROUP));
        settings.reads().into_iter().chain(names_tortoise.then_some(target::TORTOISE)).collect()
    }

    fn notice(settings: &Self::Settings<'_>) -> Option<String> {
        settings.notice()
    }

    fn decide<'a>(settings: &Self::Settings<'a>, context: &Context<'a>) -> Result<Decision<'a>, Stop> {
        if let Some(outcome) = settings.decide_rule_object(context) {
            return outcome;
        }
        let mut decision = Decision::unchanged(context);
        if let Some(scalable) = Scalable::of(&context.request) {
            hold_floors(scalable, settings, context, &mut decision)?;
        } else if context.request.is(keys::GROUP, "ScheduledScaling") {
            // Without `rulesFrom` nothing would ever renew the due time, and the waker would keep trying.
            decision.edits.annotate(keys::SCALING.due, None)?;
        }
        Ok(decision)
    }
}

fn hold_floors<'a>(
    scalable: Scalable,
    settings: &TimeSettings<'a, Floors<'a>>,
    context: &Context<'a>,
    decision: &mut Decision<'a>,
) -> Result<(), Stop> {
    let object = context.request.object;
    let evaluation = settings.evaluate(context, |rule| target::is_target(rule, scalable, context))?;
    let rules = &evaluation.in_force;
    let replica_floor = floors::highest(rules, |floors| floors.replicas.as_ref());
    let floors_resources = rules.iter().any(|rule| rule.effect.has_resources());
    let records = Records::of(keys::SCALING.baseline, context);
    let fields =
        scalable.fields(object, floors_resources || records.ids().iter().any(|id| id != "replicas"))?;
    let mut draft = records.into_draft(fields);

    let replicas = scalable.replicas();
    let mut restored = Vec::new();
    if draft.has_record() {
        let is_stale =
            scalable.has_stale_replicas(&draft, replica_floor.map(|floor| floor.amount), context.request.old);
        let resources =
            scalable.containers_in(&draft).into_iter().flat_map(|container| scalable.resources(&container));
        let all: Vec<Bounds> = (!is_stale).then(|| replicas.clone()).into_iter().chain(resources).collect();
        restored
            .extend(all.into_iter().filter(|bounds| bounds.take_back(&mut draft)).map(|bounds| bounds.title));
    }

    let mut wanted = Vec::from_iter(replica_floor.map(|floor| (replicas, floor)));
    if floors_resources {
        for container in scalable.containers_to_floor(&draft, object, rules) {
            for (resource, bounds) in scalable.resources(&container).into_iter().enumerate() {
                wanted.extend(
                    floors::highest(rules, |floors| floors.for_container(&container, resource))
                        .map(|floor| (bounds, floor)),
                );
            }
        }
    }
    for (bounds, floor) in &wanted {
        bounds.hold(&mut draft, floor.amount)?;
    }
    scalable.date_replicas(&mut draft, context.request.old);

    restored.retain(|title| wanted.iter().all(|(bounds, _)| bounds.title != *title));
    let held = some_of(&wanted, ", ", |(bounds, floor)| {
        format!("{} at least {} (rule {})", bounds.title, floor.amount.as_str(), quote(floor.rule))
    });
    decision.reasons.extend((!held.is_empty()).then_some(held));
    decision.reasons.extend(
        (!restored.is_empty()).then(|| format!("restored {}", some_of(restored, ", ", |title| title))),
    );
    scalable.put_back(draft, context, &mut decision.edits)?;
    evaluation.stamp(decision)
}
