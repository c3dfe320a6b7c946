//! Checks an object's placement intent: its form, that the inventory can satisfy it, and that the
//! clusters chosen for it honour it.

mod chosen;
mod constraint;
mod fleet;
mod groups;
mod intent;
mod matching;
mod reason;
mod record;
mod settings;
mod yaml;

use wherewhen_shared::contract::{Contract, Listing, Resource, Sent};
use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::cluster::Kind;
use wherewhen_shared::kubernetes::selector::Labels;
use wherewhen_shared::reading::Input;
use wherewhen_shared::rules::Rules;
use wherewhen_shared::targets::{Inventory, Spread};
use wherewhen_shared::{Context, Decision, Described, Policy, Stop, export_policy};

use chosen::Chosen;
use constraint::{Constraint, Constraints};
use fleet::Fleet;
use groups::Groups;
use intent::Intent;
use record::Recorder;
pub use settings::Settings;

pub struct PlacementValidator;

export_policy!(PlacementValidator);

impl Described for PlacementValidator {
    fn contract() -> Contract {
        Contract {
            order: 20,
            settings: Self::settings_of(&[Inventory::FIELDS, settings::FIELDS]),
            needs_one_of: &[],
            sent: Sent::Chosen {
                usual: vec![Resource::DEPLOYMENT, Resource::STATEFUL_SET, Resource::APPLICATION],
            },
            family: None,
            rule_objects: None,
            fails_open: false,
            is_audited: true,
            listing: Listing {
                title: "Placement Validator",
                about: "Checks and resolves allOf and anyOf placement intents against a cluster inventory",
                keywords: "placement, multi-cluster, data residency, emco",
                severity: "high",
                often_reads: Vec::new(),
            },
        }
    }
}

impl Policy for PlacementValidator {
    type Settings<'a> = Settings<'a>;

    const NAME: &'static str = "placement-validator";
    const KEYS: &'static [&'static [&'static str]] = &[Inventory::FIELDS.keys, settings::FIELDS.keys];
    const GUARDS_TERMINATING: bool = true;

    fn read_settings<'a>(input: Input<'a, '_>) -> Settings<'a> {
        Settings::read(input)
    }

    fn check_rules<'a>(_: &Self::Settings<'a>, input: Input<'a, '_>) {
        Inventory::check(input);
        Rules::check(input.get("constraints"), Constraint::read);
    }

    fn reads<'a>(settings: &Self::Settings<'a>) -> Vec<Kind<'a>> {
        Self::kinds_read(settings.json)
    }

    fn decide<'a>(settings: &Self::Settings<'a>, context: &Context<'a>) -> Result<Decision<'a>, Stop> {
        let request = &context.request;
        let Some(old) = request.old else {
            return check(settings, Placement::find(request.object, settings, context)?, None, context);
        };

        // What the Namespace holds is the same for both, so it need not be read to see what has changed.
        let earlier = Placement::on(old, settings, context);
        let new =
            Placement::on(request.object, settings, context).with_dropped_choice(earlier, settings, context);
        if new.intent.same_as(earlier.intent) && new.chosen.same_as(earlier.chosen) {
            if request.is_terminating() {
                return Ok(Decision::unchanged(context));
            }
            // With nothing new to check, an outage cannot block the edit.
            if request.labels == Labels::of(old) {
                return Recorder::new(settings, context).put_back(old, new.chosen);
            }
        }
        let earlier = Placement::find(old, settings, context)?;
        let new = Placement::find(request.object, settings, context)?
            .with_dropped_choice(earlier, settings, context);
        check(settings, new, Some(earlier), context)
    }
}

/// What an object says about where it goes.
#[derive(Clone, Copy)]
struct Placement<'a> {
    intent: Json<'a>,
    chosen: Chosen<'a>,
}

impl<'a> Placement<'a> {
    /// What the object itself holds.
    fn on(object: Json<'a>, settings: &Settings<'a>, context: &Context<'a>) -> Self {
        Self {
            intent: settings.intent_from.on(object, context),
            chosen: Chosen::at(settings.chosen_from, settings.chosen_from.on(object, context)),
        }
    }

    /// With what its Namespace holds.
    fn find(object: Json<'a>, settings: &Settings<'a>, context: &Context<'a>) -> Result<Self, Stop> {
        let intent = settings.intent_from.find(object, context)?;
        Ok(Self {
            intent,
            chosen: Chosen::at(settings.chosen_from, settings.chosen_from.find(object, context)?),
        })
    }

    /// A recorded list that an update drops counts as unchanged.
    fn with_dropped_choice(self, earlier: Self, settings: &Settings<'a>, context: &Context<'a>) -> Self {
        let was_recorded =
            settings.record && (!earlier.intent.is_null() || settings.intent_from.reads().is_some());
        let is_kept = self.chosen.is_empty() && (was_recorded || context.request.is_terminating());
        if is_kept { Self { chosen: earlier.chosen, ..self } } else { self }
    }
}

fn check<'a>(
    settings: &Settings<'a>,
    new: Placement<'a>,
    old: Option<Placement<'a>>,
    context: &Context<'a>,
) -> Result<Decision<'a>, Stop> {
    let recorder = Recorder::new(settings, context);
    // A list that we wrote for another intent is ours to write again.
    let is_stale = settings.record
        && old.is_some_and(|old| !old.intent.same_as(new.intent) && old.chosen.same_as(new.chosen));
    let fleet = || {
        let constraints = settings.constraints.matching(
            context,
            &context.request.labels,
            |_| Ok(true),
            Constraint::read,
        )?;
        Ok::<_, Stop>(Fleet::new(
            settings.inventory.targets(context)?,
            Constraints::new(constraints),
            context,
        ))
    };

    if new.intent.is_null() {
        if settings.require_intent {
            return Err(Stop::reject(format!(
                "a placement intent is required; give one in {}",
                settings.intent_from
            )));
        }
        if !(is_stale || new.chosen.is_empty() || settings.inventory.is_empty()) {
            new.chosen.check_without_intent(&fleet()?, context)?;
        }
        return recorder.erase(is_stale);
    }

    let intent = Intent::read(new.intent, settings.intent_from, context)?;
    if settings.inventory.is_empty() {
        return Ok(Decision::unchanged(context));
    }
    let fleet = fleet()?;
    let earlier = old.map(|old| old.chosen.known(&fleet)).unwrap_or_default();
    let groups = Groups::resolve(&intent, &fleet, &earlier, context)?;
    if settings.record && (is_stale || new.chosen.is_empty()) {
        let picked = groups.choose(&earlier, Spread::of(&context.request));
        return recorder.write_choice(&groups, &picked, new.chosen);
    }
    if !new.chosen.is_empty() {
        new.chosen.check_against(&groups)?;
    }
    recorder.write_groups(&groups, new.chosen)
}
