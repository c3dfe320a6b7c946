//! An autoscaler and its workload are one thing: what protects the workload also protects it from its autoscaler.

use wherewhen_shared::Context;
use wherewhen_shared::contract::Record;
use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::cluster::{Kind, Query};
use wherewhen_shared::kubernetes::request::{annotation, group_of};
use wherewhen_shared::rules::Evaluation;
use wherewhen_shared::schedule::instant::{format_utc, parse_now};
use wherewhen_shared::text::keys;
use wherewhen_shared::text::message::quote;

use crate::kinds::known::{self, KEDA_MANAGER, KINDS};
use crate::kinds::{Layout, ScaleTarget, Scaling};
use crate::limits::{Limits, keeping_awake};
use crate::obstacles::{Obstacle, RETENTION, why_never_lowered};
use crate::settings::{Floors, Kinds, Settings};
use crate::{owner_hours, record};

const STATEFUL_SET: &str = "StatefulSet";

/// The workload in an autoscaler's `scaleTargetRef`.
pub struct Target<'k, 'a> {
    kind: Kind<'a>,
    name: &'a str,
    layout: Layout<'k>,
}

#[derive(Default)]
pub struct Finding {
    pub obstacle: Option<Obstacle>,
    /// When the workload's own rules next change.
    pub due: Option<i64>,
}

impl<'k, 'a> Target<'k, 'a> {
    /// `None` for a kind of workload that the policy knows nothing of.
    pub fn of(autoscaler: Json<'a>, own_kinds: &'k Kinds<'_>) -> Option<Self> {
        let ScaleTarget { api_version, kind, name } = ScaleTarget::of(autoscaler)?;
        let is_meant = |row: &&known::Row| {
            row.resource.kind == kind
                && ["", row.resource.group()].contains(&group_of(api_version))
                && matches!(row.layout.scaling, Scaling::Replicas(_))
        };
        match KINDS.iter().find(is_meant) {
            Some(row) => Some(Self { kind: Kind::of(row.resource), name, layout: row.layout }),
            // Other projects' StatefulSets have the same retention policy.
            None if kind == STATEFUL_SET => {
                Some(Self { kind: Kind { api_version, kind }, name, layout: known::WORKLOAD })
            }
            None => Some(Self {
                kind: Kind { api_version, kind },
                name,
                layout: own_kinds.own_layout(group_of(api_version), kind)?,
            }),
        }
    }

    /// As `Deployment/web`, which the waker reads.
    pub fn reference(&self) -> String {
        format!("{}/{}", self.kind.kind, self.name)
    }

    /// The workload with its replicas and its pod template. `None` if it is absent or cannot be read.
    pub fn read_with_template(&self, context: &Context<'a>) -> Option<Json<'a>> {
        let fields = ["spec.replicas", "spec.template.spec"];
        context.get(Query::new(self.kind, Some(context.request.namespace), &fields), self.name).ok()?
    }

    fn title(&self) -> String {
        format!("its {} {}", self.kind.kind, quote(self.name))
    }

    /// `would_pause` says whether the autoscaler is to be paused, and not only capped.
    pub fn inspect(&self, would_pause: bool, settings: &Settings<'a>, context: &Context<'a>) -> Finding {
        let fields = [RETENTION, "spec.paused", "spec.replicas"];
        let query = Query::new(self.kind, Some(context.request.namespace), &fields);
        let obstacle = match context.get(query, self.name) {
            Ok(Some(workload)) => return self.inspect_found(workload, would_pause, settings, context),
            // Only a StatefulSet has something to lose.
            _ if self.kind.kind != STATEFUL_SET => None,
            Ok(None) => Some(Obstacle::NoLowering(format!(
                "{} does not exist, so it is not known whether its volumes would be kept",
                self.title()
            ))),
            Err(failure) => Some(Obstacle::Unread(format!(
                "it is not known whether {} would keep its volumes: {}",
                self.title(),
                failure.into_message()
            ))),
        };
        Finding { obstacle, due: None }
    }

    fn inspect_found(
        &self,
        workload: Json<'a>,
        would_pause: bool,
        settings: &Settings<'a>,
        context: &Context<'a>,
    ) -> Finding {
        if let Some(why) = why_never_lowered(self.layout.quirk, workload) {
            return Finding {
                obstacle: Some(Obstacle::NoLowering(format!("{} {why}", self.title()))),
                due: None,
            };
        }
        let of_workload = context.about(self.kind, workload);
        let Ok(rules) = owner_hours::evaluate(&self.layout, settings, &of_workload) else {
            return Finding::default();
        };
        let now = settings.clock().now(context);
        let obstacle = match rules.suspended_until {
            Some(until) => Some(Obstacle::NoLowering(format!(
                "{} has {} until {}",
                self.title(),
                keys::SUSPEND_UNTIL,
                format_utc(until)
            ))),
            None if would_pause => self.why_not_paused(workload, &rules, settings, context),
            None => None,
        };
        Finding { obstacle, due: rules.suspended_until.or(rules.due()).filter(|due| *due > now) }
    }

    fn why_not_paused(
        &self,
        workload: Json<'a>,
        rules: &Evaluation<'a, Floors<'a>>,
        settings: &Settings<'a>,
        context: &Context<'a>,
    ) -> Option<Obstacle> {
        let now = settings.clock().now(context);
        let limits = Limits::asked_by(&rules.in_force, &self.layout);
        if let Some(rule) = keeping_awake(&rules.in_force).or(limits.floor.map(|floor| floor.rule)) {
            return Some(Obstacle::NoSleep(format!("rule {} keeps {} up", quote(rule), self.title())));
        }
        if owner_hours::has_own(workload, settings) && limits.sleep.is_none() {
            return Some(Obstacle::NoSleep(format!("{} is awake by its own {}", self.title(), keys::AWAKE)));
        }
        let own = |key| annotation(workload, &context.own_key(key));
        let stored = own(keys::SCALING.baseline).and_then(Record::decode).unwrap_or_default();
        // KEDA itself scales a sleeping workload up, in the moment before it is paused.
        let is_by_autoscaler =
            |manager: &str| manager.starts_with(KEDA_MANAGER) || manager == "kube-controller-manager";
        if let Some(scale) = record::manual_scale(&stored)
            && limits.has_lowered_since(scale.at)
            && !scale.by.as_deref().is_some_and(is_by_autoscaler)
        {
            return Some(Obstacle::NoSleep(format!("{} was scaled manually", self.title())));
        }
        // If KEDA took it to 0 first, it would have no count to wake to, and a failing trigger would leave it there.
        let is_due = own(keys::SCALING.due).and_then(|due| parse_now(due).ok()).is_some_and(|due| due <= now);
        let is_up = workload.at(&["spec", "replicas"]).as_number() != Some("0");
        let goes_first = is_due && is_up && limits.sleep.is_some() && context.request.old.is_some();
        goes_first.then(|| Obstacle::NoSleepYet(format!("{} goes to sleep first", self.title())))
    }
}
