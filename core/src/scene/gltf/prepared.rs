//! A model made ready to be placed: what of it is kept, and what each placement needs a copy of.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::builder::SceneBuilder;
use crate::gltf::extensions::{Support, WHOLE_FILE, each_extension, support};
use crate::gltf::hierarchy::Hierarchy;
use crate::gltf::links::{self, LinkCursor};
use crate::gltf::template::Template;
use crate::gltf::validate::Validated;
use crate::gltf::{Document, JsonBuf, JsonRef, List, PerList, object, passes};
use crate::json::{Json, Type, Value, merge_patch};
use crate::limits::Limits;
use crate::model::pose::matrix_of;
use crate::model::{Model, not_carried};
use crate::path::ProjectPath;
use crate::problem::{Code, Problem, Severity};
use crate::scene::record;

/// A validated model, without the extensions that can't go into the output.
pub(super) struct PreparedModel {
    pub path: ProjectPath,
    pub gltf: Document,
    /// Its JSON with those extensions.
    original: JsonBuf,
    pub validated: Validated,
    /// Of each node, skin and animation, which every placement copies. An animation's lacks its name and channels.
    pub templates: PerList<Vec<Template>>,
    /// The channels of each animation.
    pub channels: Vec<Vec<Template>>,
    /// The nodes that go under an entity that places the whole model.
    pub roots: Vec<usize>,
    /// Materials, meshes, cameras and lights that an animation changes, so that placements can't share them.
    pub animated: FxHashSet<(List, usize)>,
}

impl PreparedModel {
    /// Validates `model`, and only if it is valid adds what its root holds to `output`.
    pub fn new(
        mut model: Model,
        with_record: bool,
        limits: &Limits,
        output: &mut SceneBuilder,
    ) -> Result<Self, Problem> {
        let used = model.gltf.root().list("extensionsUsed").filter_map(JsonRef::as_str);
        let about_its_file =
            used.filter_map(|name| WHOLE_FILE.iter().copied().find(|known| *known == name)).collect();
        passes::remove_extensions(&mut model.gltf, &about_its_file);
        let unplaceable = unplaceable_extensions(&model.gltf, output);
        let hint = "Convert the model by itself, which keeps every extension.";
        let required = model.gltf.root().list("extensionsRequired").filter_map(JsonRef::as_str);
        if let Some((name, reason)) = required.into_iter().find_map(|name| unplaceable.get_key_value(&*name))
        {
            let message = format!("the model requires the extension `{name}`, which {reason}");
            return Err(Problem::error(Code::Unsupported, message, hint).in_file(&model.path));
        }
        let original = model.gltf.root().into();
        passes::remove_extensions(&mut model.gltf, &unplaceable.keys().map(String::as_str).collect());
        let validated = model.validate_resources(limits)?;
        let Model { path, gltf, mut problems, .. } = model;
        output.problems.append(&mut problems);
        for (name, reason) in unplaceable {
            let message = format!("the extension `{name}` is left out: it {reason}");
            output.problems.push(not_carried(message, hint).in_file(&path));
        }
        merge_root(&gltf, output);

        let (templates, channels) = if validated.scene_graph_error.is_none() {
            templates(&path, &gltf, with_record)
        } else {
            Default::default()
        };
        let (roots, animated) = (roots(&gltf, &validated.hierarchy), animated(&gltf, &channels));
        Ok(Self { path, gltf, original, validated, templates, channels, roots, animated })
    }

    /// Returns a problem if a placement of the whole model has no place for some of it.
    pub fn left_behind(&self, is_placed: impl Fn(usize) -> bool, is_scene_kept: bool) -> Option<Problem> {
        let (root, mut lost) = (self.original.view(), Vec::new());
        let unplaced: Vec<_> = root.list("nodes").enumerate().filter(|(node, _)| !is_placed(*node)).collect();
        if !unplaced.is_empty() {
            lost.push(format!("the nodes outside its scene ({})", unplaced.len()));
        }
        let kept_scene = self.gltf.scene_index().filter(|_| is_scene_kept);
        let scenes = root.list("scenes").enumerate().filter(|(scene, _)| Some(*scene) != kept_scene);
        let mut extensions = BTreeSet::new();
        for holder in unplaced.into_iter().chain(scenes).map(|(_, holder)| holder).chain(root.get("asset")) {
            each_extension(holder, &mut |name, _| _ = extensions.insert(format!("`{name}` there")));
        }
        let severity = if extensions.is_empty() { Severity::Note } else { Severity::Warning };
        let holders = [Some(root), root.get("asset"), self.gltf.scene()].into_iter().flatten();
        let mut extras = holders.filter_map(|holder| holder.get("extras")).flat_map(JsonRef::entries);
        if extras.any(|(key, _)| key != record::KEY) || !extensions.is_empty() && lost.is_empty() {
            lost.push("what it says of its whole file or scene".into());
        }
        lost.extend(extensions);
        let message = format!("a placed model leaves behind {}", lost.join(", and "));
        let problem = not_carried(message, "Convert the model by itself, which keeps everything.");
        (!lost.is_empty()).then(|| problem.as_a(severity).in_file(&self.path))
    }
}

/// Whether a value holds a number, or a JSON Pointer with one, that could be an index into `longest` items.
fn may_hold_index(value: JsonRef<'_>, longest: usize) -> bool {
    match value.as_str() {
        Some(text) => text.starts_with('/') && text.split('/').any(|step| step.parse::<usize>().is_ok()),
        None => {
            value.as_index().is_some_and(|index| index < longest)
                || value.entries().any(|(key, child)| key != "extras" && may_hold_index(child, longest))
        }
    }
}

/// Whether two metadata schemas use one name for different things.
fn schemas_clash(one: Value<'_>, other: Value<'_>) -> bool {
    ["classes", "enums"].into_iter().filter_map(|key| one.get(key).zip(other.get(key))).any(
        |(ours, theirs)| {
            ours.members()
                .any(|(name, definition)| theirs.get(&name).is_some_and(|other| other != definition))
        },
    )
}

/// The members of a root extension, other than its lists.
fn settings_of<'a>(name: &'a str, payload: JsonRef<'a>) -> impl Iterator<Item = (String, Json)> {
    let settings =
        payload.members().filter(move |(key, _)| List::ALL.iter().all(|list| list.place() != (name, key)));
    settings.filter_map(|(key, value)| Some((key.into(), JsonBuf::from(value).to_json().ok()?)))
}

/// The extensions of a model that can't go into `output`, each with the reason.
fn unplaceable_extensions(gltf: &Document, output: &SceneBuilder) -> BTreeMap<String, &'static str> {
    let longest = List::ALL.iter().map(|list| gltf.count(*list)).max().unwrap_or(0);
    let mut found = BTreeMap::new();
    each_extension(gltf.root(), &mut |name, payload| {
        let reason = match support(name) {
            Some(Support::FixedIndices) => "holds indices that can't be renumbered",
            // Extensions of materials, whoever makes them, name their textures in one way.
            None if may_hold_index(payload, longest)
                && !(name.contains("_materials_") && gltf.root().extension(name).is_none()) =>
            {
                "is unknown, so the indices that it may hold can't be renumbered"
            }
            _ => return,
        };
        found.insert(name.to_owned(), reason);
    });
    for (name, payload) in gltf.root().map("extensions") {
        let Some(existing) = output.extensions.get(&*name) else { continue };
        let differs = |(key, theirs): (String, Json)| match existing.get(&key) {
            Some(ours) if name == "EXT_structural_metadata" && key == "schema" => {
                schemas_clash(ours.value(), theirs.value())
            }
            ours => ours.is_some_and(|ours| *ours != theirs),
        };
        if settings_of(&name, payload).any(differs) {
            found.insert(name.into(), "differs from another model's, and a file has room for one");
        }
    }
    found
}

/// Adds a model's copyright, its declared extensions and their settings to `output`.
fn merge_root(gltf: &Document, output: &mut SceneBuilder) {
    let root = gltf.root();
    let names = |key| root.list(key).filter_map(JsonRef::as_str).map(String::from);
    output.used.extend(names("extensionsUsed"));
    output.required.extend(names("extensionsRequired"));
    if let Some(copyright) = root.get("asset").and_then(|asset| asset.text("copyright")).map(String::from)
        && !output.copyrights.contains(&copyright)
    {
        output.copyrights.push(copyright);
    }
    for (name, payload) in root.map("extensions") {
        let settings: Vec<_> = settings_of(&name, payload).collect();
        if settings.is_empty() && !payload.is_empty() {
            continue;
        }
        let existing = output.extensions.entry(name.into()).or_default();
        for (key, value) in settings {
            let merged = existing.get(&key).map(|ours| merge_patch(value.value(), ours.value()));
            existing.insert(key, merged.unwrap_or(value));
        }
    }
}

/// Returns a [`PreparedModel`]'s `templates` and `channels`.
fn templates(
    path: &ProjectPath,
    gltf: &Document,
    with_record: bool,
) -> (PerList<Vec<Template>>, Vec<Vec<Template>>) {
    let is_static = ["skins", "animations"].iter().all(|key| gltf.root().get(key).is_none());
    let of_item = |index: usize, item: JsonRef<'_>, list: List| {
        let item = match list {
            List::Nodes => {
                let record = with_record
                    .then(|| record::of_model_node(path, index, is_static.then(|| matrix_of(item))));
                item.without(&["extras"]).with("extras", node_extras(item, record))
            }
            List::Animations => item.without(&["name", "channels"]),
            _ => item.into(),
        };
        Template::new(item.view(), list)
    };
    let mut templates = PerList::<Vec<_>>::default();
    for list in [List::Nodes, List::Skins, List::Animations] {
        templates[list as usize] =
            gltf.items(list).enumerate().map(|(index, item)| of_item(index, item, list)).collect();
    }
    let schema = LinkCursor::channel();
    let channels = |animation: JsonRef<'_>| {
        animation.list("channels").map(|channel| Template::new(channel, schema)).collect()
    };
    (templates, gltf.items(List::Animations).map(channels).collect())
}

/// A node's `extras`, with `record` in place of any that it had.
fn node_extras(node: JsonRef<'_>, record: Option<String>) -> JsonBuf {
    match node.get("extras") {
        Some(extras) if extras.type_of() == Type::Object => JsonBuf::from(extras).with(record::KEY, record),
        extras if record.is_some() => object! { (record::KEY): record, "value": extras },
        extras => extras.into(),
    }
}

/// The scene's root nodes, and those of any joints that lie outside it.
fn roots(gltf: &Document, hierarchy: &Hierarchy) -> Vec<usize> {
    let (mut roots, parents) = (hierarchy.roots.clone(), &hierarchy.parents);
    let shown = hierarchy.preorder(&roots, |_| true);
    let skins =
        BTreeSet::from_iter(shown.iter().filter_map(|node| gltf.item(List::Nodes, *node)?.index("skin")));
    let skins = skins.into_iter().filter_map(|skin| gltf.item(List::Skins, skin));
    let joints = skins.flat_map(|skin| skin.list("joints")).filter_map(JsonRef::as_index);
    let mut seen = FxHashSet::from_iter(shown);
    for joint in joints.filter(|joint| *joint < parents.len()) {
        let unseen =
            std::iter::successors(Some(joint), |node| parents[*node]).take_while(|node| seen.insert(*node));
        roots.extend(unseen.filter(|node| parents[*node].is_none()));
    }
    roots
}

/// The items other than nodes that `channels` change, and the meshes that use any of those.
fn animated(gltf: &Document, channels: &[Vec<Template>]) -> FxHashSet<(List, usize)> {
    let targets = channels.iter().flatten().flat_map(|channel| &channel.holes);
    let mut animated: FxHashSet<_> = targets
        .filter(|target| target.list != List::Nodes)
        .map(|target| (target.list, target.index))
        .collect();
    if animated.is_empty() {
        return animated;
    }
    for (index, mesh) in gltf.items(List::Meshes).enumerate() {
        _ = links::visit(mesh, List::Meshes, |link| {
            if link.index.is_some_and(|target| animated.contains(&(link.list, target))) {
                animated.insert((List::Meshes, index));
            }
            Ok(())
        });
    }
    animated
}
