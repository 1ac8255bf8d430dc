//! Triangulating a face.

use earcut::Earcut;
use glam::{DVec2, DVec3};

/// Ear clipping takes cubic time on an outline that crosses itself all over, so one with more corners is looked at first.
const ALWAYS_CLIPPED: usize = 256;
/// On any other outline it takes square time at worst.
const MAX_CLIPPED: usize = 50_000;
const MAX_CROSSINGS: usize = 16;

/// The direction that a face looks in, at twice its area.
pub(super) fn normal(corners: &[DVec3]) -> DVec3 {
    corners.windows(2).map(|pair| (pair[0] - corners[0]).cross(pair[1] - corners[0])).sum()
}

/// Returns triangles from the first of `count` corners. They cover a convex face, and more than any other.
pub(super) fn fan(count: usize) -> Vec<[usize; 3]> {
    (2..count).map(|last| [0, last - 1, last]).collect()
}

/// Returns at least one triangle, with the face's winding, unless it is too large or too tangled to cut in good time.
pub(super) fn triangles(corners: &[DVec3]) -> Option<Vec<[usize; 3]>> {
    let (up, count) = (normal(corners), corners.len());
    let is_convex = |first: usize| {
        let [a, b, c] = [0, 1, 2].map(|step| corners[(first + step) % count]);
        (b - a).cross(c - b).dot(up) > 0.0
    };
    let Some(up) = up.try_normalize().filter(|_| !(0..count).all(is_convex)) else { return Some(fan(count)) };
    let (u, v) = up.any_orthonormal_pair();
    let outline = corners.iter().map(|corner| *corner - corners[0]);
    let outline: Vec<_> = outline.map(|corner| DVec2::new(corner.dot(u), corner.dot(v))).collect();
    if count > MAX_CLIPPED || count > ALWAYS_CLIPPED && is_tangled(&outline) {
        return None;
    }
    let mut indices = Vec::<usize>::new();
    Earcut::new().earcut(outline.iter().map(DVec2::to_array), &[], &mut indices);
    let wound = |&[a, b, c]: &[usize; 3]| {
        if normal(&[corners[a], corners[b], corners[c]]).dot(up) < 0.0 { [a, c, b] } else { [a, b, c] }
    };
    Some(if indices.is_empty() { fan(count) } else { indices.as_chunks().0.iter().map(wound).collect() })
}

/// Whether an outline crosses or retraces itself often. A cut that leads to a hole retraces it once.
///
/// It compares each edge with a bounded number of its neighbours along X, which is enough to find a tangle.
fn is_tangled(outline: &[DVec2]) -> bool {
    let edge = |at: usize| [outline[at], outline[(at + 1) % outline.len()]];
    let mut edges: Vec<_> = (0..outline.len()).map(edge).filter(|[from, to]| from != to).collect();
    edges.iter_mut().filter(|[from, to]| from.x > to.x).for_each(|ends| ends.reverse());
    edges.sort_by(|one, other| one[0].x.total_cmp(&other[0].x).then(one[0].y.total_cmp(&other[0].y)));
    let parts = |[from, to]: [DVec2; 2], ends: [DVec2; 2]| {
        let [first, second] = ends.map(|end| (to - from).perp_dot(end - from));
        // Rounding puts the corners of a straight side a little to either side of it.
        let least = 1e-9 * (to - from).length_squared();
        first.min(second) < -least && first.max(second) > least
    };
    let (mut crossings, mut repeats) = (0, 0);
    for (at, one) in edges.iter().enumerate() {
        for other in edges[at + 1..].iter().take(ALWAYS_CLIPPED).take_while(|other| other[0].x <= one[1].x) {
            crossings += usize::from(parts(*one, *other) && parts(*other, *one));
            repeats += usize::from(one == other);
        }
    }
    crossings > MAX_CROSSINGS || repeats > edges.len() / 2
}

#[cfg(test)]
mod tests {
    use super::*;

    fn corners(outline: impl IntoIterator<Item = [f64; 2]>) -> Vec<DVec3> {
        outline.into_iter().map(|[x, y]| DVec3::new(x, y, 1.0)).collect()
    }

    /// The triangles of `outline`, in either direction, must all face as it does and add up to `area`.
    #[track_caller]
    fn check(outline: impl IntoIterator<Item = [f64; 2]>, area: f64) {
        let mut corners = corners(outline);
        for side in [1.0, -1.0] {
            let area_of =
                |triangle: [usize; 3]| normal(&triangle.map(|corner| corners[corner])).z * side / 2.0;
            let areas: Vec<_> = triangles(&corners).unwrap().into_iter().map(area_of).collect();
            assert!(!areas.is_empty() && areas.iter().all(|area| *area >= 0.0), "{areas:?}");
            assert_eq!(areas.iter().sum::<f64>(), area);
            corners.reverse();
        }
    }

    #[test]
    fn a_face_is_cut_inside_itself() {
        check([[0., 0.], [1., 0.], [1., 1.], [0., 1.]], 1.0);
        check([[2., 1.], [1., 1.], [1., 2.], [0., 2.], [0., 0.], [2., 0.]], 3.0);
        check([[0., 0.], [1., 0.], [2., 0.], [1., 1.]], 1.0);
        check([[0., 0.], [1., 0.], [2., 0.], [3., 0.]], 0.0);
    }

    #[test]
    fn a_comb_of_two_thousand_corners_is_cut_inside_itself() {
        let tooth = |x: f64| [[x + 2.0, 1.], [x + 1.0, 1.], [x + 1.0, 9.], [x, 9.]];
        let teeth = (0..500).rev().flat_map(|at| tooth(f64::from(2 * at)));
        check([[0., 0.], [1000., 0.]].into_iter().chain(teeth), 1000.0 + 500.0 * 8.0);
    }

    #[test]
    fn a_large_tangle_is_refused() {
        let scribble = (0..5000).map(|at: i32| [at * at % 1009, at * 7919 % 997].map(f64::from));
        assert!(triangles(&corners(scribble)).is_none());
        let retraced = [[0., 0.], [2., 0.], [1., 1.], [2., 2.], [0., 2.]].repeat(1000);
        assert!(triangles(&corners(retraced)).is_none());
    }
}
