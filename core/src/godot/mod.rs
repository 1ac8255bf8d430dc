//! The files of Godot 4 and 3, and what they name.
//!
//! Suffixes such as `.res`, `.cs` and `.import` mean other things elsewhere. So these providers have no subjects, and are asked
//! for by [name](provider_by_name) or [content](provider_by_head), for a file that is known to lie in a Godot project.
//!
//! | Role | What has it |
//! |---|---|
//! | `File` | What Godot can't do without: an external resource, `preload`, `extends`, `#include`, a known setting |
//! | `Optional` | An icon, a native library, a default. In a `.import`, a file that importing makes. |
//! | `Source` | A name that follows a move but is no use, as in a preset's list. A folder's ends in `/`. |
//! | `Mention`, `Prefix` | Any other string |

mod addon;
mod binary;
mod import;
mod lexer;
mod literal;
mod names;
mod preset;
mod resource;
mod script;
mod settings;
mod shader;
pub(crate) mod syntax;
mod text;
pub(crate) mod value;

#[cfg(test)]
mod tests;

use self::binary::BinaryResource;
pub(crate) use self::import::cache_name;
pub(crate) use self::preset::{Preset, Selection, presets};
pub(crate) use self::settings::Summary;
use self::text::TextFormat;
use crate::path::has_suffix;
use crate::reference::Provider;

const BY_SUFFIX: &[(&str, &dyn Provider)] = &[
    (".import", &TextFormat(import::read_import)),
    (".uid", &TextFormat(import::read_uid)),
    (".gd", &TextFormat(script::read_gdscript)),
    (".cs", &TextFormat(script::read_csharp)),
    (".tscn", &TextFormat(resource::read)),
    (".tres", &TextFormat(resource::read)),
    (".escn", &TextFormat(resource::read)),
    (".gdns", &TextFormat(resource::read)),
    (".scn", &BinaryResource),
    (".res", &BinaryResource),
    (".gdshader", &TextFormat(shader::read)),
    (".gdshaderinc", &TextFormat(shader::read)),
    (".gdextension", &TextFormat(addon::read_library)),
    (".gdnlib", &TextFormat(addon::read_library)),
];

/// The provider for a file that is known by its `name`, which has no folder.
pub(crate) fn provider_by_name(name: &str) -> Option<&'static dyn Provider> {
    match name {
        "project.godot" => Some(&TextFormat(settings::read_project)),
        "override.cfg" => Some(&TextFormat(settings::read_override)),
        "plugin.cfg" => Some(&TextFormat(addon::read_plugin)),
        "export_presets.cfg" => Some(&TextFormat(preset::read)),
        _ => BY_SUFFIX.iter().find(|(suffix, _)| has_suffix(name, suffix)).map(|(_, provider)| *provider),
    }
}

/// The provider for any other file, given its first bytes. It comes before our own `.material` and `.shader`.
pub(crate) fn provider_by_head(name: &str, head: &[u8]) -> Option<&'static dyn Provider> {
    if binary::has_magic(head) {
        return Some(&BinaryResource);
    }
    let is_shader = has_suffix(name, ".shader") && !crate::text::decode(head).trim_start().starts_with('{');
    is_shader.then_some(&TextFormat(shader::read))
}
