use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

pub fn read(path: impl AsRef<Path>) -> Result<String> {
    let path = path.as_ref();
    // A checkout with CRLF must give the same modules.
    Ok(std::fs::read_to_string(path)
        .with_context(|| format!("cannot read {}", path.display()))?
        .replace("\r\n", "\n"))
}

/// Leaves an identical file alone, and never shows a reader half of a new one.
pub fn write(path: &Path, contents: &[u8]) -> Result<()> {
    if std::fs::read(path).is_ok_and(|existing| existing == contents) {
        return Ok(());
    }
    let partial = path.with_extension("partial");
    let written = path
        .parent()
        .map_or(Ok(()), std::fs::create_dir_all)
        .and_then(|()| std::fs::write(&partial, contents));
    written
        .and_then(|()| std::fs::rename(&partial, path))
        .with_context(|| format!("cannot write {}", path.display()))
}

pub fn sha256(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// As `sha256sum --check` reads it.
pub fn checksum_list(by_file: &BTreeMap<String, String>) -> String {
    by_file.iter().map(|(file, sum)| format!("{sum}  {file}\n")).collect::<Vec<_>>().concat()
}
