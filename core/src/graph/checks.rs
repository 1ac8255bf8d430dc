//! What is wrong across files. It works on findings, so nothing here walks a document.

use super::godot::is_script;
use super::{Address, Body, Graph, Node, Purpose};
use crate::document::{Entity, List, Prefab, malformed};
use crate::model::undeclared_sidecars;
use crate::parallel;
use crate::path::ProjectPath;
use crate::problem::{Code, Problem, Severity};
use crate::reference::{Base, Finding, Reference, ResourceId, Role, Scope};

/// A problem and the finding that has it. Its place is worked out only if it is reported.
#[derive(Clone)]
pub(crate) struct UnplacedProblem {
    pub path: ProjectPath,
    pub finding: Finding,
    pub problem: Problem,
}

fn kind_name(format: &str) -> &str {
    format.strip_prefix("scenekeep.").unwrap_or(format)
}

impl Graph {
    /// The problems of those of `paths` that are in the graph.
    pub(super) fn unplaced_problems(&self, paths: &[&ProjectPath]) -> Vec<UnplacedProblem> {
        let mut found = self.cycles(paths);
        found.extend(parallel::runs(paths, |_, run| self.check_files(run)).into_iter().flatten());
        found
    }

    fn check_files(&self, paths: &[&ProjectPath]) -> Vec<UnplacedProblem> {
        let mut found = Vec::new();
        for (path, node) in paths.iter().filter_map(|path| self.nodes.get_key_value(*path)) {
            if self.is_orphan(path) {
                continue;
            }
            for finding in node.findings().keys() {
                let problems = self.check_finding(path, node, finding).into_iter().flatten();
                found.extend(problems.map(|problem| UnplacedProblem {
                    path: path.clone(),
                    finding: finding.clone(),
                    problem,
                }));
            }
        }
        found
    }

    fn check_finding(&self, path: &ProjectPath, node: &Node, finding: &Finding) -> [Option<Problem>; 2] {
        let problem = match finding {
            Finding::Reference(reference) => {
                let link = node.links.get(reference);
                let target = link.and_then(|link| link.target.as_ref());
                let problem = link.and_then(|link| link.problem.clone());
                // Settings and properties keep strings that nothing reads any more.
                let may_be_dead = problem.is_some() && reference.role == Role::Mention && !is_script(path);
                return [
                    problem
                        .map(|problem| if may_be_dead { problem.as_a(Severity::Warning) } else { problem }),
                    target.and_then(|target| self.check_target(path, reference, target)),
                ];
            }
            Finding::Problem(problem) => Some(problem.clone()),
            // Godot's importer decides what becomes of a model's unknown extensions.
            Finding::ShippingProblem(_) if node.godot.is_some() && node.document().is_none() => None,
            Finding::Uid(uid) => self.check_uid(path, *uid),
            Finding::ShippingProblem(problem) => Some(self.shipping_problem(problem.clone())),
            Finding::Id { scope, id } => {
                self.check_id(Address { path: path.clone(), aliases: scope.clone() }, *id)
            }
            Finding::External { scope, id: Some(id), .. } => self.check_expected_id(path, scope, *id),
            Finding::Alias { scope, format, .. } => self.check_alias(path, node, scope, *format),
            Finding::Override { scope, entity } => self.check_override(path, scope, entity),
            Finding::ModelPart { asset, list, index } => self.check_model_part(node, asset, list, *index),
            _ => None,
        };
        [problem, None]
    }

    fn shipping_problem(&self, problem: Problem) -> Problem {
        if self.purpose == Purpose::Ship { problem } else { problem.as_a(Severity::Warning) }
    }

    fn check_target(
        &self,
        path: &ProjectPath,
        reference: &Reference,
        target: &ProjectPath,
    ) -> Option<Problem> {
        let node = self.nodes.get(target).filter(|_| reference.role.is_followed())?;
        let is_unreadable = || node.findings().keys().any(|finding| matches!(finding, Finding::Problem(_)));
        match (reference.role, &node.body) {
            (Role::Model, _) if node.is_unknown() => {
                Some(self.shipping_problem(undeclared_sidecars(&format!("`{target}`"))))
            }
            (Role::Document, Body::Media { .. } | Body::Scanned { .. }) if !is_unreadable() => {
                Some(malformed(
                    format!("`{target}` is not a document of a known format"),
                    "A resource is a document, such as a .material. For a format of your own, declare a provider.",
                ))
            }
            (Role::Mention, _) => None,
            _ => {
                let first = node.referrer.as_ref().filter(|first| first.folder() != path.folder())?;
                if node.links.values().any(|link| link.from_referrer) {
                    let message = format!(
                        "the maps of `{target}` were found from the folder of `{first}`, not from this one's"
                    );
                    return Some(Problem::warning(
                        Code::NonPortableName,
                        message,
                        "Keep the maps with the library.",
                    ));
                }
                node.references().any(|reference| reference.base == Base::Referrer).then(|| {
                    let message = format!("the names in `{target}` start from its referrer, but `{first}` names it too, from another folder");
                    Problem::error(Code::Unsupported, message, "Keep its referrers in one folder, or give each a copy.")
                })
            }
        }
    }

    /// Only a glTF says how many parts it has without being converted.
    fn check_model_part(&self, node: &Node, asset: &str, list: &str, index: u64) -> Option<Problem> {
        let model = node.links.get(&Reference::new(asset, Role::Model))?.target.as_ref()?;
        let count = self.nodes.get(model)?.findings().keys().find_map(|finding| match finding {
            Finding::ModelParts { list: counted, count } if *counted == list => Some(*count),
            _ => None,
        })?;
        (index >= count).then(|| {
            let message = format!(
                "nothing is drawn for the index {index}: the number of {list} in `{model}` is {count}"
            );
            let hint = "Indices start at 0. If the model was exported again, look up the part's new index.";
            Problem::warning(Code::Malformed, message, hint)
        })
    }

    fn check_id(&self, here: Address, id: ResourceId) -> Option<Problem> {
        if !self.duplicate_ids.contains(&id) {
            return None;
        }
        let mut others = self.definitions(id).filter(|other| **other != here);
        if !self.is_used(&here.path) {
            let (nothing, hint) = match self.purpose {
                Purpose::Ship => ("nothing", "Delete it, or give it a new id."),
                Purpose::Edit => (
                    "nothing that is open",
                    "If no closed document uses it either, delete it. Otherwise give it a new id.",
                ),
            };
            let message =
                format!("{nothing} uses this document, and `{}` has the same id, {id}", others.next()?);
            return Some(Problem::warning(Code::DuplicateId, message, hint));
        }
        let message = format!("`{}` has the same id, {id}", others.find(|other| self.is_used(&other.path))?);
        Some(Problem::error(
            Code::DuplicateId,
            message,
            "If one is a copy of the other, give the copy a new id.",
        ))
    }

    fn check_expected_id(&self, path: &ProjectPath, scope: &Scope, expected: ResourceId) -> Option<Problem> {
        let target = self.entry(path, scope)?.path;
        let (_, found) = self.nodes[&target]
            .ids()
            .find(|(scope, _)| scope.is_empty())
            .filter(|(_, id)| *id != expected)?;
        let hint = match self.definitions(expected).next() {
            Some(owner) => format!("`{owner}` has that id. Name that file, or change `id` here."),
            None => "If the file was replaced on purpose, change `id` here.".into(),
        };
        Some(Problem::error(
            Code::IdMismatch,
            format!("`{target}` has the id {found}, but {expected} is expected"),
            hint,
        ))
    }

    fn check_alias(
        &self,
        path: &ProjectPath,
        node: &Node,
        scope: &Scope,
        wanted: Option<&str>,
    ) -> Option<Problem> {
        let alias = scope.last()?;
        if node.format(scope).is_none() && node.external(scope).is_none() {
            let message = format!("`{alias}` is not a key of this document's `resources`");
            let hint = self.alias_like(path, scope).map_or_else(
                || "Add the resource, or correct the alias.".into(),
                |near| format!("Did you mean `{near}`?"),
            );
            return Some(malformed(message, hint));
        }
        let target = self.entry(path, scope)?;
        let (wanted, found) = (wanted?, self.nodes[&target.path].format(&target.aliases)?);
        (found != wanted).then(|| {
            let found = if found.is_empty() { "unknown" } else { kind_name(found) };
            let message = format!(
                "`{alias}` must be of the kind {}, but `{target}` is of the kind {found}",
                kind_name(wanted)
            );
            malformed(message, "Name a resource of the right kind.")
        })
    }

    fn check_override(&self, path: &ProjectPath, scope: &Scope, entities: &str) -> Option<Problem> {
        let mut prefab = self.entry(path, scope)?;
        let mut ids = entities.split('/').peekable();
        while let Some(id) = ids.next() {
            let instance = self
                .entity(&prefab, id)
                .map(|entity| entity.components().and_then(|components| components.prefab()?.resource()));
            let cause = match instance {
                Some(_) if ids.peek().is_none() => return None,
                Some(Some(alias)) => {
                    prefab = self.resource(&prefab, &alias)?;
                    continue;
                }
                Some(None) => format!("`{id}` in `{prefab}` places no prefab"),
                None => format!("`{prefab}` has no entity `{id}`"),
            };
            let message = format!("the override of `{entities}` changes nothing: {cause}");
            return Some(Problem::warning(
                Code::Malformed,
                message,
                "Correct the id, or remove the override.",
            ));
        }
        None
    }

    /// An entity of a world or prefab, embedded or not.
    pub fn entity(&self, document: &Address, id: &str) -> Option<Entity<'_>> {
        if document.aliases.is_empty() {
            return self.document(&document.path)?.entity(id);
        }
        Prefab::new(self.value(document)?)
            .entities()
            .iter()
            .flat_map(List::iter)
            .find(|entity| entity.id().as_deref() == Some(id))
    }
}
