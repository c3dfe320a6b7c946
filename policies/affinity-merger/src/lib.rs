//! Narrows where pods may run: after the merge, a node fits a pod if and only if it fitted before
//! and satisfies every rule that applies.

mod alternatives;
mod conflict;
mod layers;
mod merge;
mod node_set;
mod placing;
mod pod_spec;
mod reason;
mod reserved;
mod resources;
mod rule;
mod settings;
mod term;
mod toleration;
mod velero;
mod workload;

use wherewhen_shared::contract::{Contract, Family, Listing, Reach, Resource, Sent};
use wherewhen_shared::kubernetes::cluster::Kind;
use wherewhen_shared::reading::Input;
use wherewhen_shared::rules::Rules;
use wherewhen_shared::{Context, Decision, Described, Policy, Stop, export_policy};

use rule::Rule;
pub use settings::Settings;
use velero::Velero;
use workload::Workload;

pub struct AffinityMerger;

export_policy!(AffinityMerger);

const APPLICATION: Resource =
    Resource::new("oadp.openshift.io/v1alpha1", "DataProtectionApplication", "dataprotectionapplications");

impl Described for AffinityMerger {
    fn contract() -> Contract {
        Contract {
            order: 30,
            settings: Self::settings_of(&[settings::FIELDS]),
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
    const KEYS: &'static [&'static [&'static str]] = &[settings::FIELDS.keys];
    const VERIFIES: bool = true;

    fn read_settings<'a>(input: Input<'a, '_>) -> Settings<'a> {
        Settings::read(input)
    }

    fn check_rules<'a>(_: &Self::Settings<'a>, input: Input<'a, '_>) {
        Rules::check(input.get("rules"), Rule::read);
        Velero::check(input.get("velero"));
    }

    fn reads<'a>(settings: &Self::Settings<'a>) -> Vec<Kind<'a>> {
        Self::kinds_read(settings.json)
    }

    fn decide<'a>(settings: &Self::Settings<'a>, context: &Context<'a>) -> Result<Decision<'a>, Stop> {
        let request = &context.request;
        if Kind::of(APPLICATION).is_kind_of(request) {
            velero::decide_application(context)
        } else if request.is("", "ConfigMap") {
            settings.velero.decide_config_map(context)
        } else if let Some(workload) = Workload::of(request) {
            placing::decide(settings, &workload, context)
        } else {
            Ok(Decision::unchanged(context))
        }
    }
}
