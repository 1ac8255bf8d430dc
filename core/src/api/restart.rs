//! Which edits a running game can't apply in place.

use crate::workspace::Delta;

pub(super) fn is_needed(delta: &Delta) -> bool {
    match delta {
        Delta::Patched(patch) => patch.iter().any(|operation| {
            is_structural(&operation.path().steps().iter().map(String::as_str).collect::<Vec<_>>())
        }),
        Delta::Replaced => false,
        Delta::Added | Delta::Removed => true,
    }
}

/// Whether a change at this place alters what exists, or what is attached to what, and not only a value.
fn is_structural(steps: &[&str]) -> bool {
    match steps {
        ["resources", _, "embedded", inner @ ..] => is_structural(inner),
        ["entities", _, "components", "prefab", "overrides", _, inner @ ..] if !inner.is_empty() => {
            is_structural(&[&["entities", ""], inner].concat())
        }
        []
        | ["resources", ..]
        | ["model" | "asset" | "source" | "heightmap" | "shader" | "material" | "parent"]
        | ["materials" | "layers"]
        | ["materials" | "layers", _]
        | ["layers", _, "material"]
        | ["entities"]
        | ["entities", _]
        | ["entities", _, "id" | "parent" | "components"] => true,
        ["entities", _, "components", _] | ["entities", _, "components", "prefab", ..] => true,
        ["entities", _, "components", _, "resource" | "asset" | "node" | "mesh" | "shape"] => true,
        _ => false,
    }
}
