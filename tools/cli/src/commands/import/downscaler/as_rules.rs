//! Downtimes as rules: one set for a namespace, and one for each object that differs from it.

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use wherewhen_shared::schedule::instant::format_utc;

use super::downtime::Downtime;
use super::resources::{Field, ROWS, Row};
use super::survey::{Namespace, is_included};
use crate::args::import::{Dialect, DownscalerArgs};
use crate::commands::import::findings::Findings;
use crate::commands::import::rules::{self, Effect, RuleList, Settings};
use crate::commands::import::selection::{Names, Selection};

/// Some objects of one namespace that have one downtime.
struct Subject<'s> {
    title: String,
    rule_name: &'s str,
    namespace: &'s str,
    objects: Vec<(&'static Row, Names)>,
    downtime: &'s Downtime,
}

pub fn settings(
    namespaces: &[Namespace],
    args: &DownscalerArgs,
    findings: &mut Findings,
) -> Result<Settings> {
    let mut rules = RuleList::default();
    for subject in namespaces.iter().flat_map(|namespace| subjects(namespace, args)) {
        if let Err(error) = subject.add_to(&mut rules, args.dialect, findings) {
            findings.left_out(&subject.title, format_args!("{error:#}"));
        }
        rules.check_room()?;
    }
    rules.into_settings()
}

fn subjects<'s>(namespace: &'s Namespace, args: &DownscalerArgs) -> Vec<Subject<'s>> {
    let all_but_exceptions = |row: &'static Row| {
        let own = namespace.exceptions.iter().filter(|exception| exception.row.resource == row.resource);
        (row, Names::AllBut(own.map(|exception| exception.id.name.clone()).collect()))
    };
    let whole = Subject {
        title: format!("Namespace {}", namespace.name),
        rule_name: "downtime",
        namespace: &namespace.name,
        objects: ROWS.iter().filter(|row| is_included(row, args)).map(all_but_exceptions).collect(),
        downtime: &namespace.downtime,
    };
    let single = namespace.exceptions.iter().map(|exception| Subject {
        title: exception.id.to_string(),
        rule_name: &exception.id.name,
        namespace: &namespace.name,
        objects: vec![(exception.row, Names::Only(exception.id.name.clone()))],
        downtime: &exception.downtime,
    });
    std::iter::once(whole).chain(single).filter(|subject| !subject.downtime.is_never()).collect()
}

impl Subject<'_> {
    fn add_to(&self, rules: &mut RuleList, dialect: Dialect, findings: &mut Findings) -> Result<()> {
        for (strategy, selection) in self.by_strategy(dialect, findings) {
            let mut add = |name: &str, schedule: Value, strategy: Value| {
                rules.add(name, self.namespace, Effect { schedule, strategy, selection: selection.clone() })
            };
            if !self.downtime.weekly.is_never() {
                let schedule =
                    self.downtime.weekly.schedule().context("it has more spans than one hours may have")?;
                add(self.rule_name, schedule, strategy.clone())?;
            }
            for once in &self.downtime.once {
                let [start, end] = [once.during.start, once.during.end].map(format_utc);
                let schedule = json!({ "type": "time", "startAt": start, "finishAt": end });
                if once.is_down {
                    add(&format!("{}-once", self.rule_name), schedule, strategy.clone())?;
                } else if strategy == rules::sleep() {
                    add(&format!("{}-awake", self.rule_name), schedule, json!({ "awake": {} }))?;
                } else {
                    findings.not_exact(
                        &self.title,
                        format_args!(
                            "the ceiling holds from {start} to {end} too; run wherewhen suspend for that time"
                        ),
                    );
                }
            }
        }
        Ok(())
    }

    fn by_strategy(&self, dialect: Dialect, findings: &mut Findings) -> Vec<(Value, Selection)> {
        let mut groups: Vec<(Value, Selection)> = Vec::new();
        for (row, names) in &self.objects {
            let Some(kind) = row.scaled_kind() else { continue };
            let strategy = strategy(row.field, self.downtime.replicas, dialect).unwrap_or_else(|error| {
                findings.left_out(&self.title, error);
                None
            });
            let Some(strategy) = strategy else { continue };
            let member = (kind, names.clone());
            match groups.iter_mut().find(|(known, _)| *known == strategy) {
                Some((_, selection)) => selection.kinds.push(member),
                None => groups.push((strategy, Selection { kinds: vec![member], ..Selection::default() })),
            }
        }
        groups
    }
}

/// `None` where the downscaler achieves nothing.
fn strategy(field: Field, replicas: u32, dialect: Dialect) -> Result<Option<Value>> {
    Ok(match (field, replicas) {
        // The API server refuses a minimum of 0.
        (Field::Minimum, 0) | (Field::Budget, _) => None,
        (Field::Minimum, _) => Some(json!({ "ceiling": { "minReplicas": replicas } })),
        (_, 0) => Some(rules::sleep()),
        (Field::Count(_), _) => Some(json!({ "ceiling": { "replicas": replicas } })),
        // The Python one counts these as one replica, which is then not too many.
        (Field::Suspend | Field::NodeSelector, _) => (dialect == Dialect::Go).then(rules::sleep),
        (Field::PausedReplicas, _) => {
            bail!("a rule can pause a ScaledObject only at 0 replicas, not at {replicas}")
        }
    })
}
