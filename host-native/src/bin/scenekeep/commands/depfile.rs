//! `--depfile`.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::{env, fs};

use scenekeep::{Code, HostPath, Problem, host_path};

use super::pipes::is_stream;

#[derive(clap::Args)]
pub struct Depfile {
    /// Also write a rule for Make or Ninja that lists what OUT was made from
    #[arg(long, value_name = "FILE")]
    depfile: Option<PathBuf>,
    /// The tool that reads the depfile, which matters only to names with brackets [default: detect]
    #[arg(long, value_name = "TOOL", requires = "depfile")]
    depfile_for: Option<BuildTool>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum BuildTool {
    Make,
    Ninja,
}

/// Whether Make, which reads `[…]` as a glob, could take `name` for another file. A glob that matches nothing stands
/// for itself.
fn matches_another_file(name: &str) -> bool {
    const MOST_CANDIDATES: usize = 256;
    let (mut candidates, mut rest) = (vec![String::new()], name);
    while let Some((before, after)) = rest.split_once('[')
        && let Some((class, after)) = after.split_once(']')
    {
        let members: Vec<_> = class.chars().collect();
        let mut letters = members.clone();
        for range in members.windows(3).filter(|range| range[1] == '-') {
            letters.extend((range[0]..=range[2]).take(MOST_CANDIDATES));
        }
        let is_simple = !class.is_empty() && !class.starts_with('!') && !class.contains(['[', '/']);
        if !is_simple || candidates.len() * letters.len() > MOST_CANDIDATES {
            return true;
        }
        let extended = |start: &String| {
            letters.iter().map(|letter| format!("{start}{before}{letter}")).collect::<Vec<_>>()
        };
        (candidates, rest) = (candidates.iter().flat_map(extended).collect(), after);
    }
    rest != name && candidates.iter().any(|start| fs::symlink_metadata(format!("{start}{rest}")).is_ok())
}

/// A build tool knows the files that it makes by their paths from its own folder, which also hold on another machine.
fn relative(input: &HostPath, here: &HostPath) -> Option<String> {
    let mut above = std::iter::successors(Some(here.clone()), HostPath::folder)
        .filter(|folder| folder == here || folder.folder().is_some());
    let (input, here) = above.find_map(|shared| input.inside(&shared).zip(here.inside(&shared)))?;
    Some(if input == here { ".".into() } else { input.relative_to(&here) })
}

impl Depfile {
    /// Whether `problem` is with the depfile itself.
    pub fn is_subject_of(&self, problem: &Problem) -> bool {
        self.depfile.as_deref() == Some(Path::new(&problem.path))
    }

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
        let names: Vec<_> = inputs.iter().map(name).collect();
        let (mut text, mut problems) = scenekeep_core::output::depfile(&target, &names);
        // Make tells its recipes that it runs them, and Ninja doesn't.
        let tool = self.depfile_for.or(env::var_os("MAKELEVEL").map(|_| BuildTool::Make));
        let ambiguous =
            names.iter().chain([&target]).find(|name| tool.is_none() && matches_another_file(name));
        if let Some(name) = ambiguous {
            let message = "Make could read this name as a glob, so it is escaped, and Ninja will make the output again in every build";
            let hint = "Pass `--depfile-for ninja` or `--depfile-for make`, or rename it.";
            problems.push(Problem::warning(Code::NonPortableName, message, hint).in_file(name));
        } else if tool != Some(BuildTool::Make) {
            text = text.replace("\\[", "[");
        }
        // Build tools expect a depfile to be replaced, but a slip must not cost some other file.
        let is_other = |old: Vec<u8>| {
            !old.is_empty() && !scenekeep_core::output::is_depfile(&String::from_utf8_lossy(&old))
        };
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
