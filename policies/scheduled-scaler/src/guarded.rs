//! The values that this policy's records are about, for the chart's guard.

use wherewhen_shared::contract::{Guarded, Resource};

use crate::kinds::known::KINDS;
use crate::kinds::presets::{PRESETS, RUNNING};
use crate::kinds::{Containers, Layout, Quirk};

pub fn all() -> Vec<Guarded> {
    let known = KINDS.iter().flat_map(|row| of_kind(row.resource, &row.layout));
    let presets = PRESETS.iter().flat_map(|preset| of_kind(preset.resource, &preset.layout));
    let described = Guarded::Named { list: "kinds", keys: &["replicas", "suspend", "asleep.path"] };
    known.chain(presets).chain([described]).collect()
}

fn of_kind(resource: Resource, layout: &Layout<'_>) -> Vec<Guarded> {
    let guarded = |entry: String, path: String| Guarded::Field { resource, entry, path };
    let older_switch = (layout.quirk == Quirk::VirtualMachine).then_some(RUNNING.field);
    let fields = layout.fields().chain(older_switch);
    let mut all: Vec<_> = fields.map(|field| guarded(format!("\"{}\":", field.id), field.title())).collect();
    let of_containers: &[_] = match layout.containers {
        Containers::None => &[],
        Containers::InPodTemplate => &[
            ("\"containers[", "spec.template.spec.containers[*].resources"),
            ("\"initContainers[", "spec.template.spec.initContainers[*].resources"),
        ],
        Containers::InResourcePolicy => &[("\"resourcePolicy[", "spec.resourcePolicy")],
    };
    all.extend(of_containers.iter().map(|(entry, path)| guarded((*entry).to_owned(), (*path).to_owned())));
    all
}
