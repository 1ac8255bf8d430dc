//! Holds an export to its promise: the destination is whole or absent, and a second try leaves no litter.

use scenekeep::export::{Exported, export};
use scenekeep::job::{Host, Step};
use scenekeep::{Code, Entropy, HostPath, Options, Result};

use super::run::{Failing, failures};
use super::{Profile, ROOT, Search, SimDisk, State, Tally};

const PARENT: &str = "/builds";
const DESTINATION: &str = "/builds/out";

/// One export of the project on a disk.
pub struct ExportTrial {
    disk: SimDisk,
    whole: State,
}

fn start(attempt: u8) -> Step<Result<Exported>> {
    export(
        HostPath::new(ROOT),
        HostPath::new(DESTINATION),
        Options::default(),
        Entropy([attempt; 16]).derive(0),
    )
}

impl ExportTrial {
    /// The project on `disk` must export.
    pub fn new(disk: SimDisk) -> Self {
        let mut exported = disk.clone();
        start(1).run(&mut exported).unwrap();
        Self { whole: exported.state(DESTINATION), disk }
    }

    /// Kills the export, or cuts the power, at every point.
    pub fn crashes(&self, mut search: Search) -> Result<Tally, String> {
        let mut verdict = Ok(());
        _ = search.stops(&mut self.disk.clone(), start(1), |disk, done| {
            verdict = verdict.clone().and_then(|()| self.judge(disk, done));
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
                let result = start(1).run(&mut host);
                if host.served <= after {
                    break;
                }
                tally.faults += 1;
                // While the disk goes on failing, nothing can be cleared away.
                let left = disk.state(PARENT);
                if result.is_err() && !lasting && !left.is_empty() {
                    return Err(format!("{kind:?} at request {after} left {:?}", left.keys()));
                }
                self.judge(&disk, result.is_ok())
                    .map_err(|why| format!("{kind:?} at request {after}: {why}"))?;
            }
        }
        for point in 0.. {
            let (mut disk, mut step, mut batch) = (self.disk.clone(), start(1), 0);
            while let Step::Wait(mut job) = step {
                if batch == point {
                    job.cancel();
                }
                let replies = disk.perform(job.requests());
                (step, batch) = (job.resume(replies), batch + 1);
            }
            tally.faults += 1;
            match step.run(&mut disk) {
                Ok(_) => return self.judge(&disk, true).map(|()| tally),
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

    fn judge(&self, disk: &SimDisk, done: bool) -> Result<(), String> {
        let found = disk.state(DESTINATION);
        let is_absent = match disk.profile {
            // Without a rename for folders, the manifest comes last and says that the rest is there.
            Profile::Browser => !found.contains_key(scenekeep::graph::MANIFEST_NAME),
            _ => !disk.state(PARENT).contains_key("out"),
        };
        if found != self.whole && (done || !is_absent) {
            return Err(format!("the destination is not whole: {found:#?}"));
        }
        let mut disk = disk.clone();
        match start(2).run(&mut disk) {
            Err(error) if is_absent || !error.has(Code::DestinationExists) => {
                return Err(format!("the next try failed: {error}"));
            }
            _ => {}
        }
        let litter: Vec<_> = disk.state(PARENT).into_keys().filter(|path| !path.starts_with("out")).collect();
        if !litter.is_empty()
            || disk.state(DESTINATION) != self.whole
            || disk.state(ROOT) != self.disk.state(ROOT)
        {
            return Err(format!(
                "the next try left litter {litter:?}, a wrong destination or a changed source"
            ));
        }
        Ok(())
    }
}
