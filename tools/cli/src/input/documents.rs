//! The one place that reads input: Kubernetes objects from files as people save them.

use std::borrow::Cow;
use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use serde::de::IgnoredAny;
use serde_json::Value;
pub use wherewhen_shared::json::text_at;

use crate::input::packed::Packed;
use crate::input::yaml;

/// Of the files behind one flag.
const MOST_INPUT_BYTES: u64 = 64 << 20;
/// The API server's limit on a request.
const MOST_OBJECT_BYTES: usize = 3 << 20;

type Visit<'v> = &'v mut dyn FnMut(Document);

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
    visit_all(paths, notes, &mut |document| documents.push(document))?;
    Ok(documents)
}

/// Objects with their sources, and the few that say something about the others.
#[derive(Default)]
pub(crate) struct Inputs {
    pub objects: Vec<(String, Packed)>,
    /// The policies, and the CustomResourceDefinitions without their schemas.
    pub definitions: Vec<Document>,
}

pub(crate) fn load_packed(paths: &[PathBuf], notes: &mut dyn Write) -> Result<Inputs> {
    let mut inputs = Inputs::default();
    visit_all(paths, notes, &mut |Document { source, mut object }| {
        inputs.objects.push((source.clone(), Packed::of(&object)));
        let kind = text_at(&object, "/kind");
        if kind == "CustomResourceDefinition" || kind.contains("AdmissionPolicy") {
            object.pointer_mut("/spec/versions").map(Value::take);
            inputs.definitions.push(Document { source, object });
        }
    })?;
    Ok(inputs)
}

fn visit_all(paths: &[PathBuf], notes: &mut dyn Write, visit: Visit<'_>) -> Result<()> {
    let (mut room, mut aliased_bytes) = (MOST_INPUT_BYTES, 0);
    let mut read = |name: &str, from: &mut dyn Read| {
        let mut bytes = Vec::new();
        from.take(room + 1).read_to_end(&mut bytes).with_context(|| format!("cannot read {name}"))?;
        room = room.checked_sub(bytes.len() as u64).with_context(|| {
            format!(
                "with {name}, the input is over the limit of {} MiB; give it in parts",
                MOST_INPUT_BYTES >> 20
            )
        })?;
        visit_file(name, bytes, &mut aliased_bytes, notes, visit)
    };
    for path in paths {
        if path.as_os_str() == "-" {
            read("standard input", &mut std::io::stdin())?;
            continue;
        }
        let files = files_in(path).with_context(|| format!("cannot read {}", path.display()))?;
        ensure!(!files.is_empty(), "{} holds no .yaml, .yml or .json file", path.display());
        for file in files {
            let name = file.display().to_string();
            read(&name, &mut File::open(&file).with_context(|| format!("cannot read {name}"))?)?;
        }
    }
    Ok(())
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
    let mut documents = Vec::new();
    visit_file(file, bytes.to_vec(), &mut 0, &mut std::io::sink(), &mut |document| documents.push(document))?;
    Ok(documents)
}

fn visit_file(
    file: &str,
    bytes: Vec<u8>,
    aliased_bytes: &mut usize,
    notes: &mut dyn Write,
    visit: Visit<'_>,
) -> Result<()> {
    let text = decode(bytes).with_context(|| file.to_owned())?;
    let mut number = 0;
    for (line, chunk) in split(&text) {
        let source = |number: usize| format!("{file}, document {number} (line {line})");
        let mut remarks = Vec::new();
        let texts =
            parse_chunk(chunk, line, aliased_bytes, &mut remarks).with_context(|| source(number + 1))?;
        for remark in remarks {
            writeln!(notes, "note: {file}: {remark}")?;
        }
        for json in texts.into_iter().filter(|json| json.trim() != "null") {
            number += 1;
            flatten(json.trim(), None, source(number), 0, visit)?;
        }
    }
    Ok(())
}

/// Windows PowerShell redirects to UTF-16.
pub(crate) fn decode(bytes: Vec<u8>) -> Result<String> {
    let wide = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16(&rest.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
            .context("it is not valid UTF-16")
    };
    let mut text = match bytes.as_slice() {
        [0xff, 0xfe, rest @ ..] => wide(rest, u16::from_le_bytes)?,
        [0xfe, 0xff, rest @ ..] => wide(rest, u16::from_be_bytes)?,
        _ => String::from_utf8(bytes).context("it is not UTF-8 text; save it as UTF-8")?,
    };
    // Files that were joined with `cat` have a byte order mark each.
    for (saved, plain) in [("\r\n", "\n"), ("\r", "\n"), ("\n\u{feff}", "\n")] {
        text = text.replace(saved, plain);
    }
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    // kubectl takes `---#a comment` for a separator, where YAML would read text.
    if text.starts_with("---#") {
        text.insert(3, ' ');
    }
    text = text.replace("\n---#", "\n--- #");
    // kubectl ends every line, the last one too, and the YAML parser depends on that.
    if !text.ends_with('\n') {
        text.push('\n');
    }
    Ok(text)
}

/// Cuts before each `---` line, as kubectl does, and gives each piece with its first line's number.
fn split(text: &str) -> Vec<(usize, &str)> {
    let (mut chunks, mut start, mut first_line, mut offset) = (Vec::new(), 0, 1, 0);
    let mut has_content = false;
    for (line, number) in text.split_inclusive('\n').zip(1..) {
        let is_separator = line.strip_prefix("---").is_some_and(|rest| rest.starts_with(char::is_whitespace));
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

/// Each document as JSON.
fn parse_chunk<'c>(
    chunk: &'c str,
    first_line: usize,
    aliased_bytes: &mut usize,
    notes: &mut Vec<String>,
) -> Result<Vec<Cow<'c, str>>> {
    if chunk.trim_start().starts_with(['{', '['])
        && let Some(texts) = json_values(chunk)
    {
        return Ok(texts);
    }
    let texts = yaml::parse(chunk, first_line, aliased_bytes, notes).context("not valid YAML or JSON")?;
    Ok(texts.into_iter().map(Cow::from).collect())
}

fn json_values(mut text: &str) -> Option<Vec<Cow<'_, str>>> {
    let mut texts = Vec::new();
    while !text.trim().is_empty() {
        let (value, rest) = first_value(text)?;
        texts.push(value.into());
        text = rest;
    }
    Some(texts)
}

/// The JSON value that the text begins with, and the rest.
fn first_value(text: &str) -> Option<(&str, &str)> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    values.next()?.ok()?;
    text.split_at_checked(values.byte_offset())
}

/// The items of a JSON list, or the keys and values of a map in turn. Nothing is built, since a `List` may be the whole input.
fn children(json: &str) -> impl Iterator<Item = &str> {
    let mut rest = json.strip_prefix(['[', '{']).unwrap_or_default();
    std::iter::from_fn(move || {
        let (child, after) = first_value(rest.trim_start().trim_start_matches([',', ':']))?;
        rest = after;
        Some(child.trim())
    })
}

/// Unwraps a `List` or an array. The API's own lists, such as a PodList, say the `item_type` only once.
fn flatten(
    json: &str,
    item_type: Option<[&str; 2]>,
    source: String,
    depth: usize,
    visit: Visit<'_>,
) -> Result<()> {
    ensure!(
        depth <= yaml::DEEPEST,
        "{source}: it is nested deeper than the limit of {} levels",
        yaml::DEEPEST
    );
    let (mut kind, mut api_version, mut items) = ("", "", None);
    let mut members = children(if json.starts_with('{') { json } else { "" });
    while let Some((key, value)) = members.next().zip(members.next()) {
        match key.trim_matches('"') {
            "kind" => kind = value.trim_matches('"'),
            "apiVersion" => api_version = value.trim_matches('"'),
            "items" if value.starts_with('[') || value == "null" => items = Some(value),
            _ => {}
        }
    }
    let item_kind = kind.strip_suffix("List");
    if let Some(items) = item_kind.and(items).or(json.starts_with('[').then_some(json)) {
        let item_type = item_kind.filter(|kind| !kind.is_empty()).map(|kind| [api_version, kind]);
        for (position, item) in children(items).enumerate() {
            flatten(item, item_type, format!("{source}, items[{position}]"), depth + 1, visit)?;
        }
        return Ok(());
    }
    ensure!(
        json.len() <= MOST_OBJECT_BYTES
            || json.split_ascii_whitespace().map(str::len).sum::<usize>() <= MOST_OBJECT_BYTES,
        "{source}: it is over the limit of {} MiB for one object, which is the API server's too",
        MOST_OBJECT_BYTES >> 20
    );
    let mut value: Value =
        serde_json::from_str(json).with_context(|| format!("{source}: it is past a limit of JSON"))?;
    if let Some((members, [api_version, kind])) = value.as_object_mut().zip(item_type) {
        members.entry("apiVersion").or_insert(api_version.into());
        members.entry("kind").or_insert(kind.into());
    }
    visit(as_document(value, source)?);
    Ok(())
}

fn as_document(mut value: Value, source: String) -> Result<Document> {
    ensure!(value.is_object(), "{source}: a Kubernetes object is a map, and this is not");
    ensure!(
        value.get("kind").is_some() || !value.get("policies").is_some_and(Value::is_object),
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
    Ok(Document { source, object: value })
}

/// As kubectl prints it: keys sorted, and nothing folded.
pub fn to_yaml(object: &impl Serialize) -> Result<String> {
    let options = serde_saphyr::ser_options! { compact_list_indent: true, min_fold_chars: usize::MAX, folded_wrap_chars: usize::MAX };
    Ok(serde_saphyr::to_string_with_options(object, options)?)
}
