//! The open documents, what each needs and who needs it, and where its resources are kept.

use eframe::egui::{Button, Frame, Label, Panel, RichText, ScrollArea, Sides, Ui};
use scenekeep::ProjectPath;
use scenekeep::document::{Header, Kind, ResourceEntry};
use scenekeep::workspace::{Alias, DocumentReport, Relocation};

use crate::actions::Action;
use crate::dialog::{Dialog, Question};
use crate::project::Project;
use crate::theme;

pub fn show(ui: &mut Ui, project: &Project, actions: &mut Vec<Action>) {
    let documents = &project.report.documents;
    let find = |path: Option<&ProjectPath>| documents.iter().find(|report| Some(&report.path) == path);
    let examined = find(project.examined.as_ref()).or(find(project.workspace.default_level()));

    Panel::left("documents")
        .frame(Frame::NONE)
        .resizable(false)
        .show_separator_line(false)
        .exact_size(230.)
        .show(ui, |ui| {
            theme::title(ui, "Dependencies", |_| {});
            ui.spacing_mut().item_spacing.y = 0.;
            ScrollArea::vertical().auto_shrink(false).show_rows(
                ui,
                theme::ROW,
                documents.len(),
                |ui, shown| {
                    for DocumentReport { path, .. } in &documents[shown] {
                        let dot = if project.workspace.is_dirty(path) { theme::AMBER } else { theme::GREY };
                        if theme::row(
                            ui,
                            0,
                            dot,
                            path.as_str().into(),
                            examined.is_some_and(|examined| examined.path == *path),
                        )
                        .clicked()
                        {
                            actions.push(Action::Examine(path.clone()));
                        }
                    }
                },
            );
        });
    if let Some(document) = examined {
        let frame = Frame::NONE.inner_margin([12, 0]);
        frame.show(ui, |ui| details(ui, project, document, actions));
    }
}

fn details(ui: &mut Ui, project: &Project, report: &DocumentReport, actions: &mut Vec<Action>) {
    let Some(document) = project.workspace.document(&report.path) else { return };
    theme::title(ui, report.path.name(), |ui| {
        if document.kind().is_some() && ui.button("Move…").clicked() {
            actions.push(Action::Ask(Dialog::new(Question::Move(report.path.clone()), &report.path)));
        }
    });
    ScrollArea::vertical().id_salt(&report.path).auto_shrink(false).show(ui, |ui| {
        for (name, entry) in document.header().resources().iter().flat_map(|resources| resources.iter()) {
            resource(ui, Alias::new(report.path.clone(), name), entry, actions);
        }
        for (title, files) in [("Media", &report.assets), ("Used by", &report.consumers)] {
            if !files.is_empty() {
                ui.strong(title);
                files
                    .iter()
                    .for_each(|file| _ = ui.add(Label::new(RichText::new(file.as_str()).weak()).truncate()));
            }
        }
    });
}

fn resource(ui: &mut Ui, alias: Alias, entry: ResourceEntry<'_>, actions: &mut Vec<Action>) {
    let (verb, place) = match entry.embedded() {
        Some(_) => ("Extract…", RichText::new("embedded").color(theme::BLUE)),
        None => ("Embed", RichText::new(entry.path().unwrap_or_default()).weak()),
    };
    let button = Button::new(verb).min_size([72., 0.].into());
    let ((), is_clicked) = Sides::new().shrink_left().truncate().show(
        ui,
        |ui| {
            theme::cell(ui, 80., alias.name.as_str().into());
            ui.label(place);
        },
        |ui| ui.add(button).accessible_name(format!("{verb} {}", alias.name)).clicked(),
    );
    if is_clicked {
        actions.push(match entry.embedded() {
            None => Action::Relocate(Relocation::Embed(alias)),
            Some(embedded) => {
                let kind = Header::new(embedded).format().and_then(|format| Kind::from_format(&format));
                let file = format!("assets/{}{}", alias.name, kind.map_or("", Kind::suffix));
                Action::Ask(Dialog::new(Question::Extract(alias), file))
            }
        });
    }
}
