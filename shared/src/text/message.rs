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

/// As `the install "tenants"`.
pub fn install(instance: &str) -> String {
    if instance.is_empty() {
        "the install with no instance".to_owned()
    } else {
        format!("the install {}", quote(instance))
    }
}

fn folded(text: &str) -> String {
    const COMPARED: usize = 64;
    text.chars().take(COMPARED).map(|character| character.to_ascii_lowercase()).collect()
}

/// The candidate with the fewest edits from `word`, ignoring case. The first wins a tie.
pub fn nearest<T: AsRef<str>>(word: &str, candidates: impl IntoIterator<Item = T>) -> Option<T> {
    let word = folded(word);
    candidates.into_iter().min_by_key(|candidate| strsim::osa_distance(&word, &folded(candidate.as_ref())))
}

/// `; did you mean "x"?`, or nothing if no candidate is near: a slip in one of four letters, or a
/// word with another ending.
pub fn did_you_mean<T: AsRef<str>>(word: &str, candidates: impl IntoIterator<Item = T>) -> String {
    const LETTERS_FOR_A_SLIP: usize = 4;
    let word = folded(word);
    let distance = |candidate: &str| {
        let (candidate, most) = (folded(candidate), word.len().max(candidate.len()) / LETTERS_FOR_A_SLIP);
        let (shorter, longer) =
            if word.len() < candidate.len() { (&word, &candidate) } else { (&candidate, &word) };
        let shared = shorter.bytes().zip(longer.bytes()).take_while(|(a, b)| a == b).count();
        if shared >= LETTERS_FOR_A_SLIP
            && shared + usize::from(longer.len() > shorter.len() + 1) >= shorter.len()
        {
            return Some(longer.len() - shared);
        }
        Some(strsim::osa_distance(&word, &candidate)).filter(|edits| *edits <= most)
    };
    let near =
        candidates.into_iter().filter_map(|candidate| Some((distance(candidate.as_ref())?, candidate)));
    let best = near.min_by_key(|(distance, _)| *distance);
    best.map(|(_, best)| format!("; did you mean {}?", quote(best.as_ref()))).unwrap_or_default()
}

/// [`did_you_mean`], or else the choices.
pub fn hint<T: AsRef<str>>(word: &str, candidates: impl IntoIterator<Item = T>) -> String {
    const MOST_CHOICES: usize = 16;
    let candidates: Vec<_> = candidates.into_iter().collect();
    let choices = || candidates.iter().map(AsRef::as_ref);
    match did_you_mean(word, choices()) {
        near if !near.is_empty() || candidates.is_empty() => near,
        _ if candidates.len() > MOST_CHOICES => format!("; the choices are {}", names(choices())),
        _ => format!("; the choices are {}", choices().map(clip).collect::<Vec<_>>().join(", ")),
    }
}
