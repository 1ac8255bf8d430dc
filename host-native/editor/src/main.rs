//! Shows the editor in a window, with the project whose folder is the first argument.

use eframe::egui::ViewportBuilder;
use scenekeep::CrashGuard;
use scenekeep_editor::Editor;

const NAME: &str = "Scenekeep Editor";

fn main() -> eframe::Result {
    CrashGuard::new(NAME, env!("CARGO_PKG_VERSION")).install();
    let folder = std::env::args_os().nth(1).map(Into::into);
    let viewport =
        ViewportBuilder::default().with_inner_size([1280., 800.]).with_min_inner_size([1000., 600.]);
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    eframe::run_native(NAME, options, Box::new(|window| Ok(Box::new(Editor::new(&window.egui_ctx, folder)))))
}
