//! What must hold before a document is transformed or written: every index leads somewhere, and every range is inside
//! its bytes. The numbers in the buffers are not looked at.

use super::accessor::Layout;
use super::container::damaged_model;
use super::document::Document;
use super::extensions::MESHOPT;
use super::hierarchy::Hierarchy;
use super::json::JsonRef;
use super::links;
use super::list::{List, PerList};
use crate::json::Type;
use crate::limits::{Limit, Limits};
use crate::problem::Problem;

/// What is known of a document whose meshes, materials and images are valid.
pub(crate) struct Validated {
    pub hierarchy: Hierarchy,
    /// What is wrong with the nodes, skins, animations or scenes. The meshes can still be used.
    pub scene_graph_error: Option<Problem>,
}

pub(crate) fn validate(document: &Document, limits: &Limits) -> Result<Validated, Problem> {
    for list in List::ALL {
        if list.within(document.root()).is_some_and(|items| items.type_of() != Type::Array) {
            return Err(damaged_model(format!("`{}` is not a list", list.key())));
        }
    }
    let counts: PerList<_> = std::array::from_fn(|list| document.count(List::ALL[list]));
    limits.allow(Limit::Entities, counts[List::Nodes as usize] as u64, "nodes in one model")?;
    let hierarchy = Hierarchy::of(document);
    let mut scene_graph_error = hierarchy.problems.first().cloned();
    let views: Vec<_> = document.items(List::BufferViews).collect();
    for &list in List::ALL {
        for (index, item) in document.items(list).enumerate() {
            let checked = match list {
                List::BufferViews => check_view(document, item),
                List::Accessors => check_accessor(item, &views, limits)?,
                List::Meshes => check_mesh(document, item),
                List::Images if document.image(index).is_none() => Err("has no image's bytes"),
                List::Skins if item.list("joints").next().is_none() => Err("has no joints"),
                List::Animations => check_channels(item),
                _ => Ok(()),
            };
            if let Err(cause) = checked.map_err(String::from).and_then(|()| check_links(item, list, &counts))
            {
                let problem = damaged_model(format!("item {index} of `{}` {cause}", list.key()))
                    .at(format!("{}/{index}", list.pointer()));
                if !list.is_scene_graph() {
                    return Err(problem);
                }
                scene_graph_error.get_or_insert(problem);
            }
        }
    }
    Ok(Validated { hierarchy, scene_graph_error })
}

fn check_links(item: JsonRef<'_>, list: List, counts: &PerList<usize>) -> Result<(), String> {
    if item.type_of() != Type::Object {
        return Err("is not an object".into());
    }
    // The hierarchy has checked the nodes of the one scene that is shown, and an image has been seen to have bytes.
    let rest = match list {
        List::BufferViews if item.get("extensions").is_none() => return Ok(()),
        List::Scenes => Some(item.without(&["nodes"])),
        List::Images => Some(item.without(&["bufferView"])),
        _ => None,
    };
    links::visit(rest.as_ref().map_or(item, |rest| rest.view()), list, |link| {
        let count = counts[link.list as usize];
        if link.index.is_some_and(|index| index < count) {
            return Ok(());
        }
        Err(format!("names {:.60} of `{}`, which has {count}", link.value.to_string(), link.list.key()))
    })
}

fn check_channels(animation: JsonRef<'_>) -> Result<(), &'static str> {
    let samplers = animation.get("samplers").map_or(0, JsonRef::len);
    let is_complete = |channel: JsonRef<'_>| {
        channel.index("sampler").is_some_and(|sampler| sampler < samplers) && channel.get("target").is_some()
    };
    if animation.list("channels").all(is_complete) {
        Ok(())
    } else {
        Err("has a channel with no sampler or no target")
    }
}

fn check_view(document: &Document, view: JsonRef<'_>) -> Result<(), &'static str> {
    let buffer_around = |range: JsonRef<'_>| {
        let buffer = document.buffers().get(range.index("buffer")?)?;
        let start = range.get("byteOffset").map_or(Some(0), JsonRef::as_index)?;
        let end = start.checked_add(range.index("byteLength").filter(|length| *length > 0)?)?;
        (end as u64 <= buffer.length() && u32::try_from(end).is_ok()).then_some(buffer)
    };
    let mut compressed = MESHOPT.iter().filter_map(|name| view.extension(name));
    let has_source = compressed
        .next()
        .is_none_or(|range| buffer_around(range).is_some_and(|buffer| !buffer.is_placeholder()));
    if compressed.next().is_some() {
        return Err("is compressed twice");
    }
    if buffer_around(view).is_some() && has_source { Ok(()) } else { Err("is not inside its buffer") }
}

/// The outer error is a limit's.
fn check_accessor(
    accessor: JsonRef<'_>,
    views: &[JsonRef<'_>],
    limits: &Limits,
) -> Result<Result<(), &'static str>, Problem> {
    let Some(layout) = Layout::of(accessor) else { return Ok(Err("has no valid type or count")) };
    let locate =
        |layout: Layout, holder: JsonRef<'_>| layout.locate(*views.get(holder.index("bufferView")?)?, holder);
    let locate_sparse = |sparse: JsonRef<'_>| {
        let [indices, values] = layout.of_sparse(sparse)?;
        locate(indices, sparse.get("indices")?).and(locate(values, sparse.get("values")?))
    };
    if accessor.get("bufferView").is_some() && locate(layout, accessor).is_none()
        || accessor.get("sparse").is_some_and(|sparse| locate_sparse(sparse).is_none())
    {
        return Ok(Err("is not inside its buffer view"));
    }
    // Each number is decoded to eight bytes.
    let size = (layout.count as u64).saturating_mul(8 * layout.format.width as u64);
    limits.allow(Limit::DecodedBytes, size, "bytes in one decoded accessor").map(Ok)
}

fn check_mesh(document: &Document, mesh: JsonRef<'_>) -> Result<(), &'static str> {
    mesh.list("primitives").next().ok_or("has no primitives")?;
    for primitive in mesh.list("primitives") {
        let mut counts = primitive
            .map("attributes")
            .filter_map(|(_, accessor)| document.item(List::Accessors, accessor.as_index()?)?.index("count"));
        let first = counts.next().ok_or("has a primitive with no attributes")?;
        if counts.any(|count| count != first) {
            return Err("has attributes of different lengths");
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `is_fatal` says whether the problem leaves nothing of the model to use.
    #[track_caller]
    fn check(json: &str, is_fatal: bool, cause: &str) {
        let result = validate(&Document::parse(json, &[b"four"]), &Limits::default());
        assert_eq!(result.is_err(), is_fatal);
        let problem = result.map_or_else(Some, |validated| validated.scene_graph_error).unwrap();
        assert_eq!(problem.message, format!("the model is damaged: {cause}"));
    }

    #[test]
    fn a_bad_resource_costs_the_model() {
        check(r#"{"meshes": {}}"#, true, "`meshes` is not a list");
        check(
            r#"{"textures": [{"source": 0}]}"#,
            true,
            "item 0 of `textures` names 0 of `images`, which has 0",
        );
        check(
            r#"{"bufferViews": [{"buffer": 0, "byteOffset": 1, "byteLength": 4}]}"#,
            true,
            "item 0 of `bufferViews` is not inside its buffer",
        );
    }

    #[test]
    fn a_bad_node_costs_only_the_scene_graph() {
        check(r#"{"nodes": [{"children": [1]}, {"children": [0]}]}"#, false, "node 0 is its own ancestor");
        check(
            r#"{"nodes": [{"children": 1}]}"#,
            false,
            "item 0 of `nodes` has a `children` of the wrong type",
        );
    }
}
