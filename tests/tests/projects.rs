//! Whole projects: making and copying them, the asset registry, VGE's formats, `deps`, and `check` with its fixes.

mod projects {
    mod checking;
    mod deps;
    mod fixing;
    mod new;
    mod registry;
    mod vge;
}
