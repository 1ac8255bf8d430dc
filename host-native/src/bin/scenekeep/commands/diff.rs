use super::Context;
use crate::outcome::Outcome;

/// Diff
#[derive(clap::Args)]
pub struct Diff {}

impl Diff {
    pub fn run(&self, _context: Context) -> Outcome {
        Outcome::default()
    }
}
