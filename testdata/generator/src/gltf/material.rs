//! Paints as glTF materials.

use gltf_json::image::MimeType;
use gltf_json::material::{PbrBaseColorFactor, PbrMetallicRoughness, StrengthFactor};
use gltf_json::texture::Info;
use gltf_json::{Image, Index, Material, Texture};

use super::Model;
use crate::paint::{Paint, Pattern};
use crate::textures;

impl Model {
    pub(super) fn material(&mut self, paint: Paint) -> Index<Material> {
        let known = self.root.materials.iter().position(|known| known.name.as_deref() == Some(paint.name));
        if let Some(index) = known {
            return Index::new(index as u32);
        }
        let [red, green, blue] = paint.color;
        let texture = paint.pattern.map(|pattern| self.texture(pattern));
        self.root.push(Material {
            name: Some(paint.name.into()),
            // Cloth is the only surface with no thickness.
            double_sided: paint.pattern == Some(Pattern::Emblem),
            pbr_metallic_roughness: PbrMetallicRoughness {
                base_color_factor: PbrBaseColorFactor([red, green, blue, 1.0]),
                base_color_texture: texture,
                metallic_factor: StrengthFactor(paint.metallic),
                roughness_factor: StrengthFactor(paint.roughness),
                ..PbrMetallicRoughness::default()
            },
            ..Material::default()
        })
    }

    /// One pattern is a shared file and the other is embedded, because real kits have both.
    fn texture(&mut self, pattern: Pattern) -> Info {
        let (uri, buffer_view) = match pattern {
            Pattern::CutStone => (Some("../textures/cut%20stone.png".into()), None),
            Pattern::Emblem => (None, Some(self.view(&textures::emblem(), None))),
        };
        let mime_type = Some(MimeType("image/png".into()));
        let source =
            self.root.push(Image { uri, buffer_view, mime_type, name: None, extensions: None, extras: None });
        let index =
            self.root.push(Texture { source, sampler: None, name: None, extensions: None, extras: None });
        Info { index, tex_coord: 0, extensions: None, extras: None }
    }
}
