//! Reading a package whose bytes JavaScript fetches in its own time. Each error is a problem as JSON.

use js_sys::Uint8Array;
use scenekeep_core::package::{self, Entry, Opened, Opening};
use scenekeep_core::{Code, Limit, Limits, Problem};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use crate::session::received;

fn thrown(problem: Problem) -> String {
    json!(problem).to_string()
}

/// A package and its patches.
#[wasm_bindgen]
#[derive(Default)]
pub struct Stack {
    stack: Option<package::Stack>,
    opening: Option<Opening>,
    limits: Limits,
}

#[wasm_bindgen]
impl Stack {
    /// One with no package yet.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets a limit, for the packages that are opened from now on.
    pub fn limit(&mut self, key: &str, most: f64) -> Result<(), String> {
        let unknown = || {
            Problem::error(
                Code::Malformed,
                format!("there is no limit `{key}`"),
                "Use a key such as `files`.",
            )
        };
        let limit = Limit::ALL.iter().find(|it| it.key() == key).ok_or_else(|| thrown(unknown()))?;
        self.limits = self.limits.with(*limit, most as u64);
        Ok(())
    }

    /// Starts to open the next package.
    pub fn open(&mut self, name: &str) {
        self.opening = Some(Opening::new(name, self.limits));
    }

    /// The start and end of the bytes that opening needs next, or nothing if it is done.
    pub fn needs(&self) -> Option<Vec<f64>> {
        self.opening.as_ref().map(Opening::needs).map(|range| vec![range.start as f64, range.end as f64])
    }

    /// Takes those bytes, and the size of the whole file.
    pub fn give(&mut self, bytes: Vec<u8>, size: f64) -> Result<(), String> {
        let opened = self.opening.take().map(|it| it.give(bytes.into(), size as u64));
        match (opened.transpose().map_err(thrown)?, &mut self.stack) {
            (Some(Opened::More(next)), _) => self.opening = Some(next),
            (Some(Opened::Done(patch)), Some(stack)) => stack.push(patch).map_err(thrown)?,
            (Some(Opened::Done(full)), stack) => *stack = Some(package::Stack::new(full).map_err(thrown)?),
            (None, _) => {}
        }
        Ok(())
    }

    /// The prefix, the build and the entries, as JSON.
    pub fn list(&self) -> Option<String> {
        let entry = |it: &Entry<'_>| {
            let dependencies = Value::from_iter(it.dependencies());
            json!({"path": it.path(), "id": it.id(), "kind": it.kind(), "size": it.size(), "sha256": it.digest(),
                "dependencies": dependencies})
            .to_string()
        };
        let stack = self.stack.as_ref()?;
        let entries = stack.entries().iter().map(entry).collect::<Vec<_>>().join(",");
        Some(format!("[{},{},[{entries}]]", json!(stack.prefix()), json!(stack.top().build())))
    }

    /// Plans to read a range of an entry.
    pub fn reading(&self, path: &str, start: f64, end: f64) -> Result<Option<Reading>, String> {
        let plan = |stack: &package::Stack| stack.find(path)?.reading_part(start as u64..end as u64);
        self.stack.as_ref().map(|stack| plan(stack).map(Reading).map_err(thrown)).transpose()
    }
}

/// What reading an entry takes.
#[wasm_bindgen]
pub struct Reading(package::Reading);

#[wasm_bindgen]
impl Reading {
    /// A layer, a start and an end for each range to fetch.
    pub fn needs(&self) -> Vec<f64> {
        self.0.needs().flat_map(|it| [it.layer as f64, it.range.start as f64, it.range.end as f64]).collect()
    }

    /// Decodes and checks those ranges.
    pub fn finish(&self, fetched: Vec<Uint8Array>) -> Result<Uint8Array, String> {
        self.0.finish(&received(fetched)).map(|bytes| Uint8Array::from(&bytes[..])).map_err(thrown)
    }
}
