//! Telling a model's format from its bytes.

use super::older::{b3d, three_ds, x};
use super::{gltf, loose, obj};
use crate::json::looks_like_object;
use crate::reference::{Provider, Reads, Scan, Subject};

/// A format that can be scanned. The first three can also be read into a [`Model`](super::Model).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ModelFormat {
    Gltf,
    Obj,
    Fbx,
    B3d,
    X,
    ThreeDs,
}

impl ModelFormat {
    pub fn of(bytes: &[u8]) -> Option<Self> {
        let head = &bytes[..bytes.len().min(4096)];
        let text = loose::unmarked(head);
        let has = |mark: &[u8]| text.windows(mark.len()).any(|it| it == mark);
        if gltf::container::is_glb(head) || looks_like_object(head) {
            Some(Self::Gltf)
        } else if head.starts_with(b3d::MARK) {
            Some(Self::B3d)
        } else if text.starts_with(x::MARK) {
            Some(Self::X)
        } else if three_ds::is_3ds(head) {
            Some(Self::ThreeDs)
        } else if head.starts_with(b"Kaydara FBX Binary") || has(b"FBXHeaderExtension") || has(b"; FBX ") {
            Some(Self::Fbx)
        } else {
            obj::is_obj(bytes).then_some(Self::Obj)
        }
    }
}

/// Scans a model as what its bytes say it is.
pub(crate) struct ModelProvider {
    pub subject: Subject,
    /// What bytes of no known format were meant to be, so that the complaint fits.
    pub usual: ModelFormat,
}

impl Provider for ModelProvider {
    fn subjects(&self) -> Vec<Subject> {
        vec![self.subject.clone()]
    }

    fn reads(&self) -> Reads {
        Reads::Bytes
    }

    fn needs(&self, head: &[u8]) -> u64 {
        if gltf::container::is_glb(head) {
            gltf::container::json_range(head).map_or(0, |json| json.end as u64)
        } else {
            u64::MAX
        }
    }

    fn scan_bytes(&self, bytes: &[u8], scan: &mut Scan<'_>) {
        if let Some(problem) = loose::stand_in(bytes) {
            return scan.problem_in_bytes(problem);
        }
        match ModelFormat::of(bytes).unwrap_or(self.usual) {
            ModelFormat::B3d => b3d::scan(bytes, scan).unwrap_or_else(|it| scan.problem_in_bytes(it)),
            ModelFormat::X => x::scan(bytes, scan).unwrap_or_else(|it| scan.problem_in_bytes(it)),
            ModelFormat::ThreeDs => {
                three_ds::scan(bytes, scan).unwrap_or_else(|it| scan.problem_in_bytes(it))
            }
            ModelFormat::Gltf => gltf::scan(bytes, scan),
            ModelFormat::Obj => obj::scan(bytes, scan),
            #[cfg(feature = "fbx")]
            ModelFormat::Fbx => super::fbx::scan(bytes, scan),
            #[cfg(not(feature = "fbx"))]
            ModelFormat::Fbx => {
                let mut problem = super::undeclared_sidecars("this model");
                problem.message += ": this build of Scenekeep lacks the feature `fbx`";
                scan.placed.push((crate::reference::Finding::Obstacle(problem), Default::default()));
            }
        }
    }
}
