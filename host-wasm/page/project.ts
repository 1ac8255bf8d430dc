// What a set of files is: a project, a Godot project, or loose scenes and models.
import { errorProblem, type Problem } from "../lib/problem.js";
import type { Source } from "./sources/source.js";

const MARKER = /(^|\/)(scenekeep(-manifest)?\.json|project\.godot|[^/]+\.vge)$/i;
const DRAWN = [/\.world$/i, /\.prefab$/i, /\.(glb|gltf|obj|fbx)$/i];
/** Their references are followed, but they can't be converted. */
const ONLY_CHECKED = /\.(b3d|x|3ds)$/i;

export const ACCEPTED =
  "The preview opens the folder of a Scenekeep, VGE or Godot project, a `.world` or a `.prefab`, or a glTF, GLB, OBJ, FBX, B3D, X or 3DS model.";

export interface Project {
  name: string;
  /** Its folder, with the `/`. Loose files have none. */
  folder?: string;
  isGodot: boolean;
  /** What can be chosen, the likeliest first. */
  scenes: string[];
  /** What was opened with it and is not shown. */
  notes: Problem[];
}

export const canConvert = (scene: string): boolean => !ONLY_CHECKED.test(scene);

/** Returns nothing if the files hold nothing to show. */
export function identify(source: Source): Project | undefined {
  const ranked = [...source.files.keys()].filter((path) => !/(^|\/)\./.test(path)).map((path) => ({ path, depth: path.split("/").length }));
  const paths = ranked.sort((a, b) => a.depth - b.depth || (a.path < b.path ? -1 : 1)).map(({ path }) => path);
  const markers = paths.filter((path) => MARKER.test(path));
  const folder = markers[0]?.replace(/[^/]+$/, "");
  const isInside = (path: string): boolean => path.startsWith(folder ?? "");
  const isGodot = folder !== undefined && markers.includes(`${folder}project.godot`);
  const suffixes = isGodot ? DRAWN.slice(0, 2) : folder === undefined ? [...DRAWN, ONLY_CHECKED] : DRAWN;
  const scenes = suffixes.flatMap((suffix) => paths.filter((path) => isInside(path) && suffix.test(path)));
  if (folder === undefined && scenes.length === 0) return undefined;
  const other = (path: string): Problem => ({
    ...errorProblem("not-carried", "this is another project, and is not shown", "Open its folder alone.", path),
    severity: "note",
  });
  // Files that were dropped side by side have no folder to be called after.
  const name = folder?.split("/").at(-2) ?? (source.kind === "files" ? (scenes[0] ?? source.name) : source.name);
  return { name, folder, isGodot, scenes, notes: [...source.notes, ...markers.filter((path) => !isInside(path)).map(other)] };
}
