mod install;

use std::path::PathBuf;

use scenekeep::{Result, entropy, host_path};
use scenekeep_core::api::MergeResult;
use scenekeep_core::merge::{MergedFile, Side, Versions};
use scenekeep_core::project::merge_files_favoring;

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
    /// Settle each conflict for our side, and keep all their other changes
    #[arg(long = "ours", conflicts_with = "favors_theirs")]
    favors_ours: bool,
    /// Settle each conflict for their side, and keep all our other changes
    #[arg(long = "theirs")]
    favors_theirs: bool,
    /// Instead, set up git's attributes and this clone's merge and diff drivers for the project at DIR [default: .]
    #[arg(long, value_name = "DIR", num_args = 0..=1, default_missing_value = ".")]
    #[arg(conflicts_with_all = ["base", "ours", "theirs", "path", "favors_ours", "favors_theirs"])]
    install: Option<PathBuf>,
}

impl Merge {
    pub fn run(&self, Context { mut disk, options }: Context) -> Outcome {
        let (Some(base), Some(ours), Some(theirs)) = (&self.base, &self.ours, &self.theirs) else {
            let folder = self.install.as_ref().map_or(".".as_ref(), PathBuf::as_path);
            return install::install(&mut disk, folder, options).unwrap_or_else(Outcome::from);
        };
        let mut merge = || -> Result<MergedFile> {
            let files =
                Versions { base: host_path(base)?, ours: host_path(ours)?, theirs: host_path(theirs)? };
            let place = self.path.as_ref().map(host_path).transpose()?;
            let favored =
                self.favors_ours.then_some(Side::Ours).or(self.favors_theirs.then_some(Side::Theirs));
            disk.run(merge_files_favoring(files, place, favored, options.clone(), entropy()))
        };
        merge().map_or_else(Outcome::from, |merged| {
            Outcome::new(merged.problems, "").with(MergeResult::from(&merged.conflicts[..]))
        })
    }
}
