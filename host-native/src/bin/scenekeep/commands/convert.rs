use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use indicatif::HumanBytes;
use scenekeep::scene::{self, Converted, Format, Input, Output, OutputFile, Settings};
use scenekeep::{Code, Problem, entropy, host_path};
use serde_json::json;

use super::Context;
use super::depfile::Depfile;
use super::pipes::{is_stream, standard_input};
use crate::outcome::{Outcome, counted};
use crate::print::plain;

#[derive(clap::Args)]
pub struct Convert {
    /// A world, a prefab or a model, or - for standard input
    #[arg(value_name = "IN")]
    input: PathBuf,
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
    keep_going: bool,
    /// Replace files that exist
    #[arg(long)]
    overwrite: bool,
    /// Where standard input lies, so that its references resolve
    #[arg(long = "as", value_name = "PATH")]
    lies_at: Option<PathBuf>,
    #[command(flatten)]
    depfile: Depfile,
}

fn formats() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(Format::ALL.iter().map(|format| format.as_str()))
        .try_map(|name| Format::of_file_name(&format!("out.{name}")).ok_or("no such format"))
}

impl Convert {
    pub fn run(&self, context: Context) -> Outcome {
        match self.format() {
            Ok(format) => self.convert(format, context).map_or_else(Outcome::from, |it| self.worded(it)),
            Err(problem) => Outcome { is_misuse: true, ..problem.into() },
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
                "End it in .glb, .gltf, .obj or .world, or give `--to`.",
            ),
            Some(Format::Glb) if is_stream(&self.output) && io::stdout().is_terminal() => {
                misuse("a GLB is binary, and standard output is a terminal", "Redirect it, or name a file.")
            }
            Some(format) => self.depfile.misuse(&self.output).map_or(Ok(format), Err),
        }
    }

    fn convert(
        &self,
        format: Format,
        Context { mut disk, options }: Context,
    ) -> scenekeep::Result<Converted> {
        let place = match is_stream(&self.input) {
            true => host_path(self.lies_at.as_deref().unwrap_or(Path::new("standard input")))?,
            false => host_path(&self.input)?,
        };
        let output = match (is_stream(&self.output), self.overwrite) {
            (true, _) => Output::Unsaved(place.join(&format!("../scene.{}", format.as_str()))),
            (false, true) => Output::Overwrite(host_path(&self.output)?),
            (false, false) => Output::New(host_path(&self.output)?),
        };
        let input = if is_stream(&self.input) {
            let bytes = standard_input()?;
            match self.lies_at {
                Some(_) => Input::Bytes(place, bytes),
                None => Input::Stream(place, bytes),
            }
        } else {
            Input::File(place)
        };
        let settings = Settings::new(format).record(!self.no_record).keep_going(self.keep_going);
        disk.run(scene::convert(input, output, settings, options, entropy()))
    }

    fn worded(&self, Converted { mut files, mut problems, ours, inputs, .. }: Converted) -> Outcome {
        problems.extend(self.depfile.write(&self.output, &inputs));
        let (size, sidecars) = (files.iter().map(OutputFile::size).sum(), files.len() - 1);
        let names: Vec<_> =
            files.iter().map(|file| self.output.with_file_name(&file.name).display().to_string()).collect();
        let outcome = match (is_stream(&self.output), sidecars) {
            (true, 0) => Outcome { piped: files.remove(0).parts, ..Outcome::new(problems, "") },
            (true, _) => {
                let message = format!("the result is {} files, and standard output takes one", files.len());
                return Problem::error(Code::Unsupported, message, "Use `--to glb`, or name a file.").into();
            }
            (false, _) => {
                let more = if sidecars > 0 {
                    format!(" and {}", counted(sidecars, "sidecar"))
                } else {
                    String::new()
                };
                Outcome::new(problems, format!("Wrote {}{more} ({}).\n", plain(&names[0]), HumanBytes(size)))
                    .with("files", json!(names))
            }
        };
        outcome.with("size", json!(size)).with("ours", json!(ours))
    }
}
