use std::path::PathBuf;

use scenekeep::save::SaveError;
use scenekeep::save::checkpoint::{self, Checkpoints, Difference};
use scenekeep::{host_path, moment};
use serde_json::{Value, json};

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

fn line(it: &checkpoint::Checkpoint) -> String {
    let name = it.name.as_deref().map_or("(automatic)".into(), plain);
    format!("{}  {} UTC  {}  {name}\n", plain(&it.id), it.time, counted(it.files.len(), "document"))
}

fn object(it: &checkpoint::Checkpoint) -> Value {
    json!({"id": it.id, "name": it.name, "time": it.time, "documents": it.files.len()})
}

fn differing(difference: &Difference) -> Outcome {
    let lists =
        [("added", &difference.added), ("changed", &difference.changed), ("removed", &difference.removed)];
    let text: String = lists
        .iter()
        .flat_map(|(verb, paths)| paths.iter().map(move |path| format!("{verb:8}{}\n", plain(path.as_str()))))
        .collect();
    let outcome =
        Outcome::new(Vec::new(), if text.is_empty() { "No document differs.\n".into() } else { text });
    lists.into_iter().fold(outcome, |outcome, (key, paths)| outcome.with(key, json!(paths)))
}

impl Checkpoint {
    pub fn run(&self, context: Context) -> Outcome {
        self.attempt(context).unwrap_or_else(Outcome::from)
    }

    fn attempt(&self, Context { mut disk, options }: Context) -> Result<Outcome, SaveError> {
        let (Self::Create { dir, .. }
        | Self::List { dir }
        | Self::Compare { dir, .. }
        | Self::Restore { dir, .. }
        | Self::Prune { dir, .. }) = self;
        let (all, now) = (Checkpoints::new(host_path(dir)?, options), moment());
        Ok(match self {
            Self::Create { name, .. } => {
                let made = disk.run(all.create(name.as_deref(), now))?;
                Outcome::new(Vec::new(), line(&made)).with("checkpoint", object(&made))
            }
            Self::List { .. } => {
                let listing = disk.run(all.list())?;
                let text: String = listing.checkpoints.iter().map(line).collect();
                Outcome::new(
                    listing.problems,
                    if text.is_empty() { "There are no checkpoints.\n".into() } else { text },
                )
                .with("checkpoints", listing.checkpoints.iter().map(object).collect())
            }
            Self::Compare { earlier, later, .. } => {
                differing(&disk.run(all.compare(earlier, later.as_deref()))?)
            }
            Self::Restore { checkpoint, .. } => {
                let restoration = disk.run(all.restore(checkpoint, now))?;
                let mut outcome = differing(&restoration.difference);
                outcome.text += &format!(
                    "The documents as they were before are in the checkpoint {}.\n",
                    plain(&restoration.before.id)
                );
                outcome.with("before", object(&restoration.before))
            }
            Self::Prune { checkpoints, .. } => {
                let gone = disk
                    .run(all.prune(&checkpoints.iter().map(String::as_str).collect::<Vec<_>>(), now.time))?;
                Outcome::new(Vec::new(), format!("Removed {}.\n", counted(gone.len(), "checkpoint")))
                    .with("removed", gone.iter().map(object).collect())
            }
        })
    }
}
