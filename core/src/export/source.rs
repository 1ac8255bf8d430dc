//! What the source of an export or a check is: a folder, a plan or one file.

use super::formats::{PLAN_FORMATS, Plan};
use super::spec::ExportSpec;
use crate::document::{Header, is_descriptor_name};
use crate::graph::{Engine, Finder, GODOT_PROJECT, MANIFEST_NAME, Options, Purpose, Root, read_whole};
use crate::job::{EntryKind, Io};
use crate::json::{Tree, looks_like_object};
use crate::limits::Limits;
use crate::path::{HostPath, ProjectPath, has_suffix};
use crate::problem::{Code, Problem};
use crate::reference::Providers;

pub(crate) enum ExportSource {
    Folder(HostPath),
    Plan(HostPath, Tree),
    File(HostPath),
}

/// The root that the plan at `path` names, if it names one.
fn named_root(path: &HostPath, plan: &Tree) -> Option<HostPath> {
    Some(path.folder()?.join(&Plan::new(plan.root()).project_root()?.replace('\\', "/")))
}

impl ExportSource {
    /// Tells what `path` is, and finds its root.
    pub async fn identify(io: &Io, path: &HostPath, options: &Options) -> Result<(Self, HostPath), Problem> {
        let (_, metadata) = io
            .follow(vec![path.clone()])
            .await
            .remove(0)
            .map_err(|failure| failure.problem("open it", path))?;
        let folder = path.folder().unwrap_or_else(|| path.clone());
        let (source, start) = match metadata.kind {
            EntryKind::Folder => (Self::Folder(path.clone()), path.clone()),
            _ if path.name() == MANIFEST_NAME || is_descriptor_name(path.name()) => {
                (Self::Folder(folder.clone()), folder)
            }
            _ => (
                Self::read_plan(io, path)
                    .await?
                    .map_or(Self::File(path.clone()), |plan| Self::Plan(path.clone(), plan)),
                folder,
            ),
        };
        let root = match &source {
            Self::Plan(path, plan) if options.root.is_none() => named_root(path, plan),
            _ => None,
        };
        let root = if let Some(root) = root { root } else { Root::find(io, start, options).await };
        Ok((source, root))
    }

    async fn read_plan(io: &Io, path: &HostPath) -> Result<Option<Tree>, Problem> {
        if Providers::built_in().for_file(&ProjectPath::root().child(path.name())).is_some() {
            return Ok(None);
        }
        let is_json = has_suffix(path.name(), ".json");
        if !is_json
            && !io.read(vec![(path.clone(), 0..256)]).await[0]
                .as_ref()
                .is_ok_and(|(head, _)| looks_like_object(head))
        {
            return Ok(None);
        }
        let tree = Tree::parse(read_whole(io, path.clone(), &Limits::default()).await?)
            .map_err(|problem| problem.in_file(path))?;
        let is_plan =
            Header::new(tree.root()).format().is_some_and(|format| PLAN_FORMATS.contains(&&*format));
        Ok(is_plan.then_some(tree))
    }

    /// What to export. A folder that is no project has nothing to export, but its documents can still be checked.
    pub async fn spec(&self, io: &Io, root: &mut Root) -> Result<Option<ExportSpec>, Problem> {
        match self {
            Self::File(path) => Ok(Some(ExportSpec::of_file(root.location.place(io, path).await?.as_str()))),
            Self::Plan(path, plan) => {
                let shown = path
                    .inside(&root.location.folder)
                    .map_or_else(|| path.to_string(), |path| path.to_string());
                ExportSpec::of_plan(plan, shown, root).map(Some)
            }
            Self::Folder(_) => match (root.export_manifest(), root.descriptor.clone()) {
                (Some(manifest), _) => ExportSpec::of_manifest(manifest).map(Some),
                (None, Some(descriptor)) => Self::project_spec(io, root, &descriptor).await.map(Some),
                (None, None) => {
                    let entries = io.entries(root.location.folder.clone(), &root.location.folder).await?;
                    let is_godot = Engine::of_folder(&entries) == Some(Engine::Godot);
                    Ok(is_godot.then(|| ExportSpec::of_file(GODOT_PROJECT)))
                }
            },
        }
    }

    async fn project_spec(io: &Io, root: &mut Root, descriptor: &Tree) -> Result<ExportSpec, Problem> {
        let Some((at, name)) = descriptor.root().field("export").and_then(|at| Some((at, at.as_str()?)))
        else {
            return Ok(ExportSpec::of_file(root.descriptor_path.as_str()));
        };
        let lookup = [crate::graph::Lookup::at_root(&name)];
        let link = Finder::new(root, Purpose::Ship).resolve(io, &lookup).await.remove(0);
        root.problems.extend(
            link.problem.map(|problem| descriptor.place(at).mark(problem).in_file(&root.descriptor_path)),
        );
        let Some(path) = link.target else { return Ok(ExportSpec::default()) };
        let read =
            read_whole(io, root.location.folder.at(&path), &root.rules.limits).await.and_then(Tree::parse);
        let plan = read.map_err(|problem| problem.in_file(&path))?;
        if named_root(&root.location.folder.at(&path), &plan)
            .is_some_and(|named| named != root.location.folder)
        {
            let message = "the plan's `projectRoot` is not the folder of the descriptor that names it";
            let problem = Problem::error(
                Code::OutsideRoot,
                message,
                "Correct `projectRoot`, or give the plan itself as the source.",
            );
            return Err(plan
                .place(plan.root().field("projectRoot").unwrap_or(plan.root()))
                .mark(problem)
                .in_file(&path));
        }
        ExportSpec::of_plan(&plan, path.to_string(), root)
    }
}

/// Adds to `root` the providers, sidecar lists and limits of the plan that its descriptor names, and returns its name.
pub(crate) async fn adopt_plan(io: &Io, root: &mut Root) -> Result<Option<String>, Problem> {
    if root.descriptor().and_then(|descriptor| descriptor.export()).is_none() {
        return Ok(None);
    }
    Ok(ExportSource::Folder(root.location.folder.clone()).spec(io, root).await?.map(|spec| spec.file))
}
