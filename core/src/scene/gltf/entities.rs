//! Walks a scene, and adds what each entity draws, lights and animates to the document.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::builder::SceneBuilder;
use super::instancer::{Instancer, Placed, Plan};
use super::materials::add_materials;
use super::nodes::{self, NodeLinks};
use super::placement::MaterialOverrides;
use super::prepared::PreparedModel;
use crate::gltf::animation::AnimationBuilder;
use crate::gltf::camera::Projection;
use crate::gltf::light::{PunctualLight, node_extensions};
use crate::gltf::{Document, JsonBuf, List, object};
use crate::json::Value;
use crate::limits::Limit;
use crate::model::Model;
use crate::parallel;
use crate::path::ProjectPath;
use crate::problem::Problem;
use crate::scene::format::stem;
use crate::scene::resolved::{Drawing, ModelPart, Node, Scene};
use crate::scene::sources::Sources;
use crate::scene::tracks::tracks;
use crate::scene::{record, shapes};

/// The components that glTF has a place for.
pub(super) const CARRIED: [&str; 9] =
    ["transform", "mesh", "material", "prefab", "light", "camera", "animation", "appearance", "terrain"];

/// Where that goes which glTF has no place for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Uncarried {
    /// Into the record.
    Recorded,
    /// Into the nodes' records, but not the scene's, which is as long as the world.
    RecordedInNodes,
    /// Nowhere, since the caller adds it as [`GameData`](super::GameData) or has no use for it.
    Ignored,
    /// Nowhere, with warnings.
    Dropped,
}

/// What makes two drawings the same geometry.
#[derive(PartialEq, Eq, Hash)]
enum GeometryKey<'a> {
    Model(&'a ProjectPath),
    Shape(&'static str, [u64; 3]),
    Terrain(Option<&'a ProjectPath>, [u64; 3]),
}

struct Walker<'a> {
    sources: Sources<'a>,
    source: &'a ProjectPath,
    uncarried: Uncarried,
    output: SceneBuilder,
    /// `None` for what could not be read.
    instancers: FxHashMap<GeometryKey<'a>, Option<Instancer>>,
    clips: BTreeMap<String, AnimationBuilder>,
}

/// Returns `scene`, which is that of the world or prefab at `source`, as a document that is ready to be serialised.
pub(crate) fn build_document(
    sources: Sources<'_>,
    source: &ProjectPath,
    scene: Scene,
    uncarried: Uncarried,
    problems: &mut Vec<Problem>,
) -> Result<Document, Problem> {
    let (output, instancers, clips) = Default::default();
    let mut walker = Walker { sources, source, uncarried, output, instancers, clips };
    let walked = walker.walk(&scene);
    let Walker { mut output, instancers, .. } = walker;
    drop(instancers);
    parallel::discard(scene);
    problems.append(&mut output.problems);
    problems.extend(std::mem::take(&mut output.losses).into_problems(source));
    walked.map(|()| output.finish())
}

fn geometry_of(drawing: &Drawing) -> (GeometryKey<'_>, ModelPart) {
    match drawing {
        Drawing::Model { path, part, .. } => (GeometryKey::Model(path), *part),
        Drawing::Shape { shape, size } => {
            (GeometryKey::Shape(shape.as_str(), size.map(f64::to_bits)), ModelPart::Mesh(0))
        }
        Drawing::Terrain { heightmap, size, .. } => {
            (GeometryKey::Terrain(heightmap.as_ref(), size.map(f64::to_bits)), ModelPart::Mesh(0))
        }
    }
}

/// Reads or generates what the document at `source` draws.
fn model_of(drawing: &Drawing, sources: Sources<'_>, source: &ProjectPath) -> Result<Model, Problem> {
    match drawing {
        Drawing::Model { path, .. } => sources.model(path),
        Drawing::Shape { shape, size } => Ok(shapes::shape(*shape, *size, source)),
        Drawing::Terrain { heightmap, size, .. } => {
            let path = heightmap.as_ref().unwrap_or(source);
            let bytes = heightmap.as_ref().map(|path| sources.bytes(path)).transpose()?;
            shapes::terrain(bytes.as_deref(), *size, path, sources.limits())
                .map_err(|problem| problem.in_file(path))
        }
    }
}

impl<'a> Walker<'a> {
    fn with_record(&self) -> bool {
        matches!(self.uncarried, Uncarried::Recorded | Uncarried::RecordedInNodes)
    }

    fn walk(&mut self, scene: &'a Scene) -> Result<(), Problem> {
        // Everything is read, checked and counted first, so that nothing is half placed and no refusal comes late.
        let plans: Vec<_> =
            scene.nodes.iter().flat_map(|node| &node.drawings).map(|drawing| self.plan(drawing)).collect();
        let sum = |of: fn(&Plan) -> u64| plans.iter().flatten().map(of).fold(0, u64::saturating_add);
        let (count, limits) =
            (sum(|plan| plan.nodes).saturating_add(scene.nodes.len() as u64), self.sources.limits());
        limits.allow(Limit::Entities, count, "nodes, with prefabs and models expanded,")?;
        limits.allow(Limit::DecodedBytes, sum(|plan| plan.bytes), "bytes of nodes and animations")?;

        add_materials(&scene.materials, self.sources, &mut self.output);
        let (mut links, mut roots) = (vec![NodeLinks::default(); scene.nodes.len()], Vec::new());
        for (index, node) in scene.nodes.iter().enumerate() {
            node.parent.map_or(&mut roots, |parent| &mut links[parent].children).push(index);
        }
        let slots = self.output.gltf.items_mut(List::Nodes);
        slots.reserve_exact(count as usize);
        slots.resize(scene.nodes.len(), JsonBuf::Absent);
        let mut plans = plans.into_iter();
        for (index, (node, links)) in scene.nodes.iter().zip(&mut links).enumerate() {
            self.draw(node, &mut plans, links);
            if node.summary.has_light_or_camera() || node.summary.is_hidden {
                links.rest = Some(self.camera_and_extensions(node).into());
            }
            if node.summary.animation {
                self.animate(index, node);
            }
        }
        let document = record::portable(self.sources.graph, self.source)?;
        let document = document.root();
        let nodes = nodes::serialize(scene, &links, self.with_record().then_some(document));
        drop(links);
        for (slot, node) in self.output.gltf.items_mut(List::Nodes).iter_mut().zip(nodes) {
            *slot = node;
        }
        for animation in
            std::mem::take(&mut self.clips).into_iter().filter_map(|(name, clip)| clip.finish(&name))
        {
            self.output.gltf.push(List::Animations, animation);
        }

        let mut json = self.output.scene.take().unwrap_or_default();
        json.set(
            "name",
            document.get("name").and_then(Value::as_str).as_deref().unwrap_or(stem(self.source.name())),
        );
        json.set("nodes", JsonBuf::from(roots).unless_empty());
        if self.uncarried == Uncarried::Recorded {
            json = record::with_scene_extras(&json, scene, document, self.source, self.sources)?;
        } else if self.uncarried == Uncarried::Dropped {
            self.note_unrecorded(scene, document);
        }
        let index = self.output.gltf.push(List::Scenes, json);
        self.output.gltf.root_mut().set("scene", index);
        Ok(())
    }

    /// Lists what only the record would have held.
    fn note_unrecorded(&mut self, scene: &Scene, document: Value<'_>) {
        let hint = "To read the world back, convert to glb or gltf with the record.";
        for node in &scene.nodes {
            let components = node.entity().components().into_iter().flat_map(|all| all.value().members());
            for (name, _) in
                components.filter(|(name, value)| !CARRIED.contains(&&**name) && !value.is_null())
            {
                self.output.losses.add(&format!("the component `{name}` is left out"), hint, &node.id);
            }
        }
        for key in ["settings", "extensions"] {
            for (name, _) in document.get(key).into_iter().flat_map(Value::members) {
                self.output.losses.add(&format!("the document's `{key}` are left out"), hint, &name);
            }
        }
    }

    fn plan(&mut self, drawing: &'a Drawing) -> Option<Plan> {
        let with_record = self.with_record();
        let ((geometry, part), sources, output) = (geometry_of(drawing), self.sources, &mut self.output);
        let instancer = self.instancers.entry(geometry).or_insert_with(|| {
            let prepared = model_of(drawing, sources, self.source)
                .and_then(|model| PreparedModel::new(model, with_record, sources.limits(), output));
            prepared.map(Instancer::new).map_err(|problem| output.problems.push(problem)).ok()
        });
        instancer.as_mut()?.plan(part, &mut output.problems)
    }

    /// Places what a node draws.
    fn draw(
        &mut self,
        node: &'a Node,
        plans: &mut impl Iterator<Item = Option<Plan>>,
        links: &mut NodeLinks,
    ) {
        for (drawing, plan) in node.drawings.iter().zip(plans) {
            match plan.and_then(|plan| self.place(node, drawing, plan)) {
                Some(Placed::Children(parts)) if links.children.is_empty() => links.children = parts,
                Some(Placed::Children(parts)) => links.children.extend(parts),
                Some(Placed::Mesh(mesh)) if links.mesh.is_none() => links.mesh = Some(mesh),
                Some(Placed::Mesh(mesh)) => {
                    let extras = self.with_record().then(|| object! { (record::KEY): record::of_part(None) });
                    links
                        .children
                        .push(self.output.gltf.push(List::Nodes, object! { "mesh": mesh, "extras": extras }));
                }
                None => {}
            }
        }
    }

    fn place(&mut self, node: &Node, drawing: &'a Drawing, plan: Plan) -> Option<Placed> {
        let instancer = self.instancers.get_mut(&geometry_of(drawing).0)?.as_mut()?;
        let mut overrides = MaterialOverrides { all: node.material, by_name: BTreeMap::new() };
        match drawing {
            _ if node.material.is_some() => {}
            Drawing::Model { materials, path, .. } => {
                for name in materials.keys().filter(|name| !instancer.has_material(name)) {
                    let what = format!("`{path}` has no material `{name}` for an appearance to replace");
                    self.output.losses.add(&what, "Correct the name in the appearance.", &node.id);
                }
                overrides.by_name = materials.clone();
            }
            Drawing::Terrain { layers, .. } => {
                overrides.all = layers.first().and_then(|layer| layer.material);
                if layers.len() > 1 {
                    let what = "materials can't be blended there, so a terrain shows only its bottom layer";
                    let hint = "To see the others there, bake them into that layer's texture.";
                    self.output.losses.add(what, hint, &node.id);
                }
            }
            Drawing::Shape { .. } => {}
        }
        Some(instancer.place(plan, overrides, &node.id, &mut self.output))
    }

    /// Adds a node's camera and light, and returns the members that point to those or hide it.
    fn camera_and_extensions(&mut self, node: &Node) -> JsonBuf {
        let mut add = |list, (json, is_changed)| {
            if is_changed {
                let what = "lights or cameras have values that glTF does not allow, and got the nearest or the default";
                self.output.losses.add(
                    what,
                    "Keep angles, distances and colours within their ranges.",
                    &node.id,
                );
            }
            self.output.gltf.push(list, json)
        };
        let components = node.entity().components();
        let camera = components.and_then(|all| all.camera());
        let camera = camera.map(|camera| add(List::Cameras, Projection::from(camera).to_json()));
        let light = components.and_then(|all| all.light());
        let light = light.map(|light| add(List::Lights, PunctualLight::from(light).to_json()));
        let extensions = node_extensions(&mut self.output.gltf, light, node.summary.is_hidden);
        object! { "camera": camera, "extensions": extensions }
    }

    fn animate(&mut self, index: usize, node: &Node) {
        let mut taken = Vec::new();
        for keys in tracks(node.entity()) {
            let Some(keys) = keys.filter(|keys| !taken.contains(&(keys.clip.clone(), keys.property))) else {
                let what = "tracks are left out that have no valid keys, or repeat a property of their clip";
                self.output.losses.add(what, "Correct or remove them.", &node.id);
                continue;
            };
            let accessors =
                [self.output.floats(&keys.times, 1), self.output.floats(&keys.values, keys.width())];
            let interpolation = if keys.is_stepped { "STEP" } else { "LINEAR" };
            let clip = self.clips.entry(keys.clip.clone()).or_default();
            clip.add_channel(index, keys.property.as_str(), accessors, Some(interpolation));
            taken.push((keys.clip, keys.property));
        }
    }
}
