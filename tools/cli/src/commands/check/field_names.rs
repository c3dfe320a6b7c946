//! Instances of a policy read each other's records, in which a field has only its name.

use wherewhen_shared::text::message::quote;

use super::overlap;
use crate::input::policies::AdmissionPolicy;

pub fn conflicts(policies: &[AdmissionPolicy]) -> Vec<String> {
    let declared: Vec<_> =
        policies.iter().map(|policy| (policy, (policy.known.declared_fields)(policy.settings()))).collect();
    let mut faults = Vec::new();
    for (position, (policy, fields)) in declared.iter().enumerate() {
        let rivals = declared.iter().take(position).filter(|(other, others_fields)| {
            !others_fields.is_empty()
                && other.known.linked.name == policy.known.linked.name
                && overlap::may_meet(policy, other)
        });
        for (other, others_fields) in rivals {
            for (name, definition) in fields {
                let renamed =
                    others_fields.iter().find(|(other, same)| *other != name && *same == definition);
                let problem = match (renamed, others_fields.get(name)) {
                    (Some((other_name, _)), _) => format!("calls the same field {}", quote(other_name)),
                    (None, Some(other)) if other != definition => {
                        "has that name for another field".to_owned()
                    }
                    (None, _) => continue,
                };
                faults.push(format!(
                    "{}: spec.settings.fields: {}: policy {} may be sent the same objects and {problem}, so an owner's value could be lost; give each field one name in both",
                    policy.title(), quote(name), other.name
                ));
            }
        }
    }
    faults
}
