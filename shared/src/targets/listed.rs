//! `targetsFrom`: targets that are objects in the cluster.

use std::str::FromStr;

use serde_json::json;

use super::metadata::{Candidate, OwnLabels};
use super::presets::{PRESETS, Shape};
use super::target::{Target, TargetId};
use crate::admission::Context;
use crate::contract::{Fields, Schema, Then, When};
use crate::fields;
use crate::json::{Document, Json};
use crate::kubernetes::cluster::{Kind, Query};
use crate::kubernetes::request::annotation;
use crate::kubernetes::selector::Selector;
use crate::reading::Input;
use crate::text::message::quote;
use crate::text::{Stop, keys, names};

const SOURCE: Fields = fields! {
    /// A known kind of inventory.
    "preset": PRESETS.iter().fold(Schema::choice(PRESETS), |choice, (name, preset)| {
        choice.need(When::Is(name), Then::Lists(preset.resource))
    }),
    /// Where to look, or `*` for everywhere. A preset whose objects are in a namespace requires it.
    "namespace": Schema::text(),
    /// Which of the objects are targets.
    "selector": Selector::schema(),
};

const GENERIC: Fields = fields! {
    /// With `kind`, in place of a preset.
    "apiVersion": Schema::text(),
    /// With `apiVersion`, in place of a preset.
    "kind": Schema::text().need(When::Set, Then::ListsNamed),
    /// The type of the condition that says that such an object is ready.
    "readyCondition": Schema::text(),
};

const REGION: &str = "region";

pub struct TargetsFrom<'a> {
    pub shape: Shape<'a>,
    preset: Option<&'a str>,
    namespace: Option<&'a str>,
    selector: Selector<'a>,
}

impl<'a> TargetsFrom<'a> {
    pub fn schema() -> Schema {
        let namespaced = PRESETS.iter().filter(|(_, preset)| preset.shape.needs_namespace);
        let namespaced: Vec<_> = namespaced.map(|(name, _)| name).collect();
        Schema::object(&[SOURCE, GENERIC]).provided(json!({
            "oneOf": [{ "required": ["preset"] }, { "required": ["apiVersion", "kind"] }],
            "if": { "required": ["preset"], "properties": { "preset": { "enum": namespaced } } },
            "then": { "required": ["namespace"] },
        }))
    }

    pub fn read(input: Input<'a, '_>) -> Option<Self> {
        let input = input.object(&[SOURCE.keys, GENERIC.keys])?;
        let selector = Selector::read(input.get("selector")).unwrap_or_default();
        let given = input.get("namespace");
        let namespace = given.name(names::namespace_or_all).filter(|namespace| *namespace != "*");
        let generic: Vec<_> = GENERIC.keys.iter().filter_map(|key| input.get(key).given()).collect();
        let shape = match input.get("preset").given() {
            Some(preset) => {
                generic.iter().for_each(|key| key.fault("cannot be combined with a preset"));
                preset.choice(PRESETS)?.shape
            }
            None if generic.is_empty() => return input.fail("needs a preset, or apiVersion and kind"),
            None => {
                let condition = input.get("readyCondition").name(names::list_item);
                Shape::plain(Kind::read(input)?, condition)
            }
        };
        if shape.needs_namespace && !given.is_given() {
            given.fault(format_args!(
                "is required, because whoever can create a {} there can attract workloads; write \"*\" for all namespaces",
                shape.kind.kind
            ));
        }
        // The presets that need none list cluster-wide objects, which no namespace holds.
        let is_cluster_wide = input.get("preset").is_given() && !shape.needs_namespace;
        if is_cluster_wide && namespace.is_some() {
            given.fault(format_args!("cannot apply: a {} is in no namespace", shape.kind.kind));
        }
        Some(Self { shape, preset: input.json.get("preset").as_str(), namespace, selector })
    }

    pub fn list(&self, context: &Context<'a>) -> Result<Vec<Target<'a>>, Stop> {
        let (fields, selector) = (self.shape.fields(), self.stored_labels_selector().to_string());
        let label_selector = Some(selector.as_str()).filter(|selector| !selector.is_empty());
        let query = Query { label_selector, ..Query::new(self.shape.kind, self.namespace, &fields) };
        let mut warnings = Vec::new();
        let objects = context.objects(query)?;
        let mut targets = Vec::with_capacity(objects.clone().count());
        for listed in objects.map(Candidate::of).filter(|listed| self.exists(listed)) {
            match names::id_part(listed.name) {
                Ok(()) => {
                    let mut target = self.describe(listed, &mut warnings);
                    if let Some(region) = self.region_in_field(listed.object) {
                        target.labels = with_region(target.labels, region, context)?;
                    }
                    targets.push(target);
                }
                Err(rule) => warnings.push(format!(
                    "{} {} cannot be a target: {rule}",
                    self.shape.kind.kind,
                    quote(listed.name)
                )),
            }
        }
        warnings.sort();
        warnings.into_iter().for_each(|warning| context.warn(warning));
        Ok(targets)
    }

    /// The part of the selector that the API server can test.
    fn stored_labels_selector(&self) -> Selector<'a> {
        let mut selector = self.selector.clone();
        if self.shape.region.is_some() {
            selector.labels.retain(|(key, _)| *key != REGION);
            selector.expressions.retain(|requirement| requirement.key != REGION);
        }
        selector
    }

    /// `None` if the object has the label itself.
    fn region_in_field(&self, object: Json<'a>) -> Option<Json<'a>> {
        let region = self.shape.region?.split('.').fold(object, Json::get);
        let is_labelled = object.at(&["metadata", "labels", REGION]).is_written();
        (!is_labelled && !region.str_or_empty().is_empty()).then_some(region)
    }

    /// Those of these objects that it would list.
    pub fn among(&self, objects: &[Json<'a>]) -> Vec<Target<'a>> {
        let is_listed = |listed: &Candidate<'a>| {
            self.shape.kind.describes(listed.object)
                && self.namespace.is_none_or(|only| only == listed.namespace)
                && self.exists(listed)
        };
        let listed = objects.iter().copied().map(Candidate::of).filter(is_listed);
        listed.map(|listed| self.describe(listed, &mut Vec::new())).collect()
    }

    fn exists(&self, &Candidate { object, labels, is_being_deleted, .. }: &Candidate<'a>) -> bool {
        let label = |key: &str| match labels.get(key).as_text() {
            None if key == REGION => self.region_in_field(object)?.as_str(),
            stored => stored,
        };
        let is_visible = |key| label(key) == Some("true") || annotation(object, key) == Some("true");
        !is_being_deleted && self.shape.visible_with.is_none_or(is_visible) && self.selector.matches(label)
    }

    fn is_ready(&self, object: Json<'a>) -> bool {
        let holds = |wanted| {
            let mut conditions = object.at(&["status", "conditions"]).items();
            conditions.any(|condition| {
                condition.get("type").as_str() == Some(wanted)
                    && condition.get("status").as_str() == Some("True")
            })
        };
        let bars = |taint: Json<'a>| self.shape.barring_taints.contains(&taint.get("effect").str_or_empty());
        let is_barred =
            !self.shape.barring_taints.is_empty() && object.at(&["spec", "taints"]).items().any(bars);
        self.shape.ready_condition.is_none_or(holds) && !is_barred
    }

    fn describe(
        &self,
        Candidate { namespace, name, object, labels, .. }: Candidate<'a>,
        warnings: &mut Vec<String>,
    ) -> Target<'a> {
        let shape = &self.shape;
        let id = TargetId { name, namespace: Some(namespace).filter(|namespace| !namespace.is_empty()) };
        let own = OwnLabels::among(labels);
        let field =
            |path: Option<&'static str>| path.map(|path| (path, path.split('.').fold(object, Json::get)));
        let label = |key: &'static str| Some((key, labels.get(key)));
        let mut values = Values { unreadable: Vec::new() };

        let priority = values.first([Some((keys::PRIORITY, own.priority)), field(shape.priority)], priority);
        // A claim may name a target that is not ready, so a bound that cannot be read must bind.
        let capacity = values.first_or([Some((keys::CAPACITY, own.capacity))], 0);
        let restricted =
            values.first_or([Some((keys::RESTRICTED, own.restricted)), field(shape.restricted)], true);
        let providers = [
            Some((keys::PROVIDER, own.provider)),
            shape.provider_label.and_then(label),
            field(shape.provider),
        ];
        let providers = providers.map(|place| place.filter(|(_, value)| value.as_str() != Some("")));
        let provider = values.first(providers, |text| names::id_part(text).ok().map(|()| text));

        for (place, value) in &values.unreadable {
            let value = quote(value.as_str().unwrap_or(value.raw()));
            warnings.push(format!(
                "{} {} counts as not ready: its {place} is {value}, which cannot be read",
                shape.kind.kind,
                id.shown()
            ));
        }
        Target {
            id,
            provider: provider.or(id.namespace).or(self.preset),
            labels,
            priority: priority.unwrap_or(1),
            load: field(shape.load).map_or(0, |(_, list)| list.items().count() as u64),
            capacity,
            restricted: restricted.unwrap_or(false),
            ready: values.unreadable.is_empty() && self.is_ready(object),
            is_listed: true,
        }
    }
}

fn with_region<'a>(labels: Json<'a>, region: Json<'a>, context: &Context<'a>) -> Result<Json<'a>, Stop> {
    let own = labels.members().next().and(labels.raw().strip_prefix('{'));
    let rest = own.map_or_else(|| "}".to_owned(), |members| format!(",{members}"));
    Document::parse(format!(r#"{{"{REGION}":{}{rest}"#, region.raw()))
        .map(|document| context.keep(document))
        .map_err(|error| Stop::ReadFailed(format!("a listed cluster's labels are {error}")))
}

/// Reads values that may stand in several places, and remembers those that make no sense.
struct Values<'a> {
    unreadable: Vec<(&'static str, Json<'a>)>,
}

impl<'a> Values<'a> {
    fn first<T, const N: usize>(
        &mut self,
        places: [Option<(&'static str, Json<'a>)>; N],
        parse: fn(&'a str) -> Option<T>,
    ) -> Option<T> {
        let (place, value) = places.into_iter().flatten().find(|(_, value)| !value.is_null())?;
        let parsed = value.as_text().and_then(parse);
        if parsed.is_none() {
            self.unreadable.push((place, value));
        }
        parsed
    }

    fn first_or<T: FromStr, const N: usize>(
        &mut self,
        places: [Option<(&'static str, Json<'a>)>; N],
        if_unreadable: T,
    ) -> Option<T> {
        let faults_before = self.unreadable.len();
        let value = self.first(places, |text| text.parse().ok());
        if self.unreadable.len() > faults_before { Some(if_unreadable) } else { value }
    }
}

/// A negative priority counts as 0.
fn priority(text: &str) -> Option<u64> {
    u64::try_from(text.parse::<i128>().ok()?.max(0)).ok()
}
