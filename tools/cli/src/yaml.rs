//! YAML as kubectl reads it: libyaml's grammar, of which kubectl's parser is a port, and YAML 1.1's types.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow, bail, ensure};
use libyaml_safer::{Event, EventData, Mark, Parser, ScalarStyle};
use serde_json::{Map, Number, Value};
use wherewhen_shared::text::message::quote;

const DEEPEST: usize = 100;
/// What aliases may add to a document.
const MOST_ALIASED_BYTES: usize = 16 << 20;

#[derive(Clone)]
struct Node {
    value: Value,
    /// About what it takes in memory.
    bytes: usize,
    height: usize,
    is_merge_key: bool,
}

/// A node of a list or a map, with its line.
type Child = (u64, Node);

struct Reader<'t, 'n> {
    parser: Parser<&'t [u8]>,
    first_line: usize,
    anchors: BTreeMap<String, Node>,
    aliased_bytes: usize,
    notes: &'n mut Vec<String>,
}

/// The documents in `text`, which begins at this line of its file.
pub fn parse(text: &str, first_line: usize, notes: &mut Vec<String>) -> Result<Vec<Value>> {
    let mut parser = Parser::new();
    parser.set_input(text.as_bytes());
    let mut reader = Reader { parser, first_line, anchors: BTreeMap::new(), aliased_bytes: 0, notes };
    let mut documents = Vec::new();
    loop {
        let event = reader.next()?;
        match event.data {
            EventData::StreamEnd => return Ok(documents),
            EventData::StreamStart { .. }
            | EventData::DocumentStart { .. }
            | EventData::DocumentEnd { .. } => {}
            _ => documents.push(reader.node(event, 0)?.value),
        }
    }
}

impl Reader<'_, '_> {
    fn next(&mut self) -> Result<Event> {
        let place =
            |mark: Mark| format!("line {}, column {}", self.first_line as u64 + mark.line, mark.column + 1);
        self.parser.parse().map_err(|error| {
            match (error.problem_mark(), error.context().zip(error.context_mark())) {
                (Some(at), Some((context, start))) => {
                    anyhow!("{} at {}, {context} that begins at {}", error.problem(), place(at), place(start))
                }
                (Some(at), None) => anyhow!("{} at {}", error.problem(), place(at)),
                (None, _) => error.into(),
            }
        })
    }

    fn node(&mut self, event: Event, depth: usize) -> Result<Node> {
        let line = self.first_line as u64 + event.start_mark.line;
        ensure!(depth <= DEEPEST, "it is nested deeper than the limit of {DEEPEST} levels at line {line}");
        let (anchor, node) = match event.data {
            EventData::Alias { anchor } => {
                let node = self
                    .anchors
                    .get(&anchor)
                    .with_context(|| format!("there is no anchor {} at line {line}", quote(&anchor)))?;
                self.aliased_bytes += node.bytes;
                ensure!(
                    self.aliased_bytes <= MOST_ALIASED_BYTES && depth + node.height <= DEEPEST,
                    "its aliases unfold past the limit of 16 MiB or {DEEPEST} levels at line {line}"
                );
                (None, node.clone())
            }
            EventData::Scalar { anchor, tag, value, style, .. } => {
                let is_typed = tag.map_or(style == ScalarStyle::Plain, |tag| {
                    ["int", "float", "bool", "null"].iter().any(|name| tag.ends_with(&format!("2002:{name}")))
                });
                let (bytes, is_merge_key) = (size_of::<Value>() + value.len(), is_typed && value == "<<");
                let value = if is_typed { typed(value) } else { value.into() };
                (anchor, Node { value, bytes, height: 0, is_merge_key })
            }
            EventData::SequenceStart { anchor, .. } => (
                anchor,
                self.collection(depth, |items, _| {
                    Ok(items.into_iter().map(|(_, node)| node.value).collect())
                })?,
            ),
            EventData::MappingStart { anchor, .. } => (anchor, self.collection(depth, mapping)?),
            _ => bail!("a value is missing at line {line}"),
        };
        if let Some(anchor) = anchor {
            self.anchors.insert(anchor, node.clone());
        }
        Ok(node)
    }

    fn collection(
        &mut self,
        depth: usize,
        build: fn(Vec<Child>, &mut Vec<String>) -> Result<Value>,
    ) -> Result<Node> {
        let (mut children, mut bytes, mut height) = (Vec::new(), size_of::<Value>(), 1);
        loop {
            let event = self.next()?;
            if matches!(event.data, EventData::SequenceEnd | EventData::MappingEnd) {
                return Ok(Node { value: build(children, self.notes)?, bytes, height, is_merge_key: false });
            }
            let line = self.first_line as u64 + event.start_mark.line;
            let child = self.node(event, depth + 1)?;
            (bytes, height) = (bytes + child.bytes, height.max(child.height + 1));
            children.push((line, child));
        }
    }
}

/// As in kubectl, what comes later wins, even if it comes by a merge.
fn mapping(children: Vec<Child>, notes: &mut Vec<String>) -> Result<Value> {
    let (mut members, mut merged, mut children) = (Map::new(), Map::new(), children.into_iter());
    while let Some(((line, key), (_, Node { value, .. }))) = children.next().zip(children.next()) {
        if key.is_merge_key {
            let sources = if let Value::Array(sources) = value { sources } else { vec![value] };
            for source in sources.into_iter().rev() {
                let Value::Object(source) = source else {
                    bail!("`<<` takes a map or a list of maps at line {line}")
                };
                members.retain(|key, _| !source.contains_key(key));
                merged.extend(source);
            }
            continue;
        }
        let key = match key.value {
            Value::String(text) => text,
            Value::Bool(_) | Value::Number(_) => key.value.to_string(),
            _ => bail!("a key must be text at line {line}"),
        };
        if members.contains_key(&key) {
            notes.push(format!(
                "the key {} is given again at line {line}, and the last one wins",
                quote(&key)
            ));
        }
        members.insert(key, value);
    }
    merged.append(&mut members);
    Ok(merged.into())
}

fn typed(text: String) -> Value {
    match text.as_str() {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => true.into(),
        "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => false.into(),
        _ => number(&text).map_or_else(|| text.into(), Value::Number),
    }
}

/// `None` also for a float that is too large, such as the commit hash `7e45123`.
fn number(text: &str) -> Option<Number> {
    if !text.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first)) {
        return None;
    }
    let text = text.replace('_', "");
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(&text);
    let (radix, digits) = match unsigned.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (16, digits),
        Some(("0o" | "0O", digits)) => (8, digits),
        Some(("0b" | "0B", digits)) => (2, digits),
        _ if unsigned.starts_with('0') => (8, unsigned),
        _ => (10, unsigned),
    };
    let size = u64::from_str_radix(digits, radix).ok().map(i128::from);
    let whole = size.and_then(|size| Number::from_i128(if text.starts_with('-') { -size } else { size }));
    match whole {
        Some(whole) if !digits.starts_with('+') => Some(whole),
        _ => Number::from_f64(text.parse().ok()?),
    }
}
