//! What the two time policies share: their settings, their rules, and the due time that they keep.

mod status;

use crate::cluster::Kind;
use crate::input::{Faults, Input};
use crate::json::Json;
use crate::keys::{self, TimeKeys};
use crate::message::quote;
use crate::request::annotation;
use crate::rule_objects::{RuleSource, read_spec};
use crate::rules::{Rules, SCOPED, read_scope};
use crate::schedule::{Action, Schedule, Zone, Zones, instant};
use crate::selector::Selector;
use crate::{Context, Decision, Stop, limits};

/// What a policy's rules do while they are in force.
pub trait Effect<'a>: Sized {
    /// The setting that bounds what a rule may ask for. Tenants write rule objects, so `rulesFrom` needs it.
    type Fence;
    const FENCE_KEY: &'static str;
    const DEFAULT_ZONE: &'static str;
    /// The keys of a rule beside its name, scope, schedule and `suspend`.
    const RULE_KEYS: &'static [&'static str];
    const ANNOTATIONS: TimeKeys;

    fn read_fence(input: Input<'a, '_>) -> Self::Fence;

    fn read(rule: Input<'a, '_>, fence: &Self::Fence) -> Option<Self>;
}

/// The top-level keys, but for the fence.
pub const KEYS: &[&str] = &["rules", "rulesFrom", "defaultTimeZone", "evaluateAt"];

/// How the warning about `evaluateAt` begins.
pub const EVALUATE_AT_WARNING: &str = "evaluateAt replaces the clock";

pub struct TimeSettings<'a, E: Effect<'a>> {
    pub rules: Rules<'a>,
    pub rules_from: Option<RuleSource<'a>>,
    pub fence: E::Fence,
    zones: Zones<'a>,
    evaluate_at: Option<i64>,
}

pub struct TimeRule<'a, E> {
    pub name: &'a str,
    pub is_object: bool,
    pub is_suspended: bool,
    pub schedule: Schedule,
    pub effect: E,
}

pub struct InForce<'a, E> {
    pub name: &'a str,
    pub is_object: bool,
    /// The window's start or the latest firing. `None` is endlessly early.
    pub since: Option<i64>,
    pub action: Option<Action>,
    pub effect: E,
}

/// The rules that match an object, at one instant.
pub struct Evaluation<'a, E> {
    /// Sorted by name.
    pub in_force: Vec<InForce<'a, E>>,
    due: Option<i64>,
    is_suspended: bool,
}

impl<'a, E: Effect<'a>> TimeSettings<'a, E> {
    pub fn read(input: Input<'a, '_>) -> Self {
        let fence = input.get(E::FENCE_KEY);
        if input.get("rulesFrom").is_given() && !fence.is_given() {
            fence.fault("is required with rulesFrom, because tenants write rule objects");
        }
        let zone = input
            .get("defaultTimeZone")
            .parsed(|name| if Zones::exists(name) { Ok(name) } else { Zone::named(name).map(|_| name) });
        Self {
            rules: Rules::defer(input.get("rules")),
            rules_from: RuleSource::read(input.get("rulesFrom")),
            fence: E::read_fence(fence),
            zones: Zones::new(zone.unwrap_or(E::DEFAULT_ZONE)),
            evaluate_at: input.get("evaluateAt").parsed(instant::parse_now),
        }
    }

    pub fn check_rules(&self, input: Input<'a, '_>) {
        Rules::check(input.get("rules"), |rule| self.read_rule(rule));
    }

    pub fn reads(&self) -> Vec<Kind<'a>> {
        self.rules.reads().into_iter().chain(self.rules_from.map(|source| source.kind)).collect()
    }

    pub fn notice(&self) -> Option<String> {
        self.evaluate_at.map(|at| {
            format!("{EVALUATE_AT_WARNING} with {}; remove it outside tests", instant::format_utc(at))
        })
    }

    fn now(&self, context: &Context<'_>) -> i64 {
        self.evaluate_at.unwrap_or(context.now)
    }

    pub fn read_rule(&self, input: Input<'a, '_>) -> Option<TimeRule<'a, E>> {
        let input = input.object(&[SCOPED, &["schedule", "suspend"], E::RULE_KEYS])?;
        self.read_body(input, read_scope(input).unwrap_or_default(), false)
    }

    fn read_body(&self, input: Input<'a, '_>, name: &'a str, is_object: bool) -> Option<TimeRule<'a, E>> {
        let schedule = Schedule::read(input.get("schedule").required(), &self.zones);
        let is_suspended = input.get("suspend").flag().unwrap_or(false);
        let effect = E::read(input, &self.fence);
        Some(TimeRule { name, is_object, is_suspended, schedule: schedule?, effect: effect? })
    }

    /// An object with no `creationTimestamp` is being created `now`.
    pub fn read_rule_object(&self, object: Json<'a>, now: i64) -> Result<TimeRule<'a, E>, Faults> {
        const WIDENING: &[&str] = &["namespaces", "namespaceSelector"];
        let metadata = object.get("metadata");
        let mut rule = read_spec(object, |spec| {
            let spec =
                spec.required().object(&[&["schedule", "suspend", "selector"], E::RULE_KEYS, WIDENING])?;
            for field in WIDENING.iter().filter_map(|key| spec.get(key).given()) {
                field.fault("is not allowed: a rule object reaches its own namespace only");
            }
            Selector::read(spec.get("selector"));
            self.read_body(spec, metadata.get("name").str_or_empty(), true)
        })?;
        rule.schedule.ignore_firings_before(
            instant::parse_now(metadata.get("creationTimestamp").str_or_empty()).unwrap_or(now),
        );
        Ok(rule)
    }

    /// The decision on the request's object if it is a rule object: no rule applies to those.
    pub fn decide_rule_object(&self, context: &Context<'a>) -> Option<Result<Decision<'a>, Stop>> {
        let source = self.rules_from.filter(|source| source.kind.is_kind_of(&context.request))?;
        source.warn_if_unread(context);
        let now = self.now(context);
        Some(status::decide(self.read_rule_object(context.request.object, now), now, context))
    }

    /// `concerns` says, from a rule that has not been read, whether it is about the request's object.
    pub fn evaluate(
        &self,
        context: &Context<'a>,
        mut concerns: impl FnMut(Json<'a>) -> Result<bool, Stop>,
    ) -> Result<Evaluation<'a, E>, Stop> {
        let now = self.now(context);
        let mut applies = |rule: Json<'a>| Ok(rule.get("suspend").as_bool() != Some(true) && concerns(rule)?);
        let mut rules = self
            .rules
            .matching(context, &context.request.labels, &mut applies, |rule| self.read_rule(rule))?;
        rules.extend(self.stored_rules(context, now, applies)?);

        if let Some(until) = suspension(context).filter(|until| now < *until) {
            return Ok(Evaluation {
                in_force: Vec::new(),
                due: (!rules.is_empty()).then_some(until),
                is_suspended: true,
            });
        }
        let mut evaluation = Evaluation { in_force: Vec::new(), due: None, is_suspended: false };
        for TimeRule { name, is_object, schedule, effect, .. } in rules {
            let state = schedule.state(now);
            evaluation.due = evaluation.due.into_iter().chain(state.next_change).min();
            evaluation.in_force.extend(state.window.map(|window| InForce {
                name,
                is_object,
                since: window.start,
                action: schedule.action(),
                effect,
            }));
        }
        evaluation.in_force.sort_by_key(|rule| (rule.name, rule.is_object));
        Ok(evaluation)
    }

    fn stored_rules(
        &self,
        context: &Context<'a>,
        now: i64,
        mut applies: impl FnMut(Json<'a>) -> Result<bool, Stop>,
    ) -> Result<Vec<TimeRule<'a, E>>, Stop> {
        let namespace = context.request.enclosing_namespace();
        let reaches = |source: &RuleSource<'_>| {
            !namespace.is_empty() && source.namespace.is_none_or(|only| only == namespace)
        };
        let Some(source) = self.rules_from.filter(reaches) else { return Ok(Vec::new()) };
        let objects = source.objects(namespace, context)?;
        if objects.len() > limits::RULES {
            let excess =
                limits::exceeded(objects.len(), &format!("{} objects", source.kind.kind), limits::RULES);
            return Err(Stop::reject(format!(
                "in namespace {}, {excess} rules; delete some",
                quote(namespace)
            )));
        }
        let mut rules = Vec::new();
        for listed in objects {
            let spec = listed.object.get("spec");
            if Selector::rules_out(spec.get("selector"), &context.request.labels) {
                continue;
            }
            match applies(spec) {
                Ok(false) => {}
                // Even a read that it caused and that failed must not let an invalid rule hold up the others.
                outcome => match self.read_rule_object(listed.object, now) {
                    Ok(rule) => rules.push(outcome.map(|_| rule)?),
                    Err(faults) => context.warn(format!(
                        "skipped {} {}, which is not valid: {faults}",
                        source.kind.kind,
                        quote(listed.name)
                    )),
                },
            }
        }
        Ok(rules)
    }
}

fn suspension(context: &Context<'_>) -> Option<i64> {
    let text = annotation(context.request.object, keys::SUSPEND_UNTIL)?;
    let ignored =
        |problem| context.warn(format!("ignored {}: {} {problem}", keys::SUSPEND_UNTIL, quote(text)));
    instant::parse_boundary(text.trim()).map_err(ignored).ok()
}

impl<'a, E: Effect<'a>> Evaluation<'a, E> {
    /// Writes the annotations that the waker reads.
    pub fn stamp(&self, decision: &mut Decision<'a>) -> Result<(), Stop> {
        let mut names: Vec<_> = self.in_force.iter().map(|rule| rule.name).collect();
        names.dedup();
        decision
            .edits
            .annotate(E::ANNOTATIONS.rules, (!names.is_empty()).then(|| names.join(",")).as_deref())?;
        if names.is_empty() {
            let why = if self.is_suspended {
                format!("suspended by {}", keys::SUSPEND_UNTIL)
            } else {
                "no rule is in force".to_owned()
            };
            decision.reasons.push(why);
        }
        stamp_due(self.due, E::ANNOTATIONS.due, decision)
    }
}

fn stamp_due(due: Option<i64>, key: &str, decision: &mut Decision<'_>) -> Result<(), Stop> {
    let due = due.map(instant::format_utc);
    decision.reasons.extend(due.iter().map(|due| format!("due again at {due}")));
    decision.edits.annotate(key, due.as_deref())
}
