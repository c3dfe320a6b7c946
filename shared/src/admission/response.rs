//! The response, as Kubewarden reads it.

use std::collections::BTreeSet;

use kubewarden_policy_sdk::response::ValidationResponse;

use super::decision::Decision;
use crate::text::message::{names, one_line};

const LONGEST_MESSAGE: usize = 16_000;
const LONGEST_DECISION: usize = 4_000;
const LONGEST_WARNING: usize = 1_000;
const MOST_WARNINGS: usize = 20;

pub(crate) enum Verdict<'a> {
    Admit,
    /// With this line for the audit log.
    AdmitAudited(String),
    Mutate(Decision<'a>),
    Reject(String),
}

pub(crate) fn encode(verdict: Verdict<'_>, warnings: Vec<String>) -> Vec<u8> {
    match verdict {
        Verdict::Admit => envelope(None, None, &warnings).into_bytes(),
        Verdict::AdmitAudited(line) => envelope(None, Some(&line), &warnings).into_bytes(),
        Verdict::Reject(message) => {
            envelope(Some(&message), Some(&format!("rejected: {message}")), &warnings).into_bytes()
        }
        Verdict::Mutate(Decision { edits, reasons }) => {
            let decision = if reasons.is_empty() {
                format!("updated {}", names(edits.paths()))
            } else {
                reasons.join("; ")
            };
            // The SDK's type holds the object as a parsed tree, so the text goes in beside it. The
            // key cannot occur earlier: quotes inside strings are escaped.
            const KEY: &str = r#""mutated_object":"#;
            let envelope = envelope(None, Some(&decision), &warnings);
            let (before, after) = envelope.split_once(&format!("{KEY}null")).unwrap_or_default();
            let mut response = format!("{before}{KEY}");
            match edits.render(&mut response) {
                Ok(()) => (response + after).into_bytes(),
                Err(stop) => encode(Verdict::Reject(stop.into_message()), warnings),
            }
        }
    }
}

fn envelope(rejection: Option<&str>, decision: Option<&str>, warnings: &[String]) -> String {
    let response = ValidationResponse {
        accepted: rejection.is_none(),
        message: rejection.map(|message| one_line(message, LONGEST_MESSAGE).into_owned()),
        code: None,
        mutated_object: None,
        audit_annotations: decision
            .map(|line| [("decision".to_owned(), one_line(line, LONGEST_DECISION).into_owned())].into()),
        warnings: (!warnings.is_empty()).then(|| distinct(warnings)),
    };
    serde_json::to_string(&response).unwrap_or_default()
}

fn distinct(warnings: &[String]) -> Vec<String> {
    let (mut seen, mut shown) = (BTreeSet::new(), Vec::new());
    for warning in warnings {
        if seen.insert(warning) && shown.len() < MOST_WARNINGS {
            shown.push(one_line(warning, LONGEST_WARNING).into_owned());
        }
    }
    if seen.len() > MOST_WARNINGS {
        shown.push(format!("and {} more warnings", seen.len() - MOST_WARNINGS));
    }
    shown
}
