use std::io::Read;
use std::path::PathBuf;

use scenekeep::save::SaveError;
use scenekeep::{Code, Problem, Workspace, entropy};
use scenekeep_core::api::SavedFiles;
use scenekeep_core::workspace::Command;

use super::Context;
use crate::outcome::Outcome;
use crate::print::plain;

const EXAMPLE: &str = r#"An envelope holds a JSON Patch for each file that it changes:

  {"protocol": "scenekeep.edit", "version": 1, "operation": "edit", "changes": [
    {"path": "main.world", "patch": [{"op": "add", "path": "/name", "value": "Arena"}]}]}"#;

#[derive(clap::Args)]
#[command(after_help = EXAMPLE)]
pub struct Edit {
    /// The document to open. Paths in the edits start from its folder
    pub(super) document: PathBuf,
    /// A JSON file with one envelope or an array of them, or `-` for standard input
    edits: PathBuf,
}

impl Edit {
    pub fn run(&self, context: Context) -> Outcome {
        self.apply(context).unwrap_or_else(Outcome::from)
    }

    fn apply(&self, Context { disk, options }: Context) -> Result<Outcome, SaveError> {
        let (name, mut bytes) = (self.edits.to_string_lossy(), Vec::new());
        let read = match &*name {
            "-" => std::io::stdin().read_to_end(&mut bytes),
            _ => std::fs::File::open(&self.edits).and_then(|mut file| file.read_to_end(&mut bytes)),
        };
        read.map_err(|error| {
            let code =
                if error.kind() == std::io::ErrorKind::NotFound { Code::MissingFile } else { Code::Io };
            Problem::error(code, format!("can't read the edits: {error}"), "Check the path.").in_file(&name)
        })?;

        let mut workspace = Workspace::open_on(disk, &self.document, options)?;
        let mut problems = Vec::new();
        for command in Command::from_envelopes(bytes, &name, &workspace.opened().folder(), entropy())? {
            problems.extend(workspace.perform(command)?.problems);
        }
        // A later envelope may have taken back what an earlier one was warned of.
        let remaining = if problems.is_empty() { Vec::new() } else { workspace.graph().problems() };
        let remains = |problem: &Problem| {
            let place = (problem.code, &problem.path, &problem.pointer);
            remaining.iter().any(|other| (other.code, &other.path, &other.pointer) == place)
        };
        problems.retain(|problem| problem.code != Code::DuplicateId || remains(problem));
        let receipt = workspace.save_all()?;
        problems.extend_from_slice(receipt.problems());
        let verb = |path| if workspace.content(path).is_some() { "Saved" } else { "Deleted" };
        let lines: String = receipt
            .replaced()
            .iter()
            .map(|path| format!("{} {}\n", verb(path), plain(path.as_str())))
            .collect();
        let text = if lines.is_empty() { "Nothing changed.\n".into() } else { lines };
        let saved = SavedFiles { replaced: receipt.replaced().to_vec(), unreplaced: Vec::new() };
        Ok(Outcome::new(problems, text).with(saved))
    }
}
