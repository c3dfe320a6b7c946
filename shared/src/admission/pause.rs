//! `pausedBy`: a Lease that turns `mode: verify` off for a while. During an upgrade, a verifying policy would
//! otherwise refuse what the mutating one has not yet learned to write.

use super::context::Context;
use crate::contract::{Fields, Resource, Schema, Then, When};
use crate::fields;
use crate::kubernetes::cluster::{Kind, Query};
use crate::reading::Input;
use crate::schedule::instant::parse_now;
use crate::text::names;

const LEASE: Resource = Resource::new("coordination.k8s.io/v1", "Lease", "leases");

const FIELDS: Fields = fields! {
    "namespace": Schema::text().required(),
    "name": Schema::text().required(),
};

#[derive(Clone, Copy)]
pub struct Pause<'a> {
    namespace: &'a str,
    name: &'a str,
}

impl<'a> Pause<'a> {
    pub const KIND: Kind<'static> = Kind::of(LEASE);

    pub fn schema() -> Schema {
        Schema::object(&[FIELDS]).need(When::Set, Then::Gets(LEASE))
    }

    pub fn read(input: Input<'a, '_>, is_verifying: bool) -> Option<Self> {
        let input = input.given()?.object(&[FIELDS.keys])?;
        let namespace = input.get("namespace").required().name(names::namespace);
        let name = input.get("name").required().name(names::object_name);
        if !is_verifying {
            return input.fail("needs mode: verify, since only that can be paused");
        }
        Some(Self { namespace: namespace?, name: name? })
    }

    /// When the Lease runs out. `None` if it has, or if it is absent or cannot be read.
    pub fn until(self, context: &Context<'_>) -> Option<i64> {
        let lease =
            context.get(Query::new(Self::KIND, Some(self.namespace), &["spec"]), self.name).ok()??;
        let renewed = parse_now(lease.at(&["spec", "renewTime"]).as_str()?).ok()?;
        let end =
            renewed.saturating_add(lease.at(&["spec", "leaseDurationSeconds"]).as_number()?.parse().ok()?);
        (context.now < end).then_some(end)
    }
}
