//! Other tools' glTF: compressed, extended or slightly invalid.
