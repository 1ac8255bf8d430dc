//! JSON on its way out. It is built as text, so a document's numbers stay exact.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Serialize;

use crate::graph::Content;
use crate::json::{Value, quote};
use crate::path::ProjectPath;
use crate::problem::{Problem, Severity, has_errors};

/// An object's members, on one line, and for a result its problems.
#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Object(String, pub Vec<Problem>);

impl Object {
    /// How every result begins.
    pub fn outcome(problems: &[Problem]) -> Self {
        Self(String::new(), problems.into()).with("ok", &!has_errors(problems)).with("problems", problems)
    }

    /// The same for work that was done whatever its problems, which are then warnings at most.
    pub fn despite(problems: &[Problem]) -> Self {
        let capped = problems.iter().map(|it| it.clone().as_a(it.severity.min(Severity::Warning)));
        Self::outcome(&capped.collect::<Vec<_>>())
    }

    /// A file, with the members that would make it in an edit.
    pub fn file(path: &ProjectPath, content: Option<&Content>) -> Self {
        let file = Self::default().with("path", path);
        match content {
            Some(Content::Document(document)) => file.with("source", &document.tree().to_text()),
            Some(other) => file.base64(&other.to_bytes()),
            None => file.with("delete", &true),
        }
    }

    pub fn base64(self, bytes: &[u8]) -> Self {
        self.raw("bytes", &format!("\"{}\"", STANDARD.encode(bytes)))
    }

    /// Adds a member that is JSON already.
    pub fn raw(mut self, key: &str, json: &str) -> Self {
        self.0.extend([if self.0.is_empty() { "" } else { "," }, &quote(key), ":", json]);
        self
    }

    pub fn with(self, key: &str, value: &(impl Serialize + ?Sized)) -> Self {
        self.raw(key, serde_json::to_string(value).as_deref().unwrap_or("null"))
    }

    /// Adds a part of a document, unless it is absent.
    pub fn value(self, key: &str, value: Option<Value<'_>>) -> Self {
        value.into_iter().fold(self, |object, value| object.raw(key, &value.compact()))
    }

    pub fn child(self, key: &str, child: Option<Self>) -> Self {
        self.raw(key, child.map(Self::text).as_deref().unwrap_or("null"))
    }

    pub fn list(self, key: &str, items: impl IntoIterator<Item = Self>) -> Self {
        self.raw(key, &format!("[{}]", items.into_iter().map(Self::text).collect::<Vec<_>>().join(",")))
    }

    /// Adds the members of another.
    pub fn and(mut self, more: &Self) -> Self {
        self.0.extend([if self.0.is_empty() || more.0.is_empty() { "" } else { "," }, &more.0]);
        self
    }

    pub fn text(self) -> String {
        format!("{{{}}}", self.0)
    }

    /// How every message begins.
    pub fn message() -> Self {
        Self::default().with("jsonrpc", "2.0")
    }
}
