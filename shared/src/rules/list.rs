//! Named rules with a scope. A request builds only the rules that apply to it.

use crate::admission::{Context, RuleId, Standing};
use crate::contract::Schema;
use crate::json::Json;
use crate::kubernetes::selector::{Labels, Selector};
use crate::reading::{Deferred, Input};
use crate::text::{Stop, limits, names};

pub(super) type OwnMiss<'f, 'a> = &'f mut dyn FnMut(Json<'a>) -> Result<Option<Standing>, Stop>;

/// A list of rules in the settings, not yet read.
#[derive(Clone, Copy)]
pub struct Rules<'a>(Deferred<'a>);

impl<'a> Rules<'a> {
    pub fn schema(rule: Schema) -> Schema {
        rule.list().at_most(limits::RULES)
    }

    pub fn defer(input: Input<'a, '_>) -> Self {
        Self(input.defer_list(limits::RULES, "rules"))
    }

    /// Notes the faults of every rule in the list, and each name that is used twice.
    pub fn check<T>(input: Input<'a, '_>, read: impl FnMut(Input<'a, '_>) -> Option<T>) {
        if Self::check_each(input, read) {
            let names =
                input.items().filter_map(|rule| Some((rule.json.get("name").as_text()?, rule.get("name"))));
            Input::unique(names, "is not unique: an earlier rule has this name");
        }
    }

    /// False for a list that is too long, or is none. `defer` has reported that.
    pub(super) fn check_each<T>(input: Input<'a, '_>, read: impl FnMut(Input<'a, '_>) -> Option<T>) -> bool {
        let is_usable = input.json.is_array() && input.json.items().count() <= limits::RULES;
        if is_usable {
            input.list(read);
        }
        is_usable
    }

    pub fn unread(self) -> impl Iterator<Item = Json<'a>> {
        self.0.json.items()
    }

    pub fn read<T>(self, rule: Json<'a>, read: impl FnOnce(Input<'a, '_>) -> Option<T>) -> Result<T, Stop> {
        self.0.read(rule, read)
    }

    /// The rules in scope. It goes on after a failed read. Rules that have no scope of their own get no `labels`.
    pub(super) fn select<T>(
        self,
        context: &Context<'a>,
        labels: Option<&Labels<'_>>,
        own_miss: OwnMiss<'_, 'a>,
        mut read: impl FnMut(Input<'a, '_>) -> Option<T>,
    ) -> Result<Selection<T>, Stop> {
        let mut selection = Selection {
            in_scope: Vec::new(),
            undecided: Vec::new(),
            failed_read: None,
            lacks_rule_objects: false,
        };
        for rule in self.unread() {
            let miss = match labels {
                Some(labels) => miss(rule, labels, context, own_miss),
                None => own_miss(rule),
            };
            let standing = match miss {
                Ok(Some(standing)) => standing,
                Ok(None) => {
                    selection.in_scope.push(self.read(rule, &mut read)?);
                    Standing::Applied { until: None }
                }
                Err(Stop::ReadFailed(cause)) => {
                    selection.undecided.push(self.read(rule, &mut read)?);
                    selection.failed_read = Some(cause.clone());
                    Standing::Unevaluated { cause }
                }
                Err(refusal) => return Err(refusal),
            };
            if context.is_traced() && labels.is_some() {
                let name = rule.get("name").as_text().unwrap_or_default();
                context.consider(RuleId { name, is_object: false }, || standing);
            }
        }
        Ok(selection)
    }
}

pub(super) struct Selection<T> {
    pub in_scope: Vec<T>,
    /// The rules that may be in scope, for all that could be read.
    pub undecided: Vec<T>,
    pub failed_read: Option<String>,
    /// Whether it is rules from outside the settings that could not be read.
    pub lacks_rule_objects: bool,
}

impl<T> Selection<T> {
    /// Rules from outside the settings, or the failure to read them.
    pub fn add(&mut self, found: Result<impl IntoIterator<Item = T>, Stop>) -> Result<(), Stop> {
        match found {
            Ok(rules) => self.in_scope.extend(rules),
            Err(Stop::ReadFailed(cause)) => {
                self.failed_read = Some(cause);
                self.lacks_rule_objects = true;
            }
            Err(rejection) => return Err(rejection),
        }
        Ok(())
    }
}

/// The first thing that keeps a rule from being in scope.
fn miss<'a>(
    rule: Json<'a>,
    labels: &Labels<'_>,
    context: &Context<'a>,
    own_miss: OwnMiss<'_, 'a>,
) -> Result<Option<Standing>, Stop> {
    Ok(if !context.install.is_selected {
        Some(Standing::Unselected)
    } else if is_for_other_namespaces(rule, context.request.namespace) {
        Some(Standing::OtherNamespace)
    } else if Selector::rules_out(rule.get("selector"), labels) {
        Some(Standing::SelectorMisses)
    } else if let Some(miss) = own_miss(rule)? {
        Some(miss)
    } else if !namespace_matches(rule.get("namespaceSelector"), context)? {
        Some(Standing::NamespaceSelectorMisses)
    } else {
        None
    })
}

#[inline]
pub(super) fn is_for_other_namespaces(rule: Json<'_>, namespace: &str) -> bool {
    let listed = rule.get("namespaces");
    let matches =
        |item: Json<'_>| item.as_text().is_some_and(|pattern| names::matches_namespace(pattern, namespace));
    listed.is_array() && !listed.items().any(matches)
}

pub(super) fn namespace_matches(selector: Json<'_>, context: &Context<'_>) -> Result<bool, Stop> {
    Ok(!Selector::is_narrowing(selector)
        || context.namespace()?.is_some_and(|(_, labels)| !Selector::rules_out(selector, labels)))
}
