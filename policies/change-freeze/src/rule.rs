//! What one rule refuses.

use wherewhen_shared::admission::RuleId;
use wherewhen_shared::contract::{Fields, Resource, Schema, Then, When};
use wherewhen_shared::fields;
use wherewhen_shared::json::Json;
use wherewhen_shared::reading::Input;
use wherewhen_shared::rules::{Clock, RuleBody, RuleOptions};
use wherewhen_shared::text::{limits, names};

use crate::write::Write;

pub const DEFAULT_RESOURCES: [Resource; 5] = [
    Resource::DEPLOYMENT,
    Resource::STATEFUL_SET,
    Resource::DAEMON_SET,
    Resource::CRON_JOB,
    Resource::new("argoproj.io/v1alpha1", "Rollout", "rollouts"),
];

const DENIABLE: &[(&str, Write)] =
    &[("create", Write::Create), ("change", Write::Change), ("delete", Write::Delete)];
const LONGEST_MESSAGE: usize = 1_000;

pub const RULE: Fields = fields! {
    /// Which writes it refuses.
    "deny": Schema::choice(DENIABLE).list().filled().defaults_to(["create", "change", "delete"]),
    /// Plural names, each with or without its group, as `configmaps` or `certificates.cert-manager.io`.
    "targetResources": Schema::text()
        .list()
        .filled()
        .defaults_to(DEFAULT_RESOURCES.map(|resource| resource.plural))
        .need(When::Set, Then::SentAsListed)
        .need(When::Unset, Then::Sent(DEFAULT_RESOURCES.into())),
    /// A sentence for each refusal, such as whom to ask.
    "message": Schema::text(),
};

pub struct Freeze<'a> {
    denied: Vec<Write>,
    pub(crate) message: Option<&'a str>,
}

impl<'a> RuleBody<'a> for Freeze<'a> {
    type Limits = ();
    const KEYS: &'static [&'static str] = RULE.keys;
    const OPTIONS: RuleOptions = RuleOptions { needs_schedule: true, ..RuleOptions::BINDING };

    fn read(rule: Input<'a, '_>, _: RuleId<'a>, (): &()) -> Option<Self> {
        Clock::refuse_action(rule.get("schedule"));
        rule.get("targetResources").filled_list(|resource| resource.parsed(freezable));
        let denied = match rule.get("deny").given() {
            Some(listed) => listed.filled_list(|write| write.choice(DENIABLE)),
            None => DENIABLE.iter().map(|(_, write)| *write).collect(),
        };
        let message = rule.get("message").text().filter(|message| !message.trim().is_empty());
        if let Some(length) = message.map(str::len).filter(|length| *length > LONGEST_MESSAGE) {
            rule.get("message").fault(limits::exceeded(length, "bytes", LONGEST_MESSAGE));
        }
        Some(Self { denied, message })
    }
}

impl Freeze<'_> {
    pub(crate) fn denies(&self, write: Write) -> bool {
        self.denied.contains(&write)
    }
}

fn freezable(resource: &str) -> Result<(), &'static str> {
    if names::object_name(resource).is_err() {
        return Err("is not a resource; name one in lower case and in the plural, as deployments");
    }
    let (plural, group) = resource.split_once('.').unwrap_or((resource, ""));
    match resource {
        "pods" | "replicasets" | "replicasets.apps" => Err(
            "cannot be frozen, since controllers must go on replacing those; freeze the workloads that own them",
        ),
        _ if DEFAULT_RESOURCES.iter().any(|known| known.plural.strip_suffix('s') == Some(plural)) => {
            Err("is in the singular, which would match nothing; add an s")
        }
        _ if is_version(group.split('.').next().unwrap_or_default()) => Err(
            "has a version, which would match nothing; give only the plural and the group, as deployments.apps",
        ),
        _ => Ok(()),
    }
}

/// As `v1` or `v2beta1`.
fn is_version(word: &str) -> bool {
    let stage = word.strip_prefix('v').filter(|rest| rest.starts_with(|first: char| first.is_ascii_digit()));
    stage.is_some_and(|stage| {
        ["", "alpha", "beta"].contains(&stage.trim_matches(|sign: char| sign.is_ascii_digit()))
    })
}

/// Whether a rule that has not been read is about this resource.
pub fn targets(rule: Json<'_>, plural: &str, group: &str) -> bool {
    let listed = rule.get("targetResources");
    if listed.is_null() {
        return DEFAULT_RESOURCES.iter().any(|default| default.plural == plural && default.group() == group);
    }
    listed.items().filter_map(Json::as_str).any(|resource| match resource.split_once('.') {
        Some(qualified) => qualified == (plural, group),
        None => resource == plural,
    })
}
