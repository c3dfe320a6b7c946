//! Reads rules, from the settings and from rule objects.

use super::body::RuleBody;
use super::clock::Clock;
use super::objects::read_spec;
use super::scope::{SCOPED, Scope, Scoped, read_scope};
use crate::admission::RuleId;
use crate::json::Json;
use crate::kubernetes::selector::Selector;
use crate::reading::{Faults, Input};
use crate::schedule::instant;
use crate::text::{limits, names};

pub(super) struct Reader<'a, R: RuleBody<'a>> {
    pub clock: Clock<'a>,
    pub limits: R::Limits,
}

impl<'a, R: RuleBody<'a>> Reader<'a, R> {
    const WHEN: &'static [&'static str] =
        if R::OPTIONS.needs_schedule { Scope::WHEN.keys } else { Scope::OPTIONAL_SCHEDULE.keys };

    pub fn list_item(&self, input: Input<'a, '_>, is_object: bool) -> Option<Scoped<'a, R>> {
        let has_scope = R::OPTIONS.has_scope;
        let input =
            input.object(&[if has_scope { SCOPED } else { &[] }, Self::WHEN, R::KEYS, R::MORE_KEYS])?;
        let name = if has_scope { read_scope(input) } else { input.get("name").name(names::list_item) };
        self.rule(input, RuleId { name: name.unwrap_or_default(), is_object })
    }

    fn rule(&self, input: Input<'a, '_>, id: RuleId<'a>) -> Option<Scoped<'a, R>> {
        let scope = if R::OPTIONS.needs_schedule {
            input.get("schedule").required();
            Scope::read(input, id, &self.clock)
        } else {
            Scope { id, is_suspended: false, schedule: self.clock.read_windows(input.get("schedule")) }
        };
        Some(Scoped { scope, effect: R::read(input, id, &self.limits)? })
    }

    /// A rule object whose `spec` is one rule. With no `creationTimestamp`, it is being created `now`.
    pub fn one_rule(&self, object: Json<'a>, api_version: &str, now: i64) -> Result<Scoped<'a, R>, Faults> {
        const WIDENING: &[&str] = &["namespaces", "namespaceSelector"];
        let metadata = object.get("metadata");
        let keys = [
            Self::WHEN,
            Scope::IN_OBJECT.keys,
            R::KEYS,
            R::MORE_KEYS,
            WIDENING,
            R::ignored_keys(api_version),
        ];
        let mut rule = read_spec(object, |spec| {
            let spec = spec.required().object(&keys)?;
            for field in WIDENING.iter().filter_map(|key| spec.get(key).given()) {
                field.fault("is not allowed: a rule object reaches its own namespace only");
            }
            Selector::read(spec.get("selector"));
            self.rule(spec, RuleId { name: metadata.get("name").str_or_empty(), is_object: true })
        })?;
        if let Some(schedule) = &mut rule.scope.schedule {
            let created = instant::parse_now(metadata.get("creationTimestamp").str_or_empty());
            schedule.ignore_firings_before(created.unwrap_or(now));
        }
        Ok(rule)
    }

    /// A rule object that has `spec.rules`.
    pub fn list_of_rules(&self, object: Json<'a>) -> Result<Vec<Scoped<'a, R>>, Faults> {
        read_spec(object, |spec| {
            let list = spec.object(&[&["rules"]]).map(|spec| spec.get("rules"));
            let list = list.filter(|list| list.is_within(limits::RULES, "rules"));
            Some(list.map(|list| list.list(|rule| self.list_item(rule, true))).unwrap_or_default())
        })
    }
}
