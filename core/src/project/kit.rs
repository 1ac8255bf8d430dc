//! Reading what is to be imported as it was downloaded: with names that climb out of the folder, have the wrong case, or
//! spell the folders of the artist's machine.

use std::collections::{BTreeMap, BTreeSet};

use super::kit_search::{Selected, Selection, find_nearby, select, widened};
use super::moved_files::{is_lost, only};
use super::registry::kind_of;
use crate::graph::moving::respelled;
use crate::graph::{Finder, Graph, Link, Options, Places, Purpose, Root};
use crate::job::{Io, Part};
use crate::json::Pointer;
use crate::model::media::is_media_name;
use crate::path::{HostPath, ProjectPath, fold, has_suffix};
use crate::problem::{Code, Problem, Severity, first_of};
use crate::reference::{Base, Reference, Role, Syntax};

/// A selection, and all that it needs. Its paths start from a root at or above the selection's folder.
pub(super) struct Kit {
    graph: Graph,
    /// The file that each name which finds nothing is taken to mean.
    found: BTreeMap<(ProjectPath, Reference), ProjectPath>,
    /// The files to register, sorted: those that were selected, less the sidecars of others.
    pub assets: Vec<ProjectPath>,
    /// The file to copy to each place.
    pub layout: BTreeMap<ProjectPath, ProjectPath>,
    /// The innermost folder that holds the whole layout.
    pub top: ProjectPath,
    pub problems: Vec<Problem>,
}

/// Whether a model may bring a file of this name in from outside its folder. What it names is not the user's choice.
fn is_sidecar_name(name: &str) -> bool {
    is_media_name(name)
        || !matches!(kind_of(name), "file" | "script")
        || [".bin", ".mtl"].iter().any(|suffix| has_suffix(name, suffix))
}

impl Kit {
    /// Reads a selection from outside the project. Its sidecars may be anywhere `within` that folder, or else in its own project.
    pub async fn open(io: &Io, selection: &Selection, within: Option<&HostPath>) -> Result<Self, Problem> {
        let (folder, options) = (&selection.folder, Options::default());
        let project = match within {
            Some(within) => Some(within.clone()),
            None => Root::find_project(io, folder, &options).await,
        };
        let is_confined = project.is_none();
        let top = if let Some(project) = project { project } else { widened(io, folder).await };
        Self::read(io, Root::open(io, top, &options).await?, selection, is_confined).await
    }

    /// If `is_confined`, only sidecars are brought in from outside the selection's folder.
    pub async fn read(
        io: &Io,
        root: Root,
        selection: &Selection,
        is_confined: bool,
    ) -> Result<Self, Problem> {
        let base = match selection.folder.inside(&root.location.real) {
            Some(base) => base,
            None => root.location.place(io, &selection.folder).await?,
        };
        let mut finder = Finder::new(&root, Purpose::Edit);
        let selected = select(io, &mut finder, &base, &selection.names).await?;
        let mut graph = Graph::new(root, Purpose::Edit);
        graph.reads_code = graph.root.descriptor.is_some();
        let (found, assets, layout, problems) = Default::default();
        let mut kit = Self { graph, found, assets, layout, top: base.clone(), problems };

        let mut by_name = BTreeMap::<_, Vec<_>>::new();
        for file in selected.content.iter().chain(&selected.others) {
            by_name.entry(fold(file.name()).into_owned()).or_default().push(file);
        }
        let (mut waiting, mut searched) = (selected.content.clone(), BTreeSet::new());
        while !waiting.is_empty() {
            kit.graph.add_roots(io, &mut finder, std::mem::take(&mut waiting)).await?;
            for (holder, node) in kit.graph.nodes().filter(|(holder, _)| searched.insert((*holder).clone())) {
                for (reference, _) in node.links.iter().filter(|(name, link)| is_missed(name, link)) {
                    let namesake = reference.steps().last().and_then(|name| only(by_name.get(&*fold(name))?));
                    let nearby = find_nearby(io, &mut finder, &base, holder, reference).await;
                    if let Some(file) =
                        nearby.or(namesake.map(|file| (*file).clone())).filter(|file| file != holder)
                    {
                        waiting.push(file.clone());
                        kit.found.insert((holder.clone(), reference.clone()), file);
                    }
                }
            }
        }
        kit.report_names();
        kit.lay_out(selected, Some(&base).filter(|_| is_confined));
        let holds_all = |top: &ProjectPath| kit.layout.keys().all(|place| place.below(top).is_some());
        kit.top = base.folders().chain([base.clone()]).filter(holds_all).last().unwrap_or_default();
        for problem in &mut kit.problems {
            problem.path = kit.graph.root.folder().join(&problem.path).to_string();
        }
        Ok(kit)
    }

    /// Where a path of the kit is on the host.
    pub fn host_path(&self, path: &ProjectPath) -> HostPath {
        self.graph.root.folder().at(path)
    }

    /// The id of the document at `path`, if it is one.
    pub fn id_of(&self, path: &ProjectPath) -> Option<String> {
        Some(self.graph.document(path)?.header().id()?.to_string())
    }

    /// The file that a name stands for, if the name is wrong as it is written.
    fn corrected<'a>(
        &'a self,
        holder: &ProjectPath,
        reference: &Reference,
        link: &'a Link,
    ) -> Option<&'a ProjectPath> {
        match &link.target {
            Some(target) => Some(target).filter(|_| link.inexact && reference.role != Role::Mention),
            None => self.found.get(&(holder.clone(), reference.clone())),
        }
    }

    /// Takes over the graph's problems, less those of names that the copy will have right.
    fn report_names(&mut self) {
        let (mut settled, mut notes) = (BTreeSet::new(), Vec::new());
        for (holder, node) in self.graph.nodes() {
            for (reference, link) in node.links.iter() {
                let Some(file) = self.corrected(holder, reference, link) else { continue };
                if link.target.is_none() {
                    let message = format!(
                        "`{}` is not there, and is taken to be `{}`",
                        reference.name,
                        self.host_path(file)
                    );
                    let hint = "If that is another file, replace its copy.";
                    notes
                        .push(Problem::new(Severity::Note, Code::MissingFile, message, hint).in_file(holder));
                }
                if link.target.is_none() || !reference.read_only {
                    settled.extend(
                        link.problem.as_ref().map(|problem| (holder.to_string(), problem.message.clone())),
                    );
                }
            }
        }
        let mut problems = self.graph.problems();
        problems.retain(|problem| !settled.contains(&(problem.path.clone(), problem.message.clone())));
        for problem in problems.iter_mut().filter(|problem| problem.is_error()) {
            if matches!(problem.code, Code::MissingFile | Code::OutsideRoot) {
                problem.hint =
                    "Put the file beside the one that names it, or import a folder that holds both.".into();
            }
        }
        self.problems = [problems, notes].concat();
    }

    fn lay_out(&mut self, selected: Selected, confinement: Option<&ProjectPath>) {
        let (mut layout, mut sidecars, mut problems) = (BTreeMap::new(), BTreeSet::new(), selected.problems);
        for (holder, node) in self.graph.nodes() {
            for (reference, link) in node.links.iter().filter(|(_, link)| !link.unread) {
                let corrected = self.corrected(holder, reference, link);
                let Some(file) = corrected.or(link.target.as_ref()).filter(|file| !file.is_hidden()) else {
                    continue;
                };
                if confinement.is_some_and(|base| file.below(base).is_none()) && !is_sidecar_name(file.name())
                {
                    let message = format!(
                        "`{}` is outside the folder, and is no model, image or sound",
                        reference.name
                    );
                    let hint = "If it belongs to the kit, import a folder that holds both.";
                    problems.push(Problem::error(Code::OutsideRoot, message, hint).in_file(holder));
                    continue;
                }
                let is_displaced = corrected.is_some() && (link.target.is_none() || reference.is_absolute());
                let place =
                    baked_place(holder, reference).filter(|_| is_displaced).unwrap_or_else(|| file.clone());
                if let Some(other) = layout.insert(place.clone(), file.clone()).filter(|other| other != file)
                {
                    let message = format!("both `{other}` and `{file}` would have to be copied to `{place}`");
                    let hint = "Import the models that need them one at a time.";
                    problems.push(Problem::error(Code::DestinationExists, message, hint).in_file(holder));
                }
                if node.document().is_none() && reference.role != Role::Mention {
                    sidecars.insert(file.clone());
                }
            }
        }
        self.assets = selected.content.into_iter().filter(|file| !sidecars.contains(file)).collect();
        layout.extend(self.assets.iter().chain(&selected.notices).map(|file| (file.clone(), file.clone())));
        let copied = BTreeSet::from_iter(layout.values());
        let left = Vec::from_iter(
            selected.others.iter().filter(|file| !copied.contains(file)).map(ProjectPath::name),
        );
        if let Some(files) = first_of(&left) {
            let message = format!(
                "only models, media, scripts and documents are imported from a folder, which leaves out {files}"
            );
            let hint = "To import any other file, name it.";
            problems.push(Problem::new(Severity::Note, Code::NotCarried, message, hint).in_file(&self.top));
        }
        self.layout = layout;
        self.problems.extend(problems);
    }

    /// Returns what the copy of the file at `path` holds when all are at their `places`.
    pub async fn content(
        &self,
        io: &Io,
        path: &ProjectPath,
        places: Places<'_>,
    ) -> Result<Vec<Part>, Problem> {
        let mut rewrite = self.graph.rebasing(path, &Pointer::root(), &places(path), places);
        let corrections = self.graph.renaming(path, |reference, link, _| {
            let base = match reference.base {
                Base::Root => ProjectPath::root(),
                Base::Document => places(path).folder(),
                Base::Referrer => places(&self.graph.known(path).base(path, reference)),
            };
            Some(respelled(reference, &places(self.corrected(path, reference, link)?), &base))
        });
        rewrite.0.extend(corrections.0);
        if rewrite.is_empty() {
            return Ok(vec![Part::file(self.host_path(path))]);
        }
        self.graph.rewrite(io, path, &rewrite).await.map_err(|problem| problem.in_file(self.host_path(path)))
    }
}

fn is_missed(reference: &Reference, link: &Link) -> bool {
    is_lost(link) && link.problem.is_some() && reference.role != Role::Mention
}

/// Where a name that is never rewritten, such as an FBX's, will look for its file.
fn baked_place(holder: &ProjectPath, reference: &Reference) -> Option<ProjectPath> {
    let steps =
        Some(reference.steps()).filter(|_| reference.read_only && reference.syntax == Syntax::LegacyPath)?;
    let stays_below = !reference.is_absolute() && !reference.name.contains("..");
    Some(holder.folder().child(&if stays_below { steps.join("/") } else { steps.last()?.clone() }))
}
