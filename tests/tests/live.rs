//! The live protocol: its results beside those of the commands, and `serve` on the disk.

mod live {
    mod files;
    mod fixture;
    mod inspect;
    mod pipe;
    mod tools;
}
