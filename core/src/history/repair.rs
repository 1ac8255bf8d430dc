//! Restores documents that can't be read from their newest good versions.

use std::collections::{BTreeMap, BTreeSet};

use bytes::Bytes;
use serde::Serialize;

use crate::check::CheckReport;
use crate::document::{Document, Header, Kind};
use crate::graph::{Finder, Options, Purpose, Root, read_whole};
use crate::hash::Digest;
use crate::job::{Io, Part, Step};
use crate::json::{Place, Tree, is_damage};
use crate::path::{HostPath, ProjectPath, fold, has_suffix};
use crate::problem::{Code, Problem, Severity};
use crate::project::rewrite_earlier_versions;
use crate::reference::{Finding, ResourceId};
use crate::save::{
    EarlierVersions, FileChange, ReadLock, SaveError, SavePlan, Version, VersionSource, commit, id_of,
    may_have_id,
};
use crate::time::{Moment, Time};
use crate::workspace::adopt_plans;

/// A document that was damaged and has been restored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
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
    /// The check of the folder that ended the repair. It is empty if only some files were asked for and none was restored.
    pub check: CheckReport,
}

/// Restores each unreadable document at or below `folder` from its newest good version, sets the damaged file aside, and
/// checks the folder. That version is the last one saved, one in a checkpoint, or the backup.
///
/// With `only`, it looks at just those files. A newer format or a git conflict is not damage.
///
/// ```
/// use scenekeep_core::job::MemoryHost;
/// use scenekeep_core::{Entropy, HostPath, Moment, Options, Time, history};
///
/// let good = r#"{"format": "scenekeep.sound", "version": 1, "id": "af3c4e4b-111a-4005-a514-2dc66d9d8b88"}"#;
/// let mut host = MemoryHost::from_iter([("/game/bell.sound", &good[..30]), ("/game/bell.sound.bak", good)]);
/// let moment = Moment { time: Time(0), entropy: Entropy([7; 16]) };
/// let repaired = history::repair(HostPath::new("/game"), None, Options::default(), moment).run(&mut host)?;
/// assert_eq!(repaired.restored[0].set_aside.as_str(), "bell.sound.corrupt");
/// assert_eq!(host.get("/game/bell.sound").unwrap(), good);
/// # Ok::<(), scenekeep_core::save::SaveError>(())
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
                None => finder.documents(&io, &root, &root.location.place(&io, &folder).await?).await?,
            };
            let (plan, Repaired { restored, problems, .. }) =
                plan_repair(&io, &root, &mut finder, paths, moment).await?;
            lock.release(&io).await;
            commit(&io, plan, moment.derive(round)).await?;
            let again = restored.iter().any(|document| document.path == root.descriptor_path);
            repaired.restored.extend(restored);
            if !again || round > 0 {
                if only.is_none() || !repaired.restored.is_empty() {
                    repaired.check = io.run(crate::check::check(folder, options)).await;
                }
                return Ok(Repaired { problems, ..repaired });
            }
            round += 1;
        }
    })
}

async fn plan_repair(
    io: &Io,
    root: &Root,
    finder: &mut Finder,
    paths: Vec<ProjectPath>,
    moment: Moment,
) -> Result<(SavePlan, Repaired), Problem> {
    let mut damaged = BTreeMap::new();
    for path in paths {
        io.check_cancelled()?;
        let Ok(found) = finder.find(io, &path).await else { continue };
        let Ok(bytes) = read_whole(io, root.location.folder.at(&found), &root.rules.limits).await else {
            continue;
        };
        if Tree::parse(&*bytes).is_err_and(|problem| problem.code == Code::Malformed && is_damage(&bytes)) {
            damaged.insert(found, bytes);
        }
    }
    let (mut plan, mut repaired) = (SavePlan::new(root.location.folder.clone()), Repaired::default());
    if damaged.is_empty() {
        return Ok((plan, repaired));
    }

    let mut versions = EarlierVersions::of(io, root, &Vec::from_iter(damaged.keys())).await;
    let (mut chosen, mut ids) = (Vec::new(), None);
    for (path, damaged_bytes) in &damaged {
        io.check_cancelled()?;
        let (mut good, mut first_reason) = (None, None);
        for version in versions.newest_first(finder, path).await {
            let verdict = match version.read(io, root).await {
                Some(bytes) => check_version_fits(io, root, finder, path, damaged_bytes, &bytes, &mut ids)
                    .await
                    .map(|()| bytes),
                None => Err("can't be read"),
            };
            match verdict {
                Ok(bytes) => {
                    good = Some((path, version, bytes));
                    break;
                }
                Err(reason) => {
                    _ = first_reason.get_or_insert_with(|| format!("{} {reason}", describe(&version.source)))
                }
            }
        }
        if good.is_none() {
            let reason =
                first_reason.unwrap_or_else(|| "it has no backup, and no checkpoint holds it".into());
            let message = format!("the file is damaged and is left alone, because {reason}");
            let hint = "Restore it from version control.";
            repaired.problems.push(Problem::new(Severity::Note, Code::Corrupt, message, hint).in_file(path));
        }
        chosen.extend(good);
    }

    let mut by_epoch: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
    for (_, version, bytes) in
        chosen.iter().filter(|(_, version, _)| !versions.moves_since(version.epoch).is_empty())
    {
        by_epoch.entry(version.epoch).or_default().insert(version.path.clone(), bytes.clone());
    }
    let mut with_plans = root.clone();
    if !by_epoch.is_empty() {
        // A plan may be among the damaged files, and then only its own providers are missed.
        _ = adopt_plans(io, &mut with_plans, finder).await;
    }
    for (epoch, documents) in &mut by_epoch {
        *documents =
            rewrite_earlier_versions(io, with_plans.clone(), documents, versions.moves_since(*epoch)).await?;
    }

    for (path, version, bytes) in chosen {
        let rewritten =
            by_epoch.get_mut(&version.epoch).and_then(|documents| documents.remove(&version.path));
        let (damaged_bytes, set_aside) = (damaged[path].clone(), quarantine_path(io, root, path).await?);
        let message = format!(
            "{} was damaged and has been restored from {}{}, without {}. The damaged file is kept as {}.",
            path.name(),
            describe(&version.source),
            age(&version, moment),
            match version.source {
                VersionSource::LastSaved => "what other programs have changed since",
                _ => "the edits saved since",
            },
            set_aside.name()
        );
        let content = vec![Part::Bytes(rewritten.unwrap_or(bytes))];
        plan.changes.push(FileChange::Replace {
            path: path.clone(),
            old: Digest::of(&damaged_bytes),
            content,
        });
        plan.changes
            .push(FileChange::Create { path: set_aside.clone(), content: vec![Part::Bytes(damaged_bytes)] });
        repaired.restored.push(Restored { path: path.clone(), set_aside, message });
    }
    Ok((plan, repaired))
}

fn describe(source: &VersionSource) -> String {
    match source {
        VersionSource::LastSaved => "its last save".into(),
        VersionSource::Checkpoint(name) => format!("its copy in the checkpoint `{name}`"),
        VersionSource::Backup => "its backup".into(),
        VersionSource::Deleted(_) => "a deleted copy".into(),
    }
}

/// Says why `bytes` won't do in place of the damaged document, if they won't. `ids` caches those of the sound documents.
async fn check_version_fits(
    io: &Io,
    root: &Root,
    finder: &mut Finder,
    path: &ProjectPath,
    damaged: &[u8],
    bytes: &Bytes,
    ids: &mut Option<BTreeSet<ResourceId>>,
) -> Result<(), &'static str> {
    let document = Document::parse(path, &**bytes, &root.rules.providers).map_err(|_| "is damaged too")?;

    // An error in one field can be fixed in the editor. One in what the file is, can't.
    let is_foreign = |(finding, place): &(Finding, Place)| {
        matches!(finding, Finding::Problem(problem) if problem.is_error())
            && place.pointer.steps().first().is_none_or(|key| ["format", "version"].contains(&&**key))
    };
    let id = id_of(document.value());
    let is_own_kind = Kind::ALL.iter().filter(|kind| has_suffix(path.name(), kind.suffix())).all(|kind| {
        document.kind() == Some(*kind)
            || document
                .header()
                .format()
                .is_some_and(|format| String::from_utf8_lossy(damaged).contains(&*format))
    });
    if document.places(|_| true).iter().any(is_foreign)
        || !is_own_kind
        || id.is_some_and(|id| !may_have_id(damaged, &id))
    {
        return Err("is some other document, or one that this version can't read");
    }
    // A damaged file that shows no id could be any document, and a backup may have outlived a move.
    let unproven = document
        .header()
        .id()
        .filter(|id| !String::from_utf8_lossy(damaged).to_ascii_lowercase().contains(&id.to_string()));
    if let Some(id) = unproven {
        if ids.is_none() {
            let ids = ids.insert(BTreeSet::new());
            for other in finder.documents(io, root, &ProjectPath::root()).await.unwrap_or_default() {
                let tree = read_whole(io, root.location.folder.at(&other), &root.rules.limits)
                    .await
                    .and_then(Tree::parse);
                ids.extend(tree.ok().and_then(|tree| Header::new(tree.root()).id()));
            }
        }
        if ids.as_ref().is_some_and(|ids| ids.contains(&id)) {
            return Err("is of a document that now lies elsewhere");
        }
    }
    Ok(())
}

/// A version's age, in words that follow its description.
fn age(version: &Version, moment: Moment) -> String {
    let age = moment.time.since(version.time).filter(|_| version.time > Time(0));
    match age.map(|age| age.as_secs() / 60) {
        None => String::new(),
        Some(..2) => " of a moment ago".into(),
        Some(minutes @ ..120) => format!(" of {minutes} minutes ago"),
        Some(minutes @ ..2880) => format!(" of {} hours ago", minutes / 60),
        Some(minutes) => format!(" of {} days ago", minutes / 1440),
    }
}

/// `NAME.corrupt`, or the first of `NAME.2.corrupt` and so on that is free.
async fn quarantine_path(io: &Io, root: &Root, path: &ProjectPath) -> Result<ProjectPath, Problem> {
    let entries = io
        .list(vec![root.location.folder.at(&path.folder())])
        .await
        .remove(0)
        .map_err(|failure| failure.problem("list the folder", path.folder()))?;
    let taken: BTreeSet<_> = entries.iter().map(|entry| fold(&entry.name)).collect();
    let mut names = [String::new()]
        .into_iter()
        .chain((2..).map(|number| format!(".{number}")))
        .map(|number| format!("{}{number}.corrupt", path.name()));
    Ok(path.folder().child(&names.find(|name| !taken.contains(&fold(name))).unwrap_or_default()))
}
