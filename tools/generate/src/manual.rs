//! The list of settings in a policy's README. It is no table, since `kwctl inspect` wraps long cells in mid-word.

use serde_json::Value;
use wherewhen_shared::contract::{Field, Schema, Shape};

/// A top-level list of maps with more keys than this gets an entry for each.
const KEYS_IN_ONE_ENTRY: usize = 4;

/// A README is shown alone, by `kwctl inspect` and Artifact Hub, so each has these.
const SCHEDULES: &str = "\
A schedule has one of these forms. Each also takes `timeZone`, `leadTime` to open earlier, and `outside: true` for all other times.

- `{hours: Mon-Fri 07:00-19:00 Europe/Berlin}` is open on those days, at those times. `except` lists dates to skip.
- `{type: time, startAt, finishAt}` is open once, between two times.
- `{type: cron, cronExpression, duration}` opens each time that Kubernetes' five cron fields match. It stays open for a time such as `90m`, or until `endCronExpression`. It takes `except` too.
- `{calendar: NAME}` is open when that one of `calendars` is.

";
const PRESETS: &str = "\
The presets of `targetsFrom` are `landscaper`, `ocm`, `karmada`, `cluster-api` and `cluster-profile`. On a listed object, the
labels `wherewhen.policy/priority`, `capacity`, `restricted`, `provider` and `maintenance` (a calendar's name) say what an inline target would.

";

pub fn settings_list(settings: &Schema) -> String {
    let mut list = String::from("\n");
    for field in settings.fields() {
        let items = match &field.schema.shape {
            Shape::List(items) if items.fields().len() > KEYS_IN_ONE_ENTRY => items.fields(),
            _ => &[],
        };
        let form = if items.is_empty() { form(&field.schema) } else { None };
        list += &entry(field.key, form, field);
        for inner in items {
            list += &entry(&format!("{}[].{}", field.key, inner.key), self::form(&inner.schema), inner);
        }
    }
    let has_presets = settings.fields().iter().any(|field| field.key == "targetsFrom");
    list + "\n" + SCHEDULES + if has_presets { PRESETS } else { "" }
}

fn entry(path: &str, form: Option<String>, field: &Field) -> String {
    let required = field.schema.is_required.then(|| "Required.".to_owned());
    let sentences: Vec<_> = [required, form, Some(meaning(field))].into_iter().flatten().collect();
    format!("- `{path}`: {}\n", sentences.join(" "))
}

/// What it is for, and its default.
pub fn meaning(field: &Field) -> String {
    match &field.schema.default {
        Some(default) => format!("{} The default is `{}`.", field.about, as_yaml(default)),
        None => field.about.to_owned(),
    }
}

/// As "`{name, namespace?}`.", or nothing where the type goes without saying.
fn form(schema: &Schema) -> Option<String> {
    const MOST_KEYS: usize = 7;
    match &schema.shape {
        Shape::Choice(names) => Some(format!("`{}`.", names.join("` or `"))),
        Shape::Object(fields) if *schema.size.end() == 1 => Some(format!(
            "One of `{}`.",
            fields.iter().map(|field| field.key).collect::<Vec<_>>().join("`, `")
        )),
        Shape::Object(fields) if fields.len() <= MOST_KEYS => {
            let key =
                |field: &Field| format!("{}{}", field.key, if field.schema.is_required { "" } else { "?" });
            Some(format!("`{{{}}}`.", fields.iter().map(key).collect::<Vec<_>>().join(", ")))
        }
        Shape::List(items) => {
            form(items).map(|form| format!("A list, each {}", form.replacen("One", "one", 1)))
        }
        _ => None,
    }
}

fn as_yaml(value: &Value) -> String {
    value.to_string().replace('"', "").replace(':', ": ").replace(',', ", ")
}
