//! The files that a glTF names.

use std::cell::LazyCell;
use std::ops::Range;

use super::shear::is_split;
use crate::gltf::extensions::{URIS, each_extension, is_known};
use crate::gltf::{JsonRef, container};
use crate::json::{Place, Tree, Value, quote};
use crate::problem::{Code, Problem};
use crate::reference::{Finding, Pattern, Role, Scan, Splice, Subject, Syntax, TextFile};

pub(crate) fn scan(bytes: &[u8], scan: &mut Scan<'_>) {
    let binary = container::is_glb(bytes);
    if binary && container::declared_size(bytes).is_some_and(|declared| declared > scan.file_size()) {
        return scan.problem_in_bytes(container::damaged("it is shorter than its header says"));
    }
    // Lines and columns inside a binary file would only mislead.
    let (json, tree) = match container::json(bytes).and_then(|json| Ok((json, Tree::parse(json)?))) {
        Ok(parsed) => parsed,
        Err(problem) => return scan.problem_in_bytes(if binary { problem.on(None) } else { problem }),
    };
    let mut inner = Scan::new(scan.providers);
    inner.syntax = Syntax::Uri;
    scan_root(tree.root(), &mut inner);

    let (text, start) = (LazyCell::new(|| TextFile::new(json)), json_start(bytes));
    let span = |(finding, value): &(Finding, Value<'_>)| {
        finding.reference().filter(|reference| !reference.read_only)?;
        let span = text.span(tree.text_range(*value)?);
        Some(start + span.start..start + span.end)
    };
    let spans: Vec<_> = inner.found.iter().map(span).collect();
    for ((finding, place), span) in inner.into_places(&tree, |_| true).into_iter().zip(spans) {
        scan.placed.push((finding, Place { position: place.position.filter(|_| !binary), span, ..place }));
    }
}

/// A GLB's 12-byte header ends with the file's length. The JSON chunk follows: its length, its tag and its text.
const FILE_LENGTH: Range<usize> = 8..12;
const JSON_LENGTH: Range<usize> = 12..16;

fn json_start(bytes: &[u8]) -> usize {
    if container::is_glb(bytes) { JSON_LENGTH.end + 4 } else { 0 }
}

/// Writes URIs, each of whose spans is a whole JSON string. In a GLB, the chunk's padding and the two lengths change with them.
pub(crate) fn encode_names(bytes: &[u8], names: &[(Range<usize>, &str)]) -> Result<Vec<Splice>, Problem> {
    let json = container::json(bytes)?;
    let text = TextFile::new(json);
    let splices = names.iter().map(|(span, name)| text.splice(span.clone(), &quote(name)));
    let mut splices = splices.collect::<Result<Vec<_>, _>>()?;
    if !container::is_glb(bytes) {
        return Ok(splices);
    }
    let (chunk, old_length) = (container::json_range(bytes)?, json.trim_ascii_end().len());
    let length =
        splices.iter().fold(old_length, |length, splice| length + splice.bytes.len() - splice.range.len());
    let padded = length.next_multiple_of(4);
    let after_chunk = container::declared_size(bytes).and_then(|size| size.checked_sub(chunk.end as u64));
    let after_chunk =
        after_chunk.ok_or_else(|| container::damaged("its JSON is longer than its header says"))?;
    let too_large = |_| {
        Problem::error(
            Code::Unsupported,
            "with its new names, the GLB would be over 4 GiB",
            "Choose shorter names.",
        )
    };
    let file_length = u32::try_from((chunk.start + padded) as u64 + after_chunk).map_err(too_large)?;
    splices.extend([
        Splice { range: FILE_LENGTH, bytes: file_length.to_le_bytes().into() },
        Splice { range: JSON_LENGTH, bytes: (padded as u32).to_le_bytes().into() },
        Splice { range: chunk.start + old_length..chunk.end, bytes: vec![b' '; padded - length] },
    ]);
    Ok(splices)
}

/// Returns the URIs of the files that extensions name, each with its extension.
pub(super) fn extension_files(root: Value<'_>) -> Vec<(&'static str, Value<'_>)> {
    // MDL's own library, and a stream that is played from a server, are no files of a project.
    let is_elsewhere = |name: &str, uri: &str| match name {
        "NV_materials_mdl" => uri.starts_with("mdl:"),
        "MPEG_media" => uri.contains("://") && !uri.starts_with("file:"),
        _ => false,
    };
    let mut found = Vec::new();
    for (name, path) in URIS {
        let Some(payload) = root.field("extensions").and_then(|all| all.field(name)) else { continue };
        let uris = Pattern::parse(path).expect("the paths are valid").find(payload);
        found.extend(
            uris.into_iter()
                .filter(|uri| !is_elsewhere(name, &uri.as_str().unwrap_or_default()))
                .map(|uri| (*name, uri)),
        );
    }
    found
}

fn scan_root<'a>(root: Value<'a>, scan: &mut Scan<'a>) {
    match root.field("asset").and_then(|asset| asset.field("version")?.as_str()) {
        Some(version) if version.split('.').next() == Some("2") => {}
        Some(version) => return scan.problem(root, container::wrong_version(&version)),
        None => {
            let hint = "Export the model again, or restore it.";
            return scan.problem(
                root,
                Problem::error(Code::Malformed, "this is not glTF: `asset.version` is missing", hint),
            );
        }
    }
    let lists = [root.field("buffers"), root.field("images")];
    let uris = lists.into_iter().flatten().flat_map(Value::items).filter_map(|item| item.field("uri"));
    for uri in uris.chain(extension_files(root).into_iter().map(|(_, uri)| uri)) {
        scan.file(uri, Role::File);
    }

    let count = |list| root.field(list).map_or(0, Value::len);
    let split = root
        .field("nodes")
        .into_iter()
        .flat_map(Value::items)
        .filter(|node| is_split((*node).into()))
        .count();
    for (list, count) in [("nodes", count("nodes") + split), ("meshes", count("meshes"))] {
        scan.note(root, Finding::ModelParts { list, count: count as u64 });
    }

    // An unknown extension is reported once, where the file first has it.
    let mut unknown = std::collections::BTreeSet::new();
    let mut visit = |name: &str, payload: JsonRef<'a>| {
        let Some(payload) = payload.as_parsed() else { return };
        let declared = scan.providers.added(&Subject::Extension(name.into())).is_some();
        if declared || !is_known(name) && unknown.insert(name.to_owned()) {
            scan.extension(name, payload);
        }
    };
    each_extension(root.into(), &mut visit);
    for used in root.field("extensionsUsed").into_iter().flat_map(Value::items) {
        let name = used.as_str().unwrap_or_default();
        let met = |(finding, _): &(Finding, _)| matches!(finding, Finding::Extension(met) if *met == name);
        if !name.is_empty() && !is_known(&name) && !unknown.contains(&*name) && !scan.found.iter().any(met) {
            scan.extension(&name, used);
        }
    }
}
