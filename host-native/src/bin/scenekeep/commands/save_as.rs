use super::Context;
use crate::outcome::Outcome;

/// SaveAs
#[derive(clap::Args)]
pub struct SaveAs {}

impl SaveAs {
    pub fn run(&self, _context: Context) -> Outcome {
        Outcome::default()
    }
}
