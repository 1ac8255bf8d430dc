//! Somebody else's scene as a world. Its meshes stay in the model, and the entities refer to them.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::document::{Camera, Light, Read};
use crate::hash::Entropy;
use crate::json::{Tree, Type, Value, quote};
use crate::limits::Limits;
use crate::model::gltf::accessor::Numbers;
use crate::model::gltf::forest::Forest;
use crate::model::gltf::links::List;
use crate::model::gltf::{Checked, Fields};
use crate::model::text::{json, push_member};
use crate::model::{Model, Pose, damaged, not_carried};
use crate::problem::{Problem, Severity};
use crate::reference::ResourceId;
use crate::scene::format::stem;

const LIGHTS: &str = "KHR_lights_punctual";
const VISIBILITY: &str = "KHR_node_visibility";

/// Gives out entity ids that are readable and unique.
#[derive(Default)]
pub(super) struct Ids {
    pub taken: BTreeSet<String>,
    /// The next number to try after each stem.
    counts: FxHashMap<String, usize>,
}

impl Ids {
    pub fn fresh(&mut self, name: &str) -> String {
        let words: Vec<_> =
            name.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
        let stem = if words.is_empty() { "node".into() } else { words.join("-").to_lowercase() };
        let count = self.counts.entry(stem.clone()).or_insert(0);
        loop {
            *count += 1;
            let id = if *count == 1 { stem.clone() } else { format!("{stem}-{count}") };
            if self.taken.insert(id.clone()) {
                return id;
            }
        }
    }
}

/// The members of glTF's `holders` that a component has under the same keys.
fn component<'a>(holders: [Option<Value<'a>>; 2], keys: &[&str]) -> String {
    let mut out = String::from("{");
    for key in keys {
        let value = holders.iter().flatten().find_map(|it| it.field(key));
        let fits = |it: &Value<'_>| match *key {
            "type" => true,
            "color" => <[f64; 3]>::read(*it).is_some(),
            _ => it.as_f64().is_some_and(|it| it >= 0.0 || key.ends_with("mag")),
        };
        value.filter(fits).into_iter().for_each(|it| push_member(&mut out, key, &it.compact()));
    }
    out + "}"
}

pub(super) fn light_of<'a>(model: &'a Model, node: Value<'_>) -> Option<Value<'a>> {
    List::Lights.within(model.root())?.item(node.extension(LIGHTS)?.index("light")?)
}

/// How a node becomes an entity.
pub(super) struct Draft<'a> {
    pub id: &'a str,
    pub parent: Option<&'a str>,
    pub pose: Pose,
    /// The model, as the world names it.
    pub asset: &'a str,
    pub tracks: &'a [String],
}

/// The entity for the node at `at`. What is wrong with the node is left out, and is a problem.
pub(super) fn entity(
    model: &Model,
    at: usize,
    node: Value<'_>,
    draft: Draft<'_>,
    problems: &mut Vec<Problem>,
) -> String {
    let mut fault = |what: &str| {
        problems.push(damaged(format!("node {at} {what}")).at(format!("/nodes/{at}")).in_file(&model.path));
    };
    let is_bad = |(key, length): &(&str, usize)| {
        node.field(key)
            .is_some_and(|it| it.len() != *length || it.items().filter_map(Value::as_f64).count() != *length)
    };
    if node.type_of() != Type::Object {
        fault("is not an object");
    } else if [("matrix", 16), ("translation", 3), ("rotation", 4), ("scale", 3)].iter().any(is_bad) {
        fault("has a transform that can't be read");
    }
    let (mut components, mut transform) = (String::from("{"), String::from("{"));
    draft.pose.push_members(&mut transform);
    if transform.len() > 1 {
        push_member(&mut components, "transform", &(transform + "}"));
    }
    match node.field("mesh").map(|_| node.index("mesh").filter(|at| model.item("meshes", *at).is_some())) {
        Some(Some(mesh)) => push_member(
            &mut components,
            "mesh",
            &format!(r#"{{"asset":{},"mesh":{mesh}}}"#, quote(draft.asset)),
        ),
        Some(None) => fault("has a mesh that does not exist"),
        None => {}
    }
    match node.extension(LIGHTS).map(|_| light_of(model, node).filter(|it| Light::new(*it).kind().is_some()))
    {
        Some(Some(light)) => {
            let keys = ["type", "color", "intensity", "range", "innerConeAngle", "outerConeAngle"];
            push_member(&mut components, "light", &component([Some(light), light.get("spot")], &keys));
        }
        Some(None) => fault("has a light that does not exist or has no known type"),
        None => {}
    }
    let camera = || node.index("camera").and_then(|at| model.item("cameras", at));
    match node.field("camera").map(|_| camera().and_then(|it| Some((it, Camera::new(it).kind()?)))) {
        Some(Some((camera, kind))) => {
            let keys = ["type", "yfov", "aspectRatio", "xmag", "ymag", "znear", "zfar"];
            push_member(
                &mut components,
                "camera",
                &component([Some(camera), camera.get(kind.as_str())], &keys),
            );
        }
        Some(None) => fault("has a camera that does not exist or has no known type"),
        None => {}
    }
    if !draft.tracks.is_empty() {
        push_member(&mut components, "animation", &format!(r#"{{"tracks":[{}]}}"#, draft.tracks.join(",")));
    }
    node.field("extras").into_iter().for_each(|it| push_member(&mut components, "extras", &it.compact()));
    let is_hidden = node.extension(VISIBILITY).and_then(|it| it.get("visible")?.as_bool()) == Some(false);
    assemble(draft.id, node.text("name").as_deref(), draft.parent, is_hidden, &(components + "}"))
}

fn assemble(id: &str, name: Option<&str>, parent: Option<&str>, is_hidden: bool, components: &str) -> String {
    let mut out = format!(r#"{{"id":{}"#, quote(id));
    for (key, value) in [
        ("name", name.map(quote)),
        ("parent", parent.map(quote)),
        ("visible", is_hidden.then(|| "false".into())),
        ("components", (components != "{}").then(|| components.into())),
    ] {
        value.into_iter().for_each(|value| push_member(&mut out, key, &value));
    }
    out + "}"
}

/// Whether a node has something that an entity can't say, so that it must be drawn as the model has it.
fn stays_in_model(node: Value<'_>) -> bool {
    let extensions = node.get("extensions").into_iter().flat_map(Value::members);
    node.get("weights").is_some()
        || extensions.into_iter().any(|(name, _)| name != LIGHTS && name != VISIBILITY)
}

/// Each node's animation as tracks, if tracks can hold all of it.
fn tracks(
    model: &Model,
    limits: &Limits,
    problems: &mut Vec<Problem>,
) -> Option<FxHashMap<usize, Vec<String>>> {
    let mut tracks = FxHashMap::<_, Vec<_>>::default();
    if model.root().get("animations").is_none() {
        return Some(tracks);
    }
    if let Err(cause) = Checked::whole(model, limits) {
        let message = format!("all animation is left out, because {}", cause.message);
        problems.push(not_carried(message, &*cause.hint).in_file(&model.path));
        return Some(tracks);
    }
    for (at, animation) in model.root().list("animations").enumerate() {
        let clip = quote(&animation.text("name").unwrap_or(format!("animation-{at}").into()));
        for channel in animation.list("channels") {
            let (target, sampler) =
                (channel.get("target")?, animation.get("samplers")?.item(channel.index("sampler")?)?);
            let property =
                target.text("path").filter(|it| ["translation", "rotation", "scale"].contains(&&**it))?;
            let interpolation = sampler.text("interpolation").unwrap_or("linear".into()).to_lowercase();
            let (times, values) = (
                Numbers::read(model, sampler.index("input")?)?,
                Numbers::read(model, sampler.index("output")?)?,
            );
            let narrow = |numbers: &[f64]| Vec::from_iter(numbers.iter().map(|it| *it as f32));
            let fits = ["linear", "step"].contains(&&*interpolation)
                && (times.all.len(), values.width) == (values.len(), 3 + usize::from(property == "rotation"))
                && times.all[0] >= 0.0
                && times.all.is_sorted_by(|a, b| a < b)
                && times.all.iter().chain(&values.all).all(|it| it.is_finite());
            let (times, values) = (
                json(&narrow(&times.all)),
                json(&Vec::from_iter(values.all.chunks(values.width).map(narrow))),
            );
            tracks.entry(target.index("node").filter(|_| fits)?).or_default().push(format!(
                r#"{{"clip":{clip},"property":"{property}","interpolation":"{interpolation}","times":{times},"values":{values}}}"#
            ));
        }
    }
    Some(tracks)
}

pub(super) fn world(
    model: &Model,
    forest: &Forest,
    asset: &str,
    entropy: Entropy,
    limits: &Limits,
    problems: &mut Vec<Problem>,
) -> Result<Tree, Problem> {
    let (nodes, mut ids, mut entities) = (model.all("nodes"), Ids::default(), Vec::new());
    let name = stem(model.path.name());
    let tracks = tracks(model, limits, problems);
    let mut note = |message: String| {
        problems.push(
            not_carried(message, "Edit that in the program that made the model.")
                .as_a(Severity::Note)
                .in_file(&model.path),
        );
    };
    let scenes = model.root().list("scenes").count();
    (scenes > 1)
        .then(|| note(format!("of its {scenes} scenes, only the one that is shown becomes the world")));
    let has_skin =
        forest.below(&forest.roots, |_| true).into_iter().any(|at| nodes[at].get("skin").is_some());
    let is_lit = model.scene().is_some_and(|it| it.get("extensions").is_some());
    match tracks.filter(|_| !has_skin && !is_lit) {
        Some(tracks) => {
            let mut given = vec![String::new(); nodes.len()];
            for at in forest.below(&forest.roots, |at| !stays_in_model(nodes[at])) {
                let (node, name) = (nodes[at], nodes[at].text("name"));
                given[at] = ids.fresh(name.as_deref().unwrap_or_default());
                let (id, parent) = (&*given[at], forest.parents[at].map(|it| &*given[it]));
                entities.push(if stays_in_model(node) {
                    assemble(
                        id,
                        name.as_deref(),
                        parent,
                        false,
                        &format!(r#"{{"mesh":{{"asset":{},"node":{at}}}}}"#, quote(asset)),
                    )
                } else {
                    let tracks = tracks.get(&at).map_or(&[][..], Vec::as_slice);
                    entity(
                        model,
                        at,
                        node,
                        Draft { id, parent, pose: Pose::of_node(node), asset, tracks },
                        problems,
                    )
                });
            }
        }
        None => {
            note("it has skins, animations or lighting that entities can't hold, so one entity places all of it".into());
            entities.push(assemble(
                &ids.fresh(name),
                Some(name),
                None,
                false,
                &format!(r#"{{"mesh":{{"asset":{}}}}}"#, quote(asset)),
            ));
        }
    }
    let (id, name, entities) = (ResourceId::new(entropy), quote(name), entities.join(","));
    Tree::parse(format!(
        r#"{{"format":"scenekeep.world","version":1,"id":"{id}","name":{name},"entities":[{entities}]}}"#
    ))
}
