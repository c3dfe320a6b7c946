//! The fields of one kind that rules act on.

use serde_json::Value;
use wherewhen_shared::json::{Json, Step};
use wherewhen_shared::text::message::clip;

use super::field::Field;
use crate::record;

#[derive(Clone, Copy)]
pub struct Layout<'k> {
    pub scaling: Scaling<'k>,
    /// The field that puts it to sleep, where no count does.
    pub switch: Option<Switch<'k>>,
    pub containers: Containers,
    /// Whether an object that lacks the field is left alone.
    pub skips_absent: bool,
    pub quirk: Quirk,
}

#[derive(Clone, Copy)]
pub enum Scaling<'k> {
    None,
    /// A workload. It sleeps at 0, and `kubectl scale` can change this past admission.
    Replicas(Field<'k>),
    Autoscaler(Autoscaler<'k>),
}

#[derive(Clone, Copy)]
pub struct Autoscaler<'k> {
    pub min: Field<'k>,
    pub max: Field<'k>,
    /// A count below the minimum, for when there is no work.
    pub idle: Option<Field<'k>>,
    /// The lowest that a ceiling may put the minimum. `None` for a kind that takes no ceiling.
    pub lowest_min: Option<u32>,
}

#[derive(Clone, Copy)]
pub struct Switch<'k> {
    pub field: Field<'k>,
    pub asleep: Asleep<'k>,
}

/// What a switch holds while its object sleeps.
#[derive(Clone, Copy)]
pub enum Asleep<'k> {
    Flag(bool),
    Count(u32),
    Text(&'k str),
}

/// Where a kind keeps its containers' resources.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Containers {
    None,
    InPodTemplate,
    InResourcePolicy,
}

/// The kinds whose controllers do something that the fields alone do not tell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quirk {
    None,
    /// It can be paused, and a rollback brings earlier annotations back.
    Deployment,
    /// It runs a missed job when it wakes.
    CronJob,
    /// It only starts jobs, so a deploy at night misses no pod.
    StartsJobs,
    /// A rollback can bring our node selector back without its record.
    DaemonSet,
    /// Its owner can pause it, and its triggers decide how low it may go.
    ScaledObject,
    /// It has two switches, and some run strategies do not start it again.
    VirtualMachine,
    /// Its operator decides, on a StatefulSet of the same name, whether scaling deletes its volumes.
    Postgresql,
}

impl Asleep<'_> {
    /// As a record keeps it.
    pub fn value(self) -> Value {
        match self {
            Self::Flag(flag) => flag.to_string().into(),
            Self::Count(count) => count.into(),
            Self::Text(text) => text.into(),
        }
    }
}

impl<'k> Layout<'k> {
    pub const NOTHING: Self = Self {
        scaling: Scaling::None,
        switch: None,
        containers: Containers::None,
        skips_absent: false,
        quirk: Quirk::None,
    };

    pub const fn counted(path: &'k [Step<'k>], default: Option<u32>) -> Self {
        Self { scaling: Scaling::Replicas(Field::count(record::REPLICAS, path, default)), ..Self::NOTHING }
    }

    pub const fn switched(switch: Switch<'k>, quirk: Quirk) -> Self {
        Self { switch: Some(switch), quirk, ..Self::NOTHING }
    }

    pub fn can_sleep(&self) -> bool {
        self.switch.is_some() || matches!(self.scaling, Scaling::Replicas(_))
    }

    /// The lowest ceiling that it takes, if it takes any.
    pub fn lowest_ceiling(&self) -> Option<u32> {
        match self.scaling {
            Scaling::None => None,
            Scaling::Replicas(_) => Some(0),
            Scaling::Autoscaler(autoscaler) => autoscaler.lowest_min,
        }
    }

    pub fn is_autoscaler(&self) -> bool {
        matches!(self.scaling, Scaling::Autoscaler(_))
    }

    fn counts(&self) -> [Option<Field<'k>>; 3] {
        match self.scaling {
            Scaling::None => [None; 3],
            Scaling::Replicas(replicas) => [Some(replicas), None, None],
            Scaling::Autoscaler(Autoscaler { min, max, idle, .. }) => [Some(min), Some(max), idle],
        }
    }

    pub fn fields(&self) -> impl Iterator<Item = Field<'k>> + use<'k> {
        self.counts().into_iter().flatten().chain(self.switch.map(|switch| switch.field))
    }

    /// For a kind with one field: the same layout, with that field at another path.
    pub fn at(mut self, path: &'k [Step<'k>]) -> Self {
        match (&mut self.scaling, &mut self.switch) {
            (Scaling::Replicas(field), _) | (_, Some(Switch { field, .. })) => field.path = path,
            (Scaling::None | Scaling::Autoscaler(_), None) => {}
        }
        self
    }

    /// Without the fields that cannot be written on this object, and with what to tell its owner of those.
    pub fn usable_on(mut self, object: Json<'_>) -> (Self, Vec<String>) {
        let mut warnings = Vec::new();
        let mut is_usable = |field: &Field<'_>| {
            let found = object.find(field.path);
            let problem = match found.is_null() {
                true if object.locate(field.path).is_none() => "the list has no such item".to_owned(),
                true => return !self.skips_absent,
                false if field.read(object).is_some() => return true,
                false => format!("{} is not {}", clip(found.raw()), field.holds.in_words()),
            };
            warnings.push(format!("{} is left alone: {problem}", field.title()));
            false
        };
        if !self.counts().iter().flatten().all(&mut is_usable) {
            self.scaling = Scaling::None;
        }
        self.switch.take_if(|switch| !is_usable(&switch.field));
        (self, warnings)
    }
}
