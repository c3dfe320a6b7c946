//! A path with a position, such as `spec.sets.1.count`, names another item once the list changes.
//! The record therefore notes the item's `name`, and the value goes back to the item that it came from.

use serde_json::Value;
use wherewhen_shared::Stop;
use wherewhen_shared::baseline::{Draft, Entry, Records};
use wherewhen_shared::json::{Edits, Json, Step};
use wherewhen_shared::kubernetes::request::Request;

use super::field::Field;

/// In the record: for each position in the path, the name of the item there, or null.
const ITEMS: &str = "items";

#[derive(PartialEq)]
pub struct ListItems(Vec<Option<String>>);

impl ListItems {
    /// The items that the positions name on this object. `None` for a path with no position.
    pub fn on(object: Json<'_>, path: &[Step<'_>]) -> Option<Self> {
        let name_at = |(length, _)| {
            let list = object.find(path.get(..length)?);
            let name = object.find(path.get(..=length)?).get("name").as_text()?;
            let is_unique = list.items().filter(|item| item.get("name").as_text() == Some(name)).count() == 1;
            is_unique.then(|| name.to_owned())
        };
        let names: Vec<_> =
            path.iter().enumerate().filter(|(_, step)| step.is_number()).map(name_at).collect();
        (!names.is_empty()).then_some(Self(names))
    }

    /// The path with these names in place of its positions.
    pub fn path<'p>(&'p self, path: &[Step<'p>]) -> Vec<Step<'p>> {
        let mut names = self.0.iter();
        let pin = |step: &Step<'p>| match step.is_number().then(|| names.next()) {
            Some(Some(Some(name))) => Step::Item { key: "name", value: name },
            _ => *step,
        };
        path.iter().map(pin).collect()
    }

    /// Gives their values back to recorded items that have left the position, and forgets those records.
    pub fn release_others(
        &self,
        field: Field<'_>,
        mut records: Records,
        request: &Request<'_>,
        edits: &mut Edits<'_>,
    ) -> Result<Records, Stop> {
        // An earlier release noted no names. Its record is about the items that the stored object has there.
        let stored = request.old.unwrap_or(request.object);
        for is_old in [true, false] {
            let record = if is_old { records.of_old_object() } else { records.of_object() };
            let Some(entry) = record.fields.get(field.id) else { continue };
            let noted = record
                .extras
                .get(ITEMS)
                .and_then(Value::as_array)
                .map(|names| Self(names.iter().map(|name| name.as_str().map(str::to_owned)).collect()));
            let Some(items) =
                noted.or_else(|| Self::on(stored, field.path)).filter(|items| items.has_moved(self))
            else {
                continue;
            };
            let path = items.path(field.path);
            give_back(
                Field { path: &path, ..field },
                entry,
                crate::record::manual_scale(record).is_some(),
                request.object,
                edits,
            )?;
            records = if is_old { records.without_old() } else { records.without_own() };
        }
        Ok(records)
    }

    fn has_moved(&self, present: &Self) -> bool {
        self.0.iter().zip(&present.0).any(|(noted, present)| noted.is_some() && noted != present)
    }

    pub fn record(&self, draft: &mut Draft) {
        if self.0.iter().any(Option::is_some) {
            draft.record_extra(ITEMS, self.0.iter().map(|name| name.as_deref()).collect());
        }
    }
}

fn give_back(
    field: Field<'_>,
    entry: &Entry,
    is_manually_scaled: bool,
    object: Json<'_>,
    edits: &mut Edits<'_>,
) -> Result<(), Stop> {
    let present = field.read(object);
    let count = |value: &Option<Value>| value.as_ref().and_then(Value::as_u64);
    let is_ours = present == entry.wrote || is_manually_scaled && count(&present) < count(&entry.was);
    if is_ours && entry.was.iter().all(|was| field.managed().meaning.admits(was)) {
        field.write(entry.was.as_ref(), object, edits)?;
    }
    Ok(())
}
