//! Writing copies of a project's files into the state folder: under a temporary name, and then renamed.

use super::outcome::conflict;
use super::store::Store;
use crate::hash::Digest;
use crate::job::{AccessRule, Answer, Failure, Part, Reply, Request};
use crate::path::{HostPath, ProjectPath};
use crate::problem::Problem;

/// A file to write in the state folder, with the content of a project's file.
pub(super) struct PrivateCopy {
    pub path: HostPath,
    pub parts: Vec<Part>,
    /// The file whose permissions it takes.
    pub like: HostPath,
    /// The restricted folders above that file.
    pub within: Vec<HostPath>,
    /// The project's file that it is a copy of, and the digest that it must turn out to have.
    pub expected: Option<(ProjectPath, Digest)>,
}

/// Whether copies must survive a power cut.
#[derive(Clone, Copy)]
pub(super) enum Durability<'a> {
    /// Nothing is synced, and each copy that can be written is kept.
    BestEffort,
    /// None is named until all are durable. Then their names are synced in this folder, and those above it.
    SyncedIn(&'a ProjectPath),
}

/// Writes each copy as one of `temporaries` and then renames it, so that a kill never spoils an earlier one.
pub(super) async fn publish_copies(
    store: &Store<'_>,
    copies: &[PrivateCopy],
    temporaries: &[HostPath],
    durability: Durability<'_>,
) -> Result<(), Problem> {
    let published = write_and_rename(store, copies, temporaries, durability).await;
    if published.is_err() {
        store.io.batch(temporaries.iter().cloned().map(Request::Remove).collect()).await;
    }
    published
}

async fn write_and_rename(
    store: &Store<'_>,
    copies: &[PrivateCopy],
    temporaries: &[HostPath],
    durability: Durability<'_>,
) -> Result<(), Problem> {
    let failed = |failure: Failure| match durability {
        Durability::SyncedIn(folder) => failure.problem("store the checkpoint", folder),
        Durability::BestEffort => failure.problem("store the copy", store.relative(&store.state)),
    };
    let replies = write_copies(store, copies, temporaries).await;
    let (mut renames, mut written) = (Vec::new(), Ok(()));
    for ((copy, temporary), reply) in copies.iter().zip(temporaries).zip(replies) {
        match (reply, &copy.expected) {
            (Err(failure), _) => written = written.and(Err(failed(failure))),
            (Ok(answer), Some((path, digest))) if !matches!(answer, Answer::Summary(summary) if summary.digest == *digest) =>
            {
                written = written.and(Err(conflict(path, false)));
            }
            _ => renames.push(Request::replace(temporary.clone(), copy.path.clone())),
        }
    }
    if let Durability::SyncedIn(_) = durability {
        written.clone()?;
        store.sync(temporaries.to_vec(), Vec::new()).await?;
    }
    store.io.all(renames, &[]).await.map_err(|(_, failure)| failed(failure))?;
    if let Durability::SyncedIn(folder) = durability {
        store.sync(Vec::new(), vec![store.root.at(folder), store.state.clone(), store.root.clone()]).await?;
    }
    written
}

/// Writes each copy as one of `temporaries`, and returns the reply to each write.
///
/// Permissions are narrowed on an empty file, which the copy is then made like. Narrowing the copy itself would be
/// too late for whoever had already opened it.
async fn write_copies(store: &Store<'_>, copies: &[PrivateCopy], temporaries: &[HostPath]) -> Vec<Reply> {
    let (mut makes, mut narrowings, mut writes, mut removals) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (copy, temporary) in copies.iter().zip(temporaries) {
        let mut like = copy.like.clone();
        if !copy.within.is_empty() {
            let template = HostPath::new(&format!("{temporary}.like.partial"));
            makes.push(Request::Write { path: template.clone(), parts: Vec::new(), like: Some(like) });
            narrowings.push(Request::SetAccess {
                path: template.clone(),
                rule: AccessRule::Within(copy.within.clone()),
            });
            removals.push(Request::Remove(template.clone()));
            like = template;
        }
        writes.push(Request::Write { path: temporary.clone(), parts: copy.parts.clone(), like: Some(like) });
    }
    let mut prepared = store.io.all(makes, &[]).await;
    if prepared.is_ok() {
        prepared = store.io.all(narrowings, &[]).await;
    }
    let replies = match prepared {
        Ok(()) => store.io.batch(writes).await,
        Err((_, failure)) => vec![Err(failure); copies.len()],
    };
    store.io.batch(removals).await;
    replies
}
