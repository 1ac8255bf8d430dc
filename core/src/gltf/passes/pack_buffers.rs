use std::collections::BTreeSet;

use crate::gltf::extensions::{MESHOPT, Support, each_extension, support};
use crate::gltf::{Buffer, Document, JsonRef, List};
use crate::problem::{Code, Problem};

/// Joins the buffers of a validated document into one, and its placeholders into a second. Only the buffer and offset
/// of each view change. No bytes are copied or dropped.
pub(crate) fn pack_buffers(document: &mut Document) -> Vec<Problem> {
    let problems = losses(document);
    let buffers = document.take_buffers();
    if let Some((first, _)) = buffers.first()
        && MESHOPT.iter().all(|name| first.view().extension(name).is_none())
    {
        document.add_buffer(first.clone(), Buffer::default());
    }
    let starts: Vec<_> =
        buffers.iter().map(|(_, buffer)| buffer.to_bytes().map(|bytes| document.append(bytes, 0))).collect();

    // The lists that say where bytes are go last, as they do in a document that we make.
    let [images, mut views] = [List::Images, List::BufferViews]
        .map(|list| document.root_mut().remove(list.key()).unwrap_or_default());
    for view in views.items_mut() {
        *view = document.relocate_view(view.view(), |_, buffer, offset| {
            starts[buffer].map(|(packed, start)| (packed, start + offset))
        });
    }
    document.root_mut().set(List::Images.key(), images.unless_empty());
    document.root_mut().set(List::BufferViews.key(), views.unless_empty());
    problems
}

/// What can't survive several buffers becoming one.
fn losses(document: &Document) -> Vec<Problem> {
    fn names_buffer(value: JsonRef<'_>) -> bool {
        value.entries().any(|(key, child)| key == "buffer" || names_buffer(child))
    }
    let (mut lost, mut stale) = (BTreeSet::new(), BTreeSet::new());
    for buffer in document.root().list("buffers").skip(1) {
        lost.extend(
            buffer.map("extensions").map(|(name, _)| name).filter(|name| !MESHOPT.contains(&&**name)),
        );
        if buffer.get("extras").is_some() {
            lost.insert("extras".into());
        }
    }
    if document.buffers().len() > 1 {
        each_extension(document.root(), &mut |name, payload| {
            if support(name) != Some(Support::Renumbered) && names_buffer(payload) {
                stale.insert(name.to_owned());
            }
        });
    }
    let lost = lost
        .iter()
        .map(|name| format!("the buffers became one, so `{name}` on any but the first is left out"));
    let stale = stale.iter().map(|name| {
        format!("the buffers became one, and the unknown extension `{name}` still names them as they were")
    });
    let hint = "Export the model with one buffer.";
    lost.chain(stale).map(|message| Problem::warning(Code::NotCarried, message, hint)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn views_follow_their_bytes_and_a_loss_is_reported() {
        let json = r#"{"buffers": [{"name": "a"}, {"extras": 1}],
            "bufferViews": [{"buffer": 1, "byteOffset": 1, "byteLength": 2, "x": 1.0}, {"buffer": 0, "byteLength": 3}]}"#;
        let mut document = Document::parse(json, &[b"abc", b"def"]);
        let problems = pack_buffers(&mut document);
        document.assert_json(
            r#"{"buffers": [{"name": "a"}],
            "bufferViews": [{"buffer": 0, "byteOffset": 9, "byteLength": 2, "x": 1.0}, {"buffer": 0, "byteLength": 3}]}"#,
        );
        assert_eq!([0, 1].map(|view| document.view_bytes(view).unwrap()), ["ef", "abc"]);
        assert_eq!(
            problems[0].message,
            "the buffers became one, so `extras` on any but the first is left out"
        );
    }
}
