//! Materials with their parents and overrides applied.

use super::Expansion;
use super::layered::Layered;
use crate::document::{Kind, Material};
use crate::gltf::JsonRef;
use crate::graph::Address;
use crate::json::{Json, Value};
use crate::problem::{Code, Problem, Severity};
use crate::scene::resolved::FlatMaterial;

/// What a child does not take from its parent: the name, and either kind of shader if it has the other.
fn drop_uninherited(parent: &mut Layered, child: Value<'_>) {
    let mut lost = vec!["name", "resources"];
    if ["shader", "engineShader"].iter().any(|key| child.field(key).is_some()) {
        lost.extend(["shader", "engineShader"]);
    }
    parent.merged =
        JsonRef::from(parent.merged.value()).without(&lost).to_json().unwrap_or_else(|_| Json::null());
}

impl Expansion<'_> {
    /// The index of the material that `alias` stands for, with `overrides` on it. Either may be absent.
    pub fn material(&mut self, alias: Option<(&Address, &str)>, overrides: Option<Layered>) -> Option<usize> {
        let address = alias.and_then(|(by, alias)| self.resource(by, alias, Kind::Material));
        if let Some(known) = address
            .as_ref()
            .filter(|_| overrides.is_none())
            .and_then(|address| self.plain_materials.get(address))
        {
            return Some(*known);
        }
        let mut next = match overrides.as_ref().and_then(|patch| patch.name(&["parent"])) {
            Some((by, parent)) => self.resource(by, &parent, Kind::Material),
            None => address.as_ref().and_then(|address| self.parent_of(address)),
        };
        let mut ancestry = Vec::from_iter(address.clone());
        while let Some(parent) = next {
            if ancestry.contains(&parent) {
                let problem =
                    Problem::error(Code::Cycle, "the material is its own ancestor", "Remove one `parent`.");
                self.report_cycle(problem.in_file(&parent.path));
                break;
            }
            next = self.parent_of(&parent);
            ancestry.push(parent);
        }
        let mut documents = ancestry
            .iter()
            .rev()
            .filter_map(|address| Some(Layered::new(address, self.graph.value(address)?)));
        let mut layered = documents.next().or_else(|| overrides.clone())?;
        for child in documents {
            drop_uninherited(&mut layered, child.merged.value());
            layered.apply(&child);
        }
        if let Some(overrides) = &overrides {
            let name = Material::new(layered.merged.value()).value().field("name").map(Value::to_json);
            drop_uninherited(&mut layered, overrides.merged.value());
            let named =
                Json::object(name.iter().map(|name| ("name", name.value()))).unwrap_or_else(|_| Json::null());
            layered.apply(&Layered::new(&overrides.base, named.value()));
            layered.apply(overrides);
        }

        let flat = self.flatten(&layered, alias.map_or("", |(_, alias)| alias));
        let index = *self.distinct_materials.entry(format!("{flat:?}")).or_insert_with(|| {
            self.scene.materials.push(flat);
            self.scene.materials.len() - 1
        });
        self.plain_materials.extend(address.filter(|_| overrides.is_none()).map(|address| (address, index)));
        Some(index)
    }

    fn parent_of(&mut self, material: &Address) -> Option<Address> {
        let alias = Material::new(self.graph.value(material)?).parent().filter(|alias| !alias.is_empty())?;
        self.resource(material, &alias, Kind::Material)
    }

    fn flatten(&mut self, layered: &Layered, alias: &str) -> FlatMaterial {
        let slots = layered.get(&["textures"]).into_iter().flat_map(Value::members);
        let textures = slots.filter_map(|(slot, _)| {
            let (by, name) = layered.name(&["textures", &slot])?;
            Some((slot.to_string(), self.file(by, &name, Severity::Warning)?))
        });
        FlatMaterial {
            textures: textures.collect(),
            name: layered.name(&["name"]).map_or(alias.into(), |(_, name)| name.into()),
            shader: layered.name(&["shader"]).and_then(|(by, alias)| self.graph.resource(by, &alias)),
            engine_shader: layered.name(&["engineShader"]).map(|(_, name)| name.into()),
            values: layered.get(&["values"]).map_or_else(Json::null, Value::to_json),
        }
    }
}
