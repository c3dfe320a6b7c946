//! Random lives of an object under the time policies, against a model of what its owner wants.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};
use wherewhen_shared::schedule::instant::parse_now;
use wherewhen_tests::control_plane::objects::{object, patched};
use wherewhen_tests::policy::admit;
use wherewhen_tests::{annotation, seeded};

const HOUR: i64 = 3600;

/// A floor from `opens` o'clock for `hours`. Its level is even, and an owner's is odd, because an
/// edit to exactly what the policy wrote cannot be seen.
#[derive(Clone, Copy, Debug)]
struct Rule {
    opens: i64,
    hours: i64,
    level: u64,
}

#[derive(Clone, Debug)]
enum Event {
    /// Changes the lower value in place, as `kubectl edit` does.
    Edit(Option<u64>),
    /// Sends the owner's whole manifest, as a GitOps sync does.
    Replace(Option<u64>, u64),
    DamageRecord(Option<&'static str>),
    Rules(Vec<Rule>),
    Wait(i64),
}

fn event() -> impl Strategy<Value = Event> {
    let odd = || (0..6_u64).prop_map(|half| half * 2 + 1);
    let rule = (0..24_i64, 1..23_i64, 1..6_u64).prop_map(|(opens, hours, half)| Rule {
        opens,
        hours,
        level: half * 2,
    });
    prop_oneof![
        2 => odd().prop_map(|low| Event::Edit(Some(low))),
        1 => (prop::option::of(odd()), odd()).prop_map(|(low, high)| Event::Replace(low, high.max(low.unwrap_or(0)))),
        1 => select(vec![None, Some(""), Some("{"), Some(r#"{"v":1}"#), Some(r#"{"v":99,"fields":{}}"#)]).prop_map(Event::DamageRecord),
        2 => vec(rule, 0..3).prop_map(Event::Rules),
        4 => (1..30 * HOUR).prop_map(Event::Wait),
    ]
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Subject {
    Autoscaler,
    Memory,
    Annotation,
}

impl Subject {
    fn policy(self) -> (&'static str, &'static str) {
        if self == Self::Annotation {
            ("time-window-annotator", "annotations")
        } else {
            ("scheduled-scaler", "scaling")
        }
    }

    fn manifest(self, low: Option<u64>, high: u64) -> Value {
        let memory = |level: u64| json!({ "memory": format!("{}Mi", level * 512) });
        let container = patched(
            json!({ "name": "app" }),
            json!({ "resources": low.map(|low| json!({ "requests": memory(low), "limits": memory(high) })) }),
        );
        match self {
            Self::Autoscaler => object(
                "autoscaling/v2",
                "HorizontalPodAutoscaler",
                "shop",
                "web",
                patched(json!({ "maxReplicas": high }), json!({ "minReplicas": low })),
            ),
            Self::Memory => object(
                "apps/v1",
                "Deployment",
                "shop",
                "web",
                json!({ "template": { "spec": { "containers": [container] } } }),
            ),
            Self::Annotation => patched(
                object("v1", "Pod", "shop", "web", json!({})),
                json!({ "metadata": { "annotations": low.map(|low| json!({ "level": low.to_string() })) } }),
            ),
        }
    }

    fn pointers(self) -> [&'static str; 2] {
        match self {
            Self::Autoscaler => ["/spec/minReplicas", "/spec/maxReplicas"],
            Self::Memory => [
                "/spec/template/spec/containers/0/resources/requests/memory",
                "/spec/template/spec/containers/0/resources/limits/memory",
            ],
            Self::Annotation => ["/metadata/annotations/level", "/none"],
        }
    }

    fn levels(self, object: &Value) -> [Option<u64>; 2] {
        let level = |value: &Value| match value.to_string().trim_matches('"') {
            text if text.ends_with("Gi") => {
                (text.trim_end_matches("Gi").parse::<f64>().unwrap() * 2.0) as u64
            }
            text if text.ends_with("Mi") => text.trim_end_matches("Mi").parse::<u64>().unwrap() / 512,
            text => text.parse().unwrap(),
        };
        self.pointers().map(|pointer| object.pointer(pointer).map(level))
    }

    /// Floors are written in Gi, and come back in Mi, as if the API server had respelled them.
    fn stored(self, mut object: Value) -> Value {
        if self != Self::Memory {
            return object;
        }
        for (pointer, level) in self.pointers().into_iter().zip(self.levels(&object)) {
            object
                .pointer_mut(pointer)
                .into_iter()
                .for_each(|value| *value = format!("{}Mi", level.unwrap() * 512).into());
        }
        object
    }

    fn settings(self, rules: &[Rule]) -> Value {
        let rule = |(Rule { opens, hours, level }, name): (&Rule, u32)| {
            let floor = |kind, floor| json!({ "targetRefs": { "kind": kind, "name": "web" }, "strategy": { "static": floor } });
            let effect = match self {
                Self::Autoscaler => floor("HorizontalPodAutoscaler", json!({ "minimumMinReplicas": level })),
                Self::Memory => floor(
                    "Deployment",
                    json!({ "minAllocatedResources": { "memory": format!("{}Gi", level / 2) } }),
                ),
                Self::Annotation => json!({ "priority": level, "annotations": { "level": level } }),
            };
            patched(
                effect,
                json!({ "name": name, "schedule": { "type": "cron", "cronExpression": format!("0 {opens} * * *"), "duration": format!("{hours}h") } }),
            )
        };
        json!({ "defaultTimeZone": "UTC", "rules": rules.iter().zip(0..).map(rule).collect::<Vec<_>>() })
    }

    fn expected(self, [low, high]: [Option<u64>; 2], floor: Option<u64>) -> [Option<u64>; 2] {
        if self == Self::Annotation {
            [floor.or(low), None]
        } else {
            [low.max(floor), high.map(|high| high.max(floor.unwrap_or(0)))]
        }
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn the_owners_values_come_back(subject in select(vec![Subject::Autoscaler, Subject::Memory, Subject::Annotation]), events in vec(event(), 1..25)) {
        let (policy, family) = subject.policy();
        let (mut rules, mut now, mut stored) = (Vec::new(), 1_800_000_000, subject.manifest(Some(3), 7));
        let mut owners = subject.levels(&stored);
        for event in events.into_iter().chain([Event::Rules(Vec::new())]) {
            let mut sent = stored.clone();
            match event {
                Event::Edit(low) => {
                    let [pointer, _] = subject.pointers();
                    let is_valid = subject.levels(&stored)[1].is_none_or(|high| low <= Some(high));
                    if is_valid && let Some(value) = sent.pointer_mut(pointer) {
                        *value = subject.manifest(low, 0).pointer(pointer).unwrap().clone();
                        owners = [low, owners[1].map(|high| high.max(low.unwrap()))];
                    }
                }
                Event::Replace(low, high) => {
                    sent = subject.manifest(low, high);
                    owners = subject.levels(&sent);
                }
                Event::DamageRecord(text) => sent = patched(sent, json!({ "metadata": { "annotations": { format!("wherewhen.policy/{family}-baseline"): text } } })),
                Event::Rules(new) => rules = new,
                Event::Wait(seconds) => now += seconds,
            }
            let settings = subject.settings(&rules);
            stored = subject.stored(admit(policy, &settings, &sent, Some(&stored), now).unwrap());

            let floor = rules.iter().filter(|rule| (now / HOUR - rule.opens) % 24 < rule.hours).map(|rule| rule.level).max();
            let [low, high] = subject.levels(&stored);
            prop_assert_eq!([low, high], subject.expected(owners, floor));
            prop_assert!(high.is_none() || low <= high);

            let touched = |at| admit(policy, &settings, &stored, Some(&stored), at).unwrap();
            let due = annotation(&stored, &format!("{family}-due")).map(|due| parse_now(due).unwrap());
            prop_assert_eq!(due.is_some(), !rules.is_empty());
            let last_quiet = due.unwrap_or(now + 1000 * HOUR) - 1;
            for at in [now, now.midpoint(last_quiet), last_quiet] {
                prop_assert_eq!(&touched(at), &stored, "an empty patch before the due time must change nothing");
            }
            prop_assert!(due.is_none_or(|due| touched(due) != stored));
        }
        prop_assert!(!stored.to_string().contains("wherewhen.policy"), "{stored}");
    }
}
