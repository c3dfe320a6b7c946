//! Rules, and the terms that select objects for them.

use wherewhen_shared::Stop;
use wherewhen_shared::contract::{Fields, Schema, Shape};
use wherewhen_shared::fields;
use wherewhen_shared::kubernetes::selector::{Labels, Selector};
use wherewhen_shared::reading::{Deferred, Input};
use wherewhen_shared::rules::{Clock, Scope};
use wherewhen_shared::schedule::Schedule;
use wherewhen_shared::targets::TargetId;
use wherewhen_shared::text::message::quote;
use wherewhen_shared::text::{limits, names};

pub const SELF_SERVICE: &str = "matches on the label wherewhen.policy/target, which an owner can write, so anyone can claim its targets; keep it where this policy does not read it";

pub const SPEC: Fields = fields! {
    /// Which objects go to which targets.
    "rules": list_schema(),
};

const RULE: Fields = fields! {
    /// For messages.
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
    pub name: Option<&'a str>,
    pub priority: u64,
    pub targets: Targets<'a>,
    pub selector: Term<'a>,
    /// Read only where the rule matches.
    schedule: Deferred<'a>,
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

/// A rule object's `spec`.
pub fn read_spec<'a>(spec: Input<'a, '_>) -> Option<Vec<Rule<'a>>> {
    Some(spec.object(&[SPEC.keys]).map(|spec| read_list(spec.get("rules"))).unwrap_or_default())
}

pub fn read_list<'a>(input: Input<'a, '_>) -> Vec<Rule<'a>> {
    if input.is_within(limits::RULES, "rules") { input.list(Rule::read) } else { Vec::new() }
}

/// Notes the faults that [`read_list`] leaves for later.
pub fn check_schedules(list: Input<'_, '_>, clock: &Clock<'_>) {
    if list.json.is_array() && list.json.items().count() <= limits::RULES {
        for rule in list.items() {
            clock.read_windows(rule.get("schedule"));
        }
    }
}

impl<'a> Rule<'a> {
    fn read(input: Input<'a, '_>) -> Option<Self> {
        let input = input.object(&[RULE.keys, Scope::OPTIONAL_SCHEDULE.keys, SPELLINGS.keys])?;
        Some(Self {
            name: input.get("name").name(names::list_item),
            priority: input.get("priority").count().unwrap_or(0),
            targets: read_targets(input),
            selector: Term::And(input.get("selector").list(|term| Term::read(term, 1))),
            schedule: input.get("schedule").defer(),
        })
    }

    pub fn schedule(&self, clock: &Clock<'_>) -> Result<Option<Schedule>, Stop> {
        if self.schedule.json.is_null() {
            return Ok(None);
        }
        self.schedule.read(self.schedule.json, |schedule| clock.read_windows(schedule)).map(Some)
    }

    /// Names are optional here, and need not be unique.
    pub fn name_at(&self, position: usize) -> String {
        self.name.map_or_else(|| format!("rules[{position}]"), str::to_owned)
    }

    pub fn title(&self) -> String {
        self.name.map_or_else(
            || format!("a rule of priority {}", self.priority),
            |name| format!("rule {}", quote(name)),
        )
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

    pub fn tests_label(&self, key: &str) -> bool {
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
