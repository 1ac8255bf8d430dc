//! A model made ready to be placed: what of it is kept, and what each placement needs a copy of.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::assembly::Assembly;
use crate::json::{Type, Value, merge_patch, quote};
use crate::limits::Limits;
use crate::model::gltf::links::List;
use crate::model::gltf::{Checked, Fields, as_index, each_extension, is_known};
use crate::model::pose::matrix_of;
use crate::model::text::object_with;
use crate::model::{Model, not_carried};
use crate::problem::{Code, Problem, Severity};
use crate::scene::record;

const METADATA: &str = "EXT_structural_metadata";

pub(super) struct Stock {
    pub model: Model,
    pub checked: Checked,
    pub dropped: BTreeSet<String>,
    /// The `extras` of each node.
    pub extras: Vec<Option<String>>,
    /// The nodes that go under an entity that places the whole model.
    pub roots: Vec<usize>,
    /// Materials, meshes, cameras and lights that an animation changes, so that placements can't share them.
    pub private: FxHashSet<(List, usize)>,
}

/// Whether a value holds a number, or a JSON Pointer with one, that could count in a list of `longest` items.
fn may_hold_index(value: Value<'_>, longest: usize) -> bool {
    match value.type_of() {
        Type::Number => as_index(value).is_some_and(|it| it < longest),
        Type::String => value
            .as_str()
            .is_some_and(|it| it.starts_with('/') && it.split('/').any(|it| it.parse::<usize>().is_ok())),
        _ => value.entries().any(|(key, child)| key != "extras" && may_hold_index(child, longest)),
    }
}

/// Whether two metadata schemas give one name to different things.
fn clash(one: Value<'_>, other: Value<'_>) -> bool {
    ["classes", "enums"].into_iter().filter_map(|key| one.get(key).zip(other.get(key))).any(
        |(ours, theirs)| {
            ours.members().any(|(name, definition)| theirs.get(&name).is_some_and(|it| it != definition))
        },
    )
}

/// The extensions of a model that can't go into `assembly`, each with the reason.
fn unfit_extensions(model: &Model, assembly: &Assembly) -> BTreeMap<String, &'static str> {
    let root = model.root();
    let longest = List::ALL.iter().filter_map(|list| list.within(root)).map(Value::len).max().unwrap_or(0);
    let mut unfit = BTreeMap::new();
    each_extension(root, &mut |name, payload| {
        // Extensions of materials, whoever makes them, name their textures in one way.
        if !is_known(name) && !name.contains("_materials_") && may_hold_index(payload, longest) {
            unfit.insert(name.to_owned(), "is unknown, so the indices that it may hold can't be renumbered");
        }
    });
    for (name, payload) in root.get("extensions").into_iter().flat_map(Value::members) {
        let differs = |(key, ours): (&String, &crate::json::Json)| {
            let theirs = payload.get(key);
            theirs.is_some_and(|it| {
                if name == METADATA && key == "schema" { clash(ours.value(), it) } else { ours.value() != it }
            })
        };
        if assembly.extensions.get(&*name).is_some_and(|members| members.iter().any(differs)) {
            unfit.insert(name.into(), "differs from another model's, and a file has room for one");
        }
    }
    unfit
}

impl Stock {
    /// Checks `model`, and only if it is sound gives `assembly` what its root holds.
    pub fn new(
        mut model: Model,
        with_record: bool,
        limits: &Limits,
        assembly: &mut Assembly,
    ) -> Result<Self, Problem> {
        let unfit = unfit_extensions(&model, assembly);
        let required = model.root().list("extensionsRequired").filter_map(Value::as_str);
        let hint = "Convert the model by itself, which keeps every extension.";
        if let Some((name, reason)) = required.into_iter().find_map(|name| unfit.get_key_value(&*name)) {
            let message = format!("the model requires the extension `{name}`, which {reason}");
            return Err(Problem::error(Code::Unsupported, message, hint).in_file(&model.path));
        }
        let dropped = unfit.keys().cloned().collect();
        let checked = Checked::new(&model, &dropped, limits)?;
        assembly.problems.append(&mut model.problems);
        let lost =
            unfit.iter().map(|(name, reason)| format!("the extension `{name}` is left out: it {reason}"));
        assembly.problems.extend(lost.map(|message| not_carried(message, hint).in_file(&model.path)));

        let (extras, roots, private) =
            (extras(&model, with_record), roots(&model, &checked), private(&checked));
        let stock = Self { model, checked, dropped, extras, roots, private };
        stock.adopt_root(assembly);
        Ok(stock)
    }

    fn adopt_root(&self, assembly: &mut Assembly) {
        let root = self.model.root();
        let names = |key| {
            root.list(key)
                .filter_map(Value::as_str)
                .filter(|it| !self.dropped.contains(&**it))
                .map(String::from)
        };
        assembly.used.extend(names("extensionsUsed"));
        assembly.required.extend(names("extensionsRequired"));
        let copyright = root.get("asset").and_then(|it| it.text("copyright")).map(String::from);
        assembly.copyrights.extend(copyright.filter(|it| !assembly.copyrights.contains(it)));
        for (name, payload) in root.get("extensions").into_iter().flat_map(Value::members) {
            let is_list = |key: &str| List::ALL.iter().any(|list| list.place() == (&*name, key));
            let mut others = payload.members().filter(|(key, _)| !is_list(key)).peekable();
            if !self.dropped.contains(&*name) && (others.peek().is_some() || payload.is_empty()) {
                let members = assembly.extensions.entry(name.to_string()).or_default();
                for (key, value) in others {
                    let merged = members
                        .get(&*key)
                        .map_or_else(|| value.to_json(), |it| merge_patch(value, it.value()));
                    members.insert(key.into(), merged);
                }
            }
        }
    }

    /// What a placement of the whole model has no place for.
    pub fn leftovers(&self, placed: impl Fn(usize) -> bool, has_scene_extensions: bool) -> Option<Problem> {
        let (root, mut lost) = (self.model.root(), Vec::new());
        let unplaced: Vec<_> =
            root.list("nodes").enumerate().filter(|(at, _)| !placed(*at)).map(|it| it.1).collect();
        lost.extend(
            (!unplaced.is_empty()).then(|| format!("the nodes outside its scene ({})", unplaced.len())),
        );
        let is_shown =
            |scene: &Value<'_>| has_scene_extensions && self.model.scene().is_some_and(|it| it.is(*scene));
        let holders = unplaced
            .into_iter()
            .chain(root.list("scenes").filter(|it| !is_shown(it)))
            .chain(root.get("asset"));
        let mut names = BTreeSet::new();
        holders.for_each(|holder| {
            each_extension(holder, &mut |name, _| _ = names.insert(format!("`{name}` there")))
        });
        let severity = if names.is_empty() { Severity::Note } else { Severity::Warning };
        let has_extras = |it: Value<'_>| {
            it.get("extras").is_some_and(|it| it.entries().any(|(key, _)| key != record::KEY))
        };
        let has_extras =
            [Some(root), root.get("asset"), self.model.scene()].into_iter().flatten().any(has_extras);
        if has_extras || !names.is_empty() && lost.is_empty() {
            lost.push("what it says of its whole file or scene".into());
        }
        lost.extend(names);
        let message = format!("a placed model leaves behind {}", lost.join(", and "));
        let problem = not_carried(message, "Convert the model by itself, which keeps everything.");
        (!lost.is_empty()).then(|| problem.as_a(severity).in_file(&self.model.path))
    }
}

/// Each node's `extras`, with our mark of a part in place of any record that it had.
fn extras(model: &Model, with_record: bool) -> Vec<Option<String>> {
    let is_still = ["skins", "animations"].iter().all(|key| model.root().get(key).is_none());
    let of_node = |node: Value<'_>| {
        let mark = with_record.then(|| quote(&record::of_part(is_still.then(|| matrix_of(node)))));
        match (node.get("extras"), mark) {
            (Some(extras), mark) if extras.type_of() == Type::Object => {
                Some(object_with(extras, &[(record::KEY, mark)]))
            }
            (Some(extras), Some(mark)) => {
                Some(format!(r#"{{"scenekeep":{mark},"value":{}}}"#, extras.compact()))
            }
            (Some(extras), None) => Some(extras.compact()),
            (None, mark) => mark.map(|mark| format!(r#"{{"scenekeep":{mark}}}"#)),
        }
    };
    model.root().list("nodes").map(of_node).collect()
}

/// The scene's top nodes, and those of any joints that lie outside it.
fn roots(model: &Model, checked: &Checked) -> Vec<usize> {
    let forest = &checked.forest;
    let mut roots = forest.roots.clone();
    let shown = forest.below(&roots, |_| true);
    let skins = BTreeSet::from_iter(shown.iter().filter_map(|at| model.item("nodes", *at)?.index("skin")));
    let joints = skins.into_iter().filter_map(|at| model.item("skins", at)).flat_map(|it| it.list("joints"));
    let mut seen = FxHashSet::from_iter(shown);
    for joint in joints.filter_map(as_index).filter(|at| *at < forest.parents.len()) {
        let unseen =
            std::iter::successors(Some(joint), |at| forest.parents[*at]).take_while(|at| seen.insert(*at));
        roots.extend(unseen.filter(|at| forest.parents[*at].is_none()));
    }
    roots
}

fn private(checked: &Checked) -> FxHashSet<(List, usize)> {
    let targets = checked.channels.iter().flatten().flat_map(|channel| &channel.holes);
    let mut private: FxHashSet<_> =
        targets.filter(|it| it.list != List::Nodes).map(|it| (it.list, it.index)).collect();
    let meshes = checked.templates[List::Meshes as usize].iter().enumerate();
    let wearing =
        meshes.filter(|(_, mesh)| mesh.holes.iter().any(|it| private.contains(&(it.list, it.index))));
    private.extend(wearing.map(|(at, _)| (List::Meshes, at)).collect::<Vec<_>>());
    private
}
