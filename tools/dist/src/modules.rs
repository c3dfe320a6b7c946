//! The contents of `dist/`.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::json;
use wasm_encoder::{CustomSection, Section};

use crate::files::{checksum_list, sha256, write};
use crate::metadata::{Package, SOURCE};
use crate::sbom;

pub fn write_all(packages: &[Package], built: &Path, dist: &Path) -> Result<()> {
    let mut checksums = BTreeMap::new();
    for package in packages {
        let source = built.join(format!("{}.wasm", package.name.replace('-', "_")));
        let mut module =
            std::fs::read(&source).with_context(|| format!("cannot read {}", source.display()))?;
        // What `kwctl annotate` does.
        CustomSection {
            name: "io.kubewarden.metadata".into(),
            data: serde_json::to_vec(&package.metadata)?.into(),
        }
        .append_to(&mut module);
        let file = format!("{}.wasm", package.name);
        write(&dist.join(&file), &module)?;
        write(&dist.join(format!("oci/{}.json", package.name)), oci_annotations(package).as_bytes())?;
        checksums.insert(file, sha256(&module));
    }
    let sbom = format!("{:#}\n", sbom::describe(packages, &checksums)?);
    write(&dist.join(sbom::FILE), sbom.as_bytes())?;
    checksums.insert(sbom::FILE.to_owned(), sha256(sbom.as_bytes()));
    write(&dist.join("SHA256SUMS"), checksum_list(&checksums).as_bytes())
}

/// What `kwctl push` puts on the manifest, as a file for `oras push --annotation-file`.
fn oci_annotations(package: &Package) -> String {
    let one_liners = package.metadata.annotations.iter().filter(|(_, text)| text.lines().count() <= 1);
    let mut annotations: BTreeMap<_, _> = one_liners.map(|(key, text)| (key.as_str(), text.trim())).collect();
    annotations.extend(annotations.get(SOURCE).map(|source| ("org.opencontainers.image.source", *source)));
    // Otherwise oras stamps the time, and the same module would get a new digest with each push.
    annotations.insert("org.opencontainers.image.created", "1970-01-01T00:00:00Z");
    format!("{:#}\n", json!({ "$manifest": annotations }))
}
