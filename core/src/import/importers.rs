use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Importer, ModelImporter, TextureImporter};

/// The importers that rules can name. The default holds `texture` and `model`.
#[derive(Clone)]
pub struct Importers(pub(super) BTreeMap<String, Arc<dyn Importer>>);

impl Default for Importers {
    fn default() -> Self {
        Self(BTreeMap::new()).with(TextureImporter).with(ModelImporter)
    }
}

impl Importers {
    /// Adds an importer. It replaces any of the same name.
    #[must_use]
    pub fn with(mut self, importer: impl Importer + 'static) -> Self {
        self.0.insert(importer.name().into(), Arc::new(importer));
        self
    }
}

impl std::fmt::Debug for Importers {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.0.keys()).finish()
    }
}
