use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use indicatif::HumanBytes;
use scenekeep::graph::MANIFEST_NAME;
use scenekeep::package::{self, Entry, Input, Output, Settings, Stack};
use scenekeep::{Code, Problem, Result, entropy, host_path};
use serde_json::json;

use super::Context;
use super::depfile::Depfile;
use super::pipes::{file_only, is_stream, standard_input, to_standard_output};
use crate::outcome::{Outcome, counted};
use crate::print::plain;

#[derive(clap::Args)]
pub struct Bases {
    /// An earlier package: once for the full one and once for each patch, oldest first
    #[arg(long, value_name = "OLD", value_parser = file_only)]
    base: Vec<PathBuf>,
}

#[derive(clap::Args)]
pub struct Pack {
    /// A plan, a document, a model or a project's folder
    source: PathBuf,
    /// The .skpack to write, or - for standard output
    pub(super) out: PathBuf,
    /// Compress nothing, so that every entry can be used where it lies
    #[arg(long)]
    store: bool,
    /// The virtual folder that the paths lie in, such as /Game/ [default: /, or the base's]
    #[arg(long)]
    prefix: Option<String>,
    #[command(flatten)]
    bases: Bases,
    /// Replace OUT if it exists
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    depfile: Depfile,
}

#[derive(clap::Args)]
pub struct Ls {
    /// A package or a patch, or - for standard input
    pack: PathBuf,
    #[command(flatten)]
    bases: Bases,
}

#[derive(clap::Args)]
pub struct Cat {
    /// A package or a patch, or - for standard input
    pack: PathBuf,
    /// The file's path in the package, with or without its prefix
    path: String,
    #[command(flatten)]
    bases: Bases,
}

#[derive(clap::Args)]
pub struct Unpack {
    /// A package or a patch, or - for standard input
    pack: PathBuf,
    /// The folder to make, which must not exist
    #[arg(value_parser = file_only)]
    dest: PathBuf,
    #[command(flatten)]
    bases: Bases,
}

impl Bases {
    pub fn is_empty(&self) -> bool {
        self.base.is_empty()
    }

    fn files(&self) -> Result<Vec<Input>, Problem> {
        self.base.iter().map(|path| host_path(path).map(Input::File)).collect()
    }

    /// The bases, and then `pack`.
    pub fn below(&self, pack: &Path) -> Result<Vec<Input>, Problem> {
        let mut inputs = self.files()?;
        inputs.push(match is_stream(pack) {
            true => Input::Bytes(host_path("standard input")?, standard_input()?),
            false => Input::File(host_path(pack)?),
        });
        Ok(inputs)
    }
}

impl Pack {
    pub fn run(&self, context: Context) -> Outcome {
        let is_for_a_terminal = is_stream(&self.out) && io::stdout().is_terminal();
        let misuse = is_for_a_terminal.then(|| {
            let message = "a package is binary, and standard output is a terminal";
            Problem::error(Code::Unsupported, message, "Redirect it, or name a file.")
        });
        match misuse.or(self.depfile.misuse(&self.out)) {
            Some(problem) => Outcome { is_misuse: true, ..problem.into() },
            None if is_stream(&self.out) => to_standard_output(|output| self.pack(output, context)),
            None => (host_path(&self.out).map_err(Into::into))
                .and_then(|out| {
                    self.pack(if self.overwrite { Output::Overwrite(out) } else { Output::New(out) }, context)
                })
                .unwrap_or_else(Outcome::from),
        }
    }

    fn pack(&self, output: Output, Context { mut disk, options }: Context) -> Result<Outcome> {
        let mut settings = self.bases.files()?.into_iter().fold(Settings::default(), Settings::base);
        if let Some(prefix) = &self.prefix {
            settings = settings.prefix(prefix);
        }
        let job = package::pack(
            host_path(&self.source)?,
            output,
            settings.compress(!self.store),
            options,
            entropy(),
        );
        let mut packed = disk.run(job)?;
        packed.problems.extend(self.depfile.write(&self.out, &packed.inputs));
        let (files, content) = (counted(packed.files as usize, "file"), HumanBytes(packed.content_size));
        let what = if packed.base.is_some() { "the patch " } else { "" };
        let same = if packed.base == Some(packed.build) { " It changes nothing." } else { "" };
        let (out, size) = (plain(&self.out.to_string_lossy()), HumanBytes(packed.size));
        let text = format!("Packed {files} ({content}) into {what}{out} ({size}).{same}\n");
        Ok(Outcome::new(packed.problems, if is_stream(&self.out) { "" } else { &text })
            .with("files", json!(packed.files))
            .with("contentSize", json!(packed.content_size))
            .with("size", json!(packed.size))
            .with("build", json!(packed.build))
            .with("base", json!(packed.base)))
    }
}

impl Ls {
    pub fn run(&self, Context { mut disk, options }: Context) -> Outcome {
        let listed = self.bases.below(&self.pack).map_err(Into::into);
        listed
            .and_then(|it| disk.run(package::list(it, options)))
            .map_or_else(Outcome::from, |it| listing(&it))
    }
}

fn listing(stack: &Stack) -> Outcome {
    let (entries, removed) = (stack.entries(), Vec::from_iter(stack.top().removed()));
    let prefix = if stack.prefix() == "/" { "" } else { stack.prefix() };
    let kinds = entries.iter().map(|entry| entry.kind().chars().count()).max().unwrap_or(0).min(32);
    let line = |size: &str, storage: &str, kind: &str, path: &str| {
        plain(&format!("{size:>11}  {storage:10}  {kind:kinds$}  {prefix}{path}")) + "\n"
    };
    let held =
        entries.iter().map(|it| line(&it.size().to_string(), it.storage().as_str(), it.kind(), it.path()));
    let gone = removed.iter().filter(|_| stack.layers().len() == 1).map(|path| line("", "removed", "", path));
    Outcome::new(Vec::new(), held.chain(gone).collect::<String>())
        .with("prefix", json!(stack.prefix()))
        .with("build", json!(stack.top().build()))
        .with("base", json!(stack.top().base()))
        .with("entries", json!(entries))
        .with("removed", json!(removed))
}

impl Cat {
    pub fn run(&self, Context { mut disk, options }: Context) -> Outcome {
        to_standard_output(|output| {
            let job =
                package::cat(self.bases.below(&self.pack)?, self.path.clone(), output, options, entropy());
            Ok(Outcome::default().with("size", json!(disk.run(job)?)))
        })
    }
}

impl Unpack {
    pub fn run(&self, context: Context) -> Outcome {
        self.unpack(context).unwrap_or_else(Outcome::from)
    }

    fn unpack(&self, Context { mut disk, options }: Context) -> Result<Outcome> {
        let job = package::unpack(self.bases.below(&self.pack)?, host_path(&self.dest)?, options, entropy());
        let stack = disk.run(job)?;
        let sizes: Vec<_> =
            stack.entries().iter().filter(|it| it.path() != MANIFEST_NAME).map(Entry::size).collect();
        let (size, dest) = (sizes.iter().sum(), plain(&self.dest.to_string_lossy()));
        let text = format!("Unpacked {} ({}) to {dest}.\n", counted(sizes.len(), "file"), HumanBytes(size));
        Ok(Outcome::new(Vec::new(), text).with("files", json!(sizes.len())).with("size", json!(size)))
    }
}
