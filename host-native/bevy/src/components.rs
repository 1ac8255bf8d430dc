//! What a level says of each entity, and its way into the game's own components.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::de::DeserializeOwned;

/// Marks one of a level's entities.
#[derive(Clone, Component, Debug, Reflect)]
#[reflect(Component, Clone, Debug)]
pub struct LevelEntity {
    /// Its id, after those of the prefab instances that it is in, as in `house/lamp/bulb`.
    pub id: String,
    /// The JSON of each component that Bevy has no type for. A file in it is named from the project's root.
    pub components: BTreeMap<String, String>,
}

/// On the entity that a level spawns all the others under.
#[derive(Clone, Component, Debug, Default, Reflect)]
#[reflect(Component, Clone, Debug)]
pub struct LevelData {
    /// The level's clips, meshes and materials, by name.
    pub gltf: Handle<Gltf>,
    pub(crate) settings: Option<String>,
    pub(crate) resources: BTreeMap<String, String>,
}

impl LevelData {
    /// The level's `settings`, if it has any.
    pub fn settings<T: DeserializeOwned>(&self) -> Option<serde_json::Result<T>> {
        self.settings.as_deref().map(serde_json::from_str)
    }

    /// The document, such as a sound or a body, that a component's `resource` names.
    pub fn resource<T: DeserializeOwned>(&self, name: &str) -> Option<serde_json::Result<T>> {
        self.resources.get(name).map(|json| serde_json::from_str(json))
    }
}

/// Adds [`register_level_component`](Self::register_level_component) to `App`.
pub trait LevelApp {
    /// Gives a `T` to each entity that has the component `name` in its level. One that does not fit `T` is logged as an error.
    fn register_level_component<T: Component + DeserializeOwned>(&mut self, name: &'static str) -> &mut Self;
}

impl LevelApp for App {
    fn register_level_component<T: Component + DeserializeOwned>(&mut self, name: &'static str) -> &mut Self {
        self.add_observer(
            move |insert: On<Insert, LevelEntity>, entities: Query<&LevelEntity>, mut commands: Commands| {
                let Ok(entity) = entities.get(insert.entity) else { return };
                match entity.components.get(name).map(|json| serde_json::from_str::<T>(json)) {
                    Some(Ok(component)) => _ = commands.entity(insert.entity).try_insert(component),
                    Some(Err(cause)) => {
                        error!(
                            "the component `{name}` of `{}` is no {}: {cause}",
                            entity.id,
                            std::any::type_name::<T>()
                        );
                    }
                    None => {}
                }
            },
        )
    }
}
