use std::path::PathBuf;

use indicatif::HumanBytes;
use scenekeep::save::SaveError;
use scenekeep::{Code, Problem, moment};
use scenekeep_core::api::RmResult;
use scenekeep_core::project::Removed;

use super::{Context, res_path, source};
use crate::outcome::{Outcome, counted};
use crate::print::plain;

/// Remove files that nothing uses, and keep them for `restore`
///
/// A file that is in use is refused, and its users are named. Its .import, its .uid and its entry in the registry go with it.
#[derive(clap::Args)]
pub struct Rm {
    /// The files or folders. With --unused, one source as for `deps` [default: the current project]
    #[arg(required_unless_present = "unused", value_name = "PATH", value_parser = res_path::parser())]
    paths: Vec<PathBuf>,
    /// Remove the files that `deps --unused` lists
    #[arg(long)]
    unused: bool,
    /// Also remove the assets that only the registry names, such as the rest of a kit. Levels and scripts stay, and so does an
    /// asset whose id or name a file holds
    #[arg(long, requires = "unused")]
    registered: bool,
    /// Say what would be removed, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Go on although a file that can't be read may use what goes
    #[arg(long, conflicts_with = "unused")]
    force: bool,
}

impl Rm {
    pub fn run(&self, context: Context) -> Outcome {
        if self.unused && self.paths.len() > 1 {
            let hint = "Give one, or none for the current project.";
            return Outcome::misuse(Problem::error(Code::Malformed, "`--unused` takes one source", hint));
        }
        self.remove(context).map_or_else(Outcome::from, |removed| {
            let (text, result) = (self.describe(&removed), RmResult::from(&removed));
            Outcome::new(removed.problems, text).with(result)
        })
    }

    fn remove(&self, Context { mut disk, options }: Context) -> Result<Removed, SaveError> {
        let plan = if self.unused {
            disk.plan_unused_removal(
                self.paths.first().cloned().unwrap_or_else(|| source::project_for(&options)),
                options.remove_registered(self.registered),
            )?
        } else {
            disk.plan_removal(&self.paths, options.force(self.force))?
        };
        if self.dry_run { Ok(plan.removed) } else { disk.run(plan.commit(moment())) }
    }

    fn describe(&self, Removed { files, unregistered, size, .. }: &Removed) -> String {
        let (removes, takes) =
            if self.dry_run { ("Would remove", "Would take") } else { ("Removed", "Took") };
        let mut lines = Vec::from_iter(files.iter().map(|path| format!("{removes} {path}")));
        lines.extend(unregistered.iter().map(|asset| format!("{takes} {} out of the registry", asset.path)));
        let total = format!("{removes} {} ({}).", counted(files.len(), "file"), HumanBytes(*size));
        lines.push(match files[..] {
            [] if self.unused => "No file is unused.".into(),
            [_, ..] if !self.dry_run => total + " For 30 days, `scenekeep restore PATH` brings one back.",
            _ => total,
        });
        lines.iter().map(|line| plain(line) + "\n").collect()
    }
}
