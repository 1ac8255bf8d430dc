//! Files that Godot's own exporter would leave out. It follows what scenes and resources name, but not what code does.

use std::collections::{BTreeMap, BTreeSet};

use super::{GodotProject, is_script};
use crate::godot::{Preset, Selection};
use crate::graph::{GODOT_PROJECT, Graph, Node};
use crate::path::ProjectPath;
use crate::problem::{Code, Problem};
use crate::reference::{Finding, Role};

/// The files that `node` names in one of these roles.
fn named<'a>(node: &'a Node, roles: &'a [Role]) -> impl Iterator<Item = &'a ProjectPath> {
    let links = node.links.iter().filter(|(reference, _)| roles.contains(&reference.role));
    links.filter_map(|(_, link)| link.target.as_ref())
}

impl Graph {
    /// A warning for each file that a script needs and a selective export preset drops.
    pub(crate) fn preset_problems(&self) -> Vec<Problem> {
        let mut problems = Vec::new();
        for project in self.godot_projects() {
            let mut by_need = BTreeMap::<_, Vec<_>>::new();
            for preset in &project.presets {
                for need in self.dropped(project, preset) {
                    by_need.entry(need).or_default().push(format!("`{}`", preset.name));
                }
            }
            for ((script, file), presets) in by_need {
                let which = if presets.len() > 1 { "presets" } else { "preset" };
                let message = format!(
                    "this script needs `{file}`, which is left out by the export {which} {}",
                    presets.join(", ")
                );
                let hint = "Godot's exporter does not follow code. Select the file in the preset, or add it to the preset's include filter.";
                let problem = Problem::warning(Code::NotCarried, message, hint).in_file(script);
                let node = self.known(script);
                let finds_it = |finding: &Finding| {
                    let link = finding.reference().and_then(|reference| node.links.get(reference));
                    link.is_some_and(|link| link.target.as_ref() == Some(file))
                };
                problems.push(
                    node.places(finds_it).first().map_or(problem.clone(), |(_, place)| place.mark(problem)),
                );
            }
        }
        problems
    }

    /// Each file that the game needs and `preset` drops, after a script that needs it.
    fn dropped<'a>(
        &'a self,
        project: &'a GodotProject,
        preset: &Preset,
    ) -> Vec<(&'a ProjectPath, &'a ProjectPath)> {
        let follows = matches!(preset.selection, Selection::Only(_) | Selection::Customized);
        let settings = self.node(&project.folder.child(GODOT_PROJECT));
        let settings = settings.into_iter().flat_map(|node| named(node, &[Role::File]));
        let mut starts: Vec<_> = settings.filter(|file| file.name() != "plugin.cfg").collect();
        if follows {
            starts.extend(project.files.iter().filter(|file| preset.selects(&project.res_path(file))));
        }
        let mut followed = BTreeSet::new();
        self.follow(&mut followed, starts.clone(), |path, node| {
            let is_followed = follows && (project.is_legacy || !is_script(path));
            named(node, &[Role::File]).filter(|_| is_followed).collect()
        });

        let mut dropped = BTreeMap::new();
        let mut needed = BTreeSet::new();
        self.follow(&mut needed, starts, |path, node| {
            let has_code =
                is_script(path) || node.findings().keys().any(|finding| finding.identifiers().is_some());
            let roles: &[_] = if has_code { &[Role::File, Role::Mention] } else { &[Role::File] };
            let files: Vec<_> = named(node, roles).chain(project.classes_used(node)).collect();
            let is_dropped = |file: &ProjectPath| {
                let res_path = project.res_path(file);
                let ships =
                    followed.contains(file) || preset.selects(&res_path) || preset.includes(&res_path);
                let is_selective = !matches!(preset.selection, Selection::AllResources);
                file.name() != GODOT_PROJECT && (is_selective && !ships || preset.excludes(&res_path))
            };
            // What a scene's own table names comes along once the scene is selected.
            let is_in_table = |file: &ProjectPath| {
                !is_script(path) && named(node, &[Role::File]).any(|other| other == file)
            };
            for file in files
                .iter()
                .filter(|file| has_code && **file != path && is_dropped(file) && !is_in_table(file))
            {
                dropped.entry(*file).or_insert(path);
            }
            files
        });
        dropped.into_iter().map(|(file, script)| (script, file)).collect()
    }

    /// Adds `waiting` to `reached`, and all that `next` leads to from them.
    fn follow<'a>(
        &'a self,
        reached: &mut BTreeSet<&'a ProjectPath>,
        mut waiting: Vec<&'a ProjectPath>,
        mut next: impl FnMut(&'a ProjectPath, &'a Node) -> Vec<&'a ProjectPath>,
    ) {
        while let Some(path) = waiting.pop() {
            if let Some(node) = self.node(path).filter(|_| reached.insert(path)) {
                waiting.extend(next(path, node));
            }
        }
    }
}
