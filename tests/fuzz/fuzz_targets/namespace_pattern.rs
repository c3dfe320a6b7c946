#![no_main]

use wherewhen_shared::text::names;

/// Which lengths of the name's beginning the pattern can stand for, found one character of the pattern at a time.
fn is_matched(pattern: &str, name: &str) -> bool {
    let mut lengths = vec![0];
    for wanted in pattern.bytes() {
        lengths = match (wanted, lengths.first()) {
            (b'*', Some(shortest)) => (*shortest..=name.len()).collect(),
            _ => lengths
                .into_iter()
                .filter(|at| name.as_bytes().get(*at) == Some(&wanted))
                .map(|at| at + 1)
                .collect(),
        };
    }
    lengths.contains(&name.len())
}

// The input is a pattern and a namespace, with a space between them.
libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some((pattern, name)) = text.split_once(' ') else { return };
    if names::namespace_pattern(pattern).is_ok() && names::namespace(name).is_ok() {
        assert_eq!(names::matches_namespace(pattern, name), is_matched(pattern, name));
    }
});
