//! Holds a save to its promise through crashes and failures.

use scenekeep::job::{FailureKind, Step};
use scenekeep::save::{Direction, Recovered, Recovery, SaveError};
use scenekeep::{HostPath, Options};
use scenekeep_core::save::recover;

use super::run::{Failing, failures};
use super::{ROOT, Search, SimDisk, State, Tally};

const DIRECTIONS: [Direction; 2] = [Direction::Finish, Direction::Rollback];

/// What the project must be after recovery.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Demand {
    Either,
    Old,
    New,
}

/// One save, and the states before and after it. Each search returns what it went through, or how the promise broke.
pub struct SaveTrial<'a, T, E = SaveError> {
    pub(super) disk: SimDisk,
    pub(super) save: Box<dyn Fn() -> Step<Result<T, E>> + 'a>,
    pub(super) old: State,
    pub(super) new: State,
    put_aside: State,
}

pub(super) fn recovery(direction: Direction) -> Step<Result<Recovered, SaveError>> {
    recover(HostPath::new(ROOT), Some(direction), Options::default())
}

pub(super) fn without_backups(state: &State) -> State {
    state
        .iter()
        .filter(|(path, _)| !path.ends_with(".bak"))
        .map(|(path, content)| (path.clone(), content.clone()))
        .collect()
}

impl<'a, T, E: Into<SaveError>> SaveTrial<'a, T, E> {
    /// `save` must start the same job each time, and that job must change the project on `disk`.
    pub fn new(disk: SimDisk, save: impl Fn() -> Step<Result<T, E>> + 'a) -> Self {
        let mut saved = disk.clone();
        save().run(&mut saved).map_err(|error| error.into().to_string()).unwrap();
        assert_ne!(saved.project(), disk.project(), "the save changes nothing");
        let mut put_aside = saved.state(&format!("{ROOT}/.scenekeep/deleted"));
        put_aside.retain(|_, content| content.is_some());
        Self { old: disk.project(), new: saved.project(), put_aside, disk, save: Box::new(save) }
    }

    /// The files in `.scenekeep/deleted` once it is saved. No crash may lose one.
    pub fn put_aside(&self) -> &State {
        &self.put_aside
    }

    /// The project once it is saved.
    pub fn saved(&self) -> &State {
        &self.new
    }

    /// Kills the save, or cuts the power, at every point, and then recovery too, `depth` times over.
    pub fn crashes(&self, mut search: Search, depth: u8) -> Result<Tally, String> {
        let (mut disk, omitted) = (self.disk.clone(), search.omitted_round);
        let (_, killed) = search.kills(&mut disk, (self.save)(), omitted);
        self.after_stop(&mut search, &disk, Demand::New, 0)?;
        killed.iter().try_for_each(|disk| self.after_stop(&mut search, disk, Demand::Either, depth))?;
        Ok(search.tally)
    }

    /// Fails each request of the save in every way, and each request of recovering from a kill in the middle of it.
    pub fn failures(&self, mut search: Search) -> Result<Tally, String> {
        search.is_failing = true;
        for (kind, lasting) in failures() {
            for after in 0.. {
                let mut disk = self.disk.clone();
                let mut host = Failing { disk: &mut disk, kind, after, lasting, served: 0 };
                let result = (self.save)().run(&mut host);
                if host.served <= after {
                    break;
                }
                search.tally.faults += 1;
                let demand = result.map_or_else(
                    |error| if error.into().is_interrupted() { Demand::Either } else { Demand::Old },
                    |_| Demand::New,
                );
                let verified = if demand == Demand::Old && disk.project() != self.old {
                    Err("a refused save changed the project".into())
                } else {
                    Ok(())
                };
                verified
                    .and_then(|()| self.after_stop(&mut search, &disk, demand, 1))
                    .map_err(|why| format!("{kind:?} at request {after}: {why}"))?;
            }
        }

        let (_, killed) = search.kills(&mut self.disk.clone(), (self.save)(), None);
        for direction in DIRECTIONS {
            for disk in &killed {
                // A full disk has no room for a new folder, but nothing else may stop a recovery.
                let mut full = disk.clone();
                let result = recovery(direction).run(&mut Failing {
                    disk: &mut full,
                    kind: FailureKind::NoSpace,
                    after: 0,
                    lasting: true,
                    served: 1,
                });
                if let Some(error) = result.err().filter(|error| {
                    direction == Direction::Rollback || !error.to_string().contains("make the folder")
                }) && disk.state(ROOT).contains_key(".scenekeep/lock")
                {
                    return Err(format!("{direction:?} failed on a full disk: {error}"));
                }
            }
            let Some(torn) = killed
                .iter()
                .find(|disk| ![&self.old, &self.new].contains(&&disk.project()))
                .or(killed.last())
            else {
                continue;
            };
            for (lasting, after) in [false, true]
                .into_iter()
                .flat_map(|lasting| (0..).map(move |after| (lasting, after)).take(120))
            {
                let mut disk = torn.clone();
                let mut host =
                    Failing { disk: &mut disk, kind: FailureKind::Other, after, lasting, served: 0 };
                _ = recovery(direction).run(&mut host);
                search.tally.faults += usize::from(host.served > after);
                self.after_stop(&mut search, &disk, Demand::Either, 0)
                    .map_err(|why| format!("{direction:?} failed at request {after}: {why}"))?;
            }
        }
        Ok(search.tally)
    }

    /// Verifies a disk whose process has stopped, and every disk that a power cut could then leave.
    fn after_stop(
        &self,
        search: &mut Search,
        disk: &SimDisk,
        demand: Demand,
        depth: u8,
    ) -> Result<(), String> {
        if !search.is_new(disk, demand as u8 + 4 * depth) {
            return Ok(());
        }
        self.verify(search, disk, demand, depth)?;
        for cut in disk.power_cuts(search) {
            if search.is_new(&cut, demand as u8 + 4 * depth) {
                self.verify(search, &cut, demand, depth)
                    .map_err(|why| format!("after a power cut, {why}"))?;
            }
        }
        Ok(())
    }

    fn verify(&self, search: &mut Search, disk: &SimDisk, demand: Demand, depth: u8) -> Result<(), String> {
        let shown = |disk: &SimDisk| {
            format!(
                "{:#?}",
                disk.state(ROOT)
                    .into_iter()
                    .map(|(path, bytes)| (path, bytes.map(|bytes| bytes.slice(..bytes.len().min(40)))))
                    .collect::<State>()
            )
        };
        if let Some(path) = self.broken(&disk.project()) {
            return Err(format!("`{path}` is not whole in {}", shown(disk)));
        }
        for direction in DIRECTIONS {
            let mut after = disk.clone();
            let (result, killed) = match depth {
                0 => (recovery(direction).run(&mut after), Vec::new()),
                _ => search.kills(&mut after, recovery(direction), None),
            };
            let outcome = result
                .map_err(|error| format!("{direction:?} failed with {error} in {}", shown(disk)))?
                .outcome;
            let project = after.project();
            // A failure may cost a backup, but a crash may not.
            let is = |side: &State| {
                project == *side || search.is_failing && without_backups(&project) == without_backups(side)
            };
            let side = if is(&self.new) { Demand::New } else { Demand::Old };
            let everything = after.state(ROOT);
            let mut deleted = self
                .old
                .iter()
                .filter(|(path, _)| !self.new.keys().any(|new| new.eq_ignore_ascii_case(path)))
                .chain(&self.put_aside);
            let is_lost = deleted.any(|(_, content)| !everything.values().any(|held| held == content));
            let complaint = match (outcome, side) {
                (_, Demand::Old) if project != self.old => Some("a mixture"),
                _ if is_lost && !search.is_failing => Some("no copy of a deleted file"),
                _ if demand != Demand::Either && demand != side => Some("the opposite of what was reported"),
                (Recovery::Finished, Demand::Old) | (Recovery::RolledBack, Demand::New) => {
                    Some("the opposite of what it said")
                }
                _ if !after.state(&format!("{ROOT}/.scenekeep/journal")).is_empty() => Some("leftovers"),
                _ => None,
            };
            if let Some(complaint) = complaint {
                return Err(format!(
                    "{direction:?} left {complaint}: from {} to {}",
                    shown(disk),
                    shown(&after)
                ));
            }

            // Recovery is final: running it again, either way, even after a power cut, changes nothing.
            self.after_stop(search, &after, side, 0).map_err(|why| format!("after {direction:?}, {why}"))?;
            for disk in killed {
                self.after_stop(search, &disk, demand, depth - 1)
                    .map_err(|why| format!("after a kill in {direction:?}, {why}"))?;
            }
        }
        Ok(())
    }

    /// A file that is neither its old self nor its new one, or that has vanished though the save keeps it.
    fn broken(&self, project: &State) -> Option<String> {
        // A name that is changing case by way of a third is still the one file.
        let plain = |step: &'_ str| {
            step.strip_suffix(".respell")
                .and_then(|rest| rest.rsplit_once('.'))
                .map_or(step, |parts| parts.0)
                .to_owned()
        };
        let plain = |path: &str| path.split('/').map(plain).collect::<Vec<_>>().join("/");
        let project: &State = &project.iter().map(|(path, content)| (plain(path), content.clone())).collect();
        let find = |state: &'_ State, path: &str| {
            state.iter().find(|(name, _)| name.eq_ignore_ascii_case(path)).map(|(_, bytes)| bytes.clone())
        };
        let is_known = |path: &str, content| {
            [&self.old, &self.new]
                .iter()
                .any(|side| side.get(path) == Some(content) || find(side, path).as_ref() == Some(content))
        };
        let strange = project.iter().find(|(path, content)| !is_known(path, content));
        let vanished = || {
            self.old.iter().find(|(path, _)| {
                !project.contains_key(*path)
                    && find(project, path).is_none()
                    && find(&self.new, path).is_some()
            })
        };
        strange.or_else(vanished).map(|(path, _)| path.clone())
    }
}
