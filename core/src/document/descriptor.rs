//! `scenekeep.json` or `NAME.vge`, which makes a folder a project.

use super::{List, Map, Read, Shape, Text, Walk, check_version, choice, header, view};
use crate::json::{Pointer, Value};
use crate::limits::Limit;
use crate::path::{has_suffix, is_absolute};
use crate::problem::{Code, Problem};
use crate::reference::{Base, Declaration, NameRegex, Pattern, Provider, ResourceId, Role, Scan, Subject};

/// The descriptor's file name.
pub const DESCRIPTOR_NAME: &str = "scenekeep.json";
const FORMAT: &str = "scenekeep.project";
pub(crate) const VGE_SUFFIX: &str = ".vge";

/// Whether a file's name is that of a binary descriptor. macOS leaves `._NAME` beside files on other systems' disks.
pub(crate) fn is_vge_name(name: &str) -> bool {
    has_suffix(name, VGE_SUFFIX) && !name.starts_with('.')
}

pub(crate) fn is_descriptor_name(name: &str) -> bool {
    name == DESCRIPTOR_NAME || is_vge_name(name)
}

pub(crate) fn not_binary() -> Problem {
    let hint = "Change it with a patch, or restore it. A descriptor in JSON is called scenekeep.json.";
    Problem::error(Code::Malformed, "a `.vge` descriptor is binary, and this is JSON", hint)
}

choice! {
    /// Where a declared provider's names start.
    enum RelativeTo { Document "document", Root "root", Referrer "referrer" }
}

view! {
    /// What makes a folder a project. Its paths start from that folder, and are never absolute or climb with `..`.
    pub struct Descriptor, rule scan_descriptor {
        /// Always `scenekeep.project`.
        format "format" required: Text<'a> = Shape::Choice(&[FORMAT]),
        /// The version of the format.
        version "version" required: u64,
        /// The project's name.
        name "name" required: Text<'a>,
        /// The level that opens first.
        default_level "defaultLevel": Text<'a> = Shape::File(Role::File),
        /// Files that the game finds by id or name.
        assets "assets": List<'a, Asset<'a>>,
        /// The game's own settings.
        settings "settings": Value<'a> = Shape::Settings,
        /// The plan that exporting the folder follows.
        export "export": Text<'a> = Shape::File(Role::Source),
        /// Where the references are in formats that Scenekeep does not know.
        providers "providers": List<'a, ProviderEntry<'a>>,
        /// Globs that scans and other globs pass over.
        ignore "ignore": List<'a, Text<'a>>,
        /// Limits that differ from the defaults.
        limits "limits": Map<'a, u64> = Shape::Keyed(Limit::KEYS, &Shape::Whole),
    }

    /// A file in the project's registry.
    pub struct Asset {
        /// What identifies it, wherever it moves.
        id "id": Text<'a>,
        /// A name for people.
        name "name": Text<'a>,
        /// What the game takes it for, such as `script`.
        kind "kind": Text<'a>,
        /// The file.
        path "path" required: Text<'a> = Shape::File(Role::File),
    }

    /// Says where the references are in one suffix, format, component, extension or file. In a pattern, `*` is one
    /// step and `**` any number.
    pub struct ProviderEntry, unknown Warn, rule one_subject {
        /// It covers files whose name ends so.
        suffix "suffix": Text<'a>,
        /// It covers documents with this `format`.
        format "format": Text<'a>,
        /// It covers this component.
        component "component": Text<'a>,
        /// It covers this extension.
        extension "extension": Text<'a>,
        /// It covers the one file at this path from the root.
        path "path": Text<'a>,
        /// Where the document's UUID is.
        id "id": Pattern,
        /// Where files are named.
        files "files": List<'a, Pattern>,
        /// For text that is not JSON: regular expressions, each of whose groups captures a file's name.
        regex "regex": List<'a, Text<'a>>,
        /// Where aliases are named.
        aliases "aliases": List<'a, Pattern>,
        /// Where names start: `document` (the default), `root` or `referrer`.
        relative_to "relativeTo": Text<'a> = RelativeTo::SHAPE,
        /// For each list, the key that identifies its items in a merge.
        keys "keys": Map<'a, Text<'a>>,
        /// Files, from the root, that it always needs.
        sidecars "sidecars": List<'a, Text<'a>>,
    }
}

impl ProviderEntry<'_> {
    fn subjects(self) -> Vec<Subject> {
        let named = |text: Option<Text<'_>>, subject: fn(String) -> Subject| {
            text.filter(|text| !text.is_empty()).map(|text| subject(text.into()))
        };
        let all = [
            named(self.suffix(), Subject::Suffix),
            named(self.format(), Subject::Format),
            named(self.component(), Subject::Component),
            named(self.extension(), Subject::Extension),
            named(self.path(), Subject::Path),
        ];
        all.into_iter().flatten().collect()
    }

    /// The provider that this entry declares, if it says what it covers and its regular expressions are valid.
    pub(crate) fn declaration(self) -> Option<Declaration> {
        let keys = self.keys().into_iter().flat_map(|keys| keys.iter());
        Some(Declaration {
            subject: self.subjects().into_iter().next()?,
            id: self.id(),
            files: self.files().iter().flat_map(List::iter).collect(),
            regex: self
                .regex()
                .iter()
                .flat_map(List::iter)
                .map(|regex| NameRegex::parse(&regex).ok())
                .collect::<Option<_>>()?,
            aliases: self.aliases().iter().flat_map(List::iter).collect(),
            relative_to: match self.value().field("relativeTo").and_then(RelativeTo::read) {
                Some(RelativeTo::Root) => Base::Root,
                Some(RelativeTo::Referrer) => Base::Referrer,
                Some(RelativeTo::Document) | None => Base::Document,
            },
            keys: keys.filter_map(|(list, key)| Some((Pattern::parse(&list).ok()?, key.into()))).collect(),
            sidecars: self.sidecars().iter().flat_map(List::iter).map(Into::into).collect(),
        })
    }
}

fn one_subject<'a>(value: Value<'a>, walk: &mut Walk<'_, 'a>) {
    if ProviderEntry::new(value).subjects().len() != 1 {
        let message = "a provider has exactly one of `suffix`, `format`, `component`, `extension` and `path`";
        walk.malformed(value, message, "Write one provider for each thing that it covers.");
    }
    let regexes = || value.field("regex").into_iter().flat_map(Value::items);
    let for_json = ["format", "component", "extension", "id", "files", "aliases", "keys"];
    let is_given =
        |key: &&str| value.field(key).is_some_and(|given| given.as_str().is_some() || !given.is_empty());
    if let Some((regex, key)) = regexes().next().zip(for_json.into_iter().find(is_given)) {
        walk.malformed(
            regex,
            format!("`regex` reads a file as text, and `{key}` as JSON"),
            "Remove one of the two.",
        );
    }
    for regex in regexes() {
        if let Some(Err(problem)) = regex.as_str().map(|text| NameRegex::parse(&text)) {
            walk.scan.problem(regex, problem);
        }
    }
    for (list, key) in value.field("keys").into_iter().flat_map(Value::members) {
        if let Err(problem) = Pattern::parse(&list) {
            walk.scan.problem(key, problem);
        }
    }
}

fn scan_descriptor<'a>(value: Value<'a>, walk: &mut Walk<'_, 'a>) {
    let assets = || value.field("assets").into_iter().flat_map(Value::items);
    let paths = ["defaultLevel", "export"].map(|key| value.field(key)).into_iter();
    for at in paths.chain(assets().map(|asset| asset.field("path"))).flatten() {
        let name = at.as_str().unwrap_or_default().replace('\\', "/");
        if is_absolute(&name) || name.split('/').any(|step| step == "..") {
            let message = "a descriptor's paths can't be absolute or hold `..`";
            walk.scan.problem(
                at,
                Problem::error(Code::OutsideRoot, message, "Write the path from the project's folder."),
            );
        }
    }
    let mut seen = std::collections::BTreeSet::new();
    for (at, id) in assets().filter_map(|asset| Some((asset.field("id")?, Asset::new(asset).id()?))) {
        if !seen.insert(ResourceId::parse(&id).map_or_else(|| id.to_string(), |uuid| uuid.to_string())) {
            let message = format!("two assets have the id `{id}`");
            walk.scan.problem(at, Problem::error(Code::DuplicateId, message, "Give one of them another id."));
        }
    }
    for at in value.field("ignore").into_iter().flat_map(Value::items) {
        if let Some(Err(problem)) = at.as_str().map(|glob| crate::reference::Glob::parse(&glob)) {
            walk.scan.problem(at, problem);
        }
    }
}

pub(crate) struct DescriptorProvider;

impl Provider for DescriptorProvider {
    fn subjects(&self) -> Vec<Subject> {
        vec![Subject::Format(FORMAT.into()), Subject::Suffix(VGE_SUFFIX.into())]
    }

    fn list_key(&self, list: &Pointer) -> Option<String> {
        (list.steps() == ["assets"]).then(|| "id".into())
    }

    fn scan<'a>(&self, value: Value<'a>, scan: &mut Scan<'a>) {
        if Descriptor::new(value).format().as_deref() != Some(FORMAT) {
            return header::refuse_format(value, FORMAT, scan);
        }
        match check_version(value) {
            Ok(()) => Walk::new(scan).check(&Descriptor::SHAPE, value, "the descriptor"),
            Err((at, problem)) => scan.problem(at, problem),
        }
    }
}
