//! The chart, as `helm template` renders it.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use wherewhen::kinds::Kinds;
use wherewhen_shared::kubernetes::request::group_of;
use wherewhen_tests::chart::{module_of, of_kind, render, strings, template};
use wherewhen_tests::control_plane::objects::patched;
use wherewhen_tests::policy::{module, settings_faults};
use wherewhen_tests::process::{command, run};
use wherewhen_tests::{POLICIES, assert_mentions, built_program, examples, objects_in, root, yaml};

const POLICY: &str = "ClusterAdmissionPolicy";

fn example_values() -> Value {
    yaml(&std::fs::read_to_string(root().join("examples/chart-values.yaml")).unwrap())
}

fn one_policy(policy: &str, settings: &Value) -> Value {
    let resources = POLICIES[..2].contains(&policy).then_some(["applications.argoproj.io"]);
    let mut values =
        patched(json!({}), json!({ "policies": { policy: { "enabled": true, "resources": resources } } }));
    values["policies"][policy]["settings"] = settings.clone();
    values
}

/// As `namespace: resource.group verb`, for every role whose name ends so.
fn grants(objects: &[Value], holder: &str) -> BTreeSet<String> {
    let roles = of_kind(objects, "ClusterRole")
        .chain(of_kind(objects, "Role"))
        .filter(|role| role["metadata"]["name"].as_str().unwrap().ends_with(holder));
    let rules = roles.flat_map(|role| {
        role["rules"]
            .as_array()
            .unwrap()
            .iter()
            .map(move |rule| (role["metadata"]["namespace"].as_str().unwrap_or("*"), rule))
    });
    rules
        .map(|(namespace, rule)| {
            format!(
                "{namespace}: {}.{} {}",
                strings(&rule["resources"])[0],
                strings(&rule["apiGroups"])[0],
                strings(&rule["verbs"]).join(",")
            )
        })
        .collect()
}

/// The modules must accept the settings as they were given, and be allowed and able to read what they read.
fn assert_consistent(policy: &str, settings: &Value) -> Vec<Value> {
    let rendered = template(&one_policy(policy, settings)).ok();
    run(command(built_program("wherewhen")).args(["check", "-p", "-"]), &rendered).ok();
    let objects = objects_in(&rendered);
    let main = of_kind(&objects, POLICY).next().unwrap();
    assert_eq!((module_of(main), &main["spec"]["settings"]), (policy, settings));
    let readable: BTreeSet<_> = (main["spec"]["contextAwareResources"].as_array().into_iter().flatten())
        .map(|read| [&read["apiVersion"], &read["kind"]].map(|text| text.as_str().unwrap()))
        .map(|[api_version, kind]| {
            format!("{}.{}", Kinds::default().resource(api_version, kind).plural, group_of(api_version))
        })
        .collect();
    assert_eq!(
        grants(&objects, "policy-server")
            .iter()
            .map(|grant| grant.split(' ').nth(1).unwrap().to_owned())
            .collect::<BTreeSet<_>>(),
        readable
    );
    objects
}

#[test]
fn every_examples_settings_pass_its_module_and_the_chart() {
    let files =
        examples().into_iter().map(|folder| std::fs::read_to_string(folder.join("policy.yaml")).unwrap());
    for policy in
        files.flat_map(|text| objects_in(&text)).chain(of_kind(&render(&example_values()), POLICY).cloned())
    {
        assert_eq!(settings_faults(&module(module_of(&policy)), &policy["spec"]["settings"]), None);
        assert_consistent(module_of(&policy), &policy["spec"]["settings"]);
    }
}

#[test]
fn the_policy_server_may_read_what_the_settings_need_and_no_more() {
    let scaling =
        "schedule: {type: time, startAt: '2027-01-01'}, strategy: {static: {minimumMinReplicas: 2}}";
    let table: [(&str, String, &[&str]); 9] = [
        ("target-selector", "targets: [{name: a}]".into(), &[]),
        ("target-selector", "targetsFrom: {preset: ocm}".into(), &["*: managedclusters.cluster.open-cluster-management.io list,watch"]),
        ("target-selector", "targetsFrom: {preset: karmada}".into(), &["*: clusters.cluster.karmada.io list,watch"]),
        ("placement-validator", "targetsFrom: {preset: cluster-api, namespace: '*'}".into(), &["*: clusters.cluster.x-k8s.io list,watch"]),
        ("placement-validator", "targetsFrom: {preset: cluster-profile, namespace: 20270101}".into(), &["20270101: clusterprofiles.multicluster.x-k8s.io list,watch"]),
        ("placement-validator", "intentFrom: {namespaceLabel: intent}".into(), &["*: namespaces. get"]),
        (
            "target-selector",
            "{targetsFrom: {preset: landscaper, namespace: laas}, rulesFrom: {apiVersion: @/v1alpha1, kind: TargetScheduling, namespace: laas, name: main}}".into(),
            &["laas: servicetargetconfigs.landscaper-service.gardener.cloud list,watch", "laas: targetschedulings.wherewhen.policy get"],
        ),
        ("scheduled-scaler", format!("rules: [{{name: r, targetRefs: {{tortoiseName: t}}, {scaling}}}]"), &["*: tortoises.autoscaling.mercari.com get"]),
        (
            "scheduled-scaler",
            "{maximum: {replicas: 9}, rulesFrom: {apiVersion: autoscaling.mercari.com/v1alpha1, kind: ScheduledScaling}}".into(),
            &["*: scheduledscalings.autoscaling.mercari.com list,watch", "*: tortoises.autoscaling.mercari.com get"],
        ),
    ];
    for (policy, settings, expected) in table {
        assert_eq!(
            Vec::from_iter(grants(&assert_consistent(policy, &yaml(&settings)), "policy-server")),
            expected,
            "{settings}"
        );
    }
}

#[test]
fn settings_reach_the_policy_unaltered_and_decide_what_is_watched() {
    let annotations = json!({ "a": "{{ fail \"evaluated\" }}", "b": "x: y\n---\n<no value> &z", "c": "0644", "d": 20270101, "e": "null", "f": "é😀" });
    let rule = json!({ "name": "r", "priority": 1_000_000_000_000_i64, "schedule": { "type": "time", "startAt": "2027-01-01" }, "targetResources": ["jobs"], "annotations": annotations });
    let objects = assert_consistent("time-window-annotator", &json!({ "rules": [rule] }));
    let policy = &of_kind(&objects, POLICY).next().unwrap()["spec"];
    assert_eq!(
        policy["rules"],
        yaml("[{apiGroups: [batch], apiVersions: ['*'], resources: [jobs], operations: [CREATE, UPDATE]}]")
    );
    assert_eq!(
        Vec::from_iter(grants(&objects, "waker")),
        [
            "*: clusteradmissionpolicies.policies.kubewarden.io list,watch",
            "*: events.events.k8s.io create,get",
            "*: jobs.batch get,list,watch,patch",
            "*: namespaces. list,watch"
        ]
    );
}

#[test]
fn policies_are_numbered_and_fail_as_they_should() {
    let objects = render(&example_values());
    let summary = |policy: &Value| {
        format!(
            "{} {} {}",
            policy["metadata"]["name"], policy["spec"]["mutating"], policy["spec"]["failurePolicy"]
        )
        .replace('"', "")
    };
    let expected = [
        "wherewhen-10-target-selector true Fail",
        "wherewhen-10-target-selector-verify false Fail",
        "wherewhen-30-affinity-merger true Fail",
        "wherewhen-30-affinity-merger-verify false Fail",
        "wherewhen-30-affinity-merger-anywhere true Fail",
        "wherewhen-30-affinity-merger-unselected true Fail",
        "wherewhen-40-time-window-annotator true Ignore",
        "wherewhen-40-time-window-annotator-unselected true Ignore",
        "wherewhen-40-time-window-annotator-rules true Ignore",
        "wherewhen-39-time-window-annotator-guard true Fail",
        "wherewhen-50-scheduled-scaler true Ignore",
        "wherewhen-49-scheduled-scaler-guard true Fail",
    ];
    assert_eq!(of_kind(&objects, POLICY).map(summary).collect::<Vec<_>>(), expected);
    let scaler = &of_kind(&objects, POLICY).nth(10).unwrap()["spec"];
    assert_eq!(
        scaler["namespaceSelector"],
        yaml(
            "matchExpressions: [{key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, wherewhen]}]"
        )
    );
    assert_eq!(
        (&scaler["rules"][1]["resources"], &scaler["rules"][1]["apiVersions"]),
        (&json!(["horizontalpodautoscalers"]), &json!(["v2"]))
    );
}

#[test]
fn draining_drops_the_rules_that_override_and_keeps_the_rest() {
    let (before, after) =
        (render(&example_values()), render(&patched(example_values(), json!({ "drain": true }))));
    assert_eq!(grants(&before, "waker"), grants(&after, "waker"));
    for (before, after) in of_kind(&before, POLICY).zip(of_kind(&after, POLICY)) {
        assert_eq!(after["spec"]["rules"], before["spec"]["rules"]);
        assert_eq!(
            after["spec"]["settings"],
            patched(before["spec"]["settings"].clone(), json!({ "rules": null, "rulesFrom": null }))
        );
    }
    assert_eq!(before.len(), after.len());
    assert_eq!(grants(&before, "policy-server"), grants(&after, "policy-server"));
}

#[test]
fn a_policy_is_told_its_object_selector_and_is_sent_pod_updates_only_for_reserved_taints() {
    let spec = |values: &str| {
        let values = patched(
            one_policy("affinity-merger", &json!({})),
            json!({ "policies": { "affinity-merger": yaml(values) } }),
        );
        of_kind(&render(&values), POLICY).next().unwrap()["spec"].clone()
    };
    let on_pods = |spec: Value| {
        spec["rules"].as_array().unwrap().iter().find(|rule| rule["resources"][0] == "pods").unwrap()["operations"].clone()
    };
    assert_eq!(
        spec("objectSelector: {matchLabels: {a: b}}")["settings"],
        yaml("objectSelector: {matchLabels: {a: b}}")
    );
    assert_eq!(on_pods(spec("{}")), json!(["CREATE"]));
    assert_eq!(on_pods(spec("settings: {reservedTaints: [dedicated]}")), json!(["CREATE", "UPDATE"]));
}

#[test]
fn a_wrong_value_fails_with_the_cause() {
    let table = [
        ("drian: true", "drian"),
        ("policies: {scheduled-scalar: {enabled: true}}", "scheduled-scalar"),
        ("policies: {affinity-merger: {failurePolicy: Sometimes}}", "failurePolicy"),
        ("policies: {affinity-merger: {settings: {rule: []}}}", "rule"),
        (
            "policies: {target-selector: {enabled: true, settings: {targets: []}}}",
            "policies.target-selector.resources is required",
        ),
        (
            "policies: {target-selector: {enabled: true, resources: [namespaces]}}",
            "needs targets or targetsFrom",
        ),
        ("policies: {placement-validator: {enabled: true, resources: [widgets]}}", "widgets.GROUP"),
        (
            "policies: {placement-validator: {enabled: true, resources: [pods], settings: {targetsFrom: {apiVersion: a/v1, kind: Goose}}}}",
            "set plurals.Goose",
        ),
        ("policies: {placement-validator: {settings: {targetsFrom: {preset: cluster-api}}}}", "namespace"),
        ("policies: {scheduled-scaler: {settings: {rulesFrom: {apiVersion: a/v1, kind: B}}}}", "maximum"),
        ("waker: {sweepEvery: often}", "sweepEvery"),
        (
            "policies: {affinity-merger: {settings: {rules: [{name: a, nodeSelecter: {a: b}}]}}}",
            "'/policies/affinity-merger/settings/rules/0': additional properties 'nodeSelecter'",
        ),
        (
            "policies: {affinity-merger: {instances: {gpu: {settings: {rules: [{name: a, namespaces: shop}]}}}}}",
            "/policies/affinity-merger/instances/gpu/settings/rules/0/namespaces",
        ),
        (
            "policies: {affinity-merger: {enabled: true, verify: true, instances: {verify: {}}}}",
            "another name",
        ),
        (
            "policies: {target-selector: {instances: {argo: {settings: {targets: []}}}}}",
            "instances.argo.resources is required",
        ),
        ("policies: {scheduled-scaler: {enabled: true, timeoutEvalSeconds: 11}}", "more than timeoutSeconds"),
    ];
    for (values, cause) in table {
        assert_mentions(&template(&yaml(values)).failed(), &[cause]);
    }
    let without_registry = run(
        command("helm").args(["template", "charts/wherewhen", "--values", "examples/chart-values.yaml"]),
        "",
    );
    assert_mentions(&without_registry.failed(), &["registry is required"]);
}
