//! Files as other tools and people leave them: older models, other editors' projects, odd text, damage and excess.

mod older {
    mod editors;
    mod fuzzed;
    mod limits;
    mod models;
    mod ordinary;
}
