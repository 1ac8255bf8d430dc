//! Choosing the reader for a model.

use bytes::Bytes;

use super::format::ModelFormat;
use super::loaded::{Model, Sidecars, or_in_file};
use super::{common, gltf, obj};
use crate::limits::Limits;
use crate::path::ProjectPath;
use crate::problem::{Code, Problem, Severity};

/// Reads the model at `path`, in whichever format its bytes are.
pub(crate) fn read(
    path: &ProjectPath,
    bytes: &Bytes,
    sidecars: &dyn Sidecars,
    limits: &Limits,
) -> Result<Model, Problem> {
    let unsupported = |message: &str, hint: &str| Err(Problem::error(Code::Unsupported, message, hint));
    let model = match ModelFormat::of(bytes) {
        Some(ModelFormat::Gltf) => gltf::read(path, bytes, sidecars, limits),
        Some(ModelFormat::Obj) => obj::read(path, bytes, sidecars, limits),
        #[cfg(feature = "fbx")]
        Some(ModelFormat::Fbx) => super::fbx::read(path, bytes, sidecars, limits),
        #[cfg(not(feature = "fbx"))]
        Some(ModelFormat::Fbx) => unsupported(
            "this build of Scenekeep can't read FBX, as it lacks the feature `fbx`",
            "Convert the model to GLB with a native build of Scenekeep.",
        ),
        Some(ModelFormat::B3d | ModelFormat::X | ModelFormat::ThreeDs) => unsupported(
            "B3D, X and 3DS models are checked and exported, but can't be converted",
            "Export the model as glTF, GLB, OBJ or FBX.",
        ),
        None => match common::missing_content(bytes) {
            Some(problem) => Err(problem),
            None => unsupported(
                "the bytes are not glTF, GLB, OBJ or FBX",
                "Export the model in one of those formats.",
            ),
        },
    };
    let mut model = model.map_err(|problem| or_in_file(problem, path))?;
    model.load_error = model.load_error.map(|problem| or_in_file(problem, path));
    model.problems = model.problems.into_iter().map(|problem| or_in_file(problem, path)).collect();
    for problem in &mut model.problems {
        problem.severity = problem.severity.min(Severity::Warning);
    }
    Ok(model)
}
