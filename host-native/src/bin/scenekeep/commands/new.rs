use std::path::PathBuf;

use scenekeep::host_path;
use scenekeep::project::{Created, DescriptorFormat, Scaffold};
use scenekeep::save::SaveError;
use scenekeep_core::api::NewResult;

use super::Context;
use crate::outcome::{Outcome, counted};
use crate::print::plain;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// scenekeep.json
    Json,
    /// A binary NAME.vge
    Vge,
}

#[derive(clap::Args)]
pub struct New {
    /// The project's folder. It may exist, and nothing in it is replaced
    pub(super) dir: PathBuf,
    /// Start from a copy of a level and what it uses, or of a whole project
    #[arg(long, value_name = "WORLD")]
    pub(super) from: Option<PathBuf>,
    /// The descriptor's format [default: json, or that of the project which is copied]
    #[arg(long, value_name = "FORMAT")]
    descriptor: Option<Format>,
    /// The project's name [default: the folder's, or that of the project which is copied]
    #[arg(long)]
    name: Option<String>,
}

impl New {
    fn create(&self, Context { mut disk, options }: Context) -> Result<Created, SaveError> {
        let mut scaffold = match self.descriptor {
            Some(Format::Json) => Scaffold::default().descriptor(DescriptorFormat::Json),
            Some(Format::Vge) => Scaffold::default().descriptor(DescriptorFormat::Vge),
            None => Scaffold::default(),
        };
        if let Some(source) = &self.from {
            scaffold = scaffold.starting_from(host_path(source)?);
        }
        disk.new_project(&self.dir, self.name.iter().fold(scaffold, Scaffold::named), options)
    }

    pub fn run(&self, context: Context) -> Outcome {
        self.create(context).map_or_else(Outcome::from, |created| {
            let (folder, files) = (plain(&self.dir.to_string_lossy()), counted(created.files.len(), "file"));
            let text = format!(
                "Made a project in {folder} ({files}).\nFor git to merge documents, run `scenekeep merge --install` once in each clone.\n"
            );
            let result = NewResult::from(&created);
            Outcome::new(created.problems, text).with(result)
        })
    }
}
