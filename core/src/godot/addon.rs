//! The files that describe a plugin or a native library: `plugin.cfg`, `.gdextension` and Godot 3's `.gdnlib`.

use super::literal::Literal;
use super::names::{Names, Spelling, reference};
use super::resource::{read_value, sections};
use super::syntax::Dialect;
use crate::reference::{Base, Finding, Role};

pub(super) fn read_plugin(text: &str, names: &mut Names) {
    for section in &sections(text, Dialect::Config, names).0 {
        for property in &section.properties {
            match (section.name, &*property.key(), Literal::of(property.value)) {
                ("plugin", "script", Some(script)) => names.file(&script, Role::File, Base::Document),
                ("plugin", "name" | "description" | "author" | "version", _) => {}
                _ => read_value(property.value, names, |_, _| {}),
            }
        }
    }
}

/// Only the running platform's libraries must exist, so every name is optional.
pub(super) fn read_library(text: &str, names: &mut Names) {
    for section in &sections(text, Dialect::Config, names).0 {
        for value in section.properties.iter().map(|property| property.value) {
            let paths = match section.name {
                // Each value is a folder of the exported game.
                "dependencies" if value.text.starts_with('{') => {
                    value.entries().into_iter().map(|(path, _)| path).collect()
                }
                "libraries" | "entry" | "icons" | "dependencies" => value.strings().collect(),
                _ => Vec::new(),
            };
            paths.into_iter().filter_map(Literal::of).for_each(|path| read_path(&path, names));
        }
        let prefix = section.property("autodetect_library_prefix").and_then(Literal::of);
        prefix.iter().for_each(|prefix| names.file(prefix, Role::Prefix, Base::Document));
    }
}

fn read_path(path: &Literal<'_>, names: &mut Names) {
    if !path.text.ends_with("framework") {
        return names.file(path, Role::Optional, Base::Document);
    }
    // Apple's frameworks are folders.
    if let Some(folder) = reference(&format!("{}/", path.text), Role::Prefix, Base::Document) {
        names.push(Finding::Reference(folder), Some(path.range()), Spelling::Fixed);
    }
}
