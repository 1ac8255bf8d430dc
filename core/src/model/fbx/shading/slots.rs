//! Reading a material's slots.
//!
//! A map takes the place of its slot's colour or value. A weight beside a colour multiplies either.

use glam::DVec3;
use ufbx::MaterialMap;

use crate::model::fbx::load::number;
use crate::model::material::{Channel, Input, Map};

pub(super) fn value(slot: &MaterialMap) -> Option<f64> {
    Some(slot.value_vec4.x).filter(|number| slot.has_value && number.is_finite())
}

pub(super) fn rgb(slot: &MaterialMap) -> Option<DVec3> {
    let ufbx::Vec4 { x, y, z, .. } = slot.value_vec4;
    let color = if slot.value_components == 1 { DVec3::splat(x) } else { DVec3::new(x, y, z) };
    Some(color).filter(|color| slot.has_value && color.is_finite())
}

/// The colour of a slot that has no map. Beside one it is a leftover, and often black.
pub(super) fn plain_rgb(slot: &MaterialMap) -> Option<DVec3> {
    rgb(slot).filter(|_| texture(slot).is_none())
}

pub(super) fn is_positive(slot: &MaterialMap) -> bool {
    value(slot).is_some_and(|number| number > 0.0)
}

fn texture(slot: &MaterialMap) -> Option<&ufbx::Texture> {
    slot.texture.as_deref().filter(|_| slot.texture_enabled)
}

/// Reads the slots of one material.
pub(super) struct Reader<'a, 'maps> {
    pub scene: &'a ufbx::Scene,
    pub material: &'a ufbx::Material,
    pub maps: &'maps mut dyn FnMut(&'a ufbx::Texture) -> Option<Map>,
}

impl<'a> Reader<'a, '_> {
    pub fn map(&mut self, slot: &'a MaterialMap) -> Option<Map> {
        (self.maps)(texture(slot)?)
    }

    /// A property that ufbx has no slot for.
    pub fn number(&self, name: &str) -> Option<f64> {
        number(&self.material.element, name)
    }

    /// The same, among the parameters of 3ds Max's Physical Material and OpenPBR.
    pub fn physical(&self, name: &str) -> Option<f64> {
        self.number(&format!("3dsMax|Parameters|{name}"))
    }

    /// The colour in a property that ufbx has no slot for.
    pub fn color(&self, name: &str) -> Option<DVec3> {
        let ufbx::Vec4 { x, y, z, .. } = self.material.element.props.find_prop(name)?.value_vec4;
        Some(DVec3::new(x, y, z)).filter(|color| color.is_finite())
    }

    /// The map in a property that ufbx has no slot for.
    pub fn named_map(&mut self, name: &str) -> Option<Map> {
        (self.maps)(ufbx::find_prop_texture(self.material, name)?)
    }

    pub fn scalar(&mut self, slot: &'a MaterialMap, default: f64) -> Input<f64> {
        Input { value: value(slot).unwrap_or(default), map: self.map(slot) }
    }

    pub fn roughness(
        &mut self,
        roughness: &'a MaterialMap,
        gloss: &'a MaterialMap,
        default: f64,
    ) -> Input<f64> {
        let gloss_map = self.map(gloss).map(|map| Map { levels: [1.0, 0.0], ..map });
        let value = value(roughness).or(value(gloss).map(|gloss| 1.0 - gloss)).unwrap_or(default);
        Input { value, map: gloss_map.or_else(|| self.map(roughness)) }
    }

    /// A colour times its weight. A map of the weight counts only if the colour has none.
    pub fn weighted(
        &mut self,
        color: &'a MaterialMap,
        weight: &'a MaterialMap,
        default: f64,
    ) -> Input<[f64; 3]> {
        let (plain, factor) = (rgb(color).unwrap_or(DVec3::splat(default)), value(weight).unwrap_or(1.0));
        let factor = if texture(weight).is_some() { 1.0 } else { factor };
        let map = match texture(color) {
            Some(_) => self.map(color).map(|map| Map { tint: [factor; 3], ..map }),
            None => self.map(weight).map(|map| Map { tint: plain.into(), ..map }),
        };
        // The colour beside a map is a leftover. Should the map be missing, a surface must not go black, nor glow.
        let is_misleading = texture(color).is_some() && (default == 0.0 || plain == DVec3::ZERO);
        Input { value: (if is_misleading { DVec3::splat(default) } else { plain } * factor).into(), map }
    }

    pub fn opacity(&mut self, slots: &[&'a MaterialMap], value: f64) -> Input<f64> {
        let Some(slot) = slots.iter().find(|slot| texture(slot).is_some()) else { return value.into() };
        let map = self.map(slot).map(|map| match map.channel {
            Channel::Luminance => Map { channel: Channel::AlphaOrLuminance, ..map },
            _ => map,
        });
        Input { value: 1.0, map }
    }
}
