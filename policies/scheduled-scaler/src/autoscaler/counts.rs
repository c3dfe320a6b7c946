//! An autoscaler's minimum and maximum, under the limits.

use wherewhen_shared::Stop;
use wherewhen_shared::baseline::{Change, Draft, Owners, warn_of_other_instance};
use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::quantity::Quantity;

use crate::bounds::{Absent, Bound, Bounds, quantity};
use crate::kinds::{Autoscaler, Field, Layout, Quirk};
use crate::limits::{Limit, Limits};
use crate::reason::Report;
use crate::scene::Scene;

/// KEDA refuses a minimum of 0 where only `cpu` and `memory` triggers could scale up again, since those need a pod.
pub fn lowest_min(layout: &Layout<'_>, object: Json<'_>) -> u32 {
    let mut triggers = object.at(&["spec", "triggers"]).items().peekable();
    let needs_a_pod = layout.quirk == Quirk::ScaledObject
        && triggers.peek().is_some()
        && triggers.all(|trigger| matches!(trigger.get("type").as_str(), Some("cpu" | "memory")));
    needs_a_pod.into()
}

pub fn apply<'r>(
    autoscaler: &Autoscaler<'_>,
    scene: &Scene<'r, '_>,
    draft: &mut Draft,
    report: &mut Report<'r>,
) -> Result<(), Stop> {
    let Scene { limits, context, .. } = *scene;
    let bound =
        |field: &Field<'_>| Bound::of(field.managed(), field.default.map_or(Absent::Unbounded, Absent::Is));
    let bounds = Bounds {
        title: autoscaler.min.id.to_owned(),
        low: bound(&autoscaler.min),
        high: Some(bound(&autoscaler.max)),
        idle: autoscaler.idle.as_ref().map(bound),
    };
    draft.settle(&bounds.fields().cloned().collect::<Vec<_>>(), |owners| {
        let Some(winner) = limits.floor.or(limits.ceiling) else { return give_back(&bounds, owners, report) };
        if let Some(instance) = bounds.holder(owners, &quantity(winner.count)) {
            warn_of_other_instance(winner.rule, &bounds.title, instance, context);
            return give_back(&bounds, owners, report);
        }
        let amount = |limit: Option<Limit<'_>>| limit.map(|limit| quantity(limit.count));
        let changes = bounds.changes_within(
            owners,
            amount(limits.floor).as_ref(),
            [amount(limits.ceiling).as_ref(), amount(limits.max_ceiling).as_ref()],
        );
        context.trace(|trace| {
            for change in &changes {
                if let Change::Override(field, value) = change {
                    let is_max = field.place.id() == autoscaler.max.id;
                    let written = value.as_ref().and_then(Quantity::from_value);
                    trace.hold(field.place.id(), holder(limits, is_max, written).unwrap_or(winner).rule);
                }
            }
        });
        report.floor(autoscaler.min.id, limits.floor);
        report.ceiling(autoscaler.min.id, limits.ceiling);
        report.ceiling(autoscaler.max.id, limits.max_ceiling);
        changes
    })
}

fn give_back(bounds: &Bounds, owners: &Owners<'_>, report: &mut Report<'_>) -> Vec<Change> {
    if !bounds.is_restored(owners) {
        return Vec::new();
    }
    report.restored.push(bounds.title.clone());
    bounds.changes(owners, None)
}

/// The limit that a written count follows.
fn holder<'r>(limits: &Limits<'r>, is_max: bool, written: Option<Quantity>) -> Option<Limit<'r>> {
    let floor = limits.floor.filter(|floor| written.is_none_or(|written| written == quantity(floor.count)));
    floor.or(if is_max { limits.max_ceiling } else { limits.ceiling })
}
