//! What `metadata.managedFields` tells of writes that no policy saw.

use wherewhen_shared::json::{Json, Step};
use wherewhen_shared::schedule::instant::parse_now;

/// Kubernetes allows no longer name for a field manager.
const LONGEST_MANAGER: usize = 128;

pub enum Writer<'a> {
    /// The `scale` subresource. It is assumed where no entry owns the field.
    Scale { manager: Option<&'a str> },
    /// A write to the object itself.
    Edit,
}

fn entries(object: Json<'_>) -> impl Iterator<Item = Json<'_>> + Clone {
    object.at(&["metadata", "managedFields"]).items()
}

/// Within a list, owning any part of it counts.
fn owns(entry: Json<'_>, path: &[Step<'_>]) -> bool {
    let keys = path.iter().map_while(|step| match step {
        Step::Key(key) if !step.is_number() => Some(format!("f:{key}")),
        _ => None,
    });
    keys.fold(entry.get("fieldsV1"), |fields, key| fields.get(&key)).is_object()
}

/// Whoever changes a field takes it from every other manager, and a webhook's change takes it from nobody.
pub fn last_writer<'a>(object: Json<'a>, path: &[Step<'_>]) -> Writer<'a> {
    let mut owners = entries(object).filter(|entry| owns(*entry, path));
    match owners.clone().find(|entry| entry.get("subresource").as_str() == Some("scale")) {
        Some(entry) => Writer::Scale {
            manager: entry.get("manager").as_str().filter(|name| name.len() <= LONGEST_MANAGER),
        },
        None if owners.next().is_some() => Writer::Edit,
        None => Writer::Scale { manager: None },
    }
}

/// When `kubectl rollout undo` last wrote the object, if it has brought this annotation.
pub fn rolled_back_at(object: Json<'_>, annotation: &str) -> Option<i64> {
    let path = [Step::Key("metadata"), Step::Key("annotations"), Step::Key(annotation)];
    let entry = entries(object)
        .find(|entry| entry.get("manager").as_str() == Some("kubectl") && owns(*entry, &path))?;
    parse_now(entry.get("time").as_str()?).ok()
}
