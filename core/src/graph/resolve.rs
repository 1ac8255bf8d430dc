//! From a name as it is written to a file.

use std::borrow::Cow;

use super::finder::{Likeness, Need};
use super::{Finder, Link, Lookup, Purpose};
use crate::job::{EntryKind, Io};
use crate::json::quote;
use crate::path::{HostPath, ProjectPath, is_absolute, normalized};
use crate::problem::{Code, Problem, Severity};
use crate::reference::{Reference, Role, Syntax};

/// One way of reading a name.
struct Reading {
    path: ProjectPath,
    /// What had to be forgiven.
    fallback: Option<Fallback>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fallback {
    Backslash,
    Absolute,
    BaseName,
}

impl Finder {
    pub async fn resolve(&mut self, io: &Io, lookups: &[Lookup]) -> Vec<Link> {
        self.answer(io, lookups, Self::link).await
    }

    /// The file that the caller means by `path`.
    pub async fn find(&mut self, io: &Io, path: &ProjectPath) -> Result<ProjectPath, Problem> {
        let Link { target, problem, .. } =
            self.resolve(io, &[Lookup::at_root(path.as_str())]).await.remove(0);
        target.ok_or_else(|| problem.unwrap_or_else(|| missing(path)).in_file(path))
    }

    fn link(&self, lookup: &Lookup) -> Result<Link, Need> {
        let Lookup { base, other_base, reference } = lookup;
        if reference.syntax == Syntax::Godot && reference.is_uid() {
            return Ok(Link::default());
        }
        if matches!(reference.role, Role::Mention | Role::Prefix) {
            return self.link_mention(lookup);
        }
        let mut link = self.search(base, reference)?;
        if let Some(other_base) = other_base.as_ref().filter(|_| Self::merit(&link) < 2) {
            let other = self.search(other_base, reference)?;
            if Self::merit(&other) > Self::merit(&link) {
                link = Link { wanted: link.wanted, inexact: true, from_referrer: true, ..other };
            }
        }
        if reference.role == Role::Optional && link.target.is_none() {
            link.problem = None;
        }
        // Nothing that ships depends on these, and a checkout may well leave sources out.
        link.problem = link.problem.filter(|_| reference.role.is_followed());
        Ok(link)
    }

    /// 0 for a name that found nothing, 1 for one that found only a file of its base name, else 2.
    fn merit(link: &Link) -> u8 {
        let is_missing = link.problem.as_ref().is_some_and(|problem| problem.code == Code::MissingFile);
        u8::from(link.target.is_some()) * (2 - u8::from(is_missing))
    }

    pub(super) fn search(&self, base: &ProjectPath, reference: &Reference) -> Result<Link, Need> {
        let name = &*reference.name;
        let (readings, refusal) = self.readings(base, reference);
        let mut link =
            Link { wanted: readings.first().map(|reading| reading.path.clone()), ..Link::default() };
        let mut blocked = None;

        let (last_resort, usual): (Vec<_>, Vec<_>) =
            readings.iter().partition(|reading| reading.fallback == Some(Fallback::BaseName));
        for readings in [usual, last_resort] {
            for likeness in [Likeness::Exact, Likeness::Unicode, Likeness::Case] {
                for reading in &readings {
                    let mut files = Vec::new();
                    for hit in self.lookup(&reading.path, likeness)? {
                        match hit {
                            Ok((file, EntryKind::File)) => files.push(file),
                            Ok((folder, _)) => {
                                let message = format!("`{folder}` is a folder, not a file");
                                blocked.get_or_insert(Problem::error(
                                    Code::MissingFile,
                                    message,
                                    "Name a file.",
                                ));
                            }
                            Err(problem) => _ = blocked.get_or_insert(problem),
                        }
                    }
                    if let [first, second, ..] = &files[..] {
                        return Ok(Link { problem: Some(collision(first, second)), ..link });
                    }
                    let Some(file) = files.pop() else { continue };
                    link.inexact = reading.fallback.is_some() || likeness != Likeness::Exact;
                    let remarks = [
                        self.case_collision(&file)?,
                        self.remark(base, reference, reading.fallback, likeness, &file),
                    ];
                    link.problem = remarks.into_iter().flatten().max_by_key(|problem| problem.severity);
                    return Ok(Link { target: Some(file), ..link });
                }
            }
        }
        let nowhere = || link.wanted.as_ref().map_or_else(|| missing(name), missing);
        let beside = readings.iter().find(|reading| reading.fallback == Some(Fallback::BaseName));
        let problem = blocked.unwrap_or_else(|| {
            let mut problem = refusal.unwrap_or_else(nowhere);
            if let Some(Reading { path, .. }) = beside {
                problem.hint = format!(
                    "Put the file at `{path}`. If it is gone for good, add {} to the export plan's `absent`.",
                    quote(name)
                );
            }
            problem
        });
        Ok(Link { problem: Some(problem), ..link })
    }

    /// The paths that a name may stand for, best first, and why any reading of it was refused.
    fn readings(&self, base: &ProjectPath, reference: &Reference) -> (Vec<Reading>, Option<Problem>) {
        let name = &*reference.name;
        let mut texts =
            vec![Cow::from(if reference.syntax == Syntax::Godot { reference.relative_name() } else { name })];
        if reference.syntax == Syntax::Uri {
            let local = name
                .strip_prefix("file://")
                .map(|rest| rest.strip_prefix('/').filter(|path| is_absolute(path)).unwrap_or(rest));
            texts[0] = local.unwrap_or(name).into();
            if let Ok(Cow::Owned(decoded)) =
                percent_encoding::percent_decode_str(local.unwrap_or(name)).decode_utf8()
            {
                texts.insert(0, decoded.into());
            }
        }
        let (mut readings, mut refusal) = (Vec::new(), None);
        for text in &texts {
            let slashed =
                if text.contains('\\') { text.replace('\\', "/").into() } else { Cow::from(&**text) };
            let (path, fallback) = if is_absolute(&slashed) {
                let path = HostPath::new(&slashed);
                (path.inside(&self.folder).or_else(|| path.inside(&self.real)), Some(Fallback::Absolute))
            } else {
                let is_address = slashed.split_once("://").is_some_and(|(scheme, _)| !scheme.contains('/'));
                (
                    base.join(&slashed).ok().filter(|_| !is_address),
                    (slashed != *text).then_some(Fallback::Backslash),
                )
            };
            if path.is_none() && !text.contains('\0') {
                let hint =
                    "Copy the file into the project and name it by a relative path, or choose a wider root.";
                refusal = Some(Problem::error(
                    Code::OutsideRoot,
                    format!("`{name}` is outside the project's root"),
                    hint,
                ));
            }
            readings.extend(path.map(|path| Reading { path, fallback }));

            // On Linux a backslash may really be part of a file's name.
            let (folder, last) = text.rsplit_once('/').unwrap_or(("", text));
            let literal = last.contains('\\').then(|| base.join(folder).ok()).flatten();
            readings.extend(literal.map(|folder| Reading { path: folder.child(last), fallback: None }));
            if reference.syntax == Syntax::LegacyPath {
                let beside =
                    slashed.rsplit(['/', ':']).next().filter(|name| !matches!(*name, "" | "." | ".."));
                readings.extend(
                    beside.map(|name| Reading { path: base.child(name), fallback: Some(Fallback::BaseName) }),
                );
            }
        }
        (readings, refusal)
    }

    fn shipping_error(&self) -> Severity {
        if self.purpose == Purpose::Ship { Severity::Error } else { Severity::Warning }
    }

    /// What to say of a name that found `file` only by being forgiven something.
    fn remark(
        &self,
        base: &ProjectPath,
        reference: &Reference,
        fallback: Option<Fallback>,
        likeness: Likeness,
        file: &ProjectPath,
    ) -> Option<Problem> {
        let loose = reference.syntax == Syntax::LegacyPath;
        let (severity, code, cause) = match (fallback, likeness) {
            (None, Likeness::Exact) => return None,
            (Some(Fallback::BaseName), _) => {
                (Severity::Warning, Code::MissingFile, "does not exist, so its place is taken by")
            }
            (_, Likeness::Case) if reference.syntax == Syntax::Godot => (
                self.shipping_error(),
                Code::CaseMismatch,
                "is not found on Linux or in an exported game, because it differs in case from",
            ),
            (_, Likeness::Case) => {
                let severity = if loose { Severity::Warning } else { self.shipping_error() };
                (
                    severity,
                    Code::CaseMismatch,
                    "is not found on Linux or the web, because it differs in case from",
                )
            }
            (Some(Fallback::Absolute), _) => {
                (Severity::Warning, Code::NonPortableName, "is absolute, so only on this machine finds")
            }
            (Some(Fallback::Backslash), _) => {
                (Severity::Warning, Code::NonPortableName, "uses `\\`, so only on Windows finds")
            }
            (None, Likeness::Unicode) => {
                (Severity::Warning, Code::NonPortableName, "is in another Unicode form than")
            }
        };
        let right = reference.spell(file, base);
        let hint = if loose && reference.read_only {
            format!("An export's manifest records this. For other loaders, have the model name `{right}`.")
        } else {
            format!("Write `{right}`.")
        };
        Some(Problem::new(severity, code, format!("`{}` {cause} `{file}`", reference.name), hint))
    }

    /// Reports another name beside `file` that some system would take for the same one.
    fn case_collision(&self, file: &ProjectPath) -> Result<Option<Problem>, Need> {
        let folder = file.folder();
        let Ok(listing) = self.listing(&folder)? else { return Ok(None) };
        let others =
            listing.like(file.name(), Likeness::Case).into_iter().filter(|entry| entry.name != file.name());
        Ok(others
            .map(|other| {
                // Nobody can tell which of two Unicode forms was meant, but case can be read.
                let unreadable = normalized(&other.name) == normalized(file.name());
                collision(file, &folder.child(&other.name)).as_a(if unreadable {
                    self.shipping_error()
                } else {
                    Severity::Warning
                })
            })
            .max_by_key(|problem| problem.severity))
    }

    /// Why no file can be made at each path, where there is a reason. The paths must already be staged.
    pub async fn creation_problems(&mut self, io: &Io, paths: &[ProjectPath]) -> Vec<Option<Problem>> {
        let ask = |finder: &Self, path: &ProjectPath| {
            for (step, kind) in path
                .folders()
                .map(|folder| (folder, EntryKind::Folder))
                .chain([(path.clone(), EntryKind::File)])
            {
                let hits = finder.lookup(&step, Likeness::Case)?;
                let is_clash = |other: &ProjectPath| *other != step && other.folder() == step.folder();
                for hit in hits {
                    match hit {
                        Err(problem) => return Ok(Some(problem)),
                        Ok((other, _)) if is_clash(&other) => return Ok(Some(collision(&step, &other))),
                        Ok((other, found)) if other == step && found != kind => {
                            let message = format!("`{other}` is in the way");
                            return Ok(Some(Problem::error(
                                Code::DestinationExists,
                                message,
                                "Choose another path.",
                            )));
                        }
                        Ok(_) => {}
                    }
                }
            }
            Ok(None)
        };
        self.answer(io, paths, ask).await
    }
}

fn missing(path: &(impl std::fmt::Display + ?Sized)) -> Problem {
    Problem::error(
        Code::MissingFile,
        format!("`{path}` does not exist"),
        "Restore the file, or correct its name.",
    )
}

pub(super) fn collision(one: &ProjectPath, other: &ProjectPath) -> Problem {
    let (first, second) = (one.min(other), one.max(other));
    let how = if normalized(first.as_str()) == normalized(second.as_str()) { "Unicode form" } else { "case" };
    let message =
        format!("`{first}` and `{second}` differ only in {how}, so Windows or macOS can't hold both");
    Problem::error(Code::CaseCollision, message, "Rename or remove one of the two.")
}
