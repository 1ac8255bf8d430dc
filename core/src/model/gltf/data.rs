//! Gathers what a glTF keeps outside its JSON: the GLB's chunk, sidecars and data URIs.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use bytes::Bytes;

use super::{Fields, MESHOPT, container};
use crate::json::{Json, Operation, Pointer, Tree, Value};
use crate::limits::Limits;
use crate::model::picture::Picture;
use crate::model::{Model, Sidecars, damaged};
use crate::path::ProjectPath;
use crate::problem::{Code, Problem};

struct Gathering<'a> {
    path: &'a ProjectPath,
    sidecars: &'a dyn Sidecars,
    problems: Vec<Problem>,
    /// Changes that leave the JSON needing no file that `Model` does not hold.
    mends: Vec<Operation>,
}

pub(crate) fn read(
    path: &ProjectPath,
    bytes: &Bytes,
    sidecars: &dyn Sidecars,
    limits: &Limits,
) -> Result<Model, Problem> {
    let binary = container::is_glb(bytes);
    let chunk = if binary { container::binary_range(bytes)?.map(|it| bytes.slice(it)) } else { None };
    let lacks_chunk = binary && chunk.is_none();
    let tree = Tree::parse(container::json(bytes)?).map_err(|it| if binary { it.on(None) } else { it })?;
    let root = tree.root();
    match root.field("asset").and_then(|asset| asset.text("version")) {
        Some(version) if version.split('.').next() == Some("2") => {}
        Some(version) => return Err(container::wrong_version(&version)),
        None => {
            let message = "this JSON is neither a world, a prefab nor glTF: it has no `asset.version`";
            return Err(Problem::error(Code::Unsupported, message, "Give a world, a prefab or a model."));
        }
    }
    let mut gathering = Gathering { path, sidecars, problems: Vec::new(), mends: Vec::new() };
    let (mut buffers, mut lack) = (Vec::new(), None);
    for (index, buffer) in root.list("buffers").enumerate() {
        let bytes = gathering.buffer(index, buffer, chunk.clone().filter(|_| index == 0));
        let is_packed =
            || root.list("bufferViews").any(|view| MESHOPT.iter().any(|name| view.extension(name).is_some()));
        if matches!(bytes, Ok(None)) && !is_packed() {
            let problem =
                damaged(format!("buffer {index} has no bytes and no `uri`")).at(format!("/buffers/{index}"));
            // glTF allows it, for a program that supplies the bytes itself. A GLB that does so has lost its chunk.
            if lacks_chunk { lack = Some(problem) } else { gathering.problems.push(problem) }
        }
        buffers.push(bytes.unwrap_or_else(|problem| {
            lack.get_or_insert(problem);
            None
        }));
    }
    let images = root.list("images").enumerate();
    let pictures = images.map(|(index, image)| gathering.picture(root, index, image, limits)).collect();
    lack = lack.or(gathering.inline_extension_files(root).err());
    let tree = if gathering.mends.is_empty() { tree } else { tree.patched(&gathering.mends)? };
    Ok(Model { path: path.clone(), tree, buffers, pictures, lack, problems: gathering.problems })
}

fn data_of(uri: &str) -> Option<Result<Bytes, Problem>> {
    uri.get(..5).filter(|scheme| scheme.eq_ignore_ascii_case("data:"))?;
    let decoded = uri.split_once(',').and_then(|(head, data)| {
        let plain = || percent_encoding::percent_decode_str(data).collect::<Vec<_>>();
        if !head.ends_with(";base64") {
            return Some(plain());
        }
        STANDARD_NO_PAD.decode(data.trim_end_matches('=')).or_else(|_| STANDARD.decode(plain())).ok()
    });
    Some(decoded.map(Bytes::from).ok_or_else(|| damaged("a data URI is not valid base64")))
}

impl Gathering<'_> {
    fn bytes(&mut self, uri: &str) -> Result<Bytes, Problem> {
        data_of(uri).unwrap_or_else(|| Ok(self.sidecars.fetch(self.path, uri, &mut self.problems)?.1))
    }

    fn buffer(
        &mut self,
        index: usize,
        buffer: Value<'_>,
        chunk: Option<Bytes>,
    ) -> Result<Option<Bytes>, Problem> {
        let fault =
            |cause: String| damaged(format!("buffer {index} {cause}")).at(format!("/buffers/{index}"));
        let length = buffer.index("byteLength").ok_or_else(|| fault("has no length".into()))?;
        let is_fallback = MESHOPT.iter().any(|name| buffer.extension(name).is_some());
        let bytes = match (buffer.text("uri"), chunk) {
            (Some(uri), _) => self.bytes(&uri)?,
            (None, Some(chunk)) if !is_fallback => chunk,
            (None, _) => return Ok(None),
        };
        match bytes.len() {
            held if held < length => Err(fault(format!("should have {length} bytes, but has {held}"))),
            _ => Ok(Some(bytes.slice(..length))),
        }
    }

    fn picture(
        &mut self,
        root: Value<'_>,
        index: usize,
        image: Value<'_>,
        limits: &Limits,
    ) -> Option<Picture> {
        let uri = image.text("uri")?;
        let names_it = |value: Value<'_>| value.index("source") == Some(index);
        let found = self.bytes(&uri).and_then(|bytes| {
            let is_plain_source = || root.list("textures").any(names_it);
            match Picture::new(bytes.clone(), image.text("mimeType").as_deref()) {
                Some(picture) if picture.is_plain() || !is_plain_source() => Ok(picture),
                _ => Picture::plain(bytes, limits).map_err(|it| it.at(format!("/images/{index}"))),
            }
        });
        let problem = match found {
            Ok(picture) => return Some(picture),
            Err(problem) => problem,
        };
        self.problems.push(problem);

        // A stand-in keeps every index where it is. It is a PNG, so no extension for another format may claim it.
        let mut is_normal_map = false;
        for (at, texture) in root.list("textures").enumerate() {
            let place = Pointer::from_iter(["textures"]).child(at);
            let extensions = texture.get("extensions").into_iter().flat_map(Value::members);
            let claims: Vec<_> = extensions.filter(|(_, payload)| names_it(*payload)).collect();
            for (name, _) in &claims {
                self.mends.push(Operation::Remove { path: place.child("extensions").child(name) });
            }
            if !claims.is_empty() && texture.get("source").is_none() {
                let value = Json::new(&index).unwrap_or_else(|_| Json::null());
                self.mends.push(Operation::Add { path: place.child("source"), value });
            }
            let bumps = |material: Value<'_>| {
                material.get("normalTexture").and_then(|it| it.index("index")) == Some(at)
            };
            is_normal_map |= (names_it(texture) || !claims.is_empty()) && root.list("materials").any(bumps);
        }
        Some(Picture::dot(if is_normal_map { [128, 128, 255] } else { [255; 3] }))
    }

    /// Moves the files that two extensions name into the JSON.
    fn inline_extension_files(&mut self, root: Value<'_>) -> Result<(), Problem> {
        let lights = root.extension("EXT_lights_ies").into_iter().flat_map(|it| it.list("lights"));
        for (index, uri) in lights.enumerate().filter_map(|(index, light)| Some((index, light.text("uri")?)))
        {
            let data = format!("data:application/x-ies-lm-63;base64,{}", STANDARD.encode(self.bytes(&uri)?));
            let path =
                Pointer::from_iter(["extensions", "EXT_lights_ies", "lights"]).child(index).child("uri");
            self.mends.push(Operation::Replace { path, value: Json::string(&data) });
        }
        if let Some(uri) = root.extension("EXT_structural_metadata").and_then(|it| it.text("schemaUri")) {
            let schema =
                Tree::parse(self.bytes(&uri)?).map_err(|it| damaged(format!("`{uri}`: {}", it.message)))?;
            let place = Pointer::from_iter(["extensions", "EXT_structural_metadata"]);
            self.mends.push(Operation::Remove { path: place.child("schemaUri") });
            self.mends.push(Operation::Add { path: place.child("schema"), value: schema.root().to_json() });
        }
        Ok(())
    }
}
