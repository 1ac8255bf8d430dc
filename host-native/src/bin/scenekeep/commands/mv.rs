use std::path::PathBuf;

use scenekeep::ProjectPath;
use scenekeep::project::{Moved, PossibleMention, RewrittenMention};
use scenekeep_core::api::MvResult;

use super::{Context, res_path};
use crate::outcome::{Outcome, counted};
use crate::print::plain;

/// Further lines are only counted.
const MOST_MENTIONS: usize = 40;

#[derive(clap::Args)]
pub struct Mv {
    /// The files or folders
    #[arg(required = true, value_parser = res_path::parser())]
    from: Vec<PathBuf>,
    /// The new path of one, or a folder to move them into
    #[arg(value_parser = res_path::parser())]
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
    let (rewritten, possible) = (&moved.rewritten_mentions, &moved.possible_mentions);
    let heading = format!("{updates} {} in strings:", counted(rewritten.len(), "path"));
    let change = |mention: &RewrittenMention| {
        format!("{}: {} -> {}", place(&mention.path, mention.line), mention.old, mention.new)
    };
    lines.extend(section(heading, rewritten.iter().map(change)));
    let heading = format!("{leaves} {} that may need a change:", counted(possible.len(), "line"));
    let excerpt = |mention: &PossibleMention| {
        format!("{}: {}", place(&mention.path, mention.line), mention.text.replace('\t', " "))
    };
    lines.extend(section(heading, possible.iter().map(excerpt)));
    lines.iter().map(|line| plain(line) + "\n").collect()
}

fn place(path: &ProjectPath, line: Option<u32>) -> String {
    line.map_or_else(|| path.to_string(), |line| format!("{path}:{line}"))
}

/// Returns the heading and the first of `items` below it, unless there are none.
fn section(heading: String, items: impl ExactSizeIterator<Item = String>) -> Vec<String> {
    let (count, mut lines) = (items.len(), Vec::new());
    if count > 0 {
        lines.push(heading);
    }
    lines.extend(items.take(MOST_MENTIONS).map(|item| format!("  {item}")));
    if count > MOST_MENTIONS {
        lines.push(format!("  and {} more. With `--json`, all are listed.", count - MOST_MENTIONS));
    }
    lines
}
