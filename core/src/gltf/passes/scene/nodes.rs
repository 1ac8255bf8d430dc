//! What the passes must know of each node before they may move its mesh, read once.

use std::borrow::Cow;

use glam::{DMat4, DQuat, DVec3};

use super::{ENTITY_ID, LIGHTS};
use crate::gltf::hierarchy::Hierarchy;
use crate::gltf::{Document, JsonRef, List, links};
use crate::parallel;

pub(super) struct Node<'a> {
    pub name: Option<Cow<'a, str>>,
    pub mesh: Option<usize>,
    pub extras: Option<JsonRef<'a>>,
    /// Its id, if it is an entity.
    pub entity: Option<Cow<'a, str>>,
    /// Relative to its parent.
    pub matrix: DMat4,
    /// Whether it has a camera, a light or an unknown member, which need a node.
    pub has_attachment: bool,
    /// Whether it may move, deform or be switched off: it is animated, skinned, a joint, in another scene too, or has an
    /// extension such as KHR_node_visibility.
    pub is_dynamic: bool,
}

/// Returns the nodes of a valid document.
pub(super) fn read<'a>(document: &'a Document) -> Vec<Node<'a>> {
    let items: Vec<JsonRef<'a>> = document.items(List::Nodes).collect();
    let mut nodes = parallel::each(&items, |json| Node::read(*json));
    let shown = document.scene_index();
    for list in [List::Skins, List::Animations, List::Scenes] {
        let items = document.items(list).enumerate();
        for (_, item) in items.filter(|(index, _)| list != List::Scenes || Some(*index) != shown) {
            _ = links::visit(item, list, |link| {
                if let Some(node) =
                    link.index.filter(|_| link.list == List::Nodes).and_then(|at| nodes.get_mut(at))
                {
                    node.is_dynamic = true;
                }
                Ok(())
            });
        }
    }
    nodes
}

/// Returns the nodes of the scene that stand still, each before its children.
pub(super) fn static_order(nodes: &[Node<'_>], hierarchy: &Hierarchy) -> Vec<usize> {
    let mut order = hierarchy.preorder(&hierarchy.roots, |node| !nodes[node].is_dynamic);
    order.retain(|node| !nodes[*node].is_dynamic);
    order
}

impl<'a> Node<'a> {
    fn read(json: JsonRef<'a>) -> Self {
        let (name, mesh, extras, entity, has_attachment, is_dynamic) = Default::default();
        let mut node =
            Self { name, mesh, extras, entity, matrix: DMat4::IDENTITY, has_attachment, is_dynamic };
        let (mut translation, mut rotation, mut scale, mut matrix) = (None, None, None, None);
        for (key, value) in json.members() {
            match &*key {
                "name" => node.name = value.as_str().filter(|name| !name.is_empty()),
                "mesh" => node.mesh = value.as_index(),
                "extras" => (node.extras, node.entity) = (Some(value), value.text(ENTITY_ID)),
                "translation" => translation = value.as_floats().map(DVec3::from_array),
                "rotation" => rotation = value.as_floats().map(DQuat::from_array),
                "scale" => scale = value.as_floats().map(DVec3::from_array),
                "matrix" => matrix = value.as_floats().map(|columns| DMat4::from_cols_array(&columns)),
                "children" => {}
                "skin" | "weights" => node.is_dynamic = true,
                "extensions" => {
                    node.has_attachment |= !value.is_empty();
                    node.is_dynamic |= value.members().any(|(name, _)| name != LIGHTS);
                }
                _ => node.has_attachment = true,
            }
        }
        node.matrix = matrix.unwrap_or_else(|| {
            let (scale, translation) = (scale.unwrap_or(DVec3::ONE), translation.unwrap_or_default());
            DMat4::from_scale_rotation_translation(scale, rotation.unwrap_or_default(), translation)
        });
        node
    }
}

/// Whether a primitive looks the same whichever node draws it. Renderers sort what is see-through node by node, and
/// scale a volume's thickness with its node.
pub(super) fn is_opaque(document: &Document, primitive: JsonRef<'_>) -> bool {
    let variants =
        primitive.extension("KHR_materials_variants").into_iter().flat_map(|all| all.list("mappings"));
    let materials = variants.chain([primitive]).filter_map(|holder| holder.index("material"));
    materials.filter_map(|material| document.item(List::Materials, material)).all(|material| {
        material.text("alphaMode").as_deref() != Some("BLEND")
            && ["KHR_materials_transmission", "KHR_materials_volume"]
                .iter()
                .all(|name| material.extension(name).is_none())
    })
}

/// Returns the least and the greatest corner of a mesh's box, unless an accessor lacks its bounds.
pub(super) fn bounds(document: &Document, mesh: JsonRef<'_>) -> Option<[DVec3; 2]> {
    mesh.list("primitives").try_fold([DVec3::INFINITY, DVec3::NEG_INFINITY], |[least, most], primitive| {
        let positions = document.item(List::Accessors, primitive.get("attributes")?.index("POSITION")?)?;
        let is_normalized = positions.get("normalized").and_then(JsonRef::as_bool) == Some(true);
        let unit = match positions.index("componentType").filter(|_| is_normalized) {
            Some(5120) => i8::MAX.into(),
            Some(5121) => u8::MAX.into(),
            Some(5122) => i16::MAX.into(),
            Some(5123) => u16::MAX.into(),
            _ => 1.0,
        };
        let corner = |key| Some(DVec3::from_array(positions.floats(key)?) / unit);
        Some([least.min(corner("min")?), most.max(corner("max")?)])
    })
}
