//! What all requests and results share.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::json::{Json, Value};
use crate::path::ProjectPath;
use crate::problem::{Problem, Severity, has_errors};
use crate::save::SaveError;

requests! {
    /// The parameters that any request may have.
    #[derive(Default)]
    pub(crate) struct CommonParams {
        /// The session's root. The request is rejected if it is another.
        pub project: Option<String>,
        /// The client's token from `claim`.
        pub claim: Option<String>,
        /// The request is rejected unless the workspace is at this revision.
        pub expected_revision: Option<WholeNumber>,
        /// Asks for `progress` notifications.
        #[serde(default)]
        pub progress: bool,
    }

    pub(crate) struct NoParams {}
}

results! {
    /// How every result begins.
    pub struct Outcome<T> {
        /// Whether no problem is an error.
        ok: bool,
        pub(crate) problems: Vec<Problem>,
        #[serde(flatten)]
        members: T,
    }

    pub(crate) struct NoResult {}

    /// How far a save got.
    pub struct SavedFiles {
        /// The files that are new.
        pub replaced: Vec<ProjectPath>,
        /// The files that are still old, because the save was interrupted.
        pub unreplaced: Vec<ProjectPath>,
    }

    /// A file that is returned in place of being written.
    pub(crate) struct ReturnedFile {
        pub size: u64,
        /// Its content in base64, on the pipe and in a batch.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub bytes: Option<Base64>,
        /// In C and JavaScript, the index of its content among the message's buffers.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub attachment: Option<usize>,
    }
}

impl<T> Outcome<T> {
    /// A result whose `members` follow `ok` and `problems` in one object.
    pub fn new(problems: Vec<Problem>, members: T) -> Self {
        Self { ok: !has_errors(&problems), problems, members }
    }

    /// A result with no problems.
    pub(crate) fn clean(members: T) -> Self {
        Self::new(Vec::new(), members)
    }

    /// The result of work that was done whatever its problems, which are then warnings at most.
    pub(crate) fn with_warnings(mut problems: Vec<Problem>, members: T) -> Self {
        for problem in &mut problems {
            problem.severity = problem.severity.min(Severity::Warning);
        }
        Self::new(problems, members)
    }

    /// The object, on one line.
    pub fn to_json(&self) -> String
    where
        T: Serialize,
    {
        to_json(self)
    }
}

impl From<&SaveError> for SavedFiles {
    fn from(error: &SaveError) -> Self {
        Self { replaced: error.replaced.clone(), unreplaced: error.unreplaced.clone() }
    }
}

/// Why serialising can't fail.
const STRING_KEYS: &str = "every map in a message has strings as its keys";

/// Serialises one of this module's types, on one line.
pub(crate) fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect(STRING_KEYS)
}

/// JSON that passes through as text, so that a document's numbers stay exact.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct RawJson(Box<RawValue>);

impl RawJson {
    pub fn new(value: &impl Serialize) -> Self {
        Self(serde_json::value::to_raw_value(value).expect(STRING_KEYS))
    }

    /// `text` must be JSON on one line. Anything else becomes `null`.
    pub fn from_text(text: String) -> Self {
        Self(RawValue::from_string(text).unwrap_or_default())
    }

    pub fn as_raw(&self) -> &RawValue {
        &self.0
    }

    pub fn as_str(&self) -> &str {
        self.0.get()
    }

    pub fn as_u64(&self) -> Option<u64> {
        Json::parse(self.as_str()).ok()?.value().as_u64()
    }
}

impl From<Value<'_>> for RawJson {
    fn from(value: Value<'_>) -> Self {
        Self::from_text(value.compact())
    }
}

/// A revision or an id in a request. `2.0` will do, since some languages write every number so.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WholeNumber(pub u64);

impl<'de> Deserialize<'de> for WholeNumber {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = RawJson::deserialize(deserializer)?.as_u64();
        number.map(Self).ok_or_else(|| serde::de::Error::custom("it is not a whole number"))
    }
}

/// Bytes, which are base64 in JSON.
#[derive(Clone, Debug)]
pub(crate) struct Base64(pub bytes::Bytes);

impl Serialize for Base64 {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&STANDARD.encode(&self.0))
    }
}

impl<'de> Deserialize<'de> for Base64 {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let decoded = STANDARD.decode(String::deserialize(deserializer)?);
        decoded.map(|bytes| Self(bytes.into())).map_err(|_| serde::de::Error::custom("it is not base64"))
    }
}

/// Stand-ins that give a field a narrower schema than its Rust type has.
#[cfg(feature = "schema")]
pub(super) mod schema_of {
    pub enum ProtocolVersion {}
    pub enum RequestId {}
    pub enum Edits {}
}
