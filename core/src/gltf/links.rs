//! Every place where glTF or one of its extensions holds an index, and rewriting those indices.
//!
//! To have another extension's indices validated and renumbered, add its rows to [`LINKS`].

use std::sync::LazyLock;

use super::json::{JsonBuf, JsonRef};
use super::list::{List, PerList};
use crate::json::Type;

/// The list whose items hold the index, the path from such an item to it, and the list that it points into.
///
/// `*` is any item or member, `@NAME` is `extensions/NAME`, and `PRIMITIVE` is each of [`PRIMITIVES`]. A material's
/// textures need no rows: they are the `index` of any member whose name ends in `Texture`.
const LINKS: &[(List, &str, List)] = {
    use List::*;
    &[
        (Scenes, "nodes/*", Nodes),
        (Scenes, "@EXT_lights_image_based/light", ImageBasedLights),
        (Nodes, "children/*", Nodes),
        (Nodes, "mesh", Meshes),
        (Nodes, "skin", Skins),
        (Nodes, "camera", Cameras),
        (Nodes, "@KHR_lights_punctual/light", Lights),
        (Nodes, "@EXT_lights_ies/light", IesProfiles),
        (Nodes, "@EXT_mesh_gpu_instancing/attributes/*", Accessors),
        (Nodes, "@EXT_instance_features/featureIds/*/propertyTable", PropertyTables),
        (Nodes, "@EXT_structural_metadata/propertyTable", PropertyTables),
        (Nodes, "@MSFT_lod/ids/*", Nodes),
        (Skins, "inverseBindMatrices", Accessors),
        (Skins, "skeleton", Nodes),
        (Skins, "joints/*", Nodes),
        (Animations, "samplers/*/input", Accessors),
        (Animations, "samplers/*/output", Accessors),
        (Animations, "channels/*/target/node", Nodes),
        (Meshes, "PRIMITIVE/attributes/*", Accessors),
        (Meshes, "PRIMITIVE/indices", Accessors),
        (Meshes, "PRIMITIVE/material", Materials),
        (Meshes, "PRIMITIVE/targets/*/*", Accessors),
        (Meshes, "PRIMITIVE/@KHR_materials_variants/mappings/*/material", Materials),
        (Meshes, "PRIMITIVE/@KHR_materials_variants/mappings/*/variants/*", Variants),
        (Meshes, "PRIMITIVE/@KHR_draco_mesh_compression/bufferView", BufferViews),
        (Meshes, "PRIMITIVE/@CESIUM_primitive_outline/indices", Accessors),
        (Meshes, "PRIMITIVE/@EXT_mesh_features/featureIds/*/texture/index", Textures),
        (Meshes, "PRIMITIVE/@EXT_mesh_features/featureIds/*/propertyTable", PropertyTables),
        (Meshes, "PRIMITIVE/@EXT_structural_metadata/propertyTextures/*", PropertyTextures),
        (Meshes, "PRIMITIVE/@EXT_structural_metadata/propertyAttributes/*", PropertyAttributes),
        (Meshes, "PRIMITIVE/@EXT_mesh_primitive_edge_visibility/visibility", Accessors),
        (Meshes, "PRIMITIVE/@EXT_mesh_primitive_edge_visibility/silhouetteNormals", Accessors),
        (Meshes, "PRIMITIVE/@EXT_mesh_primitive_edge_visibility/material", Materials),
        (Meshes, "PRIMITIVE/@EXT_mesh_primitive_edge_visibility/lineStrings/*/indices", Accessors),
        (Meshes, "PRIMITIVE/@EXT_mesh_primitive_edge_visibility/lineStrings/*/material", Materials),
        (Meshes, "@EXT_mesh_primitive_restart/primitiveGroups/*/indices", Accessors),
        (Meshes, "@EXT_mesh_manifold/mergeIndices", Accessors),
        (Meshes, "@EXT_mesh_manifold/mergeValues", Accessors),
        (Materials, "@MSFT_lod/ids/*", Materials),
        (Textures, "source", Images),
        (Textures, "sampler", Samplers),
        (Textures, "@KHR_texture_basisu/source", Images),
        (Textures, "@EXT_texture_webp/source", Images),
        (Textures, "@EXT_texture_avif/source", Images),
        (Textures, "@EXT_texture_astc/source", Images),
        (Textures, "@MSFT_texture_dds/source", Images),
        (Textures, "@SCENEKEEP_texture_ktx2/source", Images),
        (Images, "bufferView", BufferViews),
        (Accessors, "bufferView", BufferViews),
        (Accessors, "sparse/indices/bufferView", BufferViews),
        (Accessors, "sparse/values/bufferView", BufferViews),
        (IesProfiles, "bufferView", BufferViews),
        (ImageBasedLights, "specularImages/*/*", Images),
        (PropertyTables, "properties/*/values", BufferViews),
        (PropertyTables, "properties/*/arrayOffsets", BufferViews),
        (PropertyTables, "properties/*/stringOffsets", BufferViews),
        (PropertyTextures, "properties/*/index", Textures),
    ]
};

const PRIMITIVES: [&str; 2] = ["primitives/*", "@EXT_mesh_manifold/manifoldPrimitive"];

const ANIMATION_POINTER: &str = "channels/*/target/@KHR_animation_pointer/pointer";

/// Whether an item of `holder` can have a link into `list`.
pub(super) fn can_link(holder: List, list: List) -> bool {
    holder == List::Animations
        || matches!(list, List::XmpPackets | List::LegacyXmpPackets)
        || (holder, list) == (List::Materials, List::Textures)
        || LINKS.iter().any(|link| (link.0, link.2) == (holder, list))
}

/// Whether only the extensions of a node can link into `list`. Nodes are many, and few have any.
pub(super) fn needs_node_extension(list: List) -> bool {
    LINKS.iter().all(|link| (link.0, link.2) != (List::Nodes, list) || link.1.starts_with('@'))
}

/// How a value points to an item.
#[derive(Clone, Copy)]
pub(super) enum Target {
    Index(List),
    /// As a JSON Pointer to an animated property, such as `/materials/2/emissiveFactor`.
    Pointer,
}

/// A node of the trie that the paths in [`LINKS`] make.
#[derive(Default)]
struct PathTrie {
    target: Option<Target>,
    steps: Vec<(&'static str, PathTrie)>,
}

impl PathTrie {
    fn add(&mut self, paths: &[&'static str], target: Target) {
        let mut rule = self;
        for step in paths.iter().flat_map(|path| path.split('/')).filter(|step| !step.is_empty()) {
            rule = match step.strip_prefix('@') {
                Some(extension) => rule.child("extensions").child(extension),
                None => rule.child(step),
            };
        }
        rule.target = Some(target);
    }

    fn child(&mut self, key: &'static str) -> &mut Self {
        let position = self.steps.iter().position(|(step, _)| *step == key).unwrap_or_else(|| {
            self.steps.push((key, Self::default()));
            self.steps.len() - 1
        });
        &mut self.steps[position].1
    }

    fn add_xmp(&mut self, path: &'static str) {
        self.add(&[path, "@KHR_xmp_json_ld/packet"], Target::Index(List::XmpPackets));
        self.add(&[path, "@KHR_xmp/packet"], Target::Index(List::LegacyXmpPackets));
    }
}

static ITEM_RULES: LazyLock<PerList<PathTrie>> = LazyLock::new(|| {
    let mut rules = PerList::<PathTrie>::default();
    for &(holder, path, list) in LINKS {
        let (rule, target) = (&mut rules[holder as usize], Target::Index(list));
        match path.strip_prefix("PRIMITIVE") {
            Some(rest) => PRIMITIVES.into_iter().for_each(|start| rule.add(&[start, rest], target)),
            None => rule.add(&[path], target),
        }
    }
    rules[List::Animations as usize].add(&[ANIMATION_POINTER], Target::Pointer);
    rules.iter_mut().for_each(|rule| rule.add_xmp(""));
    rules
});

static ROOT_RULE: LazyLock<PathTrie> = LazyLock::new(|| {
    let mut rule = PathTrie::default();
    rule.add(&["scene"], Target::Index(List::Scenes));
    rule.add_xmp("asset");
    rule
});

static TEXTURE_RULE: PathTrie = PathTrie { target: Some(Target::Index(List::Textures)), steps: Vec::new() };

/// What kind of value a walk has reached, which says where the links in it are. A [`List`] converts into that of its
/// items.
#[derive(Clone, Copy)]
pub(crate) struct LinkCursor {
    rule: Option<&'static PathTrie>,
    is_in_material: bool,
    is_texture_info: bool,
}

impl From<List> for LinkCursor {
    fn from(list: List) -> Self {
        Self { is_in_material: list == List::Materials, ..Self::of(&ITEM_RULES[list as usize]) }
    }
}

impl LinkCursor {
    fn of(rule: &'static PathTrie) -> Self {
        Self { rule: Some(rule), is_in_material: false, is_texture_info: false }
    }

    /// That of the root, apart from its lists.
    pub(super) fn root() -> Self {
        Self::of(&ROOT_RULE)
    }

    /// That of one of an animation's channels.
    pub fn channel() -> Self {
        let channel = Self::from(List::Animations).step("channels").and_then(|channels| channels.step(""));
        channel.expect("LINKS has rows for channels")
    }

    pub(super) fn target(self) -> Option<Target> {
        self.rule?.target
    }

    /// That of a member, or with an empty key of an item. It is `None` if no link can be there.
    pub(super) fn step(self, key: &str) -> Option<Self> {
        if key == "index" && self.is_texture_info {
            return Some(Self::of(&TEXTURE_RULE));
        }
        let mut steps = self.rule.into_iter().flat_map(|rule| &rule.steps);
        let rule = steps.find(|(step, _)| *step == key || *step == "*").map(|(_, rule)| rule);
        // Among names that an author chooses, such as those of attributes, it is one like any other.
        if key == "extras" && rule.is_none() {
            return None;
        }
        let is_texture_info = self.is_in_material
            && (key.ends_with("Texture") || key == "texture" || key.is_empty() && self.is_texture_info);
        (rule.is_some() || self.is_in_material).then_some(Self { rule, is_texture_info, ..self })
    }
}

/// The list, the index and the rest of a JSON Pointer into an item.
pub(super) fn split_pointer(pointer: &str) -> Option<(List, Option<usize>, &str)> {
    List::ALL.iter().find_map(|list| {
        let (index, rest) = pointer.strip_prefix(&list.pointer())?.strip_prefix('/')?.split_once('/')?;
        Some((*list, index.parse().ok(), rest))
    })
}

/// A value that points to an item.
pub(crate) struct IndexRef<'a> {
    pub list: List,
    /// `None` if the value is no index at all.
    pub index: Option<usize>,
    pub value: JsonRef<'a>,
}

/// What becomes of a link, or of a value that holds links.
pub(super) enum Edit<T> {
    Keep,
    Set(T),
    Remove,
}

/// Calls `visit` on each link in `value`, in the order written. It stops at the first error, which is also one if a
/// value on the way to a link has the wrong type.
pub(crate) fn visit(
    value: JsonRef<'_>,
    schema: impl Into<LinkCursor>,
    mut visit: impl FnMut(IndexRef<'_>) -> Result<(), String>,
) -> Result<(), String> {
    rewrite(value, schema.into(), "", &mut |link| visit(link).map(|()| Edit::Keep)).map(drop)
}

/// Calls `found` with the list and the index of each link in a validated item of `list`.
pub(crate) fn each(item: JsonRef<'_>, list: List, mut found: impl FnMut(List, usize)) {
    _ = visit(item, list, |link| {
        link.index.into_iter().for_each(|index| found(link.list, index));
        Ok(())
    });
}

/// Returns a copy of a validated item in which each index is what `new_index` returns for it, in the order written.
pub(crate) fn remap(
    item: JsonRef<'_>,
    list: List,
    mut new_index: impl FnMut(List, usize) -> usize,
) -> JsonBuf {
    let mut edit =
        |link: IndexRef<'_>| Ok(link.index.map_or(Edit::Keep, |old| Edit::Set(new_index(link.list, old))));
    match rewrite(item, list.into(), "", &mut edit) {
        Ok(Edit::Set(copy)) => copy,
        _ => item.into(),
    }
}

/// Returns a copy of an item without the links whose values pass `test`, if it has any.
pub(super) fn without(item: JsonRef<'_>, list: List, test: impl Fn(JsonRef<'_>) -> bool) -> Option<JsonBuf> {
    let mut edit = |link: IndexRef<'_>| Ok(if test(link.value) { Edit::Remove } else { Edit::Keep });
    if let Ok(Edit::Set(copy)) = rewrite(item, list.into(), "", &mut edit) { Some(copy) } else { None }
}

/// Applies `edit` to each link in `value`, which is the member `name` or is in it. Only what changes is copied.
///
/// An array goes with its last link, and a reference to a texture or a light with its index.
pub(super) fn rewrite(
    value: JsonRef<'_>,
    schema: LinkCursor,
    name: &str,
    edit: &mut dyn FnMut(IndexRef<'_>) -> Result<Edit<usize>, String>,
) -> Result<Edit<JsonBuf>, String> {
    let is_array = match (schema.target(), value.type_of()) {
        (Some(target), _) => return rewrite_link(value, target, edit),
        (None, Type::Array) => true,
        (None, Type::Object) => false,
        (None, _) if schema.rule.is_some() => return Err(format!("has a `{name}` of the wrong type")),
        (None, _) => return Ok(Edit::Keep),
    };
    let mut changes = Vec::new();
    for (position, (key, child)) in value.entries().enumerate() {
        let Some(schema) = schema.step(&key) else { continue };
        match rewrite(child, schema, if is_array { name } else { &key }, edit)? {
            Edit::Keep => {}
            Edit::Set(new) => changes.push((position, Some(new))),
            Edit::Remove if key == "index" || key == "light" => return Ok(Edit::Remove),
            Edit::Remove => changes.push((position, None)),
        }
    }
    if changes.is_empty() {
        return Ok(Edit::Keep);
    }
    let mut changes = changes.into_iter().peekable();
    let entries = value.entries().enumerate().filter_map(|(position, (key, child))| {
        let change = changes.next_if(|(changed, _)| *changed == position);
        Some((key, change.map_or_else(|| Some(child.into()), |(_, new)| new)?))
    });
    if is_array {
        let items: Vec<_> = entries.map(|(_, item)| item).collect();
        return Ok(if items.is_empty() { Edit::Remove } else { Edit::Set(JsonBuf::Array(items)) });
    }
    let mut members = Vec::with_capacity(value.len());
    members.extend(entries.map(|(key, member)| (key.into_owned().into(), member)));
    Ok(Edit::Set(JsonBuf::Object(members)))
}

fn rewrite_link(
    value: JsonRef<'_>,
    target: Target,
    edit: &mut dyn FnMut(IndexRef<'_>) -> Result<Edit<usize>, String>,
) -> Result<Edit<JsonBuf>, String> {
    let pointer;
    let (list, index, property) = match target {
        Target::Index(list) => (list, value.as_index(), None),
        Target::Pointer => {
            pointer = value.as_str().unwrap_or_default();
            let Some((list, index, property)) = split_pointer(&pointer) else { return Ok(Edit::Keep) };
            (list, index, Some(property))
        }
    };
    Ok(match (edit(IndexRef { list, index, value })?, property) {
        (Edit::Keep, _) => Edit::Keep,
        (Edit::Remove, _) => Edit::Remove,
        (Edit::Set(new), None) => Edit::Set(new.into()),
        (Edit::Set(new), Some(property)) => Edit::Set(format!("{}/{new}/{property}", list.pointer()).into()),
    })
}
