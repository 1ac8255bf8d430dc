use std::collections::BTreeSet;

use super::materials::Materials;
use crate::gltf::accessor::ComponentType;
use crate::gltf::extensions::{Opaque, each_extension, is_known, may_have_extensions};
use crate::gltf::passes::remove_extensions;
use crate::gltf::{Document, JsonRef, List, PerList, links, object};

/// The options of [`prune`].
#[derive(Clone, Copy, Default)]
pub(crate) struct Prune {
    /// Keeps every mesh, material and attribute, for a model whose parts other files name and draw with their materials.
    pub keep_indices: bool,
}

/// The lists whose items matter only to what uses them.
const PRUNED: [List; 7] = [
    List::Meshes,
    List::Materials,
    List::Textures,
    List::Samplers,
    List::Images,
    List::Accessors,
    List::BufferViews,
];

/// Removes the meshes, materials, textures, samplers, images, accessors and buffer views that nothing uses, and the
/// tangents and texture coordinates that no material reads. `join_views` or `compress` then drops their bytes.
///
/// Nodes, skins, clips, cameras and lights all stay. So does whatever has an unknown extension or may be named by one,
/// and what a library consists of: the meshes of a file with no nodes, or the materials of one with no meshes.
pub(crate) fn prune(document: &mut Document, options: Prune) {
    let opaque = Opaque::of(document);
    if !options.keep_indices && !opaque.is_present {
        prune_attributes(document);
    }
    let mut is_used = find_used(document, &opaque, options);
    // An accessor that only keeps later ones at their indices needs no bytes.
    for (index, is_used) in
        is_used[List::Accessors as usize].iter_mut().enumerate().take(opaque.pinned(List::Accessors))
    {
        if !std::mem::replace(is_used, true) {
            document.items_mut(List::Accessors)[index] =
                object! { "type": "SCALAR", "componentType": ComponentType::F32 as usize, "count": 1 };
        }
    }
    let mut stale = BTreeSet::new();
    for list in PRUNED {
        for (item, _) in document.items(list).zip(&is_used[list as usize]).filter(|(_, is_used)| !**is_used) {
            each_extension(item, &mut |name, _| _ = stale.insert(name.to_owned()));
        }
        document.retain(list, |index| is_used[list as usize][index]);
    }
    if !stale.is_empty() {
        each_extension(document.root(), &mut |name, _| _ = stale.remove(name));
        remove_extensions(document, &stale.iter().map(String::as_str).collect());
    }
}

fn find_used(document: &Document, opaque: &Opaque, options: Prune) -> PerList<Vec<bool>> {
    let content = [List::Nodes, List::Meshes, List::Materials, List::Textures, List::Images];
    let outermost = content.into_iter().find(|list| document.count(*list) > 0);
    let has_unknown_extension = |item: JsonRef<'_>| {
        let mut found = false;
        each_extension(item, &mut |name, _| found |= !is_known(name));
        found
    };
    let mut is_used: PerList<_> = std::array::from_fn(|list| vec![false; document.count(List::ALL[list])]);
    let mut pending = Vec::new();
    for &list in List::ALL {
        let keeps_all = !PRUNED.contains(&list)
            || Some(list) == outermost
            || options.keep_indices && matches!(list, List::Meshes | List::Materials);
        if !PRUNED.iter().any(|pruned| list == *pruned || links::can_link(list, *pruned)) {
            continue;
        }
        for (index, item) in document.items(list).enumerate() {
            let is_pinned =
                index < opaque.pinned(list) && (list != List::Accessors || opaque.has_number(index));
            if keeps_all || is_pinned || opaque.is_present && has_unknown_extension(item) {
                is_used[list as usize][index] = true;
                pending.push((list, item));
            }
        }
    }
    while let Some((holder, item)) = pending.pop() {
        let mut mark = |list: List, index: usize| {
            if PRUNED.contains(&list)
                && is_used[list as usize]
                    .get_mut(index)
                    .is_some_and(|is_used| !std::mem::replace(is_used, true))
            {
                pending.extend(document.item(list, index).map(|item| (list, item)));
            }
        };
        // Nodes are many, and most can use only a mesh.
        if holder != List::Nodes || may_have_extensions(item) {
            links::each(item, holder, mark);
        } else if let Some(mesh) = item.index("mesh") {
            mark(List::Meshes, mesh);
        }
    }
    is_used
}

fn prune_attributes(document: &mut Document) {
    let (materials, mut unused) = (Materials::of(document), Vec::new());
    for (mesh_index, mesh) in document.items(List::Meshes).enumerate() {
        for (place, primitive) in mesh.list("primitives").enumerate() {
            let attributes = primitive.get("attributes").unwrap_or(JsonRef::ABSENT);
            let has_other_reader =
                primitive.map("extensions").any(|(name, _)| name != "KHR_materials_variants");
            if has_other_reader || mesh.get("extensions").is_some() || attributes.get("POSITION").is_none() {
                continue;
            }
            let needs = materials.needs(primitive);
            // A second set of coordinates is for a lightmap, which the engine adds. It can't be there without the first.
            let keeps_texcoords = needs.texcoords || attributes.get("TEXCOORD_1").is_some();
            for (semantic, is_needed) in [("TANGENT", needs.tangents), ("TEXCOORD_0", keeps_texcoords)] {
                // A morph target may not be left empty.
                let can_lose =
                    |target: JsonRef<'_>| target.get(semantic).is_none() || target.get("POSITION").is_some();
                if !is_needed && attributes.get(semantic).is_some() && primitive.list("targets").all(can_lose)
                {
                    unused.push((mesh_index, place, semantic));
                }
            }
        }
    }
    for (mesh, place, semantic) in unused {
        let primitive = &mut document.items_mut(List::Meshes)[mesh].entry("primitives").items_mut()[place];
        primitive.entry("attributes").remove(semantic);
        if let Some(targets) = primitive.get_mut("targets") {
            targets.items_mut().iter_mut().for_each(|target| _ = target.remove(semantic));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(options: Prune, before: &str, after: &str) {
        let mut document = Document::parse(before, &[]);
        prune(&mut document, options);
        document.assert_json(after);
    }

    const SPARE: &str = r#"{"extensionsUsed": ["KHR_materials_sheen"], "nodes": [{"name": "marker"}, {"mesh": 1}],
        "meshes": [{"primitives": [{"indices": 0, "material": 0}]}, {"primitives": [{"indices": 1}]}],
        "materials": [{"extensions": {"KHR_materials_sheen": {"sheenColorTexture": {"index": 0}}}}], "textures": [{"source": 0}],
        "images": [{"bufferView": 0}], "accessors": [{}, {"bufferView": 1}], "bufferViews": [{}, {"name": "b"}], "skins": [{}]}"#;

    #[test]
    fn what_only_an_unused_item_uses_goes_with_it() {
        check(
            Prune::default(),
            SPARE,
            r#"{"nodes": [{"name": "marker"}, {"mesh": 0}], "meshes": [{"primitives": [{"indices": 0}]}],
                "accessors": [{"bufferView": 0}], "bufferViews": [{"name": "b"}], "skins": [{}]}"#,
        );
        check(Prune { keep_indices: true }, SPARE, SPARE);
    }

    #[test]
    fn variants_pointers_and_libraries_count_as_uses() {
        for json in [
            r#"{"meshes": [{"primitives": [{"extensions": {"KHR_materials_variants": {"mappings": [{"material": 0}]}}}]}], "materials": [{}]}"#,
            r#"{"nodes": [{}], "materials": [{}], "animations": [{"channels": [{"target":
                {"extensions": {"KHR_animation_pointer": {"pointer": "/materials/0/emissiveFactor"}}}}]}]}"#,
            r#"{"materials": [{}, {}]}"#,
            r#"{"nodes": [{}], "materials": [{"extensions": {"ACME_glow": {}}}]}"#,
        ] {
            check(Prune::default(), json, json);
        }
    }

    #[test]
    fn what_an_unknown_extension_may_name_keeps_its_index() {
        check(
            Prune::default(),
            r#"{"nodes": [{"extensions": {"ACME_collider": {"shape": 1, "mass": 80}}}], "meshes": [{}, {"name": "hull"}, {}]}"#,
            r#"{"nodes": [{"extensions": {"ACME_collider": {"shape": 1, "mass": 80}}}], "meshes": [{}, {"name": "hull"}]}"#,
        );
    }

    #[test]
    fn an_accessor_that_only_holds_a_place_loses_its_bytes() {
        check(
            Prune::default(),
            r#"{"extensions": {"ACME_path": {"points": 1}}, "accessors": [{"count": 5}, {"count": 6}, {"count": 7}]}"#,
            r#"{"extensions": {"ACME_path": {"points": 1}},
                "accessors": [{"type": "SCALAR", "componentType": 5126, "count": 1}, {"count": 6}]}"#,
        );
        let physics =
            r#""extensions": {"KHR_physics_rigid_bodies": {"mesh": 0}}, "nodes": [{}], "meshes": [{}, {}]"#;
        check(Prune::default(), &format!(r#"{{{physics}, "accessors": [{{}}]}}"#), &format!("{{{physics}}}"));
    }

    #[test]
    fn an_attribute_goes_only_if_nothing_can_read_it() {
        let all = r#""POSITION": 0, "TANGENT": 0, "TEXCOORD_0": 0"#;
        for (material, before, after) in [
            ("{}", all, r#""POSITION": 0"#),
            (r#"{"emissiveTexture": {"index": 0}}"#, all, r#""POSITION": 0, "TEXCOORD_0": 0"#),
            (r#"{"normalTexture": {"index": 0}}"#, all, all),
            (r#"{"extensions": {"KHR_materials_anisotropy": {}}}"#, all, all),
            (r#"{"extras": {"shader": "water"}}"#, all, all),
            (
                "{}",
                r#""POSITION": 0, "TEXCOORD_0": 0, "TEXCOORD_1": 0"#,
                r#""POSITION": 0, "TEXCOORD_0": 0, "TEXCOORD_1": 0"#,
            ),
        ] {
            let [before, after] = [before, after].map(|attributes| {
                format!(
                    r#"{{"meshes": [{{"primitives": [{{"attributes": {{{attributes}}}, "targets": [{{{attributes}}}], "material": 0}}]}}],
                    "materials": [{material}], "accessors": [{{}}]}}"#
                )
            });
            check(Prune::default(), &before, &after);
            check(Prune { keep_indices: true }, &before, &before);
        }
    }
}
