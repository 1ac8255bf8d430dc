//! Scenes and resources as text: `.tscn`, `.tres`, `.escn` and `.gdns`.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::literal::Literal;
use super::names::{Names, uid_in};
use super::syntax::{Dialect, Section, SyntaxError, parse_leniently};
use super::value::{Atom, Value};
use super::{script, shader};
use crate::problem::{Code, Problem};
use crate::reference::{Base, Finding, Role};

/// Returns the sections of a file, and whether all of it made sense. If not, that is a problem in `names`.
pub(super) fn sections<'a>(text: &'a str, dialect: Dialect, names: &mut Names) -> (Vec<Section<'a>>, bool) {
    let (sections, error) = parse_leniently(text, dialect);
    let error = error.or_else(|| SyntaxError::conflict_in(text));
    if let Some(error) = &error {
        names.problem(error.problem(text), None);
    }
    (sections, error.is_none())
}

/// The reader for a property that holds source code, in a resource of this class.
pub(super) fn code_reader(class: &str, property: &str) -> Option<fn(&str, &mut Names)> {
    match (class, property) {
        ("GDScript", "script/source") => Some(script::read_gdscript),
        ("Shader" | "ShaderInclude" | "VisualShader", "code") => Some(shader::read),
        ("VisualShaderNodeGlobalExpression" | "VisualShaderNodeExpression", "expression") => {
            Some(shader::read)
        }
        _ => None,
    }
}

/// Reads the strings and the `Resource(…)`s in a value, and hands the other atoms to `use_id`.
pub(super) fn read_value<'a>(
    value: Value<'a>,
    names: &mut Names,
    mut use_id: impl FnMut(Atom<'a>, &mut Names),
) {
    let mut atoms = value.atoms();
    while let Some(atom) = atoms.next() {
        match atom {
            Atom::String(string) => Literal::of(string).iter().for_each(|string| names.mentions(string)),
            Atom::Resource(first) => {
                // It has a path, a uid, or both in either order.
                let has_second = value.text[first.range().end - value.start..].trim_start().starts_with(',');
                let second = match has_second.then(|| atoms.next()) {
                    Some(Some(Atom::String(second))) => Literal::of(second),
                    _ => None,
                };
                match (Literal::of(first), second) {
                    (Some(uid), Some(path)) | (Some(path), Some(uid)) if uid.text.starts_with("uid://") => {
                        names.file_with_uid(&path, uid_in(&uid), Role::File);
                    }
                    (name, _) => name.iter().for_each(|name| names.file(name, Role::File, Base::Document)),
                }
            }
            Atom::ExtResource(_) | Atom::SubResource(_) => use_id(atom, names),
        }
    }
}

pub(super) fn read(text: &str, names: &mut Names) {
    let (sections, is_whole) = sections(text, Dialect::Resource, names);
    let header = sections.get(1).filter(|header| matches!(header.name, "gd_scene" | "gd_resource"));
    if is_whole && (header.is_none() || !sections[0].properties.is_empty()) {
        let message =
            "this file does not start with `[gd_scene …]` or `[gd_resource …]`, so Godot can't load it";
        names.problem(
            Problem::error(Code::Malformed, message, "Restore it from version control."),
            Some(0..0),
        );
    }
    if let Some((uid, range)) = header.and_then(|header| uid_in(&string(header, "uid")?)) {
        names.note(Finding::Uid(uid), Some(range));
    }
    // After a syntax error, a declaration may have been passed over, or both sides of a conflict read.
    let mut ids = is_whole.then(|| Ids::declared_in(&sections, names));

    for section in &sections {
        if section.name == "ext_resource" {
            read_external(section, names);
            continue;
        }
        let mut use_id =
            |atom: Atom<'_>, names: &mut Names| ids.iter_mut().for_each(|ids| ids.check(atom, names));
        for attribute in &section.attributes {
            match attribute.written_key.text {
                "instance_placeholder" => {
                    Literal::of(attribute.value)
                        .iter()
                        .for_each(|path| names.file(path, Role::File, Base::Root));
                }
                "instance" | "binds" => read_value(attribute.value, names, &mut use_id),
                _ => {}
            }
        }
        let typed = if section.name == "resource" { header } else { Some(section) };
        for property in &section.properties {
            let class = || typed?.attribute("type")?.as_str();
            let is_string = property.value.text.starts_with('"');
            let reader = is_string.then(|| code_reader(&class()?, property.written_key.text)).flatten();
            match reader.and_then(|reader| Some((Literal::of(property.value)?, reader))) {
                Some((code, reader)) => names.embedded(&code, reader),
                None => read_value(property.value, names, &mut use_id),
            }
        }
    }
}

fn string<'a>(section: &Section<'a>, attribute: &str) -> Option<Literal<'a>> {
    Literal::of(section.attribute(attribute)?)
}

fn read_external(section: &Section<'_>, names: &mut Names) {
    match string(section, "path") {
        Some(path) => {
            names.file_with_uid(&path, string(section, "uid").as_ref().and_then(uid_in), Role::File)
        }
        None => names.problem(lacks(section, "path"), Some(section.tag.clone())),
    }
}

fn lacks(section: &Section<'_>, attribute: &str) -> Problem {
    let message = format!("this `{}` has no `{attribute}`, so Godot can't load the file", section.name);
    Problem::error(Code::Malformed, message, "Add it, or restore the file from version control.")
}

/// Where each id is declared. `None` is an id that has been reported as undeclared.
#[derive(Default)]
struct Ids<'a> {
    external: FxHashMap<Cow<'a, str>, Option<usize>>,
    internal: FxHashMap<Cow<'a, str>, Option<usize>>,
}

impl<'a> Ids<'a> {
    fn declared_in(sections: &[Section<'a>], names: &mut Names) -> Self {
        let mut ids = Self::default();
        for section in sections {
            let declared = match section.name {
                "ext_resource" => &mut ids.external,
                "sub_resource" => &mut ids.internal,
                _ => continue,
            };
            let Some(id) = section.attribute("id") else {
                names.problem(lacks(section, "id"), Some(section.tag.clone()));
                continue;
            };
            if *declared.entry(id.as_id()).or_insert(Some(id.start)) != Some(id.start) {
                let message = format!(
                    "an earlier `{}` has the id {} too, and Godot uses only one",
                    section.name, id.text
                );
                let hint = "Delete one of them, or give it another id and change the uses that mean it.";
                names.problem(Problem::error(Code::DuplicateId, message, hint), Some(id.range()));
            }
        }
        ids
    }

    fn check(&mut self, atom: Atom<'_>, names: &mut Names) {
        let (id, declared, tag) = match atom {
            Atom::ExtResource(id) => (id, &mut self.external, "ext_resource"),
            Atom::SubResource(id) => (id, &mut self.internal, "sub_resource"),
            Atom::String(_) | Atom::Resource(_) => return,
        };
        let (message, hint) = match declared.get(&*id.as_id()) {
            Some(None) => return,
            Some(Some(offset)) if *offset < id.start => return,
            Some(Some(_)) => (
                format!(
                    "the `{tag}` with the id {} is declared after this use, so Godot can't load the file",
                    id.text
                ),
                "Move its section above the first use.",
            ),
            None => (
                format!("no `{tag}` has the id {}, so Godot can't load the file", id.text),
                "Restore its declaration from version control, or delete what uses it.",
            ),
        };
        declared.insert(id.as_id().into_owned().into(), None);
        names.problem(Problem::error(Code::Malformed, message, hint), Some(id.range()));
    }
}
