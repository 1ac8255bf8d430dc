//! What an input stood for when it was last converted onto a document.
//!
//! An artist sends one Blender scene back many times, and its record is the first export's each time. Without this, a
//! crate that is moved twice would conflict with its own first move, and a duplicate would arrive twice.

use std::collections::BTreeSet;
use std::time::Duration;

use rustc_hash::FxHashMap;

use crate::document::{Document, Entity};
use crate::gltf::JsonBuf;
use crate::graph::{Root, STATE_FOLDER, read_whole};
use crate::hash::Digest;
use crate::job::{Io, Part, Request};
use crate::json::{Json, Operation, Pointer, Tree, Type, Value};
use crate::limits::Limits;
use crate::path::HostPath;
use crate::problem::Problem;
use crate::scene::entities::Entities;
use crate::scene::read::Export;
use crate::time::Time;

const PREFIX: &str = "import-";
/// A file goes once it is older than this, and is not among the [`NEWEST_KEPT`].
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);
const NEWEST_KEPT: usize = 20;

/// A file in the state folder: the SHA-256 of the scene's record, a line feed, and the document.
///
/// It is no part of the commit. If it is lost or damaged, the next import of that scene conflicts or adds an entity again.
pub(super) struct LastImport {
    file: HostPath,
    limits: Limits,
}

impl LastImport {
    pub fn of(root: &Root, document: &Document, export: &Export, input: &HostPath) -> Self {
        let sender = export.session.as_deref().unwrap_or(input.as_str());
        let key =
            Digest::of(format!("{:?} {sender}", document.header().id().map(|id| id.to_string())).as_bytes());
        Self {
            file: root.location.folder.child(STATE_FOLDER).child(&format!("{PREFIX}{key}")),
            limits: *root.limits(),
        }
    }

    /// The document that was imported, if it came from the same export.
    pub async fn read(&self, io: &Io, export: &Export) -> Option<Tree> {
        io.inspect(vec![self.file.clone()]).await.remove(0).ok()??;
        let bytes = read_whole(io, self.file.clone(), &self.limits).await.ok()?;
        Tree::parse(bytes.strip_prefix(format!("{}\n", export.digest).as_bytes())?).ok()
    }

    /// Remembers `imported`, for no more readers than `document` has.
    pub async fn write(&self, io: &Io, export: &Export, imported: &Tree, document: HostPath) {
        let text = format!("{}\n{}", export.digest, imported.root().compact());
        _ = io.one(Request::Remove(self.file.clone())).await;
        let parts = vec![Part::Bytes(text.into())];
        _ = io.one(Request::Write { path: self.file.clone(), parts, like: Some(document) }).await;
    }

    /// Removes the files of inputs that have not been converted for long. Nothing says when a scene is done with.
    pub async fn prune(&self, io: &Io, now: Time) {
        let Some(folder) = self.file.folder() else { return };
        let entries = io.list(vec![folder.clone()]).await.remove(0).unwrap_or_default();
        let is_ours = |name: &&String| name.strip_prefix(PREFIX).and_then(Digest::parse).is_some();
        let files = Vec::from_iter(
            entries.iter().map(|entry| &entry.name).filter(is_ours).map(|name| folder.child(name)),
        );
        if files.len() <= NEWEST_KEPT {
            return;
        }
        let found = io.inspect(files.clone()).await.into_iter().zip(files);
        let age = |time: Time| now.since(time).filter(|_| time != Time(0)).unwrap_or_default();
        let mut files =
            Vec::from_iter(found.filter_map(|(found, file)| Some((age(found.ok()??.modified), file))));
        files.sort_by_key(|(age, _)| *age);
        let stale = files.into_iter().skip(NEWEST_KEPT).filter(|(age, _)| *age > KEPT_FOR);
        io.batch(stale.map(|(_, file)| Request::Remove(file)).collect()).await;
    }
}

/// What an entity is known again by, given its id.
type Sign = fn(&str, Value<'_>) -> Option<String>;

/// The surest first. Our Blender extension has the random end of an id stay the same, whatever is done to the object.
const SIGNS: [Sign; 4] = [
    |id, _| Some(id.into()),
    |id, _| Some(id.rsplit_once('-')?.1.into()),
    |_, entity| Some(Entity::new(entity).name()?.into()),
    |_, entity| Some(entity.get("components")?.compact()),
];

/// The four versions of a document, or of something in it.
#[derive(Clone, Copy)]
pub(super) struct History<T> {
    /// As it was exported.
    pub base: T,
    /// As the input had it last time.
    pub previous: T,
    /// As it is saved.
    pub current: T,
    /// As the input has it.
    pub incoming: T,
}

impl<T> History<T> {
    fn map<U>(self, mut convert: impl FnMut(T) -> U) -> History<U> {
        let Self { base, previous, current, incoming } = self;
        History {
            base: convert(base),
            previous: convert(previous),
            current: convert(current),
            incoming: convert(incoming),
        }
    }
}

impl History<&Tree> {
    /// The incoming document, in which each new entity that the previous import added has the id
    /// that it got then. One that the document lacks, as on another branch, keeps its fresh id, unless the input
    /// `is_continued`.
    pub fn with_known_ids(self, is_continued: bool) -> Result<Tree, Problem> {
        let History { base, previous, current, incoming } = self.map(|tree| Entities::of(tree.root()));
        let arrived = previous.not_in(&base).filter(|(id, _)| is_continued || current.get(id).is_some());
        let (mut arrived, mut fresh) = (Vec::from_iter(arrived), Vec::from_iter(incoming.not_in(&base)));
        let mut known = FxHashMap::default();
        for sign in SIGNS {
            let mut by_sign = FxHashMap::from_iter(
                arrived.iter().filter_map(|(id, entity)| Some((sign(id, *entity)?, *id))),
            );
            let mut taken = BTreeSet::new();
            fresh.retain(|(id, entity)| {
                let Some(old) = sign(id, *entity).and_then(|sign| by_sign.remove(&sign)) else { return true };
                known.insert(*id, old);
                taken.insert(old);
                false
            });
            arrived.retain(|(id, _)| !taken.contains(id));
        }
        let mut patch = Vec::new();
        for (index, (_, entity)) in incoming.iter().enumerate() {
            for key in ["id", "parent"] {
                if let Some(id) = entity.get(key).and_then(Value::as_str).and_then(|id| known.get(&*id)) {
                    let path = Pointer::root().child("entities").child(index).child(key);
                    patch.push(Operation::Replace { path, value: Json::string(id) });
                }
            }
        }
        self.incoming.patched(&patch)
    }

    /// The base, brought forward by what the previous import changed and the document still has.
    pub fn later_base(self) -> Result<Tree, Problem> {
        let History { base, previous, current, incoming } = self.map(|tree| Entities::of(tree.root()));
        let (mut followers, mut leader) = (FxHashMap::<_, Vec<_>>::default(), None);
        for (id, entity) in previous.iter() {
            if base.get(id).is_some() {
                leader = Some(id);
            } else if current.get(id).and(incoming.get(id)).is_some() {
                followers.entry(leader).or_default().push(JsonBuf::from(entity));
            }
        }
        let mut entities = followers.remove(&None).unwrap_or_default();
        for (id, entity) in base.iter() {
            let (previous, current, incoming) = (previous.get(id), current.get(id), incoming.get(id));
            entities.extend(History { base: Some(entity), previous, current, incoming }.later_value());
            entities.extend(followers.remove(&Some(id)).unwrap_or_default());
        }
        Tree::parse(JsonBuf::from(self.base.root()).with("entities", entities).to_text())
    }

    /// The entities that the previous import added, changed or removed, and that the input has as they were exported.
    ///
    /// That may be an undo in Blender, but it may as well be a fresh import of the same export, so it takes nothing back.
    pub fn taken_back(self) -> Vec<String> {
        let History { base, previous, current, incoming } = self.map(|tree| Entities::of(tree.root()));
        let ids = base.iter().chain(previous.not_in(&base)).map(|(id, _)| id);
        let is_taken_back = |id: &&str| {
            let (base, previous) = (base.get(id), previous.get(id));
            let is_still_there =
                if base.is_none() { current.get(id).is_some() } else { current.get(id) == previous };
            previous != base && incoming.get(id) == base && is_still_there
        };
        ids.filter(is_taken_back).map(Into::into).collect()
    }
}

impl History<Option<Value<'_>>> {
    fn later_value(self) -> Option<JsonBuf> {
        let Self { base, previous, current, incoming } = self;
        if previous == base || incoming == base {
            return base.map(Into::into);
        }
        let is_object = |value: Option<Value<'_>>| value.is_some_and(|value| value.type_of() == Type::Object);
        if ![previous, current, incoming].into_iter().all(is_object) {
            // What the input has not touched since must not conflict with what the document has made of it.
            let is_taken_up = current == previous || incoming == previous && current != base;
            return if is_taken_up { previous } else { base }.map(Into::into);
        }
        let keys: BTreeSet<_> =
            base.into_iter().chain(previous).flat_map(Value::members).map(|(key, _)| key).collect();
        let members = keys.into_iter().filter_map(|key| {
            let value = self.map(|object| object?.get(&key)).later_value()?;
            Some((key.into_owned().into(), value))
        });
        Some(JsonBuf::Object(members.collect()))
    }
}
