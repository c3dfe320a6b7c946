//! The targets in the settings and in the cluster, as one list.

use std::collections::BTreeSet;

use super::listed::TargetsFrom;
use super::maintenance::{self, Maintenance, Written};
use super::target::{self, Target, TargetId};
use crate::admission::{Context, Timetable};
use crate::contract::{Fields, Schema, Then, When};
use crate::fields;
use crate::json::Json;
use crate::kubernetes::cluster::Kind;
use crate::reading::{Deferred, Input};
use crate::rules::Clock;
use crate::text::{Stop, limits};

/// The settings keys of an inventory.
pub const KEYS: &[&str] = Inventory::FIELDS.keys;

/// Where targets come from.
pub struct Inventory<'a> {
    /// Not yet read, since most updates need no target.
    inline: Deferred<'a>,
    from: Option<TargetsFrom<'a>>,
    pub clock: Clock<'a>,
}

/// The inventory, as one request finds it.
pub struct Survey<'a> {
    /// Sorted by id. Their `ready` does not count maintenance.
    pub targets: Vec<Target<'a>>,
    pub maintenance: Maintenance<'a>,
}

impl<'a> Inventory<'a> {
    pub const FIELDS: Fields = fields! {
        /// Targets that are written out here.
        "targets": Schema::object(&[target::INLINE]).list().at_most(limits::TARGETS),
        /// Targets that are objects in the cluster.
        "targetsFrom": TargetsFrom::schema().need(When::Set, Then::UsesCalendars),
    };

    pub fn read(settings: Input<'a, '_>) -> Self {
        Self {
            inline: settings.get("targets").defer_list(limits::TARGETS, "targets"),
            from: TargetsFrom::read(settings.get("targetsFrom")),
            clock: Clock::read(settings, "UTC"),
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

    /// Notes the faults of every inline target's `maintenance`.
    pub fn check_maintenance(&self, settings: Input<'_, '_>) {
        let list = settings.get("targets");
        if list.json.is_array() {
            maintenance::check(list, &self.clock);
        }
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

    /// The targets that exist, sorted by id. Those in maintenance are not ready.
    pub fn targets(&self, context: &Context<'a>) -> Result<Vec<Target<'a>>, Stop> {
        let Survey { mut targets, maintenance } = self.survey(self.clock.now(context), context)?;
        maintenance.close(&mut targets);
        Ok(targets)
    }

    pub fn survey(&self, now: i64, context: &Context<'a>) -> Result<Survey<'a>, Stop> {
        let listed = self.from.as_ref().map(|from| from.list(context)).transpose()?;
        let (mut targets, written) = self.joined(listed.unwrap_or_default())?;
        let mut maintenance = Maintenance::default();
        if !written.is_empty() {
            maintenance = Maintenance::read(&written, self.inline, &self.clock, now)?;
            maintenance.bar_unknown(&mut targets, context);
        }
        Ok(Survey { targets, maintenance })
    }

    /// The maintenance of the inline targets, and of those among these objects.
    pub fn timetable(&self, objects: &[Json<'a>]) -> Timetable<'a> {
        let listed = self.from.as_ref().map(|from| from.among(objects));
        let written = self.joined(listed.unwrap_or_default()).map(|(_, written)| written).unwrap_or_default();
        Maintenance::read(&written, self.inline, &self.clock, 0).unwrap_or_default().timetable()
    }

    /// An inline target stands in for a listed one with its id, or hides it.
    fn joined(&self, mut listed: Vec<Target<'a>>) -> Result<(Vec<Target<'a>>, Vec<Written<'a>>), Stop> {
        let mut targets = Vec::with_capacity(self.inline.json.items().count());
        let mut written = Vec::new();
        let read = |list: Input<'a, '_>| {
            for (target, schedule) in list.items().filter_map(|target| Target::read(target.required())) {
                targets.push(target);
                if let Some(schedule) = schedule {
                    written.push(Written::Inline(target.id, schedule));
                }
            }
            Some(())
        };
        self.inline.read(self.inline.json, read)?;
        if !listed.is_empty() {
            let inline: BTreeSet<_> = self.inline.json.items().filter_map(TargetId::written_in).collect();
            listed.retain(|target| !inline.contains(&target.id));
            written.extend(listed.iter().filter_map(Written::in_label_of));
            // Fresh memory is dear, and the listed ones are the many.
            listed.append(&mut targets);
            targets = listed;
        }
        // Comparing the first eight bytes as one number spares most comparisons of text.
        targets.sort_by_cached_key(|target| (leading_bytes(target.id.name), target.id));
        targets.dedup_by(|later, first| later.id == first.id);
        if targets.len() > limits::TARGETS {
            let excess = limits::exceeded(targets.len(), "targets", limits::TARGETS);
            return Err(Stop::reject(format!("{excess}; narrow targetsFrom with a selector or a namespace")));
        }
        Ok((targets, written))
    }
}

/// Orders as the text does, as far as it goes.
fn leading_bytes(text: &str) -> u64 {
    let mut bytes = [0; 8];
    bytes.iter_mut().zip(text.bytes()).for_each(|(slot, byte)| *slot = byte);
    u64::from_be_bytes(bytes)
}
