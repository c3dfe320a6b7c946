//! The `kinds` setting: further kinds, each by a preset or with the field that turns it down.

use serde_json::json;
use wherewhen_shared::contract::{Fields, Resource, Schema, Then, When};
use wherewhen_shared::fields;
use wherewhen_shared::json::Step::{self, Key};
use wherewhen_shared::kubernetes::cluster::Kind;
use wherewhen_shared::kubernetes::request::{Request, group_of};
use wherewhen_shared::reading::Input;
use wherewhen_shared::text::{keys, limits};

use crate::kinds::known::{self, KINDS, suspended_by};
use crate::kinds::presets::{PRESETS, Preset, asleep_at};
use crate::kinds::{Asleep, Layout, Quirk};

const SKIPS_ABSENT: &[(&str, bool)] = &[("set", false), ("skip", true)];

const PRESET: Fields = fields! {
    /// A kind whose way to sleep is known to be safe. It takes no other key.
    "preset": PRESETS.iter().fold(Schema::choice(&presets_by_name()), with_needs_of),
};

const DESCRIBED: Fields = fields! {
    /// The kind's group and version. Objects of any version of that group match.
    "apiVersion": Schema::text(),
    /// As `targetRefs.kind` names it.
    "kind": Schema::text().need(When::Set, Then::SentNamed),
    /// The path of the field that counts its replicas, as `spec.pools[name=web].size`.
    "replicas": Schema::text(),
    /// In place of `replicas`, the path of the flag that suspends it, as `spec.paused`.
    "suspend": Schema::text(),
    /// In place of `replicas` or `suspend`, any field and the value that puts it to sleep.
    "asleep": Schema::object(&[ASLEEP]),
    /// With `skip`, an object that lacks the field is left alone.
    "whenAbsent": Schema::choice(SKIPS_ABSENT).defaults_to("set"),
};

const ASLEEP: Fields = fields! {
    /// Under `spec`, or an annotation or label, as `metadata.annotations["example.com/power"]`.
    "path": Schema::text().required(),
    /// Text, a whole number, `true` or `false`.
    "value": Schema::scalar().required(),
};

fn presets_by_name() -> Vec<(&'static str, &'static Preset)> {
    PRESETS.iter().map(|preset| (preset.name, preset)).collect()
}

fn with_needs_of(field: Schema, preset: &Preset) -> Schema {
    let field = field.need(When::Is(preset.name), Then::SentWhileNamed(preset.resource));
    match preset.layout.quirk {
        Quirk::Postgresql => field.need(When::Is(preset.name), Then::Gets(Resource::STATEFUL_SET)),
        // An autoscaler may scale it.
        _ if preset.resource.kind == "Prometheus" => {
            let holders = vec![known::AUTOSCALER, known::SCALED_OBJECT];
            field.need(When::Is(preset.name), Then::GetsTarget { holders, target: preset.resource })
        }
        _ => field,
    }
}

pub enum OwnKind<'a> {
    Preset(&'static Preset),
    Described { kind: Kind<'a>, path: Vec<Step<'a>>, sleep: Sleep<'a>, skips_absent: bool },
}

/// What the field of a described kind is.
#[derive(Clone, Copy)]
pub enum Sleep<'a> {
    Replicas,
    Suspend,
    At(Asleep<'a>),
}

/// The kinds that the policy acts on: its own table, and then the settings'.
#[derive(Default)]
pub struct Kinds<'a>(pub Vec<OwnKind<'a>>);

impl<'a> Kinds<'a> {
    pub fn schema() -> Schema {
        let described = |key| json!({ "required": ["apiVersion", "kind", key] });
        let forms = [
            json!({ "required": ["preset"] }),
            described("replicas"),
            described("suspend"),
            described("asleep"),
        ];
        Schema::object(&[PRESET, DESCRIBED]).provided(json!({ "oneOf": forms })).list().at_most(limits::KINDS)
    }

    pub fn read(input: Input<'a, '_>) -> Self {
        if !(input.is_given() && input.is_within(limits::KINDS, "kinds")) {
            return Self::default();
        }
        let own = input.list(|item| {
            let place = item.get("preset").given().unwrap_or(item.get("kind"));
            Some((OwnKind::read(item)?, place))
        });
        let identities =
            own.iter().map(|(own, place)| ((group_of(own.kind().api_version), own.kind().kind), *place));
        Input::unique(identities, "is not unique: an earlier entry has this group and kind");
        Self(own.into_iter().map(|(own, _)| own).collect())
    }

    pub fn layout_of(&self, request: &Request<'_>) -> Option<Layout<'_>> {
        let own = || self.own_layout(request.group, request.kind);
        known::row_of(request.group, request.kind).map(|row| row.layout).or_else(own)
    }

    /// Of a kind in the settings.
    pub fn own_layout(&self, group: &str, kind: &str) -> Option<Layout<'_>> {
        let is_meant =
            |own: &&OwnKind<'_>| own.kind().kind == kind && group_of(own.kind().api_version) == group;
        self.0.iter().find(is_meant).map(OwnKind::layout)
    }

    pub fn all(&self) -> Vec<(Kind<'_>, Layout<'_>)> {
        let rows = KINDS.iter().map(|row| (Kind::of(row.resource), row.layout));
        rows.chain(self.0.iter().map(|own| (own.kind(), own.layout()))).collect()
    }
}

impl<'a> OwnKind<'a> {
    fn read(input: Input<'a, '_>) -> Option<Self> {
        let input = input.object(&[PRESET.keys, DESCRIBED.keys])?;
        let Some(preset) = input.get("preset").given() else { return Self::read_described(input) };
        for field in DESCRIBED.keys.iter().filter_map(|key| input.get(key).given()) {
            field.fault("cannot be given with preset");
        }
        preset.choice(&presets_by_name()).map(Self::Preset)
    }

    fn read_described(input: Input<'a, '_>) -> Option<Self> {
        let kind = Kind::read(input);
        let skips_absent = input.get("whenAbsent").choice(SKIPS_ABSENT) == Some(true);
        let [replicas, suspend, asleep] = ["replicas", "suspend", "asleep"].map(|key| input.get(key));
        let fields = [
            replicas.parsed(path_under_spec).map(|path| (path, Sleep::Replicas)),
            suspend.parsed(path_under_spec).map(|path| (path, Sleep::Suspend)),
            read_asleep(asleep),
        ];
        if [replicas, suspend, asleep].iter().filter(|field| field.is_given()).count() != 1 {
            return input.fail("needs exactly one of preset, replicas, suspend and asleep");
        }
        let kind = kind?;
        if known::row_of(group_of(kind.api_version), kind.kind).is_some() {
            return input.get("kind").fail("is a kind that the policy knows already");
        }
        let (path, sleep) = fields.into_iter().flatten().next()?;
        Some(Self::Described { kind, path, sleep, skips_absent })
    }

    pub fn kind(&self) -> Kind<'a> {
        match self {
            Self::Preset(preset) => Kind::of(preset.resource),
            Self::Described { kind, .. } => *kind,
        }
    }

    pub fn layout(&self) -> Layout<'_> {
        let (path, sleep, skips_absent) = match self {
            Self::Preset(preset) => return preset.layout,
            Self::Described { path, sleep, skips_absent, .. } => (path, sleep, *skips_absent),
        };
        let layout = match sleep {
            Sleep::Replicas => Layout::counted(path, None),
            Sleep::Suspend => Layout::switched(suspended_by(path), Quirk::None),
            Sleep::At(value) => Layout::switched(asleep_at(path, *value), Quirk::None),
        };
        Layout { skips_absent, ..layout }
    }
}

fn path_under_spec(text: &str) -> Result<Vec<Step<'_>>, String> {
    let path = Step::parse_path(text)?;
    match path.as_slice() {
        [Key("spec"), .., Step::Item { .. }] => {
            Err("ends at a list item; go on to one of its fields".to_owned())
        }
        [Key("spec"), .., Step::Item { key, .. }, Key(last)] if key == last => {
            Err("ends at the key that finds its item, which could then not be found again".to_owned())
        }
        [Key("spec"), _, ..] => Ok(path),
        _ => Err("is not a field under spec".to_owned()),
    }
}

fn read_asleep<'a>(input: Input<'a, '_>) -> Option<(Vec<Step<'a>>, Sleep<'a>)> {
    let input = input.object(&[ASLEEP.keys])?;
    let path = input.get("path").required().parsed(|text| match Step::parse_path(text)?.as_slice() {
        [Key("metadata"), Key("annotations" | "labels"), Key(key)] if key.starts_with(keys::PREFIX) => {
            Err(format!("is under {}, which is the policies' own", keys::PREFIX))
        }
        path @ [Key("metadata"), Key("annotations" | "labels"), Key(_)] => Ok(path.to_vec()),
        [Key("spec"), ..] => path_under_spec(text),
        _ => Err("is not a field under spec, an annotation or a label".to_owned()),
    });
    // Annotations and labels hold only text, however YAML has read the value.
    let is_in_spec = path.as_ref().is_none_or(|path| path.first() == Some(&Key("spec")));
    let value = input.get("value").required();
    let value = match value.json.as_bool() {
        Some(flag) if is_in_spec => Some(Asleep::Flag(flag)),
        None if is_in_spec && value.json.as_number().is_some() => {
            value.integer(0..=i32::MAX).map(|count| Asleep::Count(count.unsigned_abs()))
        }
        _ => value.text().map(Asleep::Text),
    };
    Some((path?, Sleep::At(value?)))
}
