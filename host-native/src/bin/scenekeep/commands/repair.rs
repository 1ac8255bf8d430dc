use std::path::PathBuf;

use serde_json::json;

use super::Context;
use crate::outcome::Outcome;
use crate::print::plain;

#[derive(clap::Args)]
pub struct Repair {
    /// The project's folder, or one inside it
    dir: PathBuf,
}

impl Repair {
    pub fn run(&self, Context { mut disk, options }: Context) -> Outcome {
        let repaired = match disk.repair(&self.dir, options.clone()) {
            Ok(repaired) => repaired,
            Err(error) => return error.into(),
        };
        let lines: String = repaired.restored.iter().map(|it| plain(&it.message) + "\n").collect();
        let mut outcome = Outcome::of_report("Checked", disk.check(&self.dir, options));
        outcome.text.insert_str(0, if lines.is_empty() { "Nothing was restored.\n" } else { &lines });
        outcome.problems.extend(repaired.problems);
        outcome.with("restored", json!(repaired.restored))
    }
}
