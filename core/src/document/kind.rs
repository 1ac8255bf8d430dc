use super::{Read, Shape, header, kinds};
use crate::json::{Pointer, Value};
use crate::path::has_suffix;
use crate::reference::{Provider, Scan, Subject};

macro_rules! kinds {
    ($($(#[doc = $doc:literal])+ $name:ident $word:literal $suffix:literal,)*) => {
        /// One of our kinds of document. Its `format` decides it, whatever the file is called.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Kind {
            $($(#[doc = $doc])+ $name,)*
        }

        impl Kind {
            /// Every kind.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// The document's `format`, such as `scenekeep.material`.
            pub fn format(self) -> &'static str {
                match self {
                    $(Self::$name => concat!("scenekeep.", $word),)*
                }
            }

            /// The usual end of the file's name, such as `.material`.
            pub fn suffix(self) -> &'static str {
                match self {
                    $(Self::$name => $suffix,)*
                }
            }

            pub(crate) fn shape(self) -> Shape {
                match self {
                    $(Self::$name => kinds::$name::SHAPE,)*
                }
            }
        }
    };
}

kinds! {
    /// A level.
    World "world" ".world",
    /// Entities to place many times.
    Prefab "prefab" ".prefab",
    /// How a surface looks.
    Material "material" ".material",
    /// Audio clips and how they play.
    Sound "sound" ".sound",
    /// A particle emitter.
    Particles "particles" ".particles",
    /// A rigid body.
    Physics "physics" ".physics",
    /// A model with its materials swapped.
    Appearance "appearance" ".appearance",
    /// Named clips of a model.
    Animations "animations" ".animset",
    /// A height field.
    Terrain "terrain" ".terrain",
    /// Compiled shader stages.
    Shader "shader" ".shader",
}

impl Kind {
    /// The kind with this `format`.
    pub fn from_format(format: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| kind.format() == format)
    }

    /// The kind whose usual suffix a file's name has.
    pub fn from_file_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| has_suffix(name, kind.suffix()))
    }

    /// The `format` without `scenekeep.`.
    pub fn name(self) -> &'static str {
        self.format().trim_start_matches("scenekeep.")
    }

    /// Whether it is one of the eight kinds that a component can name: all but worlds and shaders.
    pub fn is_resource(self) -> bool {
        !matches!(self, Self::World | Self::Shader)
    }

    /// Whether it holds entities.
    pub(crate) fn has_entities(self) -> bool {
        matches!(self, Self::World | Self::Prefab)
    }
}

impl Provider for Kind {
    fn subjects(&self) -> Vec<Subject> {
        vec![Subject::Format(self.format().into()), Subject::Suffix(self.suffix().into())]
    }

    fn scan<'a>(&self, document: Value<'a>, scan: &mut Scan<'a>) {
        header::scan_ours(*self, document, scan);
    }

    fn list_key(&self, list: &Pointer) -> Option<String> {
        (self.has_entities() && list.steps() == ["entities"]).then(|| "id".into())
    }
}
