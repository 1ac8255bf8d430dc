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
    let watch = Watch::new();
    // A server holds edits that are in no file yet, and a game has a temporary folder.
    if !matches!(arguments.command, Command::Serve(_) | Command::Play(_)) {
        let (piped, json) = (arguments.command.is_piped().then(Vec::new), arguments.json);
        watch.quit_early(move || _ = print::outcome(Outcome { piped, ..Problem::cancelled().into() }, json));
    }
    let mut outcome = Context::new(&arguments, watch.disk())
        .map_or_else(Outcome::from, |it| arguments.command.run(it, &watch, arguments.json));
    watch.finish();
    if arguments.strict {
        scenekeep::problem::make_strict(&mut outcome.problems);
    }
    print::outcome(outcome, arguments.json)
}
