//! Items that a release has offered, as wrappers around [`RuleSet`].

use super::body::{RuleBody, RuleOptions};
use super::clock::Clock;
use super::evaluation::Evaluation;
use super::list::{Rules, Selection};
use super::objects::RuleSource;
use super::overriding;
use super::schema::timed_settings;
pub use super::schema::{OVERRIDES, RuleShape};
use super::scope::{Scope, Scoped};
use super::set::RuleSet;
use crate::admission::{Context, Decision, Described, RuleId, Standing, Timetable};
use crate::contract::{Fields, Resource, Schema};
use crate::json::Json;
use crate::kubernetes::cluster::Kind;
use crate::kubernetes::selector::{Labels, Selector};
use crate::reading::{Faults, Input, Reading};
use crate::schedule::Schedule;
use crate::text::Stop;
use crate::text::keys::TimeKeys;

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

    /// Notes what is wrong with a rule only in the settings, or only in a rule object.
    fn check_origin(&self, _rule: Input<'a, '_>, _is_object: bool, _fence: &Self::Fence) {}
}

/// The top-level keys, but for the fence.
pub const KEYS: &[&str] = &["rules", "rulesFrom", "defaultTimeZone", "evaluateAt"];

impl<'a, E: Effect<'a>> RuleBody<'a> for E {
    type Limits = E::Fence;
    const KEYS: &'static [&'static str] = E::RULE_KEYS;
    const OPTIONS: RuleOptions =
        RuleOptions::overriding(E::ANNOTATIONS).with_tenants_objects(E::RULE_OBJECTS, E::FENCE_KEY);

    fn read(rule: Input<'a, '_>, id: RuleId<'a>, fence: &E::Fence) -> Option<Self> {
        <E as Effect>::read(rule, fence).inspect(|effect| effect.check_origin(rule, id.is_object, fence))
    }

    fn ignored_keys(api_version: &str) -> &'static [&'static str] {
        <E as Effect>::ignored_keys(api_version)
    }
}

pub fn settings_schema<'a, P: Described, E: Effect<'a>>(own: Fields) -> Schema {
    timed_settings::<P>(own, E::FENCE_KEY, E::DEFAULT_ZONE)
}

pub fn or_pass<'a>(outcome: Result<Decision<'a>, Stop>, context: &Context<'a>) -> Result<Decision<'a>, Stop> {
    Ok(overriding::conclude(outcome, context)?)
}

pub struct TimeSettings<'a, E: Effect<'a>> {
    pub rules: Rules<'a>,
    pub rules_from: Option<RuleSource<'a>>,
    pub fence: E::Fence,
    pub json: Json<'a>,
    set: RuleSet<'a, E>,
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
}

impl<'a, E: Effect<'a>> TimeSettings<'a, E> {
    pub fn read(input: Input<'a, '_>) -> Self {
        fn read_fence<'a, E: Effect<'a>>(settings: Input<'a, '_>) -> E::Fence {
            let mut fence = E::read_fence(settings.get(E::FENCE_KEY));
            E::read_beside_fence(&mut fence, settings);
            fence
        }
        let set = RuleSet::read(input, Clock::read(input, E::DEFAULT_ZONE), read_fence::<E>(input));
        // The set has one and callers another, and its faults are noted once.
        let mut copy = None;
        let _ =
            Reading::strict(input.json).of(input.json, |settings| copy.replace(read_fence::<E>(settings)));
        let fence = copy.unwrap_or_else(|| read_fence::<E>(input));
        Self { rules: set.list, rules_from: set.source, fence, json: input.json, set }
    }

    pub fn check_rules(&self, input: Input<'a, '_>) {
        self.set.check(input);
    }

    pub fn reads(&self) -> Vec<Kind<'a>> {
        let reads_namespace = self.json.get("namespaceOverrides").as_bool() == Some(true)
            || Selector::is_narrowing(self.json.get("rulesFromNamespaces"));
        let namespace = self.rules.reads().or(reads_namespace.then_some(Kind::NAMESPACE));
        namespace.into_iter().chain(self.rules_from.map(|source| source.kind)).collect()
    }

    pub fn notice(&self) -> Option<String> {
        self.set.clock().notice()
    }

    pub fn read_rule(&self, input: Input<'a, '_>) -> Option<TimeRule<'a, E>> {
        TimeRule::of(self.set.reader.list_item(input, false)?)
    }

    pub fn read_rule_object(&self, object: Json<'a>, now: i64) -> Result<TimeRule<'a, E>, Faults> {
        let api_version = self.rules_from.map_or("", |source| source.kind.api_version);
        let rule = self.set.reader.one_rule(object, api_version, now)?;
        TimeRule::of(rule).ok_or_else(|| Faults::whole("spec.schedule is required".to_owned()))
    }

    pub fn timetable(&self, objects: &[Json<'a>]) -> Timetable<'a> {
        self.set.add_to(Timetable::default(), objects)
    }

    pub fn decide_rule_object(&self, context: &Context<'a>) -> Option<Result<Decision<'a>, Stop>> {
        self.set.decide_rule_object(context)
    }

    pub fn now(&self, context: &Context<'_>) -> i64 {
        self.set.clock().now(context)
    }

    pub fn evaluate(
        &self,
        context: &Context<'a>,
        mut concerns: impl FnMut(Json<'a>) -> Result<bool, Stop>,
    ) -> Result<Evaluation<'a, E>, Stop> {
        self.set.evaluate(|rule| Ok(Standing::unless(concerns(rule)?)), context)
    }
}

#[doc(hidden)]
impl<'a, E> Evaluation<'a, E> {
    pub fn of(rules: Vec<Scoped<'a, E>>, now: i64, context: &Context<'a>) -> Self {
        Self::at(rules, now, overriding::Suspension::of(None, None, now, context).until, context)
    }

    pub fn stamp_with(
        &self,
        keys: &TimeKeys,
        decision: &mut Decision<'_>,
        context: &Context<'_>,
    ) -> Result<(), Stop> {
        self.annotate(keys, decision, context)
    }

    pub fn stamp(&self, decision: &mut Decision<'a>) -> Result<(), Stop>
    where
        E: Effect<'a>,
    {
        decision.reasons.extend(self.reasons().map(|reason| reason.to_string()));
        self.write(&E::ANNOTATIONS, decision)
    }
}

#[doc(hidden)]
impl<'a> Rules<'a> {
    /// Namespace, if a rule's scope needs it.
    pub fn reads(self) -> Option<Kind<'a>> {
        self.unread()
            .any(|rule| Selector::is_narrowing(rule.get("namespaceSelector")))
            .then_some(Kind::NAMESPACE)
    }

    pub fn matching<T>(
        self,
        context: &Context<'a>,
        labels: &Labels<'_>,
        mut concerns: impl FnMut(Json<'a>) -> Result<bool, Stop>,
        read: impl FnMut(Input<'a, '_>) -> Option<T>,
    ) -> Result<Vec<T>, Stop> {
        let mut miss = |rule| Ok(Standing::unless(concerns(rule)?));
        let Selection { in_scope, failed_read, .. } = self.select(context, Some(labels), &mut miss, read)?;
        failed_read.map_or(Ok(in_scope), |cause| Err(Stop::ReadFailed(cause)))
    }
}

#[doc(hidden)]
impl Clock<'_> {
    /// Whether a rule with this schedule, or with none, holds at an instant. The trace is told.
    pub fn holds(rule: RuleId<'_>, schedule: Option<&Schedule>, instant: i64, context: &Context<'_>) -> bool {
        let Some(schedule) = schedule else { return true };
        context.consider(rule, || Standing::of(schedule, instant));
        schedule.is_open(instant)
    }
}

#[doc(hidden)]
impl RuleSource<'_> {
    /// Warns if the rule object being admitted is not one that this source reads.
    pub fn warn_if_unread(self, context: &Context<'_>) {
        if let Some(why) = self.why_unread(&context.request) {
            context.warn(format!("this {} has no effect: {why}", context.request.kind));
        }
    }
}
