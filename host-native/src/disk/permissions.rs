//! Modes, owners, POSIX ACLs and extended attributes.
//!
//! Where permissions can't be copied exactly, because the user may not set an owner or a group, they are narrowed.

use std::fs::{File, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::Path;

use rustix::fs::OFlags;
use scenekeep_core::job::{Access, AccessRule};

use super::acl::{Acl, GROUP, MASK, OTHER, OWNER};
use super::platform::native;
use super::xattr::{self, Attributes};

const ACCESS_ACL: &[u8] = b"system.posix_acl_access";
const DEFAULT_ACL: &[u8] = b"system.posix_acl_default";
/// These vouch for one content, so they are not carried over to another.
const CONTENT_BOUND: [&[u8]; 3] = [b"security.capability", b"security.ima", b"security.evm"];

const READ: u32 = 4;
const EXECUTE: u32 = 1;
const SET_UID: u32 = 0o4000;
const SET_GID: u32 = 0o2000;

struct Permissions {
    is_folder: bool,
    uid: u32,
    gid: u32,
    mode: u32,
    acl: Option<Acl>,
    default_acl: Option<Acl>,
    /// The other extended attributes.
    attributes: Attributes,
}

impl Permissions {
    fn new(metadata: &Metadata, mut attributes: Attributes) -> Self {
        attributes.retain(|name, _| !CONTENT_BOUND.contains(&&name[..]));
        Self {
            is_folder: metadata.is_dir(),
            uid: metadata.uid(),
            gid: metadata.gid(),
            mode: metadata.mode() & 0o7777,
            acl: attributes.remove(ACCESS_ACL).map(|bytes| Acl::parse(&bytes)),
            default_acl: attributes.remove(DEFAULT_ACL).map(|bytes| Acl::parse(&bytes)),
            attributes,
        }
    }

    fn at(path: &Path) -> io::Result<Self> {
        Ok(Self::new(&path.metadata()?, xattr::of_path(path)?))
    }

    fn of(file: &File) -> io::Result<Self> {
        Ok(Self::new(&file.metadata()?, xattr::of_file(file)?))
    }

    /// The right that reaches content: entering a folder, or reading a file.
    fn needed(&self) -> u32 {
        if self.is_folder { EXECUTE } else { READ }
    }

    fn admits_group(&self) -> bool {
        self.mode >> 3 & self.needed() != 0
    }

    fn is_public(&self) -> bool {
        self.admits_group()
            && self.mode & self.needed() != 0
            && self.acl.as_ref().is_none_or(|acl| acl.all_have(self.needed()))
            && self.default_acl.as_ref().is_none_or(|acl| acl.all_have(READ))
    }

    /// Takes away the rights that `mode` lacks. Under an ACL, the group's bits are the mask of all named entries.
    fn limit(&mut self, mode: u32) {
        self.mode &= mode;
        if let Some(acl) = &mut self.acl {
            acl.limit(OWNER, mode >> 6);
            acl.limit(if acl.rights(MASK).is_some() { MASK } else { GROUP }, mode >> 3);
            acl.limit(OTHER, mode);
        }
    }

    /// Changes the group. Members of either group may have been treated as the group or as others, so both classes keep
    /// only the rights that both had.
    fn regroup(&mut self, gid: u32) {
        if std::mem::replace(&mut self.gid, gid) == gid {
            return;
        }
        let group = self.acl.as_ref().and_then(|acl| acl.rights(GROUP)).unwrap_or(7) & self.mode >> 3;
        let common = group & self.mode & 7;
        match &mut self.acl {
            Some(acl) => {
                acl.limit(GROUP, common);
                self.limit(0o7770 & !SET_GID | common);
            }
            None => self.limit(0o7700 & !SET_GID | common << 3 | common),
        }
    }

    /// Shuts out anybody whom `guard` keeps out.
    fn narrow(&mut self, guard: &Self) {
        if guard.is_public() {
            return;
        }
        let listing = if self.is_folder { READ } else { 0 };
        if guard.admits_group() && guard.acl.is_none() && guard.default_acl.is_none() && self.acl.is_none() {
            self.regroup(guard.gid);
            self.limit(0o7770 | listing);
        } else {
            self.limit(0o7700 | listing << 3 | listing);
        }
    }

    /// Becomes what a file that is made in `folder` inherits.
    fn inherit(&mut self, folder: Self) {
        if folder.mode & SET_GID != 0 {
            self.gid = folder.gid;
        }
        if let Some(acl) = folder.default_acl {
            self.mode = acl.mode();
            self.acl = Some(acl);
            self.limit(0o666);
        } else if let Some(acl) = self.acl.take() {
            self.limit(0o707 | acl.rights(GROUP).unwrap_or(0) << 3);
            self.limit(0o700 | folder.mode);
        }
    }

    fn give_to(mut self, file: &File) -> io::Result<()> {
        let mut own = Self::of(file)?;
        if (own.uid, own.gid) != (self.uid, self.gid) {
            // Only the superuser may give a file away, but a member may still give it its group.
            _ = fchown(file, Some(self.uid), Some(self.gid)).or_else(|_| fchown(file, None, Some(self.gid)));
            own = Self::of(file)?;
        }
        self.regroup(own.gid);
        if own.uid != self.uid {
            self.mode &= !SET_UID;
            // Otherwise a save by somebody whom the ACL names would shut the owner out.
            for acl in self.acl.iter_mut().chain(&mut self.default_acl) {
                acl.name_owner(self.uid);
            }
        }

        let mut has_changed = false;
        for (name, value) in
            self.attributes.iter().filter(|(name, value)| own.attributes.get(*name) != Some(value))
        {
            has_changed = true;
            match xattr::set(file, name, Some(value)) {
                // Some are the system's own, and a copy may lie on a file system that has none.
                Err(error)
                    if matches!(
                        error.kind(),
                        io::ErrorKind::PermissionDenied | io::ErrorKind::Unsupported
                    ) => {}
                other => other?,
            }
        }
        // An ACL that the file has inherited goes too, before the mode would bring its entries into force.
        for (name, wanted, had) in
            [(ACCESS_ACL, &self.acl, &own.acl), (DEFAULT_ACL, &self.default_acl, &own.default_acl)]
        {
            if wanted != had {
                has_changed = true;
                match xattr::set(file, name, wanted.as_ref().map(Acl::to_bytes).as_deref()) {
                    Err(error) if error.kind() == io::ErrorKind::Unsupported => self.mode &= 0o7700,
                    other => other?,
                }
            }
        }
        let mode = if has_changed { file.metadata()?.mode() & 0o7777 } else { own.mode };
        if mode == self.mode { Ok(()) } else { file.set_permissions(PermissionsExt::from_mode(self.mode)) }
    }
}

/// Makes an empty file with the permissions of `like`. At no moment can anybody open it who can't open that.
pub(super) fn create_like(path: &Path, like: &Path) -> io::Result<File> {
    let like = Permissions::at(like)?;
    let mode = if like.is_public() { 0o644 } else { 0o600 };
    let file = File::options().write(true).create_new(true).mode(mode).open(path)?;
    like.give_to(&file)?;
    Ok(file)
}

pub(super) fn inspect(path: &Path) -> io::Result<Access> {
    let found = Permissions::at(path)?;
    let mut class = DefaultHasher::new();
    // In a shared project each folder has its maker as its owner, and under an ACL its maker's group too.
    let owner = (!found.admits_group()).then_some(found.uid);
    if found.is_folder {
        let group = found.acl.is_none().then_some(found.gid);
        let named = [&found.acl, &found.default_acl].map(|acl| acl.as_ref().map(Acl::to_bytes));
        (found.mode & (SET_GID | 0o011), owner, group, named).hash(&mut class);
    } else if !found.is_public() {
        (found.mode & 0o044, owner, found.gid, found.acl.as_ref().map(Acl::to_bytes)).hash(&mut class);
    }
    let mut access = Access::OPEN;
    (access.public, access.class) = (found.is_public(), class.finish());
    access.executable = !found.is_folder && found.mode & 0o100 != 0;
    Ok(access)
}

pub(super) fn set(path: &Path, rule: &AccessRule) -> io::Result<()> {
    let flags = OFlags::NOFOLLOW | OFlags::NONBLOCK;
    let file = File::options().read(true).custom_flags(flags.bits().cast_signed()).open(path)?;
    let mut wanted = Permissions::of(&file)?;
    match rule {
        AccessRule::Like(like) => {
            let is_folder = wanted.is_folder;
            wanted = Permissions::at(&native(like)?)?;
            if wanted.is_folder {
                wanted.attributes.clear();
                wanted.mode |= 0o700;
                if !is_folder {
                    (wanted.is_folder, wanted.default_acl) = (false, None);
                    wanted.limit(0o666);
                }
            }
        }
        AccessRule::NewIn(folder) => wanted.inherit(Permissions::at(&native(folder)?)?),
        AccessRule::Within(guards) => {
            for guard in guards {
                wanted.narrow(&Permissions::at(&native(guard)?)?);
            }
        }
        AccessRule::Executable => {
            wanted.mode |= (wanted.mode & 0o444) >> 2;
        }
        _ => return Err(io::ErrorKind::Unsupported.into()),
    }
    wanted.give_to(&file)
}
