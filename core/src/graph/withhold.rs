//! Keeps a mere string from shipping a file that git ignores, such as a key or a developer's own settings.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::mentions::ignored_by_git;
use super::{Finder, Graph, Node};
use crate::job::Io;
use crate::model::media::is_media_name;
use crate::path::ProjectPath;
use crate::problem::{Code, Problem};
use crate::reference::Role;

impl Graph {
    /// Drops from the closure what git ignores and only a mention or a prefix brings in. It returns a warning for each file that
    /// thereby ships without others, which are not among the `listed` ones.
    ///
    /// Images, sounds and models stay: they are ignored for their size, and hold no secrets.
    pub(crate) async fn withhold_ignored(
        &mut self,
        io: &Io,
        finder: &mut Finder,
        listed: &BTreeSet<ProjectPath>,
    ) -> Vec<Problem> {
        let may_be_secret = |file: &&ProjectPath| {
            let provider = self.root.rules.providers.for_file(file);
            !is_media_name(file.name()) && !provider.is_some_and(|provider| provider.has_sidecars())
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
        let ignored: BTreeSet<_> =
            answers.filter_map(|(file, is_ignored)| is_ignored.then_some(file)).collect();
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
            let first = files.first().filter(|_| self.contains(holder))?;
            let others =
                if files.len() > 1 { format!(" and {} more", files.len() - 1) } else { String::new() };
            let message =
                format!("it may load `{first}`{others}, which git ignores and the export leaves out");
            let hint =
                "If the game needs such a file and it is no secret, commit it, or list it in an export plan.";
            Some(Problem::warning(Code::NotCarried, message, hint).in_file(holder))
        };
        withheld.into_iter().filter_map(warning).collect()
    }

    /// Stops the mentions and prefixes of `holder` from leading to `secrets`, and returns those to which they did.
    fn withhold(&mut self, holder: &ProjectPath, secrets: &BTreeSet<&ProjectPath>) -> Vec<ProjectPath> {
        let (node, mut withheld) = (self.known(holder), BTreeSet::new());
        let mut links = (*node.links).clone();
        for (reference, link) in links.iter_mut().filter(|(reference, _)| reference.role == Role::Mention) {
            if let Some(file) = link.followed(reference).filter(|file| secrets.contains(file)) {
                withheld.insert(file.clone());
                link.unread = true;
            }
        }
        let mut implied = node.implied().to_vec();
        if let Some(project) = self.godot_project(holder) {
            let mut without_prefixes = links.clone();
            without_prefixes.values_mut().for_each(|link| link.prefixes.clear());
            let needed = project.implied(holder, &Node { links: Arc::new(without_prefixes), ..node.clone() });
            withheld.extend(
                implied
                    .extract_if(.., |file| secrets.contains(&*file) && needed.binary_search(file).is_err()),
            );
        }
        self.set_links(holder, Arc::new(links), (!implied.is_empty()).then(|| implied.into()));
        Vec::from_iter(withheld)
    }
}
