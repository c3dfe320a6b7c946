//! Everything that is said about one policy outside its module.

use super::field::{Schema, Shape};
use super::need::{Need, Then};
use super::released::Family;
use super::resource::Resource;
use crate::json::Json;

pub struct Contract {
    /// Mutating webhooks run once, in name order, and a policy may depend on those before it.
    pub order: u8,
    /// An object. The driver's own `onError` and `mode` are among its fields.
    pub settings: Schema,
    /// Top-level settings of which an enabled policy needs one.
    pub needs_one_of: &'static [&'static str],
    pub sent: Sent,
    #[doc(hidden)]
    pub family: Option<Family>,
    pub rule_objects: Option<RuleObjects>,
    /// Whether requests go through while the policy server is away, unless the values say otherwise.
    pub fails_open: bool,
    /// Whether Kubewarden's audit scanner may send it stored objects.
    pub is_audited: bool,
    pub listing: Listing,
}

/// A policy that fails closed, is audited, and has no rule objects.
impl Default for Contract {
    fn default() -> Self {
        Self {
            order: u8::MAX,
            settings: Schema::object(&[]),
            needs_one_of: &[],
            sent: Sent::Chosen { usual: Vec::new() },
            family: None,
            rule_objects: None,
            fails_open: false,
            is_audited: true,
            listing: Listing::default(),
        }
    }
}

/// What `wherewhen explain` says of a policy that places objects.
#[derive(Clone, Copy)]
pub struct Placement {
    /// What it gives an object, as `target` or `nodes`.
    pub of: &'static str,
    /// The annotation that holds it. With none, the policy places the object's pods.
    pub key: Option<&'static str>,
    /// The first word of its reason for a choice, which `explain` replaces where the choice was never made.
    pub verb: &'static str,
    pub to_change: &'static str,
    pub written_fields: Option<WrittenFields>,
}

/// Fields that a policy fills in, and that an object's own manifest leaves empty. They last only while it runs.
#[derive(Clone, Copy)]
pub struct WrittenFields {
    /// The setting that lists them.
    pub setting: &'static str,
    /// The setting that moves the placement out of its annotation, so that any object may have one.
    pub moved_by: &'static str,
}

/// The resources that a policy is sent.
pub enum Sent {
    /// Any kind, so the operator must choose. These are the usual ones.
    Chosen { usual: Vec<Resource> },
    /// What the settings' needs and the operator name, or else these.
    Implied { otherwise: Vec<Resource>, reach: Option<Reach> },
    Fixed {
        resources: Vec<Resource>,
        on_create_only: Vec<Resource>,
        with_records: Vec<Resource>,
        reach: Reach,
    },
}

/// When the settings show that other namespaces need not be sent.
pub struct Reach {
    /// The list whose items must each name their `namespaces`.
    pub rules: &'static str,
    /// Top-level settings that act in every namespace.
    pub everywhere_with: &'static [&'static str],
    /// What is checked in every namespace, whatever the settings.
    pub always_checked: Vec<Resource>,
}

/// The project's own kind of object that `rulesFrom` can name.
pub struct RuleObjects {
    pub resource: Resource,
    pub about: &'static str,
    pub spec: Schema,
    pub status: Option<Schema>,
}

/// For Artifact Hub and the module's metadata.
#[derive(Default)]
pub struct Listing {
    pub title: &'static str,
    pub about: &'static str,
    pub keywords: &'static str,
    pub severity: &'static str,
    /// Other projects' kinds that settings often name.
    pub often_reads: Vec<Resource>,
}

/// A field's need, with the way to the maps that hold the field. `*` is each item of a list.
pub struct PlacedNeed<'c> {
    pub holder: Vec<&'static str>,
    pub key: &'static str,
    pub need: &'c Need,
}

impl Contract {
    pub fn needs(&self) -> Vec<PlacedNeed<'_>> {
        let mut needs = Vec::new();
        collect_needs(&self.settings, &[], &mut needs);
        needs
    }

    /// What these settings call for, each with the map that holds the field.
    pub fn needs_of<'a>(&self, settings: Json<'a>) -> Vec<(&Then, Json<'a>)> {
        let mut found = Vec::new();
        for PlacedNeed { holder, key, need } in self.needs() {
            let mut holders = vec![settings];
            for step in holder {
                holders = match step {
                    "*" => holders.into_iter().flat_map(Json::items).collect(),
                    _ => holders
                        .into_iter()
                        .map(|holder| holder.get(step))
                        .filter(|json| !json.is_null())
                        .collect(),
                };
            }
            holders.retain(|holder| need.when.holds(holder.get(key)));
            found.extend(holders.into_iter().map(|holder| (&need.then, holder)));
        }
        found
    }

    /// Whether the policy may change objects with these settings.
    pub fn mutates(&self, settings: Json<'_>) -> bool {
        !self.needs_of(settings).iter().any(|(then, _)| matches!(then, Then::OnlyChecks))
    }

    /// Every resource that it can be sent without the operator naming it.
    pub fn implied(&self) -> Vec<Resource> {
        let mut implied = match &self.sent {
            Sent::Chosen { .. } => Vec::new(),
            Sent::Implied { otherwise: resources, .. } | Sent::Fixed { resources, .. } => resources.clone(),
        };
        for placed in self.needs() {
            match &placed.need.then {
                Then::Sent(resources) => implied.extend(resources),
                Then::Companion(companion) => implied.push(companion.resource),
                _ => {}
            }
        }
        implied
    }

    /// [`Self::implied`], with the resources that a setting adds by a name of its own, such as a preset.
    pub fn nameable(&self) -> Vec<Resource> {
        let named = self.needs().into_iter().filter_map(|placed| match placed.need.then {
            Then::SentWhileNamed(resource) => Some(resource),
            _ => None,
        });
        named.chain(self.implied()).collect()
    }

    pub fn has_setting(&self, key: &str) -> bool {
        self.settings.fields().iter().any(|field| field.key == key)
    }
}

fn collect_needs<'c>(schema: &'c Schema, path: &[&'static str], needs: &mut Vec<PlacedNeed<'c>>) {
    if let Shape::List(items) = &schema.shape {
        collect_needs(items, &[path, &["*"]].concat(), needs);
    }
    for field in schema.fields() {
        let placed = |need| PlacedNeed { holder: path.to_vec(), key: field.key, need };
        needs.extend(field.schema.needs.iter().map(placed));
        collect_needs(&field.schema, &[path, &[field.key]].concat(), needs);
    }
}
