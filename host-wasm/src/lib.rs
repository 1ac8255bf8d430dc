//! Scenekeep's core for JavaScript, over a map of bytes.
//!
//! Each function gives the object that the command of the same name prints with `--json`.

use js_sys::{JSON, Map, Uint8Array};
use scenekeep_core::job::MemoryHost;
use scenekeep_core::problem::has_errors;
use scenekeep_core::{HostPath, Options, Problem, export};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = include_str!("types.d.ts");

fn host(files: &Map) -> Result<MemoryHost, JsValue> {
    let wrong = || js_sys::TypeError::new("`files` must be a Map from paths to Uint8Arrays");
    if !files.is_instance_of::<Map>() {
        return Err(wrong().into());
    }
    let mut host = MemoryHost::default();
    for key in files.keys() {
        let key = key?;
        let bytes = files.get(&key).dyn_into::<Uint8Array>().map_err(|_| wrong())?;
        host.insert(&key.as_string().ok_or_else(wrong)?, bytes.to_vec());
    }
    Ok(host)
}

fn outcome(problems: &[Problem], mut fields: Value) -> Result<JsValue, JsValue> {
    (fields["ok"], fields["problems"]) = (json!(!has_errors(problems)), json!(problems));
    JSON::parse(&fields.to_string())
}

/// Reports every problem that an export of `source` would meet. `source` is a key of `files`, or a folder of them.
#[wasm_bindgen(unchecked_return_type = "Checked")]
pub fn check(
    #[wasm_bindgen(unchecked_param_type = "Files")] files: &Map,
    source: &str,
) -> Result<JsValue, JsValue> {
    let report = export::check(HostPath::new(source), Options::default()).run(&mut host(files)?);
    outcome(&report.problems, json!({"files": report.files}))
}

/// The manifest that an export of `source` would have.
#[wasm_bindgen(unchecked_return_type = "Collected")]
pub fn collect(
    #[wasm_bindgen(unchecked_param_type = "Files")] files: &Map,
    source: &str,
) -> Result<JsValue, JsValue> {
    match export::collect(HostPath::new(source), Options::default()).run(&mut host(files)?) {
        Ok(collected) => outcome(&collected.problems, json!({"manifest": collected.manifest})),
        Err(error) => outcome(error.problems(), json!({})),
    }
}
