//! Cooking the images of a document.
//!
//! `slots` finds how each image is read, and a [`Recipe`] encodes it. No index changes: an image keeps its place, and
//! its textures name it through the extension that its new format needs.

mod recipe;
mod slots;

use std::collections::BTreeSet;

pub(crate) use recipe::{Codec, Recipe, VERSION};

use super::Settings;
use crate::gltf::{Document, Image, JsonBuf, List, object, passes};
use crate::hash::Digest;
use crate::limits::Limits;
use crate::problem::{Code, Error, Problem, Result, Severity};
use crate::task::{Output, Task};
use crate::texture;

const WEBP: &str = "EXT_texture_webp";
const BASIS: &str = "KHR_texture_basisu";
/// KHR_texture_basisu allows no other KTX2 than its own. This has the same form.
const BLOCKS: &str = "SCENEKEEP_texture_ktx2";

/// Which image each task replaces.
pub(crate) struct TexturePlan {
    images: Vec<usize>,
    /// Those whose KTX2 is Basis Universal.
    basis: BTreeSet<usize>,
    problems: Vec<Problem>,
}

/// Decides how to encode each image, and returns a task for each that may change.
pub(crate) fn plan(
    document: &Document,
    settings: &Settings,
    is_packaged: bool,
    limits: &Limits,
) -> Result<(TexturePlan, Vec<Task>)> {
    let (codec, max_size) = (Codec::of(settings, is_packaged)?, settings.max_texture_size);
    let (mut images, mut tasks, mut problems) = (Vec::new(), Vec::new(), Vec::new());
    let (mut basis, is_uniform) = (BTreeSet::new(), settings.images.is_empty());
    if document.count(List::Images) == 0 || codec == Codec::Source && max_size.is_none() && is_uniform {
        return Ok((TexturePlan { images, basis, problems }, tasks));
    }
    // A texture that offers several formats goes on offering each.
    let offers = document.items(List::Textures).map(|texture| Vec::from_iter(slots::sources(texture)));
    let alternatives: BTreeSet<_> = offers.filter(|sources| sources.len() > 1).flatten().collect();

    for (index, usage) in slots::usages(document).into_iter().enumerate() {
        let Some(image) = document.image(index) else {
            if usage.is_some() {
                let problem = Problem::error(
                    Code::Malformed,
                    "its bytes are no image",
                    "Save it again, or restore it.",
                );
                problems.push(locate(problem, document, index));
            }
            continue;
        };
        let own = if is_uniform { None } else { settings.images.get(&Digest::of(&image.bytes)) };
        let own = own.unwrap_or(settings);
        let (codec, max_size) = (Codec::of(own, is_packaged)?, own.max_texture_size);
        let codec = if alternatives.contains(&index) { Codec::Source } else { codec };
        basis.extend((codec == Codec::Basis).then_some(index));
        let can_decode = image.is_png_or_jpeg() || image.mime == "image/webp";
        let problem = match usage.filter(|_| can_decode) {
            Some(usage) => match Recipe::new(codec, usage, max_size).task(image.bytes, limits) {
                Ok(task) => {
                    images.extend(task.as_ref().map(|_| index));
                    tasks.extend(task);
                    None
                }
                Err(problem) => Some(problem),
            },
            None if can_decode => too_large(&image, max_size),
            None => not_decoded(&image, codec, max_size),
        };
        problems.extend(problem.map(|problem| locate(problem, document, index)));
    }
    Ok((TexturePlan { images, basis, problems: Error::unless_clean(problems)? }, tasks))
}

/// The note for an image of unknown use that is past the largest size.
fn too_large(image: &Image, max_size: Option<u32>) -> Option<Problem> {
    let (most, header) = (max_size?, texture::header(&image.bytes).ok()?);
    let message =
        format!("it stays at {} by {}, since not all of its uses are known", header.width, header.height);
    let note =
        Problem::new(Severity::Note, Code::Unsupported, message, "Scale it down yourself, if that is safe.");
    (header.width.max(header.height) > most).then_some(note)
}

/// The warning for an image that should change, and is a KTX2, an AVIF or a DDS.
fn not_decoded(image: &Image, codec: Codec, max_size: Option<u32>) -> Option<Problem> {
    let effect = match (codec, max_size) {
        (Codec::Portable, _) => "not every loader reads that",
        (_, Some(_)) => "it keeps its size",
        _ => return None,
    };
    let message = format!("it stays {}, which Scenekeep can't decode, and {effect}", image.mime);
    Some(Problem::warning(
        Code::Unsupported,
        message,
        "Cook from a model that has the PNG or JPEG that it was made from.",
    ))
}

/// The images of a level come from many files, so the name says more than the index.
fn locate(mut problem: Problem, document: &Document, index: usize) -> Problem {
    if problem.code == Code::Cancelled {
        return problem;
    }
    let name = document.item(List::Images, index).and_then(|image| {
        image.text("uri").filter(|uri| !uri.starts_with("data:")).or_else(|| image.text("name"))
    });
    let name = name.map_or_else(String::new, |name| format!(" (`{name}`)"));
    problem.message = format!("image {index}{name}: {}", problem.message);
    problem.at(format!("/images/{index}"))
}

impl TexturePlan {
    /// Puts the results of the tasks into the document, whose images and textures must not have changed since the plan.
    /// The old images' bytes stay in the buffer until it is packed again.
    pub fn apply(self, document: &mut Document, outputs: Vec<Result<Output>>) -> Result<Vec<Problem>> {
        let (mut problems, mut replacements) = (self.problems, Vec::new());
        for (index, output) in self.images.into_iter().zip(outputs) {
            let output = output
                .unwrap_or_else(|error| Output { problems: error.into_problems(), ..Output::default() });
            problems.extend(output.problems.into_iter().map(|problem| locate(problem, document, index)));
            replacements.extend(Image::new(output.bytes, None).map(|image| (index, image)));
        }
        let problems = Error::unless_clean(problems)?;
        if replacements.is_empty() {
            return Ok(problems);
        }
        let mut extensions = vec![None; document.count(List::Images)];
        for (index, image) in &replacements {
            extensions[*index] = Some(match &*image.mime {
                "image/ktx2" if self.basis.contains(index) => Some(BASIS),
                "image/ktx2" => Some(BLOCKS),
                _ => image.extension(),
            });
        }
        replace_images(document, replacements);
        relink_textures(document, &extensions);
        Ok(problems)
    }
}

/// An image keeps its buffer view, unless it shares that, so that no unused view is left to hold the old bytes.
fn replace_images(document: &mut Document, replacements: Vec<(usize, Image)>) {
    passes::embed_images(document);
    let views: Vec<_> = document.items(List::Images).map(|image| image.index("bufferView")).collect();
    let mut users = vec![0; document.count(List::BufferViews)];
    views.iter().flatten().for_each(|view| users[*view] += 1);
    for (index, Image { bytes, mime }) in replacements {
        let Some(mut view) = views[index] else { continue };
        users[view] -= 1;
        if users[view] > 0 {
            view = document.add_view(bytes);
        } else {
            let (length, (buffer, offset)) = (bytes.len(), document.append(bytes, 0));
            let json = &mut document.items_mut(List::BufferViews)[view];
            json.set("buffer", buffer);
            json.set("byteOffset", offset);
            json.set("byteLength", length);
        }
        let json = &mut document.items_mut(List::Images)[index];
        json.set("bufferView", view);
        json.set("mimeType", mime);
    }
}

/// Has each texture name its image in the right place. `extensions` has, for each image that was replaced, the one that
/// it needs now.
fn relink_textures(document: &mut Document, extensions: &[Option<Option<&'static str>>]) {
    let (mut required, mut had_webp) = (BTreeSet::new(), false);
    for texture in document.items_mut(List::Textures) {
        let [source] = Vec::from_iter(slots::sources(texture.view()))[..] else { continue };
        let Some(&Some(extension)) = extensions.get(source) else { continue };
        let mut payloads = texture.remove("extensions").unwrap_or_default();
        had_webp |= payloads.view().get(WEBP).is_some();
        payloads.members_mut().retain(|(_, payload)| payload.view().get("source").is_none());
        if let Some(name) = extension {
            payloads.set(name, object! { "source": source });
            required.insert(name);
        }
        texture.set("source", extension.is_none().then_some(source));
        texture.set("extensions", JsonBuf::unless_empty(payloads));
    }
    if had_webp && document.items(List::Textures).all(|texture| texture.extension(WEBP).is_none()) {
        passes::remove_extensions(document, &BTreeSet::from([WEBP]));
    }
    document.require_extensions(required);
}
