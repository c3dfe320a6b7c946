//! What a policy tells a [`RuleSet`](super::RuleSet) of its rules.

use crate::admission::{Context, RuleId};
use crate::contract::Resource;
use crate::reading::Input;
use crate::text::keys::RecordKeys;

/// What a rule says, apart from its name, its scope and its schedule.
pub trait RuleBody<'a>: Sized {
    /// What the settings let a rule ask for.
    type Limits;
    const KEYS: &'static [&'static str];
    /// A second group of keys.
    const MORE_KEYS: &'static [&'static str] = &[];
    const OPTIONS: RuleOptions;

    fn read(rule: Input<'a, '_>, id: RuleId<'a>, limits: &Self::Limits) -> Option<Self>;

    /// Keys of a rule object's `spec` that mean nothing to us, as where its CRD adds a default.
    fn ignored_keys(_api_version: &str) -> &'static [&'static str] {
        &[]
    }

    /// Whether it takes nothing from a workload, so that it may start while a suspension cannot be ruled out.
    fn only_adds(&self) -> bool {
        false
    }

    /// Warns the author of a valid rule object.
    fn warn_author(&self, _context: &Context<'_>) {}
}

#[derive(Clone, Copy)]
pub struct RuleOptions {
    /// The setting that lists the rules.
    pub list_key: &'static str,
    /// Whether a rule has a unique name, `namespaces` and selectors. Otherwise the policy scopes and traces it.
    pub has_scope: bool,
    /// Whether a rule must have a `schedule`, and may have `suspend`. Otherwise one with no schedule always holds.
    pub needs_schedule: bool,
    /// Whether `wherewhen.policy/suspend-until` holds the rules off.
    pub owners_may_suspend: bool,
    /// Where the policy notes what is in force, so that it can still tell after a failed read.
    pub keys: Option<RecordKeys>,
    /// `None` for a policy that has no `rulesFrom`.
    pub objects: Option<ObjectOptions>,
}

#[derive(Clone, Copy)]
pub struct ObjectOptions {
    pub form: ObjectForm,
    pub when_invalid: WhenInvalid,
    /// The project's own kind of rule object, which has a status.
    pub own_kind: Option<Resource>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ObjectForm {
    /// Its `spec` is one rule, for its own namespace. Tenants write it, so this setting must limit it.
    OneRule { limits_key: &'static str },
    /// Its `spec.rules` are for every namespace. It is in the namespace that `rulesFrom` names.
    ListOfRules,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WhenInvalid {
    /// With a warning, since one tenant's rule must not hold up the others.
    Skip,
    /// For a decision that cannot be taken back.
    FailTheRead,
}

impl RuleOptions {
    /// Rules in the settings that an owner cannot get round.
    pub const BINDING: Self = Self {
        list_key: "rules",
        has_scope: true,
        needs_schedule: false,
        owners_may_suspend: false,
        keys: None,
        objects: None,
    };

    /// Rules that override an object's fields for a time.
    pub const fn overriding(keys: RecordKeys) -> Self {
        Self { needs_schedule: true, owners_may_suspend: true, keys: Some(keys), ..Self::BINDING }
    }

    /// The same, with rule objects that tenants write.
    pub const fn with_tenants_objects(self, own_kind: Option<Resource>, limits_key: &'static str) -> Self {
        let form = ObjectForm::OneRule { limits_key };
        Self { objects: Some(ObjectOptions { form, when_invalid: WhenInvalid::Skip, own_kind }), ..self }
    }
}
