//! Importing, and loading resources from packages and folders.

#[path = "../../host-native/examples/game.rs"]
#[expect(dead_code, reason = "only `play` is called")]
mod game;

mod resources {
    mod fixture;
    mod handles;
    mod loading;
    mod mounts;
    mod orderings;
    mod reloading;
    mod rules;
    mod textures;
}
