//! The program, on a real disk, as a user runs it.

mod commands {
    mod edit;
    mod export;
    mod frozen;
    mod graph;
    mod refusals;
    mod usage;
}
