use std::path::PathBuf;

use scenekeep_core::api::MergeResult;
use scenekeep_core::merge::Versions;

use super::Context;
use crate::outcome::Outcome;

#[derive(clap::Args)]
pub struct Merge {
    /// What both sides started from, or an empty file (git's %O)
    base: PathBuf,
    /// Our version, which the result replaces (git's %A)
    ours: PathBuf,
    /// Their version (git's %B)
    theirs: PathBuf,
    /// Where the document belongs, which finds its project's providers (git's %P)
    #[arg(long, value_name = "P", allow_hyphen_values = true)]
    path: Option<PathBuf>,
}

impl Merge {
    pub fn run(&self, Context { mut disk, options }: Context) -> Outcome {
        let files = Versions { base: &*self.base, ours: &*self.ours, theirs: &*self.theirs };
        disk.merge_files(files, self.path.as_deref(), options).map_or_else(Outcome::from, |merged| {
            Outcome::new(merged.problems, "").with(MergeResult::from(&merged.conflicts[..]))
        })
    }
}
