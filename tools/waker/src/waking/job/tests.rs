use std::cell::RefCell;

use kube::core::Status;
use serde_json::Value;
use wherewhen_installed::InstallId;

use super::*;
use crate::clock::Now;

const SCALER: &str = "scheduled-scaler";
const DRY_RUN: Task = Task::DryRun { may_override: true };

/// One object, and what the policies would make of it.
struct Fake {
    stored: Reply,
    admitted: Reply,
    requests: RefCell<Vec<String>>,
}

impl Api for Fake {
    async fn get(&self, _: &Key) -> Result<Reply, Failure> {
        self.requests.borrow_mut().push("get".to_owned());
        Ok(self.stored.clone())
    }

    async fn patch(&self, _: &Key, body: Value, dry_run: bool) -> Result<Reply, Failure> {
        self.requests.borrow_mut().push(if dry_run { "try".to_owned() } else { format!("patch {body}") });
        Ok(self.admitted.clone())
    }
}

fn key() -> Key {
    Key { namespace: "a".into(), resource: 0, name: "web".into() }
}

fn reply(version: &str, managed: u64) -> Reply {
    let object = Object { version: version.into(), managed, ..Object::default() };
    Reply { object, answered: vec![SCALER.to_owned()], ..Reply::default() }
}

async fn run(task: Task, stored: Reply, admitted: Reply) -> (Outcome, Vec<String>) {
    run_while(false, task, stored, admitted).await
}

async fn run_while(is_changing: bool, task: Task, stored: Reply, admitted: Reply) -> (Outcome, Vec<String>) {
    let fake = Fake { stored, admitted, requests: RefCell::default() };
    let recipients = Recipients {
        sure: [InstallId { policy: SCALER, instance: "".into() }].into(),
        is_nobody: false,
        is_changing,
    };
    let job = Job { key: key(), task, before: reply("1", 0).object, started: Now::at(0).wall, recipients };
    (job.run(&fake).await, fake.requests.take())
}

#[tokio::test]
async fn a_wake_is_one_patch_and_a_sweep_writes_only_what_would_change() {
    let table: [(Task, Reply, Reply, &[&str]); 6] = [
        (Task::Measure, reply("1", 0), reply("1", 7), &["try"]),
        (Task::Wake, reply("1", 0), reply("2", 7), &["patch {}"]),
        (DRY_RUN, reply("1", 0), reply("1", 0), &["try"]),
        (DRY_RUN, reply("1", 0), reply("1", 7), &["try", "patch {}"]),
        (DRY_RUN, reply("2", 7), reply("2", 7), &["try", "get"]),
        (DRY_RUN, reply("2", 0), reply("2", 7), &["try", "get", "patch {}"]),
    ];
    for (task, stored, admitted, requests) in table {
        assert_eq!(run(task, stored, admitted).await.1, requests);
    }
}

#[test]
fn rejections_are_told_from_transient_failures() {
    let failure =
        |code| Failure::of(kube::Error::Api(Box::new(Status { code, ..Status::default() })), &key());
    for code in [404, 409, 500, 503] {
        assert!(matches!(failure(code), Failure::Transient(_)), "{code}");
    }
    for code in [400, 422] {
        assert!(matches!(failure(code), Failure::Rejected(_)), "{code}");
    }
    assert!(matches!(failure(403), Failure::Forbidden(_)));
    assert!(matches!(failure(429), Failure::Throttled(pause) if pause.as_secs() == 1));
}

#[tokio::test]
async fn a_dry_run_sees_a_change_that_leaves_our_annotations_as_they_are() {
    let metadata = json!({ "annotations": { "wherewhen.policy/scaling-baseline": "" } });
    let mut repaired = Reply { would_change: true, ..reply("1", 0) };
    repaired.object.installs = Object::of("Any", &serde_json::from_value(metadata).unwrap(), None).installs;
    assert_eq!(run(DRY_RUN, reply("1", 0), repaired.clone()).await.1, ["try", "patch {}"]);
    let (outcome, requests) = run(Task::DryRun { may_override: false }, reply("1", 0), repaired).await;
    assert!(matches!(outcome, Ok((_, Finding::LeftUndone))) && requests == ["try"]);
}

#[tokio::test]
async fn a_dry_run_that_a_policy_does_not_answer_does_not_count() {
    for (warning, why) in
        [(None, "it is failing open"), (Some("cannot read Namespace"), "cannot read Namespace")]
    {
        let warnings = warning.map(str::to_owned).into_iter().collect();
        let silent = Reply { answered: Vec::new(), warnings, ..reply("1", 0) };
        let (outcome, _) = run(DRY_RUN, reply("1", 0), silent).await;
        let expected = format!("no answer from scheduled-scaler: {why}");
        assert!(matches!(outcome, Err(Failure::Transient(cause)) if cause.starts_with(&expected)));
    }
}

#[tokio::test]
async fn silence_during_a_rollout_is_no_failure() {
    let silent = Reply { answered: Vec::new(), ..reply("1", 0) };
    let (outcome, _) = run_while(true, DRY_RUN, reply("1", 0), silent).await;
    assert!(matches!(outcome, Ok((_, Finding::Unanswered))));
}
