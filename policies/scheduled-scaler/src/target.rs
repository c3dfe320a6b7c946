//! `targetRefs`: the objects that a rule floors.

use wherewhen_shared::cluster::{Kind, Query};
use wherewhen_shared::input::Input;
use wherewhen_shared::json::Json;
use wherewhen_shared::{Context, Stop, names};

use crate::scalable::Scalable;

pub const TORTOISE_GROUP: &str = "autoscaling.mercari.com";
pub const TORTOISE: Kind<'static> = Kind { api_version: "autoscaling.mercari.com/v1beta3", kind: "Tortoise" };

/// Checks the rule's `targetRefs`, and gives the kind that it names.
pub fn read(rule: Input<'_, '_>) -> Option<Scalable> {
    let input = rule.get("targetRefs").required().object(&[&["kind", "name", "tortoiseName"]])?;
    let (kind, name) = (input.get("kind"), input.get("name"));
    if let Some(tortoise) = input.get("tortoiseName").given() {
        tortoise.name(names::object_name);
        if kind.is_given() || name.is_given() {
            input.fault("takes either tortoiseName, or kind and name");
        }
        return Some(Scalable::Tortoise);
    }
    name.name(names::object_name);
    if !name.is_given() && !rule.get("selector").is_given() {
        name.fault(
            "is required, unless the rule has a selector (`selector: {}` takes every object of the kind)",
        );
    }
    kind.required().choice(Scalable::KINDS)
}

pub fn names_tortoise(rule: Json<'_>) -> bool {
    !rule.at(&["targetRefs", "tortoiseName"]).is_null()
}

/// Whether a rule that has not been read is about the request's object.
pub fn is_target<'a>(rule: Json<'a>, scalable: Scalable, context: &Context<'a>) -> Result<bool, Stop> {
    let (refs, request) = (rule.get("targetRefs"), &context.request);
    let Some(tortoise) = refs.get("tortoiseName").as_text() else {
        // A rule object with no kind must be read, so that it is warned of.
        let is_kind = refs.get("kind").as_str().is_none_or(|kind| kind == request.kind);
        return Ok(is_kind && refs.get("name").as_text().is_none_or(|name| name == request.name));
    };
    match scalable {
        Scalable::Tortoise => Ok(tortoise == request.name),
        Scalable::Autoscaler if names::object_name(tortoise).is_ok() => {
            let query =
                Query::new(TORTOISE, Some(request.namespace), &["status.targets.horizontalPodAutoscaler"]);
            let named = context
                .get(query, tortoise)?
                .and_then(|found| found.at(&["status", "targets", "horizontalPodAutoscaler"]).as_str());
            Ok(named.is_some_and(|name| !name.is_empty() && name == request.name))
        }
        _ => Ok(false),
    }
}
