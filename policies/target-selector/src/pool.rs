use std::collections::BTreeSet;

use wherewhen_shared::targets::{Target, TargetId};
use wherewhen_shared::text::message::{names, some_of};
use wherewhen_shared::{Context, Stop};

use crate::rule::Rule;
use crate::slots::Claim;

/// The targets that an object may go to, whatever state they are in.
pub struct Pool<'a> {
    /// `None` for the default pool: every unrestricted target.
    references: Option<BTreeSet<TargetId<'a>>>,
    pub title: String,
    /// What the rules name in vain, in words.
    missing: Option<String>,
}

impl<'a> Pool<'a> {
    pub fn of(rules: &[&Rule<'a>], targets: &[Target<'a>], falls_back: bool) -> Result<Self, Stop> {
        let unrestricted = |why: &str| format!("the unrestricted targets ({why})");
        if rules.is_empty() {
            return Ok(Self { references: None, title: unrestricted("no rule matches"), missing: None });
        }
        let references: BTreeSet<_> = rules.iter().flat_map(|rule| &rule.targets).copied().collect();
        let title =
            some_of(rules.iter().map(|rule| rule.title()).collect::<BTreeSet<_>>(), ", ", |title| title);
        let absent: Vec<_> = references.iter().filter(|reference| !exists(**reference, targets)).collect();
        if absent.len() < references.len() {
            let missing = (!absent.is_empty())
                .then(|| format!("some targets of {title} do not exist: {}", names(absent)));
            return Ok(Self { references: Some(references), title, missing });
        }
        let missing = format!("no target of {title} exists: {}", names(absent));
        if !falls_back {
            return Err(Stop::reject(format!(
                "{missing}; add the target, correct the rule, or set whenRulesHaveNoTarget to fallback"
            )));
        }
        let title = unrestricted(&missing);
        Ok(Self {
            references: None,
            title,
            missing: Some(format!("{missing}; an unrestricted target is used, for good")),
        })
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
            references.contains(&target.id) || references.contains(&TargetId { namespace: None, ..target.id })
        })
    }

    pub fn refusal(&self, targets: &[Target<'a>], claims: &[Claim<'a>]) -> Stop {
        let passed_over = some_of(targets, ", ", |target| {
            let why = match self.holds(target) {
                true => target.unavailability().unwrap_or_default(),
                false if self.is_default() => "is restricted".to_owned(),
                false => "is not one of them".to_owned(),
            };
            format!("{} {why}", target.id.shown())
        });
        let title = &self.title;
        Stop::reject(match claims.first() {
            Some(claim) => format!(
                "{claim}, but this object gets its target from {title}, and {passed_over}; name another, or none to have one chosen"
            ),
            None if targets.is_empty() => {
                "no target can take this object: the inventory has no visible target".to_owned()
            }
            None => format!(
                "no target can take this object from {title}: {passed_over}; wait for one, add capacity, or change the rules"
            ),
        })
    }
}

/// `targets` are sorted by id, so those of one name lie together.
fn exists(reference: TargetId<'_>, targets: &[Target<'_>]) -> bool {
    let first = targets.get(targets.partition_point(|target| target.id < reference));
    first.is_some_and(|target| {
        target.id == reference || reference.namespace.is_none() && target.id.name == reference.name
    })
}
