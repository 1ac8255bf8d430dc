//! What Godot makes of a name whose path has been looked up.

use super::GodotProject;
use super::implied::{MODELS, has_any_suffix};
use crate::godot::cache_name;
use crate::graph::{Body, Link, Stale};
use crate::path::ProjectPath;
use crate::problem::{Code, Problem};
use crate::reference::{Base, Finding, Reference, Role, Syntax, Uid};

/// Where Godot 4 and Godot 3 keep what they import.
const CACHES: [&str; 2] = [".godot/", ".import/"];
/// Godot loads these only in their imported form.
const IMPORTED_MEDIA: [&str; 16] = [
    ".bmp", ".exr", ".hdr", ".jpeg", ".jpg", ".mp3", ".ogg", ".otf", ".png", ".svg", ".tga", ".ttf", ".wav",
    ".webp", ".woff", ".woff2",
];

impl GodotProject {
    /// Returns `by_path` as the engine would have it: a known uid wins, and what importing makes need not be there.
    /// The reference starts from `base`.
    pub(in crate::graph) fn resolve(&self, reference: &Reference, base: &ProjectPath, by_path: Link) -> Link {
        let fault = || match &by_path.target {
            Some(target) => self.never_imported(reference, target),
            None => self.moved_away(reference, base).filter(|_| by_path.prefixes.is_empty()),
        };
        let owners = reference.uid.map_or(&[][..], |uid| self.owners(uid));
        if owners.is_empty()
            && by_path.problem.is_none()
            && let Some(problem) = fault()
        {
            return Link { problem: Some(problem), ..by_path };
        }
        if by_path.target.as_ref().is_some_and(|target| owners.contains(target)) && !by_path.inexact {
            return by_path;
        }
        let mut link = match (owners.iter().max_by_key(|owner| scan_order(owner)), reference.uid) {
            (Some(owner), _) if reference.is_uid() => Link { target: Some(owner.clone()), ..Link::default() },
            (Some(owner), _) => stale_path(reference, base, owner, by_path),
            (None, _) if reference.is_uid() => {
                Link { problem: Some(unknown_uid(reference)), ..Link::default() }
            }
            (None, _) if by_path.target.is_none() && self.is_made_by_godot(&by_path) => {
                Link { wanted: by_path.wanted, ..Link::default() }
            }
            (None, Some(uid)) => self.with_stale_uid(uid, by_path),
            (None, None) => return by_path,
        };
        let is_missed = link.target.is_some() || !matches!(reference.role, Role::Mention | Role::Optional);
        link.problem = link.problem.filter(|_| is_missed && reference.role.is_followed());
        link
    }

    /// The problem with a file that a scene or script needs imported, in a folder that Godot passes over.
    fn never_imported(&self, reference: &Reference, target: &ProjectPath) -> Option<Problem> {
        let is_loaded =
            (reference.role, reference.syntax, reference.base) == (Role::File, Syntax::Godot, Base::Document);
        let is_imported = || has_any_suffix(target, &IMPORTED_MEDIA) || has_any_suffix(target, &MODELS);
        (is_loaded && self.file(target).is_none() && is_imported()).then(|| {
            let message = format!(
                "Godot does not import `{target}`, since it is below a `.gdignore` or in another project"
            );
            Problem::error(Code::Unsupported, message, "Move the file to a folder that Godot scans.")
        })
    }

    /// A `res://` string that finds nothing is only a problem if a `.import` shows where its file has gone.
    fn moved_away(&self, reference: &Reference, base: &ProjectPath) -> Option<Problem> {
        if self.moved.is_empty() || reference.role != Role::Mention || !reference.is_res_path() {
            return None;
        }
        let old = reference.path_from(base).ok()?;
        let steps = [ProjectPath::root()].into_iter().chain(old.folders()).chain([old.clone()]);
        let (from, to) = steps.filter_map(|step| self.moved.get_key_value(&step)).last()?;
        let new = self.file(&to.join(old.below(from)?).ok()?)?;
        let message = format!("`{}` does not exist, since the file was moved to `{new}`", reference.name);
        Some(Problem::warning(Code::MissingFile, message, format!("Write `{}`.", self.res_path(new))))
    }

    fn with_stale_uid(&self, uid: Uid, by_path: Link) -> Link {
        // The uid of a file that could not be read may well be this one.
        let is_read = |body: &Body| !body.findings().keys().any(|found| matches!(found, Finding::Problem(_)));
        let is_known = |target: &&ProjectPath| self.bodies.get(*target).is_some_and(is_read);
        let Some(target) = by_path.target.as_ref().filter(is_known) else { return by_path };
        let hint = match self.uids.get(target) {
            Some((right, _)) => format!("Write `{right}`."),
            None if self.generated.contains_key(target) => return by_path,
            None => "That file has no uid. Restore its `.import` or `.uid` file, or save both files again in Godot.".into(),
        };
        let message = format!("no file has the uid `{uid}`, so Godot falls back on `{target}`");
        let problem =
            by_path.problem.clone().unwrap_or_else(|| Problem::warning(Code::StaleUid, message, hint));
        Link { stale: Some(Stale::Uid), problem: Some(problem), ..by_path }
    }

    fn is_made_by_godot(&self, link: &Link) -> bool {
        link.wanted.as_ref().is_some_and(|wanted| self.is_cached(wanted) || self.source_of(wanted).is_some())
    }

    fn is_cached(&self, path: &ProjectPath) -> bool {
        path.below(&self.folder).is_some_and(|rest| CACHES.iter().any(|cache| rest.starts_with(cache)))
    }

    /// The file from which importing makes the one at `path`, if that is outside the cache.
    pub(super) fn source_of(&self, path: &ProjectPath) -> Option<&ProjectPath> {
        self.generated.get(path).or_else(|| {
            let (table, _locale) = path.as_str().strip_suffix(".translation")?.rsplit_once('.')?;
            self.file(format!("{table}.csv").as_str())
        })
    }

    /// The file whose imported form is at `path` in the cache. That is named after it and the MD5 of its path.
    pub(super) fn source_of_cached(&self, path: &ProjectPath) -> Option<&ProjectPath> {
        let (name, _hash) = path.name().rsplit_once('-').filter(|_| self.is_cached(path))?;
        self.named(name).find(|file| path.name().starts_with(&cache_name(&self.res_path(file))))
    }
}

/// Godot scans subfolders before files, each by name without case. Of two files with one uid, the last wins.
fn scan_order(path: &ProjectPath) -> Vec<(bool, String)> {
    let last = path.steps().count() - 1;
    path.steps().enumerate().map(|(at, step)| (at == last, step.to_lowercase())).collect()
}

fn stale_path(reference: &Reference, base: &ProjectPath, owner: &ProjectPath, by_path: Link) -> Link {
    let code = by_path
        .problem
        .as_ref()
        .filter(|_| by_path.target.as_ref() == Some(owner))
        .map(|problem| problem.code);
    let fault = if code.is_some() { "is misspelt" } else { "is out of date" };
    let message = format!("`{}` {fault}, but Godot goes by the uid and loads `{owner}`", reference.name);
    let hint = format!("Write `{}`.", reference.spell(owner, base));
    Link {
        target: Some(owner.clone()),
        wanted: by_path.wanted,
        inexact: true,
        stale: Some(Stale::Path),
        problem: Some(Problem::warning(code.unwrap_or(Code::StalePath), message, hint)),
        ..Link::default()
    }
}

fn unknown_uid(reference: &Reference) -> Problem {
    Problem::error(
        Code::MissingFile,
        format!("no file has the uid `{}`", reference.name),
        "Restore the file with its `.import` or `.uid` file, or write its `res://` path.",
    )
}
