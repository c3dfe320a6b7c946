//! `record: true`: the groups and the chosen clusters, written to the object. Without it, nothing is.

use std::fmt::Write;

use serde_json::Value;
use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::request::annotation;
use wherewhen_shared::text::{keys, limits};
use wherewhen_shared::{Context, Decision, Stop};

use crate::chosen::Chosen;
use crate::fleet::{ClusterId, Fleet, name_parts};
use crate::groups::{Group, Groups};
use crate::reason::Reason;
use crate::settings::Settings;

/// What becomes of the list of chosen clusters.
enum List {
    Stays,
    Goes,
    Becomes(Value),
}

pub struct Recorder<'r, 'a> {
    settings: &'r Settings<'a>,
    context: &'r Context<'a>,
}

impl<'r, 'a> Recorder<'r, 'a> {
    pub fn new(settings: &'r Settings<'a>, context: &'r Context<'a>) -> Self {
        Self { settings, context }
    }

    fn write(&self, groups: Option<&str>, list: List, reason: &Reason<'_>) -> Result<Decision<'a>, Stop> {
        let mut decision = Decision::unchanged(self.context);
        if self.settings.record {
            decision.edits.annotate(keys::GROUPS, groups)?;
            match list {
                List::Stays => {}
                List::Goes => self.settings.chosen_from.write(None, &mut decision.edits)?,
                List::Becomes(list) => self.settings.chosen_from.write(Some(list), &mut decision.edits)?,
            }
            decision.because(reason, self.context);
        }
        Ok(decision)
    }

    /// The list to put back, if it comes from the old object.
    fn kept(&self, chosen: Chosen<'a>) -> Result<List, Stop> {
        if self.settings.record && !chosen.is_empty() {
            chosen.json.to_value().map(List::Becomes)
        } else {
            Ok(List::Stays)
        }
    }

    pub fn put_back(&self, old: Json<'a>, chosen: Chosen<'a>) -> Result<Decision<'a>, Stop> {
        self.write(annotation(old, keys::GROUPS), self.kept(chosen)?, &Reason::PutBack)
    }

    pub fn erase(&self, chosen_too: bool) -> Result<Decision<'a>, Stop> {
        let has_records = chosen_too || annotation(self.context.request.object, keys::GROUPS).is_some();
        if !has_records {
            return Ok(Decision::unchanged(self.context));
        }
        self.write(None, if chosen_too { List::Goes } else { List::Stays }, &Reason::NoIntent)
    }

    pub fn write_groups(&self, groups: &Groups<'_, '_>, chosen: Chosen<'a>) -> Result<Decision<'a>, Stop> {
        let text = self.settings.record.then(|| encode(groups)).transpose()?;
        self.write(text.as_deref(), self.kept(chosen)?, &Reason::Honoured { groups: groups.list.len() })
    }

    /// A field that held a list stays a list.
    pub fn write_choice(
        &self,
        groups: &Groups<'_, 'a>,
        picked: &[ClusterId],
        before: Chosen<'a>,
    ) -> Result<Decision<'a>, Stop> {
        let mut named: Vec<_> =
            groups.fleet.full_names(picked.iter().copied()).zip(picked.iter().copied()).collect();
        named.sort_unstable();
        let (clusters, ordered): (Vec<_>, Vec<_>) = named.into_iter().unzip();
        let reason = Reason::Chose { clusters: &clusters, groups: groups.list.len() };
        let is_list = before.json.is_array()
            || self.context.request.object.at(&self.settings.chosen_from.path()).is_array();
        let list = if is_list { clusters.as_slice().into() } else { clusters.join(",").into() };
        let decision = self.write(Some(&encode(groups)?), List::Becomes(list), &reason)?;
        self.deliver(&ordered, groups.fleet, decision)
    }

    /// Adds the `writeTo` fields.
    pub fn deliver(
        &self,
        chosen: &[ClusterId],
        fleet: &Fleet<'a>,
        mut decision: Decision<'a>,
    ) -> Result<Decision<'a>, Stop> {
        if !self.settings.delivery.is_empty() {
            self.settings.delivery.write(chosen, fleet, self.context.request.object, &mut decision.edits)?;
            decision
                .because(&Reason::Delivered { clusters: fleet.names(chosen.iter().copied()) }, self.context);
        }
        Ok(decision)
    }
}

/// Stops as soon as the text cannot fit, since overlapping groups could make it huge.
fn encode(groups: &Groups<'_, '_>) -> Result<String, Stop> {
    let mut text = String::from("[");
    for (group, number) in groups.list.iter().zip(1..) {
        let _ = write!(text, r#"{}{{"group":{number},"clusters":["#, if number == 1 { "" } else { "," });
        let members = groups.members(group).into_iter().filter_map(|cluster| groups.fleet.target(cluster));
        for (position, target) in members.enumerate() {
            if position > 0 {
                text.push(',');
            }
            text.push('"');
            for part in name_parts(target) {
                // No name has a control character, so these two are all that JSON must escape.
                if part.bytes().any(|byte| matches!(byte, b'"' | b'\\')) {
                    text.push_str(&part.replace('\\', "\\\\").replace('"', "\\\""));
                } else {
                    text.push_str(part);
                }
            }
            text.push('"');
        }
        text.push(']');
        if let Group::AnyOf(choice) = group {
            if let Some(count) = choice.asked.count {
                let _ = write!(text, r#","count":{count}"#);
            }
            // A label key needs no escapes.
            if let Some(key) = choice.asked.spread_by {
                let _ = write!(text, r#","spreadBy":"{key}""#);
            }
        }
        text.push('}');
        if text.len() > limits::ANNOTATION_BYTES {
            return Err(Stop::reject(format!(
                "the intent's groups do not fit in {}: Kubernetes' limit for an object's annotations is {} KiB; use narrower labels",
                keys::GROUPS,
                limits::ANNOTATION_BYTES / 1024
            )));
        }
    }
    Ok(text + "]")
}
