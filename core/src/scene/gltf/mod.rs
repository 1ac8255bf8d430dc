//! Writing glTF and GLB.

mod assembly;
mod copy;
mod entities;
mod graft;
mod materials;
mod nodes;
mod repack;
mod stock;

pub(super) use entities::write_scene;
pub(super) use repack::repack;

use bytes::Bytes;

use super::format::{sidecar, stem};
use super::{Format, OutputFile};
use crate::json::{Value, quote};
use crate::model::gltf::binary::Binary;
use crate::model::text::push_list;
use crate::path::ProjectPath;
use crate::problem::Problem;
use crate::reference::Syntax;

/// The files of a glTF, given its JSON: `pieces` and then `root`, still open and without `buffers`. The buffer keeps
/// the members of `like`.
fn pack(
    mut pieces: Vec<Bytes>,
    mut root: String,
    binary: Binary,
    like: Value<'_>,
    name: &str,
    format: Format,
) -> Result<Vec<OutputFile>, Problem> {
    let bin = (format == Format::Gltf && !binary.is_empty()).then(|| sidecar(name, stem(name), ".bin"));
    let top = ProjectPath::root();
    push_list(
        &mut root,
        "buffers",
        &binary.buffers(bin.as_ref().map(|it| quote(&Syntax::Uri.spell(&top.child(it), &top))), like),
    );
    root.push('}');
    pieces.push(root.into());
    if format == Format::Glb {
        return Ok(vec![OutputFile { name: name.into(), parts: binary.into_glb(pieces)? }]);
    }
    pieces.push(Bytes::from_static(b"\n"));
    let bin = bin.map(|name| OutputFile { name, parts: binary.into_parts() });
    Ok([OutputFile { name: name.into(), parts: pieces }].into_iter().chain(bin).collect())
}
