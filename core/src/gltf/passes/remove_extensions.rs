use std::collections::BTreeSet;

use crate::gltf::extensions::each_extension;
use crate::gltf::{Document, JsonBuf, List};
use crate::json::Type;

/// Removes extensions wherever they are used or declared, with their lists and every link into those.
pub(crate) fn remove_extensions(document: &mut Document, names: &BTreeSet<&str>) {
    if names.is_empty() {
        return;
    }
    for &list in List::ALL.iter().filter(|list| names.contains(list.place().0)) {
        document.retain(list, |_| false);
    }
    let root = document.root_mut();
    remove_payloads(root, names);
    for key in ["extensionsUsed", "extensionsRequired"] {
        let declared = root.view().list(key);
        let kept = declared.filter(|name| name.as_str().is_none_or(|name| !names.contains(&*name)));
        root.set(key, kept.collect::<JsonBuf>().unless_empty());
    }
}

fn remove_payloads(value: &mut JsonBuf, names: &BTreeSet<&str>) {
    let mut has_any = false;
    each_extension(value.view(), &mut |name, _| has_any |= names.contains(name));
    if !has_any {
        return;
    }
    if value.view().type_of() == Type::Array {
        return value.items_mut().iter_mut().for_each(|item| remove_payloads(item, names));
    }
    for (key, member) in value.members_mut().iter_mut().filter(|(key, _)| key != "extras") {
        if key == "extensions" && member.view().type_of() == Type::Object {
            member.members_mut().retain(|(name, _)| !names.contains(&**name));
        }
        remove_payloads(member, names);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_extensions_and_extras_stay() {
        let json = r#"{"extensionsUsed": ["A", "B"], "extensionsRequired": ["A"],
            "nodes": [{"extensions": {"A": {}, "B": {"n": 1.0}}, "extras": {"extensions": {"A": {}}}}]}"#;
        let mut document = Document::parse(json, &[]);
        remove_extensions(&mut document, &["A"].into());
        document.assert_json(
            r#"{"extensionsUsed": ["B"],
            "nodes": [{"extensions": {"B": {"n": 1.0}}, "extras": {"extensions": {"A": {}}}}]}"#,
        );
    }
}
