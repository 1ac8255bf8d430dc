//! The commands of a day's work.

mod everyday {
    mod diff;
    mod files;
    mod info;
    mod reports;
}
