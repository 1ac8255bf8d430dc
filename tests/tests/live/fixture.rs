//! A session on the courtyard in memory.

#[path = "../../../core/src/live/tests/driver.rs"]
mod driver;

pub use driver::*;
use scenekeep::job::{Host, MemoryHost, Step};
use scenekeep::{Entropy, HostPath, Moment, Options, Time};
use scenekeep_core::live::{Client, Message, Session, Transport};
use scenekeep_tests::scratch::{files_of, in_memory, repository};

pub const STONE: &str = "materials/stone.material";
pub const WORLD: &str = "levels/main.world";

fn project() -> MemoryHost {
    in_memory(files_of(&repository("testdata/courtyard")))
}
