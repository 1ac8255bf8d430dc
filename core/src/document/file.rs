use std::fmt;
use std::sync::Arc;

use super::hierarchy::{Hierarchy, scan_entities, scan_entity};
use super::{Entity, Header, Kind, check_version, header};
use crate::json::{Operation, Place, Pointer, Reversible, Tree, Type, Value};
use crate::path::ProjectPath;
use crate::problem::Problem;
use crate::reference::{
    Finding, Findings, Provider, Providers, Reference, Rewrite, Role, Scan, Subject, tally,
};

const MOST_STEPS_OUTSIDE_ENTITIES: usize = 16;
const BYTES_ALWAYS_WORTH_SCANNING: u64 = 1 << 20;

/// One revision of a document: its tree, and what its providers found in it. It is immutable and cheap to clone.
///
/// ```
/// use scenekeep_core::document::{Document, Kind};
/// use scenekeep_core::reference::Providers;
///
/// let source = r#"{"format": "scenekeep.world", "version": 1, "id": "8f3e0c52-57a1-4d0e-9c1b-6d2f0b7a3e11",
///     "entities": [{"id": "gate", "components": {"transform": {"translation": [0, 0, 2]}}}]}"#;
/// let world = Document::parse(&"main.world".parse()?, source, &Providers::built_in())?;
/// assert_eq!(world.kind(), Some(Kind::World));
/// let transform = world.entity("gate").and_then(|gate| gate.components()?.transform());
/// assert_eq!(transform.unwrap().translation(), Some([0.0, 0.0, 2.0]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Document {
    tree: Tree,
    /// The file as it is stored, if that is in an older version of its format.
    older: Option<Tree>,
    providers: Providers,
    by_name: Option<Arc<dyn Provider>>,
    findings: Arc<Findings>,
    hierarchy: Hierarchy,
}

impl Document {
    /// Reads the file at `path`. Only bytes that are not JSON fail: other problems are found by the graph's checks.
    pub fn parse(
        path: &ProjectPath,
        bytes: impl Into<Vec<u8>>,
        providers: &Providers,
    ) -> Result<Self, Problem> {
        Ok(Self::new(path, Tree::parse(bytes).map_err(|problem| problem.in_file(path))?, providers))
    }

    /// The document that `tree` is when it lies at `path`.
    pub fn new(path: &ProjectPath, tree: Tree, providers: &Providers) -> Self {
        let (by_name, providers) = (providers.for_file(path).cloned(), providers.clone());
        Self {
            tree,
            older: None,
            providers,
            by_name,
            findings: Arc::default(),
            hierarchy: Hierarchy::default(),
        }
        .rescanned()
    }

    /// The file.
    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// Whether the file is in an older version of its format, which this document was migrated from.
    pub(crate) fn is_migrated(&self) -> bool {
        self.older.is_some()
    }

    pub(crate) fn stored_as(self, older: Tree) -> Self {
        Self { older: Some(older), ..self }
    }

    /// What the file holds. Until a migrated document is changed, that is still the older text.
    pub(crate) fn stored(&self) -> &Tree {
        self.older.as_ref().unwrap_or(&self.tree)
    }

    /// The same document, to be stored in the current version of its format.
    pub(crate) fn upgraded(&self) -> Self {
        Self { older: None, ..self.clone() }
    }

    /// The top value, for a view such as [`World`](super::World).
    pub fn value(&self) -> Value<'_> {
        self.tree.root()
    }

    /// The fields that all of our kinds share.
    pub fn header(&self) -> Header<'_> {
        Header::new(self.value())
    }

    /// The kind, if it is one of ours.
    pub fn kind(&self) -> Option<Kind> {
        Kind::from_format(&self.header().format()?)
    }

    /// An entity, by its id, without a search through the list.
    pub fn entity(&self, id: &str) -> Option<Entity<'_>> {
        self.entities()?.item(self.entity_index(id)?).map(Entity::new)
    }

    /// Where an entity is in the document.
    pub fn entity_pointer(&self, id: &str) -> Option<Pointer> {
        Some(Pointer::from_iter(["entities"]).child(self.entity_index(id)?))
    }

    fn entity_index(&self, id: &str) -> Option<usize> {
        self.hierarchy.find(self.entities()?, id)
    }

    /// The document after `patch`. A change inside one entity costs the same however many there are.
    pub fn patched(&self, patch: &[Operation]) -> Result<Self, Problem> {
        self.tree.check_copies(patch)?;
        Ok(self.patched_reversibly(patch)?.0)
    }

    /// The document after `patch`, and the way there and back, which comes from the patch and not from a comparison.
    pub(crate) fn patched_reversibly(&self, patch: &[Operation]) -> Result<(Self, Reversible), Problem> {
        let (mut next, mut way) = (self.upgraded(), Reversible::default());
        // Each step outside the entities scans all that is outside them, so after a few, one whole scan is quicker.
        // Likewise each step inside an entity scans all of that entity.
        let (mut steps_outside, mut bytes_scanned, mut current) = (0, 0, true);
        for operation in patch {
            for step in operation.simplified(&next.tree)? {
                // It does not share the findings, so that they are copied once and not at every step.
                let before = Self { findings: Arc::default(), ..next.clone() };
                next.tree = next.tree.partly_patched(std::slice::from_ref(&step))?;
                match step.path().steps() {
                    [list, index, _, ..] if current && list == "entities" => {
                        let entity = next.entities().and_then(|list| list.step(index));
                        bytes_scanned += entity.map_or(0, Value::text_len);
                    }
                    [list, _, ..] if list == "entities" => {}
                    _ => steps_outside += 1,
                }
                current = current
                    && steps_outside <= MOST_STEPS_OUTSIDE_ENTITIES
                    && bytes_scanned <= self.tree.size_as_read().max(BYTES_ALWAYS_WORTH_SCANNING)
                    && next.follow(&before, &step).is_some();
                let (step, inverse) = step.with_inverse(&before.tree);
                way.forward.push(step);
                way.backward.push(inverse);
            }
        }
        next.tree.check_encoding()?;
        way.backward.reverse();
        Ok((if current { next } else { next.rescanned() }, way))
    }

    /// The member that identifies the items of the list at `list`, if a provider names one.
    pub(crate) fn list_key(&self, list: &Pointer) -> Option<String> {
        let (mut document, mut steps, mut by_name) = (self.value(), list.steps(), self.by_name.as_ref());
        while let [resources, alias, embedded, rest @ ..] = steps
            && (resources == "resources" && embedded == "embedded")
        {
            (document, steps, by_name) = (document.get(resources)?.get(alias)?.get(embedded)?, rest, None);
        }
        let ask = |provider: &Arc<dyn Provider>, steps: &[String]| provider.list_key(&steps.iter().collect());
        let part = (0..steps.len()).rev().find_map(|at| match &steps[at..] {
            [key, name, rest @ ..] if key == "components" => ask(self.providers.for_component(name)?, rest),
            [key, name, rest @ ..] if key == "extensions" => {
                ask(self.providers.added(&Subject::Extension(name.clone()))?, rest)
            }
            _ => None,
        });
        let format = Header::new(document).format().unwrap_or_default();
        part.or_else(|| {
            self.providers.for_format(&format).chain(by_name).find_map(|provider| ask(provider, steps))
        })
    }

    pub(crate) fn findings(&self) -> &Arc<Findings> {
        &self.findings
    }

    /// Where each finding for which `wanted` holds was met.
    pub(crate) fn places(&self, wanted: impl Fn(&Finding) -> bool) -> Vec<(Finding, Place)> {
        self.scan().0.into_places(&self.tree, wanted)
    }

    /// Returns the tree with the names that `new_name` chooses. Mentions stay, since only a graph knows which are paths.
    pub(crate) fn renamed(&self, new_name: impl Fn(&Reference) -> Option<String>) -> Result<Tree, Problem> {
        let references = self.findings.keys().filter_map(Finding::reference);
        let references =
            references.filter(|reference| !matches!(reference.role, Role::Mention | Role::Prefix));
        let names = references.filter_map(|reference| Some((reference, new_name(reference)?)));
        Rewrite::of(names, |wanted| self.places(wanted)).apply(&self.tree)
    }

    /// The list of entities, if this is a world or prefab that this release can read.
    fn entities(&self) -> Option<Value<'_>> {
        let readable = self.kind()?.has_entities() && check_version(self.value()).is_ok();
        self.value().field("entities").filter(|list| readable && list.type_of() == Type::Array)
    }

    fn scan_around_entities(&self, with_resources: bool) -> Scan<'_> {
        let mut scan = Scan::new(&self.providers);
        scan.skipped_resources = self.value().field("resources").filter(|_| !with_resources);
        scan.skipped = self.entities();
        header::scan_document(self.value(), self.by_name.as_ref(), &mut scan);
        scan
    }

    fn scan(&self) -> (Scan<'_>, Hierarchy) {
        let mut scan = self.scan_around_entities(true);
        let hierarchy = self.entities().map(|list| scan_entities(list, &mut scan));
        (scan, hierarchy.unwrap_or_default())
    }

    fn rescanned(self) -> Self {
        let (scan, hierarchy) = self.scan();
        Self { findings: Arc::new(counted(scan)), hierarchy, ..self }
    }

    /// Brings the findings up to date after one simple step, by scanning only what it touched. `None` if that won't do.
    fn follow(&mut self, before: &Self, step: &Operation) -> Option<()> {
        let (old_list, new_list) = (before.entities()?, self.entities()?);
        let format = self.kind().filter(|kind| Some(*kind) == before.kind())?.format();
        if self.providers.added(&Subject::Format(format.into())).is_some() {
            return None;
        }
        let (gone, come, hierarchy) = match step.path().steps() {
            [list, index, inside @ ..] if list == "entities" => {
                let at = index.parse().unwrap_or(old_list.len());
                let old = old_list
                    .item(at)
                    .filter(|_| !inside.is_empty() || !matches!(step, Operation::Add { .. }));
                let new = new_list
                    .item(at)
                    .filter(|_| !inside.is_empty() || !matches!(step, Operation::Remove { .. }));
                let findings_of = |entity: Option<Value<'_>>| {
                    let mut scan = Scan::new(&self.providers);
                    entity.into_iter().for_each(|entity| scan_entity(entity, &mut scan));
                    counted(scan)
                };
                (findings_of(old), findings_of(new), self.hierarchy.changed(new_list, at, old, new)?)
            }
            [key, ..] if old_list.is(new_list) => (
                counted(before.scan_around_entities(key == "resources")),
                counted(self.scan_around_entities(key == "resources")),
                self.hierarchy.clone(),
            ),
            _ => return None,
        };
        self.hierarchy = hierarchy;
        if gone != come {
            let findings = Arc::make_mut(&mut self.findings);
            for (finding, count) in come {
                *findings.entry(finding).or_default() += count;
            }
            for (finding, count) in gone {
                let left = findings.get_mut(&finding)?;
                *left -= count;
                if *left == 0 {
                    findings.remove(&finding);
                }
            }
        }
        Some(())
    }
}

fn counted(scan: Scan<'_>) -> Findings {
    tally(scan.found.into_iter().map(|(finding, _)| finding))
}

impl fmt::Debug for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Document")
            .field("format", &self.header().format())
            .field("id", &self.header().id())
            .finish()
    }
}
