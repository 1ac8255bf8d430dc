use super::Context;
use crate::outcome::Outcome;

/// Rm
#[derive(clap::Args)]
pub struct Rm {}

impl Rm {
    pub fn run(&self, _context: Context) -> Outcome {
        Outcome::default()
    }
}
