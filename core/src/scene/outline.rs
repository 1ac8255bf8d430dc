//! An entity read in one pass. Looking up each component in turn took a quarter of the time of a large export.

use super::Pose;
use crate::json::{Type, Value};

/// Which of the components that are drawn an entity has.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Outline {
    pub is_hidden: bool,
    pub has_parent: bool,
    pub mesh: bool,
    pub material: bool,
    pub prefab: bool,
    pub appearance: bool,
    pub terrain: bool,
    pub light: bool,
    pub camera: bool,
    pub animation: bool,
}

impl Outline {
    pub fn read(entity: Value<'_>) -> (Self, Pose) {
        let (mut outline, mut pose) = (Self::default(), Pose::default());
        for (key, value) in entity.members() {
            match &*key {
                "visible" => outline.is_hidden = value.as_bool() == Some(false),
                "parent" => outline.has_parent = value.type_of() == Type::String,
                "components" => {
                    for (name, component) in value.members().filter(|(_, it)| it.type_of() == Type::Object) {
                        match &*name {
                            "transform" => pose = Pose::read(component),
                            "mesh" => outline.mesh = true,
                            "material" => outline.material = true,
                            "prefab" => outline.prefab = true,
                            "appearance" => outline.appearance = true,
                            "terrain" => outline.terrain = true,
                            "light" => outline.light = true,
                            "camera" => outline.camera = true,
                            "animation" => outline.animation = true,
                            _ => {}
                        }
                    }
                }
                _ => {}
            }
        }
        (outline, pose)
    }

    pub fn has_optic(self) -> bool {
        self.light || self.camera
    }
}
