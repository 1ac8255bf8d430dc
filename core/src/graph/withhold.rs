//! Keeps a mere string from shipping a file that git or the descriptor ignores, such as a key or a draft.

use std::collections::{BTreeMap, BTreeSet};

use super::godot::is_script;
use super::mentions::ignored_by_git;
use super::{Finder, Graph, Node};
use crate::job::Io;
use crate::path::ProjectPath;
use crate::problem::{Code, Problem, first_of};
use crate::reference::Role;

impl Graph {
    /// Drops from the closure what is ignored and only a mention or a prefix brings in. It returns a warning for each file that
    /// thereby ships without others, which are not among the `listed` ones.
    pub(crate) async fn withhold_ignored(
        &mut self,
        io: &Io,
        finder: &mut Finder,
        listed: &BTreeSet<ProjectPath>,
    ) -> Vec<Problem> {
        // What Godot imports or generates is the game's, and may be ignored only for its size.
        let may_be_secret = |file: &&ProjectPath| {
            let is_asset =
                |node: &Node| node.godot.is_some() && !node.implied().is_empty() && !is_script(file);
            !self.node(file).is_some_and(is_asset)
        };
        let has_prefixes = |node: &Node| node.links.values().any(|link| !link.prefixes.is_empty());
        let (mut holders, mut asked) = (Vec::new(), BTreeSet::new());
        for (path, node) in self.nodes() {
            let implied = if has_prefixes(node) { node.implied() } else { &[] };
            let mut files = node.mentioned().chain(implied).filter(may_be_secret).peekable();
            if files.peek().is_some() {
                holders.push(path.clone());
                asked.extend(files.chain([path]));
            }
        }
        let asked = Vec::from_iter(asked.into_iter().cloned());
        let answers = asked.iter().zip(ignored_by_git(io, &self.root, finder, &asked).await);
        let ignored = answers.filter(|(file, is_ignored)| *is_ignored || self.root.is_draft(file));
        let ignored: BTreeSet<_> = ignored.map(|(file, _)| file).collect();
        if ignored.is_empty() {
            return Vec::new();
        }
        let secrets: BTreeSet<_> = ignored.iter().copied().filter(may_be_secret).collect();

        // What is ignored and in use, such as an installed add-on, needs its own files.
        holders.retain(|holder| !ignored.contains(holder));
        let withheld: BTreeMap<_, _> =
            holders.iter().map(|holder| (holder, self.withhold(holder, &secrets))).collect();
        self.prune();
        let warning = |(holder, mut files): (&ProjectPath, Vec<ProjectPath>)| {
            files.retain(|file| !self.contains(file) && !listed.contains(file));
            let files = first_of(&files).filter(|_| self.contains(holder))?;
            let message = format!(
                "it may load {files}, which git or the descriptor ignores, so the export leaves that out"
            );
            let hint = "If the game needs such a file and it is no secret, list it in an export plan, or stop ignoring it.";
            Some(Problem::warning(Code::NotCarried, message, hint).in_file(holder))
        };
        withheld.into_iter().filter_map(warning).collect()
    }

    /// Stops the mentions and prefixes of `holder` from leading to `secrets`, and returns those to which they did.
    fn withhold(&mut self, holder: &ProjectPath, secrets: &BTreeSet<&ProjectPath>) -> Vec<ProjectPath> {
        let (node, mut withheld) = (self.known(holder), BTreeSet::new());
        let mut links = node.links.clone();
        for (reference, link) in links.iter_mut().filter(|(reference, _)| reference.role == Role::Mention) {
            if let Some(file) = link.followed(reference).filter(|file| secrets.contains(file)) {
                withheld.insert(file.clone());
                link.unread = true;
            }
        }
        let mut implied = node.implied().to_vec();
        if let Some(project) = self.godot_project(holder) {
            let mut without_prefixes = links.clone();
            without_prefixes.iter_mut().for_each(|(_, link)| link.prefixes.clear());
            let needed = project.implied(holder, &Node { links: without_prefixes, ..node.clone() });
            withheld.extend(
                implied
                    .extract_if(.., |file| secrets.contains(&*file) && needed.binary_search(file).is_err()),
            );
        }
        self.set_links(holder, links, (!implied.is_empty()).then(|| implied.into()));
        Vec::from_iter(withheld)
    }
}
