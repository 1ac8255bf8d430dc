//! What a game needs of a world and glTF has no place for, as the plain extras of a cooked file.
//!
//! `docs/cooking.md` has the layout. Unlike the record, it is for the game and not for reading the world back.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::entities::CARRIED;
use crate::document::{self, Kind};
use crate::gltf::passes::scene::{ENTITY_ID, RESERVED_EXTRAS};
use crate::gltf::text::{push_key, push_quoted};
use crate::gltf::{Document, JsonBuf, JsonRef, List, object};
use crate::graph::{Address, Graph};
use crate::json::{Tree, Type, Value};
use crate::parallel;
use crate::path::ProjectPath;
use crate::problem::Problem;
use crate::reference::{Finding, Role};
use crate::scene::record;
use crate::scene::resolved::{Node, Scene};

const ENTITY_FIELDS: [&str; 5] = ["id", "name", "parent", "visible", "components"];
const WORLD_FIELDS: [&str; 2] = ["settings", "extensions"];

/// The extras of a scene's entities, and of the scene itself.
pub(crate) struct GameData {
    /// The text of each.
    entities: Vec<String>,
    scene: JsonBuf,
    /// The files that it names, but for those that only authors need.
    pub files: BTreeSet<ProjectPath>,
}

impl GameData {
    /// Collects it from `scene`, which is that of the document at `source`. Unless `keep_hidden`, glTF will lack a hidden
    /// entity's light too.
    pub fn new(
        graph: &Graph,
        source: &ProjectPath,
        scene: &Scene,
        keep_hidden: bool,
    ) -> Result<Self, Problem> {
        let data = parallel::each(&scene.nodes, |node| uncarried(node, keep_hidden));
        let owners: Vec<_> = (0..data.len()).filter(|node| data[*node].is_some()).collect();

        // As one world, the providers that know a component find the files and aliases in it.
        let entities = Vec::from_iter(data.into_iter().flatten());
        let mut world = object! { "format": Kind::World.format(), "version": 1usize, "entities": entities };
        for key in WORLD_FIELDS {
            world.set(key, graph.document(source).and_then(|document| document.value().field(key)));
        }
        let (mut resolver, own) = (
            Resolver { graph, named: BTreeMap::new(), waiting: Vec::new(), files: BTreeSet::new() },
            source.clone().into(),
        );
        resolver.resolve(&mut world, source, |steps| match steps {
            [list, index, inside @ ..] if list == "entities" => {
                let owner = index.parse().ok().and_then(|index: usize| owners.get(index));
                owner.map_or(&own, |node| scene.nodes[*node].author_of(inside))
            }
            _ => &own,
        })?;

        let mut data = vec![None; scene.nodes.len()];
        for (node, entity) in owners.iter().zip(world.view().list("entities")) {
            data[*node] = Some(entity);
        }
        let entities = scene.nodes.iter().zip(data).map(|(node, data)| extras_of(&node.id, data)).collect();
        let extras = world.view().without(&["format", "version", "entities"]);
        let extras = extras.with("resources", resolver.resources()?.unless_empty()).unless_empty();
        Ok(Self { entities, scene: extras, files: resolver.files })
    }

    /// Adds it to the document that was built from the scene, with no record.
    pub fn add_to(self, document: &mut Document) {
        let (mut text, mut ranges) = (String::new(), Vec::with_capacity(self.entities.len()));
        for (node, extras) in document.items_mut(List::Nodes).iter().zip(&self.entities) {
            // Editing each node as a value would parse it, and they are most of a large scene.
            let start = text.len();
            node.write(&mut text);
            text.pop();
            push_key(&mut text, "extras");
            text.extend([extras, "},"]);
            ranges.push(start..text.len() - 1);
        }
        let text = Arc::<str>::from(text);
        for (node, range) in document.items_mut(List::Nodes).iter_mut().zip(ranges) {
            *node = JsonBuf::serialized(text.clone(), range);
        }
        document.items_mut(List::Scenes)[0].set("extras", self.scene);
    }
}

/// Returns an entity with only its unknown fields and the components that glTF lacks, if it has any.
fn uncarried(node: &Node, keep_hidden: bool) -> Option<JsonBuf> {
    let is_carried = |name: &str| CARRIED.contains(&name) && (name != "light" || node.shown || keep_hidden);
    let only = |object: Value<'_>, is_left_out: &dyn Fn(&str) -> bool| {
        let members = object.members().filter(|(name, value)| !is_left_out(name) && !value.is_null());
        JsonBuf::Object(members.map(|(name, value)| (name.into_owned().into(), value.into())).collect())
    };
    let entity = node.entity.value();
    let components = entity.get("components").map(|components| only(components, &is_carried).unless_empty());
    let data = only(entity, &|name| ENTITY_FIELDS.contains(&name)).with("components", components);
    (!data.view().is_empty()).then_some(data)
}

/// Returns the text of an entity's extras. Its unknown fields and custom properties lie beside `components`.
///
/// One whose name is taken goes into `components.extras`, and a field that can't go there either into `components.fields`.
fn extras_of(id: &str, data: Option<JsonRef<'_>>) -> String {
    let mut text = String::from("{");
    push_key(&mut text, ENTITY_ID);
    push_quoted(&mut text, id);
    if let Some(data) = data {
        let is_reserved = |name: &str| RESERVED_EXTRAS.contains(&name) || name == record::KEY;
        let mut components = JsonBuf::from(data.get("components"));
        let own = data.get("components").and_then(|components| components.get("extras"));
        let is_object = own.is_none_or(|own| own.type_of() == Type::Object);
        let properties = own.unwrap_or(JsonRef::ABSENT);
        let (mut taken, mut clashing) = (Vec::new(), Vec::new());
        for (name, value) in data.members().filter(|(name, _)| name != "components") {
            if is_reserved(&name) {
                let is_free = is_object && properties.get(&name).is_none();
                if is_free { &mut taken } else { &mut clashing }
                    .push((name.into_owned().into(), value.into()));
            } else {
                push_key(&mut text, &name);
                value.write(&mut text);
            }
        }
        let fields = BTreeSet::from_iter(data.members().map(|(name, _)| name));
        for (name, value) in properties.members() {
            if is_reserved(&name) || fields.contains(&name) {
                taken.push((name.into_owned().into(), value.into()));
            } else {
                push_key(&mut text, &name);
                value.write(&mut text);
            }
        }
        if is_object {
            components.set("extras", JsonBuf::Object(taken).unless_empty());
        }
        if !clashing.is_empty() {
            let mut name = String::from("fields");
            while components.view().get(&name).is_some() {
                name.push('_');
            }
            *components.entry(name) = JsonBuf::Object(clashing);
        }
        if !components.view().is_empty() {
            push_key(&mut text, "components");
            components.write(&mut text);
        }
    }
    text.push('}');
    text
}

/// Makes files start from the project's root, and aliases keys of one table.
struct Resolver<'a> {
    graph: &'a Graph,
    /// The key of each document that an alias stood for.
    named: BTreeMap<Address, String>,
    /// Those of them that are not in the table yet.
    waiting: Vec<Address>,
    files: BTreeSet<ProjectPath>,
}

impl Resolver<'_> {
    /// Rewrites the names in a document. `author_of` returns the document that wrote the value at some steps.
    fn resolve<'a>(
        &mut self,
        json: &mut JsonBuf,
        path: &ProjectPath,
        author_of: impl Fn(&[String]) -> &'a Address,
    ) -> Result<(), Problem> {
        let tree = Tree::parse(json.to_text())?;
        let document = document::Document::new(path, tree, self.graph.root.providers());
        let names =
            document.places(|finding| matches!(finding, Finding::Reference(_) | Finding::Alias { .. }));
        for (finding, place) in names {
            let (steps, author) = (place.pointer.steps(), author_of(place.pointer.steps()));
            let Some(old) = document.value().at(&place.pointer).and_then(Value::as_str) else { continue };
            let new = match finding.reference() {
                Some(reference) if matches!(reference.role, Role::Mention | Role::Prefix) => None,
                Some(reference) => self.graph.target(&author.path, &old).map(|file| {
                    if reference.role != Role::Source {
                        self.files.insert(file.clone());
                    }
                    file.to_string()
                }),
                None => self.graph.resource(author, &old).map(|resource| self.key_of(resource)),
            };
            if let Some(new) = new {
                *steps.iter().fold(&mut *json, |value, step| match step.parse::<usize>() {
                    Ok(index) if value.view().type_of() == Type::Array => &mut value.items_mut()[index],
                    _ => value.entry(step.clone()),
                }) = new.into();
            }
        }
        Ok(())
    }

    /// A document's path, and for an embedded one the aliases that lead to it, as in `main.world#glow`.
    fn key_of(&mut self, resource: Address) -> String {
        let key = self.named.entry(resource).or_insert_with_key(|resource| {
            self.waiting.push(resource.clone());
            if resource.aliases.is_empty() {
                self.files.insert(resource.path.clone());
            }
            resource.aliases.iter().fold(resource.path.to_string(), |key, alias| key + "#" + alias)
        });
        key.clone()
    }

    /// Returns the table of every document that has been named, and that those name.
    fn resources(&mut self) -> Result<JsonBuf, Problem> {
        let mut table = BTreeMap::new();
        while let Some(address) = self.waiting.pop() {
            let Some(value) = self.graph.value(&address) else { continue };
            let mut json = JsonRef::from(value).without(&["resources"]);
            self.resolve(&mut json, &address.path, |_| &address)?;
            table.insert(self.named[&address].clone().into(), json);
        }
        Ok(JsonBuf::Object(table.into_iter().collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::Json;

    #[track_caller]
    fn check(data: &str, expected: &str) {
        assert_eq!(extras_of("a", Some(Json::parse(data).unwrap().value().into())), expected);
    }

    #[test]
    fn names_that_clash_lose_no_value() {
        check(r#"{"parts": 1}"#, r#"{"entityId":"a","components":{"extras":{"parts":1}}}"#);
        check(
            r#"{"team": 1, "hidden": 2, "components": {"extras": {"team": 3, "hidden": 4, "components": 5}}}"#,
            r#"{"entityId":"a","team":1,"components":{"extras":{"team":3,"hidden":4,"components":5},"fields":{"hidden":2}}}"#,
        );
        check(
            r#"{"parts": 1, "components": {"extras": [2], "fields": 3}}"#,
            r#"{"entityId":"a","components":{"extras":[2],"fields":3,"fields_":{"parts":1}}}"#,
        );
    }
}
