//! The places where an object names its target.

use std::borrow::Cow;
use std::fmt;

use serde_json::Value;
use wherewhen_shared::Stop;
use wherewhen_shared::admission::locator::Locator;
use wherewhen_shared::contract::{Fields, Schema};
use wherewhen_shared::fields;
use wherewhen_shared::json::{Edits, Json};
use wherewhen_shared::reading::Input;
use wherewhen_shared::targets::TargetId;
use wherewhen_shared::text::message::quote;
use wherewhen_shared::text::{keys, names};

#[derive(Clone, Copy)]
pub enum Slot<'a> {
    Annotation,
    Label,
    WriteTo {
        name: Locator<'a>,
        namespace: Option<Locator<'a>>,
        placeholder: Option<&'a str>,
        only_placeholder: bool,
    },
}

/// What the field with `onlyPlaceholder` says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wish {
    ToBePlaced,
    /// A target, or something that the policy does not know.
    Names,
    /// It is empty, so the object says in another way where it goes.
    GoesElsewhere,
}

/// What one place says.
#[derive(Clone, Copy)]
pub struct Claim<'a> {
    pub slot: Slot<'a>,
    /// In the label, the name may be shortened. Without a namespace, any namespace will do.
    pub named: TargetId<'a>,
}

impl<'a> Slot<'a> {
    pub const WRITE_TO: Fields = fields! {
        /// The field that gets the target's name, such as `spec.destination.name`.
        "name": Schema::text().required(),
        /// The field that gets the target's namespace.
        "namespace": Schema::text(),
        /// A value of those fields that names no target.
        "placeholder": Schema::text(),
        /// Leaves an object alone unless that field holds the placeholder, or names a target.
        "onlyPlaceholder": Schema::flag().defaults_to(false),
    };

    pub fn read_write_to(input: Input<'a, '_>) -> Option<Self> {
        let input = input.object(&[Self::WRITE_TO.keys])?;
        let name = Locator::read_writable(input.get("name").required());
        let namespace = Locator::read_writable(input.get("namespace"));
        let placeholder = input.get("placeholder").text();
        let only_placeholder = input.get("onlyPlaceholder").flag() == Some(true);
        if only_placeholder && placeholder.is_none_or(str::is_empty) {
            input.get("onlyPlaceholder").fault("needs a placeholder");
        }
        let name = name?;
        if namespace.is_some_and(|namespace| namespace.overlaps(name)) {
            return input
                .get("namespace")
                .fail("must be a different field from writeTo.name, and neither may hold the other");
        }
        Some(Self::WriteTo { name, namespace, placeholder, only_placeholder })
    }

    /// `None` unless it has `onlyPlaceholder`.
    pub fn wish_on(self, object: Json<'a>) -> Option<Wish> {
        let Self::WriteTo { name, placeholder, only_placeholder: true, .. } = self else { return None };
        Some(match self.claim_on(object) {
            Some(_) => Wish::Names,
            None if object.at(&name.path()).as_text() == placeholder => Wish::ToBePlaced,
            None => Wish::GoesElsewhere,
        })
    }

    pub fn is_write_to(self) -> bool {
        matches!(self, Self::WriteTo { .. })
    }

    pub fn locator(self) -> Locator<'a> {
        match self {
            Self::Annotation => Locator::Annotation(keys::TARGET),
            Self::Label => Locator::Label(keys::TARGET),
            Self::WriteTo { name, .. } => name,
        }
    }

    pub fn claim_on(self, object: Json<'a>) -> Option<Claim<'a>> {
        let (namespace, placeholder) = match self {
            Self::WriteTo { namespace, placeholder, .. } => (namespace, placeholder),
            _ => (None, None),
        };
        let text = |locator: Locator<'a>| {
            let value = object.at(&locator.path());
            // A map or list names no target that exists, so it is refused and not overwritten.
            let text = (!value.is_null()).then(|| value.as_text().unwrap_or(value.raw()));
            text.filter(|text| !text.is_empty() && Some(*text) != placeholder)
        };
        let name = text(self.locator())?;
        let named = match namespace.and_then(text) {
            Some(namespace) => TargetId { name, namespace: Some(namespace) },
            None => TargetId::parse(name),
        };
        Some(Claim { slot: self, named })
    }

    pub fn write(self, target: TargetId<'_>, edits: &mut Edits<'_>) -> Result<(), Stop> {
        let text = match self {
            Self::Annotation => target.to_string().into(),
            Self::Label => label_value(target.name),
            Self::WriteTo { .. } => target.name.into(),
        };
        if let Self::WriteTo { namespace: Some(namespace), .. } = self {
            namespace.write(target.namespace.map(Value::from), edits)?;
        }
        self.locator().write(Some(text.into()), edits)
    }
}

impl<'a> Claim<'a> {
    pub fn is_new_since(&self, old: Json<'a>) -> bool {
        self.slot.claim_on(old).is_none_or(|earlier| earlier.named != self.named)
    }

    pub fn fits(&self, target: TargetId<'_>) -> bool {
        let same_name = target.name == self.named.name
            || matches!(self.slot, Slot::Label) && label_value(target.name) == self.named.name;
        same_name && self.named.namespace.is_none_or(|namespace| target.namespace == Some(namespace))
    }

    /// Whether this is the annotation, and holds this very id.
    pub fn is_id_of(&self, target: TargetId<'_>) -> bool {
        matches!(self.slot, Slot::Annotation) && self.named == target
    }
}

impl fmt::Display for Claim<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} names {}", self.slot.locator(), quote(&self.named.to_string()))
    }
}

/// The name, or as much of it as a label can hold and a hash of all of it.
fn label_value(name: &str) -> Cow<'_, str> {
    if names::label_value(name).is_ok() {
        return name.into();
    }
    let legal = |c: char| if c.is_ascii_alphanumeric() || "-_.".contains(c) { c } else { '-' };
    let stem: String = name.chars().map(legal).skip_while(|c| !c.is_ascii_alphanumeric()).take(46).collect();
    let hash = wherewhen_shared::targets::Spread::hash_name(name);
    format!("{stem}{}{hash:016x}", if stem.is_empty() { "" } else { "-" }).into()
}
