use std::path::PathBuf;

use scenekeep::document::Kind;
use scenekeep::project::{Created, DescriptorFormat, Scaffold};
use scenekeep::save::SaveError;
use scenekeep::{Code, Problem, host_path};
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
    /// A project's folder, which may exist, or a document in a project, such as levels/cave.world, prefabs/lamp.prefab or
    /// materials/brick.material. Nothing is replaced
    #[arg(value_name = "DIR|FILE")]
    pub(super) dir: PathBuf,
    /// Start from a copy of a level and what it uses, or of a whole project
    #[arg(long, value_name = "WORLD")]
    pub(super) from: Option<PathBuf>,
    /// The descriptor's format [default: json, or that of the project which is copied]
    #[arg(long, value_name = "FORMAT")]
    descriptor: Option<Format>,
    /// The project's or the document's name [default: the folder's, the file's, or that of the project which is copied]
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

    fn names_document(&self) -> bool {
        // A final `/` leaves no suffix, so a project's folder may have any name.
        Kind::from_file_name(&self.dir.to_string_lossy()).is_some() && !self.dir.is_dir()
    }

    fn lies_in_project(&self) -> bool {
        let folder = self.dir.canonicalize().unwrap_or_default();
        folder.ancestors().skip(1).any(|above| above.join("scenekeep.json").is_file())
    }

    fn create_document(&self, Context { mut disk, options }: Context) -> Outcome {
        if self.from.is_some() || self.descriptor.is_some() {
            let message = "`--from` and `--descriptor` are for a new project";
            let hint = "A new document starts empty, and `scenekeep edit` fills it.";
            return Outcome::misuse(Problem::error(Code::Malformed, message, hint));
        }
        disk.new_document(&self.dir, self.name.as_deref(), options).map_or_else(Outcome::from, |made| {
            Outcome::new(Vec::new(), format!("Made {}.\n", plain(made.path.as_str()))).with(made)
        })
    }

    pub fn run(&self, context: Context) -> Outcome {
        if self.names_document() {
            return self.create_document(context);
        }
        self.create(context).map_or_else(Outcome::from, |created| {
            let (folder, files) = (plain(&self.dir.to_string_lossy()), counted(created.files.len(), "file"));
            let mut text = format!(
                "Made a project in {folder} ({files}).\nFor git to merge documents, run `scenekeep merge --install` once in each clone.\n"
            );
            if self.lies_in_project() {
                text += "It lies inside another project. For a level or a prefab there, end the name in .world or .prefab.\n";
            }
            let result = NewResult::from(&created);
            Outcome::new(created.problems, text).with(result)
        })
    }
}
