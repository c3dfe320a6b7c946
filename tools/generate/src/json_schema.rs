//! A field's schema, for the API server or for Helm.

use serde_json::{Map, Value, json};
use wherewhen_shared::contract::{Field, Schema, Shape};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// Structural OpenAPI: one type for each value, or else none.
    Crd,
    /// It must take whatever the policy takes: `null` for absent, and unquoted text.
    Helm,
}

impl Dialect {
    pub fn of(self, schema: &Schema) -> Value {
        let mut members = Map::new();
        let mut add = |more: Value| members.extend(more.as_object().cloned().unwrap_or_default());
        add(self.of_shape(&schema.shape));
        let [least, most] = if matches!(schema.shape, Shape::List(_)) {
            ["minItems", "maxItems"]
        } else {
            ["minProperties", "maxProperties"]
        };
        if *schema.size.start() > 0 {
            add(json!({ least: schema.size.start() }));
        }
        if *schema.size.end() < usize::MAX {
            add(json!({ most: schema.size.end() }));
        }
        if let (Self::Helm, Some(condition)) = (self, &schema.condition) {
            // `oneOf` would otherwise count a null as matching every branch.
            add(json!({ "if": { "type": "object" }, "then": condition }));
        }
        members.into()
    }

    fn typed(self, name: &str) -> Value {
        if self == Self::Crd { json!(name) } else { json!([name, "null"]) }
    }

    fn of_shape(self, shape: &Shape) -> Value {
        let is_crd = self == Self::Crd;
        match shape {
            Shape::Text if is_crd => json!({ "type": "string" }),
            Shape::Scalar | Shape::Quantity | Shape::Either(_) if is_crd => {
                json!({ "x-kubernetes-preserve-unknown-fields": true })
            }
            Shape::Text | Shape::Scalar => json!({ "type": ["string", "integer", "boolean", "null"] }),
            Shape::Quantity => json!({ "type": ["string", "number", "null"] }),
            Shape::Either(schemas) => {
                json!({ "anyOf": schemas.iter().map(|schema| self.of(schema)).collect::<Vec<_>>() })
            }
            Shape::Instant => json!({ "type": self.typed("string"), "format": "date-time" }),
            Shape::Flag => json!({ "type": self.typed("boolean") }),
            Shape::Integer(range) => self.of_integer(*range.start(), *range.end()),
            Shape::Choice(names) if is_crd => json!({ "type": "string", "enum": names }),
            Shape::Choice(names) => {
                json!({ "enum": names.iter().map(Some).chain([None]).collect::<Vec<_>>() })
            }
            Shape::List(items) => json!({ "type": self.typed("array"), "items": self.of(items) }),
            Shape::Map(values) => {
                json!({ "type": self.typed("object"), "additionalProperties": self.of(values) })
            }
            Shape::Any if is_crd => json!({ "x-kubernetes-preserve-unknown-fields": true }),
            Shape::Any => json!({}),
            Shape::OpenObject if is_crd => {
                json!({ "type": "object", "x-kubernetes-preserve-unknown-fields": true })
            }
            Shape::OpenObject => json!({ "type": self.typed("object") }),
            Shape::Object(fields) => self.of_object(fields),
        }
    }

    fn of_integer(self, least: i64, most: i64) -> Value {
        let is_32_bit = most == i64::from(i32::MAX);
        let format = if is_32_bit { "int32" } else { "int64" };
        crate::output::present([
            ("type", Some(self.typed("integer"))),
            ("format", (self == Self::Crd).then(|| format.into())),
            ("minimum", (least > i64::MIN).then(|| least.into())),
            ("maximum", (most < i64::MAX && !is_32_bit).then(|| most.into())),
        ])
    }

    fn of_object(self, fields: &[Field]) -> Value {
        let property = |field: &Field| {
            let mut schema = self.of(&field.schema);
            // `kubectl explain` shows these. Helm shows none.
            if let (Self::Crd, Some(members)) = (self, schema.as_object_mut())
                && !field.about.is_empty()
            {
                members.insert("description".to_owned(), crate::manual::meaning(field).into());
            }
            (field.key.to_owned(), schema)
        };
        let required: Vec<_> =
            fields.iter().filter(|field| field.schema.is_required).map(|field| field.key).collect();
        crate::output::present([
            ("type", Some(self.typed("object"))),
            // The API server drops an empty map from a CRD, and Argo CD then reports drift for good.
            ("properties", (!fields.is_empty()).then(|| fields.iter().map(property).collect())),
            ("required", (!required.is_empty()).then(|| required.into())),
            ("additionalProperties", (self == Self::Helm).then_some(false.into())),
        ])
    }
}
