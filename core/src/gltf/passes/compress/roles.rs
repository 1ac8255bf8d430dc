//! What each accessor is used as, which says what may share its buffer view and how it can be compressed.

use crate::gltf::{Document, JsonRef, List};

const INSTANCING: &str = "EXT_mesh_gpu_instancing";

/// An accessor that has several takes the last, which is the more careful.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Other,
    InstanceRotations,
    /// Quaternions between which a sampler takes the shorter way, so that their signs don't matter.
    RotationKeys,
    Instances,
    Keys,
    BindMatrices,
    /// The indices of triangles, each of which may start at any of its corners.
    Triangles,
    Indices,
    /// Normals or tangents.
    Directions,
    Vertices,
}

impl Role {
    /// The role that stands for all that may share a view with this one.
    pub fn family(self) -> Self {
        match self {
            Self::InstanceRotations => Self::Instances,
            Self::RotationKeys => Self::Keys,
            Self::Directions => Self::Vertices,
            role => role,
        }
    }
}

/// Returns the role of each accessor.
pub(super) fn roles(document: &Document) -> Vec<Role> {
    let mut roles = vec![Role::Other; document.count(List::Accessors)];
    let mut add = |accessor: Option<JsonRef<'_>>, role: Role| {
        if let Some(slot) = accessor.and_then(JsonRef::as_index).and_then(|index| roles.get_mut(index)) {
            *slot = role.max(*slot);
        }
    };
    for primitive in document.items(List::Meshes).flat_map(|mesh| mesh.list("primitives")) {
        for (name, accessor) in primitive.map("attributes") {
            add(
                Some(accessor),
                if name == "NORMAL" || name == "TANGENT" { Role::Directions } else { Role::Vertices },
            );
        }
        for (_, accessor) in primitive.list("targets").flat_map(JsonRef::members) {
            add(Some(accessor), Role::Vertices);
        }
        // Another extension may count corners, as those for edges do.
        let is_free = primitive.index("mode").is_none_or(|mode| mode == 4)
            && primitive.map("extensions").all(|(name, _)| name == "KHR_materials_variants");
        add(primitive.get("indices"), if is_free { Role::Triangles } else { Role::Indices });
    }
    for skin in document.items(List::Skins) {
        add(skin.get("inverseBindMatrices"), Role::BindMatrices);
    }
    for animation in document.items(List::Animations) {
        let samplers: Vec<_> = animation.list("samplers").collect();
        for channel in animation.list("channels") {
            let Some(sampler) = channel.index("sampler").and_then(|index| samplers.get(index)) else {
                continue;
            };
            let path = channel.get("target").and_then(|target| target.text("path"));
            let is_rotation = path.as_deref() == Some("rotation")
                && sampler.text("interpolation").as_deref() != Some("CUBICSPLINE");
            add(sampler.get("input"), Role::Keys);
            add(sampler.get("output"), if is_rotation { Role::RotationKeys } else { Role::Keys });
        }
    }
    for instancing in document.items(List::Nodes).filter_map(|node| node.extension(INSTANCING)) {
        for (name, accessor) in instancing.map("attributes") {
            add(Some(accessor), if name == "ROTATION" { Role::InstanceRotations } else { Role::Instances });
        }
    }
    roles
}
