//! Triangulating a face.

use earcut::Earcut;
use glam::{DVec3, Vec3};

/// Past this many corners a face is cut as a fan, since ear clipping takes cubic time at worst.
const MAX_CLIPPED: usize = 256;

/// The direction that a face looks in, at twice its area.
pub(super) fn normal(corners: &[Vec3]) -> Vec3 {
    corners.windows(2).map(|pair| (pair[0] - corners[0]).cross(pair[1] - corners[0])).sum()
}

/// Returns the triangles of a face of three or more corners, with its winding. There is always at least one.
pub(super) fn triangles(corners: &[Vec3]) -> Vec<[usize; 3]> {
    let (up, count) = (normal(corners), corners.len());
    let is_not_convex = |first: usize| {
        let [a, b, c] = [0, 1, 2].map(|step| corners[(first + step) % count]);
        (b - a).cross(c - a).dot(up) <= 0.0
    };
    let clipped =
        if count <= MAX_CLIPPED && (0..count).any(is_not_convex) { clip_ears(corners, up) } else { None };
    clipped.unwrap_or_else(|| (2..count).map(|last| [0, last - 1, last]).collect())
}

/// Returns `None` if the face has no area.
fn clip_ears(corners: &[Vec3], up: Vec3) -> Option<Vec<[usize; 3]>> {
    let (u, v) = up.as_dvec3().try_normalize()?.any_orthonormal_pair();
    let projected =
        corners.iter().map(|corner| DVec3::from(*corner)).map(|corner| [corner.dot(u), corner.dot(v)]);
    let mut indices = Vec::<usize>::new();
    Earcut::new().earcut(projected, &[], &mut indices);
    let wound = |&[a, b, c]: &[usize; 3]| {
        if normal(&[corners[a], corners[b], corners[c]]).dot(up) < 0.0 { [a, c, b] } else { [a, b, c] }
    };
    (!indices.is_empty()).then(|| indices.as_chunks().0.iter().map(wound).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The triangles of `outline`, in either direction, must all face as it does and add up to `area`.
    #[track_caller]
    fn check(outline: &[[f32; 2]], area: f32) {
        let mut corners: Vec<_> = outline.iter().map(|[x, y]| Vec3::new(*x, *y, 1.0)).collect();
        for side in [1.0, -1.0] {
            let area_of =
                |triangle: [usize; 3]| normal(&triangle.map(|corner| corners[corner])).z * side / 2.0;
            let areas: Vec<_> = triangles(&corners).into_iter().map(area_of).collect();
            assert!(!areas.is_empty() && areas.iter().all(|area| *area >= 0.0), "{areas:?}");
            assert_eq!(areas.iter().sum::<f32>(), area);
            corners.reverse();
        }
    }

    #[test]
    fn a_face_is_cut_inside_itself() {
        check(&[[0., 0.], [1., 0.], [1., 1.], [0., 1.]], 1.0);
        check(&[[2., 1.], [1., 1.], [1., 2.], [0., 2.], [0., 0.], [2., 0.]], 3.0);
        check(&[[0., 0.], [1., 0.], [2., 0.], [1., 1.]], 1.0);
        check(&[[0., 0.], [1., 0.], [2., 0.], [3., 0.]], 0.0);
    }
}
