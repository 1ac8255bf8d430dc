// The types of the live protocol. docs/protocol.md says what they mean.
import type { Outcome, Problem } from "./problem.js";

/** A whole number beyond 2^53 is a bigint, so that it stays exact. */
export type Json = null | boolean | number | bigint | string | Json[] | { [key: string]: Json };

/** One operation of a JSON Patch (RFC 6902). */
export type Operation =
  | { op: "add" | "replace" | "test"; path: string; value: Json }
  | { op: "remove"; path: string }
  | { op: "move" | "copy"; from: string; path: string };

/** A change to one file. */
export type Change = { path: string; revision?: number; sha256?: string } & (
  | { source: string }
  | { patch: Operation[]; entity?: string }
  | { bytes: string }
  | { delete: true }
);

type Aliased = { document: string; within?: string[]; alias: string };

/** An edit. Its paths start from the opened document's folder. */
export type Envelope = { protocol: "scenekeep.edit"; version: 1; expectedRevision?: number; label?: string } & (
  | { operation: "edit"; changes: Change[]; gesture?: number }
  | { operation: "undo" | "redo" }
  | ({ operation: "embed" | "consolidate" } & Aliased)
  | ({ operation: "extract"; destination: string } & Aliased)
  | ({ operation: "copy"; destination?: string } & Aliased)
  | { operation: "move"; document: string; destination: string; removeOld?: boolean }
);

/** One file of an export. */
export interface ManifestFile {
  path: string;
  size: number;
  sha256: string;
  sourceSha256: string;
  dependencies: string[];
  resolved?: Record<string, string>;
}

/** What an export holds. */
export interface Manifest {
  format: "scenekeep.manifest";
  version: number;
  roots: string[];
  files: ManifestFile[];
  providers: Record<string, Json>[];
  engineShaders: string[];
  absent?: string[];
  limits?: Record<string, number>;
}

/** What a scene can be written as. */
export type SceneFormat = "glb" | "gltf" | "obj" | "world";

/** Reading counts files, and hashing and writing count bytes. `total` is what is known so far, or 0. */
export interface Progress {
  stage: "reading" | "hashing" | "writing" | "syncing";
  done: number;
  total: number;
}

/** How saving stands. */
export interface Status {
  status: "saved" | "saving" | "failed" | "unsaved";
  autosave: boolean;
  dirty: string[];
  failure: Problem[];
  unwatched: Problem | null;
}

/** What a session has open. */
export interface Opened extends Status {
  root: string;
  opened: string | null;
  revision: number | null;
}

/** One step of a workspace. */
export interface Revision {
  revision: number;
  label: string;
  /** Whether a running game must start again. */
  restart: boolean;
  files: { path: string; revision: number; delta: "patched" | "replaced" | "added" | "removed"; patch?: Operation[] }[];
}

/** A document has `source`, and any other file `bytes` in base64, which a result also has decoded as `content`. */
export interface HeldFile {
  path: string;
  source?: string;
  bytes?: string;
  content?: Uint8Array;
  delete?: true;
}

/** A save that waits for consent. */
export interface Review {
  revision: number;
  files: HeldFile[];
}

/** The client that has the claim to edit, if any. */
export type Holder = { client: number; name: string } | null;

/** A value that an outside change and an edit both changed. A side that lacks it is absent. */
export interface Conflict {
  path: string;
  pointer: string;
  entity: string | null;
  field: string;
  base?: Json;
  ours?: Json;
  theirs?: Json;
}

/** One open document, and how it is linked. */
export interface DocumentReport {
  path: string;
  format: string | null;
  id: string | null;
  revision: number;
  dirty: boolean;
  resources: string[];
  assets: string[];
  consumers: string[];
}

/** One open draft. */
export interface DraftReport {
  draft: number;
  document: string;
  within: string[];
  revision: number;
  unapplied: string[];
}

/** One file of a package. */
export interface PackageEntry {
  /** Without the package's prefix. */
  path: string;
  id: string | null;
  kind: string;
  size: number;
  sha256: string;
  dependencies: string[];
}

/** The handshake's result. */
export interface Greeting extends Outcome {
  protocol: 2;
  server: string;
  client: number;
  project: { root: string; descriptor: string | null; name: string | null; defaultLevel: string | null };
  capabilities: {
    resourceKinds: string[];
    snapshots: { references: "authored"; notHeld: string[] };
    structuralEdits: "restart";
    level: number;
    formats: SceneFormat[];
    methods: string[];
  };
  holder: Holder;
  workspace: Opened | null;
}

type None = Record<never, never>;
type Source = { source?: string; root?: string; strict?: boolean };
type Preview = { preview?: boolean };
/** What an edit came to. */
export type Revised = { revision: number; revisions: Revision[] };
type Sides = { replaced: string[]; unreplaced: string[] };
type Standing = { revision: number; dirty: boolean };
/** The documents that differ between two versions. */
export type Difference = { added: string[]; changed: string[]; removed: string[] };
/** A local version of the documents. */
export type Checkpoint = { id: string; name: string | null; time: number; documents: number };
type Packages = { source: string; root?: string; bases?: string[] };
type Target = { destination?: string; overwrite?: boolean };
type Returned = { file?: { size: number; content: Uint8Array } };
type Stored = { storage: string; storedSize: number; layer: number };
type Mend = { path: string; pointer: string; code: string; old: string; new: string; reason: string };
type Place = { document?: string; within?: string[]; alias?: string; destination?: string; entity?: string };

/** How to convert. */
export type ConvertParams = { to?: SceneFormat; name?: string; record?: boolean; keepGoing?: boolean };
/** How to pack. */
export type PackParams = { store?: boolean; prefix?: string };

/** Each method's parameters and result. */
interface Methods {
  hello: [{ protocol: 2; name?: string }, Greeting];
  claim: [{ validate?: boolean }, { claim: string }];
  release: [None, None];
  cancel: [{ id: number | string }, { found: boolean }];
  open: [{ document: string; source?: string; discard?: boolean }, Opened];
  close: [{ discard?: boolean }, None];
  status: [None, Opened];
  report: [
    None,
    Opened & { documents: DocumentReport[]; undo: string[]; redo: string[]; conflicts: Conflict[]; drafts: DraftReport[] },
  ];
  read: [{ path: string; entity?: string; pointer?: string; draft?: number }, Standing & HeldFile & { value?: Json }];
  snapshot: [
    { draft?: number },
    { revision: number; opened: string; files: (HeldFile & Standing)[]; onDisk: string[]; notHeld: string[] },
  ];
  edit: [Preview & { edits: Envelope | Envelope[] }, Revised];
  undo: [Preview, Revised];
  redo: [Preview, Revised];
  resolve: [Preview & { path: string; side: "ours" | "theirs" }, Revised];
  refresh: [None, { revision: number }];
  "draft.open": [{ document: string; within?: string[] }, { draft: number; revision: number }];
  "draft.edit": [{ draft: number; edits: Envelope | Envelope[] }, Revised];
  "draft.scope": [Place & { draft: number; scope: "shared" | "newFile" | "embedded" | "override" }, Revised];
  "draft.apply": [{ draft: number }, Revised];
  "draft.close": [{ draft: number }, Revised];
  save: [{ paths?: string[] }, Revised & Sides];
  saveAs: [{ destination: string; document?: string; replacing?: string }, Revised & Sides];
  autosave: [{ on: boolean }, None];
  flush: [None, { unsaved: string[] }];
  recover: [{ direction?: "finish" | "rollback" | "keep" }, Sides & { outcome: string; kept: string[] }];
  repair: [None, { restored: { path: string; setAside: string; message: string }[] }];
  fix: [Omit<Source, "root">, { files: number; mended: Mend[] }];
  mv: [Preview & { from: string; to: string }, { moved: { from: string; to: string }[]; rewritten: string[] }];
  "checkpoint.list": [None, { checkpoints: Checkpoint[] }];
  "checkpoint.compare": [{ earlier: string; later?: string }, Difference];
  "checkpoint.create": [{ name?: string }, { checkpoint: Checkpoint }];
  "checkpoint.restore": [{ checkpoint: string }, Difference & { before: Checkpoint }];
  "checkpoint.prune": [{ checkpoints?: string[] }, { removed: Checkpoint[] }];
  check: [Source, { files: number }];
  deps: [
    Omit<Source, "strict"> & { users?: boolean; why?: string; unused?: boolean; dot?: boolean },
    { starts: string[]; files: Record<string, { uses: string[]; missing?: string[] }>; dot?: string },
  ];
  verify: [Source & { bases?: string[] }, { files: number }];
  collect: [Source, { manifest: Manifest; text: string }];
  export: [Source & { destination: string }, { files: number; size: number }];
  convert: [
    Source & ConvertParams & Target & { bytes?: string },
    { files: { name: string; size: number; content?: Uint8Array }[]; ours: boolean },
  ];
  pack: [
    Source & PackParams & Target & { bases?: string[] },
    Returned & { files: number; contentSize: number; size: number; build: string; base: string | null },
  ];
  ls: [Packages, { prefix: string; build: string; base: string | null; entries: (PackageEntry & Stored)[]; removed: string[] }];
  cat: [Packages & Target & { path: string }, Returned & { size: number }];
  unpack: [Packages & { destination: string }, { files: number; size: number }];
}

/** The name of a method. */
export type Method = keyof Methods;

/** Any request may also name the project and the revision that it expects. */
export type Params<M extends Method> = Methods[M][0] & { project?: string; expectedRevision?: number };
/** What a method gives. */
export type Result<M extends Method> = Outcome & Methods[M][1];

/** Each notification's parameters. */
export interface Notifications {
  status: Status;
  changed: Revision & { cause: "edit" | "save" | "outside"; problems: Problem[]; conflicts: Conflict[] };
  opened: Opened;
  claimed: { holder: Holder };
}
