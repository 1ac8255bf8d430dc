//! Someone at the editor, with a copy of the courtyard.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use eframe::egui::{Key, Modifiers, accesskit::Role};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use scenekeep_editor::Editor;
use serde_json::Value;
use tempfile::TempDir;

pub const LEVEL: &str = "courtyard/levels/main.world";

pub struct User {
    pub window: Harness<'static, Option<Editor>>,
    scratch: TempDir,
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        match entry.path().is_dir() {
            true => copy(&entry.path(), &to.join(entry.file_name())),
            false => _ = fs::copy(entry.path(), to.join(entry.file_name())).unwrap(),
        }
    }
}

impl User {
    /// With no project open.
    pub fn new() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let courtyard = concat!(env!("CARGO_MANIFEST_DIR"), "/../../testdata/courtyard");
        copy(courtyard.as_ref(), &scratch.path().join("courtyard"));
        let window = Harness::builder().with_size([1280., 1000.]).with_step_dt(0.02).build_ui_state(
            |ui, editor: &mut Option<Editor>| {
                let editor = editor.get_or_insert_with(|| Editor::new(ui.ctx(), None));
                editor.follow();
                editor.show(ui);
            },
            None,
        );
        Self { window, scratch }
    }

    pub fn in_courtyard() -> Self {
        let mut user = Self::new();
        user.file("Open…", "courtyard");
        user
    }

    pub fn run_frames(&mut self) {
        self.window.run_steps(4);
    }

    /// Clicks the one widget with this label, which may be followed by a shortcut.
    pub fn click(&mut self, label: &str) {
        let is_wanted = |found: String| found.split(" Ctrl+").next().map(str::trim) == Some(label);
        self.window.get_by(|node| node.role() != Role::Label && node.label().is_some_and(is_wanted)).click();
        self.run_frames();
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.window.key_press_modifiers(modifiers, key);
        self.run_frames();
    }

    /// Replaces the text of a field, and presses Enter.
    pub fn enter(&mut self, field: &str, text: &str) {
        self.window.get_by_label(field).focus();
        self.run_frames();
        self.press(Modifiers::COMMAND, Key::A);
        self.window.get_by_label(field).type_text(text);
        self.run_frames();
        self.press(Modifiers::NONE, Key::Enter);
    }

    pub fn menu(&mut self, menu: &str, item: &str) {
        self.click(menu);
        self.click(item);
    }

    /// Chooses an item of the File menu, and answers its dialog with a path in the scratch folder.
    pub fn file(&mut self, item: &str, path: &str) {
        self.menu("File", item);
        self.enter("File or folder", self.path(path).to_str().unwrap());
    }

    pub fn rename(&mut self, entity: &str, name: &str) {
        self.click(entity);
        self.enter("/name", name);
    }

    pub fn save(&mut self) {
        self.press(Modifiers::COMMAND, Key::S);
    }

    pub fn sees(&self, text: &str) -> bool {
        self.window.query_all_by_label_contains(text).next().is_some()
    }

    /// Lets autosave and the watcher work until `text` shows.
    #[track_caller]
    pub fn wait_for(&mut self, text: &str) {
        let start = Instant::now();
        while !self.sees(text) {
            assert!(start.elapsed() < Duration::from_secs(30), "no `{text}` in {:#?}", self.labels());
            std::thread::sleep(Duration::from_millis(50));
            self.window.step();
        }
        self.run_frames();
    }

    fn labels(&self) -> Vec<String> {
        self.window.query_all_by_role(Role::Label).filter_map(|node| node.value()).collect()
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.scratch.path().join(path)
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    #[track_caller]
    pub fn json(&self, path: &str) -> Value {
        serde_json::from_str(&self.read(path)).unwrap()
    }

    pub fn set_read_only(&self, path: &str, read_only: bool) {
        let mut permissions = fs::metadata(self.path(path)).unwrap().permissions();
        permissions.set_readonly(read_only);
        fs::set_permissions(self.path(path), permissions).unwrap();
    }

    /// Changes a file at a stroke, as another program would.
    pub fn rewrite(&self, path: &str, change: impl FnOnce(String) -> String) {
        fs::write(self.path("next"), change(self.read(path))).unwrap();
        fs::rename(self.path("next"), self.path(path)).unwrap();
    }
}
