//! Gathers what each namespace needs, and writes it as few rules.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Serialize;
use serde_json::{Map, Value, json};
use serde_saphyr::{FlowMap, FlowSeq};
use wherewhen_linked::Known;
use wherewhen_shared::json::Document;
use wherewhen_shared::text::limits;

use super::kinds::{SCALED_OBJECT, ScaledKind, Support, THAT_SLEEP};
use super::selection::{Names, Selection};

pub const POLICY: &str = "scheduled-scaler";
/// It leaves room for a kind and a number, and keeps tables narrow.
const LONGEST_NAME: usize = 63;

/// What is to happen to some objects of a namespace, and when.
#[derive(Clone)]
pub struct Effect {
    pub schedule: Value,
    pub strategy: Value,
    pub selection: Selection,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Rule {
    name: String,
    namespaces: FlowSeq<BTreeSet<String>>,
    schedule: FlowMap<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    target_refs: Option<FlowMap<Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    selector: Option<FlowMap<Map<String, Value>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    exclude: Option<FlowSeq<Vec<Value>>>,
    strategy: FlowMap<Value>,
}

#[derive(Default, Serialize)]
pub struct Settings {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calendars: Vec<Calendar>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub kinds: Vec<FlowMap<Value>>,
    pub rules: Vec<Rule>,
    /// Of the described kinds, by kind.
    #[serde(skip)]
    pub plurals: BTreeMap<String, String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Calendar {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_zone: Option<&'static str>,
    pub hours: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub except: Vec<FlowMap<Value>>,
}

struct Group {
    name: String,
    namespaces: BTreeSet<String>,
    effect: Effect,
}

#[derive(Default)]
pub struct RuleList {
    groups: Vec<Group>,
    /// The position of each group, by what its rules say.
    positions: BTreeMap<String, usize>,
    /// Those that the settings must list, by name.
    kinds: BTreeMap<String, ScaledKind>,
}

pub fn scaler() -> Result<&'static Known> {
    Known::named(POLICY).context("scheduled-scaler is not linked into this program")
}

pub fn sleep() -> Value {
    json!({ "sleep": {} })
}

impl RuleList {
    /// Fails, and adds nothing, if the policy would refuse the rule.
    pub fn add(&mut self, name: &str, namespace: &str, effect: Effect) -> Result<()> {
        let kinds = effect.selection.kinds.iter().map(|(kind, _)| kind);
        let listed: BTreeMap<_, _> = kinds
            .filter(|kind| kind.support != Support::BuiltIn)
            .map(|kind| (kind.name.clone(), kind.clone()))
            .collect();
        let differs = |kind: &&ScaledKind| self.kinds.get(&kind.name).is_some_and(|known| known != *kind);
        if let Some(kind) = listed.values().find(differs) {
            bail!(
                "an earlier rule puts a {} to sleep in another way, and the settings hold one way for a kind",
                kind.name
            );
        }
        let mut group = Group { name: String::new(), namespaces: BTreeSet::new(), effect };
        let key = serde_json::to_string(&group.rules(&listed))?;
        if let Some(equal) = self.positions.get(&key).and_then(|position| self.groups.get_mut(*position)) {
            equal.namespaces.insert(namespace.to_owned());
            return Ok(());
        }
        group.name = name.chars().take(LONGEST_NAME).collect();
        group.namespaces.insert(namespace.to_owned());
        Settings::of(std::slice::from_ref(&group), &listed).check()?;
        self.positions.insert(key, self.groups.len());
        self.groups.push(group);
        self.kinds.extend(listed);
        Ok(())
    }

    /// Refuses as soon as there are more rules than a policy takes.
    pub fn check_room(&self) -> Result<()> {
        check_count(self.groups.len())
    }

    pub fn into_settings(self) -> Result<Settings> {
        let settings = Settings::of(&self.groups, &self.kinds);
        check_count(settings.rules.len())?;
        Ok(settings)
    }
}

fn make_names_unique(rules: &mut [Rule]) {
    let mut taken = BTreeSet::new();
    let mut last_numbers = BTreeMap::new();
    for rule in rules {
        let stem = rule.name.clone();
        while !taken.insert(rule.name.clone()) {
            let number = last_numbers.entry(stem.clone()).or_insert(1);
            *number += 1;
            rule.name = format!("{stem}-{number}");
        }
    }
}

fn check_count(rules: usize) -> Result<()> {
    ensure!(
        rules <= limits::RULES,
        "{} for one policy; import fewer namespaces at a time",
        limits::exceeded(rules, "rules", limits::RULES)
    );
    Ok(())
}

impl Settings {
    fn of(groups: &[Group], kinds: &BTreeMap<String, ScaledKind>) -> Self {
        let mut rules: Vec<_> = groups.iter().flat_map(|group| group.rules(kinds)).collect();
        make_names_unique(&mut rules);
        let plural = |kind: &ScaledKind| match &kind.support {
            Support::Described { plural, .. } => Some((kind.name.clone(), plural.clone())),
            Support::BuiltIn | Support::Preset(_) => None,
        };
        Self {
            calendars: Vec::new(),
            kinds: kinds.values().filter_map(ScaledKind::entry).map(FlowMap).collect(),
            rules,
            plurals: kinds.values().filter_map(plural).collect(),
        }
    }

    /// By the policy's own reader. The error is its first fault.
    pub fn check(&self) -> Result<()> {
        let text = serde_json::to_string(self)?;
        let document = Document::parse(text).map_err(|_| anyhow!("the settings are nested too deeply"))?;
        let faults = (scaler()?.linked.check)(document.root()).err();
        match faults.iter().flat_map(|faults| &faults.listed).next() {
            Some(fault) => {
                let field = fault.path.split_once("].").map_or(fault.path.as_str(), |(_, field)| field);
                bail!("{POLICY} would refuse the result: {field}: {}", fault.problem)
            }
            None => Ok(()),
        }
    }
}

impl Rule {
    /// For every kind that can sleep.
    pub fn sleep(name: &str, namespaces: BTreeSet<String>, schedule: Value) -> Self {
        Self {
            name: name.to_owned(),
            namespaces: FlowSeq(namespaces),
            schedule: FlowMap(schedule),
            target_refs: None,
            selector: None,
            exclude: None,
            strategy: FlowMap(sleep()),
        }
    }
}

impl Group {
    fn rules(&self, listed: &BTreeMap<String, ScaledKind>) -> Vec<Rule> {
        let kinds = &self.effect.selection.kinds;
        // An exclusion of a workload holds for its ScaledObject too, so that kind needs a rule of its own.
        let is_plain = |(kind, names): &(ScaledKind, Names)| {
            kind.name != SCALED_OBJECT.kind && matches!(names, Names::AllBut(_))
        };
        if kinds.len() > 1 && self.effect.strategy == sleep() && kinds.iter().all(is_plain) {
            return vec![self.rule_for_all_kinds(listed)];
        }
        kinds.iter().map(|(kind, names)| self.rule_for(kind, names)).collect()
    }

    fn rule_for_all_kinds(&self, listed: &BTreeMap<String, ScaledKind>) -> Rule {
        let kinds = &self.effect.selection.kinds;
        let that_sleep =
            THAT_SLEEP.iter().map(|resource| resource.kind).chain(listed.keys().map(String::as_str));
        let others = that_sleep.filter(|name| kinds.iter().all(|(kind, _)| kind.name != *name));
        let named = kinds.iter().flat_map(|(kind, names)| exclusions(kind, names));
        self.rule(others.map(|kind| json!({ "kind": kind })).chain(named).collect())
    }

    fn rule_for(&self, kind: &ScaledKind, names: &Names) -> Rule {
        let mut rule = self.rule(exclusions(kind, names));
        if self.effect.selection.kinds.len() > 1 {
            rule.name = format!("{}-{}", self.name, kind.name.to_lowercase());
        }
        rule.target_refs = Some(FlowMap(match names {
            Names::Only(name) => json!({ "kind": kind.name, "name": name }),
            Names::AllBut(_) => {
                rule.selector.get_or_insert(FlowMap(Map::new()));
                json!({ "kind": kind.name })
            }
        }));
        rule
    }

    fn rule(&self, exclude: Vec<Value>) -> Rule {
        let selector = self.effect.selection.labels.selector();
        Rule {
            selector: (!selector.is_empty()).then_some(FlowMap(selector)),
            exclude: (!exclude.is_empty()).then_some(FlowSeq(exclude)),
            strategy: FlowMap(self.effect.strategy.clone()),
            ..Rule::sleep(&self.name, self.namespaces.clone(), self.effect.schedule.clone())
        }
    }
}

fn exclusions(kind: &ScaledKind, names: &Names) -> Vec<Value> {
    match names {
        Names::AllBut(excluded) => {
            excluded.iter().map(|name| json!({ "kind": kind.name, "name": name })).collect()
        }
        Names::Only(_) => Vec::new(),
    }
}
