//! What a rule says that it is for. It gives the likely cause when a rule matches nothing, and decides nothing.

use serde_json::Value;

use super::observed::Unmatched;
use crate::text::message::{clip, did_you_mean, names, quote};

/// A real rule has a few, and the waker keeps these for each rule object.
const MOST_KINDS: usize = 16;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Aim {
    /// Kinds, or plurals. With none, it is for the policy's usual ones.
    kinds: Vec<String>,
    name: Option<String>,
}

impl Aim {
    /// Of a rule in the settings, or of a rule object's `spec`.
    pub fn of(rule: &Value) -> Self {
        const LONGEST_NAME: usize = 253;
        const LONGEST_KIND: usize = 63;
        let kept = |longest| {
            move |text: &str| text.get(..text.floor_char_boundary(longest)).unwrap_or_default().to_owned()
        };
        let (kind, name) = (kept(LONGEST_KIND), kept(LONGEST_NAME));
        let text = |pointer| rule.pointer(pointer).and_then(Value::as_str);
        if let Some(tortoise) = text("/targetRefs/tortoiseName") {
            return Self { kinds: vec!["Tortoise".to_owned()], name: Some(name(tortoise)) };
        }
        let plurals = rule.get("targetResources").and_then(Value::as_array).into_iter().flatten();
        let kinds = text("/targetRefs/kind").into_iter().chain(plurals.filter_map(Value::as_str));
        Self { kinds: kinds.take(MOST_KINDS).map(kind).collect(), name: text("/targetRefs/name").map(name) }
    }

    pub fn kinds(&self) -> &[String] {
        &self.kinds
    }

    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    pub fn covers_kind(&self, kind: &str, plural: &str) -> bool {
        self.kinds.is_empty() || self.kinds.iter().any(|own| own == kind || own == plural)
    }

    pub fn covers_name(&self, name: &str) -> bool {
        self.name.as_ref().is_none_or(|own| own == name)
    }

    /// `present` names the objects of its kinds that are within its reach.
    pub fn why_unmatched(&self, is_sent: bool, present: &[&str]) -> Unmatched {
        let kinds = if self.kinds.is_empty() { "object".to_owned() } else { names(&self.kinds) };
        let (reason, message) = match &self.name {
            _ if !is_sent => (
                "KindNotSent",
                format!(
                    "the policy is not sent {kinds}; correct the kind, or add it to the policy's resources"
                ),
            ),
            Some(name) if !present.contains(&name.as_str()) => (
                "NoSuchObject",
                format!("there is no {kinds} {}{}", quote(name), did_you_mean(name, present)),
            ),
            Some(name) => (
                "NotSelected",
                format!(
                    "{kinds} {} is passed over, by a selector or because it has a controller",
                    clip(name)
                ),
            ),
            None if present.is_empty() => ("NoSuchObject", format!("there is no {kinds} within its reach")),
            None => ("NotSelected", format!("its selectors pass over every {kinds}")),
        };
        Unmatched { reason: reason.to_owned(), message }
    }
}
