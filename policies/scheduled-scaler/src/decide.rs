//! The decision on one object: find the rules, resolve them to limits, and apply those to each field.

use serde_json::Map;
use wherewhen_shared::baseline::{Draft, Records};
use wherewhen_shared::json::Edits;
use wherewhen_shared::rules::Evaluation;
use wherewhen_shared::text::keys;
use wherewhen_shared::{Context, Decision, Stop};

use crate::autoscaler::{self, Target};
use crate::kinds::{Layout, ListItems, Scaling, presets};
use crate::limits::{Limits, keeping_awake};
use crate::obstacles::Obstacle;
use crate::reason::Report;
use crate::record;
use crate::resources::Resources;
use crate::scene::Scene;
use crate::settings::{Floors, Settings};
use crate::{owner_hours, replicas, switch, warnings};

pub fn decide<'a>(
    layout: Layout<'_>,
    settings: &Settings<'a>,
    context: &Context<'a>,
) -> Result<Decision<'a>, Stop> {
    let request = &context.request;
    let now = settings.clock().now(context);
    let mut evaluation = owner_hours::evaluate(&layout, settings, context)?;
    if let Some(undecided) = &evaluation.undecided {
        context.note_unevaluated_rules(&undecided.cause);
    }
    let mut decision = Decision::unchanged(context);
    let mut records = open_records(&layout, now, context);

    // Only a kind from the settings can have a position in its path, and it has one field.
    let positional =
        layout.fields().next().and_then(|field| Some((field, ListItems::on(request.object, field.path)?)));
    let path_by_names = positional.as_ref().map(|(field, items)| items.path(field.path));
    if let Some((field, items)) = &positional {
        records = items.release_others(*field, records, request, &mut decision.edits)?;
    }
    let layout = path_by_names.as_ref().map_or(layout, |path| layout.at(path));
    let (layout, unusable) = presets::with_switch_in_use(layout, request.object).usable_on(request.object);
    if !evaluation.in_force.is_empty() {
        unusable.into_iter().for_each(|warning| context.warn(warning));
    }

    let resources = Resources::plan(&layout, &evaluation, &records, context);
    let mut draft = open_draft(&layout, &resources, records, context)?;
    let Resolved { limits, target, target_due } = resolve(&layout, &evaluation, &draft, settings, context);
    let scene = Scene { layout: &layout, evaluation: &evaluation, limits: &limits, now, context };
    let mut report = Report::default();
    let mut noted_replicas = None;
    match &layout.scaling {
        Scaling::None => {}
        Scaling::Replicas(field) => noted_replicas = replicas::apply(field, &scene, &mut draft, &mut report)?,
        Scaling::Autoscaler(counts) => autoscaler::apply(counts, &scene, &mut draft, &mut report)?,
    }
    if let Some(switch) = &layout.switch {
        switch::apply(switch, &scene, &mut draft, &mut report)?;
    }
    resources.apply(&scene, &mut draft, &mut report)?;
    warnings::give(&scene, &report, &draft);
    report.give_reasons(&mut decision, context);

    if let Some((_, items)) = &positional {
        items.record(&mut draft);
    }
    put_back(&layout, &resources, draft, context, &mut decision.edits)?;
    let noted_replicas = noted_replicas.map(|count| count.to_string());
    decision.edits.annotate(&context.own_key(record::REPLICAS_KEY), noted_replicas.as_deref())?;
    if layout.is_autoscaler() {
        decision.edits.annotate(&context.own_key(record::TARGET_KEY), target.as_deref())?;
    }
    evaluation.also_due(target_due);
    evaluation.annotate(&keys::SCALING, &mut decision, context)?;
    Ok(decision)
}

fn open_records(layout: &Layout<'_>, now: i64, context: &Context<'_>) -> Records {
    let request = &context.request;
    let mut records = Records::beside_other_instances(&keys::SCALING, now, context);
    if let (Scaling::Replicas(field), Some(old)) = (&layout.scaling, request.old)
        && field.read_count(old) == field.read_count(request.object)
        && request.may_be_rollback()
    {
        records.keep_holder(field.id);
    }
    records
}

fn open_draft(
    layout: &Layout<'_>,
    resources: &Resources,
    records: Records,
    context: &Context<'_>,
) -> Result<Draft, Stop> {
    let object = context.request.object;
    let mut fields = Map::new();
    for field in layout.fields() {
        fields.extend(field.read(object).map(|value| (field.id.to_owned(), value)));
    }
    resources.copy(object, &mut fields)?;
    Ok(records.into_draft(fields.into()))
}

struct Resolved<'r> {
    limits: Limits<'r>,
    /// For an autoscaler that a rule would lower: its workload, and when that is next due.
    target: Option<String>,
    target_due: Option<i64>,
}

/// What the rules ask for, less what something stands in the way of, and with what a failed read leaves as it is.
fn resolve<'r, 'a>(
    layout: &Layout<'_>,
    evaluation: &'r Evaluation<'a, Floors<'a>>,
    draft: &Draft,
    settings: &Settings<'a>,
    context: &Context<'a>,
) -> Resolved<'r> {
    let object = context.request.object;
    let as_held = |rule| Limits::as_held(rule, layout, draft, context);
    let mut asked = Limits::asked_by(&evaluation.in_force, layout);
    asked.trace_losers(&evaluation.in_force, context);
    if let Some(undecided) = &evaluation.undecided {
        let is_kept_awake = keeping_awake(&evaluation.in_force).is_some()
            || asked.sleep.is_none() && owner_hours::replace_sleep_rules(layout, settings, context);
        asked = asked.despite(undecided, is_kept_awake, layout, draft, context);
    }
    let Some(lowering_rule) = asked.lowering_rule() else {
        return Resolved { limits: asked, target: None, target_due: None };
    };

    let would_sleep = asked.resolved().sleep.is_some();
    let target = if layout.is_autoscaler() { Target::of(object, &settings.limits().kinds) } else { None };
    let finding =
        target.as_ref().map(|target| target.inspect(would_sleep, settings, context)).unwrap_or_default();
    let mut limits = asked.down_to(autoscaler::lowest_min(layout, object));
    for obstacle in [finding.obstacle, Obstacle::on_object(layout, draft, context)].into_iter().flatten() {
        let left = match obstacle {
            Obstacle::NoLowering(_) => limits.only_floor(),
            Obstacle::NoSleep(_) | Obstacle::NoSleepYet(_) if !would_sleep => continue,
            Obstacle::NoSleepYet(_) if as_held(lowering_rule).sleep.is_some() => continue,
            Obstacle::NoSleep(_) | Obstacle::NoSleepYet(_) => limits.without_sleep(),
            Obstacle::Unread(_) => limits.only_floor().and(as_held(lowering_rule).only_lowering()),
        };
        obstacle.warn(context);
        limits = left;
    }
    Resolved {
        limits: limits.resolved(),
        target: target.map(|target| target.reference()),
        target_due: finding.due,
    }
}

fn put_back(
    layout: &Layout<'_>,
    resources: &Resources,
    mut draft: Draft,
    context: &Context<'_>,
    edits: &mut Edits<'_>,
) -> Result<(), Stop> {
    let object = context.request.object;
    for field in layout.fields() {
        field.put_back(&mut draft, object, edits)?;
    }
    resources.finish(draft, context, edits)
}
