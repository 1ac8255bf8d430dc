use std::path::PathBuf;

use scenekeep::host_path;
use scenekeep::save::SaveError;
use scenekeep_core::api::ImportResult;
use scenekeep_core::project::{ImportSettings, ImportedFiles};

use super::Context;
use crate::outcome::{Outcome, counted};
use crate::print::plain;

/// Copy models and media into the project with their sidecars, and register them
///
/// A file keeps its place beside its textures and buffers, and its names for them are corrected. Nothing is replaced: a
/// file that is there already is shared, and a kit that would meet another file gets a folder of its own.
#[derive(clap::Args)]
pub struct Import {
    /// The files, or folders of them. What is in the project already is only registered
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The project's folder for the copies [default: assets, levels or scripts]
    #[arg(long, value_name = "DIR")]
    into: Option<PathBuf>,
    /// Let sidecars be anywhere in DIR [default: the file's own project, or two folders above the file]
    #[arg(long, value_name = "DIR")]
    within: Option<PathBuf>,
    /// Say what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Go on although a model is damaged or lacks a sidecar
    #[arg(long)]
    force: bool,
}

impl Import {
    pub fn run(&self, context: Context) -> Outcome {
        self.import(context).map_or_else(Outcome::from, |imported| {
            let (text, result) = (self.describe(&imported), ImportResult::from(&imported));
            Outcome::new(imported.problems, text).with(result)
        })
    }

    fn import(&self, Context { mut disk, options }: Context) -> Result<ImportedFiles, SaveError> {
        let (mut settings, options) = (ImportSettings::default(), options.force(self.force));
        // The project is the one that the copies go to.
        let mut project = PathBuf::from(".");
        if let Some(folder) = &self.into {
            project = folder.ancestors().find(|folder| folder.is_dir()).map_or(project, Into::into);
            settings = settings.in_folder(host_path(folder)?);
        }
        if let Some(folder) = &self.within {
            settings = settings.within(host_path(folder)?);
        }
        if self.dry_run {
            disk.plan_import(project, &self.files, settings, options).map(|plan| plan.imported)
        } else {
            disk.import_files(project, &self.files, settings, options)
        }
    }

    fn describe(&self, ImportedFiles { registered, known, copied, .. }: &ImportedFiles) -> String {
        let (copies, registers) =
            if self.dry_run { ("Would copy", "register") } else { ("Copied", "registered") };
        let mut lines = Vec::from_iter(copied.iter().map(|path| format!("{copies} {path}")));
        lines.extend(known.iter().map(|asset| format!("{} is registered already", asset.path)));
        let (files, assets) = (counted(copied.len(), "file"), counted(registered.len(), "asset"));
        lines.push(match (&copied[..], &registered[..]) {
            ([], []) => "Nothing changed.".into(),
            (_, [only]) => format!("{copies} {files}, and {registers} {}.", only.path),
            _ => format!("{copies} {files}, and {registers} {assets}."),
        });
        lines.iter().map(|line| plain(line) + "\n").collect()
    }
}
