//! Sleep by a field that is no count, such as a CronJob's `suspend`.

use wherewhen_shared::Stop;
use wherewhen_shared::baseline::{Change, Draft};

use crate::kinds::{Quirk, Switch};
use crate::reason::{Report, warn_of_holder};
use crate::scene::Scene;

pub fn apply<'r>(
    switch: &Switch<'_>,
    scene: &Scene<'r, '_>,
    draft: &mut Draft,
    report: &mut Report<'r>,
) -> Result<(), Stop> {
    let Scene { limits, context, .. } = *scene;
    let field = switch.field.managed();
    let asleep = switch.asleep.value();
    // The node selector is never its owner's. A DaemonSet's revisions keep it, but not the record.
    let is_never_owners = scene.layout.quirk == Quirk::DaemonSet;
    if is_never_owners && draft.holder(&field.place, field.meaning, None).is_none() {
        draft.restore(&field.place, None);
    }
    draft.settle(std::slice::from_ref(&field), |owners| {
        match (limits.sleep, owners.holder(&field, Some(&asleep))) {
            (Some(rule), Some(instance)) => warn_of_holder(rule, switch.field.id, instance, context),
            (Some(rule), None) => {
                context.trace(|trace| trace.hold(switch.field.id.to_owned(), rule));
                report.asleep_by = Some(rule);
                if owners.get(&field.place) != Some(&asleep) {
                    report.turned_off_by = Some(rule);
                }
                return vec![Change::Override(field.clone(), Some(asleep))];
            }
            (None, _) if owners.is_restored(&field.place) => report.restored.push(switch.field.id.to_owned()),
            (None, _) => {}
        }
        Vec::new()
    })
}
