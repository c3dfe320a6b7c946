//! The objects that the release's policies have written to, and patching them.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use anyhow::{Context, Result};
use futures::{StreamExt, stream};
use k8s_openapi::api::core::v1::Namespace;
use kube::ResourceExt;
use kube::api::ListParams;
use serde_json::json;
use wherewhen_client::{Lean, Listing, Pace, Resource, title};
use wherewhen_installed::{InstallAnnotations, InstallId, Request, Sent, Subject, split_resource};
use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::selector::{self, Selector};

use crate::policy::Policy;
use crate::release::Release;

/// The most objects that a message names.
const LISTED: usize = 10;

type Labels = BTreeMap<String, String>;

#[derive(Clone)]
pub struct Object {
    /// As `deployments.apps`.
    resource_name: String,
    resource: Resource,
    namespace: String,
    name: String,
    labels: Labels,
    namespace_labels: Option<Labels>,
}

/// One install's annotations on one object.
pub struct Annotated {
    object: Object,
    install: InstallId,
    pub has_baseline: bool,
    /// Why the last patch failed.
    refusal: Option<String>,
}

fn matches(selector: Json<'_>, labels: &Labels) -> bool {
    let labels = labels.iter().map(|(key, value)| (key.as_str(), value.as_str()));
    !Selector::rules_out(selector, &selector::Labels::new(labels))
}

impl Object {
    fn enclosing_namespace(&self) -> &str {
        if self.resource_name == "namespaces" { &self.name } else { &self.namespace }
    }

    /// Whether a patch of the object may reach this policy.
    pub fn is_sent_to(&self, policy: &Policy) -> bool {
        let request = Request {
            is_namespaced: Some(!self.namespace.is_empty()),
            ..Request::update_of(&self.resource_name)
        };
        let subject = Subject {
            namespace: self.enclosing_namespace(),
            // The hooks patch only what a policy has annotated.
            is_annotated: true,
            object_matches: &|selector| Some(matches(selector, &self.labels)),
            namespace_matches: &|selector| Some(matches(selector, self.namespace_labels.as_ref()?)),
        };
        policy.webhook.is_sent(request, subject) != Sent::No
    }

    pub fn title(&self) -> String {
        title(&self.resource_name, &self.namespace, &self.name)
    }
}

impl Annotated {
    /// Whether this policy would give the object its values back.
    pub fn is_restorable_by(&self, policy: &Policy) -> bool {
        policy.annotated_resources.contains(&self.object.resource_name)
            && policy.install().as_ref() == Some(&self.install)
            && self.object.is_sent_to(policy)
    }

    pub fn describe(&self) -> String {
        let refusal = self.refusal.as_ref().map(|cause| format!(" ({cause})")).unwrap_or_default();
        format!("{}, held by {}{refusal}", self.object.title(), self.install)
    }
}

/// The first few, in one line.
pub fn listing<T>(objects: &[T], describe: impl Fn(&T) -> String) -> String {
    let mut items: Vec<_> = objects.iter().take(LISTED).map(describe).collect();
    if objects.len() > LISTED {
        items.push(format!("and {} more", objects.len() - LISTED));
    }
    items.join("; ")
}

/// Shows each object of these resources, with its annotations.
pub async fn visit(
    release: &Release,
    resources: BTreeSet<String>,
    mut visitor: impl FnMut(Object, &BTreeMap<&str, &str>),
) -> Result<()> {
    let namespaces = release.objects::<Namespace>(None).list(&ListParams::default()).await?;
    let namespaces: BTreeMap<_, _> = namespaces.iter().map(|one| (one.name_any(), one.labels())).collect();
    for name in resources {
        let Some(resource) = Resource::discover(&release.client, split_resource(&name)).await? else {
            continue;
        };
        let mut listing = Listing::of(resource.clone());
        while let Some(Lean { metadata, .. }) =
            listing.next().await.with_context(|| format!("cannot list {name}"))?
        {
            if resource.is_never_patched(&metadata) {
                continue;
            }
            let mut object = Object {
                resource_name: name.clone(),
                resource: resource.clone(),
                namespace: metadata.namespace.unwrap_or_default(),
                name: metadata.name.unwrap_or_default(),
                labels: metadata.labels.unwrap_or_default(),
                namespace_labels: None,
            };
            object.namespace_labels = namespaces.get(object.enclosing_namespace()).copied().cloned();
            let annotations = metadata.annotations.iter().flatten();
            visitor(object, &annotations.map(|(key, value)| (key.as_str(), value.as_str())).collect());
        }
    }
    Ok(())
}

/// Those that these policies can reach. Another release may use the same instance elsewhere.
pub async fn find(release: &Release, policies: &[Policy]) -> Result<Vec<Annotated>> {
    let resources = policies.iter().flat_map(|policy| policy.annotated_resources.clone()).collect();
    let mut found = Vec::new();
    let collect = |object: Object, annotations: &BTreeMap<&str, &str>| {
        for InstallAnnotations { id, baseline, .. } in InstallAnnotations::all_in(annotations) {
            let one = Annotated {
                object: object.clone(),
                install: id,
                has_baseline: baseline.is_some(),
                refusal: None,
            };
            if policies.iter().any(|policy| one.is_restorable_by(policy)) {
                found.push(one);
            }
        }
    };
    visit(release, resources, collect).await?;
    Ok(found)
}

/// Sends each an empty patch, for as long as there is time. Gives the refusals, by title.
pub async fn patch_all(
    release: &Release,
    objects: impl Iterator<Item = &Object>,
) -> BTreeMap<String, String> {
    let mut pace = Pace::new(release.limits.rate, Instant::now());
    let in_time = stream::iter(objects).take_while(|_| std::future::ready(Instant::now() < release.deadline));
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
    patches.buffer_unordered(release.limits.concurrency).filter_map(std::future::ready).collect().await
}

/// Patches the objects that these drained policies have annotated, until none has a baseline.
/// Gives those that still do, when the time is up.
pub async fn restore(
    release: &Release,
    policies: &[Policy],
    is_wanted: impl Fn(&Annotated) -> bool,
) -> Result<Vec<Annotated>> {
    let mut objects = find(release, policies).await?;
    objects.retain(&is_wanted);
    loop {
        let refusals = patch_all(release, objects.iter().map(|one| &one.object)).await;
        objects = find(release, policies).await?;
        objects.retain(|one| one.has_baseline && is_wanted(one));
        if objects.is_empty() || !release.pause().await {
            objects.iter_mut().for_each(|one| one.refusal = refusals.get(&one.object.title()).cloned());
            return Ok(objects);
        }
    }
}
