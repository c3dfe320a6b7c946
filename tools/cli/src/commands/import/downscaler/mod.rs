//! The `downscaler/*` annotations of py-kube-downscaler and GoKubeDownscaler.

mod as_annotations;
mod as_rules;
mod downtime;
mod go;
mod originals;
mod python;
mod resources;
mod scope;
mod spans;
mod survey;

use std::io::Write;

use anyhow::{Context, Result};
use serde_json::Value;
use wherewhen_shared::contract::Resource;
use wherewhen_shared::text::message::{did_you_mean, quote};

use super::findings::Findings;
use super::print;
use super::restore::{self, Restore};
use super::source::Source;
use crate::args::import::{DownscalerArgs, DownscalerForm, Form};
use crate::objects::object::{ObjectId, annotation, controller};
use resources::ROWS;
use scope::{EXCLUDE, FORCE_DOWNTIME, ORIGINAL_REPLICAS, SCHEDULES, Scope};
use spans::Spans;

const TOOL: &str = "the downscaler";

/// Whether annotations ask a downscaler to scale the object. A Namespace's count for the kind that it scales by default.
pub fn is_annotated(object: &Value, namespace: &Value) -> bool {
    let own = Scope::of(object);
    let inherited = Scope::of(namespace);
    let has_schedule = |scope: &Scope| scope.has_any(&SCHEDULES) || scope.has_any(&[FORCE_DOWNTIME]);
    let is_excluded =
        own.get(EXCLUDE).or(inherited.get(EXCLUDE)).is_some_and(|value| value.eq_ignore_ascii_case("true"));
    let inherits = ObjectId::of(object).kind == Resource::DEPLOYMENT.kind && has_schedule(&inherited);
    annotation(object, ORIGINAL_REPLICAS).is_some() || (!is_excluded && (has_schedule(&own) || inherits))
}

pub(super) fn import(
    args: &DownscalerArgs,
    findings: &mut Findings,
    notes: &mut dyn Write,
) -> Result<String> {
    for (flag, text) in
        [("--default-uptime", &args.default_uptime), ("--default-downtime", &args.default_downtime)]
    {
        text.as_ref().map(|text| Spans::parse(text, args)).transpose().context(flag)?;
    }
    let source = Source::open(&args.objects, findings, notes)?;
    report_unknown_resources(args, findings);
    report_unknown_kinds(&source, findings);
    let restores = restores(&source, args, findings)?;
    if args.restore {
        return Ok(restore::commands(&restores, TOOL, findings));
    }
    restore::report(&restores, TOOL, "remove its annotations", findings);
    report_own_settings(args, findings);

    let namespaces = survey::namespaces(&source, args, findings)?;
    let form = match args.output {
        DownscalerForm::Annotations => {
            return Ok(as_annotations::commands(&namespaces, args, source.now, findings));
        }
        DownscalerForm::Values => Form::Values,
        DownscalerForm::Policy => Form::Policy,
    };
    print::settings(as_rules::settings(&namespaces, args, findings)?, form)
}

/// Of every kind, since a count is lost just as well where `--include-resources` was forgotten.
fn restores(source: &Source, args: &DownscalerArgs, findings: &mut Findings) -> Result<Vec<Restore>> {
    let mut restores = Vec::new();
    for row in &ROWS {
        for object in survey::objects_of(row, source, args, findings)? {
            let id = ObjectId::of(&object);
            let patch = originals::patch(&object, row.field);
            match patch.and_then(|patch| patch.map(|patch| Restore::new(id.clone(), patch)).transpose()) {
                Ok(restore) => restores.extend(restore),
                Err(error) => findings.left_out(id, error),
            }
        }
    }
    Ok(restores)
}

fn report_unknown_resources(args: &DownscalerArgs, findings: &mut Findings) {
    let known = || ROWS.iter().map(|row| row.resource.plural);
    for plural in args.include_resources.iter().flatten().map(|plural| plural.trim()) {
        if !known().any(|known| known.eq_ignore_ascii_case(plural)) {
            findings.left_out(
                quote(plural),
                format_args!(
                    "import can neither carry this resource over nor restore it{}",
                    did_you_mean(plural, known())
                ),
            );
        }
    }
}

fn report_unknown_kinds(source: &Source, findings: &mut Findings) {
    let known = || ROWS.iter().map(|row| row.resource).chain([Resource::NAMESPACE]);
    for (id, packed) in source.files() {
        if known().any(|resource| resource.kind == id.kind && resource.group() == id.group) {
            continue;
        }
        let object = packed.unpack();
        let has_annotations =
            !Scope::of(&object).is_empty() || annotation(&object, ORIGINAL_REPLICAS).is_some();
        // A ReplicaSet has copies of its Deployment's.
        if has_annotations && controller(&object).is_none() {
            findings.left_out(
                id,
                "it has downscaler annotations, and import does not know its apiVersion and kind",
            );
        }
    }
}

fn report_own_settings(args: &DownscalerArgs, findings: &mut Findings) {
    findings.note("the downscaler's own flags and environment are taken to be its defaults, except for those that you give here; see --help");
    if args.default_uptime.is_some() || args.default_downtime.is_some() {
        findings.not_exact(
            "the default times",
            "they are carried over for the namespaces that were read, and not for new ones",
        );
    }
    for row in ROWS.iter().filter(|row| survey::is_included(row, args) && row.scaled_kind().is_none()) {
        findings.left_out(row.resource.plural, "scheduled-scaler has no safe way to put them to sleep");
    }
}
