use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use uuid::Uuid;

use crate::hash::Entropy;

/// The UUID that identifies a document wherever it lies. Case does not matter.
///
/// ```
/// use scenekeep_core::ResourceId;
///
/// let id = ResourceId::parse("11DDC47A-F2FD-4DE5-886B-ECC5638A66B4").unwrap();
/// assert_eq!(id.to_string(), "11ddc47a-f2fd-4de5-886b-ecc5638a66b4");
/// assert_eq!(serde_json::from_str::<ResourceId>(&serde_json::to_string(&id)?)?, id);
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ResourceId(Uuid);

impl ResourceId {
    pub(crate) const LEAST: Self = Self(Uuid::nil());

    /// A fresh (version 4) id.
    pub fn new(entropy: Entropy) -> Self {
        Self(uuid::Builder::from_random_bytes(entropy.0).into_uuid())
    }

    pub(crate) fn from_bytes(bytes: [u8; 16]) -> Self {
        Self(Uuid::from_bytes(bytes))
    }

    pub(crate) fn to_bytes(self) -> [u8; 16] {
        self.0.into_bytes()
    }

    /// Reads a UUID in its usual form, with hyphens.
    pub fn parse(text: &str) -> Option<Self> {
        Uuid::try_parse(text).ok().filter(|_| text.len() == uuid::fmt::Hyphenated::LENGTH).map(Self)
    }
}

impl fmt::Display for ResourceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Debug for ResourceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl<'de> Deserialize<'de> for ResourceId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(&String::deserialize(deserializer)?)
            .ok_or_else(|| serde::de::Error::custom("an id is a UUID with hyphens"))
    }
}

impl Serialize for ResourceId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
