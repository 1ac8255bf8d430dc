use std::io::{self, ErrorKind};
use std::time::Duration;

use scenekeep_core::job::{Failure, FailureKind};

/// Windows's ERROR_SHARING_VIOLATION and ERROR_LOCK_VIOLATION.
fn is_sharing_violation(error: &io::Error) -> bool {
    cfg!(windows) && matches!(error.raw_os_error(), Some(32 | 33))
}

pub(crate) fn from_io(error: io::Error) -> Failure {
    let kind = match error.kind() {
        _ if is_sharing_violation(&error) => FailureKind::Busy,
        ErrorKind::NotFound | ErrorKind::NotADirectory => FailureKind::NotFound,
        ErrorKind::AlreadyExists | ErrorKind::DirectoryNotEmpty => FailureKind::Exists,
        ErrorKind::IsADirectory => FailureKind::WrongKind,
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => FailureKind::NoSpace,
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => FailureKind::Denied,
        ErrorKind::WouldBlock | ErrorKind::ResourceBusy => FailureKind::Busy,
        ErrorKind::Unsupported => FailureKind::Unsupported,
        _ => FailureKind::Other,
    };
    match kind {
        FailureKind::Other | FailureKind::Denied => Failure::new(kind, error.to_string()),
        _ => kind.into(),
    }
}

/// Tries again for about two seconds while something else holds the file, as virus scanners and indexers do.
///
/// It is only for steps that either happen or don't. A sync is never retried.
pub(super) fn retry<T>(mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    for pause in (0..11).map(|doubling| Duration::from_millis(1 << doubling)) {
        match attempt() {
            // Windows denies access to a rename whose target is open elsewhere.
            Err(error)
                if is_sharing_violation(&error)
                    || cfg!(windows) && error.kind() == ErrorKind::PermissionDenied => {}
            Err(error) if error.kind() == ErrorKind::ResourceBusy => {}
            other => return other,
        }
        std::thread::sleep(pause);
    }
    attempt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_brief_lock_is_waited_out_and_other_errors_are_not() {
        let mut replies = [Err(ErrorKind::ResourceBusy), Err(ErrorKind::ResourceBusy), Ok(7)].into_iter();
        assert_eq!(retry(|| Ok(replies.next().unwrap()?)).unwrap(), 7);
        let mut replies = [Err(ErrorKind::StorageFull), Ok(7)].into_iter();
        assert_eq!(from_io(retry(|| Ok(replies.next().unwrap()?)).unwrap_err()).kind, FailureKind::NoSpace);
    }

    #[test]
    fn a_lasting_lock_is_reported() {
        assert_eq!(
            from_io(retry::<()>(|| Err(ErrorKind::ResourceBusy.into())).unwrap_err()).kind,
            FailureKind::Busy
        );
    }
}
