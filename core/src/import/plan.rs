//! Which files of a package are imported, and what that does to the others.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::rules::{self, Rule};
use super::usage::{self, Uses};
use super::{Imported, Importer, Importers, Source};
use crate::graph::{Graph, Node};
use crate::job::Io;
use crate::json::{Json, Tree};
use crate::limits::Limit;
use crate::path::ProjectPath;
use crate::problem::{Code, Error, Problem, Result};
use crate::reference::{Finding, Reads, Reference};
use crate::scene::{self, Files};

#[derive(Clone)]
struct Choice {
    importer: Arc<dyn Importer>,
    options: Json,
    uses: Uses,
}

/// A plan's `import` rules, applied to the files that ship. It is worked out before any of them is read.
#[derive(Clone)]
pub(crate) struct Imports {
    graph: Graph,
    chosen: BTreeMap<ProjectPath, Choice>,
    left_out: BTreeSet<ProjectPath>,
    problems: Vec<Problem>,
}

impl Imports {
    /// Applies the rules of `plan`, which is given with its file's name. The last rule that matches a file wins.
    ///
    /// `files` are those of the export, and `listed` those of them that the plan's own `files` ask for.
    pub fn new(
        graph: &Graph,
        files: &BTreeSet<ProjectPath>,
        listed: &BTreeSet<ProjectPath>,
        plan: Option<(&Tree, &str)>,
        importers: &Importers,
    ) -> Self {
        let (chosen, left_out, problems) = Default::default();
        let mut imports = Self { graph: graph.clone(), chosen, left_out, problems };
        let Some((plan, plan_file)) = plan else { return imports };
        let mut problems = Vec::new();
        let rules = rules::read(plan, importers, &mut problems);
        let (winners, is_used) = rules::apply(&rules, files);
        for (rule, _) in rules.iter().zip(is_used).filter(|(_, is_used)| !is_used) {
            let message = format!("`{}` matches no file that ships", rule.text);
            let hint = "Correct the glob, or remove it. Case matters.";
            problems.push(rule.place.mark(Problem::warning(Code::MissingFile, message, hint)));
        }
        imports.problems.extend(problems.into_iter().map(|problem| problem.in_file(plan_file)));
        imports.choose(&rules, winners);
        if !imports.chosen.is_empty() {
            imports.leave_out_sidecars(files, listed);
            imports.report_unscanned_models(files);
            imports.skip_textures_that_models_name();
            for (path, uses) in usage::of(graph, imports.chosen.keys()) {
                imports.chosen.entry(path).and_modify(|choice| choice.uses = uses);
            }
        }
        imports
    }

    fn choose(&mut self, rules: &[Rule], winners: Vec<(&ProjectPath, usize)>) {
        for (file, rule) in winners {
            if let Rule { importer: Some(importer), options, .. } = &rules[rule] {
                let (importer, options) = (importer.clone(), options.clone());
                self.chosen.insert(file.clone(), Choice { importer, options, uses: Uses::default() });
            }
        }
    }

    fn leave_out_sidecars(&mut self, files: &BTreeSet<ProjectPath>, listed: &BTreeSet<ProjectPath>) {
        let unreached = files.iter().filter(|file| !self.graph.contains(file));
        let mut waiting: Vec<_> = self.graph.roots().chain(listed).chain(unreached).cloned().collect();
        let mut needed: BTreeSet<_> = waiting.iter().cloned().collect();
        while let Some(path) = waiting.pop() {
            let mentioned = self.graph.node(&path).into_iter().flat_map(Node::mentioned).cloned();
            let next = self.dependencies(&path).into_iter().chain(mentioned);
            waiting.extend(next.filter(|next| needed.insert(next.clone())));
        }
        self.left_out = files.difference(&needed).cloned().collect();
        self.chosen.retain(|path, _| needed.contains(path));
    }

    /// What a model names is known only if a root leads to it.
    fn report_unscanned_models(&mut self, files: &BTreeSet<ProjectPath>) {
        let is_unscanned = |file: &&ProjectPath| {
            !self.graph.contains(file)
                && self
                    .graph
                    .root
                    .rules
                    .providers
                    .for_file(file)
                    .is_some_and(|provider| provider.reads() == Reads::Bytes)
        };
        let embeds = |file: &&ProjectPath| {
            self.chosen.get(*file).is_some_and(|choice| choice.importer.embeds_sidecars())
        };
        let (imported, copied): (Vec<_>, Vec<_>) = files.iter().filter(is_unscanned).partition(embeds);
        let hint = "List the model in the plan's `roots`, not in `files`.";
        for file in imported {
            let message =
                "it can't be imported, because the plan only copies it and so finds none of its sidecars";
            self.problems.push(Problem::error(Code::Unsupported, message, hint).in_file(file));
        }
        let has_textures = self.chosen.values().any(|choice| choice.importer.name() == "texture");
        if let Some(first) = copied.first().filter(|_| has_textures) {
            let others =
                if copied.len() > 1 { format!(" or {} more", copied.len() - 1) } else { String::new() };
            let message = format!(
                "the plan only copies it, so an image that it{others} names may be imported as a KTX2, which a model can't use"
            );
            self.problems.push(Problem::warning(Code::NotCarried, message, hint).in_file(first));
        }
    }

    /// No reader of glTF, OBJ or FBX takes a plain KTX2 where the model says that there is a PNG.
    fn skip_textures_that_models_name(&mut self) {
        let textures = self.chosen.iter().filter(|(_, choice)| choice.importer.name() == "texture");
        let needs = |user: &ProjectPath, texture: &ProjectPath| {
            let node = self.graph.known(user);
            node.document().is_none()
                && !self.left_out.contains(user)
                && self.dependencies(user).contains(texture)
        };
        let skipped: Vec<_> = textures
            .filter_map(|(path, _)| {
                Some((path.clone(), self.graph.consumers(path).into_iter().find(|user| needs(user, path))?))
            })
            .collect();
        for (path, user) in skipped {
            self.chosen.remove(&path);
            let message = format!("it is packed as it is, because `{user}` names it and can't use a KTX2");
            let hint = "Import the model too, with {\"importer\": \"model\"}, or give this image a later rule with {\"importer\": \"copy\"}.";
            self.problems.push(Problem::warning(Code::NotCarried, message, hint).in_file(path));
        }
    }

    /// What is wrong with the rules, and warnings.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// Whether the file ships only inside imported ones.
    pub fn is_left_out(&self, path: &ProjectPath) -> bool {
        self.left_out.contains(path)
    }

    /// The name of the file's importer, if it is imported.
    pub fn importer(&self, path: &ProjectPath) -> Option<&str> {
        self.chosen.get(path).map(|choice| choice.importer.name())
    }

    /// The files that a file needs directly once it is packed, sorted. Code loads what it mentions when it sees fit.
    pub fn dependencies(&self, path: &ProjectPath) -> Vec<ProjectPath> {
        let embeds = self.chosen.get(path).is_some_and(|choice| choice.importer.embeds_sidecars());
        // What a user's extension names stays outside, and can't be told from what is embedded.
        let is_plain =
            |node: &&Node| !node.findings().keys().any(|finding| matches!(finding, Finding::Extension(_)));
        let Some(node) = self.graph.node(path).filter(|_| embeds).filter(is_plain) else {
            let certain = self.graph.node(path).into_iter().flat_map(Node::loaded_with);
            return BTreeSet::from_iter(certain).into_iter().cloned().collect();
        };
        let declared =
            node.links.iter().filter(|(reference, _)| **reference == Reference::at_root(&reference.name));
        BTreeSet::from_iter(declared.filter_map(|(_, link)| link.target.clone())).into_iter().collect()
    }

    /// Reads what importing `path` takes.
    pub async fn source(&self, io: &Io, path: &ProjectPath) -> Result<Source> {
        let (choice, root) = (self.choice(path)?, &self.graph.root);
        let mut files = Files::new();
        if choice.importer.embeds_sidecars() {
            let fetched = io.run(scene::fetch(self.graph.clone(), path.clone())).await?;
            // A stand-in for a texture that could not be read must not ship.
            if let Some(first) = fetched.problems.first() {
                return Err(Error::from(first.clone()));
            }
            files = fetched.files;
        }
        if !files.contains_key(path) {
            let most = root.rules.limits.get(Limit::DecodedBytes);
            let unreadable = |failure: crate::job::Failure| failure.problem("read the file", path);
            let (file, found) =
                io.follow(vec![root.location.folder.at(path)]).await.remove(0).map_err(unreadable)?;
            let allowed = root.rules.limits.allow(Limit::DecodedBytes, found.size, "bytes in one file");
            allowed.map_err(|problem| problem.in_file(path))?;
            files.insert(path.clone(), io.read(vec![(file, 0..most)]).await.remove(0).map_err(unreadable)?.0);
        }
        let (options, graph) = (choice.options.clone(), Some(self.graph.clone()));
        Ok(Source { path: path.clone(), files, options, limits: root.rules.limits, graph, uses: choice.uses })
    }

    /// Runs the importer. It is pure, so many can run side by side.
    pub fn import(&self, source: &Source) -> Result<Imported> {
        let with_path =
            |problem: Problem| if problem.path.is_empty() { problem.in_file(source.path()) } else { problem };
        let mut imported = match self.choice(source.path())?.importer.import(source) {
            Ok(imported) => imported,
            Err(error) => Imported { problems: error.into_problems(), ..Imported::new("") },
        };
        imported.problems = Error::unless_clean(imported.problems.into_iter().map(with_path).collect())?;
        let size = imported.bytes.len() as u64;
        source.limits.allow(Limit::DecodedBytes, size, "bytes made from one file").map_err(with_path)?;
        Ok(imported)
    }

    fn choice(&self, path: &ProjectPath) -> Result<&Choice, Problem> {
        self.chosen.get(path).ok_or_else(|| {
            let hint = "Add a rule for it to the plan's `import`.";
            Problem::error(Code::Unsupported, "no rule imports this file", hint).in_file(path)
        })
    }
}
