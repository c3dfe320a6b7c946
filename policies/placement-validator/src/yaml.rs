//! An intent's YAML as JSON, within the limits of depth and size even when aliases unfold.

use std::collections::BTreeMap;
use std::ops::Range;

use granit_parser::{Event, Parser, ScalarStyle};
use serde_json::Value;
use wherewhen_shared::text::limits;
use wherewhen_shared::text::message::one_line;

pub fn too_deep() -> String {
    format!("it is nested deeper than the limit of {} levels", limits::SELECTOR_DEPTH)
}

/// Every scalar but null becomes text, as it was written: a cluster named `007` or `1.10` keeps its name.
pub fn to_json(text: &str) -> Result<String, String> {
    let mut writer = Writer::default();
    for event in Parser::new_from_str(text) {
        let (event, _) = event.map_err(|error| {
            let cause = error.to_string();
            // The scanner looks ahead, and may meet its own limit on brackets before we see them.
            if cause.contains("recursion") || cause.contains("nesting") {
                too_deep()
            } else {
                format!("it is neither JSON nor YAML: {}", one_line(&cause, 200))
            }
        })?;
        writer.write(event)?;
    }
    Ok(if writer.json.is_empty() { "null".to_owned() } else { writer.json })
}

#[derive(Default)]
struct Writer {
    json: String,
    open: Vec<Container>,
    anchors: BTreeMap<usize, Range<usize>>,
    unfolded: usize,
}

struct Container {
    is_map: bool,
    children: usize,
    anchor: usize,
    start: usize,
}

impl Writer {
    fn write(&mut self, event: Event<'_>) -> Result<(), String> {
        match event {
            Event::Scalar { value, style, anchor_id, .. } => {
                let is_null = matches!(style, ScalarStyle::Plain { .. })
                    && matches!(&*value, "" | "~" | "null" | "Null" | "NULL")
                    && !self.awaits_key();
                // An empty document says nothing.
                if !(is_null && self.open.is_empty()) {
                    let start = self.begin(true)?;
                    self.json.push_str(&if is_null { Value::Null } else { Value::from(value) }.to_string());
                    self.anchors.insert(anchor_id, start..self.json.len());
                }
            }
            Event::Alias { anchor_id, .. } => {
                let anchored = self.anchors.get(&anchor_id).and_then(|span| self.json.get(span.clone()));
                let copy = anchored.ok_or("a YAML alias refers to the value that holds it")?.to_owned();
                self.unfolded += copy.len();
                if self.unfolded > limits::INTENT_BYTES {
                    return Err(format!(
                        "its YAML aliases unfold to more than the limit of {} KiB",
                        limits::INTENT_BYTES / 1024
                    ));
                }
                self.begin(copy.starts_with('"'))?;
                self.json.push_str(&copy);
            }
            Event::SequenceStart { anchor_id, .. } => self.enter(false, anchor_id)?,
            Event::MappingStart { anchor_id, .. } => self.enter(true, anchor_id)?,
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                if let Some(closed) = self.open.pop() {
                    self.json.push(if closed.is_map { '}' } else { ']' });
                    self.anchors.insert(closed.anchor, closed.start..self.json.len());
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn awaits_key(&self) -> bool {
        self.open.last().is_some_and(|container| container.is_map && container.children % 2 == 0)
    }

    /// Writes what separates a value from the one before, and gives the value's start.
    fn begin(&mut self, may_be_key: bool) -> Result<usize, String> {
        if self.awaits_key() && !may_be_key {
            return Err("it has a YAML key that is not text".to_owned());
        }
        match self.open.last_mut() {
            None if !self.json.is_empty() => {
                return Err("it holds several YAML documents; keep one".to_owned());
            }
            None => {}
            Some(container) => {
                if container.children > 0 {
                    self.json.push(if container.is_map && container.children % 2 == 1 { ':' } else { ',' });
                }
                container.children += 1;
            }
        }
        Ok(self.json.len())
    }

    fn enter(&mut self, is_map: bool, anchor: usize) -> Result<(), String> {
        if self.open.len() >= limits::SELECTOR_DEPTH {
            return Err(too_deep());
        }
        let start = self.begin(false)?;
        self.json.push(if is_map { '{' } else { '[' });
        self.open.push(Container { is_map, children: 0, anchor, start });
        Ok(())
    }
}
