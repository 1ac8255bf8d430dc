//! The table that says whose each instance is. `docs/cooking.md` has its layout.

use super::ENTITY_ID;
use super::nodes::Node;
use crate::gltf::JsonBuf;
use crate::gltf::text::{push_array, push_key, push_quoted};

/// The member of `extras` that holds the tables, on the parent of the nodes that draw instances.
pub(super) const INSTANCES: &str = "instances";

/// The member of `extras` that says which tables a node's instances are the rows of.
pub(super) const PARTS: &str = "parts";

/// The start that names share is written once if that saves this many bytes.
const LEAST_SAVING: usize = 256;

pub(super) struct Row<'a> {
    pub node: &'a Node<'a>,
    /// The id of the entity above it, or else its parent's name.
    pub parent: Option<&'a str>,
    /// If not, the node still has its extras.
    pub is_removed: bool,
}

/// Returns the table. It has a list for each column that holds anything.
pub(super) fn write(rows: &[Row<'_>]) -> JsonBuf {
    let ids: Vec<_> = rows.iter().map(|row| row.node.entity.as_deref()).collect();
    let names =
        rows.iter().zip(&ids).map(|(row, id)| row.node.name.as_deref().filter(|name| Some(*name) != *id));
    let names: Vec<_> = names.collect();
    let parents: Vec<_> =
        rows.iter().map(|row| row.parent.filter(|_| row.is_removed || row.node.entity.is_none())).collect();
    let prefix = shared_prefix(&names);

    let mut text = format!(r#"{{"count":{}"#, rows.len());
    push_column(&mut text, "ids", &ids, |out, id| push_quoted(out, id));
    if !prefix.is_empty() {
        push_key(&mut text, "namePrefix");
        push_quoted(&mut text, prefix);
    }
    push_column(&mut text, "names", &names, |out, name| push_quoted(out, &name[prefix.len()..]));
    push_column(&mut text, "parents", &parents, |out, parent| push_quoted(out, parent));
    push_column(&mut text, "extras", &Vec::from_iter(rows.iter().map(extras)), |out, extras| {
        extras.write(out)
    });
    text.push('}');
    JsonBuf::serialized(text.as_str().into(), 0..text.len())
}

/// The extras of a removed node, but for its id.
fn extras(row: &Row<'_>) -> Option<JsonBuf> {
    let extras = row.node.extras.filter(|_| row.is_removed)?;
    match row.node.entity {
        Some(_) => (extras.len() > 1).then(|| extras.without(&[ENTITY_ID])),
        None => Some(extras.into()),
    }
}

fn push_column<T>(out: &mut String, key: &str, cells: &[Option<T>], push: impl Fn(&mut String, &T)) {
    if cells.iter().any(Option::is_some) {
        push_key(out, key);
        push_array(out, cells, |out, cell| match cell {
            Some(value) => push(out, value),
            None => out.push_str("null"),
        });
    }
}

/// The start of every name, as `Barrel ` is of `Barrel 7` and `Barrel 12`. It is empty if that would save little.
fn shared_prefix<'a>(names: &[Option<&'a str>]) -> &'a str {
    let shared = names.iter().flatten().copied().reduce(|prefix, name| {
        let length = prefix.bytes().zip(name.bytes()).take_while(|(one, other)| one == other).count();
        &prefix[..prefix.floor_char_boundary(length)]
    });
    shared.filter(|prefix| prefix.len() * names.iter().flatten().count() >= LEAST_SAVING).unwrap_or_default()
}
