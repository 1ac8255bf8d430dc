//! Finding a project's root, and the rules that hold in it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Finder, read_whole};
use crate::document::{
    DESCRIPTOR_NAME, Descriptor, DescriptorProvider, Kind, List, Read, VgeLevel, is_vge_name, not_binary,
    problems_in,
};
use crate::job::{EntryKind, Io};
use crate::json::{Operation, Tree, Value};
use crate::limits::{Limit, Limits};
use crate::model;
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Code, Problem};
use crate::reference::{Declaration, Glob, Migrations, Provider, Providers, Subject};

/// The file that an export adds, which also marks its folder as a root.
pub const MANIFEST_NAME: &str = "scenekeep-manifest.json";
/// The folder in the root that holds the lock and the journal. It is never exported.
pub const STATE_FOLDER: &str = ".scenekeep";

/// What a caller can choose about opening a project.
///
/// ```
/// use scenekeep_core::{HostPath, Options};
///
/// let options = Options::default().root(HostPath::new("/work/town")).strict(true);
/// ```
#[derive(Clone, Default)]
pub struct Options {
    pub(crate) root: Option<HostPath>,
    pub(crate) strict: bool,
    providers: Vec<Arc<dyn Provider>>,
    migrations: Migrations,
}

crate::debug_by_name!(Options);

impl Options {
    /// Sets the root. Otherwise it is the nearest folder at or above the given file that holds a descriptor or a
    /// manifest, or else the file's own folder.
    #[must_use]
    pub fn root(mut self, root: HostPath) -> Self {
        self.root = Some(root);
        self
    }

    /// Makes warnings errors.
    #[must_use]
    pub fn strict(mut self, strict: bool) -> Self {
        self.strict = strict;
        self
    }

    /// Adds a provider. Those that the project declares win over it.
    #[must_use]
    pub fn provider(mut self, provider: impl Provider + 'static) -> Self {
        self.providers.push(Arc::new(provider));
        self
    }

    /// Adds the step that takes documents of your own `format` from the version `from` to the next. It gives a patch,
    /// or says why it can't; `version` is set for it. The format also needs a provider, for its current version.
    ///
    /// Older documents are then migrated step by step as they are read. One that is newer than the last step's
    /// result is refused.
    ///
    /// ```
    /// use scenekeep_core::Options;
    /// use scenekeep_core::json::{Operation, Pointer};
    ///
    /// let options = Options::default().migration("acme.quest", 1, |_quest| {
    ///     Ok(vec![Operation::Move { from: Pointer::root().child("audio"), path: Pointer::root().child("voice") }])
    /// });
    /// ```
    #[must_use]
    pub fn migration(
        mut self,
        format: &str,
        from: u64,
        step: impl Fn(Value<'_>) -> Result<Vec<Operation>, String> + Send + Sync + 'static,
    ) -> Self {
        self.migrations.add(format, from, Arc::new(step));
        self
    }
}

/// Why a graph is being read, which decides how grave some problems are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Purpose {
    /// To check, export or pack it. Whatever would break on another machine is an error.
    Ship,
    /// To work on it. What only stops an export is a warning.
    Edit,
}

/// A project's folder, and the providers and limits that hold in it.
#[derive(Clone)]
pub struct Root {
    pub(crate) folder: HostPath,
    /// The folder with every link followed.
    pub(crate) real: HostPath,
    pub(crate) descriptor: Option<Tree>,
    /// Where the descriptor is, or would be.
    pub(crate) descriptor_path: ProjectPath,
    pub(crate) manifest: Option<Tree>,
    pub(crate) providers: Providers,
    pub(crate) migrations: Migrations,
    pub(crate) declared: BTreeMap<Subject, Declaration>,
    pub(crate) limits: Limits,
    pub(crate) ignore: Vec<Glob>,
    /// Names that models write and that are known to be missing.
    pub(crate) absent: BTreeSet<String>,
    /// In an export, what each inexact name in a file that is never rewritten was found to be.
    pub(crate) resolved: BTreeMap<(ProjectPath, String), ProjectPath>,
    /// Whether the files that are not documents go unhashed, since nothing will ask whether they have changed.
    pub(crate) skips_digests: bool,
    /// What is wrong with the descriptor or the manifest.
    pub(crate) problems: Vec<Problem>,
}

crate::debug_by_name!(Root);

impl Default for Providers {
    fn default() -> Self {
        Self::built_in()
    }
}

impl Providers {
    /// The providers for our kinds, the descriptor, VGE levels and the model formats.
    pub fn built_in() -> Self {
        let kinds = Kind::ALL.iter().map(|kind| Arc::new(*kind) as Arc<dyn Provider>);
        Self::from_built_in(
            kinds
                .chain([Arc::new(DescriptorProvider) as _, Arc::new(VgeLevel) as _])
                .chain(model::providers()),
        )
    }
}

impl Root {
    /// Where the root is on its host.
    pub fn folder(&self) -> &HostPath {
        &self.folder
    }

    /// The descriptor as it was when the project was opened, if there is one.
    pub fn descriptor(&self) -> Option<Descriptor<'_>> {
        self.descriptor.as_ref().map(|tree| Descriptor::new(tree.root()))
    }

    /// The descriptor and the manifest, where there are any.
    pub(crate) fn markers(&self) -> impl Iterator<Item = HostPath> {
        let names =
            [self.descriptor_path().map(ProjectPath::as_str), self.manifest.as_ref().map(|_| MANIFEST_NAME)];
        names.into_iter().flatten().map(|name| self.folder.child(name))
    }

    /// The descriptor's file, `scenekeep.json` or `NAME.vge`, if there is one that can be read.
    pub fn descriptor_path(&self) -> Option<&ProjectPath> {
        self.descriptor.as_ref().map(|_| &self.descriptor_path)
    }

    /// The providers in force.
    pub fn providers(&self) -> &Providers {
        &self.providers
    }

    /// The limits in force.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// The root for a folder that the caller named, which must be there: a slip must not select the project above it.
    pub(crate) async fn of_folder(io: &Io, folder: HostPath, options: &Options) -> Result<HostPath, Problem> {
        let found = io.follow(vec![folder.clone()]).await.remove(0);
        if found.map_err(|failure| failure.problem("open the project's folder", &folder))?.1.kind
            != EntryKind::Folder
        {
            return Err(Problem::error(
                Code::MissingFile,
                "it is not a folder",
                "Give the project's folder.",
            )
            .in_file(&folder));
        }
        Ok(Self::find(io, folder, options).await)
    }

    /// Refuses a folder inside the project for work that acts on all of it.
    pub(crate) async fn require_top(&self, io: &Io, folder: &HostPath) -> Result<(), Problem> {
        if self.place(io, folder).await?.is_root() {
            return Ok(());
        }
        let hint = format!("This acts on the whole project, so give its folder: {}", self.folder);
        Err(Problem::error(Code::Unsupported, "the folder is only a part of a project", hint).in_file(folder))
    }

    /// The same folder under the rules of another descriptor, or of none.
    pub(crate) fn as_described(&self, descriptor: Option<&Tree>, options: &Options) -> Self {
        let mut root = Self::bare(self.folder.clone(), self.real.clone(), options);
        descriptor.into_iter().for_each(|tree| root.adopt(tree.root()));
        root
    }

    /// Reads the descriptor and the manifest in `folder`, where there are any.
    pub(crate) async fn open(io: &Io, folder: HostPath, options: &Options) -> Result<Self, Problem> {
        let real = io.locate(vec![folder.clone()]).await.remove(0);
        let real = real.map_err(|failure| failure.problem("open the project's folder", &folder))?;
        let mut root = Self::bare(folder, real, options);

        let names = Self::descriptors_in(io, &root.folder).await;
        if let Some(name) = names.first() {
            root.descriptor_path = ProjectPath::root().child(name);
            root.descriptor = root.read_marker(io, name).await;
            if is_vge_name(name) && root.descriptor.as_ref().is_some_and(|it| !it.is_binary()) {
                root.problems.push(not_binary().in_file(name));
            }
        }
        if let [first, second, ..] = &names[..] {
            let message = format!("`{first}` is a descriptor too, and a project has only one");
            let hint = "Move one of the two out of the folder, or change its suffix.";
            root.problems.push(Problem::error(Code::Unsupported, message, hint).in_file(second));
        }
        root.manifest = root.read_marker(io, MANIFEST_NAME).await;
        if let Some(tree) = root.descriptor.clone() {
            let problems = match crate::document::check_version(tree.root()) {
                Ok(()) => problems_in(&tree, &Descriptor::SHAPE),
                Err((at, problem)) => vec![tree.place(at).mark(problem)],
            };
            root.problems.extend(problems.into_iter().map(|problem| problem.in_file(&root.descriptor_path)));
            root.adopt(tree.root());
        }
        if let Some(tree) = root.manifest.clone() {
            root.adopt(tree.root());
        }
        Ok(root)
    }

    pub(crate) fn bare(folder: HostPath, real: HostPath, options: &Options) -> Self {
        let mut providers = Providers::built_in();
        options.providers.iter().for_each(|provider| providers.add(provider.clone()));
        let (descriptor, manifest, declared, limits, ignore, absent, resolved, problems) = Default::default();
        Self {
            folder,
            real,
            migrations: options.migrations.clone(),
            descriptor,
            descriptor_path: ProjectPath::root().child(DESCRIPTOR_NAME),
            manifest,
            providers,
            declared,
            limits,
            ignore,
            absent,
            resolved,
            skips_digests: false,
            problems,
        }
    }

    async fn read_marker(&mut self, io: &Io, name: &str) -> Option<Tree> {
        let path = ProjectPath::root().child(name);
        let kind = io.inspect(vec![self.folder.at(&path)]).await.remove(0).transpose()?.map(|it| it.kind);
        let read = async {
            if kind.map_err(|failure| failure.problem("read the file", &path))? != EntryKind::File {
                Finder::new(self, Purpose::Edit).find(io, &path).await?;
            }
            Tree::parse(read_whole(io, self.folder.at(&path), &self.limits).await?)
        };
        read.await.map_err(|problem| self.problems.push(problem.in_file(&path))).ok()
    }

    /// Takes on the rules that a descriptor, a plan or a manifest gives. Later ones win.
    pub(crate) fn adopt(&mut self, file: Value<'_>) {
        let rules = Descriptor::new(file);
        for declaration in
            rules.providers().iter().flat_map(List::iter).filter_map(|entry| entry.declaration())
        {
            self.declare(declaration);
        }
        for limit in Limit::ALL {
            if let Some(value) = rules.limits().and_then(|limits| limits.get(limit.key())) {
                self.limits = self.limits.with(*limit, value);
            }
        }
        self.ignore
            .extend(rules.ignore().iter().flat_map(List::iter).filter_map(|glob| Glob::parse(&glob).ok()));
        let list = |key| file.field(key).into_iter().flat_map(Value::items);
        self.absent.extend(list("absent").filter_map(Value::as_str).map(Into::into));

        let path = |value: Value<'_>| ProjectPath::new(&value.as_str()?).ok();
        for (names, model) in
            list("files").filter_map(|it| Some((it.field("resolved")?, path(it.field("path")?)?)))
        {
            self.resolved.extend(
                names.members().filter_map(|(name, to)| Some(((model.clone(), name.into()), path(to)?))),
            );
        }
    }

    pub(crate) fn declare(&mut self, declaration: Declaration) {
        self.providers.add(Arc::new(declaration.clone()));
        self.declared.insert(declaration.subject.clone(), declaration);
    }

    /// The path from the root of something that the caller named on the host.
    pub(crate) async fn place(&self, io: &Io, path: &HostPath) -> Result<ProjectPath, Problem> {
        if let Some(inside) = path.inside(&self.folder) {
            return Ok(inside);
        }
        // The caller may have reached the root and the file through different links.
        let folder = io.locate(Vec::from_iter(path.folder())).await.pop().and_then(Result::ok);
        folder.and_then(|folder| folder.child(path.name()).inside(&self.real)).ok_or_else(|| {
            let message = format!("it is outside the project's root, {}", self.folder);
            Problem::error(Code::OutsideRoot, message, "Choose a root that holds it.").in_file(path)
        })
    }
}
