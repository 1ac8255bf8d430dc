// Files in, bytes out. Each function is one request to a session of its own, and writes nothing to its host.
import { type CallOptions, Client } from "./client.js";
import type { Content } from "./content.js";
import { type Host, resolveOn } from "./host.js";
import { type FileMap, MemoryHost } from "./hosts/memory.js";
import type { Outcome } from "./problem.js";
import type { ConvertParams, Method, PackParams, Params, Result } from "./protocol.js";
import { Session } from "./session.js";

/** A project's files: a map of them, or a host. */
export type Files = FileMap | Host;

/** What every one of these functions takes. */
export interface ToolOptions extends CallOptions {
  /** The project's folder. By default it is the nearest that has a descriptor, or else the source's own. */
  root?: string;
  /** Makes warnings errors. */
  strict?: boolean;
}

/** A result that is one file. */
export interface FileResult extends Outcome {
  content: Uint8Array;
}

/** A result that is several files, by their names. */
export interface FilesResult extends Outcome {
  files: Map<string, Uint8Array>;
}

/** A scene's files, the main one first. */
export interface Converted extends FilesResult {
  /** Whether Scenekeep wrote the input. */
  ours: boolean;
  /** With a `target` or `report`, what the scene costs before and after the cook. */
  report?: Result<"convert">["report"];
}

/** How to cook. Without a `target` nothing is cooked. */
export type CookParams = Pick<Params<"convert">, "target" | "textures" | "maxTextureSize" | "clips" | "simplify" | "keepHidden">;

type DepsParams = Pick<Params<"deps">, "users" | "why" | "unused" | "dot">;

/** Where outputs are made, in memory. */
const OUT = "/.scenekeep-output";

function toHost(files: Files): Host {
  if (typeof files === "object" && (files as Files | null) !== null) {
    if (Symbol.iterator in files) return new MemoryHost(files);
    if (typeof files.read === "function") return files;
  }
  throw new TypeError("`files` must be a Map from paths to their content, or a host");
}

/** `paths` are the parameters that name files on the host. */
async function request<M extends Method>(
  files: Files,
  paths: Record<string, string | undefined>,
  method: M,
  { signal, onProgress, root, ...rest }: ToolOptions & { destination?: string; bases?: string[]; without?: string[] },
  out = new MemoryHost(),
): Promise<Result<M>> {
  const host = toHost(files);
  out.set(`${OUT}/.keep`, "");
  const session = await Session.start(host, { mount: { folder: OUT, host: out } });
  try {
    const resolved = Object.entries({ ...paths, root }).map(([name, path]) => [name, path === undefined ? path : resolveOn(host, path)]);
    const params: object = { ...rest, ...Object.fromEntries(resolved) };
    return await (await Client.connect(session)).call(method, params as Params<M>, { signal, onProgress });
  } finally {
    await session.close();
  }
}

/** Reports every problem that an export of `source` would meet: a plan, a document, a model or a project's folder. */
export function check(files: Files, source = "", options: ToolOptions & Pick<Params<"check">, "format"> = {}): Promise<Result<"check">> {
  return request(files, { source }, "check", options);
}

/** Checks every hash and the closure of an export. */
export function verify(files: Files, source = "", options: ToolOptions = {}): Promise<Result<"verify">> {
  return request(files, { source }, "verify", options);
}

/** What `source` needs, or with an option what uses it, why a file ships, or what is unused. */
export function deps(files: Files, source = "", { why, ...options }: ToolOptions & DepsParams = {}): Promise<Result<"deps">> {
  return request(files, { source, why }, "deps", options);
}

/** What a model, a level, an image, a package or a project holds. */
export function info(files: Files, source = "", options: CallOptions = {}): Promise<Result<"info">> {
  return request(files, { source }, "info", options);
}

/** What changed from one version of a file to another: by entity, node and field, where it has those. */
export function diff(files: Files, earlier: string, later: string, options: CallOptions = {}): Promise<Result<"diff">> {
  return request(files, { old: earlier, new: later }, "diff", options);
}

/** The manifest that an export of `source` would have. `text` is its file, byte for byte. */
export function collect(files: Files, source = "", options: ToolOptions = {}): Promise<Result<"collect">> {
  return request(files, { source }, "collect", options);
}

/** The files of an export, with its manifest. */
export async function exportFiles(files: Files, source = "", options: ToolOptions = {}): Promise<FilesResult> {
  const [out, destination] = [new MemoryHost(), `${OUT}/export`];
  const { ok, problems } = await request(files, { source }, "export", { ...options, destination }, out);
  const read = async (path: string) => [path, await out.get(`${destination}/${path}`)] as const;
  return { ok, problems, files: new Map(await Promise.all(out.paths(destination).sort().map(read))) };
}

/** An export as one zip. */
export async function exportZip(files: Files, source = "", options: ToolOptions = {}): Promise<FileResult> {
  const [out, destination] = [new MemoryHost(), `${OUT}/export.zip`];
  const { ok, problems } = await request(files, { source }, "export", { ...options, destination }, out);
  return { ok, problems, content: await out.get(destination) };
}

/**
 * Converts a world, a prefab or a model. Give the format as `to`, or by the suffix of the main file's `name`.
 *
 * ```ts
 * const { files, problems } = await convert(project, "levels/main.world", { name: "main.glb" });
 * const glb = files.get("main.glb");
 * ```
 */
export async function convert(
  files: Files,
  source: string,
  options: ToolOptions & ConvertParams & CookParams & Pick<Params<"convert">, "report">,
): Promise<Converted> {
  const { ok, problems, ours, report, files: made } = await request(files, { source }, "convert", options);
  return { ok, problems, ours, ...(report && { report }), files: new Map(made.map(({ name, content }) => [name, content ?? new Uint8Array()])) };
}

/** Makes a package. With `bases`, the full package and then each earlier patch, it makes a patch. With `without`, an add-on. */
export async function pack(
  files: Files,
  source = "",
  { bases = [], without = [], ...options }: ToolOptions & PackParams & CookParams & { bases?: Content[]; without?: Content[] } = {},
): Promise<FileResult & Result<"pack">> {
  const named = (name: string, packages: Content[]) => new Map(packages.map((content, at) => [`${OUT}/${name} ${at + 1}.skpack`, content]));
  const [earlier, leftOut] = [named("base", bases), named("without", without)];
  const [out, destination] = [new MemoryHost(new Map([...earlier, ...leftOut])), `${OUT}/new.skpack`];
  const params = { ...options, destination, bases: [...earlier.keys()], without: [...leftOut.keys()] };
  const packed = await request(files, { source }, "pack", params, out);
  return { ...packed, content: await out.get(destination) };
}
