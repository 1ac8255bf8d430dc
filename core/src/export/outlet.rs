//! Where a file goes that is written as it is made.

use bytes::Bytes;

use crate::hash::Entropy;
use crate::job::{Failure, Io, Reply, Request};
use crate::path::HostPath;
use crate::problem::Problem;
use crate::save::{Slot, Staging};

/// Takes the next pieces of an output. A failure ends the job.
pub type Stream = Box<dyn FnMut(&[Bytes]) -> Result<(), Failure> + Send + Sync>;

/// Where a streamed file goes.
#[non_exhaustive]
pub enum Output {
    /// A file that must not exist yet. It appears whole or not at all.
    New(HostPath),
    /// The same, in place of any file that is there, unless the output is made from it.
    Overwrite(HostPath),
    /// The caller, who must throw away what has come if the job fails.
    Stream(Stream),
}

crate::debug_by_name!(Output);

enum Sink {
    File(Box<Staging>, Vec<Slot>),
    Stream(Stream),
}

/// An [`Output`] that is being written. It must end in [`Self::close`].
pub(crate) struct Outlet {
    io: Io,
    sink: Sink,
    overwrite: bool,
    /// Waits to share a batch with the next reads.
    pending: Vec<Bytes>,
    /// How much has been put.
    pub size: u64,
}

impl Outlet {
    pub async fn new(io: &Io, output: Output, entropy: Entropy) -> Self {
        let overwrite = matches!(output, Output::Overwrite(_));
        let sink = match output {
            Output::New(path) | Output::Overwrite(path) => {
                Sink::File(Staging::new(io, &path, entropy).await.into(), Vec::new())
            }
            Output::Stream(stream) => Sink::Stream(stream),
        };
        Self { io: io.clone(), sink, overwrite, pending: Vec::new(), size: 0 }
    }

    /// Refuses a destination that is taken. Otherwise it makes the staged file, empty.
    pub async fn begin(&mut self) -> Result<(), Problem> {
        if let Sink::File(staging, slots) = &mut self.sink {
            let file = (staging.destination.name().to_owned(), Vec::new());
            *slots = staging.stage(vec![file], self.overwrite).await?;
        }
        Ok(())
    }

    /// Refuses to replace one of `inputs`.
    pub async fn spare(&self, inputs: &[HostPath]) -> Result<(), Problem> {
        let (Sink::File(staging, _), true) = (&self.sink, self.overwrite) else { return Ok(()) };
        let Ok(replaced) = self.io.locate(vec![staging.destination.clone()]).await.remove(0) else {
            return Ok(());
        };
        if self.io.locate(inputs.into()).await.contains(&Ok(replaced)) {
            return Err(Staging::is_an_input(&staging.destination));
        }
        Ok(())
    }

    pub fn put(&mut self, pieces: impl IntoIterator<Item = Bytes>) {
        for piece in pieces {
            self.size += piece.len() as u64;
            self.pending.push(piece);
        }
    }

    /// Writes what has been put, side by side with `requests`, and gives their replies.
    pub async fn flush_with(&mut self, mut requests: Vec<Request>) -> Result<Vec<Reply>, Problem> {
        let pieces = std::mem::take(&mut self.pending);
        match &mut self.sink {
            _ if pieces.is_empty() => {}
            Sink::Stream(stream) => stream(&pieces).map_err(|it| it.problem("write the output", ""))?,
            Sink::File(staging, slots) => {
                requests.insert(0, Request::Append { path: slots[0].staged.clone(), pieces });
                let mut replies = self.io.batch(requests).await;
                replies.remove(0).map_err(|it| it.problem("write the output", &staging.destination))?;
                return Ok(replies);
            }
        }
        Ok(self.io.batch(requests).await)
    }

    pub async fn publish(&mut self) -> Result<(), Problem> {
        self.flush_with(Vec::new()).await?;
        match &mut self.sink {
            Sink::File(staging, slots) => staging.move_in(slots, self.overwrite).await,
            Sink::Stream(_) => Ok(()),
        }
    }

    /// Removes whatever was not published.
    pub async fn close(self) {
        if let Sink::File(staging, _) = self.sink {
            staging.close().await;
        }
    }
}
