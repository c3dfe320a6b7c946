//! `writeTo`: fields that follow from the chosen clusters, in the form that a delivery system reads.

use serde_json::Value;
use wherewhen_shared::Stop;
use wherewhen_shared::admission::locator::Locator;
use wherewhen_shared::contract::{Fields, Schema, Shape};
use wherewhen_shared::fields;
use wherewhen_shared::json::{Edits, Json};
use wherewhen_shared::reading::Input;
use wherewhen_shared::targets::Target;
use wherewhen_shared::text::limits;
use wherewhen_shared::text::message::{clip, quote};

use crate::fleet::{ClusterId, Fleet};
use crate::template::{Placeholder, Template};

const ENTRY: Fields = fields! {
    /// A dotted path, in which a number is a position in a list.
    "field": Schema::text().required(),
    /// The template of a list's item, for each chosen cluster.
    "each": Schema::of(Shape::Any),
    /// The template of a single value, for exactly one chosen cluster.
    "one": Schema::of(Shape::Any),
};

struct Entry<'a> {
    field: Locator<'a>,
    template: Template<'a>,
    is_list: bool,
}

pub struct Delivery<'a>(Vec<Entry<'a>>);

impl<'a> Delivery<'a> {
    pub fn schema() -> Schema {
        Schema::object(&[ENTRY]).list().at_most(limits::WRITTEN_FIELDS)
    }

    /// `inputs` are the places that the policy reads.
    pub fn read(list: Input<'a, '_>, inputs: [Locator<'a>; 2]) -> Self {
        if !list.is_given() || !list.is_within(limits::WRITTEN_FIELDS, "entries") {
            return Self(Vec::new());
        }
        let mut taken = inputs.to_vec();
        Self(list.list(|input| {
            let input = input.object(&[ENTRY.keys])?;
            let field = Locator::read_writable(input.get("field").required());
            if let Some(other) = field.and_then(|field| taken.iter().find(|other| other.overlaps(field))) {
                input
                    .get("field")
                    .fault(format_args!("overlaps {other}, which the policy reads or writes too"));
            }
            taken.extend(field);
            let (template, is_list) = match (input.get("each").given(), input.get("one").given()) {
                (Some(each), None) => (Template::read(each), true),
                (None, Some(one)) => (Template::read(one), false),
                _ => return input.fail("needs exactly one of each and one"),
            };
            Some(Entry { field: field?, template: template?, is_list })
        }))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `chosen` are in their recorded order.
    pub fn write(
        &self,
        chosen: &[ClusterId],
        fleet: &Fleet<'a>,
        object: Json<'a>,
        edits: &mut Edits<'a>,
    ) -> Result<(), Stop> {
        let mut bytes = 0;
        for entry @ Entry { field, template, is_list } in &self.0 {
            if !is_list && chosen.len() != 1 {
                return Err(Stop::reject(format!(
                    "{field} takes one cluster, but {} are chosen: {}; change the intent or the chosen clusters",
                    chosen.len(),
                    fleet.names(chosen.iter().copied())
                )));
            }
            let mut items = Vec::new();
            for (cluster, target) in
                chosen.iter().filter_map(|cluster| Some((*cluster, fleet.target(*cluster)?)))
            {
                let item = template.fill(&|placeholder| value_of(target, placeholder));
                let item = item.map_err(|lacking| entry.lacks(lacking, &fleet.names([cluster])))?;
                bytes += item.to_string().len();
                if bytes > limits::WRITTEN_BYTES {
                    return Err(Stop::reject(format!(
                        "for {} chosen clusters, writeTo would write more than the limit of {} KiB",
                        chosen.len(),
                        limits::WRITTEN_BYTES / 1024
                    )));
                }
                items.push(item);
            }
            entry.set(if *is_list { Some(items.into()) } else { items.pop() }, object, edits)?;
        }
        Ok(())
    }

    /// Whether the stored fields follow from these clusters, as far as their names alone can tell. They do not
    /// on an object from before the entry was added or changed.
    pub fn follows_from(&self, names: &[&'a str], stored: Json<'a>) -> bool {
        self.0.iter().all(|Entry { field, template, is_list }| {
            let value = stored.at(&field.path());
            let items: Vec<_> = if *is_list { value.items().collect() } else { vec![value] };
            let fits = |(item, name): (&Json<'a>, &&'a str)| {
                let (provider, name) =
                    name.split_once('/').map_or((None, *name), |(provider, name)| (Some(provider), name));
                template.could_give(*item, &|placeholder| match placeholder {
                    Placeholder::Name => Some(name),
                    Placeholder::Provider => provider,
                    Placeholder::Namespace | Placeholder::Label(_) => None,
                })
            };
            items.len() == names.len() && items.iter().zip(names).all(fits)
        })
    }

    /// As the old object has them, or lacks them.
    pub fn put_back(&self, old: Json<'a>, object: Json<'a>, edits: &mut Edits<'a>) -> Result<(), Stop> {
        for entry in &self.0 {
            let [stored, sent] = [old, object].map(|holder| holder.at(&entry.field.path()));
            if !stored.same_as(sent) {
                entry.set((!stored.is_null()).then(|| stored.to_value()).transpose()?, object, edits)?;
            }
        }
        Ok(())
    }
}

fn value_of<'a>(target: &Target<'a>, placeholder: Placeholder<'a>) -> Option<&'a str> {
    match placeholder {
        Placeholder::Name => Some(target.id.name),
        Placeholder::Namespace => target.id.namespace,
        Placeholder::Provider => target.provider,
        Placeholder::Label(key) => target.label(key),
    }
}

impl<'a> Entry<'a> {
    /// Maps on the way are made, but a list's item is not: the rest of it would be missing.
    fn set(&self, value: Option<Value>, object: Json<'a>, edits: &mut Edits<'a>) -> Result<(), Stop> {
        let path = self.field.path();
        let last_item = path.iter().rposition(|step| step.parse::<usize>().is_ok());
        if let Some((item, list @ [.., _])) =
            last_item.and_then(|position| path.get(..=position)?.split_last())
            && !object.at(list).is_object()
            && !object.at(list).at(&[item]).is_written()
        {
            return Err(Stop::reject(format!(
                "the chosen clusters go to {}, but {} has no item {item}; add it",
                self.field,
                clip(&list.join("."))
            )));
        }
        self.field.write(value, edits)
    }

    fn lacks(&self, placeholder: Placeholder<'_>, cluster: &str) -> Stop {
        let what = match placeholder {
            Placeholder::Name => "name".to_owned(),
            Placeholder::Namespace => "namespace".to_owned(),
            Placeholder::Provider => "provider".to_owned(),
            Placeholder::Label(key) => format!("label {}", quote(key)),
        };
        Stop::reject(format!(
            "{} needs the {what} of the chosen cluster {cluster}, which has none; give it one, or choose another",
            self.field
        ))
    }
}
