use serde_json::Value;
use wherewhen_shared::text::message::clip;

use crate::input::documents::text_at;
use crate::simulation::chain::Outcome;

/// An object as it was sent, and what became of it.
pub struct Admission {
    pub sent: Value,
    pub operation: &'static str,
    pub outcome: Outcome,
}

impl Admission {
    pub fn is_admitted(&self) -> bool {
        self.outcome.rejection.is_none()
    }

    pub fn result(&self) -> &Value {
        self.outcome.changed.as_ref().unwrap_or(&self.sent)
    }

    /// As `Deployment shop/web`.
    pub fn title(&self) -> String {
        let [kind, namespace, name, prefix] =
            ["/kind", "/metadata/namespace", "/metadata/name", "/metadata/generateName"]
                .map(|at| text_at(&self.sent, at));
        let slash = if namespace.is_empty() { "" } else { "/" };
        format!(
            "{} {}{slash}{}",
            clip(kind),
            clip(namespace),
            clip(if name.is_empty() { prefix } else { name })
        )
    }
}
