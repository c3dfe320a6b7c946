//! A target's load, as the number of objects assigned to it.

use wherewhen_shared::kubernetes::request::annotation;
use wherewhen_shared::targets::{LoadSources, Target, TargetId};
use wherewhen_shared::text::keys;
use wherewhen_shared::{Context, Stop};

/// `targets` are sorted by id.
pub fn count<'a>(
    sources: &LoadSources<'a>,
    targets: &mut [Target<'a>],
    context: &Context<'a>,
) -> Result<(), Stop> {
    sources.forget_listed_load(targets);
    for object in sources.objects(&[], context)? {
        let Some(id) = annotation(object, keys::TARGET).map(TargetId::parse) else { continue };
        let found = targets.binary_search_by_key(&id, |target| target.id).ok();
        if let Some(target) = found.and_then(|position| targets.get_mut(position)) {
            target.load = target.load.saturating_add(1);
        }
    }
    Ok(())
}
