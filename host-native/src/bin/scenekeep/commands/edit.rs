mod flags;

use std::io::Read;
use std::path::{Path, PathBuf};

use scenekeep::save::SaveError;
use scenekeep::{Code, Problem, Workspace, entropy};
use scenekeep_core::api::SavedFiles;
use scenekeep_core::workspace::Command;

use self::flags::Flags;
use super::Context;
use crate::outcome::Outcome;
use crate::print::plain;

const EXAMPLE: &str = r#"Examples:

  scenekeep edit levels/main.world --place assets/gate.glb --entity gate --at 4,0,-2
  scenekeep edit levels/main.world --entity gate --set /components/transform/scale=[2,2,2]
  scenekeep edit materials/brick.material --set /textures/baseColor=../assets/brick.png

An envelope holds a JSON Patch for each file that it changes:

  {"protocol": "scenekeep.edit", "version": 1, "operation": "edit", "changes": [
    {"path": "main.world", "patch": [{"op": "add", "path": "/name", "value": "Arena"}]}]}"#;

#[derive(clap::Args)]
#[command(after_help = EXAMPLE)]
pub struct Edit {
    /// The document to open. Paths in the edits start from its folder
    pub(super) document: PathBuf,
    /// A JSON file with one envelope or an array of them, or `-` for standard input
    #[arg(required_unless_present = "flags")]
    edits: Option<PathBuf>,
    #[command(flatten)]
    flags: Flags,
}

/// Returns the bytes of the file `edits`, or of standard input.
fn read_edits(edits: &Path) -> Result<Vec<u8>, Problem> {
    let (name, mut bytes) = (edits.to_string_lossy(), Vec::new());
    let read = match &*name {
        "-" => std::io::stdin().read_to_end(&mut bytes),
        _ => std::fs::File::open(edits).and_then(|mut file| file.read_to_end(&mut bytes)),
    };
    read.map_err(|error| {
        let code = if error.kind() == std::io::ErrorKind::NotFound { Code::MissingFile } else { Code::Io };
        Problem::error(code, format!("can't read the edits: {error}"), "Check the path.").in_file(&name)
    })?;
    Ok(bytes)
}

impl Edit {
    pub fn run(&self, context: Context) -> Outcome {
        self.flags.misuse().map_or_else(|| self.apply(context).unwrap_or_else(Outcome::from), Outcome::misuse)
    }

    fn apply(&self, Context { disk, options }: Context) -> Result<Outcome, SaveError> {
        let envelopes = self.edits.as_deref().map(read_edits).transpose()?;
        let mut workspace = Workspace::open_on(disk, &self.document, options.back_up_every_save(true))?;
        let (mut problems, placed) = self.flags.stage(&mut workspace)?;
        if let Some((bytes, file)) = envelopes.zip(self.edits.as_ref()) {
            let folder = workspace.opened().folder();
            for command in Command::from_envelopes(bytes, &file.to_string_lossy(), &folder, entropy())? {
                problems.extend(workspace.perform(command)?.problems);
            }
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
        let text = if lines.is_empty() { "Nothing changed.\n".into() } else { placed + &lines };
        let saved = SavedFiles { replaced: receipt.replaced().to_vec(), unreplaced: Vec::new() };
        Ok(Outcome::new(problems, text).with(saved))
    }
}
