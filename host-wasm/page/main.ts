// The export preview: what is open, and what each control does.
import { type Dropped, dropped } from "../lib/hosts/dropped.js";
import { type Problem, problemsOf } from "../lib/problem.js";
import { bytes, counted, find, findAll, option, visible } from "./dom.js";
import type { Download, Format, Scene, Shipment } from "./messages.js";
import { showLosses, showProblems } from "./problems.js";
import { showShipped } from "./shipped.js";
import { setCount, showTab } from "./tabs.js";
import { Viewer } from "./viewer.js";
import { cancelWork, work } from "./work.js";

const NAMES = { glb: "GLB", gltf: "glTF", obj: "OBJ", zip: "zip", package: "package" };
const sceneChoice = find<HTMLSelectElement>("#scene");
const downloads = findAll<HTMLButtonElement>("[data-download]");

let shipment: Shipment | undefined;
let scene: Scene | undefined;
/** Why the last thing that the user asked for failed. */
let failure: Problem[] = [];
let notes: Problem[] = [];
let isLoose = false;
/** How many projects are being opened. The controls of the last one mean nothing meanwhile. */
let opening = 0;
let viewer: Viewer | undefined;
/** The scene that the camera was set up for. */
let framed: string | undefined;
/** Counts what the user asked to see, so that a late answer to an earlier wish is dropped. */
let wish = 0;

const chosenScene = (): string | undefined => sceneChoice.value || undefined;
const chosenFormat = (): Format => find<HTMLInputElement>("#format :checked").value as Format;
const isError = (problem: Problem): boolean => problem.severity === "error";
const isCancelled = (problems: Problem[]): boolean => problems.some((problem) => problem.code === "cancelled");

function say(selector: string, text = ""): void {
  Object.assign(find(selector), { hidden: !text, textContent: visible(text) });
}

function showState(): void {
  const problems = showProblems([...failure, ...notes, ...(shipment?.problems ?? []), ...(scene?.problems ?? [])]);
  // A drop that was refused says nothing of the project that is open.
  const count = (severity: string): number => problems.filter((problem) => problem.severity === severity && !failure.includes(problem)).length;
  const [errors, warnings] = [count("error"), count("warning")];
  const files = shipment?.manifest?.files;
  const size = files?.reduce((sum, file) => sum + file.size, 0) ?? 0;
  say("#total", files ? `${counted(files.length, "file")} would ship · ${bytes(size)}` : shipment && "It can’t be exported yet");
  say("#verdict", errors ? counted(errors, "error") : warnings ? counted(warnings, "warning") : files && "Ready to ship");
  find("#verdict").className = errors ? "error" : warnings ? "warning" : "good";
  find("#tab-losses span").textContent = `Lost in ${NAMES[chosenFormat()]}`;
  showLosses(scene, NAMES[chosenFormat()]);
  setCount("shipped", files?.length ?? 0);
  setCount("problems", problems.length);
  setCount("losses", (scene?.losses.length ?? 0) + (scene?.commonLosses.length ?? 0));
  for (const button of downloads) {
    const isOfFiles = ["zip", "package"].includes(button.dataset.download ?? "");
    button.disabled = isOfFiles ? !files : !scene?.glb || scene.problems.some(isError);
  }
}

async function draw(path: string | undefined): Promise<void> {
  const mine = wish;
  let [notice, counts] = ["", [] as string[]];
  try {
    if (scene?.glb) {
      viewer ??= new Viewer();
      counts = [`${NAMES[chosenFormat()]} ${bytes(scene.size)}`, ...(await viewer.show(scene.glb, framed === path))];
    } else {
      notice = path ? "This scene was not converted. The problems say why." : "This project has no world, prefab or model to show.";
    }
  } catch (error) {
    notice = `The scene is converted, but this page can’t draw it: ${(error as Error).message}`;
  }
  if (mine !== wish) return;
  if (notice) viewer?.clear();
  framed = notice ? undefined : path;
  find(".tools").hidden = !!notice;
  say("#notice", notice);
  say("#counts", counts.join(" · "));
}

/** Does what the user asked for in place of what was going on, and shows a failure. */
async function attempt(steps: (isWanted: () => boolean) => Promise<void>): Promise<void> {
  const mine = ++wish;
  cancelWork();
  failure = [];
  find("#again").hidden = true;
  document.body.ariaBusy = "true";
  try {
    await steps(() => mine === wish);
  } catch (error) {
    if (mine !== wish) return;
    failure = problemsOf(error, "Try again.");
    if (isCancelled(failure)) failure = failure.map((problem) => ({ ...problem, severity: "note", hint: "Choose “Go on” to finish." }));
    find("#again").hidden = !isCancelled(failure) || !!scene;
    say("#refusal", failure.map(({ message, hint }) => `That can’t be opened: ${message}. ${hint}`).join(" "));
    showState();
    showTab("problems");
    if (!scene) await draw(chosenScene());
  } finally {
    if (mine === wish) document.body.ariaBusy = "false";
  }
}

/** Works out whatever is not known for the chosen scene and format. */
async function update(isWanted: () => boolean): Promise<void> {
  const [path, format] = [chosenScene(), chosenFormat()];
  scene = undefined;
  if (!shipment) {
    showShipped(undefined, "");
    showState();
    const shipped = await work("Checking", "ship", path);
    if (!isWanted()) return;
    shipment = shipped;
    showShipped(shipment.manifest, "Nothing ships until the errors are fixed.");
    showState();
    showTab(shipment.manifest ? "shipped" : "problems");
  }
  const converted = path === undefined ? undefined : await work(`Converting to ${NAMES[format]}`, "convert", path, format);
  if (!isWanted()) return;
  scene = converted;
  showState();
  if (scene?.problems.some(isError)) showTab("problems");
  await draw(path);
}

function open(given?: Promise<Dropped>): Promise<void> {
  return attempt(async (isWanted) => {
    opening++;
    const project = await Promise.resolve(given)
      .then((files) => (isWanted() ? work("Opening", "open", files) : undefined))
      .finally(() => opening--);
    if (!project) return;
    // The worker has the new project now, whatever has been asked for since.
    shipment = scene = framed = undefined;
    viewer?.clear();
    say("#name", project.name);
    say("#counts");
    say("#notice");
    sceneChoice.replaceChildren(...project.scenes.map((path) => option(path, path)));
    sceneChoice.hidden = find("#format").hidden = project.scenes.length === 0;
    ({ isLoose, notes } = project);
    showTab("shipped");
    if (document.body.dataset.state === "empty") {
      document.body.dataset.state = "open";
      sceneChoice.focus();
    }
    if (isWanted()) await update(isWanted);
  });
}

async function download(what: Download): Promise<void> {
  try {
    const file = await work(`Making the ${NAMES[what]}`, "download", chosenScene(), what);
    const href = URL.createObjectURL(file);
    Object.assign(document.createElement("a"), { href, download: file.name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    const problems = problemsOf(error, "Try again.");
    if (isCancelled(problems)) return;
    failure = problems;
    showState();
    showTab("problems");
  }
}

for (const button of findAll("[data-open]")) {
  button.onclick = () => (button.dataset.open === "sample" ? void open() : find(`#${button.dataset.open}`).click());
}
for (const input of findAll<HTMLInputElement>('input[type="file"]')) {
  input.onchange = () => {
    if (input.files?.length) void open(dropped(input.files));
    input.value = "";
  };
}
for (const button of downloads) button.onclick = () => void download(button.dataset.download as Download);
find("#cancel").onclick = cancelWork;
find("#again").onclick = () => void attempt(update);
sceneChoice.onchange = () => {
  if (opening > 0) return;
  if (isLoose) shipment = undefined;
  void attempt(update);
};
find("#format").onchange = () => {
  if (opening > 0) return;
  if (chosenFormat() === "obj") showTab("losses");
  void attempt(update);
};

addEventListener("keydown", (event) => event.key === "Escape" && cancelWork());
addEventListener("dragover", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dropping");
});
addEventListener("dragleave", (event) => event.relatedTarget ?? document.body.classList.remove("dropping"));
addEventListener("drop", (event) => {
  document.body.classList.remove("dropping");
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  void open(dropped(event.dataTransfer));
});
