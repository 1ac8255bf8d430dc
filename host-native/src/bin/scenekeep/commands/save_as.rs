use std::path::PathBuf;

use scenekeep::host_path;
use scenekeep::project::{Created, Scaffold};
use scenekeep::save::SaveError;
use scenekeep_core::api::NewResult;

use super::{Context, source};
use crate::outcome::{Outcome, counted};
use crate::print::plain;

/// Save a copy of the current project in another folder
///
/// The copy has no backups, checkpoints or earlier exports. The project itself stays as it is.
#[derive(clap::Args)]
pub struct SaveAs {
    /// The folder for the copy. It may exist, and nothing in it is replaced
    dir: PathBuf,
    /// The copy's name [default: the project's]
    #[arg(long)]
    name: Option<String>,
}

impl SaveAs {
    fn copy(&self, Context { mut disk, options }: Context) -> Result<Created, SaveError> {
        let scaffold = Scaffold::default().starting_from(host_path(source::project_for(&options))?);
        disk.new_project(&self.dir, self.name.iter().fold(scaffold, Scaffold::named), options)
    }

    pub fn run(&self, context: Context) -> Outcome {
        self.copy(context).map_or_else(Outcome::from, |created| {
            let (folder, files) = (plain(&self.dir.to_string_lossy()), counted(created.files.len(), "file"));
            let result = NewResult::from(&created);
            Outcome::new(created.problems, format!("Saved a copy of the project in {folder} ({files}).\n"))
                .with(result)
        })
    }
}
