// What the page and its worker say to each other.
import type { Manifest, Problem, Progress } from "../lib/index.js";

export type Format = "glb" | "gltf" | "obj";
export type Download = Format | "zip" | "package";

export interface Project {
  name: string;
  /** What can be converted, the likeliest first. */
  scenes: string[];
  /** With no descriptor, what ships is what the chosen scene needs. */
  isLoose: boolean;
  /** What was dropped and is not shown. */
  notes: Problem[];
}

export interface Shipment {
  /** It is absent if errors stop an export. */
  manifest?: Manifest;
  problems: Problem[];
}

export interface Scene {
  /** What the conversion holds, as a GLB to draw. */
  glb?: Uint8Array;
  size: number;
  problems: Problem[];
  /** What this format loses and a GLB does not. */
  losses: Problem[];
  /** What a GLB loses too. */
  commonLosses: Problem[];
}

export interface Tasks {
  /** With no files, it opens the sample. */
  open(given?: { name: string; files: Map<string, File> }): Project;
  ship(scene: string | undefined): Shipment;
  convert(scene: string, format: Format): Scene;
  download(scene: string | undefined, what: Download): File;
}

export type ToWorker = { id: number; task: keyof Tasks; args: unknown[] } | { cancel: number };
export type FromWorker = { id: number } & ({ progress: Progress } | { result: unknown } | { problems: Problem[] });
