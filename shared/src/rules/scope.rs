//! Where and when a rule applies.

use super::clock::Clock;
use crate::admission::{Context, RuleId, Standing};
use crate::contract::{Fields, Resource, Schema, Then, When};
use crate::fields;
use crate::kubernetes::selector::Selector;
use crate::reading::Input;
use crate::schedule::Schedule;
use crate::text::{limits, names};

/// The keys that every scoped rule in the settings takes.
pub const SCOPED: &[&str] = Scope::WHERE.keys;

/// Checks a rule's name and scope, and gives the name.
pub fn read_scope<'a>(rule: Input<'a, '_>) -> Option<&'a str> {
    let namespaces = rule.get("namespaces");
    let listed = namespaces.filled_list(|item| item.name(names::namespace_pattern));
    let patterns = listed.iter().filter(|name| name.contains('*')).count();
    if patterns > limits::NAMESPACE_PATTERNS {
        namespaces.fault(limits::exceeded(patterns, "patterns", limits::NAMESPACE_PATTERNS));
    }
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
        /// No other entry of the list may have the same name.
        "name": Schema::text().required(),
        /// The namespaces that it applies in; all, if left out. `*` stands for any text, as in `preview-*`.
        "namespaces": Schema::text().list().filled(),
        /// The labels that the Namespace must have.
        "namespaceSelector": Scope::namespace_selector(),
        /// The labels that the object must have. Its owner writes those, so this does not separate tenants.
        "selector": Selector::schema(),
    };

    /// The scope of a rule object, which reaches its own namespace only.
    pub(super) const IN_OBJECT: Fields = fields! {
        /// Which objects in this namespace the rule applies to.
        "selector": Selector::schema(),
    };

    pub const WHEN: Fields = fields! {
        /// When the rule applies.
        "schedule": Schedule::schema(),
        /// Turns the rule off.
        "suspend": Schema::flag().defaults_to(false),
    };

    /// For a rule that need have no schedule, and cannot be suspended.
    pub const OPTIONAL_SCHEDULE: Fields = fields! {
        /// When the rule applies. Without it, the rule always does.
        "schedule": Schedule::schema(),
    };

    pub(super) fn namespace_selector() -> Schema {
        Selector::schema().refine("matchLabels", reads_namespace).refine("matchExpressions", reads_namespace)
    }

    /// Names are optional in some lists.
    pub fn name_at(&self, position: usize) -> String {
        if self.id.name.is_empty() { format!("rules[{position}]") } else { self.id.name.to_owned() }
    }

    /// Reads [`Self::WHEN`].
    pub fn read(rule: Input<'a, '_>, id: RuleId<'a>, clock: &Clock<'_>) -> Self {
        let schedule = clock.read_schedule(rule.get("schedule"));
        Self { id, schedule, is_suspended: rule.get("suspend").flag().unwrap_or(false) }
    }
}

impl<'a, E> Scoped<'a, E> {
    /// A rule that always holds.
    pub fn always(name: &'a str, effect: E) -> Self {
        let id = RuleId { name, is_object: false };
        Self { scope: Scope { id, is_suspended: false, schedule: None }, effect }
    }

    pub fn is_open(&self, instant: i64) -> bool {
        self.scope.schedule.as_ref().is_none_or(|schedule| schedule.is_open(instant))
    }

    pub fn next_change(&self, instant: i64) -> Option<i64> {
        self.scope.schedule.as_ref()?.state(instant).next_change
    }

    /// How it stands, as far as its schedule goes.
    pub fn standing(&self, instant: i64) -> Standing {
        let schedule = self.scope.schedule.as_ref();
        schedule.map_or(Standing::Applied { until: None }, |schedule| Standing::of(schedule, instant))
    }

    pub fn trace(&self, instant: i64, context: &Context<'_>) {
        if self.scope.schedule.is_some() {
            context.consider(self.scope.id, || self.standing(instant));
        }
    }
}

/// For a policy that checks what another has done a moment before, perhaps on the other side of a rule's edge.
/// It gives the first outcome that is right, at `now` or just before, or else the one at `now`.
pub fn with_grace<E, T>(
    rules: &[Scoped<'_, E>],
    now: i64,
    decide: impl Fn(i64) -> T,
    is_right: impl Fn(&T) -> bool,
) -> T {
    let outcome = decide(now);
    if is_right(&outcome) {
        return outcome;
    }
    let moments = Clock::moments_before(now, rules.iter().filter_map(|rule| rule.scope.schedule.as_ref()));
    moments.into_iter().map(decide).find(is_right).unwrap_or(outcome)
}

fn reads_namespace(requirements: Schema) -> Schema {
    requirements.need(When::Set, Then::Gets(Resource::NAMESPACE))
}
