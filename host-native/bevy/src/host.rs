//! Runs a job of Scenekeep's on an asset source. Every file that it reads becomes a dependency, so changing one reloads the level.

use std::collections::BTreeSet;
use std::path::PathBuf;

use bevy::asset::io::{AssetReaderError, ErasedAssetReader};
use bevy::asset::{AssetPath, LoadContext, ReadAssetBytesError};
use bevy::tasks::futures_lite::StreamExt;
use scenekeep::HostPath;
use scenekeep::job::{
    Answer, Entry, EntryKind, Failure, FailureKind, Host, MemoryHost, Metadata, Reply, Request, Step,
};

/// The folder that the job sees the source as.
pub const TOP: &str = "/assets";

pub struct SourceHost<'a, 'context> {
    reader: &'a dyn ErasedAssetReader,
    context: &'a mut LoadContext<'context>,
    /// The files that have been read. A source has no sizes or ranges, so each is read once, whole.
    files: MemoryHost,
}

impl<'a, 'context> SourceHost<'a, 'context> {
    /// `level` is the file that is being loaded. Reading it again would make it its own dependency, which Bevy follows for ever.
    pub fn new(
        reader: &'a dyn ErasedAssetReader,
        context: &'a mut LoadContext<'context>,
        level: (&HostPath, Vec<u8>),
    ) -> Self {
        Self { reader, context, files: MemoryHost::from_iter([(level.0.as_str(), level.1)]) }
    }

    pub async fn run<T>(&mut self, mut step: Step<T>) -> T {
        loop {
            let job = match step {
                Step::Done(result) => return result,
                Step::Wait(job) => job,
            };
            let mut replies = Vec::new();
            for request in job.requests().to_vec() {
                replies.push(self.answer(&request).await);
            }
            step = job.resume(replies);
        }
    }

    async fn answer(&mut self, request: &Request) -> Reply {
        match request {
            Request::List(folder) => return self.list(folder).await.map(Answer::Entries),
            Request::Inspect(path) if self.is_folder(path).await => {
                return Ok(Answer::Metadata(Metadata::new(EntryKind::Folder, 0)));
            }
            Request::Locate(path) => return Ok(Answer::Path(path.clone())),
            Request::Inspect(path) | Request::Digest(path) | Request::Read { path, .. } => {
                self.fetch(path).await?
            }
            _ => {}
        }
        self.files.perform(std::slice::from_ref(request)).remove(0)
    }

    /// Whether `folder` has a descriptor or a manifest.
    pub async fn has_root_file(&mut self, folder: &HostPath) -> bool {
        self.fetch(&folder.join("scenekeep.json")).await.is_ok()
            || self.fetch(&folder.join("scenekeep-manifest.json")).await.is_ok()
    }

    async fn is_folder(&self, path: &HostPath) -> bool {
        let Ok(path) = in_source(path) else { return false };
        self.reader.is_directory(&path).await.unwrap_or(false)
    }

    async fn list(&self, folder: &HostPath) -> Result<Vec<Entry>, Failure> {
        let folder = in_source(folder)?;
        let paths: BTreeSet<_> = self.reader.read_directory(&folder).await.map_err(failure)?.collect().await;
        let mut entries = Vec::new();
        for path in paths {
            let is_folder = self.reader.is_directory(&path).await.unwrap_or(false);
            let kind = if is_folder { EntryKind::Folder } else { EntryKind::File };
            entries
                .extend(path.file_name().and_then(|name| name.to_str()).map(|name| Entry::new(name, kind)));
        }
        Ok(entries)
    }

    async fn fetch(&mut self, file: &HostPath) -> Result<(), Failure> {
        if self.files.get(file.as_str()).is_none() {
            let path = AssetPath::from_path_buf(in_source(file)?)
                .with_source(self.context.path().source().clone_owned());
            let bytes = self.context.read_asset_bytes(path).await.map_err(|error| match error {
                ReadAssetBytesError::AssetReaderError(error) => failure(error),
                other => Failure::new(FailureKind::Other, other.to_string()),
            })?;
            self.files.insert(file.as_str(), bytes);
        }
        Ok(())
    }
}

/// A project's own state is no asset. While an editor saves, it would only say that the files are changing.
fn in_source(path: &HostPath) -> Result<PathBuf, Failure> {
    let inside =
        path.inside(&HostPath::new(TOP)).filter(|path| path.steps().all(|name| name != ".scenekeep"));
    Ok(inside.ok_or(FailureKind::NotFound)?.as_str().into())
}

fn failure(error: AssetReaderError) -> Failure {
    match error {
        AssetReaderError::NotFound(_) => FailureKind::NotFound.into(),
        other => Failure::new(FailureKind::Other, other.to_string()),
    }
}
