use std::collections::BTreeSet;

use wherewhen_shared::kubernetes::selector::Selector;
use wherewhen_shared::targets::{Maintenance, Target, TargetId};
use wherewhen_shared::text::limits;
use wherewhen_shared::text::message::{names, quote, some_of};
use wherewhen_shared::{Context, Stop};

use crate::rule::{Rule, Targets};
use crate::slots::Claim;

/// The targets that an object may go to, whatever state they are in.
pub struct Pool<'a> {
    /// `None` for the default pool: every unrestricted target.
    references: Option<BTreeSet<TargetId<'a>>>,
    /// What the rules ask for by label, and get.
    labelled: BTreeSet<TargetId<'a>>,
    selectors: Vec<Selector<'a>>,
    pub title: String,
    /// What the rules name in vain, in words.
    missing: Option<String>,
}

impl<'a> Pool<'a> {
    pub fn of(rules: &[&Rule<'a>], targets: &[Target<'a>], falls_back: bool) -> Result<Self, Stop> {
        let unrestricted = |why: &str, missing| Self {
            references: None,
            labelled: BTreeSet::new(),
            selectors: Vec::new(),
            title: format!("the unrestricted targets ({why})"),
            missing,
        };
        if rules.is_empty() {
            return Ok(unrestricted("no rule matches", None));
        }
        let (mut references, mut selectors) = (BTreeSet::new(), Vec::new());
        for rule in rules {
            match &rule.targets {
                Targets::Named(named) => references.extend(named.iter().copied()),
                Targets::Labelled(selector) => selectors.push(selector.clone()),
            }
        }
        let title =
            some_of(rules.iter().map(|rule| rule.title()).collect::<BTreeSet<_>>(), ", ", |title| title);
        let absent: Vec<_> = references.iter().filter(|reference| !exists(**reference, targets)).collect();
        // Labels come and go, so a selector that finds nothing is an outage, and causes no fallback.
        if absent.len() < references.len() || !selectors.is_empty() {
            let missing = (!absent.is_empty())
                .then(|| format!("some targets of {title} do not exist: {}", names(absent)));
            let labelled = labelled(&selectors, targets)?;
            return Ok(Self { references: Some(references), labelled, selectors, title, missing });
        }
        let missing = format!("no target of {title} exists: {}", names(absent));
        if !falls_back {
            return Err(Stop::reject(format!(
                "{missing}; add the target, correct the rule, or set whenRulesHaveNoTarget to fallback"
            )));
        }
        Ok(unrestricted(&missing, Some(format!("{missing}; an unrestricted target is used, for good"))))
    }

    pub fn warn_of_missing(&self, context: &Context<'_>) {
        if let Some(missing) = &self.missing {
            context.warn(missing.clone());
        }
    }

    pub fn is_default(&self) -> bool {
        self.references.is_none()
    }

    pub fn holds(&self, target: &Target<'a>) -> bool {
        self.references.as_ref().map_or(!target.restricted, |references| {
            references.contains(&target.id)
                || self.labelled.contains(&target.id)
                || references.contains(&TargetId { namespace: None, ..target.id })
        })
    }

    pub fn refusal(
        &self,
        targets: &[Target<'a>],
        maintenance: &Maintenance<'a>,
        claims: &[Claim<'a>],
    ) -> Stop {
        let passed_over = some_of(targets, ", ", |target| {
            let why = match self.holds(target) {
                true => maintenance.unavailability(target).unwrap_or_default(),
                false if self.is_default() => "is restricted".to_owned(),
                false => "is not one of them".to_owned(),
            };
            format!("{} {why}", target.id.shown())
        });
        let title = &self.title;
        let first = maintenance.first_to_open(&mut targets.iter().filter(|target| self.holds(target)));
        Stop::reject(match claims.first() {
            Some(claim) => format!(
                "{claim}, but this object gets its target from {title}, and {passed_over}; name another, or none to have one chosen"
            ),
            None if targets.is_empty() && !self.selectors.is_empty() => format!(
                "no target can take this object from {title}: none has the labels {}; label one, or change the rules",
                some_of(&self.selectors, " or ", |selector| quote(&selector.to_string()))
            ),
            None if targets.is_empty() => {
                "no target can take this object: the inventory has no visible target".to_owned()
            }
            None => format!(
                "no target can take this object from {title}: {passed_over}{first}; wait for one, add capacity, or change the rules"
            ),
        })
    }
}

fn labelled<'a>(selectors: &[Selector<'a>], targets: &[Target<'a>]) -> Result<BTreeSet<TargetId<'a>>, Stop> {
    if selectors.is_empty() {
        return Ok(BTreeSet::new());
    }
    let words: usize =
        selectors.iter().flat_map(Selector::requirements).map(|one| 1 + one.values.len()).sum();
    if words.saturating_mul(targets.len()) > limits::TARGET_SELECTOR_TESTS {
        return Err(Stop::reject(format!(
            "the {words} keys and values in the targetSelectors that apply, times {} targets, are over the limit of {}; give the rules different priorities, or narrower selectors",
            targets.len(),
            limits::spelled(limits::TARGET_SELECTOR_TESTS)
        )));
    }
    let is_selected =
        |target: &&Target<'a>| selectors.iter().any(|selector| selector.matches(|key| target.label(key)));
    let mut selected = BTreeSet::new();
    selected.extend(targets.iter().filter(is_selected).map(|target| target.id));
    Ok(selected)
}

/// `targets` are sorted by id, so those of one name lie together.
fn exists(reference: TargetId<'_>, targets: &[Target<'_>]) -> bool {
    let first = targets.get(targets.partition_point(|target| target.id < reference));
    first.is_some_and(|target| {
        target.id == reference || reference.namespace.is_none() && target.id.name == reference.name
    })
}
