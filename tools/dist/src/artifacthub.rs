//! Committed files that follow from the version and each `metadata.yml`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Context;
use anyhow::{Result, ensure};
use chrono::{SecondsFormat, Utc};
use serde_json::{Value, json};

use crate::files::{read, write};
use crate::metadata::{Package, SOURCE, VERSION};

const CHART: &str = "charts/wherewhen/Chart.yaml";

/// The folders of earlier versions are left as they are.
pub fn generate(packages: &[Package], registry: &str, only_check: bool) -> Result<()> {
    let mut files = vec![(PathBuf::from(CHART), with_version(&read(CHART)?))];
    for package in packages {
        let folder = PathBuf::from(format!("artifacthub/{}/{VERSION}", package.name));
        let manifest = folder.join("artifacthub-pkg.yml");
        let earlier = read(&manifest).ok().and_then(|text| serde_saphyr::from_str::<Value>(&text).ok());
        let created = earlier.and_then(|earlier| earlier.get("createdAt").cloned());
        let created = created.unwrap_or_else(|| Utc::now().to_rfc3339_opts(SecondsFormat::Secs, true).into());
        let text = format!(
            "# Written by `make generate` from policies/{}.\n{}",
            package.name,
            to_yaml(&describe(package, registry, &created)?)?
        );
        files.extend([(manifest, text), (folder.join("README.md"), package.readme.clone())]);
    }
    files.retain(|(path, contents)| !read(path).is_ok_and(|existing| existing == *contents));
    let stale: Vec<_> = files.iter().map(|(path, _)| path.display().to_string()).collect();
    ensure!(
        !only_check || stale.is_empty(),
        "these files are stale; run `make generate`: {}",
        stale.join(", ")
    );
    files.iter().try_for_each(|(path, contents)| write(path, contents.as_bytes()))
}

fn with_version(chart: &str) -> String {
    let line = |line: &str| match line.split_once(':') {
        Some((key @ ("version" | "appVersion"), _)) => format!("{key}: {VERSION}\n"),
        _ => format!("{line}\n"),
    };
    chart.lines().map(line).collect()
}

pub fn to_yaml(value: &Value) -> Result<String> {
    Ok(serde_saphyr::to_string(value)?)
}

/// Empty settings need not be valid, so the manifest starts from the README's first example.
fn install_steps(package: &Package, image: &str) -> Result<String> {
    let usage = package.annotation("io.kubewarden.policy.usage")?;
    let example = usage.split("```yaml\n").nth(1).and_then(|rest| rest.split("```").next());
    let settings: Value = serde_saphyr::from_str(example.context("the README has no example of settings")?)?;
    let settings = settings.to_string().replace('\'', r"'\''");
    Ok(format!(
        "Write a manifest for the policy. Then put in your own settings, narrow its `rules`, and keep it from `kube-system` with a `namespaceSelector`. For settings that read the cluster, add `--allow-context-aware`, and put any kind that it leaves out in `contextAwareResources`.\n\n```console\nkwctl scaffold manifest -t ClusterAdmissionPolicy --settings-json '{settings}' registry://{image}\n```\n"
    ))
}

/// What both Artifact Hub and Rancher make a manifest from.
pub fn kubewarden_annotations(package: &Package) -> Result<BTreeMap<&'static str, String>> {
    let metadata = &package.metadata;
    Ok(BTreeMap::from([
        ("kubewarden/mutation", metadata.mutating.to_string()),
        ("kubewarden/resources", package.annotation("io.artifacthub.resources")?.to_owned()),
        ("kubewarden/rules", to_yaml(&json!(metadata.rules))?),
        ("kubewarden/contextAwareResources", to_yaml(&json!(metadata.context_aware_resources))?),
    ]))
}

fn describe(package: &Package, registry: &str, created: &Value) -> Result<Value> {
    let mut annotations = kubewarden_annotations(package)?;
    annotations.insert("kubewarden/questions-ui", package.questions.clone());
    let image = format!("{registry}/{}:v{VERSION}", package.name);
    let mut description = json!({
        "name": package.name,
        "version": VERSION,
        "displayName": package.annotation("io.artifacthub.displayName")?,
        "description": package.annotation("io.kubewarden.policy.description")?,
        "license": package.annotation("io.kubewarden.policy.license")?,
        "keywords": package.keywords()?,
        "createdAt": created,
        "containersImages": [{ "name": "policy", "image": image }],
        "install": install_steps(package, &image)?,
        "annotations": annotations,
    });
    if let (Ok(source), Some(members)) = (package.annotation(SOURCE), description.as_object_mut()) {
        members.extend([
            ("homeURL".to_owned(), json!(source)),
            ("links".to_owned(), json!([{ "name": "source", "url": source }])),
        ]);
    }
    Ok(description)
}
