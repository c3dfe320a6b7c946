//! When deploys are frozen, for programs that tell people ahead of a write.

use wherewhen_shared::admission::Standing;
use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::request::group_of;
use wherewhen_shared::kubernetes::selector::{Labels, Selector};
use wherewhen_shared::reading::{Faults, Reading};
use wherewhen_shared::rules::Scoped;

use crate::freezes::{Frozen, frozen_at};
use crate::rule::{self, Freeze};
use crate::settings::Settings;
use crate::unfreeze::{Lift, Unfreeze};
use crate::write::Write;

/// What someone wants to deploy.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    /// `None` for a cluster-wide object.
    pub namespace: Option<Json<'a>>,
    /// One stored object, with its plural. Without it, anything in the namespace.
    pub object: Option<(Json<'a>, &'a str)>,
}

/// The rules that would refuse a change of the subject's object, or with none any write in its namespace.
pub struct Outlook<'a> {
    rules: Vec<Scoped<'a, Freeze<'a>>>,
    unfreeze: Option<Unfreeze<'a>>,
    subject: Subject<'a>,
}

impl<'a> Outlook<'a> {
    pub fn of(settings: Json<'a>, subject: Subject<'a>) -> Result<Self, Faults> {
        let settings = Reading::strict(settings).of(settings, |input| Some(Settings::read(input)))?;
        let name =
            subject.namespace.map_or("", |namespace| namespace.at(&["metadata", "name"]).str_or_empty());
        let namespace_labels = subject.namespace.map(Labels::of);
        let is_concerned = |rule: Json<'a>| {
            let by_namespace = rule.get("namespaceSelector");
            let is_in_namespace = !Selector::is_narrowing(by_namespace)
                || namespace_labels.as_ref().is_some_and(|labels| !Selector::rules_out(by_namespace, labels));
            is_in_namespace
                && subject.object.is_none_or(|(object, plural)| {
                    rule::targets(rule, plural, group_of(object.get("apiVersion").str_or_empty()))
                        && !Selector::rules_out(rule.get("selector"), &Labels::of(object))
                })
        };
        let found =
            settings.rules.for_namespace(name, |rule| Standing::unless(is_concerned(rule)), |_, _| {});
        let found = found.map_err(|stop| Faults::whole(stop.into_message()))?;
        let rules = found.into_iter().map(|(_, rule)| rule);
        let rules =
            rules.filter(|rule| subject.object.is_none() || rule.effect.denies(Write::Change)).collect();
        Ok(Self { rules, unfreeze: settings.unfreeze, subject })
    }

    /// Whether or not it is lifted.
    pub fn frozen_at(&self, instant: i64) -> Option<Frozen<'a>> {
        frozen_at(&self.rules.iter().collect::<Vec<_>>(), instant)
    }

    /// The unfreeze that lasts longest.
    pub fn lift_at(&self, instant: i64) -> Option<Lift<'a>> {
        let unfreeze = self.unfreeze.as_ref()?;
        let on_object = self.subject.object.and_then(|(object, _)| unfreeze.lift_on(object, instant));
        let on_namespace =
            self.subject.namespace.and_then(|namespace| unfreeze.lift_on_namespace(namespace, instant));
        on_object.into_iter().chain(on_namespace).max_by_key(|lift| lift.until)
    }

    /// The first instant from this one on at which a rule is open.
    pub fn next_freeze(&self, from: i64) -> Option<i64> {
        self.rules
            .iter()
            .filter_map(|rule| if rule.is_open(from) { Some(from) } else { rule.next_change(from) })
            .min()
    }
}
