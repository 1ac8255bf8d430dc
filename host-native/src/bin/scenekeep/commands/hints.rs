//! The core words its hints for any host. This adds the command or flag that follows them.

use std::path::Path;

use scenekeep::document::Kind;
use scenekeep::{Code, Problem, host_path};

use super::Command;
use super::pipes::is_stream;
use crate::arguments::Arguments;

pub fn extend_hints(arguments: &Arguments, problems: &mut [Problem]) {
    for problem in problems {
        if problem.code == Code::SaveInterrupted && problem.is_error() {
            let root = interrupted_root(arguments, problem).map_or("DIR".into(), |root| shell_word(&root));
            problem.hint +=
                &format!(" Run `scenekeep recover {root} finish` or `scenekeep recover {root} rollback`.");
        } else if let Some(advice) = advice(&arguments.command, problem) {
            problem.hint += &format!(" {advice}");
        }
    }
}

/// It goes by a problem's code and place, and never by its words.
fn advice(command: &Command, problem: &Problem) -> Option<&'static str> {
    use Code::*;
    use Command::*;

    let has_suffix = |suffix: &str| problem.path.to_lowercase().ends_with(suffix);
    let is_whole_file = problem.pointer.is_empty();
    let is_at =
        |file: &Path| !problem.path.is_empty() && file.file_name() == Path::new(&problem.path).file_name();
    let is_document = has_suffix(".vge")
        || has_suffix("scenekeep.json")
        || Kind::ALL.iter().any(|kind| has_suffix(kind.suffix()));
    let is_no_plain_file = || Path::new(&problem.path).symlink_metadata().is_ok_and(|found| !found.is_file());
    // A package that is there and lacks a file, or its base.
    let is_in_package = || is_whole_file && Path::new(&problem.path).is_file();

    Some(match (problem.code, command) {
        (OutsideRoot, New(_) | Convert(_)) => "`--root DIR` sets the root.",
        (OutsideRoot, Mv(_) | Deps(_)) if !problem.is_error() && is_whole_file => {
            "`--root DIR` sets the root."
        }
        (Malformed | NewerFormat, Merge(_)) if !problem.is_error() => "Run `scenekeep check`.",
        _ if !problem.is_error() => return None,

        (DestinationExists, Convert(convert)) if convert.depfile.is_subject_of(problem) => return None,
        (DestinationExists, Pack(pack)) if pack.depfile.is_subject_of(problem) => return None,
        (DestinationExists, Convert(_) | Pack(_)) if is_no_plain_file() => "Give `-` for standard output.",
        (Unsupported, Convert(convert))
            if is_at(&convert.input) && is_no_plain_file() && !convert.input.is_dir() =>
        {
            "Give `-` for standard input."
        }
        (DestinationExists, Pack(pack)) if !pack.overwrite => "`--overwrite` replaces a file.",
        (DestinationExists, Convert(convert)) if !convert.overwrite && !convert.force => {
            "`--overwrite` replaces a file."
        }
        (DestinationExists | Conflict | IdMismatch | Malformed, Convert(convert))
            if convert.overwrite && !convert.force && is_document && is_at(&convert.output) =>
        {
            "`--force` replaces the document, with a backup."
        }
        (MissingFile, Convert(convert)) if !convert.keep_going && !is_whole_file => {
            "`--keep-going` converts the rest."
        }
        (Unsupported, Convert(convert))
            if is_stream(&convert.input) && convert.lies_at.is_none() && problem.path.is_empty() =>
        {
            "`--as PATH` says where standard input lies."
        }

        (UndeclaredSidecars | UnknownExtension, Rm(_)) => "`--force` removes it all the same.",
        (OutsideRoot, Import(_)) => {
            "`--within DIR` says where sidecars may be, and `--force` imports it without them."
        }
        (MissingFile, Import(_)) if problem.position.is_some() || !is_whole_file => {
            "`--force` imports it all the same."
        }
        (MissingFile, Restore(_)) => "`scenekeep restore --list PATH` shows what there is.",
        (MissingFile, Registry(_)) if is_document => "`scenekeep registry` lists the assets.",
        (UndeclaredSidecars, Mv(_)) => "`--force` moves it all the same.",

        (Unsupported, Export(export)) if is_at(&export.dest) => {
            "`scenekeep pack` makes a package, and `scenekeep convert` a scene."
        }
        (Unsupported, Pack(pack)) if is_at(&pack.out) && has_suffix(".zip") => {
            "`scenekeep export` makes a zip."
        }
        (Unsupported | Malformed, Check(_) | Deps(_) | Collect(_) | Export(_)) if has_suffix(".skpack") => {
            "`scenekeep verify` and `scenekeep ls` look into a package."
        }
        (Io, Ls(_) | Cat(_)) if Path::new(&problem.path).is_dir() => "`scenekeep pack` makes one.",
        (MissingFile, Cat(_)) if is_in_package() => {
            "`scenekeep ls` lists the files, and `--base` names an earlier package."
        }
        (MissingFile, Ls(_) | Unpack(_) | Verify(_) | Pack(_))
            if has_suffix(".skpack") && is_in_package() =>
        {
            "`--base` names an earlier package."
        }

        (MissingFile, Checkpoint(_)) if is_whole_file => "`scenekeep checkpoint list` shows the checkpoints.",
        (Unsupported, _) if has_suffix(".vge") => {
            "`scenekeep new DIR --from NAME.vge --descriptor json` converts the project."
        }
        (Malformed, New(new)) if !is_document && new.from.as_deref().is_some_and(is_at) => {
            "`scenekeep convert` makes a world from a model."
        }
        (Malformed, Repair(_) | Merge(_)) => return None,
        (Malformed, _) if is_document && is_whole_file => {
            "If the file was damaged, `scenekeep repair` restores it."
        }
        _ => return None,
    })
}

/// The root of the project whose save was interrupted. `problem` names the journal's folder from there.
fn interrupted_root(arguments: &Arguments, problem: &Problem) -> Option<String> {
    let named: &[&Path] = match &arguments.command {
        Command::New(new) => &[new.from.as_ref().unwrap_or(&new.dir), &new.dir],
        Command::Check(check) => &[&check.source],
        Command::Deps(deps) => &[&deps.source],
        Command::Edit(edit) => &[&edit.document],
        Command::Mv(mv) => &[&mv.to],
        Command::Recover(recover) => &[&recover.dir],
        Command::Repair(repair) => &[&repair.dir],
        Command::Checkpoint(checkpoint) => &[checkpoint.dir()],
        Command::Play(play) => &[&play.world],
        Command::Collect(collect) => &[&collect.source],
        Command::Export(export) => &[&export.source],
        Command::Convert(convert) => &[&convert.input, &convert.output],
        Command::Pack(pack) => &[&pack.source],
        Command::Serve(serve) => &[&serve.document],
        _ => &[],
    };
    let starts = arguments.root.as_deref().into_iter().chain(named.iter().copied()).chain([Path::new(".")]);
    starts
        .flat_map(|start| std::iter::successors(host_path(start).ok(), |path| path.folder()))
        .map(|folder| folder.to_string())
        .find(|folder| Path::new(folder).join(&problem.path).is_dir())
}

/// `text` as one word of a command that the user may paste.
fn shell_word(text: &str) -> String {
    if text.chars().all(|c| c.is_alphanumeric() || "/:._-".contains(c)) {
        text.into()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
