//! Results go to standard output, and problems to standard error.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::process::ExitCode;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use scenekeep::{Problem, Severity};
use scenekeep_core::api;
use scenekeep_core::check::Excerpt;
use scenekeep_core::problem::has_errors;
pub use scenekeep_core::problem::plain;

use crate::outcome::Outcome;

/// The problem's line, with its place marked.
fn source(problem: &Problem, excerpt: &Excerpt, colour: bool) -> String {
    let [before, marked, after] =
        [&excerpt.before, &excerpt.marked, &excerpt.after].map(|part| plain(&part.replace('\t', " ")));
    let snippet = Snippet::source([&*before, &marked, &after].concat())
        .line_start(problem.position.map_or(1, |at| at.line as usize))
        .annotation(AnnotationKind::Primary.span(before.len()..before.len() + marked.len()));
    let level = if problem.is_error() { Level::ERROR } else { Level::WARNING };
    // The excerpt is cut to size already.
    let renderer = if colour { Renderer::styled() } else { Renderer::plain() }.term_width(4096);
    renderer
        .render(&[Group::with_level(level).element(snippet)])
        .lines()
        .skip(1)
        .map(|line| format!("  {line}\n"))
        .collect()
}

fn problem(problem: &Problem, excerpt: Option<&Excerpt>, colour: bool) -> String {
    let paint =
        |code: u8, word: &str| if colour { format!("\x1b[1;{code}m{word}\x1b[0m") } else { word.into() };
    let label = match problem.severity {
        Severity::Error => paint(31, "Error:"),
        Severity::Warning => paint(33, "Warning:"),
        Severity::Note => paint(34, "Note:"),
    };
    let mut place = problem.path.clone();
    if let Some(position) = problem.position {
        place += &format!(":{}:{}", position.line, position.column);
    }
    if !problem.pointer.is_empty() {
        place += &format!(" at {}", problem.pointer);
    }
    if !place.is_empty() {
        place = format!("  in {}\n", plain(&place));
    }
    if let Some(excerpt) = excerpt {
        place += &source(problem, excerpt, colour);
    }
    format!(
        "{label} {} [{}]\n{place}  {} {}\n",
        plain(&problem.message),
        problem.code,
        paint(36, "Hint:"),
        plain(&problem.hint)
    )
}

/// Writes to standard output. A reader that has gone away is no failure.
fn to_stdout(parts: &[impl AsRef<[u8]>]) -> bool {
    // After a Ctrl-C, a thread that waits for a stalled reader may still hold the lock.
    if parts.is_empty() {
        return true;
    }
    let mut stdout = io::stdout().lock();
    match parts.iter().try_for_each(|part| stdout.write_all(part.as_ref())).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            _ = writeln!(io::stderr(), "Error: can't write to standard output: {error} [io]");
            false
        }
        _ => true,
    }
}

pub fn outcome(outcome: Outcome, as_json: bool, is_piped: bool) -> ExitCode {
    let ok = !has_errors(&outcome.problems);
    let text = if as_json {
        let json = match outcome.to_json {
            Some(to_json) => to_json(outcome.problems),
            None => api::Outcome::new(outcome.problems, ()).to_json(),
        };
        json + "\n"
    } else if let Some((repository, format)) = outcome.annotations {
        // GitHub's runner obeys `##[command]` anywhere in any other line, and the summary may hold a file's suffix.
        _ = io::stderr().write_all(outcome.text.replace("##[", "## [").as_bytes());
        repository.annotate(&outcome.problems, format)
    } else {
        let colour =
            io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        let printed = |(at, found): (usize, _)| {
            problem(found, outcome.excerpts.get(at).and_then(Option::<Excerpt>::as_ref), colour)
        };
        _ = io::stderr()
            .write_all(outcome.problems.iter().enumerate().map(printed).collect::<String>().as_bytes());
        outcome.text
    };
    let is_written = if is_piped {
        _ = io::stderr().write_all(text.as_bytes());
        to_stdout(&outcome.piped)
    } else {
        to_stdout(&[text])
    };
    ExitCode::from(if outcome.is_misuse { 2 } else { u8::from(!(is_written && ok)) })
}

/// Prints help, the version or a complaint about the command line.
pub fn usage(error: &clap::Error) -> ExitCode {
    _ = error.print();
    if !error.use_stderr() {
        return ExitCode::SUCCESS;
    }
    if std::env::args_os().any(|word| word == "--json") {
        let text = error.to_string();
        let cause = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        let message = cause.split_whitespace().collect::<Vec<_>>().join(" ");
        outcome(
            Problem::error(scenekeep::Code::Malformed, message, "Run `scenekeep --help`.").into(),
            true,
            false,
        );
    }
    ExitCode::from(2)
}
