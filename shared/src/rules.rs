//! Named rules with a scope. A request builds only the rules that apply to it.

use crate::cluster::Kind;
use crate::context::Context;
use crate::input::{Deferred, Input};
use crate::json::Json;
use crate::selector::{Labels, Selector};
use crate::{Stop, limits, names};

/// The keys that every scoped rule in the settings takes.
pub const SCOPED: &[&str] = &["name", "namespaces", "namespaceSelector", "selector"];

/// Checks a rule's name and scope, and gives the name.
pub fn read_scope<'a>(rule: Input<'a, '_>) -> Option<&'a str> {
    rule.get("namespaces").filled_list(|item| item.name(names::namespace));
    Selector::read(rule.get("namespaceSelector"));
    Selector::read(rule.get("selector"));
    rule.get("name").required().name(names::list_item)
}

/// A list of rules in the settings, not yet read.
#[derive(Clone, Copy)]
pub struct Rules<'a>(Deferred<'a>);

impl<'a> Rules<'a> {
    pub fn defer(input: Input<'a, '_>) -> Self {
        Self(input.defer_list(limits::RULES, "rules"))
    }

    /// Notes the faults of every rule in the list.
    pub fn check<T>(input: Input<'a, '_>, read: impl FnMut(Input<'a, '_>) -> Option<T>) {
        // `defer` has reported a list that is too long, or is none.
        if input.json.is_array() && input.json.items().count() <= limits::RULES {
            input.list(read);
            let names =
                input.items().filter_map(|rule| Some((rule.json.get("name").as_text()?, rule.get("name"))));
            Input::unique(names, "is not unique: an earlier rule has this name");
        }
    }

    pub fn unread(self) -> impl Iterator<Item = Json<'a>> {
        self.0.json.items()
    }

    pub fn read<T>(self, rule: Json<'a>, read: impl FnOnce(Input<'a, '_>) -> Option<T>) -> Result<T, Stop> {
        self.0.read(rule, read)
    }

    /// Namespace, if a rule's scope needs it.
    pub fn reads(self) -> Option<Kind<'a>> {
        self.unread()
            .any(|rule| Selector::is_narrowing(rule.get("namespaceSelector")))
            .then_some(Kind::NAMESPACE)
    }

    /// The rules in scope for the request and these labels. `concerns` is the policy's own quick
    /// test; it comes before `namespaceSelector`, to spare a cluster read.
    pub fn matching<T>(
        self,
        context: &Context<'a>,
        labels: &Labels<'_>,
        mut concerns: impl FnMut(Json<'a>) -> Result<bool, Stop>,
        mut read: impl FnMut(Input<'a, '_>) -> Option<T>,
    ) -> Result<Vec<T>, Stop> {
        let namespace = Some(context.request.namespace);
        let mut found = Vec::new();
        for rule in self.unread() {
            let namespaces = rule.get("namespaces");
            let in_scope = (!namespaces.is_array()
                || namespaces.items().any(|item| item.as_text() == namespace))
                && !Selector::rules_out(rule.get("selector"), labels)
                && concerns(rule)?
                && namespace_matches(rule.get("namespaceSelector"), context)?;
            if in_scope {
                found.push(self.read(rule, &mut read)?);
            }
        }
        Ok(found)
    }
}

fn namespace_matches(selector: Json<'_>, context: &Context<'_>) -> Result<bool, Stop> {
    Ok(!Selector::is_narrowing(selector)
        || context.namespace()?.is_some_and(|(_, labels)| !Selector::rules_out(selector, labels)))
}
