//! The resolved scene from above. An engine would hand the same nodes to its renderer.

use eframe::egui::{Align2, Color32, FontId, Pos2, Rect, Sense, Shape, Ui, Vec2, pos2, vec2};
use scenekeep::scene::{Drawing, Node};

use crate::actions::Action;
use crate::project::Project;
use crate::theme;

pub fn show(ui: &mut Ui, project: &Project, actions: &mut Vec<Action>) {
    let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::click());
    let (view, nodes) = (response.rect, project.nodes());
    if project.scene.is_none() {
        let text = "The project has no default level that can be read.";
        painter.text(view.center(), Align2::CENTER_CENTER, text, FontId::proportional(14.), theme::GREY);
        return;
    }
    let drawn = nodes.iter().filter(|node| !node.drawings.is_empty());
    let least = Rect::from_center_size(Pos2::ZERO, Vec2::splat(8.));
    let bounds = drawn.fold(least, |bounds, node| bounds.union(Rect::from_pos(ground(node, 0., 0.))));
    let scale = (view.shrink(24.).size() / bounds.size()).min_elem();
    let place = |point: Pos2| view.center() + (point - bounds.center()) * scale;
    let spot = |node: &Node| place(ground(node, 0., 0.));

    let (origin, step) = (place(Pos2::ZERO), scale * (24. / scale).log2().ceil().exp2());
    for offset in (-80..=80).map(|line| line as f32 * step) {
        painter.vline(origin.x + offset, view.y_range(), (1., Color32::from_white_alpha(6)));
        painter.hline(view.x_range(), origin.y + offset, (1., Color32::from_white_alpha(6)));
    }
    for node in nodes.iter().filter(|node| node.shown) {
        let color = theme::color_of(node);
        if let [Drawing::Shape { size: [x, _, z], .. }] = node.drawings[..] {
            let corners =
                [(-x, -z), (x, -z), (x, z), (-x, z)].map(|(x, z)| place(ground(node, x / 2., z / 2.)));
            painter.add(Shape::convex_polygon(corners.into(), color.gamma_multiply(0.2), (1., color)));
        } else if node.instance.is_none() {
            painter.circle(spot(node), 4., color, (1., theme::CANVAS));
        } else if !node.drawings.is_empty() {
            painter.circle_filled(spot(node), 2., color.gamma_multiply(0.6));
        }
    }
    let own = || nodes.iter().filter(|node| node.instance.is_none());
    if let Some(node) = own().find(|node| project.selected.as_ref() == Some(&node.id)) {
        painter.circle_stroke(spot(node), 9., (1.5, Color32::WHITE));
        let name = node.entity().name().unwrap_or(node.id.as_str().into());
        painter.text(
            spot(node) + vec2(14., 0.),
            Align2::LEFT_CENTER,
            name,
            FontId::proportional(13.),
            Color32::WHITE,
        );
    }
    if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.clicked()) {
        let nearest = own().min_by_key(|node| spot(node).distance(pointer) as u32);
        actions.extend(nearest.map(|node| Action::Select(node.id.clone())));
    }
}

/// Where a point of the node's own XZ plane lies in the world's.
fn ground(node: &Node, x: f64, z: f64) -> Pos2 {
    let along =
        |axis: usize| (node.world[axis] * x + node.world[8 + axis] * z + node.world[12 + axis]) as f32;
    pos2(along(0), along(2))
}
