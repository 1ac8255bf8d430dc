//! Cutting a face into triangles.

use glam::Vec3;

/// Past this many corners a face is cut as a fan, since clipping takes cubic time at worst.
const MOST_CLIPPED: usize = 256;

/// The direction that a face looks in, at twice its area.
pub(super) fn normal(corners: &[Vec3]) -> Vec3 {
    corners.windows(2).map(|pair| (pair[0] - corners[0]).cross(pair[1] - corners[0])).sum()
}

/// The triangles of a face of three or more corners, which may be concave, with its winding.
pub(super) fn triangles(corners: &[Vec3]) -> Vec<[usize; 3]> {
    let up = normal(corners);
    let turn =
        |a: usize, b: usize, c: usize| (corners[b] - corners[a]).cross(corners[c] - corners[a]).dot(up);
    let (mut left, mut found) = (Vec::from_iter(0..corners.len()), Vec::new());
    while (4..=MOST_CLIPPED).contains(&left.len()) {
        let around = |at: usize| [left[at - 1], left[at % left.len()], left[(at + 1) % left.len()]];
        let is_ear = |[a, b, c]: [usize; 3]| {
            let is_inside = |it: &usize| {
                [a, b, c].iter().all(|corner| corners[*corner] != corners[*it])
                    && [(a, b), (b, c), (c, a)].iter().all(|(from, to)| turn(*from, *to, *it) >= 0.0)
            };
            turn(a, b, c) > 0.0 && !left.iter().any(is_inside)
        };
        let Some(ear) = (1..=left.len()).find(|at| is_ear(around(*at))) else { break };
        found.push(around(ear));
        left.remove(ear % left.len());
    }
    found.extend(left[1..].windows(2).map(|pair| [left[0], pair[0], pair[1]]));
    found
}
