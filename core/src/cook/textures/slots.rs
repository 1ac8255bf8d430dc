//! What a document reads from each of its images.

use crate::gltf::extensions::{Support, each_extension, support};
use crate::gltf::{Document, JsonRef, List, links};
use crate::texture::{Alpha, Role, Usage};

/// The filter that shows one texel as it is.
const NEAREST: usize = 9728;

/// What a material's slot reads.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Slot {
    /// A colour, and an alpha that the material's `alphaMode` gives a meaning.
    BaseColor,
    Color,
    Normal,
    Red,
    Channels,
    Alpha,
}

/// Those of glTF, and of the extensions `KHR_materials_*`.
fn slot(name: &str) -> Option<Slot> {
    Some(match name.strip_suffix("Texture")? {
        "baseColor" | "diffuse" => Slot::BaseColor,
        "emissive" | "sheenColor" | "specularColor" | "specularGlossiness" | "diffuseTransmissionColor" => {
            Slot::Color
        }
        "normal" | "clearcoatNormal" => Slot::Normal,
        "occlusion" | "clearcoat" | "transmission" | "iridescence" => Slot::Red,
        "metallicRoughness" | "clearcoatRoughness" | "thickness" | "iridescenceThickness" | "anisotropy" => {
            Slot::Channels
        }
        "specular" | "sheenRoughness" | "diffuseTransmission" => Slot::Alpha,
        _ => return None,
    })
}

/// Every use of a texture or of an image.
#[derive(Clone, Default)]
struct Uses {
    slots: Vec<(Slot, Alpha)>,
    is_nearest: bool,
    /// Something else reads it too, which may need any bit of it, or its format.
    is_unknown: bool,
}

impl Uses {
    fn usage(&self) -> Option<Usage> {
        let &(_, first) = self.slots.first().filter(|_| !self.is_unknown)?;
        let any = |wanted: &[Slot]| self.slots.iter().any(|(slot, _)| wanted.contains(slot));
        let only = |wanted: Slot| self.slots.iter().all(|(slot, _)| *slot == wanted);
        let role = match () {
            () if any(&[Slot::BaseColor, Slot::Color]) => Role::Color,
            () if only(Slot::Normal) => Role::Normal,
            () if only(Slot::Red) => Role::Red,
            () => Role::Data,
        };
        let alpha = self.slots.iter().fold(first, |shared, &(_, alpha)| match (shared, alpha) {
            _ if shared == alpha => alpha,
            (Alpha::Independent, _) | (_, Alpha::Independent) => Alpha::Independent,
            _ => Alpha::Blend,
        });
        let is_also_data = role == Role::Color && any(&[Slot::Normal, Slot::Red, Slot::Channels]);
        Some(Usage { role, alpha, is_nearest: self.is_nearest, is_also_data, may_hold_indices: false })
    }
}

/// The images that a texture can be loaded from: its `source`, and that of each of its extensions.
pub(super) fn sources(texture: JsonRef<'_>) -> impl Iterator<Item = usize> {
    let holders = [texture].into_iter().chain(texture.map("extensions").map(|(_, payload)| payload));
    holders.filter_map(|holder| holder.index("source"))
}

/// Returns the usage of each image, or `None` for one that is not read by known slots alone.
pub(super) fn usages(document: &Document) -> Vec<Option<Usage>> {
    let [mut textures, mut images] =
        [List::Textures, List::Images].map(|list| vec![Uses::default(); document.count(list)]);
    for material in document.items(List::Materials) {
        add_slots(material, &mut textures);
    }
    mark_other_links(document, &mut textures, &mut images);
    let is_unknown = |name: &str| support(name) != Some(Support::Renumbered);
    if document.root().list("extensionsUsed").filter_map(JsonRef::as_str).any(|name| is_unknown(&name)) {
        each_extension(document.root(), &mut |name, payload| {
            if is_unknown(name) {
                mark_likely_links(payload, None, &mut textures, &mut images);
            }
        });
    }
    let is_extended = |item: JsonRef<'_>| item.map("extensions").any(|(name, _)| is_unknown(&name));
    for (image, uses) in document.items(List::Images).zip(&mut images) {
        uses.is_unknown |= is_extended(image);
    }
    let samplers: Vec<_> = document.items(List::Samplers).collect();
    for (texture, uses) in document.items(List::Textures).zip(textures) {
        let sampler = texture.index("sampler").and_then(|sampler| samplers.get(sampler));
        let filters = ["magFilter", "minFilter"].map(|key| sampler.and_then(|sampler| sampler.index(key)));
        for source in sources(texture) {
            let Some(image) = images.get_mut(source) else { continue };
            image.slots.extend(&uses.slots);
            image.is_nearest |= filters.contains(&Some(NEAREST));
            image.is_unknown |= uses.is_unknown || is_extended(texture);
        }
    }
    images.iter().map(Uses::usage).collect()
}

fn add_slots(material: JsonRef<'_>, textures: &mut [Uses]) {
    let extensions = material.map("extensions").filter(|(name, _)| name.starts_with("KHR_materials_"));
    let own = [material].into_iter().chain(material.get("pbrMetallicRoughness"));
    for holder in own.chain(extensions.map(|(_, payload)| payload)) {
        for (name, info) in holder.members() {
            let uses = info.index("index").and_then(|index| textures.get_mut(index));
            let (Some(slot), Some(uses)) = (slot(&name), uses) else { continue };
            uses.slots.push((
                slot,
                if slot == Slot::BaseColor { alpha(material, holder) } else { Alpha::Independent },
            ));
        }
    }
}

/// What the alpha of the base colour does. `holder` has that texture and its factor.
fn alpha(material: JsonRef<'_>, holder: JsonRef<'_>) -> Alpha {
    match material.text("alphaMode").as_deref() {
        Some("BLEND") => Alpha::Blend,
        Some("MASK") => {
            let factor = holder.floats::<4>("baseColorFactor").or_else(|| holder.floats("diffuseFactor"));
            let cutoff =
                material.number("alphaCutoff").unwrap_or(0.5) / factor.map_or(1.0, |factor| factor[3]);
            match libm::ceil(cutoff * 255.0) as u8 {
                0 => Alpha::Independent,
                cutoff => Alpha::Mask(cutoff),
            }
        }
        _ => Alpha::Independent,
    }
}

/// Marks what has links other than those of the known slots: feature ids, metadata, lighting, and slots of the user's.
fn mark_other_links(document: &Document, textures: &mut [Uses], images: &mut [Uses]) {
    let mut counts = vec![0; textures.len()];
    for list in [List::Materials, List::Meshes, List::PropertyTextures, List::ImageBasedLights] {
        for item in document.items(list) {
            // The document is valid, so the walk can't fail.
            _ = links::visit(item, list, |link| {
                match (link.list, link.index) {
                    (List::Textures, Some(index)) if index < counts.len() => counts[index] += 1,
                    (List::Images, Some(index)) if index < images.len() => images[index].is_unknown = true,
                    _ => {}
                }
                Ok(())
            });
        }
    }
    textures.iter_mut().zip(counts).for_each(|(uses, links)| uses.is_unknown |= links > uses.slots.len());
}

/// Marks whatever an unknown extension may name, going by the names of its members. `list` is what `value` would be an
/// index into. A wrong guess only leaves an image as it was.
fn mark_likely_links(value: JsonRef<'_>, list: Option<List>, textures: &mut [Uses], images: &mut [Uses]) {
    if let (Some(list), Some(index)) = (list, value.as_index()) {
        let items = if list == List::Images { &mut *images } else { &mut *textures };
        items.get_mut(index).into_iter().for_each(|uses| uses.is_unknown = true);
    }
    for (key, child) in value.entries() {
        let key = key.to_ascii_lowercase();
        let has = |words: &[&str]| words.iter().any(|word| key.contains(word));
        let list = match () {
            () if key.is_empty() => list,
            () if key == "index" => list.or(Some(List::Textures)),
            () if has(&["texcoord", "vertex"]) => None,
            () if has(&["image", "source"]) => Some(List::Images),
            () if has(&["tex", "map", "lut"]) => Some(List::Textures),
            () => None,
        };
        mark_likely_links(child, list, textures, images);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `members` are those of a document whose one texture has its one image. `@` is a reference to that texture.
    #[track_caller]
    fn check(members: &str, expected: Option<(Role, Alpha)>) {
        let members = members.replace('@', r#"{"index": 0}"#);
        let json = format!(
            r#"{{"extensionsUsed": ["MY_own"], "images": [{{}}], "textures": [{{"source": 0}}], {members}}}"#
        );
        let usage = usages(&Document::parse(&json, &[]))[0];
        assert_eq!(usage.map(|usage| (usage.role, usage.alpha)), expected);
    }

    #[test]
    fn slots_give_the_role() {
        let role = |role| Some((role, Alpha::Independent));
        check(r#""materials": [{"emissiveTexture": @}]"#, role(Role::Color));
        check(r#""materials": [{"normalTexture": @}]"#, role(Role::Normal));
        check(r#""materials": [{"occlusionTexture": @}]"#, role(Role::Red));
        check(
            r#""materials": [{"occlusionTexture": @, "pbrMetallicRoughness": {"metallicRoughnessTexture": @}}]"#,
            role(Role::Data),
        );
        check(
            r#""materials": [{"extensions": {"KHR_materials_clearcoat": {"clearcoatNormalTexture": @}}}]"#,
            role(Role::Normal),
        );
        check(
            r#""materials": [{"normalTexture": @, "extensions": {"KHR_materials_specular": {"specularTexture": @}}}]"#,
            role(Role::Data),
        );
    }

    #[test]
    fn alpha_hides_colour_only_if_it_does_so_in_every_use() {
        let base = r#""pbrMetallicRoughness": {"baseColorTexture": @, "baseColorFactor": [1, 1, 1, 0.5]}"#;
        let mask = format!(r#"{{{base}, "alphaMode": "MASK", "alphaCutoff": 0.25}}"#);
        let color = |alpha| Some((Role::Color, alpha));
        check(&format!(r#""materials": [{mask}]"#), color(Alpha::Mask(128)));
        check(&format!(r#""materials": [{mask}, {{{base}, "alphaMode": "BLEND"}}]"#), color(Alpha::Blend));
        check(&format!(r#""materials": [{mask}, {{{base}}}]"#), color(Alpha::Independent));
    }

    #[test]
    fn an_image_that_anything_else_may_read_has_no_usage() {
        let known = r#""materials": [{"emissiveTexture": @}]"#;
        check(r#""materials": [{}]"#, None);
        check(
            r#""materials": [{"emissiveTexture": @, "extensions": {"MY_own": {"normalTexture": @}}}]"#,
            None,
        );
        check(&format!(r#"{known}, "extensions": {{"MY_own": {{"meta": {{"thumbnailImage": 0}}}}}}"#), None);
        check(&format!(r#"{known}, "nodes": [{{"extensions": {{"MY_own": {{"lightmaps": [0]}}}}}}]"#), None);
        check(
            &format!(
                r#"{known}, "extensions": {{"EXT_lights_image_based": {{"lights": [{{"specularImages": [[0]]}}]}}}}"#
            ),
            None,
        );
        check(
            &format!(r#"{known}, "extensions": {{"MY_own": {{"texCoord": 0, "node": 0}}}}"#),
            Some((Role::Color, Alpha::Independent)),
        );
    }
}
