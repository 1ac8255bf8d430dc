// The core words a problem for a host that sees the whole disk. The page sees only what was opened.
import type { Problem } from "../lib/problem.js";
import type { Project } from "./project.js";
import type { Source } from "./sources/source.js";

const OPEN_FOLDER = "Open the folder that holds them both. The file itself may need no change.";

/** Rewords what would mislead here. */
export function forThisPage(problem: Problem, { kind }: Source, { folder, isGodot }: Project): Problem {
  const { code } = problem;
  const name = /`[^`]*`/.exec(problem.message)?.[0] ?? "a file that it names";
  const isOutOfReach = code === "outside-root" ? kind === "files" || folder === undefined : code === "missing-file" && kind === "files";
  if (isOutOfReach) return { ...problem, message: `${name} is not among the files that were opened`, hint: OPEN_FOLDER };
  if (code === "outside-root") return { ...problem, hint: "Copy the file into the project, and name it by a relative path." };
  if (code === "save-interrupted") return { ...problem, hint: "Recover the save where it was made, then open the project again." };
  if (code !== "missing-file" || kind !== "served") return problem;
  const isHidden = /[`/]\.[^./]/.test(name);
  if (isHidden) return { ...problem, message: `${name} is hidden, so it is not served`, hint: "Drop the folder here to include it." };
  if (!isGodot || problem.severity !== "error") return problem;
  return { ...problem, hint: `${problem.hint} If git ignores it, drop the folder here: \`.gitignore\` is not served.` };
}
