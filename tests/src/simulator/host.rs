//! The simulated disk's answers to requests, and what a request leaves behind when it fails.

use scenekeep::job::FailureKind::{Exists, Unsupported};
use scenekeep::job::{Answer, Entry, EntryKind, FailureKind, Host, Metadata, Part, Reply, Request, Summary};
use scenekeep::{Bytes, HostPath};

use super::SimDisk;
use super::disk::{Change, Data, Id, Inode};

impl SimDisk {
    fn kind(&self, id: Id) -> EntryKind {
        if self.entries(id).is_ok() { EntryKind::Folder } else { EntryKind::File }
    }

    fn slice(&self, path: &HostPath, range: &std::ops::Range<u64>) -> Result<Bytes, FailureKind> {
        let bytes = self.bytes(self.find(path)?)?;
        let end = range.end.min(bytes.len() as u64);
        Ok(bytes.slice(range.start.min(end) as usize..end as usize))
    }

    fn content(&self, parts: &[Part]) -> Result<Bytes, FailureKind> {
        let piece = |part: &Part| match part {
            Part::Bytes(bytes) => Ok(bytes.clone()),
            Part::File { path, range } => self.slice(path, range),
        };
        Ok(parts.iter().map(piece).collect::<Result<Vec<_>, _>>()?.concat().into())
    }

    fn append(&mut self, path: &HostPath, more: &[u8]) -> Result<(), FailureKind> {
        let id = self.find(path)?;
        let Inode::File { bytes, data } = &mut self.inodes[id] else { return Err(FailureKind::WrongKind) };
        *bytes = [bytes, more].concat().into();
        if *data == Data::Durable {
            *data = Data::Cached;
        }
        Ok(())
    }

    /// Sets what becomes of the cached data of one file, or of all.
    fn flush(&mut self, only: Option<Id>, result: Data) {
        for (id, inode) in self.inodes.iter_mut().enumerate() {
            if let Inode::File { data: data @ Data::Cached, .. } = inode
                && only.is_none_or(|only| only == id)
            {
                *data = result;
            }
        }
    }

    fn make_durable(&mut self, only: Option<Id>) {
        self.log
            .iter_mut()
            .filter(|change| only.is_none_or(|folder| folder == change.folder()))
            .for_each(|change| change.durable = true);
        self.compact();
    }

    /// Lets the system write everything out in its own time.
    pub fn quiesce(&mut self) {
        self.flush(None, Data::Durable);
        self.make_durable(None);
    }

    fn rename(&mut self, from: &HostPath, to: &HostPath, replace: bool) -> Result<(), FailureKind> {
        let (source, destination) = (self.parent(from)?, self.parent(to)?);
        let (name, inode) = self.entry(source, from.name())?;
        if self.kind(inode) == EntryKind::Folder && !self.profile.abilities().rename_folders {
            return Err(Unsupported);
        }
        if let Ok((_, other)) = self.entry(destination, to.name())
            && !(replace && (other == inode || self.kind(other) == EntryKind::File))
        {
            return Err(Exists);
        }
        if self.profile == super::Profile::Stubborn
            && self.entry(destination, to.name()).is_ok_and(|(_, existing)| existing == inode)
        {
            return Ok(());
        }
        let adds = Some((destination, to.name().into()));
        self.record(Change { inode, removes: vec![(source, name.clone())], adds, durable: false });
        Ok(())
    }

    pub(super) fn answer(&mut self, request: &Request) -> Result<Answer, FailureKind> {
        let can = self.profile.abilities();
        match request {
            Request::Abilities => return Ok(Answer::Abilities(can)),
            Request::List(path) => {
                // Backwards, since the core may rely on no order.
                let entries = self.entries(self.find(path)?)?.iter().rev();
                return Ok(Answer::Entries(
                    entries.map(|(name, id)| Entry::new(name, self.kind(*id))).collect(),
                ));
            }
            Request::Inspect(path) => {
                let id = self.find(path)?;
                let size = self.bytes(id).map_or(0, |bytes| bytes.len() as u64);
                return Ok(Answer::Metadata(Metadata::new(self.kind(id), size)));
            }
            Request::Locate(path) => return self.find(path).map(|_| Answer::Path(path.clone())),
            Request::Read { path, range } => {
                return Ok(Answer::Bytes {
                    bytes: self.slice(path, range)?,
                    size: self.bytes(self.find(path)?)?.len() as u64,
                });
            }
            Request::Digest(path) => return Ok(Answer::Summary(Summary::of(self.bytes(self.find(path)?)?))),
            Request::Write { path, parts, like } => {
                like.as_ref().map(|like| self.find(like)).transpose()?;
                let bytes = self.content(parts)?;
                return self.create(path, Some(bytes.clone())).map(|_| Answer::Summary(Summary::of(&bytes)));
            }
            Request::Append { path, pieces } => self.append(path, &pieces.concat())?,
            Request::Link { from, to } if can.links => self.link(to, self.find(from)?)?,
            Request::Rename { from, to, replace } => self.rename(from, to, *replace)?,
            Request::Remove(path) => {
                self.bytes(self.find(path)?).map(drop).and_then(|()| self.unlink(path))?
            }
            Request::MakeFolder(path) => self.create(path, None).map(drop)?,
            Request::RemoveFolder(path) if !self.entries(self.find(path)?)?.is_empty() => return Err(Exists),
            Request::RemoveFolder(path) => self.unlink(path)?,
            Request::SyncFile(path) => self.flush(Some(self.find(path)?), Data::Durable),
            Request::SyncFolder(path) if can.sync_folders => self.make_durable(Some(self.find(path)?)),
            Request::SyncVolume(_) if can.sync_volume => self.quiesce(),
            Request::Lock { path, exclusive: true } if self.find(path).is_err() => {
                let id = self.create(path, Some(Bytes::new()))?;
                self.flush(Some(id), Data::Durable);
            }
            Request::Lock { path, .. } => self.find(path).map(drop)?,
            // No time is kept, so every backup is due.
            Request::Unlock(_) | Request::SetModified { .. } => {}
            _ => return Err(Unsupported),
        }
        Ok(Answer::Done)
    }

    /// Leaves the worst that a request which fails, or is cut short, can leave: half a file, or data that is dropped.
    pub(super) fn botch(&mut self, request: &Request) {
        match request {
            Request::Write { path, parts, .. } => {
                _ = self
                    .content(parts)
                    .and_then(|bytes| self.create(path, Some(bytes.slice(..bytes.len() / 2))));
            }
            Request::Append { path, pieces } => {
                let bytes = pieces.concat();
                _ = self.append(path, &bytes[..bytes.len() / 2]);
            }
            Request::SyncFile(path) => {
                self.find(path).into_iter().for_each(|id| self.flush(Some(id), Data::Dropped))
            }
            Request::SyncVolume(_) => self.flush(None, Data::Dropped),
            _ => {}
        }
    }
}

impl Host for SimDisk {
    /// Works backwards through the batch, since the core may rely on no order.
    fn perform(&mut self, requests: &[Request]) -> Vec<Reply> {
        let mut replies: Vec<_> = requests.iter().rev().map(|request| Ok(self.answer(request)?)).collect();
        replies.reverse();
        replies
    }

    fn release(&mut self) {}
}
