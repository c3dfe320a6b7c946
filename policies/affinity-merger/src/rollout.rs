//! `running: rollout`: an annotation on the pod template that changes at each edge, so that Kubernetes
//! replaces the pods.

use std::borrow::Cow;

use serde_json::Value;
use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::request::annotation;
use wherewhen_shared::schedule::instant::format_utc;
use wherewhen_shared::text::keys;
use wherewhen_shared::text::message::{names, quote};
use wherewhen_shared::{Context, Decision, Stop};

use crate::reason::Reason;
use crate::timed::TimedRule;

const TEMPLATE: [&str; 2] = ["spec", "template"];
const ANNOTATIONS: [&str; 4] = ["spec", "template", "metadata", "annotations"];

/// Why changing the template would not do what the rule asks.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Obstacle {
    Recreate,
    OnDelete,
    Paused,
    OrderedReady,
}

impl Obstacle {
    fn in_spec(spec: Json<'_>) -> Option<Self> {
        if spec.at(&["strategy", "type"]).as_str() == Some("Recreate") {
            Some(Self::Recreate)
        } else if spec.at(&["updateStrategy", "type"]).as_str() == Some("OnDelete") {
            Some(Self::OnDelete)
        } else if spec.get("paused").as_bool() == Some(true) {
            Some(Self::Paused)
        } else {
            // The API server has filled in this default by now.
            (spec.get("podManagementPolicy").as_str() == Some("OrderedReady")).then_some(Self::OrderedReady)
        }
    }

    fn in_words(self) -> &'static str {
        match self {
            Self::Recreate => "its strategy is Recreate, which would stop them all at once",
            Self::OnDelete => "its updateStrategy is OnDelete",
            Self::Paused => "it is paused",
            Self::OrderedReady => {
                "its podManagementPolicy is OrderedReady, under which a pod that stays Pending is never replaced"
            }
        }
    }
}

/// What becomes of a pod that is made from the template now.
pub enum NewPods {
    Admitted,
    /// That may be over at `next_change`, when one of the rules opens or closes.
    Refused {
        why: String,
        next_change: Option<i64>,
    },
}

pub struct Rollout<'r, 'a> {
    context: &'r Context<'a>,
    key: Cow<'static, str>,
}

impl<'r, 'a> Rollout<'r, 'a> {
    pub fn new(context: &'r Context<'a>) -> Self {
        Self { context, key: context.own_key(keys::AFFINITY_RULES) }
    }

    /// The rules that the stored pods were made under.
    fn stored(&self) -> Option<&'a str> {
        annotation(self.context.request.old?.at(&TEMPLATE), &self.key)
    }

    /// Whether the owner has left the template as it is stored. Any install's annotation may differ.
    pub fn is_template_kept(&self) -> bool {
        let Some(old) = self.context.request.old else { return false };
        let (before, after) = (old.at(&TEMPLATE), self.context.request.object.at(&TEMPLATE));
        let owners = |template: Json<'a>| {
            let annotations = template.at(&["metadata", "annotations"]).members();
            let mut owners: Vec<_> = annotations
                .filter(|(key, _)| keys::instance_of(key, keys::AFFINITY_RULES).is_none())
                .map(|(key, value)| (key, value.str_or_empty()))
                .collect();
            owners.sort_unstable();
            owners
        };
        before.raw() == after.raw()
            || [&["spec"][..], &["metadata", "labels"]]
                .iter()
                .all(|path| before.at(path).same_as(after.at(path)))
                && owners(before) == owners(after)
    }

    /// `admits_pods` says whether new pods would pass under the rules in force.
    pub fn annotate(
        &self,
        rules: &[TimedRule<'_>],
        now: i64,
        admits_pods: impl FnOnce() -> Result<NewPods, Stop>,
        decision: &mut Decision<'a>,
    ) -> Result<(), Stop> {
        let obstacle = Obstacle::in_spec(self.context.request.object.get("spec"));
        let rolling = || rules.iter().filter(|timed| timed.effect.rolls_out);
        // Pods that were made under a rule still get the rollout at its end, and no other.
        let is_followed = |timed: &&TimedRule<'_>| {
            obstacle != Some(Obstacle::OrderedReady)
                || timed.is_open(now)
                    && self.stored().unwrap_or_default().split(',').any(|name| name == timed.effect.name)
        };
        let followed = || rolling().filter(is_followed);
        let mut open: Vec<_> =
            followed().filter(|timed| timed.is_open(now)).map(|timed| timed.effect.name).collect();
        open.sort_unstable();
        let joined = open.join(",");
        let mut wanted = (!open.is_empty()).then_some(joined.as_str());
        let mut due = followed().filter_map(|timed| timed.next_change(now)).min();

        let has_rules = rolling().next().is_some();
        let skip = |why: &str| {
            if has_rules {
                let titles = names(rolling().map(|timed| format!("rule {}", quote(timed.effect.name))));
                let kind = self.context.request.kind;
                self.context.warn(format!("{titles} does not replace this {kind}'s pods: {why}"));
            }
        };
        if obstacle == Some(Obstacle::OrderedReady) && self.stored().is_none() {
            skip(Obstacle::OrderedReady.in_words());
        }
        match obstacle.filter(|obstacle| *obstacle != Obstacle::OrderedReady) {
            // With the rule gone, only a Recreate would be hurt by taking the annotation away.
            Some(obstacle) if has_rules || obstacle == Obstacle::Recreate => {
                skip(obstacle.in_words());
                wanted = if self.is_template_kept() { self.stored() } else { None };
                due = None;
            }
            _ if wanted != self.stored() && self.is_template_kept() => {
                // A rollout would take running pods away, and get none in their place.
                if let NewPods::Refused { why, next_change } = admits_pods()? {
                    skip(&format!("new ones would be refused: {why}"));
                    wanted = self.stored();
                    due = due.into_iter().chain(next_change).min();
                }
            }
            _ => {}
        }

        self.annotate_template(wanted, decision)?;
        decision.edits.annotate(&self.context.own_key(keys::AFFINITY_DUE), due.map(format_utc).as_deref())?;
        if !decision.edits.is_empty() {
            decision.because(&Reason::Rollout { rules: wanted, due }, self.context);
        }
        Ok(())
    }

    /// Keeps the pods as they are, while it cannot be known which rules apply.
    pub fn hold(&self, decision: &mut Decision<'a>) -> Result<(), Stop> {
        self.annotate_template(self.stored(), decision)
    }

    fn annotate_template(&self, rules: Option<&str>, decision: &mut Decision<'a>) -> Result<(), Stop> {
        let mut present = self.context.request.object.at(&ANNOTATIONS).members().map(|(key, _)| key);
        if rules.is_none() && present.next() == Some(&self.key) && present.next().is_none() {
            return decision.edits.set(&ANNOTATIONS, None);
        }
        decision.edits.set(&[&ANNOTATIONS[..], &[&self.key]].concat(), rules.map(Value::from))
    }
}
