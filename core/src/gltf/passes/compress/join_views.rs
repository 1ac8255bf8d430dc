use super::streams::Contents;
use crate::gltf::Document;

/// Puts the accessors into a few buffer views, one for each use and stride, and drops the bytes that nothing uses. No number
/// and no accessor's index changes, and no extension is needed.
pub(crate) fn join_views(document: &mut Document) {
    if let Some(contents) = Contents::of(document) {
        contents.write(document, |_| None);
    }
}
