//! Sleep by a field that is no count, such as a CronJob's `suspend`.

use wherewhen_shared::Stop;
use wherewhen_shared::baseline::{Draft, FieldState, Wanted};

use crate::kinds::{Quirk, Switch};
use crate::reason::Report;
use crate::scene::Scene;

pub fn apply<'r>(
    switch: &Switch<'_>,
    scene: &Scene<'r, '_>,
    draft: &mut Draft,
    report: &mut Report<'r>,
) -> Result<(), Stop> {
    let Scene { limits, context, .. } = *scene;
    let field = switch.field.managed();
    // The node selector is never its owner's. A DaemonSet's revisions keep it, but not the record.
    let is_never_owners = scene.layout.quirk == Quirk::DaemonSet;
    if is_never_owners && draft.holder(&field.place, field.meaning, None).is_none() {
        draft.restore(&field.place, None);
    }
    let wanted = limits.sleep.map(|rule| Wanted { rule, value: Some(switch.asleep.value()) });
    match draft.override_field(&field, wanted, context)? {
        FieldState::Overridden { differs } => {
            report.asleep_by = limits.sleep;
            if differs {
                report.turned_off_by = limits.sleep;
            }
        }
        FieldState::Restored => report.restored.push(switch.field.id.to_owned()),
        FieldState::Untouched => {}
    }
    Ok(())
}
