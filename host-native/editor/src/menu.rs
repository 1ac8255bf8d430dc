//! The menu bar, its shortcuts, and the screen that is shown with no project.

use eframe::egui::{Button, Key, KeyboardShortcut, MenuBar, Modifiers, RichText, Ui};

use crate::actions::Action;
use crate::dialog::{Dialog, Question};
use crate::project::Project;

const SAVE: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::S);
const UNDO: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::Z);
const REDO: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND.plus(Modifiers::SHIFT), Key::Z);

/// A label, a shortcut, and the action if it is possible now.
type Item = (String, Option<KeyboardShortcut>, Option<Action>);

fn file(project: Option<&Project>) -> Vec<Item> {
    let folder = project.map(|project| project.workspace.folder().display().to_string());
    let ask = |question, suffix: &str| {
        let path = folder.as_ref().map(|folder| format!("{folder}{suffix}"));
        Action::Ask(Dialog::new(question, path.unwrap_or_default()))
    };
    let level = project.and_then(Project::level).map(|(path, _)| path.clone());
    vec![
        ("New…".into(), None, Some(ask(Question::New, "-2"))),
        ("Open…".into(), None, Some(ask(Question::Open, ""))),
        ("Save All".into(), Some(SAVE), project.map(|_| Action::SaveAll)),
        ("Save As…".into(), None, project.map(|_| ask(Question::SaveAs, "-copy"))),
        ("Recover…".into(), None, Some(ask(Question::Recover, ""))),
        ("Export Project…".into(), None, project.map(|_| ask(Question::ExportProject, "-export"))),
        ("Export Scene…".into(), None, level.map(|level| ask(Question::ExportScene(level), ".glb"))),
    ]
}

fn edit(project: Option<&Project>) -> Vec<Item> {
    let history = project.map(|project| project.workspace.history());
    let item = |verb: &str, label: Option<&str>, keys, action| match label {
        Some(label) => (format!("{verb} {label}"), Some(keys), Some(action)),
        None => (verb.to_owned(), Some(keys), None),
    };
    vec![
        item("Undo", history.and_then(|history| history.undo_labels().next()), UNDO, Action::Undo),
        item("Redo", history.and_then(|history| history.redo_labels().next()), REDO, Action::Redo),
    ]
}

pub fn shortcuts(ui: &Ui, project: Option<&Project>, actions: &mut Vec<Action>) {
    // A text field has an undo of its own. Redo goes first, since undo's keys match it too.
    let history = if ui.ctx().text_edit_focused() { Vec::new() } else { edit(project) };
    for (_, keys, action) in history.into_iter().rev().chain(file(project)) {
        if keys.is_some_and(|keys| ui.input_mut(|input| input.consume_shortcut(&keys))) {
            actions.extend(action);
        }
    }
}

pub fn show(ui: &mut Ui, project: Option<&Project>, actions: &mut Vec<Action>) {
    MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 8.;
        for (title, items) in [("File", file(project)), ("Edit", edit(project))] {
            ui.menu_button(title, |ui| {
                ui.set_min_width(200.);
                for (label, keys, action) in items {
                    let keys = keys.map(|keys| ui.ctx().format_shortcut(&keys)).unwrap_or_default();
                    if ui.add_enabled(action.is_some(), Button::new(label).shortcut_text(keys)).clicked() {
                        actions.extend(action);
                    }
                }
            });
        }
    });
}

pub fn welcome(ui: &mut Ui, actions: &mut Vec<Action>) {
    ui.vertical_centered(|ui| {
        ui.add_space(ui.available_height() / 3.);
        ui.label(RichText::new("Scenekeep Editor").size(30.).strong());
        ui.weak("No project is open.");
        ui.add_space(16.);
        for (label, question) in [("New project…", Question::New), ("Open a project…", Question::Open)] {
            if ui.add_sized([200., 32.], Button::new(label)).clicked() {
                actions.push(Action::Ask(Dialog::new(question, "")));
            }
        }
    });
}
