//! A small level editor that shows how to embed Scenekeep.
//!
//! The workspace is the only copy of the user's work. Panels read it and ask for actions, and `actions.rs` carries
//! those out once the frame is drawn. That file and `project.rs` are the ones to copy: the rest is egui.

mod actions;
mod dependencies;
mod dialog;
mod inspector;
mod menu;
mod outliner;
mod plan;
mod project;
mod status;
mod theme;
mod toasts;

use std::path::PathBuf;

use eframe::egui::{CentralPanel, Context, Frame, Panel, Ui, ViewportCommand};

use actions::Action;
use dialog::{Dialog, Question};
use project::Project;
use toasts::Toasts;

/// The whole editor.
pub struct Editor {
    context: Context,
    project: Option<Project>,
    dialog: Option<Dialog>,
    toasts: Toasts,
    /// The user has chosen to quit although something could not be saved.
    is_quitting: bool,
    /// The window was closed in the middle of typing, and closes again once that is an edit.
    is_closing: bool,
}

impl Editor {
    /// Starts with the project in `folder`, or with none.
    pub fn new(context: &Context, folder: Option<PathBuf>) -> Self {
        theme::apply(context);
        let (project, dialog, toasts, is_quitting, is_closing) = Default::default();
        let mut editor = Self { context: context.clone(), project, dialog, toasts, is_quitting, is_closing };
        if let Some(folder) = folder {
            editor.act(Action::Open(folder));
        }
        editor
    }

    /// Draws one frame, and does what the user asked for in it.
    pub fn show(&mut self, ui: &mut Ui) {
        let (mut actions, mut shortcuts) = (Vec::new(), Vec::new());
        if self.dialog.is_none() {
            menu::shortcuts(ui, self.project.as_ref(), &mut shortcuts);
        }
        // Leaving a field makes an edit of what was typed in it, and that must come before a save.
        if !shortcuts.is_empty() || self.is_closing {
            ui.memory_mut(|memory| memory.focused().into_iter().for_each(|id| memory.surrender_focus(id)));
        }
        self.panels(ui, &mut actions);
        actions.append(&mut shortcuts);
        if let Some(dialog) = &mut self.dialog {
            dialog.show(ui, &mut actions);
        }
        self.toasts.show(ui);
        for action in actions {
            self.act(action);
            self.context.request_repaint();
        }
        if std::mem::take(&mut self.is_closing) {
            self.context.send_viewport_cmd(ViewportCommand::Close);
        }
    }

    /// Takes in outside changes, and keeps the window open if closing it would lose work. Call it before each frame.
    pub fn follow(&mut self) {
        let Some(project) = &mut self.project else { return };
        match project.follow() {
            Ok(problems) => self.toasts.problems(&problems),
            Err(error) => self.toasts.problems(error.problems()),
        }
        if self.is_quitting || !self.context.input(|input| input.viewport().close_requested()) {
            return;
        }
        if self.context.text_edit_focused() {
            self.context.send_viewport_cmd(ViewportCommand::CancelClose);
            self.is_closing = true;
        } else if let Err(failure) = project.workspace.flush() {
            self.context.send_viewport_cmd(ViewportCommand::CancelClose);
            self.dialog = Some(Dialog::new(Question::Quit, "").with(failure.error.into_problems()));
        }
    }

    fn panels(&self, ui: &mut Ui, actions: &mut Vec<Action>) {
        let project = self.project.as_ref();
        Panel::top("menu").frame(theme::bar()).show(ui, |ui| menu::show(ui, project, actions));
        let canvas = CentralPanel::default().frame(Frame::NONE.fill(theme::CANVAS));
        let Some(project) = project else {
            canvas.show(ui, |ui| menu::welcome(ui, actions));
            return;
        };
        Panel::bottom("status").frame(theme::bar()).show(ui, |ui| status::show(ui, project, actions));
        let sized = |panel: Panel, size: f32| {
            panel.frame(theme::panel()).resizable(true).default_size(size).size_range(size * 0.7..=size * 1.6)
        };
        sized(Panel::left("outliner"), 220.).show(ui, |ui| outliner::show(ui, project, actions));
        sized(Panel::right("inspector"), 350.).show(ui, |ui| inspector::show(ui, project, actions));
        sized(Panel::bottom("dependencies"), 290.).show(ui, |ui| dependencies::show(ui, project, actions));
        canvas.show(ui, |ui| plan::show(ui, project, actions));
    }
}

impl eframe::App for Editor {
    /// This runs while the window is minimised too, and it can be closed then.
    fn logic(&mut self, _: &Context, _: &mut eframe::Frame) {
        self.follow();
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }
}
