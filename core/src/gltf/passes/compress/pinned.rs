//! The buffer views that must stay as they are.

use std::collections::BTreeSet;

use crate::gltf::extensions::{Support, each_extension, support};
use crate::gltf::{Document, JsonRef, List, links};

#[derive(Default)]
pub(super) struct Pinned {
    pub views: BTreeSet<usize>,
    /// How many of the first views must keep their indices, for an extension that we can't renumber.
    pub numbered: usize,
}

/// The members of an accessor that have a `bufferView`, or may have one.
pub(super) const HOLDERS: [&[&str]; 3] = [&[], &["sparse", "indices"], &["sparse", "values"]];

pub(super) fn holder<'a>(accessor: JsonRef<'a>, path: &[&str]) -> Option<JsonRef<'a>> {
    path.iter().try_fold(accessor, |json, key| json.get(key))
}

impl Pinned {
    /// Returns `None` if an extension names a place in a buffer by itself, so that no byte may move.
    pub fn of(document: &Document) -> Option<Self> {
        let mut pinned = Self::default();
        pinned.add_named_by_extensions(document)?;
        for &list in List::ALL.iter().filter(|list| !list.is_scene_graph() && **list != List::Accessors) {
            for item in document.items(list) {
                let visited = links::visit(item, list, |link| {
                    pinned.views.extend(link.index.filter(|_| link.list == List::BufferViews));
                    Ok(())
                });
                visited.ok()?;
            }
        }
        for (index, view) in document.items(List::BufferViews).enumerate() {
            if view.get("extras").or(view.get("extensions")).is_some() {
                pinned.views.insert(index);
            }
        }
        // EXT_mesh_manifold and EXT_mesh_primitive_restart need the indices of a mesh's primitives side by side.
        let extended = document.items(List::Meshes).filter(|mesh| mesh.get("extensions").is_some());
        for primitive in extended.flat_map(|mesh| mesh.list("primitives")) {
            let indices = primitive.index("indices").and_then(|index| document.item(List::Accessors, index));
            pinned.views.extend(indices.and_then(|accessor| accessor.index("bufferView")));
        }
        Some(pinned)
    }

    /// In an extension whose indices we don't know, a number is taken to name a view if its key says so, or if no accessor
    /// accounts for that view.
    fn add_named_by_extensions(&mut self, document: &Document) -> Option<()> {
        let mut waiting = Vec::new();
        each_extension(document.root(), &mut |name, payload| {
            if matches!(support(name), None | Some(Support::FixedIndices)) {
                waiting.push((payload, false));
            }
        });
        if waiting.is_empty() {
            return Some(());
        }
        let holders = (document.items(List::Accessors))
            .flat_map(|accessor| HOLDERS.into_iter().filter_map(move |path| holder(accessor, path)));
        let accounted: BTreeSet<_> = holders.filter_map(|json| json.index("bufferView")).collect();
        while let Some((value, says_view)) = waiting.pop() {
            if value.index("buffer").is_some() {
                return None;
            }
            if let Some(index) = value.as_index().filter(|index| *index < document.count(List::BufferViews))
                && (says_view || !accounted.contains(&index))
            {
                self.views.insert(index);
                self.numbered = self.numbered.max(index + 1);
            }
            let inner = value.entries().filter(|(key, _)| key != "extras");
            waiting
                .extend(inner.map(|(key, child)| (child, says_view || key.to_lowercase().contains("view"))));
        }
        Some(())
    }
}
