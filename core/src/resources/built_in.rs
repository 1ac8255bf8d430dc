//! The loaders that every library starts with.

use super::{Input, Loader, Model};
use crate::document::Document;
use crate::graph::{Content, Graph, Purpose};
use crate::import::Texture;
use crate::limits::Limit;
use crate::problem::{Code, Error, Problem, Result};
use crate::reference::Finding;

/// The first takes every file that no other claims.
pub(super) fn loaders() -> Vec<Loader> {
    let with = |loader: Loader, suffixes: &[&str]| suffixes.iter().copied().fold(loader, Loader::suffix);
    let mut documents = Loader::new("document", document);
    documents.takes_documents = true;
    // Most files that are called KTX2 need a transcoder, so as dependencies they stay bytes.
    let images = [".png", ".jpg", ".jpeg", ".bmp", ".tga"];
    let models: &[&str] = &[
        ".gltf",
        ".glb",
        ".obj",
        #[cfg(feature = "fbx")]
        ".fbx",
    ];
    vec![
        Loader::new("bytes", |input| Ok(input.bytes().clone())),
        Loader::new("text", text),
        with(Loader::new("texture", |input| Ok(Texture::read(input.bytes(), input.limits())?)), &images),
        with(Loader::new("model", Model::load).with_sidecars(), models),
        documents,
    ]
}

fn text(input: &Input) -> Result<String> {
    let refuse = |cause: String| {
        let hint = "Save it as UTF-8, or load it as bytes.";
        Error::from(Problem::error(Code::Malformed, format!("the file is not text: {cause}"), hint))
    };
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| match bytes.as_chunks() {
        (units, []) => char::decode_utf16(units.iter().copied().map(unit))
            .collect::<Result<String, _>>()
            .map_err(|error| refuse(error.to_string())),
        _ => Err(refuse("it ends in half a UTF-16 unit".into())),
    };
    match &input.bytes()[..] {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => {
            str::from_utf8(rest).map(Into::into).map_err(|error| refuse(error.to_string()))
        }
    }
}

fn document(input: &Input) -> Result<Document> {
    let (contents, root) = (&input.contents, &input.contents.root);
    root.limits.allow(Limit::DocumentBytes, contents.bytes.len() as u64, "bytes in one document")?;
    let content = match contents.document.clone() {
        Some(document) => Content::Document(document),
        None => {
            Graph::new((**root).clone(), Purpose::Edit).content(&contents.path, contents.bytes.clone())?
        }
    };
    let document = match content {
        Content::Document(document) => document,
        // No provider covers it, so it is plain JSON and needs no header.
        Content::Bytes(bytes) => return Ok(Document::parse(&contents.path, bytes, &root.providers)?),
    };
    let is_error = |finding: &Finding| matches!(finding, Finding::Fault(problem) if problem.is_error());
    if document.findings().keys().any(is_error) {
        let faults = document.places(is_error).into_iter().filter_map(|(finding, place)| match finding {
            Finding::Fault(problem) => Some(place.mark(problem)),
            _ => None,
        });
        Error::unless_clean(faults.collect())?;
    }
    Ok(document)
}
