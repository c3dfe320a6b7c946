//! The rules in rule objects: loading them for a request, and admitting the objects themselves.

use super::body::{ObjectForm, ObjectOptions, RuleBody, WhenInvalid};
use super::list::{OwnMiss, namespace_matches};
use super::objects::{RuleSource, check_size, refuse_if_changed};
use super::reader::Reader;
use super::scope::Scoped;
use super::status;
use crate::admission::{Context, Decision, Listed, RuleId, Standing};
use crate::json::Json;
use crate::kubernetes::request::annotation;
use crate::kubernetes::selector::Selector;
use crate::reading::Faults;
use crate::text::message::quote;
use crate::text::{Stop, limits};

pub(super) struct StoredRules<'r, 'a, R: RuleBody<'a>> {
    pub source: RuleSource<'a>,
    pub options: ObjectOptions,
    /// The selector in `rulesFromNamespaces`, not yet built.
    pub namespaces: Json<'a>,
    /// How many rules the settings have.
    pub in_settings: usize,
    pub reader: &'r Reader<'a, R>,
}

fn listed_rules(object: Json<'_>) -> impl Iterator<Item = Json<'_>> {
    object.at(&["spec", "rules"]).items()
}

impl<'a, R: RuleBody<'a>> StoredRules<'_, 'a, R> {
    pub fn read(&self, object: Json<'a>, now: i64) -> Result<Vec<Scoped<'a, R>>, Faults> {
        match self.options.form {
            ObjectForm::OneRule { .. } => {
                Ok(vec![self.reader.one_rule(object, self.source.kind.api_version, now)?])
            }
            ObjectForm::ListOfRules => self.reader.list_of_rules(object),
        }
    }

    /// Those that are in scope for the request.
    pub fn load(&self, own_miss: OwnMiss<'_, 'a>, context: &Context<'a>) -> Result<Vec<Scoped<'a, R>>, Stop> {
        match self.options.form {
            ObjectForm::OneRule { .. } => self.load_in_own_namespace(own_miss, context),
            ObjectForm::ListOfRules => self.load_lists(own_miss, context),
        }
    }

    fn load_lists(
        &self,
        own_miss: OwnMiss<'_, 'a>,
        context: &Context<'a>,
    ) -> Result<Vec<Scoped<'a, R>>, Stop> {
        let objects = self.source.objects(self.source.namespace.unwrap_or_default(), context)?;
        let count = self.in_settings + objects.iter().flat_map(|listed| listed_rules(listed.object)).count();
        if count > limits::RULES {
            return Err(Stop::reject(limits::exceeded(count, "rules", limits::RULES)));
        }
        let mut in_scope = Vec::new();
        for listed in objects {
            let rules = self.reader.list_of_rules(listed.object);
            let rules =
                rules.or_else(|faults| self.on_invalid(listed, &faults, context).map(|()| Vec::new()))?;
            for (rule, written) in rules.into_iter().zip(listed_rules(listed.object)) {
                if own_miss(written)?.is_none() {
                    in_scope.push(rule);
                }
            }
        }
        Ok(in_scope)
    }

    fn load_in_own_namespace(
        &self,
        own_miss: OwnMiss<'_, 'a>,
        context: &Context<'a>,
    ) -> Result<Vec<Scoped<'a, R>>, Stop> {
        let namespace = context.request.enclosing_namespace();
        let is_read = context.install.is_selected
            && !namespace.is_empty()
            && self.source.namespace.is_none_or(|only| only == namespace)
            && namespace_matches(self.namespaces, context)?;
        if !is_read {
            return Ok(Vec::new());
        }
        let selector_misses =
            |object: Json<'_>| Selector::rules_out(object.at(&["spec", "selector"]), &context.request.labels);
        let mut count = 0;
        let objects = self.source.objects_among(namespace, context, &mut |object| {
            count += 1;
            context.is_traced() || !selector_misses(object)
        })?;
        if count > limits::RULES {
            let excess =
                limits::exceeded(count, &format!("{} objects", self.source.kind.kind), limits::RULES);
            return Err(Stop::reject(format!(
                "in namespace {}, {excess} rules; delete some",
                quote(namespace)
            )));
        }
        let mut rules = Vec::new();
        for listed in objects {
            let is_missed = context.is_traced() && selector_misses(listed.object);
            let miss = if is_missed {
                Ok(Some(Standing::SelectorMisses))
            } else {
                own_miss(listed.object.get("spec"))
            };
            match miss {
                Ok(Some(standing)) => context.consider(id_of(listed), || standing),
                Ok(None) => rules.extend(self.usable(listed, context)?),
                Err(Stop::ReadFailed(cause)) => {
                    let rule = self.usable(listed, context)?;
                    rules.extend(rule.and_then(|rule| self.as_before(rule, cause, context)));
                }
                Err(rejection) => return Err(rejection),
            }
        }
        context.note_matches(&mut rules.iter().map(|rule| rule.scope.id.name));
        Ok(rules)
    }

    fn usable(&self, listed: Listed<'a>, context: &Context<'a>) -> Result<Option<Scoped<'a, R>>, Stop> {
        let now = self.reader.clock.now(context);
        let rule = self.reader.one_rule(listed.object, self.source.kind.api_version, now);
        rule.map(Some).or_else(|faults| self.on_invalid(listed, &faults, context).map(|()| None))
    }

    fn on_invalid(&self, listed: Listed<'a>, faults: &Faults, context: &Context<'a>) -> Result<(), Stop> {
        let kind = self.source.kind.kind;
        let Listed { namespace, name, .. } = listed;
        if self.options.when_invalid == WhenInvalid::FailTheRead {
            return Err(Stop::ReadFailed(format!("{kind} {namespace}/{name} is not valid: {faults}")));
        }
        context.warn(format!("skipped {kind} {}, which is not valid: {faults}", quote(name)));
        context.consider(id_of(listed), || Standing::Invalid { faults: faults.to_string() });
        Ok(())
    }

    /// A rule whose scope cannot be told counts only if the stored object lists it as in force.
    fn as_before(&self, rule: Scoped<'a, R>, cause: String, context: &Context<'a>) -> Option<Scoped<'a, R>> {
        let id = rule.scope.id;
        let title = format!("{} {}", self.source.kind.kind, quote(id.name));
        let stored = context.request.old.unwrap_or(context.request.object);
        let in_force = R::OPTIONS.keys.and_then(|keys| annotation(stored, &context.own_key(keys.rules)));
        if in_force.unwrap_or_default().split(',').any(|name| name == id.name) {
            context.warn(format!("{title} cannot be evaluated, and is taken to apply as before: {cause}"));
            return Some(rule);
        }
        context.warn(format!("skipped {title}, which cannot be evaluated: {cause}"));
        context.consider(id, || Standing::Unevaluated { cause });
        None
    }

    /// The decision on a write to one of these objects.
    pub fn admit(&self, context: &Context<'a>) -> Result<Decision<'a>, Stop> {
        let request = &context.request;
        if self.options.form != ObjectForm::ListOfRules {
            check_size(request)?;
        }
        let now = self.reader.clock.now(context);
        let due_key = R::OPTIONS.keys.map(|keys| keys.due);
        let rules = self.read(request.object, now);
        let why_unread = self.why_unread(context);
        let is_another_installs = why_unread.is_some()
            && due_key.is_some_and(|key| status::is_read_by_another_install(key, context));
        if let (Some(why), false) = (&why_unread, is_another_installs) {
            context.warn(format!("this {} has no effect: {why}", request.kind));
        }
        match (&rules, &why_unread) {
            (Err(faults), _) if !is_another_installs => refuse_if_changed(faults, context)?,
            (Ok(rules), None) => {
                self.check_room(context)?;
                rules.iter().for_each(|rule| rule.effect.warn_author(context));
            }
            _ => {}
        }
        let scope = rules.map(|rules| rules.into_iter().next().map(|rule| rule.scope)).transpose();
        match (due_key, why_unread, scope) {
            (Some(due_key), Some(why), _) => status::decide_unread(&why, due_key, now, context),
            (Some(due_key), None, Some(scope)) => status::decide(scope, due_key, now, context),
            _ => Ok(Decision::unchanged(context)),
        }
    }

    fn why_unread(&self, context: &Context<'a>) -> Option<String> {
        self.source.why_unread(&context.request).or_else(|| {
            matches!(namespace_matches(self.namespaces, context), Ok(false))
                .then(|| "its namespace lacks the labels of the policy's rulesFromNamespaces".to_owned())
        })
    }

    /// Refuses a rule object that would take the rules past their limit. In an outage it passes.
    fn check_room(&self, context: &Context<'a>) -> Result<(), Stop> {
        let request = &context.request;
        let is_list = self.options.form == ObjectForm::ListOfRules;
        let count = |object: Json<'_>| if is_list { listed_rules(object).count() } else { 1 };
        let own = count(request.object);
        if request.old.is_some_and(|old| count(old) >= own) || !is_list && self.source.name.is_some() {
            return Ok(());
        }
        let mut others = self.source.objects(request.namespace, context).unwrap_or_default();
        others.retain(|listed| listed.name != request.name);
        let in_objects = own + others.iter().map(|listed| count(listed.object)).sum::<usize>();
        let all = in_objects + if is_list { self.in_settings } else { 0 };
        if all <= limits::RULES {
            return Ok(());
        }
        Err(Stop::reject(if is_list {
            format!("with this {}, {}", request.kind, limits::exceeded(all, "rules", limits::RULES))
        } else {
            let excess = limits::exceeded(all, &format!("{} objects", request.kind), limits::RULES);
            format!("with this one, the namespace's {excess}; delete some")
        }))
    }
}

fn id_of(listed: Listed<'_>) -> RuleId<'_> {
    RuleId { name: listed.name, is_object: true }
}
