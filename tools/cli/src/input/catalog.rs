//! The kinds that there are, and what people call them.

use anyhow::{Context, Result};
use serde_json::Value;
use wherewhen_shared::kubernetes::cluster::Kind;
use wherewhen_shared::kubernetes::request::group_of;
use wherewhen_shared::text::message::{hint, quote};

use crate::input::documents::text_at;
use crate::input::kinds::{Kinds, Resource};

/// Files do not say these.
const SHORT_NAMES: [(&str, &str); 10] = [
    ("Application", "app"),
    ("CronJob", "cj"),
    ("DaemonSet", "ds"),
    ("Deployment", "deploy"),
    ("HorizontalPodAutoscaler", "hpa"),
    ("Namespace", "ns"),
    ("Pod", "po"),
    ("ReplicaSet", "rs"),
    ("ScaledObject", "so"),
    ("StatefulSet", "sts"),
];

#[derive(Clone)]
pub struct Served {
    pub api_version: String,
    pub kind: String,
    pub resource: Resource,
    pub short_names: Vec<String>,
}

impl Served {
    pub fn group(&self) -> &str {
        group_of(&self.api_version)
    }

    fn is_called(&self, word: &str) -> bool {
        let (name, group) = word.split_once('.').map_or((word, None), |(name, group)| (name, Some(group)));
        let mut names = [&self.kind, &self.resource.plural].into_iter().chain(&self.short_names);
        names.any(|known| known.eq_ignore_ascii_case(name)) && group.is_none_or(|group| group == self.group())
    }
}

/// Each kind once, at its preferred version.
#[derive(Clone, Default)]
pub struct Catalog(Vec<Served>);

impl Catalog {
    pub fn add_kind_of(&mut self, object: &Value, kinds: &Kinds) {
        let [api_version, kind] = ["/apiVersion", "/kind"].map(|at| text_at(object, at).to_owned());
        let short_names =
            SHORT_NAMES.iter().filter(|(known, _)| *known == kind).map(|(_, name)| (*name).to_owned());
        self.add(Served {
            short_names: short_names.collect(),
            resource: kinds.resource_of(object),
            api_version,
            kind,
        });
    }

    pub fn add(&mut self, served: Served) {
        if self.get(served.group(), &served.kind).is_none() {
            self.0.push(served);
        }
    }

    pub fn all(&self) -> &[Served] {
        &self.0
    }

    pub fn get(&self, group: &str, kind: &str) -> Option<&Served> {
        self.0.iter().find(|served| served.kind == kind && served.group() == group)
    }

    pub fn at_version(&self, Kind { api_version, kind }: Kind<'_>) -> Result<Served> {
        let served = self.get(group_of(api_version), kind);
        let served = served.with_context(|| format!("the cluster has no kind {kind} ({api_version})"))?;
        Ok(Served { api_version: api_version.to_owned(), ..served.clone() })
    }

    /// As kubectl takes it: `deploy`, `Deployment` or `deployments.apps`. The error is what to add to "no kind".
    pub fn called(&self, word: &str) -> Result<&Served, String> {
        self.0.iter().find(|served| served.is_called(word)).ok_or_else(|| {
            format!("{}{}", quote(word), hint(word, self.0.iter().map(|served| served.kind.to_lowercase())))
        })
    }
}
