//! Running one job inside another.

use super::{Io, Progress, Reply, Request, Step};

/// Stands between an inner job and the host, in [`Io::run_with`]. By default each method passes things on unchanged.
pub(crate) trait Supervisor: Send {
    /// Is told how far the job has come, before each batch.
    fn progress(&mut self, _progress: Progress) {}

    /// Whether to cancel the inner job, even though the outer one goes on.
    fn is_cancelled(&self) -> bool {
        false
    }

    /// Answers a request, or returns what to ask the host in its place.
    fn intercept(&mut self, request: &Request) -> Result<Reply, Request> {
        Err(request.clone())
    }

    /// Changes the host's reply to a request that was not answered here.
    fn amend(&self, _request: &Request, reply: Reply) -> Reply {
        reply
    }
}

impl Supervisor for () {}

impl Io {
    /// Runs `step` as a part of this job. Its requests and progress go up to the host, and a cancel comes down to it.
    pub async fn run<T: Send>(&self, step: Step<T>) -> T {
        self.run_with(step, &mut ()).await
    }

    /// As [`Self::run`], with everything passing through `supervisor`.
    pub async fn run_with<T: Send>(&self, mut step: Step<T>, supervisor: &mut impl Supervisor) -> T {
        let mut locks = Vec::new();
        let result = loop {
            let mut job = match step {
                Step::Done(result) => break result,
                Step::Wait(job) => job,
            };
            let progress = job.progress();
            self.report(progress.stage, progress.done, progress.total);
            supervisor.progress(progress);

            let (mut intercepted, mut forwarded) = (Vec::new(), Vec::new());
            for request in job.requests() {
                intercepted
                    .push(supervisor.intercept(request).map_err(|request| forwarded.push(request)).ok());
            }
            let mut from_host =
                self.abandonable(job.may_abandon_batch(), self.batch(forwarded)).await.into_iter();

            let mut replies = Vec::with_capacity(intercepted.len());
            for (request, reply) in job.requests().iter().zip(intercepted) {
                let reply = reply.or_else(|| Some(supervisor.amend(request, from_host.next()?)));
                match (request, &reply) {
                    (Request::Lock { path, .. }, Some(Ok(_))) => locks.push(path.clone()),
                    (Request::Unlock(path), Some(Ok(_))) => locks.retain(|held| held != path),
                    _ => {}
                }
                replies.extend(reply);
            }
            if self.check_cancelled().is_err() || supervisor.is_cancelled() {
                job.cancel();
            }
            step = job.resume(replies);
        };
        // A job's locks end with it, but the host can't see that this one has ended.
        self.batch(locks.into_iter().map(Request::Unlock).collect()).await;
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::job::{Answer, Host, MemoryHost, Stage};
    use crate::path::HostPath;

    /// Takes a lock, reports progress, and says whether it was cancelled by the end.
    fn inner() -> Step<bool> {
        Step::start(async |io| {
            _ = io.one(Request::Lock { path: HostPath::new("/lock"), exclusive: true }).await;
            io.report(Stage::Hashing, 1, 2);
            _ = io.one(Request::Abilities).await;
            io.check_cancelled().is_err()
        })
    }

    /// Runs `inner` inside another job, and compares what the host sees and the result.
    fn check(mut supervisor: impl Supervisor + 'static, cancels: bool, batches: &[&str], is_cancelled: bool) {
        let mut step = Step::start(async move |io| io.run_with(inner(), &mut supervisor).await);
        let (mut host, mut seen) = (MemoryHost::default(), Vec::new());
        while let Step::Wait(mut job) = step {
            let request = format!("{:?}", job.requests()[0]);
            seen.push(format!("{} {}", request.split([' ', '(']).next().unwrap(), job.progress().done));
            if cancels {
                job.cancel();
            }
            let replies = host.perform(job.requests());
            step = job.resume(replies);
        }
        assert_eq!(seen, batches);
        assert_eq!(step.run(&mut host), is_cancelled);
    }

    #[test]
    fn progress_goes_up_a_cancel_comes_down_and_locks_end_with_the_inner_job() {
        check((), false, &["Lock 0", "Abilities 1", "Unlock 1"], false);
        check((), true, &["Lock 0", "Abilities 1", "Unlock 1"], true);
    }

    #[test]
    fn a_supervisor_can_answer_and_cancel() {
        struct Impatient;

        impl Supervisor for Impatient {
            fn is_cancelled(&self) -> bool {
                true
            }

            fn intercept(&mut self, request: &Request) -> Result<Reply, Request> {
                if *request == Request::Abilities { Ok(Ok(Answer::Done)) } else { Err(request.clone()) }
            }
        }

        check(Impatient, false, &["Lock 0", "Unlock 1"], true);
    }
}
