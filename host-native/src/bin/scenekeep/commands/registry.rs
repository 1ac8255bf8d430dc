use super::Context;
use crate::outcome::Outcome;

/// Registry
#[derive(clap::Args)]
pub struct Registry {}

impl Registry {
    pub fn run(&self, _context: Context) -> Outcome {
        Outcome::default()
    }
}
