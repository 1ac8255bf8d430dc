//! What materials ask of the meshes that they are drawn on.

use rustc_hash::FxHashSet;

use crate::gltf::{Document, JsonRef, List, links};

const NEAREST: usize = 9728;

/// A texture that repeats more often than this across a mesh would show 16-bit coordinates.
const MOST_REPEATS: f64 = 4.0;

/// What a material needs, or any of several.
#[derive(Clone, Copy, Default)]
pub(super) struct Needs {
    /// It is blended, so the order of triangles shows.
    pub triangle_order: bool,
    pub tangents: bool,
    pub texcoords: bool,
    /// The least change of a coordinate can show.
    pub exact_texcoords: bool,
}

impl std::ops::BitOrAssign for Needs {
    fn bitor_assign(&mut self, other: Self) {
        self.triangle_order |= other.triangle_order;
        self.tangents |= other.tangents;
        self.texcoords |= other.texcoords;
        self.exact_texcoords |= other.exact_texcoords;
    }
}

/// The needs of each material of a document.
pub(super) struct Materials(Vec<Needs>);

impl Materials {
    pub fn of(document: &Document) -> Self {
        let animated = animated_items(document);
        let needs_of = |(index, material): (usize, JsonRef<'_>)| {
            let mut needs = Needs {
                triangle_order: material.text("alphaMode").as_deref() == Some("BLEND"),
                exact_texcoords: animated.contains(&(List::Materials, index)),
                ..Needs::default()
            };
            scan(material, &mut needs);
            links::each(material, List::Materials, |list, texture| {
                let sampler =
                    || document.item(List::Samplers, document.item(list, texture)?.index("sampler")?);
                needs.texcoords |= list == List::Textures;
                needs.exact_texcoords |=
                    sampler().and_then(|sampler| sampler.index("magFilter")) == Some(NEAREST);
            });
            // Extras may describe the game's own shader, and a lower level of detail is another material.
            if material.get("extras").or(material.extension("MSFT_lod")).is_some() {
                (needs.tangents, needs.texcoords) = (true, true);
            }
            needs
        };
        Self(document.items(List::Materials).enumerate().map(needs_of).collect())
    }

    /// Those of a primitive's material and of its variants. If it has none, the game may give it any.
    pub fn needs(&self, primitive: JsonRef<'_>) -> Needs {
        let of = |holder: JsonRef<'_>| self.0.get(holder.index("material")?).copied();
        let mut needs =
            of(primitive).unwrap_or(Needs { tangents: true, texcoords: true, ..Needs::default() });
        let variants = primitive.extension("KHR_materials_variants").unwrap_or(JsonRef::ABSENT);
        variants.list("mappings").filter_map(of).for_each(|variant| needs |= variant);
        needs
    }
}

fn scan(value: JsonRef<'_>, needs: &mut Needs) {
    for (key, child) in value.members().filter(|(key, _)| key != "extras") {
        let key = key.to_ascii_lowercase();
        if ["normal", "bump", "anisotropy"].iter().any(|word| key.contains(word)) {
            // A loader makes any tangents that are missing from the coordinates.
            (needs.tangents, needs.texcoords) = (true, true);
        }
        if key == "khr_texture_transform" {
            let scale = child.floats::<2>("scale").unwrap_or_default();
            needs.exact_texcoords |= scale.iter().any(|factor| factor.abs() > MOST_REPEATS);
        }
        scan(child, needs);
    }
}

/// The items that KHR_animation_pointer animates.
pub(super) fn animated_items(document: &Document) -> FxHashSet<(List, usize)> {
    let mut animated = FxHashSet::default();
    let channels = document.items(List::Animations).flat_map(|clip| clip.list("channels"));
    for pointer in channels
        .filter_map(|channel| channel.get("target")?.extension("KHR_animation_pointer")?.text("pointer"))
    {
        if let Some((list, Some(index), _)) = links::split_pointer(&pointer) {
            animated.insert((list, index));
        }
    }
    animated
}
