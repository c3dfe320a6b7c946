//! Where each kind keeps its replicas and resources.

use std::collections::BTreeSet;

use serde_json::{Map, Value};
use wherewhen_shared::baseline::{Draft, Meaning, Place};
use wherewhen_shared::json::{Edits, Json};
use wherewhen_shared::quantity::Quantity;
use wherewhen_shared::request::Request;
use wherewhen_shared::timed::InForce;
use wherewhen_shared::{Context, Stop};

use crate::bounds::{Absent, Bounds, Field};
use crate::floors::{Floors, RESOURCES};
use crate::target::TORTOISE_GROUP;

const POD_SPEC: &[&str] = &["spec", "template", "spec"];
const TORTOISE_MIN_REPLICAS: &[&str] =
    &["metadata", "annotations", "autoscaling.mercari.com/scheduledscaling-min-replicas"];
const RESOURCE_POLICY: &str = "resourcePolicy";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalable {
    Autoscaler,
    ScaledObject,
    Workload,
    Tortoise,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Container {
    pub name: String,
    pub is_init: bool,
}

impl Scalable {
    pub const KINDS: &[(&str, Self)] = &[
        ("HorizontalPodAutoscaler", Self::Autoscaler),
        ("ScaledObject", Self::ScaledObject),
        ("Deployment", Self::Workload),
        ("StatefulSet", Self::Workload),
        ("Tortoise", Self::Tortoise),
    ];

    pub fn of(request: &Request<'_>) -> Option<Self> {
        let (_, scalable) = Self::KINDS.iter().find(|(kind, _)| *kind == request.kind)?;
        let group = match scalable {
            Self::Autoscaler => "autoscaling",
            Self::ScaledObject => "keda.sh",
            Self::Workload => "apps",
            Self::Tortoise => TORTOISE_GROUP,
        };
        (request.group == group).then_some(*scalable)
    }

    /// The fields that are copied whole, by their names in a draft, and so in stored baselines.
    fn paths(self) -> &'static [(&'static str, &'static [&'static str])] {
        match self {
            Self::Autoscaler => {
                &[("minReplicas", &["spec", "minReplicas"]), ("maxReplicas", &["spec", "maxReplicas"])]
            }
            Self::ScaledObject => &[
                ("minReplicaCount", &["spec", "minReplicaCount"]),
                ("maxReplicaCount", &["spec", "maxReplicaCount"]),
            ],
            Self::Workload => &[("replicas", &["spec", "replicas"])],
            Self::Tortoise => &[
                ("minReplicas", TORTOISE_MIN_REPLICAS),
                ("maxReplicas", &["spec", "maxReplicas"]),
                (RESOURCE_POLICY, &["spec", RESOURCE_POLICY]),
            ],
        }
    }

    /// Each list of containers, with the key of an item's name.
    fn container_lists(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Workload => &[("containers", "name"), ("initContainers", "name")],
            Self::Tortoise => &[(RESOURCE_POLICY, "containerName")],
            _ => &[],
        }
    }

    /// Copying a workload's containers costs more than all the rest, so it is done only if they may change.
    pub fn fields(self, object: Json<'_>, with_containers: bool) -> Result<Value, Stop> {
        let mut fields = Map::new();
        for (name, path) in self.paths() {
            fields.insert((*name).to_owned(), object.at(path).to_value()?);
        }
        for (list, _) in self.container_lists().iter().filter(|_| with_containers && self == Self::Workload) {
            let brief = |container: Json<'_>| {
                let mut brief =
                    Map::from_iter([("name".to_owned(), container.get("name").str_or_empty().into())]);
                let resources = container.get("resources");
                brief.extend(
                    (!resources.is_null())
                        .then(|| resources.to_value())
                        .transpose()?
                        .map(|value| ("resources".to_owned(), value)),
                );
                Ok(Value::from(brief))
            };
            fields.insert(
                (*list).to_owned(),
                object.at(POD_SPEC).get(list).items().map(brief).collect::<Result<_, Stop>>()?,
            );
        }
        Ok(fields.into())
    }

    pub fn put_back(self, draft: Draft, context: &Context<'_>, edits: &mut Edits<'_>) -> Result<(), Stop> {
        let policies = Place::new(&[RESOURCE_POLICY]);
        // Our entries were taken out and added again. If that only moved them, they stay where they were.
        let is_only_reordered = sorted_items(draft.incoming(&policies)) == sorted_items(draft.get(&policies));
        let fields = draft.finish(edits)?;
        for (name, path) in
            self.paths().iter().filter(|(name, _)| !(is_only_reordered && *name == RESOURCE_POLICY))
        {
            edits.set(path, Place::new(&[name]).get(&fields).cloned())?;
        }
        let mut rolls = false;
        for (list, _) in self.container_lists().iter().filter(|_| self == Self::Workload) {
            let after = fields
                .get(list)
                .and_then(Value::as_array)
                .into_iter()
                .flatten()
                .map(|container| container.get("resources"));
            for (position, (before, after)) in
                context.request.object.at(POD_SPEC).get(list).items().zip(after).enumerate()
            {
                if before.get("resources").to_value()? != *after.unwrap_or(&Value::Null) {
                    edits.set(
                        &[POD_SPEC, &[list, &position.to_string(), "resources"]].concat(),
                        after.cloned(),
                    )?;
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

    pub fn replicas(self) -> Bounds {
        let count =
            |name: &str, absent| Field { place: Place::new(&[name]), meaning: Meaning::Count, absent };
        let (low, high) = match self {
            Self::Autoscaler => {
                (count("minReplicas", Absent::Is("1")), Some(count("maxReplicas", Absent::Unbounded)))
            }
            Self::ScaledObject => {
                (count("minReplicaCount", Absent::Is("0")), Some(count("maxReplicaCount", Absent::Is("100"))))
            }
            Self::Workload => (count("replicas", Absent::Is("1")), None),
            Self::Tortoise => (
                Field { meaning: Meaning::Text, ..count("minReplicas", Absent::Is("0")) },
                Some(count("maxReplicas", Absent::Unbounded)),
            ),
        };
        Bounds { title: low.place.id(), low, high }
    }

    /// One for each of [`RESOURCES`].
    pub fn resources(self, container: &Container) -> [Bounds; 2] {
        let (base, low, high, absent) = match self {
            Self::Tortoise => (
                Place::new(&[RESOURCE_POLICY]).item("containerName", &container.name),
                "minAllocatedResources",
                "maxAllocatedResources",
                Absent::Is("0"),
            ),
            _ => {
                let list = if container.is_init { "initContainers" } else { "containers" };
                (
                    Place::new(&[list]).item("name", &container.name).keys(&["resources"]),
                    "requests",
                    "limits",
                    Absent::LikeTheLimit,
                )
            }
        };
        RESOURCES.map(|resource| {
            let field = |side, absent| Field {
                place: base.keys(&[side, resource]),
                meaning: Meaning::Quantity,
                absent,
            };
            Bounds {
                title: format!("{resource} of {}", container.name),
                low: field(low, absent),
                high: Some(field(high, Absent::Unbounded)),
            }
        })
    }

    pub fn containers_in(self, draft: &Draft) -> Vec<Container> {
        let in_list = |(list, key): &'static (&str, &str)| {
            let items = draft.get(&Place::new(&[list])).and_then(Value::as_array).into_iter().flatten();
            items.filter_map(|item| {
                Some(Container {
                    name: item.get(*key)?.as_str()?.to_owned(),
                    is_init: *list == "initContainers",
                })
            })
        };
        self.container_lists().iter().flat_map(in_list).collect()
    }

    /// A Tortoise has no pod template, so its containers are those that it or a rule names anywhere.
    pub fn containers_to_floor(
        self,
        draft: &Draft,
        object: Json<'_>,
        rules: &[InForce<'_, Floors<'_>>],
    ) -> Vec<Container> {
        let mut containers = self.containers_in(draft);
        if self == Self::Tortoise {
            let policies = ["spec", "status"]
                .into_iter()
                .flat_map(|part| object.at(&[part, "autoscalingPolicy"]).items());
            let names = policies
                .filter_map(|policy| policy.get("containerName").as_str())
                .chain(rules.iter().flat_map(|rule| rule.effect.named_containers()));
            containers.extend(names.map(|name| Container { name: name.to_owned(), is_init: false }));
        }
        let mut seen = BTreeSet::new();
        containers.retain(|container| seen.insert(container.clone()));
        containers
    }

    /// Within a window, an entry that `kubectl rollout undo` brings back fits as well as the stored
    /// one does. Only their dates tell them apart.
    pub fn date_replicas(self, draft: &mut Draft, old: Option<Json<'_>>) {
        if self == Self::Workload {
            let generation =
                old.and_then(|old| old.at(&["metadata", "generation"]).as_number()?.parse().ok());
            draft.date(&self.replicas().low.place, generation);
        }
    }

    /// `kubectl rollout undo` brings an old record back, but not old replicas. Taking its entry at
    /// its word would remove replicas that the owner has set since.
    pub fn has_stale_replicas(self, draft: &Draft, floor: Option<&Quantity>, old: Option<Json<'_>>) -> bool {
        let entry = draft.entry_new_since_old(&self.replicas().low.place).filter(|_| self == Self::Workload);
        let Some(wrote) = entry.and_then(|entry| Quantity::from_value(entry.wrote.as_ref()?)) else {
            return false;
        };
        let stored = old.and_then(|old| Quantity::parse(old.at(&["spec", "replicas"]).as_number()?).ok());
        stored.as_ref() == Some(&wrote) && floor != Some(&wrote)
    }
}

fn sorted_items(list: Option<&Value>) -> Option<Vec<String>> {
    let mut items: Vec<_> = list?.as_array()?.iter().map(Value::to_string).collect();
    items.sort_unstable();
    Some(items)
}
