//! Tiled's JSON: maps, tilesets, templates, worlds and projects.

use super::is_file_name;
use crate::json::{Type, Value};
use crate::mention;
use crate::reference::{Finding, Provider, Reference, Role, Scan, Subject, Syntax};

pub(super) struct TiledJson;

impl Provider for TiledJson {
    fn subjects(&self) -> Vec<Subject> {
        [".tmj", ".tsj", ".tj", ".tiled-project"].map(|suffix| Subject::Suffix(suffix.into())).into()
    }

    fn scan<'a>(&self, value: Value<'a>, scan: &mut Scan<'a>) {
        scan_tiled(value, scan);
        if value.field("folders").is_some() {
            scan_project(value, scan);
        }
    }
}

/// Whether JSON that starts with `head` is worth parsing to see if it [is Tiled's](is_tiled). Tiled sorts the keys, so the `type`
/// comes last.
pub(crate) fn may_be_tiled(head: &[u8]) -> bool {
    let has = |key: &str| memchr::memmem::find(head, key.as_bytes()).is_some();
    ["\"tiledversion\"", "\"compressionlevel\"", "\"infinite\"", "\"tilecount\""].into_iter().any(has)
        || has("\"template\"") && has("\"object\"")
}

/// Whether a document with no `format` is one of Tiled's.
pub(crate) fn is_tiled(document: Value<'_>) -> bool {
    let has = |key| document.field(key).is_some();
    let lists = |list, key| {
        document.field(list).into_iter().flat_map(Value::items).any(|item| item.field(key).is_some())
    };
    match document.field("type").and_then(Value::as_str).as_deref() {
        _ if has("format") => false,
        Some("map" | "tileset") => has("tilewidth"),
        Some("template") => has("object"),
        Some("world") => (has("maps") || has("patterns")) && !has("entities"),
        // A game's own data may well have such keys.
        None => (lists("maps", "fileName") || lists("patterns", "regexp")) && !has("entities"),
        Some(_) => false,
    }
}

/// Reports what a file of Tiled's, or a part of one, names.
pub(crate) fn scan_tiled<'a>(value: Value<'a>, scan: &mut Scan<'a>) {
    for (key, child) in value.members() {
        match &*key {
            "image" | "source" | "template" | "fileName" => name(child, Role::File, scan),
            "properties" | "members" | "tileproperties" => properties(child, scan),
            "object" | "objectgroup" | "tileset" => scan_tiled(child, scan),
            "layers" | "objects" | "tilesets" | "tiles" | "wangsets" | "colors" | "terrains" | "maps"
            | "patterns" | "propertyTypes" => {
                child.entries().for_each(|(_, item)| scan_tiled(item, scan));
            }
            "regexp" => {
                let pattern = child.as_str().map(|regex| Reference {
                    syntax: Syntax::Regex,
                    read_only: true,
                    ..Reference::new(regex, Role::Prefix)
                });
                pattern.into_iter().for_each(|pattern| scan.note(child, Finding::Reference(pattern)));
            }
            // Where the map was last exported to. It need not be there.
            "editorsettings" => child
                .field("export")
                .and_then(|export| export.field("target"))
                .into_iter()
                .for_each(|target| name(target, Role::Source, scan)),
            _ => {}
        }
    }
}

/// Those of `names` that a world's pattern takes for its maps. Tiled looks for the pattern anywhere in a name.
pub(crate) fn matching_names<'a>(
    pattern: &str,
    names: impl Iterator<Item = &'a str>,
) -> impl Iterator<Item = &'a str> {
    // Tiled's expressions can do more than ours. One that we can't read may mean any map.
    let regex = regex::Regex::new(pattern);
    let is_map =
        |name: &str| [".tmx", ".tmj", ".json"].iter().any(|suffix| crate::path::has_suffix(name, suffix));
    names.filter(move |name| regex.as_ref().map_or_else(|_| is_map(name), |regex| regex.is_match(name)))
}

/// What only the editor needs is followed when it moves, but does not ship.
fn scan_project<'a>(project: Value<'a>, scan: &mut Scan<'a>) {
    let folders = project.field("folders").into_iter().flat_map(Value::items);
    for value in ["automappingRulesFile", "objectTypesFile"].into_iter().filter_map(|key| project.field(key))
    {
        name(value, Role::File, scan);
    }
    for folder in folders.chain(project.field("extensionsPath")) {
        name(folder, Role::Source, scan);
    }
    let scripts = project.field("extensionsPath").and_then(Value::as_str).unwrap_or("extensions".into());
    if !scripts.is_empty() {
        let scripts = Reference { read_only: true, ..Reference::new(format!("{scripts}/"), Role::Prefix) };
        scan.note(project, Finding::Reference(scripts));
    }
}

fn name<'a>(value: Value<'a>, role: Role, scan: &mut Scan<'a>) {
    if value.as_str().is_some_and(|name| is_file_name(&name)) {
        scan.file(value, role);
    }
}

/// A map does not give the types of a class's members, nor before version 1.2 those of any property, so they are mentions.
fn properties<'a>(list: Value<'a>, scan: &mut Scan<'a>) {
    if list.type_of() == Type::Object {
        return mention::scan_value(list, scan);
    }
    for (property, value) in list.items().filter_map(|property| Some((property, property.field("value")?))) {
        match property.field("type").and_then(Value::as_str).as_deref() {
            Some("file") => name(value, Role::File, scan),
            Some("list") => properties(value, scan),
            _ => mention::scan_value(value, scan),
        }
    }
}
