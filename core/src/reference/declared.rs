use std::collections::BTreeMap;

use serde::Serialize;

use super::declared_text::{NameRegex, scan_text};
use super::{Base, Finding, Pattern, Provider, Reads, Reference, Role, Scan, Subject};
use crate::json::{Place, Pointer, Value};
use crate::problem::Problem;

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
    /// Where files are named, if the subject is text that is not JSON.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) regex: Vec<NameRegex>,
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

/// Whether a name is one of Tiled's for what is built into it or into its extensions. No portable file is named so.
pub(crate) fn is_tiled_resource(name: &str) -> bool {
    name.starts_with(":/") || name.starts_with("ext:") || name.starts_with("qrc:")
}

fn is_default(base: &Base) -> bool {
    *base == Base::default()
}

impl Declaration {
    /// Declares that `subject` names nothing.
    pub fn new(subject: Subject) -> Self {
        let (id, files, regex, aliases, relative_to, keys, sidecars) = Default::default();
        Self { subject, id, files, regex, aliases, relative_to, keys, sidecars }
    }

    /// Declares that the subject is text, in which each group that `regex` captures is a file's name. `^` and `$` match at each line.
    pub fn with_regex(mut self, regex: &str) -> Result<Self, Problem> {
        self.regex.push(NameRegex::parse(regex)?);
        Ok(self)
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
            if !name.as_str().is_some_and(|name| is_tiled_resource(&name)) {
                scan.file_from(name, Role::File, self.relative_to);
            }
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
        match self.subject {
            _ if !self.regex.is_empty() => Reads::Bytes,
            Subject::Path(_) if only_lists => Reads::Nothing,
            _ => Reads::Document,
        }
    }

    fn scan_bytes(&self, bytes: &[u8], scan: &mut Scan<'_>) {
        scan_text(&self.regex, self.relative_to, bytes, scan);
        scan.placed.extend(self.sidecars().map(|sidecar| (sidecar, Place::default())));
    }
}
