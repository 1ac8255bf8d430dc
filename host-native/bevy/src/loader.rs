//! A level is flattened to a glTF in memory, which Bevy's own loader turns into meshes, materials, lights and clips.

use std::collections::BTreeMap;

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, LoadContext};
use bevy::gltf::extensions::GltfExtensionHandlers;
use bevy::gltf::{DefaultGltfImageSampler, GltfLoader, GltfLoaderSettings, GltfPlugin, GltfSceneExtras};
use bevy::image::CompressedImageFormatSupport;
use bevy::prelude::*;
use scenekeep::cook::{self, Target, TextureCodec};
use scenekeep::scene::{self, ConvertInput, Format, Output};
use scenekeep::{Bytes, Code, Entropy, HostPath, Moment, Options, Problem, Severity, Time};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::host::{SourceHost, TOP};
use crate::{LevelData, LevelEntity};

pub const EXTENSIONS: &[&str] = &["world", "prefab"];
/// A package does not say what it was cooked for, so this follows each error that its target could explain.
const OTHER_TARGET: &str =
    "If this was packed for `web` or `desktop`, which Bevy can't read, pack it for `plain`.";

#[derive(TypePath)]
pub struct LevelLoader {
    gltf: GltfLoader,
    assets: AssetServer,
    types: AppTypeRegistry,
}

impl LevelLoader {
    /// Its glTF loader is set up as the app's own is.
    pub fn new(app: &App) -> Self {
        let plugin =
            *app.get_added_plugins::<GltfPlugin>().first().expect("ScenekeepPlugin needs GltfPlugin");
        let world = app.world();
        let gltf = GltfLoader {
            supported_compressed_formats: world
                .get_resource::<CompressedImageFormatSupport>()
                .map(|support| support.0)
                .unwrap_or_default(),
            custom_vertex_attributes: plugin.custom_vertex_attributes.clone(),
            default_sampler: world.resource::<DefaultGltfImageSampler>().get_internal(),
            default_convert_coordinates: plugin.convert_coordinates,
            extensions: world.resource::<GltfExtensionHandlers>().0.clone(),
            default_skinned_mesh_bounds_policy: plugin.skinned_mesh_bounds_policy,
        };
        Self {
            gltf,
            assets: world.resource::<AssetServer>().clone(),
            types: world.resource::<AppTypeRegistry>().clone(),
        }
    }

    /// Returns the GLB of the level that is being loaded, whose text is `stored`.
    async fn flatten(&self, stored: Vec<u8>, context: &mut LoadContext<'_>) -> Result<Bytes> {
        let source = self.assets.get_source(context.path().source().clone_owned())?;
        let level = HostPath::new(TOP).join(&context.path().path().to_string_lossy().replace('\\', "/"));
        let mut host = SourceHost::new(source.reader(), context, (&level, stored));

        // A source may lack a descriptor or a manifest to mark the project's root. Then its top is the root.
        let folder = level.join("..");
        let root = host.run(scenekeep::project::find_root(folder.clone(), Options::default())).await;
        let is_marked = root != folder || host.has_root_file(&root).await;
        let cook = cook::Settings::new(Target::Plain).textures(TextureCodec::Keep).keep_hidden(true);
        let job = scene::convert(
            ConvertInput::File(level),
            Output::Unsaved(folder.join("level.glb")),
            scene::Settings::new(Format::Glb).cook(cook),
            Options::default().root(if is_marked { root } else { HostPath::new(TOP) }),
            // Nothing is saved, and no id is made.
            Moment { time: Time(0), entropy: Entropy([0; 16]) },
        );
        let converted = host.run(job).await.map_err(|error| {
            let errors = error.problems().iter().filter(|problem| problem.is_error());
            let advice = error.has(Code::Unsupported).then(|| OTHER_TARGET.into());
            Vec::from_iter(errors.map(describe).chain(advice)).join("\n")
        })?;
        for problem in converted.problems.iter().filter(|problem| problem.severity > Severity::Note) {
            warn!("{}", describe(problem));
        }
        Ok(converted.files[0].to_bytes())
    }
}

fn describe(problem: &Problem) -> String {
    format!("{problem} {}", problem.hint)
}

impl AssetLoader for LevelLoader {
    type Asset = WorldAsset;
    type Settings = GltfLoaderSettings;
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        settings: &GltfLoaderSettings,
        context: &mut LoadContext<'_>,
    ) -> Result<WorldAsset> {
        let mut stored = Vec::new();
        reader.read_to_end(&mut stored).await?;
        // A package may hold the level flattened already.
        let glb =
            if stored.starts_with(b"glTF") { stored.into() } else { self.flatten(stored, context).await? };
        let gltf = GltfLoader::load_gltf(&self.gltf, &glb, context, settings).await;
        let gltf =
            context.add_labeled_asset("Gltf", gltf.map_err(|error| format!("{error}\n{OTHER_TARGET}"))?);
        let scene = context
            .get_labeled(GltfAssetLabel::Scene(0).to_string())
            .and_then(|scene| scene.get::<WorldAsset>());
        let mut level = scene.ok_or("the level has no scene")?.clone_with(&self.types)?;
        mark_entities(&mut level.world, gltf);
        correct_lights(&mut level.world);
        Ok(level)
    }

    fn extensions(&self) -> &[&str] {
        EXTENSIONS
    }
}

type Members<'a> = BTreeMap<String, &'a RawValue>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct NodeExtras<'a> {
    entity_id: Option<String>,
    #[serde(default)]
    hidden: bool,
    #[serde(borrow, default)]
    components: Members<'a>,
}

#[derive(Default, Deserialize)]
struct SceneExtras<'a> {
    settings: Option<&'a RawValue>,
    #[serde(borrow, default)]
    resources: Members<'a>,
}

fn as_text(members: Members<'_>) -> BTreeMap<String, String> {
    members.into_iter().map(|(name, json)| (name, json.get().into())).collect()
}

/// Turns the extras that a cook writes into components. A model's own extras may be anything.
fn mark_entities(world: &mut World, gltf: Handle<Gltf>) {
    let nodes = Vec::from_iter(
        world.query::<(Entity, &GltfExtras)>().iter(world).map(|(node, extras)| (node, extras.value.clone())),
    );
    for (node, json) in nodes {
        let Ok(NodeExtras { entity_id, hidden, components }) = serde_json::from_str(&json) else { continue };
        if hidden {
            world.entity_mut(node).insert(Visibility::Hidden);
        }
        if let Some(id) = entity_id {
            world.entity_mut(node).insert(LevelEntity { id, components: as_text(components) });
        }
    }
    let mut tops =
        world.query_filtered::<(Entity, Option<&GltfSceneExtras>), (With<Transform>, Without<ChildOf>)>();
    let Some((top, extras)) = tops.iter(world).next() else { return };
    let extras = extras.and_then(|extras| serde_json::from_str(&extras.value).ok());
    let SceneExtras { settings, resources } = extras.unwrap_or_default();
    let data =
        LevelData { gltf, settings: settings.map(|json| json.get().into()), resources: as_text(resources) };
    world.entity_mut(top).insert(data);
}

/// Bevy's loader reads a light's colour as sRGB, where glTF's is linear, and makes a spot light as wide as its range.
fn correct_lights(world: &mut World) {
    let as_linear = |color: &mut Color| {
        if let Color::Srgba(Srgba { red, green, blue, .. }) = *color {
            *color = Color::linear_rgb(red, green, blue);
        }
    };
    world.query::<&mut DirectionalLight>().iter_mut(world).for_each(|mut light| as_linear(&mut light.color));
    world.query::<&mut PointLight>().iter_mut(world).for_each(|mut light| as_linear(&mut light.color));
    for mut light in world.query::<&mut SpotLight>().iter_mut(world) {
        as_linear(&mut light.color);
        light.radius = 0.0;
    }
}
