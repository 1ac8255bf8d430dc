//! Tiled's XML: maps, tilesets and templates.

use std::error::Error;
use std::ops::Range;

use quick_xml::escape::{escape, unescape};
use quick_xml::events::{BytesStart, Event};

use super::is_file_name;
use crate::json::{conflict_markers, lfs_pointer};
use crate::mention;
use crate::problem::{Code, Problem};
use crate::reference::{Provider, Reads, Reference, Role, Scan, Splice, Subject, TextFile};

pub(super) struct TiledXml;

/// Each name, with its range in the text.
type Names = Vec<(Range<usize>, Reference)>;

impl Provider for TiledXml {
    fn subjects(&self) -> Vec<Subject> {
        [".tmx", ".tsx", ".tx"].map(|suffix| Subject::Suffix(suffix.into())).into()
    }

    fn reads(&self) -> Reads {
        Reads::Bytes
    }

    fn scan_bytes(&self, bytes: &[u8], scan: &mut Scan<'_>) {
        let file = TextFile::new(bytes);
        if let Some(other) = other_format(&file).filter(|_| !crate::path::has_suffix(scan.file_name, ".tmx"))
        {
            return other.scan_bytes(bytes, scan);
        }
        if let Some(problem) = lfs_pointer(bytes) {
            return scan.problem_in_bytes(problem);
        }
        match names(file.text()) {
            Ok(names) => names
                .into_iter()
                .for_each(|(range, reference)| scan.file_in_bytes(reference, file.place(range))),
            Err((offset, problem)) => scan
                .problem_in_bytes(problem.on(Some(file.position(file.text().floor_char_boundary(offset))))),
        }
    }

    fn encode_names(&self, bytes: &[u8], new_names: &[(Range<usize>, &str)]) -> Result<Vec<Splice>, Problem> {
        let file = TextFile::new(bytes);
        if let Some(other) = other_format(&file) {
            return other.encode_names(bytes, new_names);
        }
        let found = names(file.text()).map_err(|(_, problem)| problem)?;
        let mentions = found.into_iter().filter(|(_, reference)| reference.role == Role::Mention);
        let mention_starts: Vec<_> = mentions.map(|(range, _)| file.span(range).start).collect();
        let splice = |(span, name): &(Range<usize>, &str)| {
            let is_mention = mention_starts.binary_search(&span.start).is_ok();
            let name =
                if is_mention { mention::respell(&file.text_at(span.clone()), name) } else { (*name).into() };
            file.splice(span.clone(), &escape(name))
        };
        new_names.iter().map(splice).collect()
    }
}

/// The provider for a file that only shares a suffix with Tiled's: `.tsx` is also TypeScript.
fn other_format(file: &TextFile<'_>) -> Option<&'static dyn Provider> {
    let start = file.text().trim_start();
    let is_ours = ["<?xml", "<!", "<<<<<<<", "<map", "<tileset", "<template"]
        .iter()
        .any(|mark| start.starts_with(mark))
        || lfs_pointer(start.as_bytes()).is_some();
    if is_ours { None } else { mention::provider_for("script.tsx") }
}

/// Returns the names in reading order, or where the text is damaged and how.
fn names(text: &str) -> Result<Names, (usize, Problem)> {
    let damaged = |offset: u64, cause: String| {
        conflict_markers(text).unwrap_or_else(|| {
            let (message, hint) =
                (format!("the XML is damaged: {cause}"), "Save it again in Tiled, or restore it.");
            (offset as usize, Problem::error(Code::Malformed, message, hint))
        })
    };
    let (mut reader, mut names) = (quick_xml::Reader::from_str(text), Names::new());
    let (mut depth, mut has_root, mut is_in_property) = (0, false, false);
    loop {
        let start = reader.buffer_position();
        let event = reader
            .read_event()
            .map_err(|error| damaged(start, error.source().unwrap_or(&error).to_string()))?;
        match &event {
            Event::Start(tag) | Event::Empty(tag) => {
                // The tag's own text follows its `<`.
                names_in_tag(tag, start as usize + 1, &mut names).map_err(|cause| damaged(start, cause))?;
                let opens = matches!(event, Event::Start(_));
                (depth, has_root, is_in_property) =
                    (depth + usize::from(opens), true, opens && tag.name().0 == "property");
            }
            Event::End(_) => (depth, is_in_property) = (depth - 1, false),
            // A property of several lines is written as its element's text.
            Event::Text(_) if is_in_property => {
                mentions(&text[start as usize..reader.buffer_position() as usize], start as usize, &mut names)
            }
            Event::Eof if depth > 0 || !has_root => return Err(damaged(start, "it ends too early".into())),
            Event::Eof => return Ok(names),
            _ => {}
        }
    }
}

/// Adds what a tag names. Its text starts at `offset`.
fn names_in_tag(tag: &BytesStart<'_>, offset: usize, names: &mut Names) -> Result<(), String> {
    let element = tag.name().0;
    if element.starts_with('<') {
        return Err("a tag starts with `<<`".into());
    }
    let attributes = tag.attributes().collect::<Result<Vec<_>, _>>().map_err(|error| error.to_string())?;
    let value_of =
        |key| attributes.iter().find(|attribute| attribute.key.0 == key).map(|attribute| &*attribute.value);
    let (key, role) = match (element, value_of("type")) {
        ("tileset" | "image", _) => ("source", Role::File),
        ("object", _) => ("template", Role::File),
        ("property" | "item", Some("file")) => ("value", Role::File),
        ("property" | "item", None | Some("string")) => ("value", Role::Mention),
        // Where the map was last exported to. It need not be there.
        ("export", _) => ("target", Role::Source),
        _ => return Ok(()),
    };
    let Some(written) = value_of(key) else { return Ok(()) };
    // The value is a slice of the tag's text.
    let start = offset + (written.as_ptr().addr() - tag.as_ptr().addr());
    let name = unescape(written).map_err(|error| error.to_string())?;
    if role == Role::Mention {
        mentions(written, start, names);
    } else if is_file_name(&name) {
        names.push((start..start + written.len(), Reference::new(name, role)));
    }
    Ok(())
}

fn mentions(written: &str, start: usize, names: &mut Names) {
    names.extend(
        mention::in_string(written)
            .into_iter()
            .map(|(range, reference)| (start + range.start..start + range.end, reference)),
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each of `expected` is a name's role and its text as written.
    #[track_caller]
    fn check(text: &str, expected: &[(Role, &str)]) {
        let found = names(text).unwrap();
        assert_eq!(
            Vec::from_iter(found.iter().map(|(range, reference)| (reference.role, &text[range.clone()]))),
            expected
        );
    }

    #[test]
    fn every_place_that_names_a_file_is_found() {
        check(
            r#"<?xml version="1.0"?><map><editorsettings><export target="out.lua"/></editorsettings>
            <tileset firstgid="1" source='a &amp; b.tsx'/><!-- <image source="no.png"/> -->
            <tileset><tile><image width="2" source="é.png"/></tile></tileset><object type="file" template="c.tx"/>
            <property name="a" type="class"><properties><property value="d.ogg" type="file"/></properties></property>
            <property type="list"><item type="file" value="e.ogg"/></property><property name="b" value="f.ogg"/><property>g.ogg</property></map>"#,
            &[
                (Role::Source, "out.lua"),
                (Role::File, "a &amp; b.tsx"),
                (Role::File, "é.png"),
                (Role::File, "c.tx"),
                (Role::File, "d.ogg"),
                (Role::File, "e.ogg"),
                (Role::Mention, "f.ogg"),
                (Role::Mention, "g.ogg"),
            ],
        );
    }

    #[test]
    fn what_is_built_in_remote_or_empty_is_no_file() {
        check(
            r#"<map><tileset source="ext:a.tsx"/><tileset source=":/a.tsx"/><image source="https://example.com/a.png"/>
            <property type="file" value=""/><image format="png"><data>AA/A.png</data></image></map>"#,
            &[],
        );
    }

    #[test]
    fn damage_is_reported_with_its_cause() {
        for (text, cause) in [
            ("", "ends too early"),
            ("<map><layer>", "ends too early"),
            ("<map></layer>", "expected `</map>`"),
            ("<map>\n<<<<<<< ours\n<a/>\n=======\n<b/>\n>>>>>>> theirs\n</map>", "conflict markers"),
        ] {
            let (_, problem) = names(text).unwrap_err();
            assert!(problem.message.contains(cause), "{problem}");
        }
    }
}
