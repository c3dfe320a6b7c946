//! Assigns each new object exactly one target, and keeps it there.

mod assignment;
mod choice;
mod load;
mod places;
mod rule;
mod settings;
mod strategy;

use wherewhen_shared::cluster::Kind;
use wherewhen_shared::input::Input;
use wherewhen_shared::rule_objects::{read_spec, refuse_if_changed};
use wherewhen_shared::targets::{self, Inventory};
use wherewhen_shared::{Context, Decision, Policy, Stop, export_policy};

use assignment::Assignment;
pub use settings::Settings;

pub struct TargetSelector;

export_policy!(TargetSelector);

impl Policy for TargetSelector {
    type Settings<'a> = Settings<'a>;

    const NAME: &'static str = "target-selector";
    const KEYS: &'static [&'static [&'static str]] = &[targets::KEYS, settings::KEYS];
    const VERIFIES: bool = true;
    const GUARDS_TERMINATING: bool = true;

    fn read_settings<'a>(input: Input<'a, '_>) -> Settings<'a> {
        Settings::read(input)
    }

    fn check_rules<'a>(_: &Self::Settings<'a>, input: Input<'a, '_>) {
        Inventory::check(input);
    }

    fn reads<'a>(settings: &Self::Settings<'a>) -> Vec<Kind<'a>> {
        let single = [
            settings.inventory.reads(),
            settings.tenant_from.reads(),
            settings.rules_from.map(|source| source.kind),
        ];
        single.into_iter().flatten().chain(settings.load_from.iter().map(|source| source.kind)).collect()
    }

    fn decide<'a>(settings: &Self::Settings<'a>, context: &Context<'a>) -> Result<Decision<'a>, Stop> {
        let mut decision = Decision::unchanged(context);
        if let Some(source) = settings.rules_from.filter(|source| source.kind.is_kind_of(&context.request)) {
            if !context.request.is_terminating() {
                source.warn_if_unread(context);
                read_spec(context.request.object, rule::read_spec)
                    .map(drop)
                    .or_else(|faults| refuse_if_changed(&faults, context))?;
            }
            return Ok(decision);
        }

        let (target, places, reason) = match Assignment::of(settings, context)? {
            Assignment::Untouched => return Ok(decision),
            Assignment::Keep { target, places } => {
                (target, places, format!("kept target {}: an assignment is permanent", target.shown()))
            }
            Assignment::Choose { claims } => {
                let (target, reason) = choice::choose(settings, &claims, context)?;
                (target, settings.places.clone(), reason)
            }
        };
        places.iter().try_for_each(|place| place.write(target, &mut decision.edits))?;
        decision.reasons.push(reason);
        Ok(decision)
    }
}
