//! Tells a rename from what Blender does to names by itself: it numbers repeated ones and cuts long ones.

use std::collections::BTreeSet;

/// Bytes that a name keeps when it is cut to fit.
const SHORTEST_CUT: usize = 56;

/// A name without the number that tells it from its namesakes, as in `Lamp.001`.
pub(super) fn unnumbered(name: &str) -> &str {
    let is_number = |text: &str| text.len() >= 3 && text.bytes().all(|byte| byte.is_ascii_digit());
    name.rsplit_once('.').filter(|(_, number)| is_number(number)).map_or(name, |(stem, _)| stem)
}

/// Whether `now` is what an editor makes of an entity's name `was`. `names` are those of all the nodes.
pub(super) fn same_name(was: &str, now: &str, names: &BTreeSet<String>) -> bool {
    let (stem, is_taken) = (unnumbered(now), names.contains(was));
    // A number has four digits only among a thousand namesakes. Otherwise somebody typed it, as in `Hall.2024`.
    let is_counted = || now.len() == stem.len() + 4 || is_taken || names.contains(&format!("{stem}.999"));
    was == now
        || stem == was && is_counted()
        || is_taken && stem == unnumbered(was)
        || stem.len() >= SHORTEST_CUT && was.starts_with(stem)
        || was.is_empty() && stem.starts_with("Node")
}

/// The same for the name of a model's node or of a material, whose number never matters.
pub(super) fn same_stem(was: &str, now: &str) -> bool {
    let stem = unnumbered(now);
    stem == unnumbered(was) || stem == was || stem.len() >= SHORTEST_CUT && was.starts_with(stem)
}
