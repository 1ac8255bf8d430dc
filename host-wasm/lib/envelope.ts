// Edits, as docs/editing.md describes them.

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
