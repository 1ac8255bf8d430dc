//! Telling git to use the merge and diff drivers, and noticing a clone that has not been told.
//!
//! Git needs two things: attributes, which are committed, and a line of configuration in each clone. The core plans and writes
//! the first. The second, and what git knows, belong to a host that can run it.

use std::collections::BTreeMap;

use serde::Serialize;

use super::git::{ATTRIBUTES, USES_DIFF_DRIVER, USES_DRIVER, document_patterns, document_rule, with_lines};
use crate::document::is_vge_name;
use crate::graph::{Engine, GODOT_PROJECT, Options, Root, read_whole};
use crate::hash::Digest;
use crate::job::{EntryKind, Io, Part, Step};
use crate::limits::Limits;
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Code, Problem};
use crate::save::{FileChange, SaveError, SavePlan, commit};
use crate::text::{Encoding, decode};
use crate::time::Moment;

/// The key of git's configuration that holds the driver's command.
pub const DRIVER_KEY: &str = "merge.scenekeep.driver";
/// What follows the program's name in that command.
pub const DRIVER_ARGUMENTS: &str = " merge %O %A %B --path %P";
/// The key that holds the diff driver's command.
pub const DIFF_DRIVER_KEY: &str = "diff.scenekeep.command";
/// What follows the program's name in that command. Git adds the files, whose names may start with `-`.
pub const DIFF_DRIVER_ARGUMENTS: &str = " diff --";
/// Git's patterns for the files of Godot's that are merged.
pub const GODOT_PATTERNS: [&str; 3] = ["*.tscn", "*.tres", GODOT_PROJECT];

/// The attributes that a project should have.
#[derive(Clone, Debug)]
pub struct MergeSetup {
    /// The folder whose `.gitattributes` gets them.
    pub folder: HostPath,
    documents: Vec<String>,
    has_descriptor: bool,
    is_engine_project: bool,
    is_godot_project: bool,
}

/// What git says about the setup's folder.
#[derive(Clone, Debug, Default)]
pub struct GitState {
    /// Whether a file in or below it has one of the [`GODOT_PATTERNS`].
    pub has_godot_files: bool,
    /// The `merge` attribute of those [`MergeSetup::samples`] that have one.
    pub drivers: BTreeMap<String, String>,
    /// Their `diff` attribute.
    pub diff_drivers: BTreeMap<String, String>,
}

/// The result of `merge --install`.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Installed {
    /// The attributes file.
    pub attributes: String,
    /// The lines that it gained.
    pub added: Vec<String>,
    /// A warning for each kind of file that is left to another driver.
    #[serde(skip)]
    pub problems: Vec<Problem>,
}

/// The name of a file that `pattern` matches.
fn sample(pattern: &str) -> String {
    pattern.trim_start_matches('/').replace('*', "sample")
}

/// The pattern and the attributes of a line, unless it is blank or a comment.
fn rule(line: &str) -> Option<(&str, impl Iterator<Item = &str>)> {
    let line = line.trim();
    let (pattern, attributes) = match line.strip_prefix('"') {
        Some(quoted) => quoted.split_once('"')?,
        None => line.split_once([' ', '\t']).filter(|_| !line.starts_with('#'))?,
    };
    Some((pattern, attributes.split_whitespace()))
}

/// `old` with the `wanted` lines. A later rule wins, so they go before any that gives some of their files another driver.
fn with_rules(old: &[u8], wanted: &[String]) -> Vec<u8> {
    let endings: Vec<_> = wanted
        .iter()
        .filter_map(|line| rule(line))
        .map(|(pattern, _)| pattern.trim_start_matches(['*', '/']))
        .collect();
    let is_exception = |line: &&[u8]| {
        rule(&decode(line)).is_some_and(|(pattern, mut attributes)| {
            (pattern.ends_with(['*', '?', ']']) || endings.iter().any(|ending| pattern.ends_with(ending)))
                && attributes.any(|attribute| {
                    matches!(attribute, "binary" | "-merge" | "-diff")
                        || attribute.starts_with("merge=") && attribute != USES_DRIVER
                        || attribute.starts_with("diff=") && attribute != USES_DIFF_DRIVER
                })
        })
    };
    let bom = Encoding::split_bom(old).0.bom().len();
    let lines = old[bom..].split_inclusive(|byte| *byte == b'\n');
    let (before, after) =
        old.split_at(bom + lines.take_while(|line| !is_exception(line)).map(<[u8]>::len).sum::<usize>());
    if after.is_empty() {
        return with_lines(old, wanted.concat().as_bytes());
    }
    let line_end = if old.contains(&b'\r') { "\r\n" } else { "\n" };
    [before, wanted.concat().replace('\n', line_end).as_bytes(), after].concat()
}

impl MergeSetup {
    /// Finds the project that holds `folder`. Outside any, the setup is for the whole of `work_tree`, which is the top of git's.
    pub fn find(folder: HostPath, work_tree: HostPath, options: Options) -> Step<Result<Self, Problem>> {
        Step::start(async move |io| {
            let found = Root::find_for_users(&io, folder, &options).await;
            let root = Root::open(&io, found.clone(), &options).await?;
            let engine = Engine::of_folder(&io.entries(found.clone(), &found).await?);
            let descriptor = root.descriptor_path().filter(|_| root.descriptor().is_some());
            let is_vge = descriptor.is_some_and(|path| is_vge_name(path.name()));
            let mut documents = document_patterns(root.rules.declared.values(), is_vge);
            documents.retain(|pattern| descriptor.is_some() || pattern.starts_with('*'));
            Ok(Self {
                // A submodule inside a project has attributes of its own.
                folder: if work_tree.inside(&found).is_some() { work_tree } else { found },
                documents,
                has_descriptor: descriptor.is_some(),
                is_engine_project: engine.is_some(),
                is_godot_project: engine == Some(Engine::Godot),
            })
        })
    }

    /// The files, relative to the folder, whose `merge` and `diff` attributes [`install`](Self::install) must be told. They need not exist.
    pub fn samples(&self) -> Vec<String> {
        self.documents.iter().map(String::as_str).chain(GODOT_PATTERNS).map(sample).collect()
    }

    /// Each pattern with its line. Engines use suffixes such as `.material` for other things, so documents count only where
    /// there is a descriptor or no engine.
    fn rules(&self, git: &GitState) -> Vec<(&str, String)> {
        let has_godot = self.is_godot_project || git.has_godot_files;
        let is_plain = !self.has_descriptor && !self.is_engine_project && !has_godot;
        let plain_rule = |pattern: &str| format!("{pattern} {USES_DIFF_DRIVER} {USES_DRIVER}\n");
        let document_line = if self.has_descriptor { document_rule } else { plain_rule };
        let documents = self.documents.iter().filter(|_| self.has_descriptor || is_plain);
        let godot = GODOT_PATTERNS.into_iter().filter(|_| has_godot || is_plain);
        let documents = documents.map(|pattern| (&**pattern, document_line(pattern)));
        documents.chain(godot.map(|pattern| (pattern, plain_rule(pattern)))).collect()
    }

    /// Adds the lines that git lacks, in one save. Files that have another driver keep it.
    pub fn install(self, git: GitState, moment: Moment) -> Step<Result<Installed, SaveError>> {
        Step::start(async move |io| {
            let (file, rules) = (self.folder.child(ATTRIBUTES), self.rules(&git));
            if rules.is_empty() {
                let (message, hint) =
                    ("this engine's files can't be merged", "Use the engine's own merge tool.");
                return Err(Problem::error(Code::Unsupported, message, hint).in_file(&self.folder).into());
            }
            let (mut lines, mut problems) = (Vec::new(), Vec::new());
            for (pattern, line) in rules {
                let lacks_diff = !git.diff_drivers.contains_key(&sample(pattern));
                match git.drivers.get(&sample(pattern)).map(String::as_str) {
                    None if lacks_diff => lines.push(line),
                    None => lines.push(line.replace(&format!(" {USES_DIFF_DRIVER}"), "")),
                    Some("scenekeep") if lacks_diff => lines.push(format!("{pattern} {USES_DIFF_DRIVER}\n")),
                    Some("scenekeep") => {}
                    Some(other) => {
                        let how = if other == "unset" {
                            "as binary".into()
                        } else {
                            format!("with the driver `{other}`")
                        };
                        let message = format!("git merges `{pattern}` {how}, and that was left as it is");
                        let hint =
                            format!("If these files are stored as text, give them `{USES_DRIVER}` instead.");
                        problems.push(Problem::warning(Code::Unsupported, message, hint).in_file(&file));
                    }
                }
            }
            if !lines.is_empty() {
                commit(&io, self.plan(&io, &lines).await?, moment).await?;
            }
            let added = lines.iter().map(|line| line.trim_end().into()).collect();
            Ok(Installed { attributes: file.to_string(), added, problems })
        })
    }

    async fn plan(&self, io: &Io, lines: &[String]) -> Result<SavePlan, Problem> {
        let (path, file) = (ProjectPath::root().child(ATTRIBUTES), self.folder.child(ATTRIBUTES));
        let old = match io.inspect(vec![file.clone()]).await[0] {
            Ok(None) => None,
            _ => Some(read_whole(io, file.clone(), &Limits::default()).await?),
        };
        if old.as_ref().is_some_and(|old| Encoding::sniff(old).0.is_utf16()) {
            let (message, hint) = ("the file is UTF-16, which git does not read", "Save it as UTF-8.");
            return Err(Problem::error(Code::Malformed, message, hint).in_file(file));
        }
        let content = vec![Part::Bytes(with_rules(old.as_deref().unwrap_or_default(), lines).into())];
        let mut plan = SavePlan::new(self.folder.clone());
        plan.backups = false;
        plan.changes.push(match old {
            Some(old) => FileChange::Replace { path, old: Digest::of(&old), content },
            None => FileChange::Create { path, content },
        });
        Ok(plan)
    }
}

/// The folder of the nearest `.gitattributes` at or above `source` that names the driver, if that is in a git work tree.
pub fn folder_that_names_driver(source: HostPath) -> Step<Option<HostPath>> {
    Step::start(async move |io| {
        let folders: Vec<_> = std::iter::successors(Some(source), HostPath::folder).collect();
        let found = io.inspect(folders.iter().map(|folder| folder.child(".git")).collect()).await;
        let top = found.iter().position(|found| matches!(found, Ok(Some(_))))?;
        for folder in &folders[..=top] {
            let file = folder.child(ATTRIBUTES);
            if matches!(&io.inspect(vec![file.clone()]).await[0], Ok(Some(found)) if found.kind == EntryKind::File)
                && let Ok(bytes) = read_whole(&io, file, &Limits::default()).await
                && decode(&bytes)
                    .lines()
                    .filter_map(rule)
                    .any(|(_, mut attributes)| attributes.any(|name| name == USES_DRIVER))
            {
                return Some(folder.clone());
            }
        }
        None
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_go_last_unless_that_would_override_an_exception() {
        for (old, expected) in [
            ("", "RULE\n"),
            ("* text=auto\r\n*.png merge=lfs", "* text=auto\r\n*.png merge=lfs\r\nRULE\r\n"),
            ("*.tscn text merge\n", "*.tscn text merge\nRULE\n"),
            ("# a.tscn binary\n", "# a.tscn binary\nRULE\n"),
            ("* text\nbig.tscn filter=lfs merge=lfs\n", "* text\nRULE\nbig.tscn filter=lfs merge=lfs\n"),
            ("\u{feff}\"my art/**\" binary\r\n", "\u{feff}RULE\r\n\"my art/**\" binary\r\n"),
        ] {
            let new = with_rules(old.as_bytes(), &["*.tscn merge=scenekeep\n".into()]);
            assert_eq!(String::from_utf8(new).unwrap(), expected.replace("RULE", "*.tscn merge=scenekeep"));
        }
    }
}
