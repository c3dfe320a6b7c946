//! The other tool's objects, from files or from a cluster.

use std::collections::BTreeMap;
use std::io::Write;

use anyhow::{Result, anyhow, ensure};
use serde_json::Value;
use wherewhen_shared::text::{limits, names};

use super::findings::Findings;
use crate::args::import::ObjectArgs;
use crate::clock;
use crate::input::catalog::{Catalog, Served};
use crate::input::documents::{self, text_at};
use crate::input::kinds::Kinds;
use crate::input::live::{Forbidden, Live};
use crate::input::packed::Packed;
use crate::objects::object::ObjectId;

/// Of one kind.
const MOST_OBJECTS: usize = 50_000;

pub struct Source {
    pub now: i64,
    /// The kinds whose version and plural are known for certain.
    pub catalog: Catalog,
    live: Option<Live>,
    files: BTreeMap<ObjectId, Packed>,
    /// `None` stands for all.
    namespace: Option<String>,
}

impl Source {
    pub fn open(args: &ObjectArgs, findings: &mut Findings, notes: &mut dyn Write) -> Result<Self> {
        let mut source = Self {
            now: args.at.unwrap_or_else(clock::now),
            catalog: Catalog::default(),
            live: None,
            files: BTreeMap::new(),
            namespace: args.namespace.clone(),
        };
        if args.files.is_empty() {
            source.connect(args, findings)?;
        } else {
            source.load(args, findings, notes)?;
        }
        if args.all_namespaces {
            source.namespace = None;
        }
        Ok(source)
    }

    fn connect(&mut self, args: &ObjectArgs, findings: &mut Findings) -> Result<()> {
        let live = Live::connect(&args.connection, "or give files with -f")?;
        if args.namespace.is_none() && !args.all_namespaces {
            findings.note(format_args!("only the namespace {} was read; -A reads all", live.namespace));
            self.namespace = Some(live.namespace.clone());
        }
        self.catalog = live.catalog.clone();
        self.live = Some(live);
        Ok(())
    }

    fn load(&mut self, args: &ObjectArgs, findings: &mut Findings, notes: &mut dyn Write) -> Result<()> {
        let inputs = documents::load_packed(&args.files, notes)?;
        let kinds = Kinds::learn(inputs.definitions.iter().map(|document| &document.object));
        for (place, packed) in inputs.objects {
            let mut object = packed.unpack();
            let had_namespace = !text_at(&object, "/metadata/namespace").is_empty();
            kinds.place(&mut object, args.namespace.as_deref().unwrap_or("default"));
            let id = ObjectId::of(&object);
            if !id.namespace.is_empty() {
                // A rule would take `*` for a pattern.
                names::namespace(&id.namespace).map_err(|problem| anyhow!("{place}: {problem}"))?;
                if !had_namespace && args.namespace.is_none() {
                    findings
                        .note("objects that name no namespace are taken to be in default; -n gives another");
                }
            }
            if let Some(served) = defined_by(&object, &kinds) {
                self.catalog.add(served);
            }
            let earlier = self.files.insert(id.clone(), Packed::of(&object));
            if earlier.is_some_and(|earlier| earlier.unpack() != object) {
                findings.not_exact(
                    id,
                    format_args!("it is given more than once, and {place} replaces what came before"),
                );
            }
        }
        Ok(())
    }

    pub fn is_cluster(&self) -> bool {
        self.live.is_some()
    }

    /// As `the files hold no SleepInfo in namespace shop`.
    pub fn has_no(&self, what: &str) -> anyhow::Error {
        let holder = if self.is_cluster() { "the cluster has" } else { "the files hold" };
        let within = self.namespace.as_ref().map(|name| format!(" in namespace {name}"));
        anyhow!("{holder} no {what}{}", within.unwrap_or_default())
    }

    /// In order of namespace and name. A kind that the cluster does not serve has no objects.
    pub fn list(&self, group: &str, kind: &str) -> Result<Vec<Packed>> {
        let namespace = self.namespace.as_deref();
        let is_of_kind = |id: &ObjectId| id.group == group && id.kind == kind;
        let objects = match (&self.live, self.catalog.get(group, kind), namespace) {
            (None, ..) => {
                self.files().filter(|(id, _)| is_of_kind(id)).map(|(_, object)| object.clone()).collect()
            }
            (Some(_), None, _) => Vec::new(),
            (Some(live), Some(served), Some(name)) if kind == "Namespace" => {
                live.get(served, None, name)?.iter().map(Packed::of).collect()
            }
            (Some(live), Some(served), _) => live.list(served, namespace)?,
        };
        ensure!(
            objects.len() <= MOST_OBJECTS,
            "{}; import one namespace at a time, with -n",
            limits::exceeded(objects.len(), &format!("{kind} objects"), MOST_OBJECTS)
        );
        Ok(objects)
    }

    /// [`Self::list`], where a refusal is a finding.
    pub fn list_allowed(&self, group: &str, kind: &str, findings: &mut Findings) -> Result<Vec<Packed>> {
        match self.list(group, kind) {
            Err(error) if error.is::<Forbidden>() => {
                findings.not_exact(format_args!("{kind} objects were not read"), error);
                Ok(Vec::new())
            }
            listed => listed,
        }
    }

    /// All that the files hold, in the namespaces that are read. A cluster gives nothing here.
    pub fn files(&self) -> impl Iterator<Item = (&ObjectId, &Packed)> {
        self.files.iter().filter(|(id, _)| {
            let home = if id.kind == "Namespace" { &id.name } else { &id.namespace };
            self.namespace.as_ref().is_none_or(|name| name == home)
        })
    }

    pub fn get(&self, id: &ObjectId) -> Result<Option<Value>> {
        match (&self.live, self.catalog.get(&id.group, &id.kind)) {
            (None, _) => Ok(self.files.get(id).map(Packed::unpack)),
            (Some(_), None) => Ok(None),
            (Some(live), Some(served)) => live.get(served, Some(&id.namespace), &id.name),
        }
    }
}

/// The kind that a CustomResourceDefinition defines.
fn defined_by(object: &Value, kinds: &Kinds) -> Option<Served> {
    if text_at(object, "/kind") != "CustomResourceDefinition" {
        return None;
    }
    let versions = object.pointer("/spec/versions")?.as_array()?;
    let stored = versions.iter().find(|version| version.get("storage").is_some_and(|flag| flag == true))?;
    let api_version = format!("{}/{}", text_at(object, "/spec/group"), text_at(stored, "/name"));
    let kind = text_at(object, "/spec/names/kind").to_owned();
    Some(Served { resource: kinds.resource(&api_version, &kind), api_version, kind, short_names: Vec::new() })
}
