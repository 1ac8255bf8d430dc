mod binary;
mod code;
mod config;
mod resource;

use super::*;
use crate::json::Place;
use crate::reference::{Base, Finding, Providers, Role, Scan};

fn provider(name: &str, bytes: &[u8]) -> &'static dyn Provider {
    provider_by_name(name).or_else(|| provider_by_head(name, bytes)).unwrap()
}

fn scan(name: &str, bytes: &[u8]) -> Vec<(Finding, Place)> {
    let providers = Providers::none();
    let mut scan = Scan::new(&providers);
    provider(name, bytes).scan_bytes(bytes, &mut scan);
    scan.placed
}

/// The name or uid that a finding has.
fn name_of(finding: &Finding) -> Option<String> {
    match finding {
        Finding::Reference(reference) => Some(reference.name.clone()),
        Finding::Uid(uid) | Finding::UidBeside { uid, .. } => Some(uid.to_string()),
        _ => None,
    }
}

fn describe(finding: &Finding) -> String {
    match finding {
        Finding::Reference(reference) => {
            let from_root = reference.base == Base::Root && !reference.name.contains("://");
            let uid = reference.uid.filter(|_| !reference.is_uid()).map(|uid| format!(" {uid}"));
            let root = if from_root { "/" } else { "" };
            format!("{:?} {root}{}{}", reference.role, reference.name, uid.unwrap_or_default())
        }
        Finding::Uid(uid) => uid.to_string(),
        Finding::UidBeside { uid, .. } => format!("beside {uid}"),
        Finding::Problem(problem) => {
            let line = problem.position.map_or(0, |position| position.line);
            format!("{:?} {} {line}", problem.severity, problem.code)
        }
        other => format!("{other:?}"),
    }
}

/// Checks the findings of a file, other than its identifiers and its encoding. Text must give the same however it is saved.
#[track_caller]
fn check(name: &str, content: impl AsRef<[u8]>, expected: &[&str]) {
    let mut forms = vec![content.as_ref().to_vec()];
    if let Some(text) = str::from_utf8(content.as_ref()).ok().filter(|text| !text.contains('\0')) {
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        forms.extend([windows.encode_utf16().flat_map(u16::to_le_bytes).collect(), windows.into()]);
    }
    for bytes in forms {
        let found = scan(name, &bytes).into_iter().filter(|(finding, _)| match finding {
            Finding::Problem(problem) => !problem.message.contains("byte order mark"),
            _ => !matches!(finding, Finding::Identifiers(_)),
        });
        assert_eq!(Vec::from_iter(found.map(|(finding, _)| describe(&finding))), expected);
    }
}

/// Returns the file with the names that `new_name` chooses, each of which a new scan must find.
#[track_caller]
fn rewritten(name: &str, bytes: &[u8], new_name: impl Fn(&Finding) -> Option<String>) -> Vec<u8> {
    let found = scan(name, bytes);
    let new: Vec<_> =
        found.iter().filter_map(|(finding, place)| Some((place.span.clone()?, new_name(finding)?))).collect();
    let names: Vec<_> = new.iter().map(|(span, name)| (span.clone(), name.as_str())).collect();
    let mut result = bytes.to_vec();
    for splice in provider(name, bytes).encode_names(bytes, &names).unwrap().into_iter().rev() {
        result.splice(splice.range, splice.bytes);
    }
    let again: Vec<_> = scan(name, &result).iter().filter_map(|(finding, _)| name_of(finding)).collect();
    for (_, new) in &new {
        assert!(again.contains(new), "{name} lacks {new}: {again:?}");
    }
    result
}

#[track_caller]
fn renamed(name: &str, bytes: &[u8], names: &[(&str, &str)]) -> Vec<u8> {
    rewritten(name, bytes, |finding| {
        let is_prefix = finding.reference().is_some_and(|reference| reference.role == Role::Prefix);
        let old = name_of(finding).filter(|_| !is_prefix)?;
        names.iter().find(|(name, _)| *name == old).map(|(_, new)| new.to_string())
    })
}

#[track_caller]
fn check_rewrite(name: &str, before: &str, names: &[(&str, &str)], after: &str) {
    assert_eq!(str::from_utf8(&renamed(name, before.as_bytes(), names)), Ok(after));
    let wide =
        |text: &str| Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes));
    assert_eq!(renamed(name, &wide(before), names), wide(after));
}

#[test]
fn our_own_shaders_and_materials_are_left_to_their_providers() {
    for (name, head, is_godots) in [
        ("a.shader", &b"shader_type spatial;"[..], true),
        ("a.shader", b"\xEF\xBB\xBF\n{\"format\"", false),
        ("a.material", b"{\"format\"", false),
        ("a.material", b"RSCC\x02\0\0\0", true),
        ("a.vi", b"RSRC\r\n\0\x03", false),
    ] {
        assert_eq!(
            provider_by_name(name).or_else(|| provider_by_head(name, head)).is_some(),
            is_godots,
            "{name}"
        );
    }
}
