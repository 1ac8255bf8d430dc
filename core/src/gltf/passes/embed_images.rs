use crate::gltf::{Document, List};

/// Moves each image that came from a file or a data URI into a new buffer view. No index changes.
pub(crate) fn embed_images(document: &mut Document) {
    for (index, image) in std::mem::take(&mut document.external_images) {
        let view = document.add_view(image.bytes);
        let json = &mut document.items_mut(List::Images)[index];
        json.remove("uri");
        json.set("bufferView", view);
        json.set("mimeType", image.mime);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gltf::{Image, object};

    #[test]
    fn an_image_keeps_its_bytes_and_its_other_members() {
        let mut document = Document::parse("{}", &[]);
        let image = Image::new(b"DDS 1"[..].into(), None).unwrap();
        document.add_image(object! { "uri": "a.dds", "name": "a" }, image);
        embed_images(&mut document);
        let json = document.item(List::Images, 0).unwrap().to_string();
        assert_eq!(json, r#"{"name":"a","bufferView":0,"mimeType":"image/vnd-ms.dds"}"#);
        assert_eq!(document.image(0).unwrap().bytes, "DDS 1");
    }
}
