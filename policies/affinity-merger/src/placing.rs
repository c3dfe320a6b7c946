//! The decision on a pod, or on what holds a pod template.

use std::collections::BTreeSet;

use serde_json::Value;
use wherewhen_shared::admission::Standing;
use wherewhen_shared::baseline::Draft;
use wherewhen_shared::json::{Edits, Json};
use wherewhen_shared::kubernetes::selector::Labels;
use wherewhen_shared::rules::with_grace;
use wherewhen_shared::schedule::instant;
use wherewhen_shared::{Context, Decision, Stop};

use crate::reason::{Applied, Reason};
use crate::rollout::{NewPods, Rollout};
use crate::rule::Rule;
use crate::settings::Settings;
use crate::timed::{self, TimedRule};
use crate::workload::{Treatment, Workload};
use crate::{foresight, layers, pod_spec, reserved};

pub struct Placing<'p, 'a> {
    pub settings: &'p Settings<'a>,
    pub workload: Workload<'a>,
    pub context: &'p Context<'a>,
}

impl<'a> Placing<'_, 'a> {
    pub fn decide(&self) -> Result<Decision<'a>, Stop> {
        let rollout = Rollout::new(self.context);
        match self.workload.treatment {
            Treatment::CheckTolerations => self.check_added_tolerations(),
            // What was admitted before must stay open to other edits, such as its finalizers.
            Treatment::CheckAndRoll if rollout.is_template_kept() => self.only_roll(&rollout),
            Treatment::Check | Treatment::CheckAndRoll => {
                let rules = self.rules(|_| true)?;
                self.at_its_time(&rules, |now| {
                    let mut decision = Decision::unchanged(self.context);
                    self.check_template(&rules, now)?;
                    if self.workload.treatment == Treatment::CheckAndRoll {
                        rollout.annotate(&rules, now, || Ok(NewPods::Admitted), &mut decision)?;
                    }
                    Ok(decision)
                })
            }
            Treatment::Merge => {
                let rules = self.rules(|_| true)?;
                self.at_its_time(&rules, |now| self.merge_pod(&timed::in_force(&rules, now)))
            }
            Treatment::MergeWithBaseline => {
                let rules = self.rules(|rule| !timed::has_schedule(rule))?;
                self.merge_daemon_set(&rules.into_iter().map(|timed| timed.effect).collect::<Vec<_>>())
            }
        }
    }

    /// A policy that only checks what another has done passes what was right a moment ago.
    fn at_its_time(
        &self,
        rules: &[TimedRule<'a>],
        decide: impl Fn(i64) -> Result<Decision<'a>, Stop>,
    ) -> Result<Decision<'a>, Stop> {
        let request = &self.context.request;
        let is_audited_pod = self.workload.treatment == Treatment::Merge && request.is_audit();
        let created =
            || instant::parse_now(request.object.at(&["metadata", "creationTimestamp"]).as_str()?).ok();
        let now =
            is_audited_pod.then(created).flatten().unwrap_or(self.settings.rules.clock().now(self.context));
        rules.iter().for_each(|rule| rule.trace(now, self.context));
        if !(self.context.install.is_verifying || is_audited_pod) {
            return decide(now);
        }
        with_grace(rules, now, decide, |outcome| matches!(outcome, Ok(decision) if decision.edits.is_empty()))
    }

    fn spec(&self) -> Json<'a> {
        self.workload.template.get("spec")
    }

    fn old_template(&self) -> Option<Json<'a>> {
        self.context.request.old.map(|old| old.at(self.workload.path))
    }

    fn reserved_taints(&self) -> &[&'a str] {
        if self.context.install.is_selected { &self.settings.reserved_taints } else { &[] }
    }

    /// The rules in scope that pass a quick test, whatever the time.
    fn rules(&self, is_wanted: fn(Json<'_>) -> bool) -> Result<Vec<TimedRule<'a>>, Stop> {
        let Self { settings, context, .. } = self;
        let labels = Labels::of(self.workload.template);
        let mut rules =
            settings.rules.matching(&labels, |rule| Ok(Standing::unless(is_wanted(rule))), context)?;
        let of_velero = settings.velero.rules_for(context, &labels, self.spec())?;
        rules.extend(of_velero.into_iter().map(|rule| TimedRule::always(rule.name, rule)));
        Ok(rules)
    }

    /// The node selection that a new pod gets. `None` if nothing is asked of it.
    fn merged(&self, rules: &[Rule<'a>]) -> Result<Option<Value>, Stop> {
        if rules.is_empty() && self.reserved_taints().is_empty() {
            return Ok(None);
        }
        let mut draft = Draft::without_record(pod_spec::fields(self.spec())?);
        pod_spec::drop_overruled_defaults(&mut draft, rules);
        pod_spec::apply(&mut draft, rules)?;
        let fields = draft.finish(&mut Edits::new(self.context.request.object))?;
        self.check_reserved(&fields, rules)?;
        Ok(Some(fields))
    }

    fn check_reserved(&self, fields: &Value, rules: &[Rule<'a>]) -> Result<(), Stop> {
        match self.reserved_taints() {
            [] => Ok(()),
            taints => reserved::check(pod_spec::tolerations(fields).iter(), taints, rules),
        }
    }

    fn check_template(&self, rules: &[TimedRule<'a>], now: i64) -> Result<(), Stop> {
        self.merged(&timed::in_force(rules, now))?;
        if rules.iter().all(|timed| timed.scope.schedule.is_none()) {
            return Ok(());
        }
        foresight::check(&pod_spec::fields(self.spec())?, rules, self.reserved_taints(), now)
    }

    fn only_roll(&self, rollout: &Rollout<'_, 'a>) -> Result<Decision<'a>, Stop> {
        let outcome = self.rules(timed::asks_for_rollout).and_then(|rules| {
            self.at_its_time(&rules, |now| {
                let mut decision = Decision::unchanged(self.context);
                rollout.annotate(&rules, now, || self.new_pods(now), &mut decision)?;
                Ok(decision)
            })
        });
        let Err(Stop::ReadFailed(cause)) = outcome else { return outcome };
        self.context.warn(format!("its pods stay as they are for now: {cause}"));
        let mut decision = Decision::unchanged(self.context);
        rollout.hold(&mut decision)?;
        Ok(decision)
    }

    fn new_pods(&self, now: i64) -> Result<NewPods, Stop> {
        let rules = self.rules(|_| true)?;
        match self.merged(&timed::in_force(&rules, now)) {
            Ok(_) => Ok(NewPods::Admitted),
            Err(Stop::Reject(why)) => Ok(NewPods::Refused {
                why,
                next_change: rules.iter().filter_map(|timed| timed.next_change(now)).min(),
            }),
            Err(failure) => Err(failure),
        }
    }

    fn merge_pod(&self, rules: &[Rule<'a>]) -> Result<Decision<'a>, Stop> {
        let mut decision = Decision::unchanged(self.context);
        let Some(fields) = self.merged(rules)? else { return Ok(decision) };
        for resources in rules.iter().filter_map(|rule| rule.resources.as_ref()) {
            resources.overwrite(self.spec(), &["spec"], &mut decision.edits)?;
        }
        self.write(fields, rules, decision)
    }

    fn merge_daemon_set(&self, rules: &[Rule<'a>]) -> Result<Decision<'a>, Stop> {
        let mut decision = Decision::unchanged(self.context);
        warn_of_rollback(self.spec(), self.old_template(), self.context)?;
        let fields = layers::merge(pod_spec::fields(self.spec())?, rules, self.context, &mut decision.edits)?;
        if !self.reserved_taints().is_empty() && !self.is_template_unchanged() {
            self.check_reserved(&fields, rules)?;
        }
        self.write(fields, rules, decision)
    }

    fn is_template_unchanged(&self) -> bool {
        self.old_template().is_some_and(|old| old.same_as(self.workload.template))
    }

    fn write(
        &self,
        fields: Value,
        rules: &[Rule<'a>],
        mut decision: Decision<'a>,
    ) -> Result<Decision<'a>, Stop> {
        pod_spec::put_back(fields, &[self.workload.path, &["spec"]].concat(), &mut decision.edits)?;
        let applied: Vec<_> =
            rules.iter().map(|rule| Applied { rule: rule.name, effects: rule.to_string() }).collect();
        let reason = if applied.is_empty() { Reason::Restored } else { Reason::Applied { rules: applied } };
        decision.because(&reason, self.context);
        Ok(decision)
    }

    fn check_added_tolerations(&self) -> Result<Decision<'a>, Stop> {
        let unchanged = || Decision::unchanged(self.context);
        let old = match self.old_template() {
            Some(old) if !self.reserved_taints().is_empty() => old,
            _ => return Ok(unchanged()),
        };
        let (before, after) = (pod_spec::fields(old.get("spec"))?, pod_spec::fields(self.spec())?);
        let known: BTreeSet<_> = pod_spec::tolerations(&before).iter().map(Value::to_string).collect();
        let added: Vec<_> =
            pod_spec::tolerations(&after).iter().filter(|item| !known.contains(&item.to_string())).collect();
        if added.is_empty() {
            return Ok(unchanged());
        }
        let rules = self.rules(|_| true)?;
        self.at_its_time(&rules, |now| {
            reserved::check(added.iter().copied(), self.reserved_taints(), &timed::in_force(&rules, now))?;
            Ok(unchanged())
        })
    }
}

/// A DaemonSet's revisions hold no record, and the rules of that time are not known.
fn warn_of_rollback(
    spec: Json<'_>,
    old_template: Option<Json<'_>>,
    context: &Context<'_>,
) -> Result<(), Stop> {
    if let Some(old) = old_template
        && context.request.is_rollback()
        && pod_spec::fields(old.get("spec"))? != pod_spec::fields(spec)?
    {
        context.warn("this rollback changes the node selection. What an earlier rule had added to that revision now counts as the owner's; to be rid of it, replace the DaemonSet with its manifest".to_owned());
    }
    Ok(())
}
