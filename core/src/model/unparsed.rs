//! Model formats that are not read.

use super::common;
use crate::json::Place;
use crate::problem::{Code, Problem};
use crate::reference::{Finding, Provider, Reads, Scan, Subject};

fn suffixes(list: &str) -> Vec<Subject> {
    list.split(' ').map(|suffix| Subject::Suffix(suffix.into())).collect()
}

/// The problem for a model whose sidecars nobody knows.
pub(crate) fn undeclared_sidecars(model: &str) -> Problem {
    Problem::error(
        Code::UndeclaredSidecars,
        format!(
            "{model} is in a format that can't be scanned, so its textures and other sidecars are unknown"
        ),
        "List them under the model's path in the export plan's `dependencies`. An empty list means none.",
    )
}

/// Formats that can name other files.
pub(super) struct Unscannable;

impl Provider for Unscannable {
    fn subjects(&self) -> Vec<Subject> {
        suffixes(".blend .dae .iqm .lwo .lws .md2 .md3 .md5mesh .ms3d .ply .usd .usda .usdc .x3d")
    }

    fn reads(&self) -> Reads {
        Reads::Nothing
    }

    fn scan_bytes(&self, _: &[u8], scan: &mut Scan<'_>) {
        scan.placed.push((Finding::ShippingProblem(undeclared_sidecars("this model")), Place::default()));
    }
}

/// Formats that have no way to name another file.
pub(super) struct SelfContained;

impl Provider for SelfContained {
    fn subjects(&self) -> Vec<Subject> {
        suffixes(".stl .usdz .vox")
    }

    fn reads(&self) -> Reads {
        Reads::Bytes
    }

    fn needs(&self, _: &[u8]) -> u64 {
        0
    }

    fn scan_bytes(&self, head: &[u8], scan: &mut Scan<'_>) {
        common::missing_content(head).into_iter().for_each(|problem| scan.problem_in_bytes(problem));
    }
}
