//! The targets in the settings and in the cluster, as one list.

use std::collections::BTreeSet;

use super::listed::TargetsFrom;
use super::target::{self, Target, TargetId};
use crate::admission::Context;
use crate::contract::{Fields, Schema};
use crate::fields;
use crate::kubernetes::cluster::Kind;
use crate::reading::{Deferred, Input};
use crate::text::{Stop, limits};

/// The settings keys of an inventory.
pub const KEYS: &[&str] = Inventory::FIELDS.keys;

/// Where targets come from.
pub struct Inventory<'a> {
    /// Not yet read, since most updates need no target.
    inline: Deferred<'a>,
    from: Option<TargetsFrom<'a>>,
}

impl<'a> Inventory<'a> {
    pub const FIELDS: Fields = fields! {
        /// Targets that are written out here.
        "targets": Schema::object(&[target::INLINE]).list().at_most(limits::TARGETS),
        /// Targets that are objects in the cluster; see `docs/targets.md`.
        "targetsFrom": TargetsFrom::schema(),
    };

    pub fn read(settings: Input<'a, '_>) -> Self {
        Self {
            inline: settings.get("targets").defer_list(limits::TARGETS, "targets"),
            from: TargetsFrom::read(settings.get("targetsFrom")),
        }
    }

    /// Whether the settings give an inventory, even a faulty one.
    pub fn is_given(settings: Input<'_, '_>) -> bool {
        KEYS.iter().any(|key| settings.get(key).is_given())
    }

    /// Notes the faults of every inline target.
    pub fn check(settings: Input<'_, '_>) {
        let list = settings.get("targets");
        // `read` has reported a list that is too long, or is none.
        if !list.json.is_array() || list.json.items().count() > limits::TARGETS {
            return;
        }
        list.list(Target::read);
        let ids = list.items().filter_map(|target| {
            target.get("labels").labels();
            Some((
                (target.json.get("name").as_text()?, target.json.get("namespace").as_text()),
                target.get("name"),
            ))
        });
        Input::unique(
            ids,
            "is not unique: an earlier target has this name and namespace; to tell them apart, give each a namespace",
        );
    }

    pub fn is_empty(&self) -> bool {
        self.inline.json.is_null() && self.from.is_none()
    }

    pub fn reads(&self) -> Option<Kind<'a>> {
        self.from.as_ref().map(|from| from.shape.kind)
    }

    /// Whether the listed objects say how loaded they are.
    pub fn has_live_load(&self) -> bool {
        self.from.as_ref().is_some_and(|from| from.shape.load.is_some())
    }

    /// The targets that exist, sorted by id. An inline target stands in for a listed one with its id,
    /// or hides it.
    pub fn targets(&self, context: &Context<'a>) -> Result<Vec<Target<'a>>, Stop> {
        let mut targets = Vec::with_capacity(self.inline.json.items().count());
        let read = |list: Input<'a, '_>| {
            list.items().for_each(|target| targets.extend(Target::read(target.required())));
            Some(())
        };
        self.inline.read(self.inline.json, read)?;
        if let Some(from) = &self.from {
            let hidden =
                self.inline.json.items().filter(|target| target.get("visible").as_bool() == Some(false));
            let hidden: BTreeSet<_> = hidden.filter_map(TargetId::written_in).collect();
            targets.extend(from.list(context)?.into_iter().filter(|target| !hidden.contains(&target.id)));
        }
        // Comparing the first eight bytes as one number spares most comparisons of text.
        targets.sort_by_cached_key(|target| (leading_bytes(target.id.name), target.id));
        targets.dedup_by(|later, first| later.id == first.id);
        if targets.len() > limits::TARGETS {
            let excess = limits::exceeded(targets.len(), "targets", limits::TARGETS);
            return Err(Stop::reject(format!("{excess}; narrow targetsFrom with a selector or a namespace")));
        }
        Ok(targets)
    }
}

/// Orders as the text does, as far as it goes.
fn leading_bytes(text: &str) -> u64 {
    let mut bytes = [0; 8];
    bytes.iter_mut().zip(text.bytes()).for_each(|(slot, byte)| *slot = byte);
    u64::from_be_bytes(bytes)
}
