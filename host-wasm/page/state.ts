// What the page knows about the open files.
import type { Problem } from "../lib/problem.js";
import { forThisPage } from "./hints.js";
import type { Choices, Download, Scene, Shipment } from "./messages.js";
import type { Project } from "./project.js";
import type { Source } from "./sources/source.js";
import type { Picture } from "./view/viewer.js";

const SEVERITIES = ["error", "warning", "note"];

export interface State {
  source: Source;
  project: Project;
  choices: Choices;
  /** The scene to return to if its file is away for a while. */
  preferredScene?: string;
  /** The files that have been read. A change to another one changes nothing here. */
  used: Set<string>;
  /** What is still to be worked out, in this order. After a reload, the old result stays on show meanwhile. */
  due: Set<"name" | "shipment" | "scene">;
  shipment?: Shipment;
  scene?: Scene;
  picture?: Picture;
  /** What the last download met, or why the last piece of work failed. */
  latest: Problem[];
}

export const isError = (problem: Problem): boolean => problem.severity === "error";

/** Each problem once, the gravest first. */
export function problemsIn({ source, project, shipment, scene, picture, latest }: State): Problem[] {
  const all = [project.notes, shipment?.problems, scene?.problems, picture?.problems, latest].flatMap((problems) => problems ?? []);
  const rank = (problem: Problem): number => SEVERITIES.indexOf(problem.severity);
  const key = ({ code, path, pointer, line, message }: Problem): string => JSON.stringify([code, path, pointer || line, message]);
  const reworded = all.map((problem) => forThisPage(problem, source, project)).sort((a, b) => rank(b) - rank(a));
  const problems = [...new Map(reworded.map((problem) => [key(problem), problem])).values()];
  return problems.sort((a, b) => rank(a) - rank(b) || a.path.localeCompare(b.path, "en") || (a.line ?? 0) - (b.line ?? 0));
}

export function canDownload({ shipment, scene }: State, what: Download): boolean {
  return what === "scene" ? !!scene?.size && !scene.problems.some(isError) : !!shipment?.canExport;
}
