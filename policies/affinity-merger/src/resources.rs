//! The resources of Velero's maintenance pods.

use serde_json::Value;
use wherewhen_shared::contract::{Fields, Schema};
use wherewhen_shared::json::{Edits, Json};
use wherewhen_shared::kubernetes::quantity::Quantity;
use wherewhen_shared::reading::Input;
use wherewhen_shared::{Stop, fields};

#[derive(Clone)]
struct Amounts {
    resource: &'static str,
    request: Option<Quantity>,
    limit: Option<Quantity>,
}

/// `podResources`. To Velero, a limit of 0 is no limit.
#[derive(Clone)]
pub struct Resources([Amounts; 2]);

impl Resources {
    pub const FIELDS: Fields = fields! {
        "cpuRequest": Schema::quantity(),
        "cpuLimit": Schema::quantity(),
        "memoryRequest": Schema::quantity(),
        "memoryLimit": Schema::quantity(),
    };

    pub fn read(input: Input<'_, '_>) -> Option<Self> {
        let input = input.object(&[Self::FIELDS.keys])?;
        let amount = |key| input.get(key).non_empty().and_then(Quantity::read);
        let read = |(resource, request_key, limit_key)| {
            let (request, limit) = (amount(request_key), amount(limit_key));
            if let (Some(request), Some(limit)) = (&request, &limit)
                && request > limit
                && !limit.is_zero()
            {
                input.get(request_key).fault(format_args!(
                    "{} is above {limit_key}, {}",
                    request.as_str(),
                    limit.as_str()
                ));
            }
            Amounts { resource, request, limit }
        };
        let amounts =
            [("cpu", "cpuRequest", "cpuLimit"), ("memory", "memoryRequest", "memoryLimit")].map(read);
        amounts
            .iter()
            .any(|amounts| amounts.request.is_some() || amounts.limit.is_some())
            .then_some(Self(amounts))
    }

    pub fn overwrite(&self, spec: Json<'_>, spec_path: &[&str], edits: &mut Edits<'_>) -> Result<(), Stop> {
        for (position, container) in spec.get("containers").items().enumerate() {
            for Amounts { resource, request, limit } in &self.0 {
                let own = |side| {
                    Quantity::from_value(&container.at(&["resources", side, resource]).to_value().ok()?)
                };
                let (own_request, own_limit) = (own("requests"), own("limits"));
                let mut new_request = request.clone().or(own_request.clone());
                let mut new_limit =
                    limit.clone().map_or(own_limit.clone(), |limit| (!limit.is_zero()).then_some(limit));
                // Where only one side is set, the container's other side gives way, so that the pod stays valid.
                if new_limit.is_some() && new_request > new_limit {
                    match (request, limit) {
                        (Some(_), _) => new_limit.clone_from(&new_request),
                        (None, Some(_)) => new_request.clone_from(&new_limit),
                        (None, None) => {}
                    }
                }
                for (side, own, new) in
                    [("requests", own_request, new_request), ("limits", own_limit, new_limit)]
                {
                    if own != new {
                        let position = position.to_string();
                        let path =
                            [spec_path, &["containers", &position, "resources", side, resource]].concat();
                        edits.set(&path, new.map(|amount| Value::from(amount.as_str())))?;
                    }
                }
            }
        }
        Ok(())
    }
}
