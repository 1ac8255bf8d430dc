use bytes::Bytes;

use super::LoaderInput;
use crate::json::{Json, Value};
use crate::model::{self, Sidecars};
use crate::path::ProjectPath;
use crate::problem::{Problem, Result};

/// A model of any format, as glTF's JSON with its bytes beside it. Every index and range in it has been checked.
///
/// Its buffers and images share the memory of the files that they came from.
pub struct Model {
    model: model::Model,
    json: Json,
}

crate::debug_by_name!(Model);

/// An image of a [`Model`], not yet decoded. [`Texture::read`](super::Texture::read) does that.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ModelImage {
    /// The image's file.
    pub bytes: Bytes,
    /// Its type, such as `image/png`.
    pub mime: String,
}

impl Model {
    pub(super) fn load(input: &LoaderInput) -> Result<Self> {
        let mut model = model::read(&input.contents.path, input.bytes(), input, input.limits())?;
        model.validate(input.limits())?;
        model.gltf.make_contiguous();
        Ok(Self { json: model.gltf.root_mut().to_json()?, model })
    }

    /// The glTF.
    pub fn json(&self) -> Value<'_> {
        self.json.value()
    }

    /// The bytes of an item of `buffers`, unless it has none.
    pub fn buffer(&self, index: usize) -> Option<Bytes> {
        self.model.gltf.buffers().get(index)?.to_bytes()
    }

    /// The bytes of an item of `bufferViews`, unless an extension compresses them.
    pub fn view(&self, index: usize) -> Option<Bytes> {
        self.model.gltf.view_bytes(index)
    }

    /// An item of `images`, wherever it is stored. One that is missing is a single pixel, and a warning.
    pub fn image(&self, index: usize) -> Option<ModelImage> {
        self.model.gltf.image(index).map(|image| ModelImage { bytes: image.bytes, mime: image.mime })
    }

    /// Warnings.
    pub fn problems(&self) -> &[Problem] {
        &self.model.problems
    }
}

impl Sidecars for LoaderInput {
    fn fetch(
        &self,
        by: &ProjectPath,
        name: &str,
        _: &mut Vec<Problem>,
    ) -> Result<(ProjectPath, Bytes), Problem> {
        let library = self.sidecars.get(by).and_then(|contents| contents.as_ref().ok());
        self.named_by(library.unwrap_or(&self.contents), name)
    }
}
