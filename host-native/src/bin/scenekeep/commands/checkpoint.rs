use std::path::{Path, PathBuf};

use scenekeep::save::SaveError;
use scenekeep::{host_path, moment};
use scenekeep_core::api::{
    CheckpointCreateResult, CheckpointListResult, CheckpointPruneResult, CheckpointRestoreResult,
};
use scenekeep_core::history::{Checkpoints, Difference};

use super::Context;
use crate::outcome::{Outcome, counted};
use crate::print::plain;

#[derive(clap::Subcommand)]
pub enum Checkpoint {
    /// Store the documents as they are now
    Create {
        /// The project's folder
        dir: PathBuf,
        /// Its name. One with no name is thinned with age
        name: Option<String>,
    },
    /// List the checkpoints, oldest first
    List {
        /// The project's folder
        dir: PathBuf,
    },
    /// Show which documents differ
    Compare {
        /// The project's folder
        dir: PathBuf,
        /// A checkpoint's name, its id or the start of its id
        earlier: String,
        /// Another checkpoint [default: the project as it is]
        later: Option<String>,
    },
    /// Make the documents what they were, as one save, after taking a checkpoint
    Restore {
        /// The project's folder
        dir: PathBuf,
        /// A checkpoint's name, its id or the start of its id
        checkpoint: String,
    },
    /// Thin the unnamed checkpoints by age, and free the space
    Prune {
        /// The project's folder
        dir: PathBuf,
        /// Further checkpoints to remove
        checkpoints: Vec<String>,
    },
}

fn line(checkpoint: &scenekeep_core::save::Checkpoint) -> String {
    let name = match &checkpoint.name {
        Some(name) => plain(name),
        None => format!("({})", plain(checkpoint.reason.as_deref().unwrap_or("automatic"))),
    };
    let documents = counted(checkpoint.files.len(), "document");
    format!("{}  {} UTC  {documents}  {name}\n", plain(&checkpoint.id), checkpoint.time)
}

fn difference_lines(difference: &Difference) -> String {
    let lists =
        [("added", &difference.added), ("changed", &difference.changed), ("removed", &difference.removed)];
    let text: String = lists
        .iter()
        .flat_map(|(verb, paths)| paths.iter().map(move |path| format!("{verb:8}{}\n", plain(path.as_str()))))
        .collect();
    if text.is_empty() { "No document differs.\n".into() } else { text }
}

impl Checkpoint {
    pub fn run(&self, context: Context) -> Outcome {
        self.attempt(context).unwrap_or_else(Outcome::from)
    }

    pub(super) fn dir(&self) -> &Path {
        let (Self::Create { dir, .. }
        | Self::List { dir }
        | Self::Compare { dir, .. }
        | Self::Restore { dir, .. }
        | Self::Prune { dir, .. }) = self;
        dir
    }

    fn attempt(&self, Context { mut disk, options }: Context) -> Result<Outcome, SaveError> {
        let (all, now) = (Checkpoints::new(host_path(self.dir())?, options), moment());
        Ok(match self {
            Self::Create { name, .. } => {
                let made = disk.run(all.create(name.as_deref(), now))?;
                Outcome::new(Vec::new(), line(&made)).with(CheckpointCreateResult::from(&made))
            }
            Self::List { .. } => {
                let listing = disk.run(all.list())?;
                let text: String = listing.checkpoints.iter().map(line).collect();
                Outcome::new(
                    listing.problems,
                    if text.is_empty() { "There are no checkpoints.\n".into() } else { text },
                )
                .with(CheckpointListResult::from(&listing.checkpoints[..]))
            }
            Self::Compare { earlier, later, .. } => {
                let difference = disk.run(all.compare(earlier, later.as_deref()))?;
                Outcome::new(Vec::new(), difference_lines(&difference)).with(difference)
            }
            Self::Restore { checkpoint, .. } => {
                let restoration = disk.run(all.restore(checkpoint, now))?;
                let result = CheckpointRestoreResult::from(&restoration);
                let text = format!(
                    "{}The documents as they were before are in the checkpoint {}.\n",
                    difference_lines(&restoration.difference),
                    plain(&restoration.before.id)
                );
                let mut outcome = Outcome::of_report("Checked", restoration.check);
                outcome.text.insert_str(0, &text);
                outcome.with(result)
            }
            Self::Prune { checkpoints, .. } => {
                let named: Vec<_> = checkpoints.iter().map(String::as_str).collect();
                let removed = disk.run(all.prune(&named, now.time))?;
                Outcome::new(Vec::new(), format!("Removed {}.\n", counted(removed.len(), "checkpoint")))
                    .with(CheckpointPruneResult::from(&removed[..]))
            }
        })
    }
}
