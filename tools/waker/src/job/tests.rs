use std::cell::RefCell;

use kube::core::Status;
use wherewhen_shared::contract::Family;

use super::*;
use crate::clock::Now;
use crate::object::{Care, Stamp};

/// One object, and what the policies would make of it.
struct Fake {
    stored: Summary,
    admitted: Result<Summary, u16>,
    requests: RefCell<Vec<String>>,
}

impl Objects for Fake {
    async fn get(&self, _: &Key) -> kube::Result<Option<Summary>> {
        self.requests.borrow_mut().push("get".to_owned());
        Ok(Some(self.stored.clone()))
    }

    async fn patch(&self, _: &Key, body: Value, dry_run: bool) -> kube::Result<Option<Summary>> {
        self.requests.borrow_mut().push(if dry_run { "try".to_owned() } else { format!("patch {body}") });
        let refusal = |code| kube::Error::Api(Box::new(Status { code, ..Status::default() }));
        self.admitted.clone().map(Some).map_err(refusal)
    }
}

const LOOK: Task = Task::Look { may_override: true };

fn scaler() -> InstallId {
    InstallId { family: Family::Scaling, instance: "".into() }
}

fn summary(version: &str, managed: u64) -> Summary {
    Summary { version: version.into(), managed, answers: vec![(scaler(), false)], ..Summary::default() }
}

async fn visit(task: Task, stored: Summary, admitted: Result<Summary, u16>) -> (Outcome, Vec<String>) {
    let fake = Fake { stored, admitted, requests: RefCell::default() };
    let key = Key { namespace: "a".into(), resource: 0, name: "web".into() };
    let outcome = Job {
        key,
        task,
        before: summary("1", 0),
        started: Now::at(0).wall,
        awaited: [scaler()].into(),
        is_sent_to_none: false,
        observed: None,
    }
    .run(&fake)
    .await;
    (outcome, fake.requests.take())
}

#[tokio::test]
async fn a_sweep_writes_only_what_would_change() {
    let table: [(Summary, Summary, &[&str]); 4] = [
        (summary("1", 0), summary("1", 0), &["try"]),
        (summary("1", 0), summary("1", 7), &["try", "patch {}"]),
        (summary("2", 7), summary("2", 7), &["try", "get"]),
        (summary("2", 0), summary("2", 7), &["try", "get", "patch {}"]),
    ];
    for (stored, admitted, requests) in table {
        assert_eq!(visit(LOOK, stored, Ok(admitted)).await.1, requests);
    }
}

#[tokio::test]
async fn a_wake_and_a_count_are_one_patch_each() {
    let requests = async |task| visit(task, summary("1", 0), Ok(summary("2", 7))).await.1;
    assert_eq!(requests(Task::Wake).await, ["patch {}"]);
    assert_eq!(
        requests(Task::SetAffectedResources(3)).await,
        [r#"patch {"status":{"affectedResources":3}}"#]
    );
}

#[tokio::test]
async fn refusals_are_told_from_failures_that_pass() {
    let outcome = async |code| visit(Task::Wake, summary("1", 0), Err(code)).await.0;
    for (code, passes) in [(400, false), (404, true), (409, true), (422, false), (500, true), (503, true)] {
        assert!(
            matches!(outcome(code).await, Outcome::Failed { is_passing, .. } if is_passing == passes),
            "{code}"
        );
    }
    assert!(matches!(outcome(403).await, Outcome::Forbidden(_)));
    assert!(matches!(outcome(429).await, Outcome::Throttled(pause) if pause.as_secs() == 1));
}

#[tokio::test]
async fn a_look_sees_a_change_that_leaves_our_annotations_as_they_are() {
    let floored = Stamp {
        install: scaler(),
        due: None,
        rules: "".into(),
        has_baseline: true,
        holding: Default::default(),
        care: Care::Attended,
    };
    let repaired = Summary { answers: vec![(scaler(), true)], stamps: vec![floored], ..summary("1", 0) };
    assert_eq!(visit(LOOK, summary("1", 0), Ok(repaired.clone())).await.1, ["try", "patch {}"]);
    let (outcome, requests) = visit(Task::Look { may_override: false }, summary("1", 0), Ok(repaired)).await;
    assert!(matches!(outcome, Outcome::Replied(_, Finding::LeftUndone)) && requests == ["try"]);
}

#[tokio::test]
async fn a_look_that_a_policy_does_not_answer_does_not_count() {
    for (warning, why) in
        [(None, "it is failing open"), (Some("cannot read Namespace"), "cannot read Namespace")]
    {
        let warnings = warning.map(str::to_owned).into_iter().collect();
        let reply = Summary { answers: Vec::new(), warnings, ..summary("1", 0) };
        let (outcome, _) = visit(LOOK, summary("1", 0), Ok(reply)).await;
        let expected = format!("no answer from scheduled-scaler: {why}");
        assert!(
            matches!(outcome, Outcome::Failed { cause, is_passing: true } if cause.starts_with(&expected))
        );
    }
}
