//! A model in memory.

use bytes::Bytes;

use super::picture::Picture;
use super::{ModelFormat, gltf, loose, obj};
use crate::json::{Tree, Value};
use crate::limits::Limits;
use crate::path::ProjectPath;
use crate::problem::{Code, Problem, Severity};

/// Where a model's other files come from.
pub(crate) trait Sidecars {
    /// The file that `name` stands for where the file at `by` writes it. Remarks on the name go into `problems`.
    fn fetch(
        &self,
        by: &ProjectPath,
        name: &str,
        problems: &mut Vec<Problem>,
    ) -> Result<(ProjectPath, Bytes), Problem>;
}

/// glTF's JSON and the bytes that it describes. Nothing in it has been [checked](gltf::Checked) yet.
pub(crate) struct Model {
    pub path: ProjectPath,
    pub tree: Tree,
    /// One for each buffer. It is `None` for one that has no bytes, such as what compressed views decode to.
    pub buffers: Vec<Option<Bytes>>,
    /// One for each image. It is `None` for one that is in a buffer view.
    pub pictures: Vec<Option<Picture>>,
    /// Why a buffer could not be had. The nodes can still be read.
    pub lack: Option<Problem>,
    /// Warnings.
    pub problems: Vec<Problem>,
}

pub(crate) fn damaged(cause: impl std::fmt::Display) -> Problem {
    let hint = "Export the model again, or restore it.";
    Problem::error(Code::Malformed, format!("the model is damaged: {cause}"), hint)
}

pub(crate) fn not_carried(message: impl Into<String>, hint: impl Into<String>) -> Problem {
    Problem::warning(Code::NotCarried, message, hint)
}

impl Model {
    /// Reads the model at `path`, in whichever format its bytes are.
    pub fn read(
        path: &ProjectPath,
        bytes: &Bytes,
        sidecars: &dyn Sidecars,
        limits: &Limits,
    ) -> Result<Self, Problem> {
        let read = match ModelFormat::of(bytes) {
            Some(ModelFormat::Gltf) => gltf::read(path, bytes, sidecars, limits),
            Some(ModelFormat::Obj) => obj::read(path, bytes, sidecars, limits),
            #[cfg(feature = "fbx")]
            Some(ModelFormat::Fbx) => super::fbx::read(path, bytes, sidecars, limits),
            #[cfg(not(feature = "fbx"))]
            Some(ModelFormat::Fbx) => Err(Problem::error(
                Code::Unsupported,
                "this build of Scenekeep can't read FBX, as it lacks the feature `fbx`",
                "Convert the model to GLB with the `scenekeep` program.",
            )),
            Some(ModelFormat::B3d | ModelFormat::X | ModelFormat::ThreeDs) => Err(Problem::error(
                Code::Unsupported,
                "B3D, X and 3DS models are checked and exported, but can't be converted",
                "Export the model as glTF, GLB, OBJ or FBX.",
            )),
            None => Err(loose::stand_in(bytes).unwrap_or_else(|| {
                let message = "the bytes are not glTF, GLB, OBJ or FBX";
                Problem::error(Code::Unsupported, message, "Export the model in one of those formats.")
            })),
        };
        let blame = |it: Problem| if it.path.is_empty() { it.in_file(path) } else { it };
        let mut model = read.map_err(blame)?;
        model.lack = model.lack.map(blame);
        let at_most_a_warning = |it: Problem| {
            let severity = it.severity.min(Severity::Warning);
            blame(it).as_a(severity)
        };
        model.problems = model.problems.into_iter().map(at_most_a_warning).collect();
        Ok(model)
    }

    pub fn root(&self) -> Value<'_> {
        self.tree.root()
    }

    /// The items of one of the top lists, such as `nodes`.
    pub fn all(&self, list: &str) -> Vec<Value<'_>> {
        self.root().get(list).into_iter().flat_map(Value::items).collect()
    }

    /// One item of a top list.
    pub fn item(&self, list: &str, index: usize) -> Option<Value<'_>> {
        self.root().get(list)?.item(index)
    }

    /// The scene that is shown, if there is any.
    pub fn scene(&self) -> Option<Value<'_>> {
        let chosen = self.root().get("scene").and_then(gltf::as_index);
        chosen.and_then(|index| self.item("scenes", index)).or_else(|| self.item("scenes", 0))
    }

    /// The bytes of a buffer view, unless they are compressed or not there.
    pub fn view(&self, index: usize) -> Option<Bytes> {
        use gltf::Fields;
        let view = self.item("bufferViews", index)?;
        let buffer = self.buffers.get(view.index("buffer")?)?.as_ref()?;
        let start = view.index("byteOffset").unwrap_or(0);
        let end = start.checked_add(view.index("byteLength")?).filter(|end| *end <= buffer.len())?;
        Some(buffer.slice(start..end))
    }

    /// An image, wherever it is stored.
    pub fn picture(&self, index: usize) -> Option<Picture> {
        use gltf::Fields;
        self.pictures.get(index)?.clone().or_else(|| {
            let image = self.item("images", index)?;
            Picture::new(self.view(image.index("bufferView")?)?, image.text("mimeType").as_deref())
        })
    }
}
