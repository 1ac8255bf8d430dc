//! The one dialog: a question, a typed path, and the problems that came of the last answer.

use eframe::egui::{Align, Button, Id, Key, Layout, Modal, ScrollArea, TextEdit, Ui};
use scenekeep::save::Direction;
use scenekeep::workspace::{Alias, Relocation};
use scenekeep::{Problem, ProjectPath};

use crate::actions::Action;
use crate::theme;

pub enum Question {
    New,
    Open,
    SaveAs,
    Recover,
    ExportProject,
    ExportScene(ProjectPath),
    Losses { level: ProjectPath, replace: bool },
    Extract(Alias),
    Move(ProjectPath),
    Quit,
}

pub struct Dialog {
    question: Question,
    path: String,
    replace: bool,
    problems: Vec<Problem>,
    wants_focus: bool,
}

impl Dialog {
    pub fn new(question: Question, path: impl ToString) -> Self {
        Self { question, path: path.to_string(), replace: false, problems: Vec::new(), wants_focus: true }
    }

    pub fn with(self, problems: Vec<Problem>) -> Self {
        Self { problems, wants_focus: true, ..self }
    }

    /// A title and an explanation.
    fn words(&self) -> (&str, &str) {
        match self.question {
            Question::New => ("New project", "The folder to make it in. No file there is replaced."),
            Question::Open => {
                ("Open a project", "Its folder. Damaged files are restored from their backups.")
            }
            Question::SaveAs => ("Save the project as", "A folder for a copy, in which you go on editing."),
            Question::Recover => {
                ("Recover an interrupted save", "Finish it, roll it back, or keep the files as they are now.")
            }
            Question::ExportProject => ("Export the project", "A new folder for all that the game needs."),
            Question::ExportScene(_) => ("Export the scene", "A file that ends in .glb, .gltf or .obj."),
            Question::Losses { .. } => (
                "This format can't hold the whole scene",
                "The project stays as it is, but the exported file loses this:",
            ),
            Question::Extract(_) => ("Extract a resource", "Its new file, from the project's folder."),
            Question::Move(_) => {
                ("Move a document", "Its new path. The documents listed here will follow it.")
            }
            Question::Quit => ("Some changes can't be saved", "If you quit now, they are lost."),
        }
    }

    /// Each button and its action, the main one first. There is no action while the path won't do.
    fn answers(&self) -> Vec<(&'static str, Option<Action>)> {
        let path = || Some(self.path.trim()).filter(|path| !path.is_empty()).map(Into::into);
        let inside = ProjectPath::new(self.path.trim()).ok().filter(|path| !path.is_root());
        let scene = |level: &ProjectPath, replace, accept_losses| {
            path().map(|file| Action::ExportScene { level: level.clone(), file, replace, accept_losses })
        };
        let recover = |direction| path().map(|folder| Action::Recover(folder, direction));
        match &self.question {
            Question::New => vec![("Create", path().map(Action::New))],
            Question::Open => vec![("Open", path().map(Action::Open))],
            Question::SaveAs => vec![("Save", path().map(Action::SaveAs))],
            Question::Recover => vec![
                ("Finish", recover(Direction::Finish)),
                ("Roll back", recover(Direction::Rollback)),
                ("Keep", recover(Direction::Keep)),
            ],
            Question::ExportProject => vec![("Export", path().map(Action::ExportProject))],
            Question::ExportScene(level) => vec![("Export", scene(level, self.replace, false))],
            Question::Losses { level, replace } => vec![("Export anyway", scene(level, *replace, true))],
            Question::Extract(alias) => {
                let extract = |destination| Relocation::Extract { alias: alias.clone(), destination };
                vec![("Extract", inside.map(extract).map(Action::Relocate))]
            }
            Question::Move(path) => {
                let to =
                    |destination| Relocation::Move { document: path.clone(), destination, remove_old: true };
                vec![("Move", inside.map(to).map(Action::Relocate))]
            }
            Question::Quit => vec![("Quit anyway", Some(Action::QuitUnsaved))],
        }
    }

    pub fn show(&mut self, ui: &Ui, actions: &mut Vec<Action>) {
        let modal = Modal::new(Id::unique("dialog")).frame(theme::card().inner_margin(20)).show(ui, |ui| {
            ui.set_width(520.);
            ui.spacing_mut().item_spacing.y = 10.;
            let (title, explanation) = self.words();
            ui.heading(title);
            ui.weak(explanation);
            let is_entered =
                !matches!(self.question, Question::Losses { .. } | Question::Quit) && self.field(ui);
            if !self.problems.is_empty() {
                ScrollArea::vertical().min_scrolled_height(340.).max_height(340.).show(ui, |ui| {
                    for problem in &self.problems {
                        match self.question {
                            Question::Losses { .. } => _ = ui.label(format!("• {}", problem.message)),
                            _ => theme::problem(ui, problem),
                        }
                    }
                });
            }
            ui.allocate_ui_with_layout([520., 30.].into(), Layout::right_to_left(Align::Center), |ui| {
                for (index, (label, action)) in self.answers().into_iter().enumerate() {
                    let button = Button::new(label).selected(index == 0).min_size([84., 26.].into());
                    if ui.add_enabled(action.is_some(), button).clicked() || (is_entered && index == 0) {
                        actions.extend(action);
                    }
                }
                ui.add(Button::new("Cancel").min_size([84., 26.].into())).clicked()
            })
            .inner
        });
        if modal.inner || modal.should_close() {
            actions.push(Action::Cancel);
        }
    }

    /// Shows the path, and says whether Enter was pressed in it.
    fn field(&mut self, ui: &mut Ui) -> bool {
        let field = TextEdit::singleline(&mut self.path).desired_width(f32::INFINITY).margin(6);
        let field = ui.add(field).accessible_name("File or folder");
        if std::mem::take(&mut self.wants_focus) {
            field.request_focus();
        }
        match (&self.question, ProjectPath::new(self.path.trim())) {
            (Question::ExportScene(_), _) => _ = ui.checkbox(&mut self.replace, "Replace existing files"),
            (Question::Extract(_) | Question::Move(_), Err(error)) => {
                _ = ui.colored_label(theme::RED, error.to_string())
            }
            _ => {}
        }
        field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter))
    }
}
