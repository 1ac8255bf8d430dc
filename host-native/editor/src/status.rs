//! The status bar: what autosave is doing, the problems, and any conflict with another program.

use eframe::egui::{Label, RichText, ScrollArea, Sides, Ui};
use scenekeep::workspace::{SaveStatus, Side};

use crate::actions::Action;
use crate::project::Project;
use crate::theme;

pub fn show(ui: &mut Ui, project: &Project, actions: &mut Vec<Action>) {
    for path in project.workspace.conflicted() {
        ui.horizontal(|ui| {
            ui.colored_label(theme::AMBER, format!("You and another program both changed {path}."));
            for (label, side) in [("Keep mine", Side::Ours), ("Take theirs", Side::Theirs)] {
                if ui.button(label).clicked() {
                    actions.push(Action::Resolve(path.clone(), side));
                }
            }
        });
    }
    Sides::new().shrink_left().show(ui, |ui| autosave(ui, project), |ui| problems(ui, project));
}

fn autosave(ui: &mut Ui, project: &Project) {
    let (color, text) = match project.workspace.status() {
        SaveStatus::Saved => (theme::GREEN, "All changes saved".into()),
        SaveStatus::Failed(error) => {
            (theme::RED, format!("Not saved: {}", error.to_string().replace('\n', "; ")))
        }
        _ => (theme::AMBER, "Saving…".into()),
    };
    let (_, dot) = ui.allocate_space([10., 10.].into());
    ui.painter().circle_filled(dot.center(), 4., color);
    ui.add(Label::new(text).truncate());
}

fn problems(ui: &mut Ui, project: &Project) {
    let problems = &project.report.problems;
    if problems.is_empty() {
        ui.weak("No problems");
    } else {
        ui.menu_button(RichText::new(format!("Problems: {}", problems.len())).color(theme::AMBER), |ui| {
            ui.set_width(460.);
            ScrollArea::vertical()
                .show(ui, |ui| problems.iter().for_each(|problem| theme::problem(ui, problem)));
        });
    }
    ui.separator();
    ui.weak(project.workspace.folder().display().to_string());
}
