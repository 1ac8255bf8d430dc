//! The statements of an OBJ.

use glam::DVec3;

use super::library::Library;
use super::lines::{self, POLYPAINT, Statement, Writer};
use super::objects::{self, Group};
use super::polygon;
use super::vertices::{Corner, Normal, Vertices};
use crate::limits::{Limit, Limits};
use crate::model::builder::{ModelBuilder, Topology};
use crate::model::loaded::{Model, Sidecars, not_carried};
use crate::path::ProjectPath;
use crate::problem::{Code, Position, Problem};

#[derive(Default)]
struct Reader {
    vertices: Vertices,
    /// Those that have faces, before `group`.
    groups: Vec<Group>,
    group: Group,
    material: Option<usize>,
    smoothing: Option<u32>,
    bad_lines: Vec<u32>,
    /// The lines of faces that could only be cut as a fan.
    tangled_lines: Vec<u32>,
    has_free_forms: bool,
}

impl Reader {
    fn start_group(&mut self, object: Option<(u32, String)>, name: Option<String>) {
        let finished = std::mem::replace(&mut self.group, Group { object, name, ..Group::default() });
        if !finished.parts.is_empty() {
            self.groups.push(finished);
        }
    }

    /// Takes in an `f`, `l` or `p`, and returns whether it could be read.
    fn add_element(&mut self, statement: &Statement<'_>, topology: Topology, least_corners: usize) -> bool {
        let normal = self.smoothing.map_or(Normal::Flat(statement.line), Normal::Smooth);
        let words = statement.rest().split_whitespace();
        let corners: Option<Vec<_>> = words.map(|word| self.vertices.corner(word, normal)).collect();
        let Some(corners) = corners.filter(|corners| corners.len() >= least_corners) else { return false };
        let part = self.group.parts.entry((self.material, topology)).or_default();
        match topology {
            Topology::Points => part.extend(corners),
            Topology::Lines => part.extend(corners.windows(2).flatten()),
            Topology::Triangles => {
                let points: Vec<DVec3> =
                    corners.iter().map(|corner| self.vertices.positions[corner.position]).collect();
                self.vertices.add_face(&corners, &points);
                if corners.len() == 3 {
                    part.extend(corners);
                    return true;
                }
                let triangles = polygon::triangles(&points).unwrap_or_else(|| {
                    self.tangled_lines.push(statement.line);
                    polygon::fan(corners.len())
                });
                part.extend(triangles.as_flattened().iter().map(|at| corners[*at]));
            }
        }
        true
    }

    /// Takes in any statement but those about materials.
    fn add(&mut self, statement: &Statement<'_>) {
        let mut is_read = true;
        match statement.keyword() {
            keyword @ ("v" | "vt" | "vn") => is_read = self.vertices.add(keyword, statement.rest()),
            "f" => is_read = self.add_element(statement, Topology::Triangles, 3),
            "l" => is_read = self.add_element(statement, Topology::Lines, 2),
            "p" => is_read = self.add_element(statement, Topology::Points, 1),
            POLYPAINT => is_read = self.vertices.add_paint(statement.rest()),
            "o" | "g" if statement.rest().is_empty() => {}
            "o" => self.start_group(Some((statement.line, statement.rest().into())), None),
            "g" => self.start_group(self.group.object.clone(), Some(statement.rest().into())),
            "s" if statement.rest() == "on" => self.smoothing = Some(1),
            "s" => self.smoothing = statement.rest().parse().ok().filter(|group| *group > 0),
            "curv" | "curv2" | "surf" => self.has_free_forms = true,
            _ => {}
        }
        if !is_read {
            self.bad_lines.push(statement.line);
        }
    }

    fn finish(&mut self) {
        self.vertices.apply_paint();
        // A scan may be nothing but vertices.
        if self.groups.is_empty() && self.group.parts.is_empty() && !self.vertices.positions.is_empty() {
            let point = |position| Corner { position, uv: None, normal: Normal::Flat(0) };
            let points = (0..self.vertices.positions.len()).map(point).collect();
            self.group.parts.insert((None, Topology::Points), points);
        }
        self.start_group(None, None);
    }

    fn problems(&self) -> impl Iterator<Item = Problem> {
        let on_first = |lines: &[u32], what: &str, hint: &str| {
            let position = Position { line: *lines.first()?, column: 1 };
            let message = format!("{what} ({} such in all)", lines.len());
            Some(Problem::warning(Code::Malformed, message, hint).on(Some(position)))
        };
        let tangled =
            "this face is too large or crosses itself too often, so its triangles may reach outside it";
        let free_forms = "free-form curves and surfaces are left out";
        let problems = [
            on_first(
                &self.bad_lines,
                "this line can't be read, and is left out",
                "Export the model again, or restore it.",
            ),
            on_first(&self.tangled_lines, tangled, "Export the model as triangles."),
            self.has_free_forms.then(|| not_carried(free_forms, "Export the model as polygons.")),
        ];
        problems.into_iter().flatten()
    }
}

pub(crate) fn read(
    path: &ProjectPath,
    bytes: &[u8],
    sidecars: &dyn Sidecars,
    limits: &Limits,
) -> Result<Model, Problem> {
    let (text, mut builder, mut reader) = (lines::decode(bytes), ModelBuilder::default(), Reader::default());
    let mut library = Library::open(path, &text, sidecars, &mut builder.problems);
    for statement in lines::statements(&text) {
        if statement.keyword() == "usemtl" {
            reader.material = Some(library.material(statement.rest(), limits, &mut builder));
        } else {
            reader.add(&statement);
            limits.allow(Limit::Entities, reader.groups.len() as u64 + 1, "objects in one model")?;
        }
    }
    reader.finish();
    builder.problems.extend(library.problems().chain(reader.problems()));

    // Scanners and ZBrush write the same paint as a texture and on the vertices, where glTF would multiply the two.
    let mut unpainted = library.textured;
    if Writer::of(&text) == Writer::Scenekeep {
        unpainted.clear();
    }
    let stem = path.name().rsplit_once('.').map_or(path.name(), |(stem, _)| stem);
    let roots = objects::build(&reader.groups, &reader.vertices, stem, &unpainted, &mut builder);
    Ok(builder.finish(path, roots))
}
