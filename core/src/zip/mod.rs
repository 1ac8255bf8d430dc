//! Reading a zip, so that a job can look into it as into a folder. `export` writes them.

mod directory;
mod entry;
mod mount;

pub(crate) use directory::{Archive, is_zip};
pub(crate) use mount::run_inside;

use crate::problem::{Code, Problem};

fn damaged(cause: impl std::fmt::Display) -> Problem {
    Problem::error(
        Code::Corrupt,
        format!("the zip is damaged: {cause}"),
        "Export again, or fetch the zip again.",
    )
}
