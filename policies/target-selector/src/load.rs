//! `loadFrom`: a target's load as the number of objects assigned to it.

use std::collections::BTreeSet;

use wherewhen_shared::contract::{Fields, Schema, Then, When};
use wherewhen_shared::fields;
use wherewhen_shared::kubernetes::cluster::{Kind, Query};
use wherewhen_shared::kubernetes::request::{annotation, group_of};
use wherewhen_shared::reading::Input;
use wherewhen_shared::targets::{Target, TargetId};
use wherewhen_shared::text::{keys, names};
use wherewhen_shared::{Context, Stop};

pub struct LoadSource<'a> {
    pub kind: Kind<'a>,
    namespace: Option<&'a str>,
}

impl<'a> LoadSource<'a> {
    pub const FIELDS: Fields = fields! {
        "apiVersion": Schema::text().required(),
        "kind": Schema::text().required().need(When::Set, Then::ListsNamed),
        /// Counts only the objects in this namespace.
        "namespace": Schema::text(),
    };

    pub fn read(input: Input<'a, '_>) -> Option<Self> {
        let input = input.object(&[Self::FIELDS.keys])?;
        let namespace =
            input.get("namespace").name(names::namespace_or_all).filter(|namespace| *namespace != "*");
        Some(Self { kind: Kind::read(input)?, namespace })
    }
}

/// `targets` are sorted by id.
pub fn count<'a>(
    sources: &[LoadSource<'a>],
    targets: &mut [Target<'a>],
    context: &Context<'a>,
) -> Result<(), Stop> {
    if !sources.is_empty() {
        targets.iter_mut().filter(|target| target.is_listed).for_each(|target| target.load = 0);
    }
    let request = &context.request;
    let mut counted = BTreeSet::new();
    for LoadSource { kind, namespace } in sources {
        let is_own_kind = kind.is_kind_of(request);
        for listed in context.list_unordered(Query::new(*kind, *namespace, &[]))? {
            let Some(id) = annotation(listed.object, keys::TARGET).map(TargetId::parse) else { continue };
            let is_admitted = is_own_kind
                && (listed.namespace, listed.name) == (request.enclosing_namespace(), request.name);
            // Two sources may list the same object.
            let is_repeat = sources.len() > 1
                && !counted.insert((listed.name, listed.namespace, kind.kind, group_of(kind.api_version)));
            if !is_admitted
                && !is_repeat
                && let Some(target) = targets
                    .binary_search_by_key(&id, |target| target.id)
                    .ok()
                    .and_then(|found| targets.get_mut(found))
            {
                target.load = target.load.saturating_add(1);
            }
        }
    }
    Ok(())
}
