//! Finding and listing objects, in a cluster or in files alike.

use std::collections::BTreeSet;

use anyhow::{Result, anyhow, bail};
use serde_json::Value;
use wherewhen_shared::contract::Resource;
use wherewhen_shared::text::message::{did_you_mean, names, quote};

use super::World;
use crate::input::catalog::Served;
use crate::input::documents::text_at;
use crate::input::live::Forbidden;
use crate::input::packed::{Packed, unpack_all};
use crate::objects::autoscalers;
use crate::objects::object::ObjectId;

impl World {
    /// `None` also if it may not be read.
    pub fn workload_of(&self, autoscaler: &Value) -> Result<Option<Value>> {
        let Some(target @ [namespace, kind, name]) = autoscalers::target_of(autoscaler) else {
            return Ok(None);
        };
        let Some(kind) = self.catalog.all().iter().find(|served| served.kind == kind) else {
            return Ok(None);
        };
        let key = target.map(str::to_owned);
        if let Some(known) = self.workloads.borrow().get(&key) {
            return Ok(known.as_ref().map(Packed::unpack));
        }
        let found = match &self.live {
            Some(live) => match live.get(kind, Some(namespace), name) {
                Err(error) if error.is::<Forbidden>() => None,
                read => read?.as_ref().map(Packed::of),
            },
            None => {
                let [namespace, kind_name, name] = key.clone();
                let id = ObjectId { namespace, kind: kind_name, name, group: kind.group().to_owned() };
                self.files.get(&id).cloned()
            }
        };
        self.workloads.borrow_mut().insert(key, found.clone());
        Ok(found.map(|packed| packed.unpack()))
    }

    /// The namespaces in view. One request reads them all, for the policies too.
    pub fn namespaces(&self) -> Result<BTreeSet<String>> {
        if let Some(name) = &self.namespace {
            return Ok([name.clone()].into());
        }
        let mut names: BTreeSet<_> = self.files.keys().map(|id| id.namespace.clone()).collect();
        if let Some(kind) = self.catalog.get("", Resource::NAMESPACE.kind) {
            for namespace in unpack_all(self.list_allowed(kind, None)?.unwrap_or_default()) {
                self.state.replace(&namespace);
                names.insert(ObjectId::of(&namespace).name);
            }
        }
        names.remove("");
        Ok(names)
    }

    /// In words, if the namespace in view is known not to exist.
    pub fn missing_namespace(&self) -> Result<Option<String>> {
        let Some(name) = &self.namespace else { return Ok(None) };
        let kind = self.catalog.get("", Resource::NAMESPACE.kind);
        let existing: BTreeSet<_> = match (&self.live, kind) {
            (Some(live), Some(kind)) => match live.get(kind, None, name) {
                Ok(None) => unpack_all(live.list(kind, None).unwrap_or_default())
                    .map(|one| ObjectId::of(&one).name)
                    .collect(),
                Err(error) if !error.is::<Forbidden>() => return Err(error),
                _ => return Ok(None),
            },
            _ => self.files.keys().map(|id| id.home().to_owned()).collect(),
        };
        let holder = if self.live.is_some() { "the cluster has no" } else { "the files hold nothing in the" };
        Ok((!existing.contains(name)).then(|| {
            format!(
                "{holder} namespace {}{}",
                quote(name),
                did_you_mean(name, existing.iter().filter(|name| !name.is_empty()))
            )
        }))
    }

    /// `words` are `KIND/NAME`, or `KIND` and `NAME`.
    pub fn find(&self, words: &[String]) -> Result<Value> {
        let joined = words.join("/");
        let Some((word, name)) =
            joined.split_once('/').filter(|(word, name)| !word.is_empty() && !name.is_empty())
        else {
            bail!("{} does not name an object; write KIND/NAME, as deployment/web", quote(&joined))
        };
        let holder = if self.live.is_some() {
            "the cluster has no kind"
        } else {
            "the files hold no object of the kind"
        };
        let kind = self.catalog.called(word).map_err(|help| anyhow!("{holder} {help}"))?;
        let namespace = self.namespace.as_deref().filter(|_| kind.resource.is_namespaced);
        let mut found = match &self.live {
            Some(live) => Vec::from_iter(live.get(kind, namespace, name)?),
            None => unpack_all(self.list(kind, namespace)?)
                .filter(|object| text_at(object, "/metadata/name") == name)
                .collect(),
        };
        if found.len() > 1 {
            let namespaces = names(found.iter().map(|object| text_at(object, "/metadata/namespace")));
            bail!("there is a {} {} in each of {namespaces}; choose one with -n", kind.kind, quote(name));
        }
        found.pop().ok_or_else(|| {
            let others = unpack_all(self.list(kind, namespace).unwrap_or_default());
            let help = match did_you_mean(name, others.map(|object| ObjectId::of(&object).name)) {
                none if none.is_empty() => "; check the name, and -n".to_owned(),
                help => help,
            };
            let within = namespace.map(|name| format!(" in namespace {name}")).unwrap_or_default();
            anyhow!("there is no {} {}{within}{help}", kind.kind, quote(name))
        })
    }

    pub(super) fn list(&self, kind: &Served, namespace: Option<&str>) -> Result<Vec<Packed>> {
        let is_wanted = |id: &ObjectId| {
            (id.kind == kind.kind && id.group == kind.group())
                && (!kind.resource.is_namespaced || namespace.is_none_or(|name| name == id.namespace))
        };
        match &self.live {
            Some(live) => live.list(kind, namespace),
            None => Ok(self
                .files
                .iter()
                .filter(|(id, _)| is_wanted(id))
                .map(|(_, object)| object.clone())
                .collect()),
        }
    }

    /// [`Self::list`], where a refusal leaves a gap.
    pub fn list_allowed(&self, kind: &Served, namespace: Option<&str>) -> Result<Option<Vec<Packed>>> {
        match self.list(kind, namespace) {
            Err(error) if error.is::<Forbidden>() => {
                self.add_gap(format!("{} are left out: {error}", kind.resource.plural));
                self.has_refusals.set(true);
                Ok(None)
            }
            listed => listed.map(Some),
        }
    }

    pub fn namespace_object(&self, name: &str) -> Value {
        serde_json::from_str(&self.state.namespace(name)).unwrap_or_default()
    }

    /// `None` also if it may not be read.
    pub fn stored_namespace(&self, name: &str) -> Result<Option<Value>> {
        let Some(kind) = self.catalog.get("", "Namespace") else { return Ok(None) };
        let Some(live) = &self.live else {
            return Ok(self.files.get(&ObjectId::of_namespace(name)).map(Packed::unpack));
        };
        match live.get(kind, None, name) {
            Err(error) if error.is::<Forbidden>() => Ok(None),
            read => read,
        }
    }
}
