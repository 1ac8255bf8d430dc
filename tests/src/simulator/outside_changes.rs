//! Another program changes a file between any two batches of a save.

use scenekeep::job::{Host, Request, Step};
use scenekeep::save::Direction;
use scenekeep::{Bytes, Code};

use super::save::recovery;
use super::{SaveTrial, Tally};

/// Whether a batch replaces, removes or moves the file at `path`.
fn strikes(requests: &[Request], path: &str) -> bool {
    let is_it = |target: &scenekeep::HostPath| {
        target.as_str().eq_ignore_ascii_case(&format!("{}/{path}", super::ROOT))
    };
    requests.iter().any(|request| match request {
        Request::Rename { from, to, replace } => is_it(from) || *replace && is_it(to),
        Request::Remove(target) => is_it(target),
        _ => false,
    })
}

impl<T> SaveTrial<'_, T> {
    /// Has each of `paths` edited with its size and time kept, or deleted, before each batch, and perhaps reverted
    /// before the next. No such edit may be lost, unless it lands between the last check and the rename.
    pub fn outside_changes(&self, paths: &[&str]) -> Result<Tally, String> {
        let mut tally = Tally::default();
        for (path, deletes, reverts) in
            paths.iter().flat_map(|path| [(path, false, false), (path, false, true), (path, true, false)])
        {
            let old = self.old.get(*path).cloned().flatten();
            let theirs = (!deletes).then(|| Bytes::from(vec![b'#'; old.as_ref().map_or(5, Bytes::len)]));
            'points: for point in 0.. {
                let (mut disk, mut step, mut excused, mut before) =
                    (self.disk.clone(), (self.save)(), false, None);
                let mut batch = 0;
                let result = loop {
                    let job = match step {
                        Step::Wait(job) => job,
                        Step::Done(_) if batch <= point => break 'points,
                        Step::Done(result) => break result,
                    };
                    if batch == point {
                        before = Some(disk.project().get(*path).cloned().flatten());
                        disk.put(path, theirs.clone());
                        excused = strikes(job.requests(), path);
                    } else if let Some(before) = before.take().filter(|_| reverts && !excused) {
                        disk.put(path, before);
                    }
                    let replies = disk.perform(job.requests());
                    (step, batch) = (job.resume(replies), batch + 1);
                };
                tally.faults += 1;
                if excused || before.is_some() {
                    continue;
                }

                let context = format!(
                    "`{path}` was changed before batch {point} (deleted: {deletes}, reverted: {reverts})"
                );
                for direction in [Direction::Finish, Direction::Rollback, Direction::Keep] {
                    let mut disk = disk.clone();
                    let recovered = recovery(direction).run(&mut disk);
                    let project = disk.project();
                    let survives = project.values().any(|content| *content == theirs);
                    if !deletes && !reverts && !survives {
                        return Err(format!("{context}, and is lost after {direction:?}"));
                    }
                    let is_recovered = recovered.is_ok() && direction != Direction::Keep;
                    let others_are = |side: &super::State| {
                        let is_file = |(other, content): &(&String, &Option<Bytes>)| {
                            content.is_some()
                                && !other.ends_with(".bak")
                                && (reverts || !other.eq_ignore_ascii_case(path))
                        };
                        project.iter().filter(is_file).eq(side.iter().filter(is_file))
                    };
                    if is_recovered && !others_are(&self.new) && (result.is_ok() || !others_are(&self.old)) {
                        return Err(format!("{context}, and {direction:?} left a mixture: {project:#?}"));
                    }
                    if let Err(error) = recovered
                        && (direction == Direction::Keep
                            || !(error.error.has(Code::Conflict) || error.error.has(Code::Corrupt)))
                    {
                        return Err(format!("{context}, and {direction:?} failed: {error}"));
                    }
                }
            }
        }
        Ok(tally)
    }
}
