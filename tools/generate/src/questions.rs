//! Rancher's form for the settings that a form can hold. Its YAML editor takes the rest.

use serde_json::{Value, json};
use wherewhen_shared::contract::{Field, Schema, Shape};

use crate::output::present;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Level {
    Top,
    /// Within a map that may be left out. A default or a required field there would bring the map about.
    InOptional,
    InItem,
}

pub fn of(settings: &Schema) -> Value {
    let mut questions = ask(settings.fields(), "", Level::Top);
    for members in questions.iter_mut().filter_map(Value::as_object_mut) {
        members.insert("group".to_owned(), "Settings".into());
    }
    json!({ "questions": questions })
}

fn ask(fields: &[Field], prefix: &str, level: Level) -> Vec<Value> {
    let mut questions = Vec::new();
    for field in fields {
        let variable = format!("{prefix}{}", field.key);
        let (of_type, more) = match &field.schema.shape {
            // Within a list, the form would store a dotted variable as one key.
            Shape::Object(_) if level == Level::InItem => continue,
            Shape::Object(inner) => {
                questions.extend(ask(inner, &format!("{variable}."), Level::InOptional));
                continue;
            }
            Shape::Text | Shape::Scalar | Shape::Quantity | Shape::Instant => ("string", None),
            Shape::Flag => ("boolean", None),
            Shape::Integer(_) => ("int", None),
            Shape::Choice(names) => ("enum", Some(("options", json!(names)))),
            Shape::Map(values) if is_text(values) => ("map[", None),
            Shape::List(items) if is_text(items) => ("array[", None),
            Shape::List(items) if level == Level::Top && can_be_filled_in(items) => {
                ("sequence[", Some(("sequence_questions", ask(items.fields(), "", Level::InItem).into())))
            }
            Shape::Map(_) | Shape::List(_) | Shape::OpenObject | Shape::Any | Shape::Either(_) => continue,
        };
        let (is_sequence, is_certain) = (of_type == "sequence[", level != Level::InOptional);
        let default = if is_sequence { Some(json!([])) } else { field.schema.default.clone() };
        let members = [
            ("variable", Some(variable.as_str().into())),
            ("label", Some(variable.as_str().into())),
            ("type", Some(of_type.into())),
            ("description", (!field.about.is_empty()).then(|| field.about.replace('`', "").into())),
            ("required", (field.schema.is_required && is_certain).then_some(true.into())),
            ("default", if is_certain { default } else { None }),
            ("hide_input", is_sequence.then_some(true.into())),
        ];
        questions.push(present(members.into_iter().chain(more.map(|(key, value)| (key, Some(value))))));
    }
    questions
}

/// Whether the form can give a valid item.
fn can_be_filled_in(item: &Schema) -> bool {
    let is_asked = |field: &Field| !ask(std::slice::from_ref(field), "", Level::InItem).is_empty();
    let required: Vec<_> = item.fields().iter().filter(|field| field.schema.is_required).collect();
    // An item that requires nothing outright requires one of several, which the form cannot know.
    !required.is_empty() && required.into_iter().all(is_asked)
}

fn is_text(schema: &Schema) -> bool {
    matches!(schema.shape, Shape::Text | Shape::Scalar)
}
