//! A baseline record in brief, and what the difference between two of them means.

use serde_json::Value;
use wherewhen_installed::InstallAnnotations;
use wherewhen_shared::text::message::one_line;

/// A record may be as large as an object's annotations, and one of these is kept for every object.
const MOST_FIELDS: usize = 6;
const LONGEST_TEXT: usize = 70;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RecordBrief {
    fields: Box<[Field]>,
    /// Whether there are further fields.
    is_cut: bool,
    is_manually_scaled: bool,
    pub is_asleep: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Field {
    field: Box<str>,
    was: Box<str>,
    wrote: Box<str>,
}

impl RecordBrief {
    pub fn of(written: &InstallAnnotations<'_>) -> Self {
        let stored = written.record().unwrap_or_default();
        let condition = (written.spec.condition)(&stored);
        let brief = |text: &str| Box::from(one_line(text, LONGEST_TEXT));
        let shown =
            |value: &Option<Value>| value.as_ref().map_or("unset".into(), |value| brief(&value.to_string()));
        // The counts come after the containers, and matter more.
        let fields = stored.fields.iter().rev().take(MOST_FIELDS);
        Self {
            fields: fields
                .map(|(id, entry)| Field {
                    field: brief(id),
                    was: shown(&entry.was),
                    wrote: shown(&entry.wrote),
                })
                .collect(),
            is_cut: stored.fields.len() > MOST_FIELDS,
            is_manually_scaled: condition.manual_scale.is_some(),
            is_asleep: condition.is_asleep,
        }
    }

    /// Of each of its allocations.
    pub fn lengths(&self) -> impl Iterator<Item = usize> {
        let texts = self.fields.iter().flat_map(|one| [one.field.len(), one.was.len(), one.wrote.len()]);
        texts.chain([size_of_val(&*self.fields)])
    }

    pub fn forget_fields(&mut self) {
        self.is_cut |= !std::mem::take(&mut self.fields).is_empty();
    }

    /// After a manual scale, the entries do not say what the object has.
    fn overridden(&self) -> &[Field] {
        if self.is_manually_scaled { &[] } else { &self.fields }
    }

    fn get(&self, field: &str) -> Option<&Field> {
        self.fields.iter().find(|one| *one.field == *field)
    }

    /// In words, for each field that has changed.
    pub fn changes_since(&self, before: &Self) -> Vec<String> {
        let mut changes = Vec::new();
        for Field { field, was, wrote } in self.overridden() {
            match before.get(field) {
                Some(_) if before.is_manually_scaled => changes.push(format!("{field} to {wrote}")),
                Some(earlier) if earlier.wrote == *wrote => {}
                Some(earlier) => changes.push(format!("{field} from {} to {wrote}", earlier.wrote)),
                None if before.is_cut => changes.push(format!("{field} to {wrote}")),
                None => changes.push(format!("{field} from {was} to {wrote}")),
            }
        }
        let released = before.fields.iter().filter(|one| !self.is_cut && self.get(&one.field).is_none());
        changes.extend(released.map(|Field { field, was, wrote }| match before.is_manually_scaled {
            true => format!("{field} back to its owner"),
            false => format!("{field} from {wrote} back to its owner's {was}"),
        }));
        changes
    }

    /// In words, for when the same values have been written again.
    pub fn repairs(&self) -> Vec<String> {
        self.overridden()
            .iter()
            .map(|Field { field, wrote, .. }| format!("{field} to {wrote} again"))
            .collect()
    }
}
