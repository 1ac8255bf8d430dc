//! Live sessions.

use std::ffi::{c_char, c_void};

use scenekeep::save::SavePlan;
use scenekeep::workspace::Snapshot;
use scenekeep::{Options, Server, host_path};

use crate::SkStatus;
use crate::boundary::{
    User, attempt, flags, into_raw, invalid, lend, object, optional, result, sized, take, text,
};
use crate::files::SkFiles;
use crate::problems::SkProblems;

/// A project, at most one open document, and a thread that answers its clients, watches and autosaves.
pub struct SkSession(pub(crate) Server);

/// A save that waits for consent.
#[repr(C)]
pub struct SkReview {
    /// The workspace's revision.
    pub revision: u64,
    /// What it would write.
    pub files: *const SkFiles,
}

/// Looks at a save before it is written, on the session's thread. To veto it, add an error to `verdict`.
/// Both last until it returns.
pub type SkValidator =
    Option<unsafe extern "C" fn(user: *mut c_void, review: *const SkReview, verdict: *mut SkProblems)>;

/// Starts with autosave off.
pub const SK_SESSION_NO_AUTOSAVE: u64 = 1;
/// Makes warnings errors.
pub const SK_SESSION_STRICT: u64 = 2;

/// What can be chosen about a session.
#[repr(C)]
pub struct SkSessionOptions {
    /// `sizeof(SkSessionOptions)`.
    pub size: usize,
    /// `SK_SESSION_` flags.
    pub flags: u64,
    /// The project's root. By default it is the nearest folder with a descriptor.
    pub root: *const c_char,
    /// Where work that is unsaved at the end is kept. By default it is Scenekeep's data folder.
    pub rescue_folder: *const c_char,
    /// Sees every save that would write anything, autosaves too.
    pub validator: SkValidator,
    /// Passed to `validator`. It must last until the session is closed.
    pub user: *mut c_void,
}

fn written(snapshot: &Snapshot, plan: &SavePlan) -> SkFiles {
    let mut files = SkFiles::default();
    plan.paths()
        .for_each(|path| files.push(path.clone(), snapshot.content(path).map(|content| content.to_bytes())));
    files
}

/// Starts a session for the project that holds `target`. If that is a document, it is opened.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_session_open(
    target: *const c_char,
    options: *const SkSessionOptions,
    session: *mut *mut SkSession,
    problems: *mut *mut SkProblems,
) -> SkStatus {
    attempt(problems, || {
        let (out, given) = (result(session)?, sized(options)?);
        let has = flags(given.flags, SK_SESSION_NO_AUTOSAVE | SK_SESSION_STRICT)?;
        let rescue = optional(given.rescue_folder, "rescue_folder")?.map(host_path).transpose()?;
        let root = optional(given.root, "root")?.map(host_path).transpose()?;
        let options = root.into_iter().fold(Options::default().strict(has(SK_SESSION_STRICT)), Options::root);

        let (server, user) = (Server::open(text(target, "target")?, options)?, User::new(given.user));
        rescue.iter().for_each(|folder| server.rescue_to(folder.as_str()));
        if let Some(validator) = given.validator {
            server.session().add_validator(move |snapshot, plan| {
                let review = |files: *mut SkFiles| SkReview { revision: snapshot.revision().0, files };
                let ask = |verdict| {
                    _ = lend(written(snapshot, plan), |files| validator(user.get(), &review(files), verdict))
                };
                lend(SkProblems::default(), ask).all
            });
        }
        server.session().set_autosave(!has(SK_SESSION_NO_AUTOSAVE));
        *out = into_raw(SkSession(server));
        Ok(Vec::new())
    })
}

/// Answers what has been sent, lets autosave save, and frees the session. No callback of it runs afterwards. Its clients
/// stop working, and must still be freed.
///
/// `SK_FAILED` means that work was unsaved: `problems` says where it is kept, and the session is freed all the same.
/// From one of its own callbacks it is `SK_INVALID`. NULL is `SK_OK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_session_close(
    session: *mut SkSession,
    problems: *mut *mut SkProblems,
) -> SkStatus {
    attempt(problems, || {
        if session.is_null() {
            return Ok(Vec::new());
        }
        if object(session)?.0.thread() == std::thread::current().id() {
            return Err(invalid("a session can't be closed from its own callback".into()));
        }
        // Until it has finished, its callbacks may still use it.
        let problems = object(session)?.0.finish();
        take(session).map(|_| problems)
    })
}
