//! Running a job on the simulated disk, to be killed or failed at each point.

use std::collections::HashSet;
use std::fmt;

use scenekeep::job::{FailureKind, Host, Reply, Request, Step};

use super::SimDisk;

/// How widely to look. Where a point has more outcomes than `breadth`, a seeded sample of them is taken.
pub struct Search {
    breadth: usize,
    random: fastrand::Rng,
    seen: HashSet<(u64, u8)>,
    pub(super) tally: Tally,
    pub(super) is_failing: bool,
    /// The round of syncs, counted from 0 in the job under trial, that the disk only pretends to run.
    pub(super) omitted_round: Option<usize>,
}

/// What a search went through.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// Distinct states of the disk that were verified.
    pub states: usize,
    /// Runs in which a request failed or another program changed a file.
    pub faults: usize,
    /// Whether any point had more outcomes than were tried.
    pub sampled: bool,
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let how = if self.sampled { "seeded search" } else { "exhaustive" };
        write!(f, "{} crash states and {} faults ({how})", self.states, self.faults)
    }
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        *self = Self {
            states: self.states + other.states,
            faults: self.faults + other.faults,
            sampled: self.sampled | other.sampled,
        };
    }
}

fn is_sync(request: &Request) -> bool {
    matches!(request, Request::SyncFile(_) | Request::SyncFolder(_) | Request::SyncVolume(_))
}

fn only_reads(request: &Request) -> bool {
    use Request::{Abilities, Digest, Inspect, List, Locate, Read, Unlock};
    matches!(request, Abilities | List(_) | Inspect(_) | Locate(_) | Read { .. } | Digest(_) | Unlock(_))
}

impl Search {
    /// Tries every outcome of every point.
    pub fn exhaustive() -> Self {
        Self::seeded(usize::MAX, 0)
    }

    /// Tries at most about `breadth` outcomes of each point.
    pub fn seeded(breadth: usize, seed: u64) -> Self {
        Self {
            breadth,
            random: fastrand::Rng::with_seed(seed),
            seen: HashSet::new(),
            tally: Tally::default(),
            omitted_round: None,
            is_failing: false,
        }
    }

    /// Leaves out one round of syncs, to show that the search can see.
    #[must_use]
    pub fn without_round(self, round: usize) -> Self {
        Self { omitted_round: Some(round), ..self }
    }

    /// Ways to pick one of `sizes[n]` options for each n. A sample always holds the first and the last way.
    pub(super) fn choices(&mut self, sizes: &[usize]) -> Vec<Vec<usize>> {
        self.pick(sizes, self.breadth)
    }

    /// Like [`Self::choices`], for a point inside another, where a sample is kept to three.
    pub(super) fn fates(&mut self, sizes: &[usize]) -> Vec<Vec<usize>> {
        self.pick(sizes, if self.breadth == usize::MAX { usize::MAX } else { 3 })
    }

    fn pick(&mut self, sizes: &[usize], most: usize) -> Vec<Vec<usize>> {
        match sizes.iter().try_fold(1usize, |ways, size| ways.checked_mul(*size)).filter(|ways| *ways <= most)
        {
            Some(ways) => {
                let digits = |mut way: usize| sizes.iter().map(|size| (way % size, way /= size).0).collect();
                (0..ways).map(digits).collect()
            }
            None => {
                self.tally.sampled = true;
                let ends = [vec![0; sizes.len()], sizes.iter().map(|size| size - 1).collect()];
                let drawn = (2..most).map(|_| sizes.iter().map(|size| self.random.usize(..*size)).collect());
                ends.into_iter().chain(drawn).collect()
            }
        }
    }

    /// Whether `disk` has yet to be verified by the standard that `demand` stands for.
    pub(super) fn is_new(&mut self, disk: &SimDisk, demand: u8) -> bool {
        let is_new = self.seen.insert((disk.fingerprint(), demand));
        self.tally.states += usize::from(is_new);
        is_new
    }

    /// Runs a job to its end on `disk`, and shows `verify` each disk that a kill or a power cut could leave, and
    /// whether the job had ended by then.
    pub fn stops<T>(
        &mut self,
        disk: &mut SimDisk,
        step: Step<T>,
        mut verify: impl FnMut(&SimDisk, bool),
    ) -> T {
        let (result, killed) = self.kills(disk, step, self.omitted_round);
        for (disk, done) in [(&*disk, true)].into_iter().chain(killed.iter().map(|disk| (disk, false))) {
            for disk in disk.power_cuts(self).iter().chain([disk]) {
                if self.is_new(disk, done.into()) {
                    verify(disk, done);
                }
            }
        }
        result
    }

    /// Runs a job to its end on `disk`. It returns the result, and each disk that a kill on the way could leave.
    pub(super) fn kills<T>(
        &mut self,
        disk: &mut SimDisk,
        mut step: Step<T>,
        omitted_round: Option<usize>,
    ) -> (T, Vec<SimDisk>) {
        let (mut killed, mut round) = (Vec::new(), 0);
        loop {
            let job = match step {
                Step::Wait(job) => job,
                Step::Done(result) => return (result, killed),
            };
            let requests = job.requests();
            let writes: Vec<_> = requests.iter().filter(|request| !only_reads(request)).collect();
            round += usize::from(requests.iter().any(is_sync));
            if requests.iter().any(is_sync) && omitted_round == Some(round - 1) {
                let replies = vec![Ok(scenekeep::job::Answer::Done); requests.len()];
                step = job.resume(replies);
                continue;
            }
            // Each request has not begun, is half done (only a write can be), or is done.
            let sizes: Vec<_> =
                writes
                    .iter()
                    .map(|request| {
                        if matches!(request, Request::Write { .. } | Request::Append { .. }) { 3 } else { 2 }
                    })
                    .collect();
            for progress in if writes.is_empty() { Vec::new() } else { self.choices(&sizes) } {
                let mut disk = disk.clone();
                for ((request, progress), size) in writes.iter().zip(progress).zip(&sizes) {
                    match progress {
                        0 => {}
                        _ if progress == size - 1 => _ = disk.answer(request),
                        _ => disk.botch(request),
                    }
                }
                killed.push(disk);
            }
            let replies = disk.perform(requests);
            step = job.resume(replies);
        }
    }
}

/// A disk on which one request fails, and perhaps all that follow.
pub(super) struct Failing<'a> {
    pub disk: &'a mut SimDisk,
    pub kind: FailureKind,
    /// How many requests are served first.
    pub after: usize,
    pub lasting: bool,
    pub served: usize,
}

/// Every way of failing: the kind, and whether it lasts. A failed write is a short one.
pub(super) fn failures() -> impl Iterator<Item = (FailureKind, bool)> {
    [FailureKind::NoSpace, FailureKind::Other, FailureKind::Denied, FailureKind::Busy]
        .into_iter()
        .flat_map(|kind| [(kind, false), (kind, true)])
}

impl Host for Failing<'_> {
    fn perform(&mut self, requests: &[Request]) -> Vec<Reply> {
        let reply = |request: &Request| {
            let needs_space =
                matches!(request, Request::Write { .. } | Request::Append { .. } | Request::Link { .. })
                    || matches!(request, Request::MakeFolder(path) if self.disk.find(path).is_err());
            let is_struck = self.served == self.after
                || self.served > self.after
                    && self.lasting
                    && (needs_space || self.kind != FailureKind::NoSpace);
            self.served += 1;
            if is_struck {
                self.disk.botch(request);
                return Err(self.kind.into());
            }
            Ok(self.disk.answer(request)?)
        };
        requests.iter().map(reply).collect()
    }

    fn release(&mut self) {}
}
