use std::path::PathBuf;

use serde_json::json;

use super::Context;
use crate::outcome::{Outcome, counted};
use crate::print::plain;

#[derive(clap::Args)]
pub struct Mv {
    /// The document, media file or folder
    from: PathBuf,
    /// Its new path, or a folder to move it into
    to: PathBuf,
    /// Say what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
}

impl Mv {
    pub fn run(&self, Context { mut disk, options }: Context) -> Outcome {
        // `mv a.png maps/` means a folder even if there is none yet.
        let into = self.to.to_string_lossy().ends_with(std::path::is_separator) && self.from.is_file();
        let to = self.from.file_name().filter(|_| into).map_or(self.to.clone(), |name| self.to.join(name));
        let (moved, [moves, updates]) = match self.dry_run {
            true => (
                disk.plan_move(&self.from, to, options).map(|plan| plan.moved),
                ["Would move", "Would update"],
            ),
            false => (disk.move_path(&self.from, to, options), ["Moved", "Updated"]),
        };
        moved.map_or_else(Outcome::from, |moved| {
            let is_file = matches!(&moved.files[..], [(only, _)] if *only == moved.from);
            let count =
                if is_file { String::new() } else { format!(" ({})", counted(moved.files.len(), "file")) };
            let mut text =
                format!("{moves} {} to {}{count}\n", plain(moved.from.as_str()), plain(moved.to.as_str()));
            text.extend(moved.rewritten.iter().map(|path| format!("{updates} {}\n", plain(path.as_str()))));
            let files: Vec<_> =
                moved.files.iter().map(|(from, to)| json!({"from": from, "to": to})).collect();
            Outcome::new(moved.problems, text)
                .with("moved", json!(files))
                .with("rewritten", json!(moved.rewritten))
        })
    }
}
