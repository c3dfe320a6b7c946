//! `reservedTaints`: only a rule lets a pod onto such a node.

use std::collections::BTreeMap;

use serde_json::Value;
use wherewhen_shared::Stop;
use wherewhen_shared::text::message::{one_line, quote};

use crate::rule::Rule;

const EFFECTS: [&str; 3] = ["NoSchedule", "PreferNoSchedule", "NoExecute"];
const FOR_EVER: i64 = i64::MAX;

/// A key, a value and an effect. `None` is any.
type Reach<'a> = (Option<&'a str>, Option<&'a str>, Option<&'a str>);

fn reach<'a>(key: &'a str, operator: &str, value: &'a str, effect: &'a str) -> Reach<'a> {
    let given = |text: &'a str| (!text.is_empty()).then_some(text);
    // Only `Equal`, the default, keeps to one value.
    (given(key), matches!(operator, "" | "Equal").then_some(value), given(effect))
}

/// For how many seconds the rules tolerate each reach.
struct Grants<'a>(BTreeMap<Reach<'a>, i64>);

impl<'a> Grants<'a> {
    fn of(rules: &'a [Rule<'_>]) -> Self {
        let mut grants = BTreeMap::new();
        for granted in rules.iter().flat_map(|rule| &rule.tolerations) {
            let [key, operator, value, effect] =
                [&granted.key, &granted.operator, &granted.value, &granted.effect]
                    .map(|text| text.as_deref().unwrap_or_default());
            let longest = grants.entry(reach(key, operator, value, effect)).or_insert(i64::MIN);
            *longest = granted.toleration_seconds.unwrap_or(FOR_EVER).max(*longest);
        }
        Self(grants)
    }

    fn cover(&self, key: &'a str, value: Option<&'a str>, effect: &'a str, seconds: i64) -> bool {
        let wider = [Some(key), None].into_iter().flat_map(|key| [(key, value), (key, None)]);
        let mut wider = wider.flat_map(|(key, value)| [(key, value, Some(effect)), (key, value, None)]);
        wider.any(|reach| self.0.get(&reach).is_some_and(|granted| *granted >= seconds))
    }
}

pub fn check<'t>(
    tolerations: impl Iterator<Item = &'t Value>,
    reserved: &[&str],
    rules: &[Rule<'_>],
) -> Result<(), Stop> {
    let grants = Grants::of(rules);
    for toleration in tolerations {
        let text = |key| toleration.get(key).and_then(Value::as_str).unwrap_or_default();
        let (key, value, effect) = reach(text("key"), text("operator"), text("value"), text("effect"));
        let seconds = toleration.get("tolerationSeconds").and_then(Value::as_i64).unwrap_or(FOR_EVER);
        let is_granted = |taint: &str| {
            let mut effects = EFFECTS.into_iter().filter(|each| effect.is_none_or(|effect| effect == *each));
            effects.all(|effect| grants.cover(taint, value, effect, seconds))
        };
        if let Some(taint) =
            reserved.iter().find(|taint| key.is_none_or(|key| key == **taint) && !is_granted(taint))
        {
            let remedy = if key.is_none() { "Name the keys that it needs" } else { "Remove it" };
            return Err(Stop::reject(format!(
                "the taint {} is reserved, and no rule that applies grants the toleration {}. {remedy}, or ask for a rule that grants it",
                quote(taint),
                one_line(&toleration.to_string(), 300)
            )));
        }
    }
    Ok(())
}
