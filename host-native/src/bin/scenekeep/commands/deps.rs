use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use scenekeep::export::{Dependencies, Inquiry};
use scenekeep::{ProjectPath, Result, host_path};
use scenekeep_core::api::DepsResult;

use super::{Context, res_path, source};
use crate::outcome::Outcome;
use crate::print::plain;

#[derive(clap::Args)]
pub struct Deps {
    /// A plan, a document, a model or a project's folder; with --users, any file [default: the current project]
    #[arg(default_value = source::OMITTED, hide_default_value = true, value_parser = source::parser())]
    pub(super) source: PathBuf,
    /// Show what in the project needs SOURCE, directly or not
    #[arg(long, group = "inquiry")]
    users: bool,
    /// Show the chain that brings FILE into the export
    #[arg(long, group = "inquiry", value_name = "FILE", value_parser = res_path::parser())]
    why: Option<PathBuf>,
    /// List the project's files that nothing leads to
    #[arg(long, group = "inquiry")]
    unused: bool,
    /// Print the answer for Graphviz, as in `| dot -Tsvg`
    #[arg(long)]
    dot: bool,
}

/// What hangs below each file, and the names in it that find nothing.
type Branches<'a> = BTreeMap<&'a ProjectPath, (Vec<&'a ProjectPath>, &'a [String])>;

/// Each file's branches are drawn once, so the text grows with the graph and not with the ways through it.
fn tree(starts: &[ProjectPath], branches: &Branches<'_>) -> String {
    let (mut text, mut drawn) = (String::new(), BTreeSet::new());
    let mut waiting: Vec<_> = starts.iter().rev().map(|path| (Ok(path), String::new(), ["", ""])).collect();
    while let Some((entry, indent, [joint, stem])) = waiting.pop() {
        let (mut below, mut remark) = (Vec::new(), if entry.is_ok() { "" } else { " (missing)" });
        if let Some((path, (files, missing))) = entry.ok().and_then(|path| branches.get_key_value(path)) {
            if drawn.insert(path) {
                below.extend(files.iter().copied().map(Ok));
                below.extend(missing.iter().map(|name| Err(name.as_str())));
            } else if files.len() + missing.len() > 0 {
                remark = " (see above)";
            }
        }
        text += &format!(
            "{indent}{joint}{}{remark}\n",
            plain(entry.map_or_else(|name| name, ProjectPath::as_str))
        );
        let shapes = [["└─ ", "   "]].into_iter().chain(std::iter::repeat(["├─ ", "│  "]));
        waiting.extend(
            below
                .into_iter()
                .rev()
                .zip(shapes)
                .map(|(entry, shape)| (entry, format!("{indent}{stem}"), shape)),
        );
    }
    text
}

fn branches(answer: &Dependencies, upwards: bool) -> Branches<'_> {
    let mut branches = Branches::new();
    for (path, needs) in &answer.files {
        branches.entry(path).or_default().1 = &needs.missing;
        for used in &needs.uses {
            let (from, to) = if upwards { (used, path) } else { (path, used) };
            branches.entry(from).or_default().0.push(to);
        }
    }
    branches
}

impl Deps {
    pub fn run(&self, context: Context) -> Outcome {
        self.attempt(context).unwrap_or_else(Outcome::from)
    }

    fn attempt(&self, Context { mut disk, options }: Context) -> Result<Outcome> {
        let inquiry = match &self.why {
            // A path as the tree shows it will do, too.
            Some(file) if !file.exists() => {
                let mut nearby = self.source.ancestors().map(|folder| folder.join(file));
                Inquiry::Why(host_path(nearby.find(|path| path.is_file()).as_ref().unwrap_or(file))?)
            }
            Some(file) => Inquiry::Why(host_path(file)?),
            None if self.users => Inquiry::Users,
            None if self.unused => Inquiry::Unused,
            None => Inquiry::Tree,
        };
        let answer = disk.deps(&self.source, inquiry.clone(), options)?;
        let branches = branches(&answer, self.users);
        let text = match answer.starts.first() {
            _ if self.dot => answer.to_dot(),
            Some(file) if self.users && branches[file].0.is_empty() => {
                let doubt = if answer.problems.is_empty() { "" } else { " for certain" };
                format!("Nothing uses {}{doubt}.\n", plain(file.as_str()))
            }
            _ if self.unused => tree(&answer.starts, &Branches::new()),
            _ => tree(&answer.starts, &branches),
        };
        Ok(Outcome::new(answer.problems.clone(), text).with(DepsResult::new(&inquiry, answer, self.dot)))
    }
}
