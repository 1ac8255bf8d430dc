//! A value with overrides on it, which remembers whose each part is.
//!
//! A file or an alias in an override belongs to the document that holds the override, not to the one overridden.

use crate::graph::Address;
use crate::json::{Json, Value, merge_patch};

#[derive(Clone)]
pub(super) struct Layered {
    pub merged: Json,
    /// Whose it is where no override says otherwise.
    pub base: Address,
    /// Each override, the last of which wins.
    pub overrides: Vec<(Address, Json)>,
}

fn at<'a>(value: Value<'a>, steps: &[&str]) -> Option<Value<'a>> {
    steps.iter().try_fold(value, |value, step| value.field(step))
}

impl Layered {
    pub fn new(base: &Address, value: Value<'_>) -> Self {
        Self { merged: value.to_json(), base: base.clone(), overrides: Vec::new() }
    }

    /// Puts `patch` on top.
    pub fn apply(&mut self, patch: &Self) {
        self.merged = merge_patch(self.merged.value(), patch.merged.value());
        self.overrides.push((patch.base.clone(), patch.merged.clone()));
        self.overrides.extend(patch.overrides.iter().cloned());
    }

    pub fn get(&self, steps: &[&str]) -> Option<Value<'_>> {
        at(self.merged.value(), steps)
    }

    /// The part at `steps`.
    pub fn part(&self, steps: &[&str]) -> Option<Self> {
        let overrides = self
            .overrides
            .iter()
            .filter_map(|(by, patch)| Some((by.clone(), at(patch.value(), steps)?.to_json())));
        Some(Self {
            merged: self.get(steps)?.to_json(),
            base: self.base.clone(),
            overrides: overrides.collect(),
        })
    }

    /// The file or alias at `steps`, and the document that wrote it.
    pub fn name(&self, steps: &[&str]) -> Option<(&Address, std::borrow::Cow<'_, str>)> {
        let name = self.get(steps)?.as_str().filter(|name| !name.is_empty())?;
        let last = self.overrides.iter().rfind(|(_, patch)| at(patch.value(), steps).is_some());
        Some((last.map_or(&self.base, |(by, _)| by), name))
    }
}
