use std::collections::BTreeMap;

use serde::Serialize;

use super::{Base, Finding, Pattern, Provider, Reads, Reference, Role, Scan, Subject};
use crate::json::{Place, Pointer, Value};

/// A provider made of patterns, as a descriptor or a plan declares it.
///
/// ```
/// use scenekeep_core::reference::{Declaration, Pattern, Subject};
///
/// let mut decal = Declaration::new(Subject::Component("decal".into()));
/// decal.files.push(Pattern::parse("/texture")?);
/// let options = scenekeep_core::Options::default().provider(decal);
/// # Ok::<(), scenekeep_core::Problem>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Declaration {
    /// What it speaks for.
    #[serde(flatten)]
    pub subject: Subject,
    /// Where the document's id is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<Pattern>,
    /// Where files are named.
    pub files: Vec<Pattern>,
    /// Where aliases are named.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<Pattern>,
    /// Where relative names start.
    #[serde(skip_serializing_if = "is_default")]
    pub relative_to: Base,
    /// For each list, the key that identifies its items in a merge.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub keys: BTreeMap<Pattern, String>,
    /// Files, from the root, that the subject always needs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sidecars: Vec<String>,
}

fn is_default(base: &Base) -> bool {
    *base == Base::default()
}

impl Declaration {
    /// Declares that `subject` names nothing.
    pub fn new(subject: Subject) -> Self {
        let (id, files, aliases, relative_to, keys, sidecars) = Default::default();
        Self { subject, id, files, aliases, relative_to, keys, sidecars }
    }

    fn sidecars(&self) -> impl Iterator<Item = Finding> {
        self.sidecars.iter().map(|name| Finding::Reference(Reference::at_root(name)))
    }
}

impl Provider for Declaration {
    fn subjects(&self) -> Vec<Subject> {
        vec![self.subject.clone()]
    }

    fn scan<'a>(&self, value: Value<'a>, scan: &mut Scan<'a>) {
        for id in self.id.iter().flat_map(|pattern| pattern.find(value)).filter(|id| !id.is_null()) {
            scan.id(id);
        }
        for name in self.files.iter().flat_map(|pattern| pattern.find(value)) {
            scan.file_from(name, Role::File, self.relative_to);
        }
        for alias in self.aliases.iter().flat_map(|pattern| pattern.find(value)) {
            scan.alias(alias);
        }
        self.sidecars().for_each(|sidecar| scan.note(value, sidecar));
    }

    fn list_key(&self, list: &Pointer) -> Option<String> {
        self.keys.iter().find(|(pattern, _)| pattern.matches(list)).map(|(_, key)| key.clone())
    }

    fn reads(&self) -> Reads {
        let only_lists = self.files.is_empty() && self.aliases.is_empty() && self.id.is_none();
        if only_lists && matches!(self.subject, Subject::Path(_)) { Reads::Nothing } else { Reads::Document }
    }

    fn scan_bytes(&self, _: &[u8], scan: &mut Scan<'_>) {
        scan.placed.extend(self.sidecars().map(|sidecar| (sidecar, Place::default())));
    }
}
