//! Putting users' text into messages: short, on one line, and with a hint where one helps.

use std::borrow::Cow;
use std::fmt::Display;

const LONGEST_QUOTE: usize = 100;
const LISTED: usize = 8;

/// At most `most` characters of `text`, with anything that could break a line or a terminal replaced.
pub fn one_line(text: &str, most: usize) -> Cow<'_, str> {
    if text.len() <= most && text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
        return text.into();
    }
    let disturbs = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let mut characters = text.chars().map(|c| if disturbs(c) { ' ' } else { c });
    let mut line: String = characters.by_ref().take(most).collect();
    if characters.next().is_some() {
        line.push_str("...");
    }
    line.into()
}

pub fn clip(text: &str) -> Cow<'_, str> {
    one_line(text, LONGEST_QUOTE)
}

pub fn quote(text: &str) -> String {
    format!("\"{}\"", clip(text))
}

/// The first few items, then a count of the rest.
pub fn some_of<T>(items: impl IntoIterator<Item = T>, separator: &str, show: impl Fn(T) -> String) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(LISTED).map(show).collect::<Vec<_>>().join(separator);
    match items.count() {
        0 => shown,
        rest => format!("{shown}{separator}and {rest} more"),
    }
}

/// [`some_of`] for plain names.
pub fn names<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    some_of(items, ", ", |item| clip(&item.to_string()).into_owned())
}

/// The candidate with the fewest edits from `word`, ignoring case. The first wins a tie.
pub fn nearest<T: AsRef<str>>(word: &str, candidates: impl IntoIterator<Item = T>) -> Option<T> {
    const COMPARED: usize = 64;
    let folded =
        |text: &str| text.bytes().take(COMPARED).map(|byte| byte.to_ascii_lowercase()).collect::<Vec<_>>();
    let word = folded(word);
    candidates
        .into_iter()
        .min_by_key(|candidate| strsim::generic_levenshtein(&word, &folded(candidate.as_ref())))
}

/// `; did you mean "x"?`, or nothing if there is no candidate.
pub fn did_you_mean<T: AsRef<str>>(word: &str, candidates: impl IntoIterator<Item = T>) -> String {
    nearest(word, candidates)
        .map(|best| format!("; did you mean {}?", quote(best.as_ref())))
        .unwrap_or_default()
}
