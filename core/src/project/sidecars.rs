//! The files that belong to a model alone, and so move with it.

use std::collections::{BTreeMap, BTreeSet};

use super::lists::plan_lines;
use super::move_checks::{Unread, users};
use super::move_sources::PathMap;
use crate::graph::{Graph, companion_owner};
use crate::job::{EntryKind, Io};
use crate::path::{ProjectPath, fold};
use crate::reference::Role;
use crate::workspace::ProjectScan;

/// Returns the new path of each file that follows the models among `moving`.
///
/// A sidecar follows if it lies in or below its model's folder, nothing that stays behind uses it, and its place beside the
/// moved model is free. Any other stays, and the model's name for it is rewritten.
pub(super) async fn private_sidecars(
    io: &Io,
    scan: &ProjectScan,
    moving: &PathMap,
) -> BTreeMap<ProjectPath, ProjectPath> {
    let graph = &scan.graph;
    let plans: Vec<_> = scan.plans.iter().map(|(_, plan)| plan_lines(plan)).collect();
    let (mut sidecars, mut staying) = (BTreeMap::new(), BTreeSet::new());
    for (model, new_model) in &moving.files {
        let has_sidecars =
            graph.root.providers().for_file(model).is_some_and(|provider| provider.has_sidecars());
        if !has_sidecars || model.folder() == new_model.folder() {
            continue;
        }
        for file in parts_of(graph, model).into_iter().filter(|file| moving.place(file) == *file) {
            let Some(rest) = file.below(&model.folder()) else { continue };
            let to = new_model.folder().child(rest);
            // A plan lists a file apart from its model because code loads it.
            let is_listed = plans.iter().any(|lines| {
                let of_model = lines(model);
                lines(&file).iter().any(|line| !of_model.contains(line))
            });
            let is_torn = sidecars.insert(file.clone(), to.clone()).is_some_and(|other| other != to);
            if is_listed || is_torn || graph.document(&file).is_some() {
                staying.insert(file);
            }
        }
    }
    staying.extend(maybe_used(&scan.graph, moving, &sidecars));
    staying.extend(blocked(io, scan, moving, &sidecars).await);

    // What stays behind keeps its own sidecars there too.
    loop {
        sidecars.retain(|file, _| !staying.contains(file));
        let goes_along = |user: ProjectPath| {
            let user = companion_owner(&user).unwrap_or(user);
            sidecars.contains_key(&user)
                || moving.files.contains_key(&user) && graph.document(&user).is_none()
        };
        staying = sidecars.keys().filter(|file| !users(graph, file).all(goes_along)).cloned().collect();
        if staying.is_empty() {
            return sidecars;
        }
    }
}

/// Returns those of `sidecars` that a file whose names can't be read may use. A damaged file may name anything, and a
/// model that can't be scanned is taken to keep its sidecars in or below its own folder.
fn maybe_used(
    graph: &Graph,
    moving: &PathMap,
    sidecars: &BTreeMap<ProjectPath, ProjectPath>,
) -> Vec<ProjectPath> {
    if sidecars.is_empty() {
        return Vec::new();
    }
    let staying = Unread::all(graph).filter(|(path, _)| moving.place(path) == **path);
    let folders: BTreeSet<_> = staying
        .filter_map(|(path, unread)| match unread {
            Unread::Unscanned => Some(path.folder()),
            Unread::Unreadable(problem) => problem.is_error().then(ProjectPath::root),
        })
        .collect();
    let is_in_reach = |file: &&ProjectPath| {
        file.folders().chain([ProjectPath::root()]).any(|folder| folders.contains(&folder))
    };
    sidecars.keys().filter(is_in_reach).cloned().collect()
}

/// The files that a model names, directly or not.
fn parts_of(graph: &Graph, model: &ProjectPath) -> BTreeSet<ProjectPath> {
    let (mut parts, mut waiting) = (BTreeSet::new(), vec![model]);
    while let Some(path) = waiting.pop() {
        let links = graph.node(path).into_iter().flat_map(|node| node.links.iter());
        let named =
            links.filter(|(reference, _)| reference.role.is_followed() && reference.role != Role::Mention);
        waiting.extend(
            named.filter_map(|(_, link)| link.target.as_ref()).filter(|file| parts.insert((*file).clone())),
        );
    }
    parts
}

/// Returns those of `sidecars` that are links, or whose new path is taken.
async fn blocked(
    io: &Io,
    scan: &ProjectScan,
    moving: &PathMap,
    sidecars: &BTreeMap<ProjectPath, ProjectPath>,
) -> Vec<ProjectPath> {
    let (mut finder, root) = (scan.graph.finder(), scan.graph.root.folder());
    let targets = Vec::from_iter(sidecars.values().cloned());
    let entries = io.inspect(sidecars.keys().map(|file| root.at(file)).collect()).await;
    let present = scan.graph.finder().kinds(io, &targets).await;
    moving.files.values().chain(&targets).for_each(|target| finder.stage(target));
    let problems = finder.creation_problems(io, &targets).await;

    let mut taken: BTreeSet<_> = moving.files.values().map(|target| fold(target.as_str())).collect();
    let mut blocked = Vec::new();
    for (index, (file, target)) in sidecars.iter().enumerate() {
        let is_plain = matches!(entries[index], Ok(Some(metadata)) if metadata.kind == EntryKind::File);
        let is_free = matches!(present[index], Ok(None)) && problems[index].is_none();
        if !(is_plain && is_free && taken.insert(fold(target.as_str()))) {
            blocked.push(file.clone());
        }
    }
    blocked
}

#[cfg(test)]
mod tests {
    use crate::graph::Options;
    use crate::hash::Entropy;
    use crate::job::MemoryHost;
    use crate::path::HostPath;
    use crate::project::plan_move_into;
    use crate::time::{Moment, Time};

    const KIT: [(&str, &str); 7] = [
        ("kit/a.obj", "mtllib a.mtl"),
        ("kit/a.mtl", "map_Kd maps/shared.png\nmap_Ks maps/a.png\nmap_Ke ../far.png"),
        ("kit/b.obj", "mtllib b.mtl"),
        ("kit/b.mtl", "map_Kd maps/shared.png"),
        ("kit/maps/shared.png", ""),
        ("kit/maps/a.png", ""),
        ("far.png", ""),
    ];

    /// Moves `sources` into `new`, in the kit with `more` files, and compares the sidecars and the rewritten files.
    #[track_caller]
    fn check(more: &[(&str, &str)], sources: &[&str], sidecars: &[&str], rewritten: &[&str]) {
        let files = KIT.iter().chain(more).map(|(name, text)| (format!("/p/{name}"), text.to_string()));
        let (mut host, root) = (MemoryHost::from_iter(files), HostPath::new("/p"));
        let (sources, options) =
            (sources.iter().map(|name| root.join(name)).collect(), Options::default().root(root.clone()));
        let plan = plan_move_into(sources, root.join("new"), options.clone()).run(&mut host).unwrap();
        let moved = plan.commit(Moment { time: Time(0), entropy: Entropy([7; 16]) }).run(&mut host).unwrap();
        assert_eq!(Vec::from_iter(moved.sidecars.iter().map(|(_, to)| to.as_str())), sidecars);
        assert_eq!(Vec::from_iter(moved.rewritten.iter().map(|path| path.as_str())), rewritten);
        for (_, model) in moved.sources.iter().filter(|(_, to)| to.name().ends_with(".obj")) {
            let graph =
                crate::graph::Graph::open(root.at(model), crate::graph::Purpose::Ship, options.clone());
            assert_eq!(graph.run(&mut host).unwrap().problems(), []);
        }
    }

    #[test]
    fn only_what_nothing_else_uses_goes_along() {
        check(&[], &["kit/a.obj"], &["new/a.mtl", "new/maps/a.png"], &["new/a.mtl"]);
    }

    #[test]
    fn what_the_moved_models_share_goes_along() {
        let sidecars = ["new/a.mtl", "new/b.mtl", "new/maps/a.png", "new/maps/shared.png"];
        check(&[], &["kit/a.obj", "kit/b.obj", "kit/a.obj"], &sidecars, &[]);
    }

    #[test]
    fn a_library_that_stays_keeps_its_maps() {
        check(&[("kit/c.obj", "mtllib a.mtl")], &["kit/a.obj"], &[], &["new/a.obj"]);
        check(&[("new/A.mtl", "")], &["kit/a.obj"], &[], &["new/a.obj"]);
    }

    #[test]
    fn what_an_unreadable_file_may_use_stays() {
        check(&[("far/b.gltf", "{")], &["kit/a.obj"], &[], &["new/a.obj"]);
        check(&[("kit/b.lwo", "FORM")], &["kit/a.obj"], &[], &["new/a.obj"]);
        check(&[("far/b.lwo", "FORM")], &["kit/a.obj"], &["new/a.mtl", "new/maps/a.png"], &["new/a.mtl"]);
    }

    #[test]
    fn a_library_alone_takes_nothing_along() {
        check(&[], &["kit/a.mtl"], &[], &["kit/a.obj", "new/a.mtl"]);
    }

    #[test]
    fn a_file_that_a_plan_lists_apart_from_the_model_stays() {
        let plan =
            |line: &str| format!(r#"{{"format": "scenekeep.export", "version": 1, "files": ["{line}"]}}"#);
        check(&[("export.json", &plan("kit/maps/*.png"))], &["kit/a.obj"], &["new/a.mtl"], &["new/a.mtl"]);
        check(
            &[("export.json", &plan("**"))],
            &["kit/a.obj"],
            &["new/a.mtl", "new/maps/a.png"],
            &["new/a.mtl"],
        );
    }
}
