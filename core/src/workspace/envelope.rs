//! Commands as JSON.

use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, GeneralPurposeConfig};

use super::alias::Alias;
use super::command::{Action, Command};
use super::relocation::Relocation;
use super::revision::Revision;
use super::transaction::{Change, Edit};
use crate::document::{
    List, Read, Shape, Text, Walk, check_version, choice, json_schema, malformed, problems_in, view,
};
use crate::graph::Address;
use crate::hash::{Digest, Entropy};
use crate::json::{Operation, Pointer, Tree, Type, Value};
use crate::path::{PathError, ProjectPath};
use crate::problem::{self, Code, Error, Problem, Result};

choice! {
    /// What an envelope asks for.
    enum Verb {
        Edit "edit", Undo "undo", Redo "redo", Embed "embed", Extract "extract", Move "move",
        Consolidate "consolidate", Copy "copy"
    }
    /// What one step of a patch does.
    enum Op { Add "add", Remove "remove", Replace "replace", Move "move", Copy "copy", Test "test" }
}

view! {
    /// One operation on a workspace. Its paths start from the folder of the document that was opened.
    struct Envelope, unknown Refuse, rule has_fields {
        /// Always `scenekeep.edit`.
        protocol "protocol" required: Text<'a> = Shape::Choice(&["scenekeep.edit", "blitz3d.document-workspace-edit"]),
        /// The version of the protocol.
        version "version" required: u64,
        /// The workspace's revision that the operation was made against.
        expected_revision "expectedRevision": u64,
        /// What to do.
        operation "operation" required: Verb,
        /// What the user did, in a few words.
        label "label": Text<'a>,
        /// For `edit`: at most one change for each file.
        changes "changes": List<'a, ChangeEntry<'a>>,
        /// For `edit`: edits that follow each other with the same number are undone as one.
        gesture "gesture": u64,
        /// The document that moves, or whose `resources` holds `alias`.
        document "document": Text<'a>,
        /// The aliases that lead from `document` down to an embedded document that holds `alias`.
        within "within": List<'a, Text<'a>>,
        /// The resource to embed, extract, consolidate or copy.
        alias "alias": Text<'a>,
        /// The new file. A `copy` without one is embedded.
        destination "destination": Text<'a>,
        /// For `move`: whether the old file is deleted. It is kept by default.
        remove_old "removeOld": bool,
    }

    /// A change to one file. It has one of `source`, `patch`, `bytes` and `delete`.
    struct ChangeEntry, unknown Refuse, rule one_edit {
        /// The file.
        path "path" required: Text<'a>,
        /// The file's revision that the change was made against. 0 makes the file.
        revision "revision": u64,
        /// The content on disk that the change was based on.
        sha256 "sha256": Digest,
        /// The whole of the file's new text, which is saved as given.
        source "source": Text<'a>,
        /// A JSON Patch (RFC 6902).
        patch "patch": List<'a, PatchStep<'a>>,
        /// The id of the entity at which the patch's paths start.
        entity "entity": Text<'a>,
        /// The whole of the file's new content, in base64.
        bytes "bytes": Text<'a>,
        /// `true` deletes the file.
        delete "delete": bool,
    }

    /// One step of a JSON Patch. Members that its `op` does not use are ignored.
    struct PatchStep, rule has_operands {
        /// What it does.
        op "op" required: Op,
        /// Where it does it.
        path "path" required: Pointer,
        /// The source of a `move` or `copy`, as a JSON Pointer.
        source "from": Value<'a>,
        /// The value of an `add`, `replace` or `test`.
        operand "value": Value<'a>,
    }
}

/// The JSON Schema of an edit's envelope.
pub fn schema() -> serde_json::Value {
    json_schema(&Envelope::SHAPE)
}

fn has_fields<'a>(value: Value<'a>, walk: &mut Walk<'_, 'a>) {
    let Some(verb) = Envelope::new(value).operation() else { return };
    let (needed, optional): (&[_], &[_]) = match verb {
        Verb::Edit => (&["changes"], &["gesture"]),
        Verb::Undo | Verb::Redo => (&[], &[]),
        Verb::Embed | Verb::Consolidate => (&["document", "alias"], &["within"]),
        Verb::Extract => (&["document", "alias", "destination"], &["within"]),
        Verb::Copy => (&["document", "alias"], &["within", "destination"]),
        Verb::Move => (&["document", "destination"], &["removeOld"]),
    };
    for key in ["changes", "gesture", "document", "within", "alias", "destination", "removeOld"] {
        match value.field(key) {
            None if needed.contains(&key) => {
                walk.malformed(value, format!("`{}` needs `{key}`", verb.as_str()), format!("Add `{key}`."));
            }
            Some(at) if !needed.contains(&key) && !optional.contains(&key) => {
                walk.malformed(
                    at,
                    format!("`{}` takes no `{key}`", verb.as_str()),
                    format!("Remove `{key}`."),
                );
            }
            _ => {}
        }
    }
}

fn one_edit<'a>(value: Value<'a>, walk: &mut Walk<'_, 'a>) {
    let given = ["source", "patch", "bytes", "delete"].into_iter().filter_map(|key| value.field(key));
    if given.filter(|edit| edit.as_bool() != Some(false)).count() != 1 {
        walk.malformed(
            value,
            "a change has exactly one of `source`, `patch`, `bytes` and `delete`",
            "Give one of the four.",
        );
    }
    if let Some(entity) = value.field("entity").filter(|_| value.field("patch").is_none()) {
        walk.malformed(entity, "`entity` goes only with `patch`", "Remove it, or give a patch.");
    }
}

fn has_operands<'a>(value: Value<'a>, walk: &mut Walk<'_, 'a>) {
    let Some(op) = PatchStep::new(value).op() else { return };
    let absent = match op {
        Op::Add | Op::Replace | Op::Test => value.get("value").is_none().then_some("value"),
        Op::Move | Op::Copy => value.field("from").is_none().then_some("from"),
        Op::Remove => None,
    };
    if let (Op::Move | Op::Copy, Some(from)) = (op, value.field("from")) {
        walk.check(&Shape::Pointer, from, "from");
    }
    if let Some(key) = absent {
        walk.malformed(value, format!("`{}` needs `{key}`", op.as_str()), format!("Add `{key}`."));
    }
}

fn operation(step: PatchStep<'_>) -> Option<Operation> {
    // Here `null` is a value like any other.
    let (path, value) = (step.path()?, step.value().get("value").map(Value::to_json));
    Some(match step.op()? {
        Op::Add => Operation::Add { path, value: value? },
        Op::Remove => Operation::Remove { path },
        Op::Replace => Operation::Replace { path, value: value? },
        Op::Move => Operation::Move { from: Pointer::read(step.source()?)?, path },
        Op::Copy => Operation::Copy { from: Pointer::read(step.source()?)?, path },
        Op::Test => Operation::Test { path, value: value? },
    })
}

/// A problem, and the value that has it.
type Located<'a> = (Value<'a>, Problem);

fn path_at<'a>(object: Value<'a>, key: &str, folder: &ProjectPath) -> Result<ProjectPath, Located<'a>> {
    let at = object.field(key).unwrap_or(object);
    let name = at.as_str().unwrap_or_default();
    let slashed = name.replace('\\', "/");
    let path = folder.join(&slashed).map_err(|why| {
        let code = if why == PathError::Nul { Code::Malformed } else { Code::OutsideRoot };
        (
            at,
            Problem::error(
                code,
                format!("`{name}` is refused: {why}"),
                "Write the path from the folder of the document that was opened.",
            ),
        )
    })?;
    if !name.is_empty() && matches!(slashed.rsplit('/').next(), Some("" | "." | "..")) {
        let message = format!("`{name}` names a folder, but `{key}` must name a file");
        return Err((at, malformed(message, "End the path with the file's name.")));
    }
    Ok(path)
}

fn change<'a>(entry: ChangeEntry<'a>, folder: &ProjectPath) -> Result<Change, Located<'a>> {
    let edit = if let Some(source) = entry.source() {
        Edit::Bytes(source.into_owned().into())
    } else if let Some(patch) = entry.patch() {
        Edit::Patch {
            entity: entry.entity().map(Into::into),
            operations: patch.iter().filter_map(operation).collect(),
        }
    } else if let Some(text) = entry.bytes() {
        // Tools wrap base64 in lines, and some leave the padding out.
        let config = GeneralPurposeConfig::new()
            .with_decode_padding_mode(base64::engine::DecodePaddingMode::Indifferent);
        let bytes = GeneralPurpose::new(&base64::alphabet::STANDARD, config)
            .decode(text.split_ascii_whitespace().collect::<String>());
        let at = entry.value().field("bytes").unwrap_or(entry.value());
        Edit::Bytes(
            bytes
                .map_err(|_| {
                    (at, malformed("`bytes` is not base64", "Encode the file's content as `base64` does."))
                })?
                .into(),
        )
    } else {
        Edit::Delete
    };
    Ok(Change {
        path: path_at(entry.value(), "path", folder)?,
        revision: entry.revision().map(Revision),
        sha256: entry.sha256(),
        edit,
    })
}

fn relocation<'a>(
    envelope: Envelope<'a>,
    folder: &ProjectPath,
    entropy: Entropy,
) -> Result<Relocation, Located<'a>> {
    let (document, to) = ("document", "destination");
    let path = |key| path_at(envelope.value(), key, folder);
    let aliases = envelope.within().iter().flat_map(List::iter).map(Into::into).collect();
    let alias = Alias::new(Address { path: path(document)?, aliases }, envelope.alias().unwrap_or_default());
    Ok(match envelope.operation() {
        Some(Verb::Embed) => Relocation::Embed(alias),
        Some(Verb::Consolidate) => Relocation::Consolidate(alias),
        Some(Verb::Extract) => Relocation::Extract { alias, destination: path(to)? },
        Some(Verb::Copy) => Relocation::Copy {
            alias,
            destination: envelope.destination().map(|_| path(to)).transpose()?,
            entropy,
        },
        _ => Relocation::Move {
            document: path(document)?,
            destination: path(to)?,
            remove_old: envelope.remove_old().unwrap_or(false),
        },
    })
}

impl Command {
    /// Reads one envelope or an array of them. Their paths start from `folder`, problems are blamed on the file `name`,
    /// and `entropy` gives copies their ids.
    pub fn from_envelopes(
        bytes: impl Into<Vec<u8>>,
        name: &str,
        folder: &ProjectPath,
        entropy: Entropy,
    ) -> Result<Vec<Self>> {
        let tree = Tree::parse(bytes).map_err(|problem| problem.in_file(name))?;
        let (envelopes, shape): (Vec<_>, _) = match tree.root().type_of() {
            Type::Array => (tree.root().items().collect(), List::<Envelope<'_>>::SHAPE),
            _ => (vec![tree.root()], Envelope::SHAPE),
        };
        if envelopes
            .first()
            .is_some_and(|first| first.field("op").is_some() && first.field("operation").is_none())
        {
            let hint = r#"Put it in one: {"protocol": "scenekeep.edit", "version": 1, "operation": "edit", "changes": [{"path": FILE, "patch": […]}]}."#;
            return Err(malformed("this is a JSON Patch, not an envelope", hint).in_file(name).into());
        }
        let mut located: Vec<_> =
            envelopes.iter().filter_map(|envelope| check_version(*envelope).err()).collect();
        let mut problems = if located.is_empty() { problems_in(&tree, &shape) } else { Vec::new() };
        let mut commands = Vec::new();
        for (envelope, index) in envelopes.into_iter().map(Envelope::new).zip(0..) {
            let action = match envelope.operation() {
                None | Some(Verb::Edit) => {
                    let entries = envelope.changes().into_iter().flat_map(|list| list.iter());
                    let changes = entries.filter_map(|entry| {
                        change(entry, folder).map_err(|problem| located.push(problem)).ok()
                    });
                    Ok(Action::Edit { changes: changes.collect(), gesture: envelope.gesture() })
                }
                Some(Verb::Undo) => Ok(Action::Undo),
                Some(Verb::Redo) => Ok(Action::Redo),
                Some(_) => relocation(envelope, folder, entropy.derive(index)).map(Action::Relocate),
            };
            commands.extend(action.map_err(|problem| located.push(problem)).map(|action| Self {
                label: envelope.label().map(Into::into),
                expected_revision: envelope.expected_revision().map(Revision),
                action,
            }));
        }
        problems.extend(located.into_iter().map(|(at, problem)| tree.place(at).mark(problem)));
        let mut problems = problems.into_iter().map(|problem| problem.in_file(name)).collect();
        problem::sort(&mut problems);
        Error::unless_clean(problems).map(|_| commands)
    }
}
