//! Refuses deploys while a window is open, and lets those on call lift that for a while.
//!
//! It is a control: it fails closed, and no owner can suspend it. `review` has the order of its tests.

mod exempt;
mod freezes;
mod outlook;
mod reason;
mod review;
mod rule;
mod settings;
mod unfreeze;
mod write;

use wherewhen_shared::admission::Timetable;
use wherewhen_shared::contract::{Contract, Gate, Listing, Reach, Resource, Sent};
use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::cluster::Kind;
use wherewhen_shared::reading::Input;
use wherewhen_shared::rules::Clock;
use wherewhen_shared::{Context, Decision, Described, Policy, Refusal, export_policy};

pub use freezes::{End, Frozen};
pub use outlook::{Outlook, Subject};
use rule::DEFAULT_RESOURCES;
use settings::{SETTINGS, Settings};
pub use unfreeze::{Lift, UNFREEZE_REASON, UNFREEZE_UNTIL};

pub struct ChangeFreeze;

export_policy!(ChangeFreeze);

impl Policy for ChangeFreeze {
    type Settings<'a> = Settings<'a>;

    const NAME: &'static str = "change-freeze";
    const KEYS: &'static [&'static [&'static str]] = &[SETTINGS.keys, Clock::FIELDS.keys];
    const CHECKS_DELETES: bool = true;

    fn read_settings<'a>(input: Input<'a, '_>) -> Settings<'a> {
        Settings::read(input)
    }

    fn check_rules<'a>(settings: &Self::Settings<'a>, input: Input<'a, '_>) {
        settings.rules.check(input);
    }

    fn reads<'a>(settings: &Self::Settings<'a>) -> Vec<Kind<'a>> {
        Self::kinds_read(settings.rules.json)
    }

    fn notice(settings: &Settings<'_>) -> Option<String> {
        settings.rules.clock().notice()
    }

    fn review<'a>(settings: &Self::Settings<'a>, context: &Context<'a>) -> Result<Decision<'a>, Refusal> {
        review::review(settings, context).map(|()| Decision::unchanged(context))
    }
}

impl Described for ChangeFreeze {
    fn contract() -> Contract {
        Contract {
            order: 70,
            settings: Clock::fields_in_utc(Self::settings_of(&[SETTINGS, Clock::FIELDS])),
            sent: Sent::Implied {
                otherwise: DEFAULT_RESOURCES.into(),
                reach: Some(Reach { rules: "rules", everywhere_with: &[], always_checked: Vec::new() }),
            },
            is_audited: false,
            listing: Listing {
                title: "Change Freeze",
                about: "Refuses deploys on a schedule, and lets those on call lift that for a while",
                keywords: "freeze, deploy window, schedule, change management, on call",
                severity: "medium",
                often_reads: Vec::new(),
            },
            ..Contract::default()
        }
    }

    fn gate() -> Option<Gate> {
        Some(Gate {
            also_sent: vec![Resource::NAMESPACE],
            exempt_accounts: ["exempt", "serviceAccounts"],
            conditions: review::match_conditions(),
        })
    }

    fn timetable<'a>(settings: &Self::Settings<'a>, objects: &[Json<'a>]) -> Timetable<'a> {
        settings.rules.add_to(Timetable::default(), objects)
    }
}
