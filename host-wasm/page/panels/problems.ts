// Problems, and what a format loses.
import type { Problem } from "../../lib/index.js";
import { appendRows, find, make, withCode } from "../dom.js";
import type { Scene } from "../messages.js";

function sentence(className: string, text: string): HTMLElement {
  return withCode("p", className, text.replace(/^[a-z](?=[a-z]*\b)/, (letter) => letter.toUpperCase()));
}

function problemCard({ severity, code, path, line, column, message, hint }: Problem): HTMLElement {
  const place = [path, line, column].filter(Boolean).join(":");
  const heading = make("p", "place", make("b", "", `${severity}: ${code}`), place);
  return make("article", severity, heading, sentence("", message), sentence("hint", hint));
}

/** Losses that have one way out share a card. The core reports what the format itself lacks last, and that matters most. */
function lossCards(losses: Problem[]): HTMLElement[] {
  const byHint = new Map<string, HTMLElement>();
  for (const { hint, message } of losses) {
    const card = byHint.get(hint) ?? make("article", "warning", sentence("hint", hint));
    card.lastChild?.before(sentence("loss", message));
    byHint.set(hint, card);
  }
  return [...byHint.values()].reverse();
}

/** "No problems" is said only once the work `isComplete`. */
export function showProblems(problems: Problem[], isComplete: boolean): void {
  const panel = find("#problems");
  const shown = panel.querySelectorAll("article").length;
  panel.replaceChildren(...(problems.length > 0 ? [] : [make("p", "blank", isComplete ? "No problems." : "None so far.")]));
  appendRows(panel, problems, problemCard, shown);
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
    panel.append(make("h3", "", title));
    appendRows(panel, lossCards(problems), (card) => card);
  }
  if (panel.childElementCount === 0) {
    panel.append(make("p", "blank", scene?.size ? `${format} carries all of this scene.` : "No scene has been converted."));
  }
}
