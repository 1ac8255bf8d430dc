//! How a resource moves from phase to phase: handing tasks out, and taking their results.

use std::sync::Arc;

use crate::limits::Limit;
use crate::path::ProjectPath;
use crate::problem::{Code, Error, Problem};
use crate::resources::contents::{Contents, SearchScope};
use crate::resources::resource::{LoaderRequest, Phase, Resource};
use crate::resources::task::{Origin, Outcome, Work, with_resource_name};
use crate::resources::{AnyValue, EventKind, Finished, Key, Library, LoaderInput, Name, Task, Ticket};

impl Library {
    /// Whether [`next_task`](Self::next_task) may have one.
    pub fn has_tasks(&self) -> bool {
        self.queues.iter().any(|queue| !queue.is_empty())
    }

    /// The next piece of work. What a caller asked for goes before the dependencies of anything else.
    pub fn next_task(&mut self) -> Option<Task> {
        loop {
            let key = self.queues.iter_mut().find_map(|queue| queue.pop_front())?;
            if let Some(task) = self.task_for(key) {
                return Some(task);
            }
        }
    }

    /// The work of one resource, out of turn, unless it has none or that is already handed out.
    pub fn task_for(&mut self, key: Key) -> Option<Task> {
        let (phase, work) = match self.resources.get(&key)?.phase {
            Phase::ToRead => (
                Phase::Reading,
                self.read_work(key).unwrap_or_else(|problem| Work::Known(Err(problem.into()))),
            ),
            Phase::ToDecode => (Phase::Decoding, self.decode_work(key)?),
            _ => return None,
        };
        let resource = self.resource(key);
        resource.phase = phase;
        Some(Task { ticket: Ticket { key, generation: resource.generation }, work })
    }

    fn read_work(&mut self, key: Key) -> Result<Work, Problem> {
        self.default_root.rules.limits.allow(
            Limit::Depth,
            self.resources[&key].depth,
            "levels of sidecars",
        )?;
        let (name, referrer) = (&self.resources[&key].name, self.resources[&key].referrer.clone());
        let located = self.mounts.locate(name);
        let origin = located.as_ref().map(|(entry, _)| entry.id);
        let mut siblings = self.by_name[name].iter().map(|key| &self.resources[key]);
        let shared = siblings.find(|sibling| {
            !sibling.is_being_read() && sibling.contents.is_some() && sibling.origin == origin
        });
        let read = |from, path| Work::Read { from, path, referrer };
        let work = match (shared.and_then(|sibling| sibling.contents.clone()), located, name) {
            (Some(contents), ..) => Ok(Work::Known(Ok(Outcome::Read(contents, Vec::new())))),
            (_, Some((entry, path)), _) => {
                Ok(read(Origin::Mounted(entry.store.clone(), entry.folder.clone()), path))
            }
            (.., Name::Packed { package, path }) => {
                let unopened = || Origin::Unopened(package.clone(), self.default_root.clone());
                let refuse = |cause| {
                    Problem::error(
                        Code::OutsideRoot,
                        format!("this is no path in a package: {cause}"),
                        "Correct it.",
                    )
                };
                let from = self.package_at(package).map_or_else(unopened, Origin::Package);
                ProjectPath::new(path).map(|path| read(from, path)).map_err(refuse)
            }
            (.., Name::Id(id)) => {
                self.mounts.by_id(*id).and_then(|_| Err(self.mounts.missing("has this id")))
            }
            (.., Name::Path(_)) => Err(self.mounts.missing("has this path")),
        };
        self.resource(key).origin = origin;
        work
    }

    fn decode_work(&self, key: Key) -> Option<Work> {
        let resource = &self.resources[&key];
        let mut input = LoaderInput {
            name: resource.name.clone(),
            contents: resource.contents.clone()?,
            sidecars: [].into(),
        };
        let users = if resource.loader.reads_sidecars { self.closure(key) } else { Vec::new() };
        for user in users.iter().map(|key| &self.resources[key]) {
            for (path, key) in
                user.contents.iter().flat_map(|contents| &contents.dependencies).zip(&user.needs)
            {
                let sidecar = &self.resources[key];
                let read = sidecar.contents.clone().map(Ok).or_else(|| sidecar.error.clone().map(Err));
                input.sidecars.extend(read.map(|read| (path.clone(), read)));
            }
        }
        Some(Work::Decode(resource.loader.clone(), input))
    }

    /// Takes the result of a task. One whose resource has been destroyed or changed since is dropped.
    pub fn complete(&mut self, Finished { ticket: Ticket { key, generation }, outcome }: Finished) {
        let Some(resource) = self.resources.get(&key).filter(|resource| resource.generation == generation)
        else {
            return self.changes.freed.push(Arc::new(outcome));
        };
        match outcome {
            Ok(Outcome::Read(contents, discovered)) => {
                if let Some((folder, _)) = resource.origin.and_then(|mount| self.mounts.folder_mut(mount)) {
                    discovered.into_iter().for_each(|path| folder.discover(path));
                }
                self.take_contents(key, contents);
            }
            Ok(Outcome::Decoded(value, contents)) => self.take_value(key, value, contents),
            Err(error) => self.take_error(key, error),
        }
    }

    fn take_contents(&mut self, key: Key, contents: Arc<Contents>) {
        if let SearchScope::Packed(packed) = &contents.scope {
            self.opened.retain(|_, packed| packed.strong_count() > 0);
            self.opened.insert(packed.file.clone(), Arc::downgrade(packed));
        }
        let resource = self.resource(key);
        let is_changed = resource.contents.as_ref().is_none_or(|old| !old.is_equivalent(&contents));
        resource.is_stale |= is_changed;
        resource.follows |= resource.loader.reads_sidecars;
        // Otherwise the value and the new copy would each keep the same bytes.
        let unused = if is_changed { resource.contents.replace(contents) } else { Some(contents) };
        let (follows, is_stale) = (resource.follows, resource.is_stale);
        self.changes.freed.extend(unused.map(|contents| contents as AnyValue));
        self.enter(key, Phase::Idle);
        if follows && is_changed {
            self.link(key);
        }
        if is_stale {
            self.decode_when_ready(key);
        }
        self.notify_embedders(key, is_changed);
    }

    fn take_value(&mut self, key: Key, value: AnyValue, contents: Arc<Contents>) {
        let resource = self.resource(key);
        (resource.error, resource.is_stale) = (None, false);
        let old = resource.value.replace((value, contents));
        self.emit(if old.is_some() { EventKind::Modified } else { EventKind::Loaded }, key);
        self.changes.freed.extend(old.map(|old| Arc::new(old) as AnyValue));
        self.enter(key, Phase::Idle);
        self.release_old_dependencies(key);
    }

    fn take_error(&mut self, key: Key, error: Error) {
        let resource = self.resource(key);
        let (error, was_reading) =
            (Some(with_resource_name(error, &resource.name)), resource.is_being_read());
        let is_new_error = std::mem::replace(&mut resource.error, error) != resource.error;
        let had_contents = was_reading && resource.contents.take().is_some();
        resource.is_stale = false;
        self.enter(key, Phase::Idle);
        if is_new_error {
            self.emit(EventKind::Failed, key);
        }
        if was_reading {
            self.notify_embedders(key, had_contents);
        }
    }

    /// Starts a phase, which makes any task that is out for the resource void.
    fn enter(&mut self, key: Key, phase: Phase) {
        let resource = self.resource(key);
        (resource.phase, resource.generation) = (phase, resource.generation + 1);
        let queue = usize::from(!resource.is_asked_for() && resource.embedders.is_empty());
        match phase {
            Phase::ToRead => self.queues[queue].push_back(key),
            // Finishing what has been read comes before reading more.
            Phase::ToDecode => self.queues[queue].push_front(key),
            _ => {}
        }
        self.changes.progressed.push(key);
    }

    pub(super) fn read_again(&mut self, key: Key) {
        self.enter(key, Phase::ToRead);
    }

    /// Tries again what has failed of a resource and, with `dependencies`, of all that it needs.
    pub(super) fn retry(&mut self, key: Key, dependencies: bool) {
        let is_deep = dependencies || self.resources[&key].loader.reads_sidecars;
        for key in if is_deep { self.closure(key) } else { vec![key] } {
            let resource = self.resource(key);
            if resource.has_failed() {
                (resource.error, resource.is_stale) = (None, true);
                self.read_again(key);
            }
        }
    }

    fn decode_when_ready(&mut self, key: Key) {
        let sidecars =
            if self.resources[&key].loader.reads_sidecars { self.closure(key) } else { Vec::new() };
        let mut awaited = Vec::new();
        for sidecar in sidecars.into_iter().skip(1) {
            self.resource(sidecar).embedders.insert(key);
            if self.resources[&sidecar].is_being_read() {
                awaited.push(sidecar);
            }
        }
        self.enter(key, if awaited.is_empty() { Phase::ToDecode } else { Phase::Waiting });
        self.resource(key).awaited = awaited;
    }

    /// Whether a resource is waiting for a sidecar that it was already waiting for.
    fn still_waits(&mut self, key: Key) -> bool {
        while let Some(last) =
            self.resources[&key].awaited.last().filter(|_| self.resources[&key].phase == Phase::Waiting)
        {
            if self.resources.get(last).is_some_and(Resource::is_being_read) {
                return true;
            }
            self.resource(key).awaited.pop();
        }
        false
    }

    /// However many of a model's files changed together, its loader runs once, after the last of them is read.
    fn notify_embedders(&mut self, key: Key, is_changed: bool) {
        // What it no longer needs may be what somebody waits for, and that may never arrive now.
        let needs_less = self.resources[&key].holds.len() != self.resources[&key].needs.len();
        for embedder in std::mem::take(&mut self.resource(key).embedders) {
            if !self.resources.contains_key(&embedder) {
                continue;
            }
            let waits = !needs_less && self.still_waits(embedder);
            if !waits && !self.closure(embedder).contains(&key) {
                continue;
            }
            self.resource(key).embedders.insert(embedder);
            let resource = self.resource(embedder);
            resource.is_stale |= is_changed;
            let is_due = resource.phase == Phase::Waiting
                || is_changed && !resource.is_being_read() && resource.contents.is_some();
            if is_due && !waits {
                self.decode_when_ready(embedder);
            }
        }
    }

    /// Has the resource's dependencies loaded, now or when it has been read.
    pub(super) fn follow(&mut self, key: Key) {
        if !std::mem::replace(&mut self.resource(key).follows, true) {
            self.link(key);
        }
    }

    fn link(&mut self, key: Key) {
        let mut waiting = vec![key];
        while let Some(key) = waiting.pop() {
            let Some(contents) = self.resources[&key].contents.clone() else { continue };
            let (mut needs, user) = (Vec::with_capacity(contents.dependencies.len()), &self.resources[&key]);
            let depth = if user.depth > 0 || user.loader.reads_sidecars { user.depth + 1 } else { 0 };
            for path in &contents.dependencies {
                let (need, is_new) = self.get_or_create(
                    contents.name_of(path),
                    LoaderRequest::default(),
                    Some(contents.as_referrer_of(path)),
                );
                let resource = self.resource(need);
                resource.users.insert(key);
                resource.depth = if is_new { depth } else { resource.depth.min(depth) };
                let followed = std::mem::replace(&mut resource.follows, true);
                if is_new {
                    self.read_again(need);
                } else if !followed {
                    waiting.push(need);
                }
                needs.push(need);
            }
            let resource = self.resource(key);
            resource.holds.extend(&needs);
            resource.needs = needs;
        }
    }
}
