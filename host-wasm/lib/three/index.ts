// `scenekeep/three`: cooked levels in three.js. It must not import the module that has the tools.
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

import type { Package } from "../package.js";
import { errorProblem, ScenekeepError } from "../problem.js";
import { download } from "./http.js";
import { Level } from "./level.js";

export { locate } from "../module.js";
export { Package } from "../package.js";
export { ScenekeepError } from "../problem.js";
export type { Entity } from "./entities.js";
export { openPackage, type OpenOptions } from "./http.js";
export { Level };

/** What can be chosen about loading a level. */
export interface LoadOptions {
  /** The package that holds it, or that and its add-ons, of which the last wins. Without it, the path is a URL. */
  from?: Package | Package[] | Promise<Package>;
  /** A loader of your own, such as one with a `KTX2Loader` for Basis textures. */
  loader?: GLTFLoader;
}

function refusal(code: string, path: string, message: string, hint: string): ScenekeepError {
  return new ScenekeepError({ problems: [errorProblem(code, message, hint, path)] });
}

function read(packages: Package[], path: string): Promise<Uint8Array> {
  const holds = ({ entries, prefix }: Package): boolean => entries.some((entry) => path === entry.path || path === prefix + entry.path);
  const holder = packages.findLast(holds);
  if (!holder) throw refusal("missing-file", path, "no package holds it", "A package's `entries` say what it holds. Case matters.");
  return holder.read(path);
}

/**
 * Loads a GLB that was cooked for the target `web` or `plain`, or a level from a package that was.
 *
 * ```ts
 * const game = await openPackage("1.0.skpack", { patches: ["1.1.skpack"] });
 * const level = await loadLevel("levels/main.world", { from: game });
 * scene.add(level.scene);
 * ```
 */
export async function loadLevel(path: string | URL, { from, loader = new GLTFLoader() }: LoadOptions = {}): Promise<Level> {
  const bytes = await (from ? read([await from].flat(), String(path)) : download(path));
  if (new TextDecoder().decode(bytes.subarray(0, 4)) !== "glTF") {
    const hint = from ? "Pack it for the target `web`, with the level among the plan's `roots`." : "Check the URL. A level must be converted to a GLB first.";
    throw refusal("unsupported", String(path), "it is not a GLB", hint);
  }
  if (!loader.meshoptDecoder) loader.setMeshoptDecoder(MeshoptDecoder);
  return new Level(await loader.parseAsync(bytes.slice().buffer, ""));
}
