//! Narrows where pods may run: after the merge, a node fits a pod if and only if it fitted before
//! and satisfies every rule that applies.

mod alternatives;
mod conflict;
mod merge;
mod node_set;
mod pod_spec;
mod rule;
mod term;
mod velero;
mod workload;

use wherewhen_shared::baseline::Draft;
use wherewhen_shared::cluster::Kind;
use wherewhen_shared::input::Input;
use wherewhen_shared::message::{quote, some_of};
use wherewhen_shared::rules::Rules;
use wherewhen_shared::selector::Labels;
use wherewhen_shared::{Context, Decision, Policy, Stop, export_policy, keys};

use rule::Rule;
use velero::Velero;
use workload::{Treatment, Workload};

pub struct AffinityMerger;

export_policy!(AffinityMerger);

pub struct Settings<'a> {
    rules: Rules<'a>,
    velero: Velero<'a>,
}

impl Policy for AffinityMerger {
    type Settings<'a> = Settings<'a>;

    const NAME: &'static str = "affinity-merger";
    const KEYS: &'static [&'static [&'static str]] = &[&["rules", "velero"]];
    const VERIFIES: bool = true;

    fn read_settings<'a>(input: Input<'a, '_>) -> Settings<'a> {
        Settings { rules: Rules::defer(input.get("rules")), velero: Velero::defer(input.get("velero")) }
    }

    fn check_rules<'a>(_: &Self::Settings<'a>, input: Input<'a, '_>) {
        Rules::check(input.get("rules"), Rule::read);
        Velero::check(input.get("velero"));
    }

    fn reads<'a>(settings: &Self::Settings<'a>) -> Vec<Kind<'a>> {
        settings.rules.reads().into_iter().collect()
    }

    fn decide<'a>(settings: &Self::Settings<'a>, context: &Context<'a>) -> Result<Decision<'a>, Stop> {
        let request = &context.request;
        if request.is("oadp.openshift.io", "DataProtectionApplication") {
            velero::decide_application(context)
        } else if request.is("", "ConfigMap") {
            settings.velero.decide_config_map(context)
        } else if let Some(workload) = Workload::of(request) {
            decide_workload(settings, &workload, context)
        } else {
            Ok(Decision::unchanged(context))
        }
    }
}

fn decide_workload<'a>(
    settings: &Settings<'a>,
    workload: &Workload<'a>,
    context: &Context<'a>,
) -> Result<Decision<'a>, Stop> {
    let labels = Labels::of(workload.template);
    let spec = workload.template.get("spec");
    let mut rules = settings.rules.matching(context, &labels, |_| Ok(true), Rule::read)?;
    rules.extend(settings.velero.rules_for(context, &labels, spec)?);

    let mut decision = Decision::unchanged(context);
    let mut draft = match workload.treatment {
        Treatment::MergeWithBaseline => {
            Draft::open(pod_spec::fields(spec)?, keys::AFFINITY_BASELINE, context)
        }
        _ if rules.is_empty() => return Ok(decision),
        _ => Draft::without_record(pod_spec::fields(spec)?),
    };
    pod_spec::take_back(&mut draft);
    pod_spec::apply(&mut draft, &rules)?;
    if workload.treatment == Treatment::Check {
        return Ok(decision);
    }

    let path = [workload.path, &["spec"]].concat();
    pod_spec::put_back(draft, &path, &mut decision.edits)?;
    if workload.treatment == Treatment::Merge {
        for resources in rules.iter().filter_map(|rule| rule.resources.as_ref()) {
            resources.overwrite(spec, &path, &mut decision.edits)?;
        }
    }
    decision.reasons.push(match rules.as_slice() {
        [] => "restored the owner's node selection: no rule applies any more".to_owned(),
        rules => {
            format!("applied {}", some_of(rules, ", ", |rule| format!("rule {} ({rule})", quote(rule.name))))
        }
    });
    Ok(decision)
}
