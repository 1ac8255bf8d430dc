use std::path::PathBuf;

use scenekeep::project::Moved;
use scenekeep_core::api::MvResult;

use super::Context;
use crate::outcome::{Outcome, counted};
use crate::print::plain;

#[derive(clap::Args)]
pub struct Mv {
    /// The documents, media files or folders
    #[arg(required = true)]
    from: Vec<PathBuf>,
    /// The new path of one, or a folder to move them into
    pub(super) to: PathBuf,
    /// Say what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
}

impl Mv {
    pub fn run(&self, Context { mut disk, options }: Context) -> Outcome {
        // `mv a.png maps/` means a folder even if there is none yet.
        let names_folder = self.to.to_string_lossy().ends_with(std::path::is_separator);
        let only = self.from.first().filter(|from| self.from.len() == 1 && !(names_folder && from.is_file()));
        let moved = match (only, self.dry_run) {
            (Some(from), false) => disk.move_path(from, &self.to, options),
            (Some(from), true) => disk.plan_move(from, &self.to, options).map(|plan| plan.moved),
            (None, false) => disk.move_into(&self.from, &self.to, options),
            (None, true) => disk.plan_move_into(&self.from, &self.to, options).map(|plan| plan.moved),
        };
        moved.map_or_else(Outcome::from, |moved| {
            let text = describe(&moved, self.dry_run);
            let result = MvResult::from(&moved);
            Outcome::new(moved.problems, text).with(result)
        })
    }
}

fn describe(moved: &Moved, is_dry_run: bool) -> String {
    let (moves, updates) = if is_dry_run { ("Would move", "Would update") } else { ("Moved", "Updated") };
    let mut lines = Vec::new();
    for pair @ (from, to) in &moved.sources {
        let mut line = format!("{moves} {from} to {to}");
        if moved.files.binary_search(pair).is_err() {
            let inside = moved.files.iter().filter(|(file, _)| file.below(from).is_some());
            line += &format!(" ({})", counted(inside.count(), "file"));
        }
        lines.push(line);
    }
    lines.extend(
        moved
            .sidecars
            .iter()
            .map(|(from, to)| format!("{moves} {from} to {to} (a sidecar that nothing else uses)")),
    );
    lines.extend(moved.rewritten.iter().map(|path| format!("{updates} {path}")));
    lines.iter().map(|line| plain(line) + "\n").collect()
}
