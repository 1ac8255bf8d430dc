use std::path::PathBuf;

use clap::ValueEnum;
use scenekeep::save::{Direction, Recovery};

use super::{Context, source};
use crate::outcome::{Outcome, counted};
use crate::print::plain;

#[derive(clap::Args)]
pub struct Recover {
    /// The project's folder [default: the current project]
    #[arg(default_value = source::OMITTED, hide_default_value = true, value_parser = source::parser())]
    pub(super) dir: PathBuf,
    /// What to do with the save
    direction: Option<DirectionArgument>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum DirectionArgument {
    /// Make every file of the save old
    Rollback,
    /// Make every file of the save new
    Finish,
    /// Leave the project as it is, and set the save's files aside in .scenekeep
    Keep,
}

impl Recover {
    pub fn run(&self, Context { mut disk, options }: Context) -> Outcome {
        // In `recover finish`, the one word is the direction.
        let alone = self.dir.to_str().and_then(|word| DirectionArgument::from_str(word, false).ok());
        let (dir, direction) = match alone.filter(|_| self.direction.is_none() && !self.dir.is_dir()) {
            Some(direction) => (source::current_project(), Some(direction)),
            None => (self.dir.clone(), self.direction),
        };
        let direction = direction.map(|direction| match direction {
            DirectionArgument::Rollback => Direction::Rollback,
            DirectionArgument::Finish => Direction::Finish,
            DirectionArgument::Keep => Direction::Keep,
        });
        disk.recover(dir, direction, options).map_or_else(Outcome::from, |recovered| {
            let text = match recovered.outcome {
                Recovery::Finished => {
                    format!("Finished the save of {}.\n", counted(recovered.replaced.len(), "file"))
                }
                Recovery::RolledBack => {
                    format!("Rolled back the save of {}.\n", counted(recovered.unreplaced.len(), "file"))
                }
                Recovery::Kept => recovered
                    .kept
                    .iter()
                    .map(|path| format!("Set aside {}\n", plain(path.as_str())))
                    .collect(),
                _ => "Nothing to recover.\n".into(),
            };
            Outcome::new(recovered.problems.clone(), text).with(recovered)
        })
    }
}
