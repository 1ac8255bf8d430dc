//! Writing what is made from a project. An output is staged beside its destination, and published by a rename.

mod chunk_reader;
mod depfile;
mod staging;
mod writer;

pub(crate) use chunk_reader::{
    BATCH_BYTES, BATCH_FILES, ChunkReader, Content, Segment, changed_while_reading,
};
pub use depfile::{depfile, is_depfile};
pub(crate) use staging::{Slot, Staging};
pub(crate) use writer::OutputWriter;
pub use writer::{OutputTarget, StreamCallback};
