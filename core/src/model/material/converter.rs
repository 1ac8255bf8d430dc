//! A model's materials, each converted when a primitive first uses it.

use std::collections::{BTreeMap, BTreeSet};

use glam::DAffine2;
use rustc_hash::FxHashMap;

use super::conversion::Conversion;
use super::extensions;
use super::source::SourceMaterial;
use super::textures::Textures;
use crate::gltf::{Document, List};
use crate::limits::Limits;
use crate::model::not_carried;
use crate::problem::Problem;

/// A material in the document.
pub(crate) struct Converted {
    pub index: usize,
    /// The UV sets that a primitive must add to its own, for transforms that KHR_texture_transform can't hold. Each
    /// is one of its own, transformed.
    pub baked_uvs: Vec<(usize, DAffine2)>,
}

#[derive(Default)]
pub(crate) struct Converter {
    sources: Vec<SourceMaterial>,
    /// By the source's number, how many UV sets the primitive has, and whether it has normals.
    converted: FxHashMap<(usize, usize, bool), Converted>,
    /// By the source's number and the JSON, since most variants come out the same.
    written: BTreeMap<(usize, String), usize>,
    warnings: BTreeSet<(String, &'static str)>,
    textures: Textures,
}

impl Converter {
    pub fn push(&mut self, source: SourceMaterial, limits: &Limits) -> usize {
        self.textures.limits = *limits;
        self.sources.push(source);
        self.sources.len() - 1
    }

    /// Returns a material as a primitive with so many UV sets, and with or without normals, can use it.
    pub fn convert(
        &mut self,
        number: usize,
        uv_sets: usize,
        has_normals: bool,
        document: &mut Document,
    ) -> &Converted {
        self.converted.entry((number, uv_sets, has_normals)).or_insert_with(|| {
            let source = &self.sources[number];
            let mut conversion = Conversion {
                name: &source.name,
                uv_sets,
                has_normals,
                baked_uvs: Vec::new(),
                textures: &mut self.textures,
                warnings: &mut self.warnings,
                document,
            };
            let mut json = conversion.material(source);
            // glTF allows an unlit material no other extension.
            if !source.unlit {
                extensions::add(source, &mut conversion, &mut json);
            }
            let baked_uvs = conversion.baked_uvs;
            let known = self.written.entry((number, json.to_text()));
            let index = *known.or_insert_with(|| document.push(List::Materials, json));
            Converted { index, baked_uvs }
        })
    }

    /// Returns the index of each variant of a material that has been written.
    #[cfg(feature = "fbx")]
    pub fn indices(&self, number: usize) -> Vec<usize> {
        self.written
            .range((number, String::new())..(number + 1, String::new()))
            .map(|(_, index)| *index)
            .collect()
    }

    pub fn into_problems(self) -> impl Iterator<Item = Problem> {
        let warnings = self.warnings.into_iter().map(|(message, hint)| not_carried(message, hint));
        self.textures.problems.into_iter().chain(warnings)
    }
}
