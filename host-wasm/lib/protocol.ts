// Generated from the types in core/src/api. To update it: INSTA_UPDATE=always cargo test --test commands generated
// docs/protocol.md says what they mean.
import type { Envelope, Json } from "./envelope.js";

/** The result of `check` and `verify`. */
interface AnnotatedCheckResult {
  /** The problems in the `format` that was asked for, with paths from the top of the git repository, or else of the project. */
  annotations?: string;
  /** How many files were looked at. */
  files: number;
  /** How many files of each suffix are in a format that no provider knows. */
  unread?: Record<string, number>;
}

/** A form for a list of problems. */
type AnnotationFormat = "github" | "sarif";

interface AutosaveRequest {
  on: boolean;
}

/** A box along the axes, in metres, with Y up. */
interface Bounds {
  /** The greatest. */
  max: number[];
  /** The least X, Y and Z. */
  min: number[];
  /** Whether it touches the vertices. A very large scene's is made of its meshes' boxes, and may be larger. */
  tight: boolean;
}

/** How many results came from a cache, and how many had to be made. Equal ones count once, and one that is never cached does not count. */
interface CacheCounts {
  /** Those that a cache had. */
  cached: number;
  /** Those that were made. */
  encoded: number;
}

interface CancelRequest {
  id: number | string;
}

interface CancelResult {
  found: boolean;
}

interface Capabilities {
  formats: SceneFormat[];
  /** Goes up in a release that adds a method, a parameter or a notification. */
  level: number;
  methods: string[];
  resourceKinds: string[];
  snapshots: SnapshotScope;
  structuralEdits: "restart";
}

interface CatRequest {
  bases?: string[];
  /** Without it, the content is returned as `file`. */
  destination?: string;
  overwrite?: boolean;
  /** The file's path in the package, with or without its prefix. */
  path: string;
  root?: string;
  source: string;
}

/** The result of `cat`. */
interface CatResult {
  file?: ReturnedFile;
  size: number;
}

type Cause = "edit" | "save" | "outside";

/** One step of a workspace. */
interface Changed {
  cause: Cause;
  conflicts: Conflict[];
  files: RevisedFile[];
  label: string;
  problems: Problem[];
  /** Whether a running game must start again. */
  restart: boolean;
  revision: number;
}

/** What converting onto a document changed in it. Entities are given by their ids, in the document's order. */
export interface Changes {
  /** The entities that are new. */
  added: string[];
  /** The entities that differ. */
  changed: EntityChange[];
  /** The id of the checkpoint that holds the project as it was. `None` if nothing had to be saved. */
  checkpoint: string | null;
  /** JSON Pointers to what differs outside the entities. */
  fields: string[];
  /** The entities that are gone. */
  removed: string[];
}

interface CheckRequest {
  /** Asks for the problems in a CI system's form too, as `annotations`. */
  format?: AnnotationFormat;
  /** By default, the nearest folder that has a descriptor or a manifest. */
  root?: string;
  /** A plan, a document, a model or a project's folder. By default, the session's project. */
  source?: string;
  /** Makes warnings errors. */
  strict?: boolean;
}

/** The result of `check` and `verify`. */
interface CheckResult {
  /** How many files were looked at. */
  files: number;
  /** How many files of each suffix are in a format that no provider knows. */
  unread?: Record<string, number>;
}

/** A local version of the documents. */
export interface Checkpoint {
  documents: number;
  id: string;
  name: string | null;
  /** Whether pruning keeps it for 30 days even without a name. */
  protected: boolean;
  /** Why Scenekeep took it, if it did so before replacing work. */
  reason: string | null;
  time: number;
}

interface CheckpointCompareRequest {
  /** A checkpoint's name, its id or the start of its id. */
  earlier: string;
  /** Another checkpoint. By default, the project as it is. */
  later?: string;
}

interface CheckpointCreateRequest {
  name?: string;
}

/** The result of `checkpoint create`. */
interface CheckpointCreateResult {
  checkpoint: Checkpoint;
}

/** The result of `checkpoint list`. */
interface CheckpointListResult {
  /** Oldest first. */
  checkpoints: Checkpoint[];
}

interface CheckpointPruneRequest {
  /** Those to remove besides the ones that are thinned by age. */
  checkpoints?: string[];
}

/** The result of `checkpoint prune`. */
interface CheckpointPruneResult {
  removed: Checkpoint[];
}

interface CheckpointRestoreRequest {
  checkpoint: string;
}

/** The result of `checkpoint restore`. */
interface CheckpointRestoreResult {
  /** Documents that only the later has. */
  added: string[];
  /** Holds the documents as they were just before. */
  before: Checkpoint;
  /** Documents whose content differs. */
  changed: string[];
  /** From `checkpoint compare`, what differs inside each of `changed`. */
  diffs?: Record<string, FileDiff>;
  /** How many files were then checked. */
  files: number;
  /** Documents that only the earlier has. */
  removed: string[];
}

/** The client that has the claim to edit. */
interface ClaimHolder {
  client: number;
  name: string;
}

interface ClaimRequest {
  /** Asks to be sent `validate` before each save. */
  validate?: boolean;
}

interface ClaimResult {
  /** The token that edits must carry. */
  claim: string;
}

interface Claimed {
  holder: ClaimHolder | null;
}

/** One animation. */
interface ClipInfo {
  /** How many properties it moves. */
  channels: number;
  /** Its name, or else its index, as in `clip 3`. */
  name: string;
  /** The time of its last key. */
  seconds: number;
}

interface CloseRequest {
  discard?: boolean;
}

/** The result of `collect`. */
interface CollectResult {
  manifest: Manifest;
  /** The manifest's file, byte for byte. */
  text: string;
}

/** The parameters that any request may have. */
interface CommonParams {
  /** The client's token from `claim`. */
  claim?: string;
  /** The request is rejected unless the workspace is at this revision. */
  expectedRevision?: number;
  /** Asks for `progress` notifications. */
  progress?: boolean;
  /** The session's root. The request is rejected if it is another. */
  project?: string;
}

/** A value that an outside change and an edit both changed. A side that lacks it is absent. */
export interface Conflict {
  base?: Json;
  entity: string | null;
  field: string;
  ours?: Json;
  path: string;
  pointer: string;
  theirs?: Json;
}

/** The files of a package, a folder or a level. */
interface ContentsInfo {
  /** All of them by suffix, the most bytes first. */
  groups: FileGroup[];
  /** The 20 that take the most room, in that order. */
  largest: FileSize[];
}

interface ConvertRequest {
  /** Stands in for the source's content, in base64. */
  bytes?: string;
  /** Keeps only the animation clips of these names. */
  clips?: string[];
  /** Without it, the files are returned. */
  destination?: string;
  /** As `overwrite`, but a world replaces the document with no merge. */
  force?: boolean;
  /** Writes an empty node for a model that is missing or damaged, and only warns. */
  keepGoing?: boolean;
  /** Keeps the meshes and lights of what is hidden, under KHR_node_visibility. */
  keepHidden?: boolean;
  /** Scales down each image that has a side of more pixels. */
  maxTextureSize?: number;
  /** What to call the main file that is returned. */
  name?: string;
  /** Replaces files. A world is merged into the document that it was exported from. */
  overwrite?: boolean;
  /** `false` leaves out the record from which a world is read back. */
  record?: boolean;
  /** Asks for the `report` of a glTF with no target too. Its `before` is then its `after`. */
  report?: boolean;
  root?: string;
  /** Removes triangles while a mesh's surface moves by at most this fraction of its extent. */
  simplify?: number;
  /** By default, the opened document. */
  source?: string;
  strict?: boolean;
  /** Cooks the result, which then has no record. The next five members need it. */
  target?: CookTarget;
  /** Encodes images with this, in place of the target's own codec. */
  textures?: TextureCodec;
  /** By default, the format that the name's suffix says. */
  to?: SceneFormat;
}

/** The result of `convert`. */
interface ConvertResult {
  /** How many of its images the cache had, if a target was given. */
  cache?: CacheCounts;
  changes?: Changes;
  /** The main file, and then its sidecars. */
  files: ConvertedFile[];
  /** Whether Scenekeep wrote the input. */
  ours: boolean;
  /** What the result costs, if a target was given or this was asked for. */
  report?: CookReport;
  /** Their size in bytes. */
  size: number;
}

/** A file that is returned in place of being written. */
interface ConvertedFile {
  /** In C and JavaScript, the index of its content among the message's buffers. */
  attachment?: number;
  /** Its content in base64, on the pipe and in a batch. */
  bytes?: string;
  name: string;
  size: number;
  /** The bytes, which the client adds to a result. */
  content?: Uint8Array;
}

/** One thing in a file, and its share of the costs. What several things share counts for the first. */
interface CookPart {
  /** The size when stored. */
  bytes: number;
  /** One for each primitive that is drawn. Instances share one. */
  drawCalls: number;
  /** The bytes of vertices, indices and textures, with their mipmaps, once they are uploaded. */
  gpuMemory: number;
  /** What it is. */
  kind: CookPartKind;
  /** Its name, or else its kind and index, as in `mesh 3`. */
  name: string;
  /** The triangles that are drawn, each instance counted. */
  triangles: number;
}

/** What kind of thing a [`Part`] is. */
type CookPartKind = "mesh" | "image" | "clip" | "json" | "other";

/** What a cook gained. */
interface CookReport {
  /** With the target. */
  after: CookTotals;
  /** With no target and no record. */
  before: CookTotals;
  /** What `after` is the sum of, the most bytes first. */
  parts?: CookPart[];
}

/** What a cook is for. */
type CookTarget = "web" | "desktop" | "plain";

/** The costs of one file, or of many. */
interface CookTotals {
  /** The size when stored. */
  bytes: number;
  /** One for each primitive that is drawn. Instances share one. */
  drawCalls: number;
  /** The bytes of vertices, indices and textures, with their mipmaps, once they are uploaded. */
  gpuMemory: number;
  /** The triangles that are drawn, each instance counted. */
  triangles: number;
}

type DeltaKind = "patched" | "replaced" | "added" | "removed";

interface DepsRequest {
  /** Asks for the answer in Graphviz's language too. */
  dot?: boolean;
  root?: string;
  source?: string;
  /** Asks what nothing leads to. */
  unused?: boolean;
  /** Asks what needs the source. */
  users?: boolean;
  /** Asks for the chain that brings this file into the export. */
  why?: string;
}

/** The result of `deps`. */
interface DepsResult {
  /** The answer to `why`. */
  chain?: string[];
  dot?: string;
  files: Record<string, Needs>;
  /** The export's own files, the file that was asked about, the start of the chain, or the unused files. */
  starts: string[];
  unused?: string[];
  /** The files that name the source directly. */
  users?: string[];
}

interface DiffRequest {
  /** The new version. An open document has its unsaved edits. */
  new: string;
  /** The old version. By default, `new` as it is saved. */
  old?: string;
  /** The old version's content in base64, in place of `old`. */
  oldBytes?: string;
}

/** The result of `diff`. */
interface DiffResult {
  /** One for each entity, node or other item that differs. */
  changes: ItemDiff[];
  /** The hunks of a unified diff, if the versions were compared by lines. */
  lines?: string;
  /** Why they were not compared by their structure. */
  note?: string;
  /** What became of the file as a whole. */
  status: FileStatus;
}

/** How a later version differs from an earlier one. Each list is sorted. */
export interface Difference {
  /** Documents that only the later has. */
  added: string[];
  /** Documents whose content differs. */
  changed: string[];
  /** From `checkpoint compare`, what differs inside each of `changed`. */
  diffs?: Record<string, FileDiff>;
  /** Documents that only the earlier has. */
  removed: string[];
}

/** How to recover an interrupted save. */
type Direction = "finish" | "rollback" | "keep";

/** The state of one document. */
export interface DocumentReport {
  /** The other files that it names directly. */
  assets: string[];
  /** The open files that name it directly. */
  consumers: string[];
  /** Whether saving would change its file. */
  dirty: boolean;
  /** Its `format`, if it has one. */
  format: string | null;
  /** Its id, if it has one. */
  id: string | null;
  /** Its file. */
  path: string;
  /** The documents that it names directly. */
  resources: string[];
  /** Its revision. */
  revision: number;
}

interface DraftApplyRequest {
  draft: number;
  preview?: boolean;
}

interface DraftCloseRequest {
  draft: number;
}

interface DraftEditRequest {
  draft: number;
  edits: Envelope | Envelope[];
}

interface DraftOpenRequest {
  document: string;
  /** The aliases that lead to an embedded resource. */
  within?: string[];
}

interface DraftOpenResult {
  draft: number;
  revision: number;
}

/** One open draft. */
export interface DraftReport {
  document: string;
  draft: number;
  revision: number;
  unapplied: string[];
  within: string[];
}

type DraftScope = "shared" | "newFile" | "embedded" | "override";

interface DraftScopeRequest {
  alias?: string;
  destination?: string;
  document?: string;
  draft: number;
  entity?: string;
  scope: DraftScope;
  within?: string[];
}

interface EditRequest {
  /** A list is applied whole or not at all. */
  edits: Envelope | Envelope[];
  preview?: boolean;
}

/** How one entity differs. */
interface EntityChange {
  /** JSON Pointers, from the entity, to what differs. */
  fields: string[];
  /** Its id. */
  id: string;
}

interface ExportRequest {
  /** The folder to make, or a name that ends in `.zip`. */
  destination: string;
  root?: string;
  source?: string;
  strict?: boolean;
}

/** The result of `export` and `unpack`. */
interface ExportResult {
  /** How many files there are, without the manifest. */
  files: number;
  /** Their size in bytes. */
  size: number;
}

/** How one field differs. Values are text in the file's own syntax, so that numbers stay exact. */
interface FieldDiff {
  /** Its place in the item: a JSON Pointer, or a property of Godot's with any keys after it in brackets. */
  field: string;
  /** For text of several lines, such as an embedded script, the hunks of a unified diff. */
  lines?: string;
  /** What it is, unless it was removed. */
  new: string | null;
  /** What it was, unless it is new. */
  old: string | null;
  /** Where it was, if only its key changed. */
  oldField?: string;
}

/** How two versions of a file differ. */
interface FileDiff {
  /** One for each entity, node or other item that differs. */
  changes: ItemDiff[];
  /** The hunks of a unified diff, if the versions were compared by lines. */
  lines?: string;
  /** Why they were not compared by their structure. */
  note?: string;
  /** What became of the file as a whole. */
  status: FileStatus;
}

/** The files that have one suffix. */
interface FileGroup {
  /** The size of their content. */
  bytes: number;
  /** How many there are. */
  files: number;
  /** In lower case, with its dot. It is empty for the files that have none. */
  suffix: string;
}

/** One file's size. */
interface FileSize {
  /** The size of its content. */
  bytes: number;
  /** Its path from the root. */
  path: string;
  /** The bytes that it takes in a package. Files with equal content share them. */
  stored?: number;
}

/** What became of a file. */
type FileStatus = "identical" | "equivalent" | "changed" | "added" | "removed";

/** A stored version of a file. */
interface FileVersion {
  /** The name or id of the checkpoint that holds it. */
  checkpoint: string | null;
  /** Whether the file has this content now. */
  current: boolean;
  /** What selects this version: the start of its SHA-256. */
  id: string;
  /** Where it is kept. */
  kind: VersionKind;
  /** The file. */
  path: string;
  /** Its bytes. */
  size: number;
  /** When it was last known to be the file, in milliseconds since 1970. */
  time: number;
}

/** How the files on disk differ from what clients were last told. */
interface FilesChanged {
  added: ProjectFile[];
  modified: ProjectFile[];
  removed: string[];
}

interface FilesResult {
  /** Sorted by path. */
  files: ProjectFile[];
}

/** One string that was fixed. */
interface Fix {
  /** The problem that it had. */
  code: string;
  /** What it is now. */
  new: string;
  /** What it was. */
  old: string;
  /** The file. */
  path: string;
  /** The string's place in it, as a JSON Pointer. It is empty in a file that is not JSON. */
  pointer: string;
  /** Why that is right, in a few words. */
  reason: string;
}

interface FixRequest {
  /** Also relinks each missing file that has exactly one candidate of its name. */
  acceptSuggestions?: boolean;
  source?: string;
  strict?: boolean;
}

/** The result of `check --fix`. */
interface FixResult {
  /** How many files were then checked. */
  files: number;
  mended: Fix[];
}

interface FlushResult {
  /** What is left, drafts included. */
  unsaved: string[];
}

/** A file, with the members that would make it in an edit. */
export interface HeldFile {
  /** Any other file's content, in base64. */
  bytes?: string;
  delete?: true;
  path: string;
  /** A document's text. */
  source?: string;
  /** The bytes, which the client adds to a result. */
  content?: Uint8Array;
}

interface HelloRequest {
  /** For other clients to see. */
  name?: string;
  protocol: 2;
}

interface HelloResult {
  capabilities: Capabilities;
  /** This client's number. */
  client: number;
  holder: ClaimHolder | null;
  project: ProjectInfo;
  protocol: 2;
  server: string;
  workspace: Opened | null;
}

/** An image file, or an image of a model. */
interface ImageInfo {
  /** Its size when stored. */
  bytes: number;
  /** Such as `PNG` or `KTX2`, if that is known. */
  format: string | null;
  /** Its bytes once it is uploaded with its mipmaps, if its header can be read. */
  gpuMemory: number | null;
  /** Its name or its file's, or else its index, as in `image 3`. */
  name: string;
  /** Its width and height in pixels, if its header can be read. */
  size: number[] | null;
}

interface ImportRequest {
  /** Files and folders, anywhere on the host. */
  files: string[];
  /** Goes on although a model is damaged or lacks a sidecar. */
  force?: boolean;
  /** The project's folder for the copies. */
  into?: string;
  /** Changes nothing. */
  preview?: boolean;
  /** A folder in which sidecars may be anywhere. */
  within?: string;
}

/** The result of `import`. */
interface ImportResult {
  /** The new files. */
  copied: string[];
  /** The entries of the files that were imported before. */
  known: RegisteredAsset[];
  /** The new entries of the registry. */
  registered: RegisteredAsset[];
}

/** What was described. */
type InfoKind = "model" | "world" | "prefab" | "image" | "package" | "patch" | "folder";

interface InfoRequest {
  /** A model, a world, a prefab, an image, a package or a folder. By default, the project. */
  source?: string;
}

/** The result of `info`. */
interface InfoResult {
  /** The size on disk. A model's includes its sidecars, and a level's is that of the models and images that it draws. */
  bytes: number;
  /** For a package or a folder, and for the files of a level. */
  contents?: ContentsInfo;
  /** How many files that is the size of, or how many a package holds. */
  files: number;
  /** For an image. */
  image?: ImageInfo;
  /** What was described. */
  kind: InfoKind;
  /** For a model, a world or a prefab. */
  scene?: SceneInfo;
}

/** How one entity, node or other item differs. */
interface ItemDiff {
  /** The fields that differ. An added item has all of its own, and a removed one has none. */
  fields: FieldDiff[];
  /** What sort of thing it is. */
  kind: ItemKind;
  /** What helps a person to recognise it: an entity's name, or a node's class. */
  label?: string;
  /** Its id or path in the new version, or in the old if it was removed. */
  name: string;
  /** If its place among its siblings changed, the one that it now follows, or `""` if it is first. */
  nowAfter?: string;
  /** Its old id or path, if it was renamed or a node was given another parent. */
  oldName?: string;
  /** What became of it. */
  status: ItemStatus;
}

/** The sorts of thing that a file holds. */
type ItemKind = "file" | "entity" | "item" | "node" | "resource" | "dependency" | "connection" | "section";

/** What became of an item. */
type ItemStatus = "added" | "removed" | "changed";

interface LsRequest {
  bases?: string[];
  root?: string;
  source: string;
}

/** The result of `ls`. */
interface LsResult {
  base: string | null;
  build: string;
  /** Sorted by path. */
  entries: PackageEntry[];
  prefix: string;
  /** The paths that the last patch takes away. */
  removed: string[];
}

/** What an export holds. Every export stores one, and [`collect`](super::collect) returns one without writing. */
export interface Manifest {
  /** Names that models write and that are known to be missing. */
  absent?: string[];
  /** The shaders that materials expect the engine to supply, sorted. */
  engineShaders: string[];
  /** Every file but the manifest, sorted by the bytes of its path. */
  files: ManifestFile[];
  format: "scenekeep.manifest";
  limits?: Record<string, number>;
  /** The declared providers, so that the export can be checked and loaded alone. */
  providers: Record<string, Json>[];
  /** The files whose dependencies were followed, sorted. */
  roots: string[];
  version: number;
}

/** One file of an export. */
export interface ManifestFile {
  /** The files that it needs directly, sorted. */
  dependencies: string[];
  /** Its path from the root. */
  path: string;
  /** What each name was found to be that is not right as it ships. A name that is absolute or leads out of the root is written as `sha256:` and the name's SHA-256. */
  resolved?: Record<string, string>;
  /** Its SHA-256. */
  sha256: string;
  /** Its size in bytes. */
  size: number;
  /** The SHA-256 of its source, which differs only if names in it were rewritten. */
  sourceSha256: string;
}

/** One material. */
interface MaterialInfo {
  /** `OPAQUE`, `MASK` or `BLEND`. */
  alphaMode: string;
  /** Whether back faces are drawn. */
  doubleSided: boolean;
  /** Its name, or else its index, as in `material 3`. */
  name: string;
}

/** Each value is its JSON in a string, so that numbers stay exact and an absent value differs from `null`. */
interface MergeConflict {
  entity: string | null;
  field: string;
  ours: string | null;
  theirs: string | null;
}

interface MergeRequest {
  /** What both sides started from, or an empty file. */
  base: string;
  /** The side that wins each conflict. */
  favor?: Side;
  /** Our version, which the result replaces. */
  ours: string;
  /** Where the document belongs. By default, where `ours` is. */
  path?: string;
  theirs: string;
}

/** The result of `merge`. */
interface MergeResult {
  conflicts: MergeConflict[];
}

interface MovedFile {
  from: string;
  to: string;
}

interface MvRequest {
  /** Goes on although a binary file in an unknown format holds the name of what moves. */
  force?: boolean;
  from: MvSources;
  /** Changes nothing. */
  preview?: boolean;
  to: string;
}

/** The result of `mv`. */
interface MvResult {
  /** Those of `moved` that went along because Godot keeps them beside a moved file. */
  companions: MovedFile[];
  moved: MovedFile[];
  /** The lines that may name what moved, and were left as they are. */
  possibleMentions: PossibleMention[];
  /** The files in which names changed. */
  rewritten: string[];
  /** The paths in strings that changed in those. */
  rewrittenMentions: RewrittenMention[];
  /** Those of `moved` that went along because only the moved models use them. */
  sidecars: MovedFile[];
}

/** One file or folder, or a list of them. A list goes into the folder `to`, which need not exist. */
type MvSources = string | string[];

/** What one file needs directly. */
interface Needs {
  /** Names, as they are written, that find no file. */
  missing: string[];
  /** Files, sorted. */
  uses: string[];
}

/** A document that has been made. */
interface NewDocument {
  /** Its `format`, such as `scenekeep.world`. */
  format: string;
  /** Its new id. */
  id: string;
  /** Its file. */
  path: string;
}

interface NewRequest {
  /** By default it is the file's. */
  name?: string;
  /** The new document. Its suffix, such as `.world`, `.prefab` or `.material`, says which kind it is. */
  path: string;
}

/** The result of `new`. */
interface NewResult {
  created: string[];
  descriptor: string;
  gitConfig: string;
}

type NoParams = Record<never, never>;

type NoResult = Record<never, never>;

interface OpenRequest {
  /** Drops what is unsaved in the workspace that was open. */
  discard?: boolean;
  document: string;
  /** The text of a new document. */
  source?: string;
}

/** What a session has open. */
export interface Opened {
  autosave: boolean;
  dirty: string[];
  /** Why the last autosave failed. */
  failure: Problem[];
  opened: string | null;
  revision: number | null;
  root: string;
  status: SaveState;
  /** Why the watcher could not start. */
  unwatched: Problem | null;
}

/** How every result begins. */
export interface Outcome {
  /** Whether no problem is an error. */
  ok: boolean;
  problems: Problem[];
}

interface PackRequest {
  /** The earlier packages, oldest first. With any, the result is a patch. */
  bases?: string[];
  clips?: string[];
  /** Without it, the package is returned as `file`. */
  destination?: string;
  keepHidden?: boolean;
  maxTextureSize?: number;
  overwrite?: boolean;
  /** The virtual folder that the paths lie in, such as `/Game/`. */
  prefix?: string;
  root?: string;
  simplify?: number;
  source?: string;
  /** Compresses nothing. */
  store?: boolean;
  strict?: boolean;
  /** What to cook for. This and the next five take the place of the plan's. */
  target?: CookTarget;
  textures?: TextureCodec;
  /** A full package and its patches. With any, the result is an add-on that leaves out what they have. */
  without?: string[];
}

/** The result of `pack`. */
interface PackResult {
  /** For a patch, the build that it applies to. */
  base: string | null;
  build: string;
  /** How many results came from a cache, if anything was imported. */
  cache?: CacheCounts;
  contentSize: number;
  file?: ReturnedFile;
  files: number;
  /** How many files an add-on leaves out. */
  leftOut: number;
  /** How many of its base's files a patch removes. */
  removed: number;
  /** With a target: what the project's files cost, and what the build does. */
  report?: CookReport;
  /** The package's own size. */
  size: number;
}

/** One file of a package. */
export interface PackageEntry {
  dependencies: string[];
  id: string | null;
  kind: string;
  /** 0 for the full package, 1 for its first patch, and so on. */
  layer: number;
  /** Without the package's prefix. */
  path: string;
  sha256: string;
  size: number;
  storage: string;
  storedSize: number;
}

type PatchOperation = { op: "add"; path: string; value: Json } | { op: "replace"; path: string; value: Json } | { op: "remove"; path: string };

interface PlaceRequest {
  /** The level or prefab. By default it is the open document. */
  document?: string;
  /** The entity that gets the file. It is made if need be, by default under the file's name. */
  entity?: string;
  /** A model, a script, or a resource such as a prefab or a material. */
  file: string;
}

/** What an edit came to. */
interface PlaceResult {
  /** The id of the entity that got the file. */
  entity: string;
  revision: number;
  revisions: Revision[];
}

/** A line that a move leaves as it is, although it may name what moves: prose, a comment, a bare name or the start of a path. */
interface PossibleMention {
  /** The line's number, unless the file has no lines. */
  line: number | null;
  /** The file, by its new path. */
  path: string;
  /** The new path of a file or folder that it may mean. */
  target: string;
  /** The line, or a part of a long one. */
  text: string;
}

interface PreviewRequest {
  /** Changes nothing. */
  preview?: boolean;
}

/** Something wrong, with its place and a way out. */
export interface Problem {
  /** The kind of problem. */
  code: string;
  /** The column. */
  column?: number;
  /** The way out. */
  hint: string;
  /** The line. */
  line?: number;
  /** The cause. */
  message: string;
  /** The file: relative to the project's root if it lies there, else as the host names it. */
  path: string;
  /** The place in the file, as a JSON Pointer. It is empty for the whole file. */
  pointer: string;
  /** How much it matters. */
  severity: Severity;
}

interface ProjectFile {
  /** When it was last written, in milliseconds since 1970. */
  modified: number;
  path: string;
  size: number;
}

interface ProjectInfo {
  defaultLevel: string | null;
  descriptor: string | null;
  name: string | null;
  root: string;
}

interface ReadRequest {
  draft?: number;
  entity?: string;
  path: string;
  /** A JSON Pointer, from the entity if there is one. */
  pointer?: string;
}

/** A file, with the members that would make it in an edit. */
interface ReadResult {
  /** Any other file's content, in base64. */
  bytes?: string;
  delete?: true;
  dirty: boolean;
  path: string;
  /** Where `value` is in the document. */
  pointer?: string;
  revision: number;
  /** A document's text. */
  source?: string;
  value?: Json;
  /** The bytes, which the client adds to a result. */
  content?: Uint8Array;
}

interface RecoverRequest {
  /** Without it, an interrupted save is only reported. With it, the request needs the claim. */
  direction?: Direction;
}

/** A project that has no interrupted save any more. */
interface Recovered {
  /** The files that were set aside. */
  kept: string[];
  /** What was done. A save that can't have been committed is rolled back even when asked to finish. */
  outcome: Recovery;
  /** The files of the save that are now new. */
  replaced: string[];
  /** The files of the save that are not. */
  unreplaced: string[];
}

/** What recovery did. */
type Recovery = "nothing" | "finished" | "rolledBack" | "kept";

interface RefreshResult {
  revision: number;
}

/** An entry of a project's registry. */
interface RegisteredAsset {
  /** What identifies it, wherever it moves. */
  id: string | null;
  /** What the game takes it for, such as `model`. */
  kind: string | null;
  /** A name for people. */
  name: string | null;
  /** Its file, from the root. */
  path: string;
}

interface RegistryRemoveRequest {
  /** Its id, its path or its name. */
  asset: string;
}

interface RegistryRenameRequest {
  /** Its id, its path or its name. */
  asset: string;
  name: string;
}

/** The result of `registry`. */
interface RegistryResult {
  /** Every entry, or the one that was renamed or removed. */
  assets: RegisteredAsset[];
}

/** The result of `repair`. */
interface RepairResult {
  /** How many files were then checked. */
  files: number;
  restored: Restored[];
}

/** What a session has open. */
interface ReportResult {
  autosave: boolean;
  conflicts: Conflict[];
  dirty: string[];
  documents: DocumentReport[];
  drafts: DraftReport[];
  /** Why the last autosave failed. */
  failure: Problem[];
  opened: string | null;
  redo: string[];
  revision: number | null;
  root: string;
  status: SaveState;
  /** The labels of the steps that can be undone. */
  undo: string[];
  /** Why the watcher could not start. */
  unwatched: Problem | null;
}

/** Reading counts files, and hashing and writing count bytes. `total` is what is known so far, or 0. */
interface RequestProgress {
  done: number;
  /** The request's. */
  id: number | string;
  stage: Stage;
  total: number;
}

interface ResolveRequest {
  path: string;
  preview?: boolean;
  side: Side;
}

interface RestoreRequest {
  /** Files, or folders that files were deleted from. */
  paths: string[];
  /** The `id` of one of the file's versions. By default it is the newest that differs from the file. */
  version?: string;
}

/** The result of `restore`. */
interface RestoreResult {
  /** The entries that are back in the registry. */
  registered: RegisteredAsset[];
  /** The files whose content was replaced. That content is now their newest stored version. */
  replaced: string[];
  /** The version that each file has again. */
  restored: FileVersion[];
}

/** A document that was damaged and has been restored. */
interface Restored {
  /** What happened, in words fit for a toast. */
  message: string;
  /** The document. */
  path: string;
  /** Where the damaged file is now. */
  setAside: string;
}

/** A file that is returned in place of being written. */
interface ReturnedFile {
  /** In C and JavaScript, the index of its content among the message's buffers. */
  attachment?: number;
  /** Its content in base64, on the pipe and in a batch. */
  bytes?: string;
  size: number;
  /** The bytes, which the client adds to a result. */
  content: Uint8Array;
}

/** A save that waits for consent. */
export interface Review {
  files: HeldFile[];
  revision: number;
}

/** What an edit came to. */
export interface Revised {
  revision: number;
  revisions: Revision[];
}

interface RevisedFile {
  delta: DeltaKind;
  patch?: PatchOperation[];
  path: string;
  revision: number;
}

/** One step of a workspace. */
export interface Revision {
  files: RevisedFile[];
  label: string;
  /** Whether a running game must start again. */
  restart: boolean;
  revision: number;
}

/** A path in a string that a move rewrites. No format says that it is a path, so the user may want to look. */
interface RewrittenMention {
  /** The line's number, unless the file has no lines. */
  line: number | null;
  /** The path as it is after the move. */
  new: string;
  /** The path as it was. */
  old: string;
  /** The file, by its new path. */
  path: string;
}

interface RmRequest {
  /** Goes on although a file that can't be read may use what goes. */
  force?: boolean;
  /** Files and folders. */
  paths?: string[];
  /** Changes nothing. */
  preview?: boolean;
  /** With `unused`, also removes the assets that only the registry names, but for levels and scripts. */
  registered?: boolean;
  /** Removes what `deps` lists as unused, in place of `paths`. */
  unused?: boolean;
}

/** The result of `rm`. */
interface RmResult {
  /** Those of `removed` that only went along with another, such as its `.import`. */
  companions: string[];
  removed: string[];
  /** The bytes in the files. */
  size: number;
  /** The entries that left the registry. */
  unregistered: RegisteredAsset[];
}

interface SaveAsRequest {
  destination: string;
  /** By default, the opened document. */
  document?: string;
  /** The SHA-256 of the file that is there, if one is to be replaced. */
  replacing?: string;
}

interface SaveProjectAsRequest {
  /** The folder for the copy. */
  destination: string;
}

interface SaveRequest {
  /** Without it, everything is saved. */
  paths?: string[];
}

/** What an edit came to. */
interface SaveResult {
  /** The files that are new. */
  replaced: string[];
  revision: number;
  revisions: Revision[];
  /** The files that are still old, because the save was interrupted. */
  unreplaced: string[];
}

type SaveState = "saved" | "saving" | "failed" | "unsaved";

type SceneDrawing = { materials: Record<string, number>; mesh: number | null; node: number | null; path: string; type: "model" } | { shape: string; size: number[]; type: "shape" } | { heightmap: string | null; layers: TerrainLayer[]; size: number[]; type: "terrain" };

/** A format that can be written. FBX is only read.  ``` use scenekeep_core::scene::Format;  assert_eq!(Format::of_file_name("Town.GLB"), Some(Format::Glb)); assert!(!Format::Obj.keeps_scene()); ``` */
export type SceneFormat = "glb" | "gltf" | "obj" | "world" | "prefab";

/** A model, or a world or a prefab with all that it draws, as it is before any cooking. */
interface SceneInfo {
  /** The box around what is drawn, before any animation or morphing. There is none if nothing is, or it can't be measured. */
  bounds: Bounds | null;
  /** Every animation. */
  clips: ClipInfo[];
  /** One for each primitive that is drawn, hidden or not. GPU instances share one. */
  drawCalls: number;
  /** For a world or a prefab, how many entities it has with its prefabs expanded. */
  entities?: number;
  /** The glTF extensions that it uses. */
  extensions: string[];
  /** The bytes of vertices, indices and textures, with their mipmaps, once they are uploaded. */
  gpuMemory: number;
  /** The 20 parts with the most bytes as a glTF, in that order. */
  largest: CookPart[];
  /** Every material. */
  materials: MaterialInfo[];
  /** How many meshes, each counted once. */
  meshes: number;
  /** How many nodes it has as a glTF. */
  nodes: number;
  /** Every image. */
  textures: ImageInfo[];
  /** The triangles that are drawn, each instance counted. */
  triangles: number;
}

interface SceneMaterial {
  engineShader: string | null;
  name: string;
  /** The file of the project's shader that draws it. */
  shader: string | null;
  /** The aliases that lead from there to an embedded shader. */
  shaderWithin: string[];
  textures: Record<string, string>;
  values: Json;
}

interface SceneNode {
  /** The file that defines it. */
  document: string;
  drawings: SceneDrawing[];
  /** The entity with every override applied. */
  entity: Json;
  /** The entity's id, after those of the instances that it is in, as in `house/lamp/bulb`. */
  id: string;
  /** The index of the node that places its prefab. */
  instance: number | null;
  /** The index of the material that replaces every one that it draws. */
  material: number | null;
  /** The index of the node that it moves with. */
  parent: number | null;
  /** Whether it and all its parents are visible. */
  shown: boolean;
  /** The aliases that lead from there to an embedded prefab. */
  within: string[];
  /** From its own space to the world's: sixteen numbers, column by column. */
  world: number[];
}

interface SceneRequest {
  /** A world or a prefab of the workspace. By default, the opened document. */
  document?: string;
  /** Shows the scene with this draft's edits. */
  draft?: number;
}

/** A world or prefab with its instances expanded, its materials flattened and its transforms multiplied out. */
interface SceneResult {
  materials: SceneMaterial[];
  /** The document's own entities, in its order, and then those of each instance. */
  nodes: SceneNode[];
  revision: number;
}

/** How much a [`Problem`] matters. */
type Severity = "note" | "warning" | "error";

/** One side of a merge. */
type Side = "ours" | "theirs";

/** A file, with the members that would make it in an edit. */
interface SnapshotFile {
  /** Any other file's content, in base64. */
  bytes?: string;
  delete?: true;
  dirty: boolean;
  path: string;
  revision: number;
  /** A document's text. */
  source?: string;
  /** The bytes, which the client adds to a result. */
  content?: Uint8Array;
}

interface SnapshotRequest {
  draft?: number;
}

/** What a snapshot is, and is not. */
interface SnapshotResult {
  files: SnapshotFile[];
  /** The state of a running game that documents don't hold. */
  notHeld: string[];
  /** The media that is as it is on disk. */
  onDisk: string[];
  opened: string;
  references: "authored";
  revision: number;
}

/** What a snapshot is, and is not. */
interface SnapshotScope {
  /** The state of a running game that documents don't hold. */
  notHeld: string[];
  references: "authored";
}

interface SourceRequest {
  /** By default, the nearest folder that has a descriptor or a manifest. */
  root?: string;
  /** A plan, a document, a model or a project's folder. By default, the session's project. */
  source?: string;
  /** Makes warnings errors. */
  strict?: boolean;
}

/** What a job is busy with. */
type Stage = "reading" | "hashing" | "writing" | "syncing" | "encoding";

/** How saving stands. */
export interface Status {
  autosave: boolean;
  dirty: string[];
  /** Why the last autosave failed. */
  failure: Problem[];
  status: SaveState;
  /** Why the watcher could not start. */
  unwatched: Problem | null;
}

interface TerrainLayer {
  mask: string | null;
  material: number | null;
}

/** A texture encoding, in place of the target's own. */
type TextureCodec = "basis" | "keep";

interface UnpackRequest {
  bases?: string[];
  destination: string;
  root?: string;
  source: string;
}

interface VerifyRequest {
  /** The earlier packages, oldest first. */
  bases?: string[];
  root?: string;
  /** An export's folder or zip, or a package. */
  source?: string;
  strict?: boolean;
}

/** Where a version of a file is kept. */
type VersionKind = "deleted" | "lastSave" | "checkpoint" | "backup";

interface VersionsRequest {
  /** A file, or a folder whose deleted files are wanted. By default it is the root. */
  path?: string;
}

/** The result of `restore --list`. */
interface VersionsResult {
  /** A file's versions, newest first, or a folder's deleted files. */
  versions: FileVersion[];
}

/** Each method's parameters and result. */
interface Methods {
  "autosave": [AutosaveRequest, NoResult];
  "cancel": [CancelRequest, CancelResult];
  "cat": [CatRequest, CatResult];
  "check": [CheckRequest, AnnotatedCheckResult];
  "checkpoint.compare": [CheckpointCompareRequest, Difference];
  "checkpoint.create": [CheckpointCreateRequest, CheckpointCreateResult];
  "checkpoint.list": [NoParams, CheckpointListResult];
  "checkpoint.prune": [CheckpointPruneRequest, CheckpointPruneResult];
  "checkpoint.restore": [CheckpointRestoreRequest, CheckpointRestoreResult];
  "claim": [ClaimRequest, ClaimResult];
  "close": [CloseRequest, NoResult];
  "collect": [SourceRequest, CollectResult];
  "convert": [ConvertRequest, ConvertResult];
  "deps": [DepsRequest, DepsResult];
  "diff": [DiffRequest, DiffResult];
  "draft.apply": [DraftApplyRequest, Revised];
  "draft.close": [DraftCloseRequest, Revised];
  "draft.edit": [DraftEditRequest, Revised];
  "draft.open": [DraftOpenRequest, DraftOpenResult];
  "draft.scope": [DraftScopeRequest, Revised];
  "edit": [EditRequest, Revised];
  "export": [ExportRequest, ExportResult];
  "files": [NoParams, FilesResult];
  "fix": [FixRequest, FixResult];
  "flush": [NoParams, FlushResult];
  "hello": [HelloRequest, HelloResult];
  "import": [ImportRequest, ImportResult];
  "info": [InfoRequest, InfoResult];
  "ls": [LsRequest, LsResult];
  "merge": [MergeRequest, MergeResult];
  "mv": [MvRequest, MvResult];
  "new": [NewRequest, NewDocument];
  "open": [OpenRequest, Opened];
  "pack": [PackRequest, PackResult];
  "place": [PlaceRequest, PlaceResult];
  "read": [ReadRequest, ReadResult];
  "recover": [RecoverRequest, Recovered];
  "redo": [PreviewRequest, Revised];
  "refresh": [NoParams, RefreshResult];
  "registry.list": [NoParams, RegistryResult];
  "registry.remove": [RegistryRemoveRequest, RegistryResult];
  "registry.rename": [RegistryRenameRequest, RegistryResult];
  "release": [NoParams, NoResult];
  "repair": [NoParams, RepairResult];
  "report": [NoParams, ReportResult];
  "resolve": [ResolveRequest, Revised];
  "restore": [RestoreRequest, RestoreResult];
  "rm": [RmRequest, RmResult];
  "save": [SaveRequest, SaveResult];
  "saveAs": [SaveAsRequest, SaveResult];
  "saveProjectAs": [SaveProjectAsRequest, NewResult];
  "scene": [SceneRequest, SceneResult];
  "snapshot": [SnapshotRequest, SnapshotResult];
  "status": [NoParams, Opened];
  "undo": [PreviewRequest, Revised];
  "unpack": [UnpackRequest, ExportResult];
  "verify": [VerifyRequest, CheckResult];
  "versions": [VersionsRequest, VersionsResult];
}

interface ServerMessages {
  changed: Changed;
  claimed: Claimed;
  files: FilesChanged;
  opened: Opened;
  progress: RequestProgress;
  status: Status;
  validate: Review;
}

/** The name of a method. */
export type Method = keyof Methods;
/** A method's parameters. The client adds `claim` and `progress`. */
export type Params<M extends Method> = Methods[M][0] & Omit<CommonParams, "claim" | "progress">;
/** What a method returns. */
export type Result<M extends Method> = Outcome & Methods[M][1];
/** Each notification's parameters. */
export type Notifications = Omit<ServerMessages, "progress" | "validate">;

/** The handshake's result. */
export type Greeting = Result<"hello">;
/** The client that has the claim to edit, if any. */
export type Holder = ClaimHolder | null;
/** How far a request has got. */
export type Progress = Omit<RequestProgress, "id">;
/** How to convert. */
export type ConvertParams = Pick<ConvertRequest, "to" | "name" | "record" | "keepGoing">;
/** How to pack. */
export type PackParams = Pick<PackRequest, "store" | "prefix">;
