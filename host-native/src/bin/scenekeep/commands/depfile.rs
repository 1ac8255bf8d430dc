//! `--depfile`.

use std::fs;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use scenekeep::{Code, HostPath, Problem, export, host_path};

use super::pipes::is_stream;

#[derive(clap::Args)]
pub struct Depfile {
    /// Also write a rule for Make or Ninja that lists what OUT was made from
    #[arg(long, value_name = "FILE")]
    depfile: Option<PathBuf>,
}

/// A build tool knows the files that it makes by their paths from its own folder, which also hold on another machine.
fn relative(input: &HostPath, here: &HostPath) -> Option<String> {
    let mut above = std::iter::successors(Some(here.clone()), HostPath::folder)
        .filter(|it| it == here || it.folder().is_some());
    let (input, here) = above.find_map(|shared| input.inside(&shared).zip(here.inside(&shared)))?;
    Some(if input == here { ".".into() } else { input.relative_to(&here) })
}

impl Depfile {
    /// Why the option makes no sense with this OUT. It is asked before any work is done.
    pub fn misuse(&self, out: &Path) -> Option<Problem> {
        let path = self.depfile.as_ref()?;
        let refuse =
            |message, hint| Some(Problem::error(Code::Unsupported, message, hint).in_file(path.display()));
        if is_stream(out) || is_stream(path) {
            refuse("a depfile and the output that it names must both be files", "Name a file in place of -.")
        } else if host_path(path).ok() == host_path(out).ok() {
            refuse("the depfile would replace the output", "Give it a name of its own, such as OUT.d.")
        } else {
            None
        }
    }

    pub fn write(&self, out: &Path, inputs: &[HostPath]) -> Vec<Problem> {
        let Some(path) = &self.depfile else { return Vec::new() };
        let here = host_path(".").ok();
        let name = |input: &HostPath| {
            here.as_ref().and_then(|here| relative(input, here)).unwrap_or_else(|| input.to_string())
        };
        let target = out.to_string_lossy().replace(MAIN_SEPARATOR, "/");
        let (text, mut problems) = export::depfile(&target, inputs.iter().map(name));
        // Build tools expect a depfile to be replaced, but a slip must not cost some other file.
        let is_other = |old: Vec<u8>| !old.is_empty() && !export::is_depfile(&String::from_utf8_lossy(&old));
        if path.is_file() && fs::read(path).is_ok_and(is_other) {
            let (message, hint) =
                ("a file that is no depfile is already there", "Choose another path, or remove it.");
            problems.push(Problem::error(Code::DestinationExists, message, hint).in_file(path.display()));
        } else if let Err(error) = fs::write(path, text) {
            let (message, hint) =
                (format!("can't write the depfile: {error}"), "Check that its folder exists.");
            problems.push(Problem::error(Code::Io, message, hint).in_file(path.display()));
        }
        problems
    }
}
