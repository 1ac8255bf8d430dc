//! Somebody else's scene as a world. Its meshes stay in the model, and the entities refer to them.

use rustc_hash::FxHashMap;

use super::ids::Ids;
use crate::gltf::container::damaged_model;
use crate::gltf::hierarchy::Hierarchy;
use crate::gltf::{Document, JsonBuf, JsonRef, List, accessor, object};
use crate::hash::Entropy;
use crate::json::{Tree, Type};
use crate::limits::Limits;
use crate::model::{Model, Pose, not_carried};
use crate::problem::{Problem, Severity};
use crate::reference::ResourceId;
use crate::scene::format::stem;

const LIGHTS: &str = "KHR_lights_punctual";
const VISIBILITY: &str = "KHR_node_visibility";

/// The component for a light or a camera, if its `type` is among `types`. Each of `keys` may be in the item, or in its
/// member that is named after that type.
fn component(item: JsonRef<'_>, types: &[&str], keys: &[&'static str]) -> Option<JsonBuf> {
    let kind = item.text("type").filter(|kind| types.contains(&&**kind))?;
    let holders = [Some(item), item.get("spot").or(item.get(&kind))];
    let mut component = object! { "type": item.get("type") };
    for key in keys {
        let is_valid = |value: &JsonRef<'_>| match *key {
            "color" => value.as_floats::<3>().is_some(),
            _ => value.as_f64().is_some_and(|number| number >= 0.0 || key.ends_with("mag")),
        };
        component.set(key, holders.iter().flatten().find_map(|holder| holder.field(key)).filter(is_valid));
    }
    Some(component)
}

pub(super) fn light_component(light: JsonRef<'_>) -> Option<JsonBuf> {
    let keys = ["color", "intensity", "range", "innerConeAngle", "outerConeAngle"];
    component(light, &["directional", "point", "spot"], &keys)
}

pub(super) fn camera_component(camera: JsonRef<'_>) -> Option<JsonBuf> {
    let keys = ["yfov", "aspectRatio", "xmag", "ymag", "znear", "zfar"];
    component(camera, &["perspective", "orthographic"], &keys)
}

fn light_of<'a>(model: &'a Model, node: JsonRef<'_>) -> Option<JsonRef<'a>> {
    model.gltf.item(List::Lights, node.extension(LIGHTS)?.index("light")?)
}

/// What an entity has that is not read from its node.
pub(super) struct EntityParts<'a> {
    pub id: &'a str,
    pub parent: Option<&'a str>,
    pub pose: Pose,
    /// The component that draws the node's mesh.
    pub mesh: Option<JsonBuf>,
    pub tracks: Vec<JsonBuf>,
}

/// Returns the entity for the node at `index`. What is wrong with the node is left out, and is a problem.
pub(super) fn entity(
    model: &Model,
    index: usize,
    node: JsonRef<'_>,
    parts: EntityParts<'_>,
    problems: &mut Vec<Problem>,
) -> JsonBuf {
    let item = |list, key| model.gltf.item(list, node.index(key)?);
    let mesh = item(List::Meshes, "mesh");
    let light = light_of(model, node).and_then(light_component);
    let camera = item(List::Cameras, "camera").and_then(camera_component);
    let is_unreadable = |(key, length): (&str, usize)| {
        let is_valid = |numbers: JsonRef<'_>| {
            numbers.len() == length && numbers.items().filter_map(JsonRef::as_f64).count() == length
        };
        !node.field(key).is_none_or(is_valid)
    };
    let transforms = [("matrix", 16), ("translation", 3), ("rotation", 4), ("scale", 3)];
    for (is_wrong, what) in [
        (node.type_of() != Type::Object, "is not an object"),
        (transforms.into_iter().any(is_unreadable), "has a transform that can't be read"),
        (node.field("mesh").is_some() && mesh.is_none(), "has a mesh that does not exist"),
        (
            node.extension(LIGHTS).is_some() && light.is_none(),
            "has a light that does not exist or has no known type",
        ),
        (
            node.field("camera").is_some() && camera.is_none(),
            "has a camera that does not exist or has no known type",
        ),
    ] {
        if is_wrong {
            let problem = damaged_model(format!("node {index} {what}"));
            problems.push(problem.at(format!("/nodes/{index}")).in_file(&model.path));
        }
    }
    let components = object! {
        "transform": parts.pose.added_to(object! {}).unless_empty(),
        "mesh": mesh.and(parts.mesh),
        "light": light,
        "camera": camera,
        "animation": (!parts.tracks.is_empty()).then(|| object! { "tracks": parts.tracks }),
        "extras": node.field("extras"),
    };
    let is_visible = node.extension(VISIBILITY).and_then(|payload| payload.get("visible")?.as_bool());
    object! {
        "id": parts.id,
        "name": node.text("name").as_deref(),
        "parent": parts.parent,
        "visible": is_visible.filter(|is_visible| !is_visible),
        "components": components.unless_empty(),
    }
}

/// Returns an entity that draws one node of the model `asset` as the model has it, or else all of the model.
fn placement(
    id: &str,
    name: Option<&str>,
    parent: Option<&str>,
    asset: &str,
    node: Option<usize>,
) -> JsonBuf {
    let components = object! { "mesh": object! { "asset": asset, "node": node } };
    object! { "id": id, "name": name, "parent": parent, "components": components }
}

/// Whether a node has something that an entity can't say, so that it must be drawn as the model has it.
fn stays_in_model(node: JsonRef<'_>) -> bool {
    node.get("weights").is_some()
        || node.map("extensions").any(|(name, _)| name != LIGHTS && name != VISIBILITY)
}

/// Returns a channel as a track, if one can hold it.
fn track(gltf: &Document, animation: JsonRef<'_>, channel: JsonRef<'_>, clip: &str) -> Option<JsonBuf> {
    let sampler = animation.get("samplers")?.item(channel.index("sampler")?)?;
    let property = channel.get("target")?.text("path")?;
    let width = match &*property {
        "translation" | "scale" => 3,
        "rotation" => 4,
        _ => return None,
    };
    let interpolation = sampler.text("interpolation").unwrap_or("linear".into()).to_lowercase();
    let times = accessor::read(gltf, sampler.index("input")?)?.numbers;
    let values = accessor::read(gltf, sampler.index("output")?)?;
    let fits = ["linear", "step"].contains(&&*interpolation)
        && (times.len(), width) == (values.count(), values.width)
        && times[0] >= 0.0
        && times.is_sorted_by(|earlier, later| earlier < later)
        && times.iter().chain(&values.numbers).all(|number| number.is_finite());
    let floats = |numbers: &[f64]| numbers.iter().map(|number| *number as f32).collect::<JsonBuf>();
    fits.then(|| {
        object! {
            "clip": clip,
            "property": &*property,
            "interpolation": interpolation,
            "times": floats(&times),
            "values": values.numbers.chunks(width).map(floats).collect::<JsonBuf>(),
        }
    })
}

/// Returns each node's animation as tracks, if tracks can hold all of it.
fn tracks(
    model: &Model,
    limits: &Limits,
    problems: &mut Vec<Problem>,
) -> Option<FxHashMap<usize, Vec<JsonBuf>>> {
    let mut tracks = FxHashMap::<_, Vec<_>>::default();
    if model.gltf.root().get("animations").is_none() {
        return Some(tracks);
    }
    if let Err(cause) = model.validate(limits) {
        let message = format!("all animation is left out, because {}", cause.message);
        problems.push(not_carried(message, &*cause.hint).in_file(&model.path));
        return Some(tracks);
    }
    for (index, animation) in model.gltf.items(List::Animations).enumerate() {
        let clip = animation.text("name").unwrap_or(format!("animation-{index}").into());
        for channel in animation.list("channels") {
            let node = channel.get("target")?.index("node")?;
            tracks.entry(node).or_default().push(track(&model.gltf, animation, channel, &clip)?);
        }
    }
    Some(tracks)
}

pub(super) fn world(
    model: &Model,
    hierarchy: &Hierarchy,
    asset: &str,
    entropy: Entropy,
    limits: &Limits,
    problems: &mut Vec<Problem>,
) -> Result<Tree, Problem> {
    let (nodes, name) = (Vec::from_iter(model.gltf.items(List::Nodes)), stem(model.path.name()));
    let tracks = tracks(model, limits, problems);
    let note = |message: &str| {
        let problem = not_carried(message, "Edit that in the program that made the model.");
        problem.as_a(Severity::Note).in_file(&model.path)
    };
    let scenes = model.gltf.items(List::Scenes).count();
    if scenes > 1 {
        problems.push(note(&format!("of its {scenes} scenes, only the one that is shown becomes the world")));
    }
    let shown = hierarchy.preorder(&hierarchy.roots, |_| true);
    let has_skin = shown.into_iter().any(|index| nodes[index].get("skin").is_some());
    let is_lit = model.gltf.scene().is_some_and(|scene| scene.get("extensions").is_some());
    let (mut ids, mut entities) = (Ids::default(), Vec::new());
    if let Some(mut tracks) = tracks.filter(|_| !has_skin && !is_lit) {
        let mut node_ids = vec![String::new(); nodes.len()];
        for index in hierarchy.preorder(&hierarchy.roots, |index| !stays_in_model(nodes[index])) {
            let (node, name) = (nodes[index], nodes[index].text("name"));
            node_ids[index] = ids.fresh(name.as_deref().unwrap_or_default());
            let (id, parent) = (&*node_ids[index], hierarchy.parents[index].map(|parent| &*node_ids[parent]));
            entities.push(if stays_in_model(node) {
                placement(id, name.as_deref(), parent, asset, Some(index))
            } else {
                let (pose, tracks) = (Pose::of_node(node), tracks.remove(&index).unwrap_or_default());
                let mesh = Some(object! { "asset": asset, "mesh": node.index("mesh") });
                entity(model, index, node, EntityParts { id, parent, pose, mesh, tracks }, problems)
            });
        }
    } else {
        let message =
            "it has skins, animations or lighting that entities can't hold, so one entity places all of it";
        problems.push(note(message));
        entities.push(placement(&ids.fresh(name), Some(name), None, asset, None));
    }
    let id = ResourceId::new(entropy).to_string();
    let world =
        object! { "format": "scenekeep.world", "version": 1, "id": id, "name": name, "entities": entities };
    Tree::parse(world.to_text())
}
