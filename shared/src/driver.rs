//! The one way from a payload to a response, for every policy.

use std::cell::RefCell;

use kubewarden_policy_sdk::settings::SettingsValidationResponse;
use typed_arena::Arena;

use crate::cluster::{Cluster, Kind};
use crate::context::Context;
use crate::input::{Faults, Input, Reading};
use crate::json::{Document, Json};
use crate::message::{names, one_line};
use crate::policy::{Decision, OnError, Policy, Stop};
use crate::request::Request;
use crate::response::{self, Verdict};

struct Configured<S> {
    settings: S,
    verify: bool,
    on_error: OnError,
}

fn configure<'a, P: Policy>(input: Input<'a, '_>) -> Option<Configured<P::Settings<'a>>> {
    let common: &[&str] = if P::VERIFIES { &["onError", "mode"] } else { &["onError"] };
    if input.is_given() {
        input.object(&[P::KEYS, &[common]].concat())?;
    }
    let verify =
        P::VERIFIES && input.get("mode").choice(&[("mutate", false), ("verify", true)]) == Some(true);
    let on_error = input.get("onError").choice(&[("reject", OnError::Reject), ("admit", OnError::Admit)]);
    Some(Configured { settings: P::read_settings(input), verify, on_error: on_error.unwrap_or(P::ON_ERROR) })
}

/// The settings, read whole, or every fault in them.
pub fn checked_settings<P: Policy>(settings: Json<'_>) -> Result<P::Settings<'_>, Faults> {
    Reading::strict(settings).of(settings, |input| {
        let settings = configure::<P>(input)?.settings;
        P::check_rules(&settings, input);
        Some(settings)
    })
}

/// The kinds that the policy may read with these settings, sorted, or every fault in them.
pub fn check<P: Policy>(settings: Json<'_>) -> Result<Vec<Kind<'_>>, Faults> {
    let mut kinds = P::reads(&checked_settings::<P>(settings)?);
    kinds.sort_unstable();
    kinds.dedup();
    Ok(kinds)
}

/// Kubewarden's `validate_settings`.
pub fn validate_settings<P: Policy>(payload: &[u8]) -> Vec<u8> {
    let message = match Document::from_bytes(payload) {
        Ok(document) => checked_settings::<P>(document.root()).err().map(|faults| faults.to_string()),
        Err(error) => Some(format!("the settings are {error}")),
    };
    let message = message.map(|message| one_line(&message, usize::MAX).into_owned());
    serde_json::to_vec(&SettingsValidationResponse { valid: message.is_none(), message }).unwrap_or_default()
}

/// Kubewarden's `validate`, at `now` in Unix seconds.
pub fn validate<P: Policy>(payload: &[u8], cluster: &dyn Cluster, now: i64) -> Vec<u8> {
    let document = match Document::from_bytes(payload) {
        Ok(document) => document,
        Err(error) => {
            return response::encode(Verdict::Reject(format!("the request is {error}")), Vec::new());
        }
    };
    let (documents, warnings) = (Arena::new(), RefCell::default());
    let settings = document.root().get("settings");
    let configured = Reading::strict(settings).of(settings, configure::<P>);
    warnings.replace(
        configured.iter().filter_map(|configured| P::notice(&configured.settings)).collect::<Vec<_>>(),
    );

    let verdict = match (Request::read(document.root().get("request")), configured) {
        (Err(problem), _) => Verdict::Reject(format!("this is not an admission request: {problem}")),
        (Ok(None), _) => Verdict::Admit,
        (Ok(Some(request)), _) if request.is_terminating() && !P::GUARDS_TERMINATING => Verdict::Admit,
        (Ok(Some(_)), Err(faults)) => Verdict::from(Stop::invalid_settings(faults)),
        (Ok(Some(request)), Ok(configured)) => {
            let context = Context::new(request, now, cluster, &documents, &warnings);
            conclude(P::decide(&configured.settings, &context), &configured, &context)
        }
    };
    response::encode(verdict, warnings.take())
}

fn conclude<'a, S>(
    outcome: Result<Decision<'a>, Stop>,
    configured: &Configured<S>,
    context: &Context<'a>,
) -> Verdict<'a> {
    match outcome {
        Ok(decision) if decision.edits.is_empty() => Verdict::Admit,
        Ok(decision) if configured.verify => Verdict::Reject(format!(
            "verify: {} must still be changed ({}); check that the mutating policy receives this object, and that no later webhook undoes its work",
            names(decision.edits.paths()),
            decision.reasons.join("; "),
        )),
        Ok(decision) => Verdict::Mutate(decision),
        Err(Stop::ReadFailed(cause)) if configured.on_error == OnError::Admit => {
            context.warn(format!("admitted unchanged: {cause}"));
            Verdict::Admit
        }
        Err(stop) => stop.into(),
    }
}
