//! An entity's animation, as glTF can hold it.

use super::Pose;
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
        let times = track
            .times()?
            .value()
            .items()
            .map(|time| Some(time.as_f64()? as f32))
            .collect::<Option<Vec<_>>>()?;
        let mut values = Vec::new();
        for key in track.values()?.value().items() {
            match property {
                Property::Rotation => values.extend(unit(Read::read(key)?).map(|number| number as f32)),
                _ => values.extend(<[f64; 3]>::read(key)?.map(|number| number as f32)),
            }
        }
        let is_stepped = track.interpolation() == Some(Interpolation::Step);
        let keys =
            Self { clip: track.clip().unwrap_or_default().into(), property, is_stepped, times, values };
        let in_order = *keys.times.first()? >= 0.0 && keys.times.is_sorted_by(|a, b| a < b);
        let is_finite = keys.times.iter().chain(&keys.values).all(|number| number.is_finite());
        (in_order && is_finite && keys.values.len() == keys.times.len() * keys.width()).then_some(keys)
    }

    /// Numbers in one value.
    pub fn width(&self) -> usize {
        if self.property == Property::Rotation { 4 } else { 3 }
    }
}

/// Each track of an entity, or `None` for one that glTF can't hold.
pub(super) fn tracks(entity: Entity<'_>) -> impl Iterator<Item = Option<Keys>> {
    let tracks = entity.components().and_then(|all| all.animation()?.tracks());
    tracks.into_iter().flat_map(|tracks| tracks.iter()).map(Keys::read)
}

/// Comparing poses takes time by the square of their number.
pub(super) const MAX_POSES: usize = 64;

/// The poses that an editor may leave an animated entity in, whose own is `rest`.
pub(super) fn first_keys(entity: Entity<'_>, rest: Pose) -> Vec<Pose> {
    let first = |keys: Keys| {
        let (mut pose, number) = (rest, |at: usize| f64::from(keys.values[at]));
        match keys.property {
            Property::Translation => pose.translation = std::array::from_fn(number),
            Property::Rotation => pose.rotation = std::array::from_fn(number),
            Property::Scale => pose.scale = std::array::from_fn(number),
        }
        pose
    };
    tracks(entity).flatten().take(MAX_POSES).map(first).collect()
}
