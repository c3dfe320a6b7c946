//! The objects that the release's policies have stamped, and restoring them.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use anyhow::{Context, Result};
use futures::{StreamExt, stream};
use k8s_openapi::api::core::v1::Namespace;
use kube::ResourceExt;
use kube::api::{Api, ListParams};
use serde_json::json;

use super::policy::Policy;
use super::release::Release;
use crate::install::{Install, InstallId, Labels};
use crate::job::Objects;
use crate::lean::Metadata;
use crate::listing::Listing;
use crate::object::Key;
use crate::pace::Pace;
use crate::resource::{Resource, Wanted};

/// The most objects that a message names.
const LISTED: usize = 20;

/// One install's stamp on one object.
pub struct Holding {
    pub holder: InstallId,
    pub has_baseline: bool,
    resource_name: String,
    resource: Resource,
    key: Key,
    labels: Labels,
    namespace_labels: Option<Labels>,
    /// Why the last patch failed.
    refusal: Option<String>,
}

impl Holding {
    pub fn is_within_reach_of(&self, install: &Install) -> bool {
        install.id == self.holder
            && install.can_restore(&self.resource_name, &self.labels, self.namespace_labels.as_ref())
    }

    fn line(&self) -> String {
        let refusal = self.refusal.as_ref().map(|cause| format!(": {cause}")).unwrap_or_default();
        format!("  {}, held by {}{refusal}\n", self.key.title(&self.resource_name), self.holder)
    }
}

pub fn listing(holdings: &[Holding]) -> String {
    let mut text: String = holdings.iter().take(LISTED).map(Holding::line).collect();
    if holdings.len() > LISTED {
        text += &format!("  and {} more\n", holdings.len() - LISTED);
    }
    text
}

/// The stamps of these policies that they can still reach. Another release may use the same instance elsewhere.
pub async fn find(release: &Release<'_>, policies: &[Policy]) -> Result<Vec<Holding>> {
    let installs: Vec<_> = policies.iter().filter_map(|policy| policy.install.as_ref()).collect();
    let is_ours = |holding: &Holding| installs.iter().any(|install| holding.is_within_reach_of(install));
    let namespaces = Api::<Namespace>::all(release.client.clone()).list(&ListParams::default()).await;
    let namespaces = namespaces.context("cannot list the namespaces")?.into_iter();
    let namespaces: BTreeMap<_, _> = namespaces.map(|one| (one.name_any(), one.labels().clone())).collect();

    let mut holdings = Vec::new();
    for name in policies.iter().flat_map(Policy::resources_with_records).collect::<BTreeSet<_>>() {
        let wanted = Wanted { name: name.clone(), holds_rules: false };
        let Some(resource) = wanted.discover(&release.client).await? else { continue };
        let mut objects = Listing::of(resource.api::<Metadata>(""));
        while let Some(object) = objects.next().await.with_context(|| format!("cannot list {name}"))? {
            holdings.extend(on_object(&name, &resource, &object, &namespaces).into_iter().filter(is_ours));
        }
    }
    Ok(holdings)
}

fn on_object(
    name: &str,
    resource: &Resource,
    object: &Metadata,
    namespaces: &BTreeMap<String, Labels>,
) -> Vec<Holding> {
    let key = Key::of(0, &object.metadata);
    let stamps = resource.summarise(object).into_iter().flat_map(|summary| summary.stamps);
    let holdings = stamps.map(|stamp| Holding {
        holder: stamp.install,
        has_baseline: stamp.has_baseline,
        resource_name: name.to_owned(),
        resource: resource.clone(),
        key: key.clone(),
        labels: object.metadata.labels.clone().unwrap_or_default(),
        namespace_labels: namespaces.get(key.enclosing_namespace(name)).cloned(),
        refusal: None,
    });
    holdings.collect()
}

/// Patches the objects that these drained policies have stamped, until none has a baseline.
/// Gives those that still do, when the time is up.
pub async fn restore(
    release: &Release<'_>,
    policies: &[Policy],
    is_wanted: impl Fn(&Holding) -> bool,
) -> Result<Vec<Holding>> {
    let mut pace = Pace::new(release.args.rate, Instant::now());
    let mut holdings = find(release, policies).await?;
    holdings.retain(&is_wanted);
    loop {
        let paced =
            stream::iter(&mut holdings).take_while(|_| std::future::ready(Instant::now() < release.deadline));
        let paced = paced.map(|holding| {
            let now = Instant::now();
            let wait = pace.wait(now);
            pace.spend(now);
            async move {
                tokio::time::sleep(wait).await;
                let patched = holding.resource.patch(&holding.key, json!({}), false).await;
                holding.refusal = patched.err().map(|error| match error {
                    kube::Error::Api(status) => status.message,
                    other => other.to_string(),
                });
            }
        });
        paced.buffer_unordered(release.args.concurrency.into()).count().await;

        let refused = holdings
            .into_iter()
            .filter_map(|holding| Some(((holding.resource_name, holding.key), holding.refusal?)));
        let refusals: BTreeMap<_, _> = refused.collect();
        holdings = find(release, policies).await?;
        holdings.retain(|holding| holding.has_baseline && is_wanted(holding));
        if holdings.is_empty() || !release.pause().await {
            for holding in &mut holdings {
                holding.refusal =
                    refusals.get(&(holding.resource_name.clone(), holding.key.clone())).cloned();
            }
            return Ok(holdings);
        }
    }
}
