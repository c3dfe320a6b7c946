//! Narrows where pods may run: after the merge, a node fits a pod if and only if it fitted before
//! and satisfies every rule that applies.

mod alternatives;
mod conflict;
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
mod warnings;
mod workload;

use wherewhen_shared::admission::{SettingsWarning, Timetable};
use wherewhen_shared::contract::{
    Contract, Listing, Overrides, Placement, Reach, RecordSpec, Resource, Sent,
};
use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::cluster::Kind;
use wherewhen_shared::reading::Input;
use wherewhen_shared::rules::Clock;
use wherewhen_shared::text::keys;
use wherewhen_shared::{Context, Decision, Described, Policy, Refusal, export_policy};

use placing::Placing;
pub use settings::Settings;
use velero::Velero;
use workload::Workload;

pub struct AffinityMerger;

export_policy!(AffinityMerger);

const APPLICATION: Resource =
    Resource::new("oadp.openshift.io/v1alpha1", "DataProtectionApplication", "dataprotectionapplications");

impl Described for AffinityMerger {
    const PLACEMENT: Option<Placement> = Some(Placement {
        of: "nodes",
        key: None,
        verb: "applied",
        to_change: "only the policy's rules can change this",
        written_fields: None,
    });

    fn warnings(settings: &Settings<'_>, now: i64) -> Vec<SettingsWarning> {
        warnings::contradictions(settings, now)
    }

    fn timetable<'a>(settings: &Self::Settings<'a>, objects: &[Json<'a>]) -> Timetable<'a> {
        settings.rules.add_to(Timetable::default(), objects)
    }

    fn contract() -> Contract {
        Contract {
            order: 30,
            settings: Clock::fields_in_utc(Self::settings_of(&[settings::FIELDS, Clock::FIELDS])),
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
            listing: Listing {
                title: "Affinity Merger",
                about: "Narrows pods to allowed nodes, and refuses those that no node could run",
                keywords: "scheduling, affinity, node pools, velero, oadp",
                severity: "medium",
                often_reads: Vec::new(),
            },
            ..Contract::default()
        }
    }
}

impl Policy for AffinityMerger {
    type Settings<'a> = Settings<'a>;

    const NAME: &'static str = "affinity-merger";
    const RECORDS: Option<RecordSpec> = Some(RecordSpec {
        overrides: Overrides::Placement {
            when_due: "has brought the pod template up to date, since a rule with running: rollout opened or closed",
            when_changed: "has changed where its pods may run",
        },
        ..RecordSpec::on_schedule(keys::AFFINITY)
    });
    const KEYS: &'static [&'static [&'static str]] = &[settings::FIELDS.keys, Clock::FIELDS.keys];
    const VERIFIES: bool = true;

    fn read_settings<'a>(input: Input<'a, '_>) -> Settings<'a> {
        Settings::read(input)
    }

    fn check_rules<'a>(settings: &Self::Settings<'a>, input: Input<'a, '_>) {
        settings.rules.check(input);
        Velero::check(input.get("velero"));
    }

    fn reads<'a>(settings: &Self::Settings<'a>) -> Vec<Kind<'a>> {
        Self::kinds_read(settings.rules.json)
    }

    fn notice(settings: &Settings<'_>) -> Option<String> {
        settings.rules.clock().notice()
    }

    fn review<'a>(settings: &Self::Settings<'a>, context: &Context<'a>) -> Result<Decision<'a>, Refusal> {
        let request = &context.request;
        if Kind::of(APPLICATION).is_kind_of(request) {
            Ok(velero::decide_application(context)?)
        } else if request.is("", "ConfigMap") {
            Ok(settings.velero.decide_config_map(context)?)
        } else if let Some(workload) = Workload::of(request) {
            Ok(Placing { settings, workload, context }.decide()?)
        } else {
            Ok(Decision::unchanged(context))
        }
    }
}
