//! Requests of a chosen size, that each policy changes or, if it changes nothing, refuses.

use serde_json::{Value, json};

/// A Wednesday.
const AT: &str = "2027-01-06T12:00:00Z";

pub struct Workload {
    pub settings: Value,
    pub object: Value,
    pub cluster: Vec<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Inline,
    /// Every rule or target has a schedule that names one.
    InlineWithCalendar,
    Cluster,
}

/// A Pod as the API server sends it, grown to about `bytes` by its containers and their managed fields.
pub fn pod(bytes: usize) -> Value {
    let container = |number: usize| {
        let variables =
            (0..10).map(|variable| (format!("SETTING_{variable}"), format!("value-{number}-{variable}")));
        let probe = json!({ "httpGet": { "path": "/healthz", "port": 8080, "scheme": "HTTP" }, "periodSeconds": 10, "timeoutSeconds": 1 });
        let managed: serde_json::Map<_, _> = variables
            .clone()
            .map(|(name, _)| {
                (format!(r#"k:{{"name":"{name}"}}"#), json!({ ".": {}, "f:name": {}, "f:value": {} }))
            })
            .collect();
        let spec = json!({
            "name": format!("c{number}"),
            "image": "registry.example/team/app:1.2.3",
            "env": variables.map(|(name, value)| json!({ "name": name, "value": value })).collect::<Vec<_>>(),
            "resources": { "requests": { "cpu": "100m", "memory": "128Mi" }, "limits": { "memory": "256Mi" } },
            "livenessProbe": probe,
            "readinessProbe": probe,
        });
        (
            spec,
            (
                format!(r#"k:{{"name":"c{number}"}}"#),
                json!({ "f:env": managed, "f:image": {}, "f:name": {} }),
            ),
        )
    };
    let (spec, (key, managed)) = container(0);
    let count = bytes / (spec.to_string().len() + key.len() + managed.to_string().len());
    let (containers, managed): (Vec<_>, serde_json::Map<_, _>) = (0..count).map(container).unzip();
    let fields = json!([{ "manager": "kubectl", "operation": "Update", "fieldsType": "FieldsV1", "fieldsV1": { "f:spec": { "f:containers": managed } } }]);
    json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": { "name": "web", "namespace": "team-0", "labels": { "app": "web" }, "managedFields": fields },
        "spec": { "containers": if containers.is_empty() { vec![json!({ "name": "web", "image": "nginx" })] } else { containers } },
    })
}

impl Workload {
    /// `count` targets, or `count` rules of which one applies. From the cluster, a policy with no rule objects
    /// reads only the Namespace that its rules select by.
    pub fn new(policy: &str, bytes: usize, count: usize, source: Source) -> Self {
        if source == Source::InlineWithCalendar {
            return Self::new(policy, bytes, count, Source::Inline).with_calendar();
        }
        let mut object = pod(bytes);
        let always = json!({ "type": "cron", "cronExpression": "0 9 * * 1-5", "endCronExpression": "0 8 * * 1-5", "leadTime": "30m", "timeZone": "Europe/Berlin" });
        let (mut settings, cluster) = match policy {
            "affinity-merger" => {
                let body =
                    json!({ "loadAffinity": [{ "nodeSelector": { "matchLabels": { "pool": "a" } } }] });
                scoped(json!({}), &body, count, source)
            }
            "time-window-annotator" => {
                let body = json!({ "schedule": always, "annotations": { "example.com/mode": "day" } });
                timed(
                    "AnnotationScheduleRule",
                    json!({ "evaluateAt": AT, "allowedPrefixes": ["example.com/"] }),
                    &body,
                    count,
                    source,
                )
            }
            "scheduled-scaler" => {
                object = deployment_of(object);
                let body = json!({ "schedule": always, "targetRefs": { "kind": "Deployment", "name": "web" }, "strategy": { "static": { "minimumMinReplicas": 9 } } });
                timed(
                    "ScheduledScaling",
                    json!({ "evaluateAt": AT, "maximum": { "replicas": 100 } }),
                    &body,
                    count,
                    source,
                )
            }
            "field-scheduler" => {
                object = deployment_of(object);
                let field = json!({ "name": "ready", "apiVersion": "apps/v1", "kind": "Deployment", "path": "spec.minReadySeconds", "type": "integer" });
                let body = json!({ "schedule": always, "set": { "ready": 9 } });
                scoped(json!({ "evaluateAt": AT, "fields": [field] }), &body, count, source)
            }
            "change-freeze" => {
                object = deployment_of(object);
                scoped(json!({ "evaluateAt": AT }), &json!({ "schedule": always }), count, source)
            }
            _ => inventory(count, source),
        };
        if policy == "placement-validator" {
            settings["record"] = true.into();
            object["metadata"]["annotations"] = json!({ "wherewhen.policy/intent": r#"{"anyOf":[{"provider-name":"p","cluster-label-name":"tier"}]}"# });
        }
        Self { settings, object, cluster }
    }

    /// Rules hold in office hours, and targets are maintained outside them.
    fn with_calendar(mut self) -> Self {
        let windows = json!([{ "type": "cron", "cronExpression": "0 7 * * MON-FRI", "duration": "12h" }]);
        let holidays = json!(["2027-03-26", "2027-03-29", { "from": "2027-12-24", "to": "2027-12-31" }]);
        self.settings["calendars"] = json!([{ "name": "office", "timeZone": "Europe/Berlin", "windows": windows, "except": holidays }]);
        self.settings["evaluateAt"] = AT.into();
        for (list, key, outside) in [("rules", "schedule", false), ("targets", "maintenance", true)] {
            for item in self.settings.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten() {
                item[key] = json!({ "calendar": "office", "outside": outside });
            }
        }
        self
    }
}

fn deployment_of(mut pod: Value) -> Value {
    let template = json!({ "metadata": { "labels": { "app": "web" } }, "spec": pod["spec"].take() });
    json_patch::merge(&mut pod, &json!({ "apiVersion": "apps/v1", "kind": "Deployment" }));
    pod["spec"] =
        json!({ "replicas": 2, "selector": { "matchLabels": { "app": "web" } }, "template": template });
    pod
}

fn scoped(mut settings: Value, body: &Value, count: usize, source: Source) -> (Value, Vec<Value>) {
    let rule = |number| {
        let mut rule = body.clone();
        rule["name"] = format!("rule-{number}").into();
        match source {
            Source::Inline | Source::InlineWithCalendar => {
                rule["namespaces"] = json!([format!("team-{number}")])
            }
            Source::Cluster => {
                rule["namespaceSelector"] = json!({ "matchLabels": { "team": format!("{number}") } })
            }
        }
        rule
    };
    let namespace = json!({ "apiVersion": "v1", "kind": "Namespace", "metadata": { "name": "team-0", "labels": { "team": "0" } } });
    settings["rules"] = (0..count).map(rule).collect();
    (settings, vec![namespace])
}

fn timed(kind: &str, mut settings: Value, body: &Value, count: usize, source: Source) -> (Value, Vec<Value>) {
    let with = |scope: Value| {
        let mut rule = body.clone();
        json_patch::merge(&mut rule, &scope);
        rule
    };
    if source == Source::Inline {
        settings["rules"] = (0..count)
            .map(|number| {
                with(json!({ "name": format!("rule-{number}"), "namespaces": [format!("team-{number}")] }))
            })
            .collect();
        return (settings, Vec::new());
    }
    settings["rulesFrom"] = json!({ "apiVersion": "wherewhen.policy/v1alpha1", "kind": kind });
    let object = |number| {
        let spec = with(
            json!({ "selector": { "matchLabels": { "app": if number == 0 { "web".to_owned() } else { format!("app-{number}") } } } }),
        );
        json!({ "apiVersion": "wherewhen.policy/v1alpha1", "kind": kind, "metadata": { "name": format!("rule-{number}"), "namespace": "team-0" }, "spec": spec })
    };
    (settings, (0..count).map(object).collect())
}

fn inventory(count: usize, source: Source) -> (Value, Vec<Value>) {
    let inline = |number| json!({ "name": format!("c{number}"), "provider": "p", "priority": number % 7 + 1, "labels": { "tier": "edge" } });
    let listed = |number| {
        let labels = json!({ "tier": "edge", "wherewhen.policy/provider": "p", "wherewhen.policy/priority": format!("{}", number % 7 + 1) });
        json!({ "apiVersion": "v1", "kind": "ConfigMap", "metadata": { "name": format!("c{number}"), "namespace": "fleet", "labels": labels } })
    };
    match source {
        Source::Inline | Source::InlineWithCalendar => {
            (json!({ "targets": (0..count).map(inline).collect::<Vec<_>>() }), Vec::new())
        }
        Source::Cluster => (
            json!({ "targetsFrom": { "apiVersion": "v1", "kind": "ConfigMap", "namespace": "fleet" } }),
            (0..count).map(listed).collect(),
        ),
    }
}
