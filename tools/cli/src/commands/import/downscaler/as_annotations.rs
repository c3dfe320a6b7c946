//! Downtimes as the commands that set `wherewhen.policy/awake`.

use anyhow::{Context, Result, ensure};
use wherewhen_shared::schedule::instant::format_utc;
use wherewhen_shared::text::keys::{AWAKE, SUSPEND_UNTIL};
use wherewhen_shared::text::message::names;

use super::downtime::Downtime;
use super::resources::{Field, ROWS, Row};
use super::survey::{Namespace, is_included};
use crate::args::import::DownscalerArgs;
use crate::commands::import::findings::Findings;
use crate::commands::import::kinds::{Support, THAT_SLEEP};
use crate::commands::import::restore::kubectl_arguments;
use crate::objects::object::ObjectId;
use crate::output::shell::word;

const ALWAYS: &str = "always";

struct Script<'s> {
    text: String,
    now: i64,
    findings: &'s mut Findings,
}

pub fn commands(
    namespaces: &[Namespace],
    args: &DownscalerArgs,
    now: i64,
    findings: &mut Findings,
) -> String {
    findings.note(format_args!("{AWAKE} works only with the chart value teamHours: true"));
    for row in ROWS.iter().filter(|row| is_included(row, args)) {
        if let Some(Support::Preset(preset)) = row.scaled_kind().map(|kind| kind.support) {
            findings.not_exact(
                row.resource.plural,
                format_args!(
                    "they sleep only if scheduled-scaler's settings have kinds: [{{preset: {preset}}}]"
                ),
            );
        }
    }
    let mut script = Script { text: String::new(), now, findings };
    for namespace in namespaces {
        script.add_namespace(namespace, args);
    }
    script.text
}

fn sleeps_by_default(row: &Row) -> bool {
    THAT_SLEEP.contains(&row.resource)
}

impl Script<'_> {
    /// The Namespace comes last, so that none of its exceptions sleeps meanwhile.
    fn add_namespace(&mut self, namespace: &Namespace, args: &DownscalerArgs) {
        for exception in &namespace.exceptions {
            // An HPA has no sleep of its own, so only a count is of any effect on it.
            if exception.row.field != Field::Minimum || exception.downtime.replicas > 0 {
                self.annotate(&exception.id, &exception.downtime);
            }
        }
        if namespace.downtime.is_never() {
            return;
        }
        for (id, _) in namespace.unscaled.iter().filter(|(_, row)| sleeps_by_default(row)) {
            self.annotate(id, &Downtime::default());
        }
        let further = ROWS.iter().filter(|row| sleeps_by_default(row) && !is_included(row, args));
        let further = names(further.map(|row| row.resource.plural));
        if !further.is_empty() {
            self.findings.not_exact(
                format_args!("{AWAKE} on a Namespace"),
                format_args!("it also puts {further} to sleep. Those that were read get {ALWAYS}, and new ones will sleep"),
            );
        }
        self.annotate(&ObjectId::of_namespace(&namespace.name), &namespace.downtime);
    }

    fn annotate(&mut self, id: &ObjectId, downtime: &Downtime) {
        let arguments = match kubectl_arguments(id) {
            Ok(arguments) => arguments,
            Err(error) => return self.findings.left_out(id, error),
        };
        let awake = awake(downtime).unwrap_or_else(|error| {
            self.findings.left_out(id, format_args!("{error}, so it stays awake; -o values may say it"));
            ALWAYS.to_owned()
        });
        self.text += &format!("kubectl annotate --overwrite {arguments} {AWAKE}={}", word(&awake));
        for once in &downtime.once {
            let [start, end] = [once.during.start, once.during.end].map(format_utc);
            if !once.is_down && once.during.start == self.now {
                self.text += &format!(" {SUSPEND_UNTIL}={end}");
            } else {
                self.findings.not_exact(
                    id,
                    format_args!("the span from {start} to {end} needs a rule; -o values has it"),
                );
            }
        }
        self.text.push('\n');
    }
}

fn awake(downtime: &Downtime) -> Result<String> {
    ensure!(downtime.replicas == 0, "the annotation cannot keep {} replicas", downtime.replicas);
    if downtime.weekly.is_never() {
        Ok(ALWAYS.to_owned())
    } else if downtime.weekly.is_always() {
        Ok("never".to_owned())
    } else {
        downtime.weekly.complement().hours().context("one hours cannot say when it is awake")
    }
}
