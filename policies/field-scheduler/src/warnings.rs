//! What `wherewhen check` says of valid settings that are probably not meant.

use wherewhen_shared::admission::SettingsWarning;
use wherewhen_shared::json::Json;
use wherewhen_shared::json::Step::Key;
use wherewhen_shared::kubernetes::selector::Selector;
use wherewhen_shared::reading::Fault;
use wherewhen_shared::rules::RuleSet;
use wherewhen_shared::text::message::quote;

use crate::field::Field;
use crate::path;
use crate::rule::Assignments;

pub fn all<'a>(settings: &RuleSet<'a, Assignments<'a>>) -> Vec<SettingsWarning> {
    let at = |place: Json<'_>, problem: String| SettingsWarning {
        fault: Fault { path: place.path_from(settings.json), problem },
        is_certain: false,
    };
    let mut warnings = Vec::new();
    for field in settings.limits().all().filter(|field| field.preset.is_none()) {
        let place = field.written.get("path");
        if touches_pod_template(field) && !makes_jobs(field) {
            warnings
                .push(at(place, "is in a pod template, so each change of it causes a rollout".to_owned()));
        }
        if let Some(policy) = other_manager(field) {
            warnings.push(at(
                place,
                format!("is a field that {policy} manages; use that, since each would record the other's value as the owner's"),
            ));
        }
    }
    for (rule, read) in settings.in_settings() {
        for field in read.effect.values.iter().filter_map(|(name, _)| settings.limits().get(name)) {
            if let Some(problem) = why_unfit(rule, field) {
                let value = rule.at(&["set", field.name]);
                warnings.push(at(if value.is_null() { rule } else { value }, problem));
            }
        }
    }
    warnings
}

fn touches_pod_template(field: &Field<'_>) -> bool {
    let is_workload = matches!(field.kind.kind, "Deployment" | "StatefulSet" | "DaemonSet" | "Rollout");
    field.path.windows(2).any(|pair| pair == [Key("spec"), Key("template")])
        || is_workload && field.path == [Key("spec")]
}

/// A CronJob's template only shapes the Jobs to come.
fn makes_jobs(field: &Field<'_>) -> bool {
    field.path.contains(&Key("jobTemplate"))
}

fn other_manager(field: &Field<'_>) -> Option<&'static str> {
    let is_in_pod_spec = |key| field.path.contains(&Key("template")) && field.path.contains(&Key(key));
    match (field.kind.kind, field.path.as_slice()) {
        ("Deployment" | "StatefulSet" | "ReplicaSet" | "Rollout", [Key("spec"), Key("replicas")])
        | ("HorizontalPodAutoscaler", [Key("spec"), Key("minReplicas" | "maxReplicas")])
        | ("ScaledObject", [Key("spec"), Key("minReplicaCount" | "maxReplicaCount" | "idleReplicaCount")])
        | (
            "ScaledObject",
            [Key("metadata"), Key("annotations"), Key("autoscaling.keda.sh/paused-replicas")],
        )
        | ("CronJob", [Key("spec"), Key("suspend")]) => Some("scheduled-scaler"),
        ("Deployment" | "StatefulSet" | "DaemonSet" | "Pod", [Key("metadata"), Key("annotations"), _]) => {
            Some("time-window-annotator")
        }
        _ if is_in_pod_spec("resources") => Some("scheduled-scaler"),
        _ if ["affinity", "nodeSelector", "tolerations"].into_iter().any(is_in_pod_spec) => {
            Some("affinity-merger")
        }
        _ => None,
    }
}

fn why_unfit(rule: Json<'_>, field: &Field<'_>) -> Option<String> {
    let is_for_namespaces =
        rule.get("namespaces").is_array() || Selector::is_narrowing(rule.get("namespaceSelector"));
    if is_for_namespaces && field.preset.is_some_and(|preset| preset.is_cluster_wide) {
        return Some(format!(
            "is never set, since a {} is in no namespace and the rule is for some; use names or a selector",
            field.kind.kind
        ));
    }
    let label = path::label_of(&field.path)?;
    let selector = rule.get("selector");
    let is_selected_by = !selector.at(&["matchLabels", label]).is_null()
        || selector.get("matchExpressions").items().any(|one| one.get("key").as_str() == Some(label));
    is_selected_by.then(|| {
        format!(
            "is the label {} that the rule selects by, so the rule may end and start again at each write",
            quote(label)
        )
    })
}
