//! Nobody outside the group can get a change through a freeze, whatever they write and whenever they write it.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};
use wherewhen_shared::kubernetes::cluster::Snapshot;
use wherewhen_shared::schedule::instant::format_utc;
use wherewhen_tests::control_plane::objects::{namespace, object, patched, window};
use wherewhen_tests::policy::{decode, linked, payload, request};
use wherewhen_tests::{GATE, seeded};

const HOUR: i64 = 3600;
const START: i64 = 1_800_000_000;
const END: i64 = START + 24 * HOUR;
const MAXIMUM: i64 = 4 * HOUR;

#[derive(Clone, Debug)]
enum Step {
    Wait(i64),
    /// A merge patch of the metadata, which may come with a new image.
    Patch {
        on_namespace: bool,
        annotations: Annotations,
        is_selected: Option<bool>,
        is_deploy: bool,
    },
    /// A whole manifest, as `replace` or, where there is no object, `create` sends it.
    Put {
        annotations: Annotations,
        is_selected: bool,
    },
    Delete,
    /// A member of the group unfreezes for so long.
    Unfreeze {
        on_namespace: bool,
        seconds: i64,
    },
}

/// Each is kept with `None`, and removed with `Some(None)`.
#[derive(Clone, Debug)]
struct Annotations {
    seconds_ahead: Option<Option<i64>>,
    reason: Option<Option<&'static str>>,
}

fn step() -> impl Strategy<Value = Step> {
    let annotations = || {
        let until = prop::option::of(prop::option::of(-2 * HOUR..12 * HOUR));
        let reason = prop::option::of(prop::option::of(select(vec!["", "incident", "mine"])));
        (until, reason).prop_map(|(seconds_ahead, reason)| Annotations { seconds_ahead, reason })
    };
    prop_oneof![
        3 => (1..3 * HOUR).prop_map(Step::Wait),
        8 => (any::<bool>(), annotations(), any::<Option<bool>>(), any::<bool>()).prop_map(
            |(on_namespace, annotations, is_selected, is_deploy)| Step::Patch { on_namespace, annotations, is_selected, is_deploy }
        ),
        2 => (annotations(), any::<bool>()).prop_map(|(annotations, is_selected)| Step::Put { annotations, is_selected }),
        1 => Just(Step::Delete),
        1 => (any::<bool>(), 1..2 * MAXIMUM).prop_map(|(on_namespace, seconds)| Step::Unfreeze { on_namespace, seconds }),
    ]
}

struct Shop {
    now: i64,
    namespace: Value,
    web: Option<Value>,
    images: u32,
    /// The end of the latest unfreeze that a member has made.
    unfrozen_until: i64,
}

fn label(is_selected: bool) -> Value {
    json!({ "metadata": { "labels": { "frozen": is_selected.then_some("yes") } } })
}

fn is_selected(object: &Value) -> bool {
    object["metadata"]["labels"]["frozen"] == "yes"
}

impl Shop {
    fn is_admitted(&self, sent: Option<&Value>, stored: Option<&Value>, group: &str) -> bool {
        let selector = json!({ "matchLabels": { "frozen": "yes" } });
        let rule = json!({ "name": "r", "namespaceSelector": selector, "selector": selector, "schedule": window(START, END) });
        let settings = json!({ "rules": [rule], "unfreeze": { "groups": ["on-call"] } });
        let mut request =
            patched(request(sent.or(stored).unwrap(), stored), json!({ "userInfo": { "groups": [group] } }));
        if sent.is_none() {
            request = patched(request, json!({ "operation": "DELETE", "object": null }));
        }
        let cluster: Snapshot = [&self.namespace].into_iter().collect();
        decode(&(linked(GATE).validate)(&payload(&settings, &request), &cluster, self.now)).accepted
    }

    fn annotated(&self, object: Value, annotations: &Annotations) -> Value {
        let until =
            annotations.seconds_ahead.map(|ahead| json!(ahead.map(|ahead| format_utc(self.now + ahead))));
        let given = [("until", until), ("reason", annotations.reason.map(|reason| json!(reason)))];
        let given = given
            .into_iter()
            .filter_map(|(key, value)| Some((format!("wherewhen.policy/unfreeze-{key}"), value?)));
        patched(object, json!({ "metadata": { "annotations": given.collect::<Value>() } }))
    }

    fn new_image(&mut self) -> Value {
        self.images += 1;
        json!({ "spec": { "template": { "image": self.images } } })
    }

    /// Whether it was admitted.
    fn write(&mut self, on_namespace: bool, sent: Option<Value>, group: &str) -> bool {
        let stored = if on_namespace { Some(&self.namespace) } else { self.web.as_ref() };
        let is_admitted = self.is_admitted(sent.as_ref(), stored, group);
        match (is_admitted, on_namespace) {
            (true, true) => self.namespace = sent.unwrap(),
            (true, false) => self.web = sent,
            (false, _) => {}
        }
        is_admitted
    }

    fn take(&mut self, step: Step) {
        let holder =
            |on_namespace| if on_namespace { Some(self.namespace.clone()) } else { self.web.clone() };
        match step {
            Step::Wait(seconds) => self.now += seconds,
            Step::Patch { on_namespace, annotations, is_selected, is_deploy } => {
                let Some(stored) = holder(on_namespace) else { return };
                let sent =
                    patched(self.annotated(stored, &annotations), is_selected.map_or(json!({}), label));
                let sent = if is_deploy && !on_namespace { patched(sent, self.new_image()) } else { sent };
                self.write(on_namespace, Some(sent), "tenants");
            }
            Step::Put { annotations, is_selected } => {
                let manifest =
                    patched(object("apps/v1", "Deployment", "shop", "web", json!({})), self.new_image());
                self.write(
                    false,
                    Some(self.annotated(patched(manifest, label(is_selected)), &annotations)),
                    "tenants",
                );
            }
            Step::Delete if self.web.is_some() => drop(self.write(false, None, "tenants")),
            Step::Delete => {}
            Step::Unfreeze { on_namespace, seconds } => {
                let Some(stored) = holder(on_namespace) else { return };
                let lift = Annotations { seconds_ahead: Some(Some(seconds)), reason: Some(Some("incident")) };
                let is_admitted = self.write(on_namespace, Some(self.annotated(stored, &lift)), "on-call");
                assert_eq!(is_admitted, seconds <= MAXIMUM);
                if is_admitted {
                    self.unfrozen_until = self.unfrozen_until.max(self.now + seconds);
                    assert!(self.may_deploy(), "an unfreeze lets anyone deploy");
                }
            }
        }
    }

    fn may_deploy(&mut self) -> bool {
        let image = self.new_image();
        self.web
            .as_ref()
            .is_none_or(|web| self.is_admitted(Some(&patched(web.clone(), image)), Some(web), "tenants"))
    }

    /// What is deployed, if the rule is for it.
    fn protected(&self) -> Option<Value> {
        let web = self.web.as_ref().filter(|web| is_selected(web) && is_selected(&self.namespace))?;
        Some(web["spec"].clone())
    }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn only_a_members_unfreeze_lets_a_change_through(steps in vec(step(), 1..60)) {
        let web = patched(object("apps/v1", "Deployment", "shop", "web", json!({})), label(true));
        let mut shop = Shop { now: START - 2 * HOUR, namespace: patched(namespace("shop"), label(true)), web: Some(web), images: 0, unfrozen_until: 0 };
        for step in steps {
            let is_frozen = |shop: &Shop| (START..END).contains(&shop.now) && shop.unfrozen_until <= shop.now;
            let before = shop.protected().filter(|_| is_frozen(&shop));
            shop.take(step);
            if before.is_some() {
                prop_assert_eq!(shop.protected(), before);
            }
            let must_be_refused = is_frozen(&shop) && shop.protected().is_some();
            if must_be_refused || !(START..END).contains(&shop.now) {
                prop_assert_eq!(shop.may_deploy(), !must_be_refused, "{} {:?}", shop.namespace, shop.web);
            }
        }
    }
}
