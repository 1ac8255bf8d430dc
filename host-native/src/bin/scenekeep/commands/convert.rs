mod cook;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use indicatif::HumanBytes;
use scenekeep::scene::{
    self, Changes, ConvertInput, ConvertSettings, Converted, Format, Output, OutputFile, Settings,
};
use scenekeep::{Code, Problem, host_path, moment};
use scenekeep_core::api::ConvertResult;

pub(super) use self::cook::{CookArgs, report_table};
use super::Context;
use super::cache::{self, CacheFlags};
use super::depfile::Depfile;
use super::pipes::{is_stream, standard_input};
use crate::outcome::{Outcome, counted};
use crate::print::plain;

#[derive(clap::Args)]
pub struct Convert {
    /// A world, a prefab or a model, or - for standard input
    #[arg(value_name = "IN")]
    pub(super) input: PathBuf,
    /// The file to write, with any sidecars beside it, or - for standard output
    #[arg(value_name = "OUT")]
    pub(super) output: PathBuf,
    /// The format to write [default: the one that OUT's suffix names]
    #[arg(long, value_name = "FORMAT", ignore_case = true, value_parser = formats())]
    to: Option<Format>,
    /// Leave out the record from which a world is read back, as for shipping
    #[arg(long)]
    no_record: bool,
    /// Write an empty node for a model that is missing or damaged, and only warn
    #[arg(long)]
    pub(super) keep_going: bool,
    /// Replace files that exist. A world is merged into the document that it was exported from
    #[arg(long)]
    pub(super) overwrite: bool,
    /// As --overwrite, but a world replaces the document with no merge, and still with a backup
    #[arg(long)]
    pub(super) force: bool,
    /// Where standard input lies, so that its references resolve
    #[arg(long = "as", value_name = "PATH")]
    pub(super) lies_at: Option<PathBuf>,
    #[command(flatten)]
    pub(super) depfile: Depfile,
    #[command(flatten)]
    cook: CookArgs,
    #[command(flatten)]
    cache: CacheFlags,
}

fn formats() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(Format::ALL.iter().map(|format| format.as_str()))
        .try_map(|name| Format::of_file_name(&format!("out.{name}")).ok_or("no such format"))
}

impl Convert {
    pub fn run(&self, Context { disk, options }: Context) -> Outcome {
        let checked =
            self.format().and_then(|format| Ok((format, self.settings(format)?, self.cache.apply(disk)?)));
        match checked {
            Ok((format, settings, disk)) => self
                .convert(format, settings, Context { disk, options })
                .map_or_else(Outcome::from, |converted| self.outcome(converted)),
            Err(problem) => Outcome::misuse(problem),
        }
    }

    /// The format to write, if the arguments make sense together.
    fn format(&self) -> Result<Format, Problem> {
        let misuse = |message: &str, hint| Err(Problem::error(Code::Unsupported, message, hint));
        let name = self.output.to_string_lossy();
        match self.to.or_else(|| Format::of_file_name(&name)) {
            _ if self.lies_at.is_some() && !is_stream(&self.input) => misuse(
                "`--as` says where standard input lies, but IN is a file",
                "Remove `--as`, or give - as IN.",
            ),
            None if name.to_lowercase().ends_with(".fbx") => {
                misuse("FBX is read, but never written", "Convert to glb.")
            }
            None => misuse(
                &format!("`{name}` does not say which format to write"),
                "End it in .glb, .gltf, .obj, .world or .prefab, or give `--to`.",
            ),
            Some(Format::Glb) if is_stream(&self.output) && io::stdout().is_terminal() => {
                misuse("a GLB is binary, and standard output is a terminal", "Redirect it, or name a file.")
            }
            Some(format) => self.depfile.misuse(&self.output).map_or(Ok(format), Err),
        }
    }

    fn settings(&self, format: Format) -> Result<ConvertSettings, Problem> {
        let settings = Settings::new(format).record(!self.no_record).keep_going(self.keep_going);
        let settings = settings.cook(self.cook.settings()?);
        settings.check().map(|()| settings)
    }

    fn convert(
        &self,
        format: Format,
        settings: ConvertSettings,
        Context { mut disk, options }: Context,
    ) -> scenekeep::Result<Converted> {
        let place = if is_stream(&self.input) {
            host_path(self.lies_at.as_deref().unwrap_or(Path::new("standard input")))?
        } else {
            host_path(&self.input)?
        };
        let output = if is_stream(&self.output) {
            Output::Unsaved(place.join(&format!("../scene.{}", format.as_str())))
        } else if self.force {
            Output::Force(host_path(&self.output)?)
        } else if self.overwrite {
            Output::Overwrite(host_path(&self.output)?)
        } else {
            Output::New(host_path(&self.output)?)
        };
        let input = if is_stream(&self.input) {
            let bytes = standard_input()?;
            match self.lies_at {
                Some(_) => ConvertInput::Bytes(place, bytes),
                None => ConvertInput::Stream(place, bytes),
            }
        } else {
            ConvertInput::File(place)
        };
        disk.run(scene::convert(input, output, settings, options, moment()))
    }

    fn outcome(&self, mut converted: Converted) -> Outcome {
        let mut problems = std::mem::take(&mut converted.problems);
        problems.extend(self.depfile.write(&self.output, &converted.inputs));
        let count = converted.files.len();
        if is_stream(&self.output) {
            if count > 1 {
                let message = format!("the result is {count} files, and standard output takes one");
                return Problem::error(Code::Unsupported, message, "Use `--to glb`, or name a file.").into();
            }
            let result = ConvertResult::<String>::new(&converted, Vec::new());
            let piped = converted.files.remove(0).parts;
            return Outcome { piped, ..Outcome::new(problems, "").with(result) };
        }
        let path = |file: &OutputFile| self.output.with_file_name(&file.name).display().to_string();
        let main = plain(&path(&converted.files[0]));
        let result = ConvertResult::new(&converted, converted.files.iter().map(path).collect());
        let size = HumanBytes(result.size);
        let text = match &converted.changes {
            Some(changes) => summary(changes, &main, &Vec::from_iter(converted.files[1..].iter().map(path))),
            None if count > 1 => format!("Wrote {main} and {} ({size}).\n", counted(count - 1, "sidecar")),
            None => format!("Wrote {main} ({size}).\n"),
        };
        let table = converted.report.as_ref().map(|report| report_table(report.before, report.after));
        let counts = converted.cache.map(cache::summary).unwrap_or_default();
        Outcome::new(problems, text + &table.unwrap_or_default() + &counts).with(result)
    }
}

/// A line for each change to the document called `name` and for each new file, and where to find it as it was.
fn summary(changes: &Changes, name: &str, new_files: &[String]) -> String {
    let Some(checkpoint) = &changes.checkpoint else {
        return format!("Nothing changed in {name}.\n");
    };
    let line = |verb: &str, subject: &str| format!("{verb:8}{}\n", plain(subject));
    let fields = changes.fields.iter().map(|field| line("changed", field));
    let added = changes.added.iter().map(|id| line("added", id));
    let changed = changes
        .changed
        .iter()
        .map(|entity| line("changed", &format!("{}: {}", entity.id, entity.fields.join(", "))));
    let removed = changes.removed.iter().map(|id| line("removed", id));
    let written = new_files.iter().map(|file| line("wrote", file));
    let lines: String = fields.chain(added).chain(changed).chain(removed).chain(written).collect();
    format!(
        "{lines}Saved {name}. As it was before, it is in its backup and in the checkpoint {checkpoint}.\n"
    )
}
