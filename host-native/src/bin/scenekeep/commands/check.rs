use std::path::PathBuf;

use scenekeep::export::{self, Fixed};
use scenekeep::host_path;
use scenekeep::project::Mend;
use serde_json::json;

use super::Context;
use crate::outcome::{Outcome, counted};
use crate::print::plain;

/// Further problems are listed without their source.
const MOST_EXCERPTS: usize = 100;

#[derive(clap::Args)]
pub struct Check {
    /// A plan, a document, a model or a project's folder
    source: PathBuf,
    /// First mend wrong case, backslashes, absolute paths, the ids of copies and the names of moved documents, as one save
    #[arg(long)]
    fix: bool,
}

fn mended(Fixed { mends, report, .. }: Fixed) -> Outcome {
    let line = |Mend { path, pointer, old, new, reason, .. }: &Mend| {
        plain(&format!("Mended {path} at {pointer}: `{old}` is now `{new}` ({reason})")) + "\n"
    };
    let files = mends.chunk_by(|a, b| a.path == b.path).count();
    let total = match mends.len() {
        0 => "Nothing was mended.\n".into(),
        count => format!("Mended {} in {}.\n", counted(count, "value"), counted(files, "file")),
    };
    let mut outcome = Outcome::of_report("Checked", report);
    outcome.text = mends.iter().map(line).chain([total, outcome.text]).collect();
    outcome.with("mended", json!(mends))
}

impl Check {
    pub fn run(&self, Context { mut disk, options }: Context, json: bool) -> Outcome {
        let mut outcome = match self.fix {
            true => disk.fix(&self.source, options.clone()).map_or_else(Outcome::from, mended),
            false => Outcome::of_report("Checked", disk.check(&self.source, options.clone())),
        };
        if !json && let Ok(source) = host_path(&self.source) {
            let first = &outcome.problems[..outcome.problems.len().min(MOST_EXCERPTS)];
            outcome.excerpts = disk.run(export::excerpts(source, options, first));
        }
        outcome
    }
}
