//! An entity's animation, as glTF can hold it.

use crate::document::{Entity, Interpolation, Property, Read, Track};
use crate::model::pose::unit;

/// The keys of one track, in 32 bits.
pub(super) struct Keys {
    pub clip: String,
    pub property: Property,
    pub is_stepped: bool,
    pub times: Vec<f32>,
    pub values: Vec<f32>,
}

impl Keys {
    fn read(track: Track<'_>) -> Option<Self> {
        let property = track.property()?;
        let times =
            track.times()?.value().items().map(|it| Some(it.as_f64()? as f32)).collect::<Option<Vec<_>>>()?;
        let mut values = Vec::new();
        for key in track.values()?.value().items() {
            match property {
                Property::Rotation => values.extend(unit(Read::read(key)?).map(|it| it as f32)),
                _ => values.extend(<[f64; 3]>::read(key)?.map(|it| it as f32)),
            }
        }
        let is_stepped = track.interpolation() == Some(Interpolation::Step);
        let keys =
            Self { clip: track.clip().unwrap_or_default().into(), property, is_stepped, times, values };
        let in_order = *keys.times.first()? >= 0.0 && keys.times.is_sorted_by(|a, b| a < b);
        let is_finite = keys.times.iter().chain(&keys.values).all(|it| it.is_finite());
        (in_order && is_finite && keys.values.len() == keys.times.len() * keys.width()).then_some(keys)
    }

    /// Numbers in one value.
    pub fn width(&self) -> usize {
        if self.property == Property::Rotation { 4 } else { 3 }
    }
}

/// Each track of an entity, or `None` for one that glTF can't hold.
pub(super) fn tracks(entity: Entity<'_>) -> impl Iterator<Item = Option<Keys>> {
    let tracks = entity.components().and_then(|it| it.animation()?.tracks());
    tracks.into_iter().flat_map(|it| it.iter()).map(Keys::read)
}
