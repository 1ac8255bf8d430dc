use crate::gltf::{Document, List};

/// Removes the member `key` from the `extras` of each item of `lists`, and any `extras` that this leaves empty.
pub(crate) fn remove_extras(document: &mut Document, lists: &[List], key: &str) {
    for &list in lists {
        for item in document.items_mut(list) {
            if let Some(extras) = item.view().get("extras").filter(|extras| extras.get(key).is_some()) {
                item.set("extras", extras.without(&[key]).unless_empty());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_extras_stay() {
        let json = r#"{"nodes": [{"extras": {"a": 1}}, {"extras": {"a": 1, "b": 2}}, {"extras": {}}]}"#;
        let mut document = Document::parse(json, &[]);
        remove_extras(&mut document, &[List::Nodes], "a");
        document.assert_json(r#"{"nodes": [{}, {"extras": {"b": 2}}, {"extras": {}}]}"#);
    }
}
