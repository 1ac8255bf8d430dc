//! The text of the entities' nodes. It is most of a large scene, so it is made on several threads and never copied.

use bytes::Bytes;

use crate::model::text::push_quoted;
use crate::parallel;
use crate::scene::{Scene, record};

/// The members of each node that hold indices. They are made one after the other, since each may add to a list.
#[derive(Default)]
pub(super) struct Indices {
    pub text: String,
    ends: Vec<usize>,
}

impl Indices {
    /// What has been added to `text` since the last call belongs to the next node.
    pub fn end_node(&mut self) {
        self.ends.push(self.text.len());
    }

    fn of(&self, node: usize) -> &str {
        &self.text[node.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[node]]
    }
}

/// The nodes with commas between them, in pieces.
pub(super) fn write(scene: &Scene, indices: &Indices, with_record: bool) -> Vec<Bytes> {
    let holdings = record::holdings(scene);
    parallel::runs(&scene.nodes, |start, run| {
        let mut out = String::with_capacity(run.len() * if with_record { 512 } else { 160 });
        let (mut unquoted, mut room) = (String::new(), Vec::new());
        for (at, node) in (start..).zip(run) {
            out.push_str(if at == 0 { r#"{"name":"# } else { r#",{"name":"# });
            push_quoted(&mut out, &node.entity().name().or_else(|| node.entity().id()).unwrap_or_default());
            node.pose.push_members(&mut out);
            out.push_str(indices.of(at));
            if with_record {
                unquoted.clear();
                record::push_entity(&mut unquoted, scene, at, holdings.get(&at).copied());
                record::push_extras_in(&mut out, &unquoted, &mut room);
            }
            out.push('}');
        }
        out.into()
    })
}
