use serde_json::json;

use super::*;
use crate::clock::Now;
use crate::waking::{Finding, Job, Reply, Task};
use crate::watching::{Key, Object, Requests};

const SCALING: &str = "wherewhen.policy/scaling-baseline";
const ASLEEP: &str = "requests:-1500:-300:Deployment/web";

fn key(namespace: &str, kind: &str) -> Key {
    Key { namespace: namespace.into(), resource: kind.len(), name: "web".into() }
}

fn object(kind: &str, generation: i64, annotation: &str) -> Object {
    let metadata = json!({
        "name": "web",
        "generation": generation,
        "resourceVersion": generation.to_string(),
        "annotations": { annotation: "" },
    });
    Object::of(kind, &serde_json::from_value(metadata).unwrap(), None)
}

fn answer(agenda: &mut Agenda, job: &Job, after: Object, finding: Finding, answers: &str) {
    let answered = vec!["scheduled-scaler".to_owned()];
    let reply =
        Reply { object: after, answered, requests: Requests::in_answers(answers), ..Reply::default() };
    agenda.finish(job, &Ok((reply, finding)), Now::at(0)).unwrap();
}

fn measured(objects: &[(&str, &str, &str)]) -> Agenda {
    let mut agenda = Agenda::default().measuring(true);
    for (namespace, kind, answers) in objects {
        agenda.observe(&key(namespace, kind), Some(object(kind, 1, SCALING)), Now::at(0));
        let job = agenda.next_job(Now::at(0)).unwrap();
        assert_eq!(job.task, Task::Measure);
        answer(&mut agenda, &job, job.before.clone(), Finding::UpToDate, answers);
    }
    assert!(!agenda.has_work());
    agenda
}

fn millicores(agenda: &Agenda) -> Vec<(&str, u64, u64)> {
    let namespaces = by_namespace(agenda).into_iter();
    namespaces.map(|(name, savings)| (name, savings.millicores.held_back, savings.millicores.added)).collect()
}

#[test]
fn a_workloads_replicas_count_once() {
    let by_autoscaler = "requests:-1000:-200:Deployment/web";
    let agenda = measured(&[
        ("both", "Hpa", by_autoscaler),
        ("both", "Deployment", ASLEEP),
        ("manual", "Deployment", "requests:0:0:Deployment/web"),
        ("manual", "ScaledObject", by_autoscaler),
        (
            "resources",
            "Deployment",
            "scheduled-scaler=keeps,requests:70:0,scheduled-scaler.b=keeps,requests:5:0",
        ),
        ("resources", "Hpa", by_autoscaler),
        ("resources", "ScaledObject", by_autoscaler),
    ]);
    assert_eq!(millicores(&agenda), [("both", 1500, 0), ("resources", 1000, 75)]);
}

#[test]
fn figures_go_with_the_record_or_the_object_even_if_a_reply_is_late() {
    for after in [None, Some(object("Deployment", 2, "other"))] {
        let mut agenda = measured(&[("a", "Deployment", ASLEEP)]);
        agenda.ask_for_dry_runs([key("a", "Deployment")], Now::at(0));
        let job = agenda.next_job(Now::at(0)).unwrap();
        agenda.observe(&job.key, after, Now::at(0));
        assert_eq!(millicores(&agenda), []);
        answer(&mut agenda, &job, job.before.clone(), Finding::UpToDate, ASLEEP);
        assert_eq!(millicores(&agenda), []);
    }
}

#[test]
fn a_patch_is_followed_by_one_measurement() {
    let mut agenda = measured(&[("a", "Deployment", ASLEEP)]);
    agenda.ask_for_dry_runs([key("a", "Deployment")], Now::at(0));
    let job = agenda.next_job(Now::at(0)).unwrap();
    answer(&mut agenda, &job, object("Deployment", 2, SCALING), Finding::Patched, ASLEEP);
    let job = agenda.next_job(Now::at(0)).unwrap();
    assert_eq!(job.task, Task::Measure);
    answer(&mut agenda, &job, job.before.clone(), Finding::Postponed, "requests:200:0:Deployment/web");
    assert_eq!(millicores(&agenda), [("a", 0, 200)]);
    assert!(!agenda.has_work());
}

#[test]
fn a_policy_that_changes_no_requests_costs_no_dry_run() {
    let mut agenda = Agenda::default().measuring(true);
    let annotated = object("Pod", 1, "wherewhen.policy/annotations-baseline");
    agenda.observe(&key("a", "Pod"), Some(annotated), Now::at(0));
    assert!(!agenda.has_work());
}
