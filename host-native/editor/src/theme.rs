//! Colours, frames, and the few widgets that the panels share.

use eframe::egui::{
    Align, Atom, Button, Color32, Context, Frame, Label, Layout, Response, RichText, Shadow, Sides, Theme,
    Ui, vec2,
};
use scenekeep::scene::Node;
use scenekeep::{Problem, Severity};

pub const CANVAS: Color32 = Color32::from_rgb(19, 21, 26);
const PANEL: Color32 = Color32::from_rgb(30, 33, 40);
const RAISED: Color32 = Color32::from_rgb(38, 42, 51);
const LINE: Color32 = Color32::from_rgb(52, 57, 69);
pub const GREY: Color32 = Color32::from_rgb(112, 120, 136);
pub const BLUE: Color32 = Color32::from_rgb(116, 174, 250);
pub const GREEN: Color32 = Color32::from_rgb(122, 204, 146);
pub const AMBER: Color32 = Color32::from_rgb(240, 192, 100);
pub const RED: Color32 = Color32::from_rgb(246, 128, 122);

/// The height of a row.
pub const ROW: f32 = 22.;

pub fn apply(context: &Context) {
    context.set_theme(Theme::Dark);
    context.global_style_mut(|style| {
        (style.spacing.interact_size.y, style.spacing.button_padding) = (ROW, vec2(7., 2.));
        (style.spacing.item_spacing, style.spacing.indent) = (vec2(6., 4.), 10.);
        style.interaction.selectable_labels = false;
        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, RAISED, CANVAS);
        (visuals.selection.bg_fill, visuals.selection.stroke.color) =
            (Color32::from_rgb(48, 92, 158), Color32::WHITE);
        (visuals.weak_text_color, visuals.indent_has_left_vline) =
            (Some(Color32::from_rgb(154, 162, 178)), false);
        visuals.widgets.noninteractive.bg_stroke.color = LINE;
        for widget in [&mut visuals.widgets.noninteractive, &mut visuals.widgets.inactive] {
            (widget.fg_stroke.color, widget.weak_bg_fill, widget.bg_fill) =
                (Color32::from_gray(222), LINE, LINE);
        }
    });
}

pub fn bar() -> Frame {
    Frame::NONE.fill(RAISED).inner_margin([10, 4])
}

pub fn panel() -> Frame {
    Frame::NONE.fill(PANEL).inner_margin(10)
}

pub fn card() -> Frame {
    let shadow = Shadow { offset: [0, 4], blur: 16, spread: 0, color: Color32::from_black_alpha(110) };
    Frame::NONE.fill(RAISED).stroke((1., LINE)).corner_radius(8).inner_margin(12).shadow(shadow)
}

pub fn color_of(node: &Node) -> Color32 {
    match node.entity().components() {
        Some(has) if has.light().is_some() || has.camera().is_some() => AMBER,
        Some(has) if has.prefab().is_some() || node.instance.is_some() => GREEN,
        _ if node.drawings.is_empty() => GREY,
        _ => BLUE,
    }
}

/// A panel's title, with `buttons` on its right.
pub fn title(ui: &mut Ui, text: &str, buttons: impl FnOnce(&mut Ui)) {
    let text = RichText::new(text).size(15.).strong();
    Sides::new().shrink_left().truncate().show(ui, |ui| ui.label(text), buttons);
    ui.add_space(4.);
}

/// A label of a fixed width, so that what follows it lines up.
pub fn cell(ui: &mut Ui, width: f32, text: RichText) {
    ui.allocate_ui_with_layout(vec2(width, ROW), Layout::left_to_right(Align::Center), |ui| {
        ui.take_available_width();
        ui.add(Label::new(text).truncate());
    });
}

/// A row of a list or a tree, with a coloured dot.
pub fn row(ui: &mut Ui, depth: usize, dot: Color32, text: RichText, is_selected: bool) -> Response {
    let indent = 10. + 14. * depth.min(8) as f32;
    let gap = Atom { size: Some(vec2(indent, 1.)), ..Atom::default() };
    let button = Button::selectable(is_selected, (gap, text, Atom::grow())).truncate();
    let response = ui.add(button.min_size(vec2(ui.available_width(), ROW)));
    ui.painter().circle_filled(response.rect.left_center() + vec2(indent + 1., 0.), 3., dot);
    response
}

/// The file, the cause and the way out.
pub fn problem(ui: &mut Ui, problem: &Problem) {
    ui.vertical(|ui| {
        ui.spacing_mut().item_spacing.y = 2.;
        let color = if problem.severity == Severity::Error { RED } else { AMBER };
        ui.colored_label(color, format!("{}: {}", problem.path, problem.message).trim_start_matches(": "));
        ui.weak(&problem.hint);
    });
}
