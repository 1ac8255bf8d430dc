//! Which section of one version is which of another.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::file::{File, Kind, Section, parsed};

/// One of the two versions that are compared.
pub(crate) struct Half<'m> {
    pub file: &'m File<'m>,
    /// Each section's counterpart in the other version.
    pub partners: Vec<Option<usize>>,
    /// Whether a section may still get one.
    pub is_free: Vec<bool>,
    /// For each resource, a number that it shares with its counterpart, or else with those that have its content.
    pub numbers: Vec<usize>,
    /// Whether a guess needs less evidence, and values count by their meaning. A wrong guess costs little where nothing is merged.
    pub is_lenient: bool,
    /// Whether an id that looks random stays with its resource.
    pub trusts_ids: bool,
}

impl<'m> Half<'m> {
    pub fn section(&self, index: usize) -> &'m Section<'m> {
        &self.file.sections[index]
    }

    /// `value` in a form that does not depend on how its version numbers resources.
    pub fn content(&self, value: &str) -> String {
        let number = |resource: Option<usize>| resource.map(|index| self.numbers[index].to_string());
        let content = self.file.with_ids(value, |resource| number(resource).unwrap_or_default());
        if self.is_lenient { parsed(&content).normalized() } else { content.into() }
    }

    /// What a node or a resource is an instance of.
    pub fn class(&self, index: usize) -> String {
        let section = self.section(index);
        self.content(section.attribute("instance").or(section.attribute("type")).unwrap_or_default())
    }

    /// The contents of those properties whose keys are `wanted`, sorted.
    pub fn properties(&self, index: usize, wanted: impl Fn(&str) -> bool) -> Vec<String> {
        let fields = self.section(index).properties.iter().filter(|field| wanted(&field.key));
        let mut lines: Vec<_> =
            fields.map(|field| format!("{}={}", field.key, self.content(&field.value))).collect();
        lines.sort();
        lines
    }
}

pub(crate) struct Pairs<'m> {
    pub old: Half<'m>,
    pub new: Half<'m>,
    /// Whether the old version is the base. If not, what the two sides added is compared, and none of it was renamed or edited.
    pub is_history: bool,
    /// Whether an external resource that kept its number is the same one, whatever its path has become.
    pub trusts_numbers: bool,
}

/// The sections of each version that are to be compared.
pub(crate) type Candidates = [Vec<usize>; 2];

impl<'m> Pairs<'m> {
    pub fn new(old: &'m File<'m>, new: &'m File<'m>, is_history: bool) -> Self {
        let half = |file: &'m File<'m>| {
            let count = file.sections.len();
            Half {
                file,
                partners: vec![None; count],
                is_free: vec![true; count],
                numbers: vec![0; count],
                is_lenient: false,
                trusts_ids: true,
            }
        };
        Self { old: half(old), new: half(new), is_history, trusts_numbers: false }
    }

    /// Pairs all that it can, for a comparison of two versions.
    pub fn lenient(old: &'m File<'m>, new: &'m File<'m>, trusts_ids: bool) -> Self {
        let mut pairs = Self::new(old, new, true);
        for half in [&mut pairs.old, &mut pairs.new] {
            (half.is_lenient, half.trusts_ids) = (true, trusts_ids);
        }
        pairs.find_all();
        pairs
    }

    pub fn find_all(&mut self) {
        self.external_resources();
        self.internal_resources_by_id();
        self.number_resources();
        self.nodes();
        self.internal_resources_by_use();
        for kind in [Kind::Preamble, Kind::Header, Kind::Resource, Kind::Settings] {
            self.in_order(&self.of_kind(kind), |half, index| Some(&half.section(index).name));
        }
        // Sections of the new version are keyed by the old version's nodes.
        let (partners, new_file) = (self.new.partners.clone(), self.new.file);
        for kind in [Kind::Connection, Kind::Editable] {
            self.in_order(&self.of_kind(kind), |half, index| {
                let (section, is_new) = (half.section(index), std::ptr::eq(half.file, new_file));
                let node = |link: &Option<usize>| if is_new { partners[(*link)?] } else { *link };
                let nodes: Vec<_> = section.links.iter().map(node).collect::<Option<_>>()?;
                Some((nodes, section.attribute("signal"), section.attribute("method")))
            });
        }
    }

    pub fn of_kind(&self, kind: Kind) -> Candidates {
        [&self.old, &self.new].map(|half| half.file.of_kind(kind).collect())
    }

    /// Pairs two sections if both are free, and returns whether they were.
    pub fn join(&mut self, old: usize, new: usize) -> bool {
        let are_free = self.old.is_free[old] && self.new.is_free[new];
        if are_free {
            (self.old.partners[old], self.new.partners[new]) = (Some(new), Some(old));
            (self.old.is_free[old], self.new.is_free[new]) = (false, false);
        }
        are_free
    }

    /// The free candidates that have a key, grouped by it, in the order of the old version.
    pub fn groups<K: Eq + Hash>(
        &self,
        candidates: &Candidates,
        key: impl Fn(&Half<'m>, usize) -> Option<K>,
    ) -> Vec<Candidates> {
        let halves = [&self.old, &self.new];
        let free = [0, 1].map(|at| {
            Vec::from_iter(candidates[at].iter().copied().filter(|index| halves[at].is_free[*index]))
        });
        let (mut places, mut groups) = (FxHashMap::default(), Vec::<Candidates>::new());
        if free.iter().any(Vec::is_empty) {
            return groups;
        }
        for (at, indices) in free.into_iter().enumerate() {
            for (index, key) in indices.into_iter().filter_map(|index| Some((index, key(halves[at], index)?)))
            {
                let place = *places.entry(key).or_insert(groups.len());
                groups.resize_with(groups.len().max(place + 1), Default::default);
                groups[place][at].push(index);
            }
        }
        groups
    }

    /// Pairs the candidates that have equal keys: the first with the first, and so on.
    pub fn in_order<K: Eq + Hash>(
        &mut self,
        candidates: &Candidates,
        key: impl Fn(&Half<'m>, usize) -> Option<K>,
    ) {
        for [old, new] in self.groups(candidates, key) {
            for (old, new) in old.into_iter().zip(new) {
                self.join(old, new);
            }
        }
    }

    /// The pairs of candidates that share a key with no third.
    pub fn unique<K: Eq + Hash>(
        &self,
        candidates: &Candidates,
        key: impl Fn(&Half<'m>, usize) -> Option<K>,
    ) -> Vec<(usize, usize)> {
        let lone = |[old, new]: Candidates| (old.len() == 1 && new.len() == 1).then(|| (old[0], new[0]));
        self.groups(candidates, key).into_iter().filter_map(lone).collect()
    }
}
