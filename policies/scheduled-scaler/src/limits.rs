//! The rules in force, resolved to limits: the lowest ceiling wins, and then the highest floor beats it.

use serde_json::Value;
use wherewhen_shared::Context;
use wherewhen_shared::admission::Standing;
use wherewhen_shared::baseline::{Draft, Entry};
use wherewhen_shared::rules::{InForce, Undecided};
use wherewhen_shared::text::message::quote;

use crate::kinds::{Field, Layout, Scaling};
use crate::settings::{Floors, Lowering};

/// A count, and the rule that asks for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Limit<'r> {
    pub count: u32,
    pub rule: &'r str,
}

#[derive(Clone, Copy, Default)]
pub struct Limits<'r> {
    pub floor: Option<Limit<'r>>,
    /// On a workload's replicas, or on an autoscaler's minimum.
    pub ceiling: Option<Limit<'r>>,
    /// On an autoscaler's maximum.
    pub max_ceiling: Option<Limit<'r>>,
    /// The first rule that puts it to sleep. For a workload, that is also a ceiling of 0.
    pub sleep: Option<&'r str>,
    /// When the earliest window opened that lowers it now.
    lowered_since: Option<i64>,
}

fn lowest<T: Ord>(a: Option<T>, b: Option<T>) -> Option<T> {
    a.into_iter().chain(b).min()
}

/// The first rule that keeps any sleep from applying.
pub fn keeping_awake<'r>(rules: &'r [InForce<'_, Floors<'_>>]) -> Option<&'r str> {
    rules.iter().find(|rule| rule.effect.keeps_awake).map(|rule| rule.name)
}

impl<'r> Limits<'r> {
    /// What these rules ask for, before a floor beats a ceiling.
    pub fn asked_by(rules: &'r [InForce<'_, Floors<'_>>], layout: &Layout<'_>) -> Self {
        let may_sleep = keeping_awake(rules).is_none();
        let of_rule = |rule: &'r InForce<'_, Floors<'_>>| {
            let limit = |count: Option<u32>| count.map(|count| Limit { count, rule: rule.name });
            let lowering = Self { lowered_since: Some(rule.since.unwrap_or(i64::MIN)), ..Self::default() };
            match rule.effect.lowering {
                None => Self { floor: limit(rule.effect.replicas), ..Self::default() },
                Some(Lowering::Sleep) if !may_sleep => Self::default(),
                Some(Lowering::Sleep) => {
                    let is_counted = matches!(layout.scaling, Scaling::Replicas(_));
                    Self { sleep: Some(rule.name), ceiling: limit(is_counted.then_some(0)), ..lowering }
                }
                Some(Lowering::Ceiling { replicas, min_replicas }) => Self {
                    ceiling: limit(lowest(replicas, min_replicas)),
                    max_ceiling: limit(replicas),
                    ..lowering
                },
            }
        };
        rules.iter().map(of_rule).fold(Self::default(), Self::and)
    }

    /// What is left of these limits, and what is added to them, while a failed read leaves other rules undecided.
    pub fn despite<'a: 'r>(
        self,
        undecided: &Undecided<'a, Floors<'a>>,
        is_kept_awake: bool,
        layout: &Layout<'_>,
        draft: &Draft,
        context: &Context<'_>,
    ) -> Self {
        let only_lower = |rules: &Vec<Floors<'_>>| rules.iter().all(|rule| rule.lowering.is_some());
        let may_be_held_up = !undecided.open.as_ref().is_some_and(only_lower);
        let known = match self.lowering_rule() {
            Some(rule) if may_be_held_up => self.no_lower_than(Self::as_stored(rule, layout, draft, context)),
            _ => self,
        };
        let Some(rule) = undecided.were_in_force.first() else { return known };
        let held = Self::as_held(rule, layout, draft, context);
        // When in doubt, it wakes.
        let wakes = undecided.may_have_closed || is_kept_awake && held.sleep.is_some();
        known.and(if wakes { held.only_floor() } else { held })
    }

    fn no_lower_than(self, stored: Self) -> Self {
        let higher = |own: Option<Limit<'r>>, stored: Option<Limit<'r>>| {
            own.zip(stored).map(|(own, stored)| Limit { count: own.count.max(stored.count), ..own })
        };
        Self {
            ceiling: higher(self.ceiling, stored.ceiling),
            max_ceiling: higher(self.max_ceiling, stored.max_ceiling),
            sleep: stored.sleep.and(self.sleep),
            ..self
        }
    }

    /// The limits that keep each field as the record has it, for when it cannot be known what `rule` asks for now.
    /// A field that the request edits gets none.
    pub fn as_held(rule: &'r str, layout: &Layout<'_>, draft: &Draft, context: &Context<'_>) -> Self {
        let is_unedited = |field: &Field<'_>| {
            context.request.old.is_some_and(|old| field.read(old).as_ref() == draft.get(&field.place()))
        };
        Self::as_recorded(rule, layout, draft, &is_unedited, context)
    }

    /// Likewise, whatever the request edits.
    fn as_stored(rule: &'r str, layout: &Layout<'_>, draft: &Draft, context: &Context<'_>) -> Self {
        Self::as_recorded(rule, layout, draft, &|_| true, context)
    }

    fn as_recorded(
        rule: &'r str,
        layout: &Layout<'_>,
        draft: &Draft,
        goes_by_stored: &dyn Fn(&Field<'_>) -> bool,
        context: &Context<'_>,
    ) -> Self {
        let entry = |field: &Field<'_>| {
            let place = field.place();
            let stored =
                draft.records().of_old_object().fields.get(&place.id()).filter(|_| goes_by_stored(field));
            stored.or_else(|| draft.entries(&place).find(|entry| entry.wrote.as_ref() == draft.get(&place)))
        };
        let is_manual = [draft.records().of_object(), draft.records().of_old_object()]
            .into_iter()
            .any(|record| crate::record::manual_scale(record).is_some());
        let held = |field: &Field<'_>| {
            let Entry { was, wrote, .. } = entry(field)?;
            let wrote = Limit { count: count_in(wrote.as_ref()?)?, rule };
            let was = was.as_ref().and_then(count_in).or(field.default);
            let is_lowered = is_manual || was.map_or(wrote.count == 0, |was| was > wrote.count);
            Some(match is_lowered {
                true => Self { ceiling: Some(wrote), lowered_since: Some(i64::MIN), ..Self::default() },
                false => Self { floor: Some(wrote), ..Self::default() },
            })
        };
        let mut limits = match &layout.scaling {
            Scaling::None => Self::default(),
            Scaling::Replicas(replicas) => held(replicas).unwrap_or_default(),
            Scaling::Autoscaler(autoscaler) => {
                let min = held(&autoscaler.min).unwrap_or_default();
                let max = held(&autoscaler.max).unwrap_or_default();
                let mut limits = Self { max_ceiling: max.ceiling, ..min.and(max) };
                // A floor below the minimum shows only in the idle count that it has removed.
                if limits.winner().is_none() && autoscaler.idle.as_ref().and_then(entry).is_some() {
                    let count = autoscaler.min.read_count(context.request.object);
                    limits.floor = count.map(|count| Limit { count, rule });
                }
                limits
            }
        };
        let is_at_zero = !layout.is_autoscaler() && limits.ceiling.is_some_and(|ceiling| ceiling.count == 0);
        if is_at_zero || layout.switch.is_some_and(|switch| entry(&switch.field).is_some()) {
            limits.sleep = Some(rule);
        }
        limits
    }

    /// Both at once. Of equal limits, the rule with the first name wins.
    pub fn and(self, other: Self) -> Self {
        let is_higher = other.floor.map(|floor| floor.count) > self.floor.map(|floor| floor.count);
        Self {
            floor: if is_higher { other.floor } else { self.floor },
            ceiling: lowest(self.ceiling, other.ceiling),
            max_ceiling: lowest(self.max_ceiling, other.max_ceiling),
            sleep: self.sleep.or(other.sleep),
            lowered_since: lowest(self.lowered_since, other.lowered_since),
        }
    }

    pub fn only_floor(self) -> Self {
        Self { floor: self.floor, ..Self::default() }
    }

    pub fn only_lowering(self) -> Self {
        Self { floor: None, ..self }
    }

    pub fn without_sleep(self) -> Self {
        Self { sleep: None, ..self }
    }

    /// Raises the ceiling to this count, if it is lower.
    pub fn down_to(self, lowest: u32) -> Self {
        let raise = |limit: Limit<'r>| Limit { count: limit.count.max(lowest), ..limit };
        Self { ceiling: self.ceiling.map(raise), max_ceiling: self.max_ceiling.map(raise), ..self }
    }

    /// With the floor beating sleep and the ceilings.
    pub fn resolved(self) -> Self {
        self.floor.map_or(self, |floor| self.down_to(floor.count).without_sleep())
    }

    /// Whether a window that lowers it now was open at that instant too.
    pub fn has_lowered_since(&self, instant: i64) -> bool {
        self.ceiling.is_some()
            && instant > i64::MIN
            && self.lowered_since.is_some_and(|since| since <= instant)
    }

    /// The rule that puts it to sleep, or else the one with the ceiling.
    pub fn lowering_rule(&self) -> Option<&'r str> {
        self.sleep.or(self.ceiling.map(|ceiling| ceiling.rule))
    }

    /// The rule that has the last word on the count.
    pub fn winner(&self) -> Option<&'r str> {
        self.floor.or(self.ceiling).map(|limit| limit.rule)
    }

    /// Says in the trace which rules in force have lost, and to which. These limits are as they were asked for.
    pub fn trace_losers(&self, rules: &[InForce<'_, Floors<'_>>], context: &Context<'_>) {
        if !context.is_traced() {
            return;
        }
        let higher_floor = |own: u32| self.floor.filter(|floor| floor.count > own).map(|floor| floor.rule);
        for rule in rules {
            let winner = match rule.effect.lowering {
                // A rule with resource floors still holds those.
                None if rule.effect.has_resources() => None,
                None => rule.effect.replicas.and_then(higher_floor),
                Some(Lowering::Sleep) => keeping_awake(rules).or(self.floor.map(|floor| floor.rule)),
                Some(Lowering::Ceiling { replicas, min_replicas }) => {
                    let own = replicas.or(min_replicas).unwrap_or(0);
                    let other = if replicas.is_some() { self.max_ceiling } else { self.ceiling };
                    let lower_ceiling = other.filter(|other| other.count < own).map(|other| other.rule);
                    let sleep = self.resolved().sleep;
                    higher_floor(own).or(sleep).or(lower_ceiling)
                }
            };
            if let Some(winner) = winner {
                context.consider(rule.id(), || Standing::Outranked { by: format!("rule {}", quote(winner)) });
            }
        }
    }
}

/// A Tortoise keeps its minimum as text.
fn count_in(value: &Value) -> Option<u32> {
    let number = value.as_u64().or_else(|| value.as_str()?.parse().ok())?;
    i32::try_from(number).ok()?.try_into().ok()
}
