//! Whole projects: making and copying them, the asset registry, VGE's formats, `deps`, and `check` with its fixes.

mod projects {
    mod checking;
    mod deps;
    mod fixing;
    mod godot;
    mod godot_edits;
    mod leaks;
    mod maps;
    mod media;
    mod mentions;
    mod models;
    mod new;
    mod registry;
    mod unused;
    mod uses;
    mod vge;
}
