//! A value in an indexed document.

use std::fmt::Write;
use std::ops::Range;

use serde_json::Value;

use super::parse::{Document, Node, Token};
use crate::text::Stop;
use crate::text::message::clip;

impl Document<'_> {
    pub fn root(&self) -> Json<'_> {
        self.value_at(0)
    }

    pub(super) fn value_at(&self, index: u32) -> Json<'_> {
        Json { document: self, index }
    }
}

/// A value in a [`Document`]. A missing one reads as `null`, so lookups chain.
#[derive(Clone, Copy)]
pub struct Json<'a> {
    document: &'a Document<'a>,
    index: u32,
}

impl<'a> Json<'a> {
    fn node(self) -> Option<&'a Node> {
        self.document.nodes.get(self.index as usize)
    }

    fn token(self) -> Token {
        self.node().map_or(Token::Null, |node| node.token)
    }

    fn with_index(self, index: u32) -> Self {
        Self { index, ..self }
    }

    /// A value of the same document that is not written.
    pub fn missing(self) -> Self {
        self.with_index(u32::MAX)
    }

    /// Whether the value is written in the document, even if as `null`.
    pub fn is_written(self) -> bool {
        self.node().is_some()
    }

    pub fn is_null(self) -> bool {
        self.token() == Token::Null
    }

    pub fn is_object(self) -> bool {
        self.token() == Token::Object
    }

    pub fn is_array(self) -> bool {
        self.token() == Token::Array
    }

    /// The value's own text.
    pub fn raw(self) -> &'a str {
        let span = |node: &Node| self.document.text.get(node.start as usize..node.end as usize);
        self.node().and_then(span).unwrap_or("null")
    }

    pub fn as_str(self) -> Option<&'a str> {
        let node = self.node()?;
        match node.token {
            Token::PlainString => self.document.text.get(node.start as usize + 1..node.end as usize - 1),
            Token::EscapedString => self.unescaped(),
            _ => None,
        }
    }

    #[cold]
    fn unescaped(self) -> Option<&'a str> {
        let escaped = &self.document.escaped;
        let slot = escaped.binary_search_by_key(&self.index, |(index, _)| *index).ok()?;
        // Only a lone surrogate fails to decode. It then reads as it was written.
        let decode = || serde_json::from_str(self.raw()).unwrap_or_else(|_| self.raw().to_owned());
        Some(escaped.get(slot)?.1.get_or_init(decode))
    }

    /// The string, or `""` for anything else.
    pub fn str_or_empty(self) -> &'a str {
        self.as_str().unwrap_or_default()
    }

    pub fn as_bool(self) -> Option<bool> {
        match self.token() {
            Token::True => Some(true),
            Token::False => Some(false),
            _ => None,
        }
    }

    /// A number, as it is written.
    pub fn as_number(self) -> Option<&'a str> {
        (self.token() == Token::Number).then(|| self.raw())
    }

    /// A string, or an integer or boolean that YAML did not quote.
    pub fn as_text(self) -> Option<&'a str> {
        match self.token() {
            Token::True | Token::False => Some(self.raw()),
            Token::Number => Some(self.raw()).filter(|raw| !raw.contains(['.', 'e', 'E'])),
            _ => self.as_str(),
        }
    }

    /// The nodes inside it, if it is such a container.
    fn inside(self, container: Token) -> Range<u32> {
        let end = self.node().filter(|node| node.token == container).map_or(0, |node| node.next);
        self.index.saturating_add(1)..end
    }

    pub(super) fn pairs(self) -> impl Iterator<Item = (Self, Self)> + Clone {
        let Range { mut start, end } = self.inside(Token::Object);
        std::iter::from_fn(move || {
            let (key, value) = (start < end).then(|| (self.with_index(start), self.with_index(start + 1)))?;
            start = value.node()?.next;
            Some((key, value))
        })
    }

    /// A list's items; nothing for anything else.
    pub fn items(self) -> impl Iterator<Item = Self> + Clone {
        let Range { mut start, end } = self.inside(Token::Array);
        std::iter::from_fn(move || {
            let item = (start < end).then(|| self.with_index(start))?;
            start = item.node()?.next;
            Some(item)
        })
    }

    /// An object's members; nothing for anything else.
    pub fn members(self) -> impl Iterator<Item = (&'a str, Self)> + Clone {
        self.pairs().map(|(key, value)| (key.str_or_empty(), value))
    }

    pub fn get(self, key: &str) -> Self {
        let Some(object) = self.node().filter(|node| node.token == Token::Object) else {
            return self.missing();
        };
        let (text, mut index) = (self.document.text.as_bytes(), self.index + 1);
        while index < object.next
            && let Some([name, value, ..]) = self.document.nodes.get(index as usize..)
        {
            let is_key = match name.token {
                // The length rules out most keys without reading them.
                Token::PlainString => {
                    (name.end - name.start) as usize == key.len() + 2
                        && starts_with(
                            text.get(name.start as usize + 1..).unwrap_or_default(),
                            key.as_bytes(),
                        )
                }
                _ => self.with_index(index).unescaped() == Some(key),
            };
            if is_key {
                return self.with_index(index + 1);
            }
            index = value.next;
        }
        self.missing()
    }

    /// A member, or a list's item if the step is a number.
    #[inline]
    pub(super) fn step(self, step: &str) -> Self {
        if !self.is_array() {
            return self.get(step);
        }
        step.parse().ok().and_then(|position| self.items().nth(position)).unwrap_or(self.missing())
    }

    pub fn at(self, path: &[&str]) -> Self {
        path.iter().fold(self, |json, step| json.step(step))
    }

    /// A copy that can be changed. Meant for small fragments.
    pub fn to_value(self) -> Result<Value, Stop> {
        serde_json::from_str(self.raw()).map_err(|error| {
            Stop::reject(format!("`{}` cannot be read: {error}", self.path_from(self.with_index(0))))
        })
    }

    /// Equality that ignores white space and the order of keys.
    pub fn same_as(self, other: Json<'_>) -> bool {
        self.raw() == other.raw() || matches!((self.to_value(), other.to_value()), (Ok(a), Ok(b)) if a == b)
    }

    /// The size in bytes without white space.
    pub fn compact_len(self) -> usize {
        let inside =
            self.node().and_then(|node| self.document.nodes.get(self.index as usize..node.next as usize));
        let size = |(node, index): (&Node, u32)| match node.token {
            // One separator or closer follows each node; an empty container adds its own closer.
            Token::Array | Token::Object => 2 + usize::from(node.next == index + 1),
            _ => (node.end - node.start) as usize + 1,
        };
        inside.unwrap_or_default().iter().zip(self.index..).map(size).sum::<usize>().saturating_sub(1)
    }

    /// The way here from an enclosing value, as `rules[2].schedule`.
    pub fn path_from(self, mut outer: Self) -> String {
        const LONGEST: usize = 400;
        let holds =
            |json: &Self| json.node().is_some_and(|node| (json.index..node.next).contains(&self.index));
        let mut path = String::new();
        while path.len() < LONGEST {
            if let Some((position, item)) = outer.items().enumerate().find(|(_, item)| holds(item)) {
                let _ = write!(path, "[{position}]");
                outer = item;
            } else if let Some((key, value)) = outer.members().find(|(_, value)| holds(value)) {
                let _ = write!(path, "{}{}", if path.is_empty() { "" } else { "." }, clip(key));
                outer = value;
            } else {
                break;
            }
        }
        path
    }
}

/// wasm's `memcmp` goes byte by byte, and the keys of one map often share a long prefix.
#[inline(always)]
fn starts_with(text: &[u8], key: &[u8]) -> bool {
    let word = |bytes: &[u8], at: usize| bytes.get(at..)?.first_chunk().copied().map(u64::from_le_bytes);
    match key.len().checked_sub(8) {
        Some(last) => {
            let is_same = |at| word(text, at) == word(key, at);
            is_same(last) && (0..last).step_by(8).all(is_same)
        }
        None => text.len() >= key.len() && text.iter().zip(key).all(|(a, b)| a == b),
    }
}

/// The text at `/a/b` in a parsed value, or `""`. Unlike `Value::pointer`, it allocates nothing.
pub fn text_at<'v>(object: &'v Value, pointer: &str) -> &'v str {
    pointer.split('/').skip(1).try_fold(object, Value::get).and_then(Value::as_str).unwrap_or_default()
}
