//! Packages that a job reads through its host.

use std::ops::Range;

use bytes::Bytes;

use super::{Opened, Opening, Package, Reading, Source, Stack};
use crate::graph::{Options, Root};
use crate::job::{FailureKind, Io};
use crate::limits::Limits;
use crate::path::HostPath;
use crate::problem::{Code, Problem};

/// Reads that are no further apart than this are made as one.
const GAP: u64 = 4096;

/// A package for a job to read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum PackageInput {
    /// A file.
    File(HostPath),
    /// Bytes, and where they are taken to lie.
    Bytes(HostPath, Bytes),
}

impl PackageInput {
    pub(super) fn path(&self) -> &HostPath {
        let (Self::File(path) | Self::Bytes(path, _)) = self;
        path
    }

    /// Each range, with the size of the whole.
    pub(crate) async fn read(&self, io: &Io, ranges: Vec<Range<u64>>) -> Result<Vec<(Bytes, u64)>, Problem> {
        let replies = match self {
            Self::File(path) => {
                io.read(ranges.into_iter().map(|range| (path.clone(), range)).collect()).await
            }
            Self::Bytes(_, bytes) => {
                ranges.into_iter().map(|range| Ok((bytes.read(range)?, bytes.size()))).collect()
            }
        };
        replies.into_iter().collect::<Result<_, _>>().map_err(|failure| {
            let mut problem = failure.problem("read the package", self.path());
            if failure.kind == FailureKind::WrongKind {
                problem.hint = "Give a .skpack file.".into();
            }
            problem
        })
    }

    pub(crate) async fn open(&self, io: &Io, limits: Limits) -> Result<Package, Problem> {
        let mut opening = Opening::new(self.path().as_str(), limits);
        loop {
            let (bytes, size) = self.read(io, vec![opening.needs()]).await?.remove(0);
            match opening.resume(bytes, size)? {
                Opened::More(next) => opening = next,
                Opened::Done(package) => return Ok(package),
            }
        }
    }
}

/// The limits of the project that the newest package lies in, if any. What a package says of itself is not trusted.
pub(super) async fn project_limits(io: &Io, inputs: &[PackageInput], options: &Options) -> Limits {
    let Some(folder) = inputs.last().and_then(|input| input.path().folder()) else {
        return Limits::default();
    };
    let root = Root::open(io, Root::find(io, folder, options).await, options).await;
    root.map(|root| root.rules.limits).unwrap_or_default()
}

/// A validated [`Stack`], with where each of its packages is read from.
pub(super) struct PackageSet {
    pub stack: Stack,
    pub inputs: Vec<PackageInput>,
}

impl PackageSet {
    /// Opens a package and its patches, and checks their indices in full.
    pub async fn open(io: &Io, inputs: Vec<PackageInput>, limits: Limits) -> Result<Self, Problem> {
        let none = || Problem::error(Code::MissingFile, "no package was given", "Give one.");
        let mut stack = Stack::new(inputs.first().ok_or_else(none)?.open(io, limits).await?)?;
        for input in &inputs[1..] {
            stack.push(input.open(io, limits).await?)?;
        }
        stack.validate()?;
        Ok(Self { stack, inputs })
    }

    /// Returns the bytes of each need of each reading. Ranges that are close together share one read.
    pub async fn fetch(&self, io: &Io, readings: &[Reading]) -> Result<Vec<Vec<Bytes>>, Problem> {
        let (mut fetched, mut needs) = (Vec::new(), Vec::new());
        for (number, reading) in readings.iter().enumerate() {
            fetched.push(vec![Bytes::new(); reading.needs().count()]);
            needs.extend(reading.needs().enumerate().map(|(nth, need)| (need, number, nth)));
        }
        needs.retain(|(need, ..)| !need.range.is_empty());
        needs.sort_unstable_by_key(|(need, ..)| (need.layer, need.range.start));
        for needs in needs.chunk_by(|(a, ..), (b, ..)| a.layer == b.layer) {
            let (mut spans, mut span_of) = (Vec::<Range<u64>>::new(), Vec::new());
            for (need, ..) in needs {
                match spans.last_mut() {
                    Some(span) if need.range.start <= span.end + GAP => {
                        span.end = span.end.max(need.range.end)
                    }
                    _ => spans.push(need.range.clone()),
                }
                span_of.push(spans.len() - 1);
            }
            let read = self.inputs[needs[0].0.layer].read(io, spans.clone()).await?;
            for ((need, number, nth), span) in needs.iter().zip(span_of) {
                let within = need.range.start - spans[span].start..need.range.end - spans[span].start;
                fetched[*number][*nth] = read[span].0.read(within).unwrap_or_default();
            }
        }
        Ok(fetched)
    }
}
