//! Extended attributes, on the systems that have Linux's calls for them. Elsewhere a file has none.

use std::collections::BTreeMap;

pub(super) use system::{of_file, of_path, set};

/// Each attribute's value, by its name.
pub(super) type Attributes = BTreeMap<Vec<u8>, Vec<u8>>;

#[cfg(any(target_os = "linux", target_os = "android", target_vendor = "apple"))]
mod system {
    use std::fs::File;
    use std::io;
    use std::path::Path;

    use rustix::fs::{XattrFlags, fgetxattr, flistxattr, fremovexattr, fsetxattr, getxattr, listxattr};
    use rustix::io::{Errno, Result};

    use super::Attributes;

    /// What `fill` writes to a buffer that is large enough.
    fn filled(fill: impl Fn(&mut [u8]) -> Result<usize>) -> Result<Vec<u8>> {
        let mut buffer = vec![0; 256];
        loop {
            match fill(&mut buffer) {
                // macOS cuts a resource fork short instead of failing, so a full buffer may be too small as well.
                Ok(length) if length < buffer.len() => return Ok(buffer[..length].to_vec()),
                Ok(_) | Err(Errno::RANGE) => buffer.resize(buffer.len() * 16, 0),
                Err(error) => return Err(error),
            }
        }
    }

    fn read(
        list: impl Fn(&mut [u8]) -> Result<usize>,
        get: impl Fn(&[u8], &mut [u8]) -> Result<usize>,
    ) -> io::Result<Attributes> {
        let names = match filled(list) {
            Err(Errno::NOTSUP | Errno::NOSYS) => Vec::new(),
            other => other?,
        };
        let mut attributes = Attributes::new();
        for name in names.split(|byte| *byte == 0).filter(|name| !name.is_empty()) {
            match filled(|buffer| get(name, buffer)) {
                Ok(value) => _ = attributes.insert(name.to_vec(), value),
                // Without its ACL, a mode would say that more people may read the file than can.
                Err(error) if name.starts_with(b"system.posix_acl") && error != Errno::NODATA => {
                    return Err(error.into());
                }
                Err(_) => {}
            }
        }
        Ok(attributes)
    }

    pub fn of_path(path: &Path) -> io::Result<Attributes> {
        read(|buffer| listxattr(path, buffer), |name, buffer| getxattr(path, name, buffer))
    }

    pub fn of_file(file: &File) -> io::Result<Attributes> {
        read(|buffer| flistxattr(file, buffer), |name, buffer| fgetxattr(file, name, buffer))
    }

    /// Sets an attribute, or with `None` removes it.
    pub fn set(file: &File, name: &[u8], value: Option<&[u8]>) -> io::Result<()> {
        let done = match value {
            Some(value) => fsetxattr(file, name, value, XattrFlags::empty()),
            None => fremovexattr(file, name),
        };
        done.map_err(
            |error| if error == Errno::NOTSUP { io::ErrorKind::Unsupported.into() } else { error.into() },
        )
    }
}

#[cfg(not(any(target_os = "linux", target_os = "android", target_vendor = "apple")))]
mod system {
    use std::fs::File;
    use std::io;
    use std::path::Path;

    use super::Attributes;

    pub fn of_path(_: &Path) -> io::Result<Attributes> {
        Ok(Attributes::new())
    }

    pub fn of_file(_: &File) -> io::Result<Attributes> {
        Ok(Attributes::new())
    }

    pub fn set(_: &File, _: &[u8], _: Option<&[u8]>) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
