//! One field of an object, on its way into a draft and back.

use serde_json::Value;
use wherewhen_shared::Stop;
use wherewhen_shared::baseline::{Draft, Managed, Meaning, Place};
use wherewhen_shared::json::{Edits, Json, Step};

/// In the record: how many of the maps around the field the policy has made.
const MADE_MAPS: &str = "madeMaps";

#[derive(Clone, Copy)]
pub struct Field<'k> {
    /// Its id in stored records.
    pub id: &'static str,
    pub path: &'k [Step<'k>],
    pub holds: Type,
    /// What a count is taken to be when it is absent, if that is known.
    pub default: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Count,
    /// A record keeps a flag as the text `true` or `false`.
    Flag,
    Text,
}

impl Type {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Count => "a whole number",
            Self::Flag => "true or false",
            Self::Text => "text",
        }
    }
}

impl<'k> Field<'k> {
    pub const fn new(id: &'static str, path: &'k [Step<'k>], holds: Type) -> Self {
        Self { id, path, holds, default: None }
    }

    pub const fn count(id: &'static str, path: &'k [Step<'k>], default: Option<u32>) -> Self {
        Self { id, path, holds: Type::Count, default }
    }

    pub fn place(&self) -> Place {
        Place::new(&[self.id])
    }

    pub fn managed(&self) -> Managed {
        let meaning = if self.holds == Type::Count { Meaning::Count } else { Meaning::Text };
        Managed { place: self.place(), meaning }
    }

    /// As the settings would write its path.
    pub fn title(&self) -> String {
        let step = |step: &Step<'_>| match step {
            Step::Key(key) if key.contains(['.', '/']) => format!("[\"{key}\"]"),
            Step::Key(key) => format!(".{key}"),
            Step::Item { key, value } => format!("[{key}={value}]"),
        };
        self.path.iter().map(step).collect::<String>().trim_start_matches('.').to_owned()
    }

    /// The value as a record keeps it. `None` if it is absent, or of another type.
    pub fn read(&self, object: Json<'_>) -> Option<Value> {
        let json = object.find(self.path);
        match self.holds {
            Type::Count => self.read_count(object).map(Value::from),
            Type::Flag => json.as_bool().map(|flag| flag.to_string().into()),
            Type::Text => json.as_str().map(Value::from),
        }
    }

    pub fn read_count(&self, object: Json<'_>) -> Option<u32> {
        let count = object.find(self.path).as_number()?.parse::<i32>().ok()?;
        count.try_into().ok()
    }

    /// Writes a value that is in a record's form.
    pub fn write(&self, value: Option<&Value>, object: Json<'_>, edits: &mut Edits<'_>) -> Result<(), Stop> {
        let value = match (self.holds, value) {
            (Type::Flag, Some(text)) => Some(Value::from(text == "true")),
            (_, value) => value.cloned(),
        };
        set(self.path, value, object, edits)
    }

    /// Writes what the draft has for the field, and notes or removes the maps that were made for it.
    pub fn put_back(&self, draft: &mut Draft, object: Json<'_>, edits: &mut Edits<'_>) -> Result<(), Stop> {
        let place = self.place();
        let recorded = draft.records().extra(MADE_MAPS).and_then(Value::as_u64).unwrap_or(0);
        let has_changed = draft.get(&place) != draft.incoming(&place);
        if has_changed && draft.get(&place).is_none() {
            // With no entry, the value came without its record, and so did any map around it.
            let has_entry = draft.entries(&place).next().is_some();
            return self.remove_with_maps(if has_entry { recorded } else { 1 }, object, edits);
        }
        if has_changed {
            self.write(draft.get(&place), object, edits)?;
        }
        let missing = self.enclosing_maps().take_while(|map| object.find(map).is_null()).count() as u64;
        if missing.max(recorded) > 0 && draft.has_overrides() {
            draft.record_extra(MADE_MAPS, missing.max(recorded).into());
        }
        Ok(())
    }

    /// Removes the field, and up to `maps` of the maps around it that hold nothing else.
    fn remove_with_maps(&self, maps: u64, object: Json<'_>, edits: &mut Edits<'_>) -> Result<(), Stop> {
        let made = self.enclosing_maps().zip(0..maps).map(|(map, _)| map);
        let emptied = made.take_while(|map| object.find(map).members().count() == 1);
        set(emptied.last().unwrap_or(self.path), None, object, edits)
    }

    /// The paths of the maps between `spec` and the field, innermost first.
    fn enclosing_maps(&self) -> impl Iterator<Item = &'k [Step<'k>]> {
        let path = if self.path.first() == Some(&Step::Key("spec")) { self.path } else { &[] };
        (2..path.len()).rev().filter_map(move |length| path.get(..length))
    }
}

fn set(path: &[Step<'_>], value: Option<Value>, object: Json<'_>, edits: &mut Edits<'_>) -> Result<(), Stop> {
    let Some(keys) = object.locate(path) else { return Ok(()) };
    edits.set(&keys.iter().map(AsRef::as_ref).collect::<Vec<_>>(), value)
}
