//! Prints the protocol's JSON Schema as the npm package's `protocol.ts`.

use serde_json::Value;

const HEAD: &str = r#"// Generated from the types in core/src/api. To update it: INSTA_UPDATE=always cargo test --test commands generated
// docs/protocol.md says what they mean.
import type { Envelope, Json } from "./envelope.js";
"#;

const TAIL: &str = r#"
/** The name of a method. */
export type Method = keyof Methods;
/** A method's parameters. The client adds `claim` and `progress`. */
export type Params<M extends Method> = Methods[M][0] & Omit<CommonParams, "claim" | "progress">;
/** What a method returns. */
export type Result<M extends Method> = Outcome & Methods[M][1];
/** Each notification's parameters. */
export type Notifications = Omit<ServerMessages, "progress" | "validate">;

/** The handshake's result. */
export type Greeting = Result<"hello">;
/** The client that has the claim to edit, if any. */
export type Holder = ClaimHolder | null;
/** How far a request has got. */
export type Progress = Omit<RequestProgress, "id">;
/** How to convert. */
export type ConvertParams = Pick<ConvertRequest, "to" | "name" | "record" | "keepGoing">;
/** How to pack. */
export type PackParams = Pick<PackRequest, "store" | "prefix">;
"#;

/// The package promises these names. Other types are reached through `Params` and `Result`.
const EXPORTED: &str = "Changes Checkpoint Conflict Difference DocumentReport DraftReport HeldFile Manifest \
    ManifestFile Opened Outcome PackageEntry Problem Review Revised Revision SceneFormat Status";

pub fn module(schema: &Value) -> String {
    let definitions = schema["$defs"].as_object().unwrap();
    for name in EXPORTED.split(' ') {
        assert!(definitions.contains_key(name), "the package exports {name}");
    }
    let mut text = HEAD.to_owned();
    for (name, definition) in definitions {
        text += &declaration(name, definition);
    }
    text += "\n/** Each method's parameters and result. */\ninterface Methods {\n";
    for (name, method) in schema["methods"].as_object().unwrap() {
        let [params, result] = ["params", "result"].map(|part| type_of(&method[part]["allOf"][1]));
        text += &format!("  {name:?}: [{params}, {result}];\n");
    }
    text += "}\n\ninterface ServerMessages {\n";
    for (name, params) in schema["serverMessages"].as_object().unwrap() {
        text += &format!("  {name}: {};\n", type_of(params));
    }
    text + "}\n" + TAIL
}

fn declaration(name: &str, schema: &Value) -> String {
    let export = if EXPORTED.split(' ').any(|exported| exported == name) { "export " } else { "" };
    let mut text = format!("\n{}{export}", comment(schema, ""));
    if schema.get("properties").is_none() {
        let is_empty_object = schema["type"] == "object";
        let body = if is_empty_object { "Record<never, never>".into() } else { type_of(schema) };
        return text + &format!("type {name} = {body};\n");
    }
    text += &format!("interface {name} {{\n");
    for (member, property) in members(schema) {
        text += &format!("{}  {member};\n", comment(property, "  "));
    }
    if type_of(&schema["properties"]["bytes"]).starts_with("string") && !name.ends_with("Request") {
        let mark = if name == "ReturnedFile" { "" } else { "?" };
        text += &format!(
            "  /** The bytes, which the client adds to a result. */\n  content{mark}: Uint8Array;\n"
        );
    }
    text + "}\n"
}

fn comment(schema: &Value, indent: &str) -> String {
    let line = |text: &str| format!("{indent}/** {} */\n", text.replace('\n', " "));
    schema["description"].as_str().map(line).unwrap_or_default()
}

/// Each member as `name: type`, with its schema. One that may be absent is never `null`.
fn members(object: &Value) -> impl Iterator<Item = (String, &Value)> {
    object["properties"].as_object().unwrap().iter().map(|(name, property)| {
        let is_required =
            object["required"].as_array().is_some_and(|names| names.contains(&name.as_str().into()));
        let kind = type_of(property);
        let member = if is_required {
            format!("{name}: {kind}")
        } else {
            format!("{name}?: {}", kind.trim_end_matches(" | null"))
        };
        (member, property)
    })
}

fn type_of(schema: &Value) -> String {
    let union = |items: &[Value], print: &dyn Fn(&Value) -> String| {
        items.iter().map(print).collect::<Vec<_>>().join(" | ")
    };
    if let Some(target) = schema["$ref"].as_str() {
        if target == "edit.json" { "Envelope" } else { target.trim_start_matches("#/$defs/") }.into()
    } else if let Some(constant) = schema.get("const") {
        constant.to_string()
    } else if let Some(constants) = schema["enum"].as_array() {
        union(constants, &Value::to_string)
    } else if let Some(choices) = schema["oneOf"].as_array().or(schema["anyOf"].as_array()) {
        union(choices, &type_of)
    } else if let Some(kinds) = schema["type"].as_array() {
        union(kinds, &|kind| plain_type(kind, schema))
    } else {
        plain_type(&schema["type"], schema)
    }
}

fn plain_type(kind: &Value, schema: &Value) -> String {
    match kind.as_str() {
        None => "Json".into(),
        Some("integer") => "number".into(),
        Some("array") => match type_of(&schema["items"]) {
            item if item.contains(" | ") => format!("({item})[]"),
            item => format!("{item}[]"),
        },
        Some("object") if schema.get("properties").is_some() => {
            format!("{{ {} }}", members(schema).map(|(member, _)| member).collect::<Vec<_>>().join("; "))
        }
        Some("object") => format!("Record<string, {}>", type_of(&schema["additionalProperties"])),
        Some(other) => other.into(),
    }
}
