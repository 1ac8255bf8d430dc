//! The live protocol: a session in memory, and `serve` on the disk.

mod live {
    mod editing;
    mod fixture;
    mod pipe;
    mod rejections;
    mod saving;
    mod tools;
}
