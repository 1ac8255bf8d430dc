//! Tells what a file is, and describes it.

use serde::Serialize;

use super::contents::{self, ContentsInfo};
use super::image::{ImageInfo, is_image};
use super::scene::SceneInfo;
use crate::document::Kind;
use crate::graph::{Options, Root};
use crate::job::{EntryKind, Io, Step};
use crate::limits::Limit;
use crate::model::{ModelFormat, media, or_in_file};
use crate::package::{self, PackageInput};
use crate::path::{HostPath, has_suffix};
use crate::problem::{Code, Problem, Result, Severity, finalize};
use crate::scene::{self, Loaded};

/// Enough of a file to tell what it is.
const HEAD: u64 = 64 << 10;
/// Files with these names go to the readers whatever they hold, so that damage is explained.
const SCENE_SUFFIXES: [&str; 6] = [".gltf", ".glb", ".obj", ".fbx", ".world", ".prefab"];

/// What [`info`] found.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Info {
    /// What was described.
    pub kind: InfoKind,
    /// The size on disk. A model's includes its sidecars, and a level's is that of the models and images that it draws.
    pub bytes: u64,
    /// How many files that is the size of, or how many a package holds.
    pub files: usize,
    /// For a model, a world or a prefab.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scene: Option<SceneInfo>,
    /// For an image.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<ImageInfo>,
    /// For a package or a folder, and for the files of a level.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contents: Option<ContentsInfo>,
    /// What could not be read, and so is not counted.
    #[serde(skip)]
    pub problems: Vec<Problem>,
}

/// What was described.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum InfoKind {
    /// glTF, GLB, OBJ or FBX.
    Model,
    /// A level.
    World,
    /// A prefab.
    Prefab,
    /// PNG, JPEG, WebP, KTX2, BMP or TGA.
    Image,
    /// A full `.skpack`.
    Package,
    /// A `.skpack` that holds what changed since another.
    Patch,
    /// A project, or any other folder.
    Folder,
}

impl Info {
    fn new(kind: InfoKind, bytes: u64, files: usize) -> Self {
        Self { kind, bytes, files, scene: None, image: None, contents: None, problems: Vec::new() }
    }
}

/// Describes a model, a world, a prefab, an image, a package or a folder. It writes nothing.
///
/// ```
/// use scenekeep_core::job::MemoryHost;
/// use scenekeep_core::{HostPath, Options, info::info};
///
/// let mut host = MemoryHost::from_iter([("/sail.obj", "v 0 0 0\nv 2 0 0\nv 0 3 0\nf 1 2 3\n")]);
/// let sail = info(HostPath::new("/sail.obj"), Options::default()).run(&mut host)?.scene.unwrap();
/// assert_eq!((sail.triangles, sail.bounds.unwrap().max), (1, [2.0, 3.0, 0.0]));
/// # Ok::<(), scenekeep_core::Error>(())
/// ```
pub fn info(file: HostPath, options: Options) -> Step<Result<Info>> {
    Step::start(async move |io| {
        let found = io.follow(vec![file.clone()]).await.remove(0);
        let mut info = match found.map_err(|failure| failure.problem("open it", &file))?.1 {
            found if found.kind == EntryKind::Folder => of_folder(&io, &file, &options).await?,
            found => of_file(&io, &file, found.size, &options).await?,
        };
        info.problems
            .iter_mut()
            .for_each(|problem| problem.severity = problem.severity.min(Severity::Warning));
        info.problems = finalize(info.problems, options.strict)?;
        Ok(info)
    })
}

async fn of_file(io: &Io, file: &HostPath, size: u64, options: &Options) -> Result<Info> {
    let read = async |end| {
        let reply = io.read(vec![(file.clone(), 0..end)]).await.remove(0);
        reply.map(|(bytes, _)| bytes).map_err(|failure| failure.problem("read the file", file))
    };
    let (name, head) = (file.name(), read(HEAD).await?);
    if has_suffix(name, ".skpack") || head.starts_with(b"\x89SKP") {
        let stack = io.run(package::list(vec![PackageInput::File(file.clone())], options.clone())).await?;
        let (kind, entries) =
            (if stack.top().base().is_some() { InfoKind::Patch } else { InfoKind::Package }, stack.entries());
        let sizes = entries.iter().map(|entry| (entry.path(), entry.size(), Some(entry.stored_size())));
        return Ok(Info {
            contents: Some(contents::summarize(sizes)),
            ..Info::new(kind, size, entries.len())
        });
    }
    if is_image(name, &head) {
        let folder = Root::find(io, file.folder().unwrap_or_else(|| file.clone()), options).await;
        let limits = Root::open(io, folder, options).await?.rules.limits;
        limits
            .allow(Limit::DecodedBytes, size, "bytes in one file")
            .map_err(|problem| problem.in_file(file))?;
        let bytes = read(size).await?;
        let (image, unreadable) = ImageInfo::new(name.into(), &bytes);
        unreadable.map_or(Ok(()), |problem| Err(problem.in_file(file)))?;
        let problems = Vec::from_iter(media::problem_in(name, &bytes).map(|problem| problem.in_file(file)));
        return Ok(Info { image: Some(image), problems, ..Info::new(InfoKind::Image, size, 1) });
    }
    if ModelFormat::of(&head).is_none() && !SCENE_SUFFIXES.iter().any(|suffix| has_suffix(name, suffix)) {
        let hint =
            "Give a model (glTF, GLB, OBJ or FBX), a world, a prefab, an image, a package or a folder.";
        return Err(Problem::error(Code::Unsupported, "this kind of file can't be described", hint)
            .in_file(file)
            .into());
    }
    Ok(of_scene(scene::load(io, file, options).await?))
}

fn of_scene(Loaded { gltf, graph, source, entities, files, mut problems }: Loaded) -> Info {
    let kind = match graph.document(&source).map(|document| document.kind()) {
        None => InfoKind::Model,
        Some(Some(Kind::Prefab)) => InfoKind::Prefab,
        Some(_) => InfoKind::World,
    };
    let sizes = || files.iter().map(|(path, bytes)| (path.as_str(), bytes.len() as u64, None));
    // What an export would leave out is no news to someone who only looks.
    problems.retain(|problem| problem.code != Code::NotCarried);
    let mut found = Vec::new();
    let scene = SceneInfo::new(gltf, entities, graph.root().limits(), &mut found);
    problems.extend(found.into_iter().map(|problem| or_in_file(problem, &source)));
    Info {
        scene: Some(scene),
        contents: entities.map(|_| contents::summarize(sizes())),
        problems,
        ..Info::new(kind, sizes().map(|(_, size, _)| size).sum(), files.len())
    }
}

async fn of_folder(io: &Io, folder: &HostPath, options: &Options) -> Result<Info> {
    let (sizes, problems) = contents::files_in(io, folder, options).await?;
    let contents = contents::summarize(sizes.iter().map(|(path, size)| (path.as_str(), *size, None)));
    let total = sizes.iter().map(|(_, size)| *size).fold(0, u64::saturating_add);
    Ok(Info { contents: Some(contents), problems, ..Info::new(InfoKind::Folder, total, sizes.len()) })
}
