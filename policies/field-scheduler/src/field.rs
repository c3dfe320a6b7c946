//! The `fields` setting. It is the only source of paths: a record or an object gives none.

use std::collections::BTreeMap;

use serde_json::json;
use wherewhen_shared::contract::{Fields, Schema, Then, When};
use wherewhen_shared::fields;
use wherewhen_shared::json::{Json, Step};
use wherewhen_shared::kubernetes::cluster::Kind;
use wherewhen_shared::kubernetes::request::group_of;
use wherewhen_shared::reading::Input;
use wherewhen_shared::text::message::{hint, quote};
use wherewhen_shared::text::{keys, limits, names};

use crate::path;
use crate::presets::{Exception, PRESETS, Preset};
use crate::value_type::ValueType;

const SKIPS_ABSENT: &[(&str, bool)] = &[("set", false), ("skip", true)];

/// The waker gets the right to patch each declared kind, and with these that would be the right to do anything.
const GROUPS_THAT_GRANT_POWER: [&str; 4] =
    ["rbac.authorization.k8s.io", "admissionregistration.k8s.io", "policies.kubewarden.io", keys::GROUP];

const NAMED: Fields = fields! {
    /// What rules and the record call it. It is required, but a preset has its own name by default.
    "name": Schema::text(),
    /// A field that the policy knows. It takes no other key but `name`.
    "preset": PRESETS.iter().fold(Schema::choice(&presets_by_name()), |schema, preset| {
        schema.need(When::Is(preset.name), Then::Sent(vec![preset.resource]))
    }),
};

const DESCRIBED: Fields = fields! {
    /// The kind's group and version. Objects of any version of that group match.
    "apiVersion": Schema::text(),
    /// The kind that has the field.
    "kind": Schema::text().need(When::Set, Then::SentNamed),
    /// Keys between dots, `["a.b/c"]` for a key with other signs, and `[name=web]` for a list item.
    "path": Schema::text(),
    /// What a rule's value must be. Quantities compare by meaning.
    "type": Schema::choice(ValueType::NAMED),
    /// With `skip`, an object that lacks the field is left alone.
    "whenAbsent": Schema::choice(SKIPS_ABSENT).defaults_to("set"),
    /// Sets it only when the object is created. Once it is given back, or its owner changes it, it is never set again.
    "onlyAtCreation": Schema::flag().defaults_to(false),
};

fn presets_by_name() -> Vec<(&'static str, &'static Preset)> {
    PRESETS.iter().map(|preset| (preset.name, preset)).collect()
}

pub struct Field<'a> {
    pub name: &'a str,
    pub kind: Kind<'a>,
    pub path: Vec<Step<'a>>,
    pub value_type: ValueType,
    pub skips_absent: bool,
    pub is_only_at_creation: bool,
    pub preset: Option<&'static Preset>,
    /// Its item in the settings.
    pub written: Json<'a>,
}

/// By name. A field with a fault is `None`, so that the rules that set it get no fault of their own.
#[derive(Default)]
pub struct Declared<'a>(BTreeMap<&'a str, Option<Field<'a>>>);

impl<'a> Declared<'a> {
    pub fn schema() -> Schema {
        let forms = json!([{ "required": ["preset"] }, { "required": ["name", "apiVersion", "kind", "path", "type"] }]);
        Schema::object(&[NAMED, DESCRIBED]).provided(json!({ "oneOf": forms })).list().at_most(limits::FIELDS)
    }

    pub fn read(input: Input<'a, '_>) -> Self {
        let mut declared = Self::default();
        if !input.is_within(limits::FIELDS, "fields") {
            return declared;
        }
        for item in input.list(|item| item.object(&[NAMED.keys, DESCRIBED.keys])) {
            let named_by = match (item.get("name").given(), item.get("preset").given()) {
                (None, Some(preset)) => preset,
                _ => item.get("name").required(),
            };
            let name = named_by.name(names::list_item);
            let field = Field::read(item, name.unwrap_or_default());
            if name.is_some_and(|name| declared.0.insert(name, field).is_some()) {
                named_by.fault("is not unique: an earlier field has this name");
            }
        }
        declared
    }

    pub fn all(&self) -> impl Iterator<Item = &Field<'a>> {
        self.0.values().flatten()
    }

    /// The name, or a fault at `place` if no field has it.
    pub fn known(&self, name: &'a str, place: Input<'_, '_>) -> Option<&'a str> {
        if self.0.contains_key(name) {
            return Some(name);
        }
        place.fail(format_args!("is not the name of one of `fields`{}", hint(name, self.0.keys().copied())))
    }

    pub fn get(&self, name: &str) -> Option<&Field<'a>> {
        self.0.get(name)?.as_ref()
    }

    /// Notes a fault at the later of two fields of one kind, if a write to one may change the other.
    pub fn check_overlaps(&self, list: Input<'a, '_>) {
        if self.0.is_empty() {
            return;
        }
        let mut earlier: Vec<&Field<'_>> = Vec::new();
        for item in list.items() {
            let name = item.json.get("name").as_text().or(item.json.get("preset").as_text());
            let Some(field) = name.and_then(|name| self.get(name)) else { continue };
            let meets = |other: &&&Field<'_>| {
                other.name != field.name
                    && other.is_of_same_kind(field)
                    && path::may_overlap(&other.path, &field.path)
            };
            if let Some(other) = earlier.iter().find(meets) {
                item.get("path").given().unwrap_or(item).fault(format_args!(
                    "overlaps the field {}: one lies within the other, or they pick items of one list by different keys",
                    quote(other.name)
                ));
            }
            earlier.push(field);
        }
    }
}

impl<'a> Field<'a> {
    fn read(item: Input<'a, '_>, name: &'a str) -> Option<Self> {
        let Some(preset) = item.get("preset").given() else { return Self::read_described(item, name) };
        for other in DESCRIBED.keys.iter().filter_map(|key| item.get(key).given()) {
            other.fault("cannot be given with preset");
        }
        let preset = preset.choice(&presets_by_name())?;
        Some(Self {
            name,
            kind: Kind::of(preset.resource),
            path: item.check(path::parse(preset.path))?,
            value_type: preset.value_type,
            skips_absent: preset.skips_absent,
            is_only_at_creation: preset.is_only_at_creation,
            preset: Some(preset),
            written: item.json,
        })
    }

    fn read_described(item: Input<'a, '_>, name: &'a str) -> Option<Self> {
        let kind = Kind::read(item);
        let path = item.get("path").required().parsed(path::parse);
        let value_type = item.get("type").required().choice(ValueType::NAMED);
        let skips_absent = item.get("whenAbsent").choice(SKIPS_ABSENT) == Some(true);
        let is_only_at_creation = item.get("onlyAtCreation").flag() == Some(true);
        if let Some(kind) = kind.filter(|kind| grants_power(*kind)) {
            item.get("kind").fault(format_args!(
                "{} is not allowed: Secrets, and the kinds of RBAC, admission, Kubewarden and wherewhen, are never written",
                quote(kind.kind)
            ));
        }
        let path = path?;
        let value_type = match value_type? {
            ValueType::Text if path::label_of(&path).is_some() => ValueType::LabelValue,
            ValueType::Text => ValueType::Text,
            _ if path::is_in_metadata(&path) => {
                return item.get("type").fail("must be text, which is all that a label or annotation holds");
            }
            other => other,
        };
        Some(Self {
            name,
            kind: kind?,
            path,
            value_type,
            skips_absent,
            is_only_at_creation,
            preset: None,
            written: item.json,
        })
    }

    fn is_of_same_kind(&self, other: &Field<'_>) -> bool {
        self.kind.kind == other.kind.kind
            && group_of(self.kind.api_version) == group_of(other.kind.api_version)
    }

    /// The API server keeps a 0 or a false in a custom kind, and in each preset's field.
    pub fn may_be_dropped_when_empty(&self) -> bool {
        let group = group_of(self.kind.api_version);
        self.preset.is_none() && (!group.contains('.') || group.ends_with(".k8s.io"))
    }

    /// Why its preset leaves this object alone.
    pub fn exception_for(&self, object: Json<'_>) -> Option<&'static Exception> {
        let applies =
            |exception: &&Exception| !object.at(&["metadata", exception.among, exception.key]).is_null();
        self.preset?.exceptions.iter().find(applies)
    }

    /// All that the meaning of its entry in a record depends on.
    pub fn definition(&self) -> String {
        let group = group_of(self.kind.api_version);
        format!("{}.{group} {} {:?}", self.kind.kind, path::id(&self.path), self.value_type.meaning())
    }
}

fn grants_power(kind: Kind<'_>) -> bool {
    let group = group_of(kind.api_version);
    (group.is_empty() && kind.kind.eq_ignore_ascii_case("Secret")) || GROUPS_THAT_GRANT_POWER.contains(&group)
}
