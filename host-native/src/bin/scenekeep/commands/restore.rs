use std::path::PathBuf;

use indicatif::HumanBytes;
use scenekeep::save::SaveError;
use scenekeep_core::api::{RestoreResult, VersionsResult};
use scenekeep_core::history::{FileVersion, RestoredFiles, VersionKind};

use super::{Context, res_path, source};
use crate::outcome::Outcome;
use crate::print::plain;

/// Bring back a deleted file or an earlier version, or list what there is
///
/// A file gets its newest stored version that differs from it, and what that replaces is stored in turn. A folder gets back
/// the files that were last deleted from it. With no PATH, it lists the project's deleted files.
#[derive(clap::Args)]
pub struct Restore {
    /// The files or folders
    #[arg(value_name = "PATH", value_parser = res_path::parser())]
    paths: Vec<PathBuf>,
    /// List a file's versions, or a folder's deleted files, and write nothing
    #[arg(long)]
    list: bool,
    /// Restore the version with this id, as --list shows it
    #[arg(long, value_name = "ID", requires = "paths", conflicts_with = "list")]
    version: Option<String>,
}

fn origin(version: &FileVersion) -> String {
    match (&version.checkpoint, version.kind) {
        (Some(name), _) => format!("checkpoint {name}"),
        (_, VersionKind::LastSave) => "last save".into(),
        (_, VersionKind::Backup) => "backup".into(),
        _ => "deleted or replaced".into(),
    }
}

fn table(versions: &[FileVersion]) -> String {
    let row = |version: &FileVersion| {
        let FileVersion { id, time, size, path, .. } = version;
        let (size, current) = (HumanBytes(*size).to_string(), if version.current { ", current" } else { "" });
        plain(&format!("{id}  {time} UTC  {size:>11}  {path}  ({}{current})", origin(version))) + "\n"
    };
    versions.iter().map(row).collect()
}

fn describe(RestoredFiles { restored, registered, .. }: &RestoredFiles) -> String {
    let files = restored.iter().map(|file| format!("Restored {} as of {} UTC", file.path, file.time));
    let entries = registered.iter().map(|asset| format!("Put {} back in the registry", asset.path));
    files.chain(entries).map(|line| plain(&line) + "\n").collect()
}

impl Restore {
    pub fn run(&self, context: Context) -> Outcome {
        self.attempt(context).unwrap_or_else(Outcome::from)
    }

    fn attempt(&self, Context { mut disk, options }: Context) -> Result<Outcome, SaveError> {
        if self.list || self.paths.is_empty() {
            let paths =
                if self.paths.is_empty() { vec![source::project_for(&options)] } else { self.paths.clone() };
            let versions = disk.versions(&paths, options)?;
            let text =
                if versions.is_empty() { "There is nothing to restore.\n".into() } else { table(&versions) };
            return Ok(Outcome::new(Vec::new(), text).with(VersionsResult { versions }));
        }
        let restored = disk.restore(&self.paths, self.version.as_deref(), options.clone())?;
        let mut text = describe(&restored);
        // The files are restored by now, so a listing that fails is only left out.
        if let [file] = &self.paths[..]
            && file.is_file()
            && let Ok(versions @ [_, _, ..]) = disk.versions(&self.paths, options).as_deref()
        {
            text += &format!("`--version ID` chooses among its versions:\n{}", table(versions));
        }
        let result = RestoreResult::from(&restored);
        Ok(Outcome::new(restored.problems, text).with(result))
    }
}
