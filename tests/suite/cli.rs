//! The `wherewhen` program, as a user runs it.

use serde_json::{Value, json};
use wherewhen_tests::process::{Finished, command, run};
use wherewhen_tests::{assert_mentions, built_program, examples, objects_in, root, standalone_examples};

const AT: &str = "--at 2027-03-24T11:00:00+01:00";
const POOLS: &str = "examples/node-pools/policy.yaml";
const POD: &str =
    "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\nspec:\n  containers: [{name: web, image: nginx}]\n";

pub fn wherewhen(arguments: &str, input: impl AsRef<[u8]>) -> Finished {
    run(
        command(built_program("wherewhen")).args(arguments.split_whitespace()).env_remove("CLICOLOR_FORCE"),
        input,
    )
}

pub fn read(path: &str) -> String {
    std::fs::read_to_string(root().join(path)).unwrap()
}

fn example(name: &str, flags: &str) -> Finished {
    let cluster = format!("examples/{name}/cluster.yaml");
    let cluster = if root().join(&cluster).exists() { format!("--cluster {cluster}") } else { String::new() };
    wherewhen(
        &format!(
            "preview -p examples/{name}/policy.yaml -f examples/{name}/manifests.yaml {cluster} {flags}"
        ),
        "",
    )
}

#[test]
fn every_example_does_what_it_says_linked_and_as_modules() {
    let table: [(&str, i32, &[&str]); 20] = [
        (
            "argocd-clusters",
            1,
            &[
                "-     name: unplaced",
                "+     name: eu-1",
                "monitoring: unchanged",
                "\"eu-data\" requires a chosen cluster",
            ],
        ),
        (
            "data-residency",
            1,
            &["clusters: aws/frankfurt,onprem/vault", "aws/virginia is forbidden by constraint \"eu-data\""],
        ),
        ("dev-nights", 0, &["scaling-due.dev", "2027-03-24T18:00:00Z"]),
        ("first-rule", 0, &["+   minReplicas: 20", "scaling-due.first"]),
        ("flux", 0, &["name: frankfurt-kubeconfig"]),
        ("karmada", 0, &["clusters: karmada/member-1,karmada/member-2", "- member-2"]),
        (
            "karpenter-business-hours",
            0,
            &["pods of Deployment shop/web: changed", "karpenter.sh/do-not-disrupt: \"true\""],
        ),
        ("keda-nights", 0, &["autoscaling.keda.sh/paused-replicas: \"0\"", "2027-03-24T11:00:00Z"]),
        ("landscaper", 0, &["target: dedicated", "target: eu", "target: us"]),
        ("maintenance-windows", 0, &["target: eu-1", "from rule \"personal-data\""]),
        ("node-pools", 1, &["+     pool: a", "Deployment team-a/trainer: rejected", "pool=gpu"]),
        ("placement-decision", 0, &["name: tokyo", "reason: in the region ap"]),
        (
            "spot-nights",
            1,
            &["capacity-type: on-demand", "from 2027-03-24T18:00:00Z, when rule \"spot-at-night\" opens"],
        ),
        ("team-hours", 0, &["scaling-due.teams"]),
        ("tenant-pools", 0, &["target: shared-1", "target: shared-2", "+     pool: dedicated"]),
        ("tenant-schedules", 0, &["phase: Active", "+   minReplicas: 40"]),
        ("two-regions", 0, &["clusters: aws/frankfurt,aws/oregon", "- cluster: oregon"]),
        ("uninstall", 0, &["+   minReplicas: 3", "-     wherewhen.policy/scaling-baseline"]),
        ("velero-backup-nodes", 0, &["+         kubernetes.io/os: linux", "- key: role", "globalConfig"]),
        ("weekday-peaks", 0, &["+   minReplicas: 20"]),
    ];
    assert_eq!(examples(), table.map(|(name, ..)| root().join("examples").join(name)));
    for (name, status, fragments) in table {
        let shown = example(name, AT);
        assert_eq!((shown.status, shown.err.as_str()), (Some(status), ""), "{name}");
        assert_mentions(&shown.out, fragments);
        for format in ["diff", "yaml", "json"] {
            let [linked, wasm] = ["", "--modules dist"]
                .map(|engine| format!("{:?}", example(name, &format!("{AT} -o {format} {engine}"))));
            assert_eq!(linked, wasm);
        }
        wherewhen(&format!("check -p examples/{name}/policy.yaml"), "").ok();
    }
}

#[test]
fn the_examples_can_be_installed_together_and_each_does_what_it_does_alone() {
    let together: Vec<_> =
        standalone_examples().iter().map(|folder| folder.join("policy.yaml").display().to_string()).collect();
    let together = together.join(" ");
    assert_eq!(wherewhen(&format!("check -p {together}"), "").ok(), "no faults in 21 policies\n");
    for folder in standalone_examples() {
        let name = folder.file_name().unwrap().to_str().unwrap();
        let others = together.replace(folder.join("policy.yaml").to_str().unwrap(), "");
        let results = |flags: &str| {
            let entries: Vec<Value> =
                serde_json::from_str(&example(name, &format!("{AT} -o json {flags}")).out).unwrap();
            entries
                .iter()
                .map(|entry| [entry["object"].clone(), entry["pod"]["object"].clone()])
                .collect::<Vec<_>>()
        };
        assert_eq!(results(&format!("-p {others}")), results(""), "{name}");
    }
}

#[test]
fn instances_of_field_scheduler_must_agree_on_their_fields_names() {
    let table = [
        ("{preset: karpenter-cpu-limit}", "no faults"),
        ("{preset: karpenter-memory-limit}", "no faults"),
        ("{preset: karpenter-cpu-limit, name: cpu}", "calls the same field"),
        ("{preset: karpenter-memory-limit, name: karpenter-cpu-limit}", "has that name for another field"),
    ];
    for (field, told) in table {
        let values = wherewhen_tests::yaml(&format!(
            "policies: {{field-scheduler: {{enabled: true, settings: {{fields: [{{preset: karpenter-cpu-limit}}]}}, instances: {{b: {{settings: {{fields: [{field}]}}}}}}}}}}"
        ));
        assert_mentions(
            &wherewhen("check -p -", wherewhen_tests::chart::template(&values).ok()).out,
            &[told],
        );
    }
}

#[test]
fn a_calendar_is_previewed_charted_and_checked() {
    let asleep = example("dev-nights", "--at 2027-03-25T19:00:00+01:00").ok();
    assert_mentions(
        &asleep,
        &["+   replicas: 0", "+   suspend: true", "2027-03-30T05:00:00Z", "asleep (rule \"nights\")"],
    );

    let policy = read("examples/dev-nights/policy.yaml");
    let timeline = wherewhen("timeline -p - --from 2027-03-26 --days 4 -o json", &policy).ok();
    let rule = &serde_json::from_str::<Value>(&timeline).unwrap()["policies"][0]["rules"][0];
    assert_eq!(rule["schedule"], "Outside the calendar office (Europe/Berlin)");
    assert_eq!(rule["windows"], json!([{ "start": "2027-03-25T18:00:00Z", "end": "2027-03-30T05:00:00Z" }]));
    assert_eq!(rule["skipped"], json!(["2027-03-26", "2027-03-29"]));

    let check = |year: &str| wherewhen("check -p -", policy.replace("2027", year)).ok();
    assert_mentions(&check("2020"), &["calendars[0].except: the last holiday, 2020-03-29, has passed"]);
    assert_eq!(check("2999"), "no faults in 1 policy\n");
}

#[test]
fn placement_by_the_clock_is_traced_and_charted() {
    let traced = example("spot-nights", "--at 2027-03-24T19:00:00+01:00 --trace").out;
    assert_mentions(
        &traced,
        &["rule \"on-demand-by-day\" is closed until 2027-03-25T06:00:00Z", "capacity-type: spot"],
    );
    let refused = example("maintenance-windows", "--at 2027-03-20T20:00:00+01:00").out;
    assert_mentions(&refused, &["target: us-1", "the first to open again is eu-1, at 2027-03-21T01:00:00Z"]);

    let first_windows = |flags: &str, input: &str| {
        let timeline = wherewhen(&format!("timeline --from 2027-03-20 -o json {flags}"), input).ok();
        let rules = serde_json::from_str::<Value>(&timeline).unwrap()["policies"][0]["rules"].take();
        let rules = rules.as_array().unwrap().iter();
        rules
            .map(|rule| (rule["name"].as_str().unwrap(), rule["windows"][0]["start"].clone()))
            .collect::<Value>()
    };
    assert_eq!(
        first_windows("-p examples/spot-nights/policy.yaml", ""),
        json!({ "on-demand-by-day": "2027-03-22T06:00:00Z", "spot-at-night": "2027-03-19T18:00:00Z" })
    );
    let folder = tempfile::tempdir().unwrap();
    let listing = read("examples/maintenance-windows/policy.yaml")
        + "    targetsFrom: {preset: ocm}\n    rulesFrom: {apiVersion: wherewhen.policy/v1alpha1, kind: TargetScheduling, namespace: fleet}\n";
    std::fs::write(folder.path().join("policy.yaml"), listing).unwrap();
    let objects = "{apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster, metadata: {name: eu-2, labels: {wherewhen.policy/maintenance: saturday-night}}}
---
{apiVersion: wherewhen.policy/v1alpha1, kind: TargetScheduling, metadata: {name: late, namespace: fleet}, spec: {rules: [{targets: [{name: us-1}], schedule: {type: time, startAt: '2027-03-23'}}]}}";
    assert_eq!(
        first_windows(&format!("-p {} --cluster -", folder.path().display()), objects),
        json!({ "maintenance of eu-1": "2027-03-20T19:00:00Z", "maintenance of eu-2": "2027-03-20T21:00:00Z", "fleet/late/rules[0]": "2027-03-23T00:00:00Z" })
    );
}

#[test]
fn check_reports_rules_that_are_open_together_and_contradict_each_other() {
    let nights = read("examples/spot-nights/policy.yaml");
    let overlapping = nights.replace("{calendar: office}", "{calendar: office, leadTime: 1h}");
    let with_scopes = |day: &str, night: &str| {
        overlapping.replacen("namespaces: [ci]", day, 1).replacen("namespaces: [ci]", night, 1)
    };
    let contradiction = "rules[1]: contradicts rule \"on-demand-by-day\" while both are open, first at 20";
    let table = [
        (nights.clone(), 0, None),
        (overlapping.clone(), 1, Some(contradiction)),
        (nights.replace("        schedule: {calendar: office}\n", ""), 1, Some(contradiction)),
        (with_scopes("namespaces: [a]", "namespaces: [b]"), 0, None),
        (with_scopes("selector: {matchLabels: {a: b}}", "selector: {matchLabels: {a: c}}"), 0, None),
        (
            with_scopes("selector: {matchLabels: {a: b}}", "selector: {matchLabels: {c: d}}"),
            0,
            Some(contradiction),
        ),
        (
            read("examples/maintenance-windows/policy.yaml") + "    strategy: hashed\n",
            0,
            Some("ignores the targets' maintenance"),
        ),
    ];
    for (policy, status, fragment) in table {
        let checked = wherewhen("check -p -", &policy);
        assert_eq!(checked.status, Some(status), "{checked:?}");
        match fragment {
            Some(fragment) => assert_mentions(&checked.out, &[fragment]),
            None => assert_eq!(checked.out, "no faults in 1 policy\n"),
        }
    }
}

#[test]
fn check_finds_what_is_valid_and_cannot_be_meant() {
    let [peaks, tenants, pools, velero] =
        ["weekday-peaks", "tenant-schedules", "tenant-pools", "velero-backup-nodes"]
            .map(|name| read(&format!("examples/{name}/policy.yaml")));
    let unnamed_velero = velero.replace("    instance: velero\n", "");
    let table = [
        (
            format!("{peaks}---\n{}", tenants.replace("    instance: tenants\n", "")),
            1,
            "policy tenant-schedules (standard input",
        ),
        (format!("{}---\n{unnamed_velero}", read(POOLS)), 1, "the same instance"),
        (
            format!("{}---\n{unnamed_velero}", read(POOLS).replace("[kube-system]", "[velero]")),
            0,
            "no faults",
        ),
        (
            pools.replace("[{name: dedicated}]", "[{name: dedicatde}]"),
            1,
            r#"rules[0].targets[0]: there is no target "dedicatde"; did you mean "dedicated"?"#,
        ),
        (
            tenants.replace("    defaultTimeZone: UTC\n", ""),
            0,
            "spec.settings.rulesFrom: a schedule with no timeZone is in Asia/Tokyo",
        ),
        (
            peaks.replace("defaultTimeZone: Europe/Berlin", ""),
            0,
            "spec.settings.rules[1].schedule: a schedule with no timeZone",
        ),
        (
            peaks.replace("  mutating:", "  objectSelector: {matchLabels: {a: b}}\n  mutating:"),
            0,
            "spec.settings.objectSelector: is not set",
        ),
    ];
    for (policies, status, fragment) in table {
        let finished = wherewhen("check -p -", policies);
        assert_eq!(finished.status, Some(status), "{finished:?}");
        assert_mentions(&finished.out, &[fragment]);
    }
}

#[test]
fn yaml_that_kubectl_takes_is_taken() {
    let input = format!(
        "{POD}  twice: 1\n  quoted: \"1\"# no space\n  commit: 7e45123\n  twice: 2\n  base: &base {{a: 1}}\n  merged: {{<<: *base, b: 2}}\n"
    );
    let finished = wherewhen(&format!("preview -p {POOLS} -f - -o yaml"), input);
    assert_mentions(&finished.err, &[r#"the key "twice" is given again at line 10"#]);
    let spec = &objects_in(&finished.ok())[0]["spec"];
    let values = ["twice", "quoted", "commit", "merged"].map(|key| spec[key].clone());
    assert_eq!(json!(values), json!([2, "1", "7e45123", { "a": 1, "b": 2 }]));
}

#[test]
fn a_file_that_is_cut_anywhere_is_read_or_refused() {
    let awkward =
        "a: |\n  x\n---# b\nb: \"c\\n\\\n d\"\nc: [!x, !!str y, 'Hi!, you', !<tag:a,b> z]\nd: >-\n  e\n";
    let files = ["examples/velero-backup-nodes/manifests.yaml", "examples/dev-nights/policy.yaml"].map(read);
    for text in files.iter().map(String::as_str).chain([awkward]) {
        let outcomes =
            (0..=text.len()).map(|length| wherewhen::documents::parse("cut", &text.as_bytes()[..length]));
        assert!(outcomes.filter_map(Result::err).all(|error| format!("{error:#}").starts_with("cut")));
    }
    let head = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n";
    let table = [
        ("data:\n  a: |\n    x", Ok(json!({ "a": "x\n" }))),
        (
            "data: {a: 'Hi!, you', b: Bye!, c: !<tag:yaml.org,2002:str> 1}",
            Ok(json!({ "a": "Hi!, you", "b": "Bye!", "c": "1" })),
        ),
        ("data: {}\n---# the end", Ok(json!({}))),
        ("data: {a: !!str, b: c}", Err("a tag has no value at line 4")),
        ("data: {a: \"b\\", Err("line 4")),
    ];
    for (rest, expected) in table {
        match (wherewhen::documents::parse("file", format!("{head}{rest}").as_bytes()), expected) {
            (Ok(documents), Ok(data)) => assert_eq!(documents[0].object["data"], data),
            (Err(error), Err(cause)) => assert_mentions(&format!("{error:#}"), &[cause]),
            (outcome, _) => panic!("{rest}: {:?}", outcome.err()),
        }
    }
}

#[test]
fn a_long_document_of_wide_characters_is_read_whole() {
    let text = "é😀語".repeat(20_000);
    for shift in ["", " ", "  ", "   "] {
        assert_eq!(objects_in(&format!("{POD}note: {shift}{text}\n"))[0]["note"], text);
    }
}

#[test]
fn yaml_that_unfolds_without_end_is_refused_at_once() {
    let aliases: String =
        (1..40).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1)).collect();
    for input in [format!("a0: &a0 x\n{aliases}"), format!("a: {}", "[".repeat(100_000))] {
        assert_mentions(&wherewhen(&format!("preview -p {POOLS} -f -"), input).failed(), &["limit"]);
    }
}

/// With at most so much memory of its own, which unlike its address space leaves out the program.
fn within(kibibytes: usize, arguments: &str, input: &str) -> Finished {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, input).unwrap();
    let line = format!("ulimit -d {kibibytes}; exec \"$0\" {arguments} \"$1\"");
    run(command("sh").args(["-c", &line]).arg(built_program("wherewhen")).arg(file.path()), "")
}

#[test]
fn it_needs_at_most_eight_times_its_input() {
    let one = objects_in(&read("examples/first-rule/manifests.yaml")).remove(0);
    let text = wherewhen::documents::to_yaml(&one).unwrap();
    let each = || (0..6000).map(|number| text.replace("\n  name: web", &format!("\n  name: web-{number}")));
    let as_documents: String = each().map(|object| format!("---\n{object}")).collect();
    let items: String =
        each().map(|object| format!("- {}\n", object.trim_end().replace('\n', "\n  "))).collect();
    let as_list = format!("apiVersion: v1\nkind: List\nitems:\n{items}");
    const POLICY: &str = "-p examples/first-rule/policy.yaml";
    const FOR_NO_INPUT: usize = 4096;
    for (input, arguments) in
        [(&as_documents, format!("preview {POLICY} -f")), (&as_list, format!("status {POLICY} --cluster"))]
    {
        within(FOR_NO_INPUT + 8 * input.len() / 1024, &arguments, input).ok();
        assert_ne!(within(input.len() / 1024, &arguments, input).status, Some(0), "the cap must bite");
    }
}

#[test]
fn input_past_a_limit_is_refused_under_a_cap_on_memory() {
    let scalar = "x".repeat(1_000_000);
    let aliasing = |count| format!("{POD}a: &a {scalar}\nb: [{}]\n", vec!["*a"; count].join(","));
    let table = [
        (aliasing(5000), "16 MiB"),
        (aliasing(5), "3 MiB"),
        (format!("---\n{}", aliasing(1)).repeat(9), "16 MiB"),
        ("#\n".repeat(33 << 20), "64 MiB"),
        ("[".repeat(100_000) + &"]".repeat(100_000), "100 levels"),
    ];
    for (input, limit) in table {
        let finished = within(300_000, &format!("preview -p {POOLS} -f"), &input);
        assert_eq!(finished.status, Some(2), "{limit}");
        assert_mentions(&finished.err, &[limit]);
    }
}

#[test]
fn files_as_people_save_them_read_like_clean_ones() {
    let preview = |input: &[u8]| wherewhen(&format!("preview -p {POOLS} -f - -n team-a -o yaml"), input).ok();
    let (clean, pod) = (preview(POD.as_bytes()), objects_in(POD).remove(0));
    assert_mentions(&clean, &["namespace: team-a", "pool: a"]);
    let variants = [
        format!("\u{feff}{}", POD.replace('\n', "\r\n")),
        format!("---\n# only a comment\n---\n\n--- # here\n{POD}...\n---\nnull\n---"),
        format!("%YAML 1.1\n---\n{POD}"),
        format!("\u{feff}{pod:#}").replace("  ", "\t"),
        json!({ "apiVersion": "v1", "kind": "List", "items": [pod] }).to_string(),
        json!({ "apiVersion": "v1", "kind": "PodList", "items": [{ "metadata": pod["metadata"], "spec": pod["spec"] }] }).to_string(),
    ];
    variants.iter().for_each(|variant| assert_eq!(preview(variant.as_bytes()), clean, "{variant}"));
    assert_eq!(
        preview(&format!("\u{feff}{POD}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()),
        clean
    );
}

#[test]
fn values_mean_what_they_mean_to_kubectl_and_text_stays_text() {
    let texts = [
        "yes",
        "on",
        "n",
        "0644",
        "1e3",
        "1_000",
        "12:30:45",
        "2027-01-01",
        "~",
        "",
        " padded ",
        "a: b # c",
        "two\nlines\n",
        "\u{1b}[31m",
        "---",
        "<<",
        "=",
    ];
    let data: Value = texts.iter().map(|text| (*text, *text)).collect();
    let input = format!(
        "{}\n---\n{POD}  mode: 0644\n  flag: yes\n  big: 9007199254740993\n",
        json!({ "apiVersion": "v1", "kind": "ConfigMap", "metadata": { "name": "c" }, "data": data })
    );
    let printed = wherewhen(&format!("preview -p {POOLS} -f - -o yaml"), input).ok();
    let objects = objects_in(&printed);
    assert_eq!(objects[0]["data"], data);
    assert_eq!(
        ["mode", "flag", "big"].map(|key| &objects[1]["spec"][key]),
        [&json!(420), &json!(true), &json!(9_007_199_254_740_993_u64)]
    );
}

#[test]
fn bad_input_names_the_file_the_document_and_the_cause() {
    let manifests = format!("preview -p {POOLS} -f -");
    let table: [(&str, String, &[&str]); 9] = [
        (
            &manifests,
            format!("{POD}---\nkind: [Pod\n"),
            &["standard input, document 2 (line 7)", "not valid YAML", "line 8"],
        ),
        (&manifests, format!("{POD}---\n---\nkind: Pod\n"), &["document 2", "no apiVersion"]),
        (&manifests, "just some words".into(), &["document 1", "is a map"]),
        ("preview -p missing.yaml -f -", POD.into(), &["cannot read missing.yaml"]),
        ("preview -p - -f -", POD.into(), &["only once"]),
        ("check -p -", POD.into(), &["no ClusterAdmissionPolicy"]),
        (
            "preview -p - -f examples/node-pools",
            read(POOLS).replace("tolerations", "tolerate"),
            &["spec.settings.rules[0].tolerate", "\"tolerations\""],
        ),
        (&format!("{manifests} --at monday"), POD.into(), &["--at", "is not a time"]),
        ("timeline -p examples/keda-nights --zone berlin", String::new(), &["Europe/Berlin"]),
    ];
    for (arguments, input, fragments) in table {
        let finished = wherewhen(arguments, input);
        assert_eq!((finished.status, finished.out.as_str()), (Some(2), ""), "{arguments}");
        assert_mentions(&finished.err, fragments);
    }
}

#[test]
fn policies_run_where_the_api_server_would_run_them() {
    let policy = objects_in(&read(POOLS)).remove(0);
    let table = [
        (json!({}), "2 changed"),
        (json!({ "objectSelector": { "matchLabels": { "app": "other" } } }), "0 changed, 2 unchanged"),
        (
            json!({ "namespaceSelector": { "matchExpressions": [{ "key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": ["team-a"] }] } }),
            "2 unchanged",
        ),
        (
            json!({ "rules": [{ "apiGroups": ["*"], "apiVersions": ["*"], "resources": ["pods"], "operations": ["UPDATE"] }] }),
            "2 unchanged",
        ),
        (json!({ "mode": "monitor" }), "only logged"),
        (json!({ "mutating": false }), "`mutating: false`"),
        (
            json!({ "matchConditions": [{ "name": "n", "expression": "true" }] }),
            "matchConditions are not evaluated",
        ),
        (
            json!({ "settings": { "rules": [{ "name": "r", "namespaceSelector": { "matchLabels": { "a": "b" } } }] } }),
            "contextAwareResources do not allow it",
        ),
    ];
    let foreign = json!({ "apiVersion": "policies.kubewarden.io/v1", "kind": "ClusterAdmissionPolicy", "metadata": { "name": "theirs" }, "spec": { "module": "registry://r/pod-privileged:v1" } });
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("nested")).unwrap();
    for (file, text) in [
        ("a.yaml", POD.to_owned()),
        ("nested/b.yml", POD.replace("web", "api")),
        ("notes.txt", "[".to_owned()),
    ] {
        std::fs::write(folder.path().join(file), text).unwrap();
    }
    for (change, fragment) in table {
        let mut policy = policy.clone();
        json_patch::merge(&mut policy["spec"], &change);
        let finished = wherewhen(
            &format!("preview -p - -n team-a -f {}", folder.path().display()),
            format!("{policy}\n{foreign}"),
        );
        assert_mentions(&(finished.out + &finished.err), &[fragment, "policy theirs is not evaluated"]);
    }
}

#[test]
fn mutating_policies_run_in_name_order_and_validating_ones_last() {
    let policy = |name: &str, settings: Value| {
        let mut policy = objects_in(&read(POOLS)).remove(0);
        (policy["metadata"]["name"], policy["spec"]["mutating"], policy["spec"]["settings"]) =
            (name.into(), (settings["mode"] != "verify").into(), settings);
        policy.to_string()
    };
    let rule = |key: &str| json!([{ "name": "r", "nodeSelector": { key: "x" } }]);
    let policies = [
        policy("c", json!({ "rules": rule("c") })),
        policy("a", json!({ "mode": "verify", "rules": rule("c") })),
        policy("b", json!({ "rules": rule("b") })),
    ];
    let printed = wherewhen(
        "preview -p - -f examples/karpenter-business-hours/manifests.yaml -o json",
        policies.join("\n"),
    )
    .ok();
    let pod = &serde_json::from_str::<Value>(&printed).unwrap()[0]["pod"];
    assert_eq!(
        [&pod["decisions"][0]["policy"], &pod["decisions"][1]["policy"], &pod["allowed"]],
        [&json!("b"), &json!("c"), &json!(true)]
    );
}

#[test]
fn check_reports_every_fault_with_its_place() {
    let policies = read("examples/tenant-pools/policy.yaml")
        .replace("kind: Namespace}\n  settings", "kind: Node}\n  settings")
        .replace("nodeSelector: {pool: dedicated}", "nodeSelecter: {}");
    let finished = wherewhen("check -p -", policies);
    assert_eq!(finished.status, Some(1));
    let first =
        "document 1 (line 1): policy 10-tenant-pool: spec.contextAwareResources: the settings read Namespace";
    assert_mentions(
        &finished.out,
        &[
            first,
            "policy 30-pods-in-pool: spec.settings.rules[2].nodeSelecter: unknown key",
            "2 faults in 2 policies",
        ],
    );
}

#[test]
fn a_timeline_has_windows_overlaps_and_clock_changes() {
    let arguments = "timeline -p examples/weekday-peaks/policy.yaml --from 2027-03-24";
    let timeline: Value = serde_json::from_str(&wherewhen(&format!("{arguments} -o json"), "").ok()).unwrap();
    let policy = &timeline["policies"][0];
    assert_eq!(policy["rules"][0]["skipped"], json!(["2027-03-26", "2027-03-29"]));
    assert_eq!(
        policy["rules"][0]["windows"][2],
        json!({ "start": "2027-03-30T07:00:00Z", "end": "2027-03-30T15:00:00Z" })
    );
    assert_eq!(
        policy["overlaps"],
        json!([{ "start": "2027-03-25T14:30:00Z", "end": "2027-03-25T16:00:00Z", "rules": ["business-hours", "launch"] }])
    );
    assert_eq!(
        timeline["clockChanges"],
        json!([{ "zone": "Europe/Berlin", "at": "2027-03-28T01:00:00Z", "shiftSeconds": 3600 }])
    );

    let tenants = wherewhen("timeline -p examples/tenant-schedules/policy.yaml --cluster examples/tenant-schedules --from 2027-01-04 --days 1 --zone UTC", "").ok();
    assert_mentions(
        &tenants,
        &["A shop/lunch-rush: Every day at 10:00 AM", "Mon 2027-01-04  ..................AAAAAAAA......"],
    );
}

#[test]
fn colour_is_for_terminals_and_no_color_wins() {
    let is_coloured = |variables: &[(&str, &str)]| {
        let mut program = command(built_program("wherewhen"));
        run(program.env_clear().envs(variables.iter().copied()).args(["check", "-p", POOLS]), "")
            .ok()
            .contains('\u{1b}')
    };
    let forced = ("CLICOLOR_FORCE", "1");
    assert_eq!(
        [is_coloured(&[]), is_coloured(&[forced]), is_coloured(&[forced, ("NO_COLOR", "1")])],
        [false, true, false]
    );
    assert_mentions(&wherewhen("completions zsh", "").ok(), &["#compdef wherewhen", "timeline"]);
}
