//! The operating system's file locks, which a dead process frees.

use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use scenekeep_core::HostPath;

use super::platform;

#[derive(Default)]
pub(super) struct Locks(Mutex<Vec<(HostPath, Held)>>);

struct Held(File);

impl Drop for Held {
    fn drop(&mut self) {
        // Closing is not enough while a child that another thread is spawning still has a copy of the handle.
        _ = self.0.unlock();
    }
}

impl Locks {
    pub fn take(&self, path: &HostPath, exclusive: bool, lock_timeout: Duration) -> io::Result<()> {
        let (native, start) = (platform::native(path)?, Instant::now());
        loop {
            let file = File::options()
                .read(true)
                .write(exclusive)
                .create(exclusive)
                .truncate(false)
                .open(&native)?;
            match if exclusive { file.try_lock() } else { file.try_lock_shared() } {
                // The last holder may have removed the file, and a lock on that would keep nobody out.
                Ok(()) if platform::is_still_at(&file, &native) => {
                    self.0.lock().unwrap_or_else(PoisonError::into_inner).push((path.clone(), Held(file)));
                    return Ok(());
                }
                Err(TryLockError::Error(error)) => return Err(error),
                _ if start.elapsed() >= lock_timeout => return Err(ErrorKind::WouldBlock.into()),
                _ => std::thread::sleep(
                    Duration::from_millis(2).max(start.elapsed() / 16).min(Duration::from_millis(50)),
                ),
            }
        }
    }

    pub fn release(&self, path: &HostPath) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).retain(|(held, _)| held != path);
    }
}
