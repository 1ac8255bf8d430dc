//! The entities' nodes. They are most of a large scene, so they are serialised on several threads and never copied.

use std::sync::Arc;

use crate::gltf::JsonBuf;
use crate::gltf::text::{push_array, push_float, push_index, push_key, push_quoted};
use crate::json::Value;
use crate::parallel;
use crate::scene::resolved::Scene;
use crate::scene::{properties, record};

/// What an entity's node points to. These are made one node after the other, since each may add to a list.
#[derive(Clone, Default)]
pub(super) struct NodeLinks {
    pub mesh: Option<usize>,
    pub children: Vec<usize>,
    /// An object with its `camera` and `extensions`, which few nodes have.
    pub rest: Option<Box<JsonBuf>>,
}

/// Returns the nodes. They get records if there is a `recorded` document.
pub(super) fn serialize(
    scene: &Scene,
    links: &[NodeLinks],
    recorded: Option<Value<'_>>,
) -> impl Iterator<Item = JsonBuf> + use<> {
    let entities = recorded.and_then(|document| document.get("entities"));
    let instance_sizes = record::instance_sizes(scene);
    let batches = parallel::runs(&scene.nodes, |start, run| {
        let mut out = String::with_capacity(run.len() * if recorded.is_some() { 512 } else { 160 });
        let (mut ranges, mut unquoted, mut scratch) =
            (Vec::with_capacity(run.len()), String::new(), Vec::new());
        for (index, node) in (start..).zip(run) {
            let node_start = out.len();
            out.push_str(r#"{"name":"#);
            push_quoted(&mut out, &node.entity().name().or_else(|| node.entity().id()).unwrap_or_default());
            for (key, numbers) in node.pose.members() {
                push_key(&mut out, key);
                push_array(&mut out, numbers.iter().copied(), push_float);
            }
            links[index].write(&mut out);
            if recorded.is_some() {
                unquoted.clear();
                record::push_entity(
                    &mut unquoted,
                    scene,
                    entities,
                    index,
                    instance_sizes.get(&index).copied(),
                );
                push_key(&mut out, "extras");
                record::push_extras(&mut out, &unquoted, &mut scratch);
                if node.summary.extras {
                    out.pop();
                    for (name, value) in properties::exported(node.entity()) {
                        push_key(&mut out, &name);
                        value.write(&mut out);
                    }
                    out.push('}');
                }
            }
            out.push_str("},");
            ranges.push(node_start..out.len() - 1);
        }
        (Arc::<str>::from(out), ranges)
    });
    let nodes = |(batch, ranges): (Arc<str>, Vec<_>)| {
        ranges.into_iter().map(move |range| JsonBuf::serialized(batch.clone(), range))
    };
    batches.into_iter().flat_map(nodes)
}

impl NodeLinks {
    fn write(&self, out: &mut String) {
        if let Some(mesh) = self.mesh {
            out.push_str(r#","mesh":"#);
            push_index(out, mesh);
        }
        if !self.children.is_empty() {
            out.push_str(r#","children":"#);
            push_array(out, self.children.iter().copied(), push_index);
        }
        for (key, value) in self.rest.iter().flat_map(|rest| rest.view().members()) {
            push_key(out, &key);
            value.write(out);
        }
    }
}
