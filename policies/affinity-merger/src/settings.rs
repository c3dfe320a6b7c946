use wherewhen_shared::contract::Fields;
use wherewhen_shared::fields;
use wherewhen_shared::json::Json;
use wherewhen_shared::reading::Input;
use wherewhen_shared::rules::Rules;

use crate::rule::Rule;
use crate::velero::Velero;

pub const FIELDS: Fields = fields! {
    /// A pod runs only on nodes that satisfy every rule in scope. `selector` is on the pod or pod template.
    "rules": Rules::schema(Rule::schema()).drained(),
    /// Node selection for plain Velero.
    "velero": Velero::schema().drained(),
};

pub struct Settings<'a> {
    pub(crate) json: Json<'a>,
    pub(crate) rules: Rules<'a>,
    pub(crate) velero: Velero<'a>,
}

impl<'a> Settings<'a> {
    pub(crate) fn read(input: Input<'a, '_>) -> Self {
        Self {
            json: input.json,
            rules: Rules::defer(input.get("rules")),
            velero: Velero::defer(input.get("velero")),
        }
    }
}
