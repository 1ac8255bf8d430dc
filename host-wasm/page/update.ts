// The steps that bring the state up to date with the files and the choices.
import type { Activity } from "./activity.js";
import { FORMAT_NAMES } from "./dom.js";
import type { Download, Made, Results } from "./messages.js";
import { showTab } from "./panels/tabs.js";
import { canConvert, identify } from "./project.js";
import { render } from "./render.js";
import { differs, FileChanged } from "./sources/source.js";
import { canDownload, isError, type State } from "./state.js";
import { clearView, draw } from "./view/viewer.js";
import { work } from "./work.js";

/** How often work starts again because a file changed under it. */
const RETRIES = 3;
const ONLY_CHECKED = "B3D, X and 3DS models can’t be drawn or converted. Their files are checked, and can be shipped.";

function ask<T extends keyof Results>(state: State, activity: Activity, task: T, label: string): Promise<Results[T]> {
  const { source, project, choices, used } = state;
  const sizes = new Map(Array.from(source.files, ([path, { size }]) => [path, size]));
  const read = async (path: string, start: number, end: number): Promise<Uint8Array> => {
    const file = source.files.get(path);
    if (!file) throw new FileChanged(path);
    used.add(path);
    return file.read(start, end);
  };
  return work(activity, { task, label, read, subject: { ...choices, sizes, folder: project.folder, name: project.name } });
}

/** Lists the files again, where that can be done, and returns whether that has outdated the results. */
export async function reread(state: State, activity: Activity): Promise<boolean> {
  const before = state.source;
  if (!before.reread) return false;
  activity.report("Looking for changes");
  state.source = await activity.wait(before.reread(activity));
  if (!differs(before, state.source, state.used)) return false;
  const project = identify(state.source) ?? { ...state.project, scenes: [] };
  state.project = { ...project, name: project.folder === undefined ? project.name : state.project.name };
  state.due = new Set(["name", "shipment", "scene"]);
  render(state);
  return true;
}

async function updateName(state: State, activity: Activity): Promise<void> {
  const { project, choices } = state;
  const { name, defaultLevel } = project.folder === undefined ? {} : await ask(state, activity, "describe", "Opening");
  project.name = name || project.name;
  const wishes = [state.preferredScene, `${project.folder}${defaultLevel}`];
  choices.scene = wishes.find((path) => path !== undefined && project.scenes.includes(path)) ?? project.scenes[0];
  state.preferredScene ??= choices.scene;
}

async function updateShipment(state: State, activity: Activity): Promise<void> {
  const isFirst = !state.shipment;
  state.shipment = await ask(state, activity, "ship", "Checking");
  if (isFirst && !state.shipment.canExport) showTab("problems");
}

async function updateScene(state: State, activity: Activity): Promise<void> {
  const { scene: path, format, target } = state.choices;
  const isFirst = !state.scene;
  const label = target ? `Cooking for ${target}` : `Converting to ${FORMAT_NAMES[format]}`;
  const scene = path !== undefined && canConvert(path) ? await ask(state, activity, "convert", label) : undefined;
  if (path !== undefined && scene?.glb) {
    activity.report("Drawing");
    state.picture = await draw(scene.glb, path, activity);
  } else {
    clearView();
    const notice = scene?.size ? `The ${FORMAT_NAMES[format]} has nothing to draw.` : "This scene was not converted. The problems say why.";
    state.picture = { notice: scene ? notice : ONLY_CHECKED, problems: [] };
  }
  state.scene = scene && { ...scene, glb: undefined };
  if (isFirst && scene?.problems.some(isError)) showTab("problems");
}

const STEPS = { name: updateName, shipment: updateShipment, scene: updateScene };

/** Works out what is due, up to and including the step `last`. */
async function workOut(state: State, activity: Activity, last: keyof typeof STEPS): Promise<void> {
  for (const step of ["name", "shipment", "scene"] as const) {
    if (state.due.has(step)) {
      await STEPS[step](state, activity);
      state.due.delete(step);
      render(state);
    }
    if (step === last) return;
  }
}

async function despiteChanges<T>(state: State, activity: Activity, steps: () => Promise<T>): Promise<T> {
  for (let retries = 0; ; retries++) {
    try {
      return await steps();
    } catch (error) {
      if (!(error instanceof FileChanged) || !state.source.reread || retries === RETRIES) throw error;
    }
    await reread(state, activity);
  }
}

export function update(state: State, activity: Activity): Promise<void> {
  return despiteChanges(state, activity, () => workOut(state, activity, "scene"));
}

/** Makes a download of the files as they are now. It returns nothing if they now have errors that stop it. */
export async function makeDownload(state: State, activity: Activity, what: Download): Promise<Made | undefined> {
  await reread(state, activity);
  return despiteChanges(state, activity, async () => {
    await workOut(state, activity, what === "scene" ? "scene" : "shipment");
    const label = `Making the ${what === "scene" ? FORMAT_NAMES[state.choices.format] : what}`;
    return canDownload(state, what) ? ask(state, activity, what, label) : undefined;
  });
}
