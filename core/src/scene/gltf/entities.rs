//! A scene as glTF. Each of its nodes is the glTF node of the same number, and models hang below them.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::assembly::Assembly;
use super::copy::Dress;
use super::graft::{Graft, Placed, Plan};
use super::nodes::{self, Indices};
use super::stock::Stock;
use crate::json::{Json, Value, quote};
use crate::limits::Limit;
use crate::model::gltf::links::List;
use crate::model::gltf::optics::{self, Fitted};
use crate::model::gltf::template::push_indices;
use crate::model::text::{push_index, push_key, push_member, push_quoted};
use crate::parallel;
use crate::path::ProjectPath;
use crate::problem::Problem;
use crate::scene::format::stem;
use crate::scene::sources::Sources;
use crate::scene::tracks::tracks;
use crate::scene::{Drawing, ModelPart, Node, OutputFile, Scene, Settings, record, shapes};

/// The components that glTF has a place for.
const CARRIED: [&str; 9] =
    ["transform", "mesh", "material", "prefab", "light", "camera", "animation", "appearance", "terrain"];

/// What makes two drawings the same geometry.
#[derive(PartialEq, Eq, Hash)]
enum Geometry<'a> {
    Model(&'a ProjectPath),
    Shape(&'static str, [u64; 3]),
    Terrain(Option<&'a ProjectPath>, [u64; 3]),
}

struct Writer<'a> {
    sources: Sources<'a>,
    source: &'a ProjectPath,
    with_record: bool,
    assembly: Assembly,
    /// `None` for what could not be read.
    grafts: FxHashMap<Geometry<'a>, Option<Graft>>,
    /// The samplers and channels of each clip.
    clips: BTreeMap<String, (Vec<String>, Vec<String>)>,
}

pub(crate) fn write_scene(
    sources: Sources<'_>,
    source: &ProjectPath,
    scene: Scene,
    name: &str,
    settings: Settings,
    problems: &mut Vec<Problem>,
) -> Result<Vec<OutputFile>, Problem> {
    let (assembly, grafts, clips) = Default::default();
    let mut writer = Writer { sources, source, with_record: settings.record, assembly, grafts, clips };
    let written = writer.write(&scene);
    let Writer { mut assembly, grafts, .. } = writer;
    drop(grafts);
    parallel::discard(scene);
    problems.append(&mut assembly.problems);
    problems.extend(std::mem::take(&mut assembly.losses).into_problems(source));
    written.and_then(|()| assembly.finish(name, settings.format))
}

fn geometry_of(drawing: &Drawing) -> (Geometry<'_>, ModelPart) {
    match drawing {
        Drawing::Model { path, part, .. } => (Geometry::Model(path), *part),
        Drawing::Shape { shape, size } => {
            (Geometry::Shape(shape.as_str(), size.map(f64::to_bits)), ModelPart::Mesh(0))
        }
        Drawing::Terrain { heightmap, size, .. } => {
            (Geometry::Terrain(heightmap.as_ref(), size.map(f64::to_bits)), ModelPart::Mesh(0))
        }
    }
}

impl<'a> Writer<'a> {
    fn write(&mut self, scene: &'a Scene) -> Result<(), Problem> {
        // Everything is read, checked and counted first, so that nothing is half placed and no refusal comes late.
        let plans: Vec<_> =
            scene.nodes.iter().flat_map(|node| &node.drawings).map(|it| self.plan(it)).collect();
        let sum = |of: fn(&Plan) -> u64| plans.iter().flatten().map(of).fold(0, u64::saturating_add);
        let nodes = sum(|it| it.nodes).saturating_add(scene.nodes.len() as u64);
        self.sources.limits().allow(Limit::Entities, nodes, "nodes, with prefabs and models expanded,")?;
        self.sources.limits().allow(
            Limit::DecodedBytes,
            sum(|it| it.bytes),
            "bytes of nodes and animations",
        )?;

        self.assembly.add_surfaces(&scene.materials, self.sources);
        let (mut children, mut roots) = (vec![Vec::new(); scene.nodes.len()], Vec::new());
        for (at, node) in scene.nodes.iter().enumerate() {
            node.parent.map_or(&mut roots, |parent| &mut children[parent]).push(at);
        }
        self.assembly.lists[List::Nodes as usize] = vec![String::new(); scene.nodes.len()];
        let (mut plans, mut indices) = (plans.into_iter(), Indices::default());
        for (at, children) in children.into_iter().enumerate() {
            self.node(scene, at, children, &mut plans, &mut indices.text);
            indices.end_node();
        }
        self.assembly.entities = nodes::write(scene, &indices, self.with_record);
        for (clip, (samplers, channels)) in std::mem::take(&mut self.clips) {
            let (name, samplers, channels) = (quote(&clip), samplers.join(","), channels.join(","));
            self.assembly.push(
                List::Animations,
                format!(r#"{{"name":{name},"samplers":[{samplers}],"channels":[{channels}]}}"#),
            );
        }

        let nothing = Json::null();
        let document = self.sources.graph.document(self.source).map_or(nothing.value(), |it| it.value());
        let mut out = self.assembly.scene_extensions.take().unwrap_or_else(|| "{}".into());
        out.pop();
        push_key(&mut out, "name");
        push_quoted(
            &mut out,
            &document.get("name").and_then(|it| it.as_str()).unwrap_or(stem(self.source.name()).into()),
        );
        if !roots.is_empty() {
            push_key(&mut out, "nodes");
            push_indices(&mut out, roots);
        }
        if self.with_record {
            record::push_extras(&mut out, &record::of_scene(scene, document, self.source));
        } else {
            self.note_unrecorded(scene, document);
        }
        self.assembly.push(List::Scenes, out + "}");
        Ok(())
    }

    /// Lists what only the record would have held.
    fn note_unrecorded(&mut self, scene: &Scene, document: Value<'_>) {
        let hint = "To read the world back, convert to glb or gltf with the record.";
        for node in &scene.nodes {
            let components = node.entity().components().into_iter().flat_map(|it| it.value().members());
            for (name, _) in
                components.filter(|(name, value)| !CARRIED.contains(&&**name) && !value.is_null())
            {
                self.assembly.losses.add(&format!("the component `{name}` is left out"), hint, &node.id);
            }
        }
        for key in ["settings", "extensions"] {
            for (name, _) in document.get(key).into_iter().flat_map(Value::members) {
                self.assembly.losses.add(&format!("the document's `{key}` are left out"), hint, &name);
            }
        }
    }

    fn plan(&mut self, drawing: &'a Drawing) -> Option<Plan> {
        let ((geometry, part), sources, assembly) = (geometry_of(drawing), self.sources, &mut self.assembly);
        let graft = self.grafts.entry(geometry).or_insert_with(|| {
            let model = match drawing {
                Drawing::Model { path, .. } => sources.model(path),
                Drawing::Shape { shape, size } => shapes::shape(*shape, *size, self.source),
                Drawing::Terrain { heightmap, size, .. } => {
                    let (path, bytes) = (
                        heightmap.as_ref().unwrap_or(self.source),
                        heightmap.as_ref().map(|it| sources.bytes(it)),
                    );
                    let made = bytes
                        .transpose()
                        .and_then(|it| shapes::terrain(it.as_deref(), *size, path, sources.limits()));
                    made.map_err(|it| it.in_file(path))
                }
            };
            let stock =
                model.and_then(|model| Stock::new(model, self.with_record, sources.limits(), assembly));
            stock.map(Graft::new).map_err(|problem| assembly.problems.push(problem)).ok()
        });
        graft.as_mut()?.plan(part, &mut assembly.problems)
    }

    fn place(&mut self, node: &Node, drawing: &'a Drawing, plan: Plan) -> Option<Placed> {
        let graft = self.grafts.get_mut(&geometry_of(drawing).0)?.as_mut()?;
        let mut dress = Dress { all: node.material, by_name: BTreeMap::new() };
        match drawing {
            _ if node.material.is_some() => {}
            Drawing::Model { materials, path, .. } => {
                for name in materials.keys().filter(|name| !graft.has_material(name)) {
                    let what = format!("`{path}` has no material `{name}` for an appearance to replace");
                    self.assembly.losses.add(&what, "Correct the name in the appearance.", &node.id);
                }
                dress.by_name = materials.clone();
            }
            Drawing::Terrain { layers, .. } => {
                dress.all = layers.first().and_then(|layer| layer.material);
                if layers.len() > 1 {
                    let what = "materials can't be blended there, so a terrain shows only its bottom layer";
                    self.assembly.losses.add(
                        what,
                        "To see the others there, bake them into that layer's texture.",
                        &node.id,
                    );
                }
            }
            Drawing::Shape { .. } => {}
        }
        Some(graft.place(plan, dress, &node.id, &mut self.assembly))
    }

    /// Places what a node draws, and adds the members that point at it to `out`.
    fn node(
        &mut self,
        scene: &'a Scene,
        at: usize,
        mut children: Vec<usize>,
        plans: &mut impl Iterator<Item = Option<Plan>>,
        out: &mut String,
    ) {
        let node = &scene.nodes[at];
        let mut has_mesh = false;
        for (drawing, plan) in node.drawings.iter().zip(plans) {
            match plan.and_then(|plan| self.place(node, drawing, plan)) {
                Some(Placed::Children(parts)) => children.extend(parts),
                Some(Placed::Mesh(mesh)) if !std::mem::replace(&mut has_mesh, true) => {
                    push_key(out, "mesh");
                    push_index(out, mesh);
                }
                Some(Placed::Mesh(mesh)) => {
                    let mut part = format!(r#"{{"mesh":{mesh}"#);
                    self.with_record.then(|| record::push_extras(&mut part, &record::of_part(None)));
                    children.push(self.assembly.push(List::Nodes, part + "}"));
                }
                None => {}
            }
        }
        if !children.is_empty() {
            out.push_str(r#","children":"#);
            push_indices(out, children);
        }
        if node.outline.has_optic() || node.outline.is_hidden {
            self.push_optics_and_visibility(node, out);
        }
        if node.outline.animation {
            self.animate(at, node);
        }
    }

    fn push_optics_and_visibility(&mut self, node: &Node, out: &mut String) {
        let (entity, mut extensions) = (node.entity(), Vec::new());
        let mut add = |list, Fitted { json, changed }| {
            if changed {
                let what = "lights or cameras have values that glTF does not allow, and got the nearest or the default";
                self.assembly.losses.add(
                    what,
                    "Keep angles, distances and colours within their ranges.",
                    &node.id,
                );
            }
            self.assembly.push(list, json)
        };
        let components = entity.components();
        if let Some(camera) = components.and_then(|it| it.camera()) {
            push_member(out, "camera", &add(List::Cameras, optics::camera(camera)).to_string());
        }
        if let Some(light) = components.and_then(|it| it.light()) {
            extensions.push(format!(
                r#""KHR_lights_punctual":{{"light":{}}}"#,
                add(List::Lights, optics::light(light))
            ));
        }
        if node.outline.is_hidden {
            self.assembly.used.insert("KHR_node_visibility".into());
            extensions.push(r#""KHR_node_visibility":{"visible":false}"#.into());
        }
        if !extensions.is_empty() {
            push_member(out, "extensions", &format!("{{{}}}", extensions.join(",")));
        }
    }

    fn animate(&mut self, at: usize, node: &Node) {
        let mut taken = Vec::new();
        for keys in tracks(node.entity()) {
            let Some(keys) = keys.filter(|it| !taken.contains(&(it.clip.clone(), it.property))) else {
                let what = "tracks are left out that have no valid keys, or repeat a property of their clip";
                self.assembly.losses.add(what, "Mend or remove them.", &node.id);
                continue;
            };
            let (input, output) =
                (self.assembly.floats(&keys.times, 1), self.assembly.floats(&keys.values, keys.width()));
            let (samplers, channels) = self.clips.entry(keys.clip.clone()).or_default();
            let (path, interpolation) =
                (keys.property.as_str(), if keys.is_stepped { "STEP" } else { "LINEAR" });
            channels.push(format!(
                r#"{{"sampler":{},"target":{{"node":{at},"path":"{path}"}}}}"#,
                samplers.len()
            ));
            samplers
                .push(format!(r#"{{"input":{input},"output":{output},"interpolation":"{interpolation}"}}"#));
            taken.push((keys.clip, keys.property));
        }
    }
}
