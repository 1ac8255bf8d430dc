"""The live protocol's methods and results. docs/protocol.md says what they mean."""

# Generated from the types in core/src/api. To update it: INSTA_UPDATE=always cargo test --test commands generated
# ruff: noqa: E501

from __future__ import annotations

import abc
import builtins
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, TypedDict, TypeVar, Unpack

T = TypeVar("T")
StrPath: TypeAlias = str | os.PathLike[str]


@dataclass(frozen=True, kw_only=True)
class AnnotatedCheckResult:
    """The result of `check` and `verify`."""
    files: int
    """How many files were looked at."""
    annotations: str | None = None
    """The problems in the `format` that was asked for, with paths from the top of the git repository, or else of the project."""
    unread: dict[str, int] | None = None
    """How many files of each suffix are in a format that no provider knows."""


@dataclass(frozen=True, kw_only=True)
class CancelResult:
    found: bool


@dataclass(frozen=True, kw_only=True)
class CatResult:
    """The result of `cat`."""
    size: int
    file: ReturnedFile | None = None


@dataclass(frozen=True, kw_only=True)
class CheckResult:
    """The result of `check` and `verify`."""
    files: int
    """How many files were looked at."""
    unread: dict[str, int] | None = None
    """How many files of each suffix are in a format that no provider knows."""


@dataclass(frozen=True, kw_only=True)
class CheckpointCreateResult:
    """The result of `checkpoint create`."""
    checkpoint: Checkpoint


@dataclass(frozen=True, kw_only=True)
class Checkpoint:
    """A local version of the documents."""
    id: str
    name: str | None
    reason: str | None
    """Why Scenekeep took it, if it did so before replacing work."""
    protected: bool
    """Whether pruning keeps it for 30 days even without a name."""
    time: int
    documents: int


@dataclass(frozen=True, kw_only=True)
class CheckpointListResult:
    """The result of `checkpoint list`."""
    checkpoints: list[Checkpoint]
    """Oldest first."""


@dataclass(frozen=True, kw_only=True)
class CheckpointPruneResult:
    """The result of `checkpoint prune`."""
    removed: list[Checkpoint]


@dataclass(frozen=True, kw_only=True)
class CheckpointRestoreResult:
    """The result of `checkpoint restore`."""
    added: list[str]
    """Documents that only the later has."""
    changed: list[str]
    """Documents whose content differs."""
    removed: list[str]
    """Documents that only the earlier has."""
    files: int
    """How many files were then checked."""
    before: Checkpoint
    """Holds the documents as they were just before."""
    diffs: dict[str, FileDiff] | None = None
    """From `checkpoint compare`, what differs inside each of `changed`."""


@dataclass(frozen=True, kw_only=True)
class ClaimResult:
    claim: str
    """The token that edits must carry."""


@dataclass(frozen=True, kw_only=True)
class CollectResult:
    """The result of `collect`."""
    manifest: Manifest
    text: str
    """The manifest's file, byte for byte."""


@dataclass(frozen=True, kw_only=True)
class ConvertResult:
    """The result of `convert`."""
    files: list[ConvertedFile]
    """The main file, and then its sidecars."""
    size: int
    """Their size in bytes."""
    ours: bool
    """Whether Scenekeep wrote the input."""
    cache: CacheCounts | None = None
    """How many of its images the cache had, if a target was given."""
    changes: Changes | None = None
    report: CookReport | None = None
    """What the result costs, if a target was given or this was asked for."""


@dataclass(frozen=True, kw_only=True)
class CacheCounts:
    """How many results came from a cache, and how many had to be made. Equal ones count once, and one that is never cached does not count."""
    cached: int
    """Those that a cache had."""
    encoded: int
    """Those that were made."""


@dataclass(frozen=True, kw_only=True)
class Changes:
    """What converting onto a document changed in it. Entities are given by their ids, in the document's order."""
    added: list[str]
    """The entities that are new."""
    changed: list[EntityChange]
    """The entities that differ."""
    removed: list[str]
    """The entities that are gone."""
    fields: list[str]
    """JSON Pointers to what differs outside the entities."""
    checkpoint: str | None
    """The id of the checkpoint that holds the project as it was. `None` if nothing had to be saved."""


@dataclass(frozen=True, kw_only=True)
class ConvertedFile:
    """A file that is returned in place of being written."""
    name: str
    size: int
    attachment: int | None = None
    """In C and JavaScript, the index of its content among the message's buffers."""
    bytes: builtins.bytes | None = None
    """Its content in base64, on the pipe and in a batch."""


@dataclass(frozen=True, kw_only=True)
class CookReport:
    """What a cook gained."""
    before: CookTotals
    """With no target and no record."""
    after: CookTotals
    """With the target."""
    parts: list[CookPart] | None = None
    """What `after` is the sum of, the most bytes first."""


@dataclass(frozen=True, kw_only=True)
class CookPart:
    """One thing in a file, and its share of the costs. What several things share counts for the first."""
    kind: Literal["mesh", "image", "clip", "json", "other"]
    """What it is."""
    name: str
    """Its name, or else its kind and index, as in `mesh 3`."""
    bytes: int
    """The size when stored."""
    draw_calls: int
    """One for each primitive that is drawn. Instances share one."""
    triangles: int
    """The triangles that are drawn, each instance counted."""
    gpu_memory: int
    """The bytes of vertices, indices and textures, with their mipmaps, once they are uploaded."""


@dataclass(frozen=True, kw_only=True)
class CookTotals:
    """The costs of one file, or of many."""
    bytes: int
    """The size when stored."""
    draw_calls: int
    """One for each primitive that is drawn. Instances share one."""
    triangles: int
    """The triangles that are drawn, each instance counted."""
    gpu_memory: int
    """The bytes of vertices, indices and textures, with their mipmaps, once they are uploaded."""


@dataclass(frozen=True, kw_only=True)
class DepsResult:
    """The result of `deps`."""
    starts: list[str]
    """The export's own files, the file that was asked about, the start of the chain, or the unused files."""
    files: dict[str, Needs]
    chain: list[str] | None = None
    """The answer to `why`."""
    dot: str | None = None
    unused: list[str] | None = None
    users: list[str] | None = None
    """The files that name the source directly."""


@dataclass(frozen=True, kw_only=True)
class DiffResult:
    """The result of `diff`."""
    status: Literal["identical", "equivalent", "changed", "added", "removed"]
    """What became of the file as a whole."""
    changes: list[ItemDiff]
    """One for each entity, node or other item that differs."""
    lines: str | None = None
    """The hunks of a unified diff, if the versions were compared by lines."""
    note: str | None = None
    """Why they were not compared by their structure."""


@dataclass(frozen=True, kw_only=True)
class Difference:
    """How a later version differs from an earlier one. Each list is sorted."""
    added: list[str]
    """Documents that only the later has."""
    changed: list[str]
    """Documents whose content differs."""
    removed: list[str]
    """Documents that only the earlier has."""
    diffs: dict[str, FileDiff] | None = None
    """From `checkpoint compare`, what differs inside each of `changed`."""


@dataclass(frozen=True, kw_only=True)
class DraftOpenResult:
    draft: int
    revision: int


@dataclass(frozen=True, kw_only=True)
class EntityChange:
    """How one entity differs."""
    id: str
    """Its id."""
    fields: list[str]
    """JSON Pointers, from the entity, to what differs."""


@dataclass(frozen=True, kw_only=True)
class ExportResult:
    """The result of `export` and `unpack`."""
    files: int
    """How many files there are, without the manifest."""
    size: int
    """Their size in bytes."""


@dataclass(frozen=True, kw_only=True)
class FileDiff:
    """How two versions of a file differ."""
    status: Literal["identical", "equivalent", "changed", "added", "removed"]
    """What became of the file as a whole."""
    changes: list[ItemDiff]
    """One for each entity, node or other item that differs."""
    lines: str | None = None
    """The hunks of a unified diff, if the versions were compared by lines."""
    note: str | None = None
    """Why they were not compared by their structure."""


@dataclass(frozen=True, kw_only=True)
class FilesResult:
    files: list[ProjectFile]
    """Sorted by path."""


@dataclass(frozen=True, kw_only=True)
class FixResult:
    """The result of `check --fix`."""
    files: int
    """How many files were then checked."""
    mended: list[Fix]


@dataclass(frozen=True, kw_only=True)
class Fix:
    """One string that was fixed."""
    path: str
    """The file."""
    pointer: str
    """The string's place in it, as a JSON Pointer. It is empty in a file that is not JSON."""
    code: str
    """The problem that it had."""
    old: str
    """What it was."""
    new: str
    """What it is now."""
    reason: str
    """Why that is right, in a few words."""


@dataclass(frozen=True, kw_only=True)
class FlushResult:
    unsaved: list[str]
    """What is left, drafts included."""


@dataclass(frozen=True, kw_only=True)
class HelloResult:
    protocol: Literal[2]
    server: str
    client: int
    """This client's number."""
    project: ProjectInfo
    capabilities: Capabilities
    holder: ClaimHolder | None
    workspace: Opened | None


@dataclass(frozen=True, kw_only=True)
class Capabilities:
    resource_kinds: list[str]
    snapshots: SnapshotScope
    structural_edits: Literal["restart"]
    level: int
    """Goes up in a release that adds a method, a parameter or a notification."""
    formats: list[Literal["glb", "gltf", "obj", "world", "prefab"]]
    methods: list[str]


@dataclass(frozen=True, kw_only=True)
class ClaimHolder:
    """The client that has the claim to edit."""
    client: int
    name: str


@dataclass(frozen=True, kw_only=True)
class ImportResult:
    """The result of `import`."""
    registered: list[RegisteredAsset]
    """The new entries of the registry."""
    known: list[RegisteredAsset]
    """The entries of the files that were imported before."""
    copied: list[str]
    """The new files."""


@dataclass(frozen=True, kw_only=True)
class InfoResult:
    """The result of `info`."""
    kind: Literal["model", "world", "prefab", "image", "package", "patch", "folder"]
    """What was described."""
    bytes: int
    """The size on disk. A model's includes its sidecars, and a level's is that of the models and images that it draws."""
    files: int
    """How many files that is the size of, or how many a package holds."""
    contents: ContentsInfo | None = None
    """For a package or a folder, and for the files of a level."""
    image: ImageInfo | None = None
    """For an image."""
    scene: SceneInfo | None = None
    """For a model, a world or a prefab."""


@dataclass(frozen=True, kw_only=True)
class ContentsInfo:
    """The files of a package, a folder or a level."""
    groups: list[FileGroup]
    """All of them by suffix, the most bytes first."""
    largest: list[FileSize]
    """The 20 that take the most room, in that order."""


@dataclass(frozen=True, kw_only=True)
class FileGroup:
    """The files that have one suffix."""
    suffix: str
    """In lower case, with its dot. It is empty for the files that have none."""
    files: int
    """How many there are."""
    bytes: int
    """The size of their content."""


@dataclass(frozen=True, kw_only=True)
class FileSize:
    """One file's size."""
    path: str
    """Its path from the root."""
    bytes: int
    """The size of its content."""
    stored: int | None = None
    """The bytes that it takes in a package. Files with equal content share them."""


@dataclass(frozen=True, kw_only=True)
class ImageInfo:
    """An image file, or an image of a model."""
    name: str
    """Its name or its file's, or else its index, as in `image 3`."""
    format: str | None
    """Such as `PNG` or `KTX2`, if that is known."""
    size: list[int] | None
    """Its width and height in pixels, if its header can be read."""
    bytes: int
    """Its size when stored."""
    gpu_memory: int | None
    """Its bytes once it is uploaded with its mipmaps, if its header can be read."""


@dataclass(frozen=True, kw_only=True)
class ItemDiff:
    """How one entity, node or other item differs."""
    status: Literal["added", "removed", "changed"]
    """What became of it."""
    kind: Literal["file", "entity", "item", "node", "resource", "dependency", "connection", "section"]
    """What sort of thing it is."""
    name: str
    """Its id or path in the new version, or in the old if it was removed."""
    fields: list[FieldDiff]
    """The fields that differ. An added item has all of its own, and a removed one has none."""
    label: str | None = None
    """What helps a person to recognise it: an entity's name, or a node's class."""
    now_after: str | None = None
    """If its place among its siblings changed, the one that it now follows, or `\"\"` if it is first."""
    old_name: str | None = None
    """Its old id or path, if it was renamed or a node was given another parent."""


@dataclass(frozen=True, kw_only=True)
class FieldDiff:
    """How one field differs. Values are text in the file's own syntax, so that numbers stay exact."""
    field: str
    """Its place in the item: a JSON Pointer, or a property of Godot's with any keys after it in brackets."""
    old: str | None
    """What it was, unless it is new."""
    new: str | None
    """What it is, unless it was removed."""
    lines: str | None = None
    """For text of several lines, such as an embedded script, the hunks of a unified diff."""
    old_field: str | None = None
    """Where it was, if only its key changed."""


@dataclass(frozen=True, kw_only=True)
class LsResult:
    """The result of `ls`."""
    prefix: str
    build: str
    base: str | None
    entries: list[PackageEntry]
    """Sorted by path."""
    removed: list[str]
    """The paths that the last patch takes away."""


@dataclass(frozen=True, kw_only=True)
class Manifest:
    """What an export holds. Every export stores one, and [`collect`](super::collect) returns one without writing."""
    format: Literal["scenekeep.manifest"]
    version: int
    roots: list[str]
    """The files whose dependencies were followed, sorted."""
    files: list[ManifestFile]
    """Every file but the manifest, sorted by the bytes of its path."""
    providers: list[dict[str, Any]]
    """The declared providers, so that the export can be checked and loaded alone."""
    engine_shaders: list[str]
    """The shaders that materials expect the engine to supply, sorted."""
    absent: list[str] | None = None
    """Names that models write and that are known to be missing."""
    limits: dict[str, int] | None = None


@dataclass(frozen=True, kw_only=True)
class ManifestFile:
    """One file of an export."""
    path: str
    """Its path from the root."""
    size: int
    """Its size in bytes."""
    sha256: str
    """Its SHA-256."""
    source_sha256: str
    """The SHA-256 of its source, which differs only if names in it were rewritten."""
    dependencies: list[str]
    """The files that it needs directly, sorted."""
    resolved: dict[str, str] | None = None
    """What each name was found to be that is not right as it ships. A name that is absolute or leads out of the root is written as `sha256:` and the name's SHA-256."""


@dataclass(frozen=True, kw_only=True)
class MergeResult:
    """The result of `merge`."""
    conflicts: list[MergeConflict]


@dataclass(frozen=True, kw_only=True)
class MergeConflict:
    """Each value is its JSON in a string, so that numbers stay exact and an absent value differs from `null`."""
    entity: str | None
    field: str
    ours: str | None
    theirs: str | None


@dataclass(frozen=True, kw_only=True)
class MvResult:
    """The result of `mv`."""
    moved: list[MovedFile]
    sidecars: list[MovedFile]
    """Those of `moved` that went along because only the moved models use them."""
    companions: list[MovedFile]
    """Those of `moved` that went along because Godot keeps them beside a moved file."""
    rewritten: list[str]
    """The files in which names changed."""
    rewritten_mentions: list[RewrittenMention]
    """The paths in strings that changed in those."""
    possible_mentions: list[PossibleMention]
    """The lines that may name what moved, and were left as they are."""


@dataclass(frozen=True, kw_only=True)
class MovedFile:
    from_: str
    to: str


@dataclass(frozen=True, kw_only=True)
class Needs:
    """What one file needs directly."""
    uses: list[str]
    """Files, sorted."""
    missing: list[str]
    """Names, as they are written, that find no file."""


@dataclass(frozen=True, kw_only=True)
class NewDocument:
    """A document that has been made."""
    path: str
    """Its file."""
    format: str
    """Its `format`, such as `scenekeep.world`."""
    id: str
    """Its new id."""


@dataclass(frozen=True, kw_only=True)
class NewResult:
    """The result of `new`."""
    descriptor: str
    created: list[str]
    git_config: str


@dataclass(frozen=True, kw_only=True)
class NoResult:
    pass


@dataclass(frozen=True, kw_only=True)
class Opened:
    """What a session has open."""
    root: str
    opened: str | None
    revision: int | None
    status: Literal["saved", "saving", "failed", "unsaved"]
    autosave: bool
    dirty: list[str]
    failure: list[Problem]
    """Why the last autosave failed."""
    unwatched: Problem | None
    """Why the watcher could not start."""


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """How every result begins."""
    ok: bool
    """Whether no problem is an error."""
    problems: list[Problem]


@dataclass(frozen=True, kw_only=True)
class PackResult:
    """The result of `pack`."""
    files: int
    content_size: int
    size: int
    """The package's own size."""
    build: str
    base: str | None
    """For a patch, the build that it applies to."""
    removed: int
    """How many of its base's files a patch removes."""
    left_out: int
    """How many files an add-on leaves out."""
    cache: CacheCounts | None = None
    """How many results came from a cache, if anything was imported."""
    file: ReturnedFile | None = None
    report: CookReport | None = None
    """With a target: what the project's files cost, and what the build does."""


@dataclass(frozen=True, kw_only=True)
class PackageEntry:
    """One file of a package."""
    path: str
    """Without the package's prefix."""
    id: str | None
    kind: str
    size: int
    sha256: str
    dependencies: list[str]
    storage: str
    stored_size: int
    layer: int
    """0 for the full package, 1 for its first patch, and so on."""


@dataclass(frozen=True, kw_only=True)
class PlaceResult:
    """What an edit came to."""
    revision: int
    revisions: list[Revision]
    entity: str
    """The id of the entity that got the file."""


@dataclass(frozen=True, kw_only=True)
class PossibleMention:
    """A line that a move leaves as it is, although it may name what moves: prose, a comment, a bare name or the start of a path."""
    path: str
    """The file, by its new path."""
    line: int | None
    """The line's number, unless the file has no lines."""
    text: str
    """The line, or a part of a long one."""
    target: str
    """The new path of a file or folder that it may mean."""


@dataclass(frozen=True, kw_only=True)
class Problem:
    """Something wrong, with its place and a way out."""
    code: str
    """The kind of problem."""
    severity: Literal["note", "warning", "error"]
    """How much it matters."""
    path: str
    """The file: relative to the project's root if it lies there, else as the host names it."""
    pointer: str
    """The place in the file, as a JSON Pointer. It is empty for the whole file."""
    message: str
    """The cause."""
    hint: str
    """The way out."""
    column: int | None = None
    """The column."""
    line: int | None = None
    """The line."""


@dataclass(frozen=True, kw_only=True)
class ProjectFile:
    path: str
    size: int
    modified: int
    """When it was last written, in milliseconds since 1970."""


@dataclass(frozen=True, kw_only=True)
class ProjectInfo:
    root: str
    descriptor: str | None
    name: str | None
    default_level: str | None


@dataclass(frozen=True, kw_only=True)
class ReadResult:
    """A file, with the members that would make it in an edit."""
    path: str
    revision: int
    dirty: bool
    bytes: builtins.bytes | None = None
    """Any other file's content, in base64."""
    delete: Literal[True] | None = None
    pointer: str | None = None
    """Where `value` is in the document."""
    source: str | None = None
    """A document's text."""
    value: Any | None = None


@dataclass(frozen=True, kw_only=True)
class Recovered:
    """A project that has no interrupted save any more."""
    outcome: Literal["nothing", "finished", "rolledBack", "kept"]
    """What was done. A save that can't have been committed is rolled back even when asked to finish."""
    replaced: list[str]
    """The files of the save that are now new."""
    unreplaced: list[str]
    """The files of the save that are not."""
    kept: list[str]
    """The files that were set aside."""


@dataclass(frozen=True, kw_only=True)
class RefreshResult:
    revision: int


@dataclass(frozen=True, kw_only=True)
class RegisteredAsset:
    """An entry of a project's registry."""
    id: str | None
    """What identifies it, wherever it moves."""
    name: str | None
    """A name for people."""
    kind: str | None
    """What the game takes it for, such as `model`."""
    path: str
    """Its file, from the root."""


@dataclass(frozen=True, kw_only=True)
class RegistryResult:
    """The result of `registry`."""
    assets: list[RegisteredAsset]
    """Every entry, or the one that was renamed or removed."""


@dataclass(frozen=True, kw_only=True)
class RepairResult:
    """The result of `repair`."""
    files: int
    """How many files were then checked."""
    restored: list[Restored]


@dataclass(frozen=True, kw_only=True)
class ReportResult:
    """What a session has open."""
    root: str
    opened: str | None
    revision: int | None
    status: Literal["saved", "saving", "failed", "unsaved"]
    autosave: bool
    dirty: list[str]
    failure: list[Problem]
    """Why the last autosave failed."""
    unwatched: Problem | None
    """Why the watcher could not start."""
    documents: list[DocumentReport]
    undo: list[str]
    """The labels of the steps that can be undone."""
    redo: list[str]
    conflicts: list[Conflict]
    drafts: list[DraftReport]


@dataclass(frozen=True, kw_only=True)
class Conflict:
    """A value that an outside change and an edit both changed. A side that lacks it is absent."""
    path: str
    pointer: str
    entity: str | None
    field: str
    base: Any | None = None
    ours: Any | None = None
    theirs: Any | None = None


@dataclass(frozen=True, kw_only=True)
class DocumentReport:
    """The state of one document."""
    path: str
    """Its file."""
    format: str | None
    """Its `format`, if it has one."""
    id: str | None
    """Its id, if it has one."""
    revision: int
    """Its revision."""
    dirty: bool
    """Whether saving would change its file."""
    resources: list[str]
    """The documents that it names directly."""
    assets: list[str]
    """The other files that it names directly."""
    consumers: list[str]
    """The open files that name it directly."""


@dataclass(frozen=True, kw_only=True)
class DraftReport:
    """One open draft."""
    draft: int
    document: str
    within: list[str]
    revision: int
    unapplied: list[str]


@dataclass(frozen=True, kw_only=True)
class RestoreResult:
    """The result of `restore`."""
    restored: list[FileVersion]
    """The version that each file has again."""
    replaced: list[str]
    """The files whose content was replaced. That content is now their newest stored version."""
    registered: list[RegisteredAsset]
    """The entries that are back in the registry."""


@dataclass(frozen=True, kw_only=True)
class FileVersion:
    """A stored version of a file."""
    path: str
    """The file."""
    id: str
    """What selects this version: the start of its SHA-256."""
    time: int
    """When it was last known to be the file, in milliseconds since 1970."""
    size: int
    """Its bytes."""
    kind: Literal["deleted", "lastSave", "checkpoint", "backup"]
    """Where it is kept."""
    checkpoint: str | None
    """The name or id of the checkpoint that holds it."""
    current: bool
    """Whether the file has this content now."""


@dataclass(frozen=True, kw_only=True)
class Restored:
    """A document that was damaged and has been restored."""
    path: str
    """The document."""
    set_aside: str
    """Where the damaged file is now."""
    message: str
    """What happened, in words fit for a toast."""


@dataclass(frozen=True, kw_only=True)
class ReturnedFile:
    """A file that is returned in place of being written."""
    size: int
    attachment: int | None = None
    """In C and JavaScript, the index of its content among the message's buffers."""
    bytes: builtins.bytes | None = None
    """Its content in base64, on the pipe and in a batch."""


@dataclass(frozen=True, kw_only=True)
class Revised:
    """What an edit came to."""
    revision: int
    revisions: list[Revision]


@dataclass(frozen=True, kw_only=True)
class Revision:
    """One step of a workspace."""
    revision: int
    label: str
    files: list[RevisedFile]
    restart: bool
    """Whether a running game must start again."""


@dataclass(frozen=True, kw_only=True)
class RevisedFile:
    path: str
    revision: int
    delta: Literal["patched", "replaced", "added", "removed"]
    patch: list[dict[str, Any]] | None = None


@dataclass(frozen=True, kw_only=True)
class RewrittenMention:
    """A path in a string that a move rewrites. No format says that it is a path, so the user may want to look."""
    path: str
    """The file, by its new path."""
    line: int | None
    """The line's number, unless the file has no lines."""
    old: str
    """The path as it was."""
    new: str
    """The path as it is after the move."""


@dataclass(frozen=True, kw_only=True)
class RmResult:
    """The result of `rm`."""
    removed: list[str]
    companions: list[str]
    """Those of `removed` that only went along with another, such as its `.import`."""
    unregistered: list[RegisteredAsset]
    """The entries that left the registry."""
    size: int
    """The bytes in the files."""


@dataclass(frozen=True, kw_only=True)
class SaveResult:
    """What an edit came to."""
    revision: int
    revisions: list[Revision]
    replaced: list[str]
    """The files that are new."""
    unreplaced: list[str]
    """The files that are still old, because the save was interrupted."""


@dataclass(frozen=True, kw_only=True)
class SceneInfo:
    """A model, or a world or a prefab with all that it draws, as it is before any cooking."""
    nodes: int
    """How many nodes it has as a glTF."""
    meshes: int
    """How many meshes, each counted once."""
    draw_calls: int
    """One for each primitive that is drawn, hidden or not. GPU instances share one."""
    triangles: int
    """The triangles that are drawn, each instance counted."""
    gpu_memory: int
    """The bytes of vertices, indices and textures, with their mipmaps, once they are uploaded."""
    bounds: Bounds | None
    """The box around what is drawn, before any animation or morphing. There is none if nothing is, or it can't be measured."""
    materials: list[MaterialInfo]
    """Every material."""
    textures: list[ImageInfo]
    """Every image."""
    clips: list[ClipInfo]
    """Every animation."""
    extensions: list[str]
    """The glTF extensions that it uses."""
    largest: list[CookPart]
    """The 20 parts with the most bytes as a glTF, in that order."""
    entities: int | None = None
    """For a world or a prefab, how many entities it has with its prefabs expanded."""


@dataclass(frozen=True, kw_only=True)
class Bounds:
    """A box along the axes, in metres, with Y up."""
    min: list[float]
    """The least X, Y and Z."""
    max: list[float]
    """The greatest."""
    tight: bool
    """Whether it touches the vertices. A very large scene's is made of its meshes' boxes, and may be larger."""


@dataclass(frozen=True, kw_only=True)
class ClipInfo:
    """One animation."""
    name: str
    """Its name, or else its index, as in `clip 3`."""
    seconds: float
    """The time of its last key."""
    channels: int
    """How many properties it moves."""


@dataclass(frozen=True, kw_only=True)
class MaterialInfo:
    """One material."""
    name: str
    """Its name, or else its index, as in `material 3`."""
    alpha_mode: str
    """`OPAQUE`, `MASK` or `BLEND`."""
    double_sided: bool
    """Whether back faces are drawn."""


@dataclass(frozen=True, kw_only=True)
class SceneResult:
    """A world or prefab with its instances expanded, its materials flattened and its transforms multiplied out."""
    revision: int
    nodes: list[SceneNode]
    """The document's own entities, in its order, and then those of each instance."""
    materials: list[SceneMaterial]


@dataclass(frozen=True, kw_only=True)
class SceneMaterial:
    name: str
    shader: str | None
    """The file of the project's shader that draws it."""
    shader_within: list[str]
    """The aliases that lead from there to an embedded shader."""
    engine_shader: str | None
    textures: dict[str, str]
    values: Any


@dataclass(frozen=True, kw_only=True)
class SceneNode:
    id: str
    """The entity's id, after those of the instances that it is in, as in `house/lamp/bulb`."""
    document: str
    """The file that defines it."""
    within: list[str]
    """The aliases that lead from there to an embedded prefab."""
    parent: int | None
    """The index of the node that it moves with."""
    instance: int | None
    """The index of the node that places its prefab."""
    world: list[float]
    """From its own space to the world's: sixteen numbers, column by column."""
    shown: bool
    """Whether it and all its parents are visible."""
    drawings: list[dict[str, Any]]
    material: int | None
    """The index of the material that replaces every one that it draws."""
    entity: Any
    """The entity with every override applied."""


@dataclass(frozen=True, kw_only=True)
class SnapshotResult:
    """What a snapshot is, and is not."""
    revision: int
    opened: str
    files: list[SnapshotFile]
    on_disk: list[str]
    """The media that is as it is on disk."""
    references: Literal["authored"]
    not_held: list[str]
    """The state of a running game that documents don't hold."""


@dataclass(frozen=True, kw_only=True)
class SnapshotFile:
    """A file, with the members that would make it in an edit."""
    path: str
    revision: int
    dirty: bool
    bytes: builtins.bytes | None = None
    """Any other file's content, in base64."""
    delete: Literal[True] | None = None
    source: str | None = None
    """A document's text."""


@dataclass(frozen=True, kw_only=True)
class SnapshotScope:
    """What a snapshot is, and is not."""
    references: Literal["authored"]
    not_held: list[str]
    """The state of a running game that documents don't hold."""


@dataclass(frozen=True, kw_only=True)
class VersionsResult:
    """The result of `restore --list`."""
    versions: list[FileVersion]
    """A file's versions, newest first, or a folder's deleted files."""


@dataclass(frozen=True, kw_only=True)
class AnnotatedCheckOutcome(AnnotatedCheckResult, Outcome):
    pass


@dataclass(frozen=True, kw_only=True)
class CancelOutcome(CancelResult, Outcome):
    pass


@dataclass(frozen=True, kw_only=True)
class CatOutcome(CatResult, Outcome):
    pass


@dataclass(frozen=True, kw_only=True)
class CheckOutcome(CheckResult, Outcome):
    pass


@dataclass(frozen=True, kw_only=True)
class CheckpointCreateOutcome(CheckpointCreateResult, Outcome):
    pass


@dataclass(frozen=True, kw_only=True)
class CheckpointListOutcome(CheckpointListResult, Outcome):
    pass


@dataclass(frozen=True, kw_only=True)
class CheckpointPruneOutcome(CheckpointPruneResult, Outcome):
    pass


@dataclass(frozen=True, kw_only=True)
class CheckpointRestoreOutcome(CheckpointRestoreResult, Outcome):
    pass


@dataclass(frozen=True, kw_only=True)
class ClaimOutcome(ClaimResult, Outcome):
    pass


@dataclass(frozen=True, kw_only=True)
class CollectOutcome(CollectResult, Outcome):
    pass


@dataclass(frozen=True, kw_only=True)
class ConvertOutcome(ConvertResult, Outcome):
    pass


@dataclass(frozen=True, kw_only=True)
class DepsOutcome(DepsResult, Outcome):
    pass


@dataclass(frozen=True, kw_only=True)
class DiffOutcome(DiffResult, Outcome):
    pass


@dataclass(frozen=True, kw_only=True)
class DifferenceOutcome(Difference, Outcome):
    pass


@dataclass(frozen=True, kw_only=True)
class DraftOpenOutcome(DraftOpenResult, Outcome):
    pass


@dataclass(frozen=True, kw_only=True)
class ExportOutcome(ExportResult, Outcome):
    pass


@dataclass(frozen=True, kw_only=True)
class FilesOutcome(FilesResult, Outcome):
    pass


@dataclass(frozen=True, kw_only=True)
class FixOutcome(FixResult, Outcome):
    pass


@dataclass(frozen=True, kw_only=True)
class FlushOutcome(FlushResult, Outcome):
    pass


@dataclass(frozen=True, kw_only=True)
class HelloOutcome(HelloResult, Outcome):
    pass


@dataclass(frozen=True, kw_only=True)
class ImportOutcome(ImportResult, Outcome):
    pass


@dataclass(frozen=True, kw_only=True)
class InfoOutcome(InfoResult, Outcome):
    pass


@dataclass(frozen=True, kw_only=True)
class LsOutcome(LsResult, Outcome):
    pass


@dataclass(frozen=True, kw_only=True)
class MergeOutcome(MergeResult, Outcome):
    pass


@dataclass(frozen=True, kw_only=True)
class MvOutcome(MvResult, Outcome):
    pass


@dataclass(frozen=True, kw_only=True)
class NewDocumentOutcome(NewDocument, Outcome):
    pass


@dataclass(frozen=True, kw_only=True)
class NewOutcome(NewResult, Outcome):
    pass


@dataclass(frozen=True, kw_only=True)
class NoOutcome(NoResult, Outcome):
    pass


@dataclass(frozen=True, kw_only=True)
class OpenedOutcome(Opened, Outcome):
    pass


@dataclass(frozen=True, kw_only=True)
class PackOutcome(PackResult, Outcome):
    pass


@dataclass(frozen=True, kw_only=True)
class PlaceOutcome(PlaceResult, Outcome):
    pass


@dataclass(frozen=True, kw_only=True)
class ReadOutcome(ReadResult, Outcome):
    pass


@dataclass(frozen=True, kw_only=True)
class RecoveredOutcome(Recovered, Outcome):
    pass


@dataclass(frozen=True, kw_only=True)
class RefreshOutcome(RefreshResult, Outcome):
    pass


@dataclass(frozen=True, kw_only=True)
class RegistryOutcome(RegistryResult, Outcome):
    pass


@dataclass(frozen=True, kw_only=True)
class RepairOutcome(RepairResult, Outcome):
    pass


@dataclass(frozen=True, kw_only=True)
class ReportOutcome(ReportResult, Outcome):
    pass


@dataclass(frozen=True, kw_only=True)
class RestoreOutcome(RestoreResult, Outcome):
    pass


@dataclass(frozen=True, kw_only=True)
class RevisedOutcome(Revised, Outcome):
    pass


@dataclass(frozen=True, kw_only=True)
class RmOutcome(RmResult, Outcome):
    pass


@dataclass(frozen=True, kw_only=True)
class SaveOutcome(SaveResult, Outcome):
    pass


@dataclass(frozen=True, kw_only=True)
class SceneOutcome(SceneResult, Outcome):
    pass


@dataclass(frozen=True, kw_only=True)
class SnapshotOutcome(SnapshotResult, Outcome):
    pass


@dataclass(frozen=True, kw_only=True)
class VersionsOutcome(VersionsResult, Outcome):
    pass


class AutosaveOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool


class CancelOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool


class CatOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool
    bases: Sequence[StrPath]
    destination: StrPath | None
    """Without it, the content is returned as `file`."""
    overwrite: bool
    root: StrPath | None


class CheckOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool
    format: Literal["github", "sarif"] | None
    """Asks for the problems in a CI system's form too, as `annotations`."""
    root: StrPath | None
    """By default, the nearest folder that has a descriptor or a manifest."""
    source: StrPath | None
    """A plan, a document, a model or a project's folder. By default, the session's project."""
    strict: bool | None
    """Makes warnings errors."""


class CheckpointCompareOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool
    later: StrPath | None
    """Another checkpoint. By default, the project as it is."""


class CheckpointCreateOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool
    name: StrPath | None


class CheckpointListOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool


class CheckpointPruneOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool
    checkpoints: Sequence[StrPath]
    """Those to remove besides the ones that are thinned by age."""


class CheckpointRestoreOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool


class ClaimOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool
    validate: bool
    """Asks to be sent `validate` before each save."""


class CloseOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool
    discard: bool


class CollectOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool
    root: StrPath | None
    """By default, the nearest folder that has a descriptor or a manifest."""
    source: StrPath | None
    """A plan, a document, a model or a project's folder. By default, the session's project."""
    strict: bool | None
    """Makes warnings errors."""


class ConvertOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool
    bytes: builtins.bytes | None
    """Stands in for the source's content, in base64."""
    clips: Sequence[StrPath] | None
    """Keeps only the animation clips of these names."""
    destination: StrPath | None
    """Without it, the files are returned."""
    force: bool
    """As `overwrite`, but a world replaces the document with no merge."""
    keep_going: bool
    """Writes an empty node for a model that is missing or damaged, and only warns."""
    keep_hidden: bool
    """Keeps the meshes and lights of what is hidden, under KHR_node_visibility."""
    max_texture_size: int | None
    """Scales down each image that has a side of more pixels."""
    name: StrPath | None
    """What to call the main file that is returned."""
    overwrite: bool
    """Replaces files. A world is merged into the document that it was exported from."""
    record: bool | None
    """`false` leaves out the record from which a world is read back."""
    report: bool
    """Asks for the `report` of a glTF with no target too. Its `before` is then its `after`."""
    root: StrPath | None
    simplify: float | None
    """Removes triangles while a mesh's surface moves by at most this fraction of its extent."""
    source: StrPath | None
    """By default, the opened document."""
    strict: bool | None
    target: Literal["web", "desktop", "plain"] | None
    """Cooks the result, which then has no record. The next five members need it."""
    textures: Literal["basis", "keep"] | None
    """Encodes images with this, in place of the target's own codec."""
    to: Literal["glb", "gltf", "obj", "world", "prefab"] | None
    """By default, the format that the name's suffix says."""


class DepsOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool
    dot: bool
    """Asks for the answer in Graphviz's language too."""
    root: StrPath | None
    source: StrPath | None
    unused: bool
    """Asks what nothing leads to."""
    users: bool
    """Asks what needs the source."""
    why: StrPath | None
    """Asks for the chain that brings this file into the export."""


class DiffOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool
    old: StrPath | None
    """The old version. By default, `new` as it is saved."""
    old_bytes: StrPath | None
    """The old version's content in base64, in place of `old`."""


class DraftApplyOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool
    preview: bool


class DraftCloseOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool


class DraftEditOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool


class DraftOpenOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool
    within: Sequence[StrPath]
    """The aliases that lead to an embedded resource."""


class DraftScopeOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool
    alias: StrPath | None
    destination: StrPath | None
    document: StrPath | None
    entity: StrPath | None
    within: Sequence[StrPath]


class EditOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool
    preview: bool


class ExportOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool
    root: StrPath | None
    source: StrPath | None
    strict: bool | None


class FilesOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool


class FixOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool
    accept_suggestions: bool
    """Also relinks each missing file that has exactly one candidate of its name."""
    source: StrPath | None
    strict: bool | None


class FlushOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool


class HelloOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool
    name: StrPath
    """For other clients to see."""


class ImportOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool
    force: bool
    """Goes on although a model is damaged or lacks a sidecar."""
    into: StrPath | None
    """The project's folder for the copies."""
    preview: bool
    """Changes nothing."""
    within: StrPath | None
    """A folder in which sidecars may be anywhere."""


class InfoOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool
    source: StrPath | None
    """A model, a world, a prefab, an image, a package or a folder. By default, the project."""


class LsOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool
    bases: Sequence[StrPath]
    root: StrPath | None


class MergeOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool
    favor: Literal["ours", "theirs"] | None
    """The side that wins each conflict."""
    path: StrPath | None
    """Where the document belongs. By default, where `ours` is."""


class MvOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool
    force: bool
    """Goes on although a binary file in an unknown format holds the name of what moves."""
    preview: bool
    """Changes nothing."""


class NewOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool
    name: StrPath | None
    """By default it is the file's."""


class OpenOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool
    discard: bool
    """Drops what is unsaved in the workspace that was open."""
    source: StrPath | None
    """The text of a new document."""


class PackOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool
    bases: Sequence[StrPath]
    """The earlier packages, oldest first. With any, the result is a patch."""
    clips: Sequence[StrPath] | None
    destination: StrPath | None
    """Without it, the package is returned as `file`."""
    keep_hidden: bool | None
    max_texture_size: int | None
    overwrite: bool
    prefix: StrPath | None
    """The virtual folder that the paths lie in, such as `/Game/`."""
    root: StrPath | None
    simplify: float | None
    source: StrPath | None
    store: bool
    """Compresses nothing."""
    strict: bool | None
    target: Literal["web", "desktop", "plain"] | None
    """What to cook for. This and the next five take the place of the plan's."""
    textures: Literal["basis", "keep"] | None
    without: Sequence[StrPath]
    """A full package and its patches. With any, the result is an add-on that leaves out what they have."""


class PlaceOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool
    document: StrPath | None
    """The level or prefab. By default it is the open document."""
    entity: StrPath | None
    """The entity that gets the file. It is made if need be, by default under the file's name."""


class ReadOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool
    draft: int | None
    entity: StrPath | None
    pointer: StrPath | None
    """A JSON Pointer, from the entity if there is one."""


class RecoverOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool
    direction: Literal["finish", "rollback", "keep"] | None
    """Without it, an interrupted save is only reported. With it, the request needs the claim."""


class RedoOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool
    preview: bool
    """Changes nothing."""


class RefreshOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool


class RegistryListOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool


class RegistryRemoveOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool


class RegistryRenameOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool


class ReleaseOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool


class RepairOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool


class ReportOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool


class ResolveOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool
    preview: bool


class RestoreOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool
    version: StrPath | None
    """The `id` of one of the file's versions. By default it is the newest that differs from the file."""


class RmOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool
    force: bool
    """Goes on although a file that can't be read may use what goes."""
    paths: Sequence[StrPath] | None
    """Files and folders."""
    preview: bool
    """Changes nothing."""
    registered: bool
    """With `unused`, also removes the assets that only the registry names, but for levels and scripts."""
    unused: bool
    """Removes what `deps` lists as unused, in place of `paths`."""


class SaveOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool
    paths: Sequence[StrPath] | None
    """Without it, everything is saved."""


class SaveAsOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool
    document: StrPath | None
    """By default, the opened document."""
    replacing: StrPath | None
    """The SHA-256 of the file that is there, if one is to be replaced."""


class SaveProjectAsOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool


class SceneOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool
    document: StrPath | None
    """A world or a prefab of the workspace. By default, the opened document."""
    draft: int | None
    """Shows the scene with this draft's edits."""


class SnapshotOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool
    draft: int | None


class StatusOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool


class UndoOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool
    preview: bool
    """Changes nothing."""


class UnpackOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool
    bases: Sequence[StrPath]
    root: StrPath | None


class VerifyOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool
    bases: Sequence[StrPath] | None
    """The earlier packages, oldest first."""
    root: StrPath | None
    source: StrPath | None
    """An export's folder or zip, or a package."""
    strict: bool | None


class VersionsOptions(TypedDict, total=False):
    expected_revision: int
    progress: bool
    path: StrPath | None
    """A file, or a folder whose deleted files are wanted. By default it is the root."""


class Methods(abc.ABC):
    """A method that is refused raises `scenekeep.Error`."""

    @abc.abstractmethod
    def _call(self, method: str, result: type[T], params: Mapping[str, Any]) -> T: ...

    def autosave(self, on: bool, **options: Unpack[AutosaveOptions]) -> NoOutcome:
        return self._call("autosave", NoOutcome, {"on": on, **options})

    def cancel(self, id: float | StrPath, **options: Unpack[CancelOptions]) -> CancelOutcome:
        return self._call("cancel", CancelOutcome, {"id": id, **options})

    def cat(self, source: StrPath, path: StrPath, **options: Unpack[CatOptions]) -> CatOutcome:
        return self._call("cat", CatOutcome, {"source": source, "path": path, **options})

    def check(self, **options: Unpack[CheckOptions]) -> AnnotatedCheckOutcome:
        return self._call("check", AnnotatedCheckOutcome, {**options})

    def checkpoint_compare(self, earlier: StrPath, **options: Unpack[CheckpointCompareOptions]) -> DifferenceOutcome:
        return self._call("checkpoint.compare", DifferenceOutcome, {"earlier": earlier, **options})

    def checkpoint_create(self, **options: Unpack[CheckpointCreateOptions]) -> CheckpointCreateOutcome:
        return self._call("checkpoint.create", CheckpointCreateOutcome, {**options})

    def checkpoint_list(self, **options: Unpack[CheckpointListOptions]) -> CheckpointListOutcome:
        return self._call("checkpoint.list", CheckpointListOutcome, {**options})

    def checkpoint_prune(self, **options: Unpack[CheckpointPruneOptions]) -> CheckpointPruneOutcome:
        return self._call("checkpoint.prune", CheckpointPruneOutcome, {**options})

    def checkpoint_restore(self, checkpoint: StrPath, **options: Unpack[CheckpointRestoreOptions]) -> CheckpointRestoreOutcome:
        return self._call("checkpoint.restore", CheckpointRestoreOutcome, {"checkpoint": checkpoint, **options})

    def claim(self, **options: Unpack[ClaimOptions]) -> ClaimOutcome:
        return self._call("claim", ClaimOutcome, {**options})

    def close(self, **options: Unpack[CloseOptions]) -> NoOutcome:
        return self._call("close", NoOutcome, {**options})

    def collect(self, **options: Unpack[CollectOptions]) -> CollectOutcome:
        return self._call("collect", CollectOutcome, {**options})

    def convert(self, **options: Unpack[ConvertOptions]) -> ConvertOutcome:
        return self._call("convert", ConvertOutcome, {**options})

    def deps(self, **options: Unpack[DepsOptions]) -> DepsOutcome:
        return self._call("deps", DepsOutcome, {**options})

    def diff(self, new: StrPath, **options: Unpack[DiffOptions]) -> DiffOutcome:
        return self._call("diff", DiffOutcome, {"new": new, **options})

    def draft_apply(self, draft: int, **options: Unpack[DraftApplyOptions]) -> RevisedOutcome:
        return self._call("draft.apply", RevisedOutcome, {"draft": draft, **options})

    def draft_close(self, draft: int, **options: Unpack[DraftCloseOptions]) -> RevisedOutcome:
        return self._call("draft.close", RevisedOutcome, {"draft": draft, **options})

    def draft_edit(self, draft: int, edits: Mapping[str, Any] | Sequence[Mapping[str, Any]], **options: Unpack[DraftEditOptions]) -> RevisedOutcome:
        return self._call("draft.edit", RevisedOutcome, {"draft": draft, "edits": edits, **options})

    def draft_open(self, document: StrPath, **options: Unpack[DraftOpenOptions]) -> DraftOpenOutcome:
        return self._call("draft.open", DraftOpenOutcome, {"document": document, **options})

    def draft_scope(self, draft: int, scope: Literal["shared", "newFile", "embedded", "override"], **options: Unpack[DraftScopeOptions]) -> RevisedOutcome:
        return self._call("draft.scope", RevisedOutcome, {"draft": draft, "scope": scope, **options})

    def edit(self, edits: Mapping[str, Any] | Sequence[Mapping[str, Any]], **options: Unpack[EditOptions]) -> RevisedOutcome:
        return self._call("edit", RevisedOutcome, {"edits": edits, **options})

    def export(self, destination: StrPath, **options: Unpack[ExportOptions]) -> ExportOutcome:
        return self._call("export", ExportOutcome, {"destination": destination, **options})

    def files(self, **options: Unpack[FilesOptions]) -> FilesOutcome:
        return self._call("files", FilesOutcome, {**options})

    def fix(self, **options: Unpack[FixOptions]) -> FixOutcome:
        return self._call("fix", FixOutcome, {**options})

    def flush(self, **options: Unpack[FlushOptions]) -> FlushOutcome:
        return self._call("flush", FlushOutcome, {**options})

    def hello(self, protocol: Literal[2], **options: Unpack[HelloOptions]) -> HelloOutcome:
        return self._call("hello", HelloOutcome, {"protocol": protocol, **options})

    def import_(self, files: Sequence[StrPath], **options: Unpack[ImportOptions]) -> ImportOutcome:
        return self._call("import", ImportOutcome, {"files": files, **options})

    def info(self, **options: Unpack[InfoOptions]) -> InfoOutcome:
        return self._call("info", InfoOutcome, {**options})

    def ls(self, source: StrPath, **options: Unpack[LsOptions]) -> LsOutcome:
        return self._call("ls", LsOutcome, {"source": source, **options})

    def merge(self, base: StrPath, ours: StrPath, theirs: StrPath, **options: Unpack[MergeOptions]) -> MergeOutcome:
        return self._call("merge", MergeOutcome, {"base": base, "ours": ours, "theirs": theirs, **options})

    def mv(self, from_: StrPath | Sequence[StrPath], to: StrPath, **options: Unpack[MvOptions]) -> MvOutcome:
        return self._call("mv", MvOutcome, {"from_": from_, "to": to, **options})

    def new(self, path: StrPath, **options: Unpack[NewOptions]) -> NewDocumentOutcome:
        return self._call("new", NewDocumentOutcome, {"path": path, **options})

    def open(self, document: StrPath, **options: Unpack[OpenOptions]) -> OpenedOutcome:
        return self._call("open", OpenedOutcome, {"document": document, **options})

    def pack(self, **options: Unpack[PackOptions]) -> PackOutcome:
        return self._call("pack", PackOutcome, {**options})

    def place(self, file: StrPath, **options: Unpack[PlaceOptions]) -> PlaceOutcome:
        return self._call("place", PlaceOutcome, {"file": file, **options})

    def read(self, path: StrPath, **options: Unpack[ReadOptions]) -> ReadOutcome:
        return self._call("read", ReadOutcome, {"path": path, **options})

    def recover(self, **options: Unpack[RecoverOptions]) -> RecoveredOutcome:
        return self._call("recover", RecoveredOutcome, {**options})

    def redo(self, **options: Unpack[RedoOptions]) -> RevisedOutcome:
        return self._call("redo", RevisedOutcome, {**options})

    def refresh(self, **options: Unpack[RefreshOptions]) -> RefreshOutcome:
        return self._call("refresh", RefreshOutcome, {**options})

    def registry_list(self, **options: Unpack[RegistryListOptions]) -> RegistryOutcome:
        return self._call("registry.list", RegistryOutcome, {**options})

    def registry_remove(self, asset: StrPath, **options: Unpack[RegistryRemoveOptions]) -> RegistryOutcome:
        return self._call("registry.remove", RegistryOutcome, {"asset": asset, **options})

    def registry_rename(self, asset: StrPath, name: StrPath, **options: Unpack[RegistryRenameOptions]) -> RegistryOutcome:
        return self._call("registry.rename", RegistryOutcome, {"asset": asset, "name": name, **options})

    def release(self, **options: Unpack[ReleaseOptions]) -> NoOutcome:
        return self._call("release", NoOutcome, {**options})

    def repair(self, **options: Unpack[RepairOptions]) -> RepairOutcome:
        return self._call("repair", RepairOutcome, {**options})

    def report(self, **options: Unpack[ReportOptions]) -> ReportOutcome:
        return self._call("report", ReportOutcome, {**options})

    def resolve(self, path: StrPath, side: Literal["ours", "theirs"], **options: Unpack[ResolveOptions]) -> RevisedOutcome:
        return self._call("resolve", RevisedOutcome, {"path": path, "side": side, **options})

    def restore(self, paths: Sequence[StrPath], **options: Unpack[RestoreOptions]) -> RestoreOutcome:
        return self._call("restore", RestoreOutcome, {"paths": paths, **options})

    def rm(self, **options: Unpack[RmOptions]) -> RmOutcome:
        return self._call("rm", RmOutcome, {**options})

    def save(self, **options: Unpack[SaveOptions]) -> SaveOutcome:
        return self._call("save", SaveOutcome, {**options})

    def save_as(self, destination: StrPath, **options: Unpack[SaveAsOptions]) -> SaveOutcome:
        return self._call("saveAs", SaveOutcome, {"destination": destination, **options})

    def save_project_as(self, destination: StrPath, **options: Unpack[SaveProjectAsOptions]) -> NewOutcome:
        return self._call("saveProjectAs", NewOutcome, {"destination": destination, **options})

    def scene(self, **options: Unpack[SceneOptions]) -> SceneOutcome:
        return self._call("scene", SceneOutcome, {**options})

    def snapshot(self, **options: Unpack[SnapshotOptions]) -> SnapshotOutcome:
        return self._call("snapshot", SnapshotOutcome, {**options})

    def status(self, **options: Unpack[StatusOptions]) -> OpenedOutcome:
        return self._call("status", OpenedOutcome, {**options})

    def undo(self, **options: Unpack[UndoOptions]) -> RevisedOutcome:
        return self._call("undo", RevisedOutcome, {**options})

    def unpack(self, source: StrPath, destination: StrPath, **options: Unpack[UnpackOptions]) -> ExportOutcome:
        return self._call("unpack", ExportOutcome, {"source": source, "destination": destination, **options})

    def verify(self, **options: Unpack[VerifyOptions]) -> CheckOutcome:
        return self._call("verify", CheckOutcome, {**options})

    def versions(self, **options: Unpack[VersionsOptions]) -> VersionsOutcome:
        return self._call("versions", VersionsOutcome, {**options})
