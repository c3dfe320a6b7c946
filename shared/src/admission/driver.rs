//! The one way from a payload to a response, for every policy.

use std::cell::RefCell;

use kubewarden_policy_sdk::settings::SettingsValidationResponse;
use typed_arena::Arena;

use super::configured::{Configured, configure};
use super::context::{Context, Install, Notes};
use super::decision::Decision;
use super::pause::Pause;
use super::policy::{OnError, Policy};
use super::refusal::Refusal;
use super::response::{self, Verdict};
use super::trace::Trace;
use crate::contract::ProbeAnswer;
use crate::json::{Document, Json};
use crate::kubernetes::cluster::{Cluster, Kind};
use crate::kubernetes::request::Request;
use crate::reading::{Faults, Reading};
use crate::schedule::Calendars;
use crate::schedule::instant::format_utc;
use crate::text::message::{names, one_line};
use crate::text::{Stop, keys};

/// The settings, read whole, or every fault in them.
pub fn checked_settings<P: Policy>(settings: Json<'_>) -> Result<P::Settings<'_>, Faults> {
    Reading::strict(settings).of(settings, |input| {
        let settings = configure::<P>(input)?.settings;
        Calendars::check(input);
        P::check_rules(&settings, input);
        Some(settings)
    })
}

/// The kinds that the policy may read with these settings, sorted, or every fault in them.
pub fn check<P: Policy>(settings: Json<'_>) -> Result<Vec<Kind<'_>>, Faults> {
    let mut kinds = P::reads(&checked_settings::<P>(settings)?);
    if P::VERIFIES && !settings.get("pausedBy").is_null() {
        kinds.push(Pause::KIND);
    }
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
    answer::<P>(payload, cluster, now, &Notes::default())
}

/// [`validate`], and how the answer came about.
pub fn validate_with_trace<P: Policy>(payload: &[u8], cluster: &dyn Cluster, now: i64) -> (Vec<u8>, Trace) {
    let notes = Notes { trace: Some(RefCell::default()), ..Notes::default() };
    let response = answer::<P>(payload, cluster, now, &notes);
    (response, notes.trace.unwrap_or_default().into_inner())
}

/// The warning that every response carries with these settings.
pub fn notice<P: Policy>(settings: Json<'_>) -> Option<String> {
    P::notice(&Reading::strict(settings).of(settings, configure::<P>).ok()?.settings)
}

fn answer<P: Policy>(payload: &[u8], cluster: &dyn Cluster, now: i64, notes: &Notes) -> Vec<u8> {
    let document = match Document::from_bytes(payload) {
        Ok(document) => document,
        Err(error) => {
            return response::encode(Verdict::Reject(format!("the request is {error}")), Vec::new());
        }
    };
    let documents = Arena::new();
    let settings = document.root().get("settings");
    let configured = Reading::strict(settings).of(settings, configure::<P>);
    if let Ok(configured) = &configured {
        notes.warnings.borrow_mut().extend(P::notice(&configured.settings));
    }

    let verdict = match (Request::read(document.root().get("request"), P::CHECKS_DELETES), configured) {
        (Err(problem), _) => Verdict::Reject(format!("this is not an admission request: {problem}")),
        (Ok(None), _) => Verdict::Admit,
        (Ok(Some(request)), _) if request.is_terminating() && !P::GUARDS_TERMINATING => Verdict::Admit,
        (Ok(Some(_)), Err(faults)) => Verdict::Reject(Stop::invalid_settings(faults).into_message()),
        (Ok(Some(request)), Ok(configured)) => {
            let is_selected = configured
                .object_selector
                .as_ref()
                .is_none_or(|selector| selector.matches(|key| request.labels.get(key)));
            let install =
                Install { instance: configured.instance, is_selected, is_verifying: configured.verify };
            let context = Context::new(request, now, install, cluster, &documents, notes);
            let mut outcome = P::review(&configured.settings, &context);
            outcome = outcome.and_then(|decision| if_partial(decision, configured.on_error, notes, &context));
            if P::RECORDS.is_some() && !configured.verify {
                outcome = outcome
                    .and_then(|decision| answer_probe::<P>(decision, &configured.settings, notes, &context));
            }
            let verdict = match (conclude(outcome, &configured, &context), notes.audit_line.take()) {
                (Verdict::Admit, Some(line)) => Verdict::AdmitAudited(line),
                (verdict, _) => verdict,
            };
            match configured.pause {
                Some(pause) if P::VERIFIES => unless_paused(verdict, pause, &context),
                _ => verdict,
            }
        }
    };
    response::encode(verdict, notes.warnings.take())
}

/// A decision that went by only some of the rules stands only where a failed read would be admitted.
fn if_partial<'a>(
    decision: Decision<'a>,
    on_error: OnError,
    notes: &Notes,
    context: &Context<'a>,
) -> Result<Decision<'a>, Refusal> {
    match (notes.unevaluated_rules.take(), on_error) {
        (None, _) => {}
        (Some(cause), OnError::Reject) => return Err(Refusal::Unavailable(cause)),
        (Some(cause), OnError::Admit) => {
            context.warn_incomplete(format!("some rules neither start nor end for now: {cause}"));
        }
    }
    Ok(decision)
}

fn answer_probe<'a, P: Policy>(
    mut decision: Decision<'a>,
    settings: &P::Settings<'a>,
    notes: &Notes,
    context: &Context<'a>,
) -> Result<Decision<'a>, Refusal> {
    let policy = P::NAME;
    let instance = context.install.instance;
    if let Some(answers) = context.probe()
        && !notes.is_incomplete.get()
        && !ProbeAnswer::all_in(answers).any(|answer| answer.policy == policy && answer.instance == instance)
    {
        let matches = ProbeAnswer::list(&notes.matches.borrow());
        let answer = ProbeAnswer { policy, instance, changes: !decision.edits.is_empty(), matches: &matches };
        let change = P::request_change(settings, context).map(|change| format!(",{change}"));
        let answers = format!("{answers},{answer}{}", change.unwrap_or_default());
        decision.edits.annotate(keys::PROBE, Some(answers.trim_start_matches(',')))?;
    }
    Ok(decision)
}

fn conclude<'a, S>(
    outcome: Result<Decision<'a>, Refusal>,
    configured: &Configured<'_, S>,
    context: &Context<'a>,
) -> Verdict<'a> {
    match outcome {
        Ok(decision) if decision.edits.is_empty() => Verdict::Admit,
        // A verifying policy runs after every mutation, so anything that it would still change has been undone.
        Ok(decision) if configured.verify => Verdict::Reject(format!(
            "verify: {} must still be changed ({}); check that the mutating policy receives this object, and that no later webhook undoes its work",
            names(decision.edits.paths()),
            decision.reasons.join("; "),
        )),
        Ok(decision) => Verdict::Mutate(decision),
        Err(Refusal::Denied(message)) => Verdict::Reject(message),
        // The writer has done nothing wrong, so the operator chooses.
        Err(Refusal::Unavailable(cause) | Refusal::CannotApply(cause)) => match configured.on_error {
            OnError::Reject => Verdict::Reject(cause),
            OnError::Admit => {
                context.warn(format!("admitted unchanged: {cause}"));
                Verdict::Admit
            }
        },
    }
}

/// The Lease is read only for a request that would be rejected.
fn unless_paused<'a>(verdict: Verdict<'a>, pause: Pause<'_>, context: &Context<'a>) -> Verdict<'a> {
    if let Verdict::Reject(message) = &verdict
        && let Some(until) = pause.until(context)
    {
        context.warn(format!("admitted, since verify is paused until {}: {message}", format_utc(until)));
        return Verdict::Admit;
    }
    verdict
}
