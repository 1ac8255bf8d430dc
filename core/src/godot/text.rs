//! The provider for each of Godot's text formats, which differ only in the function that reads them.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::names::{Found, Names, Spelling, lfs_problem, not_a_name};
use super::{import, settings};
use crate::json::Place;
use crate::problem::{Code, Problem};
use crate::reference::{Provider, Reads, Scan, Splice, Subject, TextFile};

pub(super) struct TextFormat(pub fn(&str, &mut Names));

impl TextFormat {
    /// What the file holds, each with its place in the bytes.
    fn read(&self, file: &TextFile<'_>) -> Vec<(Found, Place)> {
        let mut names = Names::default();
        self.0(file.text(), &mut names);
        let mut found: Vec<_> = names.finish().into_iter().map(|found| (found, Place::default())).collect();

        // A `TextFile` is quick only when it is asked in order.
        let mut in_order: Vec<_> =
            found.iter_mut().filter_map(|(found, place)| Some((found.range.clone()?, place))).collect();
        in_order.sort_by_key(|(range, _)| range.start);
        in_order.into_iter().for_each(|(range, place)| *place = file.place(range));
        found
    }
}

impl Provider for TextFormat {
    fn subjects(&self) -> Vec<Subject> {
        Vec::new()
    }

    fn reads(&self) -> Reads {
        Reads::Bytes
    }

    fn scan_bytes(&self, bytes: &[u8], scan: &mut Scan<'_>) {
        if let Some(problem) = lfs_problem(bytes) {
            return scan.problem_in_bytes(problem);
        }
        let file = TextFile::new(bytes);
        if file.text().starts_with("[gd_") && !bytes.starts_with(b"[gd_") {
            let message = "this file has a byte order mark or is UTF-16, so Godot can't load it";
            scan.problem_in_bytes(Problem::error(
                Code::Malformed,
                message,
                "Save it as UTF-8 with no such mark.",
            ));
        }
        self.read(&file).into_iter().for_each(|(found, place)| found.report(place, scan));
    }

    fn encode_names(&self, bytes: &[u8], names: &[(Range<usize>, &str)]) -> Result<Vec<Splice>, Problem> {
        let file = TextFile::new(bytes);
        let (text, found) = (file.text(), self.read(&file));
        let rewritable = found.iter().filter(|(found, _)| found.is_rewritable());
        let by_span: FxHashMap<_, _> = rewritable
            .filter_map(|(found, place)| Some((place.span.clone()?, (found, found.range.clone()?))))
            .collect();
        let find = |span, name| by_span.get(span).cloned().ok_or_else(|| not_a_name(name));
        let new_names = names.iter().map(|(span, name)| Ok((find(span, name)?.1, *name)));
        let new_names = new_names.collect::<Result<_, Problem>>()?;
        let mut edits = Vec::new();
        for (span, name) in names {
            let (found, range) = find(span, name)?;
            let (range, content) = found.edit(range.clone(), &text[range], &new_names);
            match found.spelling {
                Spelling::Default(setting) => edits.push(settings::addition(text, setting, &content)),
                Spelling::ImportSource => {
                    edits.extend(import::cache_edits(text, name).into_iter().chain([(range, content)]))
                }
                _ => edits.push((range, content)),
            }
        }
        edits.sort_by_key(|(range, _)| range.start);
        edits.into_iter().map(|(range, content)| file.splice(file.span(range), &content)).collect()
    }
}
