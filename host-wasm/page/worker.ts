// All of the preview's work. It uses only the package's public API.
import * as scenekeep from "../lib/index.js";
import { type CallOptions, type Host, MemoryHost, type Problem, ScenekeepError } from "../lib/index.js";
import { errorProblem, problemsOf } from "../lib/problem.js";
import type { Download, Format, FromWorker, Project, Scene, Shipment, Tasks, ToWorker } from "./messages.js";

const SCENES = [/\.world$/i, /\.prefab$/i, /\.(glb|gltf|obj|fbx|b3d|x|3ds)$/i];
const HINT = "Open the files again. If that does not help, use the command line.";

/** `folder` is the project's, or absent for loose files, which ship as the closure of one scene. */
let opened: { host: Host; name: string; folder?: string } = { host: new MemoryHost(), name: "" };

const depth = (path: string): number => path.split("/").length;
const stem = (path: string): string => path.replace(/^.*\//, "").replace(/\.[^.]*$/, "") || "scene";
const isLoss = (problem: Problem): boolean => problem.code === "not-carried";

async function sample(): Promise<MemoryHost> {
  const listing = await fetch(new URL("sample.json", import.meta.url));
  return scenekeep.fetchHost(new URL("sample", import.meta.url), (await listing.json()) as { path: string; size: number }[]);
}

/** What the descriptor says, unless it is broken, which a check reports. */
async function describe(host: Host, root: string): Promise<{ name?: string | null; defaultLevel?: string | null }> {
  const session = await scenekeep.Session.start(host, { root });
  const greeted = scenekeep.Client.connect(session).then(({ greeting }) => greeting.project);
  return greeted.catch(() => ({})).finally(() => session.close());
}

async function open(_: CallOptions, given?: { name: string; files: Map<string, File> }): Promise<Project> {
  const host = given ? new MemoryHost(given.files) : await sample();
  const paths = host.paths().filter((path) => !/(^|\/)\./.test(path));
  paths.sort((a, b) => depth(a) - depth(b) || (a < b ? -1 : 1));
  const markers = paths.filter((path) => /(^|\/)(scenekeep(-manifest)?\.json|[^/]+\.vge)$/i.test(path));
  const folder = markers[0]?.replace(/[^/]+$/, "");
  const other = (path: string): Problem => ({
    ...errorProblem("not-carried", "this is another project, and is not shown", "Drop its folder alone.", path),
    severity: "note",
  });
  const notes = markers.filter((path) => !path.startsWith(folder ?? "")).map(other);
  const { name, defaultLevel } = folder === undefined ? {} : await describe(host, folder);
  const scenes = SCENES.flatMap((suffix) => paths.filter((path) => path.startsWith(folder ?? "") && suffix.test(path)));
  if (folder === undefined && scenes.length === 0) {
    const problem = errorProblem("unsupported", "it holds no project, world, prefab or model", "Choose another folder or file.", given?.name);
    throw new ScenekeepError({ problems: [problem] });
  }
  const isDefault = (path: string): number => Number(path === `${folder}${defaultLevel}`);
  // Files that were dropped side by side have no folder to be called after.
  const title = given?.files.has(given.name) ? scenes[0] : given?.name;
  opened = { host, name: name || title || "Sample", folder };
  return { name: opened.name, isLoose: folder === undefined, notes, scenes: scenes.sort((a, b) => isDefault(b) - isDefault(a)) };
}

function shipping(scene: string | undefined, options: CallOptions): [Host, string, scenekeep.ToolOptions] {
  return [opened.host, opened.folder ?? scene ?? "", { ...options, root: opened.folder ?? "" }];
}

/** A refusal is a result to show, unless it is the user's own. */
function refused(error: unknown): { problems: Problem[] } {
  const problems = problemsOf(error, HINT);
  if (problems.some((problem) => problem.code === "cancelled")) throw error;
  return { problems };
}

async function ship(options: CallOptions, scene: string | undefined): Promise<Shipment> {
  const subject = shipping(scene, options);
  const checked = await scenekeep.check(...subject);
  const { manifest, problems }: Shipment = await scenekeep.collect(...subject).catch(refused);
  return { manifest, problems: [...problems, ...checked.problems] };
}

function converted(scene: string, to: Format, options: scenekeep.ToolOptions & scenekeep.ConvertParams): Promise<scenekeep.FilesResult> {
  return scenekeep.convert(opened.host, scene, { ...options, root: opened.folder ?? "", to, name: `${stem(scene)}.${to}` });
}

async function convert(options: CallOptions, scene: string, format: Format): Promise<Scene> {
  const size = ({ files }: scenekeep.FilesResult): number => [...files.values()].reduce((sum, file) => sum + file.length, 0);
  const errors: Problem[] = [];
  // What can be drawn in spite of errors is, but they stay errors.
  const despiteErrors = (to: Format): Promise<scenekeep.FilesResult> =>
    converted(scene, to, options).catch((error: unknown) => {
      errors.push(...refused(error).problems.filter((problem) => problem.severity === "error"));
      return converted(scene, to, { ...options, keepGoing: true });
    });
  try {
    const glb = await despiteErrors("glb");
    const made = format === "glb" ? glb : await despiteErrors(format);
    // The OBJ is read back, so that the picture lacks what the files lack.
    const drawn = format === "obj" ? await scenekeep.convert(made.files, `${stem(scene)}.obj`, { ...options, to: "glb" }) : glb;
    const common = new Set(glb.problems.map((problem) => problem.message));
    const losses = made.problems.filter(isLoss);
    return {
      glb: [...drawn.files.values()][0],
      size: size(made),
      problems: [...errors, ...made.problems.filter((problem) => !isLoss(problem))],
      losses: losses.filter((problem) => !common.has(problem.message)),
      commonLosses: losses.filter((problem) => common.has(problem.message)),
    };
  } catch (error) {
    return { ...refused(error), size: 0, losses: [], commonLosses: [] };
  }
}

/** Several files as one download. It is an export, so it has a manifest too. */
async function zipped(files: Map<string, Uint8Array>, options: CallOptions): Promise<Uint8Array> {
  const host = new MemoryHost(Array.from(files, ([name, bytes]) => [`scene/${name}`, bytes]));
  host.set("plan.json", JSON.stringify({ format: "scenekeep.export", version: 1, projectRoot: "scene", files: ["**"] }));
  return (await scenekeep.exportZip(host, "plan.json", options)).content;
}

async function download(options: CallOptions, scene: string | undefined, what: Download): Promise<File> {
  const file = (bytes: Uint8Array, name: string): File => new File([bytes as Uint8Array<ArrayBuffer>], name);
  const name = opened.folder === undefined ? stem(scene ?? "") : opened.name;
  if (what === "zip") return file((await scenekeep.exportZip(...shipping(scene, options))).content, `${name}.zip`);
  if (what === "package") return file((await scenekeep.pack(...shipping(scene, options))).content, `${name}.skpack`);
  const { files } = await converted(scene ?? "", what, options);
  const [first] = files;
  if (first && files.size === 1) return file(first[1], first[0]);
  return file(await zipped(files, options), `${stem(scene ?? "")}-${what}.zip`);
}

scenekeep.locate({ full: new URL("full.wasm", import.meta.url) });

type Worked = { [T in keyof Tasks]: (options: CallOptions, ...args: Parameters<Tasks[T]>) => Promise<ReturnType<Tasks[T]>> };
const tasks: Worked = { open, ship, convert, download };
const running = new Map<number, AbortController>();
/** One task runs at a time, so none sees `opened` change. */
let queue = Promise.resolve();

addEventListener("message", ({ data }: MessageEvent<ToWorker>) => {
  if ("cancel" in data) return running.get(data.cancel)?.abort();
  const { id, task, args } = data;
  const post = (message: FromWorker): void => postMessage(message);
  const controller = new AbortController();
  running.set(id, controller);
  queue = queue.then(async () => {
    try {
      const run = tasks[task] as (options: CallOptions, ...args: unknown[]) => Promise<unknown>;
      post({ id, result: await run({ signal: controller.signal, onProgress: (progress) => post({ id, progress }) }, ...args) });
    } catch (error) {
      post({ id, problems: error instanceof ScenekeepError ? error.problems : problemsOf(error, "Choose another folder or file.") });
    } finally {
      running.delete(id);
    }
  });
});
