//! Whether the meshes of an entity were edited.

use glam::DMat4;
use rustc_hash::FxHashMap;

use super::geometry::{Alike, Likeness, MaterialPairs, Normals};
use super::outline::{Content, INSTANCING, Outline};
use super::reader::Reader;
use super::surface::{Joint, Surface, kinds_of};
use crate::gltf::JsonRef;
use crate::scene::record::NodeRecord;

/// By the indices of an exported mesh and of what became of it. `None` where either could not be read.
pub(super) type KnownMeshes = FxHashMap<(usize, Option<usize>), Option<Likeness>>;

pub(super) fn materials_of(mesh: Option<JsonRef<'_>>) -> impl Iterator<Item = Option<usize>> {
    mesh.into_iter().flat_map(|mesh| mesh.list("primitives")).map(|primitive| primitive.index("material"))
}

impl Reader<'_> {
    /// Returns whether any mesh of the entity `name` was edited, and what became of their materials. `pairs` are its exported
    /// nodes and what became of each.
    pub(super) fn compare_all_meshes(
        &mut self,
        pairs: &[(usize, usize)],
        name: &str,
    ) -> (bool, MaterialPairs) {
        let (was, mut is_edited, mut materials) = (&self.was.outline, false, MaterialPairs::new());
        for &(old, new) in pairs.iter().filter(|(old, _)| was.index(*old, Content::Mesh).is_some()) {
            match self.compare_meshes(old, new) {
                Some(Likeness::Same(alike)) => {
                    let is_reshaded = self
                        .now
                        .index(new, Content::Mesh)
                        .is_some_and(|mesh| self.editor.reshaded.contains(&mesh));
                    is_edited |= is_reshaded && alike.normals != Normals::Same;
                    if self.editor.session.is_none() && alike.normals == Normals::Turned {
                        let what = "a few normals of these entities differ there, and stay as they were";
                        self.losses.add(what, "To send such an edit, use the Scenekeep extension.", name);
                    }
                    if alike.is_stripped {
                        let what = "these entities have lost texture coordinates, vertex colours or shape keys there, and keep them here";
                        self.losses.add(
                            what,
                            "Export with those on, or make that change in the model's own file.",
                            name,
                        );
                    }
                    materials.extend(alike.materials);
                }
                Some(Likeness::Edited) => {
                    is_edited = true;
                    let first = materials_of(was.content(old, Content::Mesh)).next().flatten();
                    materials.extend(
                        materials_of(self.now.content(new, Content::Mesh)).map(|material| [first, material]),
                    );
                }
                None if self.editor.is_foreign => {
                    let what = "the meshes of these entities can't be read there or here, so any edit of them is left out";
                    self.losses.add(what, "Export without compression.", name);
                }
                None => {}
            }
        }
        (is_edited, materials)
    }

    /// Reports the points and lines that the new model of the entity `name` has lost or gained by mistake.
    pub(super) fn report_loose(&mut self, pairs: &[(usize, usize)], name: &str) {
        for &(old, new) in pairs {
            let [had_points, had_lines, _] = kinds_of(self.was.outline.content(old, Content::Mesh));
            let [has_points, has_lines, _] = kinds_of(self.now.content(new, Content::Mesh));
            if !self.editor.is_complete && (had_points && !has_points || had_lines && !has_lines) {
                let what = "the new models of these entities lack the points or lines that they had";
                self.losses.add(what, "Export with Loose Edges and Loose Points on.", name);
            }
            if !had_points && !had_lines {
                self.report_strays(new, name);
            }
        }
    }

    /// Reports points or lines beside the faces of `node`, which modelling tends to leave behind.
    pub(super) fn report_strays(&mut self, node: usize, name: &str) {
        let [has_points, has_lines, has_faces] = kinds_of(self.now.content(node, Content::Mesh));
        if has_faces && (has_points || has_lines) {
            let what = "the new models of these entities have loose points or lines, which are drawn too";
            self.losses.add(what, "If they are leftovers, use Mesh > Clean Up > Delete Loose.", name);
        }
    }

    /// Compares the meshes of an exported node and of what became of it.
    fn compare_meshes(&mut self, old: usize, new: usize) -> Option<Likeness> {
        let was = &self.was.outline;
        let key = (was.index(old, Content::Mesh)?, self.now.index(new, Content::Mesh));
        let is_skinned = was.nodes[old].get("skin").is_some();
        // Blender gives such a mesh to nodes of its own making.
        if key.1.is_none() && (is_skinned || was.nodes[old].extension(INSTANCING).is_some()) {
            return Some(Likeness::Same(Alike::default()));
        }
        if is_skinned {
            return self.compare_skinned(old, new);
        }
        if let Some(known) = self.meshes.get(&key) {
            return known.clone();
        }
        let likeness = self.compare_surfaces([old, new], [&[], &[]], 0.0);
        self.meshes.entry(key).or_insert(likeness).clone()
    }

    fn compare_skinned(&self, old: usize, new: usize) -> Option<Likeness> {
        let (was, now) = (&self.was.outline, &self.now);
        if !self.is_readable {
            return None;
        }
        let (before, after) = (was.bind_matrices(old), now.bind_matrices(now.holder(new, Content::Mesh)));
        // Blender renumbers joints. Each is known by its place in the exported skin.
        let key = |outline: &Outline<'_>, joint| outline.record(joint).and_then(NodeRecord::part);
        let places = || before.iter().map(|(joint, _)| *joint).enumerate().rev();
        let by_key = FxHashMap::from_iter(places().filter_map(|(at, joint)| Some((key(was, joint)?, at))));
        let by_name = FxHashMap::from_iter(places().map(|(at, joint)| (was.name(joint), at)));
        let place = |(joint, _): &(usize, DMat4)| {
            let found =
                key(now, *joint).map_or_else(|| by_name.get(&*now.name(*joint)), |key| by_key.get(&key));
            found.copied().unwrap_or(before.len())
        };
        let numbers = [Vec::from_iter(0..before.len()), Vec::from_iter(after.iter().map(place))];
        // Blender writes a skinned mesh where it is in the world. Relative to a joint it is the same.
        let common =
            numbers[1].iter().zip(&after).find_map(|(at, (_, after))| Some([before.get(*at)?.1, *after]));
        let posed = [(was, &before), (now, &after)].map(|(outline, skin)| {
            Vec::from_iter(skin.iter().map(|(joint, bind)| outline.worlds[*joint] * *bind))
        });
        let for_all = |matrices: [DMat4; 2]| [0, 1].map(|side| vec![matrices[side]; numbers[side].len()]);
        // Where Blender finds no bind pose, it bends the mesh into the pose that the joints have.
        let spaces = [for_all([DMat4::IDENTITY; 2])].into_iter().chain(common.map(for_all)).chain([posed]);
        for (attempt, matrices) in spaces.enumerate() {
            let joints = [0, 1].map(|side| {
                Vec::from_iter(
                    numbers[side]
                        .iter()
                        .zip(&matrices[side])
                        .map(|(&number, &matrix)| Joint { number, matrix }),
                )
            });
            let firsts = matrices[0].first().zip(matrices[1].first()).filter(|_| attempt > 0);
            let slack =
                firsts.map_or(0.0, |(old, new)| 1e-4 * old.x_axis.length() + 4e-6 * new.w_axis.length());
            if let same @ Likeness::Same(_) =
                self.compare_surfaces([old, new], [&joints[0], &joints[1]], slack)?
            {
                return Some(same);
            }
        }
        Some(Likeness::Edited)
    }

    /// Each pair has the exported side first.
    fn compare_surfaces(
        &self,
        [old, new]: [usize; 2],
        joints: [&[Joint]; 2],
        slack: f64,
    ) -> Option<Likeness> {
        let (was, now, keeps_loose) = (&self.was.outline, &self.now, self.editor.is_complete);
        let exported = Surface::read(was.gltf, was.content(old, Content::Mesh)?, joints[0], self.limits)?;
        let Some(mesh) = now.content(new, Content::Mesh) else {
            let is_expected = !exported.is_faceless()
                || keeps_loose && !(exported.points.is_empty() && exported.lines.is_empty());
            return Some(if is_expected { Likeness::Edited } else { Likeness::Same(Alike::default()) });
        };
        let returned = self.is_readable.then(|| Surface::read(now.gltf, mesh, joints[1], self.limits))??;
        Some(exported.compare(&returned, slack, keeps_loose))
    }
}
