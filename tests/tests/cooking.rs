//! Cooking for a target, and the cache. What needs three.js or the validator is in `judges/`.

mod cooking {
    mod animation;
    mod cache;
    mod meshes;
    mod packages;
    mod scenes;
    mod textures;
}
