//! Narrows where pods may run: after the merge, a node fits a pod if and only if it fitted before
//! and satisfies every rule that applies.

mod alternatives;
mod conflict;
mod doubts;
mod foresight;
mod layers;
mod merge;
mod node_set;
mod placing;
mod pod_spec;
mod reason;
mod reserved;
mod resources;
mod rollout;
mod rule;
mod settings;
mod term;
mod timed;
mod toleration;
mod values;
mod velero;
mod workload;

use wherewhen_shared::admission::{Doubt, Timetable};
use wherewhen_shared::contract::{Contract, Family, Listing, Reach, Resource, Sent};
use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::cluster::Kind;
use wherewhen_shared::reading::Input;
use wherewhen_shared::rules::{Clock, Rules};
use wherewhen_shared::{Context, Decision, Described, Policy, Stop, export_policy};

use placing::Placing;
pub use settings::Settings;
use timed::TimedRule;
use velero::Velero;
use workload::Workload;

pub struct AffinityMerger;

export_policy!(AffinityMerger);

const APPLICATION: Resource =
    Resource::new("oadp.openshift.io/v1alpha1", "DataProtectionApplication", "dataprotectionapplications");

impl Described for AffinityMerger {
    fn doubts(settings: &Settings<'_>, now: i64) -> Vec<Doubt> {
        doubts::contradictions(settings, now)
    }

    fn timetable<'a>(settings: &Self::Settings<'a>, _: &[Json<'a>]) -> Timetable<'a> {
        let mut timetable = Timetable::default();
        settings.all_rules().for_each(|(_, timed)| timetable.add(timed.rule.name, timed.schedule));
        timetable
    }

    fn contract() -> Contract {
        Contract {
            order: 30,
            settings: Clock::fields_in_utc(Self::settings_of(&[settings::FIELDS, Clock::FIELDS])),
            needs_one_of: &[],
            sent: Sent::Fixed {
                resources: workload::KINDS.iter().map(|kind| kind.resource).chain([APPLICATION]).collect(),
                on_create_only: vec![Resource::POD],
                with_records: vec![Resource::DAEMON_SET],
                reach: Reach {
                    rules: "rules",
                    everywhere_with: &["reservedTaints", "velero"],
                    always_checked: vec![APPLICATION],
                },
            },
            family: Self::FAMILY,
            rule_objects: None,
            fails_open: false,
            is_audited: true,
            listing: Listing {
                title: "Affinity Merger",
                about: "Narrows pods to allowed nodes, and refuses those that no node could run",
                keywords: "scheduling, affinity, node pools, velero, oadp",
                severity: "medium",
                often_reads: Vec::new(),
            },
        }
    }
}

impl Policy for AffinityMerger {
    type Settings<'a> = Settings<'a>;

    const NAME: &'static str = Family::Affinity.policy();
    const FAMILY: Option<Family> = Some(Family::Affinity);
    const KEYS: &'static [&'static [&'static str]] = &[settings::FIELDS.keys, Clock::FIELDS.keys];
    const VERIFIES: bool = true;

    fn read_settings<'a>(input: Input<'a, '_>) -> Settings<'a> {
        Settings::read(input)
    }

    fn check_rules<'a>(settings: &Self::Settings<'a>, input: Input<'a, '_>) {
        Rules::check(input.get("rules"), |rule| TimedRule::read(rule, &settings.clock));
        Velero::check(input.get("velero"));
    }

    fn reads<'a>(settings: &Self::Settings<'a>) -> Vec<Kind<'a>> {
        Self::kinds_read(settings.json)
    }

    fn notice(settings: &Settings<'_>) -> Option<String> {
        settings.clock.notice()
    }

    fn decide<'a>(settings: &Self::Settings<'a>, context: &Context<'a>) -> Result<Decision<'a>, Stop> {
        let request = &context.request;
        if Kind::of(APPLICATION).is_kind_of(request) {
            velero::decide_application(context)
        } else if request.is("", "ConfigMap") {
            settings.velero.decide_config_map(context)
        } else if let Some(workload) = Workload::of(request) {
            Placing { settings, workload, context }.decide()
        } else {
            Ok(Decision::unchanged(context))
        }
    }
}
