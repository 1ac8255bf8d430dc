//! Materials with their parents and overrides applied.

use std::collections::BTreeMap;

use super::expand::Expansion;
use super::layers::Layers;
use crate::document::{Kind, Material, MaterialValues};
use crate::graph::Address;
use crate::json::{Json, Value};
use crate::model::text::object_with;
use crate::path::ProjectPath;
use crate::problem::{Code, Problem, Severity};

/// A material that needs no other to be understood.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FlatMaterial {
    /// Its name, or else its alias.
    pub name: String,
    /// The project's shader that draws it.
    pub shader: Option<Address>,
    /// The engine's shader that draws it.
    pub engine_shader: Option<String>,
    /// The file in each slot, where that was found.
    pub textures: BTreeMap<String, ProjectPath>,
    values: Json,
}

impl FlatMaterial {
    /// The shader's inputs.
    pub fn values(&self) -> MaterialValues<'_> {
        MaterialValues::new(self.values.value())
    }
}

/// What a child does not take from its parent: the name, and either kind of shader if it has the other.
fn inherited(parent: &mut Layers, child: Value<'_>) {
    let mut lost = vec![("name", None), ("resources", None)];
    if ["shader", "engineShader"].iter().any(|key| child.field(key).is_some()) {
        lost.extend([("shader", None), ("engineShader", None)]);
    }
    parent.merged = Json::parse(object_with(parent.merged.value(), &lost)).unwrap_or_else(|_| Json::null());
}

impl Expansion<'_> {
    /// The index of the material that `alias` stands for, with `overrides` on it. Either may be absent.
    pub fn material(&mut self, alias: Option<(&Address, &str)>, overrides: Option<Layers>) -> Option<usize> {
        let address = alias.and_then(|(by, alias)| self.resource(by, alias, Kind::Material));
        if let Some(known) =
            address.as_ref().filter(|_| overrides.is_none()).and_then(|it| self.plain_materials.get(it))
        {
            return Some(*known);
        }
        let mut next = match overrides.as_ref().and_then(|it| it.name(&["parent"])) {
            Some((by, parent)) => self.resource(by, &parent, Kind::Material),
            None => address.as_ref().and_then(|it| self.parent_of(it)),
        };
        let mut line = Vec::from_iter(address.clone());
        while let Some(parent) = next {
            if line.contains(&parent) {
                let problem =
                    Problem::error(Code::Cycle, "the material is its own ancestor", "Remove one `parent`.");
                self.report_cycle(problem.in_file(&parent.path));
                break;
            }
            next = self.parent_of(&parent);
            line.push(parent);
        }
        let mut documents = line.iter().rev().filter_map(|it| Some(Layers::new(it, self.graph.value(it)?)));
        let mut layers = documents.next().or_else(|| overrides.clone())?;
        for child in documents {
            inherited(&mut layers, child.merged.value());
            layers.apply(&child);
        }
        if let Some(overrides) = &overrides {
            let name = Material::new(layers.merged.value()).value().field("name").map(Value::to_json);
            inherited(&mut layers, overrides.merged.value());
            let named =
                Json::object(name.iter().map(|it| ("name", it.value()))).unwrap_or_else(|_| Json::null());
            layers.apply(&Layers::new(&overrides.base, named.value()));
            layers.apply(overrides);
        }

        let flat = self.flatten(&layers, alias.map_or("", |it| it.1));
        let index = *self.distinct_materials.entry(format!("{flat:?}")).or_insert_with(|| {
            self.scene.materials.push(flat);
            self.scene.materials.len() - 1
        });
        self.plain_materials.extend(address.filter(|_| overrides.is_none()).map(|it| (it, index)));
        Some(index)
    }

    fn parent_of(&mut self, material: &Address) -> Option<Address> {
        let alias = Material::new(self.graph.value(material)?).parent().filter(|it| !it.is_empty())?;
        self.resource(material, &alias, Kind::Material)
    }

    fn flatten(&mut self, layers: &Layers, alias: &str) -> FlatMaterial {
        let slots = layers.get(&["textures"]).into_iter().flat_map(Value::members);
        let textures = slots.filter_map(|(slot, _)| {
            let (by, name) = layers.name(&["textures", &slot])?;
            Some((slot.to_string(), self.file(by, &name, Severity::Warning)?))
        });
        FlatMaterial {
            textures: textures.collect(),
            name: layers.name(&["name"]).map_or(alias.into(), |it| it.1.into()),
            shader: layers.name(&["shader"]).and_then(|(by, alias)| self.graph.resource(by, &alias)),
            engine_shader: layers.name(&["engineShader"]).map(|it| it.1.into()),
            values: layers.get(&["values"]).map_or_else(Json::null, Value::to_json),
        }
    }
}
