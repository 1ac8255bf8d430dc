use super::importer::check_options;
use super::{Imported, Importer, Source};
use crate::document::{Read, Text, view};
use crate::hash::Entropy;
use crate::json::Value;
use crate::problem::{Code, Error, Problem, Result};
use crate::scene::{self, Format, Settings};

view! {
    /// A rule for the importer `model`.
    struct ModelRule, unknown Refuse {
        /// Always `model`.
        importer "importer": Text<'a>,
    }
}

/// The importer `model`: any model that Scenekeep reads, to one GLB that holds its buffers and images.
///
/// Nodes, meshes and materials keep their indices and names, so the documents that use the model need no change.
///
/// ```
/// use scenekeep_core::import::{Importer, ModelImporter, Source};
///
/// let gltf = r#"{"asset": {"version": "2.0"}, "buffers": [{"uri": "a.bin", "byteLength": 4}],
///     "bufferViews": [{"buffer": 0, "byteLength": 4}]}"#;
/// let source = Source::new("a.gltf".parse()?, gltf);
/// assert!(ModelImporter.import(&source).is_err());
/// let glb = ModelImporter.import(&source.with_sidecar("a.bin".parse()?, "wxyz"))?.bytes;
/// assert!(glb.starts_with(b"glTF") && glb.ends_with(b"wxyz"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct ModelImporter;

impl Importer for ModelImporter {
    fn name(&self) -> &str {
        "model"
    }

    fn check(&self, options: Value<'_>) -> Vec<Problem> {
        check_options(options, &ModelRule::SHAPE)
    }

    fn embeds_sidecars(&self) -> bool {
        true
    }

    fn import(&self, source: &Source) -> Result<Imported> {
        Error::unless_clean(self.check(source.options()))?;
        let (path, settings) = (source.path(), Settings::new(Format::Glb));
        let converted = match &source.graph {
            Some(graph) => scene::write(graph, path, source.files(), path.name(), settings)?,
            // Only a world needs new ids, so the entropy is not used.
            None => scene::convert_bytes(source.files(), path, path, settings, Entropy([0; 16]))?,
        };
        if converted.ours {
            return Err(is_a_document().in_file(path).into());
        }
        let glb = Imported::new(converted.files[0].to_bytes());
        Ok(Imported { problems: Error::unless_clean(converted.problems)?, ..glb })
    }
}

pub(super) fn is_a_document() -> Problem {
    let hint = "Narrow the rule's glob. To flatten a world, give it the importer `scene`.";
    Problem::error(Code::Unsupported, "this is a document, not a model", hint)
}
