// The 3D view, as the rest of the page sees it. Whatever can't be drawn gets plain words.
import { WebGLRenderer } from "three";

import { errorProblem, type Problem } from "../../lib/problem.js";
import type { Activity } from "../activity.js";
import { find, keepingFocus } from "../dom.js";
import { load } from "./load.js";
import { prepare } from "./model.js";
import { Stage } from "./stage.js";

export interface Picture {
  /** Why there is no picture. */
  notice?: string;
  /** What the picture lacks. */
  problems: Problem[];
}

let view: { renderer: WebGLRenderer; stage: Stage } | undefined;

function start(): typeof view {
  const canvas = find<HTMLCanvasElement>("#view");
  const context = canvas.getContext("webgl2", { antialias: true, alpha: true });
  if (!context) return undefined;
  const renderer = new WebGLRenderer({ canvas, context, antialias: true, alpha: true });
  const stage = new Stage(renderer);
  stage.hold(true);
  return { renderer, stage };
}

function viewProblem(severity: Problem["severity"], message: string, path: string): Problem {
  return { ...errorProblem("unsupported", message, "Downloads don't depend on the view.", path), severity };
}

function blank(notice: string, problems: Problem[] = []): Picture {
  clearView();
  return { notice, problems };
}

/** Shows `glb`, which was made from the scene at `path`. */
export async function draw(glb: Uint8Array, path: string, activity: Activity): Promise<Picture> {
  view ??= start();
  if (!view) return blank("This browser has no WebGL 2, so the scene can’t be drawn. Files, problems and downloads work without it.");
  try {
    const { scene: model, animations: clips, problems } = await load(glb, path, view.renderer, activity);
    if (!(model as typeof model | undefined)) return blank("This file has no scene, so there is nothing to draw.", problems);
    if (!prepare(model)) return blank("This scene has nothing to draw.", problems);
    await activity.pause();
    const { count, drawn } = await view.stage.show(model, clips, path, activity);
    if (drawn < count) problems.push(viewProblem("note", `the view draws the ${drawn} brightest of ${count} lights`, path));
    return { problems };
  } catch (error) {
    activity.signal.throwIfAborted();
    const cause = viewProblem("warning", `the view can't read the converted scene (${(error as Error).message})`, path);
    return blank("The scene is converted, but this page can’t draw it.", [cause]);
  }
}

export function clearView(): void {
  view?.stage.clear();
  keepingFocus(() => (find(".tools").hidden = true), "#view");
}

/** Has the next scene framed afresh, whatever its path. */
export function forgetCamera(): void {
  if (view) view.stage.framed = undefined;
}

export function holdAnimation(isHeld: boolean): void {
  view?.stage.hold(isHeld);
}
