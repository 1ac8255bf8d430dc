//! Reading a package whose bytes JavaScript fetches in its own time. Each error is a problem as JSON.
//!
//! These bindings are private to the npm package, whose `Package` is the API.

use js_sys::Uint8Array;
use scenekeep_core::api::LsResult;
use scenekeep_core::package::{self, Opened, Opening};
use scenekeep_core::{Bytes, Code, Limit, Limits, Problem};
use wasm_bindgen::prelude::*;

fn thrown(problem: Problem) -> String {
    serde_json::to_string(&problem).unwrap_or_default()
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
        let limit = Limit::ALL.iter().find(|limit| limit.key() == key).ok_or_else(|| thrown(unknown()))?;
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
        let opened = self.opening.take().map(|opening| opening.resume(bytes.into(), size as u64));
        match (opened.transpose().map_err(thrown)?, &mut self.stack) {
            (Some(Opened::More(next)), _) => self.opening = Some(next),
            (Some(Opened::Done(patch)), Some(stack)) => stack.push(patch).map_err(thrown)?,
            (Some(Opened::Done(full)), stack) => *stack = Some(package::Stack::new(full).map_err(thrown)?),
            (None, _) => {}
        }
        Ok(())
    }

    /// The result of `ls`, as JSON.
    pub fn list(&self) -> Option<String> {
        serde_json::to_string(&LsResult::from(self.stack.as_ref()?)).ok()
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
        self.0
            .needs()
            .flat_map(|need| [need.layer as f64, need.range.start as f64, need.range.end as f64])
            .collect()
    }

    /// Decodes and checks those ranges.
    pub fn finish(&self, fetched: Vec<Uint8Array>) -> Result<Uint8Array, String> {
        let fetched: Vec<Bytes> = fetched.iter().map(|buffer| buffer.to_vec().into()).collect();
        self.0.finish(&fetched).map(|bytes| Uint8Array::from(&bytes[..])).map_err(thrown)
    }
}
