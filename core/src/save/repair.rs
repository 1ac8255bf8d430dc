//! Restores documents that can't be read from their backups.

use std::collections::BTreeSet;

use bytes::Bytes;
use serde::Serialize;

use super::backup::{backup_of, id_of, may_have_id};
use super::{FileChange, ReadLock, SaveError, SavePlan, commit};
use crate::document::{Document, Header};
use crate::graph::{Finder, Options, Purpose, Question, Root, read_whole};
use crate::hash::Digest;
use crate::job::{Io, Part, Step};
use crate::json::{Tree, is_damage};
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Code, Problem, Severity};
use crate::reference::Finding;
use crate::time::Moment;

/// A document that was damaged and has been restored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Restored {
    /// The document.
    pub path: ProjectPath,
    /// Where the damaged file is now.
    pub set_aside: ProjectPath,
    /// What happened, in words fit for a toast.
    pub message: String,
}

/// What a repair did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Repaired {
    /// The documents that were restored, as one commit.
    pub restored: Vec<Restored>,
    /// A note on each damaged document that was left alone, with the reason.
    pub problems: Vec<Problem>,
}

/// Restores each unreadable document at or below `folder` that has a good backup, and sets the damaged file aside.
/// With `only`, it looks at just those files. A newer format or a git conflict is not damage.
///
/// ```
/// use scenekeep_core::job::MemoryHost;
/// use scenekeep_core::{Entropy, HostPath, Moment, Options, Time, save};
///
/// let good = r#"{"format": "scenekeep.sound", "version": 1, "id": "af3c4e4b-111a-4005-a514-2dc66d9d8b88"}"#;
/// let mut host = MemoryHost::from_iter([("/game/bell.sound", &good[..30]), ("/game/bell.sound.bak", good)]);
/// let moment = Moment { time: Time(0), entropy: Entropy([7; 16]) };
/// let repaired = save::repair(HostPath::new("/game"), None, Options::default(), moment).run(&mut host)?;
/// assert_eq!(repaired.restored[0].set_aside.as_str(), "bell.sound.corrupt");
/// assert_eq!(host.get("/game/bell.sound").unwrap(), good);
/// # Ok::<(), save::SaveError>(())
/// ```
pub fn repair(
    folder: HostPath,
    only: Option<Vec<ProjectPath>>,
    options: Options,
    moment: Moment,
) -> Step<Result<Repaired, SaveError>> {
    Step::start(async move |io| {
        let top = Root::of_folder(&io, folder.clone(), &options).await?;
        let (mut repaired, mut round) = (Repaired::default(), 0);
        // A damaged descriptor hides the providers that say what else is a document, so it takes a second round.
        loop {
            let lock = ReadLock::take(&io, &top).await?;
            let root = Root::open(&io, top.clone(), &options).await?;
            let mut finder = Finder::new(&root, Purpose::Edit);
            let paths = match &only {
                Some(paths) => paths.clone(),
                None => finder.documents(&io, &root, &root.place(&io, &folder).await?).await?,
            };
            let (plan, Repaired { restored, problems }) =
                plan(&io, &root, &mut finder, paths, moment).await?;
            lock.release(&io).await;
            commit(&io, plan, moment.derive(round)).await?;
            let again = restored.iter().any(|it| it.path == root.descriptor_path);
            repaired.restored.extend(restored);
            if !again || round > 0 {
                return Ok(Repaired { problems, ..repaired });
            }
            round += 1;
        }
    })
}

async fn plan(
    io: &Io,
    root: &Root,
    finder: &mut Finder,
    paths: Vec<ProjectPath>,
    moment: Moment,
) -> Result<(SavePlan, Repaired), Problem> {
    let (mut plan, mut repaired) = (SavePlan::new(root.folder.clone()), Repaired::default());
    for path in paths {
        io.go_on()?;
        let Ok(found) = finder.find(io, &path).await else { continue };
        let Ok(damaged) = read_whole(io, root.folder.at(&found), &root.limits).await else { continue };
        if !Tree::parse(&*damaged)
            .is_err_and(|problem| problem.code == Code::Malformed && is_damage(&damaged))
        {
            continue;
        }
        let (backup, age) = match good_backup(io, root, finder, &found, &damaged, moment).await {
            Ok(good) => good,
            Err(reason) => {
                let message = format!("the file is damaged and is left alone, because {reason}");
                let hint = "Restore it from a checkpoint or from version control.";
                repaired
                    .problems
                    .push(Problem::new(Severity::Note, Code::Corrupt, message, hint).in_file(&found));
                continue;
            }
        };
        let set_aside = vacant(io, root, &found).await?;
        let message = format!(
            "{} was damaged and has been restored from its backup{age}, without the edits saved since. The damaged file is kept as {}.",
            found.name(),
            set_aside.name()
        );
        plan.changes.push(FileChange::Replace {
            path: found.clone(),
            old: Digest::of(&damaged),
            content: Part::Bytes(backup),
        });
        plan.changes.push(FileChange::Create { path: set_aside.clone(), content: Part::Bytes(damaged) });
        repaired.restored.push(Restored { path: found, set_aside, message });
    }
    Ok((plan, repaired))
}

/// The backup's bytes and its age in words, or why it won't do.
async fn good_backup(
    io: &Io,
    root: &Root,
    finder: &mut Finder,
    path: &ProjectPath,
    damaged: &[u8],
    moment: Moment,
) -> Result<(Bytes, String), &'static str> {
    let link = finder.resolve(io, &[Question::listed(backup_of(path).as_str())]).await.remove(0);
    let file = root.folder.at(&link.target.ok_or("it has no backup")?);
    let bytes = read_whole(io, file.clone(), &root.limits).await.map_err(|_| "its backup can't be read")?;
    let document =
        Document::parse(path, &*bytes, &root.providers).map_err(|_| "its backup is damaged too")?;

    // A fault in one field can be mended in the editor. One in what the file is, can't.
    let is_foreign = |(finding, place): &(Finding, crate::json::Place)| {
        matches!(finding, Finding::Fault(it) if it.is_error())
            && place.pointer.steps().first().is_none_or(|key| ["format", "version"].contains(&&**key))
    };
    let id = id_of(document.value());
    let is_own_kind = crate::document::Kind::ALL
        .iter()
        .filter(|kind| crate::path::has_suffix(path.name(), kind.suffix()))
        .all(|kind| {
            document.kind() == Some(*kind)
                || document
                    .header()
                    .format()
                    .is_some_and(|it| String::from_utf8_lossy(damaged).contains(&*it))
        });
    if document.places(|_| true).iter().any(is_foreign)
        || !is_own_kind
        || id.is_some_and(|id| !may_have_id(damaged, &id))
    {
        return Err("its backup is some other document, or one that this version can't read");
    }
    // A wreck that shows no id could be any document, and a backup may have outlived a move.
    let unproven = document
        .header()
        .id()
        .filter(|id| !String::from_utf8_lossy(damaged).to_ascii_lowercase().contains(&id.to_string()));
    if let Some(id) = unproven {
        for other in finder.documents(io, root, &ProjectPath::root()).await.unwrap_or_default() {
            let tree = read_whole(io, root.folder.at(&other), &root.limits).await.and_then(Tree::parse);
            if tree.is_ok_and(|tree| Header::new(tree.root()).id() == Some(id)) {
                return Err("its backup is of a document that now lies elsewhere");
            }
        }
    }
    let taken = io.follow(vec![file]).await.remove(0).ok().map(|(_, metadata)| metadata.modified);
    let minutes = taken
        .filter(|time| time.0 > 0)
        .and_then(|time| moment.time.since(time))
        .map(|age| age.as_secs() / 60);
    let age = match minutes {
        None => String::new(),
        Some(..2) => " of a moment ago".into(),
        Some(minutes @ ..120) => format!(" of {minutes} minutes ago"),
        Some(minutes @ ..2880) => format!(" of {} hours ago", minutes / 60),
        Some(minutes) => format!(" of {} days ago", minutes / 1440),
    };
    Ok((bytes, age))
}

/// `NAME.corrupt`, or the first of `NAME.2.corrupt` and so on that is free.
async fn vacant(io: &Io, root: &Root, path: &ProjectPath) -> Result<ProjectPath, Problem> {
    let entries = io
        .list(vec![root.folder.at(&path.folder())])
        .await
        .remove(0)
        .map_err(|it| it.problem("list the folder", path.folder()))?;
    let taken: BTreeSet<_> = entries.iter().map(|entry| crate::path::fold(&entry.name)).collect();
    let mut names = [String::new()]
        .into_iter()
        .chain((2..).map(|number| format!(".{number}")))
        .map(|it| format!("{}{it}.corrupt", path.name()));
    Ok(path.folder().child(&names.find(|name| !taken.contains(&crate::path::fold(name))).unwrap_or_default()))
}
