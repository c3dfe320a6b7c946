//! What a setting asks of the cluster: webhook rules, reads and RBAC.

use super::resource::Resource;
use crate::json::Json;

#[derive(Clone, Debug)]
pub struct Need {
    pub when: When,
    pub then: Then,
}

/// A test of a field's value. The chart's `wherewhen.needs` makes the same tests.
#[derive(Clone, Copy, Debug)]
pub enum When {
    /// Neither absent, `false` nor empty.
    Set,
    Unset,
    Is(&'static str),
    /// An `apiVersion` in this group.
    InGroup(&'static str),
    /// An `apiVersion` in any other.
    OutsideGroup(&'static str),
}

#[derive(Clone, Debug)]
pub enum Then {
    /// The policy must be sent these.
    Sent(Vec<Resource>),
    /// The policy must be sent the plurals that the field lists.
    SentAsListed,
    /// The policy must be sent the `apiVersion` and `kind` beside the field.
    SentNamed,
    /// The policy must be sent this. Unlike with `Sent`, its own metadata does not list it.
    SentWhileNamed(Resource),
    /// The chart gives the policy its own `calendars`.
    UsesCalendars,
    /// The policy must be sent updates too, of what it is otherwise sent only when it is created.
    SentUpdates,
    /// The policy gives these a due time, so the waker must watch them.
    Stamps(Vec<Resource>),
    Gets(Resource),
    /// A read that is worth a grant only where the policy is sent that resource too.
    GetsIfSent(Resource),
    /// Where the policy is sent one of `holders`, it reads the `target` that such an object names, and the waker
    /// watches that. Without the grant the policy does less, and says so.
    GetsTarget {
        holders: Vec<Resource>,
        target: Resource,
    },
    /// Lists this, in the `namespace` beside the field.
    Lists(Resource),
    /// Lists the `apiVersion` and `kind` beside the field, in the `namespace` there.
    ListsNamed,
    /// Likewise, or gets the `name` there. They hold rules, so the policy is sent them too.
    ReadsRules,
    /// The policy changes nothing.
    OnlyChecks,
    Companion(Companion),
}

/// A further install of the module, for requests that the main one should not wait for.
#[derive(Clone, Debug)]
pub struct Companion {
    pub suffix: &'static str,
    pub resource: Resource,
    /// The label that an object must have to be sent.
    pub label: (&'static str, &'static str),
    /// The top-level settings that it does without.
    pub omits: &'static [&'static str],
}

impl When {
    pub fn holds(self, value: Json<'_>) -> bool {
        let group = || value.as_str().map(|text| text.split_once('/').map_or("", |(group, _)| group));
        match self {
            Self::Set => is_set(value),
            Self::Unset => !is_set(value),
            Self::Is(text) => value.as_text() == Some(text),
            Self::InGroup(wanted) => group() == Some(wanted),
            Self::OutsideGroup(unwanted) => group().is_some_and(|group| group != unwanted),
        }
    }
}

fn is_set(value: Json<'_>) -> bool {
    if value.is_object() {
        value.members().next().is_some()
    } else if value.is_array() {
        value.items().next().is_some()
    } else {
        !value.is_null() && value.as_bool() != Some(false) && value.as_str() != Some("")
    }
}
