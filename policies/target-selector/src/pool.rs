use std::collections::BTreeSet;

use wherewhen_shared::Stop;
use wherewhen_shared::targets::{Target, TargetId};
use wherewhen_shared::text::message::{names, some_of};

use crate::rule::Rule;
use crate::slots::Claim;

/// The targets that an object may go to, whatever state they are in.
pub struct Pool<'a> {
    /// `None` for the default pool: every unrestricted target.
    references: Option<BTreeSet<TargetId<'a>>>,
    pub title: String,
}

impl<'a> Pool<'a> {
    pub fn of(rules: &[&Rule<'a>], targets: &[Target<'a>], falls_back: bool) -> Result<Self, Stop> {
        let default =
            |why: &str| Self { references: None, title: format!("the unrestricted targets ({why})") };
        if rules.is_empty() {
            return Ok(default("no rule matches"));
        }
        let references: BTreeSet<_> = rules.iter().flat_map(|rule| &rule.targets).copied().collect();
        let title =
            some_of(rules.iter().map(|rule| rule.title()).collect::<BTreeSet<_>>(), ", ", |title| title);
        let pool = Self { references: Some(references), title };
        if targets.iter().any(|target| pool.holds(target)) {
            return Ok(pool);
        }
        let missing =
            format!("no target of {} exists: {}", pool.title, names(pool.references.iter().flatten()));
        if falls_back {
            return Ok(default(&missing));
        }
        Err(Stop::reject(format!(
            "{missing}; add the target, correct the rule, or set whenRulesHaveNoTarget to fallback"
        )))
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
