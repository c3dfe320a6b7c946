//! Whether two policies may be sent the same object.

use k8s_openapi::api::admissionregistration::v1::RuleWithOperations;
use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::selector::{Operator, Requirement, Selector};
use wherewhen_shared::reading::Reading;

use crate::input::policies::AdmissionPolicy;

pub fn may_meet(a: &AdmissionPolicy, b: &AdmissionPolicy) -> bool {
    let share_a_resource =
        a.webhook.rules.iter().any(|rule| b.webhook.rules.iter().any(|other| rules_overlap(rule, other)));
    // Kubewarden drops the `matchLabels` of a `namespaceSelector`, so those keep nothing apart.
    let by_namespace =
        [a, b].into_iter().flat_map(|policy| read(policy.webhook.namespace_selector()).expressions);
    let by_object = [a, b].map(|policy| read(policy.webhook.object_selector()));
    share_a_resource
        && is_satisfiable(&by_namespace.collect::<Vec<_>>())
        && is_satisfiable(&by_object.iter().flat_map(Selector::requirements).collect::<Vec<_>>())
}

fn rules_overlap(a: &RuleWithOperations, b: &RuleWithOperations) -> bool {
    let overlap = |a: &Option<Vec<String>>, b: &Option<Vec<String>>| {
        a.iter().flatten().any(|one| {
            b.iter().flatten().any(|other| one == other || one.starts_with('*') || other.starts_with('*'))
        })
    };
    overlap(&a.api_groups, &b.api_groups) && overlap(&a.resources, &b.resources)
}

fn read(json: Json<'_>) -> Selector<'_> {
    Reading::strict(json).of(json, Selector::read).unwrap_or_default()
}

fn is_satisfiable(requirements: &[Requirement<'_>]) -> bool {
    /// No label can have this value, so it stands for any that is not listed.
    const UNLISTED: &str = "?";
    requirements.iter().all(|Requirement { key, .. }| {
        let on_key = || requirements.iter().filter(|requirement| requirement.key == *key);
        let listed = on_key()
            .filter(|requirement| requirement.operator == Operator::In)
            .flat_map(|requirement| &requirement.values);
        let mut values = listed.map(|value| Some(*value)).chain([None, Some(UNLISTED)]);
        values.any(|value| on_key().all(|requirement| requirement.allows(value)))
    })
}
