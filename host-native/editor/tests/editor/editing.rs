//! The panels.

use eframe::egui::{Event, Key, Modifiers, PointerButton, ViewportCommand, ViewportEvent, ViewportId, vec2};
use egui_kittest::kittest::Queryable;
use scenekeep::{Disk, Options};
use serde_json::json;

use crate::user::{LEVEL, User};

#[test]
fn an_edit_is_autosaved_and_changes_only_its_own_bytes() {
    let mut user = User::in_courtyard();
    let before = user.read(LEVEL);
    // It has a component of the game's own, with a number that no `f64` holds.
    user.click("Fountain");
    assert!(user.sees("9182379272246532361"));
    user.enter("/components/landmark/title", "The \"new\" well");
    assert!(user.sees("Saving…") || user.read(LEVEL) != before);
    user.wait_for("All changes saved");
    assert_eq!(user.read(LEVEL), before.replace("The old fountain", r#"The \"new\" well"#));
}

#[test]
fn undo_and_redo_reach_the_disk() {
    let mut user = User::in_courtyard();
    let before = user.read(LEVEL);
    user.click("Spray");
    user.click("/visible");
    user.enter("/components/transform/translation/1", "4.25");
    user.save();
    let (after, spray) = (user.read(LEVEL), user.json(LEVEL)["entities"][6].take());
    assert_eq!(spray["visible"], false);
    assert_eq!(spray["components"]["transform"]["translation"], json!([0, 4.25, 0]));

    user.menu("Edit", "Undo Set translation");
    user.press(Modifiers::COMMAND, Key::Z);
    user.save();
    assert_eq!(user.read(LEVEL), before);
    user.menu("Edit", "Redo Set visible");
    user.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    user.save();
    assert_eq!(user.read(LEVEL), after);
}

#[test]
fn each_drag_is_one_entry_of_the_history() {
    let mut user = User::in_courtyard();
    user.click("Spray");
    let mut levels = vec![user.read(LEVEL)];
    for _ in 0..2 {
        let start = user.window.get_by_label("/components/transform/translation/0").rect().center();
        let button = |pos, pressed| Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        };
        user.window.hover_at(start);
        user.window.event(button(start, true));
        (1..=4).for_each(|step| user.window.hover_at(start + vec2(10. * step as f32, 0.)));
        user.window.event(button(start + vec2(40., 0.), false));
        user.run_frames();
        user.save();
        assert!(!levels.contains(&user.read(LEVEL)));
        levels.push(user.read(LEVEL));
    }
    for level in levels[..2].iter().rev() {
        user.menu("Edit", "Undo Set translation");
        user.save();
        assert_eq!(user.read(LEVEL), *level);
    }
}

#[test]
fn a_number_is_not_rounded_by_a_look_and_stays_in_range() {
    let mut user = User::in_courtyard();
    let before = user.read(LEVEL);
    user.click("Camera");
    user.click("/components/transform/rotation/0");
    user.press(Modifiers::NONE, Key::Enter);
    user.save();
    assert_eq!(user.read(LEVEL), before);
    user.enter("/components/camera/zfar", "1e300");
    user.save();
    assert_eq!(user.json(LEVEL)["entities"][0]["components"]["camera"]["zfar"], 1e12);
}

#[test]
fn an_edit_that_would_break_the_level_is_refused_with_the_reason() {
    let mut user = User::in_courtyard();
    let before = user.read(LEVEL);
    user.click("Paving");
    user.enter("/components/mesh/asset", "../models/pavng.glb");
    assert!(user.sees("`models/pavng.glb` does not exist"));
    user.click("Dismiss");
    user.save();
    assert_eq!(user.read(LEVEL), before);
}

#[test]
fn an_entity_is_deleted_with_its_children() {
    let mut user = User::in_courtyard();
    let count = |user: &User| user.json(LEVEL)["entities"].as_array().unwrap().len();
    let before = count(&user);
    user.click("Hills");
    user.click("Delete");
    user.save();
    assert!(count(&user) == before - 2 && !user.read(LEVEL).contains("countryside"));
}

#[test]
fn saving_or_closing_in_the_middle_of_typing_keeps_the_text() {
    let mut user = User::in_courtyard();
    user.click("Sun");
    let type_in = |user: &mut User, text| {
        user.window.get_by_label("/name").focus();
        user.run_frames();
        user.window.get_by_label("/name").type_text(text);
        user.run_frames();
    };
    type_in(&mut user, "Q1");
    user.save();
    assert!(user.read(LEVEL).contains("Q1"));

    type_in(&mut user, "Q2");
    for expected in [Some(ViewportCommand::Close), None] {
        user.window
            .input_mut()
            .viewports
            .entry(ViewportId::ROOT)
            .or_default()
            .events
            .push(ViewportEvent::Close);
        user.window.step();
        let commands = &user.window.output().viewport_output[&ViewportId::ROOT].commands;
        assert_eq!(commands.contains(&ViewportCommand::CancelClose), expected.is_some());
        assert!(expected.is_none_or(|command| commands.contains(&command)));
    }
    assert!(user.read(LEVEL).contains("Q2"));
}

#[test]
fn resources_are_embedded_extracted_and_moved() {
    let mut user = User::in_courtyard();
    let id = user.json("courtyard/terrain/hills.terrain")["id"].take();
    user.click("Embed hills");
    user.save();
    let embedded = user.json(LEVEL)["resources"]["hills"]["embedded"].take();
    assert_eq!((&embedded["id"], &embedded["heightmap"]), (&id, &json!("../terrain/heights.png")));

    user.click("Extract… hills");
    user.enter("File or folder", "../outside.terrain");
    assert!(user.sees("Extract a resource"));
    user.enter("File or folder", "terrain/heights.png");
    assert!(user.sees("Extract a resource") && user.sees("terrain/heights.png: "));
    user.enter("File or folder", "land.terrain");
    user.save();
    assert_eq!(user.json(LEVEL)["resources"]["hills"]["path"], "../land.terrain");
    assert_eq!(user.json("courtyard/land.terrain")["heightmap"], "terrain/heights.png");

    user.click("land.terrain");
    user.click("Move…");
    user.enter("File or folder", "far/away/land.terrain");
    user.save();
    assert!(!user.path("courtyard/land.terrain").exists());
    assert_eq!(user.json(LEVEL)["resources"]["hills"]["path"], "../far/away/land.terrain");
    assert_eq!(user.json("courtyard/far/away/land.terrain")["id"], id);
    assert!(Disk::new().check(user.path(LEVEL), Options::default()).is_ok());
}

#[test]
fn the_level_itself_is_moved_and_still_edited() {
    let mut user = User::new();
    user.file("New…", "arena");
    user.click("Move…");
    user.enter("File or folder", "first.world");
    user.click("Add");
    user.save();
    assert_eq!(user.json("arena/scenekeep.json")["defaultLevel"], "first.world");
    assert!(user.read("arena/first.world").contains("Box 1"));
}

#[test]
fn outside_changes_show_and_a_conflict_is_settled() {
    let mut user = User::in_courtyard();
    user.rewrite(LEVEL, |text| text.replace("\"Paving\"", "\"Cobbles\""));
    user.wait_for("Cobbles");

    // Autosave must not get in between the two changes.
    user.set_read_only(LEVEL, true);
    user.rename("Sun", "Mine");
    user.rewrite(LEVEL, |text| text.replace("\"Sun\"", "\"Theirs\""));
    user.wait_for("both changed levels/main.world");
    assert!(user.read(LEVEL).contains("Theirs"));
    user.click("Keep mine");
    user.wait_for("All changes saved");
    assert_eq!(user.json(LEVEL)["entities"][1]["name"], "Mine");
}

#[test]
fn a_failed_autosave_shows_and_keeps_the_project_and_the_window_open() {
    let mut user = User::in_courtyard();
    user.set_read_only(LEVEL, true);
    user.rename("Sun", "Moon");
    user.wait_for("Not saved: ");

    user.file("New…", "arena");
    assert!(!user.path("arena").exists());
    user.click("Cancel");
    let viewport = user.window.input_mut().viewports.entry(ViewportId::ROOT).or_default();
    viewport.events.push(ViewportEvent::Close);
    user.window.step();
    assert!(
        user.window.output().viewport_output[&ViewportId::ROOT]
            .commands
            .contains(&ViewportCommand::CancelClose)
    );
    user.wait_for("Some changes can't be saved");
    user.click("Cancel");

    user.set_read_only(LEVEL, false);
    user.save();
    assert!(user.sees("All changes saved"));
    assert_eq!(user.json(LEVEL)["entities"][1]["name"], "Moon");
}
