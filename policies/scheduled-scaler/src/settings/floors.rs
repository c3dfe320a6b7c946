//! What a rule asks for, and the most that any rule may.

use std::collections::BTreeMap;

use wherewhen_shared::admission::RuleId;
use wherewhen_shared::kubernetes::quantity::Quantity;
use wherewhen_shared::kubernetes::request::group_of;
use wherewhen_shared::reading::Input;
use wherewhen_shared::rules::{RuleBody, RuleOptions, RuleSet};
use wherewhen_shared::text::keys;
use wherewhen_shared::text::names;

use wherewhen_shared::contract::{Fields, Resource, Schema, Then, When};
use wherewhen_shared::fields;

use super::lowering::{CEILING, Lowering};
use super::own_kinds::Kinds;
use super::{exclude, refs};
use crate::bounds::quantity;
use crate::containers::{Container, RESOURCES};
use crate::kinds::known::{AUTOSCALER, ROLLOUT, SCALED_OBJECT, TORTOISE};
use crate::kinds::{Containers, Layout, Scaling};

pub type Settings<'a> = RuleSet<'a, Floors<'a>>;

pub const LIMITS_KEY: &str = "maximum";
/// Tortoise's default.
pub const DEFAULT_ZONE: &str = "Asia/Tokyo";

pub const RULE: Fields = fields! {
    /// The objects that the rule is for: a kind with a name or a `selector`, or a Tortoise. A `sleep` or `awake` rule
    /// may leave it out, and then applies to every kind that can sleep.
    "targetRefs": refs::schema(),
    /// Exactly one. `static` holds floors: at least one of `minimumMinReplicas`, `minAllocatedResources: {cpu, memory}`
    /// and `containerMinAllocatedResources: [{containerName, resources}]`. `ceiling` takes `replicas`, `minReplicas` or both.
    /// `sleep` and `awake` are `{}`.
    "strategy": Schema::object(&[STRATEGY]).filled().required(),
    /// Objects that the rule leaves out, each as `{kind, name}`. An entry may give only one of the two.
    "exclude": exclude::schema(),
};

const STRATEGY: Fields = fields! {
    /// What the objects have at least.
    "static": reads_targets(Schema::object(&[FLOORS]).filled(), When::Unset),
    /// What the objects have at most.
    "ceiling": Schema::object(&[CEILING]).filled(),
    /// Turns the objects off.
    "sleep": Schema::object(&[]),
    /// Keeps any sleep from applying, so that the objects run at their owners' values.
    "awake": Schema::object(&[]),
};

/// What a setting that lowers needs: an autoscaler's workload is read before the autoscaler is lowered.
pub fn reads_targets(field: Schema, when: When) -> Schema {
    let gets = |target| Then::GetsTarget { holders: vec![AUTOSCALER, SCALED_OBJECT], target };
    field
        .need(when, gets(Resource::DEPLOYMENT))
        .need(when, gets(Resource::STATEFUL_SET))
        .need(when, Then::GetsIfSent(ROLLOUT))
}

/// Whether the settings have anything that [`reads_targets`] marks.
pub fn may_read_targets(settings: &Settings<'_>) -> bool {
    let limits = settings.limits();
    let mut rules = settings.json.get("rules").items();
    limits.objects_may_lower
        || limits.has_owner_hours
        || rules.any(|rule| rule.at(&["strategy", "static"]).is_null())
}

const FLOORS: Fields = fields! {
    /// The least replicas.
    "minimumMinReplicas": Schema::positive(),
    /// The least that each container requests.
    "minAllocatedResources": Schema::object(&[AMOUNTS]),
    /// The least that named containers request.
    "containerMinAllocatedResources": Schema::object(&[CONTAINER]).list(),
};

const CONTAINER: Fields = fields! {
    "containerName": Schema::text().required(),
    /// Replaces `minAllocatedResources` for this container, even if it is lower.
    "resources": Schema::object(&[AMOUNTS]).required(),
};

pub const AMOUNTS: Fields = fields! {
    /// A quantity, such as 500m.
    "cpu": Schema::quantity(),
    /// A quantity, such as 1.5Gi.
    "memory": Schema::quantity(),
};

pub const REPLICAS: Fields = fields! {
    /// A number of pods.
    "replicas": Schema::positive(),
};

pub const REACH_OF_MAXIMUM: Fields = fields! {
    /// Leaves the rules in the settings free to ask for more.
    "onlyForRuleObjects": Schema::flag().defaults_to(false),
};

/// One for each of [`RESOURCES`].
type Amounts = [Option<Quantity>; 2];

/// What one rule asks for: floors, a lowering, or that nothing sleeps.
#[derive(Default)]
pub struct Floors<'a> {
    pub(crate) lowering: Option<Lowering>,
    pub(crate) keeps_awake: bool,
    pub(crate) replicas: Option<u32>,
    general: Amounts,
    by_container: BTreeMap<&'a str, Amounts>,
}

/// What the settings let rules ask for.
pub struct RuleLimits<'a> {
    maximum: Maximum,
    is_maximum_only_for_objects: bool,
    objects_may_lower: bool,
    pub(crate) has_owner_hours: bool,
    pub(crate) kinds: Kinds<'a>,
}

/// A missing amount has no maximum.
#[derive(Default)]
struct Maximum {
    replicas: Option<Quantity>,
    resources: Amounts,
}

impl<'a> Floors<'a> {
    pub(crate) fn sleep() -> Self {
        Self { lowering: Some(Lowering::Sleep), ..Self::default() }
    }

    pub(crate) fn has_resources(&self) -> bool {
        !self.by_container.is_empty() || self.general.iter().any(Option::is_some)
    }

    pub(crate) fn named_containers(&self) -> impl Iterator<Item = &'a str> {
        self.by_container.keys().copied()
    }

    /// A container's own value replaces the general one, even if it is lower.
    pub(crate) fn for_container(&self, container: &Container, resource: usize) -> Option<&Quantity> {
        let own = self.by_container.get(container.name.as_str());
        if container.is_init && own.is_none() {
            return None;
        }
        own.into_iter().chain([&self.general]).find_map(|amounts| amounts.get(resource)?.as_ref())
    }
}

impl<'a> RuleLimits<'a> {
    pub(crate) fn read(settings: Input<'a, '_>) -> Self {
        let input = settings.get(LIMITS_KEY);
        if input.object(&[REPLICAS.keys, AMOUNTS.keys, REACH_OF_MAXIMUM.keys]).is_some()
            && REPLICAS.keys.iter().chain(AMOUNTS.keys).all(|key| input.json.get(key).is_null())
        {
            input.fault("needs at least one of replicas, cpu and memory");
        }
        Self {
            maximum: Maximum {
                replicas: read_replicas(input.get("replicas")).map(quantity),
                resources: RESOURCES.map(|resource| Quantity::read(input.get(resource))),
            },
            is_maximum_only_for_objects: input.get("onlyForRuleObjects").flag() == Some(true),
            objects_may_lower: settings.get("allowLowering").flag() == Some(true),
            has_owner_hours: settings.get("ownerHours").flag() == Some(true),
            kinds: Kinds::read(settings.get("kinds")),
        }
    }
}

impl<'a> RuleBody<'a> for Floors<'a> {
    type Limits = RuleLimits<'a>;
    const KEYS: &'static [&'static str] = RULE.keys;
    const OPTIONS: RuleOptions = RuleOptions::overriding(keys::SCALING)
        .with_tenants_objects(Some(Resource::SCHEDULED_SCALING), LIMITS_KEY);

    /// Tortoise's CRD gives `spec.status` a default.
    fn ignored_keys(api_version: &str) -> &'static [&'static str] {
        if group_of(api_version) == TORTOISE.group() { &["status"] } else { &[] }
    }

    fn read(rule: Input<'a, '_>, id: RuleId<'a>, limits: &RuleLimits<'a>) -> Option<Self> {
        if let Some(action) = rule.get("schedule").get("action").given() {
            action.fault("is for time-window-annotator; a floor needs duration or endCronExpression");
        }
        let strategy = rule.get("strategy");
        let [floors, ceiling, sleep, awake] =
            ["static", "ceiling", "sleep", "awake"].map(|key| strategy.get(key));
        if !sleep.is_given() && !awake.is_given() {
            rule.get("targetRefs").required();
        }
        let target = refs::read(rule, &limits.kinds);
        exclude::check(rule.get("exclude"), &limits.kinds);
        strategy.required().object(&[STRATEGY.keys])?;
        let lowering = match [floors, ceiling, sleep, awake].map(Input::is_given) {
            [true, false, false, false] if limits.is_maximum_only_for_objects && !id.is_object => {
                return Self::read_floors(floors, target, &Maximum::default());
            }
            [true, false, false, false] => return Self::read_floors(floors, target, &limits.maximum),
            [false, true, false, false] => Lowering::read_ceiling(ceiling, target),
            [false, false, true, false] => Lowering::read_sleep(sleep, target),
            [false, false, false, true] => return Self::read_awake(awake, id, limits),
            _ => strategy.fail(
                "needs exactly one of strategy.static, ceiling, sleep and awake; the last two are written as `sleep: {}`",
            ),
        }?;
        lowering.check_origin(rule, id.is_object, limits.objects_may_lower);
        Some(Self { lowering: Some(lowering), ..Self::default() })
    }

    fn only_adds(&self) -> bool {
        self.lowering.is_none() && !self.has_resources()
    }
}

impl<'a> Floors<'a> {
    fn read_awake(input: Input<'a, '_>, id: RuleId<'a>, limits: &RuleLimits<'a>) -> Option<Self> {
        input.object(&[])?;
        if id.is_object && !limits.has_owner_hours {
            return input
                .fail("may not keep anything awake: the policy's settings do not have ownerHours: true");
        }
        Some(Self { keeps_awake: true, ..Self::default() })
    }

    fn read_floors(input: Input<'a, '_>, target: Option<Layout<'_>>, maximum: &Maximum) -> Option<Self> {
        let input = input.object(&[FLOORS.keys])?;
        let replicas = input.get("minimumMinReplicas");
        let general = input.get("minAllocatedResources");
        let containers = input.get("containerMinAllocatedResources");
        let lists_containers = containers.is_given()
            && (!containers.json.is_array() || containers.json.items().next().is_some());
        if !(replicas.is_given() || general.is_given() || lists_containers) {
            input.fault(format_args!("needs at least one of {}", FLOORS.keys.join(", ")));
        }
        if replicas.is_given() && target.is_some_and(|target| matches!(target.scaling, Scaling::None)) {
            replicas.fault("cannot apply: this kind has no replicas");
        }
        if let Some(target) = target.filter(|target| target.containers == Containers::None) {
            for floor in general.given().into_iter().chain(lists_containers.then_some(containers)) {
                floor.fault(match target.is_autoscaler() {
                    true => "cannot apply: an autoscaler has no containers; add a rule for its workload",
                    false => "cannot apply: this kind takes no resource floor",
                });
            }
        }

        let by_container = containers.list(|item| {
            let item = item.object(&[CONTAINER.keys])?;
            let amounts = read_amounts(item.get("resources").required(), maximum);
            let name = item.get("containerName");
            Some((name.required().name(names::object_name)?, amounts, name))
        });
        Input::unique(
            by_container.iter().map(|(name, _, place)| (*name, *place)),
            "is not unique: an earlier entry names this container",
        );
        Some(Self {
            lowering: None,
            keeps_awake: false,
            replicas: read_replicas(replicas).filter(|count| {
                within(quantity(*count), maximum.replicas.as_ref(), "replicas", replicas).is_some()
            }),
            general: read_amounts(general, maximum),
            by_container: by_container.into_iter().map(|(name, amounts, _)| (name, amounts)).collect(),
        })
    }
}

fn read_replicas(input: Input<'_, '_>) -> Option<u32> {
    input.integer(1..=i32::MAX).map(i32::unsigned_abs)
}

fn read_amounts(input: Input<'_, '_>, maximum: &Maximum) -> Amounts {
    if input.object(&[AMOUNTS.keys]).is_some() && input.json.members().all(|(_, amount)| amount.is_null()) {
        input.fault("needs cpu, memory or both");
    }
    let mut most = maximum.resources.iter();
    RESOURCES.map(|resource| {
        let input = input.get(resource);
        let most = most.next()?;
        within(Quantity::read(input)?, most.as_ref(), resource, input)
    })
}

fn within(amount: Quantity, most: Option<&Quantity>, key: &str, input: Input<'_, '_>) -> Option<Quantity> {
    match most.filter(|most| amount > **most) {
        Some(most) => input.fail(format_args!(
            "{} is above the policy's maximum.{key} of {}",
            amount.as_str(),
            most.as_str()
        )),
        None => Some(amount),
    }
}
