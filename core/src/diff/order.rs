//! Which things changed their place in a list.

use crate::merge::longest_increasing;

/// Given the old index of each thing in its new order, returns the new indices of the fewest that must have moved. One that
/// is new to the list has no old index, and has not moved.
pub(super) fn moved(origins: &[Option<usize>]) -> Vec<usize> {
    let old: Vec<_> = origins.iter().copied().flatten().collect();
    if old.is_sorted() {
        return Vec::new();
    }
    let staying = longest_increasing(&old);
    (0..origins.len()).filter(|at| origins[*at].is_some_and(|origin| !staying.contains(&origin))).collect()
}
