//! JSON Schemas, made from the same shapes that validate.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::{Descriptor, Header, Kind, Read, Record, Shape, Unknown, header};

/// The JSON Schema of each kind of document and of the descriptor, by name.
pub fn schemas() -> Vec<(&'static str, Value)> {
    let ours = Kind::ALL.iter().map(|kind| {
        let mut schema = json_schema(&kind.shape());
        let header = json_schema(&Header::SHAPE);
        for key in ["properties", "$defs"] {
            for (name, part) in header[key].as_object().into_iter().flatten() {
                schema[key][name] = part.clone();
            }
        }
        schema["required"] = header["required"].clone();
        schema["properties"]["format"] = json!({"const": kind.format()});
        schema["properties"]["version"] = json!({"const": header::VERSION});
        (kind.name(), schema)
    });
    ours.chain([("project", json_schema(&Descriptor::SHAPE))]).collect()
}

/// A schema that stands alone.
pub(crate) fn json_schema(shape: &Shape) -> Value {
    let mut writer = Writer::default();
    let mut schema = match shape {
        Shape::Record(record) => writer.record(&record(), false),
        _ => writer.shape(shape, false),
    };
    schema["$schema"] = json!("https://json-schema.org/draft/2020-12/schema");
    schema["$defs"] = json!(writer.definitions);
    schema
}

#[derive(Default)]
struct Writer {
    definitions: BTreeMap<String, Value>,
}

fn or_null(mut schema: Value) -> Value {
    match schema["type"].as_str() {
        Some(name) => schema["type"] = json!([name, "null"]),
        None => schema = json!({"anyOf": [schema, {"type": "null"}]}),
    }
    schema
}

impl Writer {
    fn shape(&mut self, shape: &Shape, partial: bool) -> Value {
        let matching = |pattern: &str| json!({"type": "string", "pattern": pattern});
        match shape {
            Shape::Any => json!({}),
            Shape::Object | Shape::Settings => json!({"type": "object"}),
            Shape::Bool => json!({"type": "boolean"}),
            Shape::Number { min, max } if max.is_finite() => {
                json!({"type": "number", "minimum": min, "maximum": max})
            }
            Shape::Number { min, .. } if min.is_finite() => json!({"type": "number", "minimum": min}),
            Shape::Number { .. } => json!({"type": "number"}),
            Shape::Whole => json!({"type": "integer", "minimum": 0}),
            Shape::Text | Shape::File(_) | Shape::Alias(_) | Shape::Nested(_) => json!({"type": "string"}),
            Shape::Uuid => matching("^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$"),
            Shape::Sha256 => matching("^[0-9a-fA-F]{64}$"),
            Shape::Pointer => matching("^(/([^/~]|~[01])*)*$"),
            Shape::Choice(choices) => json!({"enum": choices}),
            Shape::Numbers(least, most) => {
                json!({"type": "array", "items": {"type": "number"}, "minItems": least, "maxItems": most})
            }
            Shape::Extent => {
                let side = self.shape(&Shape::NOT_NEGATIVE, partial);
                json!({"anyOf": [{"type": "array", "items": side, "minItems": 2, "maxItems": 3}, side]})
            }
            Shape::List(item) => json!({"type": "array", "items": self.shape(item, partial)}),
            Shape::Entities => self.shape(&Shape::List(&super::Entity::SHAPE), partial),
            Shape::Map(member) => {
                json!({"type": "object", "additionalProperties": or_null(self.shape(member, partial))})
            }
            Shape::Keyed(keys, member) => {
                let member = or_null(self.shape(member, partial));
                json!({"type": "object", "properties": keys.iter().map(|key| (*key, &member)).collect::<BTreeMap<_, _>>()})
            }
            Shape::Patch(inner) => self.shape(inner, true),
            Shape::Record(record) => {
                let record = record();
                let partial = partial && record.fields.iter().any(|field| field.required);
                let name = [record.name, if partial { "Patch" } else { "" }].concat();
                // The name is taken first, because an entity's overrides hold entities.
                if !self.definitions.contains_key(&name) {
                    self.definitions.insert(name.clone(), Value::Null);
                    let schema = self.record(&record, partial);
                    self.definitions.insert(name.clone(), schema);
                }
                json!({"$ref": format!("#/$defs/{name}")})
            }
        }
    }

    fn record(&mut self, record: &Record, partial: bool) -> Value {
        let (mut properties, mut required) = (Map::new(), Vec::new());
        for field in record.fields {
            let mut schema = self.shape(&field.shape, partial);
            if field.required && !partial {
                required.push(field.key);
            } else {
                schema = or_null(schema);
            }
            schema["description"] = json!(field.doc.trim());
            properties.insert(field.key.into(), schema);
        }
        let mut schema = json!({"title": record.name, "description": record.doc.trim(), "type": "object", "properties": properties});
        if !required.is_empty() {
            schema["required"] = json!(required);
        }
        if record.unknown == Unknown::Refuse {
            schema["properties"]["$schema"] = json!({"type": "string"});
            schema["additionalProperties"] = json!(false);
        }
        schema
    }
}
