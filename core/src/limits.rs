//! How much work Scenekeep takes on before it refuses.

use crate::problem::{Code, Problem};

const MIB: u64 = 1 << 20;
const GIB: u64 = 1 << 30;
/// Some systems grant any amount of memory, and kill the process that uses it.
const MAX_MEMORY: u64 = 256 * GIB;

/// Asks for the memory and returns it untouched, which takes no time.
fn can_allocate(bytes: u64) -> bool {
    let mut probe = Vec::<u8>::new();
    let is_granted = usize::try_from(bytes).is_ok_and(|bytes| probe.try_reserve_exact(bytes).is_ok());
    // Otherwise the compiler may leave the allocation out, and call it a success.
    std::hint::black_box(&mut probe);
    is_granted
}

macro_rules! limits {
    ($($(#[doc = $doc:literal])+ $name:ident $key:literal = $default:expr,)*) => {
        /// One key of a descriptor's or plan's `limits`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Limit {
            $($(#[doc = $doc])+ $name,)*
        }

        impl Limit {
            /// Every limit.
            pub const ALL: &[Self] = &[$(Self::$name),*];
            pub(crate) const KEYS: &[&str] = &[$($key),*];
            const DEFAULTS: [u64; Self::ALL.len()] = [$($default),*];
        }
    };
}

limits! {
    /// Documents in a workspace or a save.
    Documents "documents" = 200_000,
    /// Bytes in one document.
    DocumentBytes "documentBytes" = 512 * MIB,
    /// Bytes in all the documents that are open together.
    WorkspaceBytes "workspaceBytes" = 2 * GIB,
    /// Files in an export or a package.
    Files "files" = 1_000_000,
    /// Bytes in one file of an export or a package.
    FileBytes "fileBytes" = 64 * GIB,
    /// Bytes in a whole export or package.
    TotalBytes "totalBytes" = 1024 * GIB,
    /// Levels of dependencies below a root.
    Depth "depth" = 256,
    /// Entities in a scene, with prefabs and models expanded.
    Entities "entities" = 5_000_000,
    /// Bytes in one image, accessor or package entry held in memory.
    DecodedBytes "decodedBytes" = 2 * GIB,
    /// Entries in the undo history. The oldest are dropped.
    HistoryEntries "historyEntries" = 1024,
    /// Bytes in the undo history. The oldest entries are dropped.
    HistoryBytes "historyBytes" = 256 * MIB,
}

impl Limit {
    /// The limit's key in `limits`.
    pub fn key(self) -> &'static str {
        Self::KEYS[self as usize]
    }

    /// About how many bytes of memory the work takes for each thing that is counted, where a small file can ask for many.
    fn memory_each(self) -> u64 {
        match self {
            Self::Entities => 1536,
            Self::DocumentBytes | Self::DecodedBytes => 2,
            _ => 0,
        }
    }

    /// Refuses an `amount` past the default that would exhaust the memory. The project's own files raise a limit, so
    /// the new value says nothing about this machine.
    fn allow_raised(self, amount: u64, what: &str) -> Result<(), Problem> {
        let bytes = amount.saturating_mul(self.memory_each());
        if bytes <= MAX_MEMORY && can_allocate(bytes) {
            return Ok(());
        }
        Err(Problem::error(
            Code::LimitExceeded,
            format!(
                "{amount} {what} needs about {} GiB of memory, which is more than there is",
                bytes.div_ceil(GIB)
            ),
            format!("Make the work smaller. Raising `limits.{}` further won't help.", self.key()),
        ))
    }
}

/// A value for every [`Limit`].
///
/// ```
/// use scenekeep_core::{Limit, Limits};
///
/// let limits = Limits::default().with(Limit::Files, 10);
/// assert!(limits.allow(Limit::Files, 10, "files in the export").is_ok());
/// assert!(limits.allow(Limit::Files, 11, "files in the export").is_err());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits([u64; Limit::ALL.len()]);

impl Default for Limits {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl Limits {
    pub(crate) const DEFAULT: Self = Self(Limit::DEFAULTS);

    /// The value of one limit.
    pub fn get(&self, limit: Limit) -> u64 {
        self.0[limit as usize]
    }

    /// These limits with one changed.
    #[must_use]
    pub fn with(mut self, limit: Limit, value: u64) -> Self {
        self.0[limit as usize] = value;
        self
    }

    /// Refuses `amount` of `what` if it is past `limit`, or past the limit's default and more than the memory holds.
    pub fn allow(&self, limit: Limit, amount: u64, what: &str) -> Result<(), Problem> {
        let (most, key) = (self.get(limit), limit.key());
        if amount <= most.min(Self::DEFAULT.get(limit)) {
            return Ok(());
        }
        if amount <= most {
            return limit.allow_raised(amount, what);
        }
        Err(Problem::error(
            Code::LimitExceeded,
            format!("{amount} {what} is past the limit `{key}`, which is {most}"),
            format!("If that is intended, raise `limits.{key}` in scenekeep.json or the export plan."),
        ))
    }
}
