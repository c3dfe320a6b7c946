//! What a policy gives back when it admits an object.

use std::fmt::Display;

use serde::Serialize;

use super::context::Context;
use crate::json::Edits;

/// To admit the object, with these edits if there are any.
pub struct Decision<'a> {
    pub edits: Edits<'a>,
    /// What the edits do and why, in words. They become the `decision` audit annotation.
    pub reasons: Vec<String>,
}

impl<'a> Decision<'a> {
    pub fn unchanged(context: &Context<'a>) -> Self {
        Self { edits: Edits::new(context.request.object), reasons: Vec::new() }
    }

    /// Gives a reason: its words to the audit line, and its data to the trace.
    pub fn because(&mut self, reason: &(impl Display + Serialize), context: &Context<'_>) {
        self.reasons.push(context.give_reason(reason));
    }
}
