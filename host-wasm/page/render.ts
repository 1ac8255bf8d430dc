// Puts the state on the page.
import type { Problem } from "../lib/problem.js";
import { Activity } from "./activity.js";
import { bytes, counted, find, findAll, FORMAT_NAMES, option, say, withCode } from "./dom.js";
import type { Download } from "./messages.js";
import { showCosts } from "./panels/costs.js";
import { showLosses, showProblems } from "./panels/problems.js";
import { showShipped } from "./panels/shipped.js";
import { showSizes } from "./panels/sizes.js";
import { setCount, showTab } from "./panels/tabs.js";
import { canDownload, isError, problemsIn, type State } from "./state.js";

function verdict({ due, scene, shipment, choices }: State, problems: Problem[]): [text: string, tone: string] {
  const errors = problems.filter(isError).length;
  const warnings = problems.filter((problem) => problem.severity === "warning").length;
  if (due.size > 0) return [Activity.current ? "Working…" : "Not finished", "quiet"];
  // A scene that can't be converted says nothing against the export.
  const isOfSceneAlone = scene?.problems.some(isError) && !shipment?.problems.some(isError);
  if (errors > 0) return [counted(errors, "error") + (isOfSceneAlone ? " in converting" : ""), "error"];
  if (warnings > 0) return [counted(warnings, "warning"), "warning"];
  if (scene?.losses.length) return [`${FORMAT_NAMES[choices.format]} has losses`, "warning"];
  return ["Ready to ship", "good"];
}

function showChoices({ project, choices }: State): void {
  const select = find<HTMLSelectElement>("#scene");
  const paths = project.scenes;
  // New options would close the list under the user's hand.
  if (select.length !== paths.length || paths.some((path, at) => select.options[at]?.value !== path)) {
    select.replaceChildren();
    for (const path of paths) select.append(option(path, path));
  }
  select.value = choices.scene ?? "";
  find<HTMLInputElement>(`#format [value="${choices.format}"]`).checked = true;
  find<HTMLInputElement>(`#target [value="${choices.target ?? ""}"]`).checked = true;
}

export function render(state: State | undefined): void {
  if (!state) return;
  const { source, project, choices, shipment, scene, picture, due } = state;
  const format = FORMAT_NAMES[choices.format];
  const problems = problemsIn(state);
  const hasView = project.scenes.length > 0;
  Object.assign(document.body.dataset, { state: hasView ? "scene" : "files", source: source.kind, due: [...due].join(" ") });
  if (!hasView && !find("#losses").hidden) showTab("shipped");
  find("#tab-losses").hidden = !hasView;

  say("#name", project.name);
  document.title = `${find("#name").textContent} · Scenekeep`;
  const size = bytes(shipment?.files.reduce((sum, file) => sum + file.size, 0) ?? 0);
  const files = counted(shipment?.files.length ?? 0, "file");
  const total = shipment?.canExport ? `${files} would ship · ${size}` : `${files} found · errors stop the export`;
  find("#total").textContent = (project.isGodot ? "Godot project · " : "") + (shipment ? total : "…");
  const [text, tone] = verdict(state, problems);
  if (find("#verdict").textContent !== text) Object.assign(find("#verdict"), { textContent: text, className: tone });
  say("#notice", picture?.notice);

  showChoices(state);
  showCosts(scene, format, choices.target !== undefined);
  showShipped(shipment);
  showSizes(shipment, scene, hasView ? format : undefined);
  showProblems(problems, due.size === 0);
  showLosses(scene, format);
  setCount("shipped", shipment?.files.length);
  setCount("problems", due.size === 0 || problems.length > 0 ? problems.length : undefined);
  setCount("losses", scene?.size ? scene.losses.length + scene.commonLosses.length : undefined);

  find('[data-download="scene"]').textContent = `Download ${format}`;
  // A button that is really disabled would drop the focus.
  for (const button of findAll("[data-download]")) button.ariaDisabled = String(!canDownload(state, button.dataset.download as Download));
}

/** Says why something was not opened. */
export function showRefusal(text: string): void {
  find("#refusal").hidden = !text;
  find("#refusal p").replaceChildren(withCode("span", "", text));
}

/** Says how the last request ended. */
export function showStatus(text: string): void {
  say("#status", text);
}

export function showConnection(isConnected: boolean): void {
  find("#live").className = isConnected ? "good" : "error";
  find("#live").textContent = isConnected ? "Watching for changes" : "The server has stopped";
}
