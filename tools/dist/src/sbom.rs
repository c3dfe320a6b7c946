//! A CycloneDX bill of materials for the modules.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::metadata::{Package, VERSION};

pub const FILE: &str = "sbom.cdx.json";

/// It holds no time and no path, so that it is as reproducible as the modules.
pub fn describe(packages: &[Package], checksums: &BTreeMap<String, String>) -> Result<Value> {
    let (mut modules, mut libraries, mut dependencies) = (Vec::new(), BTreeMap::new(), Vec::new());
    for Package { name, .. } in packages {
        let file = format!("{name}.wasm");
        let mut used = BTreeSet::new();
        for [name, version, license] in crates_in(name)? {
            let purl = format!("pkg:cargo/{name}@{version}");
            let licenses = [json!({ "expression": license.replace('/', " OR ") })];
            libraries.insert(purl.clone(), json!({ "type": "library", "bom-ref": purl, "purl": purl, "name": name, "version": version, "licenses": licenses }));
            used.insert(purl);
        }
        let hashes = [json!({ "alg": "SHA-256", "content": checksums.get(&file) })];
        modules.push(json!({ "type": "application", "bom-ref": file, "name": file, "version": VERSION, "hashes": hashes }));
        dependencies.push(json!({ "ref": file, "dependsOn": used }));
    }
    modules.extend(libraries.into_values());
    Ok(json!({
        "bomFormat": "CycloneDX",
        "specVersion": "1.5",
        "version": 1,
        "metadata": { "component": { "type": "application", "name": "wherewhen", "version": VERSION } },
        "components": modules,
        "dependencies": dependencies,
    }))
}

/// Name, version and licence. Unlike `cargo metadata`, `cargo tree` resolves features for the one package.
fn crates_in(package: &str) -> Result<Vec<[String; 3]>> {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    command.args([
        "tree",
        "--locked",
        "--target=wasm32-wasip1",
        "--edges=normal,no-proc-macro",
        "--prefix=none",
        "--color=never",
        "--format={l}|{p}",
        "-p",
        package,
    ]);
    let output = command.output().context("cannot run cargo tree")?;
    ensure!(output.status.success(), "cargo tree failed: {}", String::from_utf8_lossy(&output.stderr));
    let entry = |line: &str| {
        let (license, package) = line.split_once('|')?;
        let mut words = package.split(' ');
        Some([words.next()?, words.next()?.strip_prefix('v')?, license].map(str::to_owned))
    };
    String::from_utf8(output.stdout)?
        .lines()
        .map(|line| entry(line).with_context(|| format!("cannot read cargo tree's line {line:?}")))
        .collect()
}
