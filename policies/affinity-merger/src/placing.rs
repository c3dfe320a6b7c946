//! The decision on a pod, or on what holds a pod template.

use wherewhen_shared::baseline::Draft;
use wherewhen_shared::kubernetes::selector::Labels;
use wherewhen_shared::text::keys;
use wherewhen_shared::{Context, Decision, Stop};

use crate::pod_spec;
use crate::reason::{Applied, Reason};
use crate::rule::Rule;
use crate::settings::Settings;
use crate::workload::{Treatment, Workload};

pub fn decide<'a>(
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
    let applied: Vec<_> =
        rules.iter().map(|rule| Applied { rule: rule.name, effects: rule.to_string() }).collect();
    let reason = if applied.is_empty() { Reason::Restored } else { Reason::Applied { rules: applied } };
    decision.because(&reason, context);
    Ok(decision)
}
