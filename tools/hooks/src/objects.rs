//! The objects that the release's policies have annotated, and restoring them.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use anyhow::{Context, Result};
use futures::{StreamExt, stream};
use k8s_openapi::api::core::v1::Namespace;
use kube::ResourceExt;
use kube::api::{Api, ListParams};
use serde_json::json;
use wherewhen_client::{Lean, Listing, Pace, Resource, title};
use wherewhen_installed::{InstallAnnotations, InstallId, Request, Sent, Subject, split_resource};
use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::selector::{self, Selector};

use crate::policy::{self, Policy};
use crate::release::Release;

/// The most objects that a message names.
const LISTED: usize = 20;

type Labels = BTreeMap<String, String>;

/// One install's annotations on one object.
pub struct Annotated {
    install: InstallId,
    pub has_baseline: bool,
    /// As `deployments.apps`.
    resource_name: String,
    resource: Resource,
    namespace: String,
    name: String,
    labels: Labels,
    namespace_labels: Option<Labels>,
    /// Why the last patch failed.
    refusal: Option<String>,
}

fn matches(selector: Json<'_>, labels: &Labels) -> bool {
    let labels = labels.iter().map(|(key, value)| (key.as_str(), value.as_str()));
    !Selector::rules_out(selector, &selector::Labels::new(labels))
}

impl Annotated {
    fn enclosing_namespace(&self) -> &str {
        if self.resource_name == "namespaces" { &self.name } else { &self.namespace }
    }

    /// Whether a patch of the object reaches this policy, which then gives its values back.
    pub fn is_restorable_by(&self, policy: &Policy) -> bool {
        let request = Request {
            is_namespaced: Some(!self.namespace.is_empty()),
            ..Request::update_of(&self.resource_name)
        };
        let subject = Subject {
            namespace: self.enclosing_namespace(),
            object_matches: &|selector| Some(matches(selector, &self.labels)),
            namespace_matches: &|selector| Some(matches(selector, self.namespace_labels.as_ref()?)),
        };
        policy.install().as_ref() == Some(&self.install)
            && !policy.is_monitoring()
            && policy.webhook.is_sent(request, subject) != Sent::No
    }

    fn title(&self) -> String {
        title(&self.resource_name, &self.namespace, &self.name)
    }
}

pub fn listing(objects: &[Annotated]) -> String {
    let line = |object: &Annotated| {
        let refusal = object.refusal.as_ref().map(|cause| format!(": {cause}")).unwrap_or_default();
        format!("  {}, held by {}{refusal}\n", object.title(), object.install)
    };
    let mut text: String = objects.iter().take(LISTED).map(line).collect();
    if objects.len() > LISTED {
        text += &format!("  and {} more\n", objects.len() - LISTED);
    }
    text
}

/// Those that these policies can still reach. Another release may use the same instance elsewhere.
pub async fn find(release: &Release, policies: &[Policy]) -> Result<Vec<Annotated>> {
    let namespaces = Api::<Namespace>::all(release.client.clone()).list(&ListParams::default()).await;
    let namespaces = namespaces.context("cannot list the namespaces")?.into_iter();
    let namespaces: BTreeMap<_, _> = namespaces.map(|one| (one.name_any(), one.labels().clone())).collect();

    let installs = policies.iter().filter(|policy| policy.install().is_some());
    let mut found = Vec::new();
    for name in installs.flat_map(policy::annotated_resources).collect::<BTreeSet<_>>() {
        let Some(resource) = Resource::discover(&release.client, split_resource(&name)).await? else {
            continue;
        };
        let mut objects = Listing::of(resource.clone());
        while let Some(Lean { metadata, .. }) =
            objects.next().await.with_context(|| format!("cannot list {name}"))?
        {
            if resource.is_never_patched(&metadata) {
                continue;
            }
            let annotations =
                metadata.annotations.iter().flatten().map(|(key, value)| (key.as_str(), value.as_str()));
            for annotations in InstallAnnotations::all_in(&annotations.collect()) {
                let mut one = Annotated {
                    install: annotations.id,
                    has_baseline: annotations.baseline.is_some(),
                    resource_name: name.clone(),
                    resource: resource.clone(),
                    namespace: metadata.namespace.clone().unwrap_or_default(),
                    name: metadata.name.clone().unwrap_or_default(),
                    labels: metadata.labels.clone().unwrap_or_default(),
                    namespace_labels: None,
                    refusal: None,
                };
                one.namespace_labels = namespaces.get(one.enclosing_namespace()).cloned();
                if policies.iter().any(|policy| one.is_restorable_by(policy)) {
                    found.push(one);
                }
            }
        }
    }
    Ok(found)
}

/// Patches the objects that these drained policies have annotated, until none has a baseline.
/// Gives those that still do, when the time is up.
pub async fn restore(
    release: &Release,
    policies: &[Policy],
    is_wanted: impl Fn(&Annotated) -> bool,
) -> Result<Vec<Annotated>> {
    let mut pace = Pace::new(release.limits.rate, Instant::now());
    let mut objects = find(release, policies).await?;
    objects.retain(&is_wanted);
    loop {
        let in_time =
            stream::iter(&objects).take_while(|_| std::future::ready(Instant::now() < release.deadline));
        let patches = in_time.map(|object| {
            let now = Instant::now();
            let wait = pace.wait(now);
            pace.spend(now);
            async move {
                tokio::time::sleep(wait).await;
                match object.resource.patch(&object.namespace, &object.name, json!({}), false).await {
                    Ok(_) => None,
                    Err(kube::Error::Api(status)) => Some((object.title(), status.message)),
                    Err(other) => Some((object.title(), other.to_string())),
                }
            }
        });
        let refusals: BTreeMap<_, _> = patches
            .buffer_unordered(release.limits.concurrency)
            .filter_map(std::future::ready)
            .collect()
            .await;

        objects = find(release, policies).await?;
        objects.retain(|object| object.has_baseline && is_wanted(object));
        if objects.is_empty() || !release.pause().await {
            objects.iter_mut().for_each(|object| object.refusal = refusals.get(&object.title()).cloned());
            return Ok(objects);
        }
    }
}
