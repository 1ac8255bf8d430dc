//! The `scenekeep` program.

mod allocator;
mod arguments;
mod commands;
mod outcome;
mod print;
mod progress;

use std::process::ExitCode;

use arguments::Arguments;
use commands::{Command, Context};
use outcome::Outcome;
use progress::Watch;
use scenekeep::{Error, Problem};
use scenekeep_core::problem::finalize;

#[global_allocator]
static ALLOCATOR: allocator::Allocator = allocator::Allocator;

fn main() -> ExitCode {
    let arguments = match Arguments::from_environment() {
        Ok(arguments) => arguments,
        Err(usage) => return print::usage(&usage),
    };
    let watch =
        if matches!(arguments.command, Command::Serve(_)) { Watch::for_server() } else { Watch::new() };
    let (json, is_piped) = (arguments.json, arguments.command.is_piped());
    // A server holds edits that are in no file yet, and a game has a temporary folder.
    if !matches!(arguments.command, Command::Serve(_) | Command::Play(_)) {
        watch.quit_early(move || _ = print::outcome(Problem::cancelled().into(), json, is_piped));
    }
    let mut outcome = Context::new(&arguments, watch.disk())
        .map_or_else(Outcome::from, |context| arguments.command.run(context, &watch, json));
    watch.finish();
    if !outcome.is_misuse {
        commands::extend_hints(&arguments, &mut outcome.problems);
    }
    // A command may add warnings after its job has ended.
    outcome.problems = finalize(outcome.problems, arguments.strict).unwrap_or_else(Error::into_problems);
    print::outcome(outcome, json, is_piped)
}
