//! Reading a request's parameters into its type.

use std::cell::Cell;

use serde::de::value::MapDeserializer;
use serde::de::{self, DeserializeOwned, Deserializer, Visitor};

use super::error::{RpcCode, RpcError};
use crate::api::RawJson;
use crate::json::Value;
use crate::path::ProjectPath;
use crate::problem::{Code, Problem};

/// Returns the names of a request's parameters, which its derived `Deserialize` declares.
pub(super) fn names<T: DeserializeOwned>() -> &'static [&'static str] {
    struct FieldNames<'a>(&'a mut &'static [&'static str]);

    impl<'de> Deserializer<'de> for FieldNames<'_> {
        type Error = de::value::Error;

        fn deserialize_struct<V: Visitor<'de>>(
            self,
            _: &'static str,
            fields: &'static [&'static str],
            visitor: V,
        ) -> Result<V::Value, Self::Error> {
            *self.0 = fields;
            self.deserialize_any(visitor)
        }

        fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
            Err(de::Error::custom("only the names are wanted"))
        }

        serde::forward_to_deserialize_any! {
            bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
            newtype_struct seq tuple tuple_struct map enum identifier ignored_any
        }
    }

    let mut names: &[_] = &[];
    _ = T::deserialize(FieldNames(&mut names));
    names
}

/// Reads those of `params` that `T` names. One that is `null` is absent.
pub(super) fn parse<T: DeserializeOwned>(method: &str, params: Value<'_>) -> Result<T, RpcError> {
    let given = |name: &&'static str| Some((*name, RawJson::from(params.field(name)?)));
    let members: Vec<_> = names::<T>().iter().filter_map(given).collect();
    // Serde's errors don't name the member that was being read. It is `None` once all have been.
    let (current, mut rest) = (Cell::new(None), members.iter());
    let entries = std::iter::from_fn(|| {
        let next = rest.next().map(|(name, value)| (*name, value.as_raw()));
        current.set(next.map(|(name, _)| name));
        next
    });
    T::deserialize(MapDeserializer::<_, serde_json::Error>::new(entries)).map_err(|error| {
        let text = error.to_string();
        let place = format!(" at line {} column {}", error.line(), error.column());
        let cause = text.strip_suffix(&place).unwrap_or(&text);
        let message = match current.get() {
            Some(name) => format!("`{method}` can't take this `{name}`: {cause}"),
            None => format!("`{method}` lacks a parameter: {cause}"),
        };
        RpcError::new(
            RpcCode::InvalidParams,
            message,
            "The protocol's manual lists each method's parameters.",
        )
    })
}

/// For a parameter that only some uses of a method need.
pub(super) fn required<T>(value: Option<T>, name: &str) -> Result<T, RpcError> {
    let message = || format!("this request needs `{name}`");
    value.ok_or_else(|| RpcError::new(RpcCode::InvalidParams, message(), format!("Give `{name}`.")))
}

/// A file of the project, named from the root.
pub(super) fn project_path(name: &str) -> Result<ProjectPath, RpcError> {
    ProjectPath::new(name).map_err(|why| {
        let message = format!("`{name}` is refused: {why}");
        let problem = Problem::error(Code::OutsideRoot, message, "Write the path from the root.");
        RpcError::caused_by(RpcCode::InvalidParams, problem)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::{DraftEditRequest, NoParams, ReadRequest};
    use crate::json::Json;

    fn check<T: DeserializeOwned>(params: &str) -> Result<T, String> {
        parse("m", Json::parse(params).unwrap().value()).map_err(|error| {
            assert_eq!(error.code, RpcCode::InvalidParams);
            error.error.problems()[0].message.clone()
        })
    }

    #[test]
    fn a_request_type_names_its_parameters() {
        assert_eq!(names::<ReadRequest>(), ["path", "entity", "pointer", "draft"]);
        assert_eq!(names::<NoParams>(), [""; 0]);
    }

    #[test]
    fn null_is_absent_and_a_whole_number_may_have_a_point() {
        let request: ReadRequest =
            check(r#"{"path": "a", "entity": null, "draft": 2.0, "claim": "b"}"#).unwrap();
        assert_eq!((&*request.path, request.entity, request.draft.unwrap().0), ("a", None, 2));
    }

    #[test]
    fn a_documents_numbers_pass_through_exactly() {
        let params = r#"{"draft": 1, "edits": [1.10, 1e999, -0, 123456789012345678901234567890]}"#;
        let request: DraftEditRequest = check(params).unwrap();
        assert_eq!(request.edits.as_str(), "[1.10,1e999,-0,123456789012345678901234567890]");
    }

    #[test]
    fn an_error_names_the_parameter() {
        let message = |params| check::<ReadRequest>(params).unwrap_err();
        assert_eq!(
            message(r#"{"path": 5, "entity": "a"}"#),
            "`m` can't take this `path`: invalid type: integer `5`, expected a string"
        );
        assert_eq!(
            message(r#"{"path": "a", "draft": 1.5}"#),
            "`m` can't take this `draft`: it is not a whole number"
        );
        assert_eq!(message(r#"{"entity": "a"}"#), "`m` lacks a parameter: missing field `path`");
    }
}
