//! Prints the protocol's JSON Schema as the Python module's `protocol.py`.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

const HEAD: &str = r#""""The live protocol's methods and results. docs/protocol.md says what they mean."""

# Generated from the types in core/src/api. To update it: INSTA_UPDATE=always cargo test --test commands generated
# ruff: noqa: E501

from __future__ import annotations

import abc
import builtins
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, TypedDict, TypeVar, Unpack

T = TypeVar("T")
StrPath: TypeAlias = str | os.PathLike[str]
"#;

const METHODS: &str = r#"

class Methods(abc.ABC):
    """A method that is refused raises `scenekeep.Error`."""

    @abc.abstractmethod
    def _call(self, method: str, result: type[T], params: Mapping[str, Any]) -> T: ...
"#;

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Sent,
    Received,
}

struct Printer<'a> {
    definitions: &'a Map<String, Value>,
    /// The classes that a result has used.
    used: BTreeSet<&'a str>,
}

pub fn module(schema: &Value) -> String {
    let mut printer = Printer { definitions: schema["$defs"].as_object().unwrap(), used: ["Outcome"].into() };
    let (mut options, mut outcomes, mut methods) = (String::new(), BTreeSet::new(), METHODS.to_owned());
    for (name, method) in schema["methods"].as_object().unwrap() {
        let [request, result] = ["params", "result"].map(|part| target(&method[part]["allOf"][1]).unwrap());
        printer.used.insert(result);
        let outcome = format!("{}Outcome", result.trim_end_matches("Result"));
        outcomes.insert(format!(
            "\n\n@dataclass(frozen=True, kw_only=True)\nclass {outcome}({result}, Outcome):\n    pass\n"
        ));

        let class =
            String::from_iter(name.split('.').map(|word| word[..1].to_uppercase() + &word[1..])) + "Options";
        options += &format!(
            "\n\nclass {class}(TypedDict, total=False):\n    expected_revision: int\n    progress: bool\n"
        );
        let (mut parameters, mut arguments) = (String::new(), String::new());
        for (member, property, is_required) in members(&printer.definitions[request]) {
            let kind = printer.type_of(&member, property, Direction::Sent);
            if is_required {
                parameters += &format!("{member}: {kind}, ");
                arguments += &format!("{member:?}: {member}, ");
            } else {
                options += &format!("    {member}: {kind}\n{}", docstring(property));
            }
        }
        let function = snake_case(&name.replace('.', "_"));
        methods +=
            &format!("\n    def {function}(self, {parameters}**options: Unpack[{class}]) -> {outcome}:\n");
        methods += &format!("        return self._call({name:?}, {outcome}, {{{arguments}**options}})\n");
    }
    let (mut classes, mut printed) = (String::new(), BTreeSet::new());
    while let Some(name) = printer.used.difference(&printed).next().copied() {
        printed.insert(name);
        classes += &printer.class(name);
    }
    [HEAD.into(), classes, String::from_iter(outcomes), options, methods].concat()
}

fn target(schema: &Value) -> Option<&str> {
    schema["$ref"].as_str()?.strip_prefix("#/$defs/")
}

fn constant(value: &Value) -> String {
    value.as_bool().map_or_else(|| value.to_string(), |is_true| if is_true { "True" } else { "False" }.into())
}

fn snake_case(name: &str) -> String {
    let letters =
        name.chars().map(|c| if c.is_uppercase() { format!("_{}", c.to_lowercase()) } else { c.into() });
    let is_keyword = ["from", "import", "in", "as", "with"].contains(&name);
    String::from_iter(letters) + if is_keyword { "_" } else { "" }
}

/// The first paragraph of the description.
fn docstring(schema: &Value) -> String {
    let text = schema["description"].as_str().and_then(|text| text.split("\n\n").next());
    let line = |text: &str| {
        format!("    \"\"\"{}\"\"\"\n", text.replace('\n', " ").replace('\\', r"\\").replace('"', "\\\""))
    };
    text.map(line).unwrap_or_default()
}

/// Each member's name and schema, and whether it is required. Those that are come first, in the order of the Rust fields.
fn members(object: &Value) -> Vec<(String, &Value, bool)> {
    let required =
        Vec::from_iter(object["required"].as_array().into_iter().flatten().filter_map(Value::as_str));
    let others = object["properties"].as_object().into_iter().flat_map(Map::keys).map(String::as_str);
    let names = required.iter().copied().chain(others.filter(|name| !required.contains(name)));
    names.map(|name| (snake_case(name), &object["properties"][name], required.contains(&name))).collect()
}

impl<'a> Printer<'a> {
    fn class(&mut self, name: &str) -> String {
        let schema = &self.definitions[name];
        let mut body = docstring(schema);
        for (member, property, is_required) in members(schema) {
            let kind = self.type_of(&member, property, Direction::Received);
            let optional = || format!("{} | None = None", kind.trim_end_matches(" | None"));
            body += &format!(
                "    {member}: {}\n{}",
                if is_required { kind.clone() } else { optional() },
                docstring(property)
            );
        }
        let body = if body.is_empty() { "    pass\n" } else { &body };
        format!("\n\n@dataclass(frozen=True, kw_only=True)\nclass {name}:\n{body}")
    }

    /// An object that is sent, or is one of several kinds, stays a dictionary.
    fn type_of(&mut self, member: &str, schema: &'a Value, direction: Direction) -> String {
        let choices = schema["oneOf"].as_array().or(schema["anyOf"].as_array());
        let constants = |schemas: &'a [Value]| {
            schemas.iter().map(|schema| schema.get("const")).collect::<Option<Vec<_>>>()
        };
        let literal = constants(std::slice::from_ref(schema))
            .or_else(|| constants(choices?))
            .or_else(|| Some(schema["enum"].as_array()?.iter().collect()));
        let kinds: Vec<_> = if let Some(name) = target(schema) {
            if direction == Direction::Received && self.definitions[name].get("properties").is_some() {
                self.used.insert(name);
                return name.into();
            }
            return self.type_of(member, &self.definitions[name], direction);
        } else if schema.get("$ref").is_some() {
            return "Mapping[str, Any]".into();
        } else if let Some(constants) = literal {
            return format!("Literal[{}]", Vec::from_iter(constants.into_iter().map(constant)).join(", "));
        } else if let Some(choices) = choices {
            choices.iter().map(|choice| self.type_of(member, choice, direction)).collect()
        } else {
            let kinds =
                schema["type"].as_array().map_or(std::slice::from_ref(&schema["type"]), Vec::as_slice);
            kinds.iter().map(|kind| self.plain_type(member, kind, schema, direction)).collect()
        };
        let mut seen = BTreeSet::new();
        Vec::from_iter(kinds.into_iter().filter(|kind| seen.insert(kind.clone()))).join(" | ")
    }

    fn plain_type(&mut self, member: &str, kind: &Value, schema: &'a Value, direction: Direction) -> String {
        let is_sent = direction == Direction::Sent;
        match kind.as_str() {
            None => "Any".into(),
            Some("null") => "None".into(),
            Some("boolean") => "bool".into(),
            Some("integer") => "int".into(),
            Some("number") => "float".into(),
            Some("string") if member == "bytes" => "builtins.bytes".into(),
            Some("string") => if is_sent { "StrPath" } else { "str" }.into(),
            Some("array") => {
                let item = self.type_of(member, &schema["items"], direction);
                format!("{}[{item}]", if is_sent { "Sequence" } else { "list" })
            }
            _ => format!("dict[str, {}]", self.type_of(member, &schema["additionalProperties"], direction)),
        }
    }
}
