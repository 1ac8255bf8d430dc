//! Where a file goes that is written as it is made.

use bytes::Bytes;

use crate::hash::Entropy;
use crate::job::{Failure, Io, Reply, Request};
use crate::output::{Slot, Staging};
use crate::path::HostPath;
use crate::problem::Problem;

/// Takes the next pieces of an output. A failure ends the job.
pub type StreamCallback = Box<dyn FnMut(&[Bytes]) -> Result<(), Failure> + Send + Sync>;

/// Where a streamed file goes.
#[non_exhaustive]
pub enum OutputTarget {
    /// A file that must not exist yet. It appears whole or not at all.
    New(HostPath),
    /// The same, in place of any file that is there, unless the output is made from it.
    Overwrite(HostPath),
    /// The caller, who must throw away what has come if the job fails.
    Stream(StreamCallback),
}

crate::debug_by_name!(OutputTarget);

enum Sink {
    File(Box<Staging>, Vec<Slot>),
    Stream(StreamCallback),
}

/// Writes an [`OutputTarget`]. Call [`begin`](Self::begin), [`queue`](Self::queue) the bytes, and
/// [`publish`](Self::publish). Whether or not those succeed, end with [`close`](Self::close).
pub(crate) struct OutputWriter {
    io: Io,
    sink: Sink,
    overwrite: bool,
    /// Waits to share a batch with the next reads.
    pending: Vec<Bytes>,
    /// How much has been queued.
    pub size: u64,
}

impl OutputWriter {
    pub async fn new(io: &Io, output: OutputTarget, entropy: Entropy) -> Self {
        let overwrite = matches!(output, OutputTarget::Overwrite(_));
        let sink = match output {
            OutputTarget::New(path) | OutputTarget::Overwrite(path) => {
                Sink::File(Staging::new(io, &path, entropy).await.into(), Vec::new())
            }
            OutputTarget::Stream(stream) => Sink::Stream(stream),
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
    pub async fn refuse_overwriting_input(&self, inputs: &[HostPath]) -> Result<(), Problem> {
        let (Sink::File(staging, _), true) = (&self.sink, self.overwrite) else { return Ok(()) };
        let Ok(replaced) = self.io.locate(vec![staging.destination.clone()]).await.remove(0) else {
            return Ok(());
        };
        if self.io.locate(inputs.into()).await.contains(&Ok(replaced)) {
            return Err(Staging::is_an_input(&staging.destination));
        }
        Ok(())
    }

    pub fn queue(&mut self, pieces: impl IntoIterator<Item = Bytes>) {
        for piece in pieces {
            self.size += piece.len() as u64;
            self.pending.push(piece);
        }
    }

    /// Writes what has been queued, side by side with `requests`, and returns their replies.
    pub async fn flush_with(&mut self, mut requests: Vec<Request>) -> Result<Vec<Reply>, Problem> {
        let pieces = std::mem::take(&mut self.pending);
        match &mut self.sink {
            _ if pieces.is_empty() => {}
            Sink::Stream(stream) => {
                stream(&pieces).map_err(|failure| failure.problem("write the output", ""))?
            }
            Sink::File(staging, slots) => {
                requests.insert(0, Request::Append { path: slots[0].staged.clone(), pieces });
                let mut replies = self.io.batch(requests).await;
                replies
                    .remove(0)
                    .map_err(|failure| failure.problem("write the output", &staging.destination))?;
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
