//! The settings that the driver reads for every policy.

use super::pause::Pause;
use super::policy::{OnError, Policy};
use crate::contract::{Field, Fields, Schema, Then, When};
use crate::fields;
use crate::kubernetes::selector::Selector;
use crate::reading::Input;
use crate::schedule::Calendars;
use crate::text::names;

const MODES: &[(&str, bool)] = &[("mutate", false), ("verify", true)];
const ON_ERROR: &[(&str, OnError)] = &[("reject", OnError::Reject), ("admit", OnError::Admit)];

const WITH_RECORDS: Fields = fields! {
    /// Keeps the annotations of two copies of the policy apart. It is a DNS label of at most 20 characters.
    "instance": Schema::text(),
    /// A copy of the policy's own `objectSelector`, so that an object that loses those labels is restored.
    "objectSelector": Selector::schema(),
};

const VERIFYING: Fields = fields! {
    /// `verify` rejects what `mutate` would change.
    "mode": Schema::choice(MODES).defaults_to("mutate").need(When::Is("verify"), Then::OnlyChecks),
    /// With `mode: verify`: a Lease. While it is held, what would be rejected gets a warning instead. The chart sets this.
    "pausedBy": Pause::schema(),
};

const COMMON: Fields = fields! {
    /// Working hours and holidays that schedules can name.
    "calendars": Calendars::schema(),
    /// What happens when the cluster cannot be read. `admit` leaves the object unchanged, with a warning.
    "onError": Schema::choice(ON_ERROR),
};

pub struct Configured<'a, S> {
    pub settings: S,
    pub verify: bool,
    pub pause: Option<Pause<'a>>,
    pub on_error: OnError,
    pub instance: &'a str,
    pub object_selector: Option<Selector<'a>>,
}

pub fn common_fields<P: Policy>() -> Vec<Field> {
    let groups = [P::RECORDS.map(|_| WITH_RECORDS), P::VERIFIES.then_some(VERIFYING), Some(COMMON)];
    let default = if P::ON_ERROR == OnError::Admit { "admit" } else { "reject" };
    let common = Schema::object(&groups.into_iter().flatten().collect::<Vec<_>>());
    common.refine("onError", |choice| choice.defaults_to(default)).fields().to_vec()
}

pub fn configure<'a, P: Policy>(input: Input<'a, '_>) -> Option<Configured<'a, P::Settings<'a>>> {
    let with_records = if P::RECORDS.is_some() { WITH_RECORDS.keys } else { &[] };
    let verifying = if P::VERIFIES { VERIFYING.keys } else { &[] };
    if input.is_given() {
        input.object(&[P::KEYS, &[COMMON.keys, verifying, with_records]].concat())?;
    }
    let verify = P::VERIFIES && input.get("mode").choice(MODES) == Some(true);
    Some(Configured {
        verify,
        pause: if P::VERIFIES { Pause::read(input.get("pausedBy"), verify) } else { None },
        on_error: input.get("onError").choice(ON_ERROR).unwrap_or(P::ON_ERROR),
        instance: P::RECORDS.and_then(|_| input.get("instance").name(names::instance)).unwrap_or_default(),
        object_selector: P::RECORDS.and_then(|_| Selector::read(input.get("objectSelector"))),
        settings: P::read_settings(input),
    })
}
