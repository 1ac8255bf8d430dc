//! LDtk's projects and separate levels, as of version 1.5.

use crate::json::{Pointer, Value};
use crate::mention;
use crate::reference::{Base, Provider, Role, Scan, Subject};

pub(super) struct Ldtk {
    pub suffix: &'static str,
    /// A separate level's names start from its project's folder.
    pub base: Base,
}

/// The long lists of tiles and rules, which name nothing.
const GRIDS: [&str; 6] =
    ["gridTiles", "autoLayerTiles", "intGridCsv", "autoRuleGroups", "cachedPixelData", "savedSelections"];

impl Ldtk {
    fn walk<'a>(&self, value: Value<'a>, scan: &mut Scan<'a>) {
        let field_type = value.field("__type").and_then(Value::as_str).unwrap_or_default();
        let is_path = matches!(&*field_type, "FilePath" | "Array<FilePath>");
        for (key, child) in value.entries() {
            match &*key {
                "relPath" | "externalRelPath" | "bgRelPath" | "__tilesetRelPath" => {
                    scan.file_from(child, Role::File, self.base)
                }
                // A field's value is written twice: for games, and for the editor.
                "__value" | "realEditorValues" | "defaultOverride" if is_path => self.paths(child, scan),
                "__value" | "realEditorValues" | "defaultOverride" if field_type.contains("String") => {
                    mention::scan_value(child, scan)
                }
                // The table of contents copies fields without their types.
                "toc" => mention::scan_value(child, scan),
                key if GRIDS.contains(&key) => {}
                _ => self.walk(child, scan),
            }
        }
    }

    /// `value` is a path, the editor's wrapper around one, or a list of either.
    fn paths<'a>(&self, value: Value<'a>, scan: &mut Scan<'a>) {
        match value.field("params") {
            Some(params) => self.paths(params, scan),
            None if value.as_str().is_some() => scan.file_from(value, Role::File, self.base),
            None => value.items().for_each(|item| self.paths(item, scan)),
        }
    }
}

impl Provider for Ldtk {
    fn subjects(&self) -> Vec<Subject> {
        vec![Subject::Suffix(self.suffix.into())]
    }

    fn scan<'a>(&self, value: Value<'a>, scan: &mut Scan<'a>) {
        self.walk(value, scan);
    }

    fn list_key(&self, list: &Pointer) -> Option<String> {
        let name = list.steps().last()?.as_str();
        matches!(name, "worlds" | "levels" | "layerInstances" | "entityInstances").then(|| "iid".into())
    }
}
