//! The protocol's JSON Schema, which is derived from the types.

use std::borrow::Cow;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value, json};

use super::common::schema_of::{Edits, ProtocolVersion, RequestId};
use super::common::{Base64, CommonParams, NoResult, Outcome, RawJson, WholeNumber};
use super::handshake::PROTOCOL;
use super::rpc::server_message_schemas;
use crate::hash::Digest;
use crate::path::ProjectPath;
use crate::problem::{Code, Details, Problem};
use crate::reference::{Declaration, ResourceId};
use crate::time::Time;
use crate::workspace::{DraftId, Revision};

/// For the types whose JSON is not derived from their fields.
macro_rules! inline_schemas {
    ($($($type:ty),+ => $schema:tt)*) => {$($(
        impl JsonSchema for $type {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                std::any::type_name::<Self>().into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    )+)*};
}

inline_schemas! {
    Base64, Code, Digest, ProjectPath, ResourceId => {"type": "string"}
    DraftId, Revision, Time, WholeNumber => {"type": "integer", "minimum": 0}
    Declaration => {"type": "object"}
    RawJson => {}
    ProtocolVersion => {"const": PROTOCOL}
    RequestId => {"type": ["number", "string"]}
    Edits => {"anyOf": [{"$ref": "edit.json"}, {"type": "array", "items": {"$ref": "edit.json"}}]}
}

impl JsonSchema for Problem {
    fn schema_name() -> Cow<'static, str> {
        "Problem".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let mut schema = Details::json_schema(generator);
        schema.insert("description".into(), "Something wrong, with its place and a way out.".into());
        schema
    }
}

/// Collects the schemas of the methods.
pub(crate) struct SchemaBuilder {
    requests: SchemaGenerator,
    results: SchemaGenerator,
    methods: Map<String, Value>,
}

impl SchemaBuilder {
    pub fn new() -> Self {
        Self {
            requests: SchemaSettings::draft2020_12().for_deserialize().into_generator(),
            results: SchemaSettings::draft2020_12().for_serialize().into_generator(),
            methods: Map::new(),
        }
    }

    pub fn add_method<P: JsonSchema, R: JsonSchema>(&mut self, name: &str) {
        let params = [self.requests.subschema_for::<CommonParams>(), self.requests.subschema_for::<P>()];
        let result = [self.results.subschema_for::<Outcome<NoResult>>(), self.results.subschema_for::<R>()];
        let params = json!({"allOf": params, "unevaluatedProperties": false});
        self.methods.insert(name.into(), json!({"params": params, "result": {"allOf": result}}));
    }

    pub fn finish(mut self) -> Value {
        let messages = server_message_schemas(&mut self.results).into_iter();
        let messages: Map<_, _> = messages.map(|(name, schema)| (name.into(), schema.into())).collect();
        let mut definitions = self.requests.take_definitions(true);
        definitions.extend(self.results.take_definitions(true));
        json!({
            "$schema": "https://json-schema.org/draft/2020-12/schema",
            "title": "Scenekeep's live protocol",
            "description": "Use a part, such as #/methods/deps/params, #/methods/deps/result or #/serverMessages/status.",
            "methods": self.methods,
            "serverMessages": messages,
            "$defs": definitions,
        })
    }
}
