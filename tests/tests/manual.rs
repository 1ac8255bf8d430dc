//! The README and `docs/` are true: their links lead somewhere, and their commands and examples run.

mod manual {
    #[cfg(unix)]
    mod commands;
    mod examples;
    mod pages;
}
