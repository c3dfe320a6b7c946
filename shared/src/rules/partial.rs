//! What can still be decided after a read has failed. A closed window and an object's own suspension need no read.

use super::evaluation::{Evaluation, Undecided};
use super::list::Selection;
use super::scope::Scoped;
use crate::admission::{Context, Standing};
use crate::kubernetes::request::annotation;
use crate::schedule::instant::parse_now;
use crate::text::Stop;
use crate::text::keys::RecordKeys;

/// The rules for one request, as far as they could be found.
pub(super) struct Partial<'a, E> {
    pub selection: Selection<Scoped<'a, E>>,
    pub cause: String,
    pub names_in_settings: Vec<&'a str>,
    pub suspended_until: Option<i64>,
}

impl<'a, E> Partial<'a, E> {
    pub fn evaluate(
        self,
        keys: &RecordKeys,
        now: i64,
        context: &Context<'a>,
    ) -> Result<Evaluation<'a, E>, Stop> {
        let Self { selection, cause, names_in_settings, suspended_until } = self;
        let Selection { in_scope: mut rules, undecided, lacks_rule_objects, .. } = selection;
        let stored = context.request.old.unwrap_or(context.request.object);
        let stored_due = annotation(stored, &context.own_key(keys.due)).and_then(|due| parse_now(due).ok());
        let stored_rules = annotation(stored, &context.own_key(keys.rules)).unwrap_or_default();
        let was_in_scope = [keys.due, keys.rules, keys.baseline]
            .iter()
            .any(|key| annotation(stored, &context.own_key(key)).is_some());
        if !was_in_scope && rules.is_empty() {
            return Err(Stop::ReadFailed(cause));
        }

        let (open, closed): (Vec<_>, Vec<_>) = undecided.into_iter().partition(|rule| rule.is_open(now));
        if was_in_scope {
            rules.extend(closed);
        }
        let mut evaluation = Evaluation::at(rules, now, suspended_until, context);
        evaluation.also_due(suspended_until);
        let are_all_closed = was_in_scope && open.is_empty() && !lacks_rule_objects;
        if suspended_until.is_some() || are_all_closed {
            return Ok(evaluation);
        }

        for rule in &open {
            context.consider(rule.scope.id, || Standing::Unevaluated { cause: cause.clone() });
            if was_in_scope {
                evaluation.also_due(rule.next_change(now));
            }
        }
        // A due time that has passed stays, so that the waker tries again.
        let is_due = stored_due.is_some_and(|due| due <= now);
        if is_due || lacks_rule_objects {
            evaluation.also_due(stored_due);
        }
        let is_open = |name: &str| open.iter().any(|rule| rule.scope.id.name == name);
        let is_unread = |name: &str| lacks_rule_objects && !names_in_settings.contains(&name);
        let were_in_force: Vec<_> = stored_rules
            .split(',')
            .filter(|name| !name.is_empty() && (is_open(name) || is_unread(name)))
            .collect();
        let may_have_closed = is_due && !were_in_force.iter().any(|name| is_open(name));
        let open = (!lacks_rule_objects).then(|| open.into_iter().map(|rule| rule.effect).collect());
        evaluation.undecided = Some(Undecided { cause, open, were_in_force, may_have_closed });
        Ok(evaluation)
    }
}
