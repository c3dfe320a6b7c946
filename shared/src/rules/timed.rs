//! The settings of a policy whose rules all have a schedule, and may be objects in the cluster.

use serde_json::json;

use super::clock::Clock;
use super::evaluation::Evaluation;
use super::list::{Rules, Selection, namespace_matches};
use super::objects::{RuleSource, check_size, read_spec, refuse_if_changed};
use super::partial::Partial;
pub use super::passing::or_pass;
use super::passing::too_large;
use super::scope::{SCOPED, Scope, Scoped, read_scope};
use super::status;
use crate::admission::{Context, Decision, Described, RuleId, Standing, Timetable, Timing};
use crate::contract::{Fields, Resource, RuleObjects, Schema, Then, When};
use crate::fields;
use crate::json::Json;
use crate::kubernetes::cluster::Kind;
use crate::kubernetes::request::annotation;
use crate::kubernetes::selector::Selector;
use crate::reading::{Faults, Input};
use crate::schedule::{Schedule, instant};
use crate::text::keys::TimeKeys;
use crate::text::message::quote;
use crate::text::{Stop, limits};

/// What a policy's rules do while they are in force.
pub trait Effect<'a>: Sized {
    /// The setting that bounds what a rule may ask for. Tenants write rule objects, so `rulesFrom` needs it.
    type Fence;
    const FENCE_KEY: &'static str;
    const DEFAULT_ZONE: &'static str;
    /// The keys of a rule beside its name, scope, schedule and `suspend`.
    const RULE_KEYS: &'static [&'static str];
    const ANNOTATIONS: TimeKeys;

    /// The project's own kind of object for such rules.
    const RULE_OBJECTS: Option<Resource> = None;

    /// Keys of a rule object's `spec` that mean nothing to us, as where its CRD adds a default.
    fn ignored_keys(_api_version: &str) -> &'static [&'static str] {
        &[]
    }

    fn read_fence(input: Input<'a, '_>) -> Self::Fence;

    /// Adds to the fence what other top-level settings say.
    fn read_beside_fence(_fence: &mut Self::Fence, _settings: Input<'a, '_>) {}

    fn read(rule: Input<'a, '_>, fence: &Self::Fence) -> Option<Self>;

    /// Whether it takes nothing from a workload, so that it may start while a suspension cannot be ruled out.
    fn only_adds(&self) -> bool {
        false
    }

    /// Notes what is wrong with a rule only in the settings, or only in a rule object.
    fn check_origin(&self, _rule: Input<'a, '_>, _is_object: bool, _fence: &Self::Fence) {}
}

/// The top-level keys, but for the fence.
pub const KEYS: &[&str] = &["rules", "rulesFrom", "defaultTimeZone", "evaluateAt"];

/// The settings that every time policy has, beside the clock's.
pub const OVERRIDES: Fields = fields! {
    /// Reads `wherewhen.policy/suspend-until` on the Namespace too. The later time counts.
    "namespaceOverrides": Schema::flag().defaults_to(false).need(When::Set, Then::Gets(Resource::NAMESPACE)),
    /// Reads rule objects only in namespaces with these labels. The policy server keeps a watch for each that it reads.
    "rulesFromNamespaces": Scope::namespace_selector(),
};

const IN_OBJECT: Fields = fields! {
    /// Which objects in this namespace the rule applies to.
    "selector": Selector::schema(),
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
        RuleObjects { resource, about, spec: self.with(IN_OBJECT), status: Some(status::schema()) }
    }
}

/// The whole settings of a time policy, given its `rules`, `rulesFrom` and fence.
pub fn settings_schema<'a, P: Described, E: Effect<'a>>(own: Fields) -> Schema {
    P::settings_of(&[own, OVERRIDES, Clock::FIELDS])
        .refine("rulesFrom", |source| source.need(When::Set, Then::UsesCalendars))
        .refine("defaultTimeZone", |zone| zone.defaults_to(E::DEFAULT_ZONE))
        .provided(json!({ "dependencies": { "rulesFrom": [E::FENCE_KEY] } }))
}

pub struct TimeSettings<'a, E: Effect<'a>> {
    pub rules: Rules<'a>,
    pub rules_from: Option<RuleSource<'a>>,
    pub fence: E::Fence,
    pub json: Json<'a>,
    clock: Clock<'a>,
    has_namespace_overrides: bool,
    /// A selector, not yet built.
    rules_from_namespaces: Json<'a>,
}

pub struct TimeRule<'a, E> {
    pub name: &'a str,
    pub is_object: bool,
    pub is_suspended: bool,
    pub schedule: Schedule,
    pub effect: E,
}

impl<'a, E> TimeRule<'a, E> {
    fn of(Scoped { scope, effect }: Scoped<'a, E>) -> Option<Self> {
        let Scope { id: RuleId { name, is_object }, is_suspended, schedule } = scope;
        Some(Self { name, is_object, is_suspended, schedule: schedule?, effect })
    }

    fn scoped(self) -> Scoped<'a, E> {
        let Self { name, is_object, is_suspended, schedule, effect } = self;
        Scoped {
            scope: Scope { id: RuleId { name, is_object }, is_suspended, schedule: Some(schedule) },
            effect,
        }
    }
}

impl<'a, E: Effect<'a>> TimeSettings<'a, E> {
    pub fn read(input: Input<'a, '_>) -> Self {
        let fence = input.get(E::FENCE_KEY);
        if input.get("rulesFrom").is_given() && !fence.is_given() {
            fence.fault("is required with rulesFrom, because tenants write rule objects");
        }
        let (rules, rules_from) =
            (Rules::defer(input.get("rules")), RuleSource::read(input.get("rulesFrom")));
        let mut fence = E::read_fence(fence);
        E::read_beside_fence(&mut fence, input);
        Self {
            rules,
            rules_from,
            fence,
            has_namespace_overrides: input.get("namespaceOverrides").flag() == Some(true),
            rules_from_namespaces: input.json.get("rulesFromNamespaces"),
            json: input.json,
            clock: Clock::read(input, E::DEFAULT_ZONE),
        }
    }

    pub fn check_rules(&self, input: Input<'a, '_>) {
        Rules::check(input.get("rules"), |rule| self.read_rule(rule));
        Selector::read(input.get("rulesFromNamespaces"));
    }

    pub fn reads(&self) -> Vec<Kind<'a>> {
        let reads_namespace =
            self.has_namespace_overrides || Selector::is_narrowing(self.rules_from_namespaces);
        let namespace = self.rules.reads().or(reads_namespace.then_some(Kind::NAMESPACE));
        namespace.into_iter().chain(self.rules_from.map(|source| source.kind)).collect()
    }

    pub fn notice(&self) -> Option<String> {
        self.clock.notice()
    }

    pub fn read_rule(&self, input: Input<'a, '_>) -> Option<TimeRule<'a, E>> {
        let input = input.object(&[SCOPED, Scope::WHEN.keys, E::RULE_KEYS])?;
        self.read_body(input, RuleId { name: read_scope(input).unwrap_or_default(), is_object: false })
    }

    fn read_body(&self, input: Input<'a, '_>, id: RuleId<'a>) -> Option<TimeRule<'a, E>> {
        input.get("schedule").required();
        let scope = Scope::read(input, id, &self.clock);
        let effect = E::read(input, &self.fence)?;
        effect.check_origin(input, id.is_object, &self.fence);
        TimeRule::of(Scoped { scope, effect })
    }

    /// An object with no `creationTimestamp` is being created `now`.
    pub fn read_rule_object(&self, object: Json<'a>, now: i64) -> Result<TimeRule<'a, E>, Faults> {
        const WIDENING: &[&str] = &["namespaces", "namespaceSelector"];
        let metadata = object.get("metadata");
        let ignored = E::ignored_keys(self.rules_from.map_or("", |source| source.kind.api_version));
        let mut rule = read_spec(object, |spec| {
            let spec = spec.required().object(&[
                Scope::WHEN.keys,
                IN_OBJECT.keys,
                E::RULE_KEYS,
                WIDENING,
                ignored,
            ])?;
            for field in WIDENING.iter().filter_map(|key| spec.get(key).given()) {
                field.fault("is not allowed: a rule object reaches its own namespace only");
            }
            Selector::read(spec.get("selector"));
            self.read_body(spec, RuleId { name: metadata.get("name").str_or_empty(), is_object: true })
        })?;
        rule.schedule.ignore_firings_before(
            instant::parse_now(metadata.get("creationTimestamp").str_or_empty()).unwrap_or(now),
        );
        Ok(rule)
    }

    pub fn timetable(&self, objects: &[Json<'a>]) -> Timetable<'a> {
        let mut timetable = Timetable::default();
        let timing = |name, TimeRule { is_suspended, schedule, .. }| Timing { name, is_suspended, schedule };
        let own =
            self.rules.unread().filter_map(|rule| self.rules.read(rule, |rule| self.read_rule(rule)).ok());
        timetable.entries.extend(own.map(|rule| timing(rule.name.to_owned(), rule)));
        for listed in self.rules_from.into_iter().flat_map(|source| source.among(objects)) {
            // One that is not in a cluster yet has no creation time, and so misses no firing.
            match self.read_rule_object(listed.object, i64::MIN) {
                Ok(rule) => {
                    timetable.entries.push(timing(format!("{}/{}", listed.namespace, rule.name), rule))
                }
                Err(faults) => timetable.invalid.push((listed.object, faults)),
            }
        }
        timetable
    }

    /// The decision on the request's object if it is a rule object: no rule applies to those.
    pub fn decide_rule_object(&self, context: &Context<'a>) -> Option<Result<Decision<'a>, Stop>> {
        let (request, due_key, now) = (&context.request, E::ANNOTATIONS.due, self.clock.now(context));
        let Some(source) = self.rules_from.filter(|source| source.kind.is_kind_of(request)) else {
            let is_ours = E::RULE_OBJECTS.is_some_and(|resource| Kind::of(resource).is_kind_of(request));
            return is_ours.then(|| {
                status::decide_unread("the policy's rulesFrom does not name this kind", due_key, now, context)
            });
        };
        let rule = self.read_rule_object(request.object, now);
        let is_unlabelled = || matches!(namespace_matches(self.rules_from_namespaces, context), Ok(false));
        let why_unread = source.why_unread(request).or_else(|| {
            is_unlabelled()
                .then(|| "its namespace lacks the labels of the policy's rulesFromNamespaces".to_owned())
        });
        if let Err(refusal) = check_size(request) {
            return Some(Err(refusal));
        }
        let Some(why) = why_unread else {
            if let Err(refusal) = source.check_room(context) {
                return Some(Err(refusal));
            }
            return Some(status::decide(rule.map(|rule| rule.scoped().scope), due_key, now, context));
        };
        if !status::is_read_by_another_install(due_key, context) {
            context.warn(format!("this {} has no effect: {why}", request.kind));
            if let Some(Err(refusal)) = rule.err().map(|faults| refuse_if_changed(&faults, context)) {
                return Some(Err(refusal));
            }
        }
        Some(status::decide_unread(&why, due_key, now, context))
    }

    /// The time in Unix seconds, which the settings may replace.
    pub fn now(&self, context: &Context<'_>) -> i64 {
        self.clock.now(context)
    }

    /// `concerns` says, from a rule that has not been read, whether it is about the request's object.
    pub fn evaluate(
        &self,
        context: &Context<'a>,
        mut concerns: impl FnMut(Json<'a>) -> Result<bool, Stop>,
    ) -> Result<Evaluation<'a, E>, Stop> {
        let miss = |rule| Ok(if concerns(rule)? { None } else { Some(Standing::OtherObject) });
        let mut evaluation = self.evaluate_what_is_known(context, miss)?;
        match evaluation.undecided.take() {
            Some(undecided) => Err(Stop::ReadFailed(undecided.cause)),
            None => Ok(evaluation),
        }
    }

    /// [`Self::evaluate`], for a policy that can act on part of the rules after a failed read.
    /// `own_miss` says why a rule that has not been read is not for the request's object.
    pub fn evaluate_what_is_known(
        &self,
        context: &Context<'a>,
        mut own_miss: impl FnMut(Json<'a>) -> Result<Option<Standing>, Stop>,
    ) -> Result<Evaluation<'a, E>, Stop> {
        let now = self.clock.now(context);
        let mut miss = |rule: Json<'a>| match rule.get("suspend").as_bool() {
            Some(true) => Ok(Some(Standing::Suspended)),
            _ => own_miss(rule),
        };
        let read = |rule: Input<'a, '_>| self.read_rule(rule).map(TimeRule::scoped);
        let mut selection = self.rules.select(context, &context.request.labels, &mut miss, read)?;
        let mut names_in_settings = None;
        match self.stored_rules(context, now, miss) {
            Ok(rules) => selection.in_scope.extend(rules),
            Err(Stop::ReadFailed(cause)) => {
                selection.failed_read = Some(cause);
                names_in_settings =
                    Some(self.rules.unread().filter_map(|rule| rule.get("name").as_text()).collect());
            }
            Err(refusal) => return Err(refusal),
        }
        let size = context.request.object.raw().len();
        if size > limits::OVERRIDDEN_OBJECT_BYTES && !selection.in_scope.is_empty() {
            context.warn(format!("no rule applies: {}", too_large(size, limits::OVERRIDDEN_OBJECT_BYTES)));
            selection.in_scope.clear();
        }
        let namespace = self.namespace_that_may_suspend(&mut selection, now, context);
        match selection.failed_read.take() {
            None => Ok(Evaluation::within(namespace, selection.in_scope, now, context)),
            Some(cause) => Partial { selection, cause, names_in_settings, namespace }.evaluate(
                &E::ANNOTATIONS,
                now,
                context,
            ),
        }
    }

    /// If it cannot be read, the open rules become undecided, since it may have suspended them.
    fn namespace_that_may_suspend(
        &self,
        selection: &mut Selection<Scoped<'a, E>>,
        now: i64,
        context: &Context<'a>,
    ) -> Option<Json<'a>> {
        if !self.has_namespace_overrides || selection.in_scope.is_empty() && selection.failed_read.is_none() {
            return None;
        }
        match context.namespace() {
            Ok(found) => found.map(|(namespace, _)| *namespace),
            Err(Stop::ReadFailed(cause) | Stop::Reject(cause)) => {
                let must_wait =
                    |rule: &mut Scoped<'a, E>| rule.scope.is_open(now) && !rule.effect.only_adds();
                selection.undecided.extend(selection.in_scope.extract_if(.., must_wait));
                if !selection.undecided.is_empty() {
                    selection.failed_read = Some(cause);
                }
                None
            }
        }
    }

    fn stored_rules(
        &self,
        context: &Context<'a>,
        now: i64,
        mut miss: impl FnMut(Json<'a>) -> Result<Option<Standing>, Stop>,
    ) -> Result<Vec<Scoped<'a, E>>, Stop> {
        let namespace = context.request.enclosing_namespace();
        let reaches = |source: &RuleSource<'_>| {
            context.install.is_selected
                && !namespace.is_empty()
                && source.namespace.is_none_or(|only| only == namespace)
        };
        let Some(source) = self.rules_from.filter(reaches) else { return Ok(Vec::new()) };
        if !namespace_matches(self.rules_from_namespaces, context)? {
            return Ok(Vec::new());
        }
        let misses = |object: Json<'_>| {
            Selector::rules_out(object.get("spec").get("selector"), &context.request.labels)
        };
        let mut stored = 0;
        let objects = source.objects_among(namespace, context, &mut |object| {
            stored += 1;
            context.is_traced() || !misses(object)
        })?;
        if stored > limits::RULES {
            let excess = limits::exceeded(stored, &format!("{} objects", source.kind.kind), limits::RULES);
            return Err(Stop::reject(format!(
                "in namespace {}, {excess} rules; delete some",
                quote(namespace)
            )));
        }
        let mut rules = Vec::new();
        for listed in objects {
            let (id, spec) = (RuleId { name: listed.name, is_object: true }, listed.object.get("spec"));
            if context.is_traced() && misses(listed.object) {
                context.consider(id, || Standing::SelectorMisses);
                continue;
            }
            let failed_read = match miss(spec) {
                Ok(Some(standing)) => {
                    context.consider(id, || standing);
                    continue;
                }
                Ok(None) => None,
                Err(Stop::ReadFailed(cause)) => Some(cause),
                Err(refusal) => return Err(refusal),
            };
            // One tenant's rule must not hold up the others.
            let title = || format!("{} {}", source.kind.kind, quote(listed.name));
            match (self.read_rule_object(listed.object, now), failed_read) {
                (Ok(rule), None) => rules.push(rule.scoped()),
                (Ok(rule), Some(cause)) if Self::was_in_force(listed.name, context) => {
                    context.warn(format!(
                        "{} cannot be evaluated, and is taken to apply as before: {cause}",
                        title()
                    ));
                    rules.push(rule.scoped());
                }
                (Ok(_), Some(cause)) => {
                    context.warn(format!("skipped {}, which cannot be evaluated: {cause}", title()));
                    context.consider(id, || Standing::Unevaluated { cause });
                }
                (Err(faults), _) => {
                    context.warn(format!("skipped {}, which is not valid: {faults}", title()));
                    context.consider(id, || Standing::Invalid { faults: faults.to_string() });
                }
            }
        }
        context.note_matches(&mut rules.iter().map(|rule| rule.scope.id.name));
        Ok(rules)
    }

    fn was_in_force(name: &str, context: &Context<'_>) -> bool {
        let stored = context.request.old.unwrap_or(context.request.object);
        let names = annotation(stored, &context.own_key(E::ANNOTATIONS.rules)).unwrap_or_default();
        names.split(',').any(|listed| listed == name)
    }
}

impl<'a, E: Effect<'a>> Evaluation<'a, E> {
    /// [`Self::stamp_with`] the effect's own annotations, with no trace.
    pub fn stamp(&self, decision: &mut Decision<'a>) -> Result<(), Stop> {
        decision.reasons.extend(self.reasons().map(|reason| reason.to_string()));
        self.annotate(E::ANNOTATIONS.rules, E::ANNOTATIONS.due, decision)
    }
}
