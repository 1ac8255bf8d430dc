//! Shows the courtyard from a package and its patch, which must be in the working folder.

use bevy::{asset::io::AssetSourceId, camera::Exposure, prelude::*};
use scenekeep_bevy::{LevelApp, Packages, ScenekeepPlugin};

#[derive(Component, serde::Deserialize)]
struct Landmark {
    title: String,
}

fn main() -> Result<AppExit> {
    let packages = Packages::open(["1.0.skpack", "1.1.skpack"])?;
    Ok(App::new()
        .register_asset_source(AssetSourceId::Default, packages.into())
        .add_plugins((DefaultPlugins, ScenekeepPlugin))
        .register_level_component::<Landmark>("landmark")
        .insert_resource(GlobalAmbientLight { brightness: 0.6, ..default() })
        .add_systems(Startup, |mut commands: Commands, assets: Res<AssetServer>| {
            commands.spawn(WorldAssetRoot(assets.load("levels/main.world")));
        })
        .add_observer(|camera: On<Add, Camera3d>, mut commands: Commands| {
            commands.entity(camera.entity).insert(Exposure { ev100: 0.0 }); // The level's sun has 4.5 lux.
        })
        .add_observer(|added: On<Add, Landmark>, landmarks: Query<&Landmark>| -> Result {
            info!("Found {}", landmarks.get(added.entity)?.title);
            Ok(())
        })
        .run())
}
