//! The materials that an OBJ can use: reading its libraries, and finding a material by its name.

use std::collections::{BTreeMap, BTreeSet};

use super::lines::{self, Writer, number};
use super::mtl::MapStatement;
use super::provider::{libraries, unescaped};
use super::shading::{Definition, NamedMap, Shading};
use crate::json::lfs_pointer;
use crate::limits::Limits;
use crate::model::builder::ModelBuilder;
use crate::model::material::SourceMaterial;
use crate::model::{Sidecars, not_carried};
use crate::path::ProjectPath;
use crate::problem::Problem;

/// What exporters write for faces that have no material.
const NO_MATERIAL: [&str; 6] = ["", "(null)", "default", "none", "null", "off"];

pub(super) struct Library<'a> {
    sidecars: &'a dyn Sidecars,
    definitions: Vec<Definition>,
    /// The first definition of each name.
    by_name: BTreeMap<String, usize>,
    by_lower_case: BTreeMap<String, usize>,
    /// Whether every library could be read.
    is_whole: bool,
    /// The builder's number for each name that has been used.
    used: BTreeMap<String, usize>,
    undefined: Vec<String>,
    /// The maps of each library that are not carried.
    lost: BTreeMap<ProjectPath, BTreeSet<String>>,
    /// The numbers of the materials that have a colour map.
    pub textured: BTreeSet<usize>,
}

impl<'a> Library<'a> {
    /// Reads each library that `text`, the OBJ at `path`, names.
    pub fn open(
        path: &ProjectPath,
        text: &str,
        sidecars: &'a dyn Sidecars,
        problems: &mut Vec<Problem>,
    ) -> Self {
        let (definitions, by_name, by_lower_case, used, undefined, lost, textured) = Default::default();
        let mut library = Self {
            sidecars,
            definitions,
            by_name,
            by_lower_case,
            is_whole: true,
            used,
            undefined,
            lost,
            textured,
        };
        let mut opened = BTreeSet::new();
        for statement in lines::statements(text).filter(|statement| statement.keyword() == "mtllib") {
            for name in libraries(statement.rest()).into_iter().map(unescaped) {
                if !opened.insert(name.clone()) {
                    continue;
                }
                let read = sidecars.fetch(path, &name, problems).and_then(|(path, bytes)| {
                    library.read(&path, &lines::decode(&bytes));
                    lfs_pointer(&bytes).map_or(Ok(()), |problem| Err(problem.in_file(&path)))
                });
                library.is_whole &= read.is_ok();
                problems.extend(read.err());
            }
        }
        library
    }

    fn read(&mut self, path: &ProjectPath, text: &str) {
        let (first, writer) = (self.definitions.len(), Writer::of(text));
        for statement in lines::statements(text) {
            let (keyword, rest) = (statement.keyword().to_ascii_lowercase(), statement.rest());
            if keyword == "newmtl" {
                self.by_name.entry(rest.into()).or_insert(self.definitions.len());
                self.by_lower_case.entry(folded(rest)).or_insert(self.definitions.len());
                let (values, maps) = Default::default();
                self.definitions.push(Definition { library: path.clone(), writer, values, maps });
            } else if let Some(definition) = self.definitions[first..].last_mut() {
                if let Some(MapStatement { name, options }) = MapStatement::read(&statement) {
                    definition.add_map(NamedMap {
                        keyword: statement.keyword().into(),
                        name: name.into(),
                        options,
                    });
                    continue;
                }
                let numbers: Vec<_> = rest.split_whitespace().filter_map(number).take(3).collect();
                match numbers[..] {
                    [red, green, blue] => definition.values.insert(keyword, [red, green, blue]),
                    [only, ..] => definition.values.insert(keyword, [only; 3]),
                    [] => None,
                };
            }
        }
    }

    fn definition(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).or_else(|| self.by_lower_case.get(&folded(name))).copied()
    }

    /// Returns the builder's number for the material of a `usemtl`. It is named as it is written there.
    pub fn material(&mut self, written: &str, limits: &Limits, builder: &mut ModelBuilder) -> usize {
        // What looks like part of the name is a comment if only the rest of it is a material.
        let bare = written.split_once(" #").map(|(name, _)| name.trim_end());
        let is_meant = |name: &&str| self.definition(written).is_none() && self.definition(name).is_some();
        let name = bare.filter(is_meant).unwrap_or(written);
        if let Some(known) = self.used.get(name) {
            return *known;
        }
        let material = if let Some(definition) = self.definition(name).map(|at| &self.definitions[at]) {
            let (material, lost) =
                Shading::new(definition, self.sidecars, &mut builder.problems).material(name);
            self.lost.entry(definition.library.clone()).or_default().extend(lost);
            material
        } else {
            if !NO_MATERIAL.contains(&&*folded(name)) {
                self.undefined.push(format!("`{name}`"));
            }
            SourceMaterial::named(name)
        };
        let is_textured = material.base_color.map.is_some();
        let number = builder.add_material(material, limits);
        if is_textured {
            self.textured.insert(number);
        }
        *self.used.entry(name.into()).or_insert(number)
    }

    /// Returns what is lost of the materials that have been used.
    pub fn problems(&self) -> impl Iterator<Item = Problem> {
        let lost = self.lost.iter().filter(|(_, maps)| !maps.is_empty()).map(|(path, maps)| {
            let maps = Vec::from_iter(maps.iter().map(String::as_str)).join(", ");
            let message = format!("these maps have no slot in glTF, and are left out: {maps}");
            not_carried(message, "Bake them into the mesh, or into the colour or normal map.").in_file(path)
        });
        // A library that is missing has been reported, and is why.
        let undefined = (self.is_whole && !self.undefined.is_empty()).then(|| {
            let (shown, others) = self.undefined.split_at(self.undefined.len().min(5));
            let more = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
            let message =
                format!("no library defines these materials, so they are white: {}{more}", shown.join(", "));
            not_carried(message, "Add them to the MTL, and name that with `mtllib`.")
        });
        lost.chain(undefined)
    }
}

/// Returns a name without what programs differ in: its case, its quotes, and `_` for a space.
fn folded(name: &str) -> String {
    lines::unquoted(name).to_lowercase().replace(' ', "_")
}
