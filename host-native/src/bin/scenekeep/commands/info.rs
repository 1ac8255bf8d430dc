use super::Context;
use crate::outcome::Outcome;

/// Info
#[derive(clap::Args)]
pub struct Info {}

impl Info {
    pub fn run(&self, _context: Context) -> Outcome {
        Outcome::default()
    }
}
