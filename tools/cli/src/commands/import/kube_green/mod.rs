//! kube-green's SleepInfos.

mod filters;
mod nights;
mod patches;
mod secret;
mod spec;

use std::collections::BTreeMap;
use std::io::Write;

use anyhow::{Result, ensure};
use serde_json::Value;
use wherewhen_shared::contract::Resource;
use wherewhen_shared::text::limits;
use wherewhen_shared::text::message::{names, quote};

use super::findings::Findings;
use super::kinds::why_left_running;
use super::rules::{self, Effect, RuleList};
use super::selection::Selection;
use super::source::Source;
use super::{print, restore};
use crate::args::import::KubeGreenArgs;
use crate::input::catalog::Catalog;
use crate::input::packed::unpack_all;
use crate::objects::object::{ObjectId, controller};
use nights::KnownNights;
pub use spec::SLEEP_INFO;
use spec::Spec;

const MOST_SLEEP_INFOS: usize = 5_000;

/// The objects that a SleepInfo puts to sleep.
pub struct Coverage {
    pub sleep_info: ObjectId,
    selection: Selection,
}

impl Coverage {
    /// `None` for a SleepInfo that cannot be read.
    pub fn of(sleep_info: &Value, catalog: &Catalog) -> Option<Self> {
        let id = ObjectId::of(sleep_info);
        let selection = select(&id, &Spec::of(sleep_info).ok()?, catalog, &mut Findings::default()).ok()?;
        Some(Self { sleep_info: id, selection })
    }

    /// For an object in the SleepInfo's namespace.
    pub fn has(&self, object: &Value) -> bool {
        controller(object).is_none() && self.selection.has(object)
    }
}

pub(super) fn import(args: &KubeGreenArgs, findings: &mut Findings, notes: &mut dyn Write) -> Result<String> {
    let source = Source::open(&args.objects, findings, notes)?;
    let sleep_infos = source.list(SLEEP_INFO.group(), SLEEP_INFO.kind)?;
    for (id, _) in source.files() {
        // A misspelt one would otherwise be passed over, among the other manifests.
        if (id.kind == SLEEP_INFO.kind) != (id.group == SLEEP_INFO.group()) {
            findings.left_out(
                id,
                format_args!("a SleepInfo has exactly the kind SleepInfo, in {}", SLEEP_INFO.api_version),
            );
        }
    }
    let deleted = secret::deleted_sleep_infos(&source)?;
    ensure!(!sleep_infos.is_empty() || (args.restore && !deleted.is_empty()), source.has_no(SLEEP_INFO.kind));
    ensure!(
        sleep_infos.len() <= MOST_SLEEP_INFOS,
        "{}; import fewer namespaces at a time",
        limits::exceeded(sleep_infos.len(), "SleepInfos", MOST_SLEEP_INFOS)
    );
    let mut restores = Vec::new();
    for sleep_info in unpack_all(sleep_infos.clone()).chain(deleted) {
        restores.extend(secret::restores(&sleep_info, &source, findings)?);
    }
    if args.restore {
        return Ok(restore::commands(&restores, "kube-green", findings));
    }
    restore::report(&restores, "kube-green", "delete the SleepInfos", findings);

    let mut rules = RuleList::default();
    let mut nights = KnownNights::default();
    let mut by_namespace: BTreeMap<String, Vec<Coverage>> = BTreeMap::new();
    for sleep_info in unpack_all(sleep_infos) {
        let id = ObjectId::of(&sleep_info);
        match add_rule(&sleep_info, &source, &mut nights, &mut rules, findings) {
            Ok(coverage) => {
                let neighbours = by_namespace.entry(id.namespace).or_default();
                report_overlap(&coverage, neighbours, findings);
                neighbours.push(coverage);
            }
            Err(error) => findings.left_out(id, format_args!("{error:#}")),
        }
        rules.check_room()?;
    }
    report_left_running(&by_namespace, &source, findings)?;
    print::settings(rules.into_settings()?, args.output)
}

fn add_rule(
    sleep_info: &Value,
    source: &Source,
    nights: &mut KnownNights,
    rules: &mut RuleList,
    findings: &mut Findings,
) -> Result<Coverage> {
    let id = ObjectId::of(sleep_info);
    let spec = Spec::of(sleep_info)?;
    let nights = nights.of(&spec, source.now)?;
    let selection = select(&id, &spec, &source.catalog, findings)?;
    if !spec.unknown.is_empty() {
        findings.not_exact(
            &id,
            format_args!("these fields are unknown, and ignored: {}", names(spec.unknown.keys())),
        );
    }
    if selection.kinds.is_empty() {
        findings.note(format_args!("{id} gives no rule, since it selects nothing that can sleep"));
    } else {
        let effect =
            Effect { schedule: nights.schedule, strategy: rules::sleep(), selection: selection.clone() };
        rules.add(&id.name, &id.namespace, effect)?;
        nights.differences.iter().for_each(|difference| findings.not_exact(&id, difference));
    }
    Ok(Coverage { sleep_info: id, selection })
}

fn select(id: &ObjectId, spec: &Spec, catalog: &Catalog, findings: &mut Findings) -> Result<Selection> {
    let mut kinds = Vec::new();
    for patch in patches::in_force(spec)? {
        let subject = format!("{id}, the patch for {}", quote(&patch.target.kind));
        if patches::moves_daemon_set(&patch) {
            findings.not_exact(
                &subject,
                "its node selector is taken to match no node, and the preset daemonset replaces it",
            );
        }
        match patches::scaled_kind(&patch, catalog) {
            Ok(kind) => kinds.push(kind),
            Err(error) => findings.left_out(subject, format_args!("{error:#}")),
        }
    }
    let filtered = filters::apply(spec, kinds);
    for surprise in filtered.surprises {
        findings.note(format_args!("{id}: {surprise}"));
    }
    Ok(filtered.selection)
}

fn report_overlap(coverage: &Coverage, neighbours: &[Coverage], findings: &mut Findings) {
    if let Some(other) = neighbours.iter().find(|other| other.selection.may_meet(&coverage.selection)) {
        findings.not_exact(
            &coverage.sleep_info,
            format_args!(
                "it may select the same objects as {}. They will sleep while either rule is open, whereas kube-green wakes an object with the SleepInfo that put it to sleep",
                other.sleep_info
            ),
        );
    }
}

fn report_left_running(
    by_namespace: &BTreeMap<String, Vec<Coverage>>,
    source: &Source,
    findings: &mut Findings,
) -> Result<()> {
    for resource in [Resource::DEPLOYMENT, Resource::STATEFUL_SET] {
        for object in unpack_all(source.list_allowed(resource.group(), resource.kind, findings)?) {
            let Some(reason) = why_left_running(&object) else { continue };
            let id = ObjectId::of(&object);
            if by_namespace.get(&id.namespace).into_iter().flatten().any(|coverage| coverage.has(&object)) {
                findings.not_exact(id, reason);
            }
        }
    }
    Ok(())
}
