//! Which nodes are hidden, at rest and in each take.
//!
//! In glTF a hidden node hides all below it. In FBX each child says whether it follows its parent, and in Blender's
//! files none does. So a node with a descendant that does not follow is never hidden itself: its children take its
//! visibility into their own, and what it draws moves to a new child.

use super::levels::Levels;
use super::load::{index_of, is_from_blender, number};
use super::takes::Take;

/// Each time at which a node appears or disappears, starting with its state at time 0.
pub(super) type Steps = Vec<(f64, bool)>;

pub(super) struct Visibility {
    /// For each node, whether hiding it would hide something that should stay.
    pub has_independent_descendant: Vec<bool>,
    /// For each node, the value of KHR_node_visibility for what it draws.
    pub at_rest: Vec<bool>,
    /// For each take, the nodes whose value it changes.
    pub keyed: Vec<Vec<(usize, Steps)>>,
}

fn follows_parent(scene: &ufbx::Scene, node: &ufbx::Node) -> bool {
    node.is_geometry_transform_helper
        || node.is_scale_helper
        || !is_from_blender(scene) && number(&node.element, "Visibility Inheritance") != Some(0.0)
}

fn without_repeats(mut steps: Steps) -> Steps {
    steps.dedup_by_key(|(_, is_visible)| *is_visible);
    steps
}

/// The steps of a node that is visible while both of these are.
fn both(one: &Steps, other: &Steps) -> Steps {
    let at =
        |steps: &Steps, time: f64| steps[steps.partition_point(|step| step.0 <= time).saturating_sub(1)].1;
    let mut times: Vec<_> = one.iter().chain(other).map(|(time, _)| *time).collect();
    times.sort_by(f64::total_cmp);
    without_repeats(times.into_iter().map(|time| (time, at(one, time) && at(other, time))).collect())
}

/// A node's own property, in a take or at rest.
fn own_steps(node: &ufbx::Node, levels: &Levels, take: Option<&Take<'_>>) -> Steps {
    if let Some(is_visible) = levels.is_visible(index_of(node)) {
        return vec![(0.0, is_visible)];
    }
    // 3ds Max fades an object with values between 0 and 1.
    let is_visible = node.visible || number(&node.element, "Visibility").is_some_and(|value| value > 0.0);
    let keys = take.map_or(&[][..], |take| take.keys(&node.element, "Visibility"));
    let (past, future) = keys.split_at(keys.partition_point(|key| key.time <= 0.0));
    let start = past.last().or(future.first()).map_or(is_visible, |key| key.value.x > 0.0);
    let later = future.iter().map(|key| (key.time, key.value.x > 0.0));
    without_repeats([(0.0, start)].into_iter().chain(later).collect())
}

impl Visibility {
    pub fn of(scene: &ufbx::Scene, levels: &Levels, takes: &[Take<'_>]) -> Self {
        // ufbx lists each node after its parent.
        let mut has_independent_descendant = vec![false; scene.nodes.len()];
        for node in scene.nodes.iter().rev() {
            if let Some(parent) = &node.parent {
                has_independent_descendant[index_of(parent)] |=
                    has_independent_descendant[index_of(node)] || !follows_parent(scene, node);
            }
        }
        let resolve = |take: Option<&Take<'_>>| {
            let mut all = Vec::<Steps>::with_capacity(scene.nodes.len());
            for node in &scene.nodes {
                let own = own_steps(node, levels, take);
                let parent = node.parent.as_deref().map(index_of);
                let parent = parent.filter(|parent| has_independent_descendant[*parent]);
                let inherited =
                    parent.filter(|_| follows_parent(scene, node)).and_then(|parent| all.get(parent));
                all.push(inherited.map(|inherited| both(&own, inherited)).unwrap_or(own));
            }
            all
        };
        let at_rest: Vec<_> = resolve(None).iter().map(|steps| steps[0].1).collect();
        let changes = |take: &Take<'_>| {
            let mut properties = take.baked.elements.iter().flat_map(|element| element.props.iter());
            if !properties.any(|property| property.name == "Visibility") {
                return Vec::new();
            }
            let all = resolve(Some(take)).into_iter().enumerate();
            all.filter(|(node, steps)| steps[..] != [(0.0, at_rest[*node])]).collect()
        };
        let keyed = takes.iter().map(changes).collect();
        Self { has_independent_descendant, at_rest, keyed }
    }
}
