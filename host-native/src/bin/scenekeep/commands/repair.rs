use std::path::PathBuf;

use scenekeep_core::api::RepairResult;

use super::{Context, source};
use crate::outcome::Outcome;
use crate::print::plain;

#[derive(clap::Args)]
pub struct Repair {
    /// The project's folder, or one inside it [default: the current project]
    #[arg(default_value = source::OMITTED, hide_default_value = true, value_parser = source::parser())]
    pub(super) dir: PathBuf,
}

impl Repair {
    pub fn run(&self, Context { mut disk, options }: Context) -> Outcome {
        let repaired = match disk.repair(&self.dir, options) {
            Ok(repaired) => repaired,
            Err(error) => return error.into(),
        };
        let lines: String =
            repaired.restored.iter().map(|restored| plain(&restored.message) + "\n").collect();
        let result = RepairResult::from(&repaired);
        let mut outcome = Outcome::of_report("Checked", repaired.check);
        outcome.text.insert_str(0, if lines.is_empty() { "Nothing was restored.\n" } else { &lines });
        outcome.problems.extend(repaired.problems);
        outcome.with(result)
    }
}
