//! The merge: a pod's required terms ANDed with each rule's entries.

use std::collections::BTreeSet;
use std::rc::Rc;

use wherewhen_shared::Stop;
use wherewhen_shared::kubernetes::selector::{Requirement, Selector};
use wherewhen_shared::text::limits;
use wherewhen_shared::text::message::quote;

use crate::conflict::{Demand, Origin, no_node_fits, sides};
use crate::node_set::{Allowed, NodeSet};
use crate::rule::Rule;

/// A later rule may prune terms, so there may be more on the way than at the end.
const TERMS_ON_THE_WAY: usize = 4 * limits::NODE_SELECTOR_TERMS;
/// The pairs of a term and an entry that a refusal explains.
const EXPLAINED: usize = 3;

/// What a pod asks of a node before the merge.
pub struct Selection<'a> {
    pub node_selector: Vec<(&'a str, &'a str)>,
    /// `None` without required node affinity. An empty term is `None` in the list.
    pub terms: Option<Vec<Option<Vec<Requirement<'a>>>>>,
}

/// A term of the result.
#[derive(Clone)]
pub struct Merged<'a> {
    /// The pod's term that this one narrows, if it had any.
    pub of: Option<usize>,
    own: Rc<[Demand<'a>]>,
    pub added: Vec<Rc<Demand<'a>>>,
    /// With the pod's `nodeSelector`.
    nodes: NodeSet<'a>,
    words: usize,
}

struct Alternative<'a> {
    demands: Vec<(Rc<Demand<'a>>, Allowed<'a>)>,
    nodes: NodeSet<'a>,
}

/// The new list of terms, or `None` if the pod's own can stay.
pub fn merge<'a>(pod: Selection<'a>, rules: &[Rule<'a>]) -> Result<Option<Vec<Merged<'a>>>, Stop> {
    let selector = join_node_selectors(&pod.node_selector, rules)?;
    let mut narrowing: Vec<_> = rules.iter().filter(|rule| !rule.load_affinity.is_empty()).collect();
    // Rules with few entries first: they prune before others multiply.
    narrowing.sort_by_key(|rule| rule.load_affinity.len());

    let Some(first) = narrowing.first().copied().or(rules.first()) else { return Ok(None) };
    let mut terms = live_terms(pod.terms, &selector, first.name)?;
    let mut changed = false;
    for rule in &narrowing {
        let entries: Vec<_> =
            rule.load_affinity.iter().map(|entry| Alternative::new(entry, rule.name)).collect();
        if !terms.iter().all(|term| term.implies_one_of(&entries)) {
            terms = multiply(terms, &entries, &selector, rule.name)?;
            changed = true;
        }
    }
    if changed {
        terms = distinct(terms);
    }
    match narrowing.last() {
        Some(last) if terms.len() > limits::NODE_SELECTOR_TERMS => Err(too_many_terms(last.name)),
        _ => Ok(changed.then_some(terms)),
    }
}

fn join_node_selectors<'a>(own: &[(&'a str, &'a str)], rules: &[Rule<'a>]) -> Result<Vec<Demand<'a>>, Stop> {
    let demand = |(key, value): &(&'a str, &'a str), origin| Demand {
        requirement: Requirement::equals(key, value),
        origin,
    };
    let mut demands: Vec<_> = own.iter().map(|pair| demand(pair, Origin::NodeSelector)).collect();
    let mut values: std::collections::BTreeMap<_, _> = own.iter().copied().collect();
    for rule in rules {
        for pair @ (key, value) in &rule.node_selector {
            let earlier = values.insert(key, value);
            if earlier != Some(value) {
                demands.push(demand(pair, Origin::Rule(rule.name)));
            }
            if earlier.is_some_and(|earlier| earlier != *value) {
                return Err(no_node_fits(rule.name, [sides(key, demands.iter())]));
            }
        }
    }
    Ok(demands)
}

/// The pod's terms that some node can satisfy along with the joined `nodeSelector`.
fn live_terms<'a>(
    terms: Option<Vec<Option<Vec<Requirement<'a>>>>>,
    selector: &[Demand<'a>],
    rule: &str,
) -> Result<Vec<Merged<'a>>, Stop> {
    let selected = NodeSet::of(selector.iter().map(|demand| demand.requirement.clone()));
    let base =
        Merged { of: None, own: Rc::new([]), added: Vec::new(), nodes: selected, words: selector.len() };
    let Some(terms) = terms else { return Ok(vec![base]) };

    let (mut live, mut conflicts, mut blamed, mut size) = (Vec::new(), Vec::new(), None, 0);
    for (position, requirements) in
        terms.into_iter().enumerate().filter_map(|(position, term)| Some((position, term?)))
    {
        let mut term = Merged { of: Some(position), ..base.clone() };
        requirements
            .iter()
            .for_each(|requirement| term.nodes.require(requirement.key, &Allowed::by(requirement)));
        term.words += requirements.iter().map(words).sum::<usize>();
        term.own = requirements
            .into_iter()
            .map(|requirement| Demand { requirement, origin: Origin::Affinity })
            .collect();
        size += term.words;
        check_size(size, rule)?;
        match term.nodes.impossible_key() {
            None => live.push(term),
            Some(key) if conflicts.len() < EXPLAINED => {
                conflicts.push(sides(key, selector.iter().chain(term.own.iter())));
                blamed = blamed.or(selector.iter().find_map(|demand| match demand.origin {
                    Origin::Rule(name) if demand.requirement.key == key => Some(name),
                    _ => None,
                }));
            }
            Some(_) => {}
        }
    }
    if !live.is_empty() {
        return Ok(live);
    }
    if conflicts.is_empty() {
        conflicts.push(
            "its required nodeSelectorTerms are empty, and an empty term or list matches no node".to_owned(),
        );
    }
    Err(no_node_fits(blamed.unwrap_or(rule), conflicts))
}

fn multiply<'a>(
    terms: Vec<Merged<'a>>,
    entries: &[Alternative<'a>],
    selector: &[Demand<'a>],
    rule: &str,
) -> Result<Vec<Merged<'a>>, Stop> {
    if !terms.iter().any(|term| term.possible(entries).next().is_some()) {
        return Err(no_node_fits(rule, explain(&terms, entries, selector)));
    }
    let (count_before, mut product, mut size) = (terms.len(), Vec::new(), 0);
    let mut keep = |term: Merged<'a>| {
        size += term.words;
        product.push(term);
        check_size(size, rule)?;
        if product.len() > TERMS_ON_THE_WAY { Err(too_many_terms(rule)) } else { Ok(()) }
    };
    for term in terms {
        if term.implies_one_of(entries) {
            keep(term)?;
        } else if let Some((last, others)) = term.possible(entries).collect::<Vec<_>>().split_last() {
            others.iter().try_for_each(|entry| keep(term.clone().and(entry)))?;
            keep(term.and(last))?;
        }
    }
    Ok(if product.len() > count_before { distinct(product) } else { product })
}

fn explain<'a>(
    terms: &[Merged<'a>],
    entries: &[Alternative<'a>],
    selector: &[Demand<'a>],
) -> BTreeSet<String> {
    let pairs = terms
        .iter()
        .take(EXPLAINED)
        .flat_map(|term| entries.iter().take(EXPLAINED).map(move |entry| (term, entry)));
    let conflicts = pairs.filter_map(|(term, entry)| {
        let theirs = entry.demands.iter().map(|(demand, _)| demand).chain(&term.added).map(Rc::as_ref);
        Some(sides(term.nodes.conflict_with(&entry.nodes)?, theirs.chain(selector).chain(term.own.iter())))
    });
    conflicts.collect()
}

/// Without the terms that allow the same nodes as an earlier one.
fn distinct(terms: Vec<Merged<'_>>) -> Vec<Merged<'_>> {
    let mut seen = BTreeSet::new();
    let is_first: Vec<_> = terms.iter().map(|term| seen.insert(&term.nodes)).collect();
    terms.into_iter().zip(is_first).filter_map(|(term, is_first)| is_first.then_some(term)).collect()
}

impl<'a> Alternative<'a> {
    fn new(selector: &Selector<'a>, rule: &'a str) -> Self {
        let demand = |requirement| {
            let allowed = Allowed::by(&requirement);
            (Rc::new(Demand { requirement, origin: Origin::Rule(rule) }), allowed)
        };
        Self {
            demands: selector.requirements().map(demand).collect(),
            nodes: NodeSet::of(selector.requirements()),
        }
    }
}

impl<'a> Merged<'a> {
    fn implies_one_of(&self, entries: &[Alternative<'a>]) -> bool {
        entries.iter().any(|entry| self.nodes.is_within(&entry.nodes))
    }

    fn possible<'e>(&self, entries: &'e [Alternative<'a>]) -> impl Iterator<Item = &'e Alternative<'a>> {
        entries.iter().filter(|entry| self.nodes.conflict_with(&entry.nodes).is_none())
    }

    fn and(mut self, entry: &Alternative<'a>) -> Self {
        for (demand, allowed) in &entry.demands {
            if !self.nodes.ensures(demand.requirement.key, allowed) {
                self.nodes.require(demand.requirement.key, allowed);
                self.words += words(&demand.requirement);
                self.added.push(Rc::clone(demand));
            }
        }
        self
    }
}

fn words(requirement: &Requirement<'_>) -> usize {
    1 + requirement.values.len()
}

fn check_size(words: usize, rule: &str) -> Result<(), Stop> {
    if words <= limits::NODE_SELECTOR_WORDS {
        return Ok(());
    }
    Err(Stop::reject(format!(
        "with rule {}, the pod's node selector terms would hold more than the limit of {} keys and values; use fewer or shorter alternatives",
        quote(rule),
        limits::spelled(limits::NODE_SELECTOR_WORDS)
    )))
}

fn too_many_terms(rule: &str) -> Stop {
    Stop::reject(format!(
        "merging rule {} would give the pod more than the limit of {} node selector terms; use fewer alternatives in the pod or the rules, or one `In` with several values",
        quote(rule),
        limits::NODE_SELECTOR_TERMS
    ))
}
