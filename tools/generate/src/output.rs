//! The generated files, held until all are made.

use anyhow::{Context, Result, ensure};
use serde_json::Value;

const NOTICE: &str = "Written by `make generate`, from the policies' contracts.";
const END: &str = "End of what `make generate` writes.";

#[derive(Default)]
pub struct Output {
    stale: Vec<(String, String)>,
}

/// A checkout with CRLF is not stale.
fn read(path: &str) -> Result<String> {
    Ok(std::fs::read_to_string(path).with_context(|| format!("cannot read {path}"))?.replace("\r\n", "\n"))
}

impl Output {
    pub fn text(&mut self, path: String, contents: String) {
        if !read(&path).is_ok_and(|existing| existing == contents) {
            self.stale.push((path, contents));
        }
    }

    pub fn yaml(&mut self, path: String, value: &Value) -> Result<()> {
        let options =
            serde_saphyr::ser_options! { min_fold_chars: usize::MAX, folded_wrap_chars: usize::MAX };
        self.text(path, format!("# {NOTICE}\n{}", serde_saphyr::to_string_with_options(value, options)?));
        Ok(())
    }

    /// Replaces what lies between two comments, in a file that is otherwise written by hand.
    pub fn section(&mut self, path: String, (open, close): (&str, &str), contents: &str) -> Result<()> {
        let [start, end] = [NOTICE, END].map(|mark| format!("{open}{mark}{close}\n"));
        let existing = read(&path)?;
        let (before, after) = existing
            .split_once(&start)
            .and_then(|(before, rest)| Some((before, rest.split_once(&end)?.1)))
            .with_context(|| format!("{path} needs these two lines:\n{start}{end}"))?;
        self.text(path, format!("{before}{start}{contents}{end}{after}"));
        Ok(())
    }

    pub fn check(self) -> Result<()> {
        let paths: Vec<_> = self.stale.into_iter().map(|(path, _)| path).collect();
        ensure!(paths.is_empty(), "these files are stale; run `make generate`: {}", paths.join(", "));
        Ok(())
    }

    pub fn write(self) -> Result<()> {
        for (path, contents) in self.stale {
            std::fs::write(&path, contents).with_context(|| format!("cannot write {path}"))?;
        }
        Ok(())
    }
}

/// An object of the members that have a value.
pub fn present<'k>(members: impl IntoIterator<Item = (&'k str, Option<Value>)>) -> Value {
    members.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect()
}
