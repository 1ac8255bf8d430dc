//! Holds an export to its promise: the destination is whole or absent, and a second try leaves no leftovers.

use scenekeep::job::{Host, Step};
use scenekeep::{Code, Entropy, HostPath, Options, Result};

use super::run::{Failing, failures};
use super::{Profile, ROOT, Search, SimDisk, State, Tally};

const PARENT: &str = "/builds";

/// One output of the project on a disk: a folder, a zip or a package.
pub struct ExportTrial<T> {
    disk: SimDisk,
    name: &'static str,
    job: fn(HostPath, HostPath, Options, Entropy) -> Step<Result<T>>,
    whole: State,
}

impl<T> ExportTrial<T> {
    /// `job` is given the project and the destination, which is called `name`. It must succeed on `disk`.
    pub fn new(
        disk: SimDisk,
        name: &'static str,
        job: fn(HostPath, HostPath, Options, Entropy) -> Step<Result<T>>,
    ) -> Self {
        let (mut exported, trial) = (disk.clone(), Self { disk, name, job, whole: State::new() });
        trial.start(1).run(&mut exported).unwrap();
        Self { whole: exported.state(PARENT), ..trial }
    }

    fn start(&self, attempt: u8) -> Step<Result<T>> {
        let destination = HostPath::new(PARENT).join(self.name);
        (self.job)(HostPath::new(ROOT), destination, Options::default(), Entropy([attempt; 16]).derive(0))
    }

    /// Kills the export, or cuts the power, at every point.
    pub fn crashes(&self, mut search: Search) -> Result<Tally, String> {
        let mut verdict = Ok(());
        _ = search.stops(&mut self.disk.clone(), self.start(1), |disk, done| {
            verdict = verdict.clone().and_then(|()| self.verify(disk, done));
        });
        verdict.map(|()| search.tally)
    }

    /// Fails each request in every way, and cancels the export before each batch.
    pub fn failures(&self) -> Result<Tally, String> {
        let mut tally = Tally::default();
        for (kind, lasting) in failures() {
            for after in 0.. {
                let mut disk = self.disk.clone();
                let mut host = Failing { disk: &mut disk, kind, after, lasting, served: 0 };
                let result = self.start(1).run(&mut host);
                if host.served <= after {
                    break;
                }
                tally.faults += 1;
                // While the disk goes on failing, nothing can be cleared away.
                let left = disk.state(PARENT);
                if result.is_err() && !lasting && !left.is_empty() {
                    return Err(format!("{kind:?} at request {after} left {:?}", left.keys()));
                }
                self.verify(&disk, result.is_ok())
                    .map_err(|why| format!("{kind:?} at request {after}: {why}"))?;
            }
        }
        for point in 0.. {
            let (mut disk, mut step, mut batch) = (self.disk.clone(), self.start(1), 0);
            while let Step::Wait(mut job) = step {
                if batch == point {
                    job.cancel();
                }
                let replies = disk.perform(job.requests());
                (step, batch) = (job.resume(replies), batch + 1);
            }
            tally.faults += 1;
            match step.run(&mut disk) {
                Ok(_) => return self.verify(&disk, true).map(|()| tally),
                Err(error) if error.has(Code::Cancelled) && disk.state("/") == self.disk.state("/") => {}
                Err(error) => {
                    return Err(format!(
                        "cancelling before batch {point} gave {error} and left {:?}",
                        disk.state(PARENT).keys()
                    ));
                }
            }
        }
        Ok(tally)
    }

    fn verify(&self, disk: &SimDisk, done: bool) -> Result<(), String> {
        let mut found = disk.state(PARENT);
        found.retain(|path, _| path.starts_with(self.name));
        let is_absent = match disk.profile {
            // Without a rename for folders, the manifest comes last and says that the rest is there.
            Profile::Browser if self.whole.len() > 1 => {
                !found.keys().any(|path| path.ends_with(scenekeep_core::graph::MANIFEST_NAME))
            }
            _ => found.is_empty(),
        };
        if found != self.whole && (done || !is_absent) {
            return Err(format!("the destination is not whole: {found:#?}"));
        }
        let mut disk = disk.clone();
        match self.start(2).run(&mut disk) {
            Err(error) if is_absent || !error.has(Code::DestinationExists) => {
                return Err(format!("the next try failed: {error}"));
            }
            _ => {}
        }
        let leftovers: Vec<_> =
            disk.state(PARENT).into_keys().filter(|path| !path.starts_with(self.name)).collect();
        if !leftovers.is_empty()
            || disk.state(PARENT) != self.whole
            || disk.state(ROOT) != self.disk.state(ROOT)
        {
            return Err(format!("the next try left {leftovers:?}, a wrong destination or a changed source"));
        }
        Ok(())
    }
}
