//! What each rule object of one namespace comes to: what it affects, and which of those objects are in trouble.

use std::collections::{BTreeMap, BTreeSet};

use chrono::TimeDelta;
use wherewhen_installed::{Request, split_resource};
use wherewhen_shared::contract::ProbeAnswer;
use wherewhen_shared::rules::{Aim, Observed};

use crate::agenda::{Entry, State};
use crate::clock::Now;
use crate::watching::{Key, RuleObject, RuleTag, View};

/// A wake that is this late is worth telling, even if nothing has refused it.
const OVERDUE_AFTER: TimeDelta = TimeDelta::minutes(2);
/// Pairs of a rule object and another object, in one namespace. They only tell a cause, so past this a sample will do.
const MOST_COMPARISONS: usize = 10_000;
const MOST_REFUSED: usize = 1_000;

type Keyed<'o> = (&'o Key, &'o Entry);

/// One of the project's own rule objects.
#[derive(Clone, Copy)]
pub struct Rule<'o> {
    pub key: &'o Key,
    pub policy: &'static str,
    pub stored: &'o RuleObject,
}

impl Rule<'_> {
    fn tag(self) -> RuleTag {
        RuleTag::of(self.policy, &self.key.name)
    }
}

#[derive(Default)]
struct Tally {
    in_force: u64,
    /// `None` until an object is known to match.
    observed: Option<Observed>,
}

pub struct Namespace<'o> {
    pub rules: Vec<Rule<'o>>,
    /// The other objects, by resource and name.
    objects: Vec<Keyed<'o>>,
    tallies: BTreeMap<RuleTag, Tally>,
    /// Objects whose writes are refused, each with the rules that have counted it already.
    refused: Vec<(Keyed<'o>, BTreeSet<RuleTag>)>,
    /// Whether every object has had a dry run that went by the present rules.
    is_settled: bool,
    sample: usize,
    view: &'o View,
    now: Now,
}

fn rules_of(entry: &Entry) -> BTreeSet<RuleTag> {
    let in_force = entry.object.rules_in_force().map(|(policy, name)| RuleTag::of(policy, name));
    in_force.chain(entry.matches.iter().flatten().copied()).collect()
}

fn is_unknown(entry: &Entry) -> bool {
    entry.matches.is_none() && entry.refusal.is_none()
}

fn is_busy(entry: &Entry) -> bool {
    entry.state != State::Idle && entry.refusal.is_none()
}

fn count(entry: &Entry, observed: &mut Observed, now: Now) {
    observed.overdue += u64::from(entry.refusal.is_some() || entry.object.is_due(now.wall - OVERDUE_AFTER));
    observed.contested += u64::from(entry.contest.has_yielded(now.steady));
    if observed.last_refusal.is_none() {
        observed.last_refusal = entry.refusal.as_deref().map(str::to_owned);
    }
}

impl<'o> Namespace<'o> {
    /// `None` if it has no rule objects.
    pub fn of(entries: &[Keyed<'o>], may_lack_new_rules: bool, view: &'o View, now: Now) -> Option<Self> {
        let as_rule = |&(key, entry): &Keyed<'o>| {
            Some(Rule {
                key,
                policy: view.resources.get(key.resource)?.rules_of?,
                stored: entry.object.rule.as_ref()?,
            })
        };
        let rules: Vec<_> = entries.iter().filter_map(as_rule).collect();
        let sample = MOST_COMPARISONS.checked_div(rules.len())?;
        let objects: Vec<_> =
            entries.iter().copied().filter(|(_, entry)| entry.object.rule.is_none()).collect();

        // Owners can write any name into an annotation, so only those of rule objects are counted.
        let tags = rules.iter().flat_map(|rule| [rule.tag(), RuleTag::of(rule.policy, ProbeAnswer::MANY)]);
        let mut tallies: BTreeMap<_, _> = tags.map(|tag| (tag, Tally::default())).collect();
        for (_, entry) in &objects {
            for (policy, name) in entry.object.rules_in_force() {
                tallies.entry(RuleTag::of(policy, name)).and_modify(|tally| tally.in_force += 1);
            }
            for tag in rules_of(entry) {
                tallies
                    .entry(tag)
                    .and_modify(|tally| count(entry, tally.observed.get_or_insert_default(), now));
            }
        }
        let refused =
            objects.iter().filter(|(_, entry)| entry.refusal.is_some()).take(sample.min(MOST_REFUSED));
        let refused = refused.map(|object| (*object, rules_of(object.1))).collect();
        let is_settled =
            !may_lack_new_rules && !objects.iter().any(|(_, entry)| is_unknown(entry) || is_busy(entry));
        Some(Self { rules, objects, tallies, refused, is_settled, sample, view, now })
    }

    pub fn affected_by(&self, rule: Rule<'_>) -> u64 {
        self.tallies.get(&rule.tag()).map_or(0, |tally| tally.in_force)
    }

    fn covers(&self, aim: &Aim, resource: usize) -> bool {
        let api = self.view.api(resource).map(|api| &api.api);
        let (plural, _) = split_resource(self.view.resource_name(resource));
        aim.covers_kind(api.map_or("", |api| &api.kind), plural)
    }

    /// `None` while too little is known of the objects.
    pub fn observed(&self, rule: Rule<'_>) -> Option<Observed> {
        let tag = rule.tag();
        let aim = &rule.stored.aim;
        let may_select = rule.stored.may_select();
        let mut observed = self.tallies.get(&tag)?.observed.clone();
        // A write that is refused brings no answer, so only the rule's own words can tell whether it is the cause.
        for ((key, entry), counted_by) in &self.refused {
            let is_aimed_at = self.covers(aim, key.resource) && aim.covers_name(&key.name);
            if is_aimed_at && !counted_by.contains(&tag) && may_select(&entry.object) {
                count(entry, observed.get_or_insert_default(), self.now);
            }
        }
        let may_be_among_many =
            self.tallies.get(&RuleTag::of(rule.policy, ProbeAnswer::MANY))?.observed.is_some();
        if observed.is_some() || may_be_among_many {
            return Some(observed.unwrap_or_default());
        }
        self.is_settled.then(|| {
            let covered = (0..self.view.resources.len()).filter(|resource| self.covers(aim, *resource));
            let is_sent = covered.clone().any(|resource| self.is_sent(rule.policy, resource));
            let present: Vec<_> =
                covered.flat_map(|resource| self.names_around(aim.name(), resource)).collect();
            Observed { unmatched: Some(aim.why_unmatched(is_sent, &present)), ..Observed::default() }
        })
    }

    /// A policy that the waker was not told of is taken to be sent all that is watched.
    fn is_sent(&self, policy: &str, resource: usize) -> bool {
        let request = Request::update_of(self.view.resource_name(resource));
        let mut installs =
            self.view.policies.installs().filter(|install| install.id.policy == policy).peekable();
        self.view.api(resource).is_some_and(|api| !api.is_read_whole)
            && (installs.peek().is_none() || installs.any(|install| install.webhook.takes(request)))
    }

    /// A sample of the names of one resource's objects. It includes `name`, if that is there.
    fn names_around(&self, name: Option<&str>, resource: usize) -> impl Iterator<Item = &'o str> {
        let first = self.objects.partition_point(|(key, _)| key.resource < resource);
        let place =
            self.objects.partition_point(|(key, _)| (key.resource, Some(&*key.name)) < (resource, name));
        let around =
            self.objects.iter().skip(first.max(place.saturating_sub(self.sample / 2))).take(self.sample + 1);
        around.take_while(move |(key, _)| key.resource == resource).map(|(key, _)| &*key.name)
    }

    /// The objects of which only a dry run can tell which rules match.
    pub fn unknown(&self) -> impl Iterator<Item = Key> {
        let unknown = self.objects.iter().filter(|(_, entry)| is_unknown(entry) && !is_busy(entry));
        unknown.map(|(key, _)| (*key).clone())
    }
}
