use super::Context;
use crate::outcome::Outcome;

/// Import
#[derive(clap::Args)]
pub struct Import {}

impl Import {
    pub fn run(&self, _context: Context) -> Outcome {
        Outcome::default()
    }
}
