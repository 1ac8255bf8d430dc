// What the page and its worker say to each other.
import type { Converted, CookParams, Problem, Progress } from "../lib/index.js";

export type Format = "glb" | "gltf" | "obj";
export type Target = NonNullable<CookParams["target"]>;
export type Download = "scene" | "zip" | "package";

/** What the user has chosen to see. */
export interface Choices {
  scene?: string;
  format: Format;
  target?: Target;
}

/** All that a task needs, since a worker may be new. */
export interface Subject extends Choices {
  /** Each file's size. */
  sizes: Map<string, number>;
  /** The project's folder, with its `/`. Loose files have none, and what ships is what the chosen scene needs. */
  folder?: string;
  name: string;
}

export interface ShippedFile {
  path: string;
  size: number;
  dependencies: string[];
}

export interface Shipment {
  /** If errors stop an export, `files` are those that were found. */
  canExport: boolean;
  roots: string[];
  files: ShippedFile[];
  problems: Problem[];
}

/** Some bytes of a whole. */
export interface Part {
  group: string;
  name: string;
  size: number;
}

export interface Scene {
  /** What the conversion holds, as a GLB to draw. */
  glb?: Uint8Array;
  size: number;
  parts: Part[];
  /** What it costs to draw, before and after the chosen target. */
  report?: Converted["report"];
  /** The same for the scene as a package. Only there does `desktop` compress textures. */
  packaged?: Converted["report"];
  problems: Problem[];
  /** What this format loses and a GLB does not. */
  losses: Problem[];
  /** What a GLB loses too. */
  commonLosses: Problem[];
}

export interface Results {
  describe: { name?: string | null; defaultLevel?: string | null };
  ship: Shipment;
  convert: Scene;
  scene: Made;
  zip: Made;
  package: Made;
}

/** A download. */
export interface Made {
  name: string;
  content: Uint8Array;
  problems: Problem[];
}

export type ToWorker = { task: keyof Results; subject: Subject } | { read: number; bytes?: Uint8Array; failure?: string };
export type FromWorker =
  | { read: number; path: string; start: number; end: number }
  | { progress: Progress }
  | { result: unknown }
  | { problems: Problem[] };
