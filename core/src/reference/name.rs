use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::Serialize;

use super::Uid;
use crate::path::{PathError, ProjectPath, is_absolute};

/// A file's name as another file writes it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Reference {
    /// The name, as written.
    pub name: String,
    /// What is expected there.
    pub role: Role,
    /// Where a relative name starts.
    pub base: Base,
    /// How the name is read.
    pub syntax: Syntax,
    /// Whether the name is somewhere that Scenekeep never rewrites, such as an FBX.
    pub read_only: bool,
    /// Whether a name that finds nothing from its base is tried from the referrer's folder too.
    pub(crate) or_from_referrer: bool,
    /// The uid that is written beside the name, or as the name. If a file has it, that file is meant.
    pub(crate) uid: Option<Uid>,
    /// A longer name that ends in this one. If that finds a file, this is no mention.
    pub(crate) part_of: Option<String>,
}

/// What a reference expects to find.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Role {
    /// Any file.
    #[default]
    File,
    /// A model, whose sidecars must be known.
    Model,
    /// A document.
    Document,
    /// A file that only authors need, such as a shader's source. It is never followed or exported.
    Source,
    /// A file that ships if it exists, and is not missed if it doesn't.
    Optional,
    /// An OBJ's material library, whatever it is called.
    MaterialLibrary,
    /// The description of a Maya geometry cache, which implies the files that hold its data.
    GeometryCache,
    /// A string that is a file's path if there is such a file, from its base or else from the root. It then ships and is
    /// rewritten like any other name. If it finds nothing, that is no problem.
    Mention,
    /// The start of paths that code builds, such as `res://levels/` or `sounds/step_`. Every file whose path starts so may be
    /// needed. It is never rewritten.
    Prefix,
}

/// The folder that a relative name starts from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Base {
    /// That of the file which holds the name.
    #[default]
    Document,
    /// The project's root.
    Root,
    /// That of the file which names the file which holds the name.
    Referrer,
}

/// How a name is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Syntax {
    /// A path.
    #[default]
    Path,
    /// A glTF URI: percent-decoded first, then literally.
    Uri,
    /// A path in an older model format. Wrong case is only a warning, and the last resort is the base name
    /// beside the model.
    LegacyPath,
    /// A name in a Godot project: `uid://…`, `res://…` or a relative path. Both `res://` and [`Base::Root`] stand for the nearest
    /// folder above the file that has a `project.godot`.
    Godot,
    /// A regular expression for the names of files in the base folder, as a Tiled world has. Its role is [`Role::Prefix`].
    Regex,
}

/// What a path from the folder of a Godot project starts with.
pub(crate) const RES: &str = "res://";

const ESCAPED_IN_URIS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

impl Role {
    /// Whether the file becomes part of the closure.
    pub(crate) fn is_followed(self) -> bool {
        !matches!(self, Self::Source | Self::Prefix)
    }
}

impl Syntax {
    /// How `target` is written in this syntax, starting from `folder`.
    pub(crate) fn format_path(self, target: &ProjectPath, folder: &ProjectPath) -> String {
        let path = target.relative_to(folder);
        if self == Self::Uri { utf8_percent_encode(&path, ESCAPED_IN_URIS).to_string() } else { path }
    }
}

impl Reference {
    /// A path relative to the file that holds it.
    pub fn new(name: impl Into<String>, role: Role) -> Self {
        Self { name: name.into(), role, ..Self::default() }
    }

    /// Whether the name starts with `res://`.
    pub(crate) fn is_res_path(&self) -> bool {
        self.name.starts_with(RES)
    }

    /// Whether the name is a uid alone, with no path to fall back on.
    pub(crate) fn is_uid(&self) -> bool {
        self.name.starts_with("uid://")
    }

    /// The name without any `res://`.
    pub(crate) fn relative_name(&self) -> &str {
        self.name.strip_prefix(RES).map_or(&self.name, |rest| rest.trim_start_matches('/'))
    }

    /// The folders and the file that the name spells, on whatever system it was written, without `.` and `..`.
    pub(crate) fn steps(&self) -> Vec<String> {
        let name = self.relative_name();
        let name = if self.syntax == Syntax::Uri {
            percent_decode_str(name).decode_utf8_lossy()
        } else {
            name.into()
        };
        name.split(['/', '\\']).filter(|step| !matches!(*step, "" | "." | "..")).map(Into::into).collect()
    }

    /// Where the name points as it is written, if it starts from `base`.
    pub(crate) fn path_from(&self, base: &ProjectPath) -> Result<ProjectPath, PathError> {
        base.join(self.relative_name())
    }

    /// How `target` is written in place of this name, which starts from `base`.
    pub(crate) fn spell(&self, target: &ProjectPath, base: &ProjectPath) -> String {
        let path = self.syntax.format_path(target, base);
        if self.is_res_path() { format!("{RES}{path}") } else { path }
    }

    /// Whether the name is an absolute path on any system, or a `file:` URL.
    pub(crate) fn is_absolute(&self) -> bool {
        is_absolute(&self.name.replace('\\', "/")) || self.name.starts_with("file://")
    }

    /// Whether the name shows folders of its author's machine: it is absolute, or climbs out of the root from `base`.
    pub(crate) fn is_machine_path(&self, base: &ProjectPath) -> bool {
        self.is_absolute() || base.join(&self.name.replace('\\', "/")).is_err()
    }

    /// Whether what it finds can depend on which file names the one that holds it.
    pub(crate) fn depends_on_referrer(&self) -> bool {
        self.base == Base::Referrer || self.or_from_referrer
    }

    /// A path from the root that is given outside the file that needs it, as in a plan.
    pub(crate) fn at_root(name: impl Into<String>) -> Self {
        Self { base: Base::Root, read_only: true, ..Self::new(name, Role::File) }
    }
}
