import type { Outcome, Problem } from "./protocol.js";

export type { Outcome, Problem };

/** Work that was refused or failed. */
export class ScenekeepError extends Error {
  override readonly name = "ScenekeepError";
  /** Every cause, and the warnings met on the way. */
  readonly problems: Problem[];
  /** The protocol's error code. It is -32000 if the work itself failed. */
  readonly rpcCode: number;
  /** For a save that was interrupted, the files that are new. */
  readonly replaced: string[];
  /** For a save that was interrupted, the files that are still old. */
  readonly unreplaced: string[];

  constructor(data: { problems: Problem[]; replaced?: string[]; unreplaced?: string[] }, code = -32000) {
    const errors = data.problems.filter((problem) => problem.severity === "error");
    const lines = errors.slice(0, 5).map(({ path, message, hint }) => `${path && `${path}: `}${message}. ${hint}`);
    super([...lines, ...(errors.length > 5 ? [`…and ${errors.length - 5} more.`] : [])].join("\n"));
    this.problems = data.problems;
    this.rpcCode = code;
    this.replaced = data.replaced ?? [];
    this.unreplaced = data.unreplaced ?? [];
  }
}

/** @internal */
export function errorProblem(code: string, message: string, hint: string, path = ""): Problem {
  return { code, severity: "error", path, pointer: "", message, hint };
}

/** @internal The problems of anything that was thrown. */
export function problemsOf(thrown: unknown, hint: string): Problem[] {
  if (thrown instanceof ScenekeepError) return thrown.problems;
  return [errorProblem("io", thrown instanceof Error ? thrown.message : String(thrown), hint)];
}
