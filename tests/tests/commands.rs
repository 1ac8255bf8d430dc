//! The program, on a real disk, as a user runs it.

mod commands {
    mod edit;
    mod export;
    mod frozen;
    mod generated;
    mod graph;
    #[cfg(unix)]
    mod interrupts;
    mod protocol;
    mod python;
    mod refusals;
    mod typescript;
    mod usage;
}
