//! The `kinds` setting: operators' own kinds, each with the field that turns it down.

use serde_json::json;
use wherewhen_shared::contract::{Fields, Schema, Then, When};
use wherewhen_shared::fields;
use wherewhen_shared::kubernetes::cluster::Kind;
use wherewhen_shared::kubernetes::request::{Request, group_of};
use wherewhen_shared::reading::Input;
use wherewhen_shared::text::limits;

use crate::bounds::Absent;
use crate::kinds::{self, KINDS, Scalable};

const DEEPEST: usize = 8;

const FIELDS: Fields = fields! {
    /// Its group counts; any version is taken.
    "apiVersion": Schema::text().required(),
    /// As `targetRefs.kind` names it.
    "kind": Schema::text().required().need(When::Set, Then::SentNamed),
    /// The field that counts its replicas, as `spec.instances`.
    "replicas": Schema::text(),
    /// Or else the flag that suspends it, as `spec.paused`.
    "suspend": Schema::text(),
};

struct OwnKind<'a> {
    kind: Kind<'a>,
    path: Vec<&'a str>,
    is_counted: bool,
}

/// The kinds that the policy acts on: its own table, and then the settings'.
#[derive(Default)]
pub struct Kinds<'a>(Vec<OwnKind<'a>>);

impl<'a> Kinds<'a> {
    pub fn schema() -> Schema {
        let one_field = json!({ "oneOf": [{ "required": ["replicas"] }, { "required": ["suspend"] }] });
        Schema::object(&[FIELDS]).provided(one_field).list().at_most(limits::KINDS)
    }

    pub fn read(input: Input<'a, '_>) -> Self {
        if !(input.is_given() && input.is_within(limits::KINDS, "kinds")) {
            return Self::default();
        }
        let own = input.list(|item| Some((OwnKind::read(item)?, item.get("kind"))));
        let identities =
            own.iter().map(|(own, place)| ((group_of(own.kind.api_version), own.kind.kind), *place));
        Input::unique(identities, "is not unique: an earlier entry has this group and kind");
        Self(own.into_iter().map(|(own, _)| own).collect())
    }

    pub fn of(&self, request: &Request<'_>) -> Option<Scalable<'_>> {
        let own = || self.0.iter().find(|own| own.kind.is_kind_of(request)).map(OwnKind::scalable);
        kinds::row_of(request.group, request.kind).map(|row| row.scalable).or_else(own)
    }

    pub fn by_name(&self) -> Vec<(&str, Scalable<'_>)> {
        let rows = KINDS.iter().map(|row| (row.resource.kind, row.scalable));
        rows.chain(self.0.iter().map(|own| (own.kind.kind, own.scalable()))).collect()
    }
}

impl<'a> OwnKind<'a> {
    fn read(input: Input<'a, '_>) -> Option<Self> {
        let input = input.object(&[FIELDS.keys])?;
        let kind = Kind::read(input);
        let [replicas, suspend] = ["replicas", "suspend"].map(|key| input.get(key));
        let path = [replicas, suspend].map(|field| field.parsed(parse_path)).into_iter().flatten().next();
        if replicas.is_given() == suspend.is_given() {
            return input.fail("needs exactly one of replicas and suspend");
        }
        let kind = kind?;
        if kinds::row_of(group_of(kind.api_version), kind.kind).is_some() {
            return input.get("kind").fail("is a kind that the policy knows already");
        }
        Some(Self { kind, path: path?, is_counted: replicas.is_given() })
    }

    fn scalable(&self) -> Scalable<'_> {
        match self.is_counted {
            true => Scalable::counted(&self.path, Absent::Unbounded),
            false => Scalable::suspended_by(&self.path),
        }
    }
}

fn parse_path(text: &str) -> Result<Vec<&str>, String> {
    let steps: Vec<_> = text.splitn(DEEPEST + 1, '.').collect();
    let is_key = |step: &&str| {
        !step.is_empty() && step.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
    };
    match steps.as_slice() {
        ["spec", _, ..] if steps.len() <= DEEPEST && steps.iter().all(is_key) => Ok(steps),
        _ => Err(format!(
            "is not a field under spec: write at most {DEEPEST} keys between dots, as spec.instances, with no lists"
        )),
    }
}
