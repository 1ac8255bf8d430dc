//! The core words its hints for any host. This adds the command or flag that follows them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use scenekeep::document::Kind;
use scenekeep::{Code, Disk, Options, Problem, Severity, host_path};
use scenekeep_core::history::VersionKind;
use scenekeep_core::json::Tree;

use super::Command;
use super::pipes::is_stream;
use crate::arguments::Arguments;

pub fn extend_hints(arguments: &Arguments, problems: &mut [Problem]) {
    let repairable = repairable(arguments, problems);
    for problem in problems {
        if problem.code == Code::SaveInterrupted && problem.is_error() {
            let root =
                root_with(arguments, problem, Path::is_dir).map_or("DIR".into(), |root| shell_word(&root));
            problem.hint +=
                &format!(" Run `scenekeep recover {root} finish` or `scenekeep recover {root} rollback`.");
        } else if let Some(advice) = advice(&arguments.command, problem) {
            problem.hint += &format!(" {advice}");
        } else if may_be_damage(problem) && repairable.contains(&problem.path) {
            problem.hint += " If the file was damaged, `scenekeep repair` restores it.";
        }
    }
}

fn is_document(problem: &Problem) -> bool {
    let name = problem.path.to_lowercase();
    name.ends_with(".vge") || name.ends_with("scenekeep.json") || Kind::from_file_name(&name).is_some()
}

fn may_be_damage(problem: &Problem) -> bool {
    problem.code == Code::Malformed
        && problem.is_error()
        && problem.pointer.is_empty()
        && is_document(problem)
}

/// The paths of those documents in `problems` that can't be parsed, and of which `repair` would find another version.
fn repairable(arguments: &Arguments, problems: &[Problem]) -> BTreeSet<String> {
    if matches!(arguments.command, Command::Repair(_) | Command::Merge(_)) {
        return BTreeSet::new();
    }
    let file_of = |problem: &Problem| {
        Some(Path::new(&root_with(arguments, problem, Path::is_file)?).join(&problem.path))
    };
    let is_unreadable = |file: &PathBuf| std::fs::read(file).is_ok_and(|bytes| Tree::parse(bytes).is_err());
    let files = problems.iter().filter(|problem| may_be_damage(problem)).filter_map(file_of);
    let files = Vec::from_iter(BTreeSet::from_iter(files).into_iter().filter(is_unreadable));
    if files.is_empty() {
        return BTreeSet::new();
    }
    let root = arguments.root.as_ref().and_then(|root| host_path(root).ok());
    let mut versions = Disk::new()
        .versions(&files, root.into_iter().fold(Options::default(), Options::root))
        .unwrap_or_default();
    versions.retain(|version| !version.current && version.kind != VersionKind::Deleted);
    versions.iter().map(|version| version.path.to_string()).collect()
}

/// It goes by a problem's code and place, and never by its words.
fn advice(command: &Command, problem: &Problem) -> Option<&'static str> {
    use Code::*;
    use Command::*;

    let has_suffix = |suffix: &str| problem.path.to_lowercase().ends_with(suffix);
    let is_whole_file = problem.pointer.is_empty();
    let is_at =
        |file: &Path| !problem.path.is_empty() && file.file_name() == Path::new(&problem.path).file_name();
    let is_document = is_document(problem);
    let is_no_plain_file = || Path::new(&problem.path).symlink_metadata().is_ok_and(|found| !found.is_file());
    // A package that is there and lacks a file, or its base.
    let is_in_package = || is_whole_file && Path::new(&problem.path).is_file();

    Some(match (problem.code, command) {
        (OutsideRoot, New(_) | Convert(_)) => "`--root DIR` sets the root.",
        (OutsideRoot, Mv(_) | Deps(_)) if !problem.is_error() && is_whole_file => {
            "`--root DIR` sets the root."
        }
        (Malformed | NewerFormat, Merge(_)) if !problem.is_error() => "Run `scenekeep check`.",
        (InUse, Rm(_)) if problem.severity == Severity::Note => "`--registered` removes such assets too.",
        (NotCarried, Convert(_) | Pack(_))
            if problem.severity == Severity::Note && is_document && is_whole_file =>
        {
            "`--keep-hidden` does that."
        }
        (MissingFile, Verify(_)) if !problem.is_error() && has_suffix(".skpack") => {
            "`--base` names the package that an add-on is for."
        }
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
        (OutsideRoot, Import(_)) if Path::new(&problem.path).is_file() => {
            "`--within DIR` says where sidecars may be, and `--force` imports it without them."
        }
        (MissingFile, Import(_)) if problem.position.is_some() || !is_whole_file => {
            "`--force` imports it all the same."
        }
        (MissingFile, Import(_) | Registry(_) | SaveAs(_) | New(_))
            if Path::new(&problem.path).join("project.godot").is_file() =>
        {
            "A Godot project needs neither for `check`, `deps`, `mv`, `rm`, `restore` and `export`."
        }
        (MissingFile, Restore(_)) => {
            "`scenekeep restore` lists the deleted files, and `--list` a file's versions."
        }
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

        (MissingFile, Checkpoint(_)) if is_whole_file && problem.path.starts_with(".scenekeep") => {
            "`scenekeep checkpoint list` shows the checkpoints."
        }
        (Unsupported, _) if has_suffix(".vge") => {
            "`scenekeep new DIR --from NAME.vge --descriptor json` converts the project."
        }
        (Malformed, New(new)) if !is_document && new.from.as_deref().is_some_and(is_at) => {
            "`scenekeep convert` makes a world from a model."
        }
        _ => return None,
    })
}

/// The root that the path of `problem` starts from: the nearest folder in which it finds what `is_there` accepts.
fn root_with(arguments: &Arguments, problem: &Problem, is_there: fn(&Path) -> bool) -> Option<String> {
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
        .find(|folder| is_there(&Path::new(folder).join(&problem.path)))
}

/// `text` as one word of a command that the user may paste.
fn shell_word(text: &str) -> String {
    if text.chars().all(|c| c.is_alphanumeric() || "/:._-".contains(c)) {
        text.into()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
