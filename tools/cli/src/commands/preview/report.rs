//! A preview's three forms of output.

use std::io::Write;

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;
use similar::{ChangeTag, TextDiff};

use super::admission::Admission;
use crate::args::PreviewFormat;
use crate::input::documents::to_yaml;
use crate::output::style::{BAD, DECISION, GOOD, HEADING, QUIET, WARNING};
use crate::simulation::chain::{Outcome, PolicyTrace, Remark};

pub struct Report<'w> {
    format: PreviewFormat,
    out: &'w mut dyn Write,
    notes: &'w mut dyn Write,
    changed: usize,
    unchanged: usize,
    rejected: usize,
}

impl<'w> Report<'w> {
    pub fn new(format: PreviewFormat, out: &'w mut dyn Write, notes: &'w mut dyn Write) -> Self {
        Self { format, out, notes, changed: 0, unchanged: 0, rejected: 0 }
    }

    /// A workload whose pods would be refused counts as rejected.
    pub fn add(&mut self, source: &str, object: &Admission, pod: Option<&Admission>) -> Result<()> {
        let both = || [Some(object), pod].into_iter().flatten();
        match (
            both().all(Admission::is_admitted),
            both().any(|admission| admission.outcome.changed.is_some()),
        ) {
            (false, _) => self.rejected += 1,
            (true, true) => self.changed += 1,
            (true, false) => self.unchanged += 1,
        }
        match self.format {
            PreviewFormat::Diff => {
                write_diff(self.out, &object.title(), object)?;
                let eventful = pod.filter(|pod| {
                    let Outcome { changed, warnings, traces, .. } = &pod.outcome;
                    changed.is_some() || !pod.is_admitted() || !warnings.is_empty() || !traces.is_empty()
                });
                eventful.map_or(Ok(()), |pod| {
                    write_diff(self.out, &format!("  pods of {}", object.title()), pod)
                })?;
                writeln!(self.out)?;
            }
            PreviewFormat::Yaml => {
                if object.is_admitted() {
                    write!(self.out, "---\n{}", to_yaml(object.result())?)?;
                }
                for (admission, whose) in both().zip(["", "pods of "]) {
                    let warnings = admission.outcome.warnings.iter().map(|remark| ("warning", remark));
                    for (what, Remark { policy, message }) in
                        warnings.chain(admission.outcome.rejection.iter().map(|remark| ("rejected", remark)))
                    {
                        writeln!(
                            self.notes,
                            "{what}: {whose}{} ({source}): {policy}: {message}",
                            object.title()
                        )?;
                    }
                }
            }
            PreviewFormat::Json => {
                let is_first = self.changed + self.unchanged + self.rejected == 1;
                self.out.write_all(if is_first { b"[" } else { b",\n" })?;
                serde_json::to_writer_pretty(&mut *self.out, &Reported::new(source, object, pod))?;
            }
        }
        Ok(())
    }

    /// Whether nothing was rejected.
    pub fn finish(self) -> Result<bool> {
        let Self { changed, unchanged, rejected, .. } = self;
        match self.format {
            PreviewFormat::Diff => {
                writeln!(self.out, "{changed} changed, {unchanged} unchanged, {rejected} rejected")?
            }
            PreviewFormat::Json => {
                writeln!(self.out, "{}", if changed + unchanged + rejected == 0 { "[]" } else { "]" })?
            }
            PreviewFormat::Yaml => {}
        }
        Ok(rejected == 0)
    }
}

#[derive(Serialize)]
struct Reported<'a> {
    name: String,
    source: &'a str,
    operation: &'a str,
    allowed: bool,
    changed: bool,
    #[serde(flatten)]
    outcome: &'a Outcome,
    object: Option<&'a Value>,
    pod: Option<Box<Reported<'a>>>,
}

impl<'a> Reported<'a> {
    fn new(source: &'a str, admission: &'a Admission, pod: Option<&'a Admission>) -> Self {
        let allowed = admission.is_admitted();
        Self {
            name: admission.title(),
            source,
            operation: admission.operation,
            allowed,
            changed: allowed && admission.outcome.changed.is_some(),
            outcome: &admission.outcome,
            object: allowed.then(|| admission.result()),
            pod: pod.map(|pod| Box::new(Self::new(source, pod, None))),
        }
    }
}

fn write_diff(out: &mut dyn Write, title: &str, admission: &Admission) -> Result<()> {
    let outcome = &admission.outcome;
    let (style, verdict) = match (&outcome.rejection, &outcome.changed) {
        (Some(_), _) => (BAD, "rejected"),
        (None, Some(_)) => (GOOD, "changed"),
        (None, None) => (QUIET, "unchanged"),
    };
    let update = if admission.operation == "UPDATE" { " (update)" } else { "" };
    writeln!(out, "{HEADING}{title}{HEADING:#}{update}: {style}{verdict}{style:#}")?;
    let remarks = [
        (DECISION, "decision", outcome.decisions.as_slice()),
        (WARNING, "warning", &outcome.warnings),
        (BAD, "rejection", outcome.rejection.as_slice()),
    ];
    for (style, what, remarks) in remarks {
        for Remark { policy, message } in remarks {
            writeln!(out, "  {style}{what}{style:#} {policy}: {message}")?;
        }
    }
    for PolicyTrace { policy, trace } in &outcome.traces {
        for considered in &trace.rules {
            writeln!(out, "  {QUIET}trace{QUIET:#} {policy}: {considered}")?;
        }
    }
    let (Some(changed), None) = (&outcome.changed, &outcome.rejection) else { return Ok(()) };
    let (before, after) = (to_yaml(&admission.sent)?, to_yaml(changed)?);
    let diff = TextDiff::from_lines(&before, &after);
    for (hunk, position) in diff.grouped_ops(2).iter().zip(0..) {
        if position > 0 {
            writeln!(out, "    {QUIET}...{QUIET:#}")?;
        }
        for change in hunk.iter().flat_map(|operation| diff.iter_changes(operation)) {
            let style = match change.tag() {
                ChangeTag::Delete => BAD,
                ChangeTag::Insert => GOOD,
                ChangeTag::Equal => QUIET,
            };
            writeln!(out, "  {style}{} {}{style:#}", change.tag(), change.value().trim_end_matches('\n'))?;
        }
    }
    Ok(())
}
