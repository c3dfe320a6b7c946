//! The values that a write must not keep while it loses their record. The chart turns these into `matchConditions`.

use super::resource::Resource;

pub enum Guarded {
    /// A field of one kind, if the record holds the text `entry`. In its path, `[*]` is every item of a list.
    Field { resource: Resource, entry: String, path: String },
    /// For each item of this list in the settings, the field that it names at one of these keys.
    Named { list: &'static str, keys: &'static [&'static str] },
    /// Every annotation that the record has an entry for.
    Annotations,
}
