use std::path::PathBuf;

use scenekeep::project::{Moved, PossibleMention};
use scenekeep_core::api::MvResult;

use super::Context;
use crate::outcome::{Outcome, counted};
use crate::print::plain;

/// Further lines are only counted.
const MOST_POSSIBLE_MENTIONS: usize = 40;

#[derive(clap::Args)]
pub struct Mv {
    /// The files or folders
    #[arg(required = true)]
    from: Vec<PathBuf>,
    /// The new path of one, or a folder to move them into
    pub(super) to: PathBuf,
    /// Say what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Go on although a binary file in an unknown format holds the name of what moves
    #[arg(long)]
    force: bool,
}

impl Mv {
    pub fn run(&self, Context { mut disk, options }: Context) -> Outcome {
        let options = options.force(self.force);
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
    let (moves, updates, leaves) =
        if is_dry_run { ("Would move", "Would update", "Would leave") } else { ("Moved", "Updated", "Left") };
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
    lines.extend(moved.companions.iter().map(|(from, to)| format!("{moves} {from} to {to}")));
    lines.extend(moved.rewritten.iter().map(|path| format!("{updates} {path}")));
    let possible = &moved.possible_mentions;
    if !possible.is_empty() {
        lines.push(format!("{leaves} {} that may need a change:", counted(possible.len(), "line")));
    }
    for PossibleMention { path, line, text, .. } in possible.iter().take(MOST_POSSIBLE_MENTIONS) {
        let line = line.map_or(String::new(), |line| format!(":{line}"));
        lines.push(format!("  {path}{line}: {}", text.replace('\t', " ")));
    }
    if let Some(rest) = possible.len().checked_sub(MOST_POSSIBLE_MENTIONS).filter(|rest| *rest > 0) {
        lines.push(format!("  and {rest} more. With `--json`, all are listed."));
    }
    lines.iter().map(|line| plain(line) + "\n").collect()
}
