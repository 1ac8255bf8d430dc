//! The commands. Each reads its arguments, calls the library and words the result.

mod cache;
mod check;
mod checkpoint;
mod completions;
mod convert;
mod depfile;
mod deps;
mod diff;
mod edit;
mod export;
mod hints;
mod import;
mod info;
mod man;
mod merge;
mod mv;
mod new;
mod package;
mod pipes;
mod play;
mod recover;
mod registry;
mod repair;
mod res_path;
mod restore;
mod rm;
mod save_as;
mod serve;
mod source;

use scenekeep::{Disk, Options, Problem, host_path};

use crate::arguments::Arguments;
use crate::outcome::Outcome;
use crate::progress::Watch;

pub use hints::extend_hints;
pub use source::defaulting_to;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make a project, or a level, a prefab or a material in one
    New(new::New),
    Import(import::Import),
    /// Report every problem that an export would meet
    ///
    /// Given a folder, it checks every document in it. It writes nothing without --fix.
    Check(check::Check),
    /// Show what a source needs, who uses a file, why a file ships, or what nothing uses
    Deps(deps::Deps),
    Info(info::Info),
    /// Place a model, set a value or apply envelopes of edits, and save them all as one
    Edit(edit::Edit),
    /// Move a document, a media file or a folder, and update everything that names it
    Mv(mv::Mv),
    Rm(rm::Rm),
    Restore(restore::Restore),
    Registry(registry::Registry),
    SaveAs(save_as::SaveAs),
    Diff(diff::Diff),
    /// Merge two versions of a document, as a git merge driver
    ///
    /// The result replaces OURS. A conflict gets markers around both values, and exit status 1, unless --ours or
    /// --theirs settles it.
    Merge(merge::Merge),
    /// Finish or roll back an interrupted save
    ///
    /// With no direction it only reports one. Having nothing to recover is success.
    Recover(recover::Recover),
    /// Restore unreadable documents from their newest good versions, and check the project again
    Repair(repair::Repair),
    /// Take, list, compare, restore and prune local versions of the documents
    #[command(subcommand)]
    Checkpoint(checkpoint::Checkpoint),
    /// Run a program on a temporary copy of a world and its project
    Play(play::Play),
    /// Print the manifest that an export would have, and write nothing
    Collect(export::Collect),
    /// Write the files that ship to a new folder or a zip, with a manifest
    Export(export::Export),
    /// Convert a world, a prefab or a model to glb, gltf, obj or world
    ///
    /// The input may be a world, a prefab, glTF, GLB, OBJ or FBX, and is told by its bytes. Whatever the output can't
    /// hold is a warning. A glTF that Scenekeep wrote converts back to the same world.
    Convert(convert::Convert),
    /// Write the files that ship as one .skpack, or as a patch to an earlier one
    ///
    /// It runs the checks of an export, and the plan's `import` rules. With --base it holds only what has changed.
    Pack(package::Pack),
    /// List the files in a package
    Ls(package::Ls),
    /// Write one file of a package to standard output
    Cat(package::Cat),
    /// Write the files of a package to a new folder
    Unpack(package::Unpack),
    /// Check an export's or a package's hashes, and that it holds all that it needs
    Verify(export::Verify),
    /// Speak the live protocol on standard input and output
    ///
    /// It is JSON-RPC 2.0, one message to a line. Edits are saved by themselves, and when the input ends.
    Serve(serve::Serve),
    /// Print a script that makes a shell complete these commands
    Completions(completions::Completions),
    /// Print the manual page, for `man -l -` or a man1 folder
    Man,
}

/// What every command runs with.
pub struct Context {
    pub disk: Disk,
    pub options: Options,
}

impl Context {
    pub fn new(arguments: &Arguments, disk: Disk) -> Result<Self, Problem> {
        let mut options = Options::default().strict(arguments.strict);
        if let Some(root) = &arguments.root {
            options = options.root(host_path(root)?);
        }
        Ok(Self { disk, options })
    }
}

impl Command {
    /// Whether standard output is for the bytes that it makes, and not for its report.
    pub fn is_piped(&self) -> bool {
        match self {
            Self::Convert(command) => pipes::is_stream(&command.output),
            Self::Pack(command) => pipes::is_stream(&command.out),
            other => matches!(other, Self::Cat(_) | Self::Serve(_) | Self::Completions(_) | Self::Man),
        }
    }

    pub fn run(&self, context: Context, watch: &Watch, json: bool) -> Outcome {
        match self {
            Self::New(command) => command.run(context),
            Self::Check(command) => command.run(context, json),
            Self::Deps(command) => command.run(context),
            Self::Edit(command) => command.run(context),
            Self::Mv(command) => command.run(context),
            Self::Import(command) => command.run(context),
            Self::Rm(command) => command.run(context),
            Self::Restore(command) => command.run(context),
            Self::Registry(command) => command.run(context),
            Self::SaveAs(command) => command.run(context),
            Self::Info(command) => command.run(context),
            Self::Diff(command) => command.run(context),
            Self::Merge(command) => command.run(context),
            Self::Recover(command) => command.run(context),
            Self::Repair(command) => command.run(context),
            Self::Checkpoint(command) => command.run(context),
            Self::Play(command) => command.run(context, watch, json),
            Self::Collect(command) => command.run(context),
            Self::Export(command) => command.run(context),
            Self::Convert(command) => command.run(context),
            Self::Pack(command) => command.run(context),
            Self::Ls(command) => command.run(context),
            Self::Cat(command) => command.run(context),
            Self::Unpack(command) => command.run(context),
            Self::Verify(command) => command.run(context),
            Self::Serve(command) => command.run(context, watch),
            Self::Completions(command) => command.run(),
            Self::Man => man::run(),
        }
    }
}
