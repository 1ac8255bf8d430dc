// The types of the live protocol. docs/protocol.md says what they mean.
import type { Outcome, Problem } from "./problem.js";

/** A whole number beyond 2^53 is a bigint, so that it stays exact. */
export type Json = null | boolean | number | bigint | string | Json[] | { [key: string]: Json };

/** One operation of a JSON Patch (RFC 6902). */
export type Operation =
  | { op: "add" | "replace" | "test"; path: string; value: Json }
  | { op: "remove"; path: string }
  | { op: "move" | "copy"; from: string; path: string };

export type Change = { path: string; revision?: number; sha256?: string } & (
  | { source: string }
  | { patch: Operation[]; entity?: string }
  | { bytes: string }
  | { delete: true }
);

/** An edit. Its paths start from the opened document's folder. */
export type Envelope = { protocol: "scenekeep.edit"; version: 1; expectedRevision?: number; label?: string } & (
  | { operation: "edit"; changes: Change[] }
  | { operation: "undo" | "redo" }
  | { operation: "embed"; document: string; alias: string }
  | { operation: "extract"; document: string; alias: string; destination: string }
  | { operation: "move"; document: string; destination: string; removeOld?: boolean }
);

export interface ManifestFile {
  path: string;
  size: number;
  sha256: string;
  sourceSha256: string;
  dependencies: string[];
  resolved?: Record<string, string>;
}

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

export type SceneFormat = "glb" | "gltf" | "obj" | "world";

/** Reading counts files, and hashing and writing count bytes. `total` is what is known so far, or 0. */
export interface Progress {
  stage: "reading" | "hashing" | "writing" | "syncing";
  done: number;
  total: number;
}

export interface Status {
  status: "saved" | "saving" | "failed" | "unsaved";
  autosave: boolean;
  dirty: string[];
  failure: Problem[];
  unwatched: Problem | null;
}

export interface Opened extends Status {
  root: string;
  opened: string | null;
  revision: number | null;
}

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

type Holder = { client: number; name: string } | null;

export interface Greeting extends Outcome {
  protocol: 2;
  server: string;
  client: number;
  project: { root: string; descriptor: string | null; name: string | null; defaultLevel: string | null };
  capabilities: {
    resourceKinds: string[];
    snapshots: { references: "authored"; notHeld: string[] };
    structuralEdits: "restart";
    formats: SceneFormat[];
    methods: string[];
  };
  holder: Holder;
  workspace: Opened | null;
}

type None = Record<never, never>;
type Source = { source?: string; root?: string; strict?: boolean };
type Preview = { preview?: boolean };
type Revised = { revision: number; revisions: Revision[] };
type Sides = { replaced: string[]; unreplaced: string[] };
type Standing = { revision: number; dirty: boolean };
type Difference = { added: string[]; changed: string[]; removed: string[] };
type Checkpoint = { id: string; name: string | null; time: number; documents: number };
type Place = { document?: string; within?: string[]; alias?: string; destination?: string; entity?: string };

export type ConvertParams = { to?: SceneFormat; name?: string; record?: boolean; keepGoing?: boolean };
export type PackParams = { store?: boolean; prefix?: string };

/** Each method's parameters and result. */
export interface Methods {
  hello: [{ protocol: 2; client?: string }, Greeting];
  claim: [{ validate?: boolean }, { claim: string }];
  release: [None, None];
  open: [{ document: string; source?: string; discard?: boolean }, Opened];
  close: [{ discard?: boolean }, None];
  status: [None, Opened];
  report: [None, Opened & { documents: Json[]; undo: string[]; redo: string[]; conflicts: Json[]; drafts: Json[] }];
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
  "draft.scope": [Place & { draft: number; scope: "shared" | "newFile" | "embedded" | "override" }, None];
  "draft.apply": [{ draft: number }, Revised];
  "draft.close": [{ draft: number }, None];
  save: [{ paths?: string[] }, Revised & Sides];
  saveAs: [{ destination: string; document?: string; replacing?: string }, Revised & Sides];
  autosave: [{ on: boolean }, None];
  flush: [None, { unsaved: string[] }];
  recover: [{ direction?: "finish" | "rollback" | "keep" }, Sides & { outcome: string; kept: string | null }];
  repair: [None, { restored: Json[] }];
  mv: [Preview & { from: string; to: string }, { moved: { from: string; to: string }[]; rewritten: string[] }];
  "checkpoint.list": [None, { checkpoints: Checkpoint[] }];
  "checkpoint.compare": [{ earlier: string; later?: string }, Difference];
  "checkpoint.create": [{ name?: string }, Record<string, unknown>];
  "checkpoint.restore": [{ checkpoint: string }, Record<string, unknown>];
  "checkpoint.prune": [{ checkpoints?: string[] }, Record<string, unknown>];
  check: [Source, { files: number }];
  verify: [Source, { files: number }];
  collect: [Source, { manifest: Manifest; text: string }];
  export: [Source & { destination: string }, { files: number; bytes: number }];
  convert: [
    Source & ConvertParams & { destination?: string; bytes?: string; overwrite?: boolean },
    { files: { name: string; size: number; content?: Uint8Array }[] },
  ];
  pack: [
    Source & PackParams & { destination: string; bases?: string[]; overwrite?: boolean },
    { files: number; contentBytes: number; bytes: number; build: string; base: string | null },
  ];
}

/** Any request may also name the project and the revision that it expects. */
export type Params<M extends keyof Methods> = Methods[M][0] & { project?: string; expectedRevision?: number };
export type Result<M extends keyof Methods> = Outcome & Methods[M][1];

/** Each notification's parameters. */
export interface Notifications {
  status: Status;
  changed: Revision & { cause: "edit" | "save" | "outside"; problems: Problem[]; conflicts: Json[] };
  opened: Opened;
  claimed: { holder: Holder };
}
