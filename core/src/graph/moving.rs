//! What moving files does to the names in a graph.

use super::{Graph, Link, Node};
use crate::json::{Operation, Pointer};
use crate::path::{ProjectPath, is_absolute};
use crate::problem::{Code, Problem, Severity};
use crate::reference::{Base, Finding, Reads, Reference, Role, Syntax};

/// Where each path will be.
pub(crate) type Places<'a> = &'a (dyn Fn(&ProjectPath) -> ProjectPath + Sync);

impl Graph {
    /// The name that `reference` needs once its holder is at `new_path` and other files are at their `places`, unless
    /// it can stay. A name that finds nothing goes on meaning the same missing file.
    fn new_name(
        node: &Node,
        (path, new_path): (&ProjectPath, &ProjectPath),
        (reference, link): (&Reference, &Link),
        places: Places<'_>,
    ) -> Option<String> {
        let target = link.target.as_ref().or(link.wanted.as_ref())?;
        let (base, new_base) = match &node.referrer {
            Some(referrer) if reference.base == Base::Referrer || link.from_referrer => {
                (referrer.folder(), places(referrer).folder())
            }
            _ => (node.base(path, reference), node.base(new_path, reference)),
        };
        let new_target = places(target);
        let name = reference.name.replace('\\', "/");
        let decoded = percent_encoding::percent_decode_str(&name).decode_utf8_lossy();
        let leads = |name: &str| new_base.join(name).is_ok_and(|it| it == new_target);
        let stays = if (&new_base, &new_target) == (&base, target) {
            true
        } else if is_absolute(&name) && reference.syntax != Syntax::Loose {
            new_target == *target
        } else {
            leads(&name)
                || reference.syntax == Syntax::Uri && leads(&decoded)
                || reference.fixed
                    && link.inexact
                    && target.relative_to(&base) == new_target.relative_to(&new_base)
        };
        (!stays).then(|| reference.syntax.spell(&new_target, &new_base))
    }

    /// The patch that keeps each name in the file at `path` right when it is at `new_path` and other files are at their
    /// `places`. Only names at or below `part` change.
    pub(crate) fn rebasing(
        &self,
        path: &ProjectPath,
        part: &Pointer,
        new_path: &ProjectPath,
        places: Places<'_>,
    ) -> Vec<Operation> {
        let Some(node) = self.nodes.get(path) else { return Vec::new() };
        let mut patch =
            self.respelling(path, |it, link, _| Self::new_name(node, (path, new_path), (it, link), places));
        patch.retain(|operation| operation.path().starts_with(part));
        patch.dedup_by(|a, b| a.path() == b.path());
        patch
    }

    /// What [`Self::rebasing`] can't put right: errors for names that are never rewritten and for data that no provider
    /// covers, and warnings for strings that only seem to be names.
    pub(crate) fn rebasing_problems(
        &self,
        path: &ProjectPath,
        part: &Pointer,
        new_path: &ProjectPath,
        places: Places<'_>,
    ) -> Vec<Problem> {
        let Some(node) = self.nodes.get(path) else { return Vec::new() };
        let judge = |finding: &Finding| match finding {
            Finding::Obstacle(problem) if problem.code == Code::UnknownExtension && path != new_path => {
                let mut problem = problem.clone();
                problem.message += ", so those can't be kept right when it moves";
                Some(if node.document().is_some() { problem } else { problem.as_a(Severity::Warning) })
            }
            Finding::Fault(problem) if problem.code == Code::NewerFormat && path != new_path => {
                Some(problem.clone())
            }
            Finding::Reference(reference) if reference.fixed => {
                self.fixed_name_problem(node, (path, new_path), reference, places)
            }
            _ => None,
        };
        if !node.findings().keys().any(|finding| judge(finding).is_some()) {
            return Vec::new();
        }
        let mut found = node.places(|finding| judge(finding).is_some());
        found.retain(|(_, place)| place.pointer.starts_with(part));
        found.dedup_by(|(a, _), (b, _)| a == b);
        found.iter().filter_map(|(finding, place)| Some(place.mark(judge(finding)?).in_file(path))).collect()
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
        let breaks = if *reference == Reference::listed(&reference.name) {
            // A list of sidecars stands for names in a model, which are likely to start from its folder.
            self.root.providers.for_file(path).is_some_and(|it| it.reads() == Reads::Nothing)
                && target.relative_to(&path.folder()) != places(target).relative_to(&new_path.folder())
        } else if reference.role == Role::Guess && link.target != link.wanted && !link.inexact {
            // It was found from the root.
            places(target) != *target
        } else {
            Self::new_name(node, (path, new_path), (reference, link), places).is_some()
        };
        breaks.then(|| match reference.role {
            Role::Guess => Problem::warning(
                Code::NotCarried,
                format!("a component that no provider covers seems to name `{target}`, and is left as it is"),
                "If it does, correct the name, and declare a provider for the component.",
            ),
            _ => Problem::error(
                Code::Unsupported,
                format!("the name of `{target}` is baked into `{path}`, which is never rewritten"),
                "Move a folder that holds both, or export the model again with the new name.",
            ),
        })
    }
}
