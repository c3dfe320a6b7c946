//! One validating pass over JSON text that notes where each value lies.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token {
    Null,
    True,
    False,
    Number,
    PlainString,
    EscapedString,
    Array,
    Object,
}

/// A value's span. An object's children alternate between keys and values.
#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    pub token: Token,
    pub start: u32,
    pub end: u32,
    /// The first node that is not inside this one.
    pub next: u32,
}

/// JSON text with an index, so that reading a field or skipping a value scans nothing again.
#[derive(Debug)]
pub struct Document<'a> {
    pub(super) text: Cow<'a, str>,
    pub(super) nodes: Vec<Node>,
    /// Strings with escapes, by node. Each is decoded when it is first read.
    pub(super) escaped: Vec<(u32, OnceCell<String>)>,
}

/// Holds a position and no text, so that it can be shown without quoting a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub(super) offset: usize,
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "not valid JSON (at byte {})", self.offset)
    }
}

impl std::error::Error for SyntaxError {}

impl<'a> Document<'a> {
    pub fn parse(text: impl Into<Cow<'a, str>>) -> Result<Self, SyntaxError> {
        let text = text.into();
        let mut scanner = Scanner {
            bytes: text.as_bytes(),
            at: 0,
            // Kubernetes objects have about one node to eight bytes.
            nodes: Vec::with_capacity(text.len() / 6 + 4),
            escaped: Vec::new(),
        };
        if u32::try_from(text.len()).is_err() || scanner.value().is_none() || scanner.peek().is_some() {
            return Err(SyntaxError { offset: scanner.at });
        }
        let Scanner { nodes, escaped, .. } = scanner;
        Ok(Self { text, nodes, escaped })
    }

    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self, SyntaxError> {
        Self::parse(str::from_utf8(bytes).map_err(|error| SyntaxError { offset: error.valid_up_to() })?)
    }
}

pub(super) struct Scanner<'a> {
    pub bytes: &'a [u8],
    pub at: usize,
    pub nodes: Vec<Node>,
    pub escaped: Vec<(u32, OnceCell<String>)>,
}

const NO_PARENT: u32 = u32::MAX;

impl Scanner<'_> {
    /// A loop, not a recursion, so that no nesting can overflow the stack. While a container is
    /// open, its `next` holds its parent.
    pub fn value(&mut self) -> Option<()> {
        let mut open = NO_PARENT;
        let mut in_object = false;
        loop {
            if in_object {
                self.key()?;
            }
            match self.peek()? {
                b'"' => self.string()?,
                opener @ (b'{' | b'[') => {
                    in_object = opener == b'{';
                    let (start, index) = (self.at as u32, self.nodes.len() as u32);
                    let token = if in_object { Token::Object } else { Token::Array };
                    self.nodes.push(Node { token, start, end: start, next: open });
                    open = index;
                    self.at += 1;
                    if self.peek()? != closer(in_object) {
                        continue;
                    }
                }
                b't' => self.word(b"true", Token::True)?,
                b'f' => self.word(b"false", Token::False)?,
                b'n' => self.word(b"null", Token::Null)?,
                _ => self.number()?,
            }
            loop {
                if open == NO_PARENT {
                    return Some(());
                }
                let byte = self.peek()?;
                self.at += 1;
                if byte == b',' {
                    break;
                }
                if byte != closer(in_object) {
                    return None;
                }
                let next = self.nodes.len() as u32;
                let closed = self.nodes.get_mut(open as usize)?;
                closed.end = self.at as u32;
                open = std::mem::replace(&mut closed.next, next);
                in_object = self.nodes.get(open as usize).is_some_and(|node| node.token == Token::Object);
            }
        }
    }

    /// The next byte that is not white space. Kubewarden checks its time limit on entering any loop,
    /// so here and in `string` the usual case is kept out of one.
    #[inline(always)]
    pub fn peek(&mut self) -> Option<u8> {
        let byte = *self.bytes.get(self.at)?;
        if byte > b' ' {
            return Some(byte);
        }
        self.at = end_of_space(self.bytes, self.at);
        self.bytes.get(self.at).copied()
    }

    #[inline(always)]
    pub fn key(&mut self) -> Option<()> {
        (self.peek()? == b'"').then_some(())?;
        self.string()?;
        (self.peek()? == b':').then(|| self.at += 1)
    }

    #[inline(always)]
    fn leaf(&mut self, token: Token, start: usize) {
        let next = self.nodes.len() as u32 + 1;
        self.nodes.push(Node { token, start: start as u32, end: self.at as u32, next });
    }

    #[inline(always)]
    fn string(&mut self) -> Option<()> {
        let start = self.at;
        self.at = end_of_plain_text(self.bytes, start + 1);
        let is_plain = self.bytes.get(self.at) == Some(&b'"');
        if !is_plain {
            while *self.bytes.get(self.at)? == b'\\' {
                self.at += escape_length(self.bytes.get(self.at + 1..)?)?;
                self.at = end_of_plain_text(self.bytes, self.at);
            }
            (*self.bytes.get(self.at)? == b'"').then_some(())?;
            self.escaped.push((self.nodes.len() as u32, OnceCell::new()));
        }
        self.at += 1;
        self.leaf(if is_plain { Token::PlainString } else { Token::EscapedString }, start);
        Some(())
    }

    #[inline(always)]
    fn word(&mut self, word: &[u8], token: Token) -> Option<()> {
        let start = self.at;
        self.at += self.bytes.get(start..)?.starts_with(word).then_some(word.len())?;
        self.leaf(token, start);
        Some(())
    }

    #[inline(always)]
    fn number(&mut self) -> Option<()> {
        let start = self.at;
        self.at += number_length(self.bytes.get(start..)?)?;
        self.leaf(Token::Number, start);
        Some(())
    }
}

fn closer(in_object: bool) -> u8 {
    if in_object { b'}' } else { b']' }
}

#[cold]
fn end_of_space(bytes: &[u8], at: usize) -> usize {
    at + bytes.iter().skip(at).take_while(|byte| matches!(byte, b' ' | b'\n' | b'\r' | b'\t')).count()
}

/// The position of the first quote, backslash or control character, found eight bytes at a time.
#[inline(always)]
fn end_of_plain_text(bytes: &[u8], mut at: usize) -> usize {
    // Most strings end within two words, and so enter no loop.
    if let ([first, second, ..], _) = bytes.get(at..).unwrap_or_default().as_chunks() {
        if let Some(length) = plain_length(first) {
            return at + length;
        }
        if let Some(length) = plain_length(second) {
            return at + 8 + length;
        }
        at += 16;
    }
    while let Some(word) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
        if let Some(length) = plain_length(word) {
            return at + length;
        }
        at += 8;
    }
    while bytes.get(at).is_some_and(|&byte| byte >= b' ' && byte != b'"' && byte != b'\\') {
        at += 1;
    }
    at
}

/// `None` if all eight bytes are plain.
#[inline(always)]
fn plain_length(bytes: &[u8; 8]) -> Option<usize> {
    const ONES: u64 = u64::MAX / 255;
    let word = u64::from_le_bytes(*bytes);
    let below = |word: u64, bound: u8| word.wrapping_sub(ONES * u64::from(bound));
    let equal = |byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
    let stops = (below(word, b' ') | equal(b'"') | equal(b'\\')) & !word & (ONES << 7);
    (stops != 0).then(|| stops.trailing_zeros() as usize / 8)
}

fn escape_length(after_backslash: &[u8]) -> Option<usize> {
    match after_backslash.first()? {
        b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't' => Some(2),
        b'u' => after_backslash.get(1..5)?.iter().all(u8::is_ascii_hexdigit).then_some(6),
        _ => None,
    }
}

fn number_length(bytes: &[u8]) -> Option<usize> {
    let past_digits = |from: usize| {
        let count = bytes.get(from..)?.iter().take_while(|byte| byte.is_ascii_digit()).count();
        (count > 0).then_some(from + count)
    };
    let mut at = usize::from(bytes.first() == Some(&b'-'));
    at = if bytes.get(at) == Some(&b'0') { at + 1 } else { past_digits(at)? };
    if bytes.get(at) == Some(&b'.') {
        at = past_digits(at + 1)?;
    }
    if matches!(bytes.get(at), Some(b'e' | b'E')) {
        at = past_digits(at + 1 + usize::from(matches!(bytes.get(at + 1), Some(b'+' | b'-'))))?;
    }
    Some(at)
}
