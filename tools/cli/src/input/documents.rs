//! The one place that reads input: Kubernetes objects from files as people save them.

use std::borrow::Cow;
use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use serde_json::Value;
pub use wherewhen_shared::json::text_at;

use crate::input::json_text::{self, children};
use crate::input::packed::Packed;
use crate::input::{folders, yaml};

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
    let mut reader = Reader { room: MOST_INPUT_BYTES, aliased_bytes: 0, notes, visit };
    for path in paths {
        if path.as_os_str() == "-" {
            reader.read("standard input", &mut std::io::stdin(), Given::ByName)?;
        } else if path.is_dir() {
            let files = folders::files_in(path, reader.notes);
            let files = files.with_context(|| format!("cannot read {}", path.display()))?;
            ensure!(!files.is_empty(), "{} holds no .yaml, .yml or .json file", path.display());
            files.iter().try_for_each(|file| reader.open(file, Given::InFolder))?;
        } else {
            reader.open(path, Given::ByName)?;
        }
    }
    Ok(())
}

pub fn parse(file: &str, mut bytes: &[u8]) -> Result<Vec<Document>> {
    let mut documents = Vec::new();
    let visit = &mut |document| documents.push(document);
    let mut reader = Reader { room: MOST_INPUT_BYTES, aliased_bytes: 0, notes: &mut std::io::sink(), visit };
    reader.read(file, &mut bytes, Given::ByName)?;
    Ok(documents)
}

#[derive(Clone, Copy, PartialEq)]
enum Given {
    ByName,
    /// It need not be a manifest.
    InFolder,
}

/// Reads the files behind one flag, which share the limits.
struct Reader<'r> {
    room: u64,
    aliased_bytes: usize,
    notes: &'r mut dyn Write,
    visit: Visit<'r>,
}

impl Reader<'_> {
    fn open(&mut self, path: &Path, given: Given) -> Result<()> {
        let name = path.display().to_string();
        self.read(&name, &mut File::open(path).with_context(|| format!("cannot read {name}"))?, given)
    }

    fn read(&mut self, file: &str, from: &mut dyn Read, given: Given) -> Result<()> {
        let mut bytes = Vec::new();
        from.take(self.room + 1).read_to_end(&mut bytes).with_context(|| format!("cannot read {file}"))?;
        self.room = self.room.checked_sub(bytes.len() as u64).with_context(|| {
            format!(
                "with {file}, the input is over the limit of {} MiB; give it in parts",
                MOST_INPUT_BYTES >> 20
            )
        })?;
        let text = decode(bytes).with_context(|| file.to_owned())?;
        let mut number = 0;
        for (line, chunk) in split(&text) {
            let source = |number: usize| format!("{file}, document {number} (line {line})");
            let mut remarks = Vec::new();
            let texts = parse_chunk(chunk, line, &mut self.aliased_bytes, &mut remarks);
            let texts = texts.with_context(|| source(number + 1))?;
            for remark in remarks {
                writeln!(self.notes, "note: {file}: {remark}")?;
            }
            for json in texts.iter().map(|json| json.trim()).filter(|json| *json != "null") {
                number += 1;
                if given == Given::InFolder && !folders::is_meant_as_manifest(json) {
                    writeln!(self.notes, "note: {} is skipped, since it is no manifest", source(number))?;
                } else {
                    flatten(json, None, source(number), 0, self.visit)?;
                }
            }
        }
        Ok(())
    }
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
        && let Some(texts) = json_text::values(chunk)
    {
        return Ok(texts);
    }
    let texts = yaml::parse(chunk, first_line, aliased_bytes, notes).context("not valid YAML or JSON")?;
    Ok(texts.into_iter().map(Cow::from).collect())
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
    make_whole_numbers_integers(&mut value);
    visit(as_document(value, source)?);
    Ok(())
}

/// kubectl sends `3.0` as `3`.
fn make_whole_numbers_integers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(make_whole_numbers_integers),
        Value::Object(members) => members.values_mut().for_each(make_whole_numbers_integers),
        Value::Number(number) if number.is_f64() => {
            if let Some(whole) = number.as_f64().and_then(|float| float.to_string().parse::<i64>().ok()) {
                *value = whole.into();
            }
        }
        _ => {}
    }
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
