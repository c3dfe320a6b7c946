//! `loadFrom`: a target's load as the number of objects that are placed on it.

use std::collections::BTreeSet;

use super::target::Target;
use crate::admission::Context;
use crate::contract::{Fields, Schema, Then, When};
use crate::fields;
use crate::json::Json;
use crate::kubernetes::cluster::{Kind, Query};
use crate::kubernetes::request::group_of;
use crate::reading::Input;
use crate::text::{Stop, names};

const SOURCE: Fields = fields! {
    "apiVersion": Schema::text().required(),
    "kind": Schema::text().required().need(When::Set, Then::ListsNamed),
    /// Counts only the objects in this namespace.
    "namespace": Schema::text(),
};

struct Source<'a> {
    kind: Kind<'a>,
    namespace: Option<&'a str>,
}

pub struct LoadSources<'a>(Vec<Source<'a>>);

impl<'a> LoadSources<'a> {
    pub fn schema() -> Schema {
        Schema::object(&[SOURCE]).list()
    }

    pub fn read(input: Input<'a, '_>) -> Self {
        Self(input.list(|source| {
            let source = source.object(&[SOURCE.keys])?;
            let namespace =
                source.get("namespace").name(names::namespace_or_all).filter(|namespace| *namespace != "*");
            Some(Source { kind: Kind::read(source)?, namespace })
        }))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// What is counted adds to an inline `load`, and replaces any that a preset has read.
    pub fn forget_listed_load(&self, targets: &mut [Target<'a>]) {
        if !self.is_empty() {
            targets.iter_mut().filter(|target| target.is_listed).for_each(|target| target.load = 0);
        }
    }

    /// Each object once, but for the one being admitted. It has its metadata and these `fields`.
    pub fn objects(&self, fields: &[&str], context: &Context<'a>) -> Result<Vec<Json<'a>>, Stop> {
        let request = &context.request;
        let (mut objects, mut seen) = (Vec::new(), BTreeSet::new());
        for Source { kind, namespace } in &self.0 {
            let is_own_kind = kind.is_kind_of(request);
            for listed in context.list_unordered(Query::new(*kind, *namespace, fields))? {
                let is_admitted = is_own_kind
                    && (listed.namespace, listed.name) == (request.enclosing_namespace(), request.name);
                // Two sources may list the same object.
                let is_repeat = self.0.len() > 1
                    && !seen.insert((listed.name, listed.namespace, kind.kind, group_of(kind.api_version)));
                if !is_admitted && !is_repeat {
                    objects.push(listed.object);
                }
            }
        }
        Ok(objects)
    }
}
