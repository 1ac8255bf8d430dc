//! The loaders that every library starts with.

use super::{Loader, LoaderInput, Model};
use crate::document::Document;
use crate::graph::{Content, Graph, Purpose};
use crate::import::Texture;
use crate::limits::Limit;
use crate::problem::{Code, Error, Problem, Result};
use crate::reference::Finding;
use crate::text::decode_strict;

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

fn text(input: &LoaderInput) -> Result<String> {
    let hint = "Save it as UTF-8, or load it as bytes.";
    match decode_strict(input.bytes().to_vec()) {
        Ok((text, _)) => Ok(text),
        Err(error) => Err(Problem::error(Code::Malformed, error.to_string(), hint).into()),
    }
}

fn document(input: &LoaderInput) -> Result<Document> {
    let (contents, root) = (&input.contents, &input.contents.root);
    root.rules.limits.allow(Limit::DocumentBytes, contents.bytes.len() as u64, "bytes in one document")?;
    let content = match contents.document.clone() {
        Some(document) => Content::Document(document),
        None => {
            Graph::new((**root).clone(), Purpose::Edit).content(&contents.path, contents.bytes.clone())?
        }
    };
    let document = match content {
        Content::Document(document) => document,
        // No provider covers it, so it is plain JSON and needs no header.
        Content::Bytes(bytes) => return Ok(Document::parse(&contents.path, bytes, &root.rules.providers)?),
    };
    let is_error = |finding: &Finding| matches!(finding, Finding::Problem(problem) if problem.is_error());
    if document.findings().keys().any(is_error) {
        let problems = document.places(is_error).into_iter().filter_map(|(finding, place)| match finding {
            Finding::Problem(problem) => Some(place.mark(problem)),
            _ => None,
        });
        Error::unless_clean(problems.collect())?;
    }
    Ok(document)
}
