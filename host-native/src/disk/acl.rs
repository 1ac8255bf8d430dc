//! A POSIX access control list, in the form in which Linux shows it as an extended attribute.

const VERSION: u32 = 2;

pub(super) const OWNER: u16 = 0x01;
const NAMED_USER: u16 = 0x02;
pub(super) const GROUP: u16 = 0x04;
pub(super) const MASK: u16 = 0x10;
pub(super) const OTHER: u16 = 0x20;

/// The system wants entries in this order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    tag: u16,
    id: u32,
    /// Read, write and execute, as in a mode.
    rights: u16,
}

#[derive(PartialEq, Eq)]
pub(super) struct Acl(Vec<Entry>);

impl Acl {
    /// `bytes` come from the kernel, which has validated them.
    pub fn parse(bytes: &[u8]) -> Self {
        let entries = bytes.get(4..).unwrap_or_default().chunks_exact(8).map(|entry| Entry {
            tag: u16::from_le_bytes([entry[0], entry[1]]),
            rights: u16::from_le_bytes([entry[2], entry[3]]),
            id: u32::from_le_bytes([entry[4], entry[5], entry[6], entry[7]]),
        });
        Self(entries.collect())
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = VERSION.to_le_bytes().to_vec();
        for Entry { tag, id, rights } in &self.0 {
            bytes.extend(tag.to_le_bytes());
            bytes.extend(rights.to_le_bytes());
            bytes.extend(id.to_le_bytes());
        }
        bytes
    }

    pub fn rights(&self, tag: u16) -> Option<u32> {
        self.0.iter().find(|entry| entry.tag == tag).map(|entry| entry.rights.into())
    }

    /// The mode that goes with it.
    pub fn mode(&self) -> u32 {
        let [owner, group, other] =
            [self.rights(OWNER), self.rights(MASK).or(self.rights(GROUP)), self.rights(OTHER)]
                .map(Option::unwrap_or_default);
        owner << 6 | group << 3 | other
    }

    pub fn all_have(&self, right: u32) -> bool {
        self.0.iter().all(|entry| u32::from(entry.rights) & right != 0)
    }

    /// Takes from an entry the rights that the last three bits of `rights` lack.
    pub fn limit(&mut self, tag: u16, rights: u32) {
        for entry in self.0.iter_mut().filter(|entry| entry.tag == tag) {
            entry.rights &= (rights & 7) as u16;
        }
    }

    /// Gives the owner's rights to `uid` by name, within the mask.
    pub fn name_owner(&mut self, uid: u32) {
        if let (Some(rights), Some(_)) = (self.rights(OWNER), self.rights(MASK)) {
            self.0.retain(|entry| (entry.tag, entry.id) != (NAMED_USER, uid));
            self.0.push(Entry { tag: NAMED_USER, id: uid, rights: rights as u16 });
            self.0.sort();
        }
    }
}
