//! `new`: what a new project holds.

use std::collections::{BTreeMap, BTreeSet};

use super::gather::Gathered;
use super::git::{git_files, with_lines};
use super::settle::{Blueprint, settle};
use crate::document::{DESCRIPTOR_NAME, Kind, VGE_SUFFIX, is_descriptor_name, is_vge_name, malformed};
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
#[doc(hidden)]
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
    /// Gives the project's name.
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

/// A project that has been made.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Created {
    /// Its descriptor.
    pub descriptor: HostPath,
    /// The files that were written, sorted.
    pub files: Vec<ProjectPath>,
    /// Warnings.
    pub problems: Vec<Problem>,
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
/// assert_eq!(workspace.descriptor().and_then(|it| it.name()).unwrap(), "Arena");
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
            return settle(&io, &folder, scaffold.blank(&io, &folder, moment).await?, moment).await;
        };
        let (_, found) =
            io.follow(vec![source.clone()]).await.remove(0).map_err(|it| it.problem("open it", source))?;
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
        settle(&io, &folder, blueprint?, moment).await
    })
}

fn text(text: String) -> Part {
    Part::Bytes(text.into())
}

impl Scaffold {
    fn name<'a>(&'a self, folder: &'a HostPath) -> &'a str {
        self.name.as_deref().unwrap_or(folder.name())
    }

    /// The file's name and content for `descriptor`.
    fn stored(&self, descriptor: &Tree, folder: &HostPath) -> Result<(ProjectPath, Part), Problem> {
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
        Ok((ProjectPath::root().child(&name), Part::Bytes(binary.to_bytes().into())))
    }

    /// A project with no files yet whose default level is `level`. `rest` is more members for its descriptor.
    fn bare(
        &self,
        folder: &HostPath,
        level: &ProjectPath,
        rest: &str,
        declared: &[&Declaration],
    ) -> Result<Blueprint, Problem> {
        let (name, level) = (quote(self.name(folder)), quote(level.as_str()));
        let descriptor = Tree::parse(format!(
            r#"{{"format": "scenekeep.project", "version": 1, "name": {name}, "defaultLevel": {level}, "assets": [],
                "settings": {{"vsync": true}}{rest}}}"#
        ))?;
        Ok(Blueprint {
            descriptor: self.stored(&descriptor, folder)?,
            files: BTreeMap::new(),
            folders: ["assets", "scripts"].map(|name| ProjectPath::root().child(name)).into(),
            git: git_files(declared.iter().copied(), self.descriptor == Some(DescriptorFormat::Vge)),
            problems: Vec::new(),
        })
    }

    async fn blank(&self, io: &Io, folder: &HostPath, moment: Moment) -> Result<Blueprint, Problem> {
        let level = ProjectPath::root().child(FIRST_LEVEL);
        let mut blueprint = self.bare(folder, &level, "", &[])?;
        // A folder that has such a level already keeps it.
        if !matches!(io.inspect(vec![folder.at(&level)]).await[0], Ok(Some(_))) {
            let (format, id) = (Kind::World.format(), ResourceId::new(moment.entropy.derive(1)));
            let world = format!(
                r#"{{"format": "{format}", "version": 1, "id": "{id}", "name": "Main", "entities": []}}"#
            );
            blueprint.files.insert(level, text(Json::parse(world)?.value().canonical()));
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
        let gathered = Gathered::of_file(io, file, options).await?;
        let (graph, level) = (&gathered.graph, gathered.graph.roots().next().cloned().unwrap_or_default());
        if graph.document(&level).is_none_or(|it| it.kind().is_some_and(|kind| kind != Kind::World)) {
            let hint = "Give a world. To make one from a model, use `scenekeep convert`.";
            return Err(malformed("it is not a level", hint).in_file(level).into());
        }
        let is_needed = |subject: &Subject| match subject {
            Subject::Path(path) => gathered.files.contains(&**path),
            Subject::Suffix(suffix) => gathered.files.iter().any(|it| has_suffix(it.as_str(), suffix)),
            _ => true,
        };
        let declared: Vec<_> = graph.root.declared.values().filter(|it| is_needed(&it.subject)).collect();
        let is_changed = |limit: &&Limit| graph.root.limits.get(**limit) != Limits::default().get(**limit);
        let limits: BTreeMap<_, _> =
            Limit::ALL.iter().filter(is_changed).map(|it| (it.key(), graph.root.limits.get(*it))).collect();
        let names = graph.nodes.values().flat_map(|node| node.references()).map(|it| &it.name);
        let absent: BTreeSet<_> = names.filter(|name| graph.root.absent.contains(*name)).collect();
        let mut rest = String::new();
        if !declared.is_empty() {
            rest += &format!(r#", "providers": {}"#, Json::new(&declared)?.value().compact());
        }
        if !limits.is_empty() {
            rest += &format!(r#", "limits": {}"#, Json::new(&limits)?.value().compact());
        }
        // Only a plan can say what is known to be missing.
        let plan = (!absent.is_empty()).then(|| {
            let name = |number| if number == 1 { PLAN.into() } else { format!("export-{number}.json") };
            (1..).map(name).find(|name: &String| !gathered.files.contains(&**name)).unwrap_or_default()
        });
        rest.extend(plan.iter().map(|name| format!(r#", "export": {}"#, quote(name))));
        let mut blueprint = self.bare(folder, &level, &rest, &declared)?;
        if let Some(name) = plan {
            let absent = Json::new(&absent)?.value().compact();
            let plan = format!(
                r#"{{"format": "scenekeep.export", "version": 1, "roots": ["{DESCRIPTOR_NAME}"], "absent": {absent}}}"#
            );
            blueprint
                .files
                .insert(ProjectPath::root().child(&name), text(Json::parse(plan)?.value().canonical()));
        }
        // A level can be made a project where it lies.
        if ![&graph.root.folder, &graph.root.real].contains(&folder) {
            for path in gathered.files.iter().filter(|path| Some(*path) != graph.root.descriptor_path()) {
                blueprint.files.insert(path.clone(), gathered.content(io, path, &ProjectPath::clone).await?);
            }
        }
        Ok(Blueprint { problems: gathered.problems, ..blueprint })
    }

    async fn copy(
        &self,
        io: &Io,
        project: &HostPath,
        folder: &HostPath,
        options: &Options,
    ) -> Result<Blueprint> {
        if Root::descriptors_in(io, project).await.is_empty() {
            return Err(super::not_a_project(project).into());
        }
        let gathered = Gathered::of_project(io, project, options).await?;
        let root = &gathered.graph.root;
        if [&root.folder, &root.real].iter().any(|it| folder.inside(it).is_some()) {
            let (message, hint) = ("a project can't be copied into itself", "Choose a folder outside it.");
            return Err(Problem::error(Code::DestinationExists, message, hint).in_file(folder).into());
        }
        let mut tree = root.descriptor.clone().ok_or_else(|| super::not_a_project(project))?;
        if let Some(name) = &self.name {
            tree = tree.patched(&[Operation::Add {
                path: Pointer::root().child("name"),
                value: Json::string(name),
            }])?;
        }
        let converts = self.descriptor.is_some_and(|it| (it == DescriptorFormat::Vge) != tree.is_binary());
        let descriptor = match converts {
            true => self.stored(&tree, folder)?,
            false => (root.descriptor_path.clone(), Part::Bytes(tree.to_bytes().into())),
        };
        let mut files = BTreeMap::new();
        for path in gathered.files.iter().filter(|path| **path != root.descriptor_path) {
            files.insert(path.clone(), gathered.content(io, path, &ProjectPath::clone).await?);
        }
        let mut git = git_files(root.declared.values(), is_vge_name(descriptor.0.name()));
        for (name, content) in &mut git {
            let own = match files.remove(*name) {
                Some(_) => read_whole(io, root.folder.child(name), &Limits::default()).await?,
                None => Default::default(),
            };
            *content = if converts || own.is_empty() { with_lines(&own, content) } else { own.into() };
        }
        let entries = io.list(vec![project.clone()]).await.remove(0).unwrap_or_default();
        let is_usual = |name: &str| ["assets", "scripts"].contains(&name);
        let folders = entries.iter().filter(|it| it.kind == EntryKind::Folder && is_usual(&it.name));
        let folders = folders.map(|it| ProjectPath::root().child(&it.name)).collect();
        Ok(Blueprint { descriptor, files, folders, git, problems: gathered.problems })
    }
}
