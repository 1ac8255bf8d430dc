use std::path::{Path, PathBuf};

use scenekeep::save::SaveError;
use scenekeep::{Code, Problem, host_path, moment};
use scenekeep_core::api::{
    CheckpointCreateResult, CheckpointListResult, CheckpointPruneResult, CheckpointRestoreResult,
};
use scenekeep_core::history::{Checkpoints, Difference};

use super::Context;
use super::diff::Style;
use super::source::{current_project, split_folder};
use crate::outcome::{Outcome, counted};
use crate::print::plain;

#[derive(clap::Subcommand)]
pub enum Checkpoint {
    /// Store the documents as they are now
    #[command(override_usage = "scenekeep checkpoint create [OPTIONS] [DIR] [NAME]")]
    Create {
        /// The project's folder [default: the current project], then a name. One with no name is thinned with age
        #[arg(value_name = "ARGUMENTS", num_args = 0..=2)]
        words: Vec<String>,
    },
    /// List the checkpoints, oldest first
    List {
        /// The project's folder [default: the current project]
        dir: Option<PathBuf>,
    },
    /// Show which documents differ, and how, by entity and field
    #[command(override_usage = "scenekeep checkpoint compare [OPTIONS] [DIR] <EARLIER> [LATER]")]
    Compare {
        /// The project's folder [default: the current project], a checkpoint's name, its id or the start of its id, and
        /// another checkpoint [default: the project as it is]
        #[arg(value_name = "ARGUMENTS", num_args = 1..=3, required = true)]
        words: Vec<String>,
    },
    /// Make the documents what they were, as one save, after taking a checkpoint
    #[command(override_usage = "scenekeep checkpoint restore [OPTIONS] [DIR] <CHECKPOINT>")]
    Restore {
        /// The project's folder [default: the current project], then a checkpoint's name, its id or the start of its id
        #[arg(value_name = "ARGUMENTS", num_args = 1..=2, required = true)]
        words: Vec<String>,
    },
    /// Thin the unnamed checkpoints by age, and clear the files that were deleted over 30 days ago
    #[command(override_usage = "scenekeep checkpoint prune [OPTIONS] [DIR] [CHECKPOINT]...")]
    Prune {
        /// The project's folder [default: the current project], then further checkpoints to remove
        #[arg(value_name = "ARGUMENTS")]
        words: Vec<String>,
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
    let (style, mut text) = (Style::for_standard_output(false), String::new());
    for (verb, paths) in lists {
        for path in paths {
            text += &format!("{verb:8}{}\n", plain(path.as_str()));
            let inside = difference.diffs.get(path).map(|diff| style.file(diff)).unwrap_or_default();
            text.extend(inside.lines().map(|line| format!("  {line}\n")));
        }
    }
    if text.is_empty() { "No document differs.\n".into() } else { text }
}

impl Checkpoint {
    pub fn run(&self, context: Context) -> Outcome {
        self.attempt(context).unwrap_or_else(Outcome::from)
    }

    /// The project's folder, and the words after it.
    fn arguments(&self) -> (PathBuf, &[String]) {
        match self {
            Self::List { dir } => (dir.clone().unwrap_or_else(current_project), &[]),
            // With all its words, the first is the folder even if there is no such folder. With the fewest, it is not.
            Self::Create { words } | Self::Restore { words } if words.len() == 2 => {
                (words[0].clone().into(), &words[1..])
            }
            Self::Compare { words } if words.len() == 3 => (words[0].clone().into(), &words[1..]),
            Self::Restore { words } | Self::Compare { words } if words.len() == 1 => {
                (current_project(), words)
            }
            Self::Create { words }
            | Self::Compare { words }
            | Self::Restore { words }
            | Self::Prune { words } => split_folder(words),
        }
    }

    pub(super) fn dir(&self) -> &Path {
        match self {
            Self::List { dir } => dir.as_deref().unwrap_or(".".as_ref()),
            Self::Create { words }
            | Self::Compare { words }
            | Self::Restore { words }
            | Self::Prune { words } => {
                Path::new(if self.arguments().1.len() < words.len() { &*words[0] } else { "." })
            }
        }
    }

    fn attempt(&self, Context { mut disk, options }: Context) -> Result<Outcome, SaveError> {
        let (dir, words) = self.arguments();
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        let (all, now) = (Checkpoints::new(host_path(dir)?, options), moment());
        Ok(match self {
            Self::Create { .. } => {
                let made = disk.run(all.create(words.first().copied(), now))?;
                let empty = made.files.is_empty().then(|| {
                    let message = "the checkpoint is empty, since it holds only Scenekeep's own documents";
                    Problem::warning(
                        Code::NotCarried,
                        message,
                        "Keep other files, such as Godot's, in version control.",
                    )
                });
                Outcome::new(Vec::from_iter(empty), line(&made)).with(CheckpointCreateResult::from(&made))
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
            Self::Compare { .. } => {
                let difference = disk.run(all.compare(words[0], words.get(1).copied()))?;
                Outcome::new(Vec::new(), difference_lines(&difference)).with(difference)
            }
            Self::Restore { .. } => {
                let restoration = disk.run(all.restore(words[0], now))?;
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
            Self::Prune { .. } => {
                let removed = disk.run(all.prune(&words, now.time))?;
                Outcome::new(Vec::new(), format!("Removed {}.\n", counted(removed.len(), "checkpoint")))
                    .with(CheckpointPruneResult::from(&removed[..]))
            }
        })
    }
}
