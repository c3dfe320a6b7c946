//! Events, for `kubectl describe`. An Event's name follows from what it tells, so replicas cannot double it.

use chrono::{TimeDelta, Utc};
use k8s_openapi::api::core::v1::ObjectReference;
use k8s_openapi::api::events::v1::Event;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use k8s_openapi::jiff::Timestamp;
use kube::api::{Api, ObjectMeta, PostParams};
use wherewhen_client::Resource;
use wherewhen_shared::contract::Overrides;
use wherewhen_shared::schedule::instant::format_utc;
use wherewhen_shared::text::message::{names, one_line, quote};

use crate::watching::{InstallState, InstallStatus, Key, Object, RecordBrief, hash};

const CONTROLLER: &str = "wherewhen-waker";
const CONTESTED: &str = "Something keeps undoing what a wherewhen rule sets, so the rule is not enforced here for an hour. If that is an autoscaler, aim the rule at the autoscaler instead.";
/// Kubernetes refuses a longer note, in bytes.
const LONGEST_NOTE: usize = 1024;
/// How often the very same thing is told, while its earlier Events are still kept.
const MOST_REPEATS: usize = 20;

#[derive(Debug, PartialEq, Eq)]
pub struct Notice {
    uid: Box<str>,
    is_warning: bool,
    pub reason: &'static str,
    pub note: String,
    /// Tells this occasion from others with the same reason, and is the same in every replica.
    occasion: u64,
    /// An Event of the same name from within this time is another replica's.
    repeats_after: TimeDelta,
    /// When it happened. It may be told later.
    at: Timestamp,
}

impl Notice {
    /// `None` if the job has only moved a due time.
    pub fn of_change(arguments: &str, before: &Object, after: &Object, was_repair: bool) -> Option<Self> {
        let mut installs: Vec<_> =
            before.installs.iter().chain(&after.installs).map(|state| &state.id).collect();
        installs.sort_unstable();
        installs.dedup();
        let told: Vec<_> = installs
            .into_iter()
            .filter_map(|install| {
                let [before, after] = [before, after].map(|object| {
                    object
                        .installs
                        .iter()
                        .find(|state| state.id == *install && state.status != InstallStatus::Copied)
                });
                Some(format!("{install} {}", describe_change(before, after, was_repair)?))
            })
            .collect();
        let is_held = after.has_baseline() || after.rules_in_force().next().is_some();
        (!told.is_empty()).then(|| Self {
            uid: before.uid.clone(),
            is_warning: false,
            reason: if before.has_baseline() && !is_held { "Restored" } else { "Scheduled" },
            note: fitted(&(told.join("; ") + &outlook(arguments, after))),
            occasion: hash((after.managed, &told)),
            repeats_after: TimeDelta::seconds(if was_repair { 2 } else { 20 }),
            at: Timestamp::now(),
        })
    }

    pub fn of_failure(object: &Object, cause: &str) -> Self {
        let rules = names(object.rules_in_force().map(|(_, name)| quote(name)));
        let under = if rules.is_empty() { String::new() } else { format!(" (in force: {rules})") };
        Self::warning(
            "WakeFailed",
            format!("wherewhen cannot bring this object up to date{under}: {cause}"),
            object,
        )
    }

    pub fn of_contest(object: &Object) -> Self {
        Self::warning("Contested", CONTESTED.to_owned(), object)
    }

    fn warning(reason: &'static str, note: String, object: &Object) -> Self {
        let occasion = hash((reason, object.due_times().collect::<Vec<_>>()));
        Self {
            uid: object.uid.clone(),
            is_warning: true,
            reason,
            note: fitted(&note),
            occasion,
            repeats_after: TimeDelta::minutes(30),
            at: Timestamp::now(),
        }
    }

    pub async fn publish(&self, resource: &Resource, key: &Key) -> kube::Result<()> {
        let regarding = ObjectReference {
            api_version: Some(resource.api.api_version.clone()),
            kind: Some(resource.api.kind.clone()),
            namespace: (!key.namespace.is_empty()).then(|| key.namespace.to_string()),
            name: Some(key.name.to_string()),
            uid: Some(self.uid.to_string()),
            ..ObjectReference::default()
        };
        // A cluster-wide object's Events are in `default`.
        let api = Api::<Event>::namespaced(
            resource.client.clone(),
            regarding.namespace.as_deref().unwrap_or("default"),
        );
        for repeat in 0..MOST_REPEATS {
            let name = format!("wherewhen.{:016x}", hash((&regarding.uid, self.occasion, repeat)));
            match api.create(&PostParams::default(), &self.event(&name, &regarding)).await {
                Err(kube::Error::Api(status)) if status.code == 409 => {
                    let told_at = api.get(&name).await?.event_time.map_or(0, |time| time.0.as_millisecond());
                    if (self.at.as_millisecond() - told_at).abs() < self.repeats_after.num_milliseconds() {
                        break;
                    }
                }
                created => return created.map(drop),
            }
        }
        Ok(())
    }

    fn event(&self, name: &str, regarding: &ObjectReference) -> Event {
        Event {
            metadata: ObjectMeta { name: Some(name.to_owned()), ..ObjectMeta::default() },
            event_time: Some(MicroTime(self.at)),
            type_: Some(if self.is_warning { "Warning" } else { "Normal" }.to_owned()),
            reason: Some(self.reason.to_owned()),
            note: Some(self.note.clone()),
            action: Some("Wake".to_owned()),
            regarding: Some(regarding.clone()),
            reporting_controller: Some(CONTROLLER.to_owned()),
            reporting_instance: Some(CONTROLLER.to_owned()),
            ..Event::default()
        }
    }
}

fn fitted(note: &str) -> String {
    let mut note = one_line(note, LONGEST_NOTE).into_owned();
    note.truncate(note.floor_char_boundary(LONGEST_NOTE));
    note
}

/// Until when the object stays as it is now, and how to wake it.
fn outlook(arguments: &str, object: &Object) -> String {
    let held = || object.own_installs().filter(|state| state.has_baseline && !state.rules.is_empty());
    // Another rule may take over then.
    let due = held().filter_map(|state| state.due).min();
    let until = due.map(|due| format!(" until at least {}", format_utc(due.timestamp()))).unwrap_or_default();
    if held().any(|state| state.record.is_asleep) {
        format!(". It sleeps{until}. To wake it now, run: wherewhen suspend {arguments} --for 2h")
    } else if due.is_some() {
        format!(". That holds{until}")
    } else {
        String::new()
    }
}

/// What one install has done.
fn describe_change(
    before: Option<&InstallState>,
    after: Option<&InstallState>,
    was_repair: bool,
) -> Option<String> {
    if let Overrides::Placement { when_due, when_changed } = before.or(after)?.id.spec()?.overrides {
        let differs = before.map(|state| &state.record) != after.map(|state| &state.record);
        return match before.and_then(|state| state.due) {
            Some(due) if due <= Utc::now() && after.and_then(|state| state.due) != Some(due) => {
                Some(when_due.to_owned())
            }
            _ if differs && [before, after].into_iter().flatten().any(|state| state.has_baseline) => {
                Some(when_changed.to_owned())
            }
            _ => None,
        };
    }
    let nothing = RecordBrief::default();
    let [was, is] = [before, after].map(|state| state.map_or(&nothing, |state| &state.record));
    let changes = if was_repair && before == after { is.repairs() } else { is.changes_since(was) };
    let rules = |state: Option<&InstallState>| -> Vec<String> {
        state.into_iter().flat_map(InstallState::rules_in_force).map(quote).collect()
    };
    let mut ended = rules(before);
    let in_force = rules(after);
    ended.retain(|rule| !in_force.contains(rule));
    let why = [("in force", in_force), ("ended", ended)].into_iter().filter(|(_, rules)| !rules.is_empty());
    let why: Vec<_> = why.map(|(state, rules)| format!("rule {} {state}", names(rules))).collect();
    (!changes.is_empty()).then(|| format!("set {} ({})", changes.join(", "), why.join(", ")))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn object(rules: &str, fields: Value) -> Object {
        let mut annotations = json!({ "wherewhen.policy/scaling-due": "2027-01-01T00:00:00Z" });
        if !rules.is_empty() {
            annotations["wherewhen.policy/scaling-rules"] = rules.into();
            annotations["wherewhen.policy/scaling-baseline"] =
                json!({ "v": 1, "fields": fields }).to_string().into();
        }
        Object::of(
            "Deployment",
            &serde_json::from_value(json!({ "annotations": annotations })).unwrap(),
            None,
        )
    }

    #[test]
    fn a_notice_says_what_changed_and_by_which_rule() {
        let idle = object("", Value::Null);
        let peak = object("peak", json!({ "replicas": { "was": 3, "wrote": 20 } }));
        let sale = object("peak,sale", json!({ "replicas": { "was": 3, "wrote": 50 } }));
        let table = [
            (&idle, &peak, false, "Scheduled", r#"replicas from 3 to 20 (rule "peak" in force)"#),
            (
                &sale,
                &peak,
                false,
                "Scheduled",
                r#"replicas from 50 to 20 (rule "peak" in force, rule "sale" ended)"#,
            ),
            (
                &peak,
                &idle,
                false,
                "Restored",
                r#"replicas from 20 back to its owner's 3 (rule "peak" ended)"#,
            ),
            (&peak, &peak, true, "Scheduled", r#"replicas to 20 again (rule "peak" in force)"#),
        ];
        for (before, after, was_repair, reason, note) in table {
            let notice = Notice::of_change("", before, after, was_repair).unwrap();
            let outlook =
                if after == &idle { "" } else { ". That holds until at least 2027-01-01T00:00:00Z" };
            assert_eq!(
                (notice.reason, notice.note),
                (reason, format!("scheduled-scaler set {note}{outlook}"))
            );
        }
        assert_eq!(Notice::of_change("", &peak, &peak, false), None);

        let asleep = object("nights", json!({ "replicas": { "was": 3, "wrote": 0 } }));
        let note = Notice::of_change("deployments.apps/web -n dev", &idle, &asleep, false).unwrap().note;
        let way_out = "To wake it now, run: wherewhen suspend deployments.apps/web -n dev --for 2h";
        assert!(
            note.ends_with(&format!("It sleeps until at least 2027-01-01T00:00:00Z. {way_out}")),
            "{note}"
        );
    }
}
