//! Applies the rules of the files that a cooked level or model holds, since those are not imported by themselves.

use std::collections::BTreeMap;

use bytes::Bytes;

use crate::cook::{self, Purpose, Target, TextureCodec};
use crate::gltf::{Document, Image, List, serialize};
use crate::hash::Digest;
use crate::import::cost::clip_names;
use crate::import::rules::Override;
use crate::import::targets::is_model;
use crate::import::texture::is_cookable;
use crate::import::{CookOptions, Source};
use crate::job::joined;
use crate::model::{or_in_file, pixels};
use crate::path::ProjectPath;
use crate::problem::{Problem, Result};
use crate::scene;

/// Returns `settings`, with those of each image that a rule gives others. An image that several files hold gets the largest size.
pub(super) fn with_images(source: &Source, mut settings: cook::Settings) -> cook::Settings {
    if !has_overrides(source) {
        return settings;
    }
    let files = source.files().iter().filter(|(path, _)| is_cookable(path));
    let files = Vec::from_iter(files.filter_map(|(path, bytes)| Some((digest_of(source, bytes)?, path))));
    let paths = BTreeMap::from_iter(files.iter().copied());

    let graph = source.project();
    let is_in_a_material =
        |path: &ProjectPath| graph.consumers(path).iter().any(|user| graph.document(user).is_some());
    let is_level = graph.document(source.path()).is_some();
    let direct = files.iter().filter(|(_, path)| !is_level || is_in_a_material(path));
    let mut uses = Vec::from_iter(direct.map(|(digest, path)| (*digest, vec![*path])));
    for model in models(source) {
        let Some(document) = read(source, model) else { continue };
        for image in (0..document.count(List::Images)).filter_map(|index| document.image(index)) {
            let digest = Digest::of(&image.bytes);
            uses.push((digest, paths.get(&digest).copied().into_iter().chain([model]).collect()));
        }
    }

    let size = |settings: &cook::Settings| settings.max_texture_size.unwrap_or(u32::MAX);
    let mut images = BTreeMap::new();
    for (digest, holders) in uses {
        let own = settings_of(source, &holders, &settings);
        if images.get(&digest).is_none_or(|other| size(other) < size(&own)) {
            images.insert(digest, own);
        }
    }
    settings.images = images;
    settings
}

/// If a level's models differ in what to simplify or which clips to keep, it takes that out of `settings`, and returns the level
/// with models that have been through it one by one.
pub(super) fn with_reduced_models(
    source: &Source,
    settings: &mut cook::Settings,
    problems: &mut Vec<Problem>,
) -> Result<Option<Source>> {
    let wanted = Vec::from_iter(models(source).map(|model| (model, settings_of(source, &[model], settings))));
    let simplifies = wanted.iter().any(|(_, own)| own.simplify != settings.simplify);
    let drops_clips = wanted.iter().any(|(_, own)| own.clips != settings.clips);
    if !simplifies && !drops_clips {
        return Ok(None);
    }
    settings.simplify.take_if(|_| simplifies);
    settings.clips.take_if(|_| drops_clips);
    let mut reduced = source.clone();
    for (model, own) in wanted {
        let mut alone = cook::Settings::new(Target::Plain).textures(TextureCodec::Keep);
        (alone.simplify, alone.clips) =
            (own.simplify.filter(|_| simplifies), own.clips.filter(|_| drops_clips));
        let changes = alone.simplify.is_some() || alone.clips.is_some();
        let Some(document) = changes.then(|| read(source, model)).flatten() else { continue };
        drop_unknown_clips(&mut alone, &document);
        let (prepared, _) = cook::prepare(document, &alone, Purpose::Packaged, source.limits())?;
        let (mut document, _, warnings) = prepared.finish(Vec::new())?;
        problems.extend(warnings.into_iter().map(|problem| or_in_file(problem, model)));
        reduced.files.insert(model.clone(), joined(&serialize::to_glb(&mut document)?));
    }
    Ok(Some(reduced))
}

/// One list of clips serves many models, so no model needs to have them all.
pub(super) fn drop_unknown_clips(settings: &mut cook::Settings, document: &Document) {
    if let Some(wanted) = &mut settings.clips {
        let names = clip_names(document);
        wanted.retain(|name| names.contains(name));
    }
}

fn has_overrides(source: &Source) -> bool {
    let own = source.overrides.get(source.path());
    source.overrides.values().any(|other| Some(other) != own)
}

/// The settings of what lies within all of `holders`, and so within `source`. Of their rules, the last in the plan wins.
fn settings_of(source: &Source, holders: &[&ProjectPath], outer: &cook::Settings) -> cook::Settings {
    let paths = holders.iter().copied().chain([source.path()]);
    let mut overrides: Vec<&Override> = paths.filter_map(|path| source.overrides.get(path)).collect();
    overrides.sort_by_key(|own| own.rule);
    let options =
        overrides.iter().fold(CookOptions::from(outer.clone()), |options, own| own.cook.or(&options));
    options.settings(options.target.unwrap_or(outer.target))
}

fn models(source: &Source) -> impl Iterator<Item = &ProjectPath> {
    source.files().keys().filter(move |path| is_model(path) && *path != source.path())
}

/// Whatever is wrong with the model is reported when its level is read.
fn read(source: &Source, model: &ProjectPath) -> Option<Document> {
    let read =
        scene::to_document(source.project(), model, source.files(), &cook::Settings::new(Target::Plain));
    read.ok().map(|(document, _)| document)
}

/// The digest that an image file has once it is in a glTF.
fn digest_of(source: &Source, file: &Bytes) -> Option<Digest> {
    let image =
        Image::new(file.clone(), None).or_else(|| pixels::to_png_or_jpeg(file.clone(), source.limits()).ok());
    image.map(|image| Digest::of(&image.bytes))
}
