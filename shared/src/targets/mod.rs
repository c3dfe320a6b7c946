//! The inventory that target-selector and placement-validator share.

mod listed;
mod presets;
mod rank;

use std::fmt;

pub use rank::Spread;

use crate::cluster::Kind;
use crate::input::{Deferred, Input};
use crate::json::Json;
use crate::message::clip;
use crate::{Context, Stop, limits, names};
use listed::TargetsFrom;

/// The settings keys of an inventory.
pub const KEYS: &[&str] = &["targets", "targetsFrom"];

const TARGET_KEYS: &[&str] = &[
    "name",
    "namespace",
    "provider",
    "labels",
    "priority",
    "load",
    "capacity",
    "restricted",
    "visible",
    "ready",
];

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
    /// `None` also for an invisible target, which does not exist. A request reads every target, so
    /// this is one pass with a `match`, where other readers look each key up.
    #[inline(always)]
    fn read(input: Input<'a, '_>) -> Option<Self> {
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
        let (mut is_visible, mut has_unknown_key) = (true, false);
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
                _ => has_unknown_key = true,
            }
        }
        if has_unknown_key {
            input.object(&[TARGET_KEYS]);
        }
        if target.id.name.is_empty() && input.json.is_object() {
            input.get("name").required();
        }
        target.provider = target.provider.or(target.id.namespace);
        (is_visible && !target.id.name.is_empty()).then_some(target)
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

/// Where targets come from.
pub struct Inventory<'a> {
    /// Not yet read, since most updates need no target.
    inline: Deferred<'a>,
    from: Option<TargetsFrom<'a>>,
}

impl<'a> Inventory<'a> {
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

    /// The targets that exist, sorted by id. An inline target stands in for a listed one with its id.
    pub fn targets(&self, context: &Context<'a>) -> Result<Vec<Target<'a>>, Stop> {
        let mut targets = Vec::with_capacity(self.inline.json.items().count());
        let read = |list: Input<'a, '_>| {
            list.items().for_each(|target| targets.extend(Target::read(target.required())));
            Some(())
        };
        self.inline.read(self.inline.json, read)?;
        if let Some(from) = &self.from {
            targets.extend(from.list(context)?);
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
