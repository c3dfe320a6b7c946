//! The decision on a pod, or on what holds a pod template.

use std::collections::BTreeSet;

use serde_json::Value;
use wherewhen_shared::baseline::Draft;
use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::selector::Labels;
use wherewhen_shared::{Context, Decision, Stop};

use crate::reason::{Applied, Reason};
use crate::rule::Rule;
use crate::settings::Settings;
use crate::workload::{Treatment, Workload};
use crate::{layers, pod_spec, reserved};

pub fn decide<'a>(
    settings: &Settings<'a>,
    workload: &Workload<'a>,
    context: &Context<'a>,
) -> Result<Decision<'a>, Stop> {
    let mut decision = Decision::unchanged(context);
    let spec = workload.template.get("spec");
    let old_template = context.request.old.map(|old| old.at(workload.path));
    // What was admitted before must stay open to other edits, such as its finalizers.
    let reserves = context.install.is_selected
        && !settings.reserved_taints.is_empty()
        && !old_template.is_some_and(|old| old.same_as(workload.template));
    if workload.treatment == Treatment::CheckTolerations {
        if let (true, Some(old)) = (reserves, old_template) {
            check_added_tolerations(settings, workload, old.get("spec"), context)?;
        }
        return Ok(decision);
    }

    let rules = rules_for(settings, workload, context)?;
    let fields = match workload.treatment {
        Treatment::MergeWithBaseline => {
            warn_of_rollback(spec, old_template, context)?;
            layers::merge(pod_spec::fields(spec)?, &rules, context, &mut decision.edits)?
        }
        _ if rules.is_empty() && !reserves => return Ok(decision),
        _ => {
            let mut draft = Draft::without_record(pod_spec::fields(spec)?);
            pod_spec::drop_overruled_defaults(&mut draft, &rules);
            pod_spec::apply(&mut draft, &rules)?;
            draft.finish(&mut decision.edits)?
        }
    };
    if reserves {
        reserved::check(pod_spec::tolerations(&fields).iter(), &settings.reserved_taints, &rules)?;
    }
    if workload.treatment == Treatment::Check {
        return Ok(decision);
    }

    let path = [workload.path, &["spec"]].concat();
    pod_spec::put_back(fields, &path, &mut decision.edits)?;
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

fn rules_for<'a>(
    settings: &Settings<'a>,
    workload: &Workload<'a>,
    context: &Context<'a>,
) -> Result<Vec<Rule<'a>>, Stop> {
    let labels = Labels::of(workload.template);
    let mut rules = settings.rules.matching(context, &labels, |_| Ok(true), Rule::read)?;
    rules.extend(settings.velero.rules_for(context, &labels, workload.template.get("spec"))?);
    Ok(rules)
}

fn check_added_tolerations<'a>(
    settings: &Settings<'a>,
    workload: &Workload<'a>,
    old_spec: Json<'a>,
    context: &Context<'a>,
) -> Result<(), Stop> {
    let (before, after) = (pod_spec::fields(old_spec)?, pod_spec::fields(workload.template.get("spec"))?);
    let known: BTreeSet<_> = pod_spec::tolerations(&before).iter().map(Value::to_string).collect();
    let mut added =
        pod_spec::tolerations(&after).iter().filter(|item| !known.contains(&item.to_string())).peekable();
    if added.peek().is_none() {
        return Ok(());
    }
    reserved::check(added, &settings.reserved_taints, &rules_for(settings, workload, context)?)
}

/// A DaemonSet's revisions hold no record, and the rules of that time are not known.
fn warn_of_rollback(
    spec: Json<'_>,
    old_template: Option<Json<'_>>,
    context: &Context<'_>,
) -> Result<(), Stop> {
    if let Some(old) = old_template
        && context.request.is_rollback()
        && pod_spec::fields(old.get("spec"))? != pod_spec::fields(spec)?
    {
        context.warn("this rollback changes the node selection. What an earlier rule had added to that revision now counts as the owner's; to be rid of it, replace the DaemonSet with its manifest".to_owned());
    }
    Ok(())
}
