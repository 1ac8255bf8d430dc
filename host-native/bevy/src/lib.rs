//! Scenekeep's levels and packages in Bevy.
//!
//! With [`ScenekeepPlugin`], a `.world` or a `.prefab` loads as a `WorldAsset` from any asset source. [`Packages`] is a
//! source, and [`LevelApp::register_level_component`] gives a level's other components to the game's own types.
//!
//! ```no_run
#![doc = include_str!("../examples/courtyard.rs")]
//! ```

mod components;
mod host;
mod loader;
mod packages;

use bevy::prelude::*;

pub use components::{LevelApp, LevelData, LevelEntity};
pub use packages::Packages;

/// Loads worlds and prefabs. It needs Bevy's `GltfPlugin`, which is among the default plug-ins.
///
/// Take a level's clips and materials from [`LevelData::gltf`]. Asked for a label such as `#Animation0`, Bevy may load and
/// spawn the level a second time.
#[derive(Clone, Copy, Debug, Default)]
pub struct ScenekeepPlugin;

impl Plugin for ScenekeepPlugin {
    fn build(&self, app: &mut App) {
        app.register_type::<LevelEntity>()
            .register_type::<LevelData>()
            .preregister_asset_loader::<loader::LevelLoader>(loader::EXTENSIONS);
    }

    // By now the renderer has said which texture formats it takes, and `GltfPlugin` has made its default sampler.
    fn cleanup(&self, app: &mut App) {
        let loader = loader::LevelLoader::new(app);
        app.register_asset_loader(loader);
    }
}
