//! The files that an FBX names.

use ufbx::LoadOpts;

use super::load::load;
use super::names::file_name;
use crate::json::Place;
use crate::model::common;
use crate::path::has_suffix;
use crate::reference::{Role, Scan};

pub(crate) fn scan(bytes: &[u8], scan: &mut Scan<'_>) {
    let options = LoadOpts { ignore_geometry: true, ignore_animation: true, ..Default::default() };
    let scene = match load(bytes, options, scan.limits) {
        Ok(scene) => scene,
        Err(problem) => return scan.problem_in_bytes(problem),
    };
    let mut note = |name: &str, role| {
        if !name.is_empty() {
            scan.file_in_bytes(common::loose_reference(name, role), Place::default());
        }
    };
    for file in scene.texture_files.iter().filter(|file| file.content.is_empty()) {
        note(&file_name!(file), Role::File);
    }
    for clip in scene.audio_clips.iter().filter(|clip| clip.content.is_empty()) {
        note(&file_name!(clip), Role::File);
    }
    for cache in &scene.cache_files {
        let name = file_name!(cache);
        note(&name, if has_suffix(&name, ".xml") { Role::GeometryCache } else { Role::File });
    }
}
