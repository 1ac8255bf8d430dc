//! Telling a model's format from its bytes.

use std::ops::Range;

use super::legacy::{b3d, three_ds, x};
use super::{common, gltf, obj};
use crate::gltf::container;
use crate::json::looks_like_object;
use crate::problem::Problem;
use crate::reference::{Provider, Reads, Scan, Splice, Subject};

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
        let text = common::to_8_bit(head);
        let has = |mark: &[u8]| text.windows(mark.len()).any(|window| window == mark);
        if container::is_glb(head) || looks_like_object(head) {
            Some(Self::Gltf)
        } else if head.starts_with(b3d::SIGNATURE) {
            Some(Self::B3d)
        } else if text.starts_with(x::SIGNATURE) {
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
    pub default_format: ModelFormat,
}

impl Provider for ModelProvider {
    fn subjects(&self) -> Vec<Subject> {
        vec![self.subject.clone()]
    }

    fn reads(&self) -> Reads {
        Reads::Bytes
    }

    fn needs(&self, head: &[u8]) -> u64 {
        if container::is_glb(head) {
            container::json_range(head).map_or(0, |json| json.end as u64)
        } else {
            u64::MAX
        }
    }

    fn has_sidecars(&self) -> bool {
        true
    }

    /// The other formats report no spans, so they are never asked.
    fn encode_names(&self, bytes: &[u8], names: &[(Range<usize>, &str)]) -> Result<Vec<Splice>, Problem> {
        match ModelFormat::of(bytes).unwrap_or(self.default_format) {
            ModelFormat::Gltf => gltf::encode_names(bytes, names),
            _ => obj::encode_names(bytes, names),
        }
    }

    fn scan_bytes(&self, bytes: &[u8], scan: &mut Scan<'_>) {
        if let Some(problem) = common::missing_content(bytes) {
            return scan.problem_in_bytes(problem);
        }
        match ModelFormat::of(bytes).unwrap_or(self.default_format) {
            ModelFormat::B3d => {
                b3d::scan(bytes, scan).unwrap_or_else(|problem| scan.problem_in_bytes(problem))
            }
            ModelFormat::X => x::scan(bytes, scan).unwrap_or_else(|problem| scan.problem_in_bytes(problem)),
            ModelFormat::ThreeDs => {
                three_ds::scan(bytes, scan).unwrap_or_else(|problem| scan.problem_in_bytes(problem))
            }
            ModelFormat::Gltf => gltf::scan(bytes, scan),
            ModelFormat::Obj => obj::scan(bytes, scan),
            #[cfg(feature = "fbx")]
            ModelFormat::Fbx => super::fbx::scan(bytes, scan),
            #[cfg(not(feature = "fbx"))]
            ModelFormat::Fbx => {
                let mut problem = super::undeclared_sidecars("this model");
                problem.message += ": this build of Scenekeep lacks the feature `fbx`";
                scan.placed.push((crate::reference::Finding::ShippingProblem(problem), Default::default()));
            }
        }
    }
}
