use std::time::Duration;

use serde_json::{Value, json};
use wherewhen_installed::InstallId;

use super::*;
use crate::watching::{InstallState, InstallStatus, RuleObject};

const SCALER: &str = "scheduled-scaler";
const ANNOTATOR: &str = "time-window-annotator";

/// Tests count in milliseconds.
const NOW: u64 = 1_000_000;

fn at(milliseconds: u64) -> Now {
    Now::at(milliseconds)
}

fn next_moment(agenda: &Agenda) -> Option<u64> {
    agenda.next_moment(at(0)).map(|moment| (moment - at(0).steady).as_millis() as u64)
}

fn install(policy: &'static str, due: Option<u64>, rules: &str) -> InstallState {
    InstallState {
        id: InstallId { policy, instance: "".into() },
        status: InstallStatus::Active,
        due: due.map(|due| at(due).wall),
        rules: rules.into(),
        has_baseline: false,
        record: Default::default(),
    }
}

fn replied(object: Object) -> Outcome {
    found(object, Finding::Patched)
}

fn found(object: Object, finding: Finding) -> Outcome {
    Ok((Reply { object, ..Reply::default() }, finding))
}

fn key(namespace: &str, name: impl ToString) -> Key {
    Key { namespace: namespace.into(), resource: 0, name: name.to_string().into() }
}

fn due(time: u64, policy: &'static str) -> Object {
    Object { installs: vec![install(policy, Some(time), "")], ..Object::default() }
}

fn with(objects: impl IntoIterator<Item = (Key, Object)>) -> Agenda {
    let mut agenda = Agenda::default();
    objects.into_iter().for_each(|(key, object)| agenda.observe(&key, Some(object), at(NOW - 1)));
    agenda
}

/// Answers every job that is ready with the object as it was.
fn drain(agenda: &mut Agenda, now: u64) -> Vec<(String, Task)> {
    let visit = |agenda: &mut Agenda| {
        let job = agenda.next_job(at(now))?;
        let _ = agenda.finish(&job, &replied(job.before.clone()), at(now));
        Some((format!("{}/{}", job.key.namespace, job.key.name), job.task))
    };
    std::iter::from_fn(|| visit(agenda)).collect()
}

#[test]
fn a_wake_counts_only_when_the_due_time_moves_on() {
    let mut agenda = with([(key("a", "web"), due(NOW, SCALER))]);
    assert!(agenda.next_job(at(NOW - 1)).is_none());
    let mut tries = Vec::new();
    for _ in 0..8 {
        let now = next_moment(&agenda).unwrap();
        assert_eq!(drain(&mut agenda, now), [("a/web".into(), Task::Wake)]);
        tries.push(now);
    }
    let delays: Vec<_> = tries.windows(2).map(|pair| (pair[1] - pair[0]) / 1000).collect();
    assert_eq!(delays, [1, 2, 4, 8, 16, 60, 60]);

    let now = next_moment(&agenda).unwrap();
    let job = agenda.next_job(at(now)).unwrap();
    agenda.finish(&job, &replied(due(now + 5, SCALER)), at(now)).unwrap();
    assert_eq!(next_moment(&agenda), Some(now + 5));
}

#[test]
fn each_kind_of_failure_has_its_own_delay() {
    for (outcome, next_try) in [
        (Err(Failure::Gone), None),
        (Err(Failure::Transient(String::new())), Some(1_000)),
        (Err(Failure::Rejected(String::new())), Some(60_000)),
        (Err(Failure::Throttled(Duration::from_secs(7))), Some(7_000)),
    ] {
        let mut agenda = with([(key("a", "web"), due(NOW, SCALER))]);
        let job = agenda.next_job(at(NOW)).unwrap();
        let _ = agenda.finish(&job, &outcome, at(NOW));
        let tried =
            (0..=70).map(|second| second * 1000).find(|delay| agenda.next_job(at(NOW + delay)).is_some());
        assert_eq!(tried, next_try, "{outcome:?}");
    }
}

#[test]
fn forged_due_times_delay_no_one_else() {
    let forged = (0..1000).map(|number| (key("attacker", number), due(0, SCALER)));
    let honest = [(key("shop", "hpa"), due(NOW, SCALER)), (key("shop", "pod"), due(NOW, ANNOTATOR))];
    let order = drain(&mut with(forged.chain(honest)), NOW);
    let position = |name: &str| order.iter().position(|(visited, _)| visited == name).unwrap();
    assert_eq!((position("shop/hpa"), position("shop/pod")), (1, 3));
}

#[test]
fn an_object_that_falls_due_overtakes_a_sweep() {
    let idle = (0..100).map(|number| (key("a", number), Object::default()));
    let mut agenda = with(idle.chain([(key("a", "zzz"), due(NOW + 5, ANNOTATOR))]));
    agenda.sweep(&None, at(NOW));
    assert_eq!(agenda.next_job(at(NOW)).unwrap().task, Task::DryRun { may_override: true });
    assert_eq!(drain(&mut agenda, NOW + 5)[0], ("a/zzz".into(), Task::Wake));
}

#[test]
fn a_changed_or_missing_rule_sweeps_its_namespace_until_caches_have_caught_up() {
    let rule = |spec| {
        Some(Object {
            rule: Some(Box::new(RuleObject { spec, ..RuleObject::default() })),
            ..Object::default()
        })
    };
    let rule_key = Key { resource: 1, ..key("a", "rule") };
    let mut agenda = with([(key("a", "web"), Object::default()), (key("b", "web"), Object::default())]);
    let mut now = NOW;
    let mut sweeps_after = |change: &dyn Fn(&mut Agenda, Now)| {
        now += 1_000_000;
        change(&mut agenda, at(now));
        let visits: Vec<_> = (0..300).flat_map(|second| drain(&mut agenda, now + second * 1000)).collect();
        ["a/web", "b/web"].map(|name| visits.iter().filter(|(visited, _)| visited == name).count())
    };
    assert_eq!(sweeps_after(&|agenda, now| agenda.observe(&rule_key, rule(1), now)), [4, 0]);
    assert_eq!(sweeps_after(&|agenda, now| agenda.observe(&rule_key, rule(1), now)), [0, 0]);
    assert_eq!(sweeps_after(&|agenda, now| agenda.observe(&rule_key, rule(2), now)), [4, 0]);
    let deleted_while_away = |agenda: &mut Agenda, now| {
        agenda.begin_list(1);
        agenda.end_list(1, now);
    };
    assert_eq!(sweeps_after(&deleted_while_away), [4, 0]);
}

#[test]
fn scaling_goes_first_among_namespaces() {
    let order =
        drain(&mut with([(key("a", "pod"), due(NOW, ANNOTATOR)), (key("b", "hpa"), due(NOW, SCALER))]), NOW);
    assert_eq!(order, [("b/hpa".into(), Task::Wake), ("a/pod".into(), Task::Wake)]);
}

#[test]
fn a_sweep_that_is_overtaken_by_the_next_still_reaches_everything() {
    let mut agenda = with((0..5).map(|number| (key("a", number), Object::default())));
    let visit = |_| {
        agenda.sweep(&None, at(NOW));
        let job = agenda.next_job(at(NOW)).unwrap();
        agenda.finish(&job, &replied(Object::default()), at(NOW)).unwrap();
        job.key.name.to_string()
    };
    assert_eq!((0..6).map(visit).collect::<String>(), "012340");
}

#[test]
fn a_due_time_that_is_stuck_does_not_delay_the_other() {
    let mut agenda = with([(
        key("a", "web"),
        Object {
            installs: vec![install(SCALER, Some(NOW + 40_000), ""), install(ANNOTATOR, Some(NOW), "")],
            ..Object::default()
        },
    )]);
    let tries: Vec<_> =
        (0..45).filter(|second| !drain(&mut agenda, NOW + second * 1000).is_empty()).collect();
    assert_eq!(tries, [0, 1, 3, 7, 15, 31, 40]);
}

#[test]
fn a_late_not_found_does_not_drop_a_new_object_of_the_same_name() {
    let mut agenda = with([(key("a", "web-0"), due(NOW, ANNOTATOR))]);
    let job = agenda.next_job(at(NOW)).unwrap();
    agenda.observe(&job.key, None, at(NOW));
    agenda.observe(&job.key, Some(Object { version: "2".into(), ..Object::default() }), at(NOW));
    let _ = agenda.finish(&job, &Err(Failure::Gone), at(NOW));
    assert_eq!(agenda.entries().count(), 1);
}

fn floored(generation: i64) -> Object {
    let install = InstallState { has_baseline: true, ..install(SCALER, None, "peak") };
    Object { generation: Some(generation), installs: vec![install], ..Object::default() }
}

#[test]
fn a_write_past_admission_is_repaired_three_times_an_hour_and_then_left() {
    let web = key("a", "web");
    let mut agenda = with([(web.clone(), floored(0))]);
    let mut undo = |generation, now| {
        agenda.observe(&web, Some(floored(generation)), at(now));
        let job = agenda.next_job(at(now)).unwrap();
        let repairs = job.task == Task::DryRun { may_override: true };
        let finding = if repairs { Finding::Patched } else { Finding::LeftUndone };
        agenda.finish(&job, &found(floored(generation + i64::from(repairs)), finding), at(now)).unwrap();
        assert!(agenda.next_job(at(now)).is_none(), "our own write is no cause for a dry run");
        assert_eq!(agenda.has_yielded(&web, at(now)), !repairs);
        repairs
    };
    let minutes = [0, 1, 2, 3, 30, 62, 64];
    let repairs: Vec<_> =
        minutes.into_iter().zip(1..).map(|(minute, turn)| undo(turn * 10, NOW + minute * 60_000)).collect();
    assert_eq!(repairs, [true, true, true, false, false, false, true]);
}

#[test]
fn a_write_to_an_object_with_no_rule_in_force_gets_no_dry_run() {
    let mut agenda = with([(key("a", "web"), Object::default())]);
    agenda.observe(&key("a", "web"), Some(Object { generation: Some(2), ..Object::default() }), at(NOW));
    assert!(agenda.next_job(at(NOW)).is_none());
}

#[test]
fn a_copied_due_time_gets_one_dry_run_and_is_never_overdue() {
    let copy = Object {
        installs: vec![InstallState { status: InstallStatus::Copied, ..install(ANNOTATOR, Some(NOW), "") }],
        ..Object::default()
    };
    let mut agenda = with([(key("a", "keda-hpa"), copy.clone())]);
    let visits: Vec<_> = (0..200).flat_map(|second| drain(&mut agenda, NOW + second * 1000)).collect();
    assert_eq!(visits, [("a/keda-hpa".into(), Task::DryRun { may_override: true })]);
    assert!(!copy.is_due(at(NOW).wall));
}

#[test]
fn when_one_install_lets_go_the_other_gets_its_turn() {
    let second = InstallState {
        id: InstallId { policy: SCALER, instance: "second".into() },
        ..install(SCALER, None, "other")
    };
    let both = Object {
        managed: 1,
        installs: vec![install(SCALER, None, "peak"), second.clone()],
        ..Object::default()
    };
    let mut agenda = with([(key("a", "web"), both)]);
    drain(&mut agenda, NOW);
    agenda.observe(
        &key("a", "web"),
        Some(Object { managed: 2, installs: vec![second], ..Object::default() }),
        at(NOW),
    );
    assert_eq!(drain(&mut agenda, NOW).len(), 1);
}

#[test]
fn a_wall_clock_that_is_set_back_delays_no_retry() {
    let mut agenda = with([(key("a", "web"), Object::default())]);
    agenda.sweep(&None, at(NOW));
    let job = agenda.next_job(at(NOW)).unwrap();
    agenda.finish(&job, &Err(Failure::Throttled(Duration::from_secs(2))), at(NOW)).unwrap_err();
    assert!(agenda.next_job(Now { wall: at(0).wall, ..at(NOW + 2000) }).is_some());
}

#[test]
fn a_periodic_sweep_takes_a_hundred_of_the_unmatched_objects_in_turn() {
    let mut agenda = with((0..250).map(|number| (key("a", number), Object::default())));
    let mut sweep = |may_pass_over: bool| {
        agenda.sweep_what_may_have_changed(|_| may_pass_over, at(NOW));
        let mut swept = BTreeSet::new();
        while let Some(mut job) = agenda.next_job(at(NOW)) {
            job.recipients.sure.insert(InstallId { policy: SCALER, instance: "".into() });
            agenda.finish(&job, &found(Object::default(), Finding::UpToDate), at(NOW)).unwrap();
            swept.insert(job.key);
        }
        swept
    };
    assert_eq!(sweep(true).len(), 250);
    let turns = [sweep(true), sweep(true), sweep(true)];
    assert_eq!(turns.each_ref().map(BTreeSet::len), [100; 3]);
    assert_eq!(turns.iter().flatten().collect::<BTreeSet<_>>().len(), 250);
    assert_eq!(sweep(false).len(), 250);
}

#[test]
fn after_an_outage_one_answer_brings_every_retry_forward() {
    let mut agenda = Agenda::default();
    (0..3).for_each(|number| agenda.observe_write(&key("a", number), Object::default(), at(NOW)));
    let silence = Err(Failure::Transient("no answer".to_owned()));
    let later = NOW + 10 * 60_000;
    for minute in (NOW..=later).step_by(60_000) {
        while let Some(job) = agenda.next_job(at(minute)) {
            agenda.finish(&job, &silence, at(minute)).unwrap_err();
        }
    }
    assert!(agenda.next_job(at(later + 4_000)).is_none());
    agenda.retry_one_early(at(later + 4_000));
    assert_eq!(drain(&mut agenda, later + 4_000).len(), 3);
}

#[test]
fn a_held_object_with_no_generation_gets_a_dry_run_when_more_than_its_status_is_written() {
    let written = |by_owner: u8, by_controller: u8| {
        let entry = |manager: &str, subresource: Value, second: u8| json!({ "manager": manager, "subresource": subresource, "time": format!("2027-01-01T00:00:0{second}Z") });
        let metadata = json!({
            "annotations": { "wherewhen.policy/scaling-rules": "peak" },
            "managedFields": [entry("kubectl", Value::Null, by_owner), entry("controller", "status".into(), by_controller)],
        });
        let read: wherewhen_client::Lean = serde_json::from_value(json!({ "metadata": metadata })).unwrap();
        Object::of("HorizontalPodAutoscaler", &read.metadata, None)
    };
    let mut agenda = with([(key("a", "web"), written(0, 0))]);
    let dry_runs = [(0, 1), (2, 1), (2, 3)].map(|(by_owner, by_controller)| {
        agenda.observe(&key("a", "web"), Some(written(by_owner, by_controller)), at(NOW));
        drain(&mut agenda, NOW).len()
    });
    assert_eq!(dry_runs, [0, 1, 0]);
}

#[test]
fn a_periodic_sweep_passes_over_what_no_policy_is_sent_but_not_what_got_no_answer() {
    for (is_sent_to_none, expected) in [(true, [250, 100]), (false, [250, 250])] {
        let mut agenda = with((0..250).map(|number| (key("a", number), Object::default())));
        let swept = [(); 2].map(|()| {
            agenda.sweep_what_may_have_changed(|_| true, at(NOW));
            let visit = || {
                let job = Job {
                    recipients: Recipients { is_nobody: is_sent_to_none, ..Recipients::default() },
                    ..agenda.next_job(at(NOW))?
                };
                agenda.finish(&job, &found(Object::default(), Finding::Unanswered), at(NOW)).ok()
            };
            std::iter::from_fn(visit).count()
        });
        assert_eq!(swept, expected);
    }
}

#[test]
fn the_namespace_that_takes_the_most_gives_way_and_a_further_list_reaches_the_rest() {
    const LIMIT: usize = 200_000;
    let flood = |number: u64| match number % 10 {
        0 => due(NOW + 1_000_000 - number, SCALER),
        _ => Object::default(),
    };
    let mut agenda = Agenda::within(LIMIT);
    for number in 0..1_000 {
        agenda.observe(&key("flood", number), Some(flood(number)), at(NOW));
        agenda.observe(&key("shop", number % 50), Some(Object::default()), at(NOW));
        assert!(agenda.memory.taken <= LIMIT);
    }
    let kept =
        |agenda: &Agenda, namespace: &str| agenda.keys_in(&Some(namespace.into()), |_, _| true).len() as u64;
    let left_out = 1_000 - kept(&agenda, "flood");
    assert_eq!(agenda.memory.evicted, [("flood".into(), left_out)].into());
    assert_eq!((kept(&agenda, "shop"), agenda.timers.len()), (50, 100));
    assert_eq!(agenda.memory.incomplete, [0].into());

    let unseen: Vec<_> =
        (0..1_000).filter(|number| !agenda.entries.contains_key(&key("flood", number))).collect();
    let mut dry_runs = Vec::new();
    for number in 0..1_000 {
        if !agenda.takes_relisted() {
            dry_runs.extend(drain(&mut agenda, NOW));
        }
        agenda.observe_relisted(&key("flood", number), flood(number), at(NOW));
    }
    dry_runs.extend(drain(&mut agenda, NOW));
    let tried: BTreeSet<_> = dry_runs.into_iter().map(|(name, _)| name).collect();
    assert!(unseen.len() > 500 && unseen.iter().all(|number| tried.contains(&format!("flood/{number}"))));

    agenda.begin_list(0);
    agenda.end_list(0, at(NOW));
    assert_eq!(agenda.memory.taken, 0);
}

#[test]
fn a_forbidden_patch_gets_the_quick_retries_before_it_is_reported() {
    let mut agenda = with([(key("a", "web"), due(NOW, SCALER))]);
    let mut tries = Vec::new();
    for second in 0..160 {
        let now = at(NOW + second * 1000);
        let Some(job) = agenda.next_job(now) else { continue };
        let failure = agenda.finish(&job, &Err(Failure::Forbidden("no".to_owned())), now).unwrap_err();
        tries.push((second, failure.has_just_slowed));
    }
    let quick = [0, 1, 3, 7, 15].map(|second| (second, false));
    assert_eq!(tries, [quick.as_slice(), &[(31, true), (91, false), (151, false)]].concat());
}

#[test]
fn an_autoscaler_gets_a_dry_run_when_its_workload_changes_and_again_past_the_cache() {
    let object = |kind, annotations| {
        let metadata = json!({ "name": "web", "annotations": annotations });
        Object::of(kind, &serde_json::from_value(metadata).unwrap(), None)
    };
    let follower = object("ScaledObject", json!({ "wherewhen.policy/scaling-target.dev": "Deployment/web" }));
    let suspended = object("Deployment", json!({ "wherewhen.policy/suspend-until": "2999-01-01" }));
    let autoscaler = Key { resource: 1, ..key("a", "web") };
    let table = [
        (&key("a", "web"), Some(object("Deployment", json!({}))), vec![]),
        (&autoscaler, Some(follower), vec![7]),
        (&key("a", "web"), Some(suspended.clone()), vec![0, 7]),
        (&key("a", "web"), Some(Object { generation: Some(2), ..suspended.clone() }), vec![]),
        (&key("b", "web"), Some(suspended), vec![]),
        (&key("a", "web"), None, vec![0, 7]),
    ];
    let mut agenda = Agenda::default();
    for ((key, object, expected), turn) in table.into_iter().zip(0..) {
        let now = NOW + turn * 60_000;
        agenda.observe(key, object, at(now));
        let dry_runs: Vec<_> =
            (0..30).filter(|second| !drain(&mut agenda, now + second * 1000).is_empty()).collect();
        assert_eq!(dry_runs, expected, "turn {turn}");
    }
}

#[test]
fn a_new_list_brings_dry_runs_only_for_what_is_new_changed_or_held() {
    let at_version = |version: &str| Object { version: version.into(), ..Object::default() };
    let mut agenda = with(
        [("same", at_version("1")), ("changed", at_version("1")), ("held", floored(1))]
            .map(|(name, object)| (key("a", name), object)),
    );
    let listed = [
        ("same", at_version("1")),
        ("changed", at_version("2")),
        ("held", floored(1)),
        ("new", at_version("3")),
    ];
    let list = |agenda: &mut Agenda| {
        agenda.begin_list(0);
        listed
            .iter()
            .for_each(|(name, object)| agenda.observe(&key("a", name), Some(object.clone()), at(NOW)));
    };
    let visited = |agenda: &mut Agenda| {
        agenda.end_list(0, at(NOW));
        drain(agenda, NOW).into_iter().map(|(name, _)| name).collect::<BTreeSet<_>>()
    };
    // The first of these lists breaks off.
    list(&mut agenda);
    list(&mut agenda);
    assert_eq!(visited(&mut agenda), ["a/changed", "a/held", "a/new"].map(str::to_owned).into());
    list(&mut agenda);
    assert_eq!(visited(&mut agenda), ["a/held".to_owned()].into());
}
