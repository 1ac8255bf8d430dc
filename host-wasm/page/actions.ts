// What the user can ask for. Each request takes the place of the one before.
import { problemsOf } from "../lib/problem.js";
import { Activity } from "./activity.js";
import { bytes, find, keepingFocus } from "./dom.js";
import type { Choices, Download } from "./messages.js";
import { showTab } from "./panels/tabs.js";
import { ACCEPTED, identify } from "./project.js";
import { render, showRefusal, showStatus } from "./render.js";
import { servedSource } from "./sources/served.js";
import type { Source } from "./sources/source.js";
import { canDownload, type State } from "./state.js";
import { makeDownload, reread, update } from "./update.js";
import { clearView, forgetCamera, holdAnimation } from "./view/viewer.js";

let state: State | undefined;
/** The server has announced a change that has not been looked at. */
let hasNews = false;
let wasCancelled = false;
let downloading: { what: Download; activity: Activity } | undefined;

/** Runs `steps`, and then works out whatever is still due. */
async function attempt(steps?: (activity: Activity) => Promise<void>): Promise<void> {
  const activity = Activity.start();
  let isStopped = false;
  keepingFocus(() => (find("#again").hidden = true), "#cancel");
  showStatus("");
  holdAnimation(true);
  if (state) state.latest = [];
  try {
    render(state);
    await steps?.(activity);
    if (state) await update(state, activity);
  } catch (error) {
    if (Activity.current !== activity) return;
    isStopped = true;
    showStatus(activity.signal.aborted ? "Cancelled." : "That failed. The problems say why.");
    if (state && !activity.signal.aborted) {
      state.latest = problemsOf(error, "Try again.");
      showTab("problems");
    }
  }
  if (Activity.current !== activity) return;
  wasCancelled = activity.signal.aborted;
  const again = Object.assign(find("#again"), { textContent: wasCancelled ? "Go on" : "Try again" });
  keepingFocus(() => {
    activity.end();
    again.hidden = !state?.due.size;
  }, "#again");
  holdAnimation(false);
  render(state);
  if (hasNews && !isStopped) reload();
}

/** What is open stays so, unless the new files can be shown. */
export function open(read: (activity: Activity) => Promise<Source>): void {
  void attempt(async (activity) => {
    showRefusal("");
    activity.report("Opening");
    const source = await activity.wait(read(activity)).catch((error: unknown) => {
      activity.signal.throwIfAborted();
      showRefusal(`That can’t be opened: ${problemsOf(error, "")[0]?.message}`);
    });
    if (!source) return;
    const project = identify(source);
    if (!project) return showRefusal(`“${source.name}” is nothing that can be shown. ${ACCEPTED}`);
    const choices: Choices = { format: "glb" };
    state = { source, project, choices, used: new Set(), due: new Set(["name", "shipment", "scene"]), latest: [] };
    clearView();
    forgetCamera();
    showTab("shipped");
    keepingFocus(() => render(state), "#name");
  });
}

export function choose(changes: Partial<Choices>): void {
  if (!state) return;
  const choices = { ...state.choices, ...changes };
  // OBJ can hold nothing that a cook does.
  if (changes.format === "obj") choices.target = undefined;
  else if (changes.target && choices.format === "obj") choices.format = "glb";
  if (changes.format === "obj") showTab("losses");
  if (changes.scene !== undefined) {
    state.preferredScene = changes.scene;
    clearView();
  }
  if (changes.scene !== undefined && state.project.folder === undefined) {
    state.shipment = undefined;
    state.due.add("shipment");
  }
  Object.assign(state, { choices, scene: undefined, picture: undefined }).due.add("scene");
  void attempt();
}

/** Looks at the files again, and finishes what is due. */
export function resume(): void {
  void attempt(async (activity) => void (state && (await reread(state, activity))));
}

/** Follows a change on the server. It waits for work that is going on, which a stream of changes would otherwise never let end. */
export function reload(): void {
  const subject = state;
  hasNews = !!Activity.current;
  if (hasNews || (subject && subject.source.kind !== "served")) return;
  // A folder that holds nothing to show yet is opened once it does.
  if (!subject) return open(servedSource);
  const staysCancelled = wasCancelled && subject.due.size > 0;
  void attempt(async (activity) => {
    if (!(await reread(subject, activity)) && staysCancelled) activity.cancel();
  });
}

export function download(what: Download): void {
  const subject = state;
  if (!subject || !canDownload(subject, what) || (downloading?.what === what && downloading.activity === Activity.current)) return;
  void attempt(async (activity) => {
    downloading = { what, activity };
    const made = await makeDownload(subject, activity, what);
    downloading = undefined;
    if (!made) return (showTab("problems"), showStatus("Nothing was downloaded: the files have changed, and now have errors."));
    const href = URL.createObjectURL(new Blob([made.content as Uint8Array<ArrayBuffer>]));
    Object.assign(document.createElement("a"), { href, download: made.name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    subject.latest = made.problems;
    showStatus(`Downloaded ${made.name}, ${bytes(made.content.length)}.`);
  });
}
