//! Runs the benchmarks that are named, or all. They share one program, since each link takes a minute or more.
//!
//! `patch` is a program of its own, because its counting allocator would slow the others.

mod cache;
mod check;
mod cook;
mod export;
mod godot;
mod package;
mod save;
mod scale;
mod scene;
mod texture;
mod wasm;
mod workspace;

const BENCHMARKS: [(&str, fn()); 12] = [
    ("cache", cache::run),
    ("check", check::run),
    ("cook", cook::run),
    ("export", export::run),
    ("godot", godot::run),
    ("package", package::run),
    ("save", save::run),
    ("scale", scale::run),
    ("scene", scene::run),
    ("texture", texture::run),
    ("wasm", wasm::run),
    ("workspace", workspace::run),
];

fn main() {
    let names: Vec<_> = std::env::args().skip(1).filter(|it| !it.starts_with("--")).collect();
    for (name, run) in BENCHMARKS {
        if names.is_empty() || names.iter().any(|it| it == name) {
            run();
        }
    }
}
