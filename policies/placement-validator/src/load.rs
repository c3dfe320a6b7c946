//! A cluster's load, as the number of objects that have chosen it.

use wherewhen_shared::admission::locator::Locator;
use wherewhen_shared::{Context, Stop};

use crate::chosen::Chosen;
use crate::fleet::Fleet;
use crate::settings::Settings;

pub fn count<'a>(fleet: &mut Fleet<'a>, settings: &Settings<'a>, context: &Context<'a>) -> Result<(), Stop> {
    let path = settings.chosen_from.path();
    // A field mask cannot name a position in a list.
    let mask: Vec<_> = path.iter().copied().take_while(|step| step.parse::<usize>().is_err()).collect();
    let mask = mask.join(".");
    let fields = if matches!(settings.chosen_from, Locator::Field(_)) { &[mask.as_str()][..] } else { &[] };

    settings.load_from.forget_listed_load(fleet.targets_mut());
    // For each cluster, the last object that was counted: one may name it twice.
    let mut counted = vec![None; fleet.len()];
    for (position, object) in settings.load_from.objects(fields, context)?.into_iter().enumerate() {
        let clusters: Vec<_> = Chosen::at(settings.chosen_from, object.at(&path)).each_known(fleet).collect();
        for cluster in clusters {
            if let Some((last, target)) = counted.get_mut(cluster).zip(fleet.targets_mut().get_mut(cluster))
                && *last != Some(position)
            {
                *last = Some(position);
                target.load = target.load.saturating_add(1);
            }
        }
    }
    Ok(())
}
