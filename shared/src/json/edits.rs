//! Changes to an object, spliced into its text so that everything else survives byte for byte.

use std::collections::BTreeMap;

use serde_json::Value;

use super::view::Json;
use crate::text::message::clip;
use crate::text::{Stop, limits};

const ANNOTATIONS: [&str; 2] = ["metadata", "annotations"];

#[derive(Default, PartialEq)]
enum Change {
    /// The value stays, but for the changes inside it.
    #[default]
    Within,
    Replace(Value),
    Remove,
}

#[derive(Default)]
struct Patch {
    change: Change,
    inside: BTreeMap<String, Patch>,
}

/// Only real changes are kept, so an empty set means that the object is already right.
pub struct Edits<'a> {
    object: Json<'a>,
    root: Patch,
}

impl<'a> Edits<'a> {
    pub fn new(object: Json<'a>) -> Self {
        Self { object, root: Patch::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.root.inside.is_empty()
    }

    /// Sets the value at `path`, making the maps on the way. `None` removes it.
    pub fn set(&mut self, path: &[&str], value: Option<Value>) -> Result<(), Stop> {
        let current = self.object.at(path);
        let unchanged = match &value {
            None => current.is_null(),
            Some(Value::String(text)) => current.as_str() == Some(text),
            Some(value) => current.to_value().is_ok_and(|current| current == *value),
        };
        if unchanged {
            return Ok(());
        }
        let (mut json, mut patch) = (self.object, &mut self.root);
        for step in path {
            if !(json.is_object() || json.is_null() || json.step(step).is_written()) {
                let (path, obstacle) = (path.join("."), json.path_from(self.object));
                return Err(Stop::reject(format!(
                    "cannot write `{}`: `{obstacle}` is not a map",
                    clip(&path)
                )));
            }
            json = json.step(step);
            patch = patch.inside.entry((*step).to_owned()).or_default();
        }
        patch.change = value.map_or(Change::Remove, Change::Replace);
        Ok(())
    }

    pub fn annotate(&mut self, key: &str, value: Option<&str>) -> Result<(), Stop> {
        self.set(&["metadata", "annotations", key], value.map(Value::from))
    }

    /// [`Self::annotate`] for many, each of which is known to differ from the object's.
    pub fn change_annotations(&mut self, changed: &[(&str, Option<&str>)]) -> Result<(), Stop> {
        let Some(((key, value), rest)) = changed.split_first() else { return Ok(()) };
        self.annotate(key, *value)?;
        let edited = ANNOTATIONS
            .iter()
            .fold(&mut self.root, |patch, step| patch.inside.entry((*step).to_owned()).or_default());
        for (key, value) in rest {
            let change = value.map_or(Change::Remove, |text| Change::Replace(text.into()));
            edited.inside.entry((*key).to_owned()).or_default().change = change;
        }
        Ok(())
    }

    pub(crate) fn fit_annotations(written: usize, kept: usize) -> Result<(), Stop> {
        if written + kept <= limits::ANNOTATION_BYTES {
            return Ok(());
        }
        Err(Stop::reject(format!(
            "writing {written} bytes of annotations would pass Kubernetes' limit of {} KiB for one object",
            limits::ANNOTATION_BYTES / 1024
        )))
    }

    /// The changed paths, as `spec.affinity`.
    pub fn paths(&self) -> Vec<String> {
        fn collect(patch: &Patch, prefix: &str, paths: &mut Vec<String>) {
            for (key, below) in &patch.inside {
                match below.change {
                    Change::Replace(_) | Change::Remove => paths.push(format!("{prefix}{}", clip(key))),
                    Change::Within => collect(below, &format!("{prefix}{}.", clip(key)), paths),
                }
            }
        }
        let mut paths = Vec::new();
        collect(&self.root, "", &mut paths);
        paths
    }

    /// Appends the edited object to `out`.
    pub fn render(mut self, out: &mut String) -> Result<(), Stop> {
        self.settle_annotations()?;
        out.reserve(self.object.raw().len() + 1024);
        splice(self.object, &self.root, out);
        Ok(())
    }

    /// Drops the annotations map if the edits empty it, and refuses to overfill it. Gives the bytes written there.
    pub(crate) fn settle_annotations(&mut self) -> Result<usize, Stop> {
        let edited = ANNOTATIONS.iter().try_fold(&mut self.root, |patch, step| patch.inside.get_mut(*step));
        let Some(edited) = edited else { return Ok(0) };
        let kept =
            self.object.at(&ANNOTATIONS).members().filter(|(key, _)| !edited.inside.contains_key(*key));
        let written = edited.inside.iter().map(|(key, patch)| match &patch.change {
            Change::Replace(value) => key.len() + value.as_str().map_or(0, str::len),
            Change::Within | Change::Remove => 0,
        });
        let written: usize = written.sum();
        // Escapes only lengthen the raw text, so most objects need no exact count.
        let near_limit = written + self.object.at(&ANNOTATIONS).raw().len() > limits::ANNOTATION_BYTES;
        if written == 0 && kept.clone().next().is_none() {
            edited.change = Change::Remove;
        } else if near_limit {
            Self::fit_annotations(
                written,
                kept.map(|(key, value)| key.len() + value.str_or_empty().len()).sum(),
            )?;
        }
        Ok(written)
    }
}

fn splice(json: Json<'_>, patch: &Patch, out: &mut String) {
    if let Change::Replace(replacement) = &patch.change {
        out.push_str(&serde_json::to_string(replacement).unwrap_or_default());
    } else if json.is_array() {
        out.push('[');
        for (position, item) in json.items().enumerate() {
            write_child("", item, patch.inside.get(&position.to_string()), out);
        }
        out.push(']');
    } else {
        out.push('{');
        let mut present = Vec::new();
        for (key, value) in json.pairs() {
            let below = patch.inside.get(key.str_or_empty());
            present.extend(below.map(|_| key.str_or_empty()));
            write_child(key.raw(), value, below, out);
        }
        present.sort_unstable();
        for (key, below) in
            patch.inside.iter().filter(|(key, _)| present.binary_search(&key.as_str()).is_err())
        {
            write_child(&Value::from(key.as_str()).to_string(), json.missing(), Some(below), out);
        }
        out.push('}');
    }
}

fn write_child(quoted_key: &str, value: Json<'_>, patch: Option<&Patch>, out: &mut String) {
    if patch.is_some_and(|patch| patch.change == Change::Remove) {
        return;
    }
    if !out.ends_with(['{', '[']) {
        out.push(',');
    }
    if !quoted_key.is_empty() {
        out.push_str(quoted_key);
        out.push(':');
    }
    match patch {
        Some(patch) => splice(value, patch, out),
        None => out.push_str(value.raw()),
    }
}
