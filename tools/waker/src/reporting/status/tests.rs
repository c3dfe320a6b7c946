use kube::api::ApiResource;
use wherewhen_client::Resource;

use super::*;
use crate::waking::Finding;
use crate::watching::Object;

const NOW: u64 = 1_000_000;
const WORKLOADS: usize = 0;
const RULES: usize = 1;

fn key(namespace: &str, resource: usize, name: impl ToString) -> Key {
    Key { namespace: namespace.into(), resource, name: name.to_string().into() }
}

fn object(metadata: Value, body: Option<Value>) -> Object {
    Object::of("Deployment", &serde_json::from_value(metadata).unwrap(), body.as_ref())
}

fn rule(spec: Value, status: Value) -> Object {
    object(json!({}), Some(json!({ "spec": spec, "status": status })))
}

struct Cluster {
    agenda: Agenda,
    view: View,
    index: StatusIndex,
}

impl Cluster {
    /// After a sweep, in which the writes to one object may have been refused.
    fn swept(objects: impl IntoIterator<Item = (Key, Object)>, refused: Option<&str>) -> Self {
        let mut view =
            View::new(&["deployments.apps".to_owned()], &["scheduledscalings.wherewhen.policy".to_owned()]);
        let unused = tower::service_fn(async |_| {
            Err::<axum::http::Response<kube::client::Body>, _>("no request is sent")
        });
        let api = ApiResource::erase::<k8s_openapi::api::apps::v1::Deployment>(&());
        view.resources[WORKLOADS].api = Some(Resource::new(&kube::Client::new(unused, "default"), api));

        let now = Now::at(NOW);
        let mut agenda = Agenda::default();
        objects.into_iter().for_each(|(key, object)| agenda.observe(&key, Some(object), now));
        agenda.sweep_now_and_later(None, now);
        agenda.repeated_sweeps.cancel();
        while let Some(job) = agenda.next_job(now) {
            let outcome = match Some(&*job.key.name) == refused {
                true => Err(Failure::Rejected("quota".to_owned())),
                false => Ok((Reply { object: job.before.clone(), ..Reply::default() }, Finding::UpToDate)),
            };
            let _ = agenda.finish(&job, &outcome, now);
        }
        Self { agenda, view, index: StatusIndex::default() }
    }

    fn patches(&mut self, milliseconds: u64) -> BTreeMap<String, StatusPatch> {
        self.index.update(&self.agenda, &self.view, Now::at(milliseconds));
        std::iter::from_fn(|| self.index.next_patch())
            .map(|patch| (patch.key.name.to_string(), patch))
            .collect()
    }
}

#[tokio::test]
async fn affected_resources_counts_one_namespace_and_one_policy() {
    let under = |scaling: &str, annotations: &str| {
        let rules = json!({ "wherewhen.policy/scaling-rules": scaling, "wherewhen.policy/annotations-rules": annotations });
        object(json!({ "annotations": rules }), None)
    };
    let objects = [
        (key("a", WORKLOADS, 1), under("other,peak", "")),
        (key("a", WORKLOADS, 2), under("peak", "")),
        (key("a", WORKLOADS, 3), under("peaks", "peak")),
        (key("b", WORKLOADS, 4), under("peak", "")),
        (key("a", RULES, "peak"), rule(json!({}), json!({}))),
    ];
    assert_eq!(Cluster::swept(objects, None).patches(NOW)["peak"].body["status"]["affectedResources"], 2);
}

#[tokio::test]
async fn a_refused_object_is_overdue_only_for_the_rules_that_may_select_it() {
    let for_tier = |tier| {
        (key("a", RULES, tier), rule(json!({ "selector": { "matchLabels": { "tier": tier } } }), json!({})))
    };
    let shop = (key("a", WORKLOADS, "shop"), object(json!({ "labels": { "tier": "web" } }), None));
    let patches = Cluster::swept([shop, for_tier("web"), for_tier("db")], Some("shop")).patches(NOW);
    assert_eq!(["web", "db"].map(|name| &patches[name].body["status"]["observed"]["overdue"]), [1, 0]);
}

#[tokio::test]
async fn among_thousands_of_objects_and_rules_each_rule_still_gets_its_cause() {
    let workloads =
        (0..3_000).map(|number| (key("a", WORKLOADS, format!("web-{number:04}")), Object::default()));
    let rules = (0..1_000).map(|number| {
        let name = format!("web-{:04}{}", number * 3, if number % 2 == 0 { "" } else { "x" });
        (
            key("a", RULES, number),
            rule(json!({ "targetRefs": { "kind": "Deployment", "name": name } }), json!({})),
        )
    });
    let patches = Cluster::swept(rules.chain(workloads), None).patches(NOW);
    let cause = |number: usize| &patches[&number.to_string()].body["status"]["observed"]["unmatched"];
    assert!((0..1_000).all(|number| cause(number)["reason"] == ["NotSelected", "NoSuchObject"][number % 2]));
    assert!(cause(501)["message"].as_str().unwrap().ends_with(r#"did you mean "web-1503"?"#));
}

#[tokio::test]
async fn a_status_that_is_refused_or_not_stored_is_tried_again_more_and_more_slowly() {
    let pruned = Reply { object: rule(json!({}), json!({})), ..Reply::default() };
    for reply in [Ok(pruned), Err(Failure::Rejected("no".to_owned()))] {
        let mut cluster = Cluster::swept([(key("a", RULES, "peak"), rule(json!({}), json!({})))], None);
        let mut tries = Vec::new();
        for second in 0..100 {
            let now = NOW + second * 1000;
            for patch in cluster.patches(now).values() {
                assert!(cluster.patches(now).is_empty(), "it is not queued again while it is in flight");
                cluster.index.finish(patch, &reply, Now::at(now).steady).unwrap_err();
                assert_eq!(
                    cluster.index.is_settled(),
                    second >= 31,
                    "a single sweep waits for the quick retries"
                );
                tries.push(second);
            }
        }
        assert_eq!(tries, [0, 1, 3, 7, 15, 31, 91]);
    }
}

#[tokio::test]
async fn what_another_replica_has_observed_is_not_written_over_again() {
    let peak = key("a", RULES, "peak");
    let mut cluster = Cluster::swept([(peak.clone(), rule(json!({}), json!({})))], None);
    let patch = cluster.patches(NOW).remove("peak").unwrap();
    let stored = Reply { object: rule(json!({}), patch.body["status"].clone()), ..Reply::default() };
    cluster.index.finish(&patch, &Ok(stored), Now::at(NOW).steady).unwrap();

    let mut writes_after = |status| {
        cluster.agenda.observe(&peak, Some(rule(json!({}), status)), Now::at(NOW));
        !cluster.patches(NOW + 5_000).is_empty()
    };
    assert!(!writes_after(json!({ "affectedResources": 0, "observed": { "overdue": 1 } })));
    assert!(writes_after(json!({ "affectedResources": 0 })), "a status that was dropped comes back");
}

#[tokio::test]
async fn what_an_old_crd_prunes_is_written_only_once() {
    let peak = key("a", RULES, "peak");
    let mut cluster = Cluster::swept([(peak.clone(), rule(json!({}), json!({})))], None);
    let patch = cluster.patches(NOW).remove("peak").unwrap();
    let pruned = rule(json!({}), json!({ "affectedResources": 0 }));
    cluster.agenda.observe_status(&peak, &pruned);
    cluster
        .index
        .finish(&patch, &Ok(Reply { object: pruned, ..Reply::default() }), Now::at(NOW).steady)
        .unwrap();
    assert!(cluster.patches(NOW + 5_000).is_empty() && cluster.index.is_settled());
}
