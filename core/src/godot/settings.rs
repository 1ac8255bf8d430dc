//! `project.godot` and `override.cfg`.
//!
//! A project keeps the settings of old versions and removed plugins for ever. So only those that its Godot reads are certain.

use std::ops::Range;

use super::literal::Literal;
use super::names::{Names, Spelling, reference};
use super::resource::{read_value, sections};
use super::syntax::{Dialect, Section, parse_leniently};
use super::value::Value;
use crate::reference::{Base, Finding, Role};

const MAIN_SCENE: &str = "application/run/main_scene";

/// The settings that name a file even when they are not written, by `config_version`.
const DEFAULTS: &[(u32, &str, &str)] = &[
    (4, "audio/default_bus_layout", "res://default_bus_layout.tres"),
    (5, "audio/buses/default_bus_layout", "res://default_bus_layout.tres"),
    (5, "xr/openxr/default_action_map", "res://openxr_action_map.tres"),
];

/// What a setting holds.
enum Holds {
    Files(Role),
    /// A path, after a `*` if it is a global.
    Autoload,
    Plugins,
    /// For each path, a list of `path:locale`.
    Remaps,
    ClassName,
    Anything,
}

/// `version` is the `config_version`, which `override.cfg` lacks.
fn holds(setting: &str, version: Option<u32>) -> Holds {
    match (setting, version) {
        (
            MAIN_SCENE
            | "application/config/icon"
            | "application/config/macos_native_icon"
            | "application/config/windows_native_icon"
            | "application/boot_splash/image"
            | "gui/theme/custom"
            | "gui/theme/custom_font"
            | "display/mouse_cursor/custom_image",
            _,
        )
        | (
            "rendering/environment/defaults/default_environment"
            | "rendering/vrs/texture"
            | "network/tls/certificate_bundle_override"
            | "internationalization/locale/translations",
            Some(5..),
        )
        | (
            "rendering/environment/default_environment"
            | "network/ssl/certificates"
            | "locale/translations"
            | "gdnative/singletons",
            Some(..5),
        ) => Holds::Files(Role::File),
        ("internationalization/locale/translation_remaps", Some(5..))
        | ("locale/translation_remaps", Some(..5)) => Holds::Remaps,
        (
            "_global_script_classes"
            | "_global_script_class_icons"
            | "file_customization/folder_colors"
            | "internationalization/locale/translations_pot_files"
            | "locale/translations_pot_files",
            _,
        ) => Holds::Files(Role::Source),
        ("editor_plugins/enabled", _) => Holds::Plugins,
        ("application/run/main_loop_type", _) => Holds::ClassName,
        _ if setting.starts_with("autoload/") || setting.starts_with("autoload_prepend/") => Holds::Autoload,
        _ => Holds::Anything,
    }
}

/// Each setting's full name and its value.
fn settings<'a>(sections: &[Section<'a>]) -> impl Iterator<Item = (String, Value<'a>)> {
    sections.iter().flat_map(|section| {
        let separator = if section.name.is_empty() { "" } else { "/" };
        section
            .properties
            .iter()
            .map(move |property| ([section.name, separator, &property.key()].concat(), property.value))
    })
}

/// A setting's name without a suffix such as `.mobile`, which overrides it for one feature.
fn without_feature(setting: &str) -> &str {
    setting.split_once('.').map_or(setting, |(name, _)| name)
}

/// What a `project.godot` says about its whole project.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Summary {
    pub has_main_scene: bool,
    /// Whether it is for Godot 3 or earlier.
    pub is_legacy: bool,
}

impl Summary {
    pub fn of(bytes: &[u8]) -> Self {
        let text = crate::text::decode(bytes);
        let (sections, _) = parse_leniently(&text, Dialect::Config);
        let is_set = |value: Value<'_>| value.as_str().is_some_and(|scene| !scene.is_empty());
        let has_main_scene = settings(&sections)
            .any(|(setting, value)| without_feature(&setting) == MAIN_SCENE && is_set(value));
        Self { has_main_scene, is_legacy: config_version(&sections) < 5 }
    }
}

fn config_version(sections: &[Section<'_>]) -> u32 {
    sections[0].property("config_version").and_then(|version| version.text.parse().ok()).unwrap_or(5)
}

pub(super) fn read_project(text: &str, names: &mut Names) {
    let (sections, _) = sections(text, Dialect::Config, names);
    let version = config_version(&sections);
    let defaults = || DEFAULTS.iter().filter(|(since, ..)| *since == version.clamp(4, 5));
    let mut written = Vec::new();
    for (setting, value) in settings(&sections) {
        match defaults().find(|(_, name, _)| *name == setting) {
            Some((_, name, _)) => written.push((*name, value)),
            None => read_setting(holds(without_feature(&setting), Some(version)), value, names),
        }
    }
    // These come last whether they are written or not, so that writing one leaves the order of the references as it was.
    for ((_, setting, default), offset) in defaults().zip([0, text.len()]) {
        match written.iter().rfind(|(name, _)| name == setting) {
            Some((_, value)) => read_setting(Holds::Files(Role::Optional), *value, names),
            None => {
                if let Some(reference) = reference(default, Role::Optional, Base::Root) {
                    names.push(
                        Finding::Reference(reference),
                        Some(offset..offset),
                        Spelling::Default(setting),
                    );
                }
            }
        }
    }
}

pub(super) fn read_override(text: &str, names: &mut Names) {
    for (setting, value) in settings(&sections(text, Dialect::Config, names).0) {
        read_setting(holds(without_feature(&setting), None), value, names);
    }
}

fn read_setting(holds: Holds, value: Value<'_>, names: &mut Names) {
    let strings = value.strings().filter_map(Literal::of);
    match holds {
        Holds::Files(Role::Source) => {
            for path in strings.filter(|string| string.text.contains("://")) {
                names.file(&path, Role::Source, Base::Root);
            }
        }
        Holds::Files(role) => strings.for_each(|path| names.file(&path, role, Base::Root)),
        Holds::Autoload => {
            for autoload in strings {
                let start = usize::from(autoload.text.starts_with('*'));
                if let Some(reference) = reference(&autoload.text[start..], Role::File, Base::Root) {
                    names.part(&autoload, start, reference);
                }
            }
        }
        Holds::Plugins => strings.for_each(|plugin| read_plugin(&plugin, names)),
        Holds::Remaps => {
            for (original, remaps) in value.entries() {
                read_setting(Holds::Files(Role::Source), original, names);
                for remap in remaps.strings().filter_map(Literal::of) {
                    let path = remap.text.rsplit_once(':').map_or("", |(path, _locale)| path);
                    if let Some(reference) = reference(path, Role::File, Base::Root) {
                        names.part(&remap, 0, reference);
                    }
                }
            }
        }
        Holds::ClassName => names.identifiers(value.as_str().as_deref()),
        Holds::Anything => read_value(value, names, |_, _| {}),
    }
}

fn read_plugin(plugin: &Literal<'_>, names: &mut Names) {
    if plugin.text.contains("://") {
        return names.file(plugin, Role::File, Base::Root);
    }
    // Before Godot 3.3, a plugin was listed by its folder's name.
    if let Some(reference) =
        reference(&format!("res://addons/{}/plugin.cfg", plugin.text), Role::File, Base::Root)
    {
        names.push(Finding::Reference(reference), Some(plugin.range()), Spelling::Fixed);
    }
}

/// Returns the edit that adds a setting which `text` lacks. Its value is a string with this `content`.
pub(super) fn addition(text: &str, setting: &str, content: &str) -> (Range<usize>, String) {
    let (name, key) = setting.split_once('/').unwrap_or(("", setting));
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let (sections, _) = parse_leniently(text, Dialect::Config);
    let (section, line) = match sections.iter().find(|section| section.name == name) {
        Some(section) => (section.range.clone(), format!("{newline}{key}=\"{content}\"")),
        None => (0..text.len(), format!("{newline}{newline}[{name}]{newline}{newline}{key}=\"{content}\"")),
    };
    let end = section.start + text[section].trim_end().len();
    (end..end, line)
}
