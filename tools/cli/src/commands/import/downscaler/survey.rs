//! Reads the namespaces and the workloads, and works out the downtime of each.

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::{Result, anyhow, ensure};
use serde_json::Value;
use wherewhen_shared::text::{limits, names};

use super::downtime::{self, Downtime, Reading};
use super::resources::{ROWS, Row};
use super::scope::{Scope, Scopes};
use crate::args::import::{Dialect, DownscalerArgs};
use crate::commands::import::findings::Findings;
use crate::commands::import::kinds::why_left_running;
use crate::commands::import::source::Source;
use crate::input::live::Forbidden;
use crate::input::packed::unpack_all;
use crate::objects::object::{ObjectId, controller};

/// Different sets of annotations, of an object and its Namespace together.
const MOST_READINGS: usize = 2_000;

pub struct Namespace {
    pub name: String,
    pub downtime: Rc<Downtime>,
    /// Those of the kinds that the downscaler scales whose downtime is another.
    pub exceptions: Vec<Exception>,
    /// The objects of all other kinds.
    pub unscaled: Vec<(ObjectId, &'static Row)>,
    scope: Scope,
}

pub struct Exception {
    pub id: ObjectId,
    pub row: &'static Row,
    pub downtime: Rc<Downtime>,
}

/// What is worked out once for each set of annotations.
struct Outcome {
    downtime: Rc<Downtime>,
    notes: Vec<String>,
    differences: Vec<String>,
    failure: Option<String>,
}

struct Survey<'s> {
    args: &'s DownscalerArgs,
    now: i64,
    flags: Scope,
    outcomes: BTreeMap<[Scope; 2], Outcome>,
    namespaces: BTreeMap<String, Namespace>,
    findings: &'s mut Findings,
}

pub fn is_included(row: &Row, args: &DownscalerArgs) -> bool {
    match &args.include_resources {
        Some(plurals) => plurals.iter().any(|plural| plural.trim().eq_ignore_ascii_case(row.resource.plural)),
        None => row.resource.plural == "deployments",
    }
}

/// The objects of one kind. A kind that the downscaler does not scale need not be readable.
pub fn objects_of(
    row: &Row,
    source: &Source,
    args: &DownscalerArgs,
    findings: &mut Findings,
) -> Result<impl Iterator<Item = Value> + use<>> {
    let objects = match source.list(row.resource.group(), row.resource.kind) {
        Err(error) if error.is::<Forbidden>() && !is_included(row, args) => {
            findings.note(format_args!(
                "{} may not be listed, and are taken not to be scaled",
                row.resource.plural
            ));
            Vec::new()
        }
        listed => listed?,
    };
    Ok(unpack_all(objects))
}

pub fn namespaces(source: &Source, args: &DownscalerArgs, findings: &mut Findings) -> Result<Vec<Namespace>> {
    let stored = source.list_allowed("", "Namespace", findings)?;
    let mut survey = Survey {
        args,
        now: source.now,
        flags: Scope::of_flags(args),
        outcomes: BTreeMap::new(),
        namespaces: BTreeMap::new(),
        findings,
    };
    for namespace in unpack_all(stored) {
        let name = ObjectId::of(&namespace).name;
        names::namespace(&name).map_err(|problem| anyhow!("{}: {problem}", ObjectId::of(&namespace)))?;
        survey.add_namespace(&name, Scope::of(&namespace))?;
    }
    for row in &ROWS {
        for object in objects_of(row, source, args, survey.findings)? {
            survey.add_object(&object, row)?;
        }
    }
    let has_settings = |scopes: &[Scope; 2]| scopes.iter().any(|scope| !scope.is_empty());
    ensure!(
        survey.outcomes.keys().any(has_settings)
            || (!survey.flags.is_empty() && !survey.namespaces.is_empty()),
        source.has_no("downscaler/* annotation on a Namespace or on a kind in --include-resources")
    );
    Ok(survey.namespaces.into_values().collect())
}

impl Survey<'_> {
    /// The Go one looks for each pattern anywhere in the name.
    fn is_among(&self, name: &str, given: Option<&Vec<String>>, defaults: &[&str]) -> bool {
        let is_match = |pattern: &str| match self.args.dialect {
            Dialect::Python => name == pattern,
            Dialect::Go => name.contains(pattern),
        };
        match given {
            Some(patterns) => patterns.iter().any(|pattern| is_match(pattern)),
            None => defaults.iter().any(|pattern| is_match(pattern)),
        }
    }

    fn is_excluded_namespace(&self, name: &str) -> bool {
        let defaults: &[&str] = match self.args.dialect {
            Dialect::Python => &["kube-system"],
            Dialect::Go => &["kube-system", "kube-downscaler"],
        };
        self.is_among(name, self.args.exclude_namespaces.as_ref(), defaults)
    }

    fn is_excluded_name(&self, name: &str) -> bool {
        let defaults: &[&str] = match self.args.dialect {
            Dialect::Python => &["py-kube-downscaler", "kube-downscaler", "downscaler"],
            Dialect::Go => &[],
        };
        self.is_among(name, self.args.exclude_deployments.as_ref(), defaults)
    }

    fn add_namespace(&mut self, name: &str, scope: Scope) -> Result<()> {
        if self.is_excluded_namespace(name) {
            return Ok(());
        }
        let downtime = self.downtime(&format!("Namespace {name}"), [Scope::default(), scope.clone()])?;
        let name = name.to_owned();
        let namespace =
            Namespace { name: name.clone(), downtime, exceptions: Vec::new(), unscaled: Vec::new(), scope };
        self.namespaces.insert(name, namespace);
        Ok(())
    }

    fn add_object(&mut self, object: &Value, row: &'static Row) -> Result<()> {
        let id = ObjectId::of(object);
        let has_controller = controller(object).is_some();
        let is_scaled = is_included(row, self.args);
        let is_left_to_controller = has_controller && (self.args.dialect == Dialect::Go || !is_scaled);
        if is_left_to_controller || self.is_excluded_namespace(&id.namespace) {
            return Ok(());
        }
        if !self.namespaces.contains_key(&id.namespace) {
            self.findings.note(format_args!(
                "the Namespace {} was not read, and is taken to have no downscaler annotations",
                id.namespace
            ));
            self.add_namespace(&id.namespace, Scope::default())?;
        }
        let Some(mut namespace) = self.namespaces.remove(&id.namespace) else { return Ok(()) };
        let scope = Scope::of(object);
        if !is_scaled {
            self.report_unscaled(&id, &scope);
            namespace.unscaled.push((id, row));
        } else if row.scaled_kind().is_some() {
            let downtime = if self.is_excluded_name(&id.name) {
                Rc::default()
            } else if scope.is_empty() {
                Rc::clone(&namespace.downtime)
            } else {
                self.downtime(&id.to_string(), [scope, namespace.scope.clone()])?
            };
            if let Some(reason) = why_left_running(object)
                && !downtime.is_never()
            {
                self.findings.not_exact(&id, reason);
            }
            if downtime != namespace.downtime {
                namespace.exceptions.push(Exception { id, row, downtime });
            }
        }
        self.namespaces.insert(namespace.name.clone(), namespace);
        Ok(())
    }

    fn report_unscaled(&mut self, id: &ObjectId, scope: &Scope) {
        if !scope.is_empty() && self.args.include_resources.is_none() {
            self.findings.left_out(
                id,
                "it has downscaler annotations, but by default only Deployments are scaled; give the downscaler's --include-resources",
            );
        }
    }

    /// What cannot be carried over stays awake.
    fn downtime(&mut self, subject: &str, scopes: [Scope; 2]) -> Result<Rc<Downtime>> {
        ensure!(
            self.outcomes.len() < MOST_READINGS || self.outcomes.contains_key(&scopes),
            "there are more than {} different sets of downscaler annotations; import one namespace at a time, with -n",
            limits::spelled(MOST_READINGS)
        );
        let outcome = self.outcomes.entry(scopes).or_insert_with_key(|[object, namespace]| {
            let read =
                downtime::read(Scopes { object, namespace, flags: &self.flags, args: self.args }, self.now);
            let failure = read.as_ref().err().map(|error| format!("{error:#}"));
            let Reading { downtime, notes, differences } = read.unwrap_or_default();
            Outcome { downtime: Rc::new(downtime), notes, differences, failure }
        });
        outcome.notes.iter().for_each(|note| self.findings.note(format_args!("{subject}: {note}")));
        outcome.differences.iter().for_each(|difference| self.findings.not_exact(subject, difference));
        outcome.failure.iter().for_each(|failure| self.findings.left_out(subject, failure));
        Ok(Rc::clone(&outcome.downtime))
    }
}
