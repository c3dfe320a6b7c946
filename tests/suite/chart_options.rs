//! What the chart's values ask of Kubewarden, as `helm template` renders it.

use serde_json::{Value, json};
use wherewhen_tests::chart::{of_kind, render, strings, template};
use wherewhen_tests::control_plane::objects::{name_of, patched};
use wherewhen_tests::process::{command, run};
use wherewhen_tests::{assert_mentions, built_program, objects_in, yaml};

/// The specs by name, without the release's prefix. `check` must find no fault in them.
fn policies(values: &str) -> Value {
    let rendered = template(&yaml(values)).ok();
    run(command(built_program("wherewhen")).args(["check", "-p", "-"]), &rendered).ok();
    let objects = objects_in(&rendered);
    let named = of_kind(&objects, "ClusterAdmissionPolicy");
    named.map(|policy| (name_of(policy).trim_start_matches("wherewhen-"), policy["spec"].clone())).collect()
}

fn names(policies: &Value) -> Vec<&str> {
    policies.as_object().unwrap().keys().map(String::as_str).collect()
}

fn sent(spec: &Value) -> Vec<String> {
    let rules = spec["rules"].as_array().unwrap().iter();
    rules
        .map(|rule| format!("{} {}", strings(&rule["resources"])[0], strings(&rule["apiVersions"])[0]))
        .collect()
}

#[test]
fn each_kind_of_webhook_and_each_mode_has_its_own_name() {
    let table = [
        ("placement-validator: {enabled: true, resources: [pods]}", "20-placement-validator"),
        (
            "placement-validator: {enabled: true, resources: [pods], settings: {record: true, targets: [{name: a}]}}",
            "20-placement-validator-mutate",
        ),
        ("affinity-merger: {enabled: true}", "30-affinity-merger"),
        ("affinity-merger: {enabled: true, settings: {mode: verify}}", "30-affinity-merger-check"),
        ("affinity-merger: {enabled: true, mode: monitor}", "30-affinity-merger-monitor"),
        (
            "affinity-merger: {enabled: true, mode: monitor, settings: {mode: verify}}",
            "30-affinity-merger-check-monitor",
        ),
    ];
    for (values, name) in table {
        assert_eq!(names(&policies(&format!("policies: {{{values}}}"))), [name]);
    }
}

#[test]
fn an_instance_keeps_its_own_records_and_inherits_only_the_failure_policy() {
    let all = policies(
        "policies: {scheduled-scaler: {enabled: true, failurePolicy: Fail, timeoutSeconds: 5, instances: {teams: {}, old: {enabled: false}}}}",
    );
    assert_eq!(names(&all), ["50-scheduled-scaler", "50-scheduled-scaler-teams"]);
    let teams = &all["50-scheduled-scaler-teams"];
    assert_eq!(
        json!([teams["settings"], teams["failurePolicy"], teams["timeoutSeconds"]]),
        json!([{ "instance": "teams" }, "Fail", null])
    );
}

#[test]
fn a_policy_that_fails_open_is_given_as_long_as_the_api_server_waits() {
    let table = [
        ("", json!(["Ignore", 10])),
        ("timeoutSeconds: 4", json!(["Ignore", 4])),
        ("timeoutEvalSeconds: 3", json!(["Ignore", 3])),
        ("failurePolicy: Fail", json!(["Fail", null])),
        ("failurePolicy: Fail, mode: monitor", json!(["Ignore", null])),
    ];
    for (more, expected) in table {
        let all = policies(&format!("policies: {{scheduled-scaler: {{enabled: true, {more}}}}}"));
        let spec = &all[*names(&all).last().unwrap()];
        assert_eq!(json!([spec["failurePolicy"], spec["timeoutEvalSeconds"]]), expected, "{more}");
    }
}

#[test]
fn a_namespace_that_no_rule_can_reach_is_not_sent() {
    let rule = |name: &str, scope: &str| format!("{{name: {name}, nodeSelector: {{a: b}}, {scope}}}");
    let confined = format!(
        "rules: [{}, {}]",
        rule("a", "namespaces: [shop, 2027]"),
        rule("b", "namespaces: [ci, shop]")
    );
    let table = [
        (confined.clone(), json!(["2027", "ci", "shop"])),
        (format!("rules: [{}]", rule("a", "namespaces: [shop, 'preview-*']")), Value::Null),
        (format!("{confined}, reservedTaints: [dedicated]"), Value::Null),
        (format!("rules: [{}, {}]", rule("a", "namespaces: [shop]"), rule("b", "")), Value::Null),
    ];
    for (settings, namespaces) in table {
        let all =
            policies(&format!("policies: {{affinity-merger: {{enabled: true, settings: {{{settings}}}}}}}"));
        assert_eq!(
            all["30-affinity-merger"]["namespaceSelector"]["matchExpressions"][1]["values"], namespaces,
            "{settings}"
        );
        let checker =
            &all[if namespaces.is_null() { "30-affinity-merger" } else { "30-affinity-merger-anywhere" }];
        assert!(sent(checker).contains(&"dataprotectionapplications *".to_owned()));
        assert_eq!(checker["namespaceSelector"]["matchExpressions"][1], Value::Null);
    }
}

#[test]
fn the_annotator_is_sent_only_the_namespaces_that_its_settings_name() {
    let rule = |scope| {
        format!(
            "rules: [{{name: r, {scope} schedule: {{type: time, startAt: '2020-01-01'}}, annotations: {{a/b: c}}}}]"
        )
    };
    let source =
        |scope| format!("rulesFrom: {{{scope} apiVersion: @/v1alpha1, kind: AnnotationScheduleRule}}");
    let table = [
        (rule("namespaces: [shop, ci],"), json!(["ci", "shop"])),
        (rule(""), Value::Null),
        (source("namespace: lab,"), json!(["lab"])),
        (format!("{}, {}", rule("namespaces: [shop],"), source("namespace: lab,")), json!(["lab", "shop"])),
        (format!("{}, {}", rule("namespaces: [shop],"), source("")), Value::Null),
        (format!("{}, {}", rule(""), source("namespace: lab,")), Value::Null),
    ];
    for (settings, namespaces) in table {
        let all = policies(&format!(
            "policies: {{time-window-annotator: {{enabled: true, settings: {{allowedPrefixes: [a/], {settings}}}}}}}"
        ));
        let selector = &all["40-time-window-annotator"]["namespaceSelector"];
        assert_eq!(selector["matchExpressions"][1]["values"], namespaces, "{settings}");
        assert!(!names(&all).iter().any(|name| name.ends_with("anywhere")));
    }
}

#[test]
fn rule_objects_are_sent_from_where_they_are_read() {
    let all = policies(
        "policies:
          target-selector:
            enabled: true
            resources: [namespaces]
            objectSelector: {matchLabels: {a: b}}
            settings: {targets: [{name: a}], rulesFrom: {apiVersion: @/v1alpha1, kind: TargetScheduling, namespace: kubewarden}}
          scheduled-scaler:
            enabled: true
            objectSelector: {matchLabels: {a: b}}
            settings: {maximum: {replicas: 9}, rulesFrom: {apiVersion: @/v1alpha1, kind: ScheduledScaling}}",
    );
    assert_eq!(sent(&all["10-target-selector"]), ["namespaces v1"]);
    let (targets, scalings) = (&all["10-target-selector-rules"], &all["50-scheduled-scaler-rules"]);
    assert_eq!([sent(targets), sent(scalings)], [["targetschedulings *"], ["scheduledscalings *"]]);
    assert_eq!(
        json!([
            targets["objectSelector"],
            scalings["objectSelector"],
            scalings["settings"]["objectSelector"]
        ]),
        json!([null, null, null])
    );
    assert_eq!(
        targets["namespaceSelector"],
        yaml("matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: [kubewarden]}]")
    );
    assert_eq!(targets["allowInsideAdmissionControllerNamespace"], true);
}

#[test]
fn an_audited_policy_names_only_versions_that_are_known_to_be_served() {
    let all = policies(
        "versions: {applications.argoproj.io: v1alpha1}
policies: {placement-validator: {enabled: true, resources: [deployments, applications.argoproj.io, scaledobjects]}}",
    );
    assert_eq!(
        sent(&all["20-placement-validator"]),
        ["applications v1alpha1", "applications *", "deployments v1", "scaledobjects *"]
    );
}

#[test]
fn the_policy_servers_defaults_give_way_to_what_would_contradict_them() {
    let server = |values: &str| {
        let values = patched(yaml("policies: {affinity-merger: {enabled: true}}"), yaml(values));
        let spec = of_kind(&render(&values), "PolicyServer").next().unwrap()["spec"].clone();
        ["requests", "maxUnavailable", "affinity"].map(|key| !spec[key].is_null())
    };
    assert_eq!(server("{}"), [true; 3]);
    assert_eq!(server("policyServer: {limits: {memory: 100Mi}, minAvailable: 1}"), [false, false, true]);
}

#[test]
fn hooks_follow_the_pre_delete_check_unless_they_are_set() {
    let table = [
        ("{}", 3),
        ("waker: {preDeleteCheck: false}", 0),
        ("hooks: {enabled: false}", 0),
        ("{waker: {preDeleteCheck: false}, hooks: {enabled: true}}", 3),
    ];
    for (values, jobs) in table {
        let rendered =
            template(&patched(yaml("policies: {affinity-merger: {enabled: true}}"), yaml(values))).ok();
        assert_eq!(of_kind(&objects_in(&rendered), "Job").count(), jobs, "{values}");
    }
}

#[test]
fn settings_that_would_overfill_the_policy_server_are_refused() {
    let selector: Value = (0..9).map(|number| (format!("key-{number}"), "v".repeat(60))).collect();
    let rules: Vec<_> =
        (0..1000).map(|number| json!({ "name": format!("r{number}"), "nodeSelector": selector })).collect();
    let values =
        json!({ "policies": { "affinity-merger": { "enabled": true, "settings": { "rules": rules } } } });
    let with_twin = patched(values.clone(), json!({ "policies": { "affinity-merger": { "verify": true } } }));
    assert_mentions(&template(&with_twin).failed(), &["1048576 (1 MiB)", "`verify`"]);

    let policy = of_kind(&render(&values), "ClusterAdmissionPolicy").next().unwrap().clone();
    let check = |server: &str| {
        let spec = json!({ "policyServer": server, "settings": { "instance": "other" } });
        let other = patched(policy.clone(), json!({ "metadata": { "name": "other" }, "spec": spec }));
        run(command(built_program("wherewhen")).args(["check", "-p", "-"]), format!("{policy}\n---\n{other}"))
    };
    check("another").ok();
    assert_mentions(&check("wherewhen").out, &["policy server \"wherewhen\"", "1048576 (1 MiB)"]);
}

#[test]
fn calendars_go_to_the_policies_that_use_them_and_sleep_is_sent_all_that_can() {
    let all = policies(
        "calendars: [{name: office, timeZone: UTC, windows: [{type: cron, cronExpression: '0 7 * * *', duration: 12h}]}]
plurals: {Database: databases}
policies:
  affinity-merger: {enabled: true}
  time-window-annotator:
    enabled: true
    settings:
      allowedPrefixes: [a/]
      rulesFrom: {apiVersion: @/v1alpha1, kind: AnnotationScheduleRule}
      calendars: [{name: office, timeZone: Asia/Tokyo, windows: [{type: time, startAt: '2027-01-01'}]}]
  scheduled-scaler:
    enabled: true
    settings:
      kinds: [{apiVersion: example.com/v1, kind: Database, replicas: spec.instances}]
      rules: [{name: nights, namespaces: [dev], schedule: {calendar: office, outside: true}, strategy: {sleep: {}}}]",
    );
    let zones = |name: &str| {
        let calendars = all[name]["settings"]["calendars"].as_array().into_iter().flatten();
        calendars.map(|calendar| calendar["timeZone"].clone()).collect::<Value>()
    };
    assert_eq!(
        json!(names(&all).into_iter().map(zones).collect::<Vec<_>>()),
        json!([[], [], ["Asia/Tokyo"], [], ["UTC"]])
    );
    let expected =
        ["cronjobs *", "databases *", "deployments *", "rollouts *", "scaledobjects *", "statefulsets *"];
    assert_eq!(sent(&all["50-scheduled-scaler"]), expected);
}

#[test]
fn the_guide_to_sleep_is_short_and_installs() {
    let recipe = &wherewhen_tests::yaml_blocks("docs/guides/sleep.md")[0];
    assert!(recipe.lines().count() <= 15);
    assert_eq!(policies(recipe)["50-scheduled-scaler"]["settings"]["calendars"][0]["name"], "office");
}

#[test]
fn the_waker_watches_workloads_only_for_a_rule_that_rolls_them_out() {
    let values = |running: &str| {
        yaml(&format!(
            "calendars: [{{name: office, timeZone: UTC, windows: [{{type: cron, cronExpression: '0 7 * * *', duration: 12h}}]}}]
policies:
  affinity-merger: {{enabled: true, settings: {{rules: [{{name: day, schedule: {{calendar: office}}, running: {running}}}]}}}}
  target-selector: {{enabled: true, resources: [pods], settings: {{targetsFrom: {{preset: ocm}}}}}}
  placement-validator: {{enabled: true, resources: [pods], settings: {{targets: [{{name: a, maintenance: {{calendar: office}}}}]}}}}"
        ))
    };
    for (running, watched) in
        [("keep", &["daemonsets"][..]), ("rollout", &["daemonsets", "deployments", "statefulsets"])]
    {
        let rendered = render(&values(running));
        let waker = of_kind(&rendered, "Deployment").next().unwrap();
        let flags = strings(&waker["spec"]["template"]["spec"]["containers"][0]["args"]);
        let resources =
            flags.iter().filter_map(|flag| flag.strip_prefix("--resource=")?.strip_suffix(".apps"));
        assert_eq!(resources.collect::<Vec<_>>(), watched);
    }
    for spec in policies(&values("keep").to_string()).as_object().unwrap().values() {
        assert_eq!(spec["settings"]["calendars"][0]["name"], "office");
    }
}

#[test]
fn monitoring_selects_the_waker_and_alerts_on_its_own_metrics() {
    let values = wherewhen_tests::yaml(
        "{policies: {scheduled-scaler: {enabled: true}}, waker: {monitoring: {serviceMonitor: true, alerts: true, labels: {release: mine}}}}",
    );
    let objects = wherewhen_tests::chart::render(&values);
    let [waker, service, monitor, alerts] = ["Deployment", "Service", "ServiceMonitor", "PrometheusRule"]
        .map(|kind| objects.iter().find(|object| object["kind"] == kind).unwrap());
    let selects = |selector: &Value, labels: &Value| {
        selector.as_object().unwrap().iter().all(|(key, value)| labels[key] == *value)
    };
    assert!(selects(&service["spec"]["selector"], &waker["spec"]["template"]["metadata"]["labels"]));
    assert!(selects(&monitor["spec"]["selector"]["matchLabels"], &service["metadata"]["labels"]));
    assert_eq!([monitor, alerts].map(|object| &object["metadata"]["labels"]["release"]), ["mine"; 2]);
    let manual = crate::cli::read("docs/reference/waker.md");
    for alert in alerts["spec"]["groups"][0]["rules"].as_array().unwrap() {
        let (metric, selector) = alert["expr"]
            .as_str()
            .unwrap()
            .split_once("wherewhen_waker_")
            .unwrap()
            .1
            .split_once('{')
            .unwrap();
        assert!(
            manual.contains(&format!("`{metric}`"))
                && selector.starts_with(&format!("job={}", service["metadata"]["name"])),
            "{alert}"
        );
    }
}

#[test]
fn a_time_policy_that_fails_open_has_a_guard_that_fails_closed() {
    let guards = |more: &str| {
        let all = policies(&format!("policies: {{scheduled-scaler: {{enabled: true, {more}}}}}"));
        let guards = all.as_object().unwrap().iter().filter(|(name, _)| name.ends_with("-guard"));
        guards.map(|(name, spec)| (name.clone(), spec.clone())).collect::<Vec<_>>()
    };
    let [(name, guard)] = guards("settings: {instance: dev}").try_into().unwrap();
    assert_mentions(&name, &["49-scheduled-scaler-guard"]);
    assert_eq!(guard["failurePolicy"], "Fail");
    assert_eq!(guard["settings"], yaml("{instance: dev, onlyKeepRecords: true}"));
    assert_mentions(&guard["matchConditions"].to_string(), &["wherewhen.policy/scaling-baseline.dev"]);
    for without in ["guard: false", "failurePolicy: Fail", "mode: monitor"] {
        assert_eq!(guards(without), [], "{without}");
    }
}

#[test]
fn what_is_rendered_is_what_stays_stored() {
    let all = policies("policies: {affinity-merger: {enabled: true, verify: true}}");
    let verifying = &all["30-affinity-merger-verify"];
    assert_eq!(verifying["matchConditions"], Value::Null);
    assert_eq!(verifying["settings"]["pausedBy"], yaml("{namespace: wherewhen, name: wherewhen-upgrade}"));

    let crds = run(command("helm").args(["show", "crds", "charts/wherewhen"]), "").ok();
    assert!(crds.contains("properties:") && !crds.contains("properties: {}"));
}

#[test]
fn the_hooks_run_with_no_policy_and_have_a_deadline() {
    for (values, seconds) in [("{}", 300), ("hooks: {timeout: 1h30m5s}", 5465)] {
        let rendered = objects_in(&template(&yaml(values)).ok());
        let deadlines = of_kind(&rendered, "Job").map(|job| job["spec"]["activeDeadlineSeconds"].clone());
        assert_eq!(deadlines.collect::<Value>(), json!([seconds, seconds, seconds]), "{values}");
    }
}

#[test]
fn a_webhook_asks_for_the_label_that_every_rule_asks_for() {
    let table = [
        (
            ["{matchLabels: {env: dev}}", "{matchLabels: {env: test, team: a}}"],
            "{key: env, operator: In, values: [dev, test]}",
        ),
        (
            ["{matchLabels: {env: dev}}", "{matchExpressions: [{key: env, operator: Exists}]}"],
            "{key: env, operator: Exists}",
        ),
        (
            [
                "{matchLabels: {env: dev}}",
                "{matchExpressions: [{key: env, operator: NotIn, values: [prod]}]}",
            ],
            "null",
        ),
        (["{matchLabels: {env: dev}}", "{matchLabels: {team: a}}"], "null"),
        (["{matchLabels: {env: dev}}", "{}"], "null"),
    ];
    for (selectors, requirement) in table {
        let rule = |(number, selector)| {
            format!(
                "{{name: r{number}, namespaceSelector: {selector}, schedule: {{hours: Mon 09:00-17:00 UTC}}, annotations: {{a: b}}}}"
            )
        };
        let rules = selectors.into_iter().enumerate().map(rule).collect::<Vec<_>>().join(", ");
        let all = policies(&format!(
            "policies: {{time-window-annotator: {{enabled: true, settings: {{rules: [{rules}]}}}}}}"
        ));
        let asked_by = |name: &str| &all[name]["namespaceSelector"]["matchExpressions"][1];
        let requirement = yaml(requirement);
        assert_eq!(asked_by("40-time-window-annotator"), &requirement, "{selectors:?}");
        assert_eq!(asked_by("39-time-window-annotator-guard"), &Value::Null);

        let opposite = match requirement["operator"].as_str() {
            Some("In") => patched(requirement, yaml("operator: NotIn")),
            Some(_) => patched(requirement, yaml("operator: DoesNotExist")),
            None => Value::Null,
        };
        assert_eq!(asked_by("40-time-window-annotator-unselected"), &opposite, "{selectors:?}");
        assert_eq!(all["40-time-window-annotator-unselected"]["settings"]["rules"], Value::Null);
    }
}

#[test]
fn a_null_that_removes_a_field_is_rendered_so_that_kubectl_apply_keeps_it() {
    let all = policies(
        "policies: {field-scheduler: {enabled: true, settings: {fields: [{preset: karpenter-budgets}, {preset: karpenter-cpu-limit}],
          rules: [{name: a, schedule: {hours: 9:00-17:00 UTC}, set: {karpenter-budgets: null, karpenter-cpu-limit: 0}}]}}}",
    );
    let rule = &all["60-field-scheduler"]["settings"]["rules"][0];
    assert_eq!(
        [&rule["set"], &rule["remove"]],
        [&json!({ "karpenter-cpu-limit": 0 }), &json!(["karpenter-budgets"])]
    );
}
