//! Rules, and the terms that select objects for them.

use wherewhen_shared::Context;
use wherewhen_shared::admission::RuleId;
use wherewhen_shared::contract::{Fields, Schema, Shape};
use wherewhen_shared::fields;
use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::selector::{Labels, Selector};
use wherewhen_shared::reading::{Input, Reading};
use wherewhen_shared::rules::{ObjectForm, ObjectOptions, RuleBody, RuleOptions, Scope, WhenInvalid};
use wherewhen_shared::targets::TargetId;
use wherewhen_shared::text::message::quote;
use wherewhen_shared::text::{keys, limits, names};

pub const SELF_SERVICE: &str = "matches on the label wherewhen.policy/target, which an owner can write, so anyone can claim its targets; keep it where this policy does not read it";

pub const SPEC: Fields = fields! {
    /// Which objects go to which targets.
    "rules": list_schema(),
};

const RULE: Fields = fields! {
    /// What messages call the rule.
    "name": Schema::text(),
    /// Of the rules that match, only those with the highest priority count.
    "priority": Schema::count().defaults_to(0),
    /// Terms that must all match.
    "selector": Schema::object(&[TERM]).filled().at_most(1).list(),
    /// A reference without a `namespace` means every target of that name.
    "targets": Schema::object(&[REFERENCE]).list(),
    /// In place of `targets`: every target with these labels, restricted or not.
    "targetSelector": Selector::schema(),
};

pub const SPELLINGS: Fields = fields! {
    /// The same as `targets`.
    "serviceTargetConfigs": Schema::object(&[REFERENCE]).list(),
    /// The same as `targets`.
    "serviceTargetConfig": Schema::object(&[REFERENCE]).list(),
};

const REFERENCE: Fields = fields! {
    "name": Schema::scalar().required(),
    "namespace": Schema::text(),
};

const TERM: Fields = fields! {
    "matchTenant": Schema::object(&[TENANT]),
    "matchLabel": Schema::object(&[LABEL]),
    /// Terms that must all match.
    "and": Schema::of(Shape::OpenObject).list().filled(),
    /// Terms of which one must match.
    "or": Schema::of(Shape::OpenObject).list().filled(),
    /// A term that must not match.
    "not": Schema::of(Shape::OpenObject),
};

const TENANT: Fields = fields! {
    "id": Schema::scalar().required(),
};

const LABEL: Fields = fields! {
    "name": Schema::text().required(),
    "value": Schema::scalar().required(),
};

pub fn list_schema() -> Schema {
    Schema::object(&[RULE, Scope::OPTIONAL_SCHEDULE, SPELLINGS]).list().at_most(limits::RULES)
}

/// As far as it has been looked for. Finding it may take a cluster read, which the labels can often spare.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tenant<'a> {
    Unknown,
    Absent,
    Is(&'a str),
}

pub struct Rule<'a> {
    /// Empty if it has none.
    name: &'a str,
    pub priority: u64,
    pub targets: Targets<'a>,
    pub selector: Term<'a>,
}

pub enum Targets<'a> {
    /// One without a namespace stands for every target of that name.
    Named(Vec<TargetId<'a>>),
    Labelled(Selector<'a>),
}

pub enum Term<'a> {
    Tenant(&'a str),
    Label { name: &'a str, value: &'a str },
    And(Vec<Term<'a>>),
    Or(Vec<Term<'a>>),
    Not(Box<Term<'a>>),
}

impl<'a> RuleBody<'a> for Rule<'a> {
    type Limits = ();
    const KEYS: &'static [&'static str] = RULE.keys;
    const MORE_KEYS: &'static [&'static str] = SPELLINGS.keys;
    const OPTIONS: RuleOptions = RuleOptions {
        has_scope: false,
        objects: Some(ObjectOptions {
            form: ObjectForm::ListOfRules,
            // Skipping a bad one could put a tenant on a shared target for good.
            when_invalid: WhenInvalid::FailTheRead,
            own_kind: None,
        }),
        ..RuleOptions::BINDING
    };

    fn read(input: Input<'a, '_>, id: RuleId<'a>, (): &()) -> Option<Self> {
        Some(Self {
            name: id.name,
            priority: input.get("priority").count().unwrap_or(0),
            targets: read_targets(input),
            selector: Term::read_all(input),
        })
    }

    /// Such rules belong in the TargetScheduling that Landscaper reads, and this policy must not read that one.
    fn warn_author(&self, context: &Context<'_>) {
        if self.is_self_service() {
            context.warn(format!("{} {SELF_SERVICE}", self.title()));
        }
    }
}

impl Rule<'_> {
    pub fn is_self_service(&self) -> bool {
        self.selector.tests_label(keys::TARGET)
    }

    pub fn title(&self) -> String {
        match self.name {
            "" => format!("a rule of priority {}", self.priority),
            name => format!("rule {}", quote(name)),
        }
    }
}

fn read_targets<'a>(rule: Input<'a, '_>) -> Targets<'a> {
    let named = rule.get_any("targets", SPELLINGS.keys);
    let Some(selector) = rule.get("targetSelector").given() else {
        if !named.is_given() {
            named.fault("is required, unless targetSelector is given");
        }
        return Targets::Named(named.filled_list(read_reference));
    };
    if named.is_given() {
        selector.fault("cannot be given with targets; keep one, or write two rules");
    }
    Targets::Labelled(Selector::read(selector).unwrap_or_default())
}

fn read_reference<'a>(input: Input<'a, '_>) -> Option<TargetId<'a>> {
    let input = input.object(&[REFERENCE.keys])?;
    // Landscaper writes an empty namespace for none.
    let namespace = input.get("namespace").non_empty().and_then(|namespace| namespace.name(names::namespace));
    Some(TargetId { name: input.get("name").required().name(names::id_part)?, namespace })
}

impl<'a> Term<'a> {
    fn read_all(rule: Input<'a, '_>) -> Self {
        Self::And(rule.get("selector").list(|term| Self::read(term, 1)))
    }

    /// Of a rule that has not been read. `None` if it has faults.
    pub fn of(rule: Json<'a>) -> Option<Self> {
        Reading::strict(rule).of(rule, |rule| Some(Self::read_all(rule))).ok()
    }

    fn read(input: Input<'a, '_>, depth: usize) -> Option<Self> {
        if depth > limits::SELECTOR_DEPTH {
            return input
                .fail(format_args!("is nested deeper than the limit of {} levels", limits::SELECTOR_DEPTH));
        }
        let input = input.object(&[TERM.keys])?;
        let mut given = TERM.keys.iter().filter_map(|kind| Some((*kind, input.get(kind).given()?)));
        let (Some((kind, body)), None) = (given.next(), given.next()) else {
            return input.fail("needs exactly one of matchTenant, matchLabel, and, or and not");
        };
        let nested = |term| Self::read(term, depth + 1);
        match kind {
            "matchTenant" => body.object(&[TENANT.keys])?.get("id").required().text().map(Self::Tenant),
            "matchLabel" => {
                let body = body.object(&[LABEL.keys])?;
                let name = body.get("name").required().name(names::label_key);
                Some(Self::Label {
                    value: body.get("value").required().name(names::label_value)?,
                    name: name?,
                })
            }
            "and" => Some(Self::And(body.filled_list(nested))),
            "or" => Some(Self::Or(body.filled_list(nested))),
            _ => nested(body).map(|term| Self::Not(Box::new(term))),
        }
    }

    fn tests_label(&self, key: &str) -> bool {
        match self {
            Self::Tenant(_) => false,
            Self::Label { name, .. } => *name == key,
            Self::And(terms) | Self::Or(terms) => terms.iter().any(|term| term.tests_label(key)),
            Self::Not(term) => term.tests_label(key),
        }
    }

    /// `None` if the answer depends on the tenant and that is not known yet.
    pub fn matches(&self, labels: &Labels<'_>, tenant: Tenant<'_>) -> Option<bool> {
        let decided_by = |terms: &[Self], deciding: bool| {
            let mut outcome = Some(!deciding);
            for term in terms {
                match term.matches(labels, tenant) {
                    Some(answer) if answer == deciding => return Some(deciding),
                    Some(_) => {}
                    None => outcome = None,
                }
            }
            outcome
        };
        match self {
            Self::Tenant(_) if tenant == Tenant::Unknown => None,
            Self::Tenant(id) => Some(tenant == Tenant::Is(id)),
            Self::Label { name, value } => Some(labels.get(name) == Some(value)),
            Self::And(terms) => decided_by(terms, false),
            Self::Or(terms) => decided_by(terms, true),
            Self::Not(term) => term.matches(labels, tenant).map(|answer| !answer),
        }
    }
}
