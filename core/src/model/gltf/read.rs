//! Reads a glTF with all that it keeps outside its JSON: the GLB's chunk, sidecars and data URIs.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use bytes::Bytes;

use super::glossy::add_metallic_roughness;
use super::provider::extension_files;
use super::shear::split_sheared_nodes;
use crate::gltf::container::{self, damaged_model};
use crate::gltf::extensions::MESHOPT;
use crate::gltf::{Buffer, Document, Image, JsonBuf, JsonRef, List, object, passes};
use crate::json::{Tree, Value};
use crate::limits::Limits;
use crate::model::loaded::{Model, Sidecars, not_carried};
use crate::model::pixels;
use crate::path::ProjectPath;
use crate::problem::{Code, Problem, Severity};

struct Loader<'a> {
    path: &'a ProjectPath,
    sidecars: &'a dyn Sidecars,
    /// The JSON as it was read.
    root: JsonRef<'a>,
    /// The same, edited so that it needs no file that the document does not hold.
    json: JsonBuf,
    problems: Vec<Problem>,
}

pub(crate) fn read(
    path: &ProjectPath,
    bytes: &Bytes,
    sidecars: &dyn Sidecars,
    limits: &Limits,
) -> Result<Model, Problem> {
    let is_glb = container::is_glb(bytes);
    let chunk = if is_glb { container::binary_range(bytes)?.map(|range| bytes.slice(range)) } else { None };
    let tree = Tree::parse(container::json(bytes)?);
    let tree = tree.map_err(|problem| if is_glb { problem.on(None) } else { problem })?;
    let root = JsonRef::from(tree.root());
    match root.get("asset").and_then(|asset| asset.text("version")) {
        Some(version) if version.split('.').next() == Some("2") => {}
        Some(version) => return Err(container::wrong_version(&version)),
        None => {
            let message = "this JSON is neither a world, a prefab nor glTF: it has no `asset.version`";
            return Err(Problem::error(Code::Unsupported, message, "Give a world, a prefab or a model."));
        }
    }
    let mut loader = Loader { path, sidecars, root, json: root.into(), problems: Vec::new() };
    let (mut buffers, mut load_error) = (Vec::new(), None);
    for (index, buffer) in root.list("buffers").enumerate() {
        let loaded = loader.buffer(index, buffer, chunk.clone().filter(|_| index == 0));
        if loaded.as_ref().is_ok_and(Buffer::is_placeholder) && !root.list("bufferViews").any(has_meshopt) {
            let problem = damaged_buffer(index, "has no bytes and no `uri`");
            // glTF allows it, for a program that supplies the bytes itself. A GLB that does so has lost its chunk.
            if is_glb && chunk.is_none() { load_error = Some(problem) } else { loader.problems.push(problem) }
        }
        buffers.push(loaded.unwrap_or_else(|problem| {
            load_error.get_or_insert(problem);
            Buffer::placeholder(0)
        }));
    }
    let images = root.list("images").enumerate();
    let images: BTreeMap<_, _> =
        images.filter_map(|(index, image)| Some((index, loader.image(index, image, limits)?))).collect();
    let load_error = load_error.or(loader.inline_extension_files().err());
    let (mut document, mut problems) = (Document::new(loader.json, buffers, images), loader.problems);
    problems.extend(files_left_outside(tree.root()));
    problems.extend(declare_image_formats(&mut document));
    passes::mend(&mut document);
    split_sheared_nodes(&mut document);
    add_metallic_roughness(&mut document, limits);
    Ok(Model { load_error, ..Model::new(path, document, problems) })
}

/// The extensions whose files [`Loader::inline_extension_files`] moves into the JSON.
const INLINED: [&str; 2] = ["EXT_lights_ies", "EXT_structural_metadata"];

fn files_left_outside(root: Value<'_>) -> Vec<Problem> {
    let files = extension_files(root).into_iter().filter(|(name, _)| !INLINED.contains(name));
    let files =
        files.filter_map(|(name, uri)| Some((name, uri.as_str().filter(|uri| !uri.starts_with("data:"))?)));
    let warning = |(name, uri)| {
        not_carried(
            format!("`{uri}`, which `{name}` names, is not put into the output"),
            "Copy it beside the output, or export the model as it is.",
        )
    };
    files.map(warning).collect()
}

/// A texture's `source` must be a PNG or a JPEG, but engines ship others there. A WebP gets its extension, which is widely read.
/// The rest stay as their engine wants them, with a note.
fn declare_image_formats(document: &mut Document) -> Vec<Problem> {
    let odd_source = |(index, texture): (usize, JsonRef<'_>)| {
        let source = texture.index("source")?;
        Some((index, source, document.image(source).filter(|image| !image.is_png_or_jpeg())?.mime))
    };
    let textures: Vec<_> = document.items(List::Textures).enumerate().filter_map(odd_source).collect();
    let mut notes = BTreeMap::new();
    for (index, source, mime) in textures {
        if mime == "image/webp" {
            let texture = &mut document.items_mut(List::Textures)[index];
            texture.remove("source");
            texture.entry("extensions").set("EXT_texture_webp", object! { "source": source });
            document.require_extensions(["EXT_texture_webp"]);
        } else {
            let message = format!(
                "image {source} is {mime}, and is kept so, though glTF allows only PNG and JPEG there"
            );
            let note = Problem::new(
                Severity::Note,
                Code::Unsupported,
                message,
                "For loaders other than the model's own engine, save it as a PNG.",
            );
            notes.insert(source, note.at(format!("/images/{source}")));
        }
    }
    notes.into_values().collect()
}

fn has_meshopt(holder: JsonRef<'_>) -> bool {
    MESHOPT.iter().any(|name| holder.extension(name).is_some())
}

fn damaged_buffer(index: usize, cause: &str) -> Problem {
    damaged_model(format!("buffer {index} {cause}")).at(format!("/buffers/{index}"))
}

/// Returns `None` if `uri` is no data URI.
fn decode_data_uri(uri: &str) -> Option<Result<Bytes, Problem>> {
    uri.get(..5).filter(|scheme| scheme.eq_ignore_ascii_case("data:"))?;
    let decoded = uri.split_once(',').and_then(|(head, data)| {
        let unescaped = || percent_encoding::percent_decode_str(data).collect::<Vec<_>>();
        if !head.ends_with(";base64") {
            return Some(unescaped());
        }
        STANDARD_NO_PAD.decode(data.trim_end_matches('=')).or_else(|_| STANDARD.decode(unescaped())).ok()
    });
    Some(decoded.map(Bytes::from).ok_or_else(|| damaged_model("a data URI is not valid base64")))
}

impl Loader<'_> {
    fn load(&mut self, uri: &str) -> Result<Bytes, Problem> {
        decode_data_uri(uri).unwrap_or_else(|| Ok(self.sidecars.fetch(self.path, uri, &mut self.problems)?.1))
    }

    fn buffer(&mut self, index: usize, buffer: JsonRef<'_>, chunk: Option<Bytes>) -> Result<Buffer, Problem> {
        let length = buffer.index("byteLength").ok_or_else(|| damaged_buffer(index, "has no length"))?;
        let bytes = match (buffer.text("uri"), chunk) {
            (Some(uri), _) => self.load(&uri)?,
            (None, Some(chunk)) if !has_meshopt(buffer) => chunk,
            (None, _) => return Ok(Buffer::placeholder(length as u64)),
        };
        if bytes.len() < length {
            return Err(damaged_buffer(
                index,
                &format!("should have {length} bytes, but has {}", bytes.len()),
            ));
        }
        Ok(bytes.slice(..length).into())
    }

    /// Returns `None` for an image that is in a buffer view.
    fn image(&mut self, index: usize, image: JsonRef<'_>, limits: &Limits) -> Option<Image> {
        let loaded = self.load(&image.text("uri")?).and_then(|bytes| {
            let is_core_source =
                || self.root.list("textures").any(|texture| texture.index("source") == Some(index));
            // What has no signature of a format that engines load, such as a TGA, is made a PNG unless an extension wants it.
            let declared = image
                .text("mimeType")
                .filter(|mime| !matches!(&**mime, "image/png" | "image/jpeg") && !is_core_source());
            Image::new(bytes.clone(), declared.as_deref()).map_or_else(
                || {
                    pixels::to_png_or_jpeg(bytes, limits)
                        .map_err(|problem| problem.at(format!("/images/{index}")))
                },
                Ok,
            )
        });
        Some(loaded.unwrap_or_else(|problem| {
            self.problems.push(problem);
            self.placeholder_image(index)
        }))
    }

    /// A placeholder keeps every index where it is. It is a PNG, so no extension for another format may name it.
    fn placeholder_image(&mut self, image: usize) -> Image {
        let names_image = |holder: JsonRef<'_>| holder.index("source") == Some(image);
        let (root, mut is_normal_map) = (self.root, false);
        for (index, texture) in root.list("textures").enumerate() {
            let mut is_user = names_image(texture);
            for (name, _) in texture.map("extensions").filter(|(_, payload)| names_image(*payload)) {
                let edited = &mut self.json.entry("textures").items_mut()[index];
                edited.entry("extensions").remove(&name);
                if texture.get("source").is_none() {
                    edited.set("source", image);
                }
                is_user = true;
            }
            let mut normal_maps = root.list("materials").filter_map(|material| material.get("normalTexture"));
            is_normal_map |= is_user && normal_maps.any(|info| info.index("index") == Some(index));
        }
        pixels::one_pixel(if is_normal_map { [128, 128, 255] } else { [255; 3] })
    }

    /// Moves the files that two extensions name into the JSON.
    fn inline_extension_files(&mut self) -> Result<(), Problem> {
        let root = self.root;
        let profiles =
            root.extension("EXT_lights_ies").into_iter().flat_map(|payload| payload.list("lights"));
        for (index, profile) in profiles.enumerate() {
            let Some(uri) = profile.text("uri") else { continue };
            let data = format!("data:application/x-ies-lm-63;base64,{}", STANDARD.encode(self.load(&uri)?));
            self.json.entry("extensions").entry("EXT_lights_ies").entry("lights").items_mut()[index]
                .set("uri", data);
        }
        if let Some(uri) =
            root.extension("EXT_structural_metadata").and_then(|payload| payload.text("schemaUri"))
        {
            let schema = Tree::parse(self.load(&uri)?)
                .map_err(|problem| damaged_model(format!("`{uri}`: {}", problem.message)))?;
            let metadata = self.json.entry("extensions").entry("EXT_structural_metadata");
            metadata.remove("schemaUri");
            metadata.set("schema", schema.root());
        }
        Ok(())
    }
}
