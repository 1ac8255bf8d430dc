//! The selected entity's fields. It walks the JSON, so it edits a game's own components too.

use eframe::egui::{DragValue, Id, RichText, ScrollArea, TextEdit, Ui, vec2};
use scenekeep::json::{Json, Operation, Pointer, Type, Value};
use scenekeep::workspace::{Change, Transaction};

use crate::actions::Action;
use crate::project::Project;
use crate::theme;

/// An `f64` holds three decimals of any number up to this.
const LARGEST: f64 = 1e12;

/// What the user did in this frame, and the number of the drag that did it.
type Patches = Vec<(Operation, Option<u64>)>;

pub fn show(ui: &mut Ui, project: &Project, actions: &mut Vec<Action>) {
    theme::title(ui, "Inspector", |_| {});
    let (Some((level, _)), Some(id), Some(entity)) = (project.level(), &project.selected, project.entity())
    else {
        ui.weak("Select an entity.");
        ui.take_available_space();
        return;
    };
    let mut patches = Patches::new();
    ScrollArea::vertical().id_salt(id).auto_shrink(false).show(ui, |ui| {
        // These two may be absent, and `Add` sets a member whether it is there or not.
        let mut set =
            |key, value| patches.push((Operation::Add { path: Pointer::from_iter([key]), value }, None));
        labelled(ui, "name", |ui| {
            text(ui, "/name", &entity.name().unwrap_or_default())
                .into_iter()
                .for_each(|name| set("name", name));
        });
        labelled(ui, "visible", |ui| {
            flag(ui, "/visible", entity.visible().unwrap_or(true))
                .into_iter()
                .for_each(|visible| set("visible", visible));
        });
        for (name, component) in
            entity.components().iter().flat_map(|components| components.value().members())
        {
            ui.separator();
            field(ui, &Pointer::from_iter(["components", &name]), component, &mut patches);
        }
    });
    for (patch, drag) in patches {
        let what = patch.path().steps().iter().rfind(|step| step.parse::<usize>().is_err());
        let transaction = Transaction::new(format!("Set {}", what.map_or("", String::as_str)))
            .with(Change::patch_entity(level.clone(), id, vec![patch]));
        // All the steps of one drag join into one entry of the history.
        actions.push(Action::Edit(drag.into_iter().fold(transaction, Transaction::joining)));
    }
}

fn field(ui: &mut Ui, path: &Pointer, value: Value<'_>, patches: &mut Patches) {
    let key = path.steps().last().map_or("", String::as_str);
    let is_vector =
        (1..=4).contains(&value.len()) && value.entries().all(|(_, item)| item.as_number().is_some());
    match value.type_of() {
        Type::Array if is_vector => labelled(ui, key, |ui| {
            let width = (ui.available_width() + 4.) / value.len() as f32 - 4.;
            for (index, item) in value.items().enumerate() {
                number(ui, &path.child(index), item, width, patches);
            }
        }),
        Type::Object | Type::Array => {
            ui.label(RichText::new(key).strong());
            ui.indent(path.to_string(), |ui| {
                value.entries().for_each(|(key, inner)| field(ui, &path.child(key), inner, patches));
            });
        }
        Type::Number => labelled(ui, key, |ui| number(ui, path, value, ui.available_width(), patches)),
        _ => labelled(ui, key, |ui| {
            let new = match (value.as_str(), value.as_bool()) {
                (Some(old), _) => text(ui, &path.to_string(), &old),
                (_, old) => old.and_then(|old| flag(ui, &path.to_string(), old)),
            };
            patches.extend(new.map(|value| (Operation::Replace { path: path.clone(), value }, None)));
        }),
    }
}

fn labelled(ui: &mut Ui, label: &str, widgets: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 4.;
        theme::cell(ui, (ui.available_width() - 240.).max(60.), RichText::new(label).weak());
        widgets(ui);
    });
}

fn number(ui: &mut Ui, path: &Pointer, value: Value<'_>, width: f32, patches: &mut Patches) {
    // A 64-bit id would not survive a trip through `f64`, so it is only shown.
    let Some(old) = value.as_f64().filter(|number| number.abs() <= LARGEST) else {
        return theme::cell(ui, width, value.as_number().unwrap_or_default().into());
    };
    let is_index = path.steps().last().is_some_and(|key| key == "node" || key == "mesh");
    let (mut new, unit) = (old, if is_index { 1. } else { 1000. });
    let rounded = |number: f64| (number * unit).round() / unit;
    let drag = DragValue::new(&mut new).speed(0.02).custom_formatter(|number, _| rounded(number).to_string());
    let drag = drag.range(-LARGEST..=LARGEST).update_while_editing(false);
    let response = ui.add_sized([width, theme::ROW], drag).accessible_name(path.to_string());
    let gesture = Id::unique("gesture");
    if response.drag_started() {
        ui.data_mut(|data| *data.get_temp_mut_or_default::<u64>(gesture) += 1);
    }
    // Leaving the field returns the rounded number that it showed, and that is no edit.
    if rounded(new) != rounded(old)
        && let Ok(value) = Json::parse(rounded(new).to_string())
    {
        let drag = ui.data(|data| data.get_temp(gesture)).filter(|_| response.dragged());
        patches.push((Operation::Replace { path: path.clone(), value }, drag));
    }
}

/// Returns the new text when the user leaves the field, since half a file's name would be refused.
fn text(ui: &mut Ui, name: &str, old: &str) -> Option<Json> {
    let id = ui.make_persistent_id(name);
    let mut typed = ui.data_mut(|data| data.remove_temp(id)).unwrap_or_else(|| old.to_owned());
    let field =
        TextEdit::singleline(&mut typed).id(id).desired_width(ui.available_width()).margin(vec2(6., 3.));
    let response = ui.add(field).accessible_name(name);
    if response.has_focus() && (response.changed() || typed != old) {
        ui.data_mut(|data| data.insert_temp(id, typed.clone()));
    }
    (response.lost_focus() && typed != old).then(|| Json::string(&typed))
}

fn flag(ui: &mut Ui, name: &str, mut value: bool) -> Option<Json> {
    let is_changed = ui.checkbox(&mut value, "").accessible_name(name).changed();
    is_changed.then(|| Json::new(&value).ok())?
}
