//! What all of our documents start with, and the choice of provider for any document.

use std::sync::Arc;

use super::{Kind, Map, Read, Shape, Text, Walk, malformed, view};
use crate::json::{Type, Value};
use crate::maps;
use crate::problem::{Code, Problem};
use crate::reference::{Finding, Provider, ResourceId, Role, Scan};

/// The version of every format that this release writes.
pub(crate) const VERSION: u64 = 1;

view! {
    /// The fields that every one of our documents has.
    pub struct Header, rule scan_header {
        /// The kind of document.
        format "format" required: Text<'a>,
        /// The version of the format.
        version "version" required: u64,
        /// What identifies the document, wherever it lies.
        id "id" required: ResourceId,
        /// A name for people.
        name "name": Text<'a>,
        /// The documents that this one uses, each under an alias of its own choosing.
        resources "resources": Map<'a, ResourceEntry<'a>>,
        /// Other programs' data, by name. Each entry needs a provider before it can be exported.
        extensions "extensions": Map<'a, Value<'a>>,
    }

    /// A document that another one uses: either `path` or `embedded`.
    pub struct ResourceEntry, rule one_source {
        /// The resource's file.
        path "path": Text<'a> = Shape::File(Role::Document),
        /// The id that is expected in that file.
        id "id": ResourceId,
        /// The whole resource, kept in place.
        embedded "embedded": Value<'a> = Shape::Object,
    }
}

fn one_source<'a>(entry: Value<'a>, walk: &mut Walk<'_, 'a>) {
    let external = entry.field("path").is_some_and(|path| path.as_str().as_deref() != Some(""));
    if external == entry.field("embedded").is_some() {
        walk.malformed(entry, "a resource has either `path` or `embedded`", "Give exactly one of the two.");
    }
}

fn scan_header<'a>(document: Value<'a>, walk: &mut Walk<'_, 'a>) {
    if let Some(id) = document.field("id").filter(|id| ResourceId::read(*id).is_some()) {
        walk.scan.id(id);
    }
    scan_resources(document, walk.scan);
    for (name, payload) in Header::new(document).extensions().iter().flat_map(Map::iter) {
        walk.scan.extension(&name, payload);
    }
}

fn scan_resources<'a>(document: Value<'a>, scan: &mut Scan<'a>) {
    let resources = Header::new(document).resources().filter(|resources| !scan.skips(resources.value()));
    for (alias, entry) in resources.iter().flat_map(Map::iter) {
        let scope = scan.scope_of(&alias);
        if let Some(embedded) = entry.embedded().filter(|embedded| embedded.type_of() == Type::Object) {
            let outer = std::mem::replace(&mut scan.scope, scope);
            scan_document(embedded, None, scan);
            scan.scope = outer;
        } else {
            let name = entry.path().unwrap_or_default().into();
            scan.note(entry.value(), Finding::External { scope, name, id: entry.id() });
        }
    }
}

/// Refuses a file of ours whose `version` this release can't read.
pub(crate) fn check_version(file: Value<'_>) -> Result<(), (Value<'_>, Problem)> {
    match file.field("version").and_then(|at| Some((at, at.as_u64()?))) {
        Some((at, 0)) => Err((at, malformed("there is no version 0", format!("Write {VERSION}.")))),
        Some((at, version)) if version > VERSION => {
            let message =
                format!("this is version {version} of its format, and this Scenekeep reads up to {VERSION}");
            Err((
                at,
                Problem::error(Code::NewerFormat, message, "Update Scenekeep. The file is left as it is."),
            ))
        }
        _ => Ok(()),
    }
}

/// Scans a document with the providers for its `format`, or else with the one that its file's name chose.
pub(super) fn scan_document<'a>(
    document: Value<'a>,
    by_name: Option<&Arc<dyn Provider>>,
    scan: &mut Scan<'a>,
) {
    let format = Header::new(document).format().unwrap_or_default();
    let mut providers: Vec<_> = scan.providers.for_format(&format).collect();
    if providers.is_empty() {
        providers.extend(by_name);
    }
    scan.note(document, Finding::Definition { scope: scan.scope.clone(), format: format.to_string() });
    if providers.is_empty() && maps::is_tiled(document) {
        return maps::scan_tiled(document, scan);
    }
    if providers.is_empty() {
        return refuse_format(document, "scenekeep.material", scan);
    }
    let before = scan.found.len();
    providers.into_iter().for_each(|provider| provider.scan(document, scan));

    // In somebody else's format, `resources` is ours only if their provider uses aliases.
    let uses_aliases =
        || scan.found[before..].iter().any(|(finding, _)| matches!(finding, Finding::Alias { .. }));
    if Kind::from_format(&format).is_none()
        && let Some(resources) = document.field("resources").filter(|_| uses_aliases())
    {
        Walk::new(scan).check(&Map::<ResourceEntry<'_>>::SHAPE, resources, "resources");
        scan_resources(document, scan);
    }
}

pub(super) fn refuse_format<'a>(document: Value<'a>, likely: &str, scan: &mut Scan<'a>) {
    match document.field("format").and_then(|at| Some((at, at.as_str()?))) {
        Some((at, format)) => {
            let hint =
                format!("If it is not a slip for `{likely}`, add a provider for it to scenekeep.json.");
            scan.problem(
                at,
                Problem::error(Code::Unsupported, format!("`{format}` is not a known format"), hint),
            );
        }
        None => {
            let hint = format!(
                "Start the document with \"format\": \"{likely}\", \"version\": {VERSION} and an `id`."
            );
            scan.problem(
                document,
                malformed("`format` is missing, so the kind of document is unknown", hint),
            );
        }
    }
}

pub(super) fn scan_ours<'a>(kind: Kind, document: Value<'a>, scan: &mut Scan<'a>) {
    if Header::new(document).format().as_deref() != Some(kind.format()) {
        // Tiled's worlds have the suffix of ours.
        if kind == Kind::World && maps::is_tiled(document) {
            return maps::scan_tiled(document, scan);
        }
        return refuse_format(document, kind.format(), scan);
    }
    if let Err((at, problem)) = check_version(document) {
        return scan.problem(at, problem);
    }
    for shape in [Header::SHAPE, kind.shape()] {
        Walk::new(scan).check(&shape, document, "a document");
    }
}
