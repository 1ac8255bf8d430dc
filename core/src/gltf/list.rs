//! The arrays of glTF and of its extensions.

use super::json::JsonRef;

macro_rules! lists {
    ($($name:ident $extension:literal $key:literal,)*) => {
        /// An array of a glTF that indices point into.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) enum List {
            $($name,)*
        }

        impl List {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// The root extension that holds it, which is empty for one of glTF's own, and its key.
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
    BufferViews "" "bufferViews",
    Lights "KHR_lights_punctual" "lights",
    IesProfiles "EXT_lights_ies" "lights",
    ImageBasedLights "EXT_lights_image_based" "lights",
    Variants "KHR_materials_variants" "variants",
    XmpPackets "KHR_xmp_json_ld" "packets",
    LegacyXmpPackets "KHR_xmp" "packets",
    PropertyTables "EXT_structural_metadata" "propertyTables",
    PropertyTextures "EXT_structural_metadata" "propertyTextures",
    PropertyAttributes "EXT_structural_metadata" "propertyAttributes",
}

/// One `T` for each list.
pub(crate) type PerList<T> = [T; List::ALL.len()];

impl List {
    pub fn key(self) -> &'static str {
        self.place().1
    }

    /// The array itself, given the root of a glTF.
    pub(super) fn within(self, root: JsonRef<'_>) -> Option<JsonRef<'_>> {
        match self.place() {
            ("", key) => root.field(key),
            (extension, key) => root.extension(extension)?.field(key),
        }
    }

    /// The JSON Pointer of the array.
    pub fn pointer(self) -> String {
        match self.place() {
            ("", key) => format!("/{key}"),
            (extension, key) => format!("/extensions/{extension}/{key}"),
        }
    }

    /// Whether it says where things are and how they move, as against what they are made of.
    pub fn is_scene_graph(self) -> bool {
        matches!(self, Self::Scenes | Self::Nodes | Self::Skins | Self::Animations)
    }
}
