//! The files that Godot keeps beside another: `NAME.import` and `NAME.uid`.

use std::ops::Range;

use md5::{Digest, Md5};

use super::literal::Literal;
use super::names::{Names, Spelling, reference, uid_in};
use super::resource::{read_value, sections};
use super::syntax::{Dialect, SyntaxError, parse_leniently};
use super::value::{Value, escape};
use crate::reference::{Base, Finding, ImportMode, Role, Uid};

/// Where Godot 4 and Godot 3 put what they make of a source.
const CACHES: &[&str] = &["res://.godot/", "res://godot/imported/", "res://.import/", "res://import/"];

pub(super) fn read_uid(text: &str, names: &mut Names) {
    let word = text.lines().next().unwrap_or_default().trim_end();
    if let Some(conflict) = SyntaxError::conflict_in(text) {
        names.problem(conflict.problem(text), None);
    } else if let Some(uid) = Uid::parse(word) {
        names.note(Finding::Uid(uid), Some(0..word.len()));
    }
}

pub(super) fn read_import(text: &str, names: &mut Names) {
    for section in &sections(text, Dialect::Config, names).0 {
        for property in &section.properties {
            let value = property.value;
            match (section.name, property.written_key.text) {
                ("remap", "uid") => {
                    if let Some((uid, range)) = Literal::of(value).as_ref().and_then(uid_in) {
                        names.note(Finding::Uid(uid), Some(range));
                    }
                }
                ("remap", "importer") if value.text == "\"keep\"" => {
                    names.note(Finding::Import(ImportMode::Keep), None)
                }
                ("remap", "generator_parameters") => names.note(Finding::Import(ImportMode::Extracted), None),
                ("deps", "source_file") => {
                    if let Some(source) = Literal::of(value)
                        && let Some(reference) = reference(&source.text, Role::Source, Base::Root)
                    {
                        names.push(
                            Finding::Reference(reference),
                            Some(source.range()),
                            Spelling::ImportSource,
                        );
                    }
                }
                ("deps", "files" | "dest_files") => {
                    let paths = value.strings().filter_map(Literal::of).filter(|path| !is_cached(&path.text));
                    paths.for_each(|path| names.file(&path, Role::Optional, Base::Root));
                }
                ("params", key) => read_parameter(key, value, names),
                _ => {}
            }
        }
    }
}

fn is_cached(path: &str) -> bool {
    // A project may have folders that are called as the caches are when those are not hidden.
    let has_hash = || {
        path.rsplit('-').next().is_some_and(|end| end.bytes().take_while(u8::is_ascii_hexdigit).count() == 32)
    };
    CACHES.iter().any(|cache| path.starts_with(cache) && (cache.contains('.') || has_hash()))
}

fn read_parameter(key: &str, value: Value<'_>, names: &mut Names) {
    match key {
        "_subresources" => {
            // By kind, then by name, there are the options of one material, mesh, animation or node.
            let kinds = value.entries().into_iter().flat_map(|(_, by_name)| by_name.entries());
            kinds.for_each(|(_, options)| read_subresource(options, names));
        }
        "nodes/root_type" => names.identifiers(value.as_str().as_deref()),
        "import_script/path" | "nodes/custom_script" => {
            Literal::of(value).iter().for_each(|script| names.file(script, Role::File, Base::Root));
        }
        // A hint that the editor leaves, and a folder to write to.
        "roughness/src_normal" | "materials/extract_path" => {
            Literal::of(value).iter().for_each(|path| names.file(path, Role::Source, Base::Root));
        }
        "materials/storage" | "meshes/storage" | "animation/storage"
            if !matches!(value.text, "0" | "false") =>
        {
            names.note(Finding::Import(ImportMode::StoresResources), None);
        }
        _ if value.text.contains('/') => read_value(value, names, |_, _| {}),
        _ => {}
    }
}

fn read_subresource(options: Value<'_>, names: &mut Names) {
    let options = options.entries();
    let by_key: rustc_hash::FxHashMap<_, _> =
        options.iter().map(|(key, value)| (key.as_id(), *value)).collect();
    for (key, value) in &options {
        let key = key.as_id();
        let (group, option) = key.rsplit_once('/').unwrap_or_default();
        let role = match group {
            "use_external" => Role::File,
            _ if group.ends_with("save_to_file") => Role::Optional,
            _ => {
                read_value(*value, names, |_, _| {});
                continue;
            }
        };
        let sibling = |option: &str| by_key.get(&*format!("{group}/{option}")).copied();
        let Some(path) = Literal::of(*value).filter(|_| option == "path") else { continue };
        let role = if sibling("enabled").is_some_and(|enabled| enabled.text == "true") {
            role
        } else {
            Role::Source
        };
        match sibling("fallback_path").and_then(Literal::of).filter(|fallback| !fallback.text.is_empty()) {
            Some(fallback) if path.text.starts_with("uid://") => {
                names.file_with_uid(&fallback, uid_in(&path), role)
            }
            fallback => [path].iter().chain(&fallback).for_each(|path| names.file(path, role, Base::Root)),
        }
    }
}

/// How the names start of the files in the cache that are made from `source`, which is a `res://` path.
pub(crate) fn cache_name(source: &str) -> String {
    let hash: String = Md5::digest(source).iter().map(|byte| format!("{byte:02x}")).collect();
    format!("{}-{hash}", source.rsplit('/').next().unwrap_or(source))
}

/// Returns the edits that give the `.import` file with this `text` the cache names that Godot would choose for a new `source`.
/// Otherwise the next import would change the file again.
pub(super) fn cache_edits(text: &str, source: &str) -> Vec<(Range<usize>, String)> {
    let (sections, _) = parse_leniently(text, Dialect::Config);
    let sections = sections.iter().filter(|section| matches!(section.name, "remap" | "deps"));
    let strings =
        sections.flat_map(|section| &section.properties).flat_map(|property| property.value.strings());
    let edit = |path: Literal<'_>| {
        let (start, dash) = (path.text.rfind('/')? + 1, path.text.rfind('-')?);
        let hash = path.text.get(dash + 1..dash + 33)?;
        let is_hashed = start < dash && hash.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_hashed.then(|| (path.locate(start..dash + 33), escape(&cache_name(source))))
    };
    strings.filter_map(Literal::of).filter(|path| is_cached(&path.text)).filter_map(edit).collect()
}
