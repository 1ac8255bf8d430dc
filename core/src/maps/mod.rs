//! The files of the map editors Tiled and LDtk, and what they name.
//!
//! Tiled's are `.tmx`, `.tsx`, `.tx`, `.tmj`, `.tsj`, `.tj`, `.json`, `.tiled-project`, and a `.world` with
//! no `format`. A project names folders, rules, object types and extensions. LDtk's are `.ldtk` and `.ldtkl`.

mod ldtk;
mod tiled_json;
mod tiled_xml;

use std::sync::Arc;

pub(crate) use tiled_json::{is_tiled, matching_names, may_be_tiled, scan_tiled};

use crate::path::has_suffix;
use crate::reference::{Base, Provider, Subject, is_tiled_resource};

/// A provider for each of these formats. Tiled's worlds, and its files that end in `.json`, are known by [content](is_tiled).
pub(crate) fn providers() -> Vec<Arc<dyn Provider>> {
    vec![
        Arc::new(tiled_xml::TiledXml),
        Arc::new(tiled_json::TiledJson),
        Arc::new(ldtk::Ldtk { suffix: ".ldtk", base: Base::Document }),
        Arc::new(ldtk::Ldtk { suffix: ".ldtkl", base: Base::Referrer }),
    ]
}

/// Whether one of those providers reads a file of this name.
pub(crate) fn has_map_suffix(name: &str) -> bool {
    let mut subjects = providers().into_iter().flat_map(|provider| provider.subjects());
    subjects.any(|subject| matches!(subject, Subject::Suffix(suffix) if has_suffix(name, &suffix)))
}

/// Whether a file of this name is in use though nothing names it: a map, or the automapping rules that Tiled looks for beside one.
pub(crate) fn is_entry_point(file_name: &str) -> bool {
    has_suffix(file_name, ".tmx") || file_name == "rules.txt"
}

/// Whether Tiled takes a name for a file, and not for a URL or for something built in.
fn is_file_name(name: &str) -> bool {
    !name.is_empty() && !is_tiled_resource(name) && (!name.contains("://") || name.starts_with("file:"))
}
