//! Where and when a rule applies.

use super::clock::Clock;
use crate::admission::RuleId;
use crate::contract::{Fields, Resource, Schema, Then, When};
use crate::fields;
use crate::kubernetes::selector::Selector;
use crate::reading::Input;
use crate::schedule::Schedule;
use crate::text::names;

/// The keys that every scoped rule in the settings takes.
pub const SCOPED: &[&str] = Scope::WHERE.keys;

/// Checks a rule's name and scope, and gives the name.
pub fn read_scope<'a>(rule: Input<'a, '_>) -> Option<&'a str> {
    rule.get("namespaces").filled_list(|item| item.name(names::namespace));
    Selector::read(rule.get("namespaceSelector"));
    Selector::read(rule.get("selector"));
    rule.get("name").required().name(names::list_item)
}

/// What is left to decide of a rule that matches a request: whether it holds now.
pub struct Scope<'a> {
    pub id: RuleId<'a>,
    pub is_suspended: bool,
    /// `None` for a rule that always holds.
    pub schedule: Option<Schedule>,
}

/// A rule, and what it does while it holds.
pub struct Scoped<'a, E> {
    pub scope: Scope<'a>,
    pub effect: E,
}

impl<'a> Scope<'a> {
    pub const WHERE: Fields = fields! {
        /// Unique in its list.
        "name": Schema::text().required(),
        /// The namespaces that it applies in; all, if left out.
        "namespaces": Schema::text().list().filled(),
        /// The labels that the Namespace must have.
        "namespaceSelector": Scope::namespace_selector(),
        /// The labels that the object must have. Its owner writes those, so this does not separate tenants.
        "selector": Selector::schema(),
    };

    pub const WHEN: Fields = fields! {
        /// When it holds.
        "schedule": Schedule::schema(),
        /// Makes the rule as if absent.
        "suspend": Schema::flag().defaults_to(false),
    };

    /// For a rule that need have no schedule, and cannot be suspended.
    pub const OPTIONAL_SCHEDULE: Fields = fields! {
        /// While this is closed, the rule is as if absent.
        "schedule": Schedule::schema(),
    };

    pub(super) fn namespace_selector() -> Schema {
        Selector::schema().refine("matchLabels", reads_namespace).refine("matchExpressions", reads_namespace)
    }

    pub(super) fn is_open(&self, now: i64) -> bool {
        self.schedule.as_ref().is_none_or(|schedule| schedule.is_open(now))
    }

    /// Reads [`Self::WHEN`].
    pub fn read(rule: Input<'a, '_>, id: RuleId<'a>, clock: &Clock<'_>) -> Self {
        let schedule = clock.read_schedule(rule.get("schedule"));
        Self { id, schedule, is_suspended: rule.get("suspend").flag().unwrap_or(false) }
    }
}

fn reads_namespace(requirements: Schema) -> Schema {
    requirements.need(When::Set, Then::Gets(Resource::NAMESPACE))
}
