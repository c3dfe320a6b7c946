//! Indexing only some items of a long list. The rest then take no fresh memory, which is dear in a module.

use std::mem::take;

use super::parse::{Document, Node, Scanner, SyntaxError, Token};
use super::view::Json;

type Test<'t> = &'t mut dyn FnMut(Json<'_>) -> bool;

impl Document<'static> {
    /// The wanted ones of an object's `items`, as a list. All of the text is checked.
    pub fn items_among(text: String, is_wanted: Test<'_>) -> Result<Self, SyntaxError> {
        let list = Node { token: Token::Array, start: 0, end: 0, next: 0 };
        let scanner = Scanner { bytes: text.as_bytes(), at: 0, nodes: vec![list], escaped: Vec::new() };
        let mut sieve = Sieve { text: &text, scanner, is_wanted };
        if u32::try_from(text.len()).is_err()
            || sieve.each([b'{', b'}'], Sieve::member).is_none()
            || sieve.scanner.peek().is_some()
        {
            return Err(SyntaxError { offset: sieve.scanner.at });
        }
        let Scanner { mut nodes, escaped, .. } = sieve.scanner;
        let next = nodes.len() as u32;
        nodes.iter_mut().take(1).for_each(|list| list.next = next);
        Ok(Self { text: text.into(), nodes, escaped })
    }
}

struct Sieve<'a, 't> {
    text: &'a str,
    scanner: Scanner<'a>,
    is_wanted: Test<'t>,
}

impl Sieve<'_, '_> {
    fn skips(&mut self, byte: u8) -> bool {
        let is_there = self.scanner.peek() == Some(byte);
        self.scanner.at += usize::from(is_there);
        is_there
    }

    fn each(&mut self, [opener, closer]: [u8; 2], read: fn(&mut Self) -> Option<()>) -> Option<()> {
        self.skips(opener).then_some(())?;
        if self.skips(closer) {
            return Some(());
        }
        loop {
            read(self)?;
            if !self.skips(b',') {
                return self.skips(closer).then_some(());
            }
        }
    }

    fn member(&mut self) -> Option<()> {
        let first = self.scanner.nodes.len();
        self.scanner.key()?;
        let is_items = self.look_at(first, |_, key| key.as_str() == Some("items"));
        self.forget_from(first);
        if is_items && self.scanner.peek() == Some(b'[') {
            return self.each([b'[', b']'], Self::item);
        }
        self.scanner.value()?;
        self.forget_from(first);
        Some(())
    }

    fn item(&mut self) -> Option<()> {
        let first = self.scanner.nodes.len();
        self.scanner.value()?;
        if !self.look_at(first, |is_wanted, item| is_wanted(item)) {
            self.forget_from(first);
        }
        Some(())
    }

    /// Lends the index, as far as it has come.
    fn look_at(&mut self, node: usize, test: fn(Test<'_>, Json<'_>) -> bool) -> bool {
        let Scanner { nodes, escaped, .. } = &mut self.scanner;
        let document = Document { text: self.text.into(), nodes: take(nodes), escaped: take(escaped) };
        let holds = test(self.is_wanted, document.value_at(node as u32));
        (*nodes, *escaped) = (document.nodes, document.escaped);
        holds
    }

    fn forget_from(&mut self, first: usize) {
        let Scanner { nodes, escaped, .. } = &mut self.scanner;
        nodes.truncate(first);
        escaped.truncate(escaped.partition_point(|(node, _)| (*node as usize) < first));
    }
}
