use std::time::Duration;

use serde_json::{Value, json};
use wherewhen_shared::contract::Family;

use super::*;
use crate::install::InstallId;
use crate::job::{Finding, Outcome, Task};
use crate::object::{Care, Stamp};
use crate::observing::Watched;

/// Tests count in milliseconds.
const NOW: u64 = 1_000_000;

fn at(milliseconds: u64) -> Now {
    Now::at(milliseconds)
}

fn next_moment(agenda: &Agenda) -> Option<u64> {
    agenda.next_moment(at(0)).map(|moment| (moment - at(0).steady).as_millis() as u64)
}

fn stamp(family: Family, due: Option<u64>, rules: &str) -> Stamp {
    Stamp {
        install: InstallId { family, instance: "".into() },
        care: Care::Attended,
        due: due.map(|due| at(due).wall),
        rules: rules.into(),
        has_baseline: false,
        holding: Default::default(),
    }
}

fn replied(summary: Summary) -> Outcome {
    Outcome::Replied(summary, Finding::Patched)
}

fn key(namespace: &str, name: impl ToString) -> Key {
    Key { namespace: namespace.into(), resource: 0, name: name.to_string().into() }
}

fn due(time: u64, family: Family) -> Summary {
    Summary { stamps: vec![stamp(family, Some(time), "")], ..Summary::default() }
}

fn with(objects: impl IntoIterator<Item = (Key, Summary)>) -> Agenda {
    let mut agenda = Agenda::default();
    objects.into_iter().for_each(|(key, summary)| agenda.observe(&key, Some(summary), at(NOW - 1)));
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

/// The first resource holds workloads, and the second their rule objects.
fn assess_with_rules_second(agenda: &mut Agenda) {
    let watched = |holds_rules_of| Watched {
        kind: "Any",
        plural: "anys",
        holds_rules_of,
        is_sent_to: vec![Family::Scaling],
    };
    agenda.assess(&[(0, watched(None)), (1, watched(Some(Family::Scaling)))].into(), at(NOW));
}

#[test]
fn a_wake_counts_only_when_the_due_time_moves_on() {
    let mut agenda = with([(key("a", "web"), due(NOW, Family::Scaling))]);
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
    agenda.finish(&job, &replied(due(now + 5, Family::Scaling)), at(now)).unwrap();
    assert_eq!(next_moment(&agenda), Some(now + 5));
}

#[test]
fn each_kind_of_failure_has_its_own_delay() {
    let failed = |is_passing| Outcome::Failed { cause: String::new(), is_passing };
    for (outcome, next_try) in [
        (Outcome::Gone, None),
        (failed(true), Some(1_000)),
        (failed(false), Some(60_000)),
        (Outcome::Throttled(Duration::from_secs(7)), Some(7_000)),
    ] {
        let mut agenda = with([(key("a", "web"), due(NOW, Family::Scaling))]);
        let job = agenda.next_job(at(NOW)).unwrap();
        let _ = agenda.finish(&job, &outcome, at(NOW));
        let tried =
            (0..=70).map(|second| second * 1000).find(|delay| agenda.next_job(at(NOW + delay)).is_some());
        assert_eq!(tried, next_try, "{outcome:?}");
    }
}

#[test]
fn forged_due_times_delay_no_one_else() {
    let forged = (0..1000).map(|number| (key("attacker", number), due(0, Family::Scaling)));
    let honest = [
        (key("shop", "hpa"), due(NOW, Family::Scaling)),
        (key("shop", "pod"), due(NOW, Family::Annotations)),
    ];
    let order = drain(&mut with(forged.chain(honest)), NOW);
    let position = |name: &str| order.iter().position(|(visited, _)| visited == name).unwrap();
    assert_eq!((position("shop/hpa"), position("shop/pod")), (1, 3));
}

#[test]
fn an_object_that_falls_due_overtakes_a_sweep() {
    let idle = (0..100).map(|number| (key("a", number), Summary::default()));
    let mut agenda = with(idle.chain([(key("a", "zzz"), due(NOW + 5, Family::Annotations))]));
    agenda.sweep(&None, at(NOW));
    assert_eq!(agenda.next_job(at(NOW)).unwrap().task, Task::Look { may_override: true });
    assert_eq!(drain(&mut agenda, NOW + 5)[0], ("a/zzz".into(), Task::Wake));
}

#[test]
fn a_changed_or_missing_rule_sweeps_its_namespace_until_caches_have_caught_up() {
    let rule = |spec| Some(Summary { spec: Some(spec), ..Summary::default() });
    let rule_key = Key { resource: 1, ..key("a", "rule") };
    let mut agenda = with([(key("a", "web"), Summary::default()), (key("b", "web"), Summary::default())]);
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
fn affected_resources_counts_one_namespace_and_one_family() {
    let under = |scaling: &str, annotations: &str| Summary {
        stamps: vec![stamp(Family::Scaling, None, scaling), stamp(Family::Annotations, None, annotations)],
        ..Summary::default()
    };
    let mut agenda = with([
        (key("a", 1), under("other,peak", "")),
        (key("a", 2), under("peak", "")),
        (key("a", 3), under("peaks", "peak")),
        (key("b", 4), under("peak", "")),
        (Key { resource: 1, ..key("a", "peak") }, Summary::default()),
    ]);
    agenda.count(|resource| (resource == 1).then_some(Family::Scaling), at(NOW));
    assert_eq!(drain(&mut agenda, NOW), [("a/peak".into(), Task::SetAffectedResources(2))]);
}

#[test]
fn replica_sets_with_a_controller_and_dying_objects_are_never_tracked() {
    let summary = |kind, metadata| Summary::of(kind, &serde_json::from_value(metadata).unwrap(), None);
    let owned = json!({ "ownerReferences": [{ "apiVersion": "v1", "kind": "K", "name": "n", "uid": "u", "controller": true }] });
    assert!(summary("ReplicaSet", owned.clone()).is_none());
    assert!(summary("Pod", owned).is_some());
    assert!(summary("Pod", json!({ "deletionTimestamp": "2026-01-01T00:00:00Z" })).is_none());
}

#[test]
fn scaling_goes_first_among_namespaces() {
    let order = drain(
        &mut with([
            (key("a", "pod"), due(NOW, Family::Annotations)),
            (key("b", "hpa"), due(NOW, Family::Scaling)),
        ]),
        NOW,
    );
    assert_eq!(order, [("b/hpa".into(), Task::Wake), ("a/pod".into(), Task::Wake)]);
}

#[test]
fn a_sweep_that_is_overtaken_by_the_next_still_reaches_everything() {
    let mut agenda = with((0..5).map(|number| (key("a", number), Summary::default())));
    let visit = |_| {
        agenda.sweep(&None, at(NOW));
        let job = agenda.next_job(at(NOW)).unwrap();
        agenda.finish(&job, &replied(Summary::default()), at(NOW)).unwrap();
        job.key.name.to_string()
    };
    assert_eq!((0..6).map(visit).collect::<String>(), "012340");
}

#[test]
fn a_due_time_that_is_stuck_does_not_delay_the_other() {
    let mut agenda = with([(
        key("a", "web"),
        Summary {
            stamps: vec![
                stamp(Family::Scaling, Some(NOW + 40_000), ""),
                stamp(Family::Annotations, Some(NOW), ""),
            ],
            ..Summary::default()
        },
    )]);
    let tries: Vec<_> =
        (0..45).filter(|second| !drain(&mut agenda, NOW + second * 1000).is_empty()).collect();
    assert_eq!(tries, [0, 1, 3, 7, 15, 31, 40]);
}

#[test]
fn a_late_not_found_does_not_drop_a_new_object_of_the_same_name() {
    let mut agenda = with([(key("a", "web-0"), due(NOW, Family::Annotations))]);
    let job = agenda.next_job(at(NOW)).unwrap();
    agenda.observe(&job.key, None, at(NOW));
    agenda.observe(&job.key, Some(Summary { version: "2".into(), ..Summary::default() }), at(NOW));
    let _ = agenda.finish(&job, &Outcome::Gone, at(NOW));
    assert_eq!(agenda.summaries().count(), 1);
}

fn floored(generation: i64) -> Summary {
    let stamp = Stamp { has_baseline: true, ..stamp(Family::Scaling, None, "peak") };
    Summary { generation: Some(generation), stamps: vec![stamp], ..Summary::default() }
}

#[test]
fn a_write_past_admission_is_repaired_three_times_an_hour_and_then_left() {
    let web = key("a", "web");
    let mut agenda = with([(web.clone(), floored(0))]);
    let mut undo = |generation, now| {
        agenda.observe(&web, Some(floored(generation)), at(now));
        let job = agenda.next_job(at(now)).unwrap();
        let repairs = job.task == Task::Look { may_override: true };
        let finding = if repairs { Finding::Patched } else { Finding::LeftUndone };
        agenda
            .finish(&job, &Outcome::Replied(floored(generation + i64::from(repairs)), finding), at(now))
            .unwrap();
        assert!(agenda.next_job(at(now)).is_none(), "our own write is no cause for a look");
        assert_eq!(agenda.count_yielded(at(now)), usize::from(!repairs));
        repairs
    };
    let minutes = [0, 1, 2, 3, 30, 62, 64];
    let repairs: Vec<_> =
        minutes.into_iter().zip(1..).map(|(minute, turn)| undo(turn * 10, NOW + minute * 60_000)).collect();
    assert_eq!(repairs, [true, true, true, false, false, false, true]);
}

#[test]
fn a_write_to_an_object_with_no_rule_in_force_is_not_looked_at() {
    let mut agenda = with([(key("a", "web"), Summary::default())]);
    agenda.observe(&key("a", "web"), Some(Summary { generation: Some(2), ..Summary::default() }), at(NOW));
    assert!(agenda.next_job(at(NOW)).is_none());
}

#[test]
fn a_copied_due_time_gets_one_look_and_is_never_overdue() {
    let copy = Summary {
        stamps: vec![Stamp { care: Care::Copy, ..stamp(Family::Annotations, Some(NOW), "") }],
        ..Summary::default()
    };
    let mut agenda = with([(key("a", "keda-hpa"), copy.clone())]);
    let visits: Vec<_> = (0..200).flat_map(|second| drain(&mut agenda, NOW + second * 1000)).collect();
    assert_eq!(visits, [("a/keda-hpa".into(), Task::Look { may_override: true })]);
    assert!(!copy.is_due(at(NOW).wall));
}

#[test]
fn when_one_install_lets_go_the_other_gets_its_turn() {
    let second = Stamp {
        install: InstallId { family: Family::Scaling, instance: "second".into() },
        ..stamp(Family::Scaling, None, "other")
    };
    let both = Summary {
        managed: 1,
        stamps: vec![stamp(Family::Scaling, None, "peak"), second.clone()],
        ..Summary::default()
    };
    let mut agenda = with([(key("a", "web"), both)]);
    drain(&mut agenda, NOW);
    agenda.observe(
        &key("a", "web"),
        Some(Summary { managed: 2, stamps: vec![second], ..Summary::default() }),
        at(NOW),
    );
    assert_eq!(drain(&mut agenda, NOW).len(), 1);
}

#[test]
fn a_wall_clock_that_is_set_back_delays_no_retry() {
    let mut agenda = with([(key("a", "web"), Summary::default())]);
    agenda.sweep(&None, at(NOW));
    let job = agenda.next_job(at(NOW)).unwrap();
    agenda.finish(&job, &Outcome::Throttled(Duration::from_secs(2)), at(NOW)).unwrap_err();
    assert!(agenda.next_job(Now { wall: at(0).wall, ..at(NOW + 2000) }).is_some());
}

#[test]
fn a_periodic_sweep_takes_a_hundred_of_the_unmatched_objects_in_turn() {
    let mut agenda = with((0..250).map(|number| (key("a", number), Summary::default())));
    let mut sweep = |may_pass_over: bool| {
        agenda.sweep_what_may_have_changed(|_| may_pass_over, at(NOW));
        let mut swept = BTreeSet::new();
        while let Some(mut job) = agenda.next_job(at(NOW)) {
            job.awaited.insert(InstallId { family: Family::Scaling, instance: "".into() });
            agenda.finish(&job, &Outcome::Replied(Summary::default(), Finding::UpToDate), at(NOW)).unwrap();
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
    (0..3).for_each(|number| agenda.observe_write(&key("a", number), Summary::default(), at(NOW)));
    let silence = Outcome::Failed { cause: "no answer".to_owned(), is_passing: true };
    let later = NOW + 10 * 60_000;
    for minute in (NOW..=later).step_by(60_000) {
        while let Some(job) = agenda.next_job(at(minute)) {
            agenda.finish(&job, &silence, at(minute)).unwrap_err();
        }
    }
    assert!(agenda.next_job(at(later + 4_000)).is_none());
    agenda.sound_out(at(later + 4_000));
    assert_eq!(drain(&mut agenda, later + 4_000).len(), 3);
}

#[test]
fn a_held_object_with_no_generation_is_looked_at_when_more_than_its_status_is_written() {
    let written = |by_owner: u8, by_controller: u8| {
        let entry = |manager: &str, subresource: Value, second: u8| json!({ "manager": manager, "subresource": subresource, "time": format!("2027-01-01T00:00:0{second}Z") });
        let metadata = json!({
            "annotations": { "wherewhen.policy/scaling-rules": "peak" },
            "managedFields": [entry("kubectl", Value::Null, by_owner), entry("controller", "status".into(), by_controller)],
        });
        let read: crate::lean::Metadata = serde_json::from_value(json!({ "metadata": metadata })).unwrap();
        Summary::of("HorizontalPodAutoscaler", &read.metadata, None)
    };
    let mut agenda = with([(key("a", "web"), written(0, 0).unwrap())]);
    let looks = [(0, 1), (2, 1), (2, 3)].map(|(by_owner, by_controller)| {
        agenda.observe(&key("a", "web"), written(by_owner, by_controller), at(NOW));
        drain(&mut agenda, NOW).len()
    });
    assert_eq!(looks, [0, 1, 0]);
}

#[test]
fn a_periodic_sweep_passes_over_what_no_policy_is_sent_but_not_what_got_no_answer() {
    for (is_sent_to_none, expected) in [(true, [250, 100]), (false, [250, 250])] {
        let mut agenda = with((0..250).map(|number| (key("a", number), Summary::default())));
        let swept = [(); 2].map(|()| {
            agenda.sweep_what_may_have_changed(|_| true, at(NOW));
            let visit = || {
                let job = Job { is_sent_to_none, ..agenda.next_job(at(NOW))? };
                agenda.finish(&job, &Outcome::Replied(Summary::default(), Finding::Unattended), at(NOW)).ok()
            };
            std::iter::from_fn(visit).count()
        });
        assert_eq!(swept, expected);
    }
}

#[test]
fn a_refused_object_is_overdue_only_for_the_rules_that_may_select_it() {
    let summary =
        |metadata, body| Summary::of("Any", &serde_json::from_value(metadata).unwrap(), body).unwrap();
    let mut agenda = with([(key("a", "web"), summary(json!({ "labels": { "tier": "web" } }), None))]);
    agenda.sweep(&None, at(NOW));
    let (job, refusal) =
        (agenda.next_job(at(NOW)).unwrap(), Outcome::Failed { cause: "quota".to_owned(), is_passing: false });
    agenda.finish(&job, &refusal, at(NOW)).unwrap_err();

    let rules = ["web", "db"]
        .map(|tier| (tier, json!({ "spec": { "selector": { "matchLabels": { "tier": tier } } } })));
    for (name, body) in &rules {
        agenda.observe(&Key { resource: 1, ..key("a", name) }, Some(summary(json!({}), Some(body))), at(NOW));
    }
    agenda.cancel_later_sweeps();
    assess_with_rules_second(&mut agenda);
    let overdue =
        |name| agenda.objects[&Key { resource: 1, ..key("a", name) }].pending_report().unwrap().overdue;
    assert_eq!(["web", "db"].map(overdue), [1, 0]);
}

#[test]
fn the_namespace_that_takes_the_most_gives_way_and_a_further_list_reaches_the_rest() {
    const LIMIT: usize = 200_000;
    let flood = |number: u64| match number % 10 {
        0 => due(NOW + 1_000_000 - number, Family::Scaling),
        _ => Summary::default(),
    };
    let mut agenda = Agenda::within(LIMIT);
    for number in 0..1_000 {
        agenda.observe(&key("flood", number), Some(flood(number)), at(NOW));
        agenda.observe(&key("shop", number % 50), Some(Summary::default()), at(NOW));
        assert!(agenda.room.taken <= LIMIT);
    }
    let kept =
        |agenda: &Agenda, namespace: &str| agenda.keys_in(&Some(namespace.into()), |_| true).len() as u64;
    let left_out = 1_000 - kept(&agenda, "flood");
    assert_eq!(agenda.take_left_out().collect::<Vec<_>>(), [("flood".into(), left_out)]);
    assert_eq!((kept(&agenda, "shop"), agenda.alarms.len()), (50, 100));
    assert_eq!(agenda.take_incomplete(), [0].into());

    let unseen: Vec<_> =
        (0..1_000).filter(|number| !agenda.objects.contains_key(&key("flood", number))).collect();
    let mut looks = Vec::new();
    for number in 0..1_000 {
        if !agenda.takes_visitors() {
            looks.extend(drain(&mut agenda, NOW));
        }
        agenda.revisit(&key("flood", number), flood(number), at(NOW));
    }
    looks.extend(drain(&mut agenda, NOW));
    let looked_at: BTreeSet<_> = looks.into_iter().map(|(name, _)| name).collect();
    assert!(unseen.len() > 500 && unseen.iter().all(|number| looked_at.contains(&format!("flood/{number}"))));

    agenda.begin_list(0);
    agenda.end_list(0, at(NOW));
    assert_eq!(agenda.room.taken, 0);
}

#[test]
fn among_thousands_of_objects_and_rules_each_rule_still_gets_its_cause() {
    let mut agenda =
        with((0..3_000).map(|number| (key("a", format!("web-{number:04}")), Summary::default())));
    agenda.sweep(&None, at(NOW));
    for number in 0..1_000 {
        let name = format!("web-{:04}{}", number * 3, if number % 2 == 0 { "" } else { "x" });
        let body = json!({ "spec": { "targetRefs": { "kind": "Any", "name": name } } });
        let rule = Summary::of("Any", &Default::default(), Some(&body));
        agenda.observe(&Key { resource: 1, ..key("a", number) }, rule, at(NOW));
    }
    agenda.cancel_later_sweeps();
    drain(&mut agenda, NOW);
    assess_with_rules_second(&mut agenda);
    let cause = |number: u64| {
        let rule = &agenda.objects[&Key { resource: 1, ..key("a", number) }];
        rule.pending_report().unwrap().unmatched.clone().unwrap()
    };
    assert!(
        (0..1_000).all(|number| cause(number).reason == ["NotSelected", "NoSuchObject"][number as usize % 2])
    );
    assert!(cause(501).message.ends_with(r#"did you mean "web-1503"?"#));
}

#[test]
fn a_forbidden_patch_gets_the_quick_retries_before_it_is_reported() {
    let mut agenda = with([(key("a", "web"), due(NOW, Family::Scaling))]);
    let mut tries = Vec::new();
    for second in 0..160 {
        let now = at(NOW + second * 1000);
        let Some(job) = agenda.next_job(now) else { continue };
        let failure = agenda.finish(&job, &Outcome::Forbidden("no".to_owned()), now).unwrap_err();
        tries.push((second, failure.is_news));
    }
    let quick = [0, 1, 3, 7, 15].map(|second| (second, false));
    assert_eq!(tries, [quick.as_slice(), &[(31, true), (91, false), (151, false)]].concat());
}

#[test]
fn an_autoscaler_is_looked_at_when_its_workload_changes_and_again_past_the_cache() {
    let object = |kind, annotations| {
        let metadata = json!({ "name": "web", "annotations": annotations });
        Summary::of(kind, &serde_json::from_value(metadata).unwrap(), None).unwrap()
    };
    let follower = object("ScaledObject", json!({ "wherewhen.policy/scaling-target.dev": "Deployment/web" }));
    let suspended = object("Deployment", json!({ "wherewhen.policy/suspend-until": "2999-01-01" }));
    let autoscaler = Key { resource: 1, ..key("a", "web") };
    let table = [
        (&key("a", "web"), Some(object("Deployment", json!({}))), vec![]),
        (&autoscaler, Some(follower), vec![7]),
        (&key("a", "web"), Some(suspended.clone()), vec![0, 7]),
        (&key("a", "web"), Some(Summary { generation: Some(2), ..suspended.clone() }), vec![]),
        (&key("b", "web"), Some(suspended), vec![]),
        (&key("a", "web"), None, vec![0, 7]),
    ];
    let mut agenda = Agenda::default();
    for ((key, summary, expected), turn) in table.into_iter().zip(0..) {
        let now = NOW + turn * 60_000;
        agenda.observe(key, summary, at(now));
        let looks: Vec<_> =
            (0..30).filter(|second| !drain(&mut agenda, now + second * 1000).is_empty()).collect();
        assert_eq!(looks, expected, "turn {turn}");
    }
}
