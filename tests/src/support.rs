//! Small things that most tests need.

use std::path::{Path, PathBuf};

use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

pub const POLICIES: [&str; 7] = [
    "target-selector",
    "placement-validator",
    "affinity-merger",
    "time-window-annotator",
    "scheduled-scaler",
    "field-scheduler",
    "change-freeze",
];

/// The one policy that changes nothing. Where a test has the others change an object, it has this one refuse it.
pub const GATE: &str = "change-freeze";

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Cargo's target folder.
pub fn target_dir() -> PathBuf {
    std::env::current_exe().unwrap().ancestors().nth(3).unwrap().to_owned()
}

pub fn built_program(name: &str) -> PathBuf {
    target_dir().join("debug").join(name)
}

/// `@/` is short for the project's prefix.
pub fn yaml(text: &str) -> Value {
    serde_saphyr::from_str(&text.replace("@/", "wherewhen.policy/"))
        .unwrap_or_else(|error| panic!("{error}\n{text}"))
}

pub fn objects_in(text: &str) -> Vec<Value> {
    wherewhen::documents::parse("test input", text.as_bytes())
        .unwrap()
        .into_iter()
        .map(|document| document.object)
        .collect()
}

pub fn annotation<'v>(object: &'v Value, name: &str) -> Option<&'v str> {
    object["metadata"]["annotations"][format!("wherewhen.policy/{name}")].as_str()
}

/// The same on every run, unless `SEED` gives another.
pub fn seed() -> u64 {
    std::env::var("SEED").map_or(0x5eed, |seed| seed.parse().expect("SEED is a whole number"))
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(seed()), failure_persistence: None, ..Config::default() }
}

#[track_caller]
pub fn assert_mentions(text: &str, fragments: &[impl AsRef<str>]) {
    for fragment in fragments {
        assert!(text.contains(fragment.as_ref()), "{:?} is missing from: {text}", fragment.as_ref());
    }
}

/// The YAML blocks of a page, given from the repository's root.
pub fn yaml_blocks(page: impl AsRef<Path>) -> Vec<String> {
    let text = std::fs::read_to_string(root().join(page)).unwrap();
    text.split("```yaml\n").skip(1).map(|rest| rest.split("```").next().unwrap().to_owned()).collect()
}

/// The folders of `examples/`.
pub fn examples() -> Vec<PathBuf> {
    let mut folders: Vec<_> = std::fs::read_dir(root().join("examples"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_dir())
        .collect();
    folders.sort();
    folders
}

/// Without `uninstall`, which is a later state of another.
pub fn standalone_examples() -> Vec<PathBuf> {
    examples().into_iter().filter(|folder| !folder.ends_with("uninstall")).collect()
}
