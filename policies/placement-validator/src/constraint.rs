//! Constraints: which clusters an object in their scope may use.

use std::collections::BTreeMap;

use wherewhen_shared::admission::{RuleId, Standing};
use wherewhen_shared::contract::{Fields, Schema};
use wherewhen_shared::fields;
use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::selector::{Requirement, Selector};
use wherewhen_shared::reading::Input;
use wherewhen_shared::rules::{RuleBody, RuleOptions, RuleSet, Scope};
use wherewhen_shared::targets::Target;
use wherewhen_shared::text::message::quote;
use wherewhen_shared::{Context, Stop};

pub struct Constraint<'a> {
    pub name: &'a str,
    pub requires_chosen: bool,
    staggers: bool,
    targets: Selector<'a>,
    allow_restricted: bool,
}

impl<'a> Constraint<'a> {
    const FIELDS: Fields = fields! {
        /// The labels that a cluster must have.
        "targetSelector": Selector::schema(),
        /// Lets these objects use restricted clusters.
        "allowRestricted": Schema::flag().defaults_to(false),
        /// Rejects an object that has no chosen cluster, which is otherwise only warned of.
        "requireChosen": Schema::flag().defaults_to(false),
        /// The chosen clusters are never all in maintenance at once, within 400 days.
        "staggerMaintenance": Schema::flag().defaults_to(false),
    };

    pub fn schema() -> Schema {
        Schema::object(&[Scope::WHERE, Scope::OPTIONAL_SCHEDULE, Self::FIELDS])
    }

    /// Whether it can be broken, and does not only open restricted clusters.
    pub fn forbids_anything(&self) -> bool {
        self.staggers || self.targets.requirements().next().is_some()
    }

    /// Those in scope that pass a quick test, and are in force.
    pub fn applying(
        constraints: &RuleSet<'a, Self>,
        is_wanted: fn(Json<'_>) -> bool,
        context: &Context<'a>,
    ) -> Result<Vec<Self>, Stop> {
        let now = constraints.clock().now(context);
        let in_scope = constraints.matching(
            &context.request.labels,
            |json| Ok(Standing::unless(is_wanted(json))),
            context,
        )?;
        in_scope.iter().for_each(|rule| rule.trace(now, context));
        Ok(in_scope.into_iter().filter(|rule| rule.is_open(now)).map(|rule| rule.effect).collect())
    }
}

impl<'a> RuleBody<'a> for Constraint<'a> {
    type Limits = ();
    const KEYS: &'static [&'static str] = Self::FIELDS.keys;
    const OPTIONS: RuleOptions = RuleOptions { list_key: "constraints", ..RuleOptions::BINDING };

    fn read(input: Input<'a, '_>, id: RuleId<'a>, (): &()) -> Option<Self> {
        Some(Self {
            name: id.name,
            requires_chosen: input.get("requireChosen").flag().unwrap_or(false),
            staggers: input.get("staggerMaintenance").flag().unwrap_or(false),
            targets: Selector::read(input.get("targetSelector")).unwrap_or_default(),
            allow_restricted: input.get("allowRestricted").flag().unwrap_or(false),
        })
    }
}

/// One requirement of a constraint.
pub struct Demand<'a> {
    constraint: &'a str,
    requirement: Requirement<'a>,
}

impl Demand<'_> {
    pub fn objection(&self) -> String {
        format!(
            "is forbidden by constraint {}, which requires {}",
            quote(self.constraint),
            quote(&self.requirement.to_string())
        )
    }
}

/// The constraints that apply, by label key, so that a cluster meets only those about its own labels.
pub struct Constraints<'a> {
    pub allow_restricted: bool,
    /// The first that has `staggerMaintenance`.
    pub staggering: Option<&'a str>,
    by_key: BTreeMap<&'a str, Vec<Demand<'a>>>,
    required_keys: Vec<&'a str>,
}

impl<'a> Constraints<'a> {
    pub fn new(constraints: Vec<Constraint<'a>>) -> Self {
        let mut by_key: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for Constraint { name, targets, .. } in &constraints {
            for requirement in targets.requirements() {
                by_key.entry(requirement.key).or_default().push(Demand { constraint: name, requirement });
            }
        }
        let required = by_key
            .iter()
            .filter(|(_, demands)| demands.iter().any(|demand| !demand.requirement.allows(None)));
        let required_keys = required.map(|(key, _)| *key).collect();
        Self {
            allow_restricted: constraints.iter().any(|constraint| constraint.allow_restricted),
            staggering: constraints
                .iter()
                .find(|constraint| constraint.staggers)
                .map(|constraint| constraint.name),
            by_key,
            required_keys,
        }
    }

    pub fn broken_by(&self, target: &Target<'a>) -> Option<&Demand<'a>> {
        if self.by_key.is_empty() {
            return None;
        }
        let missing =
            self.required_keys.iter().filter(|key| target.label(key).is_none()).map(|key| (*key, None));
        let mut labels = missing.chain(target.labels.members().map(|(key, value)| (key, value.as_text())));
        labels.find_map(|(key, value)| {
            self.by_key.get(key)?.iter().find(|demand| !demand.requirement.allows(value))
        })
    }
}
