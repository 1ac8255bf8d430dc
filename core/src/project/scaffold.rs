//! `new`: what a new project holds.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::copy_set::CopySet;
use super::git::{git_files, with_lines};
use super::new_document::blank_document;
use super::write_project::{Blueprint, Created, write_project};
use crate::document::{
    DESCRIPTOR_NAME, Kind, VGE_LEVEL_SUFFIX, VGE_SUFFIX, is_descriptor_name, is_vge_name, malformed,
};
use crate::graph::{Options, Root, read_whole};
use crate::job::{EntryKind, Io, Part, Step};
use crate::json::{Json, Operation, Pointer, Tree, quote};
use crate::limits::{Limit, Limits};
use crate::path::{HostPath, ProjectPath, has_suffix, unportable};
use crate::problem::{Code, Problem, Result};
use crate::reference::{Declaration, ResourceId, Subject};
use crate::save::{ReadLock, SaveError};
use crate::time::Moment;

/// The command that each clone of a project must run once, for git to merge documents by their structure.
pub const MERGE_DRIVER_SETUP: &str = "git config merge.scenekeep.driver 'scenekeep merge %O %A %B --path %P'";

const FIRST_LEVEL: &str = "levels/main.world";
const PLAN: &str = "export.json";

/// How a descriptor is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DescriptorFormat {
    /// `scenekeep.json`.
    Json,
    /// VGE's binary `NAME.vge`, which holds only a name, a default level, three kinds of asset and `vsync`.
    Vge,
}

/// What a new project starts as. By default it is one empty level, under the name of its folder.
///
/// ```
/// use scenekeep_core::HostPath;
/// use scenekeep_core::project::Scaffold;
///
/// let scaffold = Scaffold::default().named("Arena").starting_from(HostPath::new("/sketches/arena.world"));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Scaffold {
    name: Option<String>,
    from: Option<HostPath>,
    descriptor: Option<DescriptorFormat>,
}

impl Scaffold {
    /// Sets the project's name.
    #[must_use]
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Starts from a copy of a level and all that it uses, in the same layout. Given a project's folder or descriptor,
    /// it starts from a copy of that whole project.
    #[must_use]
    pub fn starting_from(self, source: HostPath) -> Self {
        Self { from: Some(source), ..self }
    }

    /// Chooses the descriptor's format. Otherwise it is JSON, or that of the project which is copied.
    #[must_use]
    pub fn descriptor(self, format: DescriptorFormat) -> Self {
        Self { descriptor: Some(format), ..self }
    }
}

/// Makes a project in `folder`, whole or not at all. The folder may exist and hold files, none of which is replaced.
///
/// ```
/// use scenekeep_core::job::MemoryHost;
/// use scenekeep_core::project::{self, Scaffold};
/// use scenekeep_core::{Entropy, HostPath, Moment, Options, Time};
///
/// let (mut host, folder) = (MemoryHost::default(), HostPath::new("/games/Arena"));
/// let moment = Moment { time: Time(0), entropy: Entropy([7; 16]) };
/// project::create(folder.clone(), Scaffold::default(), Options::default(), moment).run(&mut host)?;
/// let workspace = project::open(folder, Options::default()).run(&mut host)?;
/// assert_eq!(workspace.descriptor().and_then(|project| project.name()).unwrap(), "Arena");
/// assert!(workspace.document(&"levels/main.world".parse()?).is_some());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn create(
    folder: HostPath,
    scaffold: Scaffold,
    options: Options,
    moment: Moment,
) -> Step<Result<Created, SaveError>> {
    Step::start(async move |io| {
        let Some(source) = &scaffold.from else {
            return write_project(&io, &folder, scaffold.blank(&io, &folder, moment).await?, moment).await;
        };
        let (_, found) = io
            .follow(vec![source.clone()])
            .await
            .remove(0)
            .map_err(|failure| failure.problem("open it", source))?;
        let project = match found.kind {
            EntryKind::Folder => Some(source.clone()),
            _ => source.folder().filter(|_| is_descriptor_name(source.name())),
        };
        let blueprint = match project {
            Some(project) => {
                ReadLock::around(&io, &project, || scaffold.copy(&io, &project, &folder, &options)).await?
            }
            None => scaffold.around_level(&io, source, &folder, &options).await,
        };
        write_project(&io, &folder, blueprint?, moment).await
    })
}

fn text(text: String) -> Vec<Part> {
    vec![Part::Bytes(text.into())]
}

/// The export plan of a new project.
#[derive(Serialize)]
struct Plan<'a> {
    format: &'static str,
    version: u64,
    roots: Vec<String>,
    /// Hidden files, which ship only if a plan spells them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    files: Vec<&'a ProjectPath>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    absent: BTreeSet<&'a String>,
}

impl Plan<'_> {
    /// A plan that ships every level of the same kind as `level`.
    fn for_levels_like(level: &ProjectPath) -> Self {
        let name = level.name();
        let suffix_start = if has_suffix(name, VGE_LEVEL_SUFFIX) {
            Some(name.len() - VGE_LEVEL_SUFFIX.len())
        } else {
            // Most JSON files are no levels.
            name.rfind('.').filter(|_| !has_suffix(name, ".json"))
        };
        let roots =
            Vec::from_iter(suffix_start.map(|start| format!("**/*{}", globset::escape(&name[start..]))));
        Self { format: "scenekeep.export", version: 1, roots, files: Vec::new(), absent: BTreeSet::new() }
    }
}

/// A name for the plan that neither the folder nor any of `files` has.
async fn plan_name(io: &Io, folder: &HostPath, files: &BTreeSet<ProjectPath>) -> String {
    let entries = io.list(vec![folder.clone()]).await.remove(0).unwrap_or_default();
    let names = entries.iter().map(|entry| entry.name.as_str()).chain(files.iter().map(ProjectPath::as_str));
    let taken: BTreeSet<_> = names.map(str::to_ascii_lowercase).collect();
    let name = |number| if number == 1 { PLAN.into() } else { format!("export-{number}.json") };
    (1..=taken.len() + 1).map(name).find(|name: &String| !taken.contains(name)).unwrap_or_default()
}

impl Scaffold {
    fn name<'a>(&'a self, folder: &'a HostPath) -> &'a str {
        self.name.as_deref().unwrap_or(folder.name())
    }

    /// The file's name and content for `descriptor`.
    fn stored(&self, descriptor: &Tree, folder: &HostPath) -> Result<(ProjectPath, Vec<Part>), Problem> {
        if self.descriptor != Some(DescriptorFormat::Vge) {
            return Ok((ProjectPath::root().child(DESCRIPTOR_NAME), text(descriptor.root().canonical())));
        }
        let name = Some(format!("{}{VGE_SUFFIX}", self.name(folder)))
            .filter(|name| is_vge_name(name) && !name.contains('/') && unportable(name).is_none())
            .unwrap_or_else(|| format!("project{VGE_SUFFIX}"));
        let binary = descriptor.to_vge().map_err(|mut problem| {
            problem.hint = "Make the project with a scenekeep.json.".into();
            problem.in_file(&name)
        })?;
        Ok((ProjectPath::root().child(&name), vec![Part::Bytes(binary.to_bytes().into())]))
    }

    /// A project with only a plan so far, whose default level is `level`. `rest` is more members for its descriptor.
    fn bare(
        &self,
        folder: &HostPath,
        level: &ProjectPath,
        rest: &str,
        declared: &[&Declaration],
        (plan_name, mut plan): (String, Plan<'_>),
    ) -> Result<Blueprint, Problem> {
        let (name, level) = (quote(self.name(folder)), quote(level.as_str()));
        // A binary descriptor has no room for a plan's name, so there the plan is given as the source.
        let export = match self.descriptor {
            Some(DescriptorFormat::Vge) => String::new(),
            _ => format!(r#", "export": {}"#, quote(&plan_name)),
        };
        let descriptor = Tree::parse(format!(
            r#"{{"format": "scenekeep.project", "version": 1, "name": {name}, "defaultLevel": {level}, "assets": [],
                "settings": {{"vsync": true}}{export}{rest}}}"#
        ))?;
        let descriptor = self.stored(&descriptor, folder)?;
        plan.roots.insert(0, descriptor.0.to_string());
        let plan = text(Json::new(&plan)?.value().canonical());
        Ok(Blueprint {
            descriptor,
            files: BTreeMap::from([(ProjectPath::root().child(&plan_name), plan)]),
            folders: ["assets", "scripts"].map(|name| ProjectPath::root().child(name)).into(),
            git: git_files(declared.iter().copied(), self.descriptor == Some(DescriptorFormat::Vge)),
            problems: Vec::new(),
        })
    }

    async fn blank(&self, io: &Io, folder: &HostPath, moment: Moment) -> Result<Blueprint, Problem> {
        let level = ProjectPath::root().child(FIRST_LEVEL);
        let plan = (plan_name(io, folder, &BTreeSet::new()).await, Plan::for_levels_like(&level));
        let mut blueprint = self.bare(folder, &level, "", &[], plan)?;
        // A folder that has such a level already keeps it.
        if !matches!(io.inspect(vec![folder.at(&level)]).await[0], Ok(Some(_))) {
            let id = ResourceId::new(moment.entropy.derive(1));
            blueprint.files.insert(level, text(blank_document(Kind::World, id, "Main")?));
        }
        Ok(blueprint)
    }

    async fn around_level(
        &self,
        io: &Io,
        file: &HostPath,
        folder: &HostPath,
        options: &Options,
    ) -> Result<Blueprint> {
        let copy_set = CopySet::of_file(io, file, options).await?;
        let (graph, level) = (&copy_set.graph, copy_set.graph.roots().next().cloned().unwrap_or_default());
        if graph
            .document(&level)
            .is_none_or(|document| document.kind().is_some_and(|kind| kind != Kind::World))
        {
            let hint = "Give a world. To make one from a model, convert it.";
            return Err(malformed("it is not a level", hint).in_file(level).into());
        }
        // Suffixes are prefixes of the reversed paths, and those can be looked up.
        let reversed = |text: &str| Vec::from_iter(text.bytes().rev().map(|byte| byte.to_ascii_lowercase()));
        let endings: BTreeSet<_> = copy_set.files.iter().map(|path| reversed(path.as_str())).collect();
        let is_needed = |subject: &Subject| match subject {
            Subject::Path(path) => copy_set.files.contains(&**path),
            Subject::Suffix(suffix) => {
                let suffix = reversed(suffix);
                endings.range(suffix.clone()..).next().is_some_and(|ending| ending.starts_with(&suffix))
            }
            _ => true,
        };
        let declared: Vec<_> = graph
            .root
            .rules
            .declared
            .values()
            .filter(|declaration| is_needed(&declaration.subject))
            .collect();
        let is_changed =
            |limit: &&Limit| graph.root.rules.limits.get(**limit) != Limits::default().get(**limit);
        let limits: BTreeMap<_, _> = Limit::ALL
            .iter()
            .filter(is_changed)
            .map(|limit| (limit.key(), graph.root.rules.limits.get(*limit)))
            .collect();
        let names = graph
            .nodes()
            .map(|(_, node)| node)
            .flat_map(|node| node.references())
            .map(|reference| &reference.name);
        let absent: BTreeSet<_> = names.filter(|name| graph.root.rules.is_absent(name)).collect();
        let mut rest = String::new();
        if !declared.is_empty() {
            rest += &format!(r#", "providers": {}"#, Json::new(&declared)?.value().compact());
        }
        if !limits.is_empty() {
            rest += &format!(r#", "limits": {}"#, Json::new(&limits)?.value().compact());
        }
        let hidden = copy_set.files.iter().filter(|path| path.is_hidden() && graph.contains(path));
        let plan = Plan { files: hidden.collect(), absent, ..Plan::for_levels_like(&level) };
        let plan = (plan_name(io, folder, &copy_set.files).await, plan);
        let mut blueprint = self.bare(folder, &level, &rest, &declared, plan)?;
        // A level can be made a project where it lies.
        if ![&graph.root.location.folder, &graph.root.location.real].contains(&folder) {
            for path in copy_set.files.iter().filter(|path| Some(*path) != graph.root.descriptor_path()) {
                blueprint.files.insert(path.clone(), copy_set.content(io, path, &ProjectPath::clone).await?);
            }
        }
        Ok(Blueprint { problems: copy_set.problems, ..blueprint })
    }

    async fn copy(
        &self,
        io: &Io,
        project: &HostPath,
        folder: &HostPath,
        options: &Options,
    ) -> Result<Blueprint> {
        if Root::descriptors_in(io, project).await.is_empty() {
            return Err(not_a_project(project).into());
        }
        let copy_set = CopySet::of_project(io, project, options).await?;
        let root = &copy_set.graph.root;
        if [&root.location.folder, &root.location.real].iter().any(|root| folder.inside(root).is_some()) {
            let (message, hint) = ("a project can't be copied into itself", "Choose a folder outside it.");
            return Err(Problem::error(Code::DestinationExists, message, hint).in_file(folder).into());
        }
        let mut tree = root.descriptor.clone().ok_or_else(|| not_a_project(project))?;
        if let Some(name) = &self.name {
            tree = tree.patched(&[Operation::Add {
                path: Pointer::root().child("name"),
                value: Json::string(name),
            }])?;
        }
        let converts =
            self.descriptor.is_some_and(|format| (format == DescriptorFormat::Vge) != tree.is_binary());
        let mut problems = copy_set.problems.clone();
        if converts && let Some(plan) = root.descriptor().and_then(|descriptor| descriptor.export()) {
            tree = tree.patched(&[Operation::Remove { path: Pointer::root().child("export") }])?;
            let message =
                "a binary descriptor can't name a plan, so exporting the folder won't follow this one";
            problems.push(
                Problem::warning(
                    Code::NotCarried,
                    message,
                    "List the new descriptor in its `roots`, and give the plan as the source.",
                )
                .in_file(plan),
            );
        }
        let descriptor = if converts {
            self.stored(&tree, folder)?
        } else {
            (root.descriptor_path.clone(), vec![Part::Bytes(tree.to_bytes().into())])
        };
        let mut files = BTreeMap::new();
        for path in copy_set.files.iter().filter(|path| **path != root.descriptor_path) {
            files.insert(path.clone(), copy_set.content(io, path, &ProjectPath::clone).await?);
        }
        let mut git = git_files(root.rules.declared.values(), is_vge_name(descriptor.0.name()));
        for (name, content) in &mut git {
            let own = match files.remove(*name) {
                Some(_) => read_whole(io, root.location.folder.child(name), &Limits::default()).await?,
                None => Default::default(),
            };
            *content = if converts || own.is_empty() { with_lines(&own, content) } else { own.into() };
        }
        let entries = io.list(vec![project.clone()]).await.remove(0).unwrap_or_default();
        let is_usual = |name: &str| ["assets", "scripts"].contains(&name);
        let folders = entries.iter().filter(|entry| entry.kind == EntryKind::Folder && is_usual(&entry.name));
        let folders = folders.map(|entry| ProjectPath::root().child(&entry.name)).collect();
        Ok(Blueprint { descriptor, files, folders, git, problems })
    }
}

pub(super) fn not_a_project(folder: &HostPath) -> Problem {
    let hint = "Give a folder that has a scenekeep.json or a NAME.vge, or make a new project.";
    Problem::error(Code::MissingFile, "the folder is not a project of Scenekeep's", hint).in_file(folder)
}
