//! What a power cut can leave.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::disk::{Data, Id, Inode, apply};
use super::{Profile, Search, SimDisk};

/// Unsynced data may turn out whole, empty, zeros, cut short, or garbage that is too long.
const FATES: usize = 5;

impl SimDisk {
    /// The disks that a power cut could leave now: all of them, or as many as `search` allows.
    pub(super) fn power_cuts(&self, search: &mut Search) -> Vec<Self> {
        if self.profile == Profile::Browser {
            return Vec::new();
        }
        let pending: Vec<_> = (0..self.log.len()).filter(|at| !self.log[*at].durable).collect();
        let mut disks = Vec::new();
        for survives in search.choices(&vec![2; pending.len()]) {
            let mut disk = self.clone();
            for (at, change) in std::mem::take(&mut disk.log).iter().enumerate() {
                if change.durable || pending.binary_search(&at).is_ok_and(|nth| survives[nth] == 1) {
                    apply(&mut disk.inodes, self.profile, change, true);
                }
            }
            for inode in &mut disk.inodes {
                if let Inode::Folder { live, base } = inode {
                    *live = base.clone();
                }
            }
            let mut unsynced = Vec::new();
            disk.visit(0, &mut |_, id, inode| {
                unsynced.extend(
                    matches!(inode, Inode::File { data: Data::Cached | Data::Dropped, .. }).then_some(id),
                )
            });
            for fates in search.fates(&vec![FATES; unsynced.len()]) {
                let mut disk = disk.clone();
                for (id, fate) in unsynced.iter().zip(fates) {
                    let Inode::File { bytes, data } = &mut disk.inodes[*id] else { continue };
                    *data = Data::Durable;
                    *bytes = match fate {
                        0 => continue,
                        1 => Vec::new().into(),
                        2 => vec![0; bytes.len()].into(),
                        3 => bytes.slice(..bytes.len() / 2),
                        _ => vec![0xA5; bytes.len() + 3].into(),
                    };
                }
                disks.push(disk);
            }
        }
        disks
    }

    fn visit(&self, folder: Id, visit: &mut impl FnMut(&str, Id, &Inode)) {
        for (name, id) in self.entries(folder).into_iter().flat_map(|entries| entries.iter()) {
            visit(name, *id, &self.inodes[*id]);
            self.visit(*id, visit);
            visit("..", 0, &self.inodes[0]);
        }
    }

    /// Equal for two disks that nothing can tell apart, now or after a power cut.
    pub(super) fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        // Inodes are numbered as they are met, so that the order in which they were made does not matter.
        let mut met = Vec::new();
        let mut hash = |name: &str, id: Id, inode: &Inode| {
            let known = met.iter().position(|seen| *seen == id);
            (name, known).hash(&mut hasher);
            if known.is_none() {
                met.push(id);
                if let Inode::File { bytes, data } = inode {
                    (bytes, data).hash(&mut hasher);
                }
            }
        };
        self.visit(0, &mut hash);
        for change in &self.log {
            hash(
                if change.durable { "durable" } else { "pending" },
                change.inode,
                &self.inodes[change.inode],
            );
            for (folder, name) in change.removes.iter().chain(&change.adds) {
                hash(name, *folder, &self.inodes[*folder]);
                let Inode::Folder { base, .. } = &self.inodes[*folder] else { continue };
                base.get(name).into_iter().for_each(|id| hash("was", *id, &self.inodes[*id]));
            }
        }
        hasher.finish()
    }
}
