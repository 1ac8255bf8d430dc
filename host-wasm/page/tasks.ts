// All of the preview's work on a project. It uses only the package's public API.
import * as scenekeep from "../lib/index.js";
import { type Host, MemoryHost, type Problem, ScenekeepError, type ToolOptions } from "../lib/index.js";
import type { Format, Made, Results, Scene, Shipment, Subject } from "./messages.js";

const GROUPS = { mesh: "Meshes", image: "Textures", clip: "Animation", json: "Structure", other: "Other" };

const stem = (path = ""): string => path.replace(/^.*\//, "").replace(/\.[^.]*$/, "") || "scene";
const isLoss = (problem: Problem): boolean => problem.code === "not-carried" && problem.severity !== "error";
const shipped = ({ folder, scene }: Subject): string => folder ?? scene ?? "";
const downloadName = ({ folder, scene, name }: Subject): string => (folder === undefined ? stem(scene) : name);

/** A refusal is a result to show. After a trap, the module is not to be used again. */
function refused(error: unknown): { problems: Problem[] } {
  if (!(error instanceof ScenekeepError) || error.problems.some((problem) => problem.code === "internal")) throw error;
  return { problems: error.problems };
}

/** What the descriptor says, unless it is broken, which a check reports. */
async function describe(host: Host, { folder }: Subject): Promise<Results["describe"]> {
  const session = await scenekeep.Session.start(host, { root: folder });
  const greeted = scenekeep.Client.connect(session).then(({ greeting }) => greeting.project);
  return greeted.catch(() => ({})).finally(() => session.close());
}

async function ship(host: Host, subject: Subject, options: ToolOptions): Promise<Shipment> {
  const source = shipped(subject);
  const checked = await scenekeep.check(host, source, options).catch(refused);
  const collected = await scenekeep.collect(host, source, options).catch(refused);
  const problems = [...checked.problems, ...collected.problems];
  if ("manifest" in collected) {
    const { roots, files } = (collected as scenekeep.Result<"collect">).manifest;
    return { canExport: true, roots, files, problems };
  }
  const found = await scenekeep.deps(host, source, options).catch((error: unknown) => void refused(error));
  const size = (path: string): number => subject.sizes.get((subject.folder ?? "") + path) ?? 0;
  const files = Object.entries(found?.files ?? {}).map(([path, { uses }]) => ({ path, size: size(path), dependencies: uses }));
  return { canExport: false, roots: found?.starts ?? [], files, problems };
}

function converted(host: Host, { scene, target }: Subject, to: Format, options: ToolOptions & { keepGoing?: boolean; report?: boolean }) {
  return scenekeep.convert(host, scene ?? "", { ...options, to, target, name: `${stem(scene)}.${to}` });
}

async function convert(host: Host, subject: Subject, options: ToolOptions): Promise<Scene> {
  const { scene, format, target } = subject;
  const errors: Problem[] = [];
  // What can be drawn in spite of errors is, but they stay errors.
  const despiteErrors = (to: Format): Promise<scenekeep.Converted> =>
    converted(host, subject, to, { ...options, report: to !== "obj" }).catch((error: unknown) => {
      errors.push(...refused(error).problems.filter((problem) => problem.severity === "error"));
      return converted(host, subject, to, { ...options, report: to !== "obj", keepGoing: true });
    });
  try {
    const asGlb = await despiteErrors("glb");
    const made = format === "glb" ? asGlb : await despiteErrors(format);
    // The OBJ is read back, so that the picture lacks what the files lack. One with no faces can't be.
    const readBack = () => scenekeep.convert(made.files, `${stem(scene)}.obj`, { to: "glb", report: true });
    const drawn = format === "obj" ? await readBack().catch((error: unknown) => void refused(error)) : asGlb;
    const [glb] = drawn?.files.values() ?? [];
    const files = Array.from(made.files, ([name, { length }]) => ({ group: /\.(obj|mtl)$/.test(name) ? "Meshes" : "Textures", name, size: length }));
    const isPackaged = target === "desktop" && errors.length === 0;
    const packed = isPackaged ? await scenekeep.pack(host, scene, { ...options, target }).catch((error: unknown) => void refused(error)) : undefined;
    const common = new Set(asGlb.problems.map((problem) => problem.message));
    const losses = made.problems.filter(isLoss);
    return {
      glb,
      size: files.reduce((sum, file) => sum + file.size, 0),
      parts: made.report?.parts?.map(({ kind, name, bytes }) => ({ group: GROUPS[kind], name: name || GROUPS[kind], size: bytes })) ?? files,
      report: made.report ?? drawn?.report,
      packaged: packed?.report,
      problems: [...errors, ...made.problems.filter((problem) => !isLoss(problem))],
      losses: losses.filter((problem) => !common.has(problem.message)),
      commonLosses: losses.filter((problem) => common.has(problem.message)),
    };
  } catch (error) {
    return { problems: [...errors, ...refused(error).problems], size: 0, parts: [], losses: [], commonLosses: [] };
  }
}

/** Several files come as one zip. It is an export, so it has a manifest too. */
async function downloadScene(host: Host, subject: Subject, options: ToolOptions): Promise<Made> {
  const { files, problems: all } = await converted(host, subject, subject.format, options);
  const problems = all.filter((problem) => !isLoss(problem));
  const [first] = files;
  if (first && files.size === 1) return { name: first[0], content: first[1], problems };
  const made = new MemoryHost(Array.from(files, ([name, bytes]) => [`scene/${name}`, bytes]));
  made.set("plan.json", JSON.stringify({ format: "scenekeep.export", version: 1, projectRoot: "scene", files: ["**"] }));
  const { content } = await scenekeep.exportZip(made, "plan.json", { onProgress: options.onProgress });
  return { name: `${stem(subject.scene)}-${subject.format}.zip`, content, problems };
}

async function downloadZip(host: Host, subject: Subject, options: ToolOptions): Promise<Made> {
  const { content, problems } = await scenekeep.exportZip(host, shipped(subject), options);
  return { name: `${downloadName(subject)}.zip`, content, problems };
}

async function downloadPackage(host: Host, subject: Subject, options: ToolOptions): Promise<Made> {
  const { content, problems } = await scenekeep.pack(host, shipped(subject), { ...options, target: subject.target });
  return { name: `${downloadName(subject)}.skpack`, content, problems };
}

export const tasks: { [T in keyof Results]: (host: Host, subject: Subject, options: ToolOptions) => Promise<Results[T]> } = {
  describe,
  ship,
  convert,
  scene: downloadScene,
  zip: downloadZip,
  package: downloadPackage,
};
