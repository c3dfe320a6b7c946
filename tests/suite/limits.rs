//! Each limit from both sides, on the modules, under a memory cap and the host's limit of 2 s.

use serde_json::{Value, json};
use wherewhen_shared::kubernetes::cluster::{Cluster, Query, Snapshot};
use wherewhen_tests::control_plane::objects::{namespace, object, patched, rule};
use wherewhen_tests::policy::{cluster, decode, module, payload, request, settings_faults};
use wherewhen_tests::workloads::{Source, Workload};
use wherewhen_tests::{GATE, POLICIES, annotation, assert_mentions, yaml};

const MEMORY_CAP: usize = 96 << 20;
const LEAF: &str = "{clusterProvider: p, clusterLabel: tier}";

/// The changed object, or the refusal of the settings or of the request.
fn outcome(policy: &str, settings: &Value, object: &Value, objects: &[Value]) -> Result<Value, String> {
    let module = module(policy).with_memory_cap(MEMORY_CAP).unwrap();
    let response = decode(
        &module.call("validate", &payload(settings, &request(object, None)), cluster(objects)).unwrap(),
    );
    let faults = settings_faults(&module, settings);
    assert!(
        faults.is_none() || !response.accepted,
        "the request was admitted on settings with faults: {faults:?}"
    );
    faults.or(response.message).map_or(Ok(response.mutated_object.unwrap_or_default()), Err)
}

fn pod(spec: Value) -> Value {
    object("v1", "Pod", "shop", "web", spec)
}

fn list(count: usize, item: impl Fn(usize) -> Value) -> Value {
    (0..count).map(item).collect()
}

#[track_caller]
fn assert_limit(limit: usize, named: &str, attempt: impl Fn(usize) -> Result<Value, String>) {
    attempt(limit).unwrap();
    assert_mentions(&attempt(limit + 1).unwrap_err(), &["limit", named]);
}

#[test]
fn two_thousand_rules_and_ten_thousand_targets() {
    for (policy, source) in
        POLICIES.into_iter().flat_map(|policy| [(policy, Source::Inline), (policy, Source::Cluster)])
    {
        let (limit, named) =
            if POLICIES[..2].contains(&policy) { (10_000, "10,000") } else { (2_000, "2,000") };
        assert_limit(limit, named, |count| {
            let Workload { settings, object, cluster } = Workload::new(policy, 9_000, count, source);
            // By default a time policy would pass the object, with a warning.
            let settings = patched(settings, json!({ "onError": "reject" }));
            match outcome(policy, &settings, &object, &cluster) {
                Err(refusal) if policy == GATE && refusal.contains("the freeze \"rule-0\"") => Ok(object),
                other => other.inspect(|changed| assert!(changed.is_object())),
            }
        });
    }
}

#[test]
fn every_rule_over_every_target_is_not_their_product() {
    let namesakes = list(10_000, |number| json!({ "name": "edge", "namespace": format!("n{number}") }));
    assert_limit(2_000, "2,000", |count| {
        let rules = list(count, |_| json!({ "targets": [{ "name": "edge" }] }));
        outcome(
            "target-selector",
            &json!({ "targets": namesakes, "rules": rules, "strategy": "hashed" }),
            &pod(json!({})),
            &[],
        )
    });
    let Workload { settings, object, .. } = Workload::new("placement-validator", 0, 10_000, Source::Inline);
    assert_limit(2_000, "2,000", |count| {
        let constraint = |number| json!({ "name": number, "targetSelector": { "matchExpressions": [{ "key": format!("k{number}"), "operator": "DoesNotExist" }] } });
        outcome(
            "placement-validator",
            &patched(settings.clone(), json!({ "constraints": list(count, constraint) })),
            &object,
            &[],
        )
    });
}

#[test]
fn thirty_two_levels_in_a_selector() {
    assert_limit(32, "32", |depth| {
        let term = (1..depth).fold(json!({ "matchTenant": { "id": "a" } }), |term, _| json!({ "not": term }));
        outcome(
            "target-selector",
            &json!({ "targets": [{ "name": "a" }], "rules": [{ "targets": [{ "name": "a" }], "selector": [term] }] }),
            &pod(json!({})),
            &[],
        )
    });
}

fn alternatives(rule: usize, count: usize) -> Value {
    json!({ "name": rule, "loadAffinity": list(count, |value| json!({ "nodeSelector": { "matchLabels": { format!("k{rule}"): value } } })) })
}

#[test]
fn two_hundred_and_fifty_six_terms() {
    let merge = |rules: Value, spec| outcome("affinity-merger", &json!({ "rules": rules }), &pod(spec), &[]);
    assert_limit(256, "256", |count| merge(json!([alternatives(0, count)]), json!({})));
    assert_limit(8, "256", |rules| merge(list(rules, |rule| alternatives(rule, 2)), json!({})));
    assert_mentions(&merge(list(2_000, |rule| alternatives(rule, 3)), json!({})).unwrap_err(), &["256"]);

    let with_terms = |terms| json!({ "affinity": { "nodeAffinity": { "requiredDuringSchedulingIgnoredDuringExecution": { "nodeSelectorTerms": terms } } } });
    let hosts = |count, term: usize| json!({ "matchExpressions": [{ "key": "host", "operator": "In", "values": list(count, |host| format!("h{term}-{host}").into()) }] });
    assert_limit(99_997, "100,000", |count| {
        merge(json!([alternatives(0, 1)]), with_terms(json!([hosts(count, 0)])))
    });
    assert_mentions(
        &merge(list(2_000, |rule| alternatives(rule, 1)), with_terms(list(256, |term| hosts(1, term))))
            .unwrap_err(),
        &["100,000"],
    );
}

fn place(intent: String, chosen: Option<String>, targets: usize, record: bool) -> Result<Value, String> {
    let settings = patched(
        Workload::new("placement-validator", 0, targets, Source::Inline).settings,
        json!({ "record": record }),
    );
    let annotations = json!({ "wherewhen.policy/intent": intent, "wherewhen.policy/clusters": chosen });
    outcome(
        "placement-validator",
        &settings,
        &patched(pod(json!({})), json!({ "metadata": { "annotations": annotations } })),
        &[],
    )
}

#[test]
fn sixty_four_kibibytes_of_intent() {
    assert_limit(65_536, "64 KiB", |bytes| {
        place(format!("anyOf: [{LEAF}]\n#{}", "x".repeat(bytes))[..bytes].to_owned(), None, 3, true)
    });
}

#[test]
fn intents_that_are_built_to_explode() {
    let laughs: String =
        (0..30).map(|level| format!("l{}: &l{0} [*l{level}, *l{level}, *l{level}]\n", level + 1)).collect();
    let table = [
        (format!("l0: &l0 [ha]\n{laughs}"), "aliases"),
        ("[".repeat(30_000) + &"]".repeat(30_000), "32 levels"),
        ("{a: ".repeat(10_000), "32 levels"),
        ("- ".repeat(30_000), "32 levels"),
        ("&loop [*loop]".to_owned(), "alias"),
    ];
    for (intent, cause) in table {
        assert_mentions(&place(intent, None, 3, false).unwrap_err(), &[cause]);
    }
}

#[test]
fn an_intent_of_overlapping_groups() {
    const GROUPS: usize = 1_250;
    let intent = format!("allOf:\n{}", format!("- anyOf: [{LEAF}]\n").repeat(GROUPS));
    let chosen = |count| Some((0..count).map(|number| format!("p/c{number}")).collect::<Vec<_>>().join(","));
    place(intent.clone(), chosen(GROUPS), 10_000, false).unwrap();
    assert_mentions(&place(intent.clone(), chosen(10_000), 10_000, false).unwrap_err(), &["surplus"]);
    assert_mentions(&place(intent, None, 10_000, true).unwrap_err(), &["256 KiB"]);
}

#[test]
fn schedules_that_a_scan_of_minutes_would_choke_on() {
    let table = [
        (json!({ "cronExpression": "* * * * *", "duration": "1m" }), None),
        (json!({ "cronExpression": "* * * * *", "duration": "366d" }), None),
        (
            json!({ "cronExpression": "*/2 * * * *", "endCronExpression": "1/2 * * * *", "leadTime": "1m" }),
            None,
        ),
        (
            json!({ "cronExpression": "* * * * *", "duration": "1m", "except": ["2028-01-01"] }),
            Some("2028-01-01T05:00:00Z"),
        ),
        (json!({ "cronExpression": "* 0-22 * * *", "duration": "1m" }), Some("2027-01-07T04:00:00Z")),
        (json!({ "cronExpression": "0 0 29 2 *", "duration": "1m" }), Some("2028-02-29T05:00:00Z")),
        (
            json!({ "cronExpression": "0 0 * * *", "duration": "1m", "except": [{ "from": "1900-01-01", "to": "9000-01-01" }] }),
            Some("9000-01-02T05:00:00Z"),
        ),
    ];
    for (schedule, due) in table {
        let schedule = patched(schedule, json!({ "type": "cron" }));
        let rules = list(
            2_000,
            |number| json!({ "name": number, "schedule": schedule, "annotations": { "a": "b" } }),
        );
        let settings = json!({ "rules": rules, "defaultTimeZone": "America/New_York", "evaluateAt": "2027-01-06T12:00:00Z" });
        assert_eq!(
            annotation(
                &outcome("time-window-annotator", &settings, &pod(json!({})), &[]).unwrap(),
                "annotations-due"
            ),
            due,
            "{schedule}"
        );
    }
}

fn staggered(targets: Value, calendars: Value, intent: Value) -> Result<Value, String> {
    let settings = json!({
        "record": true,
        "evaluateAt": "2027-01-06T12:00:30Z",
        "intentFrom": { "field": "spec.intent" },
        "targets": targets,
        "calendars": calendars,
        "constraints": [{ "name": "up", "staggerMaintenance": true }],
    });
    outcome("placement-validator", &settings, &pod(json!({ "intent": intent })), &[])
}

fn edge(number: usize, region: usize, maintenance: Value) -> Value {
    let labels = json!({ "region": region });
    json!({ "name": number, "provider": "p", "priority": 20_000 - number, "labels": labels, "maintenance": maintenance })
}

fn any_edge(count: usize, spread_by: Option<&str>) -> Value {
    json!({ "anyOf": [{ "clusterProvider": "p", "clusterLabel": "region" }], "count": count, "spreadBy": spread_by })
}

fn weekly(day: usize, minutes: usize) -> Value {
    json!({ "type": "cron", "cronExpression": format!("0 1 * * {day}"), "duration": format!("{minutes}m") })
}

#[test]
fn five_hundred_chosen_clusters_and_sixteen_groups_that_spread() {
    let fleet = || list(1_000, |number| edge(number, number, weekly(number % 2, 60)));
    assert_limit(500, "500", |count| staggered(fleet(), json!([]), any_edge(count, Some("region"))));
    assert_limit(500, "500", |count| {
        staggered(fleet(), json!([]), json!({ "allOf": [any_edge(250, None), any_edge(count - 250, None)] }))
    });
    assert_limit(16, "16", |count| {
        staggered(fleet(), json!([]), json!({ "allOf": list(count, |_| any_edge(2, Some("region"))) }))
    });
}

#[test]
fn the_one_staggered_pair_is_found_among_ten_thousand_clusters() {
    let calendars = list(
        100,
        |number| json!({ "name": number, "timeZone": "UTC", "windows": [weekly(usize::from(number == 99), 60 + number)] }),
    );
    // Only the last has another day, and only the last but one is in another region than that.
    let fleet = list(10_000, |number| {
        let calendar = if number == 9_999 { 99 } else { number % 99 };
        edge(number, usize::from(number == 9_998), json!({ "calendar": calendar }))
    });
    let placed = staggered(fleet, calendars, any_edge(2, Some("region"))).unwrap();
    assert_eq!(annotation(&placed, "clusters"), Some("p/9998,p/9999"));
}

#[test]
fn a_pair_across_regions_is_found_among_a_hundred_daily_calendars() {
    let daily = |minute: usize, duration: &str| json!({ "type": "cron", "cronExpression": format!("{} {} * * *", minute % 60, minute / 60), "duration": duration });
    let calendars = list(100, |number| {
        let window = match number {
            98 => daily(22 * 60, "10m"),
            99 => daily(0, "9h"),
            _ => daily(number * 5, "5m"),
        };
        json!({ "name": format!("c{number}"), "timeZone": "UTC", "windows": [window] })
    });
    let fleet = list(100, |number| {
        edge(number, usize::from(number == 99), json!({ "calendar": format!("c{number}") }))
    });
    staggered(fleet, calendars, any_edge(2, Some("region"))).unwrap();
}

#[test]
fn two_thousand_calendar_windows_in_use() {
    let calendars =
        json!([{ "name": "c", "timeZone": "UTC", "windows": list(16, |hour| weekly(6, 1 + hour)) }]);
    assert_limit(125, "2,000", |count| {
        let fleet = list(count, |number| {
            edge(number, 0, json!({ "calendar": "c", "leadTime": format!("{number}s") }))
        });
        outcome("target-selector", &json!({ "calendars": calendars, "targets": fleet }), &pod(json!({})), &[])
    });
}

#[test]
fn searches_that_would_not_end_are_refused() {
    let every_other_minute = |number| {
        edge(
            number,
            0,
            json!({ "type": "cron", "cronExpression": format!("{number}/3 * * * *"), "duration": "1m" }),
        )
    };
    let pair = json!({ "allOf": list(2, |number| json!({ "clusterProvider": "p", "cluster": number })) });
    assert_mentions(
        &staggered(list(2, every_other_minute), json!([]), pair).unwrap_err(),
        &["limit", "50,000 looks"],
    );

    // Twelve must differ in region, and the second group holds them all, in only eleven zones.
    let fleet = list(2_000, |number| {
        patched(edge(number, number, Value::Null), json!({ "labels": { "zone": number % 11 } }))
    });
    let intent = json!({ "allOf": [any_edge(12, Some("region")), any_edge(1, Some("zone"))] });
    assert_mentions(&staggered(fleet, json!([]), intent).unwrap_err(), &["limit", "500,000 steps"]);
}

#[test]
fn two_thousand_maintenance_schedules() {
    assert_limit(2_000, "2,000", |count| {
        let fleet = list(count, |number| edge(number, 0, weekly(number % 2, 1 + number / 2)));
        staggered(fleet, json!([]), any_edge(2, None))
    });
}

#[test]
fn a_million_tests_of_a_target_selector() {
    let targets = list(10_000, |number| edge(number, 49, Value::Null));
    assert_limit(50, "1,000,000", |count| {
        let rules =
            list(count, |region| json!({ "targetSelector": { "matchLabels": { "region": region } } }));
        outcome("target-selector", &json!({ "targets": targets, "rules": rules }), &pod(json!({})), &[])
    });
}

#[test]
fn a_mebibyte_of_looking_ahead() {
    let terms = json!([{ "matchExpressions": [{ "key": "host", "operator": "In", "values": list(1_000, |host| format!("h{host:06}").into()) }] }]);
    let affinity = json!({ "nodeAffinity": { "requiredDuringSchedulingIgnoredDuringExecution": { "nodeSelectorTerms": terms } } });
    let job =
        object("batch/v1", "Job", "shop", "web", json!({ "template": { "spec": { "affinity": affinity } } }));
    assert_limit(103, "1024 KiB", |count| {
        let rules =
            list(count, |number| patched(alternatives(number, 1), json!({ "schedule": weekly(0, 60) })));
        outcome(
            "affinity-merger",
            &json!({ "rules": rules, "evaluateAt": "2027-01-06T12:00:00Z" }),
            &job,
            &[],
        )
    });
}

#[test]
fn what_write_to_may_write() {
    let write = |entries: Value, clusters: usize| {
        let settings = json!({ "record": true, "intentFrom": { "field": "spec.intent" }, "targets": list(clusters, |number| edge(number, 0, Value::Null)), "writeTo": entries });
        let everywhere = json!({ "allOf": [{ "clusterProvider": "p", "clusterLabel": "region" }] });
        outcome("placement-validator", &settings, &pod(json!({ "intent": everywhere })), &[])
    };
    let of_size = |bytes: usize| json!([{ "field": "spec.on", "each": "x".repeat(bytes - 2) }]);
    assert_limit(16, "16", |count| {
        write(list(count, |number| json!({ "field": format!("spec.f{number}"), "one": 1 })), 1)
    });
    assert_limit(4_096, "4,096", |bytes| write(of_size(bytes), 1));
    assert_limit(64, "256 KiB", |clusters| write(of_size(4_096), clusters));
    assert_limit(32, "32", |depth| {
        write(json!([{ "field": "spec.on", "one": (1..depth).fold(json!(1), |inner, _| json!([inner])) }]), 1)
    });
}

/// The object as the policy admits it, and its warnings.
fn passed(
    policy: &str,
    settings: &Value,
    object: &Value,
    old: Option<&Value>,
    objects: &[Value],
) -> (Value, String) {
    let sent = payload(settings, &request(object, old));
    let answer = decode(&module(policy).call("validate", &sent, cluster(objects)).unwrap());
    assert_eq!(answer.message, None);
    (answer.mutated_object.unwrap_or_else(|| object.clone()), answer.warnings.unwrap_or_default().join("\n"))
}

fn annotating(name: &str, bytes: usize) -> Value {
    let spec = json!({ "schedule": { "type": "time", "startAt": "2020-01-01" }, "annotations": { format!("a/{name}"): "x".repeat(bytes) } });
    rule("AnnotationScheduleRule", "shop", name, spec)
}

fn from_rule_objects() -> Value {
    yaml("{allowedPrefixes: [a/], rulesFrom: {apiVersion: @/v1alpha1, kind: AnnotationScheduleRule}}")
}

#[test]
fn a_rule_object_that_would_block_its_namespace_is_refused() {
    let (annotator, settings) = ("time-window-annotator", from_rule_objects());
    assert_limit(2000, "2,000", |count| {
        let stored: Vec<_> = (1..count).map(|number| annotating(&format!("r{number}"), 1)).collect();
        outcome(annotator, &settings, &annotating("new", 1), &stored)
    });
    let overhead = annotating("big", 0)["spec"].to_string().len();
    assert_limit(64 * 1024, "64 KiB", |bytes| {
        outcome(annotator, &settings, &annotating("big", bytes - overhead), &[])
    });
    // One that an earlier release took can still be labelled.
    let stored = annotating("big", 100_000);
    passed(
        annotator,
        &settings,
        &patched(stored.clone(), yaml("metadata: {labels: {a: b}}")),
        Some(&stored),
        &[],
    );

    let settings = yaml(
        "{targets: [{name: a}], rulesFrom: {apiVersion: @/v1alpha1, kind: TargetScheduling, namespace: shop}}",
    );
    let scheduling = |name, count| {
        rule(
            "TargetScheduling",
            "shop",
            name,
            json!({ "rules": list(count, |_| json!({ "targets": [{ "name": "a" }] })) }),
        )
    };
    assert_limit(2000, "2,000", |count| {
        outcome("target-selector", &settings, &scheduling("new", count - 1500), &[scheduling("old", 1500)])
    });
}

#[test]
fn a_time_policy_passes_a_workload_that_it_cannot_serve() {
    let (annotator, web) = ("time-window-annotator", object("v1", "Pod", "shop", "web", json!({})));
    let too_many: Vec<_> = (0..2001).map(|number| annotating(&format!("r{number}"), 1)).collect();
    for (stored, limit) in [(too_many, "2,000"), (vec![annotating("big", 140_000)], "256 KiB")] {
        let (admitted, warnings) = passed(annotator, &from_rule_objects(), &web, None, &stored);
        assert_eq!(admitted, web);
        assert_mentions(&warnings, &["admitted unchanged", limit]);
        let strict = patched(from_rule_objects(), json!({ "onError": "reject" }));
        assert_mentions(&outcome(annotator, &strict, &web, &stored).unwrap_err(), &[limit]);
    }

    let floor = yaml(
        "rules: [{name: r, schedule: {type: time, startAt: '2020-01-01'}, targetRefs: {kind: Deployment, name: web}, strategy: {static: {minAllocatedResources: {cpu: 1}}}}]",
    );
    for (count, is_floored) in [(1000, true), (1001, false)] {
        let template = json!({ "template": { "spec": { "containers": list(count, |number| json!({ "name": format!("c{number}") })) } } });
        let crowded = object("apps/v1", "Deployment", "shop", "web", template);
        let (admitted, warnings) = passed("scheduled-scaler", &floor, &crowded, None, &[]);
        assert_eq!(
            (admitted["spec"] != crowded["spec"], warnings.contains("limit of 1,000")),
            (is_floored, !is_floored)
        );
    }
}

#[test]
fn an_object_with_too_many_containers_still_gets_its_values_back_and_its_replica_floor() {
    let floors = yaml("{minimumMinReplicas: 9, minAllocatedResources: {cpu: 2}}");
    let settings = |target: &Value, floors: &Value| json!({ "rules": [{ "name": "r", "schedule": { "type": "time", "startAt": "2020-01-01" }, "targetRefs": target, "strategy": { "static": floors } }] });
    let deployment = yaml("template: {spec: {containers: [{name: app, resources: {requests: {cpu: '1'}}}]}}");
    let tortoise = yaml(
        "{resourcePolicy: [{containerName: app, minAllocatedResources: {cpu: '1'}}], autoscalingPolicy: [{containerName: side}]}",
    );
    let table = [
        (
            object("apps/v1", "Deployment", "shop", "web", deployment),
            "{kind: Deployment, name: web}",
            "/spec/template/spec/containers",
            "name",
            Some(9),
        ),
        (
            object("autoscaling.mercari.com/v1beta3", "Tortoise", "shop", "web", tortoise),
            "{tortoiseName: web}",
            "/spec/resourcePolicy",
            "containerName",
            None,
        ),
    ];
    for (owners, target, pointer, name_key, replicas) in table {
        let settings = settings(&yaml(target), &floors);
        let crowded = |mut object: Value| {
            let containers = object.pointer_mut(pointer).unwrap().as_array_mut().unwrap();
            // Out of order, and with names that come twice.
            containers
                .extend((0..1500).rev().map(|number| json!({ name_key: format!("c{}", number % 1400) })));
            object
        };
        let (floored, _) = passed("scheduled-scaler", &settings, &owners, None, &[]);
        assert_ne!(floored.pointer(pointer), owners.pointer(pointer));
        let (admitted, warnings) =
            passed("scheduled-scaler", &settings, &crowded(floored.clone()), Some(&floored), &[]);
        assert!(admitted.pointer(pointer) == crowded(owners).pointer(pointer), "{target}");
        assert_eq!(admitted["spec"]["replicas"].as_u64(), replicas);
        assert_mentions(&warnings, &["no resource floor applies", "limit"]);
    }
}

#[test]
fn nothing_is_overridden_that_could_not_be_given_back() {
    let send = |object: &Value, old, bytes| {
        passed("time-window-annotator", &from_rule_objects(), object, old, &[annotating("r", bytes)])
    };
    let sized = |object: &Value, bytes: usize| {
        patched(object.clone(), json!({ "spec": { "filler": "x".repeat(bytes) } }))
    };
    let web = object("v1", "Pod", "shop", "web", json!({}));
    let (held, _) = send(&sized(&web, 1_000_000), None, 1);
    assert_eq!(held["metadata"]["annotations"]["a/r"], "x");
    for (object, old, bytes) in [
        (sized(&web, 1_100_000), None, 1),
        (sized(&web, 1_000_000), None, 50_000),
        (sized(&held, 1_030_000), Some(&held), 1),
    ] {
        let (admitted, warnings) = send(&object, old, bytes);
        assert_eq!(admitted["metadata"], web["metadata"]);
        assert_mentions(&warnings, &["limit", "gives its values back"]);
    }
}

#[test]
fn rule_objects_are_not_listed_in_a_namespace_that_has_not_opted_in() {
    struct NoLists(Snapshot);
    impl Cluster for NoLists {
        fn list(&self, _: Query<'_>) -> Result<String, String> {
            Err("a list would start a watch".to_owned())
        }
        fn get(&self, query: Query<'_>, name: &str) -> Result<Option<String>, String> {
            self.0.get(query, name)
        }
    }
    let settings = patched(from_rule_objects(), yaml("rulesFromNamespaces: {matchLabels: {rules: own}}"));
    let (web, rule) = (object("v1", "Pod", "shop", "web", json!({})), annotating("r", 1));
    let unlisted = std::sync::Arc::new(NoLists([namespace("shop")].iter().collect()));
    let answer = decode(
        &module("time-window-annotator")
            .call("validate", &payload(&settings, &request(&web, None)), unlisted)
            .unwrap(),
    );
    assert_eq!((answer.accepted, answer.warnings), (true, None));
    let (unread, _) = passed("time-window-annotator", &settings, &rule, None, &[namespace("shop")]);
    assert_mentions(unread["status"]["problem"].as_str().unwrap(), &["rulesFromNamespaces"]);

    let opted_in = patched(namespace("shop"), yaml("metadata: {labels: {rules: own}}"));
    assert_eq!(
        passed("time-window-annotator", &settings, &web, None, &[opted_in, rule]).0["metadata"]["annotations"]
            ["a/r"],
        "x"
    );
}

#[test]
fn two_hundred_fields_and_a_thousand_exempt_writers() {
    let quota = object("v1", "ResourceQuota", "shop", "web", json!({}));
    assert_limit(200, "200", |count| {
        let field = |number| json!({ "name": format!("f{number}"), "apiVersion": "v1", "kind": "ResourceQuota", "path": format!("spec.hard.r{number}"), "type": "quantity" });
        let set: Value = (0..count).map(|number| (format!("f{number}"), 1)).collect();
        let rule =
            json!({ "name": "r", "schedule": { "type": "time", "startAt": "2020-01-01" }, "set": set });
        let settings = json!({ "fields": list(count, field), "rules": [rule] });
        outcome("field-scheduler", &settings, &quota, &[]).inspect(|changed| assert!(changed.is_object()))
    });
    for key in ["users", "groups", "serviceAccounts"] {
        assert_limit(1_000, "1,000", |count| {
            let writers = list(count, |number| format!("ops/w{number}").into());
            outcome(GATE, &json!({ "exempt": { key: writers } }), &quota, &[])
        });
    }
}

#[test]
fn a_thousand_namespace_patterns_and_two_thousand_exclusions() {
    let sleeping = |more: Value| {
        let rule = yaml(
            "{name: r, namespaces: [shop], schedule: {type: time, startAt: '2020-01-01'}, strategy: {sleep: {}}}",
        );
        let settings = json!({ "rules": [patched(rule, more)] });
        settings_faults(&module("scheduled-scaler"), &settings).map_or(Ok(Value::Null), Err)
    };
    let numbered = |count, suffix: &str| list(count, |number| format!("team{number}{suffix}").into());
    assert_limit(1_000, "1,000", |count| sleeping(json!({ "namespaces": numbered(count, "-*") })));
    sleeping(json!({ "namespaces": numbered(5_000, "") })).unwrap();
    assert_limit(2_000, "2,000", |count| {
        sleeping(json!({ "exclude": list(count, |number| json!({ "name": format!("d{number}") })) }))
    });
}
