use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use indicatif::HumanBytes;
use scenekeep::package::{Settings, Stack};
use scenekeep::{Code, Problem, Result, entropy, host_path};
use scenekeep_core::api::{CatResult, ExportResult, LsResult, PackResult};
use scenekeep_core::import::CookOptions;
use scenekeep_core::output::OutputTarget;
use scenekeep_core::package;
use scenekeep_core::package::PackageInput;

use super::Context;
use super::cache::{self, CacheFlags};
use super::convert::{CookArgs, report_table};
use super::depfile::Depfile;
use super::pipes::{file_only, is_stream, standard_input, to_standard_output};
use super::source::{OMITTED, current_project};
use crate::outcome::{Outcome, counted};
use crate::print::plain;

#[derive(clap::Args)]
pub struct Bases {
    /// An earlier package: once for the full one and once for each patch, oldest first
    #[arg(long, value_name = "OLD", value_parser = file_only)]
    base: Vec<PathBuf>,
}

#[derive(clap::Args)]
#[command(allow_missing_positional = true)]
pub struct Pack {
    /// A plan, a document, a model or a project's folder [default: the current project]
    #[arg(default_value = OMITTED, hide_default_value = true, value_parser = super::res_path::parser())]
    pub(super) source: PathBuf,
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
    /// Make an add-on, which leaves out what BASE has: once for the full package and once for each patch
    #[arg(long, value_name = "BASE", value_parser = file_only)]
    without: Vec<PathBuf>,
    /// Replace OUT if it exists
    #[arg(long)]
    pub(super) overwrite: bool,
    #[command(flatten)]
    pub(super) depfile: Depfile,
    #[command(flatten)]
    cook: CookArgs,
    #[command(flatten)]
    cache: CacheFlags,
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

    fn files(&self) -> Result<Vec<PackageInput>, Problem> {
        self.base.iter().map(|path| host_path(path).map(PackageInput::File)).collect()
    }

    /// The bases, and then `pack`.
    pub fn below(&self, pack: &Path) -> Result<Vec<PackageInput>, Problem> {
        let mut inputs = self.files()?;
        inputs.push(if is_stream(pack) {
            PackageInput::Bytes(host_path("standard input")?, standard_input()?)
        } else {
            PackageInput::File(host_path(pack)?)
        });
        Ok(inputs)
    }
}

impl Pack {
    pub fn run(&self, Context { disk, options }: Context) -> Outcome {
        let context = match self.cache.apply(disk) {
            Ok(disk) => Context { disk, options },
            Err(problem) => return Outcome::misuse(problem),
        };
        if let Some(problem) = self.misuse() {
            Outcome::misuse(problem)
        } else if is_stream(&self.out) {
            to_standard_output(|output| self.pack(output, context))
        } else {
            let output = if self.overwrite { OutputTarget::Overwrite } else { OutputTarget::New };
            match host_path(&self.out) {
                Ok(file) => self.pack(output(file), context).unwrap_or_else(Outcome::from),
                Err(problem) => problem.into(),
            }
        }
    }

    fn misuse(&self) -> Option<Problem> {
        if is_stream(&self.out) && io::stdout().is_terminal() {
            let message = "a package is binary, and standard output is a terminal";
            return Some(Problem::error(Code::Unsupported, message, "Redirect it, or name a file."));
        }
        // It may be the source, which a package must not replace.
        let is_package = self.out.extension().is_some_and(|suffix| suffix.eq_ignore_ascii_case("skpack"));
        if self.source == Path::new(OMITTED) && !is_package && !is_stream(&self.out) {
            let message = format!("`{}` is not a .skpack, so OUT may be missing", self.out.display());
            let hint = "Give both SOURCE and OUT, as in `scenekeep pack . game.skpack`.";
            return Some(Problem::error(Code::Malformed, message, hint));
        }
        self.depfile.misuse(&self.out)
    }

    fn cook_options(&self) -> CookOptions {
        let (flags, mut options) = (&self.cook, CookOptions::default());
        (options.target, options.textures) = (flags.target, flags.textures);
        (options.max_texture_size, options.simplify) = (flags.max_texture_size, flags.simplify);
        let names = flags.clips.as_ref().map(|names| names.iter().map(|name| name.trim()));
        options.clips = names.map(|names| names.filter(|name| !name.is_empty()).map(Into::into).collect());
        options.keep_hidden = flags.keep_hidden.then_some(true);
        options
    }

    fn pack(&self, output: OutputTarget, Context { mut disk, options }: Context) -> Result<Outcome> {
        let mut settings = self.bases.files()?.into_iter().fold(Settings::default(), Settings::base);
        for base in &self.without {
            settings = settings.without(PackageInput::File(host_path(base)?));
        }
        if let Some(prefix) = &self.prefix {
            settings = settings.prefix(prefix);
        }
        let source = if self.source == Path::new(OMITTED) { current_project() } else { self.source.clone() };
        let job = package::pack(
            host_path(source)?,
            output,
            settings.compress(!self.store).cook(self.cook_options()),
            options,
            entropy(),
        );
        let mut packed = disk.run(job)?;
        packed.problems.extend(self.depfile.write(&self.out, &packed.inputs));
        let (files, content) = (counted(packed.files as usize, "file"), HumanBytes(packed.content_size));
        let (what, mut remarks) = match packed.base {
            Some(base) if base == packed.build => ("the patch ", " It changes nothing.".into()),
            Some(_) => ("the patch ", format!(" It removes {}.", counted(packed.removed as usize, "file"))),
            None => (if self.without.is_empty() { "" } else { "the add-on " }, String::new()),
        };
        if !self.without.is_empty() {
            remarks += &format!(" It leaves out {} of its base.", counted(packed.left_out as usize, "file"));
        }
        let (out, size) = (plain(&self.out.to_string_lossy()), HumanBytes(packed.size));
        let mut text = format!("Packed {files} ({content}) into {what}{out} ({size}).{remarks}\n");
        text.extend(packed.report.iter().map(|report| report_table(report.before, report.after)));
        text += &cache::summary(packed.cache);
        let result = PackResult::from(&packed);
        Ok(Outcome::new(packed.problems, if is_stream(&self.out) { "" } else { &text }).with(result))
    }
}

impl Ls {
    pub fn run(&self, Context { mut disk, options }: Context) -> Outcome {
        let listed = self.bases.below(&self.pack).map_err(Into::into);
        listed
            .and_then(|packages| disk.run(package::list(packages, options)))
            .map_or_else(Outcome::from, |stack| listing(&stack))
    }
}

fn listing(stack: &Stack) -> Outcome {
    let entries = stack.entries();
    let prefix = if stack.prefix() == "/" { "" } else { stack.prefix() };
    let kinds = entries.iter().map(|entry| entry.kind().chars().count()).max().unwrap_or(0).min(32);
    let line = |size: &str, storage: &str, kind: &str, path: &str| {
        plain(&format!("{size:>11}  {storage:10}  {kind:kinds$}  {prefix}{path}")) + "\n"
    };
    let mut text = String::new();
    for entry in &entries {
        text += &line(&entry.size().to_string(), entry.storage().as_str(), entry.kind(), entry.path());
    }
    if stack.layers().len() == 1 {
        text.extend(stack.top().removed().map(|path| line("", "removed", "", path)));
    }
    Outcome::new(Vec::new(), text).with(LsResult::from(stack))
}

impl Cat {
    pub fn run(&self, Context { mut disk, options }: Context) -> Outcome {
        to_standard_output(|output| {
            let job =
                package::cat(self.bases.below(&self.pack)?, self.path.clone(), output, options, entropy());
            Ok(Outcome::default().with(CatResult::new(disk.run(job)?)))
        })
    }
}

impl Unpack {
    pub fn run(&self, context: Context) -> Outcome {
        self.unpack(context).unwrap_or_else(Outcome::from)
    }

    fn unpack(&self, Context { mut disk, options }: Context) -> Result<Outcome> {
        let job = package::unpack(self.bases.below(&self.pack)?, host_path(&self.dest)?, options, entropy());
        let result = ExportResult::from(&disk.run(job)?);
        let (files, size) = (counted(result.files, "file"), HumanBytes(result.size));
        let text = format!("Unpacked {files} ({size}) to {}.\n", plain(&self.dest.to_string_lossy()));
        Ok(Outcome::new(Vec::new(), text).with(result))
    }
}
