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
}

impl Obstacle {
    fn in_spec(spec: Json<'_>) -> Option<Self> {
        if spec.at(&["strategy", "type"]).as_str() == Some("Recreate") {
            Some(Self::Recreate)
        } else if spec.at(&["updateStrategy", "type"]).as_str() == Some("OnDelete") {
            Some(Self::OnDelete)
        } else {
            (spec.get("paused").as_bool() == Some(true)).then_some(Self::Paused)
        }
    }

    fn in_words(self) -> &'static str {
        match self {
            Self::Recreate => "its strategy is Recreate, which would stop them all at once",
            Self::OnDelete => "its updateStrategy is OnDelete",
            Self::Paused => "it is paused",
        }
    }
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
    pub fn stamp(
        &self,
        rules: &[TimedRule<'_>],
        now: i64,
        admits_pods: impl FnOnce() -> Result<(), Stop>,
        decision: &mut Decision<'a>,
    ) -> Result<(), Stop> {
        let rolling = || rules.iter().filter(|timed| timed.rolls_out);
        let mut open: Vec<_> =
            rolling().filter(|timed| timed.holds_at(now)).map(|timed| timed.rule.name).collect();
        open.sort_unstable();
        let joined = open.join(",");
        let mut wanted = (!open.is_empty()).then_some(joined.as_str());
        let mut due = rolling().filter_map(|timed| timed.next_change(now)).min();

        let has_rules = rolling().next().is_some();
        let skip = |why: &str| {
            let titles = names(rolling().map(|timed| format!("rule {}", quote(timed.rule.name))));
            self.context
                .warn(format!("{titles} does not replace this {}'s pods: {why}", self.context.request.kind));
        };
        match Obstacle::in_spec(self.context.request.object.get("spec")) {
            // With the rule gone, only a Recreate would be hurt by taking the annotation away.
            Some(obstacle) if has_rules || obstacle == Obstacle::Recreate => {
                if has_rules {
                    skip(obstacle.in_words());
                }
                wanted = if self.is_template_kept() { self.stored() } else { None };
                due = None;
            }
            _ if wanted != self.stored() && self.is_template_kept() => match admits_pods() {
                Ok(()) => {}
                // A rollout would take running pods away, and get none in their place.
                Err(Stop::Reject(why)) if has_rules => {
                    skip(&format!("new ones would be refused: {why}"));
                    wanted = self.stored();
                }
                Err(Stop::Reject(_)) => wanted = self.stored(),
                Err(failure) => return Err(failure),
            },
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
