//! VGE's binary project file, as one more encoding of a descriptor. Everything above the tree then edits, moves,
//! merges and saves it as it does JSON.
//!
//! Numbers are little-endian with no padding, and a string is a u64 length and UTF-8. The fields are:
//!
//! 1. `VGEPRJ`, 0x00 and 0x0A.
//! 2. The version, a u32: 1, or 0, which is read as 1 and kept.
//! 3. `/name`, a string.
//! 4. `/defaultLevel`: a u8 0, or a u8 1 and a string.
//! 5. `/assets`: a u64 count. Each has an id, a name, a u32 kind (0 `level`, 1 `vox`, 2 `script`) and a path.
//! 6. `/settings/vsync`, a u8. The older layout ends before it, and is kept until `vsync` is set.

use super::{Json, Pointer, Type, Value, quote};
use crate::problem::{Code, Problem};

const MAGIC: &[u8] = b"VGEPRJ\0\n";
const FORMAT: &str = "scenekeep.project";
/// The kinds of asset, by their number.
const KINDS: [&str; 3] = ["level", "vox", "script"];

pub(super) fn is_vge(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
}

fn damaged(cause: String) -> Problem {
    let hint = "Repair the project, or restore the file from version control.";
    Problem::error(Code::Malformed, format!("the VGE descriptor is damaged: {cause}"), hint)
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn take(&mut self, length: u64, what: &str) -> Result<&[u8], Problem> {
        let taken = usize::try_from(length).ok().and_then(|length| self.0.split_off(..length));
        taken.ok_or_else(|| damaged(format!("it ends inside {what}")))
    }

    fn number(&mut self, size: u64, what: &str) -> Result<u64, Problem> {
        Ok(self.take(size, what)?.iter().rev().fold(0, |number, byte| number << 8 | u64::from(*byte)))
    }

    fn flag(&mut self, what: &str) -> Result<bool, Problem> {
        match self.number(1, what)? {
            flag @ (0 | 1) => Ok(flag == 1),
            other => Err(damaged(format!("the flag for {what} is {other}, not 0 or 1"))),
        }
    }

    /// A string, as JSON.
    fn string(&mut self, what: &str) -> Result<String, Problem> {
        let length = self.number(8, what)?;
        str::from_utf8(self.take(length, what)?)
            .map(quote)
            .map_err(|_| damaged(format!("{what} is not UTF-8")))
    }

    fn asset(&mut self) -> Result<String, Problem> {
        let (id, name) = (self.string("an asset's id")?, self.string("an asset's name")?);
        let number = self.number(4, "an asset's kind")?;
        let kind = KINDS.get(number as usize).ok_or_else(|| {
            let message = format!("the asset {name} is of the kind {number}, and only 0, 1 and 2 are known");
            Problem::error(Code::Unsupported, message, "Update Scenekeep, or restore the file.")
        })?;
        Ok(format!(
            r#"{{"id":{id},"name":{name},"kind":"{kind}","path":{}}}"#,
            self.string("an asset's path")?
        ))
    }
}

/// The descriptor that a file stands for, and the version that it states.
pub(super) fn decode(bytes: &[u8]) -> Result<(String, u32), Problem> {
    let mut reader = Reader(bytes);
    reader.take(MAGIC.len() as u64, "the header")?;
    let version = reader.number(4, "the version")? as u32;
    if version > 1 {
        let message =
            format!("this is version {version} of the VGE descriptor, and this Scenekeep reads up to 1");
        return Err(Problem::error(
            Code::NewerFormat,
            message,
            "Update Scenekeep. The file is left as it is.",
        ));
    }
    let mut text = format!(r#"{{"format":"{FORMAT}","version":1,"name":{}"#, reader.string("the name")?);
    if reader.flag("the default level")? {
        text += &format!(r#","defaultLevel":{}"#, reader.string("the default level")?);
    }
    // Nothing is reserved on the count's word: a false one runs into the end of the file.
    let mut assets = Vec::new();
    for _ in 0..reader.number(8, "the count of assets")? {
        assets.push(reader.asset()?);
    }
    // The older layout ends here, and is kept for as long as nobody sets `vsync`.
    let settings =
        if reader.0.is_empty() { String::new() } else { format!(r#""vsync":{}"#, reader.flag("vsync")?) };
    if !reader.0.is_empty() {
        return Err(damaged("it goes on after its last field".into()));
    }
    text += &format!(r#","assets":[{}],"settings":{{{settings}}}}}"#, assets.join(","));
    Ok((Json::parse(text)?.value().canonical(), version))
}

fn cannot_hold(what: impl std::fmt::Display, at: &Pointer) -> Problem {
    let hint = "Convert the project to one with a scenekeep.json.";
    Problem::error(Code::Unsupported, format!("a VGE descriptor can't hold {what}"), hint).at(at)
}

/// Refuses `object` if it has anything but `keys`.
fn only(object: Value<'_>, keys: &[&str], at: &Pointer) -> Result<(), Problem> {
    if object.type_of() != Type::Object {
        return Err(cannot_hold("anything but an object here", at));
    }
    let other = object.members().find(|(key, value)| !keys.contains(&&**key) && !value.is_null());
    other.map_or(Ok(()), |(key, _)| Err(cannot_hold(format_args!("`{key}`"), &at.child(&key))))
}

fn string(bytes: &mut Vec<u8>, object: Value<'_>, key: &str, at: &Pointer) -> Result<(), Problem> {
    let text = object.field(key).and_then(Value::as_str);
    let text =
        text.ok_or_else(|| cannot_hold(format_args!("anything but a string as `{key}`"), &at.child(key)))?;
    bytes.extend((text.len() as u64).to_le_bytes());
    bytes.extend(text.as_bytes());
    Ok(())
}

/// The file for a descriptor, or the first thing in it that the file has no room for.
pub(super) fn encode(descriptor: Value<'_>, version: u32) -> Result<Vec<u8>, Problem> {
    let (top, field) = (Pointer::root(), |key| descriptor.field(key));
    only(descriptor, &["format", "version", "name", "defaultLevel", "assets", "settings"], &top)?;
    if field("format").and_then(Value::as_str).as_deref() != Some(FORMAT)
        || field("version").and_then(Value::as_u64) != Some(1)
    {
        return Err(cannot_hold("another `format` or `version`", &top));
    }
    let mut bytes = [MAGIC, &version.to_le_bytes()].concat();
    string(&mut bytes, descriptor, "name", &top)?;
    bytes.push(field("defaultLevel").is_some().into());
    if field("defaultLevel").is_some() {
        string(&mut bytes, descriptor, "defaultLevel", &top)?;
    }
    let (assets, list) = (field("assets"), top.child("assets"));
    if assets.is_some_and(|assets| assets.type_of() != Type::Array) {
        return Err(cannot_hold("anything but a list as `assets`", &list));
    }
    bytes.extend((assets.map_or(0, Value::len) as u64).to_le_bytes());
    for (index, asset) in assets.into_iter().flat_map(Value::items).enumerate() {
        let at = list.child(index);
        only(asset, &["id", "name", "kind", "path"], &at)?;
        string(&mut bytes, asset, "id", &at)?;
        string(&mut bytes, asset, "name", &at)?;
        let kind = asset.field("kind").and_then(Value::as_str);
        let number = KINDS.iter().position(|known| Some(*known) == kind.as_deref());
        let unknown =
            || cannot_hold("a kind of asset other than `level`, `vox` and `script`", &at.child("kind"));
        bytes.extend((number.ok_or_else(unknown)? as u32).to_le_bytes());
        string(&mut bytes, asset, "path", &at)?;
    }
    if let Some(settings) = field("settings") {
        let at = top.child("settings");
        only(settings, &["vsync"], &at)?;
        if let Some(vsync) = settings.field("vsync") {
            let unfit = || cannot_hold("anything but true or false as `vsync`", &at.child("vsync"));
            bytes.push(vsync.as_bool().ok_or_else(unfit)?.into());
        }
    }
    Ok(bytes)
}
