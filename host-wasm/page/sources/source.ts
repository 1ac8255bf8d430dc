// Where the open files come from. The page reads them for its worker, so that a new worker can start at once.
import { errorProblem, type Problem, ScenekeepError } from "../../lib/problem.js";
import type { Activity } from "../activity.js";

export interface SourceFile {
  size: number;
  /** Changes when the file does. */
  stamp: string;
  read(start: number, end: number): Promise<Uint8Array>;
}

export interface Source {
  name: string;
  /** `files` were chosen without their folder, so whatever else they name is out of reach. */
  kind: "served" | "folder" | "files";
  files: Map<string, SourceFile>;
  /** What is there and was left out. */
  notes: Problem[];
  /** Returns the files as they are now. A browser does not allow that for what was chosen in a dialog. */
  reread?(activity: Activity): Promise<Source>;
}

/** A file is no longer what was listed. */
export class FileChanged extends ScenekeepError {
  constructor(path: string) {
    super({ problems: [errorProblem("conflict", "this file has changed since it was opened", "Open it again, or drop its folder here.", path)] });
  }
}

/** Whether a file has come or gone, or one of those that were `used` has changed. */
export function differs(before: Source, now: Source, used: Set<string>): boolean {
  if (before.files.size !== now.files.size || JSON.stringify(before.notes) !== JSON.stringify(now.notes)) return true;
  return [...now.files].some(([path, { stamp }]) => !before.files.has(path) || (used.has(path) && before.files.get(path)?.stamp !== stamp));
}
