//! The command line.

use std::path::PathBuf;

use clap::{CommandFactory, FromArgMatches, Parser};

use crate::commands::{Command, defaulting_to};

/// First arguments that existing scripts use in place of a command.
const OLD_SPELLINGS: &[&str] = &["--collect", "--export", "--recover"];

/// Checks, edits, saves and exports the documents and media of a 3D project.
#[derive(Parser)]
#[command(name = "scenekeep", bin_name = "scenekeep", version, max_term_width = 100)]
#[command(
    after_help = "Exit status: 0 done, perhaps with warnings; 1 refused, or errors found; 2 wrong usage."
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,

    /// The project's root [default: the nearest folder with a descriptor or a manifest]
    #[arg(long, global = true, value_name = "DIR", display_order = 100)]
    pub root: Option<PathBuf>,

    /// Make warnings errors
    #[arg(long, global = true, display_order = 100)]
    pub strict: bool,

    /// Print one JSON object, on failure too
    #[arg(long, global = true, display_order = 100)]
    pub json: bool,
}

impl Arguments {
    pub fn from_environment() -> Result<Self, clap::Error> {
        let mut words: Vec<_> = std::env::args_os().collect();
        if let Some(first) = words.get_mut(1)
            && let Some(old) = OLD_SPELLINGS.iter().find(|old| first == **old)
        {
            *first = old.trim_start_matches('-').into();
        }
        let arguments = Self::try_parse_from(&words)?;
        let Some(root) = &arguments.root else { return Ok(arguments) };
        // A source that is left out is the root, which is known only now.
        Self::from_arg_matches(&defaulting_to(Self::command(), root).try_get_matches_from(words)?)
    }
}
