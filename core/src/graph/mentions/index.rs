//! A project's files, by every way in which their paths can end.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, MatchKind};
use unicode_normalization::UnicodeNormalization;

use crate::graph::GODOT_PROJECT;
use crate::path::{ProjectPath, fold};
use crate::text::Encoding;

/// How far before a file's name its folders are looked for.
pub(super) const LONGEST_FOLDERS: usize = 256;
const MOST_SPACES_IN_FOLDERS: usize = 4;

/// The folder from which a written path leads to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Anchor {
    /// That of the file which holds it.
    Folder,
    Top,
    /// The file's path only ends so.
    Unknown,
    /// Only the file's name is meant, in whatever folder it is.
    Any,
}

/// A file that is being searched.
pub(super) struct Holder {
    pub path: ProjectPath,
    pub folder: ProjectPath,
    /// The folder of its Godot project, or else the root.
    pub top: ProjectPath,
}

pub(super) type Matches<'a> = Vec<(&'a ProjectPath, Anchor)>;

pub(super) struct Index {
    files: Vec<ProjectPath>,
    folded: Vec<String>,
    /// Each file and each offset at which a step of its folded path starts, sorted by the text from there on.
    tails: Vec<(usize, usize)>,
    /// The files, sorted by their folded paths read backwards.
    by_ending: OnceLock<Vec<usize>>,
    godot_folders: BTreeSet<ProjectPath>,
    names: OnceLock<Option<AhoCorasick>>,
    encoded_names: OnceLock<Option<EncodedNames>>,
}

/// Finds files' names in bytes.
pub(super) struct EncodedNames {
    pub names: AhoCorasick,
    /// The encoding of each pattern of `names`.
    pub encodings: Vec<Encoding>,
}

impl Index {
    pub fn new(files: Vec<ProjectPath>) -> Self {
        let folded: Vec<String> = files.iter().map(|file| fold(file.as_str()).into()).collect();
        let mut tails = Vec::new();
        for (file, path) in folded.iter().enumerate() {
            tails.push((file, 0));
            tails.extend(path.match_indices('/').map(|(slash, _)| (file, slash + 1)));
        }
        tails.sort_by_key(|(file, offset)| &folded[*file][*offset..]);
        let godot_folders =
            files.iter().filter(|file| file.name() == GODOT_PROJECT).map(ProjectPath::folder).collect();
        let (by_ending, names, encoded_names) = Default::default();
        Self { files, folded, tails, by_ending, godot_folders, names, encoded_names }
    }

    pub fn holder(&self, path: &ProjectPath) -> Holder {
        let top = path.folders().filter(|folder| self.godot_folders.contains(folder)).last();
        Holder { path: path.clone(), folder: path.folder(), top: top.unwrap_or_default() }
    }

    /// Each file's name, in each way that text spells it.
    fn spellings(&self) -> BTreeSet<String> {
        let mut spellings = BTreeSet::new();
        for name in self.files.iter().map(ProjectPath::name) {
            spellings.insert(name.replace(' ', "%20"));
            spellings.insert(name.into());
            if !name.is_ascii() {
                spellings.extend([name.nfc().collect(), name.nfd().collect()]);
            }
        }
        spellings
    }

    /// Finds files' names in text.
    pub fn names(&self) -> Option<&AhoCorasick> {
        self.names.get_or_init(|| automaton(self.spellings())).as_ref()
    }

    /// Finds them in bytes. Random bytes would hold a short name by chance.
    pub fn encoded_names(&self) -> Option<&EncodedNames> {
        let build = || {
            let spellings = self.spellings();
            let long = spellings.iter().filter(|name| name.len() >= 5 && name.contains('.'));
            let all = [Encoding::Utf8, Encoding::Utf16Le, Encoding::Utf16Be];
            let (patterns, encodings): (Vec<_>, _) =
                long.flat_map(|name| all.map(|encoding| (encoding.encode(name), encoding))).unzip();
            Some(EncodedNames { names: automaton(&patterns)?, encodings })
        };
        self.encoded_names.get_or_init(build).as_ref()
    }

    /// Finds, in bytes, the suffixes of the files that are sought. These are few and start alike, so it is many times faster than
    /// [`Self::encoded_names`], which it may spare.
    pub fn encoded_suffixes(&self, is_sought: impl Fn(&ProjectPath) -> bool) -> Option<AhoCorasick> {
        let names = self.files.iter().filter(|file| is_sought(file)).map(ProjectPath::name);
        let suffixes = names.filter_map(|name| Some(&name[name.rfind('.')?..]));
        // Other characters can be spelled in several ways, so only the dot is certain.
        let is_plain = |suffix: &str| suffix[1..].bytes().all(|byte| byte.is_ascii_alphanumeric());
        let suffixes =
            BTreeSet::from_iter(suffixes.map(|suffix| if is_plain(suffix) { suffix } else { "." }));
        // UTF-16 of either byte order has a zero between one character and the next.
        let spaced = |suffix: &str| Vec::from_iter(suffix.chars().map(String::from)).join("\0");
        automaton(suffixes.into_iter().flat_map(|suffix| [suffix.into(), spaced(suffix)]))
    }

    /// The files with a step from which their path goes on as `start`, with that step's offset and the rest of the path.
    fn tails_starting(&self, start: String) -> impl Iterator<Item = (&ProjectPath, usize, &str)> {
        let first = self.tails.partition_point(|(file, offset)| self.folded[*file][*offset..] < *start);
        self.tails[first..].iter().map_while(move |(file, offset)| {
            Some((&self.files[*file], *offset, self.folded[*file][*offset..].strip_prefix(&start)?))
        })
    }

    /// The files whose path from the holder's folder or top is `start` and then something that `accepts` takes, in any case.
    pub fn anchored(&self, holder: &Holder, start: &str, accepts: &dyn Fn(&str) -> bool) -> Matches<'_> {
        let mut matches = Matches::new();
        let bases = [(&holder.folder, Anchor::Folder), (&holder.top, Anchor::Top)];
        for (base, anchor) in &bases[..if holder.folder == holder.top { 1 } else { 2 }] {
            let Ok(path) = base.join(start) else { continue };
            let path = fold(path.as_str()).into_owned() + if start.ends_with('/') { "/" } else { "" };
            let found = self.tails_starting(path).filter(|(_, offset, rest)| *offset == 0 && accepts(rest));
            matches.extend(found.map(|(file, ..)| (file, *anchor)));
        }
        matches
    }

    /// The same from any folder of the holder's project.
    pub fn anywhere(&self, holder: &Holder, start: &str, accepts: &dyn Fn(&str) -> bool) -> Matches<'_> {
        let found = self.tails_starting(fold(start.trim_start_matches("../")).into());
        let found = found.filter(|(file, _, rest)| file.below(&holder.top).is_some() && accepts(rest));
        found.map(|(file, ..)| (file, Anchor::Unknown)).collect()
    }

    /// The files of the holder's project whose path ends with `end`, in any case.
    pub fn ending(&self, holder: &Holder, end: &str) -> Matches<'_> {
        let (end, backwards) = (fold(end), |file: &usize| self.folded[*file].bytes().rev());
        let sorted = self.by_ending.get_or_init(|| {
            let mut sorted = Vec::from_iter(0..self.files.len());
            sorted.sort_by(|a, b| backwards(a).cmp(backwards(b)));
            sorted
        });
        let first = sorted.partition_point(|file| backwards(file).lt(end.bytes().rev()));
        let found = sorted[first..].iter().take_while(|file| self.folded[**file].ends_with(&*end));
        let found = found.map(|file| &self.files[*file]).filter(|file| file.below(&holder.top).is_some());
        found.map(|file| (file, Anchor::Unknown)).collect()
    }

    /// The files that may be meant by `written`, which ends in a file's name and may start with words that are no part of it.
    pub fn named(&self, holder: &Holder, written: &str) -> Matches<'_> {
        let path = written.replace('\\', "/").replace("%20", " ");
        let folders = &path[..path.rfind('/').unwrap_or(0)];
        let mut starts: Vec<_> =
            folders.rmatch_indices(' ').take(MOST_SPACES_IN_FOLDERS).map(|(at, _)| at + 1).collect();
        starts.push(0);
        let from =
            |start: &usize| self.anchored(holder, path[*start..].trim_start_matches('/'), &str::is_empty);
        let mut tails = [0].into_iter().chain(path.match_indices('/').map(|(slash, _)| slash + 1));
        // With no suffix, a name alone is just a word.
        let ending = |start: usize| {
            let matches = self.anywhere(holder, &path[start..], &str::is_empty);
            (!matches.is_empty() && path[start..].contains(['.', '/'])).then_some(matches)
        };
        starts
            .iter()
            .rev()
            .map(from)
            .find(|matches| !matches.is_empty())
            .or_else(|| tails.find_map(ending))
            .unwrap_or_default()
    }
}

fn automaton(patterns: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Option<AhoCorasick> {
    AhoCorasick::builder()
        .ascii_case_insensitive(true)
        .match_kind(MatchKind::LeftmostLongest)
        .build(patterns)
        .ok()
}

pub(super) fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '-' | '.')
}

/// Returns the end of `before` that may be the folders of the name that follows it.
pub(super) fn folders_ending(before: &str) -> &str {
    if !before.ends_with(['/', '\\']) {
        return "";
    }
    let near = &before[before.ceil_char_boundary(before.len().saturating_sub(LONGEST_FOLDERS))..];
    let in_path =
        |character| is_name_character(character) || matches!(character, '/' | '\\' | ' ' | '%' | '@' | '+');
    near[near.trim_end_matches(in_path).len()..].trim_start()
}
