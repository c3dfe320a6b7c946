//! A setting that names one place on an object.

use serde_json::Value;

use super::context::Context;
use crate::contract::{Fields, Resource, Schema, Then, When};
use crate::fields;
use crate::json::{Edits, Json};
use crate::kubernetes::cluster::Kind;
use crate::reading::Input;
use crate::text::message::quote;
use crate::text::{Stop, names};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Locator<'a> {
    Label(&'a str),
    Annotation(&'a str),
    /// A dotted path, in which a number is a position in a list.
    Field(&'a str),
    NamespaceLabel(&'a str),
}

impl<'a> Locator<'a> {
    const FIELDS: Fields = fields! {
        /// A label of the object.
        "label": Schema::text(),
        /// An annotation of the object.
        "annotation": Schema::text(),
        /// A dotted path, such as `spec.destination.name`.
        "field": Schema::text(),
        /// A label of the object's Namespace.
        "namespaceLabel": Schema::text().need(When::Set, Then::Gets(Resource::NAMESPACE)),
    };

    pub fn schema() -> Schema {
        Schema::object(&[Self::FIELDS]).filled().at_most(1)
    }

    pub fn read(input: Input<'a, '_>) -> Option<Self> {
        const KEYS: &[&str] = Locator::FIELDS.keys;
        let input = input.object(&[KEYS])?;
        if KEYS.iter().filter(|key| input.get(key).is_given()).count() != 1 {
            return input.fail("needs exactly one of label, annotation, field and namespaceLabel");
        }
        let label = input.get("label").name(names::label_key).map(Self::Label);
        label
            .or(input.get("annotation").name(names::annotation_key).map(Self::Annotation))
            .or(Self::read_field(input.get("field")))
            .or(input.get("namespaceLabel").name(names::label_key).map(Self::NamespaceLabel))
    }

    pub fn read_field(input: Input<'a, '_>) -> Option<Self> {
        let is_path =
            |text: &str| text.split('.').all(|step| !step.is_empty() && !step.contains(['[', ']', ' ']));
        input.text().and_then(|text| match text.split('.').count() {
            1..=32 if is_path(text) => Some(Self::Field(text)),
            _ => input.fail(format_args!(
                "{} is not a path like spec.destination.name or spec.sources.0.name",
                quote(text)
            )),
        })
    }

    /// [`Self::read_field`], for a field that a policy is to write.
    pub fn read_writable(input: Input<'a, '_>) -> Option<Self> {
        let locator = Self::read_field(input)?;
        match locator.path().as_slice() {
            ["apiVersion" | "kind", ..]
            | ["metadata"]
            | ["metadata", "labels" | "annotations"]
            | ["metadata", "name" | "namespace"] => input.fail(
                "would overwrite what identifies the object; name a field such as spec.destination.name",
            ),
            _ => Some(locator),
        }
    }

    /// Whether they are the same place, or one holds the other.
    pub fn overlaps(self, other: Self) -> bool {
        self.path().iter().zip(other.path()).all(|(own, theirs)| *own == theirs)
    }

    /// The way from the object that holds the value: the request's, or for a `namespaceLabel` its Namespace.
    pub fn path(self) -> Vec<&'a str> {
        match self {
            Self::Label(key) | Self::NamespaceLabel(key) => vec!["metadata", "labels", key],
            Self::Annotation(key) => vec!["metadata", "annotations", key],
            Self::Field(path) => path.split('.').collect(),
        }
    }

    /// The value on the request's object or the old one. Absent if another object holds it.
    pub fn on(self, object: Json<'a>, context: &Context<'a>) -> Json<'a> {
        if self.reads().is_some() && !context.request.is_namespace() {
            object.missing()
        } else {
            object.at(&self.path())
        }
    }

    /// [`Self::on`], reading the Namespace if that holds the value.
    pub fn find(self, object: Json<'a>, context: &Context<'a>) -> Result<Json<'a>, Stop> {
        let holder = match self {
            Self::NamespaceLabel(_) if !context.request.is_namespace() => {
                context.namespace()?.map_or(object.missing(), |(namespace, _)| *namespace)
            }
            _ => object,
        };
        Ok(holder.at(&self.path()))
    }

    pub fn write(self, value: Option<Value>, edits: &mut Edits<'_>) -> Result<(), Stop> {
        edits.set(&self.path(), value)
    }

    pub fn reads(self) -> Option<Kind<'a>> {
        matches!(self, Self::NamespaceLabel(_)).then_some(Kind::NAMESPACE)
    }
}

impl std::fmt::Display for Locator<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Label(key) => write!(f, "label {key}"),
            Self::Annotation(key) => write!(f, "annotation {key}"),
            Self::Field(path) => write!(f, "field {}", crate::text::message::clip(path)),
            Self::NamespaceLabel(key) => write!(f, "the Namespace's label {key}"),
        }
    }
}
