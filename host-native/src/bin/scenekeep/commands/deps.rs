use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use scenekeep::export::{Dependencies, Inquiry};
use scenekeep::{ProjectPath, Result, host_path};
use serde_json::json;

use super::Context;
use crate::outcome::Outcome;
use crate::print::plain;

#[derive(clap::Args)]
pub struct Deps {
    /// A plan, a document, a model or a project's folder; with --users, any file
    source: PathBuf,
    /// Show what in the project needs SOURCE, directly or not
    #[arg(long, group = "inquiry")]
    users: bool,
    /// Show the chain that brings FILE into the export
    #[arg(long, group = "inquiry", value_name = "FILE")]
    why: Option<PathBuf>,
    /// List the project's files that neither the export nor the descriptor leads to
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
            match drawn.insert(path) {
                true => below
                    .extend(files.iter().copied().map(Ok).chain(missing.iter().map(|it| Err(it.as_str())))),
                false if files.len() + missing.len() > 0 => remark = " (see above)",
                false => {}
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
    fn ask(&self, Context { mut disk, options }: Context) -> Result<Dependencies> {
        let inquiry = match &self.why {
            // A path as the tree shows it will do, too.
            Some(file) if !file.exists() => {
                let near = self.source.ancestors().map(|folder| folder.join(file)).find(|it| it.is_file());
                Inquiry::Why(host_path(near.as_ref().unwrap_or(file))?)
            }
            Some(file) => Inquiry::Why(host_path(file)?),
            None if self.users => Inquiry::Users,
            None if self.unused => Inquiry::Unused,
            None => Inquiry::Tree,
        };
        disk.deps(&self.source, inquiry, options)
    }

    pub fn run(&self, context: Context) -> Outcome {
        let answer = match self.ask(context) {
            Ok(answer) => answer,
            Err(error) => return error.into(),
        };
        let (branches, start) = (branches(&answer, self.users), answer.starts.first());
        let text = match start {
            _ if self.dot => answer.to_dot(),
            Some(file) if self.users && branches[file].0.is_empty() => {
                format!("Nothing uses {}.\n", plain(file.as_str()))
            }
            _ if self.unused => tree(&answer.starts, &Branches::new()),
            _ => tree(&answer.starts, &branches),
        };
        let mut outcome = Outcome::new(answer.problems.clone(), &text)
            .with("starts", json!(answer.starts))
            .with("files", json!(answer.files));
        outcome.fields.extend(match start {
            Some(file) if self.users => Some(("users", json!(branches[file].0))),
            _ if self.unused => Some(("unused", json!(answer.starts))),
            _ if self.why.is_some() => Some((
                "chain",
                json!(Vec::from_iter(std::iter::successors(start, |it| answer.files[*it].uses.first()))),
            )),
            _ => None,
        });
        if self.dot { outcome.with("dot", json!(text)) } else { outcome }
    }
}
