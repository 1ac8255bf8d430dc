// Problems, and what a format loses.
import type { Problem } from "../lib/index.js";
import { appendRows, find, make } from "./dom.js";
import type { Scene } from "./messages.js";

const SEVERITIES = ["error", "warning", "note"];

/** A sentence in which what stands between backticks is code. */
function sentence(className: string, text: string): HTMLElement {
  const pieces = text.replace(/^[a-z](?=[a-z]*\b)/, (letter) => letter.toUpperCase()).split(/`([^`]*)`/);
  return make("p", className, ...pieces.map((piece, at) => (at % 2 ? make("code", "", piece) : piece)));
}

function problemCard({ severity, code, path, line, column, message, hint }: Problem): HTMLElement {
  // The core's way out is a flag, which a page does not have.
  if (code === "outside-root") hint = "Drop the folder that holds both files, or copy the file into the project.";
  const place = [path, line, column].filter(Boolean).join(":");
  const heading = make("p", "place", make("b", "", `${severity}: ${code}`), place);
  return make("article", severity, heading, sentence("", message), sentence("hint", hint));
}

/** Losses that have one way out share a card. The core reports what the format itself lacks last, and that matters most. */
function lossCards(losses: Problem[]): HTMLElement[] {
  const hints = [...new Set(losses.map((loss) => loss.hint))].reverse();
  return hints.map((hint) => {
    const lines = losses.filter((loss) => loss.hint === hint).map((loss) => sentence("loss", loss.message));
    return make("article", "warning", ...lines, sentence("hint", hint));
  });
}

/** Lists each problem once, the gravest first, and returns that list. */
export function showProblems(all: Problem[]): Problem[] {
  const key = ({ code, path, pointer, message }: Problem): string => JSON.stringify([code, path, pointer, message]);
  const rank = (problem: Problem): number => SEVERITIES.indexOf(problem.severity);
  const problems = [...new Map([...all].sort((a, b) => rank(b) - rank(a)).map((problem) => [key(problem), problem])).values()];
  problems.sort((a, b) => rank(a) - rank(b) || a.path.localeCompare(b.path, "en") || (a.line ?? 0) - (b.line ?? 0));
  const panel = find("#problems");
  panel.replaceChildren(...(problems.length > 0 ? [] : [make("p", "blank", "No problems.")]));
  appendRows(panel, problems, problemCard);
  return problems;
}

export function showLosses(scene: Scene | undefined, format: string): void {
  const panel = find("#losses");
  const { losses = [], commonLosses = [] } = scene ?? {};
  const groups = [
    [`Lost in ${format}, kept in GLB`, losses],
    [format === "GLB" ? "What a viewer won’t show" : "Lost in GLB too", commonLosses],
  ] as const;
  panel.replaceChildren();
  for (const [title, problems] of groups.filter(([, problems]) => problems.length > 0)) {
    panel.append(make("h3", "", title), ...lossCards(problems));
  }
  if (panel.childElementCount === 0) {
    panel.append(make("p", "blank", scene?.glb ? `${format} carries all of this scene.` : "No scene has been converted."));
  }
}
