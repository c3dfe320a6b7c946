//! From a kind's row to the fields of a draft, and back to the object.

use serde_json::{Map, Value};
use wherewhen_shared::baseline::{Draft, Managed, Meaning, Place, Stored};
use wherewhen_shared::json::{Edits, Json};
use wherewhen_shared::{Context, Stop};

use crate::bounds::{Bound, Bounds};
use crate::containers::Container;
use crate::kinds::{Containers, Count, Scalable, Sleep};
use crate::{template, tortoise, undo};

impl Scalable<'_> {
    /// Copying containers costs more than all the rest, so it is done only if they may change.
    pub fn copy(&self, object: Json<'_>, with_containers: bool) -> Result<Value, Stop> {
        let mut fields = Map::new();
        for count in self.counts() {
            fields.insert(count.name.to_owned(), object.at(count.path).to_value()?);
        }
        if let Some((name, path)) = self.switch_path() {
            // A baseline holds a flag as text. Anything else there stays for the API server to refuse.
            let value = match (self.sleep, object.at(path).to_value()?) {
                (Sleep::ByFlag(_), Value::Bool(flag)) => flag.to_string().into(),
                (Sleep::ByFlag(_), text @ Value::String(_)) => Value::Array(vec![text]),
                (_, other) => other,
            };
            fields.insert(name.to_owned(), value);
        }
        match self.containers {
            Containers::InPodTemplate if with_containers => template::copy(object, &mut fields)?,
            Containers::InResourcePolicy => tortoise::copy(object, &mut fields)?,
            Containers::InPodTemplate | Containers::None => {}
        }
        Ok(fields.into())
    }

    pub fn put_back(&self, draft: Draft, context: &Context<'_>, edits: &mut Edits<'_>) -> Result<(), Stop> {
        if self.containers == Containers::InResourcePolicy {
            tortoise::put_back(&draft, context.request.object, edits)?;
        }
        let fields = draft.finish(edits)?;
        for count in self.counts() {
            edits.set(count.path, fields.get(count.name).filter(|value| !value.is_null()).cloned())?;
        }
        if let Some((name, path)) = self.switch_path() {
            match (self.sleep, fields.get(name).filter(|value| !value.is_null())) {
                (Sleep::ByFlag(_), Some(Value::String(flag))) => {
                    edits.set(path, Some((flag == "true").into()))?
                }
                (Sleep::ByFlag(_), Some(_)) => {}
                (_, value) => edits.set(path, value.cloned())?,
            }
        }
        if self.containers == Containers::InPodTemplate && template::put_back(&fields, context, edits)? {
            context.warn(undo::fruitless(&fields, context).unwrap_or_else(|| {
                format!(
                    "a scheduled resource floor changes the pod template, which rolls this {}",
                    context.request.kind
                )
            }));
        }
        Ok(())
    }

    /// Its id in stored baselines, and its path.
    fn switch_path(&self) -> Option<(&'static str, &[&str])> {
        match self.sleep {
            Sleep::ByFlag(path) => Some((Stored::SUSPEND, path)),
            Sleep::PausedAtZero(path) => Some((Stored::PAUSED_REPLICAS, path)),
            Sleep::Never | Sleep::AtZero => None,
        }
    }

    /// The field that puts it to sleep, if that is no count, and what it then holds.
    pub fn switch(&self) -> Option<(Managed, Value)> {
        let (name, _) = self.switch_path()?;
        let asleep = if matches!(self.sleep, Sleep::ByFlag(_)) { "true" } else { "0" };
        Some((Managed { place: Place::new(&[name]), meaning: Meaning::Text }, asleep.into()))
    }

    pub fn replicas(&self) -> Option<Bounds> {
        let bound = |count: &Count<'_>| Bound::new(Place::new(&[count.name]), count.meaning, count.absent);
        let least = self.least.as_ref()?;
        Some(Bounds {
            title: least.name.to_owned(),
            low: bound(least),
            high: self.most.as_ref().map(bound),
            idle: self.idle.as_ref().map(bound),
        })
    }

    pub fn containers<'v>(&self, get: impl Fn(&Place) -> Option<&'v Value>) -> Vec<Container> {
        match self.containers {
            Containers::None => Vec::new(),
            Containers::InPodTemplate => template::containers(get),
            Containers::InResourcePolicy => tortoise::containers(get),
        }
    }

    pub fn resources(&self, container: &Container) -> [Bounds; 2] {
        let is_tortoise = self.containers == Containers::InResourcePolicy;
        container.bounds(if is_tortoise {
            tortoise::amounts(container)
        } else {
            template::amounts(container)
        })
    }
}
