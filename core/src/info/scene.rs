//! What a model or a level draws.

use serde::Serialize;

use super::bounds::{Bounds, bounds};
use super::image::ImageInfo;
use crate::cook::{Measured, Part, measure};
use crate::gltf::{Document, JsonRef, List, passes};
use crate::limits::Limits;
use crate::problem::{Code, Problem};

/// How many of the largest parts are listed.
const LARGEST: usize = 20;

/// A model, or a world or a prefab with all that it draws, as it is before any cooking.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SceneInfo {
    /// For a world or a prefab, how many entities it has with its prefabs expanded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entities: Option<usize>,
    /// How many nodes it has as a glTF.
    pub nodes: usize,
    /// How many meshes, each counted once.
    pub meshes: usize,
    /// One for each primitive that is drawn, hidden or not. GPU instances share one.
    pub draw_calls: u64,
    /// The triangles that are drawn, each instance counted.
    pub triangles: u64,
    /// The bytes of vertices, indices and textures, with their mipmaps, once they are uploaded.
    pub gpu_memory: u64,
    /// The box around what is drawn, before any animation or morphing. There is none if nothing is, or it can't be measured.
    pub bounds: Option<Bounds>,
    /// Every material.
    pub materials: Vec<MaterialInfo>,
    /// Every image.
    pub textures: Vec<ImageInfo>,
    /// Every animation.
    pub clips: Vec<ClipInfo>,
    /// The glTF extensions that it uses.
    pub extensions: Vec<String>,
    /// The 20 parts with the most bytes as a glTF, in that order.
    pub largest: Vec<Part>,
}

/// One material.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct MaterialInfo {
    /// Its name, or else its index, as in `material 3`.
    pub name: String,
    /// `OPAQUE`, `MASK` or `BLEND`.
    pub alpha_mode: String,
    /// Whether back faces are drawn.
    pub double_sided: bool,
}

/// One animation.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ClipInfo {
    /// Its name, or else its index, as in `clip 3`.
    pub name: String,
    /// The time of its last key.
    pub seconds: f64,
    /// How many properties it moves.
    pub channels: usize,
}

fn name_of(item: JsonRef<'_>, noun: &str, index: usize) -> String {
    let name = item.text("name").or_else(|| item.text("uri").filter(|uri| !uri.starts_with("data:")));
    name.filter(|name| !name.is_empty()).map_or_else(|| format!("{noun} {index}"), String::from)
}

impl SceneInfo {
    /// `document` must be valid.
    pub(super) fn new(
        mut document: Document,
        entities: Option<usize>,
        limits: &Limits,
        problems: &mut Vec<Problem>,
    ) -> Self {
        let Measured { totals, mut parts } = measure(&document);
        parts.truncate(LARGEST);
        let extensions =
            document.root().list("extensionsUsed").filter_map(|name| Some(name.as_str()?.into())).collect();
        if passes::is_compressed(&document) {
            problems
                .extend(passes::decompress(&mut document, limits).unwrap_or_else(|problem| vec![problem]));
        }
        let material = |(index, material): (usize, JsonRef<'_>)| MaterialInfo {
            name: name_of(material, "material", index),
            alpha_mode: material.text("alphaMode").map_or("OPAQUE".into(), String::from),
            double_sided: material.get("doubleSided").and_then(JsonRef::as_bool).unwrap_or(false),
        };
        let clip = |(index, clip): (usize, JsonRef<'_>)| {
            let end = |sampler: JsonRef<'_>| {
                document.item(List::Accessors, sampler.index("input")?)?.floats::<1>("max")
            };
            let seconds = clip.list("samplers").filter_map(end).fold(0.0, |last, [end]| end.max(last));
            ClipInfo { name: name_of(clip, "clip", index), seconds, channels: clip.list("channels").count() }
        };
        Self {
            entities,
            nodes: document.count(List::Nodes),
            meshes: document.count(List::Meshes),
            draw_calls: totals.draw_calls,
            triangles: totals.triangles,
            gpu_memory: totals.gpu_memory,
            bounds: bounds(&document),
            materials: document.items(List::Materials).enumerate().map(material).collect(),
            textures: textures(&document, problems),
            clips: document.items(List::Animations).enumerate().map(clip).collect(),
            extensions,
            largest: parts,
        }
    }
}

/// An image that is missing was reported when the model was read.
fn textures(document: &Document, problems: &mut Vec<Problem>) -> Vec<ImageInfo> {
    let texture = |(index, json)| {
        let image = document.image(index);
        let (texture, unreadable) = ImageInfo::new(
            name_of(json, "image", index),
            image.as_ref().map_or(&[][..], |image| &image.bytes),
        );
        if let Some(cause) = unreadable.filter(|_| image.is_some()) {
            let message = format!("the GPU memory leaves out `{}`: {}", texture.name, cause.message);
            problems.push(Problem::warning(Code::Unsupported, message, &cause.hint));
        }
        texture
    };
    document.items(List::Images).enumerate().map(texture).collect()
}
