//! What a folder holds. People keep other files beside their manifests.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::input::json_text::{children, member};

/// Sorted by path. Hidden entries, links to folders and Kustomize's own files are passed over.
pub fn files_in(folder: &Path, notes: &mut dyn Write) -> io::Result<Vec<PathBuf>> {
    let is_chart = folder.join("Chart.yaml").is_file();
    let mut files = Vec::new();
    for entry in std::fs::read_dir(folder)? {
        let entry = entry?;
        let path = entry.path();
        let name = entry.file_name().to_string_lossy().to_lowercase();
        if name.starts_with('.') || name.starts_with("kustomization.") {
            continue;
        } else if is_chart && name == "templates" {
            writeln!(notes, "note: {} is skipped, since helm template must render it first", path.display())?;
        } else if entry.file_type()?.is_dir() {
            files.extend(files_in(&path, notes)?);
        } else if [".yaml", ".yml", ".json"].iter().any(|ending| name.ends_with(ending)) {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}

/// Generous, so that a manifest which lacks a part is an error and is not skipped.
pub fn is_meant_as_manifest(json: &str) -> bool {
    let has_any = |json: &str, keys: &[&str]| keys.iter().any(|key| member(json, key).is_some());
    let is_object = |json: &str| {
        has_any(json, &["apiVersion", "kind"]) && has_any(json, &["metadata", "spec", "items", "data"])
    };
    if json.starts_with('[') { children(json).any(is_object) } else { is_object(json) }
}
