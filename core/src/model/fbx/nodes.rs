//! An FBX's nodes, with what is attached to them.

use super::cameras::camera;
use super::extras::extras;
use super::levels::Levels;
use super::lights::light;
use super::load::index_of;
use super::meshes::Instance;
use super::names::name;
use super::numbers::pose;
use super::visibility::Visibility;
use crate::gltf::{Document, JsonBuf, List, object};

/// Where the parts of an FBX node are in the glTF.
pub(super) struct Parts {
    /// The node that has its mesh, its light and its visibility: itself or a new child. There is none if it has nothing
    /// to hide and can't be hidden itself.
    pub content: Option<usize>,
    pub light: Option<usize>,
    pub camera: Option<usize>,
}

/// Adds the nodes, of which the first is the file's root, and returns the parts of each.
pub(super) fn add(
    scene: &ufbx::Scene,
    root_name: &str,
    instances: &[Option<Instance>],
    levels: &Levels,
    visibility: &Visibility,
    gltf: &mut Document,
) -> Vec<Parts> {
    let mut is_ever_hidden: Vec<_> = visibility.at_rest.iter().map(|is_visible| !is_visible).collect();
    visibility.keyed.iter().flatten().for_each(|(node, _)| is_ever_hidden[*node] = true);

    let (mut parts, mut appended) = (Vec::new(), Vec::new());
    for (index, node) in scene.nodes.iter().enumerate() {
        let name = if node.is_root { root_name.into() } else { name(&node.element) };
        let mut children: Vec<_> = node.children.iter().map(|child| index_of(child)).collect();
        children.retain(|child| !levels.is_coarser(*child));
        let camera = node.camera.as_deref().map(|own| gltf.push(List::Cameras, camera(own)));
        let light = node.light.as_deref().map(|own| gltf.push(List::Lights, light(scene, own)));
        let instance = instances[index].as_ref();

        let mut with_content = |json: JsonBuf| {
            let visible = is_ever_hidden[index].then(|| object! { "visible": visibility.at_rest[index] });
            if visible.is_some() {
                gltf.use_extension("KHR_node_visibility");
            }
            let light = light.map(|light| object! { "light": light });
            let extensions = object! { "KHR_lights_punctual": light, "KHR_node_visibility": visible };
            json.with("mesh", instance.map(|instance| instance.mesh))
                .with("skin", instance.and_then(|instance| instance.skin))
                .with("extensions", extensions.unless_empty())
        };
        let mut json = pose(node.local_transform).added_to(object! { "name": &*name });
        let content = if !is_ever_hidden[index] || !visibility.has_independent_descendant[index] {
            json = with_content(json);
            Some(index)
        } else if instance.is_some() || light.is_some() {
            let child = scene.nodes.len() + appended.len();
            appended.push(with_content(object! { "name": &*name }));
            children.push(child);
            Some(child)
        } else {
            None
        };
        json.set("children", JsonBuf::from(children).unless_empty());
        json.set("camera", camera);
        json.set("extras", extras(&node.element));
        levels.describe(index, &mut json, gltf);
        gltf.push(List::Nodes, json);
        parts.push(Parts { content, light, camera });
    }
    gltf.items_mut(List::Nodes).append(&mut appended);
    parts
}
