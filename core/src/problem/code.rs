use std::fmt;

use serde::{Serialize, Serializer};

macro_rules! codes {
    ($($(#[doc = $doc:literal])+ $name:ident $text:literal,)*) => {
        /// The kind of a [`Problem`](super::Problem). Scripts may rely on these; messages may be reworded.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Code {
            $($(#[doc = $doc])+ $name,)*
        }

        impl Code {
            /// Every code.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// One sentence on what the code means.
            pub(crate) fn description(self) -> &'static str {
                match self {
                    $(Self::$name => concat!($($doc),+).trim_ascii_start(),)*
                }
            }

            /// The code as it is printed.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$name => $text,)*
                }
            }
        }
    };
}

codes! {
    /// A name leads to no file.
    MissingFile "missing-file",
    /// A path or a link leads outside the project's root.
    OutsideRoot "outside-root",
    /// A path goes through a link to a folder.
    DirectoryLink "directory-link",
    /// A name finds its file only when case is ignored.
    CaseMismatch "case-mismatch",
    /// Two names differ only in case or Unicode form.
    CaseCollision "case-collision",
    /// A name can't be held, or does not mean the same, on every system.
    NonPortableName "non-portable-name",
    /// Two documents, or two entities of one document, have one id, or two Godot files one uid.
    DuplicateId "duplicate-id",
    /// A resource's file does not have the id that its entry expects.
    IdMismatch "id-mismatch",
    /// A prefab contains itself, or parents form a loop.
    Cycle "cycle",
    /// No provider says which files an extension names.
    UnknownExtension "unknown-extension",
    /// A model can't be scanned, and the plan does not list its sidecars.
    UndeclaredSidecars "undeclared-sidecars",
    /// A shader stage has no bytecode.
    UncompiledShader "uncompiled-shader",
    /// Content breaks the rules of its format.
    Malformed "malformed",
    /// Content may be valid, but Scenekeep or this host can't handle it.
    Unsupported "unsupported",
    /// A later version of Scenekeep wrote the file.
    NewerFormat "newer-format",
    /// The work is past one of the limits.
    LimitExceeded "limit-exceeded",
    /// Something is already where a new file or folder should go.
    DestinationExists "destination-exists",
    /// An edit was made against a revision that is no longer current.
    StaleRevision "stale-revision",
    /// Somebody else changed a file.
    Conflict "conflict",
    /// Another program holds the project, or a file in it.
    Locked "locked",
    /// A save stopped part of the way and must be recovered.
    SaveInterrupted "save-interrupted",
    /// Stored bytes do not match their checksum.
    Corrupt "corrupt",
    /// Something was left out of an output.
    NotCarried "not-carried",
    /// The host could not read or write.
    Io "io",
    /// The program that a project was played with crashed or failed.
    ProgramFailed "program-failed",
    /// The caller cancelled the work.
    Cancelled "cancelled",
    /// A bug, in Scenekeep or in code that it called, stopped the work.
    Internal "internal",
    /// A reference or a link leads to a dot-file or into a dot-folder, and no plan spells its name.
    HiddenFile "hidden-file",
    /// A Godot reference finds its file by the uid, and the path beside that is out of date.
    StalePath "stale-path",
    /// A Godot reference finds its file by the path, because no file has the uid beside that.
    StaleUid "stale-uid",
    /// A `.import` or `.uid` file has no file beside it to describe.
    OrphanCompanion "orphan-companion",
    /// A cooked build is larger than its plan's `budgets` allow.
    OverBudget "over-budget",
    /// A file can't be removed, because another names it.
    InUse "in-use",
    /// A cache could not be read or written, so work was done again.
    Cache "cache",
}

impl Code {
    /// The code that is printed so.
    pub fn parse(text: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|code| code.as_str() == text)
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl Serialize for Code {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}
