/** A project's files, by their paths with `/` between the steps. */
export type Files = Map<string, Uint8Array>;

export interface Problem {
  code: string;
  severity: "error" | "warning" | "note";
  path: string;
  /** A JSON Pointer, which is empty for the whole file. */
  pointer: string;
  line?: number;
  column?: number;
  message: string;
  hint: string;
}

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
  providers: Record<string, unknown>[];
  engineShaders: string[];
  absent?: string[];
  limits?: Record<string, number>;
}

export interface Checked {
  ok: boolean;
  problems: Problem[];
  /** How many files were looked at. */
  files: number;
}

export type Collected = { ok: true; problems: Problem[]; manifest: Manifest } | { ok: false; problems: Problem[] };
