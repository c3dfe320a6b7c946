//! What each rule object comes to: whether it matches anything, and which of its objects are in trouble.

use std::collections::{BTreeMap, BTreeSet};

use chrono::TimeDelta;
use wherewhen_shared::contract::{Answer, Family};
use wherewhen_shared::rules::{Aim, Observed, Unmatched};

use crate::clock::Now;
use crate::object::{Key, RuleTag};
use crate::tracked::{State, Tracked};

/// A wake that is this late is worth telling, even if nothing has refused it.
const OVERDUE_AFTER: TimeDelta = TimeDelta::minutes(2);
/// Pairs of a rule object and another object, in one namespace. They only tell a cause, so past this a sample will do.
const MOST_COMPARISONS: usize = 10_000;
/// The rules of each of these are held meanwhile.
const MOST_REFUSED: usize = 1_000;

/// A watched resource.
pub struct Watched<'a> {
    pub kind: &'a str,
    pub plural: &'a str,
    /// Whose rules it holds, if it is one of the project's own kinds.
    pub holds_rules_of: Option<Family>,
    pub is_sent_to: Vec<Family>,
}

/// By position.
pub type Scene<'a> = BTreeMap<usize, Watched<'a>>;

type Entry<'o> = (&'o Key, &'o Tracked);

#[derive(Default)]
pub struct Assessment {
    /// Those that differ from the last.
    pub reports: Vec<(Key, Observed)>,
    pub to_look_at: Vec<Key>,
}

fn rules_of(tracked: &Tracked) -> BTreeSet<RuleTag> {
    let in_force = tracked.summary.rules_in_force().map(|(family, name)| RuleTag::of(family, name));
    in_force.chain(tracked.matches.iter().flatten().copied()).collect()
}

impl Assessment {
    /// `objects` are those of one namespace. While it `is_early`, no rule is said to match nothing.
    pub fn add(&mut self, objects: &[Entry<'_>], is_early: bool, scene: &Scene<'_>, now: Now) {
        let family_of = |key: &Key| scene.get(&key.resource)?.holds_rules_of;
        let tags = objects.iter().filter_map(|(key, _)| Some(RuleTag::of(family_of(key)?, &key.name)));
        // Owners can write any name into an annotation, so only those of rule objects are counted.
        let mut by_rule: BTreeMap<_, Option<Observed>> = tags.map(|tag| (tag, None)).collect();
        let Some(sample) = MOST_COMPARISONS.checked_div(by_rule.len()) else { return };
        by_rule.extend(Family::ALL.map(|family| (RuleTag::of(family, Answer::MANY), None)));
        let others: Vec<_> =
            objects.iter().copied().filter(|(_, tracked)| tracked.summary.rule.is_none()).collect();
        for (_, tracked) in &others {
            for rule in rules_of(tracked) {
                by_rule
                    .entry(rule)
                    .and_modify(|observed| count(tracked, observed.get_or_insert_default(), now));
            }
        }
        let refused =
            others.iter().filter(|(_, tracked)| tracked.refusal.is_some()).take(sample.min(MOST_REFUSED));
        let refused: Vec<_> = refused.map(|(key, tracked)| (*key, *tracked, rules_of(tracked))).collect();
        let by_resource: Vec<_> = others.chunk_by(|(a, _), (b, _)| a.resource == b.resource).collect();
        let is_unknown = |tracked: &Tracked| tracked.matches.is_none() && tracked.refusal.is_none();
        let is_busy = |tracked: &Tracked| tracked.state != State::Resting && tracked.refusal.is_none();
        let is_settled =
            !is_early && !others.iter().any(|(_, tracked)| is_unknown(tracked) || is_busy(tracked));

        let mut needs_looks = false;
        for (key, tracked) in objects {
            let Some((family, rule)) = family_of(key).zip(tracked.summary.rule.as_ref()) else { continue };
            let covers = |other: &Key| {
                scene
                    .get(&other.resource)
                    .is_some_and(|watched| rule.aim.covers_kind(watched.kind, watched.plural))
            };
            let (tag, may_select) = (RuleTag::of(family, &key.name), rule.may_select());
            let mut observed = by_rule.remove(&tag).flatten();
            // A write that is refused brings no answer, so only the rule's own words can tell whether it is the cause.
            for (other, tracked, counted_for) in refused.iter().filter(|(other, ..)| covers(other)) {
                if rule.aim.covers_name(&other.name)
                    && !counted_for.contains(&tag)
                    && may_select(&tracked.summary)
                {
                    count(tracked, observed.get_or_insert_default(), now);
                }
            }
            let observed = match observed {
                Some(observed) => observed,
                None if matches!(by_rule.get(&RuleTag::of(family, Answer::MANY)), Some(Some(_))) => {
                    Observed::default()
                }
                None if is_settled => {
                    let covered =
                        by_resource.iter().filter(|all| all.first().is_some_and(|(other, _)| covers(other)));
                    let present = covered.flat_map(|all| names_around(rule.aim.name(), all, sample));
                    let unmatched = why_unmatched(&rule.aim, family, &present.collect::<Vec<_>>(), scene);
                    Observed { unmatched: Some(unmatched), ..Observed::default() }
                }
                None => {
                    needs_looks = true;
                    continue;
                }
            };
            if tracked.chores.observed.as_deref() != Some(&observed) {
                self.reports.push(((*key).clone(), observed));
            }
        }
        let unknown =
            others.iter().filter(|(_, tracked)| needs_looks && is_unknown(tracked) && !is_busy(tracked));
        self.to_look_at.extend(unknown.map(|(key, _)| (*key).clone()));
    }
}

/// About `most` of these objects' names, which are sorted. They include `name`, if it is there.
fn names_around<'o>(name: Option<&str>, objects: &[Entry<'o>], most: usize) -> impl Iterator<Item = &'o str> {
    let place = objects.partition_point(|(key, _)| Some(&*key.name) < name);
    objects.iter().skip(place.saturating_sub(most / 2)).take(most + 1).map(|(key, _)| &*key.name)
}

fn count(tracked: &Tracked, observed: &mut Observed, now: Now) {
    observed.overdue +=
        u64::from(tracked.refusal.is_some() || tracked.summary.is_due(now.wall - OVERDUE_AFTER));
    observed.contested += u64::from(tracked.contest.has_yielded(now.steady));
    if observed.last_refusal.is_none() {
        observed.last_refusal = tracked.refusal.as_deref().map(str::to_owned);
    }
}

fn why_unmatched(aim: &Aim, family: Family, present: &[&str], scene: &Scene<'_>) -> Unmatched {
    let is_sent = |watched: &Watched<'_>| {
        watched.is_sent_to.contains(&family) && aim.covers_kind(watched.kind, watched.plural)
    };
    aim.why_unmatched(scene.values().any(is_sent), present)
}
