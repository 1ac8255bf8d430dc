//! "Did you mean": the file or alias that a name which finds nothing was probably meant for. It only ever words a hint.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHasher};

use super::{Address, Finder, Graph, Link, Lookup, Root, Wanted};
use crate::document::Header;
use crate::job::Io;
use crate::path::{ProjectPath, fold};
use crate::problem::nearest;
use crate::reference::{Scope, Syntax};

/// Up to this many names are all compared with a missing one. Of more, only those that an index picks out.
const MOST_COMPARED: usize = 64;

/// Every file of a project, or with no project only of some folders, since the root may then be anybody's home.
struct Around(Option<BTreeSet<ProjectPath>>);

impl Wanted for Around {
    fn file(&self, _: &ProjectPath) -> bool {
        true
    }

    fn folder(&self, path: &ProjectPath) -> bool {
        self.0.as_ref().is_none_or(|folders| folders.contains(path))
    }
}

/// The names in one folder. Two that are one slip apart are equal once a letter is left out of either or both, so
/// each is filed under all such spellings, and no search goes through the whole folder.
#[derive(Default)]
struct Names<'a> {
    all: Vec<&'a str>,
    by_spelling: FxHashMap<u64, Vec<&'a str>>,
    /// By stem, and by the kind of content.
    by_stem: FxHashMap<(&'a str, Option<usize>), Vec<&'a str>>,
}

fn spellings(name: &str) -> Vec<u64> {
    let letters: Vec<_> = fold(name).chars().take(255).collect();
    let without = |gone: usize| {
        let mut hasher = FxHasher::default();
        letters
            .iter()
            .enumerate()
            .filter(|(at, _)| *at != gone)
            .for_each(|(_, letter)| letter.hash(&mut hasher));
        hasher.finish()
    };
    // Leaving out a digit would only file numbered files together.
    (0..=letters.len())
        .filter(|at| !letters.get(*at).is_some_and(char::is_ascii_digit))
        .map(without)
        .collect()
}

fn stem(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// Suffixes that stand for one kind of content, so that a file may have been saved as another of them.
const INTERCHANGEABLE: [&str; 5] = [
    "png jpg jpeg tga bmp webp gif tif tiff dds ktx ktx2 exr hdr svg",
    "gltf glb obj fbx b3d x 3ds dae",
    "wav ogg mp3 flac aif aiff opus",
    "tscn scn",
    "tres res",
];

fn suffix(name: &str) -> String {
    name[stem(name).len()..].trim_start_matches('.').to_ascii_lowercase()
}

/// The place of the name's suffix in [`INTERCHANGEABLE`].
fn kind_of(name: &str) -> Option<usize> {
    let suffix = suffix(name);
    INTERCHANGEABLE.iter().position(|suffixes| suffixes.split(' ').any(|known| known == suffix))
}

/// Whether the file `found` could do what `wanted` was named for. A model's `.bin` is no model.
fn could_replace(wanted: &str, found: &str) -> bool {
    match kind_of(wanted) {
        Some(kind) => kind_of(found) == Some(kind),
        None => suffix(wanted).is_empty() || strsim::osa_distance(&suffix(wanted), &suffix(found)) <= 1,
    }
}

impl<'a> Names<'a> {
    fn add(&mut self, name: &'a str) {
        self.all.push(name);
        self.by_stem.entry((stem(name), None)).or_default().push(name);
        if let kind @ Some(_) = kind_of(name) {
            self.by_stem.entry((stem(name), kind)).or_default().push(name);
        }
        spellings(name).into_iter().for_each(|key| self.by_spelling.entry(key).or_default().push(name));
    }

    fn like(&self, name: &str) -> Option<&'a str> {
        let fits = |found: &&str| could_replace(name, found);
        let slip = match self.all.len() {
            ..=MOST_COMPARED => nearest(name, self.all.iter().copied().filter(fits)),
            _ => {
                let filed = spellings(name).into_iter().filter_map(|key| self.by_spelling.get(&key));
                nearest(name, filed.flatten().copied().take(MOST_COMPARED).filter(fits))
            }
        };
        slip.or_else(|| only(self.by_stem.get(&(stem(name), kind_of(name)))?).filter(fits))
    }
}

fn only<T: Copy>(items: &[T]) -> Option<T> {
    if let [item] = items { Some(*item) } else { None }
}

impl Finder {
    /// Adds a better hint to each link that found nothing, where one file stands out: one with the same name in another
    /// folder, or in the same folder one with nearly that name or in another format of its kind. The file that holds the
    /// name, where it is given, is never the one meant.
    pub async fn suggest(
        &mut self,
        io: &Io,
        root: &Root,
        mut links: Vec<(Option<&ProjectPath>, &Lookup, &mut Link)>,
    ) {
        let wanted: BTreeSet<_> = links.iter().filter_map(|(.., link)| link.missing()).cloned().collect();
        if wanted.is_empty() {
            return;
        }
        let is_godot = links.iter().any(|(_, lookup, _)| lookup.reference.syntax == Syntax::Godot);
        let folders = (root.descriptor.is_none() && !is_godot)
            .then(|| wanted.iter().flat_map(ProjectPath::folders).collect());
        let (files, _) = self.walk(io, &Around(folders), &root.rules.ignore).await;

        let mut by_folder: BTreeMap<_, _> =
            wanted.iter().map(|path| (path.folder(), Names::default())).collect();
        let mut by_name: FxHashMap<_, _> = wanted.iter().map(|path| (path.name(), Vec::new())).collect();
        for file in &files {
            by_folder.get_mut(&file.folder()).into_iter().for_each(|names| names.add(file.name()));
            by_name.get_mut(file.name()).into_iter().for_each(|all| all.push(file.as_str()));
        }
        let meant = |path: &ProjectPath| {
            let namesakes = Some(&by_name[path.name()]).filter(|all| all.len() <= MOST_COMPARED);
            let elsewhere =
                namesakes.and_then(|all| only(all).or_else(|| nearest(path.as_str(), all.iter().copied())));
            let beside = || Some(path.folder().child(by_folder[&path.folder()].like(path.name())?));
            elsewhere.map(|file| ProjectPath::root().child(file)).or_else(beside).filter(|file| file != path)
        };
        let meant: BTreeMap<_, _> = wanted.iter().filter_map(|path| Some((path, meant(path)?))).collect();
        for (holder, Lookup { base, reference, .. }, link) in &mut links {
            if let Some(file) =
                link.missing().and_then(|path| meant.get(path)).filter(|file| Some(*file) != *holder)
                && (!reference.is_res_path() || file.below(base).is_some())
                && let Some(problem) = &mut link.problem
            {
                problem.hint = if reference.read_only {
                    format!("Did you mean `{file}`? This name is never rewritten, so give a file that name.")
                } else {
                    format!("Did you mean `{}`?", reference.spell(file, base))
                };
            }
        }
    }
}

impl Graph {
    /// [Suggests](Finder::suggest) a file for each name in the graph that finds none.
    pub(crate) async fn suggest(&mut self, io: &Io, finder: &mut Finder) {
        let (mut holders, mut lookups, mut links) = (Vec::new(), Vec::new(), Vec::new());
        for (path, node) in self.nodes.iter() {
            for (reference, link) in node.links.iter().filter(|(_, link)| link.missing().is_some()) {
                holders.push(path.clone());
                lookups.push(node.lookup(path, reference));
                links.push(link.clone());
            }
        }
        let asked = holders.iter().zip(&lookups).zip(&mut links);
        finder
            .suggest(io, &self.root, asked.map(|((by, lookup), link)| (Some(by), lookup, link)).collect())
            .await;
        for ((path, lookup), link) in holders.iter().zip(lookups).zip(links) {
            // Only a hint differs, which no index holds.
            if let Some(old) = self.nodes.get_mut(path).and_then(|node| node.links.get_mut(&lookup.reference))
            {
                *old = link;
            }
        }
    }

    /// The key of `resources` that the alias which ends `scope` is probably a slip for.
    pub(super) fn alias_like(&self, path: &ProjectPath, scope: &Scope) -> Option<String> {
        let (alias, outer) = scope.split_last()?;
        let document = self.value(&Address { path: path.clone(), aliases: outer.to_vec() })?;
        let keys = Header::new(document).resources()?.value().members().take(4 * MOST_COMPARED);
        let keys: Vec<_> = keys.map(|(key, _)| key).filter(|key| key != alias).collect();
        nearest(alias, keys.iter().map(|key| &**key)).map(Into::into)
    }
}
