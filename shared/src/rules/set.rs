//! A policy's rules: it loads them from the settings and the cluster, scopes them to a request, and evaluates them.

use super::body::{ObjectForm, RuleBody};
use super::clock::Clock;
use super::evaluation::Evaluation;
use super::list::{OwnMiss, Rules, Selection, is_for_other_namespaces};
use super::objects::RuleSource;
use super::overriding::{self, Suspension, too_large};
use super::partial::Partial;
use super::reader::Reader;
use super::scope::Scoped;
use super::status;
use super::stored::StoredRules;
use crate::admission::{Context, Decision, Refusal, Standing, Timetable, Timing};
use crate::json::Json;
use crate::kubernetes::cluster::Kind;
use crate::kubernetes::selector::{Labels, Selector};
use crate::reading::Input;
use crate::schedule::duration;
use crate::text::{Stop, limits};

/// Several methods take `own_miss`, the policy's quick test of a rule that has not been read. It says why the rule
/// is not for the request's object, if it is not, and so spares reading the rule and the Namespace.
pub struct RuleSet<'a, R: RuleBody<'a>> {
    /// The whole settings.
    pub json: Json<'a>,
    pub(super) list: Rules<'a>,
    pub(super) source: Option<RuleSource<'a>>,
    pub(super) reader: Reader<'a, R>,
    has_namespace_overrides: bool,
    /// In seconds.
    maximum_suspension: Option<i64>,
}

impl<'a, R: RuleBody<'a>> RuleSet<'a, R> {
    /// It leaves each rule for a request that it applies to.
    pub fn read(settings: Input<'a, '_>, clock: Clock<'a>, limits: R::Limits) -> Self {
        let source = R::OPTIONS.objects.and_then(|options| {
            let source = settings.get("rulesFrom").given()?;
            match options.form {
                ObjectForm::OneRule { limits_key } if !settings.get(limits_key).is_given() => {
                    settings
                        .get(limits_key)
                        .fault("is required with rulesFrom, because tenants write rule objects");
                }
                ObjectForm::ListOfRules if source.json.is_object() => {
                    source.get("namespace").required();
                }
                ObjectForm::OneRule { .. } | ObjectForm::ListOfRules => {}
            }
            RuleSource::read(source)
        });
        Self {
            json: settings.json,
            list: Rules::defer(settings.get(R::OPTIONS.list_key)),
            source,
            reader: Reader { clock, limits },
            has_namespace_overrides: R::OPTIONS.owners_may_suspend
                && settings.get("namespaceOverrides").flag() == Some(true),
            maximum_suspension: match R::OPTIONS.owners_may_suspend {
                true => settings.get("maximumSuspension").parsed(|text| duration::parse(text, 60)),
                false => None,
            },
        }
    }

    /// Notes the faults that [`Self::read`] has left for later.
    pub fn check(&self, settings: Input<'a, '_>) {
        let list = settings.get(R::OPTIONS.list_key);
        let read = |rule: Input<'a, '_>| self.reader.list_item(rule, false);
        if R::OPTIONS.has_scope {
            Rules::check(list, read);
        } else {
            Rules::check_each(list, read);
        }
        Selector::read(settings.get("rulesFromNamespaces"));
    }

    pub fn clock(&self) -> &Clock<'a> {
        &self.reader.clock
    }

    pub fn limits(&self) -> &R::Limits {
        &self.reader.limits
    }

    /// The rules in the settings, as they are written.
    pub fn unread(&self) -> impl Iterator<Item = Json<'a>> + use<'a, R> {
        self.list.unread()
    }

    /// The same, each with what it says.
    pub fn in_settings(&self) -> impl Iterator<Item = (Json<'a>, Scoped<'a, R>)> {
        let read = |rule: Input<'a, '_>| self.reader.list_item(rule, false);
        self.unread().filter_map(move |written| Some((written, self.list.read(written, read).ok()?)))
    }

    fn stored(&self) -> Option<StoredRules<'_, 'a, R>> {
        Some(StoredRules {
            options: R::OPTIONS.objects?,
            source: self.source?,
            namespaces: self.json.get("rulesFromNamespaces"),
            in_settings: self.unread().count(),
            reader: &self.reader,
        })
    }

    /// Adds the schedules in the settings, and in those of these objects that it would read.
    pub fn add_to(&self, mut timetable: Timetable<'a>, objects: &[Json<'a>]) -> Timetable<'a> {
        let mut add = |prefix: &str, rules: Vec<Scoped<'a, R>>| {
            for (position, Scoped { scope, .. }) in rules.into_iter().enumerate() {
                let name = format!("{prefix}{}", scope.name_at(position));
                let timing = |schedule| Timing { name, is_suspended: scope.is_suspended, schedule };
                timetable.entries.extend(scope.schedule.map(timing));
            }
        };
        add("", self.in_settings().map(|(_, rule)| rule).collect());
        let Some(stored) = self.stored() else { return timetable };
        for listed in stored.source.among(objects) {
            let prefix = match stored.options.form {
                ObjectForm::OneRule { .. } => format!("{}/", listed.namespace),
                ObjectForm::ListOfRules => format!("{}/{}/", listed.namespace, listed.name),
            };
            // One that is not in a cluster yet has no creation time, and so misses no firing.
            match stored.read(listed.object, i64::MIN) {
                Ok(rules) => add(&prefix, rules),
                Err(faults) => timetable.invalid.push((listed.object, faults)),
            }
        }
        timetable
    }

    /// The decision on the request's object if it is a rule object: no rule applies to those.
    pub fn decide_rule_object(&self, context: &Context<'a>) -> Option<Result<Decision<'a>, Stop>> {
        let request = &context.request;
        if self.source.is_some_and(|source| source.kind.is_kind_of(request)) {
            let stored = self.stored()?;
            return Some(if request.is_terminating() {
                Ok(Decision::unchanged(context))
            } else {
                stored.admit(context)
            });
        }
        let due_key = R::OPTIONS.keys?.due;
        Kind::of(R::OPTIONS.objects?.own_kind?).is_kind_of(request).then(|| {
            let why = "the policy's rulesFrom does not name this kind";
            status::decide_unread(why, due_key, self.clock().now(context), context)
        })
    }

    /// The whole review of a policy that overrides fields. It is no gate, so it denies only a bad rule object.
    pub fn review_overriding(
        &self,
        context: &Context<'a>,
        apply: impl FnOnce() -> Result<Decision<'a>, Stop>,
    ) -> Result<Decision<'a>, Refusal> {
        match self.decide_rule_object(context) {
            Some(outcome) => Ok(outcome?),
            None => overriding::conclude(apply(), context),
        }
    }

    fn select(
        &self,
        labels: &Labels<'_>,
        own_miss: OwnMiss<'_, 'a>,
        context: &Context<'a>,
    ) -> Result<Selection<Scoped<'a, R>>, Stop> {
        let mut miss = |rule: Json<'a>| {
            let is_suspended = R::OPTIONS.needs_schedule && rule.get("suspend").as_bool() == Some(true);
            if is_suspended { Ok(Some(Standing::Suspended)) } else { own_miss(rule) }
        };
        let read = |rule: Input<'a, '_>| self.reader.list_item(rule, false);
        let labels = R::OPTIONS.has_scope.then_some(labels);
        let mut selection = self.list.select(context, labels, &mut miss, read)?;
        if let Some(stored) = self.stored() {
            selection.add(stored.load(&mut miss, context))?;
        }
        Ok(selection)
    }

    /// The rules in scope for the request and these labels, in their order, whatever the time.
    pub fn matching(
        &self,
        labels: &Labels<'_>,
        mut own_miss: impl FnMut(Json<'a>) -> Result<Option<Standing>, Stop>,
        context: &Context<'a>,
    ) -> Result<Vec<Scoped<'a, R>>, Stop> {
        let Selection { in_scope, failed_read, .. } = self.select(labels, &mut own_miss, context)?;
        failed_read.map_or(Ok(in_scope), |cause| Err(Stop::ReadFailed(cause)))
    }

    /// The rules in the settings that are not suspended and may be for this namespace, each as it is written too.
    /// It reads nothing from the cluster, and leaves both selectors to a policy that must test old and new labels.
    pub fn for_namespace(
        &self,
        namespace: &str,
        mut own_miss: impl FnMut(Json<'a>) -> Option<Standing>,
        mut note_miss: impl FnMut(Json<'a>, Standing),
    ) -> Result<Vec<(Json<'a>, Scoped<'a, R>)>, Stop> {
        let mut found = Vec::new();
        for rule in self.unread() {
            let miss = if is_for_other_namespaces(rule, namespace) {
                Some(Standing::OtherNamespace)
            } else if rule.get("suspend").as_bool() == Some(true) {
                Some(Standing::Suspended)
            } else {
                own_miss(rule)
            };
            match miss {
                Some(standing) => note_miss(rule, standing),
                None => found.push((rule, self.list.read(rule, |rule| self.reader.list_item(rule, false))?)),
            }
        }
        Ok(found)
    }

    /// The rules for the request's object as they stand now, and when that changes.
    pub fn evaluate(
        &self,
        own_miss: impl FnMut(Json<'a>) -> Result<Option<Standing>, Stop>,
        context: &Context<'a>,
    ) -> Result<Evaluation<'a, R>, Stop> {
        let mut evaluation = self.evaluate_what_is_known(own_miss, context)?;
        evaluation.undecided.take().map_or(Ok(evaluation), |undecided| Err(Stop::ReadFailed(undecided.cause)))
    }

    /// [`Self::evaluate`], for a policy that can act on part of the rules after a failed read.
    pub fn evaluate_what_is_known(
        &self,
        own_miss: impl FnMut(Json<'a>) -> Result<Option<Standing>, Stop>,
        context: &Context<'a>,
    ) -> Result<Evaluation<'a, R>, Stop> {
        self.evaluate_with(Ok(None), own_miss, context)
    }

    /// The same, with one more rule that the policy has found by itself, or has failed to read.
    pub fn evaluate_with(
        &self,
        further: Result<Option<Scoped<'a, R>>, Stop>,
        mut own_miss: impl FnMut(Json<'a>) -> Result<Option<Standing>, Stop>,
        context: &Context<'a>,
    ) -> Result<Evaluation<'a, R>, Stop> {
        let now = self.clock().now(context);
        let mut selection = self.select(&context.request.labels, &mut own_miss, context)?;
        selection.add(further)?;
        let size = context.request.object.raw().len();
        if R::OPTIONS.keys.is_some()
            && size > limits::OVERRIDDEN_OBJECT_BYTES
            && !selection.in_scope.is_empty()
        {
            context.warn(format!("no rule applies: {}", too_large(size, limits::OVERRIDDEN_OBJECT_BYTES)));
            selection.in_scope.clear();
        }
        let Suspension { until: suspended_until, counts_from } =
            self.suspension(&mut selection, now, context);
        let mut evaluation = match (selection.failed_read.take(), R::OPTIONS.keys) {
            (None, _) => Evaluation::at(selection.in_scope, now, suspended_until, context),
            (Some(cause), None) => return Err(Stop::ReadFailed(cause)),
            (Some(cause), Some(keys)) => {
                let names_in_settings = self.unread().filter_map(|rule| rule.get("name").as_text()).collect();
                Partial { selection, cause, names_in_settings, suspended_until }
                    .evaluate(&keys, now, context)?
            }
        };
        if !evaluation.in_force.is_empty() {
            evaluation.also_due(counts_from);
        }
        Ok(evaluation)
    }

    /// If the Namespace cannot be read, the open rules become undecided, since it may have suspended them.
    fn suspension(
        &self,
        selection: &mut Selection<Scoped<'a, R>>,
        now: i64,
        context: &Context<'a>,
    ) -> Suspension {
        if !R::OPTIONS.owners_may_suspend {
            return Suspension::default();
        }
        let may_have_rules = !selection.in_scope.is_empty() || selection.failed_read.is_some();
        let namespace =
            if self.has_namespace_overrides && may_have_rules { context.namespace() } else { Ok(None) };
        let namespace = namespace.unwrap_or_else(|failure| {
            let must_wait = |rule: &mut Scoped<'a, R>| rule.is_open(now) && !rule.effect.only_adds();
            selection.undecided.extend(selection.in_scope.extract_if(.., must_wait));
            if !selection.undecided.is_empty() {
                selection.failed_read = Some(failure.into_message());
            }
            None
        });
        Suspension::of(namespace.map(|(namespace, _)| *namespace), self.maximum_suspension, now, context)
    }
}
