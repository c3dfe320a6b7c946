//! The annotations of a rule, and which keys a rule may write.

use wherewhen_shared::admission::RuleId;
use wherewhen_shared::contract::{Fields, Resource, Schema, Then, When};
use wherewhen_shared::fields;
use wherewhen_shared::json::Json;
use wherewhen_shared::reading::Input;
use wherewhen_shared::rules::{RuleBody, RuleOptions};
use wherewhen_shared::text::keys;
use wherewhen_shared::text::message::names as listed;
use wherewhen_shared::text::names;

pub const LIMITS_KEY: &str = "allowedPrefixes";
pub const DEFAULT_RESOURCES: [Resource; 4] =
    [Resource::POD, Resource::DEPLOYMENT, Resource::STATEFUL_SET, Resource::DAEMON_SET];

pub const RULE: Fields = fields! {
    /// The annotations that it sets while its window is open.
    "annotations": Schema::scalar().map().filled().required(),
    /// Plural names. A ReplicaSet with a controller is never touched.
    "targetResources": Schema::text()
        .list()
        .filled()
        .defaults_to(DEFAULT_RESOURCES.map(|resource| resource.plural))
        .need(When::Set, Then::SentAsListed)
        .need(When::Unset, Then::Sent(DEFAULT_RESOURCES.into())),
    /// Among rules that claim a key, the highest wins.
    "priority": Schema::integer(i64::MIN..=i64::MAX).defaults_to(0),
};

pub struct Annotate<'a> {
    pub(crate) annotations: Vec<(&'a str, &'a str)>,
    pub(crate) priority: i64,
}

impl Annotate<'_> {
    /// Whether a rule that has not been read is about this resource.
    pub(crate) fn targets(rule: Json<'_>, resource: &str) -> bool {
        let targets = rule.get("targetResources");
        if targets.items().next().is_none() {
            return DEFAULT_RESOURCES.iter().any(|default| default.plural == resource);
        }
        targets.items().any(|target| target.as_str() == Some(resource))
    }
}

impl<'a> RuleBody<'a> for Annotate<'a> {
    type Limits = AllowedPrefixes<'a>;
    const KEYS: &'static [&'static str] = RULE.keys;
    const OPTIONS: RuleOptions = RuleOptions::overriding(keys::ANNOTATIONS)
        .with_tenants_objects(Some(Resource::ANNOTATION_SCHEDULE_RULE), LIMITS_KEY);

    fn read(rule: Input<'a, '_>, _: RuleId<'a>, allowed: &AllowedPrefixes<'a>) -> Option<Self> {
        rule.get("targetResources").filled_list(|resource| {
            resource.name(|name| {
                names::namespace(name)
                    .or(Err("a resource is named in lower case and in the plural, as deployments"))
            })
        });
        let input = rule.get("annotations").required();
        if input.json.is_object() && input.json.members().next().is_none() {
            input.fault("must not be empty");
        }
        let only_removes = rule.json.at(&["schedule", "action"]).as_str() == Some("remove");
        let annotation = |(key, value): (&'a str, Input<'a, '_>)| {
            let text = if only_removes && !value.is_given() { Some("") } else { value.required().text() };
            value.check(allowed.check(key)).and(text).map(|text| (key, text))
        };
        Some(Self {
            annotations: input.members().filter_map(annotation).collect(),
            priority: rule.get("priority").integer(i64::MIN..=i64::MAX).unwrap_or(0),
        })
    }
}

/// Empty if the settings give none.
pub struct AllowedPrefixes<'a>(Vec<&'a str>);

impl<'a> AllowedPrefixes<'a> {
    pub(crate) fn read(input: Input<'a, '_>) -> Self {
        Self(input.filled_list(|prefix| prefix.name(names::list_item)))
    }

    pub(crate) fn check(&self, key: &str) -> Result<(), String> {
        names::annotation_key(key).map_err(|rule| format!("is not a valid annotation key: {rule}"))?;
        let domain = key.split_once('/').map_or("", |(domain, _)| domain).to_ascii_lowercase();
        let is_under = |parent: &str| {
            domain.strip_suffix(parent).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        };
        let is_protected = (is_under("kubernetes.io") || is_under("k8s.io"))
            && !matches!(&*domain, "app.kubernetes.io" | "scheduler.k8s.io");
        if domain == keys::GROUP {
            Err(format!("is under {}, which the policies keep for themselves", keys::PREFIX))
        } else if self.0.iter().any(|prefix| key.starts_with(prefix)) {
            Ok(())
        } else if !self.0.is_empty() {
            Err(format!("does not start with one of allowedPrefixes: {}", listed(&self.0)))
        } else if is_protected {
            Err(format!(
                "is protected, since it belongs to Kubernetes; to allow it, add {domain}/ to allowedPrefixes"
            ))
        } else {
            Ok(())
        }
    }
}
