//! A place that an object can go to.

use std::fmt;

use crate::contract::{Fields, Schema};
use crate::fields;
use crate::json::Json;
use crate::reading::Input;
use crate::schedule::Schedule;
use crate::text::message::clip;
use crate::text::names;

pub(super) const INLINE: Fields = fields! {
    /// With its namespace it makes the id, `namespace/name` or `name`.
    "name": Schema::text().required(),
    /// Lets two targets have the same name.
    "namespace": Schema::text(),
    /// As intents name it. The default is the namespace.
    "provider": Schema::text(),
    /// The labels by which rules, intents and constraints select it.
    "labels": Schema::labels(),
    /// Its weight among the candidates.
    "priority": Schema::count().defaults_to(1),
    /// How many objects it has already.
    "load": Schema::count().defaults_to(0),
    /// The load at which it is full.
    "capacity": Schema::count(),
    /// Keeps it for the objects that a rule or a constraint sends there.
    "restricted": Schema::flag().defaults_to(false),
    /// An invisible target does not exist, and hides a listed one with its id.
    "visible": Schema::flag().defaults_to(true),
    /// One that is not ready is not chosen.
    "ready": Schema::flag().defaults_to(true),
    /// While this schedule is open, it is not ready.
    "maintenance": Schedule::schema(),
};

/// Ordered by name first, so that the targets that share a name lie together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TargetId<'a> {
    pub name: &'a str,
    pub namespace: Option<&'a str>,
}

impl<'a> TargetId<'a> {
    pub fn parse(text: &'a str) -> Self {
        match text.split_once('/') {
            Some((namespace, name)) => Self { name, namespace: Some(namespace) },
            None => Self { name: text, namespace: None },
        }
    }

    /// The `name` and `namespace` of a map that has not been read.
    pub fn written_in(map: Json<'a>) -> Option<Self> {
        let namespace = map.get("namespace").as_text().filter(|namespace| !namespace.is_empty());
        Some(Self { name: map.get("name").as_text()?, namespace })
    }

    /// For messages.
    pub fn shown(self) -> String {
        clip(&self.to_string()).into_owned()
    }
}

impl fmt::Display for TargetId<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.namespace {
            Some(namespace) => write!(f, "{namespace}/{}", self.name),
            None => f.write_str(self.name),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub id: TargetId<'a>,
    pub provider: Option<&'a str>,
    pub labels: Json<'a>,
    pub priority: u64,
    pub load: u64,
    pub capacity: Option<u64>,
    pub restricted: bool,
    pub ready: bool,
    /// From the cluster, not from the settings.
    pub is_listed: bool,
}

impl<'a> Target<'a> {
    /// With its `maintenance`, unread. `None` also for an invisible target, which does not exist. A request
    /// reads every target, so this is one pass with a `match`, where other readers look each key up.
    #[inline(always)]
    pub(super) fn read(input: Input<'a, '_>) -> Option<(Self, Option<Json<'a>>)> {
        let mut target = Self {
            id: TargetId { name: "", namespace: None },
            provider: None,
            labels: input.json.missing(),
            priority: 1,
            load: 0,
            capacity: None,
            restricted: false,
            ready: true,
            is_listed: false,
        };
        let (mut is_visible, mut has_unknown_key, mut maintenance) = (true, false, None);
        for (key, value) in input.members() {
            match key {
                "name" => target.id.name = value.name(names::id_part).unwrap_or_default(),
                "namespace" => target.id.namespace = value.name(names::namespace),
                "provider" => target.provider = value.name(names::id_part),
                "labels" => target.labels = value.json,
                "priority" => target.priority = value.count().unwrap_or(1),
                "load" => target.load = value.count().unwrap_or(0),
                "capacity" => target.capacity = value.count(),
                "restricted" => target.restricted = value.flag().unwrap_or(false),
                "visible" => is_visible = value.flag().unwrap_or(true),
                "ready" => target.ready = value.flag().unwrap_or(true),
                "maintenance" => maintenance = value.given().map(|schedule| schedule.json),
                _ => has_unknown_key = true,
            }
        }
        if has_unknown_key {
            input.object(&[INLINE.keys]);
        }
        if target.id.name.is_empty() && input.json.is_object() {
            input.get("name").required();
        }
        target.provider = target.provider.or(target.id.namespace);
        (is_visible && !target.id.name.is_empty()).then_some((target, maintenance))
    }

    pub fn label(&self, key: &str) -> Option<&'a str> {
        self.labels.get(key).as_text()
    }

    pub fn is_full(&self) -> bool {
        self.capacity.is_some_and(|capacity| self.load >= capacity)
    }

    pub fn is_available(&self) -> bool {
        self.ready && !self.is_full()
    }

    /// Why it can take nothing more for now.
    pub fn unavailability(&self) -> Option<String> {
        match self.capacity {
            Some(capacity) if self.is_full() => Some(format!("is full ({} of {capacity})", self.load)),
            _ => (!self.ready).then(|| "is not ready".to_owned()),
        }
    }
}
