//! `record: true`: the groups and the chosen clusters, written to the object. Without it, nothing is.

use std::fmt::Write;

use fixedbitset::FixedBitSet;
use serde_json::Value;
use wherewhen_shared::json::Json;
use wherewhen_shared::message::names;
use wherewhen_shared::request::annotation;
use wherewhen_shared::{Context, Decision, Stop, keys, limits};

use crate::Settings;
use crate::chosen::Chosen;
use crate::groups::Groups;

pub struct Recorder<'r, 'a> {
    settings: &'r Settings<'a>,
    context: &'r Context<'a>,
}

impl<'r, 'a> Recorder<'r, 'a> {
    pub fn new(settings: &'r Settings<'a>, context: &'r Context<'a>) -> Self {
        Self { settings, context }
    }

    /// `chosen` is `None` to leave the list as it is.
    fn write(
        &self,
        groups: Option<&str>,
        chosen: Option<Option<Value>>,
        reason: String,
    ) -> Result<Decision<'a>, Stop> {
        let mut decision = Decision::unchanged(self.context);
        if self.settings.record {
            decision.edits.annotate(keys::GROUPS, groups)?;
            chosen.map_or(Ok(()), |chosen| self.settings.chosen_from.write(chosen, &mut decision.edits))?;
            decision.reasons.push(reason);
        }
        Ok(decision)
    }

    /// The list to put back, if it comes from the old object.
    fn kept(&self, chosen: Chosen<'a>) -> Result<Option<Option<Value>>, Stop> {
        (self.settings.record && !chosen.is_empty()).then(|| chosen.json.to_value().map(Some)).transpose()
    }

    pub fn put_back(&self, old: Json<'a>, chosen: Chosen<'a>) -> Result<Decision<'a>, Stop> {
        self.write(
            annotation(old, keys::GROUPS),
            self.kept(chosen)?,
            "put back the placement records: the intent has not changed".to_owned(),
        )
    }

    pub fn erase(&self, chosen_too: bool) -> Result<Decision<'a>, Stop> {
        self.write(
            None,
            chosen_too.then_some(None),
            "removed the placement records: there is no intent".to_owned(),
        )
    }

    pub fn write_groups(&self, groups: &Groups<'_, '_>, chosen: Chosen<'a>) -> Result<Decision<'a>, Stop> {
        let text = self.settings.record.then(|| encode(groups)).transpose()?;
        self.write(
            text.as_deref(),
            self.kept(chosen)?,
            format!("recorded the intent's {} group(s), which the chosen clusters honour", groups.list.len()),
        )
    }

    /// A field that held a list stays a list.
    pub fn write_choice(
        &self,
        groups: &Groups<'_, '_>,
        picked: &FixedBitSet,
        before: Chosen<'a>,
    ) -> Result<Decision<'a>, Stop> {
        let mut clusters: Vec<_> = picked.ones().map(|cluster| groups.fleet.name(cluster)).collect();
        clusters.sort_unstable();
        let reason = format!("chose {} for the intent's {} group(s)", names(&clusters), groups.list.len());
        let is_list = before.json.is_array()
            || self.context.request.object.at(&self.settings.chosen_from.path()).is_array();
        let list = if is_list { clusters.into() } else { clusters.join(",").into() };
        self.write(Some(&encode(groups)?), Some(Some(list)), reason)
    }
}

/// Stops as soon as the text cannot fit, since overlapping groups could make it huge.
fn encode(groups: &Groups<'_, '_>) -> Result<String, Stop> {
    let mut text = String::from("[");
    for (group, number) in groups.list.iter().zip(1..) {
        let _ = write!(text, r#"{}{{"group":{number},"clusters":["#, if number == 1 { "" } else { "," });
        for (position, cluster) in groups.members(group).into_iter().enumerate() {
            if position > 0 {
                text.push(',');
            }
            text.push('"');
            for part in groups.fleet.name_parts(cluster) {
                // No name has a control character, so these two are all that JSON must escape.
                if part.bytes().any(|byte| matches!(byte, b'"' | b'\\')) {
                    text.push_str(&part.replace('\\', "\\\\").replace('"', "\\\""));
                } else {
                    text.push_str(part);
                }
            }
            text.push('"');
        }
        text.push_str("]}");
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
