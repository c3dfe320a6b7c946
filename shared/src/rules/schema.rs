//! The description of the settings of a policy whose rules all have a schedule, and may be objects in the cluster.

use serde_json::json;

use super::clock::Clock;
use super::list::Rules;
use super::scope::Scope;
use super::status;
use crate::admission::Described;
use crate::contract::{Fields, Resource, RuleObjects, Schema, Then, When};
use crate::fields;

/// The settings of a policy whose rules an owner may suspend.
pub const SUSPENSION: Fields = fields! {
    /// Reads `wherewhen.policy/suspend-until` on the Namespace too. If the object has one as well, the later time is used.
    "namespaceOverrides": Schema::flag().defaults_to(false).need(When::Set, Then::Gets(Resource::NAMESPACE)),
    /// A `wherewhen.policy/suspend-until` that is further ahead than this, such as 24h, is ignored.
    "maximumSuspension": Schema::text(),
};

const OF_RULE_OBJECTS: Fields = fields! {
    /// Reads rule objects only in namespaces with these labels. The policy server keeps a watch for each that it reads.
    "rulesFromNamespaces": Scope::namespace_selector(),
};

/// [`SUSPENSION`], for a policy that has rule objects too.
pub const OVERRIDES: Fields = Fields {
    keys: &["namespaceOverrides", "maximumSuspension", "rulesFromNamespaces"],
    describe: || [(SUSPENSION.describe)(), (OF_RULE_OBJECTS.describe)()].concat(),
};

/// The description of a time policy's rules.
#[derive(Clone, Copy)]
pub struct RuleShape {
    pub schedule: fn() -> Schema,
    pub effect: Fields,
}

impl RuleShape {
    fn with(self, scope: Fields) -> Schema {
        Schema::object(&[scope, Scope::WHEN, self.effect])
            .refine("schedule", |_| (self.schedule)().required())
    }

    pub fn in_settings(self) -> Schema {
        Rules::schema(self.with(Scope::WHERE)).drained()
    }

    pub fn as_objects(self, resource: Resource, about: &'static str) -> RuleObjects {
        RuleObjects { resource, about, spec: self.with(Scope::IN_OBJECT), status: Some(status::schema()) }
    }
}

/// The whole settings, given the policy's own: `rules`, `rulesFrom` and what limits rule objects.
pub fn timed_settings<P: Described>(own: Fields, limits_key: &str, default_zone: &str) -> Schema {
    P::settings_of(&[own, OVERRIDES, Clock::FIELDS])
        .refine("rulesFrom", |source| source.need(When::Set, Then::UsesCalendars))
        .refine("defaultTimeZone", |zone| zone.defaults_to(default_zone))
        .provided(json!({ "dependencies": { "rulesFrom": [limits_key] } }))
}
