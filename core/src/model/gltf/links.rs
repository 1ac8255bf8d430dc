//! Every place where glTF or one of its extensions holds an index, and the list that it counts in.

use std::sync::LazyLock;

use super::Fields;
use crate::json::Value;

macro_rules! lists {
    ($($name:ident $extension:literal $key:literal,)*) => {
        /// A list that indices count in.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) enum List {
            $($name,)*
        }

        impl List {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// The root extension that holds it, or nothing for one of glTF's own, and its key.
            pub fn place(self) -> (&'static str, &'static str) {
                match self {
                    $(Self::$name => ($extension, $key),)*
                }
            }
        }
    };
}

lists! {
    Scenes "" "scenes",
    Nodes "" "nodes",
    Cameras "" "cameras",
    Skins "" "skins",
    Animations "" "animations",
    Meshes "" "meshes",
    Materials "" "materials",
    Textures "" "textures",
    Samplers "" "samplers",
    Images "" "images",
    Accessors "" "accessors",
    Views "" "bufferViews",
    Lights "KHR_lights_punctual" "lights",
    Profiles "EXT_lights_ies" "lights",
    Environments "EXT_lights_image_based" "lights",
    Variants "KHR_materials_variants" "variants",
    Packets "KHR_xmp_json_ld" "packets",
    OldPackets "KHR_xmp" "packets",
    PropertyTables "EXT_structural_metadata" "propertyTables",
    PropertyTextures "EXT_structural_metadata" "propertyTextures",
    PropertyAttributes "EXT_structural_metadata" "propertyAttributes",
}

/// One `T` for each list.
pub(crate) type PerList<T> = [T; List::ALL.len()];

/// The list whose items hold the index, the steps from such an item to it, and the list that it counts in.
///
/// `*` is any item or member, and `@NAME` is `extensions/NAME`. `PRIMITIVE` stands for the rows of that name.
const LINKS: &[(List, &str, List)] = {
    use List::*;
    &[
        (Scenes, "nodes/*", Nodes),
        (Scenes, "@EXT_lights_image_based/light", Environments),
        (Nodes, "children/*", Nodes),
        (Nodes, "mesh", Meshes),
        (Nodes, "skin", Skins),
        (Nodes, "camera", Cameras),
        (Nodes, "@KHR_lights_punctual/light", Lights),
        (Nodes, "@EXT_lights_ies/light", Profiles),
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
        (Meshes, "PRIMITIVE/@KHR_draco_mesh_compression/bufferView", Views),
        (Meshes, "PRIMITIVE/@CESIUM_primitive_outline/indices", Accessors),
        (Meshes, "PRIMITIVE/@EXT_mesh_features/featureIds/*/texture/index", Textures),
        (Meshes, "PRIMITIVE/@EXT_mesh_features/featureIds/*/propertyTable", PropertyTables),
        (Meshes, "PRIMITIVE/@EXT_structural_metadata/propertyTextures/*", PropertyTextures),
        (Meshes, "PRIMITIVE/@EXT_structural_metadata/propertyAttributes/*", PropertyAttributes),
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
        (Accessors, "bufferView", Views),
        (Accessors, "sparse/indices/bufferView", Views),
        (Accessors, "sparse/values/bufferView", Views),
        (Profiles, "bufferView", Views),
        (Environments, "specularImages/*/*", Images),
        (PropertyTables, "properties/*/values", Views),
        (PropertyTables, "properties/*/arrayOffsets", Views),
        (PropertyTables, "properties/*/stringOffsets", Views),
        (PropertyTextures, "properties/*/index", Textures),
    ]
};

const PRIMITIVES: [&str; 2] = ["primitives/*", "@EXT_mesh_manifold/manifoldPrimitive"];

/// The rows of [`LINKS`] that start with the same steps.
#[derive(Default)]
pub(crate) struct Rule {
    /// The list that an index here counts in.
    pub list: Option<List>,
    steps: Vec<(&'static str, Rule)>,
}

impl Rule {
    fn add(&mut self, paths: [&'static str; 2], list: List) {
        let steps = paths.into_iter().flat_map(|path| path.split('/')).filter(|step| !step.is_empty());
        let spelled =
            steps.flat_map(|it| it.strip_prefix('@').map_or(vec![it], |name| vec!["extensions", name]));
        let last = spelled.fold(self, |rule, step| {
            let at = rule.steps.iter().position(|(it, _)| *it == step).unwrap_or_else(|| {
                rule.steps.push((step, Self::default()));
                rule.steps.len() - 1
            });
            &mut rule.steps[at].1
        });
        last.list = Some(list);
    }

    /// The rule for a member, or with an empty key for an item.
    pub fn step(&self, key: &str) -> Option<&Self> {
        self.steps.iter().find(|(step, _)| *step == key || *step == "*").map(|(_, rule)| rule)
    }
}

static RULES: LazyLock<PerList<Rule>> = LazyLock::new(|| {
    let mut rules = PerList::<Rule>::default();
    for (holder, path, list) in LINKS {
        let rule = &mut rules[*holder as usize];
        match path.strip_prefix("PRIMITIVE") {
            Some(rest) => PRIMITIVES.into_iter().for_each(|start| rule.add([start, rest], *list)),
            None => rule.add([path, ""], *list),
        }
    }
    for rule in &mut rules {
        rule.add(["@KHR_xmp_json_ld", "packet"], List::Packets);
        rule.add(["@KHR_xmp", "packet"], List::OldPackets);
    }
    rules
});

impl List {
    /// Where the indices are in one of its items.
    pub fn rule(self) -> &'static Rule {
        &RULES[self as usize]
    }

    /// The list itself, in a glTF.
    pub fn within(self, root: Value<'_>) -> Option<Value<'_>> {
        match self.place() {
            ("", key) => root.field(key),
            (extension, key) => root.extension(extension)?.field(key),
        }
    }

    /// The JSON Pointer of the list.
    pub fn pointer(self) -> String {
        match self.place() {
            ("", key) => format!("/{key}"),
            (extension, key) => format!("/extensions/{extension}/{key}"),
        }
    }

    /// Whether it says where things are, as against what they are made of.
    pub fn is_structure(self) -> bool {
        matches!(self, Self::Scenes | Self::Nodes | Self::Skins | Self::Animations)
    }
}
