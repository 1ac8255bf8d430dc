//! Requests and replies as JSON, with their bytes beside it. `lib/wire.ts` is the other end.
//!
//! It uses nothing of JavaScript's, so that the conformance suite can drive the hosts through this very code.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;

use scenekeep_core::job::{
    Abilities, Access, AccessRule, Answer, Entry, EntryKind, Failure, FailureKind, Metadata, Part, Reply,
    Request, Summary,
};
use scenekeep_core::{Bytes, Digest, HostPath, Time};
use serde_json::{Value, json};

/// The greatest whole number that JavaScript holds exactly.
const SAFE: u64 = (1 << 53) - 1;

fn span(path: &HostPath, range: &Range<u64>) -> Value {
    json!([path.as_str(), range.start.min(SAFE), range.end.min(SAFE)])
}

/// A batch as a list of `[name, ...arguments]`, and the buffers that it names by their indices.
pub fn write_requests(requests: &[Request]) -> (String, Vec<Bytes>) {
    let mut buffers = Vec::new();
    let mut attach = |bytes: &Bytes| {
        buffers.push(bytes.clone());
        json!(buffers.len() - 1)
    };
    let on = |name: &str, path: &HostPath| json!([name, path.as_str()]);
    let written = requests.iter().map(|request| match request {
        Request::Abilities => json!(["abilities"]),
        Request::List(path) => on("list", path),
        Request::Inspect(path) => on("inspect", path),
        Request::Locate(path) => on("locate", path),
        Request::Read { path, range } => json!(["read", span(path, range)]),
        Request::Digest(path) => on("digest", path),
        Request::Write { path, parts, like } => {
            let parts = parts.iter().map(|part| match part {
                Part::Bytes(bytes) => attach(bytes),
                Part::File { path, range } => span(path, range),
            });
            json!(["write", path.as_str(), Value::from_iter(parts), like.as_ref().map(HostPath::as_str)])
        }
        Request::Append { path, pieces } => {
            json!(["append", path.as_str(), Value::from_iter(pieces.iter().map(&mut attach))])
        }
        Request::Link { from, to } => json!(["link", from.as_str(), to.as_str()]),
        Request::Rename { from, to, replace } => json!(["rename", from.as_str(), to.as_str(), replace]),
        Request::SetModified { path, time } => json!(["setModified", path.as_str(), time.0]),
        Request::InspectAccess(path) => on("inspectAccess", path),
        Request::SetAccess { path, rule } => {
            let rule = match rule {
                AccessRule::Like(like) => json!({"like": like.as_str()}),
                AccessRule::NewIn(folder) => json!({"newIn": folder.as_str()}),
                AccessRule::Within(guards) => {
                    json!({"within": Value::from_iter(guards.iter().map(HostPath::as_str))})
                }
                AccessRule::Executable => json!({"executable": true}),
                _ => return json!(["unsupported"]),
            };
            json!(["setAccess", path.as_str(), rule])
        }
        Request::Remove(path) => on("remove", path),
        Request::MakeFolder(path) => on("makeFolder", path),
        Request::RemoveFolder(path) => on("removeFolder", path),
        Request::SyncFile(path) => on("syncFile", path),
        Request::SyncFolder(path) => on("syncFolder", path),
        Request::Lock { path, exclusive } => json!(["lock", path.as_str(), exclusive]),
        Request::Unlock(path) => on("unlock", path),
        _ => json!(["unsupported"]),
    });
    (Value::from_iter(written).to_string(), buffers)
}

/// The replies to `requests`. One that is missing or has the wrong shape is a failure.
pub fn read_replies(requests: &[Request], text: &str, buffers: &[Bytes]) -> Vec<Reply> {
    let replies: Value = serde_json::from_str(text).unwrap_or_default();
    let misshapen = || Failure::new(FailureKind::Other, "the host's reply has the wrong shape");
    let read = |(at, request)| {
        let reply: &Value = &replies[at];
        match reply["failure"].as_str() {
            Some(kind) => Err(failure(kind, reply["message"].as_str())),
            None => {
                reply.get("answer").and_then(|value| answer(request, value, buffers)).ok_or_else(misshapen)
            }
        }
    };
    requests.iter().enumerate().map(read).collect()
}

fn failure(kind: &str, message: Option<&str>) -> Failure {
    let kind = match kind {
        "notFound" => FailureKind::NotFound,
        "exists" => FailureKind::Exists,
        "wrongKind" => FailureKind::WrongKind,
        "noSpace" => FailureKind::NoSpace,
        "denied" => FailureKind::Denied,
        "busy" => FailureKind::Busy,
        "unsupported" => FailureKind::Unsupported,
        _ => FailureKind::Other,
    };
    message.filter(|text| !text.is_empty()).map_or(kind.into(), |text| Failure::new(kind, text))
}

fn kind(value: &Value) -> Option<EntryKind> {
    Some(match value["kind"].as_str()? {
        "file" => EntryKind::File,
        "folder" => EntryKind::Folder,
        "link" => EntryKind::Link,
        _ => EntryKind::Other,
    })
}

fn answer(request: &Request, value: &Value, buffers: &[Bytes]) -> Option<Answer> {
    let is = |key: &str| value[key].as_bool().unwrap_or(false);
    // JavaScript's stamps and volumes are text, which has room for all that tells two apart.
    let number = |key: &str| BuildHasherDefault::<DefaultHasher>::new().hash_one(value[key].as_str());
    Some(match request {
        Request::Abilities => {
            let mut abilities = Abilities::NONE;
            (abilities.links, abilities.rename_folders, abilities.sync_folders) =
                (is("links"), is("renameFolders"), is("syncFolders"));
            abilities.access = is("access");
            Answer::Abilities(abilities)
        }
        Request::InspectAccess(_) => {
            let mut access = Access::OPEN;
            (access.public, access.executable) = (value["public"].as_bool()?, is("executable"));
            access.class = number("class");
            Answer::Access(access)
        }
        Request::List(_) => {
            let entry = |item: &Value| Some(Entry::new(item["name"].as_str()?, kind(item)?));
            Answer::Entries(value.as_array()?.iter().map(entry).collect::<Option<_>>()?)
        }
        Request::Inspect(_) => {
            let mut metadata = Metadata::new(kind(value)?, value["size"].as_u64()?);
            (metadata.read_only, metadata.volume, metadata.stamp) =
                (is("readOnly"), number("volume"), number("stamp"));
            metadata.modified = Time(value["modified"].as_f64().unwrap_or(0.0) as u64);
            Answer::Metadata(metadata)
        }
        Request::Locate(_) => Answer::Path(HostPath::new(value.as_str()?)),
        Request::Read { .. } => Answer::Bytes {
            bytes: buffers.get(value["buffer"].as_u64()? as usize)?.clone(),
            size: value["size"].as_u64()?,
        },
        Request::Digest(_) | Request::Write { .. } => Answer::Summary(Summary {
            size: value["size"].as_u64()?,
            digest: Digest::parse(value["sha256"].as_str()?)?,
        }),
        _ => Answer::Done,
    })
}
