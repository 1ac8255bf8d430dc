//! Levels in an app that has no window and no GPU.

use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, thread};

use bevy::asset::LoadState;
use bevy::asset::io::{AssetSourceBuilder, AssetSourceId};
use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::settings::WgpuSettings;
use bevy::render::sync_world::SyncWorldPlugin;
use bevy::winit::WinitPlugin;
use scenekeep::cook::{self, Target, TextureCodec};
use scenekeep::package::{Item, PackageInput, Settings, Writer};
use scenekeep::{Code, Disk, Options, host_path};
use scenekeep_bevy::{LevelApp, LevelData, LevelEntity, Packages, ScenekeepPlugin};
use serde_json::Value;

const WORLD: &str = "levels/main.world";

#[derive(Component, Debug, PartialEq, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
struct Landmark {
    title: String,
    survey_id: u64,
}

/// A folder with the courtyard in `game`.
fn courtyard() -> tempfile::TempDir {
    let scratch = tempfile::tempdir().unwrap();
    let project = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata/courtyard");
    copy(&project, &scratch.path().join("game"));
    scratch
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        match entry.file_type().unwrap().is_dir() {
            true => copy(&entry.path(), &to.join(entry.file_name())),
            false => _ = fs::copy(entry.path(), to.join(entry.file_name())).unwrap(),
        }
    }
}

fn replace(file: &Path, old: &str, new: &str) {
    let text = fs::read_to_string(file).unwrap();
    assert!(text.contains(old));
    fs::write(file, text.replace(old, new)).unwrap();
}

fn spawn(source: AssetSourceBuilder, level: &'static str) -> (App, Handle<WorldAsset>) {
    let render_creation = WgpuSettings { backends: None, ..default() }.into();
    let plugins = DefaultPlugins
        .set(AssetPlugin { watch_for_changes_override: Some(true), ..default() })
        .set(RenderPlugin { render_creation, ..default() });
    let mut app = App::new();
    app.register_asset_source(AssetSourceId::Default, source)
        .add_plugins((plugins.disable::<WinitPlugin>().disable::<LogPlugin>(), ScenekeepPlugin))
        // With no GPU, Bevy leaves this out, and then panics when a mesh is despawned.
        .add_plugins(SyncWorldPlugin)
        .register_level_component::<Landmark>("landmark");
    app.finish();
    app.cleanup();
    let level = app.world().resource::<AssetServer>().load(level);
    app.world_mut().spawn(WorldAssetRoot(level.clone()));
    (app, level)
}

#[track_caller]
fn until<T>(app: &mut App, find: impl Fn(&mut World) -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        app.update();
        if let Some(found) = find(app.world_mut()) {
            return found;
        }
        assert!(start.elapsed() < Duration::from_secs(60), "it never happened");
        thread::sleep(Duration::from_millis(20));
    }
}

fn by_id(world: &mut World, id: &str) -> Option<Entity> {
    world
        .query::<(Entity, &LevelEntity)>()
        .iter(world)
        .find(|(_, entity)| entity.id == id)
        .map(|(entity, _)| entity)
}

fn title(world: &mut World) -> Option<String> {
    world.query::<&Landmark>().single(world).ok().map(|landmark| landmark.title.clone())
}

#[test]
fn a_loose_level_spawns_and_follows_its_files() {
    let scratch = courtyard();
    let (mut app, _) = spawn(
        AssetSourceBuilder::platform_default(scratch.path().to_str().unwrap(), None),
        "game/levels/main.world",
    );
    until(&mut app, title);
    let world = app.world_mut();
    let [fountain, tower, bell, floodlight, camera, _] =
        ["fountain", "tower", "bell", "floodlight", "camera", "west-arcade/bay-3/lantern"]
            .map(|id| by_id(world, id).unwrap());
    let landmark = Landmark { title: "The old fountain".into(), survey_id: 9182379272246532361 };
    assert_eq!(world.get(fountain), Some(&landmark));
    assert_eq!(world.get::<ChildOf>(bell).unwrap().parent(), tower);
    assert_eq!(world.get::<Transform>(bell).unwrap().translation, Vec3::new(0.0, 9.15, 0.0));
    assert_eq!(world.get(floodlight), Some(&Visibility::Hidden));
    assert!(world.get::<Camera3d>(camera).is_some() && world.query::<&Mesh3d>().iter(world).count() > 50);
    let sun = world.query::<&DirectionalLight>().single(world).unwrap();
    assert_eq!((sun.color, sun.illuminance), (Color::linear_rgb(1.0, 0.83, 0.6), 4.5));

    let sound: Value =
        serde_json::from_str(&world.get::<LevelEntity>(bell).unwrap().components["sound"]).unwrap();
    let data = world.query::<&LevelData>().single(world).unwrap();
    let sound: Value = data.resource(sound["resource"].as_str().unwrap()).unwrap().unwrap();
    assert!(sound["clips"].to_string().contains("\"sounds/bell.wav\""), "{sound}");
    assert_eq!(data.settings::<Value>().unwrap().unwrap()["sky"][2], 0.9);
    assert!(world.resource::<Assets<Gltf>>().get(&data.gltf).unwrap().named_animations.contains_key("swing"));

    replace(&scratch.path().join("game").join(WORLD), "The old fountain", "The new fountain");
    until(&mut app, |world| title(world).filter(|title| title == "The new fountain"));
    replace(&scratch.path().join("game/materials/stone.material"), "0.85", "0.125");
    until(&mut app, |world| {
        let drawn = Vec::from_iter(
            world.query::<&MeshMaterial3d<StandardMaterial>>().iter(world).map(|material| material.id()),
        );
        let materials = world.resource::<Assets<StandardMaterial>>();
        drawn
            .into_iter()
            .filter_map(|id| materials.get(id))
            .find(|material| material.perceptual_roughness == 0.125)
            .map(drop)
    });
}

#[test]
fn a_level_loads_from_a_package_with_a_patch_and_an_add_on() {
    let scratch = courtyard();
    let path = |name: &str| scratch.path().join(name);
    let pack = |name, settings: Settings| {
        Disk::new().pack(path("game"), path(name), settings.prefix("/Game/"), Options::default())
    };
    let base = || PackageInput::File(host_path(path("1.0.skpack")).unwrap());
    pack("1.0.skpack", Settings::default()).unwrap();
    replace(&path("game/materials/stone.material"), "0.85", "0.125");
    pack("1.1.skpack", Settings::default().base(base())).unwrap();
    replace(&path("game").join(WORLD), "The old fountain", "The added fountain");
    pack("extra.skpack", Settings::default().without(base())).unwrap();

    // The patch comes last, and still wins only for what it changed.
    let packages = Packages::open(["1.0.skpack", "extra.skpack", "1.1.skpack"].map(path)).unwrap();
    let (mut app, _) = spawn(packages.into(), "Game/levels/main.world");
    assert_eq!(until(&mut app, title), "The added fountain");
    assert_eq!(Packages::open([path("1.1.skpack")]).unwrap_err().code, Code::MissingFile);
}

#[test]
fn a_level_that_lacks_a_model_fails_and_names_it() {
    let scratch = tempfile::tempdir().unwrap();
    let world = r#"{"format": "scenekeep.world", "version": 1, "id": "8f3e0c52-57a1-4d0e-9c1b-6d2f0b7a3e11",
        "entities": [{"id": "gate", "components": {"mesh": {"asset": "../models/gate.glb"}}}]}"#;
    let package = scratch.path().join("a.skpack");
    Disk::new().save_package(Writer::new().with(Item::new(WORLD.parse().unwrap(), world)), &package).unwrap();
    let error = failure(&package);
    assert!(error.contains("`models/gate.glb`") && error.contains("missing-file"), "{error}");
}

#[test]
fn a_package_for_another_target_says_which_to_use() {
    let scratch = courtyard();
    let web = cook::Settings::new(Target::Web).textures(TextureCodec::Keep);
    let desktop = cook::Settings::new(Target::Desktop).max_texture_size(16);
    for (name, cooking) in [("web.skpack", web), ("desktop.skpack", desktop)] {
        let package = scratch.path().join(name);
        let settings = Settings::default().cook(cooking);
        Disk::new().pack(scratch.path().join("game"), &package, settings, Options::default()).unwrap();
        let error = failure(&package);
        assert!(error.contains("pack it for `plain`."), "{error}");
    }
}

/// Why the package's level does not load.
fn failure(package: &Path) -> String {
    let (mut app, level) = spawn(Packages::open([package]).unwrap().into(), WORLD);
    until(&mut app, |world| match world.resource::<AssetServer>().load_state(&level) {
        LoadState::Failed(error) => Some(error.to_string()),
        _ => None,
    })
}
