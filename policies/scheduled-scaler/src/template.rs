//! Resources in a pod template.

use serde_json::{Map, Value};
use wherewhen_shared::baseline::Place;
use wherewhen_shared::json::{Edits, Json};
use wherewhen_shared::{Context, Stop};

use crate::bounds::Absent;
use crate::containers::{Amounts, Container};

const POD_SPEC: &[&str] = &["spec", "template", "spec"];
const CONTAINERS: &str = "containers";
const INIT_CONTAINERS: &str = "initContainers";

/// Of each container, the name and the resources.
pub fn copy(object: Json<'_>, fields: &mut Map<String, Value>) -> Result<(), Stop> {
    let brief = |container: Json<'_>| {
        let mut brief = Map::from_iter([("name".to_owned(), container.get("name").str_or_empty().into())]);
        let resources = container.get("resources");
        if !resources.is_null() {
            brief.insert("resources".to_owned(), resources.to_value()?);
        }
        Ok(Value::from(brief))
    };
    for list in [CONTAINERS, INIT_CONTAINERS] {
        let briefs = object.at(POD_SPEC).get(list).items().map(brief).collect::<Result<_, Stop>>()?;
        fields.insert(list.to_owned(), briefs);
    }
    Ok(())
}

pub fn put_back(fields: &Value, context: &Context<'_>, edits: &mut Edits<'_>) -> Result<(), Stop> {
    let mut rolls = false;
    for list in [CONTAINERS, INIT_CONTAINERS] {
        let briefs = fields.get(list).and_then(Value::as_array).into_iter().flatten();
        let containers = context.request.object.at(POD_SPEC).get(list).items();
        for (position, (container, brief)) in containers.zip(briefs).enumerate() {
            let resources = brief.get("resources");
            if container.get("resources").to_value()? != *resources.unwrap_or(&Value::Null) {
                let position = position.to_string();
                edits.set(&[POD_SPEC, &[list, &position, "resources"]].concat(), resources.cloned())?;
                rolls = true;
            }
        }
    }
    if rolls {
        context.warn(format!(
            "a scheduled resource floor changes the pod template, which rolls this {}",
            context.request.kind
        ));
    }
    Ok(())
}

pub fn containers<'v>(get: impl Fn(&Place) -> Option<&'v Value>) -> Vec<Container> {
    let in_list = |list| Container::all_in(get(&Place::new(&[list])), "name", list == INIT_CONTAINERS);
    [CONTAINERS, INIT_CONTAINERS].into_iter().flat_map(in_list).collect()
}

pub fn amounts(container: &Container) -> Amounts {
    let list = if container.is_init { INIT_CONTAINERS } else { CONTAINERS };
    Amounts {
        base: Place::new(&[list]).item("name", &container.name).keys(&["resources"]),
        low: ("requests", Absent::LikeTheLimit),
        high: "limits",
    }
}
