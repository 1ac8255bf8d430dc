//! An entity read in one pass. Looking up each component in turn took a quarter of the time of a large export.

use super::Pose;
use crate::json::{Type, Value};

/// Which of the components that are drawn an entity has.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Summary {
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
    pub extras: bool,
}

impl Summary {
    pub fn read(entity: Value<'_>) -> (Self, Pose) {
        let (mut summary, mut pose) = (Self::default(), Pose::default());
        for (key, value) in entity.members() {
            match &*key {
                "visible" => summary.is_hidden = value.as_bool() == Some(false),
                "parent" => summary.has_parent = value.type_of() == Type::String,
                "components" => {
                    for (name, component) in
                        value.members().filter(|(_, value)| value.type_of() == Type::Object)
                    {
                        match &*name {
                            "transform" => pose = Pose::read(component.into()),
                            "mesh" => summary.mesh = true,
                            "material" => summary.material = true,
                            "prefab" => summary.prefab = true,
                            "appearance" => summary.appearance = true,
                            "terrain" => summary.terrain = true,
                            "light" => summary.light = true,
                            "camera" => summary.camera = true,
                            "animation" => summary.animation = true,
                            "extras" => summary.extras = true,
                            _ => {}
                        }
                    }
                }
                _ => {}
            }
        }
        (summary, pose)
    }

    pub fn has_light_or_camera(self) -> bool {
        self.light || self.camera
    }
}
