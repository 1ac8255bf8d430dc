//! Which files of a package are imported, and what that does to the others.

use std::collections::{BTreeMap, BTreeSet};

use super::importers::Method;
use super::rules::{self, Action, Override, Winners};
use super::targets::{Readers, is_model, is_scene};
use super::texture::is_cookable;
use super::usage::{self, Uses};
use super::{CookOptions, Importers};
use crate::cook::{self, Target};
use crate::graph::{Graph, Node};
use crate::json::{Json, Tree};
use crate::path::{ProjectPath, has_suffix};
use crate::problem::{Code, Problem, Severity, first_of};
use crate::reference::{Finding, Reads, Reference};
use crate::scene;

#[derive(Clone)]
pub(super) struct Choice {
    pub method: Method,
    pub cook: Option<cook::Settings>,
    pub options: Json,
    pub uses: Uses,
    /// Whether a rule names the importer. Otherwise the target has chosen it.
    is_asked_for: bool,
    /// For a scene, the files that it names and does not hold.
    named: Vec<ProjectPath>,
}

/// A plan's `import` rules and the target, applied to the files that ship. It is worked out before any of them is read.
#[derive(Clone)]
pub(crate) struct Imports {
    pub(super) graph: Graph,
    chosen: BTreeMap<ProjectPath, Choice>,
    pub(super) overrides: BTreeMap<ProjectPath, Override>,
    left_out: BTreeSet<ProjectPath>,
    has_target: bool,
    problems: Vec<Problem>,
}

impl Imports {
    /// Applies the rules of `plan`, which is given with its file's name. The last rule that matches a file wins.
    ///
    /// `files` are those of the export, and `listed` those of them that the plan's own `files` ask for.
    pub fn new<'a>(
        graph: &Graph,
        files: impl Iterator<Item = &'a ProjectPath>,
        (plan, listed): (Option<(&Tree, &str)>, &BTreeSet<ProjectPath>),
        importers: &Importers,
        asked: &CookOptions,
    ) -> Self {
        let mut problems = Vec::new();
        let rules = plan.map(|(plan, _)| rules::read(plan, importers, &mut problems)).unwrap_or_default();
        let options = asked.or(&plan.map(|(plan, _)| CookOptions::read(plan.root())).unwrap_or_default());
        let has_target = options.target.is_some() || rules.iter().any(|rule| rule.cook.target.is_some());
        let files: BTreeSet<_> = files.take_while(|_| has_target || !rules.is_empty()).cloned().collect();
        let (winners, is_used) = rules::apply(&rules, &files);
        for (rule, _) in rules.iter().zip(is_used).filter(|(_, is_used)| !is_used) {
            let message = format!("`{}` matches no file that ships", rule.text);
            let hint = "Correct the glob, or remove it. Case matters.";
            problems.push(rule.place.mark(Problem::warning(Code::MissingFile, message, hint)));
        }
        problems =
            problems.into_iter().map(|problem| problem.in_file(plan.map_or("", |(_, file)| file))).collect();
        problems.extend(asked.settings(Target::Plain).check().err());
        let overrides = winners.iter().filter(|(_, (_, own))| own.cook != CookOptions::default());
        let overrides = BTreeMap::from_iter(overrides.map(|(file, (_, own))| ((*file).clone(), own.clone())));
        let imports_scenes = rules.iter().any(|rule| matches!(rule.action, Action::Import(Method::Scene)));
        let is_planned = !imports_scenes && (options != CookOptions::default() || !overrides.is_empty());
        let is_asked = *asked != CookOptions::default();
        if !has_target && (is_asked || is_planned) {
            let message = "options say how to cook, but there is no target to cook for";
            let hint = "Give a target, or set `target` in the plan: web, desktop or plain.";
            // A plan may leave the target to each caller.
            let severity = if is_asked { Severity::Error } else { Severity::Note };
            problems.push(Problem::new(severity, Code::Unsupported, message, hint));
        }

        let (chosen, left_out) = Default::default();
        let mut imports = Self { graph: graph.clone(), chosen, overrides, left_out, has_target, problems };
        let readers = has_target.then(|| Readers::new(graph, &files, listed));
        let for_target = imports.choose(&files, &winners, &options, readers.as_ref());
        if !imports.chosen.is_empty() {
            let named_by_code = readers.iter().flat_map(|readers| &readers.named_by_code);
            imports.leave_out_sidecars(&files, listed.iter().chain(named_by_code));
            imports.report_unscanned_models(&files);
            imports.skip_textures_that_models_name();
            for (path, uses) in usage::of(graph, imports.chosen.keys()) {
                imports.chosen.entry(path).and_modify(|choice| choice.uses = uses);
            }
        }
        imports.report_uncooked(for_target);
        imports
    }

    /// Returns the models and images that it was the target's to cook or to leave.
    fn choose<'a>(
        &mut self,
        files: &'a BTreeSet<ProjectPath>,
        winners: &Winners<'_>,
        options: &CookOptions,
        readers: Option<&Readers<'_>>,
    ) -> Vec<&'a ProjectPath> {
        let mut for_target = Vec::new();
        for file in files {
            let rule = winners.get(file);
            let options = rule.map_or_else(|| options.clone(), |(_, own)| own.cook.or(options));
            let (method, importer_options) =
                match (rule.map(|(rule, _)| (&rule.action, &rule.options)), options.target) {
                    (Some((Action::Import(method), options)), _) => {
                        (Some(method.clone()), Some(options.clone()))
                    }
                    (Some((Action::Copy, _)), _) | (_, None) => continue,
                    (_, Some(target)) => {
                        if is_model(file) || is_cookable(file) {
                            for_target.push(file);
                        }
                        (readers.and_then(|readers| readers.method(file, target)), None)
                    }
                };
            let Some(method) = method else { continue };
            let is_scene = matches!(method, Method::Scene) && is_scene(&self.graph, file);
            let target = options.target.or(is_scene.then_some(Target::Plain));
            let keep_hidden = options.keep_hidden == Some(true);
            // If that fails, so will the import, and say why.
            let named = is_scene.then(|| scene::named_files(&self.graph, file, keep_hidden).ok()).flatten();
            let choice = Choice {
                method,
                cook: target.map(|target| options.settings(target)),
                is_asked_for: importer_options.is_some(),
                options: importer_options.unwrap_or_else(Json::null),
                uses: Uses::default(),
                named: named
                    .into_iter()
                    .flatten()
                    .filter(|path| files.contains(path) && path != file)
                    .collect(),
            };
            self.chosen.insert(file.clone(), choice);
        }
        for_target
    }

    /// Finds the files that ship only inside others. `kept` ship in any case.
    fn leave_out_sidecars<'a>(
        &mut self,
        files: &BTreeSet<ProjectPath>,
        kept: impl Iterator<Item = &'a ProjectPath>,
    ) {
        let unreached = files.iter().filter(|file| !self.graph.contains(file));
        let mut waiting: Vec<_> = self.graph.roots().chain(unreached).cloned().chain(kept.cloned()).collect();
        let mut needed: BTreeSet<_> = waiting.iter().cloned().collect();
        while let Some(path) = waiting.pop() {
            let dependencies = self.dependencies(&path);
            if self.graph.document(&path).is_some()
                && !self.is_scene(&path)
                && path != self.graph.root.descriptor_path
            {
                waiting.extend(dependencies.iter().filter(|used| self.skip_scene(used, &path)).cloned());
            }
            let mentioned = self.graph.node(&path).into_iter().flat_map(Node::mentioned).cloned();
            waiting
                .extend(dependencies.into_iter().chain(mentioned).filter(|next| needed.insert(next.clone())));
        }
        self.left_out = files.difference(&needed).cloned().collect();
        self.chosen.retain(|path, _| needed.contains(path));
    }

    /// A document can't place a prefab that has become a GLB. Returns whether `path` would have.
    fn skip_scene(&mut self, path: &ProjectPath, user: &ProjectPath) -> bool {
        let skipped = self.is_scene(path).then(|| self.chosen.remove(path)).flatten();
        if skipped.as_ref().is_some_and(|choice| choice.is_asked_for) {
            let message = format!("it is packed as it is, because `{user}` names it and can't use a GLB");
            let hint = "Import that too, or give this a later rule with {\"importer\": \"copy\"}.";
            self.problems.push(Problem::warning(Code::NotCarried, message, hint).in_file(path));
        }
        skipped.is_some()
    }

    /// Says which models and images the target has left, apart from the sidecars of those models.
    fn report_uncooked(&mut self, mut files: Vec<&ProjectPath>) {
        files.retain(|file| {
            !self.chosen.contains_key(*file) && !self.is_left_out(file) && !self.is_sidecar(file)
        });
        if let Some(files) = first_of(&files) {
            let message = format!(
                "the target leaves {files} uncooked, since code or another program may expect the same format"
            );
            let hint = "To cook such files, give them an `import` rule with the importer `texture` or `model`. The importer `copy` leaves them with no note.";
            self.problems.push(Problem::new(Severity::Note, Code::NotCarried, message, hint));
        }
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
            self.chosen.get(*file).is_some_and(|choice| choice.method.embeds_sidecars())
        };
        let (imported, copied): (Vec<_>, Vec<_>) = files.iter().filter(is_unscanned).partition(embeds);
        let hint = "List the model in the plan's `roots`, not in `files`.";
        for file in imported {
            let message =
                "it can't be imported, because the plan only copies it and so finds none of its sidecars";
            self.problems.push(Problem::error(Code::Unsupported, message, hint).in_file(file));
        }
        let has_textures = self.chosen.values().any(|choice| choice.method.name() == "texture");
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
        let textures = self.chosen.iter().filter(|(_, choice)| choice.method.name() == "texture");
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
            if self.chosen.remove(&path).is_some_and(|choice| !choice.is_asked_for) {
                continue;
            }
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

    /// Whether anything is cooked for a target.
    pub fn has_target(&self) -> bool {
        self.has_target
    }

    pub fn is_imported(&self, path: &ProjectPath) -> bool {
        self.chosen.contains_key(path)
    }

    /// Whether the file is a world or a prefab that becomes a GLB.
    pub fn is_scene(&self, path: &ProjectPath) -> bool {
        self.chosen.get(path).is_some_and(|choice| matches!(choice.method, Method::Scene))
    }

    /// Whether only models and their material libraries name the file.
    pub fn is_sidecar(&self, path: &ProjectPath) -> bool {
        let mut users = self.graph.consumers(path);
        users.retain(|user| !self.is_left_out(user) && !self.is_imported(user));
        !users.is_empty() && users.iter().all(|user| is_model(user) || has_suffix(user.name(), ".mtl"))
    }

    pub(super) fn choice(&self, path: &ProjectPath) -> Option<&Choice> {
        self.chosen.get(path)
    }

    /// The files that a file needs directly once it is packed, sorted. Code loads what it mentions when it sees fit.
    pub fn dependencies(&self, path: &ProjectPath) -> Vec<ProjectPath> {
        if self.is_scene(path) {
            return self.chosen[path].named.clone();
        }
        let embeds = self.chosen.get(path).is_some_and(|choice| choice.method.embeds_sidecars());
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
}
