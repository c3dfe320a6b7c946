//! YAML as kubectl reads it: libyaml's grammar, of which kubectl's parser is a port, and YAML 1.1's types.

use std::collections::{BTreeMap, BTreeSet};
use std::io::BufReader;

use anyhow::{Context, Result, anyhow, bail, ensure};
use libyaml_safer::{Event, EventData, Mark, Parser, ScalarStyle, Scanner, TokenData};
use serde_json::{Number, Value};
use wherewhen_shared::json::Document;
use wherewhen_shared::text::message::quote;

pub const DEEPEST: usize = 100;
/// What aliases may add to the input.
const MOST_ALIASED_BYTES: usize = 16 << 20;

#[derive(Clone)]
struct Node {
    json: String,
    height: usize,
    is_merge_key: bool,
}

/// A node of a list or a map, with its line.
type Child = (u64, Node);

struct Reader<'t, 'n> {
    parser: Parser<BufReader<&'t [u8]>>,
    first_line: usize,
    anchors: BTreeMap<String, Node>,
    aliased_bytes: &'n mut usize,
    notes: &'n mut Vec<String>,
}

/// The documents in `text` as JSON. It begins at this line of its file.
pub fn parse(
    text: &str,
    first_line: usize,
    aliased_bytes: &mut usize,
    notes: &mut Vec<String>,
) -> Result<Vec<String>> {
    refuse_comma_after_tag(text, first_line)?;
    let mut parser = Parser::new();
    parser.set_input(buffered(text));
    let mut reader = Reader { parser, first_line, anchors: BTreeMap::new(), aliased_bytes, notes };
    let mut documents = Vec::new();
    loop {
        let event = reader.next()?;
        match event.data {
            EventData::StreamEnd => return Ok(documents),
            EventData::StreamStart { .. }
            | EventData::DocumentStart { .. }
            | EventData::DocumentEnd { .. } => {}
            _ => documents.push(reader.node(event, 0)?.json),
        }
    }
}

/// The parser widens all that it is offered to four bytes a character.
fn buffered(text: &str) -> BufReader<&[u8]> {
    BufReader::with_capacity(text.len().clamp(4, 8192), text.as_bytes())
}

fn place(mark: Mark, first_line: usize) -> String {
    format!("line {}, column {}", first_line as u64 + mark.line, mark.column + 1)
}

fn in_words(error: libyaml_safer::Error, first_line: usize) -> anyhow::Error {
    let Some(at) = error.problem_mark().map(|mark| place(mark, first_line)) else { return error.into() };
    match error.context().zip(error.context_mark()) {
        Some((context, start)) => {
            anyhow!("{} at {at}, {context} that begins at {}", error.problem(), place(start, first_line))
        }
        None => anyhow!("{} at {at}", error.problem()),
    }
}

/// The parser panics on `[!tag, a]`. Only its scanner can tell a tag from text such as `"Hi!, you"`, so that is
/// given a copy with a space before each comma that may follow one.
fn refuse_comma_after_tag(text: &str, first_line: usize) -> Result<()> {
    let is_in_tag = |c: &char| c.is_ascii_alphanumeric() || "-_;/?:@&=+$.%!~*'()".contains(*c);
    let may_end_in_tag =
        |piece: &str| piece.chars().rev().take_while(is_in_tag).any(|c| c == '!') || piece.ends_with('>');
    if !text.contains('!') || !text.split(',').any(may_end_in_tag) {
        return Ok(());
    }
    let mut spaced = String::new();
    let mut spaces = BTreeSet::new();
    for piece in text.split(',') {
        spaced.push_str(piece);
        if may_end_in_tag(piece) {
            spaces.insert(spaced.len() as u64);
            spaced.push(' ');
        }
        spaced.push(',');
    }
    spaced.pop();
    let mut scanner = Scanner::new();
    scanner.set_input(buffered(&spaced));
    for token in scanner {
        let token = token.map_err(|error| in_words(error, first_line))?;
        ensure!(
            !(matches!(token.data, TokenData::Tag { .. }) && spaces.contains(&token.end_mark.index)),
            "a tag has no value at {}",
            place(token.start_mark, first_line)
        );
    }
    Ok(())
}

impl Reader<'_, '_> {
    fn next(&mut self) -> Result<Event> {
        self.parser.parse().map_err(|error| in_words(error, self.first_line))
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
                *self.aliased_bytes += node.json.len();
                ensure!(
                    *self.aliased_bytes <= MOST_ALIASED_BYTES && depth + node.height <= DEEPEST,
                    "its aliases unfold past the limit of 16 MiB or {DEEPEST} levels at line {line}"
                );
                (None, node.clone())
            }
            EventData::Scalar { anchor, tag, value, style, .. } => {
                let is_typed = tag.map_or(style == ScalarStyle::Plain, |tag| {
                    ["int", "float", "bool", "null"].iter().any(|name| tag.ends_with(&format!("2002:{name}")))
                });
                let is_merge_key = is_typed && value == "<<";
                let value = if is_typed { typed(value) } else { value.into() };
                (anchor, Node { json: serde_json::to_string(&value)?, height: 0, is_merge_key })
            }
            EventData::SequenceStart { anchor, .. } => (anchor, self.sequence(depth)?),
            EventData::MappingStart { anchor, .. } => (anchor, self.mapping(depth)?),
            _ => bail!("a value is missing at line {line}"),
        };
        if let Some(anchor) = anchor {
            // Anchors within anchors are each kept whole.
            *self.aliased_bytes += node.json.len();
            ensure!(
                *self.aliased_bytes <= MOST_ALIASED_BYTES,
                "its anchors are over the limit of 16 MiB at line {line}"
            );
            self.anchors.insert(anchor, node.clone());
        }
        Ok(node)
    }

    /// `None` at the end of the list or the map.
    fn child(&mut self, depth: usize) -> Result<Option<Child>> {
        let event = self.next()?;
        if matches!(event.data, EventData::SequenceEnd | EventData::MappingEnd) {
            return Ok(None);
        }
        Ok(Some((self.first_line as u64 + event.start_mark.line, self.node(event, depth + 1)?)))
    }

    fn sequence(&mut self, depth: usize) -> Result<Node> {
        let (mut json, mut height) = (String::from("["), 1);
        while let Some((_, item)) = self.child(depth)? {
            json.extend([if json.len() > 1 { "," } else { "" }, &item.json]);
            height = height.max(item.height + 1);
        }
        Ok(Node { json: json + "]", height, is_merge_key: false })
    }

    /// As in kubectl, what comes later wins, even if it comes by a merge.
    fn mapping(&mut self, depth: usize) -> Result<Node> {
        let (mut members, mut height) = (Members::new(), 1);
        while let Some((line, key)) = self.child(depth)? {
            let (_, value) =
                self.child(depth)?.with_context(|| format!("a value is missing at line {line}"))?;
            height = height.max(value.height + 1);
            if key.is_merge_key {
                merge(&value.json, &mut members)
                    .with_context(|| format!("`<<` takes a map or a list of maps at line {line}"))?;
                continue;
            }
            ensure!(key.height == 0 && key.json != "null", "a key must be text at line {line}");
            let key = if key.json.starts_with('"') { key.json } else { format!("\"{}\"", key.json) };
            if members.get(&key).is_some_and(|(_, is_merged)| !is_merged) {
                let name = quote(key.trim_matches('"'));
                self.notes
                    .push(format!("the key {name} is given again at line {line}, and the last one wins"));
            }
            members.insert(key, (value.json, false));
        }
        let mut json = String::from("{");
        for (key, (value, _)) in members {
            json.extend([if json.len() > 1 { "," } else { "" }, &key, ":", &value]);
        }
        Ok(Node { json: json + "}", height, is_merge_key: false })
    }
}

/// Keys and values as JSON, and whether each came by a merge.
type Members = BTreeMap<String, (String, bool)>;

fn merge(json: &str, members: &mut Members) -> Option<()> {
    let document = Document::parse(json).ok()?;
    let sources: Vec<_> =
        if document.root().is_array() { document.root().items().collect() } else { vec![document.root()] };
    for source in sources.into_iter().rev() {
        source.is_object().then_some(())?;
        members.extend(
            source
                .members()
                .map(|(key, value)| (Value::from(key).to_string(), (value.raw().to_owned(), true))),
        );
    }
    Some(())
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
