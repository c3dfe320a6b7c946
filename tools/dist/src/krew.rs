//! The checksums of the CLI's archives, and the manifest with which krew installs them.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::artifacthub::to_yaml;
use crate::files::{checksum_list, sha256, write};
use crate::metadata::VERSION;

/// `folder` holds what `tools/scripts/package-cli.sh` makes.
pub fn write_all(folder: &Path, source_url: &str) -> Result<()> {
    ensure!(!source_url.is_empty(), "krew downloads the CLI from the project's releases, so give SOURCE_URL");
    let prefix = format!("wherewhen-v{VERSION}-");
    let entries = std::fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
    let mut checksums = BTreeMap::new();
    let mut platforms = BTreeMap::new();
    for entry in entries {
        let path = entry?.path();
        let file = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let system =
            file.strip_prefix(&prefix).and_then(|rest| rest.strip_suffix(".tar.gz")?.split_once('-'));
        let Some((os, arch)) = system else { continue };
        let checksum = sha256(&std::fs::read(&path)?);
        let platform = json!({
            "selector": { "matchLabels": { "os": os, "arch": arch } },
            "uri": format!("{source_url}/releases/download/v{VERSION}/{file}"),
            "sha256": checksum,
            "bin": if os == "windows" { "wherewhen.exe" } else { "wherewhen" },
        });
        platforms.insert(file.clone(), platform);
        checksums.insert(file, checksum);
    }
    ensure!(!platforms.is_empty(), "{} has no {prefix}OS-ARCH.tar.gz", folder.display());
    let manifest = json!({
        "apiVersion": "krew.googlecontainertools.github.com/v1alpha2",
        "kind": "Plugin",
        "metadata": { "name": "wherewhen" },
        "spec": {
            "version": format!("v{VERSION}"),
            "homepage": source_url,
            "shortDescription": "Explain and forecast wherewhen's policies",
            "description": "Shows why a workload is asleep, scaled or placed as it is, and what the rules will do next.",
            "platforms": platforms.into_values().collect::<Value>(),
        },
    });
    write(&folder.join("SHA256SUMS-cli"), checksum_list(&checksums).as_bytes())?;
    write(&folder.join("krew-wherewhen.yaml"), to_yaml(&manifest)?.as_bytes())
}
