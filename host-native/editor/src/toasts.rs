//! Messages in a corner. Good news fades, and the rest stays until it is dismissed.

use eframe::egui::{Align2, Area, Id, Order, Ui};
use scenekeep::Problem;

use crate::theme;

const MOST_SHOWN: usize = 3;
const NOTE_SECONDS: f64 = 6.;

#[derive(PartialEq)]
enum Toast {
    /// With the time at which it goes, once it has been shown.
    Note(String, Option<f64>),
    Repair(String),
    Problem(Problem),
}

#[derive(Default)]
pub struct Toasts(Vec<Toast>);

impl Toasts {
    pub fn note(&mut self, text: impl Into<String>) {
        self.0.push(Toast::Note(text.into(), None));
    }

    pub fn repair(&mut self, text: String) {
        self.0.push(Toast::Repair(text));
    }

    pub fn problems(&mut self, problems: &[Problem]) {
        for toast in problems.iter().cloned().map(Toast::Problem) {
            self.0.retain(|other| *other != toast);
            self.0.push(toast);
        }
    }

    pub fn show(&mut self, ui: &Ui) {
        let (now, hidden) = (ui.input(|input| input.time), self.0.len().saturating_sub(MOST_SHOWN));
        if self.0.is_empty() {
            return;
        }
        let area =
            Area::new(Id::unique("toasts")).order(Order::Middle).anchor(Align2::RIGHT_BOTTOM, [-12., -44.]);
        area.show(ui, |ui| {
            if hidden > 0 && ui.button(format!("Dismiss {hidden} older")).clicked() {
                return drop(self.0.drain(..hidden));
            }
            let mut shown = self.0.split_off(hidden);
            shown.retain_mut(|toast| theme::card().show(ui, |ui| toast.show(ui, now)).inner);
            self.0.append(&mut shown);
        });
    }
}

impl Toast {
    /// Says whether it stays.
    fn show(&mut self, ui: &mut Ui, now: f64) -> bool {
        ui.set_width(300.);
        match self {
            Self::Note(text, end) => {
                ui.label(&*text);
                let left = *end.get_or_insert(now + NOTE_SECONDS) - now;
                ui.ctx().request_repaint_after_secs(left.max(0.) as f32);
                return left > 0.;
            }
            Self::Repair(text) => _ = (ui.colored_label(theme::GREEN, "Repaired"), ui.label(&*text)),
            Self::Problem(problem) => theme::problem(ui, problem),
        }
        !ui.button("Dismiss").clicked()
    }
}
