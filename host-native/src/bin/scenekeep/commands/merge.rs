mod install;

use std::path::PathBuf;

use scenekeep_core::api::MergeResult;
use scenekeep_core::merge::Versions;

use super::Context;
use crate::outcome::Outcome;

pub(super) use install::missing_driver;

#[derive(clap::Args)]
pub struct Merge {
    /// What both sides started from, or an empty file (git's %O)
    #[arg(required_unless_present = "install")]
    base: Option<PathBuf>,
    /// Our version, which the result replaces (git's %A)
    #[arg(required_unless_present = "install")]
    ours: Option<PathBuf>,
    /// Their version (git's %B)
    #[arg(required_unless_present = "install")]
    theirs: Option<PathBuf>,
    /// Where the document belongs, which finds its project's providers (git's %P)
    #[arg(long, value_name = "P", allow_hyphen_values = true)]
    path: Option<PathBuf>,
    /// Instead, set up git's attributes and this clone's driver for the project at DIR [default: .]
    #[arg(long, value_name = "DIR", num_args = 0..=1, default_missing_value = ".")]
    #[arg(conflicts_with_all = ["base", "ours", "theirs", "path"])]
    install: Option<PathBuf>,
}

impl Merge {
    pub fn run(&self, Context { mut disk, options }: Context) -> Outcome {
        let (Some(base), Some(ours), Some(theirs)) = (&self.base, &self.ours, &self.theirs) else {
            let folder = self.install.as_ref().map_or(".".as_ref(), PathBuf::as_path);
            return install::install(&mut disk, folder, options).unwrap_or_else(Outcome::from);
        };
        let files = Versions { base: &**base, ours: &**ours, theirs: &**theirs };
        disk.merge_files(files, self.path.as_deref(), options).map_or_else(Outcome::from, |merged| {
            Outcome::new(merged.problems, "").with(MergeResult::from(&merged.conflicts[..]))
        })
    }
}
