//! The one place that reads input: Kubernetes objects from files as people save them.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
pub use wherewhen_shared::json::text_at;

use crate::yaml;

pub struct Document {
    /// As `app.yaml, document 2 (line 14)`.
    pub source: String,
    pub object: Value,
}

/// Every object in these files and folders, in order. `-` is standard input.
pub fn load(paths: &[PathBuf]) -> Result<Vec<Document>> {
    load_with_notes(paths, &mut std::io::sink())
}

pub(crate) fn load_with_notes(paths: &[PathBuf], notes: &mut dyn Write) -> Result<Vec<Document>> {
    let mut documents = Vec::new();
    for path in paths {
        if path.as_os_str() == "-" {
            let mut bytes = Vec::new();
            std::io::stdin().read_to_end(&mut bytes).context("cannot read standard input")?;
            documents.extend(parse_with_notes("standard input", &bytes, notes)?);
            continue;
        }
        let files = files_in(path).with_context(|| format!("cannot read {}", path.display()))?;
        ensure!(!files.is_empty(), "{} holds no .yaml, .yml or .json file", path.display());
        for file in files {
            let bytes = std::fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
            documents.extend(parse_with_notes(&file.display().to_string(), &bytes, notes)?);
        }
    }
    Ok(documents)
}

/// Sorted by path. Hidden entries, links to folders and Kustomize's own files are passed over.
fn files_in(path: &Path) -> std::io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    for entry in std::fs::read_dir(path)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        if name.starts_with('.') || name.starts_with("kustomization.") {
            continue;
        } else if entry.file_type()?.is_dir() {
            files.extend(files_in(&entry.path())?);
        } else if [".yaml", ".yml", ".json"].iter().any(|ending| name.ends_with(ending)) {
            files.push(entry.path());
        }
    }
    files.sort();
    Ok(files)
}

pub fn parse(file: &str, bytes: &[u8]) -> Result<Vec<Document>> {
    parse_with_notes(file, bytes, &mut std::io::sink())
}

fn parse_with_notes(file: &str, bytes: &[u8], notes: &mut dyn Write) -> Result<Vec<Document>> {
    let text = decode(bytes).with_context(|| file.to_owned())?;
    let mut documents = Vec::new();
    let mut number = 0;
    for (line, chunk) in split(&text) {
        let source = |number: usize| format!("{file}, document {number} (line {line})");
        let mut remarks = Vec::new();
        let values = parse_chunk(chunk, line, &mut remarks).with_context(|| source(number + 1))?;
        for remark in remarks {
            writeln!(notes, "note: {file}: {remark}")?;
        }
        for value in values.into_iter().filter(|value| !value.is_null()) {
            number += 1;
            flatten(value, source(number), &mut documents)?;
        }
    }
    Ok(documents)
}

/// Windows PowerShell redirects to UTF-16.
fn decode(bytes: &[u8]) -> Result<String> {
    let wide = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16(&rest.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
            .context("it is not valid UTF-16")
    };
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => wide(rest, u16::from_le_bytes)?,
        [0xfe, 0xff, rest @ ..] => wide(rest, u16::from_be_bytes)?,
        _ => String::from_utf8(bytes.to_vec()).context("it is not UTF-8 text; save it as UTF-8")?,
    };
    // Files that were joined with `cat` have a byte order mark each.
    Ok(text
        .trim_start_matches('\u{feff}')
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace("\n\u{feff}", "\n"))
}

/// Cuts before each `---` line, as kubectl does, and gives each piece with its first line's number.
fn split(text: &str) -> Vec<(usize, &str)> {
    let (mut chunks, mut start, mut first_line, mut offset) = (Vec::new(), 0, 1, 0);
    let mut has_content = false;
    for (line, number) in text.split_inclusive('\n').zip(1..) {
        let is_separator =
            line.strip_prefix("---").is_some_and(|rest| rest.chars().next().is_none_or(char::is_whitespace));
        // A directive such as `%YAML 1.1` belongs to the document after it.
        if is_separator && has_content {
            chunks.extend(text.get(start..offset).map(|chunk| (first_line, chunk)));
            (start, first_line) = (offset, number);
        }
        has_content |= !line.starts_with(['%', '#', '\n']);
        offset += line.len();
    }
    chunks.extend(text.get(start..).map(|chunk| (first_line, chunk)));
    chunks
}

fn parse_chunk(chunk: &str, first_line: usize, notes: &mut Vec<String>) -> Result<Vec<Value>> {
    if chunk.trim_start().starts_with(['{', '['])
        && let Ok(values) = serde_json::Deserializer::from_str(chunk).into_iter().collect()
    {
        return Ok(values);
    }
    yaml::parse(chunk, first_line, notes).context("not valid YAML or JSON")
}

/// Unwraps a `List` or an array, and checks that what remains is an object.
fn flatten(mut value: Value, source: String, documents: &mut Vec<Document>) -> Result<()> {
    let kind = value.get("kind").and_then(Value::as_str).unwrap_or_default().to_owned();
    let items = match value.get_mut("items") {
        Some(items) if kind.ends_with("List") && (items.is_array() || items.is_null()) => Some(items.take()),
        _ => value.is_array().then(|| value.take()),
    };
    if let Some(mut items) = items {
        for (item, position) in items.as_array_mut().into_iter().flatten().zip(0..) {
            // The API's own lists, such as a PodList, say the type only once.
            if let (Some(item), Some(item_kind)) =
                (item.as_object_mut(), kind.strip_suffix("List").filter(|kind| !kind.is_empty()))
            {
                item.entry("kind").or_insert(item_kind.into());
                item.entry("apiVersion").or_insert(value.get("apiVersion").cloned().unwrap_or_default());
            }
            flatten(item.take(), format!("{source}, items[{position}]"), documents)?;
        }
        return Ok(());
    }
    ensure!(value.is_object(), "{source}: a Kubernetes object is a map, and this is not");
    ensure!(
        !kind.is_empty() || !value.get("policies").is_some_and(Value::is_object),
        "{source}: these are chart values, which the chart must render first: helm template wherewhen CHART -f VALUES | wherewhen check -p -"
    );
    for key in ["apiVersion", "kind"] {
        ensure!(
            value.get(key).and_then(Value::as_str).is_some_and(|text| !text.is_empty()),
            "{source}: it has no {key}"
        );
    }
    let Some(metadata) = value.get_mut("metadata").and_then(Value::as_object_mut) else {
        bail!("{source}: it has no metadata")
    };
    for key in ["name", "namespace"] {
        if let Some(number) = metadata.get_mut(key).filter(|name| name.is_u64()) {
            *number = number.to_string().into();
        }
    }
    ensure!(
        ["name", "generateName"].iter().any(|key| metadata.get(*key).is_some_and(Value::is_string)),
        "{source}: it has no metadata.name"
    );
    documents.push(Document { source, object: value });
    Ok(())
}

/// As kubectl prints it: keys sorted, and nothing folded.
pub fn to_yaml(object: &Value) -> Result<String> {
    let options = serde_saphyr::ser_options! { compact_list_indent: true, min_fold_chars: usize::MAX, folded_wrap_chars: usize::MAX };
    Ok(serde_saphyr::to_string_with_options(object, options)?)
}
