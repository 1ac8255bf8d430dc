//! The level's entities, as a tree.

use eframe::egui::{RichText, ScrollArea, Ui};
use scenekeep::json::{Json, Operation, Pointer};
use scenekeep::scene::Node;
use scenekeep::workspace::{Change, Transaction};

use crate::actions::Action;
use crate::project::Project;
use crate::theme;

pub fn show(ui: &mut Ui, project: &Project, actions: &mut Vec<Action>) {
    theme::title(ui, "Outliner", |ui| {
        if ui.button("Add").clicked() {
            actions.extend(add(project).into_iter().flatten());
        }
        if project.entity().is_some() && ui.button("Delete").clicked() {
            actions.extend(remove(project).map(Action::Edit));
        }
    });
    let rows = rows(project.nodes());
    ui.spacing_mut().item_spacing.y = 0.;
    ScrollArea::vertical().auto_shrink(false).show_rows(ui, theme::ROW, rows.len(), |ui, shown| {
        for (node, depth) in &rows[shown] {
            let name = RichText::new(node.entity().name().as_deref().unwrap_or(&node.id));
            let name = if node.shown { name } else { name.weak().italics() };
            let is_selected = project.selected.as_ref() == Some(&node.id);
            if theme::row(ui, *depth, theme::color_of(node), name, is_selected).clicked() {
                actions.push(Action::Select(node.id.clone()));
            }
        }
    });
}

/// The level's own nodes with their depths, each followed by its children.
fn rows(nodes: &[Node]) -> Vec<(&Node, usize)> {
    let (mut children, mut waiting, mut rows) = (vec![Vec::new(); nodes.len()], Vec::new(), Vec::new());
    for (index, node) in nodes.iter().enumerate().rev().filter(|(_, node)| node.instance.is_none()) {
        match node.parent {
            Some(parent) => children[parent].push(index),
            None => waiting.push((index, 0)),
        }
    }
    while let Some((index, depth)) = waiting.pop() {
        rows.push((&nodes[index], depth));
        waiting.extend(children[index].iter().map(|child| (*child, depth + 1)));
    }
    rows
}

fn add(project: &Project) -> Option<[Action; 2]> {
    let (path, level) = project.level()?;
    let (id, name) = (1..=u32::MAX)
        .map(|number| (format!("box-{number}"), format!("Box {number}")))
        .find(|(id, _)| level.entity(id).is_none())?;
    let components =
        r#"{"transform": {"translation": [0, 0, 0]}, "mesh": {"shape": "box", "size": [1, 1, 1]}}"#;
    let entity = format!(r#"{{"id": "{id}", "name": "{name}", "components": {components}}}"#);
    let (place, text) = match level.value().field("entities") {
        Some(_) => (Pointer::from_iter(["entities", "-"]), entity),
        None => (Pointer::from_iter(["entities"]), format!("[{entity}]")),
    };
    let patch = vec![Operation::Add { path: place, value: Json::parse(text).ok()? }];
    let transaction = Transaction::new(format!("Add {name}")).with(Change::patch(path.clone(), patch));
    Some([Action::Edit(transaction), Action::Select(id)])
}

/// The entity goes with all that is below it, since the workspace refuses to leave a child with no parent.
fn remove(project: &Project) -> Option<Transaction> {
    let ((path, level), id) = (project.level()?, project.selected.as_ref()?);
    let mut rows = rows(project.nodes()).into_iter().skip_while(|(node, _)| node.id != *id);
    let (_, depth) = rows.next()?;
    let below = rows.take_while(|row| row.1 > depth).map(|(node, _)| &node.id);
    let mut places: Vec<_> = below.chain([id]).filter_map(|id| level.entity_pointer(id)).collect();
    // The last goes first, so that no index shifts.
    places.sort_by_key(|place| std::cmp::Reverse(place.steps()[1].parse::<usize>().ok()));
    let patch = places.into_iter().map(|path| Operation::Remove { path }).collect();
    Some(Transaction::new(format!("Delete {id}")).with(Change::patch(path.clone(), patch)))
}
