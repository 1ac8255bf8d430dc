//! What moving files does to the names in a graph.

use std::collections::BTreeMap;

use super::{GODOT_PROJECT, Graph, Link, Node};
use crate::json::Pointer;
use crate::path::{ProjectPath, is_absolute};
use crate::problem::{Code, Problem, Severity};
use crate::reference::{Base, Finding, NameLocation, Reads, Reference, Rewrite, Role, Syntax};

/// Where each path will be.
pub(crate) type Places<'a> = &'a (dyn Fn(&ProjectPath) -> ProjectPath + Sync);

/// Where the root or a Godot project's folder will be.
fn new_top(top: &ProjectPath, places: Places<'_>) -> ProjectPath {
    if top.is_root() { top.clone() } else { places(&top.child(GODOT_PROJECT)).folder() }
}

/// How `target` is written in place of a name that starts from `base`, in the same style. It may be a folder.
pub(crate) fn respelled(reference: &Reference, target: &ProjectPath, base: &ProjectPath) -> String {
    let (old, path) = (&*reference.name, reference.syntax.format_path(target, base));
    let start = match reference.syntax {
        _ if reference.is_res_path() => &old[..old.len() - reference.relative_name().len()],
        _ if path.is_empty() => ".",
        Syntax::Godot if old.starts_with("./") && !path.starts_with("../") => "./",
        _ => "",
    };
    let end = if old.ends_with('/') && reference.role == Role::Source { "/" } else { "" };
    [start, &path, end].concat()
}

impl Node {
    /// Whether nothing shows if a mention starts from the top or from its file's folder, since those are the same.
    fn has_two_bases(&self, path: &ProjectPath, reference: &Reference) -> bool {
        reference.role == Role::Mention
            && reference.base == Base::Document
            && !reference.is_res_path()
            && !reference.is_uid()
            && path.folder() == self.top()
    }
}

impl Graph {
    /// The name that `reference` needs once its holder is at `new_path` and other files are at their `places`, unless
    /// it can stay. A name that finds nothing goes on meaning the same missing file.
    fn new_name(
        &self,
        node: &Node,
        (path, new_path): (&ProjectPath, &ProjectPath),
        (reference, link): (&Reference, &Link),
        places: Places<'_>,
    ) -> Option<String> {
        if reference.is_uid() || reference.role == Role::Mention && link.target.is_none() {
            return None;
        }
        let is_loose = reference.syntax == Syntax::LegacyPath;
        // A plan's `absent` spells the name as it is, and a loose name that finds nothing may never have been a path here.
        let is_unplaced = || {
            node.is_adrift(reference)
                || is_loose
                || node.document().is_none() && self.root.rules.is_absent(&reference.name)
        };
        let target = link.target.as_ref().or_else(|| link.wanted.as_ref().filter(|_| !is_unplaced()))?;
        let new_target = places(target);
        if link.from_referrer {
            // Any user may come to be the referrer. A name from the file's own folder is right for them all.
            let keeps_name = |user: &ProjectPath| {
                target.relative_to(&user.folder()) == new_target.relative_to(&places(user).folder())
            };
            let stays = self.consumers(path).iter().all(keeps_name);
            return (!stays).then(|| reference.syntax.format_path(&new_target, &new_path.folder()));
        }
        let name = &*reference.relative_name().replace('\\', "/");
        let base = node.base_used(path, reference, link);
        let new_base = match &node.referrer {
            Some(referrer) if reference.base == Base::Referrer => places(referrer).folder(),
            _ if reference.is_res_path() || reference.base == Base::Root || base != path.folder() => {
                new_top(&base, places)
            }
            // Such a mention reads the same from the top and from the file's folder. Most code starts from the top.
            _ if node.has_two_bases(path, reference)
                && new_path.folder().join(name).ok().as_ref() != Some(&new_target) =>
            {
                new_top(&base, places)
            }
            _ => new_path.folder(),
        };
        let decoded = percent_encoding::percent_decode_str(name).decode_utf8_lossy();
        let leads = |name: &str| new_base.join(name).is_ok_and(|found| found == new_target);
        let stays = if (&new_base, &new_target) == (&base, target) {
            true
        } else if is_absolute(name) && (!is_loose || !reference.read_only && target.folder() != base) {
            new_target == *target
        } else {
            // What was forgiven in a model's name is forgiven again if the two files keep their layout.
            leads(name)
                || reference.syntax == Syntax::Uri && leads(&decoded)
                || (reference.read_only || is_loose)
                    && link.inexact
                    && target.relative_to(&base) == new_target.relative_to(&new_base)
        };
        (!stays).then(|| respelled(reference, &new_target, &new_base))
    }

    /// The mentions in the file at `path` that a move rewrites, each with its new name.
    pub(crate) fn renamed_mentions(
        &self,
        path: &ProjectPath,
        places: Places<'_>,
    ) -> BTreeMap<&Reference, String> {
        let (node, new_path) = (self.known(path), places(path));
        let mentions = node
            .links
            .iter()
            .filter(|(reference, _)| reference.role == Role::Mention && !reference.read_only);
        let renamed = mentions.filter_map(|(reference, link)| {
            Some((reference, self.new_name(node, (path, &new_path), (reference, link), places)?))
        });
        renamed.filter(|(reference, name)| reference.name != *name).collect()
    }

    /// The mentions in the file at `path` that a move leaves in doubt, each with the file that it may then mean: one that it could
    /// not mean before, or the same one if the file that holds it leaves the top.
    pub(crate) fn doubtful_mentions<'a>(
        &'a self,
        path: &ProjectPath,
        places: Places<'_>,
        [exists, will_exist]: [&dyn Fn(&ProjectPath) -> bool; 2],
    ) -> Vec<(&'a Reference, ProjectPath)> {
        let (node, new_path, mut doubtful) = (self.known(path), places(path), Vec::new());
        let (top, new_top) = (node.top(), new_top(&node.top(), places));
        for (reference, link) in node.links.iter().filter(|(reference, _)| reference.role == Role::Mention) {
            let readings = |name: &Reference, holder: &ProjectPath, top: &ProjectPath| {
                let is_relative = reference.base == Base::Document && !reference.is_res_path();
                let own = is_relative.then(|| name.path_from(&holder.folder()));
                own.into_iter().chain([name.path_from(top)]).flatten()
            };
            let mut before = Vec::from_iter(readings(reference, path, &top).filter(exists));
            before.extend(link.target.clone());
            let name = self.new_name(node, (path, &new_path), (reference, link), places);
            let renamed = name.map(|name| Reference::new(name, Role::Mention));
            let rival = readings(renamed.as_ref().unwrap_or(reference), &new_path, &new_top)
                .find(|file| will_exist(file) && !before.iter().any(|old| places(old) == *file));
            let leaves_top = node.has_two_bases(path, reference) && new_path.folder() != new_top;
            let file = rival.or_else(|| link.target.as_ref().filter(|_| leaves_top).map(places));
            doubtful.extend(file.map(|file| (reference, file)));
        }
        doubtful
    }

    /// Returns the rewrite that keeps each name in the file at `path` right when it is at `new_path` and other files are at
    /// their `places`. In a document, only names at or below `part` change.
    pub(crate) fn rebasing(
        &self,
        path: &ProjectPath,
        part: &Pointer,
        new_path: &ProjectPath,
        places: Places<'_>,
    ) -> Rewrite {
        let Some(node) = self.nodes.get(path) else { return Rewrite::default() };
        let mut rewrite = self.renaming(path, |reference, link, _| {
            self.new_name(node, (path, new_path), (reference, link), places)
        });
        rewrite
            .0
            .retain(|location, _| !matches!(location, NameLocation::Pointer(at) if !at.starts_with(part)));
        rewrite
    }

    /// What [`Self::rebasing`] can't put right: names that are never rewritten, and data that no provider covers.
    pub(crate) fn rebasing_problems(
        &self,
        path: &ProjectPath,
        part: &Pointer,
        new_path: &ProjectPath,
        places: Places<'_>,
    ) -> Vec<Problem> {
        let Some(node) = self.nodes.get(path) else { return Vec::new() };
        let problem_of = |finding: &Finding| match finding {
            Finding::ShippingProblem(problem)
                if problem.code == Code::UnknownExtension && path != new_path =>
            {
                let mut problem = problem.clone();
                problem.message += ", so those can't be kept right when it moves";
                Some(if node.document().is_some() { problem } else { problem.as_a(Severity::Warning) })
            }
            Finding::Problem(problem) if problem.code == Code::NewerFormat && path != new_path => {
                Some(problem.clone())
            }
            Finding::Reference(reference) if reference.read_only => {
                self.fixed_name_problem(node, (path, new_path), reference, places)
            }
            _ => None,
        };
        let of_referrers =
            self.referrer_problem(node, (path, new_path), places).map(|problem| problem.in_file(path));
        if !node.findings().keys().any(|finding| problem_of(finding).is_some()) {
            return Vec::from_iter(of_referrers);
        }
        let mut found = node.places(|finding| problem_of(finding).is_some());
        found.retain(|(_, place)| place.pointer.starts_with(part));
        found.dedup_by(|(a, _), (b, _)| a == b);
        let found =
            found.iter().filter_map(|(finding, place)| Some(place.mark(problem_of(finding)?).in_file(path)));
        found.chain(of_referrers).collect()
    }

    /// Names that start from the referrer can be kept right for only one folder, and not at all with no referrer.
    fn referrer_problem(
        &self,
        node: &Node,
        paths: (&ProjectPath, &ProjectPath),
        places: Places<'_>,
    ) -> Option<Problem> {
        let mut names =
            node.links.iter().filter(|(reference, _)| reference.base == Base::Referrer).peekable();
        names.peek()?;
        let mut users = self.consumers(paths.0);
        users.retain(|user| user != paths.0);
        let Some(first) = users.first() else {
            // The name may start from any folder that is above the file.
            let may_move = |name: &str| {
                let folders = paths.0.folders().chain([ProjectPath::root()]);
                folders.filter_map(|folder| folder.join(name).ok()).any(|file| places(&file) != file)
            };
            let (reference, _) =
                names.find(|(reference, link)| link.target.is_none() && may_move(&reference.name))?;
            let message = format!(
                "its names start from the file that names it, and none does, so `{}` is left as it is",
                reference.name
            );
            return Some(Problem::warning(
                Code::NotCarried,
                message,
                "Correct the name, or delete the file.",
            ));
        };
        let other = users.iter().find(|user| places(user).folder() != places(first).folder())?;
        let moves = |file: &ProjectPath| places(file) != *file;
        let matters = users.iter().any(moves)
            || names.any(|(reference, _)| {
                users
                    .iter()
                    .filter_map(|user| user.folder().join(&reference.name).ok())
                    .any(|file| moves(&file))
            });
        let message = format!(
            "its names start from the file that names it, and can't be right for both `{}` and `{}`",
            places(first),
            places(other)
        );
        matters.then(|| {
            Problem::error(
                Code::Unsupported,
                message,
                "Keep its referrers in one folder, or give each a copy.",
            )
        })
    }

    fn fixed_name_problem(
        &self,
        node: &Node,
        (path, new_path): (&ProjectPath, &ProjectPath),
        reference: &Reference,
        places: Places<'_>,
    ) -> Option<Problem> {
        let link = node.links.get(reference)?;
        let target = link.target.as_ref()?;
        let breaks = if *reference == Reference::at_root(&reference.name) {
            // A list of sidecars stands for names in a model, which are likely to start from its folder.
            self.root
                .rules
                .providers
                .for_file(path)
                .is_some_and(|provider| provider.reads() == Reads::Nothing)
                && target.relative_to(&path.folder()) != places(target).relative_to(&new_path.folder())
        } else {
            self.new_name(node, (path, new_path), (reference, link), places).is_some()
        };
        let message = format!("the name of `{target}` is baked into `{path}`, which is never rewritten");
        breaks.then(|| match (reference.role, reference.syntax) {
            (Role::Mention, _) => held_by_binary(path, target),
            (_, Syntax::Godot) => {
                Problem::error(Code::Unsupported, message, "Move the file in Godot's editor.")
            }
            _ => Problem::error(
                Code::Unsupported,
                message,
                "Move a folder that holds both, or export the model again with the new name.",
            ),
        })
    }
}

/// The refusal to move `target`, whose name is somewhere in a file that can't be parsed. The caller may force the move.
pub(crate) fn held_by_binary(binary: &ProjectPath, target: &ProjectPath) -> Problem {
    let message =
        format!("`{binary}` holds the name of `{target}`, and is in a format that can't be rewritten");
    let hint =
        "Move a folder that holds both, or correct the name afterwards in the program that made the file.";
    Problem::error(Code::UndeclaredSidecars, message, hint).in_file(binary)
}
