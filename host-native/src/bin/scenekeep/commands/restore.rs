use super::Context;
use crate::outcome::Outcome;

/// Restore
#[derive(clap::Args)]
pub struct Restore {}

impl Restore {
    pub fn run(&self, _context: Context) -> Outcome {
        Outcome::default()
    }
}
