//! The `scenekeep` program.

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
use scenekeep::Problem;

/// The C library's allocator grows each thread's heap a page at a time, and holds up the other threads while it does.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let arguments = match Arguments::from_environment() {
        Ok(arguments) => arguments,
        Err(usage) => return print::usage(&usage),
    };
    let (watch, json, is_piped) = (Watch::new(), arguments.json, arguments.command.is_piped());
    // A server holds edits that are in no file yet, and a game has a temporary folder.
    if !matches!(arguments.command, Command::Serve(_) | Command::Play(_)) {
        watch.quit_early(move || _ = print::outcome(Problem::cancelled().into(), json, is_piped));
    }
    let mut outcome = Context::new(&arguments, watch.disk())
        .map_or_else(Outcome::from, |it| arguments.command.run(it, &watch, json));
    watch.finish();
    if arguments.strict {
        scenekeep::problem::make_strict(&mut outcome.problems);
    }
    print::outcome(outcome, json, is_piped)
}
