//! What a policy says of itself is what it does.

use serde_json::{Value, json};
use wherewhen_linked::{ALL, Known};
use wherewhen_shared::contract::{Field, Schema, Shape};
use wherewhen_shared::json::Document;
use wherewhen_tests::policy::module_path;
use wherewhen_tests::root;

/// Makes the settings that hold a given value at some path.
type Wrap<'w> = &'w dyn Fn(Value) -> Value;

/// Visits each field at any depth, with its path.
fn each_field(schema: &Schema, path: &str, wrap: Wrap<'_>, visit: &mut dyn FnMut(&str, &Field, Wrap<'_>)) {
    match &schema.shape {
        Shape::List(items) => each_field(items, &format!("{path}[0]"), &|item| wrap(json!([item])), visit),
        Shape::Map(values) => {
            each_field(values, &format!("{path}.k"), &|value| wrap(json!({ "k": value })), visit)
        }
        Shape::Either(schemas) => schemas.iter().for_each(|schema| each_field(schema, path, wrap, visit)),
        _ => {}
    }
    for field in schema.fields() {
        let path = format!("{path}.{}", field.key);
        let wrap = |value: Value| {
            // A schedule needs its type unless it names a calendar.
            let required =
                schema.fields().iter().filter(|other| other.schema.is_required || other.key == "type");
            let mut members: Value = required.map(|other| (other.key, sample(&other.schema))).collect();
            members[field.key] = value;
            wrap(members)
        };
        visit(path.trim_start_matches('.'), field, &wrap);
        each_field(&field.schema, &path, &wrap, visit);
    }
}

/// Enough for the reader to go on to the fields beside it.
fn sample(schema: &Schema) -> Value {
    match &schema.shape {
        Shape::Choice(names) => json!(names.last()),
        Shape::Object(_) | Shape::Map(_) => json!({}),
        _ => json!("a"),
    }
}

fn faults(known: &Known, settings: &Value) -> Vec<(String, String)> {
    let document = Document::parse(settings.to_string()).unwrap();
    let faults = (known.linked.check)(document.root()).err().unwrap_or_default();
    faults.listed.into_iter().map(|fault| (fault.path, fault.problem)).collect()
}

#[test]
fn every_described_field_is_read() {
    for known in ALL {
        each_field(&(known.contract)().settings, "", &|settings| settings, &mut |path, field, wrap| {
            // Only a template takes a list of lists.
            let wrong = if matches!(field.schema.shape, Shape::Any) { json!("{wrong}") } else { json!([[]]) };
            let faults = faults(known, &wrap(wrong));
            let is_noticed = faults
                .iter()
                .any(|(at, problem)| at.starts_with(path) && !problem.starts_with("unknown key"));
            assert!(is_noticed, "{}: {path}: {faults:?}", known.linked.name);
        });
    }
}

#[test]
fn no_description_is_in_a_modules_code() {
    for known in ALL {
        let module =
            String::from_utf8_lossy(&std::fs::read(module_path(known.linked.name)).unwrap()).into_owned();
        // Kubewarden's own section, at the end, holds the README.
        let (code, metadata) = module.rsplit_once("io.kubewarden.metadata").unwrap();
        let contract = (known.contract)();
        assert!(metadata.contains(contract.listing.about) && !code.contains(contract.listing.about));
        each_field(&contract.settings, "", &|settings| settings, &mut |path, field, _| {
            assert!(field.about.is_empty() || !code.contains(field.about), "{}: {path}", known.linked.name);
        });
    }
}

#[test]
fn the_charts_templates_name_no_policy() {
    for entry in std::fs::read_dir(root().join("charts/wherewhen/templates")).unwrap() {
        let file = entry.unwrap().path();
        let text = std::fs::read_to_string(&file).unwrap();
        for known in ALL {
            assert!(!text.contains(known.linked.name), "{} names {}", file.display(), known.linked.name);
        }
    }
}
