//! A chart for each policy, as Rancher's picker lists them. It has no templates: the picker makes the manifest from
//! the annotations and the questions.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use crate::artifacthub::{kubewarden_annotations, to_yaml};
use crate::files::write;
use crate::metadata::{Package, VERSION};

pub fn write_all(packages: &[Package], registry: &str, folder: &Path) -> Result<()> {
    for package in packages {
        let (host, repository) = split_address(registry, &package.name);
        let values = json!({
            "global": { "cattle": { "systemDefaultRegistry": host } },
            "module": { "repository": repository, "tag": format!("v{VERSION}") },
        });
        let files = [
            ("Chart.yaml", to_yaml(&chart(package, registry)?)?),
            ("values.yaml", to_yaml(&values)?),
            ("questions.yaml", package.questions.clone()),
            ("README.md", package.readme.clone()),
        ];
        for (name, contents) in files {
            write(&folder.join(&package.name).join(name), contents.as_bytes())?;
        }
    }
    Ok(())
}

/// The host of the policy's module, and its path there.
fn split_address<'r>(registry: &'r str, policy: &str) -> (&'r str, String) {
    match registry.split_once('/') {
        Some((host, path)) => (host, format!("{path}/{policy}")),
        None => (registry, policy.to_owned()),
    }
}

fn chart(package: &Package, registry: &str) -> Result<Value> {
    let (host, repository) = split_address(registry, &package.name);
    let tag = format!("v{VERSION}");
    let mut annotations = kubewarden_annotations(package)?;
    annotations.extend(
        [
            ("catalog.cattle.io/type", "kubewarden-policy"),
            ("catalog.cattle.io/ui-component", "kubewarden"),
            // Keeps it out of the list of charts that can be installed.
            ("catalog.cattle.io/hidden", "true"),
            ("kubewarden/displayName", package.annotation("io.artifacthub.displayName")?),
            ("kubewarden/registry", host),
            ("kubewarden/repository", &repository),
            ("kubewarden/tag", &tag),
        ]
        .map(|(key, value)| (key, value.to_owned())),
    );
    let description = package.annotation("io.kubewarden.policy.description")?;
    let requirement = package.annotation("wherewhen.policy/requires").map(|text| format!(" {text}"));
    Ok(json!({
        "apiVersion": "v2",
        "name": package.name,
        "version": VERSION,
        "appVersion": VERSION,
        "description": format!("{description}{}", requirement.unwrap_or_default()),
        "keywords": package.keywords()?,
        "annotations": annotations,
    }))
}
