//! A policy's `metadata.yml`, in the form that Kubewarden reads from a module.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::files::read;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
pub const SOURCE: &str = "io.kubewarden.policy.source";

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Metadata {
    pub rules: Vec<Value>,
    pub mutating: bool,
    background_audit: bool,
    execution_mode: String,
    pub context_aware_resources: Vec<Value>,
    host_capabilities: Vec<String>,
    pub annotations: BTreeMap<String, String>,
    #[serde(skip_deserializing)]
    protocol_version: String,
}

pub struct Package {
    pub name: String,
    pub metadata: Metadata,
    pub readme: String,
    pub questions: String,
}

impl Package {
    /// Sorted by name.
    pub fn load_all(source_url: Option<&str>) -> Result<Vec<Self>> {
        let folders = std::fs::read_dir("policies")
            .context("cannot read policies/; run this from the repository's root")?;
        let mut folders = folders.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        folders.retain(|folder| folder.is_dir());
        folders.sort();
        folders.iter().map(|folder| Self::load(folder, source_url)).collect()
    }

    fn load(folder: &Path, source_url: Option<&str>) -> Result<Self> {
        let file = folder.join("metadata.yml");
        let mut metadata: Metadata = serde_saphyr::from_str(&read(&file)?)
            .with_context(|| format!("{} is not valid", file.display()))?;
        let name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let readme = read(folder.join("README.md"))?;
        // `kwctl inspect` would print the generator's comments.
        let usage: String = readme.split_inclusive('\n').filter(|line| !line.starts_with("<!--")).collect();
        let added = [
            ("io.kubewarden.policy.title", Some(name.as_str())),
            ("io.kubewarden.policy.version", Some(VERSION)),
            ("io.kubewarden.policy.license", Some(env!("CARGO_PKG_LICENSE"))),
            ("io.kubewarden.policy.usage", Some(&usage)),
            ("io.kubewarden.policy.url", source_url),
            (SOURCE, source_url),
        ];
        metadata
            .annotations
            .extend(added.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?.to_owned()))));
        "v1".clone_into(&mut metadata.protocol_version);
        Ok(Self { name, metadata, readme, questions: read(folder.join("questions-ui.yml"))? })
    }

    pub fn keywords(&self) -> Result<Vec<&str>> {
        Ok(self.annotation("io.artifacthub.keywords")?.split(',').map(str::trim).collect())
    }

    pub fn annotation(&self, key: &str) -> Result<&str> {
        self.metadata
            .annotations
            .get(key)
            .map(|text| text.trim())
            .with_context(|| format!("policies/{}/metadata.yml lacks the annotation {key}", self.name))
    }
}
